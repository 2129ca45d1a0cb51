/* Text that a harness printed, line by line. */
#pragma once

#include "ingest/input.h"

/* Is given a line that it may change, without its end and without colour codes. */
typedef void (*LntLineFunc)(char *line, gpointer data);

/* Hands over every line up to the first fault, which gets its line number. */
bool lnt_lines_read(LntInput *input, LntLineFunc take, gpointer data);

/* Whether a line in the head of the file passes the test. */
bool lnt_lines_any(const char *text, bool (*test)(char *line));

/* A copy of the first line of `text`, without its end. */
char *lnt_first_line(const char *text);

/* A regular expression, compiled when first used. It must be static. */
typedef struct {
    const char *source;
    GRegex *compiled;
} LntPattern;

/* The match and its groups, "" for a group that took no part; NULL if `line` does not match, or is
 * far longer than any line of results. */
char **lnt_pattern_match(LntPattern *pattern, const char *line);

/* Whether it would return a match. */
bool lnt_pattern_test(LntPattern *pattern, const char *line);

/* The words of `line`, which is cut up for them. */
GPtrArray *lnt_line_words(char *line);

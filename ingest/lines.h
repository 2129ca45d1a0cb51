/* Reads the text that a harness printed, line by line, and matches lines against patterns. */
#pragma once

#include "ingest/input.h"

/* Receives a line without its end and without colour codes, and may change it. */
typedef void (*LntLineFunc)(char *line, gpointer data);

/* Passes each line to `take` until there is an error, which is prefixed with the line number. */
bool lnt_lines_read(LntInput *input, LntLineFunc take, gpointer data);

/* Tells the user that the current line, or a part of it, is left out, and why. If the file ends
 * within that line, it has been cut off, and the reason is an error. */
void lnt_lines_pass_over(LntInput *input, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether any line of `text` that is not empty passes the test. */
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

/* Whether lnt_pattern_match would find a match. */
bool lnt_pattern_test(LntPattern *pattern, const char *line);

/* Splits `line` at spaces and tabs, in place. The array points into it. */
GPtrArray *lnt_line_words(char *line);

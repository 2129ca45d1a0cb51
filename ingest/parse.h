/* Parses single numbers and keywords. */
#pragma once

#include "model/error.h"
#include "model/results.h"
#include "model/unit.h"

#define LNT_SPACES " \t\r\n"
#define LNT_NO_BREAK_SPACE "\xC2\xA0"

/* Whether all of `text` is a number with at most a decimal point. "nan" and "inf" are not. */
bool lnt_parse_number(const char *text, double *value);

/* The position of `word`, from 1, in a `list` of lower-case words with spaces between them; or 0.
 * Letter case and surrounding spaces are ignored, and ' ' or '-' in `word` match '_'. */
guint lnt_word_find(const char *word, const char *list);

/* The second of the pair whose first is exactly `word`, or `fallback`. `pairs` ends with {NULL}. */
const char *lnt_word_translate(const char *word, const char *const pairs[][2],
                               const char *fallback);

/* Reads "lower", "higher" and their like. "" is LNT_BETTER_UNKNOWN. */
bool lnt_parse_better(const char *text, LntBetter *better);

/* Reads "yes", "no" and their like. "" is no. */
bool lnt_parse_flag(const char *text, bool *flag);

/* Reads "pass", "fail", "skipped" and their like. "" is a pass. A reason may follow, as in
 * "failed: SIGSEGV". */
bool lnt_parse_status(const char *text, LntStatus *status);

/* Takes off spaces and one pair of quotes, in place. */
char *lnt_unquote(char *text);

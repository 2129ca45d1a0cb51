/* Owned text, and how numbers, times and spreadsheet cells are written, so that they read back
 * exactly and are the same in every locale. */
#pragma once

#include "model/error.h"

/* Frees the text that `field` owns, and gives it `text` instead. Either may be NULL. */
static inline void lnt_text_replace(char **field, char *text)
{
    g_free(*field);
    *field = text;
}

enum { LNT_NUMBER_TEXT_SIZE = G_ASCII_DTOSTR_BUF_SIZE };

/* digits x 10^exponent */
typedef struct {
    gint64 digits;
    int exponent;
} LntDecimal;

/* The double nearest to `decimal`. False unless |digits| <= 2^53 and |exponent| <= 22, where one
 * multiplication or division rounds correctly (Clinger, 1990). */
bool lnt_decimal_to_double(LntDecimal decimal, double *value);

/* The shortest decimal of at most 15 digits that lnt_decimal_to_double turns back into exactly
 * `value`. False if there is none, as for -0.0 and most results of arithmetic. */
bool lnt_decimal_from_double(double value, LntDecimal *decimal);

/* Writes short text that reads back as exactly `value`, and returns `text`. */
const char *lnt_number_format(double value, char text[LNT_NUMBER_TEXT_SIZE]);

/* A time is microseconds since 1970 in UTC, as g_get_real_time gives it. */
#define LNT_NO_TIME G_MININT64

/* ISO 8601 in UTC, with a fraction only where there is one. NULL for LNT_NO_TIME. */
char *lnt_time_format(gint64 time);

/* Reads "90", "90s", "1.5m" or "2h". NULL leaves `seconds` as it is. `name` is that of the option
 * or the key, for the error. */
bool lnt_duration_parse(const char *text, const char *name, double *seconds, GError **error);

/* Orders the texts of a GPtrArray, for g_ptr_array_sort. */
int lnt_text_compare(gconstpointer a, gconstpointer b);

/* A spreadsheet runs a CSV cell that starts with = + - or @, so such text is written with an
 * apostrophe in front. Text that already looks guarded gets one too, so that it reads back. */
bool lnt_formula_needs_guard(const char *text);

/* `text` without that apostrophe. */
const char *lnt_formula_unguard(const char *text);

/* Appends a regular expression that matches just these bytes, both in POSIX's extended syntax and
 * in Python's. */
void lnt_text_append_regex(GString *regex, const char *text, size_t length);

/* A name without what a slip in typing changes: letter case, full-width and composed letters, and a
 * final stop. */
char *lnt_name_fold(const char *name);

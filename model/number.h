/* Numbers as text, exact to the bit and the same in every locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>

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

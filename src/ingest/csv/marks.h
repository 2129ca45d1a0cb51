/* Numbers in a table, whose decimal mark may be a point or a comma and whose digits may be
 * grouped. "1,234" could be either, so the table's other numbers decide. */
#pragma once

#include "model/error.h"

typedef struct {
    gsize line; /* 0 if there is no such number */
    char text[32];
} LntWitness;

typedef struct {
    char separator;          /* of the table's cells */
    LntWitness point, comma; /* the first number that shows that mark to be the decimal one */
    LntWitness guess;        /* the first that was read without knowing */
} LntMarks;

/* False if `text` is no number. An empty cell, "NaN", "n/a" and their like give NAN. */
bool lnt_marks_read(LntMarks *marks, const char *text, gsize line, double *value);

/* After the last row: fails if the numbers contradict each other or leave a guess open. */
bool lnt_marks_check(const LntMarks *marks, GError **error);

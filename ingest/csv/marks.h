/* Numbers in a table, whose decimal mark may be a point or a comma and whose digits may be
 * grouped. "1,234" and "1.234" are open to both readings, so the table's other numbers decide. */
#pragma once

#include "model/error.h"

/* The first number of a kind. */
typedef struct {
    gsize line; /* 0 if there is none */
    char text[32];
} LntWitness;

typedef struct {
    char separator;          /* of the table's cells */
    char mark;               /* the decimal mark that open numbers are read with; 0 before any */
    bool is_foreseen;        /* `mark` comes from lnt_marks_foresee, and is no guess */
    LntWitness point, comma; /* shows that mark to be the decimal one */
    LntWitness open_point, open_comma;
    LntWitness hundreds; /* beside such a one, an open number may well be in the thousands */
} LntMarks;

/* False if `text` is no number. An empty cell, "NaN", "n/a" and their like give NAN. */
bool lnt_marks_read(LntMarks *marks, const char *text, gsize line, double *value);

/* Before the first row: learns from `series`, which has read one test's numbers ahead. Where 980
 * is followed by 1.190, the point groups digits. */
void lnt_marks_foresee(LntMarks *marks, const LntMarks *series);

/* After the last row: fails if the numbers contradict each other or leave a guess open. */
bool lnt_marks_check(const LntMarks *marks, GError **error);

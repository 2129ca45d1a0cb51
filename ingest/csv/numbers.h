/* Numbers in a table, whose decimal mark may be a point or a comma and whose digits may be
 * grouped. "1,234" and "1.234" are ambiguous to both readings, so the table's other numbers decide.
 */
#pragma once

#include "model/error.h"

/* The first number of a kind. */
typedef struct {
    gsize line; /* 0 if there is none */
    char text[32];
} LntNumberExample;

typedef struct {
    char separator;    /* of the table's cells */
    char mark;         /* the decimal mark that ambiguous numbers are read with; 0 before any */
    bool is_previewed; /* `mark` comes from lnt_number_style_learn, and is no guess */
    LntNumberExample point, comma; /* shows that mark to be the decimal one */
    LntNumberExample ambiguous_point, ambiguous_comma;
    LntNumberExample
        hundreds; /* beside such a one, an ambiguous number may well be in the thousands */
} LntNumberStyle;

/* False if `text` is no number. An empty cell, "NaN", "n/a" and their like give NAN. */
bool lnt_number_style_read(LntNumberStyle *style, const char *text, gsize line, double *value);

/* Before the first row: learns from `column`, which has read one test's numbers ahead. Where 980
 * is followed by 1.190, the point groups digits. */
void lnt_number_style_learn(LntNumberStyle *style, const LntNumberStyle *column);

/* After the last row: fails if the numbers contradict each other or leave a guess ambiguous. */
bool lnt_number_style_check(const LntNumberStyle *style, GError **error);

/* Reads a measurement as lnt_number_style_read does. If it ends with a unit of time, size or rate,
 * as "12.5 ms" does, or is a duration, as "1:23", "0:01:23" and "1m23s" are, `unit` is set. */
bool lnt_cell_value(LntNumberStyle *style, const char *text, gsize line, double *value,
                    const char **unit);

/* Whether lnt_cell_value would take it, as it does an empty cell. */
bool lnt_cell_is_value(const char *text);

/* Splits a heading such as "sort (ms)" that ends with a unit of time, size or rate. Returns the
 * name, and sets `unit` to the unit or NULL. */
char *lnt_heading_split(const char *heading, char **unit);

/* Numbers, durations and units in the cells of a CSV table.
 *
 * The decimal mark may be a point or a comma, and digits may be grouped. So "1,234" and "1.234" are
 * ambiguous, and the table's other numbers decide. Rows are streamed: the first ambiguous number
 * fixes a guess, which is checked after the last row. The rules are in
 * docs/internals/reading.md. */
#pragma once

#include "model/error.h"

/* The first number of some kind in the table, kept as evidence and for error messages. */
typedef struct {
    gsize line; /* 0 if there is none */
    char text[32];
} LntNumberExample;

/* What a table's numbers have shown of how they are written. It starts out with only `separator`.
 */
typedef struct {
    char separator;    /* of the table's cells */
    char mark;         /* the decimal mark that ambiguous numbers are read with; 0 until chosen */
    bool is_previewed; /* `mark` comes from lnt_number_style_learn, and is not a guess */
    LntNumberExample point, comma; /* these can be read only with that decimal mark */
    LntNumberExample ambiguous_point, ambiguous_comma;
    LntNumberExample hundreds; /* makes it likely that an ambiguous number is in the thousands */
} LntNumberStyle;

/* Reads a number and learns from it. Returns false if `text` is not one. An empty cell, "NaN",
 * "n/a" and their like give NAN. */
bool lnt_number_style_read(LntNumberStyle *style, const char *text, gsize line, double *value);

/* Before the first row: takes the decimal mark from `column`, which has read a preview of one
 * test's numbers. For example, where 980 is followed by 1.190, the point groups digits. */
void lnt_number_style_learn(LntNumberStyle *style, const LntNumberStyle *column);

/* After the last row: fails if the numbers contradict each other or do not confirm the guess. */
bool lnt_number_style_check(const LntNumberStyle *style, GError **error);

/* Reads a measurement as lnt_number_style_read does. If it ends with a unit of time, size or rate,
 * as "12.5 ms" does, or is a duration, as "1:23", "0:01:23" and "1m23s" are, `unit` is set. */
bool lnt_cell_value(LntNumberStyle *style, const char *text, gsize line, double *value,
                    const char **unit);

/* Whether lnt_cell_value would accept the text. It accepts an empty cell. */
bool lnt_cell_is_value(const char *text);

/* Splits a heading such as "sort (ms)" that ends with a unit of time, size or rate. Returns the
 * name, and sets `unit` to the unit or NULL. */
char *lnt_heading_split(const char *heading, char **unit);

/* What a table's cells and headings hold beyond a bare number or name. */
#pragma once

#include "ingest/csv/marks.h"

/* Reads a measurement as lnt_marks_read does. If it ends with a unit of time, size or rate, as
 * "12.5 ms" does, or is a duration, as "1:23", "0:01:23" and "1m23s" are, `unit` is set. */
bool lnt_cell_value(LntMarks *marks, const char *text, gsize line, double *value,
                    const char **unit);

/* Whether lnt_cell_value would take it, as it does an empty cell. */
bool lnt_cell_is_value(const char *text);

/* Splits a heading such as "sort (ms)" that ends with a unit of time, size or rate. Returns the
 * name, and sets `unit` to the unit or NULL. */
char *lnt_heading_split(const char *heading, char **unit);

/* The columns of a long table that hold measurements, and the metric and unit of each. */
#pragma once

#include "ingest/csv/choice.h"

typedef struct {
    int column;
    const char *metric; /* interned; NULL where the heading names none, as "value" does */
    const char *unit;   /* interned, or NULL; a unit in a cell overrules it */
    bool takes_unit;    /* from the table's column of units, where that cell is not empty */
} LntValueColumn;

/* The column "value", which may have a unit in brackets; or -1. */
int lnt_value_column(char **header);

/* Returns the LntValueColumn: those that --columns names, else the column "value", else those whose
 * headings or cells have a unit. Their headings become "". `rows` is a preview. */
GArray *lnt_value_columns(LntCsvTable *table, const LntColumnChoice *choice, const GPtrArray *rows);

/* Tells the user of the columns (int) among `unused` that hold further measurements. */
void lnt_note_unread_columns(const LntCsvTable *table, const GPtrArray *rows, const GArray *unused,
                             const GArray *values);

/* Rows of cells from a CSV file as people save it: with commas, semicolons or tabs, any line ends,
 * a title above the header, empty rows, or several files joined. The file is streamed. */
#pragma once

#include "ingest/csv/marks.h"
#include "ingest/reading.h"

typedef struct {
    LntReading *reading;
    char **header; /* without spaces around the names; ends with NULL */
    guint n_columns;
    const char **cells; /* one for each column, "" past the end of a short row */
    guint n_cells;      /* how many the row really has */
    gsize line;
    LntMarks marks;
} LntTable;

/* Whether these cells, which end with NULL, are the header that is looked for. */
typedef bool (*LntHeaderTest)(char **cells, gconstpointer data);

typedef struct {
    LntHeaderTest is_header;
    const char *header_wanted;                      /* completes "no header with" */
    void (*header)(LntTable *table, gpointer data); /* may be NULL */
    void (*row)(LntTable *table, gpointer data);
} LntTableReader;

/* Whether one of the file's first lines passes the test. */
bool lnt_table_has_header(const LntReading *reading, LntHeaderTest is_header, gconstpointer data);

/* Hands over the header and each row, up to the first fault, which gets its line number. */
bool lnt_table_read(LntReading *reading, const LntTableReader *reader, gpointer data);

/* The column with the earliest of `names` (see lnt_word_rank), or -1. */
int lnt_header_find(char **header, const char *names);

/* The same, and a fault if two columns have that name. */
int lnt_table_column(LntTable *table, const char *names);

/* "" for column -1. */
static inline const char *lnt_table_cell(const LntTable *table, int column)
{
    return column < 0 ? "" : table->cells[column];
}

/* Reads a measurement as lnt_marks_read does. If it ends with a unit of time, size or rate, as
 * "12.5 ms" does, `unit` is pointed at that. */
bool lnt_table_value(LntTable *table, const char *text, double *value, const char **unit);

/* Splits a heading such as "sort (ms)" that ends with a unit of time, size or rate. Returns the
 * name, and sets `unit` to the unit or NULL. */
char *lnt_heading_split(const char *heading, char **unit);

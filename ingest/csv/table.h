/* Rows of cells from a CSV file as people save it: with commas, semicolons or tabs, any line ends,
 * a title above the header, empty rows, or several files joined. The file is streamed. */
#pragma once

#include "ingest/csv/marks.h"
#include "ingest/reading.h"

typedef struct {
    LntReading *reading;
    char **header; /* without spaces around the names; ends with NULL */
    guint n_columns;
    const char *rest;   /* the head of the file after the header; only for the reader's `header` */
    const char **cells; /* one for each column, "" past the end of a short row */
    guint n_cells;      /* how many the row really has */
    gsize line;
    LntMarks marks;
} LntTable;

/* A line that may be the header. Both lists end with NULL. */
typedef struct {
    char **cells;
    char **below;       /* those of the next line that is not blank; none for a line of one cell */
    gconstpointer data; /* the reader's */
} LntCandidate;

typedef bool (*LntHeaderTest)(const LntCandidate *candidate);

typedef struct {
    LntHeaderTest is_header;
    const char *header_wanted;                      /* completes "no header with" */
    void (*header)(LntTable *table, gpointer data); /* may be NULL */
    void (*row)(LntTable *table, gpointer data);
} LntTableReader;

/* Whether one of the file's first lines passes the test. */
bool lnt_table_has_header(const LntReading *reading, LntHeaderTest is_header);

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

/* For the reader's `header`: up to `most` rows from the head of the file, for lnt_preview_cell. A
 * row with several lines counts as several. */
GPtrArray *lnt_table_preview(const LntTable *table, guint most);

/* "" past the end of a short row. */
const char *lnt_preview_cell(const GPtrArray *rows, guint row, int column);

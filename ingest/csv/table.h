/* Reads the rows of a CSV file as people save it: with commas, semicolons or tabs, any line ends, a
 * title above the header, empty rows, or several files joined. The file is streamed. */
#pragma once

#include "ingest/csv/numbers.h"
#include "ingest/input.h"

/* The headings of a column of test names, the preferred one first. */
#define LNT_TEST_NAMES "test test_name benchmark benchmark_name name bench bench_name"
#define LNT_METRIC_NAMES "metric metric_name"

/* The header of a table and its current row. */
typedef struct {
    LntInput *input;
    /* Both lists have no spaces around the names, and end with NULL. Columns are found by `header`,
     * which a reader may change. */
    char **header, **written;
    guint n_columns;
    const char *rest;   /* the head of the file after the header, for lnt_csv_preview */
    const char **cells; /* one for each column, "" past the end of a short row */
    guint n_cells;      /* how many the row really has */
    gsize line;
    LntNumberStyle numbers;
} LntCsvTable;

/* A line that may be the header. Both lists end with NULL. */
typedef struct {
    char **cells;
    char **below;       /* the cells of the next row; empty if `cells` is a single cell */
    gconstpointer data; /* as given to the function that tries it */
} LntHeaderCandidate;

typedef bool (*LntHeaderTest)(const LntHeaderCandidate *candidate);

typedef struct {
    LntHeaderTest is_header;
    const char *header_wanted; /* ends the message "there is no header with" */
    void (*header)(LntCsvTable *table, gpointer data); /* may be NULL */
    void (*row)(LntCsvTable *table, gpointer data);
} LntCsvHandlers;

/* Whether one of the file's first lines passes the test. */
bool lnt_csv_has_header(const char *head, LntHeaderTest is_header);

/* Passes the header and each row to the handlers until there is an error, which is prefixed with
 * the line number. */
bool lnt_csv_read(LntInput *input, const LntCsvHandlers *handlers, gpointer data);

/* The same, where the test of the header has data of its own. */
bool lnt_csv_read_with(LntInput *input, const LntCsvHandlers *handlers, gconstpointer header_data,
                       gpointer data);

/* Reads a harness's CSV into the shape of its JSON, so that one reader serves both: an array with
 * an object for each row, and a member for each cell that is not empty. NULL after an error. */
const struct LntTree *lnt_csv_objects(LntInput *input, LntHeaderTest is_header,
                                      const char *header_wanted);

/* The column whose heading comes earliest in `names` (see lnt_word_find), or -1. */
int lnt_header_find(char **header, const char *names);

/* The same, but it is an error if two columns have that heading. */
int lnt_csv_column(LntCsvTable *table, const char *names);

/* A cell of the current row, or "" for column -1. */
static inline const char *lnt_csv_cell(const LntCsvTable *table, int column)
{
    return column < 0 ? "" : table->cells[column];
}

/* Up to `most` rows from the head of the file, and fewer of a very wide table. Only the `header`
 * handler may call it. */
GPtrArray *lnt_csv_preview(const LntCsvTable *table, guint most);

/* A cell of the preview, or "" past the end of a short row. */
const char *lnt_preview_cell(const GPtrArray *rows, guint row, int column);

/* The first cell of a column that is not empty, or "". The column may be -1. */
const char *lnt_preview_first(const GPtrArray *rows, int column);

/* Whether some cell of the column is empty. */
bool lnt_preview_has_gaps(const GPtrArray *rows, int column);

/* The first cell of each column that is not empty. Only the array is to be freed. */
const char **lnt_preview_firsts(const GPtrArray *rows, guint n_columns);

/* Enough rows to judge the columns of a long table by. */
enum { LNT_PREVIEW_ROWS = 2000 };

/* The header and a preview of a file that is not being read. NULL if no line passes the test. */
GPtrArray *lnt_csv_head(const char *head, LntHeaderTest is_header, gconstpointer data,
                        char ***header);

/* Rows of cells from a CSV file as people save it: with commas, semicolons or tabs, any line ends,
 * a title above the header, empty rows, or several files joined. The file is streamed. */
#pragma once

#include "ingest/csv/numbers.h"
#include "ingest/input.h"

#define LNT_TEST_NAMES "test test_name benchmark benchmark_name name"

typedef struct {
    LntInput *input;
    char **header; /* without spaces around the names; ends with NULL */
    guint n_columns;
    const char *rest; /* the head of the file after the header; only for the handlers's `header` */
    const char **cells; /* one for each column, "" past the end of a short row */
    guint n_cells;      /* how many the row really has */
    gsize line;
    LntNumberStyle numbers;
} LntCsvTable;

/* A line that may be the header. Both lists end with NULL. */
typedef struct {
    char **cells;
    char **below;       /* those of the next line that is not blank; none for a line of one cell */
    gconstpointer data; /* the handlers's */
} LntHeaderCandidate;

typedef bool (*LntHeaderTest)(const LntHeaderCandidate *candidate);

typedef struct {
    LntHeaderTest is_header;
    const char *header_wanted;                         /* completes "no header with" */
    void (*header)(LntCsvTable *table, gpointer data); /* may be NULL */
    void (*row)(LntCsvTable *table, gpointer data);
} LntCsvHandlers;

/* Whether one of the file's first lines passes the test. */
bool lnt_csv_has_header(const char *head, LntHeaderTest is_header);

/* Hands over the header and each row, up to the first fault, which gets its line number. */
bool lnt_csv_read(LntInput *input, const LntCsvHandlers *handlers, gpointer data);

/* Reads a harness's CSV into the shape of its JSON, so that one handlers serves both: an array with
 * an object for each row, which has a member for each cell that is not empty. NULL after an error.
 */
struct json_object *lnt_csv_objects(LntInput *input, LntHeaderTest is_header,
                                    const char *header_wanted);

/* The column with the earliest of `names` (see lnt_word_find), or -1. */
int lnt_header_find(char **header, const char *names);

/* The same, and a fault if two columns have that name. */
int lnt_csv_column(LntCsvTable *table, const char *names);

/* "" for column -1. */
static inline const char *lnt_csv_cell(const LntCsvTable *table, int column)
{
    return column < 0 ? "" : table->cells[column];
}

/* For the handlers's `header`: up to `most` rows from the head of the file, for lnt_preview_cell. A
 * row with several lines counts as several. */
GPtrArray *lnt_csv_preview(const LntCsvTable *table, guint most);

/* "" past the end of a short row. */
const char *lnt_preview_cell(const GPtrArray *rows, guint row, int column);

/* A wide table: one row a run, one column a test. */
#include <math.h>
#include <string.h>

#include "ingest/bounds.h"
#include "ingest/csv/cells.h"
#include "ingest/csv/roles.h"
#include "ingest/readers.h"
#include "ingest/words.h"

/* Years of nights, which is enough to tell what a column holds; and at least one row. */
enum { PREVIEW_ROWS = 5000, PREVIEW_CELLS = LNT_MAX_COLUMNS };

typedef struct {
    char *test; /* NULL for a column that says which run the row is */
    char *unit;
    bool has_number;
    char *fault; /* about its first cell of text; a column of nothing but text is a remark */
    GHashTable *remarks; /* LntSubmission -> its text in such a column; NULL before any */
} Column;

typedef struct {
    double value;
    const char *unit;
    LntStatus status;
} Cell;

typedef struct {
    LntRuns *runs;
    GArray *columns;
    int metric, unit;
} Wide;

static void clear_column(gpointer data)
{
    Column *column = data;
    g_free(column->test);
    g_free(column->unit);
    g_free(column->fault);
    g_clear_pointer(&column->remarks, g_hash_table_unref);
}

/* Looks at a test's cells before they are read, since a later one may settle an earlier one. */
static void foresee(LntTable *table, const GPtrArray *rows, int index, Column *column)
{
    LntMarks marks = {.separator = table->marks.separator};
    for (guint row = 0; row < rows->len; row++) {
        double value = NAN;
        const char *unit = NULL;
        lnt_cell_value(&marks, lnt_preview_cell(rows, row, index), row + 1, &value, &unit);
        column->has_number |= !isnan(value);
    }
    lnt_marks_foresee(&table->marks, &marks);
}

static void read_header(LntTable *table, gpointer data)
{
    Wide *wide = data;
    g_autoptr(GPtrArray) rows =
        lnt_table_preview(table, MIN(PREVIEW_ROWS, PREVIEW_CELLS / table->n_columns));
    LntRoles roles = lnt_roles_find(table, rows);
    wide->runs = lnt_runs_new(table->reading, roles.run);
    wide->metric = roles.metric;
    wide->unit = roles.unit;
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; table->header[i]; i++) {
        Column column = {0};
        if (roles.is_test[i]) {
            column.test = lnt_heading_split(table->header[i], &column.unit);
            foresee(table, rows, i, &column);
            if (column.has_number && !g_hash_table_add(tests, column.test))
                lnt_reading_fail(table->reading,
                                 "two columns are called '%s'" LNT_HINT
                                 "rename one or, for further samples, use further rows",
                                 column.test);
        }
        g_array_append_val(wide->columns, column);
    }
    g_free(roles.is_test);
}

/* Whether the cell holds a number or, among numbers, a word such as "failed". */
static bool read_cell(LntTable *table, Column *column, const char *text, Cell *cell)
{
    if (lnt_cell_value(&table->marks, text, table->line, &cell->value, &cell->unit)) {
        column->has_number |= !isnan(cell->value);
        return !isnan(cell->value);
    }
    if (column->has_number && lnt_parse_status(text, &cell->status) &&
        cell->status != LNT_STATUS_PASS)
        return true;
    if (!column->fault)
        column->fault = g_strdup_printf("line %zu: value '%s' of test '%s' is not a number",
                                        table->line, text, column->test);
    return false;
}

/* Text that differs between the rows of one run is no remark, but names what each row measures. */
static void check_remarks(LntTable *table, GArray *columns, LntSubmission *submission)
{
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        const char *text = table->cells[i];
        if (!column->fault || column->has_number || !*text)
            continue;
        if (!column->remarks)
            column->remarks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        const char *other = g_hash_table_lookup(column->remarks, submission);
        if (!other)
            g_hash_table_insert(column->remarks, submission, g_strdup(text));
        else if (strcmp(other, text) != 0)
            lnt_reading_fail(table->reading,
                             "column '%s' has both '%s' and '%s' for one run" LNT_HINT
                             "if these are tests, call it 'test', and the measurements 'value'; "
                             "else remove it",
                             column->test, other, text);
    }
}

/* A row with no results, such as one for a night to come, is no run. */
static void read_row(LntTable *table, gpointer data)
{
    Wide *wide = data;
    if (lnt_runs_is_summary(wide->runs, table))
        return;
    LntSubmission *submission = NULL;
    const char *metric = lnt_table_cell(table, wide->metric);
    for (guint i = 0; i < table->n_columns; i++) {
        Column *column = &g_array_index(wide->columns, Column, i);
        Cell cell = {NAN, column->unit ? column->unit : lnt_table_cell(table, wide->unit),
                     LNT_STATUS_PASS};
        if (!column->test || !read_cell(table, column, table->cells[i], &cell))
            continue;
        submission = submission ? submission : lnt_runs_find(wide->runs, table);
        if (!submission)
            return;
        LntQuantity quantity = {.metric = *metric ? metric : LNT_DEFAULT_METRIC, .unit = cell.unit};
        lnt_submission_test(submission, column->test, cell.status, NULL, NULL);
        lnt_submission_sample(submission, &quantity, cell.value);
    }
    if (submission && !*metric)
        check_remarks(table, wide->columns, submission);
}

static bool check_columns(LntReading *reading, const GArray *columns)
{
    bool has_number = false;
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        has_number |= column->has_number;
        if (column->fault && column->has_number)
            return lnt_reading_fail(
                reading, "%s" LNT_HINT "leave the cell empty where there is no measurement",
                column->fault);
        if (column->fault)
            lnt_reading_note(reading, "column '%s' holds no numbers, and is left out",
                             column->test);
    }
    return has_number || lnt_reading_fail(reading, "no column holds numbers");
}

static bool recognises(const LntReading *reading)
{
    return lnt_table_has_header(reading, lnt_roles_is_header);
}

static void read_file(LntReading *reading)
{
    static const LntTableReader reader = {lnt_roles_is_header,
                                          "a column 'revision' or 'date' and one for each test",
                                          read_header, read_row};
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, clear_column);
    Wide wide = {.columns = columns};
    if (lnt_table_read(reading, &reader, &wide) && check_columns(reading, columns))
        lnt_runs_finish(wide.runs);
    lnt_runs_free(wide.runs);
}

const LntReader lnt_reader_wide = {"wide", LNT_FORM_TEXT, recognises, read_file};

/* A wide table: one row a run, one column a test. */
#include <math.h>

#include "ingest/csv/runs.h"
#include "ingest/readers.h"
#include "ingest/words.h"

#define WEAK_NAMES LNT_WEAK_REVISION_NAMES " run"
#define RUN_NAMES LNT_REVISION_NAMES " " WEAK_NAMES

typedef struct {
    char *test; /* NULL for a column that says which run the row is */
    char *unit;
    bool has_number;
    char *fault; /* about its first cell of text; a column of nothing but text is a remark */
} Column;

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
}

static bool is_header(char **cells, G_GNUC_UNUSED gconstpointer data)
{
    return g_strv_length(cells) > 1 && lnt_header_find(cells, RUN_NAMES " " LNT_TIME_NAMES) >= 0 &&
           lnt_header_find(cells, LNT_TEST_NAMES " value") < 0;
}

static void read_header(LntTable *table, gpointer data)
{
    Wide *wide = data;
    wide->runs = lnt_runs_new(table, WEAK_NAMES);
    wide->metric = lnt_table_column(table, "metric");
    wide->unit = lnt_table_column(table, "unit units");
    LntRunColumns keys = lnt_runs_columns(wide->runs);
    for (int i = 0; table->header[i]; i++) {
        Column column = {0};
        bool is_key =
            i == keys.machine || i == keys.revision || i == keys.time || i == keys.batch ||
            i == wide->metric || i == wide->unit ||
            lnt_word_rank(table->header[i], "revision rev commit sha hash run night version");
        if (!is_key && *table->header[i])
            column.test = lnt_heading_split(table->header[i], &column.unit);
        g_array_append_val(wide->columns, column);
    }
}

/* NAN where there is no number. */
static double read_cell(LntTable *table, Column *column, const char *text, const char **unit)
{
    double value = NAN;
    if (lnt_table_value(table, text, &value, unit))
        column->has_number |= !isnan(value);
    else if (!column->fault)
        column->fault = g_strdup_printf("line %zu: value '%s' of test '%s' is not a number",
                                        table->line, text, column->test);
    return value;
}

static void read_row(LntTable *table, gpointer data)
{
    Wide *wide = data;
    LntSubmission *submission = lnt_runs_find(wide->runs, table);
    const char *metric = lnt_table_cell(table, wide->metric);
    for (guint i = 0; submission && i < table->n_columns; i++) {
        Column *column = &g_array_index(wide->columns, Column, i);
        LntQuantity quantity = {.metric = *metric ? metric : LNT_DEFAULT_METRIC,
                                .unit = column->unit ? column->unit
                                                     : lnt_table_cell(table, wide->unit)};
        double value =
            column->test ? read_cell(table, column, table->cells[i], &quantity.unit) : NAN;
        if (isnan(value))
            continue;
        lnt_submission_test(submission, column->test, LNT_STATUS_PASS, NULL, NULL);
        lnt_submission_sample(submission, &quantity, value);
    }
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
    return lnt_table_has_header(reading, is_header, NULL);
}

static void read_file(LntReading *reading)
{
    static const LntTableReader reader = {
        is_header, "a column 'revision' or 'date' and one for each test", read_header, read_row};
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, clear_column);
    Wide wide = {.columns = columns};
    if (lnt_table_read(reading, &reader, &wide) && check_columns(reading, columns))
        lnt_runs_finish(wide.runs);
    lnt_runs_free(wide.runs);
}

const LntReader lnt_reader_wide = {"wide", LNT_FORM_TEXT, recognises, read_file};

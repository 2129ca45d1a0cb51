/* The long form of a CSV history, which `export` writes: one row for each sample. */
#include "ingest/csv/runs.h"
#include "ingest/readers.h"

typedef struct {
    LntCsvRuns *runs;
    int test, metric, value, unit, status, better, hash, own_hash, multiplexed, experiment;
    char *value_unit; /* from a heading such as "value (ms)" */
} Columns;

/* The column "value", which may have a unit in its heading. */
static int find_value(char **header, char **unit)
{
    for (int column = 0; header[column]; column++) {
        g_autofree char *found = NULL;
        g_autofree char *name = lnt_heading_split(header[column], &found);
        if (lnt_word_find(name, "value")) {
            *unit = g_steal_pointer(&found);
            return column;
        }
    }
    return -1;
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    g_autofree char *unit = NULL;
    return lnt_header_find(candidate->cells, LNT_TEST_NAMES) >= 0 &&
           find_value(candidate->cells, &unit) >= 0;
}

/* Whether the first column holds days, under whatever heading. */
static bool starts_with_days(const LntCsvTable *table)
{
    g_autoptr(GPtrArray) rows = lnt_csv_preview(table, 1);
    const char *cell = rows->len ? lnt_preview_cell(rows, 0, 0) : "";
    return !lnt_word_find(table->header[0], LNT_TEST_NAMES) && !strchr(cell, ':') &&
           !lnt_cell_is_value(cell) && lnt_date_is_time(cell);
}

static LntRunColumns find_run_columns(LntCsvTable *table)
{
    LntRunColumns run = lnt_run_columns_find(table);
    run.batch = lnt_csv_column(table, "batch");
    if (run.revision < 0 && run.time < 0)
        run.revision = lnt_csv_column(table, LNT_WEAK_REVISION_NAMES);
    if (run.revision < 0 && run.time < 0 && starts_with_days(table))
        run.time = 0;
    return run;
}

static void read_header(LntCsvTable *table, gpointer data)
{
    Columns *columns = data;
    columns->runs = lnt_csv_runs_new(table->input, find_run_columns(table));
    columns->test = lnt_csv_column(table, LNT_TEST_NAMES);
    columns->value = lnt_csv_column(table, "value");
    if (columns->value < 0)
        columns->value = find_value(table->header, &columns->value_unit);
    columns->metric = lnt_csv_column(table, "metric metric_name");
    columns->unit = lnt_csv_column(table, "unit units");
    columns->status = lnt_csv_column(table, "status");
    columns->better = lnt_csv_column(table, "better");
    columns->hash = lnt_csv_column(table, "hash binary_hash");
    columns->own_hash = lnt_csv_column(table, "own_hash");
    columns->multiplexed = lnt_csv_column(table, "multiplexed");
    columns->experiment = lnt_csv_column(table, "experiment");
}

static inline const char *text_cell(const LntCsvTable *table, int column)
{
    const char *cell = lnt_csv_cell(table, column);
    return *cell == '\'' ? lnt_formula_unguard(cell) : cell;
}

static bool read_keywords(const LntCsvTable *table, const Columns *columns, LntStatus *status,
                          LntInputMetric *metric)
{
    const char *text = lnt_csv_cell(table, columns->status);
    if (!lnt_parse_status(text, status))
        return lnt_input_fail(table->input, "status '%s' is not pass, fail or skipped", text);
    text = lnt_csv_cell(table, columns->better);
    if (*text && !lnt_parse_better(text, &metric->better))
        return lnt_input_fail(table->input, "better is '%s', not lower or higher", text);
    text = lnt_csv_cell(table, columns->multiplexed);
    if (*text && !lnt_parse_flag(text, &metric->multiplexed))
        return lnt_input_fail(table->input, "multiplexed is '%s', not yes or no", text);
    return true;
}

static bool read_value(LntCsvTable *table, const Columns *columns, double *value, const char **unit)
{
    const char *test = text_cell(table, columns->test), *text = lnt_csv_cell(table, columns->value);
    if (!*test && (*text || *lnt_csv_cell(table, columns->status)))
        return lnt_input_fail(table->input,
                              "the row names no test" LNT_HINT "fill it in, or remove the row");
    if (columns->value >= (int)table->n_cells)
        return lnt_input_fail(table->input, "the row ends before its value, after %u of %u cells",
                              table->n_cells, table->n_columns);
    return lnt_cell_value(&table->numbers, text, table->line, value, unit) ||
           lnt_input_fail(table->input,
                          "value '%s' of test '%s' is not a number" LNT_HINT
                          "leave the cell empty where there is no measurement",
                          text, test);
}

static void read_row(LntCsvTable *table, gpointer data)
{
    const Columns *columns = data;
    if (*lnt_csv_cell(table, columns->experiment) || lnt_csv_runs_is_summary(columns->runs, table))
        return;
    const char *metric_name = text_cell(table, columns->metric),
               *unit = text_cell(table, columns->unit);
    LntInputMetric metric = {.name = *metric_name ? metric_name : LNT_DEFAULT_METRIC,
                             .unit = *unit ? unit : columns->value_unit};
    LntStatus status;
    double value = NAN;
    if (!read_value(table, columns, &value, &metric.unit) ||
        !read_keywords(table, columns, &status, &metric))
        return;
    const char *hash = text_cell(table, columns->hash),
               *own_hash = text_cell(table, columns->own_hash);
    bool is_blank = isnan(value) && !*hash && !*lnt_csv_cell(table, columns->status);
    LntSubmission *submission = is_blank ? NULL : lnt_csv_runs_find(columns->runs, table);
    if (!submission)
        return;
    if (*own_hash && strcmp(hash, own_hash) == 0)
        hash = NULL;
    lnt_submission_test(submission, text_cell(table, columns->test), status, hash, own_hash);
    lnt_submission_sample(submission, &metric, value);
}

static void read_file(LntInput *input)
{
    static const LntCsvHandlers handlers = {is_header, "the columns 'test' and 'value'",
                                            read_header, read_row};
    Columns columns = {0};
    lnt_csv_read(input, &handlers, &columns);
    lnt_csv_runs_finish(columns.runs);
    g_free(columns.value_unit);
}

const LntReader lnt_reader_csv = {"csv", read_file, .matches_header = is_header};

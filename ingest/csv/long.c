/* The long form of a CSV history, which `export` writes: one row for each sample of a test. */
#include "ingest/csv/advice.h"
#include "ingest/csv/headings.h"
#include "ingest/csv/labels.h"
#include "ingest/csv/reading.h"
#include "ingest/csv/runs.h"
#include "ingest/csv/values.h"

typedef struct {
    LntColumnChoice choice;
    LntCsvRuns *runs;
    LntLabels *labels; /* NULL if no column may tell tests apart */
    char **written;    /* the header, for the advice after the last row */

    GArray *tests;  /* the columns (int) that make up a test's name */
    GArray *values; /* LntValueColumn */
    GArray *steps;  /* the columns (int) with the status of one step, such as "build_status" */
    /* Each of these is -1 where there is no such column. */
    int machine, metric, unit, status, error, better, hash, own_hash, multiplexed, experiment,
        schema_unit, margin, exact, test_version;
    bool names_are_metrics; /* as "binary_bytes" is, so that a name gives its unit */
    GHashTable *named;      /* such a name -> LntInputMetric */
    GString *test_name, *metric_name;
} Columns;

/* Whether a table without a column "value" has its measurements in columns with units. */
static bool has_measurements(const LntHeaderCandidate *candidate, int test)
{
    if (g_strv_length(candidate->below) < g_strv_length(candidate->cells) ||
        lnt_cell_is_value(candidate->below[test]))
        return false;
    g_autoptr(GArray) columns =
        lnt_measured_columns(candidate->cells, (const char *const *)candidate->below, true);
    return columns->len > 0;
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    char **cells = candidate->cells;
    int test = lnt_header_find(cells, LNT_TEST_NAMES);
    if (test >= 0)
        return lnt_value_column(cells) >= 0 || has_measurements(candidate, test);
    return lnt_header_find(cells, LNT_METRIC_NAMES) >= 0 && lnt_value_column(cells) >= 0 &&
           lnt_header_find(cells, LNT_REVISION_NAMES " " LNT_TIME_NAMES) >= 0;
}

/* Finds a column as lnt_csv_column does, and takes it out of those that are not in use. */
static int take(LntCsvTable *table, const char *names)
{
    int column = lnt_csv_column(table, names);
    if (column >= 0)
        *table->header[column] = '\0';
    return column;
}

/* A column of times under a heading of its own, or -1. */
static int find_time(const LntCsvTable *table, const GPtrArray *rows)
{
    for (int i = 0; table->header[i]; i++) {
        if ((*table->header[i] || !*table->written[i]) &&
            lnt_column_is_time(table->header[i], lnt_preview_first(rows, i)))
            return i;
    }
    return -1;
}

/* Batches of a run are numbered 1, 2, 3. With gaps, as in 1, 8, 32, they are sizes of batches. */
static bool holds_batch_sizes(const GPtrArray *rows, int column)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    guint64 least = G_MAXUINT64, most = 0, number = 0;
    for (guint row = 0; column >= 0 && row < rows->len; row++) {
        if (g_ascii_string_to_unsigned(lnt_preview_cell(rows, row, column), 10, 0, G_MAXINT,
                                       &number, NULL)) {
            g_hash_table_add(numbers, GUINT_TO_POINTER(number));
            least = MIN(least, number);
            most = MAX(most, number);
        }
    }
    return most > least && most - least >= g_hash_table_size(numbers);
}

static LntRunColumns find_run_columns(LntCsvTable *table, const GPtrArray *rows, bool is_export)
{
    LntRunColumns run = lnt_run_columns_find(table);
    run.batch = lnt_csv_column(table, "batch");
    if (!is_export && holds_batch_sizes(rows, run.batch))
        run.batch = -1;
    if (run.revision < 0 && run.time < 0)
        run.revision = lnt_csv_column(table, LNT_WEAK_REVISION_NAMES);
    if (run.time < 0)
        run.time = find_time(table, rows);
    run.time = run.time == run.revision ? -1 : run.time;
    return run;
}

/* `export` marks the rows of reruns and bisections there. In other tables it may name a test. */
static bool is_experiment(const char *cell)
{
    for (LntExperimentKind kind = 0; *cell && kind < LNT_EXPERIMENT_KINDS; kind++) {
        const char *name = lnt_experiment_kind_name(kind);
        if (g_str_has_prefix(cell, name) && strchr(" :", cell[strlen(name)]))
            return true;
    }
    return false;
}

static void find_tests(LntCsvTable *table, Columns *columns)
{
    columns->tests = g_array_ref(columns->choice.tests);
    if (columns->tests->len == 0) {
        int test = take(table, LNT_TEST_NAMES);
        test = test < 0 ? take(table, LNT_METRIC_NAMES) : test;
        g_array_append_vals(columns->tests, &test, test >= 0);
    }
    LNT_FOR_EACH (const int, column, columns->tests)
        columns->names_are_metrics = lnt_word_find(table->written[*column], LNT_METRIC_NAMES);
}

static void find_properties(LntCsvTable *table, const GPtrArray *rows, Columns *columns)
{
    columns->metric = take(table, LNT_METRIC_NAMES);
    columns->unit = take(table, "unit units");
    /* The units may also be a part of the tests' names, or name the metrics. */
    if (columns->unit < 0)
        columns->unit = lnt_header_find(table->written, "unit units");
    columns->status = take(table, "status");
    columns->steps = lnt_array_new(int);
    for (int i = 0; table->header[i]; i++) {
        if (lnt_column_is_status(table->header[i], rows, i)) {
            g_array_append_val(columns->steps, i);
            *table->header[i] = '\0';
        }
    }
    columns->better = take(table, "better");
    columns->hash = take(table, "hash binary_hash");
    columns->own_hash = take(table, "own_hash");
    columns->multiplexed = take(table, "multiplexed");
    columns->schema_unit = take(table, "schema_unit");
    columns->experiment = lnt_csv_column(table, "experiment");
    /* In a table that `export` did not write, these headings may mean anything. */
    bool is_export = columns->own_hash >= 0;
    if (is_export)
        take(table, "experiment");
    columns->margin = is_export ? take(table, "margin") : -1;
    columns->exact = is_export ? take(table, "exact") : -1;
    columns->test_version = is_export ? take(table, "test_version") : -1;
    int error = lnt_header_find(table->header, "err error error_message");
    columns->error = -1;
    if (error >= 0 &&
        (!*lnt_preview_first(rows, error) || !lnt_cell_is_value(lnt_preview_first(rows, error)))) {
        columns->error = error;
        *table->header[error] = '\0';
    }
}

/* Whether units such as "user-ns" and "sys-ns" may be all that tells two measurements apart. */
static bool has_prefixed_units(const Columns *columns, const GPtrArray *rows)
{
    for (guint row = 0; columns->metric < 0 && columns->unit >= 0 && row < rows->len; row++) {
        if (strchr(lnt_preview_cell(rows, row, columns->unit), '-'))
            return true;
    }
    return false;
}

static void watch_unused(LntCsvTable *table, const GPtrArray *rows, LntRunColumns run,
                         Columns *columns)
{
    g_autoptr(GArray) unused = lnt_array_new(int);
    for (int i = 0; table->header[i]; i++) {
        if (*table->header[i] && !lnt_run_columns_have(run, i))
            g_array_append_val(unused, i);
    }
    if (!lnt_choice_has(&columns->choice, "value"))
        lnt_note_unread_columns(table, rows, unused, columns->values);
    if (has_prefixed_units(columns, rows))
        g_array_append_val(unused, columns->unit);
    columns->labels =
        lnt_labels_new(table, rows, unused,
                       g_array_index(columns->values, LntValueColumn, 0).column, run.revision >= 0);
    columns->written = g_strdupv(table->written);
}

static void read_header(LntCsvTable *table, gpointer data)
{
    Columns *columns = data;
    g_autoptr(GPtrArray) rows = lnt_csv_preview(table, LNT_PREVIEW_ROWS);
    lnt_choice_apply(&columns->choice, table);
    find_tests(table, columns);
    columns->values = lnt_value_columns(table, &columns->choice, rows);
    if (columns->tests->len == 0 || columns->values->len == 0) {
        g_autofree char *why = lnt_explain_table(table->input);
        lnt_input_fail(table->input, "%s", why ? why : "the table has no column 'value'");
        return;
    }
    find_properties(table, rows, columns);
    LntRunColumns run = find_run_columns(table, rows, columns->own_hash >= 0);
    columns->machine = run.machine;
    columns->runs = lnt_csv_runs_new(table, rows, run);
    watch_unused(table, rows, run, columns);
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
    text = lnt_csv_cell(table, columns->exact);
    if (*text && !lnt_parse_flag(text, &metric->is_exact))
        return lnt_input_fail(table->input, "exact is '%s', not yes or no", text);
    return true;
}

/* A message under "error" says that the test has failed. */
static bool has_error(const LntCsvTable *table, const Columns *columns)
{
    const char *text = lnt_csv_cell(table, columns->error);
    return g_ascii_isalpha(*text) && !lnt_cell_is_value(text) &&
           !lnt_word_find(text, "no n false nil ok");
}

static bool has_failed_step(const LntCsvTable *table, const Columns *columns)
{
    LntStatus status;
    LNT_FOR_EACH (const int, column, columns->steps) {
        if (lnt_parse_status(lnt_csv_cell(table, *column), &status) && status == LNT_STATUS_FAIL)
            return true;
    }
    return false;
}

/* The parts of the name, with "/" between them. */
static const char *test_of(const LntCsvTable *table, const Columns *columns)
{
    if (columns->tests->len == 1)
        return text_cell(table, g_array_index(columns->tests, int, 0));
    GString *name = g_string_truncate(columns->test_name, 0);
    LNT_FOR_EACH (const int, column, columns->tests)
        g_string_append(g_string_append(name, column_index ? "/" : ""), text_cell(table, *column));
    /* An empty part keeps its place, unless it is at the end. */
    while (name->len > 0 && name->str[name->len - 1] == '/')
        g_string_truncate(name, name->len - 1);
    return name->str;
}

/* For a table whose tests are quantities such as "binary_bytes" or "lines", and not all times. What
 * a name says is remembered, since finding it out costs more than the rest of a row. */
static void describe_by_name(const Columns *columns, const char *test, LntInputMetric *metric)
{
    LntInputMetric *named = g_hash_table_lookup(columns->named, test);
    if (!named) {
        const char *unit = lnt_name_unit(test);
        named = g_new(LntInputMetric, 1);
        *named = (LntInputMetric){.unit = unit,
                                  .better = lnt_metric_better(test, lnt_unit_of(unit).base)};
        g_hash_table_insert(columns->named, g_strdup(test), named);
    }
    const char *unit = metric->unit ? g_intern_string(metric->unit) : named->unit;
    bool is_time = lnt_unit_is_time(lnt_unit_of(unit).base);
    metric->name = is_time ? LNT_DEFAULT_METRIC : "value";
    /* A unit that the row states says more about the direction than a name does. */
    if (metric->better == LNT_BETTER_UNKNOWN && !metric->unit)
        metric->better = named->better;
    metric->unit = unit;
}

static const char *metric_of(const LntCsvTable *table, const Columns *columns,
                             const LntValueColumn *value)
{
    const char *cell = text_cell(table, columns->metric);
    if (!value->metric || (*cell && columns->values->len == 1))
        return *cell ? cell : LNT_DEFAULT_METRIC;
    if (!*cell)
        return value->metric;
    g_string_printf(columns->metric_name, "%s/%s", cell, value->metric);
    return columns->metric_name->str;
}

/* What the cells of a row say about all of its values. */
typedef struct {
    const char *test, *hash, *own_hash;
    LntStatus status;
    LntInputMetric metric;
    bool has_error;
    LntSubmission *submission; /* NULL until it is needed */
} Row;

static bool read_value(LntCsvTable *table, Row *row, int column, double *value, const char **unit)
{
    const char *text = table->cells[column];
    if (column >= (int)table->n_cells)
        return lnt_input_fail(table->input, "the row ends before its value, after %u of %u cells",
                              table->n_cells, table->n_columns);
    if (lnt_cell_value(&table->numbers, text, table->line, value, unit))
        return true;
    /* As in a wide table, a word such as "timeout" may stand in place of a number. */
    LntStatus status;
    if (lnt_parse_status(text, &status) && status != LNT_STATUS_PASS) {
        row->status = status;
        return true;
    }
    return lnt_input_fail(table->input,
                          "value '%s' of test '%s' is not a number" LNT_HINT
                          "leave the cell empty where there is no measurement",
                          text, row->test);
}

static void add_margin(LntCsvTable *table, const Columns *columns, LntSubmission *submission)
{
    const char *text = lnt_csv_cell(table, columns->margin);
    double margin = NAN;
    if (lnt_number_style_read(&table->numbers, text, table->line, &margin))
        lnt_submission_margin(submission, margin);
    else
        lnt_input_fail(table->input, "margin '%s' is not a number", text);
}

static void add_value(LntCsvTable *table, const Columns *columns, Row *row,
                      const LntValueColumn *column)
{
    const char *unit = column->takes_unit ? text_cell(table, columns->unit) : "";
    LntInputMetric metric = row->metric;
    metric.name = metric_of(table, columns, column);
    metric.unit = *unit ? unit : column->unit;
    double value = NAN;
    if (!row->has_error && !read_value(table, row, column->column, &value, &metric.unit))
        return;
    if (isnan(value) && row->status == LNT_STATUS_PASS && !*row->hash &&
        !*lnt_csv_cell(table, columns->status))
        return;
    if (!*row->test) {
        lnt_input_fail(table->input,
                       "the row names no test" LNT_HINT "fill it in, or remove the row");
        return;
    }
    bool is_first = !row->submission;
    if (is_first && !(row->submission = lnt_csv_runs_find(columns->runs, table)))
        return;
    if (columns->names_are_metrics && !column->metric)
        describe_by_name(columns, row->test, &metric);
    if (is_first && columns->labels && !isnan(value))
        lnt_labels_add(
            columns->labels, table,
            (const char *[]){lnt_csv_cell(table, columns->machine), row->test, metric.name, NULL},
            row->submission, value, metric.unit);
    bool is_own = *row->own_hash && strcmp(row->hash, row->own_hash) == 0;
    lnt_submission_test(row->submission, row->test, row->status, is_own ? NULL : row->hash,
                        row->own_hash);
    lnt_submission_sample(row->submission, &metric, value);
    if (columns->margin >= 0 && !isnan(value))
        add_margin(table, columns, row->submission);
    if (columns->test_version >= 0)
        lnt_submission_version(row->submission, text_cell(table, columns->test_version));
}

static void read_row(LntCsvTable *table, gpointer data)
{
    const Columns *columns = data;
    if (is_experiment(lnt_csv_cell(table, columns->experiment)) ||
        lnt_csv_runs_is_summary(columns->runs, table))
        return;
    Row row = {.test = test_of(table, columns),
               .hash = text_cell(table, columns->hash),
               .own_hash = text_cell(table, columns->own_hash),
               .metric.earlier_schema_unit = text_cell(table, columns->schema_unit),
               .has_error = has_error(table, columns)};
    if (!read_keywords(table, columns, &row.status, &row.metric))
        return;
    if (row.status == LNT_STATUS_PASS && (row.has_error || has_failed_step(table, columns)))
        row.status = LNT_STATUS_FAIL;
    LNT_FOR_EACH (const LntValueColumn, value, columns->values)
        add_value(table, columns, &row, value);
}

/* Refuses a table in which an unused column tells tests apart, and says how to read it. */
static void check_labels(LntInput *input, Columns *columns)
{
    g_autoptr(GArray) found = lnt_labels_found(columns->labels, input);
    if (found->len == 0)
        return;
    GArray *values = columns->choice.values;
    for (guint i = values->len; i < columns->values->len; i++)
        g_array_append_vals(
            values,
            &(LntChosenValue){g_array_index(columns->values, LntValueColumn, i).column, NULL}, 1);
    /* A name that gives the unit has to stay at the end. */
    g_array_insert_vals(columns->tests, columns->tests->len - columns->names_are_metrics,
                        found->data, found->len);
    g_autofree char *option =
        lnt_choice_format(&columns->choice, columns->written, columns->tests, values, -1);
    lnt_labels_refuse(columns->labels, input, found, option);
}

static void read_file(LntInput *input)
{
    static const LntCsvHandlers handlers = {is_header, "the columns 'test' and 'value'",
                                            read_header, read_row};
    g_autoptr(GString) test_name = g_string_new(NULL), metric_name = g_string_new(NULL);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Columns columns = {lnt_choice_parse(input), .named = named, .test_name = test_name,
                       .metric_name = metric_name};
    if (lnt_chosen_read(input, &columns.choice, handlers, &columns) && columns.labels)
        check_labels(input, &columns);
    lnt_csv_runs_finish(columns.runs);
    lnt_labels_free(columns.labels);
    g_strfreev(columns.written);
    g_clear_pointer(&columns.tests, g_array_unref);
    g_clear_pointer(&columns.values, g_array_unref);
    g_clear_pointer(&columns.steps, g_array_unref);
    lnt_choice_clear(&columns.choice);
}

const LntReader lnt_reader_csv = {"csv", read_file, .matches_header = is_header};

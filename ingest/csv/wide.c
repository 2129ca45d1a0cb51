/* The wide form of a CSV history: one row for each run, and one column for each test.
 *
 * A heading alone does not say whether a column identifies the run or is a test: a test may be
 * called Build, Order or Time, and the dates may stand under any heading. So the first rows are
 * previewed, and each column is judged by what it holds, before any row is read. */
#include "ingest/csv/runs.h"
#include "ingest/readers.h"

#define RUN_NAMES LNT_REVISION_NAMES " " LNT_WEAK_REVISION_NAMES " run"
/* In a table with dates, a column with one of these headings may number the runs or be a test. */
#define AMBIGUOUS_NAMES "order build release nightly run batch index"
#define ROW_NUMBER_NAMES "# no no. nr nr. id week"
#define CLOCK_NAMES "start started start_time end ended end_time finish finished"

/* Fewer measurements than this often rise steadily by chance, and would look like run numbers. */
enum { MIN_COUNTING_ROWS = 5 };

/* Dates under an unknown heading are looked for in this many columns from the left. */
enum { DATE_COLUMNS = 3 };

typedef enum { HOLDS_MEASUREMENTS, HOLDS_LABELS, HOLDS_EITHER } Content;

/* The preview holds years of nightly runs, and at least one row of the widest table allowed. */
enum { PREVIEW_ROWS = 5000, PREVIEW_CELLS = LNT_MAX_COLUMNS };

typedef struct {
    char *test; /* NULL for a column that says which run the row is */
    char *unit;
    bool has_number;
    /* The message about its first cell of text. It becomes an error only if the column also has
     * numbers: a column of nothing but text holds remarks. */
    char *text_error;
    GHashTable *remarks; /* LntSubmission -> that run's remark; NULL before the first */
} Column;

typedef struct {
    double value;
    const char *unit;
    LntStatus status;
} Cell;

typedef struct {
    LntCsvRuns *runs;
    GArray *columns;
    int metric, unit;
} Wide;

/* A bare number does not count as a date here, since it could be a measurement. */
static bool is_written_date(const char *text)
{
    return !lnt_cell_is_value(text) && lnt_date_is_time(text);
}

static bool is_header(const LntHeaderCandidate *candidate)
{
    char **cells = candidate->cells;
    int test = lnt_header_find(cells, LNT_TEST_NAMES);
    bool has_test_names = test >= 0 && test < (int)g_strv_length(candidate->below) &&
                          !lnt_cell_is_value(candidate->below[test]);
    if (g_strv_length(cells) < 2 || lnt_header_find(cells, "value") >= 0 || has_test_names)
        return false;
    if (lnt_header_find(cells, RUN_NAMES " " LNT_TIME_NAMES) >= 0)
        return !is_written_date(cells[1]); /* as in a title "Date,2024-01-31" */
    bool has_date = false;
    for (char **cell = candidate->below; *cell && cell < candidate->below + DATE_COLUMNS; cell++)
        has_date |= is_written_date(*cell);
    return has_date && *cells[1] && !is_written_date(cells[0]) && !is_written_date(cells[1]) &&
           !lnt_cell_is_value(cells[1]);
}

/* The first cell of the column that is not empty, or "". */
static const char *first_cell(const GPtrArray *rows, int column)
{
    for (guint i = 0; column >= 0 && i < rows->len; i++) {
        if (*lnt_preview_cell(rows, i, column))
            return lnt_preview_cell(rows, i, column);
    }
    return "";
}

static bool is_newest_first(const GPtrArray *rows, int column)
{
    LntDateStyle style = {0};
    gint64 last = LNT_NO_TIME;
    int balance = 0;
    for (guint i = 0; i < rows->len; i++) {
        LntDate date = lnt_date_style_read_time(&style, lnt_preview_cell(rows, i, column), 0);
        gint64 time = date.time[lnt_date_style_order(&style)];
        if (time != LNT_NO_TIME && last != LNT_NO_TIME)
            balance += (time > last) - (time < last);
        last = time;
    }
    return balance < 0;
}

/* A column holds labels of runs if it holds text, or whole numbers that rise with the dates. */
static Content find_content(const GPtrArray *rows, int column, int dates)
{
    if (!lnt_cell_is_value(first_cell(rows, column)))
        return HOLDS_LABELS;
    bool falls = is_newest_first(rows, dates);
    guint count = 0, steps = 0;
    guint64 last = 0;
    for (guint i = 0; i < rows->len; i++) {
        const char *text = lnt_preview_cell(rows, i, column);
        guint64 number = 0;
        if (!*text || !lnt_date_is_time(lnt_preview_cell(rows, i, dates)))
            continue;
        if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &number, NULL) ||
            (count > 0 && (falls ? number > last : number < last)))
            return HOLDS_MEASUREMENTS;
        steps += count++ > 0 && number != last;
        last = number;
    }
    return count < MIN_COUNTING_ROWS        ? HOLDS_EITHER
           : steps >= MIN_COUNTING_ROWS - 1 ? HOLDS_LABELS
                                            : HOLDS_MEASUREMENTS;
}

static void find_time(const LntCsvTable *table, const GPtrArray *rows, LntRunColumns *run)
{
    const char *time = first_cell(rows, run->time);
    if (*time && lnt_word_find(table->header[run->time], "time") && lnt_cell_is_value(time) &&
        !lnt_date_is_time(time)) {
        run->clock = run->time;
        run->time = -1;
    }
    for (int i = 0; run->time < 0 && i < DATE_COLUMNS && table->header[i]; i++) {
        if (i != run->revision && !lnt_word_find(table->header[i], RUN_NAMES) &&
            is_written_date(first_cell(rows, i)))
            run->time = i;
    }
    /* `clock` stays the time of day only if it looks like one and the table has other columns to be
     * its tests. Otherwise it is a test. */
    if (run->time < 0 || !strchr(first_cell(rows, run->clock), ':') || table->n_columns == 2)
        run->clock = -1;
}

/* Whether a column headed "commit" or "host" is a test, as a cell such as 12.5 shows. */
static bool holds_measurements(const LntCsvTable *table, const GPtrArray *rows, int column)
{
    const char *cell = first_cell(rows, column);
    return column >= 0 && lnt_word_find(table->header[column], "commit host") &&
           strpbrk(cell, ".,:") && lnt_cell_is_value(cell);
}

/* In a table with dates, a column such as "order" is the revision only if it holds labels. */
static void check_revision(LntCsvTable *table, const GPtrArray *rows, LntRunColumns *run)
{
    const char *name = run->revision < 0 ? "" : table->header[run->revision];
    if (run->time < 0 || !lnt_word_find(name, AMBIGUOUS_NAMES))
        return;
    Content content = find_content(rows, run->revision, run->time);
    if (content == HOLDS_EITHER)
        lnt_input_fail(table->input,
                       "column '%s' may number the runs or be a test" LNT_HINT
                       "call it 'revision' or, if it is a test, '%s job'",
                       name, name);
    if (content == HOLDS_MEASUREMENTS)
        run->revision = -1;
}

/* Whether a column that is not the machine, revision, time, metric or unit is a test. */
static bool is_test(const LntCsvTable *table, const GPtrArray *rows, int column, int dates)
{
    const char *name = table->header[column];
    bool is_label = false;
    if (lnt_word_find(name, AMBIGUOUS_NAMES))
        is_label = dates >= 0 ? find_content(rows, column, dates) == HOLDS_LABELS
                              : lnt_word_find(name, "run batch") != 0;
    else if (lnt_word_find(name, CLOCK_NAMES))
        is_label = strchr(first_cell(rows, column), ':') != NULL;
    else if (lnt_word_find(name, RUN_NAMES " hash " ROW_NUMBER_NAMES))
        return dates >= 0 && holds_measurements(table, rows, column);
    if (!*name && *first_cell(rows, column))
        lnt_input_note(table->input, "column %d has no heading, and is left out", column + 1);
    if (is_label)
        lnt_input_note(table->input, "column '%s' tells runs apart, and is not read as a test",
                       name);
    return *name && !is_label;
}

/* Corrects `run`, which was chosen by headings alone, by what the columns hold. */
static void check_run_columns(LntCsvTable *table, const GPtrArray *rows, LntRunColumns *run)
{
    find_time(table, rows, run);
    if (run->revision < 0 && run->time < 0)
        run->revision = lnt_csv_column(table, LNT_WEAK_REVISION_NAMES " run");
    if (run->revision < 0 && run->time < 0)
        lnt_input_fail(table->input, "no column says which run a row is" LNT_HINT
                                     "add a column 'revision' or 'date'");
    if (run->time >= 0 && holds_measurements(table, rows, run->revision))
        run->revision = -1;
    if (holds_measurements(table, rows, run->machine))
        run->machine = -1;
    check_revision(table, rows, run);
}

static void clear_column(gpointer data)
{
    Column *column = data;
    g_free(column->test);
    g_free(column->unit);
    g_free(column->text_error);
    g_clear_pointer(&column->remarks, g_hash_table_unref);
}

/* Reads the preview of a test's column, where a later number may settle an ambiguous earlier
 * one. */
static void preview_numbers(LntCsvTable *table, const GPtrArray *rows, int index, Column *column)
{
    LntNumberStyle style = {.separator = table->numbers.separator};
    for (guint row = 0; row < rows->len; row++) {
        double value = NAN;
        const char *unit = NULL;
        lnt_cell_value(&style, lnt_preview_cell(rows, row, index), row + 1, &value, &unit);
        column->has_number |= !isnan(value);
    }
    lnt_number_style_learn(&table->numbers, &style);
}

static void read_header(LntCsvTable *table, gpointer data)
{
    Wide *wide = data;
    g_autoptr(GPtrArray) rows =
        lnt_csv_preview(table, MIN(PREVIEW_ROWS, PREVIEW_CELLS / table->n_columns));
    LntRunColumns run = lnt_run_columns_find(table);
    wide->metric = lnt_csv_column(table, "metric");
    wide->unit = lnt_csv_column(table, "unit units");
    check_run_columns(table, rows, &run);
    wide->runs = lnt_csv_runs_new(table->input, run);
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; table->header[i]; i++) {
        Column column = {0};
        bool is_taken = i == run.machine || i == run.revision || i == run.time || i == run.clock ||
                        i == wide->metric || i == wide->unit;
        if (!is_taken && is_test(table, rows, i, run.time)) {
            column.test = lnt_heading_split(table->header[i], &column.unit);
            preview_numbers(table, rows, i, &column);
            if (column.has_number && !g_hash_table_add(tests, column.test))
                lnt_input_fail(table->input,
                               "two columns are called '%s'" LNT_HINT
                               "rename one or, for further samples, use further rows",
                               column.test);
        }
        g_array_append_val(wide->columns, column);
    }
}

/* Whether the cell holds a number or, among numbers, a word such as "failed". */
static bool read_cell(LntCsvTable *table, Column *column, const char *text, Cell *cell)
{
    if (lnt_cell_value(&table->numbers, text, table->line, &cell->value, &cell->unit)) {
        column->has_number |= !isnan(cell->value);
        return !isnan(cell->value);
    }
    if (column->has_number && lnt_parse_status(text, &cell->status) &&
        cell->status != LNT_STATUS_PASS)
        return true;
    if (!column->text_error)
        column->text_error = g_strdup_printf("line %zu: value '%s' of test '%s' is not a number",
                                             table->line, text, column->test);
    return false;
}

/* Text that differs between the rows of one run is not a remark. It names what each row measures,
 * so the table is a long one with the wrong headings. */
static void check_remarks(LntCsvTable *table, GArray *columns, LntSubmission *submission)
{
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        const char *text = table->cells[i];
        if (!column->text_error || column->has_number || !*text)
            continue;
        if (!column->remarks)
            column->remarks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        const char *other = g_hash_table_lookup(column->remarks, submission);
        if (!other)
            g_hash_table_insert(column->remarks, submission, g_strdup(text));
        else if (strcmp(other, text) != 0)
            lnt_input_fail(table->input,
                           "column '%s' has both '%s' and '%s' for one run" LNT_HINT
                           "if these are tests, call it 'test', and the measurements 'value'; "
                           "else remove it",
                           column->test, other, text);
    }
}

/* A row with no results, such as one prepared for a future night, does not make a run. */
static void read_row(LntCsvTable *table, gpointer data)
{
    Wide *wide = data;
    if (lnt_csv_runs_is_summary(wide->runs, table))
        return;
    LntSubmission *submission = NULL;
    const char *metric_name = lnt_csv_cell(table, wide->metric);
    for (guint i = 0; i < table->n_columns; i++) {
        Column *column = &g_array_index(wide->columns, Column, i);
        Cell cell = {NAN, column->unit ? column->unit : lnt_csv_cell(table, wide->unit),
                     LNT_STATUS_PASS};
        if (!column->test || !read_cell(table, column, table->cells[i], &cell))
            continue;
        submission = submission ? submission : lnt_csv_runs_find(wide->runs, table);
        if (!submission)
            return;
        LntInputMetric metric = {.name = *metric_name ? metric_name : LNT_DEFAULT_METRIC,
                                 .unit = cell.unit};
        lnt_submission_test(submission, column->test, cell.status, NULL, NULL);
        lnt_submission_sample(submission, &metric, cell.value);
    }
    if (submission && !*metric_name)
        check_remarks(table, wide->columns, submission);
}

static bool check_columns(LntInput *input, const GArray *columns)
{
    bool has_number = false;
    LNT_FOR_EACH (const Column, column, columns) {
        has_number |= column->has_number;
        if (column->text_error && column->has_number)
            return lnt_input_fail(
                input, "%s" LNT_HINT "leave the cell empty where there is no measurement",
                column->text_error);
        if (column->text_error)
            lnt_input_note(input, "column '%s' holds no numbers, and is left out", column->test);
    }
    return has_number || lnt_input_fail(input, "no column holds numbers");
}

static void read_file(LntInput *input)
{
    static const LntCsvHandlers handlers = {
        is_header, "a column 'revision' or 'date' and one for each test", read_header, read_row};
    g_autoptr(GArray) columns = lnt_array_new_full(Column, clear_column);
    Wide wide = {.columns = columns};
    if (lnt_csv_read(input, &handlers, &wide))
        check_columns(input, columns);
    lnt_csv_runs_finish(wide.runs);
}

const LntReader lnt_reader_wide = {"wide", read_file, .matches_header = is_header};

/* The wide form of a CSV history: one row for each run, and one column for each test.
 *
 * A heading alone does not say whether a column identifies the run or is a test: a test may be
 * called Build, Order or Time, and the dates may stand under any heading. So the first rows are
 * previewed, and each column is judged by what it holds, before any row is read. */
#include "ingest/csv/advice.h"
#include "ingest/csv/headings.h"
#include "ingest/csv/labels.h"
#include "ingest/csv/reading.h"
#include "ingest/csv/runs.h"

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

/* The preview holds years of nightly runs. */
enum { PREVIEW_ROWS = 5000 };

typedef struct {
    char *test;          /* NULL for a column that says which run the row is */
    char *unit;          /* from the heading or from --columns */
    bool unit_ends_name; /* as in "sort_ms" */
    LntBetter better;
    bool has_number, may_be_label;
    bool has_cell_units, has_fractions; /* in the preview */
    /* The message about its first cell of text. It becomes an error only if the column also has
     * numbers: a column of nothing but text holds remarks. */
    char *text_error;
} Column;

typedef struct {
    double value;
    const char *unit;
    LntStatus status;
} Cell;

typedef struct {
    LntColumnChoice choice;
    LntCsvRuns *runs;
    GArray *columns;
    int machine, metric, unit;
    /* These three are NULL if no column may tell tests apart. */
    LntLabels *labels;
    char **written;
    GPtrArray *preview;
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
    if (!lnt_cell_is_value(lnt_preview_first(rows, column)))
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
    const char *time = lnt_preview_first(rows, run->time);
    if (*time && lnt_word_find(table->header[run->time], "time") && lnt_cell_is_value(time) &&
        !lnt_date_is_time(time)) {
        run->clock = run->time;
        run->time = -1;
    }
    for (int i = 0; run->time < 0 && i < DATE_COLUMNS && table->header[i]; i++) {
        if (i != run->revision && !lnt_word_find(table->header[i], RUN_NAMES) &&
            (*table->header[i] || !*table->written[i]) &&
            lnt_column_is_time(table->header[i], lnt_preview_first(rows, i)))
            run->time = i;
    }
    /* `clock` stays the time of day only if it looks like one and the table has other columns to be
     * its tests. Otherwise it is a test. */
    if (run->time < 0 || !strchr(lnt_preview_first(rows, run->clock), ':') || table->n_columns == 2)
        run->clock = -1;
}

/* Whether a column headed "commit" or "host" is a test, as a cell such as 12.5 shows. */
static bool holds_measurements(const LntCsvTable *table, const GPtrArray *rows, int column)
{
    const char *cell = lnt_preview_first(rows, column);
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
        is_label = strchr(lnt_preview_first(rows, column), ':') != NULL;
    else if (lnt_word_find(name, RUN_NAMES " hash " ROW_NUMBER_NAMES))
        return dates >= 0 && holds_measurements(table, rows, column);
    if (!*table->written[column] && *lnt_preview_first(rows, column))
        lnt_input_note(table->input, "column %d has no heading, and is left out", column + 1);
    if (is_label)
        lnt_input_note(table->input, "column '%s' tells runs apart, and is not read as a test",
                       name);
    return *name && !is_label;
}

/* Corrects `run`, which was chosen by headings alone, by what the columns hold. A table
 * whose values the user has named may be of a single run. */
static void check_run_columns(LntCsvTable *table, const GPtrArray *rows, bool has_chosen_values,
                              LntRunColumns *run)
{
    find_time(table, rows, run);
    if (run->revision < 0 && run->time < 0)
        run->revision = lnt_csv_column(table, LNT_WEAK_REVISION_NAMES " run");
    if (run->revision < 0 && run->time < 0 && !has_chosen_values)
        lnt_input_fail(
            table->input,
            "no column says which run a row is" LNT_HINT
            "add a column 'revision' or 'date', or name one with --columns revision=NAME");
    if (run->time >= 0 && holds_measurements(table, rows, run->revision))
        run->revision = -1;
    if (holds_measurements(table, rows, run->machine))
        run->machine = -1;
    if (lnt_cell_is_value(lnt_preview_first(rows, run->branch)) &&
        *lnt_preview_first(rows, run->branch))
        run->branch = -1;
    check_revision(table, rows, run);
}

static void clear_column(gpointer data)
{
    Column *column = data;
    g_free(column->test);
    g_free(column->unit);
    g_free(column->text_error);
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
        column->has_cell_units |= unit != NULL;
        column->has_fractions |= value > floor(value);
    }
    lnt_number_style_learn(&table->numbers, &style);
}

/* Takes the unit that ends a test's name. The name keeps it, since "sort_ms" and "sort_kb" may both
 * be there. Earlier imports may have stored its numbers bare. So they are still stored as they are
 * written, as those of a schema are, and the prefix limits the unit to this one test. */
static void take_unit_from_name(Column *column, const char *unit)
{
    LntUnit parsed = lnt_unit_of(unit);
    bool needs_prefix = lnt_unit_is_time(parsed.base) && lnt_unit_is_scaled(unit);
    column->unit = g_strconcat(needs_prefix ? "heading-" : "", unit, NULL);
    column->unit_ends_name = true;
}

/* `unit` is what --columns gives, or NULL. */
static Column describe_test(const char *heading, const char *unit)
{
    Column column = {0};
    column.test = lnt_heading_split(heading, &column.unit);
    const char *last = heading + strlen(heading),
               *named = column.unit ? NULL : lnt_name_unit(heading);
    while (last > heading && g_ascii_isalnum(last[-1]))
        last--;
    if (unit && column.unit) {
        lnt_text_replace(&column.unit, g_strdup(unit));
    } else if (unit || named) {
        take_unit_from_name(&column, unit ? unit : named);
    } else if (!column.unit && lnt_word_find(last, "throughput bandwidth score speedup")) {
        take_unit_from_name(&column, g_intern_static_string(LNT_UNIT_UNSTATED));
        column.better = LNT_BETTER_HIGHER;
    }
    return column;
}

/* The entry of --columns for a column, or NULL. */
static const LntChosenValue *find_chosen(const Wide *wide, int column)
{
    LNT_FOR_EACH (const LntChosenValue, value, wide->choice.values) {
        if (value->column == column)
            return value;
    }
    return NULL;
}

/* Whether a column that is read as a test may hold a parameter, as "threads" does. */
static bool holds_parameter(const char *heading, const char *cell)
{
    return !cell[strspn(cell, G_CSET_DIGITS)] && !lnt_word_find(heading, AMBIGUOUS_NAMES) &&
           lnt_column_is_parameter(heading, cell);
}

/* A column of text that differs between the rows of one run is no remark. It names what each row
 * measures, so the table is a long one with other headings. */
static void watch_labels(LntCsvTable *table, GPtrArray *rows, LntRunColumns run, Wide *wide)
{
    g_autoptr(GArray) unused = lnt_array_new(int);
    int first_value = G_MAXINT;
    for (int i = 0; table->header[i]; i++) {
        const Column *column = &g_array_index(wide->columns, Column, i);
        if (column->may_be_label)
            g_array_append_val(unused, i);
        else if (column->has_number)
            first_value = MIN(first_value, i);
    }
    wide->labels = lnt_labels_new(table, rows, unused, first_value, run.revision >= 0);
    if (wide->labels) {
        wide->written = g_strdupv(table->written);
        wide->preview = g_ptr_array_ref(rows);
    }
}

static Column describe_column(LntCsvTable *table, const GPtrArray *rows, int index, int dates,
                              const Wide *wide)
{
    const LntChosenValue *chosen = find_chosen(wide, index);
    const char *heading = table->header[index], *cell = lnt_preview_first(rows, index);
    if (!chosen && wide->choice.values->len > 0)
        return (Column){.may_be_label = *heading && (!lnt_cell_is_value(cell) ||
                                                     holds_parameter(heading, cell))};
    if (!chosen && !is_test(table, rows, index, dates))
        return (Column){0};
    Column column = describe_test(table->written[index], chosen ? chosen->unit : NULL);
    preview_numbers(table, rows, index, &column);
    column.may_be_label =
        !chosen && *cell && (!column.has_number || holds_parameter(heading, cell));
    return column;
}

/* Where other columns state their units, bare whole numbers such as a count of files are not taken
 * to be seconds. A table that has units in brackets or durations may leave out seconds. */
static void mark_counts(GArray *columns, const GPtrArray *rows)
{
    bool states_units = false;
    LNT_FOR_EACH (const Column, column, columns) {
        const char *cell = column->has_cell_units ? lnt_preview_first(rows, (int)column_index) : "";
        states_units |= column->unit_ends_name ||
                        (*cell && !states_units && lnt_unit_is_scaled(lnt_column_unit("", cell)));
    }
    LNT_FOR_EACH (Column, column, columns) {
        if (states_units && column->has_number && !column->unit && !column->has_cell_units &&
            !column->has_fractions)
            take_unit_from_name(column, g_intern_static_string(LNT_UNIT_UNSTATED));
    }
}

static void read_header(LntCsvTable *table, gpointer data)
{
    Wide *wide = data;
    g_autoptr(GPtrArray) rows = lnt_csv_preview(table, PREVIEW_ROWS);
    lnt_choice_apply(&wide->choice, table);
    LntRunColumns run = lnt_run_columns_find(table);
    wide->metric = lnt_csv_column(table, "metric");
    wide->unit = lnt_csv_column(table, "unit units");
    check_run_columns(table, rows, wide->choice.values->len > 0, &run);
    wide->machine = run.machine;
    wide->runs = lnt_csv_runs_new(table, rows, run);
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; table->header[i]; i++) {
        bool is_taken = lnt_run_columns_have(run, i) || i == wide->metric || i == wide->unit;
        Column column = is_taken ? (Column){0} : describe_column(table, rows, i, run.time, wide);
        if (column.has_number && !g_hash_table_add(tests, column.test))
            lnt_input_fail(table->input,
                           "two columns are called '%s'" LNT_HINT
                           "rename one or, for further samples, use further rows",
                           column.test);
        g_array_append_val(wide->columns, column);
    }
    mark_counts(wide->columns, rows);
    watch_labels(table, rows, run, wide);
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

/* A row with no results, such as one prepared for a future night, does not make a run. */
static void read_row(LntCsvTable *table, gpointer data)
{
    Wide *wide = data;
    if (lnt_csv_runs_is_summary(wide->runs, table))
        return;
    LntSubmission *submission = NULL;
    const char *metric_name = lnt_csv_cell(table, wide->metric),
               *row_unit = lnt_csv_cell(table, wide->unit);
    bool is_watched = !wide->labels;
    for (guint i = 0; i < table->n_columns; i++) {
        Column *column = &g_array_index(wide->columns, Column, i);
        bool has_own_unit = column->unit && !(column->unit_ends_name && *row_unit);
        Cell cell = {NAN, has_own_unit ? column->unit : row_unit, LNT_STATUS_PASS};
        if (!column->test || !read_cell(table, column, table->cells[i], &cell))
            continue;
        submission = submission ? submission : lnt_csv_runs_find(wide->runs, table);
        if (!submission)
            return;
        bool is_by_name = column->unit_ends_name && cell.unit == column->unit;
        LntInputMetric metric = {.name = *metric_name ? metric_name : LNT_DEFAULT_METRIC,
                                 .unit = cell.unit,
                                 .better = is_by_name ? column->better : LNT_BETTER_UNKNOWN,
                                 .has_schema_unit = is_by_name};
        lnt_submission_test(submission, column->test, cell.status, NULL, NULL);
        lnt_submission_sample(submission, &metric, cell.value);
        if (!is_watched && !column->may_be_label && !isnan(cell.value)) {
            lnt_labels_add(wide->labels, table,
                           (const char *[]){lnt_csv_cell(table, wide->machine), column->test,
                                            metric_name, NULL},
                           submission, cell.value, cell.unit);
            is_watched = true;
        }
    }
}

static void check_labels(LntInput *input, const Wide *wide)
{
    g_autoptr(GArray) found = lnt_labels_found(wide->labels, input);
    if (found->len == 0)
        return;
    g_autofree char *option =
        lnt_advise_columns(&wide->choice, wide->written, wide->preview, found);
    lnt_labels_refuse(wide->labels, input, found,
                      option ? option : "--columns test=A+B,value=C:ms");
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
    }
    return has_number || lnt_input_fail(input, "no column holds numbers");
}

static void note_text_columns(LntInput *input, const GArray *columns)
{
    LNT_FOR_EACH (const Column, column, columns) {
        if (column->text_error)
            lnt_input_note(input, "column '%s' holds no numbers, and is left out", column->test);
    }
}

static void read_file(LntInput *input)
{
    static const LntCsvHandlers handlers = {
        is_header, "a column 'revision' or 'date' and one for each test", read_header, read_row};
    g_autoptr(GArray) columns = lnt_array_new_full(Column, clear_column);
    Wide wide = {lnt_choice_parse(input), .columns = columns};
    if (lnt_chosen_read(input, &wide.choice, handlers, &wide) && check_columns(input, columns) &&
        wide.labels)
        check_labels(input, &wide);
    if (!input->error)
        note_text_columns(input, columns);
    lnt_csv_runs_finish(wide.runs);
    lnt_labels_free(wide.labels);
    g_strfreev(wide.written);
    g_clear_pointer(&wide.preview, g_ptr_array_unref);
    lnt_choice_clear(&wide.choice);
}

const LntReader lnt_reader_wide = {"wide", read_file, .matches_header = is_header};

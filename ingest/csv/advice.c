#include "ingest/csv/advice.h"

#include <math.h>
#include <string.h>

#include "ingest/csv/headings.h"
#include "ingest/csv/runs.h"
#include "ingest/date.h"
#include "ingest/parse.h"

/* An option with more columns than this is no help to anybody. */
enum { MOST_COLUMNS = 200 };

/* The rows of a preview, in groups that the columns chosen so far do not tell apart. */
typedef struct {
    const GPtrArray *rows;
    guint *groups; /* the number of each row's group */
    guint count;
} Grouping;

/* Splits the groups by a column, and returns whether that made more of them. */
static bool split_by(Grouping *grouping, int column)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint row = 0; column >= 0 && row < grouping->rows->len; row++) {
        char *key = g_strdup_printf("%u %s", grouping->groups[row],
                                    lnt_preview_cell(grouping->rows, row, column));
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        grouping->groups[row] = number ? number : g_hash_table_size(numbers) + 1;
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(grouping->groups[row]));
    }
    guint before = grouping->count;
    grouping->count = MAX(before, g_hash_table_size(numbers));
    return grouping->count > before;
}

static guint count_distinct(const GPtrArray *rows, int column)
{
    g_autofree guint *groups = g_new0(guint, rows->len);
    Grouping grouping = {rows, groups, 1};
    split_by(&grouping, column);
    return grouping.count;
}

typedef struct {
    char **header; /* as it is written */
    char **unused; /* the same, with "" for each column that has a role */
    const GPtrArray *rows;
    const char **cells; /* the first of each column */
    Grouping grouping;
    GArray *tests; /* int */
} Draft;

/* Takes the column with one of these headings out of the unused ones. Returns it, or -1. */
static int take(Draft *draft, const char *names)
{
    int column = lnt_header_find(draft->unused, names);
    if (column >= 0)
        *draft->unused[column] = '\0';
    return column;
}

static void take_as_test(Draft *draft, int column)
{
    LNT_FOR_EACH (const int, taken, draft->tests)
        column = *taken == column ? -1 : column;
    if (column < 0)
        return;
    split_by(&draft->grouping, column);
    g_array_append_val(draft->tests, column);
    *draft->unused[column] = '\0';
}

/* Groups the rows by their runs. Returns the column of revisions, or -1. */
static int take_run_columns(Draft *draft)
{
    int time = -1;
    for (int i = 0; draft->header[i]; i++) {
        if (lnt_column_is_time(draft->header[i], draft->cells[i])) {
            time = time < 0 ? i : time;
            *draft->unused[i] = '\0';
        }
    }
    int revision = take(draft, LNT_REVISION_NAMES);
    revision = revision < 0 && time < 0 ? take(draft, LNT_WEAK_REVISION_NAMES) : revision;
    /* Where each row has a time of its own, the times do not say which rows belong together. */
    bool has_own_times = time >= 0 && count_distinct(draft->rows, time) == draft->rows->len;
    split_by(&draft->grouping, revision >= 0 || has_own_times ? revision : time);
    split_by(&draft->grouping, take(draft, LNT_MACHINE_NAMES));
    split_by(&draft->grouping, take(draft, LNT_BRANCH_NAMES));
    take(draft, "status");
    for (int i = 0; draft->header[i]; i++) {
        if (lnt_column_is_status(draft->header[i], draft->rows, i))
            *draft->unused[i] = '\0';
    }
    take(draft, "hash");
    while (take(draft, LNT_REVISION_NAMES) >= 0)
        continue;
    return revision;
}

/* The column from which on numbers are measurements unless their heading says otherwise. */
static int first_measurement(const Draft *draft)
{
    int last = 0;
    for (int i = 0; draft->header[i]; i++) {
        LntColumnKind kind = lnt_column_kind(draft->header[i], draft->cells[i]);
        if (!*draft->unused[i] || !*draft->cells[i] || !lnt_cell_is_value(draft->cells[i]) ||
            (kind != LNT_COLUMN_MEASUREMENT && kind != LNT_COLUMN_UNKNOWN))
            continue;
        if (kind == LNT_COLUMN_MEASUREMENT || !lnt_column_is_round(draft->rows, i))
            return i;
        last = i;
    }
    return last;
}

/* Whether a column may be a part of the name. `values` is where the measurements begin. */
static bool may_be_label(const Draft *draft, int column, int values)
{
    const char *heading = draft->header[column];
    bool is_text = !lnt_cell_is_value(draft->cells[column]);
    if (!*draft->unused[column])
        return !*heading && is_text && !lnt_date_is_time(draft->cells[column]);
    LntColumnKind kind = lnt_column_kind(heading, draft->cells[column]);
    if (kind != LNT_COLUMN_UNKNOWN)
        return kind == LNT_COLUMN_PARAMETER || kind == LNT_COLUMN_SETTING;
    if (is_text)
        return column < values || !lnt_preview_has_gaps(draft->rows, column);
    /* A number that was chosen comes again, unless all rows are of one sweep. */
    return column < values &&
           (draft->tests->len == 0 || 2 * count_distinct(draft->rows, column) <= draft->rows->len);
}

/* Takes as parts of the name the columns that tell more rows apart than those before them do. */
static void take_labels(Draft *draft)
{
    int values = first_measurement(draft);
    for (int i = 0; draft->header[i]; i++) {
        if (!may_be_label(draft, i, values))
            continue;
        if (split_by(&draft->grouping, i))
            take_as_test(draft, i);
        else if (i < values || count_distinct(draft->rows, i) < draft->rows->len)
            *draft->unused[i] = '\0';
    }
}

/* With one row a run, no column splits the runs, and the first text is the likeliest name. */
static void take_first_text(Draft *draft, char **unused_before)
{
    for (int i = 0; draft->tests->len == 0 && draft->header[i]; i++) {
        const char *heading = draft->header[i], *cell = draft->cells[i];
        bool is_free =
            *heading ? *unused_before[i] && lnt_column_kind(heading, cell) != LNT_COLUMN_REMARK
                     : !lnt_date_is_time(cell);
        if (is_free && !lnt_cell_is_value(cell))
            take_as_test(draft, i);
    }
}

/* A column of units is about one column of values only. */
static GArray *choose_values(Draft *draft, bool has_units, int *lacks_unit)
{
    int named = lnt_header_find(draft->unused, "value");
    g_autoptr(GArray) columns = lnt_measured_columns(draft->unused, draft->cells, false);
    lnt_drop_doubtful_times(draft->unused, columns);
    GArray *values = lnt_array_new(LntChosenValue);
    LNT_FOR_EACH (const int, column, columns) {
        const char *heading = draft->header[*column];
        const char *unit = lnt_column_unit(heading, draft->cells[*column]);
        if (named >= 0 && *column != named)
            continue;
        if (!unit && !has_units && *lacks_unit < 0)
            *lacks_unit = *column;
        g_array_append_vals(values, &(LntChosenValue){*column, NULL}, 1);
    }
    return values;
}

char *lnt_advise_columns(const LntColumnChoice *choice, char **header, const GPtrArray *rows,
                         const GArray *labels)
{
    if (g_strv_length(header) > MOST_COLUMNS || rows->len == 0)
        return NULL;
    g_auto(GStrv) unused = g_strdupv(header);
    g_autofree const char **cells = lnt_preview_firsts(rows, g_strv_length(header));
    g_autofree guint *groups = g_new0(guint, rows->len);
    g_autoptr(GArray) tests = lnt_array_new(int);
    Draft draft = {header, unused, rows, cells, {rows, groups, 1}, tests};

    int revision = take_run_columns(&draft);
    bool has_units = take(&draft, "unit units") >= 0;
    int test = lnt_header_find(unused, LNT_TEST_NAMES);
    if (test >= 0 && !lnt_cell_is_value(cells[test]))
        take_as_test(&draft, test);
    int metric = take(&draft, LNT_METRIC_NAMES);
    split_by(&draft.grouping, metric);
    for (guint i = 0; labels && i < labels->len; i++)
        take_as_test(&draft, g_array_index(labels, int, i));
    g_auto(GStrv) unused_before = g_strdupv(unused);
    take_labels(&draft);
    if (tests->len == 0)
        take_as_test(&draft, metric);
    take_first_text(&draft, unused_before);
    g_array_sort(tests, lnt_compare_ints);

    int lacks_unit = -1;
    g_autoptr(GArray) values = choose_values(&draft, has_units, &lacks_unit);
    if (values->len == 0)
        return NULL;
    g_autofree char *option = lnt_choice_format(choice, header, tests, values, revision);
    if (lacks_unit < 0)
        return g_steal_pointer(&option);
    g_autofree char *name = lnt_choice_name(header, lacks_unit);
    return g_strdup_printf("%s" LNT_HINT "the table gives no unit for '%s'; if it has one, put it "
                           "after a colon, as ':ms' or ':kB'",
                           option, name);
}

/* Whether a line has only words, above a row of the same width that has a number. */
static bool looks_like_header(const LntHeaderCandidate *candidate)
{
    guint width = g_strv_length(candidate->cells), n_numbers = 0;
    if (width < 2 || g_strv_length(candidate->below) != width)
        return false;
    for (guint i = 0; i < width; i++) {
        if (*candidate->cells[i] && lnt_cell_is_value(candidate->cells[i]))
            return false;
        n_numbers += *candidate->below[i] && lnt_cell_is_value(candidate->below[i]);
    }
    return n_numbers > 0;
}

/* The first row may lack its value, where a test failed. */
static bool has_known_heading(const LntHeaderCandidate *candidate)
{
    return g_strv_length(candidate->cells) > 1 &&
           lnt_header_find(candidate->cells, LNT_TEST_NAMES " value") >= 0;
}

char *lnt_explain_table(LntInput *input)
{
    g_auto(GStrv) header = NULL;
    const char *head = input->bytes->str;
    g_autoptr(GPtrArray) rows = lnt_csv_head(head, has_known_heading, NULL, &header);
    rows = rows ? rows : lnt_csv_head(head, looks_like_header, NULL, &header);
    if (!rows)
        return NULL;
    if (strlen(head) < input->bytes->len)
        return g_strdup("there is a NUL byte, so the file is damaged or is not UTF-8 text");
    g_auto(LntColumnChoice) choice = lnt_choice_parse(input);
    g_autofree char *missing = lnt_choice_missing(&choice, header);
    if (missing) {
        g_autofree char *names = g_strjoinv("', '", header);
        return g_strdup_printf("the table has no column '%s', which --columns names" LNT_HINT
                               "it has '%.1000s'",
                               missing, names);
    }
    g_autofree char *option = lnt_advise_columns(&choice, header, rows, NULL);
    bool has_tests =
        lnt_choice_has(&choice, "test") || lnt_header_find(header, LNT_TEST_NAMES) >= 0;
    return g_strdup_printf("the table has no column '%s'" LNT_HINT "name its columns%s%s",
                           has_tests ? "value" : "test",
                           option ? ", probably with " : " with --columns", option ? option : "");
}

#include "ingest/csv/runs.h"

#include <string.h>

#include "ingest/date.h"
#include "ingest/lines.h"
#include "ingest/parse.h"
#include "model/branches.h"
#include "model/revision.h"

#define SUMMARY_NAMES "total totals grand_total sum average avg mean median min max stdev stddev"

/* The cells that tell batches apart. The time is one of them only where there is no revision. */
enum { MACHINE, REVISION, TIME, BATCH, BRANCH, KEY_CELLS };

/* Each property of a setup, and the headings that it may have. */
static const char *const SETUP[][2] = {{LNT_SETUP_CPU, "cpu cpu_model processor"},
                                       {LNT_SETUP_ARCH, "arch architecture"},
                                       {LNT_SETUP_KERNEL, "kernel kernel_version"},
                                       {LNT_SETUP_COMPILER, "compiler toolchain interpreter"}};

typedef struct {
    int column;
    const char *name;
} Property;

typedef struct {
    const char *key[KEY_CELLS];
    guint64 number; /* of the batch */
    LntDate revision_date, earliest;
    char *last_time; /* the latest time cell, so that a repeat is not parsed again */
    LntSubmission *submission;
} Batch;

struct LntCsvRuns {
    LntInput *input;
    LntRunColumns columns;
    GArray *setup;      /* Property */
    GPtrArray *batches; /* in the order of their first rows */
    GHashTable *by_key;
    GHashTable *machines; /* a name in lower case and without a final stop -> the name */
    GHashTable *branches; /* the same */
    GStringChunk *text;
    GString *joined;
    Batch *last;
    bool has_other_revision; /* some revision is no date, so 1.2.2024 is a version too */
    bool has_hundreds;       /* some revision has exactly three digits */
    LntDateStyle dates;
};

static guint hash_key(gconstpointer key)
{
    const char *const *cells = key;
    guint hash = 0;
    for (int i = 0; i < KEY_CELLS; i++)
        hash = hash * 1000003 + g_str_hash(cells[i]);
    return hash;
}

static gboolean same_key(gconstpointer left, gconstpointer right)
{
    const char *const *a = left, *const *b = right;
    for (int i = 0; i < KEY_CELLS; i++) {
        if (a[i][0] != b[i][0] || (a[i][0] && strcmp(a[i], b[i]) != 0))
            return false;
    }
    return true;
}

static void free_batch(gpointer data)
{
    Batch *batch = data;
    lnt_submission_free(batch->submission);
    g_free(batch->last_time);
    g_free(batch);
}

LntRunColumns lnt_run_columns_find(LntCsvTable *table)
{
    LntRunColumns columns = {
        .machine = lnt_csv_column(table, LNT_MACHINE_NAMES),
        .revision = lnt_csv_column(table, LNT_REVISION_NAMES),
        .time = lnt_csv_column(table, LNT_TIME_NAMES),
        .batch = -1,
        .branch = lnt_header_find(table->header, LNT_BRANCH_NAMES),
        .clock = -1,
    };
    int date = lnt_header_find(table->header, "date");
    if (date >= 0 && lnt_word_find(table->header[columns.time], "time")) {
        columns.clock = columns.time;
        columns.time = date;
    }
    return columns;
}

bool lnt_column_is_time(const char *heading, const char *cell)
{
    /* As seconds since 1970, a smaller number would be before 2001. */
    const double earliest = 1e9;
    double number = 0;
    if (!lnt_date_is_time(cell))
        return false;
    if (!lnt_parse_number(cell, &number))
        return !lnt_cell_is_value(cell);
    g_auto(GStrv) words = lnt_name_words(heading);
    return lnt_header_find(words, "timestamp ts date unix epoch") >= 0 ||
           (lnt_word_find(heading, "time") && number >= earliest);
}

bool lnt_run_columns_have(LntRunColumns columns, int column)
{
    return column == columns.machine || column == columns.revision || column == columns.time ||
           column == columns.batch || column == columns.branch || column == columns.clock;
}

/* Whether the store has the table's first row as a run that is named by its time. The table's later
 * rows must then be named so too, or importing it again would store each run twice. */
static bool is_stored_by_time(const LntCsvTable *table, const GPtrArray *rows,
                              LntRunColumns columns)
{
    const LntIngestOptions *options = table->input->call->options;
    if (columns.revision < 0 || columns.time < 0 || rows->len == 0 || !options->joins_stored_runs ||
        !options->stored ||
        !lnt_word_find(table->header[columns.revision], LNT_LATER_REVISION_NAMES))
        return false;
    const char *cell = lnt_preview_first(rows, columns.machine);
    const char *machine = options->machine ? options->machine
                          : *cell          ? cell
                                           : options->fallback_machine;
    g_autoptr(LntHistory) stored = machine ? options->stored(options->stored_data, machine) : NULL;
    g_autofree char *text =
        g_strjoin(" ", lnt_preview_first(rows, columns.time),
                  columns.clock < 0 ? NULL : lnt_preview_first(rows, columns.clock), NULL);
    LntDate date = lnt_date_style_read_time(&(LntDateStyle){0}, text, 0);
    for (int order = 0; stored && order < LNT_DATE_ORDERS; order++) {
        g_autofree char *name =
            date.time[order] == LNT_NO_TIME ? NULL : lnt_date_name(date.time[order]);
        if (lnt_history_find(stored, name) != LNT_NO_POSITION)
            return true;
    }
    return false;
}

/* A column whose heading says that it is a property is taken out of the unused ones. One such as
 * "compiler" stays among them, since it may also tell tests apart. */
static void find_setup(LntCsvRuns *runs, LntCsvTable *table, const GPtrArray *rows)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SETUP); i++) {
        int column = lnt_header_find(table->header, SETUP[i][1]);
        if (!lnt_cell_is_value(lnt_preview_first(rows, column)))
            g_array_append_vals(runs->setup, &(Property){column, SETUP[i][0]}, 1);
    }
    for (int column = 0; runs->columns.batch >= 0 && table->header[column]; column++) {
        if (!g_str_has_prefix(table->header[column], LNT_SETUP_COLUMN_PREFIX))
            continue;
        const char *name = table->header[column] + strlen(LNT_SETUP_COLUMN_PREFIX);
        Property property = {column, g_string_chunk_insert(runs->text, name)};
        g_array_append_val(runs->setup, property);
        *table->header[column] = '\0';
    }
}

LntCsvRuns *lnt_csv_runs_new(LntCsvTable *table, const GPtrArray *rows, LntRunColumns columns)
{
    columns.revision = is_stored_by_time(table, rows, columns) ? -1 : columns.revision;
    LntCsvRuns *runs = g_new(LntCsvRuns, 1);
    *runs = (LntCsvRuns){
        .input = table->input,
        .columns = columns,
        .setup = lnt_array_new(Property),
        .batches = g_ptr_array_new_with_free_func(free_batch),
        .by_key = g_hash_table_new(hash_key, same_key),
        .machines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .branches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .text = g_string_chunk_new(1024),
        .joined = g_string_new(NULL),
    };
    find_setup(runs, table, rows);
    return runs;
}

bool lnt_csv_runs_is_summary(const LntCsvRuns *runs, const LntCsvTable *table)
{
    const char *label = lnt_csv_cell(table, runs->columns.revision);
    label = *label ? label : lnt_csv_cell(table, runs->columns.time);
    if (!*label && (runs->columns.revision >= 0 || runs->columns.time >= 0))
        label = table->cells[0];
    /* A table with a column of batches was written by `export`, and has no summary rows. */
    if (!g_ascii_isalpha(*label) || runs->columns.batch >= 0 ||
        (runs->last && strcmp(label, runs->last->key[REVISION]) == 0) ||
        !lnt_word_find(label, SUMMARY_NAMES))
        return false;
    lnt_input_note(runs->input, "line %zu: '%s' sums up other rows, and is left out", table->line,
                   label);
    return true;
}

static bool add_time(LntCsvRuns *runs, Batch *batch, const char *text, gsize line)
{
    lnt_text_replace(&batch->last_time, g_strdup(text));
    LntDate date = lnt_date_style_read_time(&runs->dates, text, line);
    if (!lnt_date_is_valid(date))
        return lnt_input_fail(
            runs->input,
            "time '%s' is not a date" LNT_HINT
            "write it as 2024-01-31 or 2024-01-31T22:00:00+01:00, or remove the row",
            text);
    for (int order = 0; order < LNT_DATE_ORDERS; order++) {
        if (batch->earliest.time[order] == LNT_NO_TIME ||
            date.time[order] < batch->earliest.time[order])
            batch->earliest.time[order] = date.time[order];
    }
    return true;
}

/* "box" and "Box" are more likely a typing error than two machines, and would split a history
 * unnoticed. A table with a column of batches was written by `export`, and is trusted. */
static bool check_machine(LntCsvRuns *runs, const char *machine)
{
    if (runs->columns.batch >= 0 || runs->input->call->options->machine ||
        !g_utf8_validate(machine, -1, NULL))
        return true;
    char *folded = lnt_name_fold(machine);
    const char *other = g_hash_table_lookup(runs->machines, folded);
    g_hash_table_insert(runs->machines, folded, (gpointer)machine);
    return !other || strcmp(other, machine) == 0 ||
           lnt_input_fail(runs->input,
                          "machine '%s' is spelt '%s' further up" LNT_HINT
                          "spell it one way, or give two machines clearly different names",
                          machine, other);
}

static Batch *add_batch(LntCsvRuns *runs, const char *const *key, const LntCsvTable *table)
{
    gsize line = table->line;
    bool needs_name = (runs->columns.revision >= 0 || runs->columns.time >= 0) &&
                      !runs->input->call->options->revision;
    if (needs_name && !*key[REVISION] && !*key[TIME]) {
        lnt_input_fail(runs->input, "the row has no %s" LNT_HINT "fill it in, or remove the row",
                       runs->columns.revision >= 0 ? "revision" : "time");
        return NULL;
    }
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){.earliest = {{LNT_NO_TIME, LNT_NO_TIME}}};
    g_ptr_array_add(runs->batches, batch);
    if (!g_ascii_string_to_unsigned(key[BATCH], 10, 0, G_MAXUINT64, &batch->number, NULL))
        batch->number = 0;
    for (int i = 0; i < KEY_CELLS; i++)
        batch->key[i] = g_string_chunk_insert(runs->text, key[i]);
    g_hash_table_insert(runs->by_key, batch->key, batch);
    if (!check_machine(runs, batch->key[MACHINE]))
        return NULL;
    batch->revision_date = lnt_date_style_read(&runs->dates, key[REVISION], line);
    runs->has_other_revision |= *key[REVISION] && !lnt_date_is_valid(batch->revision_date);
    runs->has_hundreds |= strlen(key[REVISION]) == 3 && strspn(key[REVISION], G_CSET_DIGITS) == 3;
    batch->submission = lnt_submission_new(runs->input, lnt_formula_unguard(key[MACHINE]), NULL);
    if (!batch->submission)
        return NULL;
    lnt_submission_setup(batch->submission, LNT_SETUP_BRANCH, lnt_formula_unguard(key[BRANCH]));
    LNT_FOR_EACH (const Property, property, runs->setup)
        lnt_submission_setup(batch->submission, property->name,
                             lnt_formula_unguard(lnt_csv_cell(table, property->column)));
    return batch;
}

/* The spelling that the table first had for a branch. */
static const char *spell_branch(LntCsvRuns *runs, const char *branch)
{
    if (!*branch)
        return branch;
    g_autofree char *folded = lnt_name_fold(branch);
    char *first = g_hash_table_lookup(runs->branches, folded);
    if (!first) {
        first = g_string_chunk_insert(runs->text, branch);
        g_hash_table_insert(runs->branches, g_steal_pointer(&folded), first);
    }
    return first;
}

static Batch *find_batch(LntCsvRuns *runs, const char *const *key, const LntCsvTable *table)
{
    bool is_plain = g_str_is_ascii(key[MACHINE]) || !g_utf8_validate(key[MACHINE], -1, NULL);
    g_autofree char *machine = is_plain ? NULL : lnt_name_compose(key[MACHINE]);
    const char *wanted[] = {machine ? machine : key[MACHINE], key[REVISION], key[TIME], key[BATCH],
                            spell_branch(runs, key[BRANCH])};
    Batch *batch = g_hash_table_lookup(runs->by_key, wanted);
    return batch ? batch : add_batch(runs, wanted, table);
}

/* The time of the current row. Beside a column of dates, the column `time` may hold the time of
 * day, which is joined to the date; the whole time, which replaces it; or a duration, which is
 * ignored. */
static const char *time_cell(const LntCsvRuns *runs, const LntCsvTable *table)
{
    const char *date = lnt_csv_cell(table, runs->columns.time),
               *clock = lnt_csv_cell(table, runs->columns.clock);
    const char *colon = *clock ? strchr(clock, ':') : NULL;
    if (!colon || strchr(date, ':'))
        return date;
    if ((size_t)(colon - clock) > strlen("23"))
        return clock;
    return g_string_append(g_string_append_c(g_string_assign(runs->joined, date), ' '), clock)->str;
}

LntSubmission *lnt_csv_runs_find(LntCsvRuns *runs, const LntCsvTable *table)
{
    const char *revision = lnt_csv_cell(table, runs->columns.revision);
    const char *time = time_cell(runs, table);
    const char *key[KEY_CELLS] = {lnt_csv_cell(table, runs->columns.machine), revision,
                                  *revision ? "" : time, lnt_csv_cell(table, runs->columns.batch),
                                  lnt_csv_cell(table, runs->columns.branch)};
    if (!runs->last || !same_key(runs->last->key, key))
        runs->last = find_batch(runs, key, table);
    Batch *batch = runs->last;
    if (!batch || (*time && g_strcmp0(time, batch->last_time) != 0 &&
                   !add_time(runs, batch, time, table->line)))
        return NULL;
    return batch->submission;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE((*(Batch *const *)a)->number, (*(Batch *const *)b)->number);
}

/* Turns revision 1,041 back into 1041: a spreadsheet may group its digits like any number's. */
static char *ungroup(const LntCsvRuns *runs, const char *revision)
{
    static LntPattern grouped = {
        "^[1-9]\\d{0,2}(?:(?:([.,' ])|\\xC2\\xA0|\\xE2\\x80\\xAF)\\d{3})+$", NULL};
    bool may_be = runs->columns.batch < 0 && g_ascii_isdigit(*revision) &&
                  revision[strspn(revision, G_CSET_DIGITS)];
    g_auto(GStrv) match = may_be ? lnt_pattern_match(&grouped, revision) : NULL;
    /* 1.041 is a version, unless the table also has revisions such as 999. */
    if (!match || (*match[1] == '.' && !runs->has_hundreds))
        return g_strdup(lnt_formula_unguard(revision));
    GString *digits = g_string_new(NULL);
    for (; *revision; revision++) {
        if (g_ascii_isdigit(*revision))
            g_string_append_c(digits, *revision);
    }
    return g_string_free(digits, FALSE);
}

/* A run with no revision is named by its time, so that importing a corrected sheet adds to the same
 * runs. A revision that is a date is rewritten in ISO 8601, since 31.01.2024 would sort as a
 * version. */
static char *name_run(const LntCsvRuns *runs, const Batch *batch, int order)
{
    const char *revision = batch->key[REVISION];
    gint64 date = *revision ? batch->revision_date.time[order] : batch->earliest.time[order];
    bool is_iso = strspn(revision, G_CSET_DIGITS) >= strlen("2024") && !strchr(revision, '/');
    bool is_kept = date == LNT_NO_TIME || is_iso || (*revision && runs->has_other_revision);
    return is_kept ? ungroup(runs, revision) : lnt_date_name(date);
}

/* The cells that name a batch's run, apart from its branch. */
static char *place_of(const LntCsvRuns *runs, const Batch *batch)
{
    bool is_given = runs->input->call->options->revision;
    return g_strjoin("\n", batch->key[MACHINE], is_given ? NULL : batch->key[REVISION],
                     batch->key[TIME], NULL);
}

/* For each place, the batch whose branch may have the run's plain name: the default branch, else
 * the first. */
static GHashTable *find_first_branches(const LntCsvRuns *runs)
{
    GHashTable *firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (Batch, batch, runs->batches) {
        g_autofree char *place = place_of(runs, batch);
        const Batch *first = g_hash_table_lookup(firsts, place);
        if (!first || (lnt_branch_is_default(batch->key[BRANCH]) &&
                       !lnt_branch_is_default(first->key[BRANCH])))
            g_hash_table_insert(firsts, g_steal_pointer(&place), batch);
    }
    return firsts;
}

/* A commit is the same code on any branch, but a day or a build number is not. So where two
 * branches share such a name, the second's run is NAME+BRANCH. */
static void keep_branch_apart(LntCsvRuns *runs, GHashTable *firsts, const Batch *batch, char **name)
{
    g_autofree char *place = place_of(runs, batch), *hash = lnt_revision_hash(*name);
    const char *branch = batch->key[BRANCH];
    const char *first = ((const Batch *)g_hash_table_lookup(firsts, place))->key[BRANCH];
    if (g_str_equal(first, branch) || lnt_branch_is_default(branch))
        return;
    if (runs->input->call->options->revision)
        lnt_input_fail(runs->input,
                       "the branches '%s' and '%s' cannot be one run" LNT_HINT
                       "leave out --revision, or split the table",
                       first, branch);
    else if (**name && !(hash && strlen(hash) >= LNT_USUAL_HASH))
        lnt_text_replace(name, g_strconcat(*name, "+", branch, NULL));
}

void lnt_csv_runs_finish(LntCsvRuns *runs)
{
    if (!runs)
        return;
    if (!runs->input->error)
        lnt_date_style_check(&runs->dates, &runs->input->error);
    int order = lnt_date_style_order(&runs->dates);
    g_ptr_array_sort(runs->batches, compare_numbers);
    g_autoptr(GHashTable) firsts =
        runs->columns.branch < 0 || runs->input->error ? NULL : find_first_branches(runs);
    for (guint i = 0; i < runs->batches->len && !runs->input->error; i++) {
        Batch *batch = runs->batches->pdata[i];
        g_autofree char *revision = name_run(runs, batch, order);
        if (firsts)
            keep_branch_apart(runs, firsts, batch, &revision);
        lnt_submission_finish(batch->submission, revision, batch->earliest.time[order]);
        g_clear_pointer(&batch->submission, lnt_submission_free);
    }
    g_array_unref(runs->setup);
    g_hash_table_unref(runs->by_key);
    g_ptr_array_unref(runs->batches);
    g_hash_table_unref(runs->machines);
    g_hash_table_unref(runs->branches);
    g_string_chunk_free(runs->text);
    g_string_free(runs->joined, TRUE);
    g_free(runs);
}

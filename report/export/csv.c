/* Rows are joined from cells that are escaped once, not once a sample. */
#include <string.h>

#include "model/builder.h"
#include "model/text.h"
#include "report/export/export.h"
#include "report/output.h"

/* A series or, with an empty metric, a test itself: what a group of rows is about. */
typedef struct {
    LntId test, series;
    const char *test_name, *metric;
    const char *names;                       /* the cells of test and metric, each with its comma */
    const char *unit, *better, *schema_unit; /* cells */
    bool is_exact;
} Subject;

/* The columns that an export has only if some row fills them. */
typedef struct {
    bool schema_unit, branch, margin, exact, test_version;
    GList *setup; /* the sorted names of the setups' properties, apart from the branch */
} Extras;

/* The cells that the rows of one batch, or of one arm of an experiment, share. */
typedef struct {
    GString *place; /* machine and revision, each with its comma */
    const char *time, *batch, *experiment;
    GString *start, *end; /* scratch: a row before its value, and after it */
    Extras extras;
    LntFacts facts;
} Rows;

static void put_cell(GString *out, const char *text, const char *after)
{
    lnt_escape_csv(out, text ? text : "");
    g_string_append(out, after);
}

static Subject subject_of(GStringChunk *text, const char *test, const char *metric,
                          LntDeclared declared)
{
    g_autoptr(GString) names = g_string_new(NULL), unit = g_string_new(NULL);
    put_cell(names, test, ",");
    put_cell(names, metric, ",");
    put_cell(unit, declared.unit, "");
    g_autoptr(GString) schema_unit = g_string_new(NULL);
    put_cell(schema_unit, lnt_unit_is_scaled(declared.schema_unit) ? declared.schema_unit : NULL,
             "");
    const char *better = lnt_better_name(declared.better);
    return (Subject){.series = LNT_NO_ID,
                     .test_name = test,
                     .metric = metric,
                     .names = g_string_chunk_insert(text, names->str),
                     .unit = g_string_chunk_insert_const(text, unit->str),
                     .better = better ? better : "",
                     .is_exact = declared.is_exact,
                     .schema_unit = g_string_chunk_insert_const(text, schema_unit->str)};
}

static int compare_subjects(gconstpointer a, gconstpointer b)
{
    const Subject *left = a, *right = b;
    return left->test != right->test ? strcmp(left->test_name, right->test_name)
                                     : g_strcmp0(left->metric, right->metric);
}

/* Every Subject of a history, by name, each test before its series. */
static GArray *list_subjects(const LntHistory *history, GStringChunk *text)
{
    g_assert(!history->renamed || !history->renamed->successors);
    const LntCatalog *catalog = history->catalog;
    GArray *subjects = lnt_array_new(Subject);
    for (LntId test = 0; test < lnt_catalog_n_tests(catalog); test++) {
        Subject subject = subject_of(text, lnt_catalog_test(catalog, test), NULL, (LntDeclared){0});
        subject.test = test;
        g_array_append_val(subjects, subject);
    }
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        Subject subject = subject_of(text, lnt_catalog_test(catalog, series->test), series->metric,
                                     series->declared);
        subject.test = series->test;
        subject.series = id;
        g_array_append_val(subjects, subject);
    }
    g_array_sort(subjects, compare_subjects);
    return subjects;
}

static Rows rows_at(const char *machine, const char *revision, const char *time, const char *batch,
                    const char *experiment, Extras extras)
{
    Rows rows = {g_string_new(NULL), time ? time : "",   batch,  experiment,
                 g_string_new(NULL), g_string_new(NULL), extras, {0}};
    put_cell(rows.place, machine, ",");
    put_cell(rows.place, revision, ",");
    return rows;
}

static void rows_clear(Rows *rows)
{
    g_string_free(rows->place, TRUE);
    g_string_free(rows->start, TRUE);
    g_string_free(rows->end, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

static void put(GString *out, const GString *part)
{
    g_string_append_len(out, part->str, (gssize)part->len);
}

/* Each of `cells`, which is escaped and ends with NULL, after a comma. */
static void put_cells(GString *out, const char *const *cells)
{
    for (; *cells; cells++) {
        g_string_append_c(out, ',');
        if (**cells)
            g_string_append(out, *cells);
    }
}

static void put_fact(GString *out, GHashTable *facts, const char *key)
{
    put_cell(g_string_append_c(out, ','), lnt_facts_get(facts, key), "");
}

static void put_extras(const Rows *rows, const Subject *subject, float margin, GString *out)
{
    Extras extras = rows->extras;
    if (extras.schema_unit)
        put_cells(out, (const char *[]){subject->schema_unit, NULL});
    if (extras.branch)
        put_fact(out, rows->facts.setup, LNT_SETUP_BRANCH);
    if (extras.margin) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(number, sizeof number, "%.9g", margin); /* enough digits for any float */
        put_cells(out, (const char *[]){margin > 0 ? number : "", NULL});
    }
    if (extras.exact)
        put_cells(out, (const char *[]){subject->is_exact ? "yes" : "", NULL});
    if (extras.test_version)
        put_fact(out, rows->facts.versions, subject->test_name);
    for (const GList *name = extras.setup; name; name = name->next)
        put_fact(out, rows->facts.setup, name->data);
}

/* A row for each sample or, if there is none, one row with no value. */
static void put_rows(const Rows *rows, const Subject *subject, const LntOutcome *outcome,
                     const LntCell *cell, const double *samples, GString *out)
{
    GString *start = g_string_truncate(rows->start, 0), *end = g_string_assign(rows->end, ",");
    put(start, rows->place);
    g_string_append(start, subject->names);
    const char *given = outcome->hash[LNT_HASH_GIVEN], *own = outcome->hash[LNT_HASH_OWN];
    lnt_escape_csv(end, given ? given : own ? own : "");
    put_cells(end, (const char *[]){subject->unit, lnt_status_name(outcome->status), rows->time,
                                    subject->better, "", NULL});
    if (own)
        lnt_escape_csv(end, own);
    put_cells(
        end, (const char *[]){rows->batch, cell->multiplexed ? "yes" : "", rows->experiment, NULL});
    put_extras(rows, subject, cell->margin, end);
    g_string_append_c(end, '\n');

    for (size_t i = 0; i < MAX(cell->count, 1); i++) {
        char number[LNT_NUMBER_TEXT_SIZE];
        put(out, start);
        if (cell->count)
            g_string_append(out, lnt_number_format(samples[cell->first + i], number));
        put(out, end);
    }
}

static void put_batch(const GArray *subjects, const Rows *rows, const LntResults *results,
                      GString *out)
{
    g_autofree bool *has_samples = g_new0(bool, results->n_outcomes + 1);
    for (size_t i = 0; i < results->n_cells; i++)
        has_samples[results->cells[i].outcome] = true;
    const LntOutcome *outcome = NULL;
    LNT_FOR_EACH (const Subject, subject, subjects) {
        if (subject->series == LNT_NO_ID) {
            outcome = lnt_results_outcome(results, subject->test);
            if (outcome && !has_samples[outcome - results->outcomes])
                put_rows(rows, subject, outcome, &(LntCell){0}, NULL, out);
        } else if (outcome) {
            const LntCell *cell = lnt_results_cell(results, subject->series);
            if (cell)
                put_rows(rows, subject, outcome, cell, results->samples, out);
        }
    }
}

static bool put_run(const LntHistory *history, LntPosition position, const GArray *subjects,
                    Extras extras, GString *out, GError **error)
{
    const LntRun *run = lnt_history_run(history, position);
    for (guint i = 0; i < run->batches->len; i++) {
        const LntBatch *batch = &g_array_index(run->batches, LntBatch, i);
        g_autoptr(LntResults) stored = lnt_history_load_batch(history, batch, error);
        if (!stored)
            return false;
        g_autoptr(LntResults) results = lnt_results_renumber(stored, history->renamed);
        g_autofree char *time = lnt_time_format(batch->time);
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        g_auto(Rows) rows = rows_at(history->machine, run->revision, time, number, "", extras);
        rows.facts = batch->facts;
        put_batch(subjects, &rows, results, out);
    }
    return true;
}

/* The cell "rerun 7: sort execution_time 1040..1041 changed". */
static char *label_of(const LntExperiment *experiment)
{
    g_autofree char *label = g_strdup_printf(
        "%s %" G_GINT64_FORMAT ": %s %s %s..%s %s", lnt_experiment_kind_name(experiment->kind),
        experiment->stored_id, experiment->test, experiment->metric,
        experiment->last_good ? experiment->last_good : "",
        experiment->since ? experiment->since : "", lnt_conclusion_name(experiment->conclusion));
    GString *cell = g_string_new(NULL);
    lnt_escape_csv(cell, label);
    return g_string_free(cell, FALSE);
}

static void put_experiment(const LntHistory *history, const LntExperiment *experiment,
                           Extras extras, GStringChunk *text, GString *out)
{
    const LntCatalog *catalog = history->catalog;
    g_autofree char *label = label_of(experiment), *time = lnt_time_format(experiment->time);
    LNT_FOR_EACH_POINTER (const LntArm, arm, experiment->arms) {
        LntId series = lnt_catalog_find_series(catalog, lnt_catalog_find_test(catalog, arm->test),
                                               experiment->metric);
        Subject subject = subject_of(
            text, arm->test, experiment->metric,
            series == LNT_NO_ID ? (LntDeclared){0} : lnt_catalog_series(catalog, series)->declared);
        g_auto(Rows) rows = rows_at(history->machine, arm->revision, time, "", label, extras);
        put_rows(&rows, &subject, &(LntOutcome){.hash = {arm->hash}},
                 &(LntCell){.count = arm->samples->len}, (const double *)arm->samples->data, out);
    }
}

static void extras_clear(Extras *extras)
{
    g_list_free(extras->setup);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Extras, extras_clear)

static bool has_margins(const LntHistory *history, const LntBatch *batch)
{
    /* A batch that cannot be loaded is reported when its rows are due. */
    g_autoptr(LntResults) results = lnt_history_load_batch(history, batch, NULL);
    for (size_t i = 0; results && i < results->n_cells; i++) {
        if (results->cells[i].margin > 0)
            return true;
    }
    return false;
}

static void add_keys(GHashTable *set, GHashTable *table)
{
    g_autoptr(GList) keys = table ? g_hash_table_get_keys(table) : NULL;
    for (const GList *key = keys; key; key = key->next)
        g_hash_table_add(set, key->data);
}

static Extras find_extras(const GPtrArray *histories)
{
    Extras extras = {0};
    g_autoptr(GHashTable) properties = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        extras.schema_unit |= lnt_catalog_has_scales(history->catalog);
        for (LntId id = 0; id < lnt_catalog_n_series(history->catalog); id++)
            extras.exact |= lnt_catalog_series(history->catalog, id)->declared.is_exact;
        LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
            LNT_FOR_EACH (const LntBatch, batch, run->batches) {
                add_keys(properties, batch->facts.setup);
                extras.test_version |= batch->facts.versions != NULL;
                extras.margin = extras.margin || has_margins(history, batch);
            }
        }
    }
    extras.branch = g_hash_table_remove(properties, LNT_SETUP_BRANCH);
    extras.setup = g_list_sort(g_hash_table_get_keys(properties), (GCompareFunc)strcmp);
    return extras;
}

static void put_header(Extras extras, GString *out)
{
    g_string_append_printf(out,
                           "machine,revision,test,metric,value,hash,unit,status,time,better,"
                           "own_hash,batch,multiplexed,experiment%s%s%s%s%s",
                           extras.schema_unit ? ",schema_unit" : "", extras.branch ? ",branch" : "",
                           extras.margin ? ",margin" : "", extras.exact ? ",exact" : "",
                           extras.test_version ? ",test_version" : "");
    for (const GList *name = extras.setup; name; name = name->next) {
        g_autofree char *heading = g_strconcat(LNT_SETUP_COLUMN_PREFIX, name->data, NULL);
        put_cell(g_string_append_c(out, ','), heading, "");
    }
    g_string_append_c(out, '\n');
}

bool lnt_export_csv(const GPtrArray *histories, GString *out, bool (*flush)(gpointer, GError **),
                    gpointer data, GError **error)
{
    g_auto(Extras) extras = find_extras(histories);
    put_header(extras, out);
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
        g_autoptr(GArray) subjects = list_subjects(history, text);
        for (LntPosition position = 0; position < history->runs->len; position++) {
            if (!put_run(history, position, subjects, extras, out, error) || !flush(data, error))
                return false;
        }
        LNT_FOR_EACH_POINTER (const LntExperiment, experiment, history->experiments)
            put_experiment(history, experiment, extras, text, out);
    }
    return true;
}

#include "measure/annotate.h"

#include "measure/plan_file.h"
#include "model/builder.h"

typedef struct {
    LntHistory *history;
    LntLayout *layout; /* or NULL */
    LntPlanFile *plan; /* or NULL */
    GHashTable *built; /* LntProgram by test, from the layout */
} Sources;

static void take_hash(const char *hashes[LNT_HASH_KINDS], const LntProgram *program)
{
    if (program && program->hash && program->binary)
        hashes[LNT_HASH_OWN] = program->hash;
    else if (program && !hashes[LNT_HASH_GIVEN])
        hashes[LNT_HASH_GIVEN] = program->hash;
}

static void begin_test(LntBuilder *builder, const Sources *sources, const LntOutcome *outcome)
{
    const char *test = lnt_catalog_test(sources->history->catalog, outcome->test);
    const char *hashes[] = {outcome->hash[LNT_HASH_GIVEN], outcome->hash[LNT_HASH_OWN]};
    if (sources->plan) {
        take_hash(hashes, g_hash_table_lookup(sources->plan->measured, test));
        take_hash(hashes, g_hash_table_lookup(sources->plan->skipped, test));
    }
    take_hash(hashes, g_hash_table_lookup(sources->built, test));
    lnt_builder_test(builder, outcome->test, outcome->status, hashes[LNT_HASH_GIVEN],
                     hashes[LNT_HASH_OWN]);
}

/* The tests from `first_skipped` on, in the catalog, are added as skipped. */
static void annotate_batch(LntBatch *batch, const Sources *sources, LntId first_skipped)
{
    const LntResults *old = batch->results;
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (size_t i = 0; i < old->n_outcomes; i++)
        begin_test(builder, sources, &old->outcomes[i]);
    for (const LntCell *cell = old->cells; cell < old->cells + old->n_cells; cell++) {
        begin_test(builder, sources, &old->outcomes[cell->outcome]);
        lnt_builder_samples(builder, cell->series, old->samples + cell->first, cell->count,
                            cell->multiplexed);
    }
    for (LntId test = first_skipped; test < lnt_catalog_n_tests(sources->history->catalog); test++)
        begin_test(builder, sources, &(LntOutcome){.test = test, .status = LNT_STATUS_SKIPPED});
    g_autoptr(GPtrArray) built = lnt_builder_finish(builder);
    g_assert(built->len == 1); /* each test still has one hash */
    lnt_results_unref(batch->results);
    batch->results = lnt_results_ref(built->pdata[0]);
}

/* A plain list does not say what was left out. That is taken to be the rest of the newest stored
 * run, but for tests whose binary is known to be gone. */
static bool complete_list(const LntEngine *engine, Sources *sources, GError **error)
{
    g_auto(GStrv) machines = lnt_store_machines(engine->store, error);
    if (!machines || !g_strv_contains((const char *const *)machines, sources->history->machine))
        return machines;
    g_autoptr(LntHistory) stored = lnt_engine_history(engine, sources->history->machine, error);
    if (!stored || stored->runs->len == 0)
        return stored;
    g_autoptr(LntResults) newest = lnt_history_load(stored, stored->runs->len - 1, error);
    for (size_t i = 0; newest && i < newest->n_outcomes; i++) {
        LntId id = newest->outcomes[i].test;
        const char *test = lnt_catalog_test(stored->catalog, id);
        g_autofree char *binary = sources->layout ? lnt_layout_find(sources->layout, test) : NULL;
        if (!g_hash_table_contains(sources->plan->measured, test) &&
            !lnt_test_is_total(stored->catalog, id) && (binary || !sources->layout))
            lnt_programs_add(sources->plan->skipped, test, NULL, NULL, NULL);
    }
    return newest;
}

static bool add_skipped_tests(const LntEngine *engine, Sources *sources, GError **error)
{
    if (sources->plan->is_list && !complete_list(engine, sources, error))
        return false;
    g_autoptr(GPtrArray) skipped = lnt_programs_sorted(sources->plan->skipped);
    for (guint i = 0; i < skipped->len; i++)
        lnt_catalog_add_test(sources->history->catalog, ((LntProgram *)skipped->pdata[i])->test);
    return true;
}

static bool hash_binaries(const Sources *sources, GPtrArray *remarks, GError **error)
{
    const LntCatalog *catalog = sources->history->catalog;
    if (!lnt_programs_add_known(sources->built, sources->layout, catalog, error))
        return false;
    lnt_programs_hash(sources->built);
    for (LntId id = 0; id < lnt_catalog_n_tests(catalog); id++) {
        const char *test = lnt_catalog_test(catalog, id);
        const LntProgram *program = g_hash_table_lookup(sources->built, test);
        if (program && program->error)
            g_ptr_array_add(remarks, g_strdup(program->error->message));
        else if (!program && !lnt_test_is_total(catalog, id))
            g_ptr_array_add(remarks, g_strdup_printf("no binary for test '%s'", test));
    }
    return true;
}

static LntRun *only_run(const GPtrArray *histories, GError **error)
{
    const LntHistory *history = histories->len == 1 ? histories->pdata[0] : NULL;
    if (history && history->runs->len == 1 && !history->load)
        return lnt_history_run(history, 0);
    return lnt_fail_null(
        error, "--binaries, --map and --plan describe one run, and there are several" LNT_HINT
               "import each by itself, or join them with --machine and --revision");
}

bool lnt_annotate(const LntEngine *engine, GPtrArray *histories, const LntAnnotations *annotations,
                  GPtrArray *remarks, GError **error)
{
    bool has_layout = annotations->binaries || annotations->map;
    if (!has_layout && !annotations->plan)
        return true;
    LntRun *run = only_run(histories, error);
    g_autoptr(LntLayout) layout = NULL;
    g_autoptr(LntPlanFile) plan = NULL;
    if (!run ||
        (has_layout &&
         !(layout = lnt_layout_new(annotations->binaries, annotations->map, error))) ||
        (annotations->plan && !(plan = lnt_plan_file_read(annotations->plan, error))))
        return false;

    g_autoptr(GHashTable) built = lnt_programs_new();
    Sources sources = {histories->pdata[0], layout, plan, built};
    LntId first_skipped = lnt_catalog_n_tests(sources.history->catalog);
    if ((plan && !add_skipped_tests(engine, &sources, error)) ||
        (layout && !hash_binaries(&sources, remarks, error)))
        return false;
    for (guint i = 0; i < run->batches->len; i++)
        annotate_batch(&g_array_index(run->batches, LntBatch, i), &sources, first_skipped);
    return true;
}

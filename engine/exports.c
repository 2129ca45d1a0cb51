#include "engine/exports.h"

#include <string.h>

#include "store/store.h"

/* The results of a report or of a stored run, with the catalog that names them. */
typedef struct {
    const LntCatalog *catalog;
    const LntResults *results;
} Named;

static LntId same_test(Named given, LntId test, Named stored)
{
    return lnt_catalog_find_test(stored.catalog, lnt_catalog_test(given.catalog, test));
}

static size_t count_tests(Named named)
{
    LntId total = lnt_catalog_find_test(named.catalog, LNT_TOTAL_TEST);
    return named.results->n_outcomes - (lnt_results_outcome(named.results, total) != NULL);
}

static bool has_outcome(Named stored, Named given, const LntOutcome *outcome)
{
    const LntOutcome *own =
        lnt_results_outcome(stored.results, same_test(given, outcome->test, stored));
    if (!own || lnt_test_is_total(given.catalog, outcome->test))
        return own;
    guint64 hash = outcome->identity.key[LNT_HASH_GIVEN];
    const guint64 *keys = own->identity.key;
    return (own->status == LNT_STATUS_FAIL) == (outcome->status == LNT_STATUS_FAIL) &&
           !outcome->identity.key[LNT_HASH_OWN] &&
           (!hash || hash == keys[LNT_HASH_GIVEN] || hash == keys[LNT_HASH_OWN]);
}

static bool has_samples(Named stored, Named given, const LntCell *cell)
{
    const LntSeries *series = lnt_catalog_series(given.catalog, cell->series);
    LntId test = same_test(given, series->test, stored);
    LntId id = lnt_catalog_find_series(stored.catalog, test, series->metric);
    if (id == LNT_NO_ID && g_str_has_suffix(series->metric, LNT_RENAMED_METRIC_SUFFIX)) {
        g_autofree char *metric =
            g_strndup(series->metric, strlen(series->metric) - strlen(LNT_RENAMED_METRIC_SUFFIX));
        id = lnt_catalog_find_series(stored.catalog, test, metric);
    }
    const LntCell *own = lnt_results_cell(stored.results, id);
    bool same = own && own->count == cell->count;
    for (guint32 i = 0; same && i < cell->count; i++)
        same = stored.results->samples[own->first + i] == given.results->samples[cell->first + i];
    return same;
}

static bool says_the_same(Named given, Named stored)
{
    bool same = count_tests(given) == count_tests(stored);
    for (size_t i = 0; same && i < given.results->n_outcomes; i++)
        same = has_outcome(stored, given, &given.results->outcomes[i]);
    for (size_t i = 0; same && i < given.results->n_cells; i++)
        same = has_samples(stored, given, &given.results->cells[i]);
    return same;
}

/* The stored LntBatch of the revision of `run`, under all its spellings, oldest first. */
static GArray *batches_of(const LntHistory *stored, const LntRun *run)
{
    GArray *batches = lnt_array_new(LntBatch);
    for (guint i = 0; i < run->spellings->len; i++) {
        LntPosition position = lnt_history_find(stored, run->spellings->pdata[i]);
        const GArray *own =
            position == LNT_NO_POSITION ? NULL : lnt_history_run(stored, position)->batches;
        if (own)
            g_array_append_vals(batches, own->data, own->len);
    }
    g_array_sort(batches, lnt_batch_compare_arrivals);
    return batches;
}

/* Compares the report with what the run was after each of its batches. Sets `error` on a failure.
 */
static bool is_export(const LntHistory *stored, const GArray *batches, Named given, gint64 time,
                      GError **error)
{
    for (guint last = 0; last < batches->len; last++) {
        g_autoptr(GArray) then = lnt_array_new(LntBatch);
        for (guint i = 0; i <= last; i++) {
            const LntBatch *batch = &g_array_index(batches, LntBatch, i);
            if (batch->replaced == g_array_index(batches, LntBatch, last).replaced)
                g_array_append_vals(then, batch, 1);
        }
        if (lnt_run_time(&(LntRun){.batches = then}) != time)
            continue;
        g_autoptr(LntResults) merged = lnt_history_load_merged(stored, then, error);
        if (!merged || says_the_same(given, (Named){stored->catalog, merged}))
            return merged;
    }
    return false;
}

static bool may_hold_an_export(const LntRun *run)
{
    LNT_FOR_EACH (const LntBatch, batch, run->batches) {
        if (batch->may_be_export)
            return !run->profiles;
    }
    return false;
}

static bool remove_from_run(LntRun *run, const LntHistory *given, const LntHistory *stored,
                            size_t *count, GError **error)
{
    g_autoptr(GArray) batches = batches_of(stored, run);
    for (guint i = run->batches->len; i-- > 0;) {
        const LntBatch *batch = &g_array_index(run->batches, LntBatch, i);
        GError *failure = NULL;
        if (batch->may_be_export &&
            is_export(stored, batches, (Named){given->catalog, batch->results}, batch->time,
                      &failure)) {
            g_array_remove_index(run->batches, i);
            (*count)++;
        } else if (failure) {
            g_propagate_error(error, failure);
            return false;
        }
    }
    return true;
}

bool lnt_history_remove_exports(LntHistory *given, LntStore *store, size_t *count, GError **error)
{
    g_autoptr(LntHistory) stored = NULL;
    LNT_FOR_EACH_POINTER (LntRun, run, given->runs) {
        if (!run->spellings || !may_hold_an_export(run))
            continue;
        if (!stored && (!(stored = lnt_store_runs(store, given->machine, error)) ||
                        !lnt_history_use_base_units(stored, error)))
            return false;
        if (!remove_from_run(run, given, stored, count, error))
            return false;
    }
    lnt_history_remove_empty_runs(given);
    return true;
}

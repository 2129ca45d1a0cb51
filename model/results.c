#include "model/results.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

guint64 lnt_hash_key(const char *hash)
{
    return hash && *hash ? XXH3_64bits(hash, strlen(hash)) | 1 : 0;
}

LntHashTexts *lnt_hash_texts_new(size_t count)
{
    LntHashTexts *texts = g_atomic_rc_box_new(LntHashTexts);
    texts->chunk = g_string_chunk_new(CLAMP(count * 16, 64, 16384));
    return texts;
}

LntHashTexts *lnt_hash_texts_ref(LntHashTexts *texts)
{
    return g_atomic_rc_box_acquire(texts);
}

static void clear_texts(gpointer texts)
{
    g_string_chunk_free(((LntHashTexts *)texts)->chunk);
}

void lnt_hash_texts_unref(LntHashTexts *texts)
{
    g_atomic_rc_box_release_full(texts, clear_texts);
}

LntResults *lnt_results_new(size_t n_outcomes, size_t n_cells, size_t n_samples)
{
    LntResults *results = g_atomic_rc_box_new(LntResults);
    *results = (LntResults){
        .outcomes = g_new(LntOutcome, n_outcomes),
        .cells = g_new(LntCell, n_cells),
        .samples = g_new(double, n_samples),
        .n_outcomes = n_outcomes,
        .n_cells = n_cells,
        .n_samples = n_samples,
        .texts = lnt_hash_texts_new(n_outcomes),
    };
    return results;
}

LntResults *lnt_results_ref(LntResults *results)
{
    return g_atomic_rc_box_acquire(results);
}

static void clear(gpointer data)
{
    LntResults *results = data;
    g_free(results->outcomes);
    g_free(results->cells);
    g_free(results->samples);
    lnt_hash_texts_unref(results->texts);
}

void lnt_results_unref(LntResults *results)
{
    if (results)
        g_atomic_rc_box_release_full(results, clear);
}

GPtrArray *lnt_results_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)lnt_results_unref);
}

/* Outcomes and cells both start with their id. */
static const void *find(LntId id, const void *items, size_t count, size_t size)
{
    /* In most runs every id is present, and so is its own index. */
    if (id < count && lnt_id_compare(&id, (const char *)items + id * size) == 0)
        return (const char *)items + id * size;
    return count ? bsearch(&id, items, count, size, lnt_id_compare) : NULL;
}

const LntOutcome *lnt_results_outcome(const LntResults *results, LntId test)
{
    return find(test, results->outcomes, results->n_outcomes, sizeof(LntOutcome));
}

const LntCell *lnt_results_cell(const LntResults *results, LntId series)
{
    return find(series, results->cells, results->n_cells, sizeof(LntCell));
}

const LntCell *lnt_results_measured(const LntResults *results, LntId series)
{
    const LntCell *cell = lnt_results_cell(results, series);
    return cell && results->outcomes[cell->outcome].status == LNT_STATUS_PASS ? cell : NULL;
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(*(const LntOutcome *const *)a, *(const LntOutcome *const *)b);
}

/* Appends each of the outcomes, which are in order, once. */
static void copy_outcomes(LntResults *copy, const GPtrArray *outcomes)
{
    copy->n_outcomes = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        if (i > 0 && outcomes->pdata[i] == outcomes->pdata[i - 1])
            continue;
        LntOutcome outcome = *(const LntOutcome *)outcomes->pdata[i];
        for (int kind = 0; kind < LNT_HASH_KINDS; kind++) {
            if (outcome.hash[kind])
                outcome.hash[kind] = g_string_chunk_insert(copy->texts->chunk, outcome.hash[kind]);
        }
        copy->outcomes[copy->n_outcomes++] = outcome;
    }
}

LntResults *lnt_results_subset(const LntResults *results, const LntCatalog *catalog,
                               const GArray *series)
{
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new();
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    size_t n_samples = 0;
    LNT_FOR_EACH (const LntId, id, series) {
        const LntOutcome *outcome =
            lnt_results_outcome(results, lnt_catalog_series(catalog, *id)->test);
        const LntCell *cell = lnt_results_cell(results, *id);
        if (outcome)
            g_ptr_array_add(outcomes, (gpointer)outcome);
        if (cell)
            g_ptr_array_add(cells, (gpointer)cell);
        n_samples += cell ? cell->count : 0;
    }
    g_ptr_array_sort(outcomes, compare_addresses);

    LntResults *copy = lnt_results_new(outcomes->len, cells->len, n_samples);
    copy_outcomes(copy, outcomes);
    for (guint32 i = 0, first = 0; i < cells->len; first += copy->cells[i++].count) {
        LntCell cell = *(const LntCell *)cells->pdata[i];
        memcpy(copy->samples + first, results->samples + cell.first, cell.count * sizeof(double));
        LntId test = results->outcomes[cell.outcome].test;
        cell.outcome = (guint32)(lnt_results_outcome(copy, test) - copy->outcomes);
        cell.first = first;
        copy->cells[i] = cell;
    }
    return copy;
}

LntResults *lnt_results_skip_partial_total(LntResults *results, const LntCatalog *catalog)
{
    const LntOutcome *total =
        lnt_results_outcome(results, lnt_catalog_find_test(catalog, LNT_TOTAL_TEST));
    bool is_partial = false;
    for (size_t i = 0; total && total->status == LNT_STATUS_PASS && i < results->n_outcomes; i++)
        is_partial |= results->outcomes[i].status == LNT_STATUS_SKIPPED;
    if (!is_partial)
        return lnt_results_ref(results);

    g_autoptr(GPtrArray) outcomes = g_ptr_array_sized_new((guint)results->n_outcomes);
    for (size_t i = 0; i < results->n_outcomes; i++)
        g_ptr_array_add(outcomes, &results->outcomes[i]);
    LntResults *copy = lnt_results_new(results->n_outcomes, results->n_cells, results->n_samples);
    copy_outcomes(copy, outcomes);
    copy->outcomes[total - results->outcomes].status = LNT_STATUS_SKIPPED;
    if (results->n_cells > 0) {
        memcpy(copy->cells, results->cells, results->n_cells * sizeof(LntCell));
        memcpy(copy->samples, results->samples, results->n_samples * sizeof(double));
    }
    return copy;
}

const char *lnt_outcome_hash(const LntOutcome *outcome)
{
    return outcome->hash[outcome->hash[LNT_HASH_OWN] ? LNT_HASH_OWN : LNT_HASH_GIVEN];
}

const char *lnt_status_name(LntStatus status)
{
    static const char *const names[] = {"pass", "fail", "skipped"};
    return names[status];
}

bool lnt_outcome_has_worked(const LntOutcome *outcome)
{
    return outcome && (outcome->status == LNT_STATUS_PASS ||
                       (outcome->status == LNT_STATUS_SKIPPED && lnt_outcome_hash(outcome)));
}

#include "engine/excerpt.h"

#include <string.h>

#include "engine/review.h"
#include "engine/walk.h"

GArray *lnt_excerpt_series(const LntCatalog *catalog, const GArray *tests, const char *metric)
{
    g_autofree bool *wanted = g_new0(bool, lnt_catalog_n_tests(catalog));
    for (guint i = 0; i < tests->len; i++)
        wanted[g_array_index(tests, LntId, i)] = true;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        const LntSeries *series = lnt_catalog_series(catalog, id);
        if (wanted[series->test] && (!metric || strcmp(metric, series->metric) == 0))
            g_array_append_val(found, id);
    }
    return found;
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    const LntOutcome *left = *(const LntOutcome *const *)a, *right = *(const LntOutcome *const *)b;
    return (left > right) - (left < right);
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
                outcome.hash[kind] = g_string_chunk_insert(copy->text, outcome.hash[kind]);
        }
        copy->outcomes[copy->n_outcomes++] = outcome;
    }
}

LntResults *lnt_excerpt_results(const LntResults *results, const LntCatalog *catalog,
                                const GArray *series)
{
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new();
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    size_t n_samples = 0;
    for (guint i = 0; i < series->len; i++) {
        LntId id = g_array_index(series, LntId, i);
        const LntOutcome *outcome =
            lnt_results_outcome(results, lnt_catalog_series(catalog, id)->test);
        const LntCell *cell = lnt_results_cell(results, id);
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

static void add_findings(LntSection *section, const LntReview *review, const GArray *findings,
                         const GArray *series)
{
    const LntCatalog *catalog = section->history->catalog;
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    g_autofree bool *has_series = g_new0(bool, lnt_catalog_n_series(catalog));
    for (guint i = 0; i < series->len; i++) {
        const LntSeries *one = lnt_catalog_series(catalog, g_array_index(series, LntId, i));
        has_series[one->id] = true;
        g_hash_table_add(metrics, (gpointer)one->metric);
    }
    for (guint i = 0; i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        if (finding->series == LNT_NO_ID)
            continue;
        const char *metric = lnt_catalog_series(catalog, finding->series)->metric;
        bool on_total = finding->test == LNT_NO_ID;
        if (on_total ? !g_hash_table_contains(metrics, metric) : !has_series[finding->series])
            continue;
        LntEntry entry = lnt_review_entry(review, finding);
        g_array_append_val(section->past, entry);
        if (!on_total || finding->verdict == LNT_VERDICT_ENVIRONMENT)
            g_array_append_val(section->entries, entry);
    }
}

LntSection *lnt_excerpt_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                              const GArray *series, GError **error)
{
    LntSection *section = lnt_report_add_section(report, history);
    section->last = history->runs->len - 1;
    g_autoptr(LntReview) review = lnt_review_new(engine, section, error);
    g_autoptr(LntWalk) walk =
        review ? lnt_walk_new(engine, history, history->runs->len, 0, error) : NULL;
    if (!walk)
        return NULL;
    add_findings(section, review, lnt_walk_findings(walk), series);
    for (LntPosition position = 0; position <= section->last; position++) {
        g_autoptr(LntResults) results = lnt_history_load(history, position, error);
        if (!results)
            return NULL;
        g_ptr_array_add(section->window, lnt_excerpt_results(results, history->catalog, series));
    }
    return section;
}

bool lnt_excerpt_has_samples(const LntSection *section)
{
    for (guint i = 0; i < section->window->len; i++) {
        if (((const LntResults *)section->window->pdata[i])->n_samples > 0)
            return true;
    }
    return false;
}

bool lnt_keep_with_metric(GPtrArray *histories, const char *metric, GError **error)
{
    if (!metric)
        return true;
    const char *wanted = g_intern_string(metric);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = histories->len; i-- > 0;) {
        const LntCatalog *catalog = ((const LntHistory *)histories->pdata[i])->catalog;
        bool found = false;
        for (LntId id = 0; !found && id < lnt_catalog_n_series(catalog); id++) {
            const char *name = lnt_catalog_series(catalog, id)->metric;
            found = name == wanted;
            if (g_hash_table_add(seen, (gpointer)name))
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
        }
        if (!found)
            g_ptr_array_remove_index(histories, i);
    }
    return histories->len > 0 ||
           lnt_fail(error, "there is no metric '%s'" LNT_HINT "the metrics are: %s", metric,
                    names->str);
}

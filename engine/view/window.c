/* Loads the runs that a section's sparklines and charts draw.
 *
 * A hundred runs of a large suite take hundreds of megabytes, and a page has no room for them. So
 * only the newest runs are kept whole, and the others keep the tests that have a finding. */
#include "engine/view/parts.h"

static void mark_tests(bool *listed, const GArray *entries)
{
    LNT_FOR_EACH (const LntEntry, entry, entries) {
        if (entry->finding.test != LNT_NO_ID)
            listed[entry->finding.test] = true;
    }
}

bool *lnt_section_listed_tests(const LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    bool *listed = g_new0(bool, lnt_catalog_n_tests(catalog));
    mark_tests(listed, section->entries);
    mark_tests(listed, section->open);
    mark_tests(listed, section->triaged);
    LntId total = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    if (total != LNT_NO_ID)
        listed[total] = true;
    return listed;
}

static GArray *listed_series(const LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    g_autofree bool *listed = lnt_section_listed_tests(section);
    GArray *series = lnt_array_new(LntId);
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        if (listed[lnt_catalog_series(catalog, id)->test])
            g_array_append_val(series, id);
    }
    return series;
}

bool lnt_section_load_window(LntSection *section, GHashTable *loaded, GError **error)
{
    /* How many machines will share the page is not known yet. The nth gets an nth of the room,
     * which is no less than its share in the end. */
    size_t room = LNT_WHOLE_CELLS / section->report->sections->len;
    g_autoptr(GArray) series = listed_series(section);
    for (LntPosition position = section->window_first; position <= section->last; position++) {
        LntResults *known = g_hash_table_lookup(loaded, GUINT_TO_POINTER(position));
        g_autoptr(LntResults) results =
            known ? lnt_results_ref(known) : lnt_history_load(section->history, position, error);
        if (!results)
            return false;
        guint n_runs = section->last - position + 1;
        if (section->report->all || n_runs <= LNT_SPARK_RUNS || results->n_cells * n_runs <= room) {
            g_ptr_array_add(section->window, g_steal_pointer(&results));
            continue;
        }
        g_ptr_array_add(section->window,
                        lnt_results_subset(results, section->history->catalog, series));
        section->n_partial = section->window->len;
    }
    return true;
}

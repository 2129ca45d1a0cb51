#include "engine/patch.h"

typedef struct {
    LntSection *section;
    LntPosition first;             /* the patch's first run */
    const LntResults *base, *last; /* the run before that, and the patch's last run */
    GHashTable *listed;            /* the identities of the section's entries */
} Patch;

static void add_once(const Patch *patch, const LntEntry *entry)
{
    if (g_hash_table_add(patch->listed, lnt_entry_identify(entry)))
        g_array_append_vals(patch->section->entries, entry, 1);
}

/* Whether a finding of one of the patch's runs holds though the detector does not list it as open.
 * A later run can end a regression, a failure or a suspect only if it has that test. */
static bool still_holds(const Patch *patch, const LntFinding *finding)
{
    bool absent = finding->test != LNT_NO_ID && !lnt_results_outcome(patch->last, finding->test);
    if (finding->verdict == LNT_VERDICT_NEW)
        return !absent && !lnt_results_outcome(patch->base, finding->test);
    if (finding->verdict == LNT_VERDICT_MISSING)
        return absent;
    bool can_end = lnt_verdict_is_bad(finding->verdict) || finding->verdict == LNT_VERDICT_SUSPECT;
    return !can_end || absent || finding->raised == patch->section->last;
}

bool lnt_patch_split(LntSection *section, LntAnalysis *analysis, GArray *inherited, GError **error)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Patch patch = {.section = section, .first = section->history->first_trial, .listed = listed};
    /* A patch on a machine whose runs are all dropped has no base, and stands in for it. */
    patch.base = lnt_analysis_run(analysis, MAX(patch.first, 1) - 1, error);
    patch.last = patch.base ? lnt_analysis_run(analysis, section->last, error) : NULL;
    if (!patch.last)
        return false;

    g_array_set_size(section->entries, 0);
    LNT_FOR_EACH (const LntEntry, entry, analysis->open) {
        if (entry->finding.since >= patch.first)
            add_once(&patch, entry);
        else
            g_array_append_vals(inherited, entry, 1);
    }
    LNT_FOR_EACH (const LntEntry, entry, analysis->raised) {
        if (!entry->triage && entry->finding.since >= patch.first &&
            still_holds(&patch, &entry->finding))
            add_once(&patch, entry);
    }
    LNT_FOR_EACH (LntEntry, entry, inherited)
        entry->inherited = true;
    lnt_entries_rank(section->entries, 0);
    return true;
}

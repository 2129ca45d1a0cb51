#include "engine/setup.h"

/* `tests` is the set of the names of those that matter, or NULL for all. */
static void compare(LntSection *section, LntFacts before, LntFacts after, GHashTable *tests)
{
    g_autoptr(GArray) differences = lnt_array_new(LntDifference);
    lnt_facts_compare(before, after, differences, section->text);
    g_autoptr(GHashTable) edited = g_hash_table_new(g_str_hash, g_str_equal);
    bool all = false;
    LNT_FOR_EACH (LntDifference, difference, differences) {
        if (difference->test) {
            difference->test = lnt_triage_current_name(section->history, difference->test);
            if (tests && !g_hash_table_contains(tests, difference->test))
                continue;
            g_hash_table_add(edited, (char *)difference->test);
        }
        all |= !difference->test;
        g_array_append_vals(section->differences, difference, 1);
    }
    LNT_FOR_EACH (LntEntry, entry, section->entries) {
        if (lnt_verdict_is_change(entry->finding.verdict) &&
            (all || g_hash_table_contains(edited, entry->test)))
            entry->finding.verdict = LNT_VERDICT_ENVIRONMENT;
    }
}

void lnt_setup_compare_sides(LntSection *section, LntSide before, LntSide after, LntScope scope)
{
    g_auto(LntFacts) old = lnt_history_facts(before.history, before.first, before.last);
    g_auto(LntFacts) new = lnt_history_facts(after.history, after.first, after.last);
    compare(section, (LntFacts){scope.is_of_machines ? NULL : old.setup, old.versions}, new, scope.tests);
}

void lnt_setup_compare_patch(LntSection *section)
{
    const LntHistory *history = section->history;
    LntPosition first = history->first_trial;
    if (first == 0)
        return;
    g_auto(LntFacts) base = lnt_history_facts(history, first - 1, first - 1);
    g_auto(LntFacts) patch = lnt_history_facts(history, first, section->last);
    compare(section, base, patch, NULL);
    if (section->differences->len > 0)
        lnt_entries_rank(section->entries, 0);
}

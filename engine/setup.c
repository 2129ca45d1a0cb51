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
    compare(section,
            (LntFacts){.setup = scope.is_of_machines ? NULL : old.setup, .versions = old.versions},
            new, scope.tests);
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

static LntFacts setup_at(const LntHistory *history, LntPosition position)
{
    LntFacts facts = {0};
    LNT_FOR_EACH (const LntBatch, batch, lnt_history_run(history, position)->batches)
        lnt_facts_add(&facts, (LntFacts){.setup = batch->facts.setup});
    return facts;
}

const char *lnt_setup_describe_change(const LntEngine *engine, const LntHistory *history,
                                      const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    if (finding->last_good == LNT_NO_POSITION ||
        !(lnt_verdict_is_of_values(finding->verdict) || finding->verdict == LNT_VERDICT_FAILED))
        return NULL;
    g_auto(LntFacts) before = setup_at(history, finding->last_good);
    g_auto(LntFacts) after =
        setup_at(history, finding->flags & LNT_FLAG_DRIFT ? finding->raised : finding->since);
    if (lnt_facts_equal(before.setup, after.setup))
        return NULL;
    g_autoptr(GArray) differences = lnt_array_new(LntDifference);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    lnt_facts_compare(before, after, differences, strings);
    GString *text = g_string_new(NULL);
    LNT_FOR_EACH (const LntDifference, one, differences)
        g_string_append_printf(text, "%s%s changed from '%s' to '%s'", text->len ? "; " : "",
                               one->name, one->before, one->after);
    char *described = g_string_free(text, differences->len == 0);
    g_ptr_array_add(engine->lists, described);
    return described;
}

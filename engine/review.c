#include "engine/review.h"

#include <string.h>

#include "store/store.h"

struct LntReview {
    const LntEngine *engine;
    const LntHistory *history;
    GHashTable *accepts; /* a test's current name -> GPtrArray of LntTriage */
    GPtrArray *mutes;    /* LntTriage that have not expired */
    GStrv wrong_counters;
};

static void add_accept(LntReview *review, LntTriage *triage)
{
    const char *test =
        lnt_engine_current_name(review->engine, review->history->machine, triage->test);
    if (!g_hash_table_contains(review->accepts, test))
        g_hash_table_insert(review->accepts, (char *)test, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(review->accepts, test), triage);
}

LntReview *lnt_review_new(const LntEngine *engine, LntSection *section, GError **error)
{
    const char *machine = section->history->machine;
    g_autoptr(LntReview) review = g_new(LntReview, 1);
    *review = (LntReview){
        .engine = engine,
        .history = section->history,
        .accepts =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .mutes = g_ptr_array_new(),
        .wrong_counters = engine->store ? lnt_store_wrong_counters(engine->store, machine, error)
                                        : g_new0(char *, 1),
    };
    for (guint i = 0; i < engine->triage->len; i++) {
        LntTriage *triage = engine->triage->pdata[i];
        if (!lnt_triage_applies(triage, machine))
            continue;
        g_ptr_array_add(section->triage, triage);
        if (triage->kind == LNT_TRIAGE_ACCEPT)
            add_accept(review, triage);
        if (triage->kind == LNT_TRIAGE_MUTE &&
            (triage->until == LNT_NO_TIME || engine->now < triage->until))
            g_ptr_array_add(review->mutes, triage);
    }
    return review->wrong_counters ? g_steal_pointer(&review) : NULL;
}

void lnt_review_free(LntReview *review)
{
    if (!review)
        return;
    g_hash_table_unref(review->accepts);
    g_ptr_array_unref(review->mutes);
    g_strfreev(review->wrong_counters);
    g_free(review);
}

/* perf spells one event in several ways: "branches", "branches:u", "cpu_core/branches/u". */
static bool is_event(const char *metric, const char *event)
{
    const char *slash = strchr(metric, '/');
    const char *name = slash ? slash + 1 : metric;
    return g_str_has_prefix(name, event) && strchr(":/", name[strlen(event)]);
}

static bool is_wrong_counter(const LntReview *review, const char *metric)
{
    for (char **event = review->wrong_counters; metric && *event; event++) {
        if (is_event(metric, *event))
            return true;
    }
    return false;
}

static const LntTriage *find_accept(const LntReview *review, const LntEntry *entry)
{
    const GPtrArray *accepts = g_hash_table_lookup(review->accepts, entry->test);
    for (guint i = accepts ? accepts->len : 0; i-- > 0;) {
        const LntTriage *triage = accepts->pdata[i];
        LntPosition last = lnt_history_find_kept(review->history, triage->revision);
        if (last != LNT_NO_POSITION && entry->finding.since <= last &&
            (!triage->metric || g_strcmp0(triage->metric, entry->metric) == 0))
            return triage;
    }
    return NULL;
}

static const LntTriage *find_mute(const LntReview *review, const LntEntry *entry)
{
    for (guint i = review->mutes->len; i-- > 0;) {
        const LntTriage *triage = review->mutes->pdata[i];
        bool named = g_str_equal(
            entry->test,
            lnt_engine_current_name(review->engine, review->history->machine, triage->test));
        if ((named || lnt_pattern_matches(triage->test, entry->test)) &&
            lnt_pattern_matches(triage->metric, entry->metric ? entry->metric : ""))
            return triage;
    }
    return NULL;
}

LntEntry lnt_review_entry(const LntReview *review, const LntFinding *finding)
{
    LntEntry entry = lnt_entry_new(finding, review->history, review->engine->settings);
    LntVerdict verdict = finding->verdict;
    if (lnt_verdict_is_of_values(verdict) && is_wrong_counter(review, entry.metric)) {
        entry.finding.verdict = LNT_VERDICT_SUSPECT;
        entry.finding.flags |= LNT_FLAG_WRONG_COUNTER;
    }
    if (verdict == LNT_VERDICT_REGRESSED)
        entry.triage = find_accept(review, &entry);
    if (!entry.triage && verdict != LNT_VERDICT_UNCHANGED)
        entry.triage = find_mute(review, &entry);
    return entry;
}

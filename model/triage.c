#include "model/triage.h"

#include <math.h>
#include <string.h>

#include "model/settings.h"

struct LntTriageIndex {
    GArray *decisions;    /* LntDecision */
    GHashTable *names;    /* a test's former name -> its current one */
    GHashTable *accepts;  /* a test's current name -> GArray of LntDecision */
    GArray *mutes;        /* the LntDecision of the mutes that have not expired */
    GHashTable *restarts; /* position -> GArray of LntId, rising */
};

void lnt_triage_free(LntTriage *triage)
{
    if (!triage)
        return;
    g_free(triage->machine);
    g_free(triage->test);
    g_free(triage->metric);
    g_free(triage->revision);
    g_free(triage->new_name);
    g_free(triage->note);
    g_free(triage->url);
    g_free(triage->after);
    g_free(triage);
}

bool lnt_triage_applies(const LntTriage *triage, const char *machine)
{
    return !triage->machine || g_str_equal(triage->machine, machine);
}

const char *lnt_triage_kind_name(LntTriageKind kind)
{
    static const char *const names[LNT_TRIAGE_KINDS] = {"accept", "mute", "rename", "restart",
                                                        "drop"};
    return names[kind];
}

/* Renames take effect in the order in which they were made, so each one also moves the names that
 * earlier ones led to its test. */
static void add_rename(GHashTable *names, const LntTriage *rename)
{
    GHashTableIter iterator;
    gpointer current = NULL;
    g_hash_table_iter_init(&iterator, names);
    while (g_hash_table_iter_next(&iterator, NULL, &current)) {
        if (g_str_equal(current, rename->test))
            g_hash_table_iter_replace(&iterator, rename->new_name);
    }
    if (!g_hash_table_contains(names, rename->test))
        g_hash_table_insert(names, rename->test, rename->new_name);
}

static bool rename_tests(LntHistory *history, GError **error)
{
    GHashTable *names = history->triage->names;
    if (g_hash_table_size(names) == 0)
        return lnt_history_use_base_units(history, error);
    g_autoptr(GError) clash = NULL;
    return lnt_history_rename(history, names, &clash) ||
           lnt_fail(error,
                    "a rename joins tests that cannot be one on machine '%s': %.*s" LNT_HINT
                    "'lnt-analyze triage' lists the stored renames, and 'triage undo' removes one",
                    history->machine, (int)strcspn(clash->message, "\n"), clash->message);
}

static void sort_ids(G_GNUC_UNUSED gpointer key, gpointer ids, G_GNUC_UNUSED gpointer data)
{
    g_array_sort(ids, lnt_id_compare);
}

/* `metric` is NULL for all metrics of the test. */
static void add_restart(const LntHistory *history, const char *name, const char *metric,
                        LntPosition position)
{
    LntId test = lnt_catalog_find_test(history->catalog, name);
    if (test == LNT_NO_ID)
        return;
    GArray *restarted = lnt_array_in(history->triage->restarts, GUINT_TO_POINTER(position), LntId);
    for (LntId id = lnt_catalog_series_of(history->catalog, test); id != LNT_NO_ID;) {
        const LntSeries *series = lnt_catalog_series(history->catalog, id);
        if (!metric || g_str_equal(metric, series->metric))
            g_array_append_val(restarted, id);
        id = series->sibling;
    }
}

static void add_decision(const LntHistory *history, const LntTriage *stored, gint64 now)
{
    LntTriageIndex *index = history->triage;
    LntDecision decision = {stored,
                            stored->test ? lnt_triage_current_name(history, stored->test) : NULL,
                            lnt_history_find_kept(history, stored->revision)};
    bool placed = decision.position != LNT_NO_POSITION;
    g_array_append_val(index->decisions, decision);
    if (stored->kind == LNT_TRIAGE_ACCEPT && placed)
        g_array_append_val(lnt_array_in(index->accepts, decision.test, LntDecision), decision);
    if (stored->kind == LNT_TRIAGE_MUTE && (stored->until == LNT_NO_TIME || now < stored->until))
        g_array_append_val(index->mutes, decision);
    if (stored->kind == LNT_TRIAGE_RESTART && placed)
        add_restart(history, decision.test, stored->metric, decision.position);
}

/* A test whose file states another version than it last did is another benchmark from there on. */
static void restart_at_new_versions(const LntHistory *history)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(LntFacts) previous = {0};
    for (LntPosition position = 0; position < history->runs->len; position++) {
        g_auto(LntFacts) facts = lnt_history_facts(history, position, position);
        if (!facts.versions || facts.versions == previous.versions)
            continue;
        GHashTableIter iterator;
        gpointer submitted = NULL, version = NULL;
        g_hash_table_iter_init(&iterator, facts.versions);
        while (g_hash_table_iter_next(&iterator, &submitted, &version)) {
            const char *test = lnt_triage_current_name(history, submitted);
            const char *last = g_hash_table_lookup(known, submitted);
            if (last && g_str_equal(last, version))
                continue;
            if (last)
                add_restart(history, test, NULL, position);
            g_hash_table_insert(known, g_strdup(submitted), g_strdup(version));
        }
        lnt_facts_clear(&previous);
        previous = lnt_facts_ref(facts);
    }
}

/* An index with the renames, and no decisions yet. */
static void begin_index(LntHistory *history, const GPtrArray *triage)
{
    const GDestroyNotify free_list = (GDestroyNotify)g_array_unref;
    lnt_triage_index_free(history->triage);
    history->triage = g_new(LntTriageIndex, 1);
    *history->triage = (LntTriageIndex){
        .decisions = lnt_array_new(LntDecision),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .accepts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list),
        .mutes = lnt_array_new(LntDecision),
        .restarts = g_hash_table_new_full(NULL, NULL, NULL, free_list),
    };
    LNT_FOR_EACH_POINTER (const LntTriage, stored, triage) {
        if (stored->kind == LNT_TRIAGE_RENAME && lnt_triage_applies(stored, history->machine))
            add_rename(history->triage->names, stored);
    }
}

static void add_decisions(LntHistory *history, const GPtrArray *triage, gint64 now)
{
    LNT_FOR_EACH_POINTER (const LntTriage, stored, triage) {
        if (lnt_triage_applies(stored, history->machine))
            add_decision(history, stored, now);
    }
    restart_at_new_versions(history);
    g_hash_table_foreach(history->triage->restarts, sort_ids, NULL);
}

bool lnt_triage_apply(LntHistory *history, const GPtrArray *triage, gint64 now, GError **error)
{
    begin_index(history, triage);
    if (!rename_tests(history, error))
        return false;
    add_decisions(history, triage, now);
    return true;
}

void lnt_triage_index(LntHistory *history, const GPtrArray *triage, gint64 now)
{
    begin_index(history, triage);
    add_decisions(history, triage, now);
}

void lnt_triage_index_free(LntTriageIndex *index)
{
    if (!index)
        return;
    g_array_unref(index->decisions);
    g_hash_table_unref(index->names);
    g_hash_table_unref(index->accepts);
    g_array_unref(index->mutes);
    g_hash_table_unref(index->restarts);
    g_free(index);
}

const GArray *lnt_triage_decisions(const LntHistory *history)
{
    return history->triage->decisions;
}

const char *lnt_triage_current_name(const LntHistory *history, const char *test)
{
    const char *current = g_hash_table_lookup(history->triage->names, test);
    return current ? current : test;
}

LntId lnt_triage_find_series(const LntHistory *history, const char *test, const char *metric)
{
    LntId id = lnt_catalog_find_test(history->catalog, lnt_triage_current_name(history, test));
    return lnt_catalog_find_series(history->catalog, id, metric);
}

const GArray *lnt_triage_restarts(const LntHistory *history, LntPosition position)
{
    return g_hash_table_lookup(history->triage->restarts, GUINT_TO_POINTER(position));
}

bool lnt_triage_is_restart(const LntHistory *history, LntId series, LntPosition position)
{
    const GArray *restarted = lnt_triage_restarts(history, position);
    return restarted && g_array_binary_search((GArray *)restarted, &series, lnt_id_compare, NULL);
}

const LntTriage *lnt_triage_mute(const LntHistory *history, const char *test, const char *metric)
{
    for (guint i = history->triage->mutes->len; i-- > 0;) {
        LntDecision mute = g_array_index(history->triage->mutes, LntDecision, i);
        if ((g_str_equal(mute.test, test) || lnt_pattern_matches(mute.stored->test, test)) &&
            lnt_pattern_matches(mute.stored->metric, metric ? metric : ""))
            return mute.stored;
    }
    return NULL;
}

bool lnt_triage_is_retired(const LntHistory *history)
{
    LNT_FOR_EACH (const LntDecision, mute, history->triage->mutes) {
        const LntTriage *stored = mute->stored;
        if (g_strcmp0(stored->machine, history->machine) == 0 && g_str_equal(stored->test, "*") &&
            lnt_pattern_matches(stored->metric, ""))
            return true;
    }
    return false;
}

static bool is_accepted(const LntHistory *history, const LntDecision *accept,
                        const LntFinding *finding, const LntTraits *traits)
{
    /* A late import can put off the run that raises a regression by about this much. */
    enum { DELAY_RUNS = 3 };
    double level = accept->stored->level;
    LntPosition after = lnt_history_find_kept(history, accept->stored->after);
    if (finding->since > accept->position || (after != LNT_NO_POSITION && finding->since <= after))
        return false;
    if (isnan(level))
        return finding->raised <= accept->position + DELAY_RUNS;
    /* More samples move the estimate of the same regression, but only within its interval, and not
     * by a third of its size. */
    const LntFigures *figures = &finding->figures;
    double interval = fabs((figures->change_high - figures->change_low) * figures->before);
    double slack = fmin(fmax(interval, traits->min_change * fabs(level)),
                        fabs(figures->after - figures->before) / 3);
    return (traits->higher_is_better ? level - figures->after : figures->after - level) <= slack;
}

const LntTriage *lnt_triage_covering(const LntHistory *history, const LntFinding *finding,
                                     const char *test, const char *metric, const LntTraits *traits)
{
    const GArray *accepts = finding->verdict == LNT_VERDICT_REGRESSED
                                ? g_hash_table_lookup(history->triage->accepts, test)
                                : NULL;
    for (guint i = accepts ? accepts->len : 0; i-- > 0;) {
        LntDecision accept = g_array_index(accepts, LntDecision, i);
        if (is_accepted(history, &accept, finding, traits) &&
            (!accept.stored->metric || g_strcmp0(accept.stored->metric, metric) == 0))
            return accept.stored;
    }
    return lnt_triage_mute(history, test, metric);
}

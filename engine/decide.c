#include "engine/decide.h"

#include <string.h>

#include "engine/section.h"

typedef struct {
    const LntEngine *engine;
    const LntTriage *wish;
    GPtrArray *histories;
    GHashTable *tests; /* the names that the wish means, on any of the machines */
    GPtrArray *decided;
} Deciding;

static void add(const Deciding *deciding, const char *machine, const char *test, const char *metric,
                const char *revision)
{
    const LntTriage *wish = deciding->wish;
    LntTriage *triage = g_new(LntTriage, 1);
    *triage = (LntTriage){
        .kind = wish->kind,
        .time = deciding->engine->now,
        .until = wish->until,
        .machine = g_strdup(machine),
        .test = g_strdup(test),
        .metric = g_strdup(metric),
        .revision = g_strdup(revision),
        .new_name = g_strdup(wish->new_name),
        .note = g_strdup(wish->note),
        .url = g_strdup(wish->url),
    };
    g_ptr_array_add(deciding->decided, triage);
}

/* Whether the wish's test stands for all that it matches. */
static bool is_pattern(const Deciding *deciding)
{
    const char *name = deciding->wish->test;
    return strpbrk(name, "*?") && !g_hash_table_contains(deciding->tests, name);
}

/* The first of the tests by name. */
static const char *first_test(const Deciding *deciding)
{
    g_autoptr(GList) names = g_hash_table_get_keys(deciding->tests);
    const char *first = names->data;
    for (const GList *name = names; name; name = name->next)
        first = strcmp(name->data, first) < 0 ? name->data : first;
    return first;
}

/* An exact name on one machine is never taken for a part of a name on another. */
static bool find_tests(const Deciding *deciding, GError **error)
{
    char *name = deciding->wish->test;
    GHashTable *tests = deciding->tests;
    for (guint i = 0; *name && i < deciding->histories->len; i++) {
        const LntHistory *history = deciding->histories->pdata[i];
        g_autoptr(GArray) ids = lnt_tests_named(history, name, NULL);
        for (guint j = 0; ids && j < ids->len; j++)
            g_hash_table_add(
                tests, (char *)lnt_catalog_test(history->catalog, g_array_index(ids, LntId, j)));
    }
    if (g_hash_table_contains(tests, name) || g_str_equal(name, LNT_TOTAL_TEST)) {
        g_hash_table_remove_all(tests);
        g_hash_table_add(tests, name);
    } else if (is_pattern(deciding) && lnt_pattern_matches(name, LNT_TOTAL_TEST)) {
        g_hash_table_add(tests, LNT_TOTAL_TEST);
    }
    guint count = g_hash_table_size(tests);
    if (count == 0)
        return lnt_fail(error,
                        "there is no test '%s'" LNT_HINT
                        "give a part of its name, or a pattern with * and ?",
                        name);
    if (count > 1 && (!is_pattern(deciding) || deciding->wish->kind == LNT_TRIAGE_RENAME))
        return lnt_fail(error, "'%s' could be any of %u tests, such as '%s'" LNT_HINT "%s", name,
                        count, first_test(deciding),
                        deciding->wish->kind == LNT_TRIAGE_RENAME
                            ? "give its whole name"
                            : "give its whole name, or a pattern with * to mean them all");
    return true;
}

/* Whether the machine has one of the tests, with the wish's metric if it names one. */
static bool has_series(const Deciding *deciding, const LntHistory *history)
{
    bool any_total = g_hash_table_contains(deciding->tests, LNT_TOTAL_TEST);
    for (LntId id = 0; id < lnt_catalog_n_series(history->catalog); id++) {
        const LntSeries *series = lnt_catalog_series(history->catalog, id);
        const char *test = lnt_catalog_test(history->catalog, series->test);
        if ((any_total || g_hash_table_contains(deciding->tests, test)) &&
            g_str_equal(deciding->wish->metric, series->metric))
            return true;
    }
    return false;
}

static bool check_metric(const Deciding *deciding, GError **error)
{
    bool found = !deciding->wish->metric;
    for (guint i = 0; !found && i < deciding->histories->len; i++)
        found = has_series(deciding, deciding->histories->pdata[i]);
    return found ||
           lnt_fail(error, "'%s' has no metric '%s'", deciding->wish->test, deciding->wish->metric);
}

static LntPosition position_in(const Deciding *deciding, const LntHistory *history, GError **error)
{
    const char *revision = deciding->wish->revision;
    return revision ? lnt_history_resolve(history, revision, error) : history->runs->len - 1;
}

/* Leaves the machines that have the wish's revision. */
static bool select_machines(const Deciding *deciding, GError **error)
{
    GPtrArray *histories = deciding->histories;
    if (histories->len == 0)
        return lnt_fail(error, LNT_NO_RUNS);
    for (guint i = histories->len; i-- > 0;) {
        if (position_in(deciding, histories->pdata[i], histories->len == 1 ? error : NULL) ==
            LNT_NO_POSITION)
            g_ptr_array_remove_index(histories, i);
    }
    return histories->len > 0;
}

static bool is_acceptable(const Deciding *deciding, const LntEntry *entry, LntPosition latest)
{
    const char *metric = deciding->wish->metric;
    /* Accepting a test again replaces its note, which a pattern should not do in passing. */
    bool accepted = entry->triage && entry->triage->kind == LNT_TRIAGE_ACCEPT;
    return entry->finding.verdict == LNT_VERDICT_REGRESSED && entry->finding.since <= latest &&
           g_hash_table_contains(deciding->tests, entry->test) &&
           (!metric || g_strcmp0(metric, entry->metric) == 0) &&
           !(accepted && is_pattern(deciding));
}

static bool accept_on(const Deciding *deciding, LntHistory *history, GError **error)
{
    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_RUN, deciding->engine->settings);
    report->all = true;
    LntRequest newest = {.first = history->runs->len - 1, .last = history->runs->len - 1};
    const LntSection *section = lnt_section_build(deciding->engine, report, history, newest, error);
    if (!section)
        return false;
    LntPosition latest = position_in(deciding, history, NULL);
    const GArray *lists[] = {section->entries, section->open, section->triaged};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            const LntEntry *entry = &g_array_index(lists[list], LntEntry, i);
            if (is_acceptable(deciding, entry, latest))
                add(deciding, history->machine, entry->test, entry->metric, entry->revision);
        }
    }
    return true;
}

static bool decide_accept(const Deciding *deciding, GError **error)
{
    for (guint i = 0; i < deciding->histories->len; i++) {
        if (!accept_on(deciding, deciding->histories->pdata[i], error))
            return false;
    }
    return deciding->decided->len > 0 ||
           lnt_fail(error,
                    "'%s' has no open regression to accept" LNT_HINT
                    "'report --all' lists them; 'triage mute' silences other findings",
                    deciding->wish->test);
}

static bool decide_mute(const Deciding *deciding, G_GNUC_UNUSED GError **error)
{
    const LntTriage *wish = deciding->wish;
    add(deciding, wish->machine, is_pattern(deciding) ? wish->test : first_test(deciding),
        wish->metric, NULL);
    return true;
}

/* Two tests that were measured side by side are not one, and their samples must not be pooled. */
static bool check_apart(const LntHistory *history, const char *old_name, const char *new_name,
                        GError **error)
{
    LntId old_id = lnt_catalog_find_test(history->catalog, old_name);
    LntId new_id = lnt_catalog_find_test(history->catalog, new_name);
    for (LntPosition at = history->runs->len; old_id != LNT_NO_ID && new_id != LNT_NO_ID && at--;) {
        g_autoptr(LntResults) results = lnt_history_load(history, at, error);
        if (!results)
            return false;
        if (lnt_results_outcome(results, old_id) && lnt_results_outcome(results, new_id))
            return lnt_fail(error,
                            "'%s' and '%s' are both in the run at %s of '%s', so they are not one "
                            "test" LNT_HINT "if that run is a mistake, 'triage drop' it first",
                            old_name, new_name, lnt_history_revision(history, at),
                            history->machine);
    }
    return true;
}

/* Results that arrive under the former name of another test would count as that test's. */
static bool check_unused(const LntEngine *engine, const LntHistory *history, const char *old_name,
                         const char *new_name, GError **error)
{
    const char *holder = lnt_engine_current_name(engine, history->machine, new_name);
    return g_str_equal(holder, new_name) || g_str_equal(holder, old_name) ||
           lnt_fail(error,
                    "'%s' is the former name of '%s'" LNT_HINT
                    "choose another name, or undo that rename first",
                    new_name, holder);
}

static bool decide_rename(const Deciding *deciding, GError **error)
{
    const char *old_name = first_test(deciding), *new_name = deciding->wish->new_name;
    if (!*new_name || g_str_equal(old_name, new_name) || g_str_equal(old_name, LNT_TOTAL_TEST) ||
        g_str_equal(new_name, LNT_TOTAL_TEST))
        return lnt_fail(error, "'%s' cannot be renamed to '%s'", old_name, new_name);
    for (guint i = 0; i < deciding->histories->len; i++) {
        if (!check_apart(deciding->histories->pdata[i], old_name, new_name, error) ||
            !check_unused(deciding->engine, deciding->histories->pdata[i], old_name, new_name,
                          error))
            return false;
    }
    add(deciding, deciding->wish->machine, old_name, NULL, NULL);

    /* Tried out first: once stored, a clash of units would stop every report. */
    LntEngine trial = *deciding->engine;
    g_autoptr(GPtrArray) renames = g_ptr_array_new();
    trial.renames = renames;
    g_ptr_array_extend(renames, deciding->engine->renames, NULL, NULL);
    g_ptr_array_extend(renames, deciding->decided, NULL, NULL);
    g_autoptr(GPtrArray) renamed = lnt_engine_histories(&trial, deciding->wish->machine, error);
    return renamed;
}

static bool decide_restart(const Deciding *deciding, GError **error)
{
    for (guint i = 0; i < deciding->histories->len; i++) {
        const LntHistory *history = deciding->histories->pdata[i];
        const char *revision = lnt_history_revision(history, position_in(deciding, history, NULL));
        for (LntId id = 0; id < lnt_catalog_n_tests(history->catalog); id++) {
            const char *test = lnt_catalog_test(history->catalog, id);
            if (g_hash_table_contains(deciding->tests, test))
                add(deciding, history->machine, test, deciding->wish->metric, revision);
        }
    }
    return deciding->decided->len > 0 ||
           lnt_fail(error, "'%s' is computed from the tests" LNT_HINT "restart them instead",
                    deciding->wish->test);
}

static bool decide_drop(const Deciding *deciding, GError **error)
{
    const LntHistory *history = deciding->histories->pdata[0];
    if (deciding->histories->len > 1)
        return lnt_fail(error,
                        "%u machines have a run at '%s'" LNT_HINT "give --machine, such as '%s'",
                        deciding->histories->len, deciding->wish->revision, history->machine);
    add(deciding, history->machine, NULL, NULL,
        lnt_history_revision(history, position_in(deciding, history, NULL)));
    return true;
}

GPtrArray *lnt_triage_from_wish(const LntEngine *engine, const LntTriage *wish, GError **error)
{
    static bool (*const deciders[LNT_TRIAGE_KINDS])(const Deciding *, GError **) = {
        [LNT_TRIAGE_ACCEPT] = decide_accept, [LNT_TRIAGE_MUTE] = decide_mute,
        [LNT_TRIAGE_RENAME] = decide_rename, [LNT_TRIAGE_RESTART] = decide_restart,
        [LNT_TRIAGE_DROP] = decide_drop,
    };
    g_autoptr(GPtrArray) histories = lnt_engine_histories(engine, wish->machine, error);
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) decided = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_triage_free);
    Deciding deciding = {engine, wish, histories, tests, decided};
    bool valid = histories && select_machines(&deciding, error) &&
                 (!wish->test || (find_tests(&deciding, error) && check_metric(&deciding, error)));
    return valid && deciders[wish->kind](&deciding, error) ? g_steal_pointer(&decided) : NULL;
}

static void add_drops(GPtrArray *drops, const GPtrArray *stored, const char *machine,
                      const char *revision)
{
    for (guint i = 0; revision && i < stored->len; i++) {
        LntTriage *triage = stored->pdata[i];
        if (triage->kind == LNT_TRIAGE_DROP && lnt_triage_applies(triage, machine) &&
            g_str_equal(triage->revision, revision))
            g_ptr_array_add(drops, triage);
    }
}

GPtrArray *lnt_drops_of(const LntEngine *engine, const char *machine, const char *revision,
                        GError **error)
{
    /* Only a history that still has the run can tell what an abbreviation means. */
    LntEngine untriaged = *engine;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    untriaged.triage = none;
    g_autoptr(GPtrArray) histories = lnt_engine_histories(&untriaged, machine, error);
    if (!histories)
        return NULL;
    g_autoptr(GPtrArray) drops = g_ptr_array_new();
    for (guint i = 0; i < histories->len; i++) {
        const LntHistory *history = histories->pdata[i];
        guint of_others = drops->len;
        add_drops(drops, engine->triage, history->machine,
                  lnt_history_revision(history, lnt_history_resolve(history, revision, NULL)));
        if (of_others > 0 && drops->len > of_others)
            return lnt_fail_null(error,
                                 "several machines have a dropped run at '%s'" LNT_HINT
                                 "give --machine, such as '%s'",
                                 revision, history->machine);
    }
    if (drops->len == 0)
        return lnt_fail_null(
            error, "no run at '%s' is dropped" LNT_HINT "'lnt-analyze triage' lists those that are",
            revision);
    return g_steal_pointer(&drops);
}

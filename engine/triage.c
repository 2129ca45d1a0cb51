#include "engine/triage.h"

#include <math.h>
#include <string.h>

#include "engine/analysis.h"
#include "engine/incident.h"
#include "engine/section.h"

typedef struct {
    const LntEngine *engine;
    const LntTriage *request;
    GPtrArray *histories;
    GHashTable *tests; /* the names that the request means, on any of the machines */
    GPtrArray *decisions;
} Context;

static LntTriage *add(const Context *context, const char *machine, const char *test,
                      const char *metric, const char *revision)
{
    const LntTriage *request = context->request;
    LntTriage *triage = g_new(LntTriage, 1);
    *triage = (LntTriage){
        .kind = request->kind,
        .time = context->engine->now,
        .until = request->until,
        .machine = g_strdup(machine),
        .test = g_strdup(test),
        .metric = g_strdup(metric),
        .revision = g_strdup(revision),
        .new_name = g_strdup(request->new_name),
        .note = g_strdup(request->note),
        .url = g_strdup(request->url),
        .level = NAN,
    };
    g_ptr_array_add(context->decisions, triage);
    return triage;
}

/* Whether the request's test stands for all that it matches. */
static bool is_pattern(const Context *context)
{
    const char *name = context->request->test;
    return strpbrk(name, "*?") && !g_hash_table_contains(context->tests, name);
}

/* The first of the tests by name. */
static const char *first_test(const Context *context)
{
    g_autoptr(GList) names = g_hash_table_get_keys(context->tests);
    const char *first = names->data;
    for (const GList *name = names; name; name = name->next)
        first = strcmp(name->data, first) < 0 ? name->data : first;
    return first;
}

/* An exact name on one machine is never taken for a part of a name on another. */
static bool find_tests(const Context *context, GError **error)
{
    char *name = context->request->test;
    GHashTable *tests = context->tests;
    for (guint i = 0; *name && i < context->histories->len; i++) {
        const LntHistory *history = context->histories->pdata[i];
        g_autoptr(GArray) ids = lnt_history_match_tests(history, name, NULL);
        for (guint j = 0; ids && j < ids->len; j++)
            g_hash_table_add(
                tests, (char *)lnt_catalog_test(history->catalog, g_array_index(ids, LntId, j)));
    }
    if (g_hash_table_contains(tests, name) || g_str_equal(name, LNT_TOTAL_TEST)) {
        g_hash_table_remove_all(tests);
        g_hash_table_add(tests, name);
    } else if (is_pattern(context) && lnt_pattern_matches(name, LNT_TOTAL_TEST)) {
        g_hash_table_add(tests, LNT_TOTAL_TEST);
    }
    guint count = g_hash_table_size(tests);
    if (count == 0)
        return lnt_fail(error,
                        "there is no test '%s'" LNT_HINT
                        "give a part of its name, or a pattern with * and ?",
                        name);
    if (count > 1 && (!is_pattern(context) || context->request->kind == LNT_TRIAGE_RENAME))
        return lnt_fail(error, "'%s' could be any of %u tests, such as '%s'" LNT_HINT "%s", name,
                        count, first_test(context),
                        context->request->kind == LNT_TRIAGE_RENAME
                            ? "give its whole name"
                            : "give its whole name, or a pattern with * to mean them all");
    return true;
}

/* Whether the machine has one of the tests, with the request's metric if it names one. */
static bool has_series(const Context *context, const LntHistory *history)
{
    bool any_total = g_hash_table_contains(context->tests, LNT_TOTAL_TEST);
    for (LntId id = 0; id < lnt_catalog_n_series(history->catalog); id++) {
        const LntSeries *series = lnt_catalog_series(history->catalog, id);
        const char *test = lnt_catalog_test(history->catalog, series->test);
        if ((any_total || g_hash_table_contains(context->tests, test)) &&
            g_str_equal(context->request->metric, series->metric))
            return true;
    }
    return false;
}

static bool check_metric(const Context *context, GError **error)
{
    bool found = !context->request->metric;
    for (guint i = 0; !found && i < context->histories->len; i++)
        found = has_series(context, context->histories->pdata[i]);
    return found || lnt_fail(error, "'%s' has no metric '%s'", context->request->test,
                             context->request->metric);
}

static LntPosition position_in(const Context *context, const LntHistory *history)
{
    return lnt_history_resolve(history, context->request->revision, NULL);
}

static bool is_acceptable(const Context *context, const LntEntry *entry, LntPosition latest)
{
    const char *metric = context->request->metric;
    /* Accepting a test again replaces its note, which a pattern should not do in passing. */
    bool accepted = entry->triage && entry->triage->kind == LNT_TRIAGE_ACCEPT;
    return entry->finding.verdict == LNT_VERDICT_REGRESSED && entry->finding.since <= latest &&
           g_hash_table_contains(context->tests, entry->test) &&
           (!metric || g_strcmp0(metric, entry->metric) == 0) && !(accepted && is_pattern(context));
}

/* The worst value of a regression, which may since have been partly fixed. */
static double worst_level(const LntEntry *regression, const GArray *raised)
{
    const LntFinding *finding = &regression->finding;
    double level = finding->figures.after;
    LNT_FOR_EACH (const LntEntry, entry, raised) {
        const LntFinding *other = &entry->finding;
        if (other->verdict == finding->verdict && other->test == finding->test &&
            other->since == finding->since && entry->metric == regression->metric)
            level = (entry->traits.higher_is_better ? fmin : fmax)(level, other->figures.after);
    }
    return level;
}

/* A branch shares the findings of the main line up to its fork. */
static bool is_accepted_already(const Context *context, const char *machine, const LntEntry *entry)
{
    LNT_FOR_EACH_POINTER (const LntTriage, accept, context->decisions) {
        if (g_str_equal(accept->machine, machine) && g_str_equal(accept->test, entry->test) &&
            g_strcmp0(accept->metric, entry->metric) == 0 &&
            g_str_equal(accept->revision, entry->revision))
            return true;
    }
    return false;
}

static bool accept_on(const Context *context, LntHistory *history, GError **error)
{
    LntRunRange range = {.first_total = LNT_NO_POSITION, .last = history->runs->len - 1};
    g_autoptr(LntAnalysis) analysis = lnt_analysis_new(context->engine, history, range, error);
    if (!analysis)
        return false;
    LntPosition latest = position_in(context, history);
    lnt_entries_rank(analysis->raised, 0);
    lnt_entries_rank(analysis->triaged, 0);
    const GArray *lists[] = {analysis->raised, analysis->open, analysis->triaged};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        LNT_FOR_EACH (const LntEntry, entry, lists[list]) {
            /* The newest run's regressions come from the first list, and older ones from the rest.
             */
            bool is_newest = entry->finding.raised == analysis->last;
            if (is_newest != (list == 0) || !is_acceptable(context, entry, latest) ||
                is_accepted_already(context, history->machine, entry))
                continue;
            LntTriage *accept =
                add(context, history->machine, entry->test, entry->metric, entry->revision);
            accept->level = worst_level(entry, analysis->raised);
        }
    }
    return true;
}

static bool request_accept(const Context *context, GError **error)
{
    LNT_FOR_EACH_POINTER (LntHistory, history, context->histories) {
        if (!accept_on(context, history, error))
            return false;
    }
    return context->decisions->len > 0 ||
           lnt_fail(error,
                    "'%s' has no open regression to accept" LNT_HINT
                    "'report --all' lists them; 'triage mute' silences other findings",
                    context->request->test);
}

/* The start of the newest regression of the same series that began before this one; or NULL. */
static const char *previous_regression(const LntEntry *regression, const GArray *raised)
{
    const LntFinding *finding = &regression->finding;
    const LntEntry *previous = NULL;
    LNT_FOR_EACH (const LntEntry, entry, raised) {
        const LntFinding *other = &entry->finding;
        if (other->verdict == finding->verdict && other->test == finding->test &&
            entry->metric == regression->metric && other->since < finding->since &&
            (!previous || other->since > previous->finding.since))
            previous = entry;
    }
    return previous ? previous->since : NULL;
}

static void accept_member(const Context *context, const LntMember *member)
{
    const LntTriage *request = context->request;
    const LntEntry *entry = member->entry;
    const char *machine = entry->history->machine;
    if (entry->finding.verdict != LNT_VERDICT_REGRESSED || member->listing == LNT_LISTED_NOWHERE ||
        (request->machine && !g_str_equal(request->machine, machine)) ||
        (request->metric && !g_str_equal(request->metric, entry->metric)))
        return;
    LntTriage *accept = add(context, machine, entry->test, entry->metric, entry->revision);
    accept->level = worst_level(entry, member->section->all_raised);
    accept->after = g_strdup(previous_regression(entry, member->section->all_raised));
}

static char *incident_id(const LntEntry *entry)
{
    return g_strdup(entry->incident ? entry->incident->id : NULL);
}

/* Accepts the findings to which `id_of` gives the request's id, and returns whether there are any.
 */
static bool accept_called(const Context *context, const LntReport *report,
                          char *(*id_of)(const LntEntry *))
{
    bool found = false;
    LNT_FOR_EACH_POINTER (const LntIncident, incident, report->incidents) {
        LNT_FOR_EACH (const LntMember, member, incident->members) {
            g_autofree char *id = id_of(member->entry);
            if (g_strcmp0(id, context->request->test) == 0) {
                accept_member(context, member);
                found = true;
            }
        }
    }
    return found;
}

/* An incident is found among all machines, since together they give it its id. */
static bool accept_id(const Context *context, GError **error)
{
    const LntEngine *engine = context->engine;
    const char *id = context->request->test;
    if (context->request->revision)
        return lnt_fail(error, "an id takes no --revision");
    g_autoptr(GPtrArray) lines =
        lnt_engine_histories(engine, &(LntSource){.lines = LNT_MAIN_AND_NEW_LINES}, error);
    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_RUN, engine->settings, true);
    for (guint i = 0; lines && i < lines->len; i++) {
        LntHistory *line = lines->pdata[i];
        LntRequest request = {
            .first = line->runs->len - 1, .last = line->runs->len - 1, .window = 1};
        if (!lnt_section_of_runs(engine, report, line, request, error))
            return false;
    }
    if (!lines || !lnt_report_find_incidents(report, error))
        return false;
    bool found = accept_called(context, report, lnt_entry_id) ||
                 accept_called(context, report, incident_id) ||
                 accept_called(context, report, lnt_entry_range_id);
    return context->decisions->len > 0 ||
           lnt_fail(error,
                    found ? "'%s' has no open regression to accept" LNT_HINT
                            "'triage mute' silences a test's other findings"
                          : "nothing that is still open has the id '%s'" LNT_HINT
                            "'report --all' lists what is",
                    id);
}

static bool request_mute(const Context *context, G_GNUC_UNUSED GError **error)
{
    const LntTriage *request = context->request;
    add(context, request->machine, is_pattern(context) ? request->test : first_test(context),
        request->metric, NULL);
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
static bool check_unused(const LntHistory *history, const char *old_name, const char *new_name,
                         GError **error)
{
    const char *holder = lnt_triage_current_name(history, new_name);
    return g_str_equal(holder, new_name) || g_str_equal(holder, old_name) ||
           lnt_fail(error,
                    "'%s' is the former name of '%s'" LNT_HINT
                    "choose another name, or undo that rename first",
                    new_name, holder);
}

static bool request_rename(const Context *context, GError **error)
{
    const char *old_name = first_test(context), *new_name = context->request->new_name;
    if (!*new_name || g_str_equal(old_name, new_name) || g_str_equal(old_name, LNT_TOTAL_TEST) ||
        g_str_equal(new_name, LNT_TOTAL_TEST))
        return lnt_fail(error, "'%s' cannot be renamed to '%s'", old_name, new_name);
    LNT_FOR_EACH_POINTER (LntHistory, history, context->histories) {
        if (!check_apart(history, old_name, new_name, error) ||
            !check_unused(history, old_name, new_name, error))
            return false;
    }
    add(context, context->request->machine, old_name, NULL, NULL);

    /* The rename is tried out first. Once stored, a clash of units would stop every report. */
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, context->engine->triage, NULL, NULL);
    g_ptr_array_extend(all, context->decisions, NULL, NULL);
    LNT_FOR_EACH_POINTER (LntHistory, history, context->histories) {
        if (!lnt_triage_apply(history, all, context->engine->now, error))
            return false;
    }
    return true;
}

static bool request_restart(const Context *context, GError **error)
{
    LNT_FOR_EACH_POINTER (const LntHistory, history, context->histories) {
        const char *revision = lnt_history_revision(history, position_in(context, history));
        for (LntId id = 0; id < lnt_catalog_n_tests(history->catalog); id++) {
            const char *test = lnt_catalog_test(history->catalog, id);
            if (g_hash_table_contains(context->tests, test))
                add(context, history->machine, test, context->request->metric, revision);
        }
    }
    return context->decisions->len > 0 ||
           lnt_fail(error, "'%s' is computed from the tests" LNT_HINT "restart them instead",
                    context->request->test);
}

static bool request_drop(const Context *context, GError **error)
{
    const LntHistory *history = context->histories->pdata[0];
    if (context->histories->len > 1)
        return lnt_fail(error,
                        "%u machines have a run at '%s'" LNT_HINT "give --machine, such as '%s'",
                        context->histories->len, context->request->revision, history->machine);
    add(context, history->machine, NULL, NULL,
        lnt_history_revision(history, position_in(context, history)));
    return true;
}

/* A test may have a name that looks like an id, and then comes first. */
static bool is_id(const Context *context)
{
    const LntTriage *request = context->request;
    return request->kind == LNT_TRIAGE_ACCEPT && lnt_is_short_id(request->test) &&
           !find_tests(context, NULL) && g_hash_table_size(context->tests) == 0;
}

static bool handle_by_name(const Context *context, GError **error)
{
    static bool (*const handlers[LNT_TRIAGE_KINDS])(const Context *, GError **) = {
        [LNT_TRIAGE_ACCEPT] = request_accept, [LNT_TRIAGE_MUTE] = request_mute,
        [LNT_TRIAGE_RENAME] = request_rename, [LNT_TRIAGE_RESTART] = request_restart,
        [LNT_TRIAGE_DROP] = request_drop,
    };
    const LntTriage *request = context->request;
    if (request->kind != LNT_TRIAGE_DROP &&
        !(find_tests(context, error) && check_metric(context, error)))
        return false;
    return handlers[request->kind](context, error);
}

GPtrArray *lnt_triage_from_request(const LntEngine *engine, const LntTriage *request,
                                   GError **error)
{
    LntSource source = {.machine = request->machine, .revision = request->revision};
    /* Whatever `report` shows can be accepted. */
    if (request->kind == LNT_TRIAGE_ACCEPT)
        source.lines = LNT_MAIN_AND_NEW_LINES;
    g_autoptr(GPtrArray) histories = lnt_engine_histories(engine, &source, error);
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) decisions =
        g_ptr_array_new_with_free_func((GDestroyNotify)lnt_triage_free);
    Context context = {engine, request, histories, tests, decisions};
    bool valid = histories &&
                 (is_id(&context) ? accept_id(&context, error) : handle_by_name(&context, error));
    return valid ? g_steal_pointer(&decisions) : NULL;
}

static void add_drops(GPtrArray *drops, const GPtrArray *stored, const LntHistory *history,
                      LntPosition position)
{
    for (guint i = 0; position != LNT_NO_POSITION && i < stored->len; i++) {
        LntTriage *triage = stored->pdata[i];
        if (triage->kind == LNT_TRIAGE_DROP && lnt_triage_applies(triage, history->machine) &&
            lnt_history_find(history, triage->revision) == position)
            g_ptr_array_add(drops, triage);
    }
}

GPtrArray *lnt_triage_find_drops(const LntEngine *engine, const char *machine, const char *revision,
                                 GError **error)
{
    /* Only a history that still has the run can tell what an abbreviation means. */
    g_autoptr(GPtrArray) histories = lnt_engine_untriaged(engine, machine, error);
    if (!histories)
        return NULL;
    g_autoptr(GPtrArray) drops = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        guint of_others = drops->len;
        add_drops(drops, engine->triage, history, lnt_history_resolve(history, revision, NULL));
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

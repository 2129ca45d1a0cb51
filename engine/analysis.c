#include "engine/analysis.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"
#include "engine/checkpoint.h"
#include "engine/paired_totals.h"
#include "engine/setup.h"
#include "model/parallel.h"
#include "store/store.h"

/* Helpers pay for themselves only on a long way through many series. More than a few would mostly
 * wait, since a quarter of each step is done in order. */
enum { RUNS_FOR_HELPERS = 16, SERIES_FOR_HELPERS = 128, MOST_THREADS = 4 };

/* perf spells one event in several ways: "branches", "branches:u", "cpu_core/branches/u". */
static bool is_event(const char *metric, const char *event)
{
    const char *slash = strchr(metric, '/');
    const char *name = slash ? slash + 1 : metric;
    return g_str_has_prefix(name, event) && strchr(":/", name[strlen(event)]);
}

static bool is_wrong_counter(GStrv wrong_counters, const char *metric)
{
    for (char **event = wrong_counters; metric && *event; event++) {
        if (is_event(metric, *event))
            return true;
    }
    return false;
}

/* The names of the members that follow the finding at `index`, or NULL if none does. */
static const char *const *list_members(const LntEngine *engine, const LntHistory *history,
                                       const GArray *findings, guint index)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = index + 1; i < findings->len; i++) {
        const LntFinding *member = &g_array_index(findings, LntFinding, i);
        if (!(member->flags & LNT_FLAG_MEMBER))
            break;
        g_ptr_array_add(names, (gpointer)lnt_catalog_test(history->catalog, member->test));
    }
    if (names->len == 0)
        return NULL;
    g_ptr_array_add(names, NULL);
    gpointer *list = g_ptr_array_steal(names, NULL);
    g_ptr_array_add(engine->lists, list);
    return (const char *const *)list;
}

static char *explanation_key(LntPosition since, const char *metric, const char *test)
{
    return g_strdup_printf("%u\n%s\n%s", since, metric, test);
}

static GHashTable *index_explanations(const LntHistory *history)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (LntExplanation, one, history->explanations)
        g_hash_table_insert(index,
                            explanation_key(lnt_history_find(history, one->since), one->metric,
                                            lnt_triage_current_name(history, one->test)),
                            one);
    return index;
}

static const LntExplanation *find_explanation(GHashTable *index, const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    bool failed = verdict == LNT_VERDICT_FAILED;
    if (g_hash_table_size(index) == 0 || !(failed || lnt_verdict_is_of_values(verdict)))
        return NULL;
    g_autofree char *key =
        explanation_key(entry->finding.since, failed ? "" : entry->metric, entry->test);
    return g_hash_table_lookup(index, key);
}

/* The detector groups the findings that began at one run. A group in which bisection has found two
 * culprits did not move together, and is dissolved. */
static void dissolve_mixed_groups(GArray *entries)
{
    g_autoptr(GHashTable) culprits =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); /* "" for several */
    for (int pass = 0; pass < 2; pass++) {
        LNT_FOR_EACH (LntEntry, entry, entries) {
            const char *culprit = lnt_entry_culprit(entry);
            if (!entry->finding.group || (!culprit && g_hash_table_size(culprits) == 0))
                continue;
            g_autofree char *group =
                g_strdup_printf("%u %u", entry->finding.raised, entry->finding.group);
            const char *known = g_hash_table_lookup(culprits, group);
            if (pass == 0 && culprit)
                g_hash_table_insert(culprits, g_steal_pointer(&group),
                                    !known || g_str_equal(known, culprit) ? (char *)culprit : "");
            else if (pass == 1 && known && !*known)
                entry->finding.group = 0;
        }
    }
}

bool lnt_entries_add(GArray *entries, const LntEngine *engine, const LntHistory *history,
                     const GArray *findings, LntPosition first, GError **error)
{
    g_auto(GStrv) wrong_counters =
        engine->store ? lnt_store_wrong_counters(engine->store, history->machine, error)
                      : g_new0(char *, 1);
    g_autoptr(GHashTable) explanations = index_explanations(history);
    for (guint i = 0; wrong_counters && i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        /* A build or a harness is entered only once it has failed, so it is never new. */
        if (finding->raised < first || finding->flags & LNT_FLAG_MEMBER ||
            (finding->verdict == LNT_VERDICT_NEW &&
             lnt_test_is_harness(history->catalog, finding->test)))
            continue;
        LntEntry entry = lnt_entry_new(finding, history, engine->settings);
        if (entry.traits.is_neutral && lnt_verdict_is_of_values(finding->verdict))
            continue;
        if (finding->verdict == LNT_VERDICT_ENVIRONMENT)
            entry.members = list_members(engine, history, findings, i);
        if (finding->verdict == LNT_VERDICT_MISSING &&
            lnt_test_is_harness(history->catalog, finding->test))
            entry.finding.verdict = LNT_VERDICT_FIXED;
        entry.setup_change = lnt_setup_describe_change(engine, history, &entry);
        entry.explanation = find_explanation(explanations, &entry);
        /* The detector compares hashes with the run before, which an experiment may span. */
        if (entry.explanation && entry.explanation->files)
            entry.finding.binary = LNT_BINARY_CHANGED;
        entry.triage =
            lnt_triage_covering(history, finding, entry.test, entry.metric, &entry.traits);
        if (lnt_verdict_is_of_values(finding->verdict) &&
            is_wrong_counter(wrong_counters, entry.metric)) {
            entry.finding.verdict = LNT_VERDICT_SUSPECT;
            entry.finding.flags |= LNT_FLAG_WRONG_COUNTER;
        }
        g_array_append_val(entries, entry);
    }
    dissolve_mixed_groups(entries);
    return wrong_counters;
}

LntId lnt_rerun_series(const LntHistory *history, const LntExperiment *experiment)
{
    bool concluded = experiment->kind != LNT_EXPERIMENT_BISECT && experiment->revision &&
                     experiment->conclusion != LNT_CONCLUSION_OPEN;
    return concluded ? lnt_triage_find_series(history, experiment->test, experiment->metric)
                     : LNT_NO_ID;
}

/* Whether the test was edited between the revisions that a rerun compared, or after them but before
 * the rerun, so that its result is about another benchmark. */
static bool spans_restart(const LntHistory *history, const LntRerunResult *result,
                          LntPosition rerun)
{
    LntPosition first = result->last_good < result->since ? result->last_good + 1 : result->since;
    for (LntPosition position = first; position <= rerun; position++) {
        if (lnt_triage_is_restart(history, result->series, position))
            return true;
    }
    return false;
}

/* Maps a position to a GArray of pointers to the comparisons that found a change in that run. */
static GHashTable *index_changes(const LntHistory *history)
{
    GHashTable *changes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    LNT_FOR_EACH_POINTER (const LntExperiment, one, history->experiments) {
        if (one->kind != LNT_EXPERIMENT_COMPARE || one->conclusion != LNT_CONCLUSION_CHANGED)
            continue;
        LntPosition since = lnt_history_find(history, one->since);
        g_array_append_val(lnt_array_in(changes, GUINT_TO_POINTER(since), gconstpointer), one);
    }
    return changes;
}

/* Whether a run that was filled in between the two sides of a rerun has since been found to have a
 * change of its own. The rerun would count that a second time. */
static bool is_superseded(const LntHistory *history, GHashTable *changes,
                          const LntExperiment *rerun, const LntRerunResult *result)
{
    for (LntPosition between = result->since; between > 0 && --between > result->last_good;) {
        const GArray *found = g_hash_table_lookup(changes, GUINT_TO_POINTER(between));
        for (guint i = 0; found && i < found->len; i++) {
            const LntExperiment *change = g_array_index(found, gconstpointer, i);
            if (change->time > rerun->time && lnt_rerun_series(history, change) == result->series)
                return true;
        }
    }
    return false;
}

/* Maps a position to a GArray of the LntRerunResult from the time when that run was the newest. */
static GHashTable *index_reruns(const LntHistory *history)
{
    GHashTable *reruns = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) changes = index_changes(history);
    LNT_FOR_EACH_POINTER (const LntExperiment, experiment, history->experiments) {
        LntRerunResult result = {
            .series = lnt_rerun_series(history, experiment),
            .since = lnt_history_find(history, experiment->since),
            .last_good = lnt_history_find(history, experiment->last_good),
            .changed = experiment->conclusion == LNT_CONCLUSION_CHANGED,
            .is_fix = experiment->kind == LNT_EXPERIMENT_RECHECK,
            .figures = experiment->figures,
        };
        result.is_bound = experiment->kind == LNT_EXPERIMENT_COMPARE &&
                          experiment->conclusion == LNT_CONCLUSION_OPEN &&
                          isfinite(experiment->figures.change_high);
        if (result.is_bound)
            result.series = lnt_triage_find_series(history, experiment->test, experiment->metric);
        if (result.is_fix && result.changed) /* the regression stands as it is */
            continue;
        /* A rerun of a run that has been dropped says nothing. */
        LntPosition position = lnt_history_find(history, experiment->revision);
        if (position == LNT_NO_POSITION || result.series == LNT_NO_ID || result.since > position ||
            spans_restart(history, &result, position) ||
            (!result.is_fix && is_superseded(history, changes, experiment, &result)))
            continue;
        g_array_append_val(lnt_array_in(reruns, GUINT_TO_POINTER(position), LntRerunResult),
                           result);
    }
    return reruns;
}

/* The step borrows from all of the arguments. */
static LntStep step_at(const LntHistory *history, LntPosition position, const LntResults *results,
                       GHashTable *reruns)
{
    const GArray *restarts = lnt_triage_restarts(history, position);
    const GArray *settled = g_hash_table_lookup(reruns, GUINT_TO_POINTER(position));
    return (LntStep){
        .results = results,
        .restarts = restarts ? (const LntId *)restarts->data : NULL,
        .n_restarts = restarts ? restarts->len : 0,
        .rerun_results = settled ? (const LntRerunResult *)settled->data : NULL,
        .n_rerun_results = settled ? settled->len : 0,
        .trial = position >= history->first_trial,
    };
}

/* What is done while the detector judges a run: it is added to the totals, and the next is loaded.
 */
typedef struct {
    const LntHistory *history;
    const LntProgress *progress;
    LntPosition last;
    LntResults *results, *next_results;
    GError **error;
} Chores;

static void do_chores(gpointer data)
{
    Chores *chores = data;
    const LntProgress *progress = chores->progress;
    lnt_totals_step(progress->totals, chores->results,
                    lnt_triage_restarts(chores->history, progress->next), progress->detector);
    if (progress->next < chores->last)
        chores->next_results = lnt_history_load(chores->history, progress->next + 1, chores->error);
}

static LntHelpers *start_helpers(const LntHistory *history, LntPosition n_runs)
{
    bool is_long =
        n_runs >= RUNS_FOR_HELPERS && lnt_catalog_n_series(history->catalog) >= SERIES_FOR_HELPERS;
    return lnt_helpers_start(is_long ? MIN(lnt_count_cores(), MOST_THREADS) : 1);
}

/* Steps through the runs up to range.last, from a checkpoint where there is one. Those whose totals
 * are wanted will be drawn too, so their results are kept in `runs`. */
static bool step_through(const LntEngine *engine, LntHistory *history, LntRunRange range,
                         LntProgress *progress, GHashTable *runs, GError **error)
{
    g_autoptr(LntCheckpoints) checkpoints =
        range.afresh ? NULL : lnt_checkpoints_new(engine, history);
    if (checkpoints)
        lnt_checkpoints_resume(checkpoints, range.first, range.last, progress);
    if (!progress->detector) {
        progress->detector = lnt_detector_new(history->catalog, engine->settings);
        progress->totals = lnt_totals_new(history->catalog, engine->settings);
    }
    if (!lnt_history_read_experiments(history, progress->next, error))
        return false;
    g_autoptr(GHashTable) reruns = index_reruns(history);
    g_autoptr(LntHelpers) helpers = start_helpers(history, range.last + 1 - progress->next);
    Chores chores = {history, progress, range.last, .error = error,
                     .next_results = lnt_history_load(history, progress->next, error)};
    for (; progress->next <= range.last; progress->next++) {
        LntPosition position = progress->next;
        g_autoptr(LntResults) results = chores.results = g_steal_pointer(&chores.next_results);
        if (!results)
            return false;
        lnt_checkpoints_offer(checkpoints, progress);
        engine->progress("%s: run %u of %u", history->machine, position + 1, history->runs->len);
        LntStep step = step_at(history, position, results, reruns);
        step.meanwhile = do_chores;
        step.data = &chores;
        lnt_detector_step(progress->detector, &step, progress->findings);
        if (position >= range.first_total || lnt_checkpoints_are_written(checkpoints))
            lnt_totals_get(progress->totals, NULL, progress->past_totals);
        /* The runs that will be drawn are kept, except the older ones of a large suite, for which
         * memory matters more than loading them again. */
        enum { MOST_KEPT_CELLS = 32000 };
        if (position >= range.first_total &&
            results->n_cells * (range.last - position) <= MOST_KEPT_CELLS)
            g_hash_table_insert(runs, GUINT_TO_POINTER(position), g_steal_pointer(&results));
    }
    return true;
}

static void add_totals(LntAnalysis *analysis, GArray *totals, LntPosition first)
{
    LNT_FOR_EACH (LntTotal, total, totals) {
        const LntSeries *series = lnt_catalog_series(analysis->history->catalog, total->series);
        if (total->run == analysis->last)
            total->noise = lnt_detector_total_noise(analysis->detector, series->metric);
        if (total->run >= first)
            g_array_append_vals(analysis->totals, total, 1);
    }
}

static bool add_open(LntAnalysis *analysis, GError **error)
{
    g_autoptr(GArray) findings = lnt_array_new(LntFinding);
    g_autoptr(GArray) entries = lnt_array_new(LntEntry);
    lnt_detector_open(analysis->detector, findings);
    if (!lnt_entries_add(entries, analysis->engine, analysis->history, findings, 0, error))
        return false;
    LNT_FOR_EACH (const LntEntry, entry, entries)
        g_array_append_vals(entry->triage ? analysis->triaged : analysis->open, entry, 1);
    lnt_entries_rank(analysis->open, 0);
    return true;
}

/* Where `run` has compared the changed tests with their earlier builds, that says how small a
 * slowdown would have shown, however little the history knows of the noise. */
static void use_comparisons(LntAnalysis *analysis)
{
    g_autoptr(GArray) sizes = lnt_array_new(double);
    LNT_FOR_EACH_POINTER (const LntExperiment, experiment, analysis->history->experiments) {
        double size = lnt_figures_detectable(&experiment->figures);
        if (experiment->kind == LNT_EXPERIMENT_COMPARE && isfinite(size) &&
            lnt_history_find(analysis->history, experiment->since) == analysis->last)
            g_array_append_val(sizes, size);
    }
    if (sizes->len > 0)
        analysis->coverage.detectable = lnt_median((const double *)sizes->data, sizes->len);
}

LntAnalysis *lnt_analysis_new(const LntEngine *engine, LntHistory *history, LntRunRange range,
                              GError **error)
{
    g_autoptr(GArray) findings = lnt_array_new(LntFinding);
    g_autoptr(GArray) totals = lnt_array_new(LntTotal);
    LntProgress progress = {.findings = findings, .past_totals = totals};
    GHashTable *runs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lnt_results_unref);
    bool stepped = step_through(engine, history, range, &progress, runs, error);
    g_autoptr(LntTotals) last_totals = progress.totals;

    g_autoptr(LntAnalysis) analysis = g_new(LntAnalysis, 1);
    *analysis = (LntAnalysis){
        .engine = engine,
        .history = lnt_history_ref(history),
        .last = range.last,
        .raised = lnt_array_new(LntEntry),
        .totals = lnt_array_new(LntTotal),
        .paired_totals = lnt_array_new(LntTotal),
        .open = lnt_array_new(LntEntry),
        .triaged = lnt_array_new(LntEntry),
        .coverage = lnt_detector_coverage(progress.detector),
        .detector = progress.detector,
        .runs = runs,
        .evidence = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    if (!stepped || !add_open(analysis, error) ||
        !lnt_entries_add(analysis->raised, engine, history, findings, range.first, error))
        return NULL;
    add_totals(analysis, totals, range.first_total);
    use_comparisons(analysis);
    if (range.first_total <= range.last && !lnt_paired_totals_add(analysis, last_totals, error))
        return NULL;
    return g_steal_pointer(&analysis);
}

LntAnalysis *lnt_analysis_of_newest(const LntEngine *engine, LntHistory *history, GError **error)
{
    LntPosition newest = history->runs->len - 1;
    return lnt_analysis_new(engine, history,
                            (LntRunRange){.first = newest, .first_total = newest, .last = newest},
                            error);
}

void lnt_analysis_free(LntAnalysis *analysis)
{
    if (!analysis)
        return;
    g_array_unref(analysis->raised);
    g_array_unref(analysis->totals);
    g_array_unref(analysis->paired_totals);
    g_array_unref(analysis->open);
    g_array_unref(analysis->triaged);
    g_hash_table_unref(analysis->runs);
    g_hash_table_unref(analysis->evidence);
    lnt_detector_free(analysis->detector);
    lnt_history_unref(analysis->history);
    g_free(analysis);
}

const LntEvidence *lnt_analysis_evidence(LntAnalysis *analysis, LntId series)
{
    LntEvidence *known = g_hash_table_lookup(analysis->evidence, GUINT_TO_POINTER(series));
    LntEvidence evidence;
    if (!known && lnt_detector_explain(analysis->detector, series, &evidence)) {
        known = g_memdup2(&evidence, sizeof evidence);
        g_hash_table_insert(analysis->evidence, GUINT_TO_POINTER(series), known);
    }
    return known;
}

LntResults *lnt_analysis_run(LntAnalysis *analysis, LntPosition position, GError **error)
{
    LntResults *results = g_hash_table_lookup(analysis->runs, GUINT_TO_POINTER(position));
    if (!results && (results = lnt_history_load(analysis->history, position, error)))
        g_hash_table_insert(analysis->runs, GUINT_TO_POINTER(position), results);
    return results;
}

GHashTable *lnt_analysis_free_to_runs(LntAnalysis *analysis)
{
    GHashTable *runs = g_hash_table_ref(analysis->runs);
    lnt_analysis_free(analysis);
    return runs;
}

const LntEntry *lnt_analysis_worsening(const LntAnalysis *analysis, const char *test,
                                       const char *metric)
{
    g_autofree LntId *main_series = lnt_main_series(analysis->history->catalog);
    LNT_FOR_EACH (const LntEntry, entry, analysis->open) {
        const LntFinding *finding = &entry->finding;
        if ((finding->verdict == LNT_VERDICT_REGRESSED ||
             finding->verdict == LNT_VERDICT_SUSPECT) &&
            finding->test != LNT_NO_ID && g_str_equal(entry->test, test) && entry->last_good &&
            lnt_entry_is_worse(entry) &&
            (metric ? g_str_equal(entry->metric, metric)
                    : finding->series == main_series[finding->test]))
            return entry;
    }
    return NULL;
}

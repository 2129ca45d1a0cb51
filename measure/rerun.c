/* A rerun has one of two designs.
 *
 * Paired: if the old build can be run too, each round measures both.
 *
 * Controlled: otherwise the new binary is compared with the test's stored samples. The machine may
 * be faster or slower than it was then, so each round also measures a control, which is another
 * test that has not changed. lnt_controlled_confirm judges these samples. */
#include "measure/rerun.h"

#include <math.h>

#include "analysis/detector.h"
#include "analysis/stats/statistics.h"
#include "measure/experiment.h"
#include "store/store.h"

enum {
    MOST_FAILURES = 3,    /* of controls, before the command is taken to run no other tests */
    REFERENCE_RUNS = 20,  /* from which stored samples are pooled */
    SAMPLES_PER_RUN = 10, /* so that no one run outweighs the others */
};

/* No machine varies by a factor of ten, so a value that far off is in another unit or of other
 * work. Where a command takes three times as long as its test, the rest of its work dilutes a
 * change enough for it to pass for none. */
static const double OTHER_SCALE = 10, DILUTING_SCALE = 3;

/* The highest probability of a change that a control may have. */
static const double QUIET_PROBABILITY = 0.1;

typedef struct {
    LntAnalysis *analysis;
    LntSampler *sampler;
    guint n_comparisons;   /* among the targets */
    GPtrArray *unfinished; /* the stored LntExperiment without a conclusion, oldest first */
    GHashTable *broken;    /* the names of controls that the command cannot measure */
} Reruns;

typedef struct {
    LntId series;
    const LntOutcome *outcome; /* in the newest run */
    bool rebuilt;
    double distance; /* between its log level and the test's */
} PossibleControl;

/* What the fresh samples of a controlled rerun are compared with. */
typedef struct {
    GArray *samples;             /* the test's, from before the change */
    double noise, machine_noise; /* between runs: the test's own, and with the machine's */
    LntSubject subjects[LNT_MOST_CONTROLS];
    LntControl controls[LNT_MOST_CONTROLS]; /* without their fresh samples */
} Reference;

/* Whether a value is so far from both suspected levels that it must be in another unit. */
static bool is_other_scale(LntSuspicion suspicion, double value)
{
    double low = fmin(suspicion.before, suspicion.after);
    double high = fmax(suspicion.before, suspicion.after);
    return low > 0 && (value > high * OTHER_SCALE || value < low / OTHER_SCALE);
}

/* Fails if most of a timed command's time is not the test's, but start-up or a harness that runs
 * for a fixed time. That hides a change, so the limit is stricter for a retraction. */
static bool check_timing(const LntDesign *design, guint rounds, GError **error)
{
    double stored = fmax(design->suspicion.before, design->suspicion.after);
    double timed =
        lnt_median((const double *)lnt_design_samples(design, &design->subject)->data, rounds);
    bool retracts = design->experiment->conclusion == LNT_CONCLUSION_UNCHANGED;
    if (!design->sampler->is_stopwatch ||
        timed < stored * (retracts ? DILUTING_SCALE : OTHER_SCALE))
        return true;
    return lnt_measure_fail(
        error, LNT_MEASURE_FAILED,
        "the command takes %.3g s for '%s', whose stored time is %.3g s" LNT_HINT
        "leave --time out, and let it print the test's own time",
        timed, design->subject.test, stored);
}

static bool judge_paired(LntDesign *design, guint rounds, GError **error)
{
    LntFigures *figures = &design->experiment->figures;
    design->experiment->conclusion =
        lnt_sequential_confirm(design->suspicion, lnt_design_sides(design, rounds), figures);
    /* If the command prints another unit, the ratio still holds, but the levels that are stored
     * must be in the unit of the history. */
    if (figures->before > 0 && is_other_scale(design->suspicion, figures->before)) {
        figures->before = design->suspicion.before;
        figures->after = figures->before * (1 + figures->change);
    }
    return check_timing(design, rounds, error);
}

static bool judge_controlled(LntDesign *design, guint rounds, GError **error)
{
    const Reference *reference = design->data;
    LntControl controls[LNT_MOST_CONTROLS];
    for (guint i = 0; i < design->n_baselines; i++) {
        const GArray *samples = lnt_design_samples(design, &design->baselines[i]);
        controls[i] = reference->controls[i];
        controls[i].samples = (const double *)samples->data;
        controls[i].count = samples->len;
    }
    LntControlled samples = {
        .stored = (const double *)reference->samples->data,
        .fresh = (const double *)lnt_design_samples(design, &design->subject)->data,
        .n_stored = reference->samples->len,
        .rounds = rounds,
        .controls = controls,
        .n_controls = design->n_baselines,
        .noise = design->n_baselines ? reference->noise : reference->machine_noise};
    LntFigures *figures = &design->experiment->figures;
    design->experiment->conclusion = lnt_controlled_confirm(design->suspicion, samples, figures);
    if (!check_timing(design, rounds, error))
        return false;
    return !is_other_scale(design->suspicion, figures->after) ||
           lnt_measure_fail(error, LNT_MEASURE_FAILED,
                            "the command measures %g where the newest run has %g" LNT_HINT
                            "print the unit after the number, as in '12.5 ms'",
                            figures->after, design->suspicion.after);
}

/* The stored samples of the level that a series had up to the run `last`, newest first. */
static GArray *pool_level(LntAnalysis *analysis, LntId series, LntPosition last, GError **error)
{
    const LntEvidence *evidence = lnt_analysis_evidence(analysis, series);
    LntPosition first = evidence ? MIN(evidence->reference_first, last) : last;
    first = MAX(first, last - MIN(last, LNT_POOLED_RUNS));
    g_autoptr(GArray) samples = lnt_array_new(double);
    for (LntPosition end = last + 1, runs = 0; end > first && runs < REFERENCE_RUNS; end--) {
        const LntResults *results = lnt_analysis_run(analysis, end - 1, error);
        if (!results)
            return NULL;
        const LntCell *cell = lnt_results_measured(results, series);
        if (cell)
            g_array_append_vals(samples, results->samples + cell->first,
                                MIN(cell->count, SAMPLES_PER_RUN));
        runs += cell != NULL;
    }
    return g_steal_pointer(&samples);
}

/* The best controls have kept their binary, and take about as long as the test. They then cost as
 * much to measure, and respond to the machine in the same way. */
static int best_control_first(gconstpointer a, gconstpointer b)
{
    const PossibleControl *left = a, *right = b;
    if (left->rebuilt != right->rebuilt)
        return left->rebuilt ? 1 : -1;
    return LNT_COMPARE(left->distance, right->distance);
}

/* A PossibleControl for each other test whose level has not changed since the last good run. */
static GArray *rank_controls(LntAnalysis *analysis, const LntEntry *entry, GError **error)
{
    const LntCatalog *catalog = analysis->history->catalog;
    const LntFinding *finding = &entry->finding;
    const LntResults *before = lnt_analysis_run(analysis, finding->last_good, error);
    const LntResults *newest = before ? lnt_analysis_run(analysis, analysis->last, error) : NULL;
    if (!newest)
        return NULL;
    GArray *ranked = lnt_array_new(PossibleControl);
    for (const LntOutcome *now = newest->outcomes; now < newest->outcomes + newest->n_outcomes;
         now++) {
        const LntOutcome *then = lnt_results_outcome(before, now->test);
        LntId series = lnt_catalog_find_series(catalog, now->test, entry->metric);
        if (!then || now->test == finding->test || now->status == LNT_STATUS_FAIL ||
            series == LNT_NO_ID || lnt_test_is_total(catalog, now->test))
            continue;
        const LntEvidence *evidence = lnt_analysis_evidence(analysis, series);
        if (!evidence || evidence->figures.confidence > QUIET_PROBABILITY ||
            evidence->reference_first > finding->last_good)
            continue;
        PossibleControl control = {
            series, now, lnt_identity_compare(then->identity, now->identity) == LNT_BINARY_CHANGED,
            fabs(log(evidence->level / finding->figures.before))};
        if (isfinite(control.distance))
            g_array_append_val(ranked, control);
    }
    g_array_sort(ranked, best_control_first);
    return ranked;
}

/* Makes the best of the ranked controls that are not known to be broken the design's baselines. */
static bool choose_controls(const Reruns *reruns, const GArray *ranked, LntPosition last_good,
                            LntDesign *design, GError **error)
{
    LntAnalysis *analysis = reruns->analysis;
    Reference *reference = design->data;
    design->n_baselines = 0;
    for (guint i = 0; i < ranked->len && design->n_baselines < LNT_MOST_CONTROLS; i++) {
        const PossibleControl *control = &g_array_index(ranked, PossibleControl, i);
        const char *test = lnt_catalog_test(analysis->history->catalog, control->outcome->test);
        if (g_hash_table_contains(reruns->broken, test))
            continue;
        g_autoptr(GArray) samples = pool_level(analysis, control->series, last_good, error);
        if (!samples)
            return false;
        double level = lnt_median((const double *)samples->data, samples->len);
        if (!isnormal(level))
            continue;
        reference->controls[design->n_baselines] = (LntControl){
            .level = level, .noise = lnt_analysis_evidence(analysis, control->series)->noise};
        reference->subjects[design->n_baselines++] =
            (LntSubject){test, design->subject.revision, lnt_outcome_hash(control->outcome), NULL};
    }
    return true;
}

/* A control that the command cannot measure is replaced, and the experiment goes on. */
static bool run_controlled(const Reruns *reruns, const LntRerunTarget *target, LntDesign design,
                           GError **error)
{
    LntAnalysis *analysis = reruns->analysis;
    const LntFinding *finding = &target->entry.finding;
    g_autoptr(GArray) samples = pool_level(analysis, finding->series, finding->last_good, error);
    if (samples && samples->len == 0)
        return lnt_measure_fail(error, LNT_MEASURE_FAILED, "there are no samples to compare with");
    g_autoptr(GArray) ranked = samples ? rank_controls(analysis, &target->entry, error) : NULL;
    if (!ranked)
        return false;
    Reference reference = {.samples = samples,
                           .noise = target->noise,
                           .machine_noise =
                               lnt_detector_noise(analysis->detector, finding->series)};
    design.baselines = reference.subjects;
    design.judge = judge_controlled;
    design.data = &reference;
    for (guint failures = 1;; failures++) {
        g_autoptr(GError) cause = NULL;
        if (choose_controls(reruns, ranked, finding->last_good, &design, &cause) &&
            lnt_design_run(&design, &cause))
            return true;
        if (!design.failed || design.failed == &design.subject || lnt_measure_must_stop(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_hash_table_add(reruns->broken, (char *)design.failed->test);
        bool any_worked = lnt_experiment_total(design.experiment) >
                          lnt_experiment_samples(design.experiment, target->revision);
        /* A command that is not told the test would fail for the next control as well. */
        if (!reruns->sampler->is_told_test || (failures >= MOST_FAILURES && !any_worked))
            g_array_set_size(ranked, 0);
    }
}

/* What the two builds of a target are like today. */
typedef enum {
    BUILDS_AS_STORED,
    BUILDS_ALTERED,  /* the old one no longer runs and reads quite what it did in its run */
    BUILDS_ONLY_NEW, /* the old one cannot be run, or has become the same as the new one */
} Builds;

/* An input outside the repository, or a command that was edited, is the same for both builds. */
static bool look_at_builds(LntSampler *sampler, const LntSubject *old, const LntSubject *new,
                           Builds *builds, GError **error)
{
    *builds = sampler->is_told_revision ? BUILDS_AS_STORED : BUILDS_ONLY_NEW;
    if (!sampler->builds_revisions)
        return true;
    g_autoptr(GError) cause = NULL;
    const char *identity = lnt_sampler_identity(sampler, old, &cause);
    if (cause && lnt_measure_must_stop(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (cause)
        *builds = BUILDS_ONLY_NEW;
    else if (identity && old->hash && !g_str_equal(identity, old->hash))
        *builds = g_strcmp0(identity, new->hash) == 0 ? BUILDS_ONLY_NEW : BUILDS_ALTERED;
    return true;
}

static LntPrecision precision_of(const Reruns *reruns, const LntRerunTarget *target)
{
    const LntEntry *entry = &target->entry;
    bool is_comparison = target->kind == LNT_EXPERIMENT_COMPARE;
    return lnt_precision_for(&entry->traits, entry->finding.figures.change,
                             is_comparison ? reruns->n_comparisons : 1);
}

/* A test that is now faster than before its regression is no longer slower, which is all that a
 * recheck asks. And builds that are alike do not refute a change that neither of them has. */
static bool amend_conclusion(const LntDesign *design, const LntRerunTarget *target, Builds builds,
                             GError **error)
{
    LntExperiment *experiment = design->experiment;
    LntEntry measured = target->entry;
    measured.finding.figures = experiment->figures;
    if (target->kind == LNT_EXPERIMENT_RECHECK &&
        experiment->figures.change_high * experiment->figures.change_low > 0 &&
        !lnt_entry_is_worse(&measured))
        experiment->conclusion = LNT_CONCLUSION_UNCHANGED;
    if (builds == BUILDS_ALTERED && experiment->conclusion != LNT_CONCLUSION_CHANGED) {
        experiment->conclusion = LNT_CONCLUSION_OPEN;
        experiment->figures.change_low = experiment->figures.change_high = NAN;
    }
    return lnt_store_save_experiment(design->engine->store, design->history->machine, experiment,
                                     error);
}

/* An experiment that was interrupted at the newest run is continued. One of an earlier run that
 * used most of its rounds is returned too, and stays undecided: starting afresh until one confirms
 * the finding would undo the bound on false confirmations. */
static LntExperiment *open_experiment(const Reruns *reruns, const LntRerunTarget *target,
                                      bool is_paired)
{
    const LntEntry *entry = &target->entry;
    LntQuestion question = {target->kind, entry->test, entry->metric, entry->last_good,
                            entry->since};
    for (guint i = reruns->unfinished->len; i-- > 0;) {
        LntExperiment *earlier = reruns->unfinished->pdata[i];
        if (lnt_experiment_asks(earlier, &question) &&
            (lnt_experiment_arm_at(earlier, entry->last_good) != NULL) == is_paired &&
            (g_strcmp0(earlier->revision, target->revision) == 0 ||
             (target->kind == LNT_EXPERIMENT_RERUN &&
              lnt_experiment_samples(earlier, earlier->revision) > LNT_MOST_ROUNDS / 2)))
            return earlier;
    }
    return lnt_experiment_begin(reruns->analysis->history, &question);
}

static bool measure(const Reruns *reruns, LntDesign *design, LntRerun *rerun, GError **error)
{
    const LntRerunTarget *target = rerun->target;
    LntSubject old = {target->entry.test, target->entry.last_good, target->old_hash, NULL};
    Builds builds;
    if (!look_at_builds(reruns->sampler, &old, &design->subject, &builds, error))
        return false;
    if (builds == BUILDS_ONLY_NEW && target->kind != LNT_EXPERIMENT_RERUN)
        return lnt_measure_fail(error, LNT_MEASURE_SKIPPED,
                                "not compared with %.12s, whose build cannot be run as it was",
                                old.revision);
    design->experiment = open_experiment(reruns, target, builds != BUILDS_ONLY_NEW);
    if (g_strcmp0(design->experiment->revision, target->revision) != 0)
        return true;
    if (builds == BUILDS_ONLY_NEW)
        return run_controlled(reruns, target, *design, error);
    LntPrecision precision = precision_of(reruns, target);
    LntDesign paired = *design;
    paired.baselines = &old;
    paired.n_baselines = 1;
    paired.judge = judge_paired;
    paired.precision = target->kind == LNT_EXPERIMENT_RERUN ? NULL : &precision;
    if (!lnt_design_run(&paired, error)) {
        rerun->has_crashed = paired.failed == &paired.subject &&
                             g_error_matches(*error, LNT_MEASURE_ERROR, LNT_MEASURE_FAILED);
        return false;
    }
    rerun->method = lnt_method_describe(paired.method);
    return (builds == BUILDS_AS_STORED && target->kind != LNT_EXPERIMENT_RECHECK) ||
           amend_conclusion(&paired, target, builds, error);
}

static LntRerun rerun_target(const Reruns *reruns, const LntRerunTarget *target)
{
    const LntEntry *entry = &target->entry;
    const LntFigures *suspected = &entry->finding.figures;
    LntDesign design = {
        .engine = reruns->analysis->engine,
        .history = reruns->analysis->history,
        .sampler = reruns->sampler,
        .metric = {entry->metric, entry->traits.unit, target->is_main},
        .suspicion = {suspected->before, suspected->after,
                      lnt_min_change_at(entry->traits.min_change, entry->traits.min_amount,
                                        suspected->before),
                      suspected->confidence},
        .subject = {entry->test, target->revision, target->new_hash, NULL}};
    LntRerun rerun = {.target = target, .figures = lnt_figures_none()};
    measure(reruns, &design, &rerun, &rerun.failure);
    if (design.experiment) {
        rerun.conclusion = design.experiment->conclusion;
        rerun.figures = design.experiment->figures;
        rerun.samples = lnt_experiment_total(design.experiment);
    }
    return rerun;
}

static void clear_rerun(gpointer rerun)
{
    g_clear_error(&((LntRerun *)rerun)->failure);
    g_free(((LntRerun *)rerun)->method);
}

/* The test that all the targets are of, or NULL. */
static const char *only_test(const GArray *targets)
{
    const LntRerunTarget *all = (const LntRerunTarget *)targets->data;
    for (guint i = 1; i < targets->len; i++) {
        if (all[i].entry.finding.test != all[0].entry.finding.test)
            return NULL;
    }
    return targets->len > 0 ? all[0].entry.test : NULL;
}

GArray *lnt_rerun(LntAnalysis *analysis, const GArray *targets, LntSampler *sampler,
                  LntRerunListener listen, gpointer data, GError **error)
{
    const LntHistory *history = analysis->history;
    g_autoptr(GPtrArray) unfinished = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (LntExperiment, experiment, history->experiments) {
        if (experiment->conclusion == LNT_CONCLUSION_OPEN)
            g_ptr_array_add(unfinished, experiment);
    }
    g_autoptr(GHashTable) broken = g_hash_table_new(g_str_hash, g_str_equal);
    Reruns reruns = {analysis, sampler, 0, unfinished, broken};
    LNT_FOR_EACH (const LntRerunTarget, target, targets)
        reruns.n_comparisons += target->kind == LNT_EXPERIMENT_COMPARE;
    sampler->known_tests = history->catalog;
    sampler->only_test = only_test(targets);

    g_autoptr(GArray) results = lnt_array_new_full(LntRerun, clear_rerun);
    const GError *stop = NULL;
    LNT_FOR_EACH (const LntRerunTarget, target, targets) {
        LntRerun rerun = stop ? (LntRerun){.target = target,
                                           .figures = lnt_figures_none(),
                                           .failure = g_error_copy(stop)}
                              : rerun_target(&reruns, target);
        if (rerun.failure && rerun.failure->domain != LNT_MEASURE_ERROR) {
            g_propagate_error(error, rerun.failure);
            g_free(rerun.method);
            return NULL;
        }
        g_array_append_val(results, rerun);
        if (listen && !stop)
            listen(&rerun, data);
        if (rerun.failure && lnt_measure_must_stop(rerun.failure))
            stop = rerun.failure;
    }
    return g_steal_pointer(&results);
}

#include "measure/reference.h"

#include <math.h>

#include "analysis/stats/sequential.h"
#include "analysis/stats/statistics.h"
#include "measure/scale.h"

enum {
    MOST_FAILURES = 3, /* of controls, before the command is taken to run no other tests */
    REFERENCE_RUNS = 20,
    SAMPLES_PER_RUN = 10, /* so that no run's mood outweighs the others */
};

typedef struct {
    LntId series;
    const LntOutcome *outcome;
    bool rebuilt;
    double distance; /* of its level from the test's */
} Candidate;

typedef struct {
    GArray *samples;             /* the test's, from before the change */
    double noise, machine_noise; /* between runs: the test's own, and with the machine's */
    LntSubject subjects[LNT_MOST_CONTROLS];
    LntControl controls[LNT_MOST_CONTROLS]; /* without their fresh samples */
} Reference;

/* Appends a series' samples from the runs up to `last`, back to `first`. */
static bool pool(LntStanding *standing, LntId series, LntPosition first, LntPosition last,
                 GArray *samples, GError **error)
{
    for (LntPosition end = last + 1, runs = 0; end > first && runs < REFERENCE_RUNS; end--) {
        const LntResults *results = lnt_standing_run(standing, end - 1, error);
        if (!results)
            return false;
        const LntCell *cell = lnt_results_measured(results, series);
        if (cell)
            g_array_append_vals(samples, results->samples + cell->first,
                                MIN(cell->count, SAMPLES_PER_RUN));
        runs += cell != NULL;
    }
    return true;
}

/* The samples of the level that a series had up to `last`. */
static GArray *pool_level(LntStanding *standing, LntId series, LntPosition last, GError **error)
{
    const LntEvidence *evidence = lnt_standing_evidence(standing, series);
    LntPosition first = evidence ? MIN(evidence->reference_first, last) : last;
    first = MAX(first, last - MIN(last, LNT_POOLED_RUNS));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    return pool(standing, series, first, last, samples, error) ? g_steal_pointer(&samples) : NULL;
}

static int best_first(gconstpointer a, gconstpointer b)
{
    const Candidate *left = a, *right = b;
    if (left->rebuilt != right->rebuilt)
        return left->rebuilt ? 1 : -1;
    return (left->distance > right->distance) - (left->distance < right->distance);
}

/* A Candidate for each test whose level has not changed since `before`. The best have kept their
 * binary too, and are of about the test's length: those cost, and feel the machine, as much. */
static GArray *find_candidates(LntStanding *standing, const LntDoubt *doubt,
                               const LntResults *before, const LntResults *newest)
{
    const double quiet = 0.1; /* the probability of a change that a control may have */
    const LntCatalog *catalog = standing->history->catalog;
    const LntFinding *finding = &doubt->entry.finding;
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (const LntOutcome *now = newest->outcomes; now < newest->outcomes + newest->n_outcomes;
         now++) {
        const LntOutcome *then = lnt_results_outcome(before, now->test);
        LntId series = lnt_catalog_find_series(catalog, now->test, doubt->entry.metric);
        if (!then || now->test == finding->test || now->status == LNT_STATUS_FAIL ||
            series == LNT_NO_ID || lnt_test_is_total(catalog, now->test))
            continue;
        const LntEvidence *evidence = lnt_standing_evidence(standing, series);
        if (!evidence || evidence->figures.confidence > quiet ||
            evidence->reference_first > finding->last_good)
            continue;
        Candidate candidate = {
            series, now, lnt_identity_compare(then->identity, now->identity) == LNT_BINARY_CHANGED,
            fabs(log(evidence->level / finding->figures.before))};
        if (isfinite(candidate.distance))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, best_first);
    return candidates;
}

static bool choose_controls(LntStanding *standing, const LntDoubt *doubt, const GArray *candidates,
                            GHashTable *broken, LntTrial *trial, GError **error)
{
    Reference *reference = trial->data;
    trial->n_baselines = 0;
    for (guint i = 0; i < candidates->len && trial->n_baselines < LNT_MOST_CONTROLS; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const char *test = lnt_catalog_test(standing->history->catalog, candidate->outcome->test);
        if (g_hash_table_contains(broken, test))
            continue;
        g_autoptr(GArray) samples =
            pool_level(standing, candidate->series, doubt->entry.finding.last_good, error);
        if (!samples)
            return false;
        double level = lnt_median((const double *)samples->data, samples->len);
        if (!isnormal(level))
            continue;
        reference->controls[trial->n_baselines] = (LntControl){
            .level = level, .noise = lnt_standing_evidence(standing, candidate->series)->noise};
        reference->subjects[trial->n_baselines++] =
            (LntSubject){test, trial->subject.revision, lnt_outcome_hash(candidate->outcome), NULL};
    }
    return true;
}

static bool check_scale(const LntTrial *trial, double value, GError **error)
{
    if (!lnt_scale_differs(trial->suspicion, value))
        return true;
    return lnt_measure_fail(error, LNT_MEASURE_FAILED,
                            "the command measures %g where the newest run has %g" LNT_HINT
                            "print the unit after the number, as in '12.5 ms'",
                            value, trial->suspicion.after);
}

static bool judge(const LntTrial *trial, guint rounds, GError **error)
{
    const Reference *reference = trial->data;
    LntControl controls[LNT_MOST_CONTROLS];
    for (guint i = 0; i < trial->n_baselines; i++) {
        const GArray *samples = lnt_trial_samples(trial, &trial->baselines[i]);
        controls[i] = reference->controls[i];
        controls[i].samples = (const double *)samples->data;
        controls[i].count = samples->len;
    }
    LntControlled samples = {
        .stored = (const double *)reference->samples->data,
        .fresh = (const double *)lnt_trial_samples(trial, &trial->subject)->data,
        .n_stored = reference->samples->len,
        .rounds = rounds,
        .controls = controls,
        .n_controls = trial->n_baselines,
        .noise = trial->n_baselines ? reference->noise : reference->machine_noise};
    LntExperiment *experiment = trial->experiment;
    experiment->conclusion =
        lnt_controlled_confirm(trial->suspicion, samples, &experiment->figures);
    return lnt_scale_check_timing(trial, rounds, error) &&
           check_scale(trial, experiment->figures.after, error);
}

static bool has_control_samples(const LntExperiment *experiment)
{
    return lnt_experiment_total(experiment) >
           lnt_experiment_samples(experiment, experiment->revision);
}

bool lnt_reference_trial(const LntLab *lab, LntStanding *standing, const LntDoubt *doubt,
                         const LntTrial *trial, GHashTable *broken, GError **error)
{
    const LntFinding *finding = &doubt->entry.finding;
    const LntResults *before = lnt_standing_run(standing, finding->last_good, error);
    const LntResults *newest = before ? lnt_standing_run(standing, standing->newest, error) : NULL;
    g_autoptr(GArray) samples =
        newest ? pool_level(standing, finding->series, finding->last_good, error) : NULL;
    if (!samples)
        return false;
    if (samples->len == 0)
        return lnt_measure_fail(error, LNT_MEASURE_FAILED, "there are no samples to compare with");
    g_autoptr(GArray) candidates = find_candidates(standing, doubt, before, newest);
    Reference reference = {
        .samples = samples,
        .noise = doubt->noise,
        .machine_noise = lnt_detector_noise(lnt_walk_detector(standing->walk), finding->series)};
    LntTrial own = *trial;
    own.baselines = reference.subjects;
    own.judge = judge;
    own.data = &reference;
    for (guint failures = 1;; failures++) {
        g_autoptr(GError) cause = NULL;
        if (choose_controls(standing, doubt, candidates, broken, &own, &cause) &&
            lnt_trial_run(lab, &own, &cause))
            return true;
        if (!own.failed || own.failed == &own.subject || lnt_measure_must_stop(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_hash_table_add(broken, (char *)own.failed->test);
        /* A command that is not told the test would fail for the next control as well. */
        if (!lab->meter->is_told_test ||
            (failures >= MOST_FAILURES && !has_control_samples(own.experiment)))
            g_array_set_size(candidates, 0);
    }
}

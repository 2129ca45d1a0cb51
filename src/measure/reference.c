#include "measure/reference.h"

#include <math.h>

#include "analysis/series.h"
#include "analysis/statistics.h"
#include "measure/process.h"
#include "measure/scale.h"

enum {
    CONTROLS = 3,       /* enough for their median to survive an odd one */
    CONTROLS_TRIED = 6, /* before the command is taken to run no other tests */
    REFERENCE_RUNS = 20,
    SAMPLES_PER_RUN = 10, /* so that no run's mood outweighs the others */
};

/* A test may also have a mood of its own, which no control shows. A change must be this many
 * deviations of its noise between runs. */
static const double OWN_MOOD = 2;

typedef struct {
    LntId series;
    const LntOutcome *outcome;
    double distance; /* of its level from the test's */
} Candidate;

typedef struct {
    GArray *samples;             /* the test's, from before the change */
    double noise, machine_noise; /* between runs: the test's own, and with the machine's */
    LntSubject controls[CONTROLS];
    double levels[CONTROLS];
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

static int nearest_first(gconstpointer a, gconstpointer b)
{
    double left = ((const Candidate *)a)->distance, right = ((const Candidate *)b)->distance;
    return (left > right) - (left < right);
}

/* A Candidate for each test whose binary is not known to have changed since `before`, and whose
 * level has not. One of about the test's length costs, and feels the machine, about as much. */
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
            series == LNT_NO_ID || lnt_test_is_total(catalog, now->test) ||
            lnt_identity_compare(then->identity, now->identity) == LNT_BINARY_CHANGED)
            continue;
        const LntEvidence *evidence = lnt_standing_evidence(standing, series);
        if (!evidence || evidence->figures.confidence > quiet ||
            evidence->reference_first > finding->last_good)
            continue;
        Candidate candidate = {series, now, fabs(log(evidence->level / finding->figures.before))};
        if (isfinite(candidate.distance))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, nearest_first);
    return candidates;
}

static bool choose_controls(LntStanding *standing, const LntDoubt *doubt, const GArray *candidates,
                            GHashTable *broken, LntTrial *trial, GError **error)
{
    Reference *reference = trial->data;
    trial->n_baselines = 0;
    for (guint i = 0; i < MIN(candidates->len, CONTROLS_TRIED) && trial->n_baselines < CONTROLS;
         i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const char *test = lnt_catalog_test(standing->history->catalog, candidate->outcome->test);
        g_autoptr(GArray) samples =
            pool_level(standing, candidate->series, doubt->entry.finding.last_good, error);
        if (!samples)
            return false;
        double level = lnt_median((const double *)samples->data, samples->len);
        if (g_hash_table_contains(broken, test) || !isnormal(level))
            continue;
        reference->levels[trial->n_baselines] = level;
        reference->controls[trial->n_baselines++] =
            (LntSubject){test, trial->subject.revision, lnt_outcome_hash(candidate->outcome), NULL};
    }
    return true;
}

/* What the test would measure now if it had moved as each sample of a control did. */
static size_t expect_from_controls(const LntTrial *trial, double level, guint rounds,
                                   double *expected)
{
    const Reference *reference = trial->data;
    size_t count = 0;
    for (guint turn = 0; trial->n_baselines && turn < rounds; turn++) {
        guint control = turn % trial->n_baselines, index = turn / trial->n_baselines;
        const GArray *samples = lnt_trial_samples(trial, &trial->baselines[control]);
        if (index < samples->len)
            expected[count++] =
                level * g_array_index(samples, double, index) / reference->levels[control];
    }
    return count;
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
    const double *stored = (const double *)reference->samples->data;
    const double *fresh = (const double *)lnt_trial_samples(trial, &trial->subject)->data;
    double level = lnt_median(stored, reference->samples->len);
    double expected[LNT_MOST_ROUNDS], corrected[LNT_MOST_ROUNDS];
    size_t n_expected = expect_from_controls(trial, level, rounds, expected);
    double mood = lnt_median(expected, n_expected) / level;
    for (guint i = 0; i < rounds; i++)
        corrected[i] = isnormal(mood) ? fresh[i] / mood : fresh[i];

    LntExperiment *experiment = trial->experiment;
    LntFigures *figures = &experiment->figures, unused;
    LntConclusion past = lnt_sequential_confirm(
        trial->suspicion, (LntSides){stored, corrected, reference->samples->len, rounds, false},
        figures);
    LntConclusion others =
        n_expected ? lnt_sequential_confirm(trial->suspicion,
                                            (LntSides){expected, fresh, n_expected, rounds, false},
                                            &unused)
                   : past;
    double noise = n_expected ? reference->noise : reference->machine_noise;
    bool within_mood = fabs(figures->change) < OWN_MOOD * noise;
    if (past == LNT_CONCLUSION_UNCHANGED || others == LNT_CONCLUSION_UNCHANGED)
        experiment->conclusion = LNT_CONCLUSION_UNCHANGED;
    else if (past == others && !within_mood)
        experiment->conclusion = past;
    return lnt_scale_check_timing(trial, rounds, error) &&
           check_scale(trial, lnt_median(corrected, rounds), error);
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
    /* Without {test}, the command measures the same thing whatever the control. */
    g_autoptr(GArray) candidates = lnt_command_has(lab->meter->words, "{test}")
                                       ? find_candidates(standing, doubt, before, newest)
                                       : g_array_new(FALSE, FALSE, sizeof(Candidate));
    Reference reference = {
        .samples = samples,
        .noise = doubt->noise,
        .machine_noise = lnt_detector_noise(lnt_walk_detector(standing->walk), finding->series)};
    LntTrial own = *trial;
    own.baselines = reference.controls;
    own.judge = judge;
    own.data = &reference;
    for (;;) {
        g_autoptr(GError) cause = NULL;
        if (choose_controls(standing, doubt, candidates, broken, &own, &cause) &&
            lnt_trial_run(lab, &own, &cause))
            return true;
        if (!own.failed || own.failed == &own.subject || lnt_measure_must_stop(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_hash_table_add(broken, (char *)own.failed->test);
    }
}

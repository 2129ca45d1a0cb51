/* Takes a suite through one run. lnt_suite_judge, near the end, calls the stages in order. */
#include "analysis/detector/suite.h"

#include <math.h>

#include "analysis/detector/machine.h"
#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    /* In this many first runs, a large suite is calibrated before it is judged, not after. */
    FIRST_RUNS = 3,
    /* A series that joined late has its noise estimated again between calibrations, until it has
     * this many points. */
    YOUNG_POINTS = 32,
    /* Calibration is due when the history has grown by one part in CALIBRATION_GROWTH, and at the
     * latest after LONGEST_WAIT runs. */
    CALIBRATION_GROWTH = 8,
    LONGEST_WAIT = 32,
};

static void free_entries(gpointer entries)
{
    if (entries)
        g_array_unref(entries);
}

LntSuite *lnt_suite_new(void)
{
    LntSuite *suite = g_new0(LntSuite, 1);
    suite->tracks = g_array_new(FALSE, FALSE, sizeof(LntTrack));
    suite->reported = g_ptr_array_new_with_free_func(free_entries);
    for (int t = 0; t < LNT_WINDOW; t++)
        suite->state.effects[t].noise_ratio = suite->state.effects[t].outlier_ratio = 1;
    lnt_noise_assume(&suite->state);
    return suite;
}

void lnt_suite_free(LntSuite *suite)
{
    if (!suite)
        return;
    g_array_unref(suite->tracks);
    g_ptr_array_unref(suite->reported);
    g_free(suite);
}

guint lnt_suite_add(LntSuite *suite, const LntSeries *series, const LntTraits *traits)
{
    guint slot = suite->tracks->len;
    g_array_set_size(suite->tracks, slot + 1);
    g_ptr_array_add(suite->reported, NULL);
    lnt_track_init(lnt_suite_track(suite, slot), series, traits);
    return slot;
}

void lnt_suite_begin(LntSuite *suite, LntPosition run)
{
    float common = lnt_state_effect(&suite->state, suite->state.now)->common;
    suite->state.now = run;
    *lnt_state_effect(&suite->state, run) =
        (LntRunEffect){.common = common, .noise_ratio = 1, .outlier_ratio = 1};
    lnt_rates_expect(&suite->state);
}

void lnt_suite_observe(LntSuite *suite, guint slot, const LntObservation *observation)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    double range = lnt_track_add(track, suite->state.now, observation);
    lnt_exact_observe(&suite->state, track, range);
}

/* The series that one run measured, by what is to be done with them. `noisy` has all that are
 * neither exact nor new, and `fitted` those of them that take part in the machine's fit. */
typedef struct {
    guint *noisy, *new_series, *fitted; /* slots; `fitted` goes with `inputs` */
    LntMachineInput *inputs;
    guint n_noisy, n_new, n_fitted, n_measured;
} Measured;

static void clear_measured(Measured *measured)
{
    g_free(measured->noisy);
    g_free(measured->new_series);
    g_free(measured->fitted);
    g_free(measured->inputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measured, clear_measured)

static void classify_one(LntSuite *suite, guint slot, Measured *measured, GArray *changes)
{
    LntSuiteState *state = &suite->state;
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_runs == 1) {
        measured->new_series[measured->n_new++] = slot;
        return;
    }
    bool was_exact = track->exact;
    lnt_exact_judge(suite, slot, changes);
    if (track->exact) {
        if (track->watched)
            lnt_open_findings_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
        track->watched = false;
        return;
    }
    const LntTrackPoint *point = lnt_track_point(track, 0);
    if (was_exact) {
        float level = track->level;
        lnt_noise_refresh(state, track);
        track->level = level;
        track->offset = -lnt_state_effect(state, state->now)->common;
    }
    measured->noisy[measured->n_noisy++] = slot;
    lnt_state_effect(state, state->now)->exposure += lnt_rates_exposure(point->cause);
    if (!lnt_track_feels_machine(track))
        return;
    measured->fitted[measured->n_fitted] = slot;
    measured->inputs[measured->n_fitted++] =
        lnt_machine_input(track, lnt_point_summary(point, state->quartile_weight) - track->level,
                          sqrtf(1 + 1 / track->level_weight),
                          lnt_control_grade(track->follows_hash ? track->same_binary_runs : 0));
}

static void classify(LntSuite *suite, Measured *measured, GArray *changes)
{
    guint count = suite->tracks->len;
    *measured = (Measured){.noisy = g_new(guint, count),
                           .new_series = g_new(guint, count),
                           .fitted = g_new(guint, count),
                           .inputs = g_new(LntMachineInput, count)};
    float repeat_share = 0;
    for (guint slot = 0; slot < count; slot++) {
        const LntTrack *track = lnt_suite_track(suite, slot);
        if (track->run != suite->state.now)
            continue;
        repeat_share += track->repeat_share;
        measured->n_measured++;
        classify_one(suite, slot, measured, changes);
    }
    if (measured->n_measured > 0)
        suite->state.repeat_share = repeat_share / (float)measured->n_measured;
}

static void take_machine_out(LntSuite *suite, const Measured *measured)
{
    LntSuiteState *state = &suite->state;
    LntRunEffect *effect = lnt_state_effect(state, state->now);
    lnt_machine_fit(state, state->now, measured->inputs, (int)measured->n_fitted);
    lnt_machine_contrast(effect, state->typical_noise, measured->inputs, (int)measured->n_fitted);
    effect->n_measured = measured->n_fitted + measured->n_new;
    float offsets = 0;
    for (guint i = 0; i < measured->n_fitted; i++) {
        LntTrack *track = lnt_suite_track(suite, measured->fitted[i]);
        lnt_track_point(track, 0)->machine = track->offset + measured->inputs[i].machine;
        offsets += track->offset;
    }
    effect->mean += measured->n_fitted ? offsets / (float)measured->n_fitted : 0;

    for (guint i = 0; i < measured->n_new; i++) {
        LntTrack *track = lnt_suite_track(suite, measured->new_series[i]);
        track->noise = state->typical_noise;
        track->exact = !state->is_suite_mean && (track->is_size || state->repeat_share > 0.5F);
        lnt_track_point(track, 0)->machine = lnt_track_feels_machine(track) ? effect->common : 0;
        track->threshold = INFINITY;
        lnt_noise_refresh(state, track);
    }
}

/* The screen is a cheap test that spares nearly all series the computing of a posterior. Its
 * threshold, sqrt(STEEPNESS * log(WORTH_TESTING / prior)), is about where suspects begin. */
static const float WORTH_TESTING = 0.1F;
static const float STEEPNESS = 3.0F;
static const float LOWEST_THRESHOLD = 0.6F;
static const float HIGHEST_THRESHOLD = 4.0F;
/* Where tests are skipped, a series may not be measured again. So one whose prior is above this
 * always passes the screen. */
static const float PRIOR_IF_SKIPPING = 0.005F;
/* After a rebuild has lowered a series' threshold, it rises again by this much at each run. */
static const float THRESHOLD_RISE = 0.12F;
/* Two running sums, with a variance of 1, gather small moves over about 4 and about 12 runs. */
static const float FAST_MEMORY = 0.6F;
static const float SLOW_MEMORY = 0.85F;

/* For each cause, the threshold in deviations at this run's rate of change. */
static void screen_thresholds(const LntSuiteState *state, float thresholds[LNT_CAUSES])
{
    for (LntCause cause = 0; cause < LNT_CAUSES; cause++) {
        float chance = lnt_max(lnt_rates_chance(state, state->now, cause, 1), 1e-9F);
        float threshold = sqrtf(STEEPNESS * lnt_max(0, logf(WORTH_TESTING / chance)));
        thresholds[cause] = CLAMP(threshold, LOWEST_THRESHOLD, HIGHEST_THRESHOLD);
        if (lnt_state_is_skipping(state) && chance > PRIOR_IF_SKIPPING)
            thresholds[cause] = 0;
    }
}

/* Updates a track's level with its newest point, and watches the track if it seems to have
 * moved. */
static void screen_track(const float *thresholds, const LntSuiteState *state, LntTrack *track)
{
    const LntTrackPoint *point = lnt_track_point(track, 0);
    float noise_ratio =
        lnt_track_feels_machine(track) ? lnt_state_effect(state, state->now)->noise_ratio : 1;
    float off = lnt_point_summary(point, state->quartile_weight) - point->machine - track->level;
    float z = off / (track->noise * noise_ratio * sqrtf(1 + 1 / track->level_weight));
    float clipped = lnt_clip(z, HIGHEST_THRESHOLD);
    track->fast_sum =
        FAST_MEMORY * track->fast_sum + sqrtf(1 - FAST_MEMORY * FAST_MEMORY) * clipped;
    track->slow_sum =
        SLOW_MEMORY * track->slow_sum + sqrtf(1 - SLOW_MEMORY * SLOW_MEMORY) * clipped;
    track->threshold = lnt_min(thresholds[point->cause], track->threshold + THRESHOLD_RISE);
    float largest = lnt_max(fabsf(z), lnt_max(fabsf(track->fast_sum), fabsf(track->slow_sum)));
    track->watched |= largest > track->threshold;

    float weight = lnt_level_weight(z) / (noise_ratio * noise_ratio);
    track->level_weight = lnt_min(track->level_weight + weight, LNT_WINDOW);
    track->level += weight / track->level_weight * off;
}

static void judge_noisy(LntSuite *suite, const Measured *measured, GArray *changes)
{
    LntSuiteState *state = &suite->state;
    float thresholds[LNT_CAUSES];
    screen_thresholds(state, thresholds);
    g_autoptr(GArray) posteriors = g_array_new(FALSE, FALSE, sizeof(LntPosterior));
    for (guint slot = 0, next = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (next < measured->n_noisy && measured->noisy[next] == slot) {
            screen_track(thresholds, state, track);
            next++;
        } else if (track->watched && state->now - track->run >= LNT_HORIZON) {
            track->watched = false; /* nothing more will be learned until it is measured */
            lnt_open_findings_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
        }
        if (!track->watched)
            continue;
        g_array_set_size(posteriors, posteriors->len + 1);
        LntPosterior *posterior = &g_array_index(posteriors, LntPosterior, posteriors->len - 1);
        posterior->slot = slot;
        lnt_posterior_compute(posterior, state, track);
    }
    lnt_rates_update(state, (LntPosterior *)posteriors->data, posteriors->len);
    for (guint i = 0; i < posteriors->len; i++) {
        LntPosterior *posterior = &g_array_index(posteriors, LntPosterior, i);
        lnt_posterior_update(posterior, state, lnt_suite_track(suite, posterior->slot));
        lnt_decide(suite, posterior, changes);
    }
}

void lnt_suite_judge(LntSuite *suite, GArray *changes)
{
    LntSuiteState *state = &suite->state;
    g_auto(Measured) measured = {0};
    classify(suite, &measured, changes);
    take_machine_out(suite, &measured);
    state->n_runs += measured.n_measured > 0;
    if (state->n_runs <= FIRST_RUNS && measured.n_fitted >= LNT_LEAST_TESTS)
        lnt_calibrate(suite);

    judge_noisy(suite, &measured, changes);
    lnt_rebaseline_detect(suite, changes);
    guint32 wait = CLAMP(state->n_runs / CALIBRATION_GROWTH, 1, LONGEST_WAIT);
    bool calibrates = measured.n_noisy > 0 && state->n_runs - state->calibrated >= wait;
    for (guint i = 0; i < measured.n_noisy; i++) {
        LntTrack *track = lnt_suite_track(suite, measured.noisy[i]);
        lnt_warm_up_detect(suite, measured.noisy[i], changes);
        lnt_drift_follow(suite, measured.noisy[i], changes);
        bool is_young = track->n_runs < YOUNG_POINTS && track->n_runs < state->n_runs;
        if (!calibrates && is_young && (track->n_runs < LNT_HORIZON || track->n_runs % 4 == 0))
            lnt_noise_refresh(state, track);
    }
    if (calibrates)
        lnt_calibrate(suite);
}

void lnt_suite_count_change(LntSuite *suite, LntPosition since, float size, int count)
{
    if (!lnt_state_remembers(&suite->state, since))
        return;
    LntRunEffect *effect = lnt_state_effect(&suite->state, since);
    effect->n_raised[size > 0] = (guint32)MAX(0, (int)effect->n_raised[size > 0] + count);
    effect->raised_size += (float)count * size;
}

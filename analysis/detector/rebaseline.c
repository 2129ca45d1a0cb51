/* A rebaseline is a run after which most series stay at new levels, each moved by its own amount,
 * as after a change of processor, kernel or compiler.
 *
 * No one move describes that, and judging each series against the suite's median would call half of
 * them improved. So all of them start new levels there. */

#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* The runs for which the new levels must have lasted. */
enum { RUNS = 3 };

/* The runs' noise ratio must reach this, and the series' shifts must scatter this many times as
 * much as the runs do around their new levels. */
static const float NOISY = 2.0F;
/* There is no rebaseline if more than this share of earlier runs were noisy, or if the machine
 * usually moves by this many times the typical noise. */
static const float USUALLY_NOISY = 0.1F;
static const float UNSTABLE = 4.0F;
/* A shift of this many times the scatter is the series' own change, and is left to decision.c. */
static const float OWN_SHIFT = 3.0F;
/* Standard errors at which the shift of a series is reported. */
static const float CLEAR = 5.0F;

/* A series that has a value in each of the runs, and before them. */
typedef struct {
    LntWindow window;
    int index;   /* of the first of the runs */
    float shift; /* with the machine taken out */
} Shift;

static bool find_shift(Shift *shift, const LntSuiteState *state, const LntTrack *track)
{
    if (track->run != state->now || track->n_points <= RUNS || !lnt_track_feels_machine(track))
        return false;
    LntWindow *window = &shift->window;
    lnt_window_read(window, state, track);
    int index = shift->index = window->count - RUNS;
    shift->shift = lnt_medianf(window->value + index, RUNS) -
                   lnt_window_level(window, lnt_window_start(window, index - 1), index).log_value;
    return window->run[index] == state->now + 1 - RUNS;
}

/* How much the shifts scatter, or 0 if the noise of a few noisy runs would explain them. */
static float find_scatter(const LntSuite *suite, bool controls_only)
{
    float shifts[LNT_ROBUST_MOST], jitters[LNT_ROBUST_MOST];
    int count = 0, n_tracks = (int)suite->tracks->len;
    for (int slot = 0; slot < n_tracks; slot += lnt_stride(n_tracks, LNT_ROBUST_MOST)) {
        const LntTrack *track = lnt_suite_track(suite, (guint)slot);
        Shift shift;
        if (!find_shift(&shift, &suite->state, track) ||
            (controls_only && shift.window.cause[shift.index] != LNT_CAUSE_NONE))
            continue;
        const float *values = shift.window.value + shift.index;
        jitters[count] = (values[RUNS - 1] - values[0]) / (float)G_SQRT2;
        shifts[count++] = shift.shift;
    }
    float scatter = count >= LNT_LEAST_CONTROLS ? lnt_robust_deviation(shifts, count) : 0;
    return scatter > 0 && scatter > NOISY * lnt_robust_deviation(jitters, count) ? scatter : 0;
}

/* Reports a series' shift as it was measured, with nothing put down to the machine. */
static void report(LntSuite *suite, guint slot, Shift *shift, GArray *changes)
{
    LntWindow *window = &shift->window;
    const LntTrack *track = lnt_suite_track(suite, slot);
    int first = lnt_window_start(window, shift->index - 1);
    float usual = lnt_medianf(window->machine + first, shift->index - first);
    for (int i = shift->index; i < window->count; i++) {
        window->value[i] += window->machine[i] - usual;
        window->noise_ratio[i] = hypotf(1, suite->state.usual_move / window->noise);
    }
    LntChange change = lnt_change_at(&suite->state, track, slot, window, shift->index);
    change.finding.figures.confidence = lnt_change_confidence(&change);
    if (fabsf(change.size) < CLEAR * change.error ||
        fabs(change.finding.figures.change) < track->min_change)
        return;
    lnt_suite_count_change(suite, change.finding.since, change.size, 1);
    g_array_append_val(changes, change);
}

static void drop_suspects(LntSuite *suite, GArray *changes)
{
    guint kept = 0;
    for (guint i = 0; i < changes->len; i++) {
        LntChange change = g_array_index(changes, LntChange, i);
        if (change.finding.verdict != LNT_VERDICT_SUSPECT ||
            lnt_suite_track(suite, change.slot)->watched)
            g_array_index(changes, LntChange, kept++) = change;
    }
    g_array_set_size(changes, kept);
}

static void start_new_level(LntSuite *suite, guint slot, Shift *shift, bool by_code,
                            GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    LntWindow *window = &shift->window;
    for (int i = shift->index; i < window->count; i++) {
        if (window->mark[i] > LNT_MARK_LIKELY)
            return;
    }
    for (int i = shift->index; i < window->count; i++)
        lnt_window_mark(window, track, i, i == shift->index ? LNT_MARK_FINAL : LNT_MARK_NONE);
    lnt_window_relevel(window, track);
    lnt_drift_restart(track);
    lnt_open_findings_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
    track->fast_sum = track->slow_sum = 0;
    track->watched = false;
    if (by_code && lnt_cause_allows_change(window->cause[shift->index]))
        report(suite, slot, shift, changes);
}

/* Whether the newest runs are noisy and earlier ones were not. On a pool of machines noisy runs
 * come and go, and the factors account for them. */
static bool is_newly_noisy(const LntSuiteState *state)
{
    float earlier = 0, noisy = 0;
    for (LntPosition age = 0; age < LNT_WINDOW && age <= state->now; age++) {
        const LntRunEffect *effect = lnt_state_effect(state, state->now - age);
        if (age < RUNS && effect->noise_ratio < NOISY)
            return false;
        if (age >= RUNS && effect->n_measured > 0) {
            earlier++;
            noisy += effect->noise_ratio >= NOISY ? 1.0F : 0.0F;
        }
    }
    return noisy <= USUALLY_NOISY * earlier && state->usual_move < UNSTABLE * state->typical_noise;
}

void lnt_rebaseline_detect(LntSuite *suite, GArray *changes)
{
    LntSuiteState *state = &suite->state;
    if (state->n_runs < LNT_HORIZON || state->now < state->rebaseline_until ||
        !is_newly_noisy(state))
        return;
    bool has_controls =
        lnt_state_effect(state, state->now + 1 - RUNS)->n_controls >= LNT_LEAST_CONTROLS;
    float scatter = find_scatter(suite, has_controls);
    if (scatter == 0)
        return;
    /* Without controls, the code is blamed only if the machine usually moves much less than
     * this. */
    bool by_code = !has_controls && state->usual_move > 0 && state->usual_move < scatter / NOISY;
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        Shift shift;
        if (find_shift(&shift, state, lnt_suite_track(suite, slot)) &&
            (by_code || fabsf(shift.shift) < OWN_SHIFT * scatter))
            start_new_level(suite, slot, &shift, by_code, changes);
    }
    drop_suspects(suite, changes);
    state->rebaseline_until = state->now + RUNS;
    state->calibrated = 0;
}

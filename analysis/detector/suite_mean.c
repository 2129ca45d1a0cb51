/* Findings on a whole suite, and whether the code or the machine is to blame for them.
 *
 * A single series is judged against its suite, so a move of all of them alike would go unseen. The
 * suite's mean is therefore kept as a series of its own, and goes through the same detector. Its
 * findings are shown on "(total)". */

#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    LEAST_SERIES = 3, /* that make a total worth judging */
    LEAST_GROUP = 4,  /* of rebuilt series, and of controls, for a finding from one run */
    SAME_EVENT = 2,   /* findings that began within so many runs are one */
};

/* The mean's min_change is this share of the series'. Otherwise a real change of just min_change
 * would be found only in the half of cases where it measures larger. */
static const double TOTAL_SHARE = 0.7;
/* Standard errors: for a part of a shift to count, and for a finding from one run. */
static const float SIGNIFICANT = 3.0F;
static const float CLEAR = 5.0F;
/* A move is unprecedented at this many times the largest earlier one. It is vast at 60%, which is
 * more than a busy machine causes. */
static const float UNPRECEDENTED = 3.0F;
static const float VAST = 0.47F;

LntSuite *lnt_suite_mean_new(const LntSeries *series, const LntTraits *traits)
{
    LntSuite *suite_mean = lnt_suite_new();
    suite_mean->state.is_suite_mean = true;
    LntTraits own = *traits;
    own.min_change *= TOTAL_SHARE;
    own.follows_hash = false;
    lnt_suite_track(suite_mean, lnt_suite_add(suite_mean, series, &own))->test = LNT_NO_ID;
    return suite_mean;
}

typedef struct {
    LntSuite *suite_mean;
    const LntSuite *suite, *other_metric;
    GArray *changes;
} Context;

static double geometric_mean(const LntSuite *suite, guint32 *count)
{
    double sum = 0;
    *count = 0;
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        const LntTrack *track = lnt_suite_track(suite, slot);
        if (track->present && track->median > 0) {
            sum += log(track->median);
            ++*count;
        }
    }
    return exp(sum / *count);
}

static bool is_near(LntPosition until, LntPosition since)
{
    return until > 0 && MAX(until, since + 1) - MIN(until, since + 1) <= SAME_EVENT;
}

/* Appends a change, with the figures of the geometric mean. */
static void append(const Context *self, LntChange change, LntVerdict verdict)
{
    const LntTrack *track = lnt_suite_track(self->suite_mean, 0);
    guint32 count;
    double after = geometric_mean(self->suite, &count);
    if (count == 0)
        return;
    const LntTrack *any = lnt_suite_track(self->suite, 0);
    bool by_machine = verdict == LNT_VERDICT_ENVIRONMENT;
    if (!by_machine && any->follows_hash && any->binary == LNT_BINARY_UNKNOWN)
        change.finding.flags |= LNT_FLAG_MAYBE_MACHINE;
    change.finding.verdict = verdict;
    change.finding.binary = by_machine ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
    lnt_change_set_figures(&change, track, after / exp((double)track->sign * change.size));
    g_array_append_val(self->changes, change);
}

/* Appends a finding of the given size, unless it has been reported. */
static void report(const Context *self, LntChange change, bool by_machine, float size, float error)
{
    LntSuiteState *state = &self->suite_mean->state;
    LntPosition *until = by_machine ? &state->machine_until
                         : size > 0 ? &state->worse_until
                                    : &state->better_until;
    bool repeats =
        is_near(*until, change.finding.since) && (!by_machine || size * state->machine_shift > 0);
    if (repeats)
        return;
    *until = change.finding.since + 1;
    state->machine_shift = by_machine ? size : state->machine_shift;

    change.size = size;
    change.error = error;
    append(self, change,
           by_machine ? LNT_VERDICT_ENVIRONMENT
           : size > 0 ? LNT_VERDICT_REGRESSED
                      : LNT_VERDICT_IMPROVED);
}

/* The code's part in a change, from the runs with controls. False if a step may have begun at a run
 * that had none, or if most runs of a drift had none. */
static bool find_code_part(const LntSuiteState *state, const LntFinding *finding, float *size,
                           float *error)
{
    bool drifts = finding->flags & LNT_FLAG_DRIFT;
    LntPosition first = drifts ? finding->since : finding->last_good + 1;
    LntPosition last = drifts ? state->now : finding->since;
    float runs = 0, controlled = 0, variance = 0;
    *size = 0;
    for (LntPosition run = first; run <= last; run++) {
        if (!lnt_state_remembers(state, run))
            continue;
        const LntRunEffect *effect = lnt_state_effect(state, run);
        runs += drifts || effect->n_measured >= LEAST_SERIES ? 1.0F : 0.0F;
        controlled += effect->n_controls > 0 ? 1.0F : 0.0F;
        *size += effect->code_move;
        variance += lnt_square(effect->code_error);
    }
    float scale = drifts ? (float)(last - first + 1) / lnt_max(controlled, 1) : 1;
    *size *= scale;
    *error = sqrtf(variance) * scale;
    return drifts ? controlled * 2 > runs : controlled >= lnt_max(runs, 1);
}

static bool other_metric_blames_machine(const Context *self, const LntChange *change)
{
    const LntSuiteState *other = self->other_metric ? &self->other_metric->state : NULL;
    return other && is_near(other->machine_until, change->finding.since) &&
           other->machine_shift / change->size > 0.5F;
}

/* Whether the binaries that a run rebuilt could account for most of a shift. */
static bool could_explain(const LntSuiteState *state, LntPosition run, float size)
{
    if (!lnt_state_remembers(state, run))
        return false;
    const LntRunEffect *effect = lnt_state_effect(state, run);
    return effect->n_measured >= LEAST_SERIES &&
           (effect->n_controls == 0 || effect->code_move / size > 0.5F);
}

/* Adjusts the runs at which a shift may have begun. A busy run just before a rebuild must not make
 * the shift seem older than the rebuild, which would put it down to the machine. */
static void place(const Context *self, LntChange *change)
{
    const LntSuiteState *state = &self->suite->state;
    LntFinding *finding = &change->finding;
    /* A few runs can look like a slope by chance. If they begin just at a rebuild, it is a step. */
    if (state->now - finding->since < LNT_HORIZON &&
        could_explain(state, finding->since, change->size) &&
        !could_explain(state, finding->since + 1, change->size))
        finding->flags &= ~(unsigned)LNT_FLAG_DRIFT;
    if (lnt_persistence_bracket(self->suite_mean, change) &&
        !could_explain(state, finding->since, change->size) &&
        could_explain(state, finding->since + 1, change->size))
        finding->since++;
}

/* Divides a shift of the suite's mean between the machine and the code. */
static void attribute(const Context *self, LntChange change)
{
    float code, code_error, least = lnt_suite_track(self->suite_mean, 0)->min_change;
    place(self, &change);
    bool controlled = find_code_part(&self->suite->state, &change.finding, &code, &code_error);
    if (change.finding.verdict == LNT_VERDICT_SUSPECT) {
        if (!controlled)
            append(self, change, LNT_VERDICT_SUSPECT);
        return;
    }
    if (!controlled) {
        report(self, change, other_metric_blames_machine(self, &change), change.size, change.error);
        return;
    }
    float machine = change.size - code, machine_error = hypotf(change.error, code_error);
    bool by_code = fabsf(code) > lnt_max(least, SIGNIFICANT * code_error);
    /* A large change of one series counts in `code` but not in the mean, so `machine` may have the
     * wrong sign. */
    bool by_machine =
        machine * change.size > 0 && fabsf(machine) > lnt_max(least, SIGNIFICANT * machine_error);
    if (by_code && by_machine) {
        report(self, change, true, machine, machine_error);
        report(self, change, false, code, code_error);
    } else {
        report(self, change, fabsf(machine) > fabsf(code) && !by_code, change.size, change.error);
    }
}

static LntChange change_at_run(const Context *self, LntPosition since, float confidence)
{
    const LntSuite *suite_mean = self->suite_mean;
    LntChange change = lnt_change_new(&suite_mean->state, lnt_suite_track(suite_mean, 0), 0, 0);
    change.finding.since = since;
    change.finding.last_good = since - 1;
    change.finding.figures.confidence = confidence;
    return change;
}

/* How far the rebuilt series and the controls usually differ, in standard errors; at least 1. */
static float usual_contrast(const LntSuiteState *state)
{
    float contrasts[LNT_WINDOW] = {1};
    int count = 1;
    for (LntPosition age = 1; age < LNT_WINDOW && age <= state->now; age++) {
        const LntRunEffect *effect = lnt_state_effect(state, state->now - age);
        if (effect->code_error > 0)
            contrasts[count++] = effect->code_move / effect->code_error;
    }
    return lnt_max(1, lnt_robust_deviation(contrasts, count));
}

/* Reports at once if many rebuilt series moved together and the controls did not. */
static void try_contrast(const Context *self)
{
    const LntSuiteState *state = &self->suite->state;
    const LntRunEffect *effect = lnt_state_effect(state, state->now);
    float size = fabsf(effect->code_move);
    if (effect->n_controls < LEAST_GROUP || effect->n_measured < effect->n_controls + LEAST_GROUP ||
        size < lnt_suite_track(self->suite_mean, 0)->min_change || state->n_runs <= LEAST_GROUP)
        return;
    float z = size / (effect->code_error * usual_contrast(state));
    if (z > CLEAR)
        report(self, change_at_run(self, state->now, erff(z / 2)), false, effect->code_move,
               effect->code_error);
}

/* Without controls, one run cannot tell slower code from a busy machine. The move is a suspect if
 * the mean has never moved so far. It is a finding if it is unprecedented, and either is vast or
 * came with a rebuild of everything after a run that rebuilt less than half. */
static void try_unprecedented(const Context *self)
{
    const LntSuiteState *state = &self->suite_mean->state;
    const LntRunEffect *effect = lnt_state_effect(&self->suite->state, state->now);
    LntTrack *track = lnt_suite_track(self->suite_mean, 0);
    if (effect->n_controls > 0 || effect->n_measured < LNT_LEAST_TESTS ||
        track->run != state->now || track->n_points < 2 || self->changes->len > 0)
        return;
    LntWindow window;
    lnt_window_read(&window, state, track);
    int newest = window.count - 1;
    float move = fabsf(window.value[newest] - window.value[newest - 1]), furthest = 0;
    for (int i = 1; i < newest; i++) {
        if (window.mark[i] <= LNT_MARK_LIKELY)
            furthest = lnt_max(furthest, fabsf(window.value[i] - window.value[i - 1]));
    }
    if (move < lnt_max(track->min_change, lnt_max(furthest, SIGNIFICANT * track->noise)))
        return;
    LntChange change = lnt_change_at(state, track, 0, &window, newest);
    if (fabsf(change.size) < move / 2)
        return; /* only the return from a busy run */
    bool rare_rebuild =
        lnt_state_effect(&self->suite->state, state->now - 1)->n_controls * 2 > effect->n_measured;
    bool clear = move > lnt_max(UNPRECEDENTED * furthest, CLEAR * track->noise) &&
                 ((rare_rebuild && newest >= LEAST_GROUP) || move > VAST);
    /* By Laplace's rule, a machine with no such run in n has one next with a chance of 1 in n +
     * 2. */
    float sure = 1 - 1 / (float)(newest + 2);
    change.finding.figures.confidence = clear ? sure : sure / 2;
    if (clear && sure >= track->confidence) {
        lnt_window_mark(&window, track, newest, change.size > 0 ? LNT_MARK_WORSE : LNT_MARK_BETTER);
        lnt_window_relevel(&window, track);
        lnt_drift_restart(track);
        track->watched = true;
        report(self, change, false, change.size, change.error);
    } else {
        track->suspected_run = state->now;
        append(self, change, LNT_VERDICT_SUSPECT);
    }
}

/* Whether a total has been reported that began at `since` or later. */
static bool is_reported_since(const Context *self, LntPosition since)
{
    const LntSuiteState *state = &self->suite_mean->state;
    return MAX(state->better_until, state->worse_until) > since;
}

/* Reports the total if most series have findings of their own that began at one run. Those series
 * have new levels, so the mean shows no shift. */
static void try_majority(const Context *self)
{
    const LntSuiteState *state = &self->suite->state;
    for (LntPosition age = MIN(state->now, LNT_HORIZON); age-- > 0;) {
        const LntRunEffect *effect = lnt_state_effect(state, state->now - age);
        guint32 most = MAX(effect->n_raised[0], effect->n_raised[1]), count;
        if (most < LEAST_GROUP || effect->n_measured < most || most * 2 < effect->n_measured ||
            is_reported_since(self, state->now - age))
            continue;
        geometric_mean(self->suite, &count);
        float size = effect->raised_size / (float)MAX(count, 1);
        if (fabsf(size) >= lnt_suite_track(self->suite_mean, 0)->min_change)
            report(self, change_at_run(self, state->now - age, 1), false, size,
                   state->typical_noise / sqrtf((float)most));
    }
}

void lnt_suite_mean_judge(LntSuite *suite_mean, const LntSuite *suite, const LntSuite *other_metric,
                          GArray *changes)
{
    const Context self = {suite_mean, suite, other_metric, changes};
    const LntRunEffect *effect = lnt_state_effect(&suite->state, suite->state.now);
    LntTrack *track = lnt_suite_track(suite_mean, 0);
    lnt_suite_begin(suite_mean, suite->state.now);
    lnt_open_findings_withdraw(suite_mean, 0, LNT_VERDICT_SUSPECT);
    if (effect->n_measured >= LEAST_SERIES) {
        double value = exp((double)track->sign * effect->mean);
        lnt_suite_observe(suite_mean, 0, &(LntObservation){.samples = &value, .count = 1});
    }
    g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(LntChange));
    lnt_suite_judge(suite_mean, shifts);
    if (track->unit == 0)
        track->unit = 1;
    if (shifts->len == 0)
        lnt_persistence_detect(suite_mean, shifts);
    for (guint i = 0; i < shifts->len; i++)
        attribute(&self, g_array_index(shifts, LntChange, i));
    try_contrast(&self);
    try_unprecedented(&self);
    try_majority(&self);
}

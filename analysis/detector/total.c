#include "analysis/detector/total.h"

#include <math.h>

#include "analysis/detector/judge.h"
#include "analysis/detector/robust.h"

enum {
    SAME_EVENT = 2, /* findings that began within so many runs are one */
};

typedef struct {
    LntSuite *total;
    LntTrack *track; /* its only one */
    const LntSuite *suite;
    GArray *changes;
} Context;

LntSuite *lnt_total_new(const LntSeries *series, const LntTraits *traits)
{
    LntSuite *total = lnt_suite_new();
    LntTraits own = *traits;
    own.min_change *= LNT_TOTAL_CHANGE;
    own.min_amount = 0;
    LntTrack *track = lnt_track_new(series, &own);
    track->test = LNT_NO_ID;
    g_ptr_array_add(total->tracks, track);
    return total;
}

static bool is_near(LntPosition a, LntPosition b)
{
    return MAX(a, b) - MIN(a, b) <= SAME_EVENT;
}

static bool is_reported(const Context *self, LntVerdict verdict, LntPosition since)
{
    LntPosition until = self->total->state.reported_until[verdict];
    return until > 0 && is_near(until - 1, since);
}

/* Appends a change with the figures of the geometric mean, unless it has been reported. Returns
 * whether it did. */
static bool report(const Context *self, LntChange change)
{
    LntFinding *finding = &change.finding;
    double sum = 0, count = 0;
    LNT_FOR_EACH_POINTER (const LntTrack, track, self->suite->tracks) {
        bool counts = track->present && track->median > 0;
        sum += counts ? log(track->median) : 0;
        count += counts;
    }
    if (count == 0)
        return false;
    if (finding->verdict != LNT_VERDICT_SUSPECT) {
        if (is_reported(self, finding->verdict, finding->since))
            return false;
        self->total->state.reported_until[finding->verdict] = finding->since + 1;
    }
    const LntTrack *any = self->suite->tracks->pdata[0];
    bool by_machine = finding->verdict == LNT_VERDICT_ENVIRONMENT;
    if (!by_machine && any->follows_hash && any->binary == LNT_BINARY_UNKNOWN)
        finding->flags |= LNT_FLAG_MAYBE_MACHINE;
    finding->binary = by_machine ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
    lnt_change_set_figures(&change, exp(sum / count - (double)self->track->sign * change.size));
    g_array_append_val(self->changes, change);
    return true;
}

static LntChange change_since(const Context *self, LntPosition since, float size, float error)
{
    LntChange change = lnt_change_new(self->track, self->suite->state.now, size);
    change.error = error;
    change.finding.since = since;
    change.finding.last_good = since - 1;
    return change;
}

static bool has_controls(const LntRunEffect *effect)
{
    return effect->n_controls >= MIN(LNT_LEAST_CONTROLS, effect->n_measured);
}

/* Whether reruns have compared every test of this run that could have changed, and found no common
 * move beside what they raised. Any further move of the total is then the machine's. */
static bool is_settled(const Context *self)
{
    const LntSuite *suite = self->suite;
    const LntRunEffect *effect = lnt_suite_effect(suite, suite->state.now);
    if (effect->n_compared == 0)
        return false;
    guint n_rebuilt = 0;
    LNT_FOR_EACH_POINTER (const LntTrack, track, suite->tracks)
        n_rebuilt += lnt_suite_has_measured(suite, track) && track->n_points > 1 &&
                     track->binary != LNT_BINARY_SAME;
    return effect->n_compared >= n_rebuilt &&
           fabsf(effect->unconfirmed_size) <
               2 * self->track->min_change * (float)effect->n_compared;
}

/* The total is like a test whose binary is the same if the controls moved as the rest did. Compile
 * time has no controls, and takes the word of another time that is moving. */
static LntHint hint_of(const Context *self, const LntSuite *witness)
{
    const LntRunEffect *effect = lnt_suite_effect(self->suite, self->suite->state.now);
    if (is_settled(self))
        return LNT_HINT_SAME_BINARY;
    if (has_controls(effect))
        return fabsf(effect->move.code_move) > LNT_OUTLIER * effect->move.code_error
                   ? LNT_HINT_NEW_WORK
                   : LNT_HINT_SAME_BINARY;
    const LntTrack *other = witness ? witness->tracks->pdata[0] : NULL;
    if (other && lnt_suite_has_measured(witness, other) && other->watched &&
        lnt_track_newest(other)->hint == LNT_HINT_SAME_BINARY)
        return LNT_HINT_SAME_BINARY;
    /* To rebuild everything is a sign of a change where that is not the habit. */
    return self->track->n_points > 1 && lnt_track_newest(self->track)->hint == LNT_HINT_SAME_BINARY
               ? LNT_HINT_NEW_WORK
               : LNT_HINT_UNKNOWN;
}

/* Tests that have just joined cannot say how the suite has moved. */
static guint count_known(const LntSuite *suite)
{
    guint count = 0;
    LNT_FOR_EACH_POINTER (const LntTrack, track, suite->tracks) {
        count += lnt_suite_has_measured(suite, track) && track->n_points > 1;
        if (count == LNT_LEAST_SERIES)
            break;
    }
    return count;
}

static void observe(const Context *self, const LntSuite *witness)
{
    LntPosition now = self->suite->state.now;
    const LntRunEffect *effect = lnt_suite_effect(self->suite, now);
    lnt_suite_begin(self->total, now);
    self->total->state.is_trial = self->suite->state.is_trial;
    /* A busy run moves the mean far more than it scatters the series, and so counts for very
     * little. */
    for (LntPosition age = 0; age < LNT_WINDOW && age <= now; age++) {
        float ratio = CLAMP(lnt_suite_effect(self->suite, now - age)->fit.noise_ratio, 1, 100);
        lnt_suite_effect(self->total, now - age)->fit.noise_ratio = ratio * ratio * ratio;
    }
    if (effect->n_measured < LNT_LEAST_SERIES ||
        (self->track->n_points > 0 && count_known(self->suite) < LNT_LEAST_SERIES))
        return;
    LntHint hint = hint_of(self, witness);
    double value = exp((double)self->track->sign * effect->move.mean);
    lnt_track_add(self->track, now, &(LntObservation){.samples = &value, .count = 1}, 0);
    lnt_track_newest(self->track)->hint = (guint8)hint;
    self->track->exactness = (LntExactness){.exact = false};
}

/* A drift is the machine's if most of its runs had controls, and those drifted as the rest did. */
static bool machine_drifted(const Context *self, const LntChange *change)
{
    float runs = 0, controlled = 0, code = 0;
    for (LntPosition run = change->finding.since; run <= self->suite->state.now; run++) {
        if (!lnt_suite_remembers(self->suite, run))
            continue;
        const LntRunEffect *effect = lnt_suite_effect(self->suite, run);
        runs++;
        controlled += has_controls(effect) ? 1.0F : 0.0F;
        code += effect->move.code_move;
    }
    return controlled * 2 > runs && code / change->size < 0.5F;
}

/* If the controls show the machine, one run can show that the rebuilt series moved apart from them,
 * however much the machine itself moves. */
static void report_contrast(const Context *self)
{
    const LntSuite *suite = self->suite;
    LntSuiteMove move = lnt_suite_effect(suite, suite->state.now)->move;
    if (fabsf(move.code_move) < self->track->min_change || suite->state.n_runs <= LNT_HORIZON / 2 ||
        is_settled(self))
        return;
    float contrasts[LNT_WINDOW] = {1};
    int count = 1;
    for (LntPosition age = 1; age < LNT_WINDOW && age <= suite->state.now; age++) {
        const LntSuiteMove *earlier = &lnt_suite_effect(suite, suite->state.now - age)->move;
        if (earlier->code_error > 0)
            contrasts[count++] = earlier->code_move / earlier->code_error;
    }
    float error = move.code_error * lnt_max(1, lnt_robust_deviation(contrasts, count));
    if (fabsf(move.code_move) > LNT_CONTRAST_ERRORS * error &&
        move.whole_code_move * copysignf(1, move.code_move) >= self->track->min_change)
        report(self, change_since(self, suite->state.now, move.whole_code_move, error));
}

/* If most series have findings of their own that began at one run, they have new levels, and the
 * mean shows no shift. */
static void report_majority(const Context *self)
{
    const LntSuiteState *state = &self->suite->state;
    for (LntPosition run = state->now - MIN(state->now, LNT_HORIZON - 1); run <= state->now;
         run++) {
        const LntRunEffect *effect = lnt_suite_effect(self->suite, run);
        guint32 most = MAX(effect->n_raised[0], effect->n_raised[1]);
        if (most < LNT_LEAST_CONTROLS || effect->n_measured < most || most * 2 < effect->n_measured)
            continue;
        float size = effect->raised_size / (float)self->suite->tracks->len;
        LntChange change = change_since(self, run, size, state->noise.typical / sqrtf((float)most));
        if (fabsf(size) >= self->track->min_change &&
            self->total->state.reported_until[change.finding.verdict] <= run)
            report(self, change);
    }
}

static bool is_environment_near(const LntChange *change, LntPosition since)
{
    return change->finding.verdict == LNT_VERDICT_ENVIRONMENT &&
           is_near(change->finding.since, since);
}

/* The tests that one change of the machine hit become members of one finding on the total. Those
 * that become clear only after that finding was raised are left out, unless they moved far. */
static void gather_environment(const Context *self, LntPosition since)
{
    float count = 0, sum = 0;
    bool has_leader = false, reported = is_reported(self, LNT_VERDICT_ENVIRONMENT, since);
    LNT_FOR_EACH (const LntChange, change, self->changes) {
        bool is_member = is_environment_near(change, since) && change->track != self->track;
        has_leader |= is_environment_near(change, since) && !is_member;
        count += is_member ? 1.0F : 0.0F;
        sum += is_member ? change->size : 0;
    }
    if (!reported && count >= LNT_LEAST_SERIES) {
        LntChange leader = change_since(self, since, sum / (float)self->suite->tracks->len,
                                        self->suite->state.noise.typical / sqrtf(count));
        leader.finding.verdict = LNT_VERDICT_ENVIRONMENT;
        has_leader = report(self, leader);
    }
    LNT_FOR_EACH (LntChange, change, self->changes) {
        if (is_environment_near(change, since) && change->track != self->track &&
            (has_leader || (reported && change->size < LNT_LARGE_SLOWDOWN)))
            change->finding.flags |= LNT_FLAG_MEMBER;
    }
}

void lnt_total_judge(LntSuite *total, const LntSuite *suite, const LntSuite *witness,
                     GArray *changes)
{
    const Context self = {total, total->tracks->pdata[0], suite, changes};
    observe(&self, witness);
    g_autoptr(GArray) own = lnt_array_new(LntChange);
    lnt_suite_judge(total, own);
    /* Where nothing is put down to the machine, each series shows its own change. */
    const LntRunEffect *effect = lnt_suite_effect(suite, suite->state.now);
    bool hides = effect->n_measured >= LNT_LEAST_TESTS ||
                 effect->n_controls >= LNT_LEAST_CONTROLS || suite->state.machine.n_factors > 0;
    LNT_FOR_EACH (LntChange, change, own) {
        if (isnan(change->finding.figures.confidence) && machine_drifted(&self, change))
            change->finding.verdict = LNT_VERDICT_ENVIRONMENT;
        if (hides || (change->finding.verdict == LNT_VERDICT_SUSPECT && suite->state.is_trial))
            report(&self, *change);
    }
    report_contrast(&self);
    report_majority(&self);
    for (guint i = 0; i < changes->len; i++) {
        const LntFinding *finding = &g_array_index(changes, LntChange, i).finding;
        if (finding->verdict == LNT_VERDICT_ENVIRONMENT && finding->test != LNT_NO_ID &&
            !(finding->flags & LNT_FLAG_MEMBER))
            gather_environment(&self, finding->since);
    }
}

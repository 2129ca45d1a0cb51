
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

enum {
    LEAST_SERIES = 3, /* that make a total worth judging */
    LEAST_GROUP = 4,  /* of rebuilt series, and of controls, for a finding from one run */
    SAME_EVENT = 2,   /* findings that began within so many runs are one */
};

/* A total matters a little below the smallest change, or 1% on everything would be found only on
 * the half of the occasions when it measures above 1%. */
static const double TOTAL_SHARE = 0.7;
/* Standard errors: for a part of a shift to count, and for a finding from one run. */
static const float SIGNIFICANT = 3.0F;
static const float CLEAR = 5.0F;
/* A move this many times the largest before it, and one of 60%, which no busy night makes. */
static const float UNPRECEDENTED = 3.0F;
static const float VAST = 0.47F;

LntSuite *lnt_overall_new(const LntSeries *series, const LntTraits *traits)
{
    LntSuite *overall = lnt_suite_new();
    overall->model.is_overall = true;
    LntTraits own = *traits;
    own.min_change *= TOTAL_SHARE;
    own.follows_hash = false;
    lnt_suite_track(overall, lnt_suite_add(overall, series, &own))->test = LNT_NO_ID;
    return overall;
}

typedef struct {
    LntSuite *overall;
    const LntSuite *suite, *witness;
    GArray *changes;
} Jury;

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
static void append(const Jury *jury, LntChange change, LntVerdict verdict)
{
    const LntTrack *track = lnt_suite_track(jury->overall, 0);
    guint32 count;
    double after = geometric_mean(jury->suite, &count);
    if (count == 0)
        return;
    const LntTrack *any = lnt_suite_track(jury->suite, 0);
    bool by_machine = verdict == LNT_VERDICT_ENVIRONMENT;
    if (!by_machine && any->follows_hash && any->binary == LNT_BINARY_UNKNOWN)
        change.finding.flags |= LNT_FLAG_MAYBE_MACHINE;
    change.finding.verdict = verdict;
    change.finding.binary = by_machine ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
    lnt_change_set_figures(&change, track, after / exp((double)track->sign * change.size));
    g_array_append_val(jury->changes, change);
}

/* Appends a finding of the given size, unless it has been reported. */
static void report(const Jury *jury, LntChange change, bool by_machine, float size, float error)
{
    LntModel *model = &jury->overall->model;
    LntPosition *until = by_machine ? &model->machine_until
                         : size > 0 ? &model->worse_until
                                    : &model->better_until;
    bool repeats =
        is_near(*until, change.finding.since) && (!by_machine || size * model->machine_shift > 0);
    if (repeats)
        return;
    *until = change.finding.since + 1;
    model->machine_shift = by_machine ? size : model->machine_shift;

    change.size = size;
    change.error = error;
    append(jury, change,
           by_machine ? LNT_VERDICT_ENVIRONMENT
           : size > 0 ? LNT_VERDICT_REGRESSED
                      : LNT_VERDICT_IMPROVED);
}

/* The code's part in a change, from the runs with controls. False if a step may have begun at a run
 * that had none, or if most runs of a drift had none. */
static bool find_code_part(const LntModel *model, const LntFinding *finding, float *size,
                           float *error)
{
    bool drifts = finding->flags & LNT_FLAG_DRIFT;
    LntPosition first = drifts ? finding->since : finding->last_good + 1;
    LntPosition last = drifts ? model->now : finding->since;
    float runs = 0, controlled = 0, variance = 0;
    *size = 0;
    for (LntPosition run = first; run <= last; run++) {
        if (!lnt_model_remembers(model, run))
            continue;
        const LntNight *night = lnt_model_night(model, run);
        runs += drifts || night->n_measured >= LEAST_SERIES ? 1.0F : 0.0F;
        controlled += night->n_controls > 0 ? 1.0F : 0.0F;
        *size += night->code_move;
        variance += lnt_square(night->code_error);
    }
    float scale = drifts ? (float)(last - first + 1) / lnt_max(controlled, 1) : 1;
    *size *= scale;
    *error = sqrtf(variance) * scale;
    return drifts ? controlled * 2 > runs : controlled >= lnt_max(runs, 1);
}

static bool was_witnessed(const Jury *jury, const LntChange *change)
{
    const LntModel *other = jury->witness ? &jury->witness->model : NULL;
    return other && is_near(other->machine_until, change->finding.since) &&
           other->machine_shift / change->size > 0.5F;
}

/* Whether the binaries that a run rebuilt could account for most of a shift. */
static bool could_explain(const LntModel *model, LntPosition run, float size)
{
    if (!lnt_model_remembers(model, run))
        return false;
    const LntNight *night = lnt_model_night(model, run);
    return night->n_measured >= LEAST_SERIES &&
           (night->n_controls == 0 || night->code_move / size > 0.5F);
}

/* Finds the runs at which a shift may have begun. A busy night just before a rebuild must not clear
 * the code of it. */
static void place(const Jury *jury, LntChange *change)
{
    const LntModel *model = &jury->suite->model;
    LntFinding *finding = &change->finding;
    /* A few runs can look like a slope by chance, but not begin at the one rebuild by chance. */
    if (model->now - finding->since < LNT_HORIZON &&
        could_explain(model, finding->since, change->size) &&
        !could_explain(model, finding->since + 1, change->size))
        finding->flags &= ~(unsigned)LNT_FLAG_DRIFT;
    if (lnt_lasting_bracket(jury->overall, change) &&
        !could_explain(model, finding->since, change->size) &&
        could_explain(model, finding->since + 1, change->size))
        finding->since++;
}

/* Shares a shift of the overall series out between the machine and the code. */
static void attribute(const Jury *jury, LntChange change)
{
    float code, code_error, least = lnt_suite_track(jury->overall, 0)->min_change;
    place(jury, &change);
    bool controlled = find_code_part(&jury->suite->model, &change.finding, &code, &code_error);
    if (change.finding.verdict == LNT_VERDICT_SUSPECT) {
        if (!controlled)
            append(jury, change, LNT_VERDICT_SUSPECT);
        return;
    }
    if (!controlled) {
        report(jury, change, was_witnessed(jury, &change), change.size, change.error);
        return;
    }
    float machine = change.size - code, machine_error = hypotf(change.error, code_error);
    bool by_code = fabsf(code) > lnt_max(least, SIGNIFICANT * code_error);
    /* A series' own large change counts in `code` but not in the overall series. */
    bool by_machine =
        machine * change.size > 0 && fabsf(machine) > lnt_max(least, SIGNIFICANT * machine_error);
    if (by_code && by_machine) {
        report(jury, change, true, machine, machine_error);
        report(jury, change, false, code, code_error);
    } else {
        report(jury, change, fabsf(machine) > fabsf(code) && !by_code, change.size, change.error);
    }
}

static LntChange change_at_run(const Jury *jury, LntPosition since, float confidence)
{
    const LntSuite *overall = jury->overall;
    LntChange change = lnt_change_new(&overall->model, lnt_suite_track(overall, 0), 0, 0);
    change.finding.since = since;
    change.finding.last_good = since - 1;
    change.finding.figures.confidence = confidence;
    return change;
}

/* How far the rebuilt series and the controls usually differ, over what their noise explains. */
static float usual_contrast(const LntModel *model)
{
    float contrasts[LNT_WINDOW] = {1};
    int count = 1;
    for (LntPosition age = 1; age < LNT_WINDOW && age <= model->now; age++) {
        const LntNight *night = lnt_model_night(model, model->now - age);
        if (night->code_error > 0)
            contrasts[count++] = night->code_move / night->code_error;
    }
    return lnt_max(1, lnt_spread(contrasts, count));
}

/* Many rebuilt series that agree, against controls that stayed, need no second run. */
static void try_contrast(const Jury *jury)
{
    const LntModel *model = &jury->suite->model;
    const LntNight *night = lnt_model_night(model, model->now);
    float size = fabsf(night->code_move);
    if (night->n_controls < LEAST_GROUP || night->n_measured < night->n_controls + LEAST_GROUP ||
        size < lnt_suite_track(jury->overall, 0)->min_change || model->n_runs <= LEAST_GROUP)
        return;
    float z = size / (night->code_error * usual_contrast(model));
    if (z > CLEAR)
        report(jury, change_at_run(jury, model->now, erff(z / 2)), false, night->code_move,
               night->code_error);
}

/* Without controls, one run cannot tell a slower suite from a busy night. But it is a suspect if
 * the machine has never moved so far, and a finding if it has never come near and either all
 * binaries changed, which is rare, or the move is vast. */
static void try_unprecedented(const Jury *jury)
{
    const LntModel *model = &jury->overall->model;
    const LntNight *night = lnt_model_night(&jury->suite->model, model->now);
    LntTrack *track = lnt_suite_track(jury->overall, 0);
    if (night->n_controls > 0 || night->n_measured < LNT_LEAST_TESTS || track->run != model->now ||
        track->n_points < 2 || jury->changes->len > 0)
        return;
    LntPast past;
    lnt_past_read(&past, model, track);
    int newest = past.count - 1;
    float move = fabsf(past.value[newest] - past.value[newest - 1]), furthest = 0;
    for (int i = 1; i < newest; i++) {
        if (past.mark[i] <= LNT_MARK_LIKELY)
            furthest = lnt_max(furthest, fabsf(past.value[i] - past.value[i - 1]));
    }
    if (move < lnt_max(track->min_change, lnt_max(furthest, SIGNIFICANT * track->noise)))
        return;
    LntChange change = lnt_change_at(model, track, 0, &past, newest);
    if (fabsf(change.size) < move / 2)
        return; /* back from a busy night */
    bool telling =
        lnt_model_night(&jury->suite->model, model->now - 1)->n_controls * 2 > night->n_measured;
    bool clear = move > lnt_max(UNPRECEDENTED * furthest, CLEAR * track->noise) &&
                 ((telling && newest >= LEAST_GROUP) || move > VAST);
    /* A machine that has not done so in n runs does so next with a chance of 1 in n + 2. */
    float sure = 1 - 1 / (float)(newest + 2);
    change.finding.figures.confidence = clear ? sure : sure / 2;
    if (clear && sure >= track->confidence) {
        lnt_past_mark(&past, track, newest, change.size > 0 ? LNT_MARK_WORSE : LNT_MARK_BETTER);
        lnt_past_relevel(&past, track);
        lnt_drift_restart(track);
        track->watched = true;
        report(jury, change, false, change.size, change.error);
    } else {
        track->suspected_run = model->now;
        append(jury, change, LNT_VERDICT_SUSPECT);
    }
}

/* Whether a total has been reported that began at `since` or later. */
static bool is_settled(const Jury *jury, LntPosition since)
{
    const LntModel *model = &jury->overall->model;
    return MAX(model->better_until, model->worse_until) > since;
}

/* Most of the suite has findings of its own that began at one run, and so left no shift behind. */
static void try_majority(const Jury *jury)
{
    const LntModel *model = &jury->suite->model;
    for (LntPosition age = MIN(model->now, LNT_HORIZON); age-- > 0;) {
        const LntNight *night = lnt_model_night(model, model->now - age);
        guint32 most = MAX(night->n_raised[0], night->n_raised[1]), count;
        if (most < LEAST_GROUP || night->n_measured < most || most * 2 < night->n_measured ||
            is_settled(jury, model->now - age))
            continue;
        geometric_mean(jury->suite, &count);
        float size = night->raised_cost / (float)MAX(count, 1);
        if (fabsf(size) >= lnt_suite_track(jury->overall, 0)->min_change)
            report(jury, change_at_run(jury, model->now - age, 1), false, size,
                   model->typical_noise / sqrtf((float)most));
    }
}

void lnt_overall_judge(LntSuite *overall, const LntSuite *suite, const LntSuite *witness,
                       GArray *changes)
{
    const Jury jury = {overall, suite, witness, changes};
    const LntNight *night = lnt_model_night(&suite->model, suite->model.now);
    LntTrack *track = lnt_suite_track(overall, 0);
    lnt_suite_begin(overall, suite->model.now);
    lnt_ledger_withdraw(overall, 0, LNT_VERDICT_SUSPECT);
    if (night->n_measured >= LEAST_SERIES) {
        double value = exp((double)track->sign * night->mean);
        lnt_suite_observe(overall, 0, &(LntObservation){.samples = &value, .count = 1});
    }
    g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(LntChange));
    lnt_suite_judge(overall, shifts);
    if (track->unit == 0)
        track->unit = 1;
    if (shifts->len == 0)
        lnt_lasting_look(overall, shifts);
    for (guint i = 0; i < shifts->len; i++)
        attribute(&jury, g_array_index(shifts, LntChange, i));
    try_contrast(&jury);
    try_unprecedented(&jury);
    try_majority(&jury);
}

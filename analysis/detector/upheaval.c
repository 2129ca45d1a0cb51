
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* The runs for which the new levels must have lasted. */
enum { RUNS = 3 };

/* The runs must be this many times as wide as usual, and the series' shifts must scatter this many
 * times as much as the runs do around them. */
static const float WIDE = 2.0F;
/* It is no upheaval if this share of earlier runs were wide, or the machine usually moves by this
 * many times the noise. */
static const float USUALLY_WIDE = 0.1F;
static const float RESTLESS = 4.0F;
/* A shift this many times the scatter is the series' own, and is left to the usual weighing. */
static const float OWN_SHIFT = 3.0F;
/* Standard errors at which the shift of a series is reported. */
static const float CLEAR = 5.0F;

/* A series that has a value in each of the runs, and before them. */
typedef struct {
    LntPast past;
    int index;   /* of the first of the runs */
    float shift; /* with the machine taken out */
} Shift;

static bool find_shift(Shift *shift, const LntModel *model, const LntTrack *track)
{
    if (track->run != model->now || track->n_points <= RUNS || !lnt_track_feels_machine(track))
        return false;
    LntPast *past = &shift->past;
    lnt_past_read(past, model, track);
    int index = shift->index = past->count - RUNS;
    shift->shift = lnt_middle(past->value + index, RUNS) -
                   lnt_past_level(past, lnt_past_start(past, index - 1), index).cost;
    return past->run[index] == model->now + 1 - RUNS;
}

/* How much the shifts scatter, or 0 if they are no more than the noise of a few wide runs. */
static float find_scatter(const LntSuite *suite, bool controls_only)
{
    float shifts[LNT_ROBUST_MOST], wobbles[LNT_ROBUST_MOST];
    int count = 0, n_tracks = (int)suite->tracks->len;
    for (int slot = 0; slot < n_tracks; slot += lnt_stride(n_tracks, LNT_ROBUST_MOST)) {
        const LntTrack *track = lnt_suite_track(suite, (guint)slot);
        Shift shift;
        if (!find_shift(&shift, &suite->model, track) ||
            (controls_only && shift.past.cause[shift.index] != LNT_CAUSE_NONE))
            continue;
        const float *values = shift.past.value + shift.index;
        wobbles[count] = (values[RUNS - 1] - values[0]) / (float)G_SQRT2;
        shifts[count++] = shift.shift;
    }
    float scatter = count >= LNT_LEAST_CONTROLS ? lnt_spread(shifts, count) : 0;
    return scatter > 0 && scatter > WIDE * lnt_spread(wobbles, count) ? scatter : 0;
}

/* Reports a series' shift as it was measured, with nothing put down to the machine. */
static void report(LntSuite *suite, guint slot, Shift *shift, GArray *changes)
{
    LntPast *past = &shift->past;
    const LntTrack *track = lnt_suite_track(suite, slot);
    int first = lnt_past_start(past, shift->index - 1);
    float usual = lnt_middle(past->machine + first, shift->index - first);
    for (int i = shift->index; i < past->count; i++) {
        past->value[i] += past->machine[i] - usual;
        past->width[i] = hypotf(1, suite->model.usual_move / past->noise);
    }
    LntChange change = lnt_change_at(&suite->model, track, slot, past, shift->index);
    change.finding.figures.confidence = lnt_change_confidence(&change);
    if (fabsf(change.size) < CLEAR * change.error ||
        fabs(change.finding.figures.change) < track->min_change)
        return;
    lnt_decision_count(suite, change.finding.since, change.size, 1);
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

static void begin_anew(LntSuite *suite, guint slot, Shift *shift, bool by_code, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    LntPast *past = &shift->past;
    for (int i = shift->index; i < past->count; i++) {
        if (past->mark[i] > LNT_MARK_LIKELY)
            return;
    }
    for (int i = shift->index; i < past->count; i++)
        lnt_past_mark(past, track, i, i == shift->index ? LNT_MARK_SETTLED : LNT_MARK_NONE);
    lnt_past_relevel(past, track);
    lnt_drift_restart(track);
    lnt_ledger_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
    track->fast_sum = track->slow_sum = 0;
    track->watched = false;
    if (by_code && lnt_cause_is_open(past->cause[shift->index]))
        report(suite, slot, shift, changes);
}

/* On a pool of machines, wide runs come and go, and are left to the factors. */
static bool is_newly_wide(const LntModel *model)
{
    float earlier = 0, wide = 0;
    for (LntPosition age = 0; age < LNT_WINDOW && age <= model->now; age++) {
        const LntNight *night = lnt_model_night(model, model->now - age);
        if (age < RUNS && night->width < WIDE)
            return false;
        if (age >= RUNS && night->n_measured > 0) {
            earlier++;
            wide += night->width >= WIDE ? 1.0F : 0.0F;
        }
    }
    return wide <= USUALLY_WIDE * earlier && model->usual_move < RESTLESS * model->typical_noise;
}

void lnt_upheaval_look(LntSuite *suite, GArray *changes)
{
    LntModel *model = &suite->model;
    if (model->n_runs < LNT_HORIZON || model->now < model->upheaval_until || !is_newly_wide(model))
        return;
    bool has_controls =
        lnt_model_night(model, model->now + 1 - RUNS)->n_controls >= LNT_LEAST_CONTROLS;
    float scatter = find_scatter(suite, has_controls);
    if (scatter == 0)
        return;
    /* Without controls, only a machine that usually holds still is cleared. */
    bool by_code = !has_controls && model->usual_move > 0 && model->usual_move < scatter / WIDE;
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        Shift shift;
        if (find_shift(&shift, model, lnt_suite_track(suite, slot)) &&
            (by_code || fabsf(shift.shift) < OWN_SHIFT * scatter))
            begin_anew(suite, slot, &shift, by_code, changes);
    }
    drop_suspects(suite, changes);
    model->upheaval_until = model->now + RUNS;
    model->calibrated = 0;
}

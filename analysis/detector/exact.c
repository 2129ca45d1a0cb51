#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* Steadiness is the share of runs that repeat the one before. This much makes a series exact; a
 * time needs more, and with less it may still be counting ticks. */
static const float STEADY = 0.49F;
static const float STEADY_TIME = 0.7F;
static const float TICKING = 0.2F;
/* A new series is taken to be as steady as its suite, up to this, and as if for this many runs. */
static const float MOST_INHERITED = 0.6F;
enum { INHERITED_RUNS = 2, STEADINESS_RUNS = 32 };
/* A flicker of a time by this share of it is taken for the tick of a clock at once. */
static const double COARSE_TICK = 0.05;
/* A move of up to this many ticks of the clock may be rounding. */
static const double ROUNDING_TICKS = 1.5;
/* A time of fewer steps of its last digit than this was rounded, unless it is a round number. */
static const double FEW_STEPS = 50;

static bool flickered(const LntTrack *track)
{
    float cost = lnt_track_point(track, 0)->cost;
    /* A time that has not proved exact, and yet repeats, is on a coarse clock. */
    bool ticks = track->is_time && !track->exact && track->steadiness > TICKING;
    for (int age = 2; age <= (ticks ? LNT_WINDOW : 2) && age < (int)track->n_points; age++) {
        if (lnt_track_point(track, age)->cost == cost)
            return true;
    }
    return false;
}

static void note_tick(LntModel *model, LntTrack *track, double tick)
{
    float cost =
        fabsf(lnt_track_cost(track, track->median + tick) - lnt_track_cost(track, track->median));
    track->tick = track->tick > 0 ? lnt_min(track->tick, cost) : cost;
    if (track->is_time)
        model->tick = model->tick > 0 ? fmin(model->tick, tick) : tick;
}

void lnt_exact_observe(LntModel *model, LntTrack *track, double range)
{
    double move = fabs(track->median - track->previous_median);
    if (track->n_runs == 1) {
        track->steadiness = lnt_min(model->steadiness, MOST_INHERITED);
        track->announced = track->median;
    } else {
        float runs = (float)MIN(track->n_runs - 1 + INHERITED_RUNS, STEADINESS_RUNS);
        track->steadiness += ((move == 0 ? 1.0F : 0.0F) - track->steadiness) / runs;
    }
    /* Noise that is too small to matter leaves a count exact, but shows that a time is not. */
    double harmless = track->is_time ? 0 : track->min_change * fabs(track->median) / 2;
    bool varied =
        range > harmless || (move > harmless && lnt_track_point(track, 0)->cause == LNT_CAUSE_NONE);
    if (range > harmless && track->steadiness > STEADY)
        note_tick(model, track, range);
    if (move > harmless && !track->is_size && flickered(track)) {
        /* An exact series may be changed and changed back once, unless it looks like a clock. */
        bool coarse = track->is_time && (!track->exact || move > COARSE_TICK * fabs(track->median));
        varied |= coarse || track->n_runs < track->flickered_until;
        track->flickered_until = track->n_runs + LNT_WINDOW;
        if (varied)
            note_tick(model, track, move);
    }
    if (varied)
        track->varied_until = track->n_runs + LNT_WINDOW;
}

/* Whether a lone time of two digits moved by one in the last, as 12 s does to 13 s. */
static bool is_rounding(LntTrack *track, double move)
{
    double digit = pow(10, floor(log10(fabs(track->previous_median))) - 1);
    double steps = fabs(track->previous_median) / digit;
    return lnt_track_point(track, 0)->samples == 1 && fabs(move / digit - 1) < 1e-6 &&
           fabs(steps - round(steps)) < 1e-6 && steps < FEW_STEPS && lround(steps) % 10 != 0;
}

static bool is_exact(const LntModel *model, LntTrack *track)
{
    if (track->n_runs < track->varied_until)
        return false;
    if (!track->is_size &&
        track->steadiness < (track->is_time ? STEADY_TIME : STEADY) * (track->exact ? 0.8F : 1))
        return false;
    double move = fabs(track->median - track->previous_median);
    if (!track->is_time || move == 0 ||
        (move > ROUNDING_TICKS * model->tick && !is_rounding(track, move)))
        return true;
    track->tick = fabsf(lnt_track_point(track, 0)->cost - lnt_track_point(track, 1)->cost);
    track->varied_until = track->n_runs + LNT_WINDOW;
    return false;
}

static bool differ(const LntTrack *track, double before)
{
    return track->median != before &&
           fabs(track->median - before) >= track->min_change * fabs(before) * (1 - 1e-6);
}

static void report_move(LntSuite *suite, guint slot, bool drifted, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    double before = drifted ? track->announced : track->previous_median;
    float size = lnt_track_cost(track, track->median) - lnt_track_cost(track, before);
    LntChange change = lnt_change_new(&suite->model, track, slot, size);
    LntFinding *finding = &change.finding;
    finding->verdict =
        track->sign * (track->median - before) > 0 ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    finding->flags = drifted ? LNT_FLAG_DRIFT : 0;
    finding->since = drifted ? track->moved_run : track->run;
    finding->last_good = lnt_track_last_good(track, finding->since,
                                             drifted ? track->unmoved_run : track->previous_run);
    finding->binary = track->binary;
    double ratio = before != 0 ? track->median / before - 1 : NAN;
    finding->figures = (LntFigures){before, track->median, ratio, ratio, ratio, NAN, 1};

    LntPast past;
    lnt_past_read(&past, &suite->model, track);
    int newest = past.count - 1;
    lnt_change_test_samples(&change, track, lnt_past_start(&past, newest - 1), newest, past.count);
    lnt_decision_count(suite, finding->since, size, 1);
    g_array_append_val(changes, change);
}

/* The move that was reported as exact on the run before has proved to be noise. */
static void take_back_a_flicker(LntSuite *suite, guint slot)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_points < 3 || lnt_track_point(track, 0)->cost != lnt_track_point(track, 2)->cost)
        return;
    LntPoint *odd = lnt_track_point(track, 1);
    LntVerdict verdict =
        odd->cost > lnt_track_point(track, 0)->cost ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    const LntRecord *record = lnt_ledger_newest(suite, slot, verdict);
    if (record && record->finding.raised == track->previous_run)
        lnt_ledger_withdraw(suite, slot, verdict);
    lnt_point_mark(odd, LNT_MARK_NONE);
    track->level = lnt_point_summary(lnt_track_point(track, 0), suite->model.lean);
}

void lnt_exact_judge(LntSuite *suite, guint slot, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    bool was_exact = track->exact;
    track->exact = !suite->model.is_overall && is_exact(&suite->model, track);
    if (!was_exact)
        track->announced = track->previous_median;
    if (was_exact && !track->exact)
        take_back_a_flicker(suite, slot);
    if (!track->exact)
        return;
    for (int age = 0; !was_exact && age < (int)track->n_points; age++)
        lnt_track_point(track, age)->machine = 0;
    lnt_drift_restart(track);
    track->offset = 0;
    track->level = lnt_point_summary(lnt_track_point(track, 0), suite->model.lean);
    if (track->median == track->previous_median)
        return;

    if (track->previous_median == track->announced) {
        track->moved_run = track->run;
        track->unmoved_run = track->previous_run;
    }
    bool stepped = differ(track, track->previous_median);
    if (stepped || differ(track, track->announced)) {
        report_move(suite, slot, !stepped, changes);
        track->announced = track->median;
    }
    lnt_point_mark(lnt_track_point(track, 0), LNT_MARK_SETTLED);
}

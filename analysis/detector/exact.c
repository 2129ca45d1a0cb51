/* Series without noise, such as sizes, counts and simulated cycles, whose every move is real.
 *
 * A coarse timer looks the same for a while. It is recognised by samples that differ, by a move
 * with an unchanged binary, or by a flicker: a return to a value that it has just had. */
#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* The share of runs that must repeat the one before for a series to be exact. A time needs more. A
 * time that repeats less often, but more than TICKING, is taken to come from a coarse timer. */
static const float EXACT_SHARE = 0.49F;
static const float EXACT_TIME_SHARE = 0.7F;
static const float TICKING = 0.2F;
/* A new series starts with its suite's repeat share, up to this. That counts for INHERITED_RUNS
 * runs in a running mean over REPEAT_SHARE_RUNS. */
static const float MOST_INHERITED = 0.6F;
enum { INHERITED_RUNS = 2, REPEAT_SHARE_RUNS = 32 };
/* A single flicker of a time by more than this share of it shows a coarse timer. */
static const double COARSE_TICK = 0.05;
/* A move of up to this many ticks of the clock may be rounding. */
static const double ROUNDING_TICKS = 1.5;
/* A time whose two digits are below this may have been rounded, unless the second is 0. */
static const double FEW_STEPS = 50;

static bool flickered(const LntTrack *track)
{
    float log_value = lnt_track_point(track, 0)->log_value;
    /* A time that has not proved exact, and yet repeats, is on a coarse clock. */
    bool ticks = track->is_time && !track->exact && track->repeat_share > TICKING;
    for (int age = 2; age <= (ticks ? LNT_WINDOW : 2) && age < (int)track->n_points; age++) {
        if (lnt_track_point(track, age)->log_value == log_value)
            return true;
    }
    return false;
}

static void note_tick(LntSuiteState *state, LntTrack *track, double tick)
{
    float log_value = fabsf(lnt_track_to_log(track, track->median + tick) -
                            lnt_track_to_log(track, track->median));
    track->tick = track->tick > 0 ? lnt_min(track->tick, log_value) : log_value;
    if (track->is_time)
        state->tick = state->tick > 0 ? fmin(state->tick, tick) : tick;
}

void lnt_exact_observe(LntSuiteState *state, LntTrack *track, double range)
{
    double move = fabs(track->median - track->previous_median);
    if (track->n_runs == 1) {
        track->repeat_share = lnt_min(state->repeat_share, MOST_INHERITED);
        track->reported_median = track->median;
    } else {
        float runs = (float)MIN(track->n_runs - 1 + INHERITED_RUNS, REPEAT_SHARE_RUNS);
        track->repeat_share += ((move == 0 ? 1.0F : 0.0F) - track->repeat_share) / runs;
    }
    /* Noise that is too small to matter leaves a count exact, but shows that a time is not. */
    double harmless = track->is_time ? 0 : track->min_change * fabs(track->median) / 2;
    bool varied =
        range > harmless || (move > harmless && lnt_track_point(track, 0)->cause == LNT_CAUSE_NONE);
    if (range > harmless && track->repeat_share > EXACT_SHARE)
        note_tick(state, track, range);
    if (move > harmless && !track->is_size && flickered(track)) {
        /* An exact series may be changed and changed back once, unless it looks like a clock. */
        bool coarse = track->is_time && (!track->exact || move > COARSE_TICK * fabs(track->median));
        varied |= coarse || track->n_runs < track->flickered_until;
        track->flickered_until = track->n_runs + LNT_WINDOW;
        if (varied)
            note_tick(state, track, move);
    }
    if (varied)
        track->varied_until = track->n_runs + LNT_WINDOW;
}

/* Whether a single sample of two digits moved by one in its last digit, as 12 s does to 13 s. */
static bool is_rounding(LntTrack *track, double move)
{
    double digit = pow(10, floor(log10(fabs(track->previous_median))) - 1);
    double steps = fabs(track->previous_median) / digit;
    return lnt_track_point(track, 0)->samples == 1 && fabs(move / digit - 1) < 1e-6 &&
           fabs(steps - round(steps)) < 1e-6 && steps < FEW_STEPS && lround(steps) % 10 != 0;
}

static bool is_exact(const LntSuiteState *state, LntTrack *track)
{
    if (track->n_runs < track->varied_until)
        return false;
    if (!track->is_size && track->repeat_share < (track->is_time ? EXACT_TIME_SHARE : EXACT_SHARE) *
                                                     (track->exact ? 0.8F : 1))
        return false;
    double move = fabs(track->median - track->previous_median);
    if (!track->is_time || move == 0 ||
        (move > ROUNDING_TICKS * state->tick && !is_rounding(track, move)))
        return true;
    track->tick =
        fabsf(lnt_track_point(track, 0)->log_value - lnt_track_point(track, 1)->log_value);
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
    double before = drifted ? track->reported_median : track->previous_median;
    float size = lnt_track_to_log(track, track->median) - lnt_track_to_log(track, before);
    LntChange change = lnt_change_new(&suite->state, track, slot, size);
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

    LntWindow window;
    lnt_window_read(&window, &suite->state, track);
    int newest = window.count - 1;
    lnt_change_test_samples(&change, track, lnt_window_start(&window, newest - 1), newest,
                            window.count);
    lnt_suite_count_change(suite, finding->since, size, 1);
    g_array_append_val(changes, change);
}

/* Withdraws the move that the run before reported as exact, if this run shows it to be a
 * flicker. */
static void take_back_a_flicker(LntSuite *suite, guint slot)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_points < 3 ||
        lnt_track_point(track, 0)->log_value != lnt_track_point(track, 2)->log_value)
        return;
    LntTrackPoint *odd = lnt_track_point(track, 1);
    LntVerdict verdict = odd->log_value > lnt_track_point(track, 0)->log_value
                             ? LNT_VERDICT_REGRESSED
                             : LNT_VERDICT_IMPROVED;
    const LntReportedChange *entry = lnt_open_findings_newest(suite, slot, verdict);
    if (entry && entry->finding.raised == track->previous_run)
        lnt_open_findings_withdraw(suite, slot, verdict);
    lnt_point_mark(odd, LNT_MARK_NONE);
    track->level = lnt_point_summary(lnt_track_point(track, 0), suite->state.quartile_weight);
}

void lnt_exact_judge(LntSuite *suite, guint slot, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    bool was_exact = track->exact;
    track->exact = !suite->state.is_suite_mean && is_exact(&suite->state, track);
    if (!was_exact)
        track->reported_median = track->previous_median;
    if (was_exact && !track->exact)
        take_back_a_flicker(suite, slot);
    if (!track->exact)
        return;
    for (int age = 0; !was_exact && age < (int)track->n_points; age++)
        lnt_track_point(track, age)->machine = 0;
    lnt_drift_restart(track);
    track->offset = 0;
    track->level = lnt_point_summary(lnt_track_point(track, 0), suite->state.quartile_weight);
    if (track->median == track->previous_median)
        return;

    if (track->previous_median == track->reported_median) {
        track->moved_run = track->run;
        track->unmoved_run = track->previous_run;
    }
    bool stepped = differ(track, track->previous_median);
    if (stepped || differ(track, track->reported_median)) {
        report_move(suite, slot, !stepped, changes);
        track->reported_median = track->median;
    }
    lnt_point_mark(lnt_track_point(track, 0), LNT_MARK_FINAL);
}

#include "analysis/detector/judge.h"

#include <math.h>

#include "analysis/detector/calibration.h"
#include "analysis/detector/open_findings.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/run_effect.h"
#include "analysis/detector/steps.h"

static void begin_series(LntSuite *suite, LntTrack *track)
{
    LntRunEffect *effect = lnt_suite_effect(suite, suite->state.now);
    LntTrackPoint *point = lnt_track_newest(track);
    point->machine = lnt_track_feels_machine(track) ? effect->fit.common : 0;
    effect->n_measured += lnt_track_feels_machine(track);
    track->deviation = suite->state.noise.typical;
    track->level = (LntLevel){lnt_point_value(point), 1};
    track->anchor_median = track->median;
    track->anchor_run = suite->state.now;
}

static bool differs(const LntTrack *track, double before)
{
    return track->median != before &&
           fabs(track->median - before) >=
               fmax(track->set_change * fabs(before), track->set_amount) * (1 - 1e-6);
}

/* An amount is a larger share of a smaller value. The step that it makes is that up from the lower
 * of the old level and the newest value. */
static void convert_min_amount(LntTrack *track)
{
    if (track->set_amount == 0 || track->n_points < 2)
        return;
    double lower = fmin(lnt_track_from_log(track, track->level.value), track->median);
    float step =
        lnt_track_to_log(track, lower + track->set_amount) - lnt_track_to_log(track, lower);
    track->min_change = lnt_max(log1pf(track->set_change), fabsf(step));
}

/* A move of min_change is reported at once, and smaller ones add up. */
static void judge_exact(LntSuite *suite, LntTrack *track, GArray *changes)
{
    LntTrackPoint *point = lnt_track_newest(track);
    int newest = track->n_points - 1, index = newest;
    point->machine = point[-1].machine;
    track->level = (LntLevel){lnt_point_value(point), 1};
    track->watched = false;
    track->anchor.n_runs = 0;
    lnt_open_findings_withdraw(track, LNT_VERDICT_SUSPECT, 0);
    if (track->previous_median == track->anchor_median)
        track->anchor_run = point[-1].run;
    if (track->median == track->previous_median)
        return;
    point->mark = LNT_MARK_FINAL;
    bool stepped = differs(track, track->previous_median);
    if (!stepped && !differs(track, track->anchor_median))
        return;
    while (!stepped && index > 1 && track->points[index - 1].run > track->anchor_run)
        index--;
    double before = stepped ? track->previous_median : track->anchor_median;
    double ratio = before != 0 ? track->median / before - 1 : NAN;
    LntChange change =
        lnt_change_new(track, suite->state.now, point->median - lnt_track_to_log(track, before));
    change.finding.verdict =
        track->sign * (track->median - before) > 0 ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    change.finding.flags = stepped ? 0 : LNT_FLAG_DRIFT;
    change.finding.figures = (LntFigures){before, track->median, ratio, ratio, ratio, NAN, NAN};
    lnt_change_place(&change, index);
    change.finding.last_good = stepped ? change.finding.last_good : track->anchor_run;
    LntWindow window;
    lnt_suite_window(suite, track, &window);
    lnt_change_test_samples(&change, lnt_window_start(&window, newest - 1), newest, newest + 1);
    lnt_suite_add_change(suite, change, changes);
}

/* A move that was taken as exact is withdrawn if the next run shows it to be a flicker, unless a
 * rerun has confirmed it. */
static void follow_noisy(LntSuite *suite, LntTrack *track)
{
    LntTrackPoint *point = lnt_track_newest(track);
    track->anchor_median = track->median;
    if (track->exactness.tick == 0)
        return;
    track->deviation = lnt_max(track->deviation, track->exactness.tick / 2);
    if (track->n_points < 3 || point[-1].mark != LNT_MARK_FINAL ||
        point[-2].median != point->median)
        return;
    bool was_worse = point[-1].median > point->median;
    const LntReportedChange *move =
        lnt_open_findings_newest(track, was_worse ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED);
    if (move && move->finding.since == point[-1].run && move->finding.flags & LNT_FLAG_CONFIRMED)
        return;
    lnt_suite_withdraw(suite, track, was_worse, point[-1].run);
    point[-1].mark = LNT_MARK_NONE;
    track->level.value = lnt_point_value(point - 2);
}

static void follow_drift(LntSuite *suite, LntTrack *track, float log_series, GArray *changes)
{
    LntAnchor *anchor = &track->anchor;
    if (anchor->n_runs == 0)
        track->anchor_run = suite->state.now;
    anchor->n_runs++;
    track->former_anchor.n_runs++;
    float least = lnt_drift_least(track->deviation, track->min_change,
                                  track->test == LNT_NO_ID ? 0 : log_series);
    /* Where a coarse timer is all the noise, one tick is real too, if the value stays there. */
    if (track->exactness.tick > 0 && track->exactness.repeat_share > LNT_EXACT_SHARE)
        least = lnt_min(least, lnt_max(track->exactness.tick * 0.9F, track->min_change));
    bool sets = anchor->n_runs == LNT_DRIFT_RUNS;
    bool tests = anchor->n_runs >= 2 * LNT_DRIFT_RUNS &&
                 fabsf(track->level.value - anchor->level) > least / 3;
    if (!sets && !tests)
        return;
    LntWindow window;
    lnt_suite_window(suite, track, &window);
    int newest = window.count - LNT_DRIFT_RUNS;
    float level = lnt_medianf(window.value + newest, LNT_DRIFT_RUNS);
    LntDrift drift = {0};
    lnt_anchor_refresh(anchor, &window);
    if (tests)
        drift = lnt_drift_find(&window, *anchor, least);
    if (drift.index == 0)
        return;
    LntChange change = lnt_change_new(track, suite->state.now, drift.size);
    change.error = track->deviation * sqrtf((float)G_PI / LNT_DRIFT_RUNS);
    change.finding.flags = drift.gradual ? LNT_FLAG_DRIFT : 0;
    lnt_change_place(&change, drift.index);
    if (track->changeable_run < track->anchor_run)
        change.finding.verdict = LNT_VERDICT_ENVIRONMENT;
    double after = lnt_track_median(track, newest, window.count);
    lnt_change_set_figures(&change,
                           lnt_track_from_log(track, lnt_track_to_log(track, after) - drift.size));
    lnt_change_test_samples(&change, 0, drift.index, window.count);
    lnt_suite_add_change(suite, change, changes);
    *anchor = (LntAnchor){level, LNT_DRIFT_RUNS};
    int start = drift.gradual ? newest : drift.index;
    window.mark[start] = track->points[start].mark = LNT_MARK_FINAL;
    lnt_track_relevel(track, &window);
}

void lnt_suite_judge(LntSuite *suite, GArray *changes)
{
    LntSuiteState *state = &suite->state;
    g_autofree LntTrack **noisy = g_new(LntTrack *, suite->tracks->len);
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    int n_noisy = 0;
    float n_measured = 0, repeat_share = 0;
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        if (!lnt_suite_has_measured(suite, track))
            continue;
        n_measured++;
        convert_min_amount(track);
        repeat_share += track->exactness.repeat_share;
        if (track->n_points == 1)
            g_ptr_array_add(added, track);
        else if (track->exactness.exact)
            judge_exact(suite, track, changes);
        else
            follow_noisy(suite, noisy[n_noisy++] = track);
    }
    state->n_runs += n_measured > 0;
    state->repeat_share = n_measured > 0 ? repeat_share / n_measured : state->repeat_share;
    lnt_suite_take_machine_out(suite, noisy, n_noisy);
    LNT_FOR_EACH_POINTER (LntTrack, track, added)
        begin_series(suite, track);
    lnt_suite_find_steps(suite, noisy, n_noisy, changes);
    float log_series = logf((float)MAX(n_noisy, LNT_LEAST_TESTS));
    for (int i = 0; i < n_noisy; i++)
        follow_drift(suite, noisy[i], log_series, changes);
    lnt_calibrate(suite);
}

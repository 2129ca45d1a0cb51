#include "analysis/detector/patch_check.h"

#include <math.h>

#include "analysis/detector/open_findings.h"
#include "analysis/detector/robust.h"

/* A noisy series that both the patch and its base have measured. */
typedef struct {
    LntTrack *track;
    int first;       /* the index of the patch's first point */
    bool is_control; /* the patch left its binary as it was */
    /* The base's code may have made it far slower. A patch that adds nothing to that answers for
     * nothing, however unsure the base's change still is. */
    bool base_has_jumped;
    float rise; /* from the base to the patch */
    float bar;  /* the rise that does not pass */
} Checked;

struct LntPatchCheck {
    LntSuite *suite;
    GArray *series; /* Checked */
};

static float measured_value(const LntTrack *track, int index)
{
    return lnt_point_value(&track->points[index]) + track->points[index].machine;
}

static float rise_at(const LntTrack *track, int index)
{
    return measured_value(track, index) - measured_value(track, index - 1);
}

/* How far the base lies above the run before it, if that is a large slowdown; else 0. */
static float jump_of_base(const Checked *series)
{
    const LntTrackPoint *base = &series->track->points[series->first - 1];
    float jump = series->first > 1 ? lnt_point_value(base) - lnt_point_value(base - 1) : 0;
    return jump >= log1pf((float)LNT_LARGE_SLOWDOWN) ? jump : 0;
}

static Checked check_series(LntTrack *track, LntPosition first_trial)
{
    Checked series = {track, track->n_points, .is_control = true};
    float values[LNT_WINDOW];
    int count = 0;
    while (series.first > 1 && track->points[series.first - 1].run >= first_trial) {
        values[count++] = measured_value(track, --series.first);
        series.is_control &= track->points[series.first].hint == LNT_HINT_SAME_BINARY;
    }
    int base = series.first - 1;
    series.rise = lnt_medianf(values, count) - measured_value(track, base);
    /* A jump that the base's code cannot have made excuses no new binary. */
    if (lnt_hint_allows_change(track->points[base].hint))
        series.base_has_jumped = jump_of_base(&series) > 0;
    else if (!series.is_control)
        series.rise += jump_of_base(&series);
    return series;
}

/* Sets the bar to the largest rise that the series has had without a change, and returns by what
 * factor that was a record. The base's own rise is left out, since it may yet prove to be a change.
 * A rise within the noise is always expected. */
static float find_record(Checked *series, float typical)
{
    const LntTrack *track = series->track;
    /* In a series' first runs, its own deviation cannot tell such a change from noise. */
    float deviation =
        series->first > LNT_YOUNG_RUNS ? track->deviation : lnt_min(track->deviation, typical);
    float largest = LNT_OUTLIER * (float)G_SQRT2 * deviation, second = largest;
    for (int i = 1; i < series->first - 1; i++) {
        float rise = track->points[i].mark == LNT_MARK_NONE ? rise_at(track, i) : 0;
        second = lnt_max(second, lnt_min(largest, rise));
        largest = lnt_max(largest, rise);
    }
    series->bar = largest;
    return largest / second;
}

/* How much slower the machine is than for the base, if there are enough controls to show it. */
static float machine_rise(const GArray *all)
{
    float rises[LNT_PANEL];
    int count = 0;
    LNT_FOR_EACH (const Checked, series, all) {
        if (series->is_control && count < LNT_PANEL)
            rises[count++] = series->rise;
    }
    return count < LNT_LEAST_CONTROLS ? 0 : lnt_medianf(rises, count);
}

LntPatchCheck *lnt_patch_check_begin(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    state->first_trial = state->is_trial ? state->first_trial : state->now;
    LntPatchCheck *check = g_new(LntPatchCheck, 1);
    *check = (LntPatchCheck){suite, lnt_array_new(Checked)};
    float margin = LNT_PATCH_MARGIN, large = log1pf((float)LNT_LARGE_SLOWDOWN);
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        if (!lnt_suite_has_measured(suite, track) || track->exactness.exact ||
            track->points[0].run >= state->first_trial)
            continue;
        Checked series = check_series(track, state->first_trial);
        margin = lnt_max(margin, find_record(&series, state->noise.typical));
        g_array_append_val(check->series, series);
    }
    float machine = machine_rise(check->series);
    LNT_FOR_EACH (Checked, series, check->series) {
        /* A patch can slow even an unchanged binary, through the data that it reads. */
        bool is_hard_to_blame = series->is_control || series->track->linear;
        float bar = is_hard_to_blame ? large : CLAMP(margin * series->bar, LNT_PATCH_RISE, large);
        series->bar = machine + lnt_max(bar, log1pf(series->track->min_change));
    }
    return check;
}

void lnt_patch_check_free(LntPatchCheck *check)
{
    if (check)
        g_array_unref(check->series);
    g_free(check);
}

/* A suspect with the figures that were measured, of the patch against its base alone. */
static LntChange suspect_from_base(const LntSuite *suite, const Checked *series)
{
    LntTrack *track = series->track;
    int base = series->first - 1;
    double before = lnt_track_median(track, base, series->first);
    double after = lnt_track_median(track, series->first, track->n_points);
    LntChange change = lnt_change_new(
        track, suite->state.now, lnt_track_to_log(track, after) - lnt_track_to_log(track, before));
    change.error = (float)G_SQRT2 * track->deviation;
    change.finding.verdict = LNT_VERDICT_SUSPECT;
    lnt_change_place(&change, series->first);
    lnt_change_set_figures(&change, before);
    lnt_change_test_samples(&change, base, series->first, track->n_points);
    return change;
}

void lnt_patch_check_apply(const LntPatchCheck *check, GArray *changes)
{
    LntPosition first_trial = check->suite->state.first_trial;
    LNT_FOR_EACH (const Checked, series, check->series) {
        bool has_risen = series->rise >= series->bar;
        if (!has_risen && !series->base_has_jumped)
            continue;
        const LntReportedChange *earlier =
            lnt_open_findings_newest(series->track, LNT_VERDICT_REGRESSED);
        bool is_regressed = earlier && earlier->finding.since >= first_trial;
        LntChange suspect = suspect_from_base(check->suite, series);
        for (guint i = changes->len; i-- > 0;) {
            const LntChange *change = &g_array_index(changes, LntChange, i);
            if (change->track != series->track || change->finding.since < first_trial)
                continue;
            is_regressed |= change->finding.verdict == LNT_VERDICT_REGRESSED;
            if (change->finding.verdict != LNT_VERDICT_SUSPECT)
                continue;
            /* The model's figures rest on more runs, unless it missed a part of the rise. */
            suspect = change->size >= series->bar ? *change : suspect;
            g_array_remove_index(changes, i);
        }
        suspect.finding.flags |= LNT_FLAG_UNDECIDED;
        if (has_risen && !is_regressed)
            g_array_append_val(changes, suspect);
    }
}

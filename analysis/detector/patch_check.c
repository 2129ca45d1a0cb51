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
    float rise;             /* from the base to the patch */
    float record, second;   /* the two largest rises of its history */
    float bar, failing_bar; /* the rises that do not pass, and that fail */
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
    series.rise = lnt_medianf(values, count) - measured_value(track, series.first - 1);
    /* A jump that the base's code cannot have made excuses no new binary. */
    if (lnt_hint_allows_change(track->points[series.first - 1].hint))
        series.base_has_jumped = jump_of_base(&series) > 0;
    else if (!series.is_control)
        series.rise += jump_of_base(&series);
    return series;
}

/* Finds the two largest rises that the series has had without a change. The base's own is left
 * out, since it may yet prove to be a change. A rise within the noise is always expected. */
static void find_records(Checked *series, float typical)
{
    const LntTrack *track = series->track;
    /* In a series' first runs, its own deviation cannot tell such a change from noise. */
    float deviation =
        series->first > LNT_YOUNG_RUNS ? track->deviation : lnt_min(track->deviation, typical);
    series->record = series->second = LNT_OUTLIER * (float)G_SQRT2 * deviation;
    for (int i = 1; i < series->first - 1; i++) {
        float rise = track->points[i].mark == LNT_MARK_NONE ? rise_at(track, i) : 0;
        series->second = lnt_max(series->second, lnt_min(series->record, rise));
        series->record = lnt_max(series->record, rise);
    }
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
    return count < LNT_LEAST_CONTROLS ? 0 : lnt_max(0, lnt_medianf(rises, count));
}

LntPatchCheck *lnt_patch_check_begin(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    state->first_trial = state->is_trial ? state->first_trial : state->now;
    LntPatchCheck *check = g_new(LntPatchCheck, 1);
    *check = (LntPatchCheck){suite, lnt_array_new(Checked)};
    /* The most by which any series has broken its own record, as a ratio and as a difference. */
    float ratio = LNT_PATCH_MARGIN, excess = logf(LNT_PATCH_FAILING_FACTOR);
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        if (!lnt_suite_has_measured(suite, track) || track->exactness.exact ||
            track->points[0].run >= state->first_trial)
            continue;
        Checked series = check_series(track, state->first_trial);
        find_records(&series, state->noise.typical);
        ratio = lnt_max(ratio, series.record / series.second);
        excess = lnt_max(excess, series.record - series.second);
        g_array_append_val(check->series, series);
    }
    float machine = machine_rise(check->series), large = log1pf((float)LNT_LARGE_SLOWDOWN);
    LNT_FOR_EACH (Checked, series, check->series) {
        /* A patch can slow even an unchanged binary, through the data that it reads. */
        bool is_hard_to_blame = series->is_control || series->track->linear;
        float bar = is_hard_to_blame ? large : CLAMP(ratio * series->record, LNT_PATCH_RISE, large);
        series->bar = machine + bar;
        series->failing_bar = is_hard_to_blame ? INFINITY : machine + series->record + excess;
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
    double after = lnt_track_median(track, series->first, track->n_points);
    double before = lnt_track_from_log(track, lnt_track_to_log(track, after) - series->rise);
    LntChange change = lnt_change_new(track, suite->state.now, series->rise);
    change.error = (float)G_SQRT2 * track->deviation;
    change.finding.verdict = LNT_VERDICT_SUSPECT;
    lnt_change_place(&change, series->first);
    lnt_change_set_figures(&change, before);
    lnt_change_test_samples(&change, series->first - 1, series->first, track->n_points);
    return change;
}

static void add_change(const LntPatchCheck *check, const Checked *series, LntChange change,
                       GArray *changes)
{
    LntTrack *track = series->track;
    if (series->rise >= series->failing_bar) {
        change.finding.verdict = LNT_VERDICT_REGRESSED;
        change.finding.figures.confidence = NAN;
        track->points[series->first].mark = LNT_MARK_WORSE;
        track->watched = true;
    } else {
        change.finding.flags |= LNT_FLAG_UNDECIDED;
    }
    lnt_suite_add_change(check->suite, change, changes);
}

void lnt_patch_check_apply(const LntPatchCheck *check, GArray *changes)
{
    LntPosition first_trial = check->suite->state.first_trial;
    LNT_FOR_EACH (const Checked, series, check->series) {
        bool has_risen = series->rise >= lnt_max(series->bar, series->track->min_change);
        if (!has_risen && !series->base_has_jumped)
            continue;
        const LntReportedChange *earlier =
            lnt_open_findings_newest(series->track, LNT_VERDICT_REGRESSED);
        bool is_regressed = earlier && earlier->finding.since >= first_trial;
        LntChange suspect = suspect_from_base(check->suite, series);
        for (guint i = changes->len; i-- > 0;) {
            const LntChange *change = &g_array_index(changes, LntChange, i);
            if (change->track != series->track)
                continue;
            bool is_own = change->finding.since >= first_trial;
            is_regressed |= is_own && change->finding.verdict == LNT_VERDICT_REGRESSED;
            /* A series has one suspect at most, so the base's gives way to the patch's. */
            if (change->finding.verdict != LNT_VERDICT_SUSPECT || !(is_own || has_risen))
                continue;
            /* The model's figures rest on more runs, unless it missed a part of the rise. */
            suspect = is_own && change->size >= series->bar ? *change : suspect;
            g_array_remove_index(changes, i);
        }
        if (has_risen && !is_regressed)
            add_change(check, series, suspect, changes);
    }
}

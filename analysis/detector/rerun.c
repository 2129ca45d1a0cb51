/* A rerun's result overrules what the detector made of a series' runs. */

#include <math.h>

#include "analysis/detector/stages.h"

/* The width of a 95% interval, in standard errors. */
static const double INTERVAL_NOISE_RATIO = 3.92;

/* Withdraws the series' suspect, and its findings on the change that the rerun measured. */
static void retract(LntSuite *suite, guint slot, const LntRerunResult *result, GArray *changes)
{
    for (guint i = changes->len; i-- > 0;) {
        const LntChange *change = &g_array_index(changes, LntChange, i);
        if (change->slot != slot || change->finding.verdict == LNT_VERDICT_ENVIRONMENT)
            continue;
        if (change->finding.verdict != LNT_VERDICT_SUSPECT) {
            if (change->finding.since <= result->last_good)
                continue; /* an earlier change, which the rerun did not measure */
            lnt_suite_count_change(suite, change->finding.since, change->size, -1);
        }
        g_array_remove_index(changes, i);
    }
    lnt_open_findings_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
    const LntVerdict verdicts[] = {LNT_VERDICT_REGRESSED, LNT_VERDICT_IMPROVED};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        const LntReportedChange *entry = lnt_open_findings_newest(suite, slot, verdicts[i]);
        if (entry && entry->finding.since == result->since) {
            lnt_suite_count_change(suite, entry->finding.since, entry->size, -1);
            lnt_open_findings_withdraw(suite, slot, verdicts[i]);
        }
    }
}

static void confirm(LntSuite *suite, guint slot, const LntRerunResult *result, LntBinary binary,
                    GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    const LntFigures *figures = &result->figures;
    float size = lnt_track_to_log(track, figures->after) - lnt_track_to_log(track, figures->before);
    LntChange change = lnt_change_new(&suite->state, track, slot, size);
    double error = (figures->change_high - figures->change_low) / (1 + figures->change);
    change.error = isfinite(error) ? (float)(fabs(error) / INTERVAL_NOISE_RATIO) : track->noise;
    change.finding.flags = LNT_FLAG_CONFIRMED;
    change.finding.since = result->since;
    change.finding.last_good = result->last_good;
    change.finding.binary = binary;
    change.finding.figures = *figures;
    lnt_suite_count_change(suite, result->since, size, 1);
    lnt_drift_restart(track);
    g_array_append_val(changes, change);
}

void lnt_rerun_apply(LntSuite *suite, guint slot, const LntRerunResult *result, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_points == 0)
        return;
    retract(suite, slot, result, changes);
    LntWindow window;
    lnt_window_read(&window, &suite->state, track);
    int index = lnt_window_find(&window, result->since);
    LntBinary binary = LNT_BINARY_UNKNOWN;
    if (index > 0 && index < window.count) {
        binary = lnt_change_binary(track, &window, index);
        lnt_window_mark(&window, track, index, result->changed ? LNT_MARK_FINAL : LNT_MARK_NONE);
        /* Rule out the later runs too, or the same values would be blamed on one of them. */
        for (int i = index + result->changed; i < window.count; i++) {
            if (window.mark[i] > LNT_MARK_LIKELY || !lnt_cause_allows_change(window.cause[i]))
                continue;
            lnt_window_mark(&window, track, i, LNT_MARK_NONE);
            lnt_track_point(track, window.count - 1 - i)->cause = LNT_CAUSE_REFUTED;
        }
        lnt_window_relevel(&window, track);
    }
    track->fast_sum = track->slow_sum = 0;
    track->watched = false;
    if (result->changed && isfinite(result->figures.before + result->figures.after))
        confirm(suite, slot, result, binary, changes);
}


#include <math.h>

#include "analysis/detector/stages.h"

/* The width of a 95% interval, in standard errors. */
static const double INTERVAL_WIDTH = 3.92;

/* Takes back what this run, and any since the change began, said of the series. */
static void retract(LntSuite *suite, guint slot, const LntRerunResult *settlement, GArray *changes)
{
    for (guint i = changes->len; i-- > 0;) {
        const LntChange *change = &g_array_index(changes, LntChange, i);
        if (change->slot != slot || change->finding.verdict == LNT_VERDICT_ENVIRONMENT)
            continue;
        if (change->finding.verdict != LNT_VERDICT_SUSPECT) {
            if (change->finding.since <= settlement->last_good)
                continue; /* an earlier change, which the rerun did not measure */
            lnt_decision_count(suite, change->finding.since, change->size, -1);
        }
        g_array_remove_index(changes, i);
    }
    lnt_ledger_withdraw(suite, slot, LNT_VERDICT_SUSPECT);
    const LntVerdict verdicts[] = {LNT_VERDICT_REGRESSED, LNT_VERDICT_IMPROVED};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        const LntRecord *record = lnt_ledger_newest(suite, slot, verdicts[i]);
        if (record && record->finding.since == settlement->since) {
            lnt_decision_count(suite, record->finding.since, record->size, -1);
            lnt_ledger_withdraw(suite, slot, verdicts[i]);
        }
    }
}

static void confirm(LntSuite *suite, guint slot, const LntRerunResult *settlement, LntBinary binary,
                    GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    const LntFigures *figures = &settlement->figures;
    float size = lnt_track_cost(track, figures->after) - lnt_track_cost(track, figures->before);
    LntChange change = lnt_change_new(&suite->model, track, slot, size);
    double error = (figures->change_high - figures->change_low) / (1 + figures->change);
    change.error = isfinite(error) ? (float)(fabs(error) / INTERVAL_WIDTH) : track->noise;
    change.finding.flags = LNT_FLAG_CONFIRMED;
    change.finding.since = settlement->since;
    change.finding.last_good = settlement->last_good;
    change.finding.binary = binary;
    change.finding.figures = *figures;
    lnt_decision_count(suite, settlement->since, size, 1);
    lnt_drift_restart(track);
    g_array_append_val(changes, change);
}

void lnt_settle(LntSuite *suite, guint slot, const LntRerunResult *settlement, GArray *changes)
{
    LntTrack *track = lnt_suite_track(suite, slot);
    if (track->n_points == 0)
        return;
    retract(suite, slot, settlement, changes);
    LntPast past;
    lnt_past_read(&past, &suite->model, track);
    int index = lnt_past_find(&past, settlement->since);
    LntBinary binary = LNT_BINARY_UNKNOWN;
    if (index > 0 && index < past.count) {
        binary = lnt_change_binary(track, &past, index);
        lnt_past_mark(&past, track, index, settlement->changed ? LNT_MARK_SETTLED : LNT_MARK_NONE);
        /* The evidence must not go to a neighbouring run instead. */
        for (int i = index + settlement->changed; i < past.count; i++) {
            if (past.mark[i] > LNT_MARK_LIKELY || !lnt_cause_is_open(past.cause[i]))
                continue;
            lnt_past_mark(&past, track, i, LNT_MARK_NONE);
            lnt_track_point(track, past.count - 1 - i)->cause = LNT_CAUSE_REFUTED;
        }
        lnt_past_relevel(&past, track);
    }
    track->fast_sum = track->slow_sum = 0;
    track->watched = false;
    if (settlement->changed && isfinite(settlement->figures.before + settlement->figures.after))
        confirm(suite, slot, settlement, binary, changes);
}

/* The size, interval and p-value of a change, from the points on either side of it. */
#include "analysis/detector/change.h"

#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"

/* The 97.5% point of Student's t with 9 degrees of freedom, the noise's usual shape. */
static const double INTERVAL = 2.26;
/* The variance of a level of weight 1, in multiples of the variance of one run. */
static const float LEVEL_VARIANCE = 1.2F;
/* The medians are reported as they were measured unless their change is further than this many
 * standard errors from the one that is left once the machine is taken out. */
static const float AGREEMENT = 1.5F;

LntChange lnt_change_new(const LntSuiteState *state, const LntTrack *track, guint slot, float size)
{
    LntVerdict verdict = size > 0 ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    LntChange change = {.slot = slot,
                        .finding = lnt_finding_new(verdict, track->test, track->series),
                        .level = track->level,
                        .size = size};
    change.finding.raised = state->now;
    return change;
}

/* Log values are floats, so further digits would mean nothing. */
static double seven_digits(double value)
{
    double scale = pow(10, 6 - floor(log10(fabs(value))));
    return isnormal(scale) ? round(value * scale) / scale : value;
}

/* The point with this index in a window, where the oldest is 0. */
static const LntTrackPoint *point_at(const LntTrack *track, int index)
{
    return lnt_track_point(track, (int)track->n_points - 1 - index);
}

double lnt_change_median(const LntTrack *track, int first, int end)
{
    if (first + 1 == (int)track->n_points)
        return track->median;
    float log_values[LNT_WINDOW];
    for (int i = first; i < end; i++)
        log_values[i - first] = point_at(track, i)->log_value;
    return seven_digits(lnt_track_from_log(track, lnt_medianf(log_values, end - first)));
}

void lnt_change_set_figures(LntChange *change, const LntTrack *track, double before)
{
    LntFigures *figures = &change->finding.figures;
    double log_value = (double)lnt_track_to_log(track, before) + change->size;
    figures->before = before;
    figures->after = seven_digits(lnt_track_from_log(track, log_value));
    if (before == 0)
        return;
    double one = lnt_track_from_log(track, log_value - INTERVAL * change->error) / before - 1;
    double other = lnt_track_from_log(track, log_value + INTERVAL * change->error) / before - 1;
    figures->change = figures->after / before - 1;
    if (change->error == 0)
        one = other = figures->change;
    figures->change_low = fmin(fmin(one, other), figures->change);
    figures->change_high = fmax(fmax(one, other), figures->change);
}

float lnt_change_confidence(const LntChange *change)
{
    return erff(fabsf(change->size) / change->error / 2);
}

void lnt_change_test_samples(LntChange *change, const LntTrack *track, int first, int split,
                             int end)
{
    double pools[2][LNT_KEPT_SAMPLES];
    guint32 counts[2] = {0, 0}, newer = 0;
    for (int i = (int)track->n_points - 1; i >= first; i--) {
        const LntTrackPoint *point = point_at(track, i);
        if (newer + point->samples > LNT_KEPT_SAMPLES)
            break;
        double correction = expf(-track->sign * point->machine);
        double median =
            track->unit == 0 ? 0 : lnt_track_from_log(track, point->log_value) / track->unit;
        for (unsigned s = 0; i < end && s < point->samples; s++) {
            double sample = median + lnt_track_sample(track, newer + s);
            pools[i >= split][counts[i >= split]++] = sample * correction;
        }
        newer += point->samples;
    }
    change->finding.n_before = counts[0];
    change->finding.n_after = counts[1];
    change->finding.figures.p_value = lnt_rank_sum_p(pools[0], counts[0], pools[1], counts[1]);
}

LntBinary lnt_change_binary(const LntTrack *track, const LntWindow *window, int index)
{
    if (index + 1 == window->count || track->binary == LNT_BINARY_UNKNOWN)
        return track->binary;
    if (!track->follows_hash)
        return window->count - index <= track->same_binary_runs ? LNT_BINARY_SAME
                                                                : LNT_BINARY_UNKNOWN;
    return window->cause[index] == LNT_CAUSE_NONE ? LNT_BINARY_SAME : LNT_BINARY_CHANGED;
}

LntChange lnt_change_at(const LntSuiteState *state, const LntTrack *track, guint slot,
                        const LntWindow *window, int index)
{
    int first = lnt_window_start(window, index - 1), end = lnt_window_end(window, index);
    LntLevel old = lnt_window_level(window, first, index),
             new = lnt_window_level(window, index, end);
    LntChange change = lnt_change_new(state, track, slot, new.log_value - old.log_value);
    change.error = window->noise * sqrtf(LEVEL_VARIANCE * (1 / old.weight + 1 / new.weight));
    change.level = new.log_value;
    change.finding.since = window->run[index];
    change.finding.last_good =
        lnt_track_last_good(track, window->run[index], window->run[index - 1]);
    change.finding.binary = lnt_change_binary(track, window, index);

    double before = lnt_change_median(track, first, index);
    float corrected = change.size;
    float measured = lnt_track_to_log(track, lnt_change_median(track, index, end)) -
                     lnt_track_to_log(track, before);
    bool agree = fabsf(measured - corrected) <= AGREEMENT * change.error &&
                 measured * corrected > 0 && fabsf(measured) >= track->min_change;
    change.size = agree ? measured : corrected;
    lnt_change_set_figures(&change, track, before);
    if (agree) {
        LntFigures *figures = &change.finding.figures;
        figures->after = lnt_change_median(track, index, end);
        figures->change = before != 0 ? figures->after / before - 1 : NAN;
    }
    change.size = corrected;
    lnt_change_test_samples(&change, track, first, index, end);
    return change;
}

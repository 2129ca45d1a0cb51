#include "analysis/detector/change.h"

#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"

/* The 97.5% point of Student's t with 9 degrees of freedom, the noise's usual shape. */
static const double INTERVAL = 2.26;
/* A level's variance times its weight. */
static const float LEVEL_VARIANCE = 1.2F;
/* The medians are reported as they were measured unless their change is further than this many
 * standard errors from the one that is left once the machine is taken out. */
static const float AGREEMENT = 1.5F;

LntChange lnt_change_new(const LntModel *model, const LntTrack *track, guint slot, float size)
{
    LntVerdict verdict = size > 0 ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    LntChange change = {.slot = slot,
                        .finding = lnt_finding_new(verdict, track->test, track->series),
                        .level = track->level,
                        .size = size};
    change.finding.raised = model->now;
    return change;
}

/* Costs are floats, so further digits would be invented. */
static double seven_digits(double value)
{
    double scale = pow(10, 6 - floor(log10(fabs(value))));
    return isnormal(scale) ? round(value * scale) / scale : value;
}

/* The point with this index in a window, where the oldest is 0. */
static const LntPoint *point_at(const LntTrack *track, int index)
{
    return lnt_track_point(track, (int)track->n_points - 1 - index);
}

double lnt_change_median(const LntTrack *track, int first, int end)
{
    if (first + 1 == (int)track->n_points)
        return track->median;
    float costs[LNT_WINDOW];
    for (int i = first; i < end; i++)
        costs[i - first] = point_at(track, i)->cost;
    return seven_digits(lnt_track_value(track, lnt_middle(costs, end - first)));
}

void lnt_change_set_figures(LntChange *change, const LntTrack *track, double before)
{
    LntFigures *figures = &change->finding.figures;
    double cost = (double)lnt_track_cost(track, before) + change->size;
    figures->before = before;
    figures->after = seven_digits(lnt_track_value(track, cost));
    if (before == 0)
        return;
    double one = lnt_track_value(track, cost - INTERVAL * change->error) / before - 1;
    double other = lnt_track_value(track, cost + INTERVAL * change->error) / before - 1;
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
        const LntPoint *point = point_at(track, i);
        if (newer + point->samples > LNT_KEPT_SAMPLES)
            break;
        double correction = expf(-track->sign * point->machine);
        double median = track->unit == 0 ? 0 : lnt_track_value(track, point->cost) / track->unit;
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

LntBinary lnt_change_binary(const LntTrack *track, const LntPast *past, int index)
{
    if (index + 1 == past->count || track->binary == LNT_BINARY_UNKNOWN)
        return track->binary;
    if (!track->follows_hash)
        return past->count - index <= track->calm_runs ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
    return past->cause[index] == LNT_CAUSE_NONE ? LNT_BINARY_SAME : LNT_BINARY_CHANGED;
}

LntChange lnt_change_at(const LntModel *model, const LntTrack *track, guint slot,
                        const LntPast *past, int index)
{
    int first = lnt_past_start(past, index - 1), end = lnt_past_end(past, index);
    LntLevel old = lnt_past_level(past, first, index), new = lnt_past_level(past, index, end);
    LntChange change = lnt_change_new(model, track, slot, new.cost - old.cost);
    change.error = past->noise * sqrtf(LEVEL_VARIANCE * (1 / old.weight + 1 / new.weight));
    change.level = new.cost;
    change.finding.since = past->run[index];
    change.finding.last_good = lnt_track_last_good(track, past->run[index], past->run[index - 1]);
    change.finding.binary = lnt_change_binary(track, past, index);

    double before = lnt_change_median(track, first, index);
    float corrected = change.size;
    float measured =
        lnt_track_cost(track, lnt_change_median(track, index, end)) - lnt_track_cost(track, before);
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

/* Adding a run to a track: its scale, its summary, and what is known of its build. */
#include "analysis/detector/track.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"

/* Ratios are held within these bounds, so that no float overflows. */
static const double LEAST_RATIO = 1e-30, MOST_RATIO = 1e30;

LntTrack *lnt_track_new(const LntSeries *series, const LntTraits *traits)
{
    LntTrack *track = g_new0(LntTrack, 1);
    track->test = series->test;
    track->series = series->id;
    track->set_change = (float)traits->min_change;
    track->min_change = log1pf(track->set_change);
    track->set_amount = (float)traits->min_amount;
    track->confidence = (float)traits->confidence;
    track->sign = traits->higher_is_better ? -1 : 1;
    track->follows_hash = traits->follows_hash;
    track->is_time = lnt_unit_is_time(traits->unit);
    track->is_size = lnt_metric_is_size(series->metric);
    track->is_declared_exact = traits->is_exact;
    track->shows_work = track->is_size || lnt_metric_is_instructions(series->metric);
    return track;
}

void lnt_track_restart(LntTrack *track)
{
    size_t kept = offsetof(LntTrack, linear);
    g_clear_pointer(&track->points, g_free);
    g_clear_pointer(&track->reported, g_array_unref);
    memset((char *)track + kept, 0, sizeof *track - kept);
}

void lnt_track_free(LntTrack *track)
{
    lnt_track_restart(track);
    g_free(track);
}

static float ratio_of(const LntTrack *track, double value)
{
    return value == 0 ? 0 : (float)CLAMP(value / track->unit, -MOST_RATIO, MOST_RATIO);
}

/* The inverse hyperbolic sine is like a logarithm, but passes through zero. The factor gives a
 * small change near `unit` the size that it would have in logarithms. */
float lnt_track_to_log(const LntTrack *track, double value)
{
    float ratio = ratio_of(track, value);
    return track->sign * (track->linear ? (float)G_SQRT2 * asinhf(ratio)
                                        : logf(lnt_max(ratio, (float)LEAST_RATIO)));
}

double lnt_track_from_log(const LntTrack *track, double log_value)
{
    log_value *= track->sign;
    return track->unit * (track->linear ? sinh(log_value / G_SQRT2) : exp(log_value));
}

/* Stores the upper 16 bits of the float, rounded. */
static void keep_sample(LntTrack *track, guint32 index, float sample)
{
    guint32 bits;
    memcpy(&bits, &sample, sizeof bits);
    track->samples[index % LNT_KEPT_SAMPLES] = (guint16)((bits + 0x8000) >> 16);
}

float lnt_track_sample(const LntTrack *track, guint32 age)
{
    guint32 bits = (guint32)track->samples[(track->n_samples - 1 - age) % LNT_KEPT_SAMPLES] << 16;
    float sample;
    memcpy(&sample, &bits, sizeof sample);
    return sample;
}

/* Puts all that is remembered on the scale that passes through zero, with a new unit. */
static void make_linear(LntTrack *track, double unit)
{
    LntTrack old = *track;
    track->linear = true;
    track->unit = unit;
    for (guint i = 0; i < track->n_points; i++) {
        LntTrackPoint *point = &track->points[i];
        point->median = lnt_track_to_log(track, lnt_track_from_log(&old, point->median));
        point->machine = 0;
    }
    for (guint32 age = 0; age < MIN(track->n_samples, LNT_KEPT_SAMPLES); age++)
        keep_sample(track, track->n_samples - 1 - age,
                    ratio_of(track, lnt_track_sample(&old, age) * old.unit));
    track->level.value = lnt_track_to_log(track, lnt_track_from_log(&old, track->level.value));
    track->anchor.n_runs = 0;
}

/* Sets the unit, and switches to the linear scale at a value of 0 or less. A first value near zero
 * says nothing about the series' size, so the first few runs may enlarge the unit. */
static void choose_scale(LntTrack *track, double median, double lowest, double highest)
{
    double reach = fmax(-lowest, highest);
    if (track->unit == 0)
        track->unit = median != 0 ? fabs(median) : reach;
    bool widens = track->n_points < LNT_HORIZON && reach > track->unit;
    if (track->linear ? widens : lowest <= 0)
        make_linear(track, widens ? reach : track->unit);
}

static double quantile(const double *sorted, guint32 count, double index)
{
    g_assert(count > 0);
    guint32 below = MIN((guint32)index, count - 1), above = MIN(below + 1, count - 1);
    double share = index - below;
    return sorted[below] * (1 - share) + sorted[above] * share;
}

/* Sorts the samples into `sorted`, thinning them if they are many. Returns how many there are. */
static guint32 sort_samples(const LntObservation *observation, double *sorted)
{
    guint32 count = observation->count;
    if (count <= LNT_SAMPLES_A_RUN) {
        lnt_sort_few(observation->samples, count, sorted);
        return count;
    }
    g_autofree double *all = g_memdup2(observation->samples, count * sizeof(double));
    gsl_sort(all, 1, count);
    const guint32 kept = LNT_SAMPLES_A_RUN - 1; /* odd, so that the median is among them */
    for (guint32 i = 0; i < kept; i++)
        sorted[i] = quantile(all, count, (i + 1.0) * (count + 1) / (kept + 1) - 1);
    return kept;
}

/* The coded distance from the median to the best quartile. Unlike the best sample, the quartile
 * does not depend on the number of samples. Of three samples, it is the best one. A run of one
 * sample is taken to have the usual spread, so that its value can be compared with the others. */
static guint8 spread_of(LntTrack *track, const double *sorted, guint32 count, float median)
{
    float spread = track->usual_spread;
    if (count > 1) {
        double index = MAX(0, (count + 1) / 4.0 - 1);
        double best = quantile(sorted, count, track->sign > 0 ? index : count - 1 - index);
        spread = lnt_max(0, median - lnt_track_to_log(track, best));
        track->usual_spread += (spread - track->usual_spread) / (float)(track->n_points + 1);
    }
    return (guint8)lnt_min(sqrtf(spread) / LNT_SPREAD_STEP + 0.5F, G_MAXUINT8);
}

static LntHint hint_of(LntTrack *track, const LntObservation *observation)
{
    track->binary = lnt_identity_compare(track->identity, observation->identity);
    if (!track->follows_hash || track->n_points == 0)
        return LNT_HINT_UNKNOWN;
    if (track->binary == LNT_BINARY_SAME)
        return LNT_HINT_SAME_BINARY;
    if (track->binary == LNT_BINARY_UNKNOWN) {
        static const LntHint by_work[] = {LNT_HINT_UNKNOWN, LNT_HINT_SAME_WORK, LNT_HINT_REBUILT,
                                          LNT_HINT_NEW_WORK};
        return by_work[observation->work];
    }
    return observation->work == LNT_WORK_NEW ? LNT_HINT_NEW_WORK : LNT_HINT_REBUILT;
}

LntWork lnt_track_work(const LntTrack *track)
{
    double move = fabs(track->median / track->previous_median - 1);
    if (track->n_points < 2 || !(track->exactness.exact || move > LNT_OUTLIER * track->deviation))
        return LNT_WORK_UNKNOWN;
    return move > LNT_NEW_WORK ? LNT_WORK_NEW : move > 0 ? LNT_WORK_TOUCHED : LNT_WORK_SAME;
}

guint lnt_track_witnesses(const LntTrack *track)
{
    double reach = track->margin * (fabs(track->median) + fabs(track->previous_median));
    bool is_clear = track->margin > 0 && fabs(track->median - track->previous_median) > 2 * reach;
    return is_clear ? LNT_SAMPLES_A_RUN : lnt_track_newest(track)->samples;
}

/* A series that is seen only once or twice takes little room. */
guint lnt_track_capacity(guint n_points)
{
    return n_points == 0 ? 0 : n_points <= LNT_HORIZON ? LNT_HORIZON : LNT_WINDOW;
}

/* A full track forgets several points at once, so that the rest are seldom moved. */
static LntTrackPoint *append_point(LntTrack *track)
{
    if (track->n_points == LNT_WINDOW) {
        track->n_points -= LNT_HORIZON;
        memmove(track->points, track->points + LNT_HORIZON,
                track->n_points * sizeof(LntTrackPoint));
    }
    guint capacity = lnt_track_capacity(track->n_points + 1U);
    if (capacity > lnt_track_capacity(track->n_points))
        track->points = g_renew(LntTrackPoint, track->points, capacity);
    return &track->points[track->n_points++];
}

static void update_exactness(LntTrack *track, double range)
{
    const LntTrackPoint *point = lnt_track_newest(track);
    LntExactRun run = {
        track->median,
        track->previous_median,
        range,
        track->set_change,
        .is_time = track->is_time && !track->is_declared_exact,
        .is_known_exact = track->is_size || track->is_declared_exact,
        .one_sample = point->samples == 1,
        .same_binary = point->hint == LNT_HINT_SAME_BINARY,
    };
    for (int age = 2; age < track->n_points && run.returned_after == 0 &&
                      (age == 2 || track->exactness.repeat_share > LNT_EXACT_SHARE / 2);
         age++)
        run.returned_after = point[-age].median == point->median ? age : 0;
    track->exactness = lnt_exactness_update(track->exactness, &run);
}

void lnt_track_add(LntTrack *track, LntPosition run, const LntObservation *observation,
                   float repeat_share)
{
    double sorted[LNT_SAMPLES_A_RUN] = {0};
    guint32 count = sort_samples(observation, sorted);
    g_assert(count > 0);
    double median = sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
    choose_scale(track, median, sorted[0], sorted[count - 1]);

    LntTrackPoint point = {run, lnt_track_to_log(track, median), .samples = (guint8)count};
    point.spread = spread_of(track, sorted, count, point.median);
    point.hint = (guint8)hint_of(track, observation);
    if (track->n_points == 0) {
        track->exactness.repeat_share = repeat_share;
        track->median = median;
    }
    *append_point(track) = point;
    for (guint32 i = 0; i < count; i++)
        keep_sample(track, track->n_samples++, ratio_of(track, sorted[i] - median));

    if (lnt_hint_allows_change(point.hint)) {
        track->changeable_run = run;
        track->carried_before = track->carried_run;
    }
    track->carried_run = run;
    track->previous_median = track->median;
    track->median = median;
    track->identity = observation->identity;
    track->margin = observation->margin;
    update_exactness(track, sorted[count - 1] - sorted[0]);
}

/* Adding a run to a track: its scale, its summary, and why a change could begin there. */
#include "analysis/detector/track.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"

/* Older points are dropped, so that 15 bits can say which run a point is from. */
enum { OLDEST_RUN = 16000 };
/* A binary that changed in so many runs in a row is taken always to change. */
enum { ALWAYS_RUNS = 5 };
/* Ratios are held within these bounds, so that no float overflows. */
static const double LEAST_RATIO = 1e-30, MOST_RATIO = 1e30;
/* Two levels differ if they are this many deviations of the noise apart. */
static const float DISTINCT_LEVELS = 2.0F;
/* The usual gap is a running mean over about this many runs. */
enum { GAP_RUNS = 32 };

void lnt_track_init(LntTrack *track, const LntSeries *series, const LntTraits *traits)
{
    memset(track, 0, sizeof *track);
    track->test = series->test;
    track->series = series->id;
    track->min_change = (float)traits->min_change;
    track->confidence = (float)traits->confidence;
    track->sign = traits->higher_is_better ? -1 : 1;
    track->follows_hash = traits->follows_hash;
    track->is_time = lnt_unit_is_time(traits->unit);
    track->is_size = lnt_metric_is_size(series->metric);
    lnt_track_restart(track);
}

void lnt_track_restart(LntTrack *track)
{
    size_t kept = offsetof(LntTrack, linear);
    memset((char *)track + kept, 0, sizeof *track - kept);
    track->run = track->previous_run = LNT_NO_POSITION;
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
    for (int age = 0; age < (int)track->n_points; age++) {
        LntTrackPoint *point = lnt_track_point(track, age);
        point->log_value = lnt_track_to_log(track, lnt_track_from_log(&old, point->log_value));
        point->machine = 0;
    }
    for (guint32 age = 0; age < MIN(track->n_samples, LNT_KEPT_SAMPLES); age++)
        keep_sample(track, track->n_samples - 1 - age,
                    ratio_of(track, lnt_track_sample(&old, age) * old.unit));
    track->level = lnt_track_to_log(track, lnt_track_from_log(&old, track->level));
    track->anchor = lnt_track_to_log(track, lnt_track_from_log(&old, track->anchor));
    track->recent = track->level;
    track->n_binaries = 0;
}

/* Sets the unit, and switches to the linear scale at a value of 0 or less. A first value near zero
 * says nothing about the series' size, so the first few runs may enlarge the unit. */
static void choose_scale(LntTrack *track, double median, double lowest, double highest)
{
    double reach = fmax(-lowest, highest);
    if (track->unit == 0)
        track->unit = median != 0 ? fabs(median) : reach;
    bool widens = track->n_runs < LNT_HORIZON && reach > track->unit;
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

/* The distance from the median to the best quartile. Unlike the best sample, the quartile does not
 * depend on the number of samples. Of three samples, it is the best one. */
static float gap_of(LntTrack *track, const double *sorted, guint32 count, float log_value)
{
    if (count == 1)
        return track->usual_gap;
    double index = MAX(0, (count + 1) / 4.0 - 1);
    double best = quantile(sorted, count, track->sign > 0 ? index : count - 1 - index);
    float gap = lnt_max(0, log_value - lnt_track_to_log(track, best));
    track->usual_gap += (gap - track->usual_gap) / (float)MIN(track->n_runs + 1, GAP_RUNS);
    return gap;
}

static guint32 short_key(LntIdentity identity)
{
    return (guint32)identity.key[identity.key[LNT_HASH_OWN] ? LNT_HASH_OWN : LNT_HASH_GIVEN];
}

/* Remembers the level of the binary that is replaced, and checks whether the new one is an earlier
 * binary that has come back. */
static LntCause cause_of_rebuild(LntTrack *track, const LntObservation *observation)
{
    static const LntCause by_size[] = {LNT_CAUSE_REBUILT, LNT_CAUSE_TOUCHED, LNT_CAUSE_TOUCHED,
                                       LNT_CAUSE_RESIZED};
    LntCause cause = by_size[observation->size];
    guint32 key = short_key(observation->identity);
    for (guint32 age = 1; age <= MIN(track->n_binaries, LNT_KEPT_BINARIES); age++) {
        const LntBinaryLevel *seen =
            &track->binaries[(track->n_binaries - age) % LNT_KEPT_BINARIES];
        if (seen->key != key)
            continue;
        bool differs = fabsf(seen->level - track->level) > DISTINCT_LEVELS * track->noise;
        cause = differs ? LNT_CAUSE_RETURNED : LNT_CAUSE_TOUCHED;
        track->returned_level = differs ? seen->level : track->returned_level;
        break;
    }
    track->binaries[track->n_binaries++ % LNT_KEPT_BINARIES] =
        (LntBinaryLevel){short_key(track->identity), track->level};
    return cause;
}

/* Whether each of the last few runs changed the hash. Such a hash says no more than having none. */
static bool is_always_rebuilt(LntTrack *track, LntPosition run)
{
    int runs = MIN((int)track->n_points - 1, ALWAYS_RUNS);
    for (int age = 0; age < runs; age++) {
        const LntTrackPoint *point = lnt_track_point(track, age);
        if (point->cause == LNT_CAUSE_NONE || lnt_point_run(point, track) + (guint32)age + 1 != run)
            return false;
    }
    return runs > 0;
}

static LntCause cause_of(LntTrack *track, LntPosition run, const LntObservation *observation)
{
    static const LntCause by_size[] = {LNT_CAUSE_UNKNOWN, LNT_CAUSE_SAME_SIZE, LNT_CAUSE_TOUCHED,
                                       LNT_CAUSE_RESIZED};
    track->binary = lnt_identity_compare(track->identity, observation->identity);
    if (track->n_runs == 0)
        return LNT_CAUSE_NONE;
    if (!track->follows_hash)
        return LNT_CAUSE_UNKNOWN;
    if (track->binary == LNT_BINARY_UNKNOWN)
        return by_size[observation->size];
    if (track->binary == LNT_BINARY_SAME)
        return LNT_CAUSE_NONE;
    LntCause cause = cause_of_rebuild(track, observation);
    return cause == LNT_CAUSE_REBUILT && is_always_rebuilt(track, run) ? LNT_CAUSE_UNKNOWN : cause;
}

static void drop_old_points(LntTrack *track, LntPosition run)
{
    while (track->n_points > 0 &&
           run - lnt_point_run(lnt_track_point(track, (int)track->n_points - 1), track) >
               OLDEST_RUN)
        track->n_points--;
    if (track->n_points == 0)
        lnt_track_restart(track);
}

double lnt_track_add(LntTrack *track, LntPosition run, const LntObservation *observation)
{
    if (run > OLDEST_RUN)
        drop_old_points(track, run);
    double sorted[LNT_SAMPLES_A_RUN] = {0};
    guint32 count = sort_samples(observation, sorted);
    g_assert(count > 0);
    double median = sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
    choose_scale(track, median, sorted[0], sorted[count - 1]);

    float log_value = lnt_track_to_log(track, median);
    float code = sqrtf(gap_of(track, sorted, count, log_value)) / LNT_GAP_STEP + 0.5F;
    LntCause cause = cause_of(track, run, observation);
    track->points[track->n_runs++ % LNT_WINDOW] =
        (LntTrackPoint){.log_value = log_value,
                        .run = run & 0x7fffU,
                        .gap = (unsigned)lnt_min(code, LNT_GAP_CODES - 1) & 0x7fU,
                        .samples = count & 0xfU,
                        .cause = cause & 7U};
    track->n_points = MIN(track->n_points + 1, LNT_WINDOW);
    for (guint32 i = 0; i < count; i++)
        keep_sample(track, track->n_samples++, ratio_of(track, sorted[i] - median));

    bool same = track->binary == LNT_BINARY_SAME;
    track->same_binary_runs = same ? (guint8)MIN(track->same_binary_runs + 1, G_MAXUINT8) : 0;
    if (lnt_cause_allows_change(cause)) {
        track->changeable_run = run;
        track->carried_before = track->carried_run;
    }
    track->carried_run = run;
    track->previous_run = track->run;
    track->run = run;
    track->previous_median = track->n_runs > 1 ? track->median : median;
    track->median = median;
    track->identity = observation->identity;
    return sorted[count - 1] - sorted[0];
}

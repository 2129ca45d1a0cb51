#include "analysis/detector/robust.h"

#include <glib.h>
#include <math.h>

/* For Gaussian noise: the deviation over the median absolute value, and over the root mean square
 * of what lies within CUT deviations. */
static const float PER_MEDIAN = 1.483F, PER_CUT_SQUARE = 1.02F;
static const float CUT = 3.0F;

/* The value that has `k` smaller ones. Ranks are counted instead of sorting, since on so few values
 * branches cost more than comparisons. Each count narrows the range that holds the answer, and
 * values outside it are passed over. */
static float kth_smallest(const float *values, int count, int k)
{
    float low = -INFINITY, high = INFINITY;
    for (int i = 0; i < count; i++) {
        float candidate = values[i];
        if ((candidate <= low) | (candidate >= high))
            continue;
        int below = 0, equal = 0;
        for (int j = 0; j < count; j++) {
            below += values[j] < candidate;
            equal += values[j] == candidate;
        }
        if (below <= k && k < below + equal)
            return candidate;
        low = below <= k ? candidate : low;
        high = below <= k ? high : candidate;
    }
    return values[0];
}

float lnt_medianf(const float *values, int count)
{
    g_assert(count > 0);
    float upper = kth_smallest(values, count, count / 2), lower = -INFINITY;
    if (count % 2)
        return upper;
    int below = 0;
#pragma omp simd reduction(+ : below) reduction(max : lower)
    for (int i = 0; i < count; i++) {
        below += values[i] < upper;
        lower = lnt_max(lower, values[i] < upper ? values[i] : -INFINITY);
    }
    return below == count / 2 ? (lower + upper) / 2 : upper;
}

/* Starts from the absolute residual of the given rank, times `per_size`. Each round then takes the
 * root mean square of the residuals within CUT deviations. */
static float trimmed_deviation(const float *residuals, int count, int rank, float per_size,
                               int rounds)
{
    g_assert(count > 0 && count <= LNT_ROBUST_MOST);
    float sizes[LNT_ROBUST_MOST];
    for (int i = 0; i < count; i++)
        sizes[i] = fabsf(residuals[i]);
    float deviation = per_size * kth_smallest(sizes, count, rank);
    for (int round = 0; round < rounds; round++) {
        float squares = 0, inside = 0, limit = CUT * deviation;
#pragma omp simd reduction(+ : squares, inside)
        for (int i = 0; i < count; i++) {
            float counts = sizes[i] <= limit ? 1.0F : 0.0F;
            squares += counts * sizes[i] * sizes[i];
            inside += counts;
        }
        deviation = PER_CUT_SQUARE * sqrtf(squares / inside);
    }
    return deviation;
}

float lnt_robust_deviation(const float *residuals, int count)
{
    return trimmed_deviation(residuals, count, count / 2, PER_MEDIAN, 2);
}

float lnt_core_deviation(const float *residuals, int count)
{
    const float per_quartile = 3.138F; /* a quarter of normal values lie within 0.319 deviations */
    return trimmed_deviation(residuals, count, count / 4, per_quartile, 4);
}

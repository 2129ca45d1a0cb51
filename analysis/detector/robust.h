/* Robust estimates, and other arithmetic, for the detector's short arrays of floats. */
#pragma once

enum { LNT_ROBUST_MOST = 256 }; /* the longest array that these functions take */

/* The median. There must be at least one value. */
float lnt_medianf(const float *values, int count);

/* The standard deviation of the bulk of `residuals`, which are centred on 0: the root mean square
 * of those within three deviations, starting from the median absolute one. */
float lnt_robust_deviation(const float *residuals, int count);

/* The same where up to half of `residuals` may be outliers. It starts from their lowest quartile,
 * and so needs more of them. */
float lnt_core_deviation(const float *residuals, int count);

/* The stride that picks at most `most` of `count` entries. */
static inline int lnt_stride(int count, int most)
{
    return count > most ? (count + most - 1) / most : 1;
}

/* Unlike fminf and fmaxf, these compile to one instruction. */
static inline float lnt_min(float a, float b)
{
    return a < b ? a : b;
}

static inline float lnt_max(float a, float b)
{
    return a > b ? a : b;
}

static inline float lnt_clip(float value, float limit)
{
    return lnt_max(-limit, lnt_min(limit, value));
}

static inline float lnt_square(float value)
{
    return value * value;
}

static inline float lnt_dot(const float *a, const float *b, int count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

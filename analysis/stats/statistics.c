#include "analysis/stats/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "analysis/stats/ranks.h"

void lnt_statistics_init(void)
{
    gsl_set_error_handler_off();
}

static double *sorted_copy(const double *values, size_t count)
{
    double *copy = g_memdup2(values, count * sizeof *values);
    gsl_sort(copy, 1, count);
    return copy;
}

double lnt_median(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    /* GSL reorders its argument. The few samples of one run are copied without an allocation. */
    double few[16];
    size_t size = count * sizeof *values;
    g_autofree double *many = size > sizeof few ? g_memdup2(values, size) : NULL;
    double *copy = many ? many : memcpy(few, values, size);
    /* Each middle value is halved first, as their sum may overflow. */
    double upper = gsl_stats_select(copy, 1, count, count / 2);
    double lower = count % 2 ? upper : gsl_stats_select(copy, 1, count, count / 2 - 1);
    return lower == upper ? upper : lower / 2 + upper / 2;
}

double lnt_rank_sum_p(const double *before, size_t n_before, const double *after, size_t n_after)
{
    if (n_before == 0 || n_after == 0)
        return NAN;
    g_autofree double *a = sorted_copy(before, n_before), *b = sorted_copy(after, n_after);
    return lnt_ranks_p(a, n_before, b, n_after);
}

/* Two sorted samples. */
typedef struct {
    double *before, *after;
    size_t n_before, n_after;
} Pair;

/* The k-th smallest, from 1, of all differences after - before. Bisection finds it without listing
 * them, and each bound moves onto a real difference, so the search ends exactly. */
static double kth_difference(const Pair *pair, double k)
{
    double low = pair->after[0] - pair->before[pair->n_before - 1];
    double high = pair->after[pair->n_after - 1] - pair->before[0];
    while (low < high) {
        double middle = low / 2 + high / 2, count = 0, below = low, above = high;
        middle = middle < high ? middle : low;
        for (size_t j = 0, i = 0; j < pair->n_after; j++) {
            while (i < pair->n_before && pair->after[j] - pair->before[i] > middle)
                i++;
            count += (double)(pair->n_before - i);
            if (i < pair->n_before)
                below = fmax(below, pair->after[j] - pair->before[i]);
            if (i > 0)
                above = fmin(above, pair->after[j] - pair->before[i - 1]);
        }
        if (count >= k)
            high = below;
        else
            low = above;
    }
    return low;
}

/* Student's interval, for samples too small for ranks to give one. */
static void student_interval(const Pair *pair, double tail, double bounds[2])
{
    double n = (double)pair->n_before, m = (double)pair->n_after;
    double squares = gsl_stats_tss(pair->before, 1, pair->n_before) +
                     gsl_stats_tss(pair->after, 1, pair->n_after);
    double shift = gsl_stats_mean(pair->after, 1, pair->n_after) -
                   gsl_stats_mean(pair->before, 1, pair->n_before);
    double half =
        gsl_cdf_tdist_Qinv(tail, n + m - 2) * sqrt(squares / (n + m - 2) * (1 / n + 1 / m));
    bounds[0] = shift - half;
    bounds[1] = shift + half;
}

/* The interval of the shift between the samples (Hodges and Lehmann, 1963). */
static void shift_interval(const Pair *pair, double tail, double bounds[2])
{
    double k = lnt_ranks_critical(pair->n_before, pair->n_after, tail);
    if (k < 1) {
        student_interval(pair, tail, bounds);
        return;
    }
    bounds[0] = kth_difference(pair, k);
    bounds[1] = kth_difference(pair, (double)pair->n_before * (double)pair->n_after + 1 - k);
}

LntFigures lnt_two_samples(const double *before, size_t n_before, const double *after,
                           size_t n_after, double coverage)
{
    LntFigures figures = lnt_figures_none();
    figures.before = lnt_median(before, n_before);
    figures.after = lnt_median(after, n_after);
    if (n_before == 0 || n_after == 0)
        return figures;
    g_autofree double *a = sorted_copy(before, n_before), *b = sorted_copy(after, n_after);
    figures.p_value = lnt_ranks_p(a, n_before, b, n_after);
    if (figures.before == 0) {
        figures.change = figures.after == 0 ? 0 : NAN;
        return figures;
    }
    figures.change = figures.after / figures.before - 1;
    if (n_before + n_after < 3)
        return figures;

    bool positive = a[0] > 0 && b[0] > 0;
    for (size_t i = 0; positive && i < n_before; i++)
        a[i] = log(a[i]);
    for (size_t i = 0; positive && i < n_after; i++)
        b[i] = log(b[i]);
    double bounds[2];
    shift_interval(&(Pair){a, b, n_before, n_after}, (1 - coverage) / 2, bounds);
    if (isnan(bounds[0]) || isnan(bounds[1]))
        return figures; /* Student's interval could not be computed, so there is none */
    for (int i = 0; i < 2; i++)
        bounds[i] = positive ? expm1(bounds[i]) : bounds[i] / figures.before;
    /* The shift is not quite the change of the medians, which the interval must hold. */
    figures.change_low = fmin(figures.change, fmin(bounds[0], bounds[1]));
    figures.change_high = fmax(figures.change, fmax(bounds[0], bounds[1]));
    return figures;
}

static int compare_pointed(gconstpointer a, gconstpointer b)
{
    double left = **(double *const *)a, right = **(double *const *)b;
    return (left > right) - (left < right);
}

void lnt_adjust_for_many(double *p_values, size_t count)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (!isnan(p_values[i]))
            g_ptr_array_add(ranked, &p_values[i]);
    }
    g_ptr_array_sort(ranked, compare_pointed);
    double least = 1;
    for (guint rank = ranked->len; rank > 0; rank--) {
        double *p = ranked->pdata[rank - 1];
        *p = least = fmin(least, *p * ranked->len / rank);
    }
}

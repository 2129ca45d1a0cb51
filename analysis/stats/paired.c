#include "analysis/stats/paired.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

/* Ranks are doubled throughout, which makes a shared rank whole. */
enum { LARGEST_SUM = LNT_MOST_PAIRS * (LNT_MOST_PAIRS + 1) };

/* Sets at_most[s] to the chance that the ranks which a fair coin picks sum to s or less. */
static void distribution(const size_t *ranks, size_t count, double at_most[LARGEST_SUM + 1])
{
    for (size_t sum = 0; sum <= LARGEST_SUM; sum++)
        at_most[sum] = 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t sum = LARGEST_SUM + 1; sum-- > 0;)
            at_most[sum] = (at_most[sum] + (sum >= ranks[i] ? at_most[sum - ranks[i]] : 0)) / 2;
    }
}

double lnt_signed_rank_p(const double *differences, size_t count)
{
    g_assert(count <= LNT_MOST_PAIRS);
    size_t ranks[LNT_MOST_PAIRS], n_ranks = 0, negative_sum = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(differences[i]);
        if (size == 0)
            continue;
        size_t rank = 1;
        for (size_t j = 0; j < count; j++) {
            double other = fabs(differences[j]);
            rank += other == size ? 1 : other < size && other > 0 ? 2 : 0;
        }
        ranks[n_ranks++] = rank;
        negative_sum += differences[i] < 0 ? rank : 0;
    }
    double at_most[LARGEST_SUM + 1];
    distribution(ranks, n_ranks, at_most);
    return at_most[negative_sum];
}

LntEstimate lnt_paired_estimate(const double *differences, size_t count)
{
    g_assert(count > 0 && count <= LNT_MOST_PAIRS);
    const double tail = 0.025;
    double means[LARGEST_SUM / 2], at_most[LARGEST_SUM + 1];
    size_t ranks[LNT_MOST_PAIRS], n_means = 0, cut = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i] = 2 * (i + 1);
        for (size_t j = 0; j <= i; j++)
            means[n_means++] = (differences[i] + differences[j]) / 2;
    }
    gsl_sort(means, 1, n_means);
    distribution(ranks, count, at_most);
    while (at_most[2 * (cut + 1)] <= tail)
        cut++;
    return (LntEstimate){means[cut], gsl_stats_median_from_sorted_data(means, 1, n_means),
                         means[n_means - 1 - cut]};
}

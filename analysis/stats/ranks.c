#include "analysis/stats/ranks.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

/* The distribution is counted exactly up to this many pairs (25 against 25). Beyond, the normal
 * approximation is as good, and far cheaper. */
enum { EXACT_PAIRS = 625 };

/* ways[u] is the number of orderings with U = u, up to `most`. They are the coefficients of a
 * Gaussian binomial (Harding, 1984). */
static void count_untied(size_t small, size_t large, size_t most, double *ways)
{
    memset(ways, 0, (most + 1) * sizeof *ways);
    ways[0] = 1;
    for (size_t i = 1; i <= small; i++) {
        for (size_t u = most; u >= large + i; u--)
            ways[u] -= ways[u - large - i];
        for (size_t u = i; u <= most; u++)
            ways[u] += ways[u - i];
    }
}

static double orderings(size_t n_a, size_t n_b)
{
    double count = gsl_sf_choose((unsigned)(n_a + n_b), (unsigned)n_a);
    g_assert(isfinite(count)); /* within EXACT_PAIRS it is at most 50 choose 25 */
    return count;
}

static double untied_p(size_t small, size_t large, size_t u)
{
    double ways[EXACT_PAIRS + 1], tail = 0;
    count_untied(small, large, u, ways);
    for (size_t i = 0; i <= u; i++)
        tail += ways[i];
    return 2 * tail / orderings(small, large);
}

/* Shares out each group of equal values between the two samples in every possible way (Klotz,
 * 1966). U is doubled, since a tied pair counts half. */
static double tied_p(size_t small, size_t large, const GArray *groups, size_t twice_u)
{
    size_t width = 2 * small * large + 1, seen = 0;
    g_autofree double *ways = g_new0(double, (small + 1) * width); /* [values taken][2U] */
    ways[0] = 1;
    for (guint g = 0; g < groups->len; g++) {
        size_t size = g_array_index(groups, size_t, g);
        for (size_t taken = MIN(small, seen) + 1; taken-- > 0 && seen - taken <= large;) {
            size_t others = seen - taken;
            double choices = 1;
            for (size_t more = 1; more <= size && taken + more <= small; more++) {
                choices = choices * (double)(size - more + 1) / (double)more;
                if (others + size - more > large)
                    continue;
                double *to = ways + (taken + more) * width + more * (2 * others + size - more);
                for (size_t u = 0; u <= 2 * taken * others; u++)
                    to[u] += choices * ways[taken * width + u];
            }
        }
        seen += size;
    }
    double tails = 0;
    for (size_t u = 0; u < width; u++) {
        if (u <= twice_u || width - 1 - u <= twice_u)
            tails += ways[small * width + u];
    }
    return tails / orderings(small, large);
}

static double normal_p(size_t n_a, size_t n_b, const GArray *groups, size_t twice_u)
{
    double pairs = (double)n_a * (double)n_b, n = (double)(n_a + n_b), ties = 0;
    for (guint g = 0; g < groups->len; g++) {
        double size = (double)g_array_index(groups, size_t, g);
        ties += size * (size * size - 1);
    }
    double deviation = sqrt(pairs / 12 * (n + 1 - ties / (n * (n - 1))));
    return 2 * gsl_cdf_ugaussian_Q(((pairs - (double)twice_u) / 2 - 0.5) / deviation);
}

double lnt_ranks_p(const double *a, size_t n_a, const double *b, size_t n_b)
{
    g_autoptr(GArray) groups = g_array_sized_new(FALSE, FALSE, sizeof(size_t), (guint)(n_a + n_b));
    size_t twice_u = 0;
    for (size_t i = 0, j = 0; i < n_a || j < n_b;) {
        double value = j == n_b || (i < n_a && a[i] < b[j]) ? a[i] : b[j];
        size_t first_i = i, first_j = j;
        while (i < n_a && a[i] == value)
            i++;
        while (j < n_b && b[j] == value)
            j++;
        twice_u += (i - first_i) * (first_j + j);
        size_t size = i - first_i + j - first_j;
        g_array_append_val(groups, size);
    }
    if (groups->len == 1)
        return 1;
    twice_u = MIN(twice_u, 2 * n_a * n_b - twice_u);
    size_t small = MIN(n_a, n_b), large = MAX(n_a, n_b);
    if (small * large > EXACT_PAIRS)
        return fmin(1, normal_p(small, large, groups, twice_u));
    return fmin(1, groups->len == n_a + n_b ? untied_p(small, large, twice_u / 2)
                                            : tied_p(small, large, groups, twice_u));
}

double lnt_ranks_critical(size_t n_a, size_t n_b, double tail)
{
    g_assert(tail > 0 && tail < 1); /* the domain of the normal quantile */
    size_t pairs = n_a * n_b;
    if (pairs > EXACT_PAIRS) {
        double deviation = sqrt((double)pairs * (double)(n_a + n_b + 1) / 12);
        return fmax(0, floor((double)pairs / 2 + 0.5 + gsl_cdf_ugaussian_Pinv(tail) * deviation));
    }
    double ways[EXACT_PAIRS + 1], allowed = tail * orderings(n_a, n_b) * (1 + 1e-12);
    count_untied(MIN(n_a, n_b), MAX(n_a, n_b), pairs / 2, ways);
    size_t k = 0;
    while (k <= pairs / 2 && ways[k] <= allowed)
        allowed -= ways[k++];
    return (double)k;
}

double lnt_ranks_least_p(size_t n_a, size_t n_b)
{
    double log_orderings = gsl_sf_lnchoose((unsigned)(n_a + n_b), (unsigned)n_a);
    g_assert(isfinite(log_orderings)); /* it fails only if the sum of the sizes wraps around */
    return fmin(1, 2 * exp(-log_orderings));
}

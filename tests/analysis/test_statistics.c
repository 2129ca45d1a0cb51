#include <math.h>

#include "analysis/detector/robust.h"
#include "analysis/stats/statistics.h"
#include "support/check.h"

enum { MOST = 14 };

static double pairs_won(const double *values, size_t count, unsigned chosen)
{
    double u = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            if ((chosen >> i & 1) && !(chosen >> j & 1))
                u += values[i] > values[j] ? 1 : values[i] == values[j] ? 0.5 : 0;
        }
    }
    return u;
}

/* The share of all splits that are as far from even as the one into the first `n` and the rest. */
static double p_by_enumeration(const double *values, size_t count, size_t n)
{
    double even = (double)(n * (count - n)) / 2, splits = 0, extreme = 0;
    double observed = fabs(pairs_won(values, count, (1U << n) - 1) - even);
    for (unsigned chosen = 0; chosen < 1U << count; chosen++) {
        if ((size_t)__builtin_popcount(chosen) != n)
            continue;
        splits++;
        extreme += fabs(pairs_won(values, count, chosen) - even) >= observed;
    }
    return extreme / splits;
}

static void test_rank_sum_equals_enumeration_with_and_without_ties(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int repeat = 0; repeat < 300; repeat++) {
        size_t n = (size_t)g_rand_int_range(random, 1, 8),
               m = (size_t)g_rand_int_range(random, 1, 7);
        int distinct = repeat % 3 ? g_rand_int_range(random, 1, 8) : 1000000;
        double values[MOST];
        for (size_t i = 0; i < n + m; i++)
            values[i] = g_rand_int_range(random, 0, distinct) + (i < n ? 0 : repeat % 4);
        assert_near(lnt_rank_sum_p(values, n, values + n, m), p_by_enumeration(values, n + m, n),
                    1e-12);
    }
}

static void test_rank_sum_of_large_samples_and_of_none(void **state)
{
    (void)state;
    double before[40], after[40];
    for (int i = 0; i < 40; i++) {
        before[i] = i;
        after[i] = i + 6;
    }
    /* scipy.stats.mannwhitneyu(range(40), range(6, 46), method="asymptotic") */
    assert_near(lnt_rank_sum_p(before, 40, after, 40), 0.033022506331, 1e-9);
    assert_true(isnan(lnt_rank_sum_p(before, 0, after, 3)));
    assert_near(lnt_ranks_least_p(1, 999999), 2e-6, 1e-12);
    assert_near(lnt_ranks_least_p(1000000, 1000000), 0, 0);
}

static void test_critical_values_match_the_printed_tables(void **state)
{
    (void)state;
    /* One more than the largest U that is significant at 0.05, two-sided. */
    static const size_t cases[][3] = {{3, 3, 0}, {4, 4, 1}, {5, 8, 7}, {10, 10, 24}, {20, 20, 128}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_near(lnt_ranks_critical(cases[i][0], cases[i][1], 0.025), (double)cases[i][2], 0);
    assert_near(lnt_ranks_critical(30, 30, 0.025), 318, 1); /* approximated */
}

static void test_interval_of_four_against_four_spans_the_extreme_ratios(void **state)
{
    (void)state;
    const double before[] = {10, 11, 9, 10}, after[] = {13, 12, 14, 13};
    LntFigures figures = lnt_two_samples(before, 4, after, 4, 0.95);
    assert_near(figures.change, 0.3, 1e-12);
    assert_near(figures.change_low, 12.0 / 11 - 1, 1e-12);
    assert_near(figures.change_high, 14.0 / 9 - 1, 1e-12);
}

static void test_intervals_hold_the_true_change_as_often_as_they_say(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const size_t sizes[] = {3, 10, 60};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        int held = 0;
        for (int repeat = 0; repeat < 1000; repeat++) {
            double before[60], after[60];
            for (size_t i = 0; i < sizes[s]; i++) {
                before[i] = g_rand_double_range(random, 1, 1.1);
                after[i] = 1.2 * g_rand_double_range(random, 1, 1.1);
            }
            LntFigures figures = lnt_two_samples(before, sizes[s], after, sizes[s], 0.95);
            held += figures.change_low <= 0.2 && 0.2 <= figures.change_high;
        }
        assert_in_range(held, 920, 980);
    }
}

static void test_figures_that_cannot_be_computed_are_nan(void **state)
{
    (void)state;
    const double zeros[] = {0, 0}, threes[] = {3, 3};
    assert_true(isnan(lnt_two_samples(zeros, 2, threes, 2, 0.95).change));
    assert_true(isnan(lnt_two_samples(threes, 1, threes, 1, 0.95).change_low));
    assert_true(isnan(lnt_median(NULL, 0)));

    /* Student's interval overflows here, and must not shrink to the change itself. */
    const double lowest[] = {-1.0e308, -1.1e308}, highest[] = {1.0e308, 1.1e308};
    LntFigures figures = lnt_two_samples(lowest, 2, highest, 2, 0.95);
    assert_true(isnan(figures.change_low) && isnan(figures.change_high));
}

static void test_values_near_the_largest_double_do_not_overflow(void **state)
{
    (void)state;
    const double before[] = {1.00e308, 1.01e308, 1.02e308, 1.03e308};
    const double after[] = {1.50e308, 1.52e308, 1.525e308, 1.53e308};
    for (size_t count = 2; count <= 4; count++) {
        LntFigures figures = lnt_two_samples(before, count, after, count, 0.95);
        assert_near(figures.change, 0.5, 0.01);
        assert_true(figures.change_low > 0.3 && figures.change_high < 0.7);
    }
}

static void test_q_values_match_a_worked_example(void **state)
{
    (void)state;
    double p[] = {0.04, NAN, 0.01, 0.03, 0.5};
    lnt_benjamini_hochberg(p, 5);
    assert_near(p[2], 0.04, 1e-12);
    assert_near(p[0], 0.04 * 4 / 3, 1e-12);
    assert_near(p[3], 0.04 * 4 / 3, 1e-12);
    assert_near(p[4], 0.5, 1e-12);
    assert_true(isnan(p[1]));
}

static void test_the_fast_median_equals_the_plain_one(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int count = 1; count <= 100; count++) {
        float values[100];
        double same[100];
        for (int i = 0; i < count; i++)
            same[i] = values[i] = (float)g_rand_int_range(random, -count / 2, count);
        assert_near(lnt_medianf(values, count), lnt_median(same, (size_t)count), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rank_sum_equals_enumeration_with_and_without_ties),
        cmocka_unit_test(test_rank_sum_of_large_samples_and_of_none),
        cmocka_unit_test(test_critical_values_match_the_printed_tables),
        cmocka_unit_test(test_interval_of_four_against_four_spans_the_extreme_ratios),
        cmocka_unit_test(test_intervals_hold_the_true_change_as_often_as_they_say),
        cmocka_unit_test(test_figures_that_cannot_be_computed_are_nan),
        cmocka_unit_test(test_values_near_the_largest_double_do_not_overflow),
        cmocka_unit_test(test_q_values_match_a_worked_example),
        cmocka_unit_test(test_the_fast_median_equals_the_plain_one),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/check.h"

#include <math.h>

#include "analysis/stats/statistics.h"
#include "model/builder.h"
#include "model/parallel.h"
#include "simulator.h"

enum { TESTS = 400, RUNS = 40, SAMPLES = 3, OUTER = 5, INNER = 1000 };

static void count_inner(gpointer counts, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        ((int *)counts)[i]++;
}

static void count_outer(gpointer counts, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        lnt_parallel_for(INNER, 7, count_inner, (int *)counts + i * INNER);
}

static void test_each_round_of_nested_loops_is_done_once(G_GNUC_UNUSED void **state)
{
    int counts[OUTER * INNER] = {0};
    for (guint n_threads = 1; n_threads <= 6; n_threads++) {
        g_autoptr(LntHelpers) helpers = lnt_helpers_start(n_threads);
        for (int repeat = 0; repeat < 50; repeat++)
            lnt_parallel_for(OUTER, 1, count_outer, counts);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        assert_int_equal(counts[i], 6 * 50);
}

/* One test in twenty is rebuilt at each run, and a third of those change. */
static LntResults *measure(double *levels, int *binaries, GRand *random)
{
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    double machine = 0.01 * sim_normal(random);
    for (LntId test = 0; test < TESTS; test++) {
        if (g_rand_int_range(random, 0, 20) == 0 && ++binaries[test] % 3 == 1)
            levels[test] += 0.1 * sim_normal(random);
        g_autofree char *hash = g_strdup_printf("%d", binaries[test]);
        double samples[SAMPLES];
        for (int i = 0; i < SAMPLES; i++)
            samples[i] = exp(levels[test] + machine + 0.01 * sim_normal(random));
        lnt_builder_test(builder, test, LNT_STATUS_PASS, hash, NULL);
        lnt_builder_samples(builder, test, samples, SAMPLES, false);
    }
    g_autoptr(GPtrArray) batches = lnt_builder_finish(builder);
    return lnt_results_ref(batches->pdata[0]);
}

/* A line for each finding of a made-up history, with its figures to the last bit. */
static char *replay(guint n_threads)
{
    g_autoptr(LntCatalog) catalog = lnt_catalog_new();
    for (int test = 0; test < TESTS; test++) {
        g_autofree char *name = g_strdup_printf("t%d", test);
        lnt_catalog_add_series(catalog, lnt_catalog_add_test(catalog, name), "execution_time");
    }
    g_autoptr(LntSettings) settings = lnt_settings_new();
    g_autoptr(LntDetector) detector = lnt_detector_new(catalog, settings);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) findings = lnt_array_new(LntFinding);
    g_autoptr(LntHelpers) helpers = lnt_helpers_start(n_threads);
    double levels[TESTS] = {0};
    int binaries[TESTS] = {0};
    for (int run = 0; run < RUNS; run++) {
        g_autoptr(LntResults) results = measure(levels, binaries, random);
        lnt_detector_step(detector, &(LntStep){.results = results}, findings);
    }
    assert_true(findings->len > 100);
    GString *text = g_string_new(NULL);
    LNT_FOR_EACH (const LntFinding, one, findings)
        g_string_append_printf(text, "%u %d %u %u %u %a %a %a\n", one->series, one->verdict,
                               one->raised, one->since, one->group, one->figures.change_low,
                               one->figures.p_value, one->figures.confidence);
    return g_string_free(text, FALSE);
}

static void test_findings_are_the_same_for_any_number_of_threads(G_GNUC_UNUSED void **state)
{
    g_autofree char *alone = replay(1), *two = replay(2), *seven = replay(7);
    assert_string_equal(alone, two);
    assert_string_equal(alone, seven);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_round_of_nested_loops_is_done_once),
        cmocka_unit_test(test_findings_are_the_same_for_any_number_of_threads),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

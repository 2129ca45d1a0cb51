#include <math.h>

#include "analysis/compare.h"
#include "analysis/stats/statistics.h"
#include "simulator.h"
#include "support/check.h"

/* Compares a run from before `change` with one from after it. */
static GArray *compare_around(Simulator *sim, void (*change)(Simulator *), const LntDetector *known)
{
    g_autoptr(LntResults) before = sim_measure(sim);
    change(sim);
    g_autoptr(LntResults) after = sim_measure(sim);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    lnt_compare(sim->catalog, sim->settings, before, after, known, rows);
    return rows;
}

static void slow_one_test(Simulator *sim)
{
    sim_change(sim, 1, 1.2);
}

static void slow_one_unchanged_binary(Simulator *sim)
{
    sim->tests[1].level *= 1.2;
}

static void change_the_statuses(Simulator *sim)
{
    sim->tests[0].status = LNT_STATUS_FAIL;
    sim->tests[1].absent = true;
    sim->tests[2].absent = false;
    sim->tests[3].status = LNT_STATUS_SKIPPED;
    sim_change(sim, 4, 2);
}

static Simulator *quiet_sim(int n_samples)
{
    Simulator *sim = sim_new(6, false);
    sim->n_samples = n_samples;
    sim->noise = 0.001;
    return sim;
}

static void test_ten_samples_decide(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(10);
    g_autoptr(GArray) rows = compare_around(sim, slow_one_test, NULL);
    assert_int_equal(rows->len, 6);
    const LntFinding *row = sim_only(rows, LNT_VERDICT_REGRESSED);
    assert_near(row->figures.p_value, 2.0 / 184756, 1e-15);
    assert_true(row->q_value > row->figures.p_value);
}

static void test_three_samples_only_raise_a_suspicion(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(3);
    g_autoptr(GArray) rows = compare_around(sim, slow_one_test, NULL);
    /* 6 tests times 2 / 252 is below 0.05, and times 2 / 70 is not. */
    assert_int_equal(sim_only(rows, LNT_VERDICT_SUSPECT)->n_needed, 5);
}

static void test_three_samples_decide_where_the_noise_is_known(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(3);
    sim_run(sim, 20);
    g_autoptr(GArray) rows = compare_around(sim, slow_one_test, sim->detector);
    assert_non_null(sim_only(rows, LNT_VERDICT_REGRESSED));
}

static void test_an_equal_hash_is_never_a_regression(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(10);
    g_autoptr(GArray) rows = compare_around(sim, slow_one_unchanged_binary, NULL);
    assert_int_equal(sim_only(rows, LNT_VERDICT_ENVIRONMENT)->test, 1);
}

static void test_a_change_of_status_is_one_row(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(3);
    sim->tests[2].absent = true;
    g_autoptr(GArray) rows = compare_around(sim, change_the_statuses, NULL);
    assert_int_equal(rows->len, 6);
    assert_true(isnan(sim_only(rows, LNT_VERDICT_FAILED)->figures.after));
    assert_int_equal(sim_only(rows, LNT_VERDICT_MISSING)->test, 1);
    assert_int_equal(sim_only(rows, LNT_VERDICT_NEW)->test, 2);
}

static void skip_and_rebuild(Simulator *sim)
{
    sim->tests[0].status = sim->tests[1].status = LNT_STATUS_SKIPPED;
    sim_change(sim, 1, 1);
}

static void test_another_binary_that_was_not_measured_is_not_unchanged(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(3);
    g_autoptr(GArray) rows = compare_around(sim, skip_and_rebuild, NULL);
    assert_int_equal(sim_only(rows, LNT_VERDICT_SUSPECT)->test, 1);
}

static void slow_one_test_barely(Simulator *sim)
{
    sim_change(sim, 1, 1.011);
}

static void test_a_change_whose_interval_reaches_below_the_smallest_is_a_suspect(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = quiet_sim(10);
    g_autoptr(GArray) rows = compare_around(sim, slow_one_test_barely, NULL);
    assert_true(sim_only(rows, LNT_VERDICT_SUSPECT)->q_value < 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ten_samples_decide),
        cmocka_unit_test(test_three_samples_only_raise_a_suspicion),
        cmocka_unit_test(test_three_samples_decide_where_the_noise_is_known),
        cmocka_unit_test(test_an_equal_hash_is_never_a_regression),
        cmocka_unit_test(test_a_change_of_status_is_one_row),
        cmocka_unit_test(test_another_binary_that_was_not_measured_is_not_unchanged),
        cmocka_unit_test(test_a_change_whose_interval_reaches_below_the_smallest_is_a_suspect),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

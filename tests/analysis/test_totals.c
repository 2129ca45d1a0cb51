/* The simulated tests take 1, 2, ... 6 seconds, with no noise. */
#include "support/check.h"

#include <math.h>

#include "analysis/totals.h"
#include "simulator.h"

static Simulator *exact_sim(void)
{
    Simulator *sim = sim_new(6, false);
    sim->noise = 0;
    return sim;
}

/* Steps one run, and returns its only total. `restarted` is a test, or -1. */
static LntTotal step(Simulator *sim, LntTotals *totals, int restarted)
{
    g_autoptr(LntResults) results = sim_measure(sim);
    g_autoptr(GArray) restarts = g_array_new(FALSE, FALSE, sizeof(LntId));
    if (restarted >= 0)
        g_array_append_vals(restarts, &(LntId){sim_id(sim, restarted)}, 1);
    lnt_totals_step(totals, results, restarts, NULL);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(LntTotal));
    lnt_totals_get(totals, NULL, found);
    assert_true(found->len <= 1);
    return found->len ? g_array_index(found, LntTotal, 0) : (LntTotal){0};
}

static void test_a_total_covers_the_tests_that_count_in_both_runs(G_GNUC_UNUSED void **state)
{
    g_autoptr(Simulator) sim = exact_sim();
    g_autoptr(LntTotals) totals = lnt_totals_new(sim->catalog, sim->settings);
    sim->tests[2].absent = true;
    LntTotal first = step(sim, totals, -1);
    assert_true(isnan(first.sum_before) && first.against == LNT_NO_POSITION);
    assert_near(first.sum_after, 18, 1e-12);

    sim->tests[0].status = LNT_STATUS_FAIL;
    sim->tests[1].absent = true;
    sim->tests[2].absent = false;
    sim_change(sim, 3, 10);
    sim_change(sim, 4, 2);
    LntTotal total = step(sim, totals, 3);
    assert_int_equal(total.n_tests, 2);
    assert_near(total.sum_before, 5 + 6, 1e-12);
    assert_near(total.sum_after, 10 + 6, 1e-12);
    assert_near(total.geomean_after, sqrt(60), 1e-12);
    assert_int_equal(total.n_movers, 1);
    assert_int_equal(total.movers[0].series, sim_id(sim, 4));
}

static void test_a_skipped_test_keeps_its_value_unless_it_failed(G_GNUC_UNUSED void **state)
{
    g_autoptr(Simulator) sim = exact_sim();
    g_autoptr(LntTotals) totals = lnt_totals_new(sim->catalog, sim->settings);
    step(sim, totals, -1);
    sim->tests[4].status = LNT_STATUS_FAIL;
    step(sim, totals, -1);
    sim->tests[4].status = sim->tests[5].status = LNT_STATUS_SKIPPED;
    for (int run = 0; run < 200; run++)
        assert_near(step(sim, totals, -1).sum_after, 21 - 5, 1e-12);
    sim->tests[5].status = LNT_STATUS_PASS;
    sim_change(sim, 5, 1.5);
    LntTotal total = step(sim, totals, -1);
    assert_near(total.sum_after - total.sum_before, 3, 1e-12);
}

static void test_a_metric_is_set_against_the_last_run_that_had_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(Simulator) sim = exact_sim();
    g_autoptr(LntTotals) totals = lnt_totals_new(sim->catalog, sim->settings);
    step(sim, totals, -1);
    for (int test = 0; test < sim->n_tests; test++)
        sim->tests[test].absent = true;
    assert_int_equal(step(sim, totals, -1).n_tests, 0);
    sim->tests[0].absent = false;
    sim_change(sim, 0, 3);
    LntTotal total = step(sim, totals, -1);
    assert_int_equal(total.against, 0);
    assert_near(total.sum_after / total.sum_before, 3, 1e-12);
}

static void test_a_loaded_state_goes_on_as_the_saved_one(G_GNUC_UNUSED void **state)
{
    g_autoptr(Simulator) sim = exact_sim();
    g_autoptr(LntTotals) saved = lnt_totals_new(sim->catalog, sim->settings);
    g_autoptr(LntTotals) loaded = lnt_totals_new(sim->catalog, sim->settings);
    step(sim, saved, -1);
    g_autoptr(GBytes) bytes = lnt_totals_save(saved);
    assert_true(lnt_totals_load(loaded, bytes, 1));
    sim->tests[5].status = LNT_STATUS_SKIPPED;
    sim_change(sim, 0, 2);
    LntTotal total = step(sim, loaded, -1);
    assert_int_equal(total.run, 1);
    assert_near(total.sum_before, 21, 1e-12);
    assert_near(total.sum_after, 22, 1e-12);
}

/* Test 5 joins late, becomes four times as fast and leaves. Test 0 is edited to do ten times the
 * work, which moves no total, and then gets half as slow again. */
static void test_a_span_counts_the_moves_that_moved_the_total(G_GNUC_UNUSED void **state)
{
    g_autoptr(Simulator) sim = exact_sim();
    g_autoptr(LntTotals) totals = lnt_totals_new(sim->catalog, sim->settings);
    LntTotalsSpan *span = lnt_totals_span_new(sim->catalog, 0, 5);
    for (int run = 0; run <= 6; run++) {
        sim->tests[5].absent = run < 1 || run > 3;
        sim_change(sim, 5, run == 3 ? 0.25 : 1);
        sim_change(sim, 0, run == 2 ? 10 : run == 4 ? 1.5 : run == 6 ? 100 : 1);
        step(sim, totals, run == 2 ? 0 : -1);
        lnt_totals_span_step(span, totals, NULL);
    }
    LntTotal total = g_array_index(span->totals, LntTotal, 0);
    lnt_totals_span_free(span);
    assert_int_equal(total.n_movers, 2);
    assert_int_equal(total.movers[0].series, sim_id(sim, 5));
    assert_near(total.movers[0].after / total.movers[0].before, 0.25, 1e-12);
    assert_near(total.movers[1].before, 10, 1e-12);
    assert_near(total.movers[1].after, 15, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_total_covers_the_tests_that_count_in_both_runs),
        cmocka_unit_test(test_a_skipped_test_keeps_its_value_unless_it_failed),
        cmocka_unit_test(test_a_metric_is_set_against_the_last_run_that_had_it),
        cmocka_unit_test(test_a_loaded_state_goes_on_as_the_saved_one),
        cmocka_unit_test(test_a_span_counts_the_moves_that_moved_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

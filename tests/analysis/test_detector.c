#include <math.h>

#include "analysis/stats/statistics.h"
#include "simulator.h"
#include "support/check.h"

static Simulator *warmed_up_sim(void)
{
    Simulator *sim = sim_new(12, false);
    assert_int_equal(sim_run(sim, 20), 0);
    return sim;
}

static guint count_open(const Simulator *sim)
{
    g_autoptr(GArray) open = sim_open(sim);
    return open->len;
}

/* The only open regression. */
static LntFinding open_regression(const Simulator *sim)
{
    g_autoptr(GArray) open = sim_open(sim);
    const LntFinding *finding = sim_only(open, LNT_VERDICT_REGRESSED);
    assert_non_null(finding);
    return *finding;
}

/* Rebuilds, changes, failures and skips, drawn from the simulator's own generator. */
static void eventful_run(Simulator *sim)
{
    for (int i = 0; i < sim->n_tests; i++) {
        double luck = g_rand_double(sim->random);
        if (luck < 0.25)
            sim_change(sim, i, luck < 0.02 ? g_rand_double_range(sim->random, 0.8, 1.25) : 1);
        sim->tests[i].status = luck > 0.99  ? LNT_STATUS_FAIL
                               : luck > 0.9 ? LNT_STATUS_SKIPPED
                                            : LNT_STATUS_PASS;
    }
    sim_step(sim, (LntStep){0});
}

static void assert_same_findings(const Simulator *a, const Simulator *b)
{
    assert_int_equal(a->findings->len, b->findings->len);
    for (guint i = 0; i < a->findings->len; i++) {
        LntFinding x = g_array_index(a->findings, LntFinding, i);
        LntFinding y = g_array_index(b->findings, LntFinding, i);
        assert_int_equal(x.verdict, y.verdict);
        assert_int_equal(x.since, y.since);
        assert_int_equal(x.group, y.group);
        assert_memory_equal(&x.figures, &y.figures, sizeof x.figures);
        if (x.test != LNT_NO_ID)
            assert_string_equal(lnt_catalog_test(a->catalog, x.test),
                                lnt_catalog_test(b->catalog, y.test));
    }
}

static void test_numbering_sample_order_and_reloading_change_no_finding(void **state)
{
    (void)state;
    g_autoptr(Simulator) plain = sim_new(30, false);
    g_autoptr(Simulator) other = sim_new(30, true);
    guint raised = 0;
    for (int run = 0; run < 150; run++) {
        eventful_run(plain);
        eventful_run(other);
        assert_same_findings(plain, other);
        raised += plain->findings->len;
        g_autoptr(GBytes) saved = lnt_detector_save(other->detector);
        lnt_detector_free(other->detector);
        other->detector = lnt_detector_load(other->catalog, other->settings, saved);
        assert_non_null(other->detector);
    }
    assert_true(raised > 100);
    assert_int_equal(count_open(plain), count_open(other));
}

static void test_state_is_bounded_and_a_cut_one_is_refused(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = sim_new(40, false);
    for (int run = 0; run < 1000; run++)
        eventful_run(sim);
    g_autoptr(GBytes) saved = lnt_detector_save(sim->detector);
    assert_true(g_bytes_get_size(saved) < 24000 + 40 * 2000);
    for (size_t size = 0; size < g_bytes_get_size(saved); size += 997) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(saved, 0, size);
        assert_null(lnt_detector_load(sim->catalog, sim->settings, cut));
    }
}

static void test_a_regression_stays_open_with_what_remains_of_it(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 3, 1.5);
    assert_int_equal(sim_run(sim, 10), 1);
    assert_near(open_regression(sim).figures.change, 0.5, 0.03);

    sim_change(sim, 3, 1.2 / 1.5);
    assert_int_equal(sim_run(sim, 100), 1);
    LntFinding rest = open_regression(sim);
    assert_near(rest.figures.change, 0.2, 0.03);
    assert_int_equal(rest.since, 20);
    assert_true(rest.flags & LNT_FLAG_PARTLY_FIXED);

    sim_change(sim, 3, 1 / 1.2);
    assert_int_equal(sim_run(sim, 5), 1);
    assert_int_equal(count_open(sim), 0);
}

static void test_a_revert_closes_its_own_regression_and_a_return_is_flagged(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    const double factors[] = {1.2, 1.5, 1 / 1.2};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        sim_change(sim, 0, factors[i]);
        assert_int_equal(sim_run(sim, 5), 1);
    }
    assert_int_equal(open_regression(sim).since, 25);
    sim_change(sim, 0, 1.2);
    sim_run(sim, 1);
    assert_true(sim_only(sim->findings, LNT_VERDICT_REGRESSED)->flags & LNT_FLAG_RETURNED);
}

static void test_tests_that_moved_together_share_a_group(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 1, 1.3);
    sim_change(sim, 2, 1.4);
    sim_change(sim, 3, 0.7);
    sim_run(sim, 1);
    guint32 groups[4] = {0};
    for (guint i = 0; i < sim->findings->len; i++) {
        const LntFinding *finding = &g_array_index(sim->findings, LntFinding, i);
        if (finding->test != LNT_NO_ID)
            groups[finding->test] = finding->group;
    }
    assert_int_not_equal(groups[1], 0);
    assert_int_equal(groups[1], groups[2]);
    assert_int_equal(groups[3], 0);
}

static void test_a_rerun_confirms_a_suspect_once(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 2, 1.02);
    LntRerunResult rerun = {2, 20, 19, .changed = true,
                            .figures = {3, 3.06, 0.02, 0.015, 0.025, 0.001, NAN}};
    sim_step(sim, (LntStep){.rerun_results = &rerun, .n_rerun_results = 1});
    assert_int_equal(sim->findings->len, 1);
    assert_true(sim_only(sim->findings, LNT_VERDICT_REGRESSED)->flags & LNT_FLAG_CONFIRMED);
    assert_int_equal(sim_run(sim, 40), 0);
    assert_near(open_regression(sim).figures.after, 3.06, 0);
}

static void test_a_rerun_retracts_a_regression_for_good(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 2, 2);
    LntRerunResult rerun = {2, 20, 19, .figures = lnt_figures_none()};
    sim_step(sim, (LntStep){.rerun_results = &rerun, .n_rerun_results = 1});
    assert_int_equal(sim->findings->len, 0);
    assert_int_equal(count_open(sim), 0);
    sim_change(sim, 2, 0.5);
    assert_int_equal(sim_run(sim, 10), 0);
}

static void test_an_undecided_rerun_refutes_only_what_lies_far_outside_its_interval(void **state)
{
    (void)state;
    const double widths[] = {0.05, 0.9};
    for (guint i = 0; i < G_N_ELEMENTS(widths); i++) {
        g_autoptr(Simulator) sim = warmed_up_sim();
        sim_change(sim, 2, 2);
        LntFigures figures = {3, 3, 0, -widths[i] / 2, widths[i], 1, NAN};
        LntRerunResult rerun = {2, 20, 19, .figures = figures, .is_bound = true};
        sim_step(sim, (LntStep){.rerun_results = &rerun, .n_rerun_results = 1});
        assert_int_equal(count_open(sim), i);
    }
}

static void test_a_slow_night_is_not_the_codes_if_every_test_was_compared(void **state)
{
    (void)state;
    for (int compares = 0; compares < 2; compares++) {
        g_autoptr(Simulator) sim = warmed_up_sim();
        LntRerunResult reruns[SIM_MOST];
        for (int test = 0; test < sim->n_tests; test++) {
            sim_change(sim, test, 1.5);
            reruns[test] =
                (LntRerunResult){sim_id(sim, test), 20, 19,
                                 .figures = {1, 1, 0, -0.04, 0.04, 1, NAN}, .is_bound = true};
        }
        sim_step(sim, (LntStep){.rerun_results = reruns,
                                .n_rerun_results = (size_t)(compares * sim->n_tests)});
        sim_run(sim, 5);
        assert_int_equal(count_open(sim) > 0, !compares);
    }
}

static void test_a_recheck_closes_a_regression_with_an_improvement(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 2, 2);
    assert_int_equal(sim_run(sim, 3), 1);
    LntRerunResult fix = {2, 20, 19, .figures = lnt_figures_none(), .is_fix = true};
    sim_step(sim, (LntStep){.rerun_results = &fix, .n_rerun_results = 1});
    assert_near(sim_only(sim->findings, LNT_VERDICT_IMPROVED)->figures.change, -0.5, 0.02);
    assert_int_equal(count_open(sim), 0);
}

static void test_a_restart_forgets_the_level_and_what_was_open(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim_change(sim, 4, 1.5);
    assert_int_equal(sim_run(sim, 5), 1);
    sim_change(sim, 4, 10);
    sim_step(sim, (LntStep){.restarts = &(LntId){4}, .n_restarts = 1});
    assert_int_equal(sim->findings->len + sim_run(sim, 20) + count_open(sim), 0);
}

static void test_a_skipped_test_keeps_its_level_however_long(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim->tests[5].status = LNT_STATUS_SKIPPED;
    assert_int_equal(sim_run(sim, 200), 0);
    LntCoverage coverage = lnt_detector_coverage(sim->detector);
    assert_memory_equal(&coverage, &((LntCoverage){11, 11, 1, 12, coverage.detectable}),
                        sizeof coverage);

    sim->tests[5].status = LNT_STATUS_PASS;
    sim_change(sim, 5, 1.5);
    sim_run(sim, 1);
    assert_int_equal(sim_only(sim->findings, LNT_VERDICT_REGRESSED)->last_good, 219);
}

static void test_no_suspect_stays_open_for_ever(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = sim_new(40, false);
    sim->noise = 0.04;
    guint suspects = 0;
    for (LntPosition run = 0; run < 100; run++) {
        eventful_run(sim);
        g_autoptr(GArray) open = sim_open(sim);
        for (guint i = 0; i < open->len; i++) {
            const LntFinding *finding = &g_array_index(open, LntFinding, i);
            if (finding->verdict == LNT_VERDICT_SUSPECT) {
                assert_true(run - finding->since < 16);
                suspects++;
            }
        }
    }
    assert_true(suspects > 50);
}

static void test_a_failure_stays_open_until_it_is_fixed(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    sim->tests[0].status = LNT_STATUS_FAIL;
    assert_int_equal(sim_run(sim, 5), 1);
    g_autoptr(GArray) open = sim_open(sim);
    assert_int_equal(sim_only(open, LNT_VERDICT_FAILED)->since, 20);
    sim->tests[0].status = LNT_STATUS_PASS;
    assert_int_equal(sim_run(sim, 5), 1);
    assert_int_equal(count_open(sim), 0);
}

static void test_the_evidence_is_that_of_the_finding(void **state)
{
    (void)state;
    g_autoptr(Simulator) sim = warmed_up_sim();
    for (int i = 0; i < sim->n_tests; i++)
        sim->tests[i].level *= 1.1;
    sim_change(sim, 1, 1.5);
    sim_run(sim, 1);
    LntEvidence evidence;
    assert_true(lnt_detector_explain(sim->detector, 1, &evidence));
    assert_int_equal(evidence.since, 20);
    assert_int_equal(evidence.reference_runs, 20);
    assert_int_equal(evidence.reference_samples, 60);
    assert_near(evidence.level, 2, 0.01);
    assert_near(evidence.machine, 0.1, 0.01);
    assert_near(evidence.noise, 0.005, 0.002);
    assert_near(evidence.figures.change, 0.5, 0.03);
    assert_memory_equal(&evidence.figures, &sim_only(sim->findings, LNT_VERDICT_REGRESSED)->figures,
                        sizeof evidence.figures);
}

static void test_absurd_values_give_no_nan_verdict_and_no_crash(void **state)
{
    (void)state;
    const double levels[] = {0, -1, 1e-310, 1e300, -1e300, 1, 1e-9};
    g_autoptr(Simulator) sim = sim_new(12, false);
    for (int run = 0; run < 300; run++) {
        int test = g_rand_int_range(sim->random, 0, 10);
        sim_change(sim, test, 1);
        sim->tests[test].level = levels[g_rand_int_range(sim->random, 0, G_N_ELEMENTS(levels))];
        sim->n_samples = g_rand_int_range(sim->random, 1, SIM_MOST);
        sim_run(sim, 1);
        for (guint i = 0; i < sim->findings->len; i++) {
            const LntFinding *finding = &g_array_index(sim->findings, LntFinding, i);
            assert_false(finding->figures.confidence < 0 || finding->figures.confidence > 1);
        }
    }
    sim->n_samples = 3;
    sim_run(sim, 100);
    sim_change(sim, 11, 2);
    assert_int_equal(sim_run(sim, 4), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbering_sample_order_and_reloading_change_no_finding),
        cmocka_unit_test(test_state_is_bounded_and_a_cut_one_is_refused),
        cmocka_unit_test(test_a_regression_stays_open_with_what_remains_of_it),
        cmocka_unit_test(test_a_revert_closes_its_own_regression_and_a_return_is_flagged),

        cmocka_unit_test(test_tests_that_moved_together_share_a_group),
        cmocka_unit_test(test_a_rerun_confirms_a_suspect_once),
        cmocka_unit_test(test_a_rerun_retracts_a_regression_for_good),
        cmocka_unit_test(test_an_undecided_rerun_refutes_only_what_lies_far_outside_its_interval),
        cmocka_unit_test(test_a_slow_night_is_not_the_codes_if_every_test_was_compared),
        cmocka_unit_test(test_a_recheck_closes_a_regression_with_an_improvement),
        cmocka_unit_test(test_a_restart_forgets_the_level_and_what_was_open),
        cmocka_unit_test(test_a_skipped_test_keeps_its_level_however_long),
        cmocka_unit_test(test_no_suspect_stays_open_for_ever),
        cmocka_unit_test(test_a_failure_stays_open_until_it_is_fixed),
        cmocka_unit_test(test_the_evidence_is_that_of_the_finding),
        cmocka_unit_test(test_absurd_values_give_no_nan_verdict_and_no_crash),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

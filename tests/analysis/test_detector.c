#include <math.h>

#include "analysis/stats/statistics.h"
#include "lab.h"
#include "support/check.h"

static Lab *settled_lab(void)
{
    Lab *lab = lab_new(12, false);
    assert_int_equal(lab_nights(lab, 20), 0);
    return lab;
}

static guint count_open(const Lab *lab)
{
    g_autoptr(GArray) open = lab_open(lab);
    return open->len;
}

/* The only open regression. */
static LntFinding open_regression(const Lab *lab)
{
    g_autoptr(GArray) open = lab_open(lab);
    const LntFinding *finding = lab_only(open, LNT_VERDICT_REGRESSED);
    assert_non_null(finding);
    return *finding;
}

/* Rebuilds, changes, failures and skips, drawn from the lab's own generator. */
static void eventful_night(Lab *lab)
{
    for (int i = 0; i < lab->n_tests; i++) {
        double luck = g_rand_double(lab->random);
        if (luck < 0.25)
            lab_change(lab, i, luck < 0.02 ? g_rand_double_range(lab->random, 0.8, 1.25) : 1);
        lab->tests[i].status = luck > 0.99  ? LNT_STATUS_FAIL
                               : luck > 0.9 ? LNT_STATUS_SKIPPED
                                            : LNT_STATUS_PASS;
    }
    lab_night(lab, (LntStep){0});
}

static void assert_same_findings(const Lab *a, const Lab *b)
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
    g_autoptr(Lab) plain = lab_new(30, false);
    g_autoptr(Lab) other = lab_new(30, true);
    guint raised = 0;
    for (int night = 0; night < 150; night++) {
        eventful_night(plain);
        eventful_night(other);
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
    g_autoptr(Lab) lab = lab_new(40, false);
    for (int night = 0; night < 1000; night++)
        eventful_night(lab);
    g_autoptr(GBytes) saved = lnt_detector_save(lab->detector);
    assert_true(g_bytes_get_size(saved) < 20000 + 40 * 2000);
    for (size_t size = 0; size < g_bytes_get_size(saved); size += 997) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(saved, 0, size);
        assert_null(lnt_detector_load(lab->catalog, lab->settings, cut));
    }
}

static void test_a_regression_stays_open_with_what_remains_of_it(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab_change(lab, 3, 1.5);
    assert_int_equal(lab_nights(lab, 10), 1);
    assert_near(open_regression(lab).figures.change, 0.5, 0.03);

    lab_change(lab, 3, 1.2 / 1.5);
    assert_int_equal(lab_nights(lab, 100), 1);
    LntFinding rest = open_regression(lab);
    assert_near(rest.figures.change, 0.2, 0.03);
    assert_int_equal(rest.since, 20);
    assert_true(rest.flags & LNT_FLAG_PARTLY_FIXED);

    lab_change(lab, 3, 1 / 1.2);
    assert_int_equal(lab_nights(lab, 5), 1);
    assert_int_equal(count_open(lab), 0);
}

static void test_a_revert_closes_its_own_regression_and_a_return_is_flagged(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    const double factors[] = {1.2, 1.5, 1 / 1.2};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        lab_change(lab, 0, factors[i]);
        assert_int_equal(lab_nights(lab, 5), 1);
    }
    assert_int_equal(open_regression(lab).since, 25);
    lab_change(lab, 0, 1.2);
    lab_nights(lab, 1);
    assert_true(lab_only(lab->findings, LNT_VERDICT_REGRESSED)->flags & LNT_FLAG_RETURNED);
}

static void test_a_binary_that_returns_brings_its_level_back_at_once(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = lab_new(12, false);
    lab->n_samples = 1;
    lab_nights(lab, 20);
    LabTest old = lab->tests[0];
    lab_change(lab, 0, 1.05);
    assert_int_equal(lab_nights(lab, 1), 0); /* one sample could be an outlier */
    assert_int_equal(lab_nights(lab, 9), 1);
    lab->tests[0] = old;
    lab_nights(lab, 1);
    assert_non_null(lab_only(lab->findings, LNT_VERDICT_IMPROVED));
}

static void test_tests_that_moved_together_share_a_group(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab_change(lab, 1, 1.3);
    lab_change(lab, 2, 1.4);
    lab_change(lab, 3, 0.7);
    lab_nights(lab, 1);
    guint32 groups[4] = {0};
    for (guint i = 0; i < lab->findings->len; i++) {
        const LntFinding *finding = &g_array_index(lab->findings, LntFinding, i);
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
    g_autoptr(Lab) lab = settled_lab();
    lab_change(lab, 2, 1.02);
    LntRerunResult rerun = {2, 20, 19, true, {3, 3.06, 0.02, 0.015, 0.025, 0.001, NAN}};
    lab_night(lab, (LntStep){.rerun_results = &rerun, .n_rerun_results = 1});
    assert_int_equal(lab->findings->len, 1);
    assert_true(lab_only(lab->findings, LNT_VERDICT_REGRESSED)->flags & LNT_FLAG_CONFIRMED);
    assert_int_equal(lab_nights(lab, 40), 0);
    assert_near(open_regression(lab).figures.after, 3.06, 0);
}

static void test_a_rerun_retracts_a_regression_for_good(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab_change(lab, 2, 2);
    LntRerunResult rerun = {2, 20, 19, false, lnt_figures_none()};
    lab_night(lab, (LntStep){.rerun_results = &rerun, .n_rerun_results = 1});
    assert_int_equal(lab->findings->len, 0);
    assert_int_equal(count_open(lab), 0);
    lab_change(lab, 2, 0.5);
    assert_int_equal(lab_nights(lab, 10), 0);
}

static void test_a_restart_forgets_the_level_and_what_was_open(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab_change(lab, 4, 1.5);
    assert_int_equal(lab_nights(lab, 5), 1);
    lab_change(lab, 4, 10);
    lab_night(lab, (LntStep){.restarts = &(LntId){4}, .n_restarts = 1});
    assert_int_equal(lab->findings->len + lab_nights(lab, 20) + count_open(lab), 0);
}

static void test_a_skipped_test_keeps_its_level_however_long(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab->tests[5].status = LNT_STATUS_SKIPPED;
    assert_int_equal(lab_nights(lab, 200), 0);
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(LntTotal));
    lnt_detector_totals(lab->detector, totals);
    assert_near(g_array_index(totals, LntTotal, 0).sum_after, 78, 1);
    LntCoverage coverage = lnt_detector_coverage(lab->detector);
    assert_memory_equal(&coverage, &((LntCoverage){11, 11, 1, 12}), sizeof coverage);

    lab->tests[5].status = LNT_STATUS_PASS;
    lab_change(lab, 5, 1.5);
    lab_nights(lab, 1);
    assert_int_equal(lab_only(lab->findings, LNT_VERDICT_REGRESSED)->last_good, 219);
}

static void test_no_suspect_stays_open_for_ever(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = lab_new(40, false);
    lab->noise = 0.04;
    guint suspects = 0;
    for (LntPosition night = 0; night < 100; night++) {
        eventful_night(lab);
        g_autoptr(GArray) open = lab_open(lab);
        for (guint i = 0; i < open->len; i++) {
            const LntFinding *finding = &g_array_index(open, LntFinding, i);
            if (finding->verdict == LNT_VERDICT_SUSPECT) {
                assert_true(night - finding->since < 16);
                suspects++;
            }
        }
    }
    assert_true(suspects > 50);
}

static void test_a_failure_stays_open_until_it_is_fixed(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    lab->tests[0].status = LNT_STATUS_FAIL;
    assert_int_equal(lab_nights(lab, 5), 1);
    g_autoptr(GArray) open = lab_open(lab);
    assert_int_equal(lab_only(open, LNT_VERDICT_FAILED)->since, 20);
    lab->tests[0].status = LNT_STATUS_PASS;
    assert_int_equal(lab_nights(lab, 5), 1);
    assert_int_equal(count_open(lab), 0);
}

static void test_the_evidence_is_that_of_the_finding(void **state)
{
    (void)state;
    g_autoptr(Lab) lab = settled_lab();
    for (int i = 0; i < lab->n_tests; i++)
        lab->tests[i].level *= 1.1;
    lab_change(lab, 1, 1.5);
    lab_nights(lab, 1);
    LntEvidence evidence;
    assert_true(lnt_detector_explain(lab->detector, 1, &evidence));
    assert_int_equal(evidence.since, 20);
    assert_int_equal(evidence.reference_runs, 20);
    assert_int_equal(evidence.reference_samples, 60);
    assert_near(evidence.level, 2, 0.01);
    assert_near(evidence.machine, 0.1, 0.01);
    assert_near(evidence.noise, 0.005, 0.002);
    assert_near(evidence.figures.change, 0.5, 0.03);
    assert_memory_equal(&evidence.figures, &lab_only(lab->findings, LNT_VERDICT_REGRESSED)->figures,
                        sizeof evidence.figures);
}

static void test_absurd_values_give_no_nan_verdict_and_no_crash(void **state)
{
    (void)state;
    const double levels[] = {0, -1, 1e-310, 1e300, -1e300, 1, 1e-9};
    g_autoptr(Lab) lab = lab_new(12, false);
    for (int night = 0; night < 300; night++) {
        int test = g_rand_int_range(lab->random, 0, 10);
        lab_change(lab, test, 1);
        lab->tests[test].level = levels[g_rand_int_range(lab->random, 0, G_N_ELEMENTS(levels))];
        lab->n_samples = g_rand_int_range(lab->random, 1, LAB_MOST);
        lab_nights(lab, 1);
        for (guint i = 0; i < lab->findings->len; i++) {
            const LntFinding *finding = &g_array_index(lab->findings, LntFinding, i);
            assert_true(finding->figures.confidence >= 0 && finding->figures.confidence <= 1);
        }
    }
    lab->n_samples = 3;
    lab_nights(lab, 100);
    lab_change(lab, 11, 2);
    assert_int_equal(lab_nights(lab, 4), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbering_sample_order_and_reloading_change_no_finding),
        cmocka_unit_test(test_state_is_bounded_and_a_cut_one_is_refused),
        cmocka_unit_test(test_a_regression_stays_open_with_what_remains_of_it),
        cmocka_unit_test(test_a_revert_closes_its_own_regression_and_a_return_is_flagged),
        cmocka_unit_test(test_a_binary_that_returns_brings_its_level_back_at_once),
        cmocka_unit_test(test_tests_that_moved_together_share_a_group),
        cmocka_unit_test(test_a_rerun_confirms_a_suspect_once),
        cmocka_unit_test(test_a_rerun_retracts_a_regression_for_good),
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

#include "measure/counters/check.h"
#include "support/check.h"

enum { OVERHEAD = 12345 };

/* A counter that gives `factor` times the truth, and a fixed amount for starting and stopping. */
static LntCounterReadings readings_of(const LntCounterEvent *event, double factor)
{
    LntCounterReadings readings = {.running = 1};
    double truth = event->per_unit * (double)event->units;
    for (int i = 0; i < LNT_COUNTER_REPEATS; i++) {
        readings.small[i] = factor * (truth + OVERHEAD);
        readings.large[i] = factor * (2 * truth + OVERHEAD);
    }
    return readings;
}

static void check(const LntCounterEvent *event, const LntCounterReadings *readings,
                  const char *verdict, const char *reason)
{
    LntCounterResult result = lnt_counter_judge(event, readings);
    assert_string_equal(lnt_counter_verdict_name(result.verdict), verdict);
    if (reason ? !result.reason || !strstr(result.reason, reason) : result.reason != NULL)
        fail_msg("%s: the reason is '%s'", event->name, result.reason);
    g_free(result.reason);
}

static void test_known_faults_are_named(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *event;
        double factor;
        const char *verdict, *reason;
    } cases[] = {
        {"branches", 0.4, "wrong", "only taken branches"}, /* two of the five are taken */
        {"branch-instructions", 0.6, "wrong", "60% of what is expected"},
        {"branches", 2, "wrong", "twice"},
        {"instructions", 2, "wrong", "twice"},
        {"instructions", 0.4, "wrong", "40% of what is expected"},
        {"instructions", 1.02, "wrong", "102%"},
        {"instructions", 1.001, "ok", NULL},
        {"branch-misses", 2, "wrong", "twice"},
        {"branch-misses", 1.1, "ok", NULL},
        {"cache-misses", 2, "ok", NULL},
        {"cache-misses", 0.1, "wrong", "10%"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const LntCounterEvent *event = lnt_counter_event_find(cases[i].event);
        LntCounterReadings readings = readings_of(event, cases[i].factor);
        check(event, &readings, cases[i].verdict, cases[i].reason);
    }
}

static void test_every_event_passes_the_truth_and_fails_zero(G_GNUC_UNUSED void **state)
{
    for (const LntCounterEvent *event = lnt_counter_events;
         event < lnt_counter_events + lnt_n_counter_events; event++) {
        LntCounterReadings right = readings_of(event, 1), zero = readings_of(event, 0);
        check(event, &right, "ok", NULL);
        check(event, &zero, "wrong", "counts nothing");
    }
}

static void test_a_stuck_counter_is_wrong_however_plausible(G_GNUC_UNUSED void **state)
{
    const LntCounterEvent *event = lnt_counter_event_find("instructions");
    LntCounterReadings readings = readings_of(event, 1);
    memcpy(readings.large, readings.small, sizeof readings.large);
    check(event, &readings, "wrong", "does not rise");
}

static void test_a_disturbed_run_shows_only_in_the_spread(G_GNUC_UNUSED void **state)
{
    const LntCounterEvent *event = lnt_counter_event_find("page-faults");
    LntCounterReadings readings = readings_of(event, 1);
    readings.large[3] *= 1.5;
    readings.small[0] *= 3;
    LntCounterResult result = lnt_counter_judge(event, &readings);
    assert_int_equal(result.verdict, LNT_COUNTER_OK);
    assert_near(result.measured, 1000, 0);
    assert_near(result.spread, 0.5, 1e-12);
}

static void test_multiplexing_condemns_no_counter(G_GNUC_UNUSED void **state)
{
    const LntCounterEvent *event = lnt_counter_event_find("instructions");
    LntCounterReadings off = readings_of(event, 1.2), right = readings_of(event, 1);
    off.running = right.running = 0.5;
    check(event, &off, "unavailable", "multiplexed");
    check(event, &right, "ok", NULL);
    assert_near(lnt_counter_judge(event, &right).running, 0.5, 0);
    right.running = 0;
    check(event, &right, "unavailable", "never ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_faults_are_named),
        cmocka_unit_test(test_every_event_passes_the_truth_and_fails_zero),
        cmocka_unit_test(test_a_stuck_counter_is_wrong_however_plausible),
        cmocka_unit_test(test_a_disturbed_run_shows_only_in_the_spread),
        cmocka_unit_test(test_multiplexing_condemns_no_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

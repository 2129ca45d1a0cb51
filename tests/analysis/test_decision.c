/* Stage 4: what is reported of a given posterior. */
#include "analysis/detector/decision.h"
#include "simulator.h"
#include "support/check.h"

enum { RUNS = 20, FIRST = RUNS - LNT_HORIZON, NEWEST = RUNS - 1 };

static const LntStakes NIGHTLY = {
    .trifle = 0.025F, .confidence = 0.5F, .suspect_loss = 0.01F, .large = 0.34F};

typedef struct {
    LntSeriesModel model;
    LntPosterior posterior;
} Series;

/* A series that is slower by `size` from the run `index` on, with this probability of a step. */
static Series slowed(int index, float size, float probability)
{
    Series series = {.model = sim_model(RUNS, 0.001F, 1)};
    for (int i = index; i < RUNS; i++)
        series.model.window.value[i] += size;
    series.posterior.step[LNT_STEP_WORSE][index - FIRST] = probability;
    return series;
}

/* A series that is slower by `size` in its newest run, and whose hazard there gives that step about
 * this probability. */
static Series slowed_tonight(float size, float probability)
{
    Series series = slowed(NEWEST, size, probability);
    LntNoisePrior prior = lnt_noise_prior_first();
    series.model.window.lone = true;
    lnt_noise_estimate(&series.model.noise, &prior, &series.model.window, 0);
    float calm, odds = probability / (1 - probability);
    lnt_noise_density(&series.model.noise, &series.model.window, NEWEST, &size, 1, &calm);
    odds *= calm / lnt_step_density(&series.model, size);
    series.model.hazards[NEWEST - FIRST] = (LntHazard){{[LNT_BURST_CODE] = odds / (1 + odds)}};
    return series;
}

/* The kind of the one action, or -1 if there is none. */
static int action_on(Series series, LntStakes stakes)
{
    LntDecisions decisions = lnt_decide(&series.model, &series.posterior, stakes);
    assert_in_range(decisions.n_actions, 0, 1);
    return decisions.n_actions ? (int)decisions.actions[0].kind : -1;
}

static void test_a_step_needs_less_probability_the_longer_it_has_lasted(void **state)
{
    (void)state;
    assert_int_equal(action_on(slowed(NEWEST - 1, 0.2F, 0.9F), NIGHTLY), LNT_ACTION_REPORT);
    assert_int_equal(action_on(slowed(NEWEST - 1, 0.2F, 0.7F), NIGHTLY), LNT_ACTION_SUSPECT);
    assert_int_equal(action_on(slowed(NEWEST - 5, 0.2F, 0.7F), NIGHTLY), LNT_ACTION_REPORT);
    LntStakes strict = {.trifle = 0.025F, .confidence = 0.99F, .large = NIGHTLY.large};
    assert_int_equal(action_on(slowed(NEWEST - 5, 0.2F, 0.98F), strict), LNT_ACTION_SUSPECT);
}

static void test_a_trifle_needs_more(void **state)
{
    (void)state;
    assert_int_equal(action_on(slowed(NEWEST - 1, 0.015F, 0.9F), NIGHTLY), LNT_ACTION_SUSPECT);
}

static void test_a_suspect_is_worth_its_expected_loss(void **state)
{
    (void)state;
    LntStakes patch = NIGHTLY;
    patch.suspect_loss = 0.001F;
    assert_int_equal(action_on(slowed_tonight(0.03F, 0.1F), NIGHTLY), -1);
    assert_int_equal(action_on(slowed_tonight(0.03F, 0.1F), patch), LNT_ACTION_SUSPECT);
    assert_int_equal(action_on(slowed_tonight(0.2F, 0.1F), NIGHTLY), LNT_ACTION_SUSPECT);
    assert_int_equal(action_on(slowed_tonight(0.7F, 1e-6F), NIGHTLY), LNT_ACTION_SUSPECT);
}

static void test_a_reported_step_is_moved_or_withdrawn_but_not_reported_again(void **state)
{
    (void)state;
    Series series = slowed(NEWEST - 3, 0.2F, 0.99F);
    series.model.window.mark[NEWEST - 4] = LNT_MARK_WORSE;
    LntDecisions decisions = lnt_decide(&series.model, &series.posterior, NIGHTLY);
    assert_int_equal(decisions.n_actions, 0);
    assert_int_equal(decisions.mark[NEWEST - 4], LNT_MARK_NONE);
    assert_int_equal(decisions.mark[NEWEST - 3], LNT_MARK_WORSE);
    series.posterior.step[LNT_STEP_WORSE][NEWEST - 3 - FIRST] = 0.01F;
    assert_int_equal(action_on(series, NIGHTLY), LNT_ACTION_WITHDRAW);
}

static void test_a_second_step_beside_a_reported_one_is_news(void **state)
{
    (void)state;
    Series series = slowed(NEWEST - 1, 0.2F, 0.99F);
    series.model.window.mark[NEWEST - 3] = LNT_MARK_WORSE;
    series.posterior.step[LNT_STEP_WORSE][NEWEST - 3 - FIRST] = 1;
    LntDecisions decisions = lnt_decide(&series.model, &series.posterior, NIGHTLY);
    assert_int_equal(decisions.n_actions, 1);
    assert_int_equal(decisions.actions[0].index, NEWEST - 1);
}

static void test_a_step_of_an_unchanged_binary_is_the_machines_and_waits(void **state)
{
    (void)state;
    for (int age = 0; age < 4; age++) {
        Series series = slowed(NEWEST - age, 0.2F, 1);
        series.model.hazards[NEWEST - age - FIRST].of[LNT_BURST_CODE] = 0;
        assert_int_equal(action_on(series, NIGHTLY), age < 2 ? -1 : LNT_ACTION_ENVIRONMENT);
    }
}

static void test_a_large_slowdown_of_new_code_is_a_suspect_though_the_machine_moved(void **state)
{
    (void)state;
    Series series = slowed_tonight(0.7F, 0.01F);
    LntHazard *hazard = &series.model.hazards[NEWEST - FIRST];
    hazard->of[LNT_BURST_MACHINE] = 50 * hazard->of[LNT_BURST_CODE];
    assert_int_equal(action_on(series, NIGHTLY), LNT_ACTION_SUSPECT);
    hazard->of[LNT_BURST_CODE] = 0;
    assert_int_equal(action_on(series, NIGHTLY), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_step_needs_less_probability_the_longer_it_has_lasted),
        cmocka_unit_test(test_a_trifle_needs_more),
        cmocka_unit_test(test_a_suspect_is_worth_its_expected_loss),
        cmocka_unit_test(test_a_reported_step_is_moved_or_withdrawn_but_not_reported_again),
        cmocka_unit_test(test_a_second_step_beside_a_reported_one_is_news),
        cmocka_unit_test(test_a_step_of_an_unchanged_binary_is_the_machines_and_waits),
        cmocka_unit_test(test_a_large_slowdown_of_new_code_is_a_suspect_though_the_machine_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

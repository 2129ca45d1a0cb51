#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/stats/sequential.h"
#include "analysis/stats/statistics.h"
#include "support/check.h"

typedef struct {
    const char *name;
    double noise, swings; /* of each sample, and of the machine from round to round */
    double outliers;      /* the share of samples that are much slower */
    double tick;          /* of the timer, or 0 */
} Machine;

static const double LIKELY = 0.6, UNLIKELY = 0.05;

static const Machine QUIET = {"quiet", 0.01, 0, 0, 0};
static const Machine SWINGING = {"swinging", 0.01, 0.2, 0, 0};

typedef struct {
    double confirmed, retracted, within_twenty; /* shares of the repeats */
} Rates;

static double sample(gsl_rng *rng, const Machine *machine, double level)
{
    double value = level * exp(gsl_ran_gaussian(rng, machine->noise));
    value *= gsl_rng_uniform(rng) < machine->outliers ? 1 + gsl_rng_uniform(rng) : 1;
    return machine->tick > 0 ? round(value / machine->tick) * machine->tick : value;
}

static Rates simulate(Machine machine, double suspected, double real, double probability,
                      int repeats)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    Rates rates = {0};
    for (int repeat = 0; repeat < repeats; repeat++) {
        double before[LNT_MOST_ROUNDS], after[LNT_MOST_ROUNDS];
        for (int i = 0; i < LNT_MOST_ROUNDS; i++) {
            double effect = exp(gsl_ran_gaussian(rng, machine.swings));
            before[i] = sample(rng, &machine, effect);
            after[i] = sample(rng, &machine, effect * (1 + real));
        }
        LntConclusion conclusion = LNT_CONCLUSION_OPEN;
        LntFigures figures;
        guint rounds = 0;
        while (conclusion == LNT_CONCLUSION_OPEN && (rounds = lnt_sequential_next_look(rounds)))
            conclusion =
                lnt_sequential_confirm((LntSuspicion){1, 1 + suspected, 0.01, probability},
                                       (LntSides){before, after, rounds, rounds, true}, &figures);
        rates.confirmed += (conclusion == LNT_CONCLUSION_CHANGED) / (double)repeats;
        rates.retracted += (conclusion == LNT_CONCLUSION_UNCHANGED) / (double)repeats;
        rates.within_twenty += (rounds > 0 && 2 * rounds <= 20) / (double)repeats;
    }
    gsl_rng_free(rng);
    print_message("%s, suspected %+g, real %+g: %.4f confirmed, %.3f retracted, %.3f within 20\n",
                  machine.name, suspected, real, rates.confirmed, rates.retracted,
                  rates.within_twenty);
    return rates;
}

static void test_at_most_one_false_suspect_in_100_is_confirmed(void **state)
{
    (void)state;
    /* In the first, the noise hides the suspected size, so all looks are taken: the worst case. */
    const Machine machines[] = {{"noisy", 0.3, 0, 0, 0},
                                {"outliers", 0.02, 0.05, 0.2, 0},
                                {"coarse", 0.04, 0, 0, 0.1},
                                QUIET};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        assert_true(
            simulate(machines[i], i % 2 ? -0.05 : 0.05, 0, LIKELY, i ? 500 : 5000).confirmed <=
            0.01);
}

static void test_a_clear_case_takes_at_most_twenty_executions(void **state)
{
    (void)state;
    const Machine machines[] = {QUIET, SWINGING};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        Rates real = simulate(machines[i], 0.1, 0.1, LIKELY, 200),
              none = simulate(machines[i], 0.1, 0, LIKELY, 200);
        assert_true(real.confirmed >= 0.99 && real.within_twenty >= 0.99);
        assert_true(none.retracted >= 0.98 && none.within_twenty >= 0.95);
    }
}

static void test_a_change_that_matters_is_confirmed_at_any_size(void **state)
{
    (void)state;
    assert_true(simulate(QUIET, 0.4, 0.03, LIKELY, 200).confirmed >= 0.95);
    assert_true(simulate((Machine){"exact", 0, 0, 0, 0}, 0.1, 0.005, LIKELY, 1).retracted == 1);
    assert_true(simulate(QUIET, 0.1, -0.1, LIKELY, 20).confirmed == 0);
}

static void test_an_unlikely_suspect_fades_unless_it_is_real(void **state)
{
    (void)state;
    const Machine noisy = {"noisy", 0.1, 0, 0, 0};
    assert_true(simulate(noisy, 0.02, 0, LIKELY, 200).within_twenty < 0.5);
    assert_true(simulate(noisy, 0.02, 0, UNLIKELY, 200).within_twenty > 0.85);
    assert_true(simulate(noisy, 0.02, 0.3, UNLIKELY, 200).confirmed > 0.95);
}

static void test_signed_ranks_match_hand_counts(void **state)
{
    (void)state;
    assert_near(lnt_signed_rank_p((double[]){1, 2, 3, 4, 5}, 5), 1.0 / 32, 1e-12);
    /* The subsets of 1 to 5 that sum to 3 or less: none, 1, 2, 3, and 1 with 2. */
    assert_near(lnt_signed_rank_p((double[]){1, 2, -3, 4, 5}, 5), 5.0 / 32, 1e-12);
    assert_near(lnt_signed_rank_p((double[]){0, 7, 7, -7}, 4), 4.0 / 8, 1e-12);
    assert_near(lnt_signed_rank_p((double[]){0, 0}, 2), 1, 0);

    /* With seven pairs, 2 is the largest sum with a chance of at most 0.025 (3 in 128). */
    LntEstimate estimate = lnt_paired_estimate((double[]){0, 2, 6, 10, 14, 18, 20}, 7);
    assert_near(estimate.low, 2, 0);
    assert_near(estimate.median, 10, 0);
    assert_near(estimate.high, 18, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_at_most_one_false_suspect_in_100_is_confirmed),
        cmocka_unit_test(test_a_clear_case_takes_at_most_twenty_executions),
        cmocka_unit_test(test_a_change_that_matters_is_confirmed_at_any_size),
        cmocka_unit_test(test_an_unlikely_suspect_fades_unless_it_is_real),
        cmocka_unit_test(test_signed_ranks_match_hand_counts),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

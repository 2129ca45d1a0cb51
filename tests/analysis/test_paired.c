#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/stats/paired.h"
#include "support/check.h"

static const LntTraits USUAL = {.min_change = LNT_DEFAULT_MIN_CHANGE};

typedef struct {
    const char *name;
    double noise;    /* of the ratio in one round */
    double outliers; /* the share of samples that are up to twice as slow */
    double slow;     /* the share of samples that fall into a second mode, 10% slower */
    guint n_tests;
} Machine;

typedef struct {
    double slower, faster, unchanged, in_doubt; /* shares of the repeats */
    double slower_within_19, mean_rounds;
} Rates;

static double sample(gsl_rng *rng, const Machine *machine, double level)
{
    double value = level * exp(gsl_ran_gaussian(rng, machine->noise / G_SQRT2));
    value *= gsl_rng_uniform(rng) < machine->outliers ? 1 + gsl_rng_uniform(rng) : 1;
    return value * (gsl_rng_uniform(rng) < machine->slow ? 1.1 : 1);
}

/* Returns the rounds that it took. */
static guint decide(LntPrecision precision, const double *before, const double *after,
                    LntConclusion *conclusion, LntFigures *figures)
{
    for (guint rounds = 0; (rounds = lnt_paired_next_look(rounds));) {
        if (lnt_paired_judge(precision, (LntSides){before, after, rounds, rounds, true}, conclusion,
                             figures))
            return rounds;
    }
    fail_msg("the last look did not stop");
    return 0;
}

/* The machine's speed swings by 20% from round to round, which both sides of a round share. */
static Rates simulate(Machine machine, double change, int repeats)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    LntPrecision precision = lnt_precision_for(&USUAL, NAN, machine.n_tests);
    Rates rates = {0};
    double share = 1.0 / repeats;
    for (int repeat = 0; repeat < repeats; repeat++) {
        double before[LNT_MOST_PAIRS], after[LNT_MOST_PAIRS];
        for (int i = 0; i < LNT_MOST_PAIRS; i++) {
            double speed = exp(gsl_ran_gaussian(rng, 0.2));
            before[i] = sample(rng, &machine, speed);
            after[i] = sample(rng, &machine, speed * (1 + change));
        }
        LntConclusion conclusion = LNT_CONCLUSION_OPEN;
        LntFigures figures = lnt_figures_none();
        guint rounds = decide(precision, before, after, &conclusion, &figures);
        bool changed = conclusion == LNT_CONCLUSION_CHANGED, slower = changed && figures.change > 0;
        rates.slower += slower * share;
        rates.faster += (changed && !slower) * share;
        rates.unchanged += (conclusion == LNT_CONCLUSION_UNCHANGED) * share;
        rates.in_doubt += lnt_paired_is_in_doubt(precision, conclusion, &figures) * share;
        rates.slower_within_19 += (slower && rounds <= 19) * share;
        rates.mean_rounds += rounds * share;
    }
    gsl_rng_free(rng);
    print_message("%s, %+g: slower %.4f (%.3f within 19 rounds), faster %.4f, unchanged %.3f, in "
                  "doubt %.3f; %.1f rounds\n",
                  machine.name, change, rates.slower, rates.slower_within_19, rates.faster,
                  rates.unchanged, rates.in_doubt, rates.mean_rounds);
    return rates;
}

static void test_at_most_1_in_100_equal_builds_is_called_changed(void **state)
{
    (void)state;
    const Machine machines[] = {{"2%", 0.02, 0, 0, 1},
                                {"4%", 0.04, 0, 0, 1},
                                {"15%", 0.15, 0, 0, 1},
                                {"outliers", 0.02, 0.1, 0, 1},
                                {"two modes", 0.005, 0, 0.5, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        Rates rates = simulate(machines[i], 0, 3000);
        assert_true(rates.slower + rates.faster <= 0.01);
        assert_true(rates.in_doubt <= 0.03);
    }
}

static void test_a_large_suite_has_few_false_alarms_in_all(void **state)
{
    (void)state;
    Rates rates = simulate((Machine){"100 tests", 0.04, 0, 0, 100}, 0, 6000);
    assert_true(100 * (rates.slower + rates.faster) <= 0.1);
    assert_true(simulate((Machine){"100 tests", 0.04, 0, 0, 100}, 0.05, 300).slower >= 0.97);
}

static void test_4_percent_is_found_within_40_executions(void **state)
{
    (void)state;
    /* Two of the 40 trace the builds. */
    assert_true(simulate((Machine){"2%", 0.02, 0, 0, 1}, 0.04, 1000).slower_within_19 >= 0.99);
    assert_true(simulate((Machine){"3.5%", 0.035, 0, 0, 1}, 0.04, 1000).slower_within_19 >= 0.9);
    Rates rates = simulate((Machine){"4%", 0.04, 0, 0, 1}, 0.04, 1000);
    assert_true(rates.slower_within_19 >= 0.85 && rates.slower >= 0.97);
}

static void test_a_large_change_is_never_waved_through(void **state)
{
    (void)state;
    const double noises[] = {0.01, 0.15, 0.6};
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        Rates rates = simulate((Machine){"any", noises[i], 0.1, 0, 1}, 1, 100);
        assert_near(rates.slower + rates.in_doubt, 1, 1e-9);
    }
    assert_near(simulate((Machine){"2%", 0.02, 0, 0, 1}, -0.3, 100).faster, 1, 1e-9);
}

static void test_a_change_within_the_effect_of_layout_is_neither_confirmed_nor_refuted(void **state)
{
    (void)state;
    Rates rates = simulate((Machine){"0.2%", 0.002, 0, 0, 1}, 0.015, 100);
    assert_near(rates.slower + rates.unchanged + rates.in_doubt, 0, 0);
}

static void test_values_that_never_vary_are_decided_at_the_first_look(void **state)
{
    (void)state;
    static const struct {
        double before, after;
        LntConclusion conclusion;
    } cases[] = {{200, 200, LNT_CONCLUSION_UNCHANGED}, {200, 201, LNT_CONCLUSION_UNCHANGED},
                 {200, 203, LNT_CONCLUSION_CHANGED},   {0, 0, LNT_CONCLUSION_UNCHANGED},
                 {0, 1, LNT_CONCLUSION_CHANGED},       {3, 0, LNT_CONCLUSION_CHANGED},
                 {-2, -4, LNT_CONCLUSION_CHANGED}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double before[LNT_MOST_PAIRS], after[LNT_MOST_PAIRS];
        for (int j = 0; j < LNT_MOST_PAIRS; j++) {
            before[j] = cases[i].before;
            after[j] = cases[i].after;
        }
        LntConclusion conclusion = LNT_CONCLUSION_OPEN;
        LntFigures figures = lnt_figures_none();
        assert_int_equal(
            decide(lnt_precision_for(&USUAL, NAN, 1), before, after, &conclusion, &figures), 5);
        assert_int_equal(conclusion, cases[i].conclusion);
        assert_near(figures.after, cases[i].after, 1e-9);
    }
}

int main(void)
{
    lnt_statistics_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_at_most_1_in_100_equal_builds_is_called_changed),
        cmocka_unit_test(test_a_large_suite_has_few_false_alarms_in_all),
        cmocka_unit_test(test_4_percent_is_found_within_40_executions),
        cmocka_unit_test(test_a_large_change_is_never_waved_through),
        cmocka_unit_test(
            test_a_change_within_the_effect_of_layout_is_neither_confirmed_nor_refuted),
        cmocka_unit_test(test_values_that_never_vary_are_decided_at_the_first_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

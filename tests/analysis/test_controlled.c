#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/stats/sequential.h"
#include "analysis/stats/statistics.h"
#include "support/check.h"

enum { RUNS = 20, PER_RUN = 3, STORED = RUNS * PER_RUN };

typedef struct {
    const char *name;
    double noise;            /* of each sample */
    double own, of_controls; /* the deviation of the run effect of the test, and of each control */
    double effect;           /* of the machine during the rerun, as a factor */
    double uneven;           /* the deviation of the share of that which a test feels */
} Machine;

typedef struct {
    double stored[STORED], fresh[LNT_MOST_ROUNDS];
    double level, noise;
} Test;

static void draw(gsl_rng *rng, const Machine *machine, double own, double factor, Test *test)
{
    double squares = 0;
    for (double *run = test->stored; run < test->stored + STORED; run += PER_RUN) {
        double level = gsl_ran_gaussian(rng, own);
        for (int i = 0; i < PER_RUN; i++)
            run[i] = exp(level + gsl_ran_gaussian(rng, machine->noise));
        squares += pow(log(lnt_median(run, PER_RUN)), 2);
    }
    test->level = lnt_median(test->stored, STORED);
    test->noise = sqrt(squares / RUNS);
    double felt = log(machine->effect) * (1 + gsl_ran_gaussian(rng, machine->uneven));
    double level = felt + gsl_ran_gaussian(rng, own);
    for (int i = 0; i < LNT_MOST_ROUNDS; i++)
        test->fresh[i] = factor * exp(level + gsl_ran_gaussian(rng, machine->noise));
}

static LntConclusion rerun(gsl_rng *rng, const Machine *machine, double suspected, double real)
{
    Test test, others[LNT_MOST_CONTROLS];
    LntControl controls[LNT_MOST_CONTROLS];
    draw(rng, machine, machine->own, 1 + real, &test);
    for (int i = 0; i < LNT_MOST_CONTROLS; i++) {
        draw(rng, machine, machine->of_controls, 1, &others[i]);
        controls[i] =
            (LntControl){others[i].fresh, LNT_MOST_ROUNDS, others[i].level, others[i].noise};
    }
    LntConclusion conclusion = LNT_CONCLUSION_OPEN;
    LntFigures figures;
    for (guint n = 0; conclusion == LNT_CONCLUSION_OPEN && (n = lnt_sequential_next_look(n));)
        conclusion =
            lnt_controlled_confirm((LntSuspicion){1, 1 + suspected, 0.01, 0.6},
                                   (LntControlled){test.stored, test.fresh, STORED, n, controls,
                                                   LNT_MOST_CONTROLS, test.noise},
                                   &figures);
    return conclusion;
}

typedef struct {
    double confirmed, retracted;
} Rates;

static Rates simulate(Machine machine, double suspected, double real, int repeats)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    Rates rates = {0};
    for (int i = 0; i < repeats; i++) {
        LntConclusion conclusion = rerun(rng, &machine, suspected, real);
        rates.confirmed += (conclusion == LNT_CONCLUSION_CHANGED) / (double)repeats;
        rates.retracted += (conclusion == LNT_CONCLUSION_UNCHANGED) / (double)repeats;
    }
    gsl_rng_free(rng);
    print_message("%s, suspected %+g, real %+g: %.4f confirmed, %.3f retracted\n", machine.name,
                  suspected, real, rates.confirmed, rates.retracted);
    return rates;
}

static const Machine MACHINES[] = {
    {"quiet", 0.02, 0, 0, 1, 0},
    {"slow", 0.02, 0.005, 0.005, 1.3, 0},
    {"fast", 0.02, 0.005, 0.005, 0.8, 0},
    {"own run effects", 0.003, 0.02, 0.02, 1, 0},
    {"noisy controls", 0.003, 0.003, 0.03, 1.1, 0},
    {"unevenly slow", 0.005, 0.005, 0.005, 1.2, 0.3},
    {"unevenly fast", 0.005, 0.005, 0.005, 0.9, 0.5},
};

static void test_at_most_one_false_suspect_in_100_is_confirmed(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(MACHINES); i++)
        assert_true(simulate(MACHINES[i], 0.05, 0, 1000).confirmed <= 0.01);
}

static void test_a_clear_case_is_settled_in_any_run_effect(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(MACHINES); i++) {
        /* Where tests respond to the machine unevenly, even this much is not always clear. */
        double most = MACHINES[i].uneven > 0 ? 0.6 : 0.95, change = i % 2 ? -0.3 : 0.4;
        assert_true(simulate(MACHINES[i], change, change, 100).confirmed >= most);
        assert_true(simulate(MACHINES[i], 0.4, 0, 100).retracted >= most);
    }
    assert_true(simulate(MACHINES[1], 0.1, 0.1, 100).confirmed >= 0.95);
}

static void test_a_run_effect_does_not_retract_a_real_change(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(MACHINES); i++)
        assert_true(simulate(MACHINES[i], 0.08, 0.08, 200).retracted <= 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_at_most_one_false_suspect_in_100_is_confirmed),
        cmocka_unit_test(test_a_clear_case_is_settled_in_any_run_effect),
        cmocka_unit_test(test_a_run_effect_does_not_retract_a_real_change),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

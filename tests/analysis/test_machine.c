#include <math.h>

#include "analysis/detector/machine.h"
#include "analysis/stats/statistics.h"
#include "support/check.h"

static void test_a_fit_that_cannot_be_solved_gives_the_median_move(void **state)
{
    (void)state;
    static const struct {
        float noise, loading;
    } cases[] = {
        {INFINITY, 0},  /* every weight is 0, so GSL finds the matrix not positive definite */
        {0.01F, 3e38F}, /* the sums overflow, and GSL reports success with NAN in its result */
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        LntSuiteState suite = {.n_factors = 1, .factor_limits = {1}, .typical_noise = 0.01F};
        LntMachineInput inputs[9];
        for (int i = 0; i < 9; i++)
            inputs[i] = (LntMachineInput){.move = 0.1F + 0.001F * (float)(i - 4),
                                          .noise = cases[c].noise,
                                          .loadings = {cases[c].loading}};
        lnt_machine_fit(&suite, 0, inputs, 9);
        assert_near(lnt_state_effect(&suite, 0)->common, 0.1, 1e-6);
        assert_near(lnt_state_effect(&suite, 0)->noise_ratio, 1, 0.3);
        for (int i = 0; i < 9; i++)
            assert_near(inputs[i].machine, 0.1, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_fit_that_cannot_be_solved_gives_the_median_move),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

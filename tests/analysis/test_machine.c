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
        LntModel model = {.n_factors = 1, .reach = {1}, .typical_noise = 0.01F};
        LntReading readings[9];
        for (int i = 0; i < 9; i++)
            readings[i] = (LntReading){.move = 0.1F + 0.001F * (float)(i - 4),
                                       .noise = cases[c].noise,
                                       .loadings = {cases[c].loading}};
        lnt_machine_fit(&model, 0, readings, 9);
        assert_near(lnt_model_night(&model, 0)->common, 0.1, 1e-6);
        assert_near(lnt_model_night(&model, 0)->width, 1, 0.3);
        for (int i = 0; i < 9; i++)
            assert_near(readings[i].machine, 0.1, 1e-6);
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

/* Whatever the history, a larger slowdown never gets a milder verdict than a smaller one. */
#include <math.h>

#include "analysis/stats/statistics.h"
#include "simulator.h"
#include "support/check.h"

enum { HISTORIES = 300, SIZES = 22 };

/* One run with real changes, spikes, second speeds and busy nights, of which each history has its
 * own mix. */
static void wild_run(Simulator *sim, const double *rates, bool hashes)
{
    GRand *random = sim->random;
    double levels[SIM_MOST] = {0};
    double busy = g_rand_double(random) < rates[0] ? g_rand_double_range(random, 0, 0.4) : 0;
    for (int i = 0; i < sim->n_tests; i++) {
        double size = exp(g_rand_double_range(random, log(0.02), log(2.5)));
        if (g_rand_double(random) < 0.3)
            sim_change(sim, i,
                       g_rand_double(random) < rates[1] ? exp(size * sim_normal(random)) : 1);
        sim->tests[i].binary *= hashes;
        levels[i] = sim->tests[i].level;
        sim->tests[i].level *= exp(busy * g_rand_double_range(random, 0.5, 1.5));
        sim->tests[i].level *= g_rand_double(random) < rates[2] ? exp(size) : 1;
        sim->tests[i].level *= g_rand_double(random) < rates[3] ? 1.3 + i / 4.0 : 1;
    }
    sim_step(sim, (LntStep){0});
    for (int i = 0; i < sim->n_tests; i++)
        sim->tests[i].level = levels[i];
}

/* 2 for a regression of the first test that began with this run, 1 for such a suspect, else 0. */
static int severity(Simulator *sim, GBytes *saved, guint32 seed, LntPosition run, bool trial)
{
    lnt_detector_free(sim->detector);
    sim->detector = lnt_detector_load(sim->catalog, sim->settings, saved);
    g_rand_set_seed(sim->random, seed);
    sim_step(sim, (LntStep){.trial = trial});
    int worst = 0;
    LNT_FOR_EACH (const LntFinding, finding, sim->findings) {
        if (finding->test == 0 && finding->since == run && finding->figures.change > 0)
            worst = MAX(worst, finding->verdict == LNT_VERDICT_REGRESSED
                                   ? 2
                                   : finding->verdict == LNT_VERDICT_SUSPECT);
    }
    return worst;
}

static Simulator *random_history(guint32 seed, LntPosition *n_runs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    static const int sizes[] = {1, 2, 3, 5, 9, 20};
    Simulator *sim = sim_new(sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))], false);
    g_rand_set_seed(sim->random, seed);
    sim->n_samples = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 2, 11);
    sim->noise = exp(g_rand_double_range(random, log(0.002), log(0.08)));
    double rates[4];
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        rates[i] = g_rand_boolean(random) ? g_rand_double_range(random, 0, 0.25) : 0;
    *n_runs = (LntPosition)g_rand_int_range(random, 1, 60);
    for (LntPosition run = 0; run < *n_runs; run++)
        wild_run(sim, rates, seed % 2);
    sim->tests[0].binary *= -1;
    return sim;
}

/* Counts the slowdowns of one history that get a milder verdict than the next smaller one, and adds
 * those that are suspects to `n_suspects`. */
static int count_milder(guint32 seed, int *n_suspects)
{
    LntPosition run;
    g_autoptr(Simulator) sim = random_history(seed, &run);
    g_autoptr(GBytes) saved = lnt_detector_save(sim->detector);
    double level = sim->tests[0].level;
    int before = 0, n_milder = 0;
    for (int size = 0; size < SIZES; size++) {
        double factor = exp(0.02 * pow(1.33, size)); /* from 1.02 to about 3,000 */
        sim->tests[0].level = level * factor;
        int now = severity(sim, saved, seed, run, seed % 4 < 2);
        if (now < before)
            print_error("seed %u: %.3f times is milder (%d) than less (%d)\n", seed, factor, now,
                        before);
        n_milder += now < before;
        *n_suspects += now == 1;
        before = now;
    }
    return n_milder + (before == 0);
}

static void test_a_larger_slowdown_never_gets_a_milder_verdict(void **state)
{
    (void)state;
    int n_suspects = 0, n_milder = 0;
    const char *wanted = g_getenv("LNT_HISTORIES"); /* for a longer search */
    for (guint32 seed = 0; seed < (wanted ? g_ascii_strtoull(wanted, NULL, 10) : HISTORIES); seed++)
        n_milder += count_milder(seed, &n_suspects);
    assert_int_equal(n_milder, 0);
    assert_true(n_suspects > HISTORIES);
}

/* In these histories the test stepped at the last run, and one of the slowdowns on top of that has
 * the size of the test's second speed. */
static void test_a_slowdown_of_a_known_size_after_a_step_is_no_milder(void **state)
{
    (void)state;
    int n_suspects = 0;
    assert_int_equal(count_milder(3962, &n_suspects), 0);
    assert_int_equal(count_milder(35259, &n_suspects), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_larger_slowdown_never_gets_a_milder_verdict),
        cmocka_unit_test(test_a_slowdown_of_a_known_size_after_a_step_is_no_milder),
    };
    lnt_statistics_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

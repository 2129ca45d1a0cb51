/* Adds made-up experiments to a store that generate.c has filled, for timing. As `run` would, it
 * compares some tests of each night with the night before. None of them has changed. */
#include <stdio.h>
#include <stdlib.h>

#include "store/store.h"

enum { SAMPLES = 12 };

static void add_arm(LntExperiment *experiment, const char *revision, GRand *random)
{
    g_autofree char *hash = g_strdup_printf("%064x", g_rand_int(random));
    LntArm *arm = lnt_experiment_arm(experiment, experiment->test, revision, hash);
    for (int i = 0; i < SAMPLES; i++)
        g_array_append_vals(arm->samples, &(double){g_rand_double_range(random, 0.99, 1.01)}, 1);
}

static LntExperiment *compare(const LntHistory *history, LntPosition night, LntId test,
                              GRand *random)
{
    LntExperiment *experiment = lnt_experiment_new(LNT_EXPERIMENT_COMPARE);
    experiment->time = night * G_TIME_SPAN_DAY + test;
    experiment->test = g_strdup(lnt_catalog_test(history->catalog, test));
    experiment->metric = g_strdup("execution_time");
    experiment->revision = g_strdup(lnt_history_revision(history, night));
    experiment->since = g_strdup(experiment->revision);
    experiment->last_good = g_strdup(lnt_history_revision(history, night - 1));
    experiment->conclusion = LNT_CONCLUSION_UNCHANGED;
    experiment->figures = (LntFigures){1, 1, 0, -0.01, 0.01, 0.5, 0.5};
    add_arm(experiment, experiment->last_good, random);
    add_arm(experiment, experiment->since, random);
    return experiment;
}

static bool add_experiments(const char *path, guint count, GError **error)
{
    g_autoptr(LntStore) store = lnt_store_open(path, LNT_STORE_WRITE, error);
    g_autoptr(LntHistory) stored = store ? lnt_store_history(store, "m", error) : NULL;
    if (!stored)
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    LntHistory *added = lnt_history_new("m");
    g_ptr_array_add(histories, added);
    for (LntPosition night = 1; night < stored->runs->len; night++) {
        for (guint i = 0; i < count; i++) {
            LntId test = (night * count + i) % lnt_catalog_n_tests(stored->catalog);
            g_ptr_array_add(added->experiments, compare(stored, night, test, random));
        }
    }
    g_autoptr(GArray) imported = lnt_array_new(LntImported);
    return lnt_store_import(store, histories, (LntImportOptions){0}, imported, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && add_experiments(argv[1], (guint)strtoul(argv[2], NULL, 10), &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error ? error->message : "usage: experiments STORE COUNT");
    return EXIT_FAILURE;
}

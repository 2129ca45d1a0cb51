#include "lab.h"

#include <math.h>

#include "model/builder.h"

Lab *lab_new(int n_tests, bool reversed)
{
    Lab *lab = g_new(Lab, 1);
    *lab = (Lab){.catalog = lnt_catalog_new(),
                 .settings = lnt_settings_new(),
                 .random = g_rand_new_with_seed(7),
                 .findings = g_array_new(FALSE, FALSE, sizeof(LntFinding)),
                 .n_tests = n_tests,
                 .n_samples = 3,
                 .noise = 0.004,
                 .reversed = reversed};
    for (int i = 0; i < n_tests; i++) {
        g_autofree char *name = g_strdup_printf("t%02u", lab_id(lab, i));
        lnt_catalog_add_series(lab->catalog, lnt_catalog_add_test(lab->catalog, name),
                               LNT_DEFAULT_METRIC);
        lab->tests[i] = (LabTest){.level = 1 + i, .binary = 1};
    }
    lab->detector = lnt_detector_new(lab->catalog, lab->settings);
    return lab;
}

void lab_free(Lab *lab)
{
    lnt_detector_free(lab->detector);
    lnt_catalog_free(lab->catalog);
    lnt_settings_free(lab->settings);
    g_rand_free(lab->random);
    g_array_unref(lab->findings);
    g_free(lab);
}

LntId lab_id(const Lab *lab, int test)
{
    return (LntId)(lab->reversed ? lab->n_tests - 1 - test : test);
}

void lab_change(Lab *lab, int test, double factor)
{
    lab->tests[test].level *= factor;
    lab->tests[test].binary = g_rand_int_range(lab->random, 2, G_MAXINT32);
}

static double wobble(Lab *lab)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(lab->random)));
    return exp(lab->noise * radius * cos(2 * G_PI * g_rand_double(lab->random)));
}

LntResults *lab_measure(Lab *lab)
{
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (int i = 0; i < lab->n_tests; i++) {
        const LabTest *test = &lab->tests[i];
        if (test->absent)
            continue;
        g_autofree char *hash = test->binary ? g_strdup_printf("%d", test->binary) : NULL;
        lnt_builder_test(builder, lab_id(lab, i), test->status, hash, NULL);
        double samples[LAB_MOST], tonight = test->level * wobble(lab);
        for (int s = 0; s < lab->n_samples; s++)
            samples[lab->reversed ? lab->n_samples - 1 - s : s] = tonight * wobble(lab);
        if (test->status != LNT_STATUS_SKIPPED)
            lnt_builder_samples(builder, lab_id(lab, i), samples, (size_t)lab->n_samples, false);
    }
    g_autoptr(GPtrArray) batches = lnt_builder_finish(builder);
    return lnt_results_ref(batches->pdata[0]);
}

void lab_night(Lab *lab, LntStep step)
{
    g_autoptr(LntResults) results = lab_measure(lab);
    step.results = results;
    g_array_set_size(lab->findings, 0);
    lnt_detector_step(lab->detector, &step, lab->findings);
}

guint lab_nights(Lab *lab, int count)
{
    guint raised = 0;
    for (int night = 0; night < count; night++) {
        lab_night(lab, (LntStep){0});
        for (guint i = 0; i < lab->findings->len; i++)
            raised += g_array_index(lab->findings, LntFinding, i).verdict != LNT_VERDICT_SUSPECT;
    }
    return raised;
}

const LntFinding *lab_only(const GArray *findings, LntVerdict verdict)
{
    const LntFinding *found = NULL;
    for (guint i = 0; i < findings->len; i++) {
        if (g_array_index(findings, LntFinding, i).verdict != verdict)
            continue;
        if (found)
            return NULL;
        found = &g_array_index(findings, LntFinding, i);
    }
    return found;
}

GArray *lab_open(const Lab *lab)
{
    GArray *open = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    lnt_detector_open(lab->detector, open);
    return open;
}

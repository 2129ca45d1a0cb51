/* Measures each series that the patch may have changed, with an experiment of its own. */
#include <math.h>

#include "measure/experiment.h"
#include "measure/suite/source.h"
#include "measure/suite/try.h"

/* One series, and its experiment. */
typedef struct {
    const LntSeries *series;
    const LntFootprint *old, *new;
    LntDesign design;
} Comparison;

static bool enter_samples(LntTrial *trial, const Comparison *comparison, GError **error)
{
    const LntDesign *design = &comparison->design;
    const LntSubject *subjects[] = {design->baselines, &design->subject};
    for (LntTrialSide side = 0; side < LNT_TRIAL_SIDES; side++) {
        const GArray *samples = lnt_design_samples(design, subjects[side]);
        LntSheet *sheet = &trial->sheets[side];
        LntId test =
            lnt_sheet_test(sheet, subjects[side]->test, LNT_STATUS_PASS, subjects[side]->hash);
        if (!lnt_sheet_samples(sheet, test, comparison->series->metric,
                               comparison->series->declared, (const double *)samples->data,
                               samples->len, error))
            return false;
    }
    return true;
}

/* `stop` is what ended the experiment early, or NULL. */
static void enter_verdict(LntTrial *trial, const Comparison *comparison, const GError *stop)
{
    const LntDesign *design = &comparison->design;
    LntPairedRow *row = lnt_trial_add_row(trial, design->subject.test, comparison->series->metric);
    row->conclusion = design->experiment->conclusion;
    row->figures = design->experiment->figures;
    row->is_in_doubt =
        stop || lnt_paired_is_in_doubt(*design->precision, row->conclusion, &row->figures);
    row->method = lnt_method_describe(design->method);
    if (comparison->old->hash && comparison->new->hash)
        lnt_footprints_explain(comparison->old, comparison->new, row->explanation);
    row->explanation->failure = stop ? lnt_measure_describe(stop->message) : NULL;
}

static bool run_comparison(LntTrial *trial, Comparison *comparison, GError **error)
{
    LntDesign *design = &comparison->design;
    g_autoptr(GError) stop = NULL;
    lnt_design_run(design, &stop);
    if (stop && (stop->domain != LNT_MEASURE_ERROR || stop->code == LNT_MEASURE_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&stop));
        return false;
    }
    if (stop && stop->code == LNT_MEASURE_OTHER_METRIC) /* the base does not have it */
        return true;
    if (stop && stop->code == LNT_MEASURE_FAILED && design->failed == &design->subject)
        lnt_trial_add_failure(trial, LNT_PATCH, design->subject.test, stop->message);
    else
        enter_verdict(trial, comparison, stop);
    return enter_samples(trial, comparison, error);
}

/* `common` has all that does not depend on the series. */
static bool compare_series(LntTrial *trial, const LntDesign *common, LntTestPair pair, LntId id,
                           GError **error)
{
    const LntCatalog *catalog = common->history->catalog;
    const LntSuiteTest *test = pair.sides[LNT_PATCH];
    const char *base = trial->revisions[LNT_BASE], *patch = trial->revisions[LNT_PATCH];
    Comparison comparison = {lnt_catalog_series(catalog, id),
                             lnt_site_footprint(trial->sites[LNT_BASE], pair.sides[LNT_BASE]),
                             lnt_site_footprint(trial->sites[LNT_PATCH], test), *common};
    const char *metric = comparison.series->metric;
    LntTraits traits = lnt_series_traits(catalog, id, common->engine->settings);
    LntPrecision precision = lnt_precision_for(&traits, NAN, lnt_catalog_n_series(catalog));
    LntDesign *design = &comparison.design;
    design->experiment = lnt_experiment_begin(
        design->history, &(LntQuestion){LNT_EXPERIMENT_COMPARE, test->name, metric, base, patch});
    design->metric = (LntSampledMetric){metric, traits.unit, !test->printed_name};
    design->precision = &precision;
    design->subject = (LntSubject){test->name, patch, comparison.new->hash, NULL};
    design->baselines = &(LntSubject){test->name, base, comparison.old->hash, NULL};
    design->n_baselines = 1;
    return run_comparison(trial, &comparison, error);
}

bool lnt_trial_compare(LntTrial *trial, GError **error)
{
    LntHistory *history = trial->metrics.history;
    const LntCatalog *catalog = history->catalog;
    const LntEngine *engine = trial->workspace->engine;
    g_autoptr(LntSampler) sampler = lnt_sampler_of_workspace(trial->workspace);
    const LntDesign common = {.engine = engine, .history = history, .sampler = sampler};
    if (trial->changed->len > 0)
        engine->note("%s: measuring %u of %u tests, which the patch changes", history->machine,
                     trial->changed->len, trial->sites[LNT_PATCH]->tests->len);
    LNT_FOR_EACH (const LntTestPair, pair, trial->changed) {
        LntId test = lnt_catalog_find_test(catalog, pair->sides[LNT_PATCH]->name);
        for (LntId id = lnt_catalog_series_of(catalog, test); id != LNT_NO_ID;
             id = lnt_catalog_series(catalog, id)->sibling) {
            if (!compare_series(trial, &common, *pair, id, error))
                return false;
        }
    }
    return true;
}

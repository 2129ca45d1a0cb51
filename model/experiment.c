#include "model/experiment.h"

#include <math.h>

#include "model/text.h"

const char *lnt_experiment_kind_name(LntExperimentKind kind)
{
    static const char *const names[] = {"rerun", "bisect", "compare", "recheck"};
    return names[kind];
}

const char *lnt_conclusion_name(LntConclusion conclusion)
{
    static const char *const names[] = {"open", "changed", "unchanged"};
    return names[conclusion];
}

LntFigures lnt_figures_none(void)
{
    return (LntFigures){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

static void free_arm(gpointer data)
{
    LntArm *arm = data;
    g_free(arm->test);
    g_free(arm->revision);
    g_free(arm->hash);
    g_array_unref(arm->samples);
    g_free(arm);
}

LntExperiment *lnt_experiment_new(LntExperimentKind kind)
{
    LntExperiment *experiment = g_new(LntExperiment, 1);
    *experiment = (LntExperiment){.time = LNT_NO_TIME,
                                  .kind = kind,
                                  .figures = lnt_figures_none(),
                                  .arms = g_ptr_array_new_with_free_func(free_arm)};
    return experiment;
}

void lnt_experiment_free(LntExperiment *experiment)
{
    if (!experiment)
        return;
    g_free(experiment->test);
    g_free(experiment->metric);
    g_free(experiment->revision);
    g_free(experiment->last_good);
    g_free(experiment->since);
    g_ptr_array_unref(experiment->arms);
    g_free(experiment);
}

bool lnt_experiment_was_cut_short(const LntExperiment *experiment)
{
    return experiment->conclusion == LNT_CONCLUSION_OPEN && isnan(experiment->figures.p_value);
}

double lnt_figures_detectable(const LntFigures *figures)
{
    /* A 95% interval is 3.9 standard errors wide. A change is confirmed at about 3.1, and a true
     * one that is 0.8 larger than that reaches it 8 times in 10. So the two are the same. */
    return fmax((1 + figures->change_high) / (1 + figures->change_low) - 1,
                isnan(figures->change_high) ? NAN : LNT_RESOLUTION);
}

LntArm *lnt_experiment_arm(LntExperiment *experiment, const char *test, const char *revision,
                           const char *hash)
{
    LNT_FOR_EACH_POINTER (LntArm, arm, experiment->arms) {
        if (g_strcmp0(arm->test, test) == 0 && g_strcmp0(arm->revision, revision) == 0 &&
            g_strcmp0(arm->hash, hash) == 0)
            return arm;
    }
    LntArm *arm = g_new(LntArm, 1);
    *arm = (LntArm){g_strdup(test), g_strdup(revision), g_strdup(hash), lnt_array_new(double)};
    g_ptr_array_add(experiment->arms, arm);
    return arm;
}

static void clear_tally(gpointer tally)
{
    g_free(((LntExperimentTally *)tally)->revision);
}

GArray *lnt_tallies_new(void)
{
    return lnt_array_new_full(LntExperimentTally, clear_tally);
}

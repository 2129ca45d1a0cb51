#include "measure/experiments.h"

LntExperiment *lnt_experiment_begin(LntExperimentKind kind, LntHistory *history, const char *test,
                                    const char *metric, const char *last_good, const char *since)
{
    guint n_runs = history->runs->len;
    LntExperiment *experiment = lnt_experiment_new(kind);
    experiment->time = g_get_real_time();
    experiment->test = g_strdup(test);
    experiment->metric = g_strdup(metric);
    experiment->revision = n_runs > 0 ? g_strdup(lnt_history_revision(history, n_runs - 1)) : NULL;
    experiment->last_good = g_strdup(last_good);
    experiment->since = g_strdup(since);
    g_ptr_array_add(history->experiments, experiment);
    return experiment;
}

const LntArm *lnt_experiment_arm_at(const LntExperiment *experiment, const char *revision)
{
    for (guint i = 0; i < experiment->arms->len; i++) {
        const LntArm *arm = experiment->arms->pdata[i];
        if (g_strcmp0(arm->test, experiment->test) == 0 && g_strcmp0(arm->revision, revision) == 0)
            return arm;
    }
    return NULL;
}

guint lnt_experiment_samples(const LntExperiment *experiment, const char *revision)
{
    const LntArm *arm = lnt_experiment_arm_at(experiment, revision);
    return arm ? arm->samples->len : 0;
}

guint lnt_experiment_total(const LntExperiment *experiment)
{
    guint count = 0;
    for (guint i = 0; i < experiment->arms->len; i++)
        count += ((const LntArm *)experiment->arms->pdata[i])->samples->len;
    return count;
}

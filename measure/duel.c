#include "measure/duel.h"

typedef struct {
    LntBuilds *builds;
    guint old, new;
} Pair;

static bool has_build(const LntExperiment *experiment, const LntBuild *build)
{
    const LntArm *arm = lnt_experiment_arm_at(experiment, build->revision);
    return arm && g_strcmp0(arm->hash, build->hash) == 0;
}

LntExperiment *lnt_duel_find(const LntArena *arena, guint old, guint new)
{
    const LntBuild *good = &arena->builds->at[old], *bad = &arena->builds->at[new];
    GPtrArray *experiments = arena->history->experiments;
    for (guint i = experiments->len; i-- > 0;) {
        LntExperiment *stored = experiments->pdata[i];
        if (stored->kind == LNT_EXPERIMENT_BISECT && stored->time >= arena->began &&
            g_strcmp0(stored->test, arena->builds->test) == 0 &&
            g_strcmp0(stored->metric, arena->quantity.metric) == 0 &&
            g_strcmp0(stored->last_good, good->revision) == 0 &&
            g_strcmp0(stored->since, bad->revision) == 0 && has_build(stored, good) &&
            has_build(stored, bad))
            return stored;
    }
    return NULL;
}

LntExperiment *lnt_duel_open(const LntArena *arena, guint old, guint new)
{
    const LntBuild *good = &arena->builds->at[old], *bad = &arena->builds->at[new];
    const char *test = arena->builds->test;
    LntExperiment *experiment = lnt_duel_find(arena, old, new);
    if (experiment)
        return experiment;
    experiment = lnt_experiment_begin(LNT_EXPERIMENT_BISECT, arena->history, test,
                                      arena->quantity.metric, good->revision, bad->revision);
    lnt_experiment_arm(experiment, test, good->revision, good->hash);
    lnt_experiment_arm(experiment, test, bad->revision, bad->hash);
    return experiment;
}

static bool make_intact(LntBuilds *builds, guint index, GError **error)
{
    return lnt_builds_is_intact(builds, index) || lnt_builds_make(builds, index, error);
}

static bool prepare(const LntTrial *trial, LntSubject *subject, GError **error)
{
    const Pair *pair = trial->data;
    guint index = subject == &trial->subject ? pair->new : pair->old;
    if (!make_intact(pair->builds, index, error))
        return false;
    *subject = lnt_builds_subject(pair->builds, index);
    return true;
}

static bool judge_location(const LntTrial *trial, guint rounds, G_GNUC_UNUSED GError **error)
{
    trial->experiment->conclusion = lnt_sequential_locate(
        trial->suspicion, lnt_trial_sides(trial, rounds), &trial->experiment->figures);
    return true;
}

bool lnt_duel(LntArena *arena, LntExperiment *experiment, guint old, guint new,
              LntSuspicion suspicion, bool locate, GError **error)
{
    if (experiment->conclusion != LNT_CONCLUSION_OPEN)
        return true;
    LntBuilds *builds = arena->builds;
    if (!arena->in_blocks) {
        if (!make_intact(builds, old, error) || !make_intact(builds, new, error))
            return false;
        arena->in_blocks = !lnt_builds_is_intact(builds, old);
    }
    Pair pair = {builds, old, new};
    LntSubject baseline = lnt_builds_subject(builds, old);
    LntTrial trial = {.experiment = experiment,
                      .quantity = arena->quantity,
                      .suspicion = suspicion,
                      .subject = lnt_builds_subject(builds, new),
                      .baselines = &baseline,
                      .n_baselines = 1,
                      .judge = locate ? judge_location : lnt_trial_confirm,
                      .prepare = arena->in_blocks ? prepare : NULL,
                      .data = &pair};
    g_autoptr(GError) cause = NULL;
    if (lnt_trial_run(&arena->lab, &trial, &cause))
        return true;
    if (trial.failed == &baseline && cause->code == LNT_MEASURE_SKIPPED)
        cause->code = LNT_MEASURE_FAILED;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

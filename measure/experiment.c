#include "measure/experiment.h"

#include "store/store.h"

bool lnt_experiment_asks(const LntExperiment *experiment, const LntQuestion *question)
{
    return experiment->kind == question->kind && g_strcmp0(experiment->test, question->test) == 0 &&
           g_strcmp0(experiment->metric, question->metric) == 0 &&
           g_strcmp0(experiment->last_good, question->last_good) == 0 &&
           g_strcmp0(experiment->since, question->since) == 0;
}

LntExperiment *lnt_experiment_begin(LntHistory *history, const LntQuestion *question)
{
    guint n_runs = history->runs->len;
    LntExperiment *experiment = lnt_experiment_new(question->kind);
    experiment->time = g_get_real_time();
    experiment->test = g_strdup(question->test);
    experiment->metric = g_strdup(question->metric);
    experiment->revision = n_runs > 0 ? g_strdup(lnt_history_revision(history, n_runs - 1)) : NULL;
    experiment->last_good = g_strdup(question->last_good);
    experiment->since = g_strdup(question->since);
    g_ptr_array_add(history->experiments, experiment);
    return experiment;
}

const LntArm *lnt_experiment_arm_at(const LntExperiment *experiment, const char *revision)
{
    LNT_FOR_EACH_POINTER (const LntArm, arm, experiment->arms) {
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
    LNT_FOR_EACH_POINTER (const LntArm, arm, experiment->arms)
        count += arm->samples->len;
    return count;
}

GArray *lnt_design_samples(const LntDesign *design, const LntSubject *subject)
{
    return lnt_experiment_arm(design->experiment, subject->test, subject->revision, subject->hash)
        ->samples;
}

LntSides lnt_design_sides(const LntDesign *design, guint rounds)
{
    return (LntSides){.before = (const double *)lnt_design_samples(design, design->baselines)->data,
                      .after = (const double *)lnt_design_samples(design, &design->subject)->data,
                      .n_before = rounds,
                      .n_after = rounds,
                      .paired = !design->prepare};
}

static bool save(const LntDesign *design, GError **error)
{
    return lnt_store_save_experiment(design->engine->store, design->history->machine,
                                     design->experiment, error);
}

static bool take_sample(LntDesign *design, const LntSubject *subject, GError **error)
{
    GArray *samples = lnt_design_samples(design, subject);
    design->engine->progress("execution %u: sample %u of %.40s at %.12s",
                             design->sampler->executions + 1, samples->len + 1, subject->test,
                             subject->revision);
    double value;
    if (!lnt_sampler_take(design->sampler, subject, &design->metric, &value, error)) {
        design->failed = subject;
        return false;
    }
    g_array_append_val(samples, value);
    return save(design, error);
}

/* Brings both sides up to `rounds` samples, unless the limit on all samples comes first. */
static bool take_rounds(LntDesign *design, guint rounds, GError **error)
{
    for (;;) {
        guint of_subject = lnt_design_samples(design, &design->subject)->len;
        guint of_baselines = design->n_baselines ? 0 : rounds;
        for (guint i = 0; i < design->n_baselines; i++)
            of_baselines += lnt_design_samples(design, &design->baselines[i])->len;
        /* Samples of baselines that have been replaced count towards the limit too. */
        if (MIN(of_subject, of_baselines) >= rounds ||
            lnt_experiment_total(design->experiment) >= 2 * LNT_MOST_ROUNDS)
            return true;
        bool subject = of_subject == of_baselines ? g_random_boolean() : of_subject < of_baselines;
        if (!take_sample(design,
                         subject || !design->n_baselines
                             ? &design->subject
                             : &design->baselines[of_baselines % design->n_baselines],
                         error))
            return false;
    }
}

static bool take_block(LntDesign *design, LntSubject *subject, guint rounds, GError **error)
{
    const GArray *samples = lnt_design_samples(design, subject);
    bool going = samples->len >= rounds || design->prepare(design, subject, error);
    while (going && samples->len < rounds)
        going = take_sample(design, subject, error);
    return going;
}

/* Samples of the wrong thing are dropped, so that a corrected command does not go on from them. */
static void drop_samples(const LntDesign *design)
{
    LntExperiment *experiment = design->experiment;
    LNT_FOR_EACH_POINTER (const LntArm, arm, experiment->arms)
        g_array_set_size(arm->samples, 0);
    experiment->conclusion = LNT_CONCLUSION_OPEN;
    experiment->figures = lnt_figures_none();
    save(design, NULL);
}

bool lnt_design_run(LntDesign *design, GError **error)
{
    design->failed = NULL;
    design->experiment->conclusion = LNT_CONCLUSION_OPEN;
    /* Blocks go in the order A B, B A, A B, which needs the fewest builds and cancels a steady
     * drift of the machine. */
    LntSubject *sides[] = {&design->subject, design->baselines};
    for (guint rounds = 0, look = 0; design->experiment->conclusion == LNT_CONCLUSION_OPEN &&
                                     (rounds = lnt_sequential_next_look(rounds));
         look++) {
        bool taken = design->prepare ? take_block(design, sides[look % 2], rounds, error) &&
                                           take_block(design, sides[1 - look % 2], rounds, error)
                                     : take_rounds(design, rounds, error);
        if (!taken)
            return false;
        if (lnt_design_samples(design, &design->subject)->len < rounds)
            break;
        if (!design->judge(design, rounds, error)) {
            drop_samples(design);
            return false;
        }
    }
    return save(design, error);
}

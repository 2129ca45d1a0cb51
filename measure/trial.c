#include "measure/trial.h"

static GArray *samples_of(const LntTrial *trial, const LntSubject *subject)
{
    return lnt_experiment_arm(trial->experiment, subject->test, subject->revision, subject->hash)
        ->samples;
}

const GArray *lnt_trial_samples(const LntTrial *trial, const LntSubject *subject)
{
    return samples_of(trial, subject);
}

LntSides lnt_trial_sides(const LntTrial *trial, guint rounds)
{
    return (LntSides){.before = (const double *)samples_of(trial, trial->baselines)->data,
                      .after = (const double *)samples_of(trial, &trial->subject)->data,
                      .n_before = rounds,
                      .n_after = rounds,
                      .paired = !trial->prepare};
}

bool lnt_trial_confirm(const LntTrial *trial, guint rounds, G_GNUC_UNUSED GError **error)
{
    trial->experiment->conclusion = lnt_sequential_confirm(
        trial->suspicion, lnt_trial_sides(trial, rounds), &trial->experiment->figures);
    return true;
}

static bool save(const LntLab *lab, const LntTrial *trial, GError **error)
{
    return lnt_store_save_experiment(lab->engine->store, lab->machine, trial->experiment, error);
}

static bool take(const LntLab *lab, LntTrial *trial, const LntSubject *subject, GError **error)
{
    GArray *samples = samples_of(trial, subject);
    if (lab->engine->progress)
        lab->engine->progress("execution %u: sample %u of %.40s at %.12s",
                              lab->meter->executions + 1, samples->len + 1, subject->test,
                              subject->revision);
    double value;
    if (!lnt_meter_take(lab->meter, subject, &trial->quantity, &value, error)) {
        trial->failed = subject;
        return false;
    }
    g_array_append_val(samples, value);
    return save(lab, trial, error);
}

static bool take_rounds(const LntLab *lab, LntTrial *trial, guint rounds, GError **error)
{
    for (;;) {
        guint of_subject = samples_of(trial, &trial->subject)->len;
        guint of_baselines = trial->n_baselines ? 0 : rounds;
        for (guint i = 0; i < trial->n_baselines; i++)
            of_baselines += samples_of(trial, &trial->baselines[i])->len;
        /* Samples of baselines that have been replaced count towards the limit too. */
        if (MIN(of_subject, of_baselines) >= rounds ||
            lnt_experiment_total(trial->experiment) >= 2 * LNT_MOST_ROUNDS)
            return true;
        bool subject = of_subject == of_baselines ? g_random_boolean() : of_subject < of_baselines;
        if (!take(lab, trial,
                  subject || !trial->n_baselines
                      ? &trial->subject
                      : &trial->baselines[of_baselines % trial->n_baselines],
                  error))
            return false;
    }
}

static bool take_block(const LntLab *lab, LntTrial *trial, LntSubject *subject, guint rounds,
                       GError **error)
{
    const GArray *samples = samples_of(trial, subject);
    bool going = samples->len >= rounds || trial->prepare(trial, subject, error);
    while (going && samples->len < rounds)
        going = take(lab, trial, subject, error);
    return going;
}

/* So that a corrected command does not go on from them. */
static void drop_samples(const LntLab *lab, const LntTrial *trial)
{
    LntExperiment *experiment = trial->experiment;
    for (guint i = 0; i < experiment->arms->len; i++)
        g_array_set_size(((LntArm *)experiment->arms->pdata[i])->samples, 0);
    experiment->conclusion = LNT_CONCLUSION_OPEN;
    experiment->figures = lnt_figures_none();
    save(lab, trial, NULL);
}

bool lnt_trial_run(const LntLab *lab, LntTrial *trial, GError **error)
{
    trial->failed = NULL;
    trial->experiment->conclusion = LNT_CONCLUSION_OPEN;
    /* Blocks go A B, B A, A B, which needs the fewest switches and cancels a steady drift. */
    LntSubject *sides[] = {&trial->subject, trial->baselines};
    for (guint rounds = 0, look = 0; trial->experiment->conclusion == LNT_CONCLUSION_OPEN &&
                                     (rounds = lnt_sequential_next_look(rounds));
         look++) {
        bool taken = trial->prepare ? take_block(lab, trial, sides[look % 2], rounds, error) &&
                                          take_block(lab, trial, sides[1 - look % 2], rounds, error)
                                    : take_rounds(lab, trial, rounds, error);
        if (!taken)
            return false;
        if (samples_of(trial, &trial->subject)->len < rounds)
            break;
        if (!trial->judge(trial, rounds, error)) {
            drop_samples(lab, trial);
            return false;
        }
    }
    return save(lab, trial, error);
}

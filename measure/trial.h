/* Measures one binary against another, or against controls, round by round until a judge decides.
 * Each sample is stored at once, and a trial goes on from the samples that its experiment has. */
#pragma once

#include "analysis/stats/sequential.h"
#include "engine/engine.h"
#include "measure/experiments.h"
#include "measure/meter.h"

/* What all the trials of one command share. */
typedef struct {
    const LntEngine *engine;
    const char *machine;
    LntMeter *meter;
} LntLab;

typedef struct LntTrial LntTrial;
struct LntTrial {
    LntExperiment *experiment;
    LntQuantity quantity;
    LntSuspicion suspicion;
    bool timed; /* the samples are wall times of the whole command */

    /* A round measures the subject and one baseline, in random order. Baselines take turns. */
    LntSubject subject;
    LntSubject *baselines;
    guint n_baselines; /* may be 0 */

    /* Called at each look. It sets the experiment's figures and conclusion. It fails if the samples
     * are not of what was meant, and they are then dropped. */
    bool (*judge)(const LntTrial *trial, guint rounds, GError **error);
    /* NULL unless only one side can exist at a time. They are then measured in blocks, one side
     * after the other, and this is called before each block. */
    bool (*prepare)(const LntTrial *trial, LntSubject *subject, GError **error);
    gpointer data;

    const LntSubject *failed; /* set to the subject whose command failed */
};

/* Succeeds also when the last look leaves the experiment open. */
bool lnt_trial_run(const LntLab *lab, LntTrial *trial, GError **error);

/* The samples that the experiment has of a subject. */
const GArray *lnt_trial_samples(const LntTrial *trial, const LntSubject *subject);

/* The first rounds of a trial with one baseline. */
LntSides lnt_trial_sides(const LntTrial *trial, guint rounds);

/* A judge for such a trial: lnt_sequential_confirm. */
bool lnt_trial_confirm(const LntTrial *trial, guint rounds, GError **error);

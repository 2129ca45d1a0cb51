/* What reruns and bisections both need of an experiment. */
#pragma once

#include "model/history.h"

/* A new experiment at the newest run, if there is one. The history owns it. */
LntExperiment *lnt_experiment_begin(LntExperimentKind kind, LntHistory *history, const char *test,
                                    const char *metric, const char *last_good, const char *since);

/* The arm of the experiment's own test at a revision, or NULL. */
const LntArm *lnt_experiment_arm_at(const LntExperiment *experiment, const char *revision);

/* How many samples that arm has. */
guint lnt_experiment_samples(const LntExperiment *experiment, const char *revision);

/* How many samples all its arms have. */
guint lnt_experiment_total(const LntExperiment *experiment);

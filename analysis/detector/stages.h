/* The stages that judge a suite, in the order in which they run. Each has a file of its own.
 *
 * A stage appends what it finds to `changes`, a GArray of LntChange. Between the exact series and
 * the decision come the machine's fit (machine.h) and the posterior (posterior.h). */
#pragma once

#include "analysis/detector.h"
#include "analysis/detector/change.h"
#include "analysis/detector/posterior.h"

/* exact.c: updates what is known of whether a track has noise, from its newest point. `range` is
 * the distance between that run's lowest and highest sample. */
void lnt_exact_observe(LntSuiteState *state, LntTrack *track, double range);

/* Decides whether a track that was just observed is exact. If it is, appends its LntChange. */
void lnt_exact_judge(LntSuite *suite, guint slot, GArray *changes);

/* decision.c: checks the series' recent findings again, marks its levels, and appends the changes
 * that are sure enough, or else a suspect. It overwrites the posterior. */
void lnt_decide(LntSuite *suite, LntPosterior *posterior, GArray *changes);

/* A jump whose start may be any of a few neighbouring runs. */
typedef struct {
    int index; /* of the likeliest point, or -1 if there is none */
    float probability;
} LntChangePoint;

/* The likeliest jump of one kind that has not been reported. */
LntChangePoint lnt_decision_candidate(const LntPosterior *posterior, LntJump kind);

/* The probability at which a change that began `age` runs ago is reported. */
float lnt_decision_needed(const LntTrack *track, int age);

/* rebaseline.c: looks for a recent run at which most series moved for good, each by its own amount,
 * and starts new levels there. If the code is to blame, appends each series' change. */
void lnt_rebaseline_detect(LntSuite *suite, GArray *changes);

/* warm_up.c: if a series with few runs has just moved far beyond any noise, appends the change. It
 * is a suspect unless the samples are enough to decide; then it replaces lnt_decide's suspect. */
void lnt_warm_up_detect(LntSuite *suite, guint slot, GArray *changes);

/* drift.c: forgets the anchor, so that the next runs set a new one. Call it after any finding. */
void lnt_drift_restart(LntTrack *track);

/* Takes in the newest point, and appends an LntChange if the level has left the anchor. */
void lnt_drift_follow(LntSuite *suite, guint slot, GArray *changes);

/* Whether a small step at a point is better seen as part of a slope. */
bool lnt_drift_explains(const LntTrack *track, const LntWindow *window, int index, float size);

/* calibration.c: learns from the remembered runs which summary repeats best, how the machine moves
 * each series, and the noise that is left. It runs at intervals, not at every run. */
void lnt_calibrate(LntSuite *suite);

/* rerun.c: applies a rerun's result to a series. `changes` holds the suite's changes of this run,
 * which are not yet among its open findings. */
void lnt_rerun_apply(LntSuite *suite, guint slot, const LntRerunResult *result, GArray *changes);

/* suite_mean.c: a suite whose one series is the mean of a metric. `series` is any of that
 * metric. */
LntSuite *lnt_suite_mean_new(const LntSeries *series, const LntTraits *traits);

/* Appends the changes of `suite_mean`, after `suite` has been judged. `other_metric`, which may be
 * NULL, is the mean of a metric whose controls may have shown a shift of the machine. */
void lnt_suite_mean_judge(LntSuite *suite_mean, const LntSuite *suite, const LntSuite *other_metric,
                          GArray *changes);

/* persistence.c: whether at least `runs` runs stand at the level that begins at the point `index`.
 * If the series has visited that level before, the stay must also be too long for a visit. A steady
 * climb counts too, but needs one run more. */
bool lnt_persistence_holds(const LntWindow *window, int index, int runs);

/* Looks for a step of a suite's mean that could not be confirmed within the horizon and has
 * persisted since, and appends it. */
void lnt_persistence_detect(LntSuite *suite_mean, GArray *changes);

/* A run on a busy machine next to a step hides on which side of it the step lies. This moves the
 * change's `last_good` and `since` apart, to runs that stand at the old level and at the new.
 * Returns whether the run at `since` may itself be a busy one, because earlier runs went as far. */
bool lnt_persistence_bracket(const LntSuite *suite_mean, LntChange *change);

/* The stages. */
#pragma once

#include "analysis/detector.h"
#include "analysis/detector/change.h"
#include "analysis/detector/posterior.h"

/* Takes in a track's newest point, whose samples lay `range` apart. */
void lnt_exact_observe(LntSuiteState *state, LntTrack *track, double range);

/* Decides whether a track that was just observed is exact. If it is, appends its LntChange. */
void lnt_exact_judge(LntSuite *suite, guint slot, GArray *changes);

void lnt_calibrate(LntSuite *suite);

/* Reviews the series' earlier findings, marks its levels, and appends its LntChange: those that are
 * sure enough, or else a suspect. The weighing is used up. */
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

/* Looks for an upheaval that began a few runs ago. Unless controls blame the machine for it,
 * appends an LntChange for each series that it moved. */
void lnt_rebaseline_detect(LntSuite *suite, GArray *changes);

/* If a series with few runs has just made such a move, appends its LntChange, as a suspect unless
 * the samples are enough to decide. A suspect from the usual weighing gives way to it. */
void lnt_warm_up_detect(LntSuite *suite, guint slot, GArray *changes);

/* Forgets the anchor. The next runs set a new one. */
void lnt_drift_restart(LntTrack *track);

/* Takes in the newest point, and appends an LntChange if the level has left the anchor. */
void lnt_drift_follow(LntSuite *suite, guint slot, GArray *changes);

/* Whether a small step at a point is better seen as part of a slope. */
bool lnt_drift_explains(const LntTrack *track, const LntWindow *window, int index, float size);

/* `changes` holds the suite's LntChange of this run, which have not been entered in its ledgers. */
void lnt_rerun_apply(LntSuite *suite, guint slot, const LntRerunResult *result, GArray *changes);

/* The suite of the overall series of a metric. `series` is any one of that metric. */
LntSuite *lnt_suite_mean_new(const LntSeries *series, const LntTraits *traits);

/* Appends the LntChange of `overall`, after `suite` has been judged. `witness`, which may be NULL,
 * is the overall suite of another metric, whose controls may have shown a shift of the machine. */
void lnt_suite_mean_judge(LntSuite *suite_mean, const LntSuite *suite, const LntSuite *other_metric,
                          GArray *changes);

/* Whether at least `runs` runs stand at a level that begins at the point `index`, and as many more
 * as it takes to rule out a visit, if the series has come and gone there before. A climb, which
 * stands nowhere, needs one run more. */
bool lnt_persistence_holds(const LntWindow *window, int index, int runs);

/* Looks for a step of the overall series that was too small or too hidden to be sure of within the
 * horizon, and has stayed since. Appends its LntChange. */
void lnt_persistence_detect(LntSuite *suite_mean, GArray *changes);

/* A busy night next to a step hides on which side of it the step lies. Moves the change's
 * `last_good` and `since` apart, to runs that stand at the old level and at the new. Returns
 * whether the run at `since` may itself be a busy night, as earlier ones have gone as far. */
bool lnt_persistence_bracket(const LntSuite *suite_mean, LntChange *change);

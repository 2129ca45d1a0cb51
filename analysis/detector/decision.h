/* From the evidence on a series to a verdict. */
#pragma once

#include "analysis/detector/evidence.h"
#include "model/experiment.h"

/* A jump whose start may be any of a few neighbouring runs. */
typedef struct {
    int index; /* of the likeliest point, or -1 if there is none */
    float probability;
} LntCandidate;

/* The likeliest jump of one kind that has not been reported. */
LntCandidate lnt_decision_candidate(const LntWeighing *weighing, LntJump kind);

/* The probability at which a change that began `age` runs ago is reported. */
float lnt_decision_needed(const LntTrack *track, int age);

/* Reviews the series' earlier findings, marks its levels, and appends its LntChange: those that are
 * sure enough, or else a suspect. The weighing is used up. */
void lnt_decide(LntSuite *suite, LntWeighing *weighing, GArray *changes);

/* Counts a regression or an improvement toward the run at which it began: 1 to add it, -1 to take
 * it back. */
void lnt_decision_count(LntSuite *suite, LntPosition since, float size, int count);

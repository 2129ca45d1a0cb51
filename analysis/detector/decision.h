/* Stage 4: what to report of a series, given its posterior and what has been reported already. */
#pragma once

#include "analysis/detector/posterior.h"

typedef enum {
    LNT_ACTION_REPORT,      /* a step of the code begins at `index` */
    LNT_ACTION_ENVIRONMENT, /* a step begins there that the machine or an input made */
    LNT_ACTION_SUSPECT,     /* a step of the code may begin there */
    LNT_ACTION_WITHDRAW,    /* the step that was reported there has proved not to be one */
} LntActionKind;

typedef struct {
    LntActionKind kind;
    int index; /* in the window */
    bool worse;
    float probability; /* by the model */
    float confidence;  /* the same once it is calibrated */
} LntAction;

typedef struct {
    float trifle;       /* waiting costs less for a step that is smaller than this */
    float confidence;   /* the least that any finding needs, from the settings */
    float suspect_loss; /* the probability times the size that makes a step a suspect */
    float large;        /* a slowdown of this size is a suspect however improbable it is */
    bool both_ways;     /* an improvement is as much worth a rerun as a regression */
} LntStakes;

typedef struct {
    unsigned char mark[LNT_WINDOW]; /* the window's marks from now on */
    LntAction actions[2 * LNT_HORIZON];
    int n_actions;
    float doubt[2];      /* the probability of a better and a worse step that is not reported */
    LntAction likeliest; /* the likeliest step, reported or not */
} LntDecisions;

LntDecisions lnt_decide(const LntSeriesModel *model, const LntPosterior *posterior,
                        LntStakes stakes);

/* The confidence at which a step of this size that has shown in so many runs is reported. */
float lnt_decision_threshold(LntStakes stakes, int n_runs, float size);

/* The smallest slowdown of the newest run that would be at least a suspect. */
float lnt_decision_least_slowdown(const LntSeriesModel *model, LntStakes stakes);

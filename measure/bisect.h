/* Finds the revision at which a test got worse, measuring each distinct binary at most once. */
#pragma once

#include "measure/builds.h"
#include "measure/meter.h"

typedef enum {
    LNT_BISECT_FOUND,
    LNT_BISECT_AMBIGUOUS,   /* skipped revisions lie between the last good and the first bad */
    LNT_BISECT_GRADUAL,     /* the two do not differ enough by themselves */
    LNT_BISECT_SAME_BINARY, /* from here on, only the ends were looked at */
    LNT_BISECT_NOT_REPRODUCED,
    LNT_BISECT_UNDECIDED,
} LntBisectOutcome;

/* A binary that was measured against the good end. */
typedef struct {
    guint index; /* in the builds */
    const LntExperiment *experiment;
} LntBisectStep;

typedef struct {
    LntBisectOutcome outcome;
    guint last_good, first_bad; /* in the builds */
    LntFigures figures;         /* between those two */
    const char *metric, *unit;
    GArray *steps;  /* LntBisectStep, by revision */
    bool in_blocks; /* the binaries could not take turns */
} LntBisection;

/* `metric` is NULL for the test's main one. The experiments are stored and added to `history`; it
 * goes on from those that are there. */
LntBisection *lnt_bisect(const LntEngine *engine, LntHistory *history, LntBuilds *builds,
                         const char *metric, LntMeter *meter, GError **error);
void lnt_bisection_free(LntBisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntBisection, lnt_bisection_free)

/* What `run`, `try`, `rerun` and `bisect` measure. An experiment is stored with its finding and is
 * never a run, so it cannot disturb the history. */
#pragma once

#include <stdbool.h>

#include "model/array.h"

typedef enum {
    LNT_EXPERIMENT_RERUN,   /* is a suspected change real? */
    LNT_EXPERIMENT_BISECT,  /* on which side of a change does a revision lie? */
    LNT_EXPERIMENT_COMPARE, /* has a test whose files changed become slower or faster? */
    LNT_EXPERIMENT_RECHECK, /* is a test still slower than before its open regression? */
    LNT_EXPERIMENT_KINDS,
} LntExperimentKind;

typedef enum {
    LNT_CONCLUSION_OPEN, /* interrupted, or out of budget */
    LNT_CONCLUSION_CHANGED,
    LNT_CONCLUSION_UNCHANGED,
} LntConclusion;

/* "rerun", "bisect", "compare" or "recheck"; "open", "changed" or "unchanged". */
const char *lnt_experiment_kind_name(LntExperimentKind kind);
const char *lnt_conclusion_name(LntConclusion conclusion);

/* The size of a change and the evidence for it. A figure that cannot be computed is NAN. */
typedef struct {
    double before, after; /* medians */
    double change;        /* after / before - 1 */
    double change_low, change_high;
    double p_value, confidence;
} LntFigures;

/* All NAN. */
LntFigures lnt_figures_none(void);

/* The samples of one binary: the old one, the new one, a control or a step of a bisection. */
typedef struct {
    char *test, *revision; /* a control's test is not the experiment's */
    char *hash;            /* or NULL */
    GArray *samples;       /* double; may be empty */
} LntArm;

typedef struct {
    gint64 stored_id; /* 0 until it is stored */
    gint64 time;      /* when it began */
    LntExperimentKind kind;
    char *test, *metric;
    char *revision;          /* the run that was newest then; its conclusion counts from there on */
    char *last_good, *since; /* the finding's; for a bisection, its good and bad ends */
    LntConclusion conclusion;
    LntFigures figures;
    GPtrArray *arms; /* LntArm */
} LntExperiment;

/* Stands for the stored experiments that were made while one run was the newest, so that a report
 * need not read those of years ago. */
typedef struct {
    char *revision;
    gint64 count;
    gint64 earliest; /* none of them began before this time */
    gint64 digest;   /* changes whenever one of them does */
} LntExperimentTally;

/* An empty GArray that owns its LntExperimentTally. */
GArray *lnt_tallies_new(void);

/* An open experiment with no arms and no names. The caller sets the names, which it then owns. */
LntExperiment *lnt_experiment_new(LntExperimentKind kind);
void lnt_experiment_free(LntExperiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntExperiment, lnt_experiment_free)

/* Whether a comparison or a recheck was stopped before its end. These get their figures only then.
 */
bool lnt_experiment_was_cut_short(const LntExperiment *experiment);

/* A test whose files changed is measured until a change of this size is confirmed or ruled out. */
#define LNT_RESOLUTION 0.03

/* The slowdown that a comparison with these figures would have shown 8 times in 10; or NAN. */
double lnt_figures_detectable(const LntFigures *figures);

/* The arm with these names, which is added if it is new. */
LntArm *lnt_experiment_arm(LntExperiment *experiment, const char *test, const char *revision,
                           const char *hash);

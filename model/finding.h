/* What the analysis concludes. Findings and totals hold no pointers, so they are cached as bytes.
 * A member named `padding` fills each gap in them. An initialiser sets it to 0, whereas a true gap
 * would carry stray memory into the store. */
#pragma once

#include "model/history.h"
#include "model/settings.h"

/* In the order in which a report lists them. */
typedef enum {
    LNT_VERDICT_FAILED,
    LNT_VERDICT_REGRESSED,
    LNT_VERDICT_ENVIRONMENT,
    LNT_VERDICT_SUSPECT,
    LNT_VERDICT_IMPROVED,
    LNT_VERDICT_FIXED,
    LNT_VERDICT_MISSING,
    LNT_VERDICT_NEW,
    LNT_VERDICT_UNCHANGED, /* only from `compare` */
    LNT_VERDICTS,
} LntVerdict;

typedef enum {
    LNT_FLAG_DRIFT = 1 << 0,         /* many small steps since `since`, not one */
    LNT_FLAG_REVERT = 1 << 1,        /* undoes an earlier change */
    LNT_FLAG_RETURNED = 1 << 2,      /* a regression that had been undone */
    LNT_FLAG_CONFIRMED = 1 << 3,     /* settled by a rerun, whose figures these are */
    LNT_FLAG_MAYBE_MACHINE = 1 << 4, /* on a total: a hash would tell code from machine */
    LNT_FLAG_PARTLY_FIXED = 1 << 5,  /* open, and the figures are those of what remains */
    LNT_FLAG_WRONG_COUNTER = 1 << 6, /* only suspect, since `counters check` found it wrong */
    LNT_FLAG_TWO_MODES = 1 << 7,     /* `compare`: the samples of a side fall into two groups */
    LNT_FLAG_MEMBER = 1 << 8,        /* a test that the `environment` finding before it lists */
    LNT_FLAG_UNDECIDED = 1 << 9,     /* a suspect of a patch that must not pass unsettled */
} LntFlags;

typedef struct {
    LntVerdict verdict;
    guint32 flags; /* LntFlags */
    /* A finding on a computed total has no test, and its series is any one of that metric. A
     * change of status is one finding for the test, with its main series, if it has any. */
    LntId test, series;
    LntPosition raised, since, last_good; /* last_good may be LNT_NO_POSITION */
    LntBinary binary;                     /* between last_good and since */
    LntCause cause;                       /* as far as the stored instruction counts tell */
    guint32 group;             /* shared by findings of one run that moved together; or 0 */
    guint32 n_before, n_after; /* samples behind the medians */
    guint32 n_needed;          /* `compare`: samples a side that could decide; or 0 */
    guint32 padding;
    LntFigures figures;
    double q_value; /* `compare`: p_value after Benjamini-Hochberg; else NAN */
} LntFinding;

/* A finding with no positions and no figures yet. */
LntFinding lnt_finding_new(LntVerdict verdict, LntId test, LntId series);

const char *lnt_verdict_name(LntVerdict verdict);

/* Whether it is a failure or a regression. */
bool lnt_verdict_is_bad(LntVerdict verdict);

/* Whether it says that values moved, not that a status changed or nothing did. */
bool lnt_verdict_is_of_values(LntVerdict verdict);

/* Whether it says that a series is at a new level: regressed, improved or environment. */
bool lnt_verdict_is_change(LntVerdict verdict);

/* after / before - 1, but positive for a value that rose, also where it was below zero. People are
 * shown this, and programs the plain ratio. */
double lnt_rise(double before, double after);

/* How much worse a value became, as a fraction: 1 for a time that doubled, and for a rate that
 * halved. It is negative for an improvement, and NAN where there is no ratio. */
double lnt_slowdown(const LntFigures *figures, const LntTraits *traits);

/* A slowdown of this size is too large to wave through, however unsure it is. It must stay well
 * below 1, so that a doubling exceeds it in spite of noise. */
#define LNT_LARGE_SLOWDOWN 0.4

/* How much of a run was looked at, in series. */
typedef struct {
    guint32 measured;  /* with samples in this run */
    guint32 unchanged; /* of those, not tested for a regression since their binary is the same */
    guint32 skipped;   /* not measured, and carried forward */
    guint32 compared;  /* measured or skipped, with an earlier value to compare against */
    /* The smallest slowdown that would have shown for the median test, as a fraction; or NAN. */
    double detectable;
} LntCoverage;

/* One test's part in the move of a total. */
typedef struct {
    LntId series;
    guint32 padding;
    double before, after;
} LntMover;

enum { LNT_MOVERS = 5 };

/* The level of a series at a baseline, and at its newest run. */
typedef struct {
    double before, after; /* `before` is NAN if no value is past the baseline */
    double error;         /* the standard error of log(after / before); NAN if it is not known */
    bool has_changed;     /* a known change lies between them */
} LntLevelChange;

/* One metric over the tests that two runs share. The harness's own totals are no part of it. */
typedef struct {
    LntId series; /* any one of that metric, in the unit of the sums */
    LntPosition run;
    LntPosition against; /* the earlier run; LNT_NO_POSITION, with NAN before, if none is shared */
    guint32 n_tests;
    double sum_before, sum_after;         /* NAN where a sum means nothing, as for rates */
    double geomean_before, geomean_after; /* over the tests that are positive in both */
    double noise; /* usual relative move of the geometric mean between runs; NAN if unknown */
    guint32 n_movers;
    gboolean is_paired; /* it sets build against build, not run against run (analysis/totals.h) */
    LntMover movers[LNT_MOVERS]; /* the tests that moved it most, largest first */
} LntTotal;

/* Why a series has, or has not, a finding at one run. Unknown figures are NAN. */
typedef struct {
    LntId series;
    LntPosition reference_first, reference_last; /* the runs that set the level */
    guint32 reference_runs, reference_samples;
    guint32 same_binary_runs; /* of them, how many had this run's hash */
    LntBinary binary;         /* against the run before */
    bool exact;               /* it has never varied without a change */
    double level;             /* median of the reference */
    double value;             /* this run's median */
    double noise;             /* relative, between runs, with the machine taken out */
    double machine;           /* the relative move of this run that is put down to the machine */
    double prior;             /* probability of a change before the values are looked at */
    double needed;            /* the confidence at which a change of that age is reported */
    LntPosition since;        /* the likeliest start of a change, or LNT_NO_POSITION */
    LntFigures figures;       /* of that change */
} LntEvidence;

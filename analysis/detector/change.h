/* A change of one series with its figures (change.c), and the changes that have been reported of
 * each series, which say what is still open (open_findings.c). */
#pragma once

#include "analysis/detector/window.h"

typedef struct {
    guint slot;
    LntFinding finding;
    float level;       /* the new level */
    float size, error; /* of the log value: the change, and its standard error */
} LntChange;

/* A regression or an improvement, by the sign of `size`, that has no figures yet. */
LntChange lnt_change_new(const LntSuiteState *state, const LntTrack *track, guint slot, float size);

/* The step at a point, between the levels that the marks around it bound. */
LntChange lnt_change_at(const LntSuiteState *state, const LntTrack *track, guint slot,
                        const LntWindow *window, int index);

/* The figures of a move of `size` from the value `before`, with a 95% interval. */
void lnt_change_set_figures(LntChange *change, const LntTrack *track, double before);

/* The confidence of a change that has no posterior probability, from its size and its error. */
float lnt_change_confidence(const LntChange *change);

/* Compares the kept samples of the points from `first` to `split` with those from `split` to `end`,
 * with the machine taken out, and sets the finding's p-value and its counts of samples. */
void lnt_change_test_samples(LntChange *change, const LntTrack *track, int first, int split,
                             int end);

/* The median of the points from `first` to `end`, as they were measured. */
double lnt_change_median(const LntTrack *track, int first, int end);

/* Whether the binary changed at a point. */
LntBinary lnt_change_binary(const LntTrack *track, const LntWindow *window, int index);

enum { LNT_MOST_REPORTED = 5 }; /* changes that are kept for each series */

typedef struct {
    LntFinding finding;
    float size, error;      /* as in LntChange; a drift's size grows after it is reported */
    float level;            /* the level after the change */
    float reported_size;    /* the size that the finding's figures give */
    float remaining;        /* the part of a regression that is not undone; else 0 */
    float undone;           /* what the last improvement undid, in case that is withdrawn */
    LntPosition undone_run; /* when that improvement was raised */
} LntReportedChange;

/* Records one run's changes and empties `changes`. Those that moved together get a group, and new
 * ones are appended to `findings`. `n_groups` counts the groups that have been numbered. */
void lnt_open_findings_update(LntSuite *suite, GArray *changes, guint32 *n_groups,
                              GArray *findings);

/* Removes the series' newest reported change with this verdict, if there is one. */
void lnt_open_findings_withdraw(LntSuite *suite, guint slot, LntVerdict verdict);

/* The series' newest reported change with this verdict, or NULL. */
const LntReportedChange *lnt_open_findings_newest(const LntSuite *suite, guint slot,
                                                  LntVerdict verdict);

/* Appends an LntFinding for each suspect and each open regression of a series. */
void lnt_open_findings_list(const LntSuite *suite, guint slot, GArray *findings);

void lnt_open_findings_clear(LntSuite *suite, guint slot);

/* A change of one series, with its figures, on its way to becoming a finding. */
#pragma once

#include "analysis/detector/window.h"

typedef struct {
    guint slot;
    LntFinding finding;
    float level;       /* the new one, as a cost */
    float size, error; /* in costs: the change, and its standard error */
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

enum { LNT_MOST_REPORTED = 5 }; /* at most */

typedef struct {
    LntFinding finding;
    float size, error;   /* in costs; a drift's size grows after it is reported */
    float level;         /* that it led to */
    float reported_size; /* the size that the finding's figures give */
    float remaining;     /* of a regression; else 0 */
    float undone;        /* by the last improvement, should that be withdrawn */
    LntPosition undone_run;
} LntReportedChange;

/* Enters one run's LntChange, gives those that moved together a group, and appends the ones that
 * are news to `findings`. `n_groups` counts the groups that have been numbered. */
void lnt_open_findings_update(LntSuite *suite, GArray *changes, guint32 *n_groups,
                              GArray *findings);

/* Removes the newest record with this verdict, if there is one. */
void lnt_open_findings_withdraw(LntSuite *suite, guint slot, LntVerdict verdict);

/* The newest record with this verdict, or NULL. */
const LntReportedChange *lnt_open_findings_newest(const LntSuite *suite, guint slot,
                                                  LntVerdict verdict);

/* Appends the LntFinding of a series that stand. */
void lnt_open_findings_list(const LntSuite *suite, guint slot, GArray *findings);

void lnt_open_findings_clear(LntSuite *suite, guint slot);

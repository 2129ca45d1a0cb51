/* The changes that have been reported of a series. A regression stays open until improvements have
 * undone it. */
#pragma once

#include "analysis/detector/change.h"

typedef struct {
    LntFinding finding;
    float size, error;      /* as in LntChange; a drift's size grows after it is reported */
    float reported_size;    /* the size that the finding's figures give */
    float remaining;        /* the part of a regression that is not undone; else 0 */
    float undone;           /* what the last improvement undid, in case that is withdrawn */
    LntPosition undone_run; /* when that improvement was raised */
    LntPosition grown_run;  /* when it was raised, or a later small step was added to it */
    guint32 padding;        /* as in LntFinding */
} LntReportedChange;

/* Records a change with its track, and appends its finding unless it has been reported. */
void lnt_open_findings_add(const LntChange *change, GArray *findings);

/* Removes the newest reported change with this verdict, if it began at `since` or later. Returns
 * its size, or 0. */
float lnt_open_findings_withdraw(LntTrack *track, LntVerdict verdict, LntPosition since);

/* The newest reported change with this verdict, or NULL. */
const LntReportedChange *lnt_open_findings_newest(const LntTrack *track, LntVerdict verdict);

/* Closes the regression that began at `since`, if it is open. Unless an improvement of this run has
 * undone a part of it, one is appended that undoes all. */
void lnt_open_findings_close(LntTrack *track, LntPosition since, LntPosition now, GArray *findings);

/* The size of a finding rests on its first runs, and steps that lie close together are hard to tell
 * apart. For a while after a finding, this corrects what is open so that it adds up to the level
 * that the series has. A size that a rerun has measured stays as it is. */
void lnt_open_findings_reconcile(LntTrack *track, LntPosition now);

/* Appends an LntFinding for the suspect and for each open regression. */
void lnt_open_findings_list(LntTrack *track, GArray *findings);

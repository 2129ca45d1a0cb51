/* What has been reported of each series, and how much of it still stands.
 *
 * A ledger is a GArray of LntRecord, oldest first. Improvements pay off regressions. */
#pragma once

#include "analysis/detector/change.h"

enum { LNT_LEDGER_RECORDS = 5 }; /* at most */

typedef struct {
    LntFinding finding;
    float size, error; /* in costs; a drift's size grows after it is reported */
    float level;       /* that it led to */
    float reported;    /* the size that the finding's figures give */
    float remaining;   /* of a regression; else 0 */
    float paid;        /* by the last improvement, should that be withdrawn */
    LntPosition paid_run;
} LntRecord;

/* Enters one run's LntChange, gives those that moved together a group, and appends the ones that
 * are news to `findings`. `n_groups` counts the groups that have been numbered. */
void lnt_ledger_enter(LntSuite *suite, GArray *changes, guint32 *n_groups, GArray *findings);

/* Removes the newest record with this verdict, if there is one. */
void lnt_ledger_withdraw(LntSuite *suite, guint slot, LntVerdict verdict);

/* The newest record with this verdict, or NULL. */
const LntRecord *lnt_ledger_newest(const LntSuite *suite, guint slot, LntVerdict verdict);

/* Appends the LntFinding of a series that stand. */
void lnt_ledger_open(const LntSuite *suite, guint slot, GArray *findings);

void lnt_ledger_clear(LntSuite *suite, guint slot);

/* Findings on the status of tests: failed, fixed, missing and new. */
#pragma once

#include "analysis/detector/track.h"

/* Whether a test is in the suite, and whether it fails. A new entry is all zeros. */
typedef struct {
    bool known, present, failing, skipped;
    LntPosition seen;              /* the last run that had it */
    LntPosition failed, last_good; /* while it is failing */
    LntId main_series;             /* or LNT_NO_ID; meaningless until `known` */
    LntWork work;                  /* in the run being stepped */
    LntIdentity identity;
    LntBinary binary; /* at the run in which it failed */
    guint32 padding;  /* as in LntFinding */
} LntTestStatus;

/* The entry of a test in a GArray of LntTestStatus. It is added if the test is new. */
LntTestStatus *lnt_test_status_get(GArray *statuses, LntId test);

/* Takes in a run, and appends an LntFinding for each test that failed, was fixed, left or joined.
 */
void lnt_test_status_step(GArray *statuses, const LntCatalog *catalog, LntPosition run,
                          const LntResults *results, GArray *findings);

/* Appends the LntFinding of each test that still fails. */
void lnt_test_status_failures(const GArray *statuses, const LntCatalog *catalog, GArray *findings);

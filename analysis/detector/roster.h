/* Which tests are in the suite, and which of them fail. */
#pragma once

#include "analysis/detector/track.h"

/* A roster is a GArray of these, by test id, with new ones cleared. */
typedef struct {
    bool known, present, failing, skipped;
    LntPosition seen;              /* the last run that had it */
    LntPosition failed, last_good; /* while it is failing */
    LntId main_series;             /* or LNT_NO_ID; meaningless until `known` */
    LntSizeHint size;              /* in the run being stepped */
    LntIdentity identity;
    LntBinary binary; /* at the run in which it failed */
} LntMember;

/* The member of a test, which is added if it is new. */
LntMember *lnt_roster_member(GArray *roster, LntId test);

/* Takes in a run, and appends an LntFinding for each test that failed, was fixed, left or joined.
 */
void lnt_roster_step(GArray *roster, const LntCatalog *catalog, LntPosition run,
                     const LntResults *results, GArray *findings);

/* Appends the LntFinding of each test that still fails. */
void lnt_roster_open(const GArray *roster, const LntCatalog *catalog, GArray *findings);

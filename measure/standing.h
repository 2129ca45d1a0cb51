/* Where a machine stands after its newest run: what `plan` and `rerun` start from. */
#pragma once

#include "engine/review.h"
#include "engine/walk.h"

typedef struct {
    const LntEngine *engine;
    LntHistory *history;
    LntPosition newest;
    LntWalk *walk; /* has stepped through the newest run */
    GArray *open;  /* LntEntry of the findings that stand, ranked, but for accepted or muted ones */

    LntReport *report; /* the rest is private */
    LntReview *review;
    GHashTable *runs;
    GPtrArray *evidence;
} LntStanding;

/* How many runs back samples are pooled. */
enum { LNT_POOLED_RUNS = 60 };

/* The history must have a run. */
LntStanding *lnt_standing_new(const LntEngine *engine, LntHistory *history, GError **error);
void lnt_standing_free(LntStanding *standing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntStanding, lnt_standing_free)

/* A run, which is loaded once and belongs to `standing`. */
const LntResults *lnt_standing_run(LntStanding *standing, LntPosition position, GError **error);

/* lnt_detector_explain, worked out once. NULL if the series has never had a value. */
const LntEvidence *lnt_standing_evidence(LntStanding *standing, LntId series);

/* A test's largest open regression or, failing that, its suspect for the worse; or NULL. With no
 * `metric`, it is one of the test's main series. */
const LntEntry *lnt_standing_worsening(const LntStanding *standing, const char *test,
                                       const char *metric);

/* The series of a rerun that came to a conclusion; LNT_NO_ID for any other experiment. */
LntId lnt_standing_settled(const LntStanding *standing, const LntExperiment *experiment);

/* For each test, the series that stands for it, or LNT_NO_ID. Free it with g_free. */
LntId *lnt_main_series(const LntCatalog *catalog);

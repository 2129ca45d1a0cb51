/* The state of an analysis and its past results, kept in the store so that no report replays years.
 *
 * Nothing ever has to invalidate a checkpoint. Its key is a hash of all that it depends on: the
 * code, the series' traits, the renames, and each earlier run's batches, restarts and experiments.
 * One whose key is not that of the present history is passed over, and later replaced. */
#pragma once

#include "analysis/detector.h"
#include "analysis/totals.h"
#include "engine/engine.h"

/* How far an analysis has come. */
typedef struct {
    LntDetector *detector;
    LntTotals *totals;
    LntPosition next;      /* the run to be stepped */
    LntPosition kept_from; /* the two lists are complete from this run on */
    GArray *findings;      /* LntFinding, oldest first */
    GArray *past_totals;   /* LntTotal, oldest first */
} LntProgress;

typedef struct LntCheckpoints LntCheckpoints;

/* NULL unless the history is stored, which it must then be in the engine's store. */
LntCheckpoints *lnt_checkpoints_new(const LntEngine *engine, const LntHistory *history);
void lnt_checkpoints_free(LntCheckpoints *checkpoints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCheckpoints, lnt_checkpoints_free)

/* Moves `progress`, which has not begun, to the newest checkpoint that is not past the run `last`,
 * if there is one and the results from the run `first` on are stored too. */
void lnt_checkpoints_resume(LntCheckpoints *checkpoints, LntPosition first, LntPosition last,
                            LntProgress *progress);

/* Whether checkpoints are saved: the engine must allow it, and every run must be stored. */
bool lnt_checkpoints_are_written(const LntCheckpoints *checkpoints);

/* Saves `progress` if checkpoints are written and one is due there. */
void lnt_checkpoints_offer(LntCheckpoints *checkpoints, const LntProgress *progress);

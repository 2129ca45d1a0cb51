/* The detector's state and its past findings, kept in the store so that no report replays years.
 *
 * Nothing ever has to invalidate a checkpoint. Its key is a digest of all that it depends on: the
 * code, the series' traits, the renames, and each earlier run's batches, restarts and reruns. One
 * whose key is not that of the present history is passed over, and later replaced. */
#pragma once

#include "engine/script.h"

/* How far a walk has come. */
typedef struct {
    LntDetector *detector;
    LntPosition next;
    GArray *findings; /* LntFinding: all that were raised from findings_from on */
    LntPosition findings_from;
} LntProgress;

typedef struct LntCheckpoints LntCheckpoints;

/* NULL unless the history is stored, which it must then be in the engine's store. The arguments
 * are borrowed. */
LntCheckpoints *lnt_checkpoints_new(const LntEngine *engine, const LntHistory *history,
                                    const LntScript *script);
void lnt_checkpoints_free(LntCheckpoints *checkpoints);

/* Moves `progress`, which has no detector yet, to the newest checkpoint that is not past `start`,
 * if there is one and the findings from `findings_from` on are stored too. */
void lnt_checkpoints_resume(LntCheckpoints *checkpoints, LntPosition start,
                            LntPosition findings_from, LntProgress *progress);

/* Saves `progress` if a checkpoint is due there. */
void lnt_checkpoints_offer(LntCheckpoints *checkpoints, const LntProgress *progress);

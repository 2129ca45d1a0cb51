/* Takes a history through the detector run by run, with its reruns and restarts. Every command
 * that has findings gets them here. */
#pragma once

#include "analysis/detector.h"
#include "engine/engine.h"

typedef struct LntWalk LntWalk;

/* A walk that has stepped through the runs before `start`, from a checkpoint where there is one.
 * It keeps the findings of the runs from `findings_from` on, which may be before `start`. */
LntWalk *lnt_walk_new(const LntEngine *engine, LntHistory *history, LntPosition start,
                      LntPosition findings_from, GError **error);
void lnt_walk_free(LntWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntWalk, lnt_walk_free)

/* Steps through the next run, which must exist, and returns its results. They last until the next
 * step. */
LntResults *lnt_walk_step(LntWalk *walk, GError **error);

const LntDetector *lnt_walk_detector(const LntWalk *walk);

/* LntFinding, oldest first: all from `findings_from` on, and perhaps earlier ones. */
const GArray *lnt_walk_findings(const LntWalk *walk);

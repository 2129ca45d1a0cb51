/* Measures two revisions of a bisection against each other, building them as needed. */
#pragma once

#include "measure/builds.h"
#include "measure/trial.h"

typedef struct {
    LntLab lab;
    LntBuilds *builds;
    LntHistory *history;
    LntQuantity quantity;
    gint64 began;   /* earlier experiments than this belong to another bisection */
    bool in_blocks; /* one build was found to replace another, so they cannot take turns */
} LntArena;

/* The newest experiment on these two binaries, or NULL. */
LntExperiment *lnt_duel_find(const LntArena *arena, guint old, guint new);

/* The same, or else a new one, which the history owns. */
LntExperiment *lnt_duel_open(const LntArena *arena, guint old, guint new);

/* Runs an experiment to its conclusion, unless it has one. With `locate`, the question is that of
 * lnt_sequential_locate. LNT_MEASURE_SKIPPED is an error only where it is about `new`. */
bool lnt_duel(LntArena *arena, LntExperiment *experiment, guint old, guint new,
              LntSuspicion suspicion, bool locate, GError **error);

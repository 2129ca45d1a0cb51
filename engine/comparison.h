/* Fills a report with two runs side by side. */
#pragma once

#include "engine/engine.h"

/* The runs `first` to `last` of a history, pooled as repeats of one run. */
typedef struct {
    LntHistory *history;
    LntPosition first, last;
    const char *name;
} LntSide;

/* `known`, which may be NULL, is the machine's stored history, whose noise is used, and
 * which lends samples to the tests that a side has skipped. The section belongs to `report`. */
LntSection *lnt_comparison_build(const LntEngine *engine, LntReport *report, LntSide before,
                                 LntSide after, LntHistory *known, GError **error);

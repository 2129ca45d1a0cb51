/* Gathers a machine's totals, run by run. */
#pragma once

#include "engine/engine.h"
#include "model/trend.h"

/* Its section belongs to `report`. `metric` may be NULL for all, and `baseline` LNT_NO_POSITION. */
LntTrend *lnt_trend_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                          const char *metric, LntPosition baseline, GError **error);

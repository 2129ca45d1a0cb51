/* What reruns and triage add to each run of a history, in the detector's terms. */
#pragma once

#include "analysis/detector.h"
#include "engine/engine.h"

typedef struct LntScript LntScript;

LntScript *lnt_script_new(const LntEngine *engine, const LntHistory *history);
void lnt_script_free(LntScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntScript, lnt_script_free)

/* The step at `position`, but for its results. */
LntStep lnt_script_step(const LntScript *script, LntPosition position);

/* Profiles two builds of a test. */
#pragma once

#include "measure/sampler.h"
#include "profile/delta.h"

/* A command that takes less CPU time than this does little but start. */
#define LNT_SHORTEST_PROFILED_SECONDS 0.003

/* Records both sides in turns with perf, several times and with call chains. `slowdown`, a
 * fraction, says how many samples it will take to see. Where perf cannot record, callgrind counts
 * instructions instead, and `notes` gets a line to say so. If neither can, `profiles` stay NULL.
 *
 * `seconds` is set to the CPU time of one execution of the new side. It fails only if measuring
 * must stop. */
bool lnt_record_builds(const LntRunnable sides[LNT_SIDES], double slowdown, LntBudget *budget,
                       LntProfile *profiles[LNT_SIDES], double *seconds, GPtrArray *notes,
                       GError **error);

/* The job that runs as little else as possible. */
static inline const LntJob *lnt_runnable_job(const LntRunnable *runnable)
{
    return runnable->alone ? runnable->alone : runnable->job;
}

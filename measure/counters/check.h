/* Counts a probe's workload with perf_event_open. */
#pragma once

#include "measure/counters/judge.h"

/* Runs the workload on the calling thread, which takes up to a few seconds. */
LntCounterResult lnt_counter_check(const LntProbe *probe);

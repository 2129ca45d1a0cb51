#include "measure/counters/probes.h"

#include <linux/perf_event.h>

#include "measure/counters/loops.h"

#define FIRST_CACHE_MISSES                                                                         \
    (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 |                                  \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* An interrupt adds an instruction or so, hence 1% where the count is exact. Processors differ in
 * whether prefetches and walks of the page table are cache misses, hence those wide bounds. */
const LntProbe lnt_probes[] = {
    {"instructions", NULL, PERF_COUNT_HW_INSTRUCTIONS, PERF_TYPE_HARDWARE,
     .workload = &lnt_work_known_loop, .units = 1000000, .per_unit = LNT_LOOP_INSTRUCTIONS,
     .low = 0.99, .high = 1.01},
    {"branches", "branch-instructions", PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_TYPE_HARDWARE,
     .workload = &lnt_work_known_loop, .units = 1000000, .per_unit = LNT_LOOP_BRANCHES, .low = 0.99,
     .high = 1.01, .taken = (double)LNT_LOOP_TAKEN / LNT_LOOP_BRANCHES},
    {"branch-misses", NULL, PERF_COUNT_HW_BRANCH_MISSES, PERF_TYPE_HARDWARE,
     .workload = &lnt_work_random_loop, .units = 1000000, .per_unit = 0.5, .low = 0.7, .high = 1.3},
    {"cache-misses", NULL, PERF_COUNT_HW_CACHE_MISSES, PERF_TYPE_HARDWARE,
     .workload = &lnt_work_last_cache, .units = 200000, .per_unit = 1, .low = 0.3, .high = 4},
    {"L1-dcache-load-misses", NULL, FIRST_CACHE_MISSES, PERF_TYPE_HW_CACHE,
     .workload = &lnt_work_first_cache, .units = 1000000, .per_unit = 1, .low = 0.3, .high = 4},
    {"page-faults", "faults", PERF_COUNT_SW_PAGE_FAULTS, PERF_TYPE_SOFTWARE,
     .workload = &lnt_work_fresh_pages, .units = 1000, .per_unit = 1, .low = 0.99, .high = 1.01},
    {"context-switches", "cs", PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_TYPE_SOFTWARE,
     .in_kernel = true, .workload = &lnt_work_sleeps, .units = 50, .per_unit = 1, .low = 0.8,
     .high = 1.2},
    {"task-clock", NULL, PERF_COUNT_SW_TASK_CLOCK, PERF_TYPE_SOFTWARE, .workload = &lnt_work_spin,
     .units = 5000000, .per_unit = 1, .low = 0.9, .high = 1.1},
    {"syscalls:sys_enter_getppid", NULL, 0, PERF_TYPE_TRACEPOINT, .workload = &lnt_work_getppid,
     .units = 1000, .per_unit = 1, .low = 0.99, .high = 1.01},
};

const size_t lnt_n_probes = G_N_ELEMENTS(lnt_probes);

const LntProbe *lnt_probe_find(const char *name)
{
    for (const LntProbe *probe = lnt_probes; probe < lnt_probes + lnt_n_probes; probe++) {
        if (g_str_equal(name, probe->name) || g_strcmp0(name, probe->alias) == 0)
            return probe;
    }
    return NULL;
}

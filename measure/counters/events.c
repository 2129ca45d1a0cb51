#include "measure/counters/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "measure/counters/loops.h"

#define CACHE_FOLDER "/sys/devices/system/cpu/cpu0/cache"

/* A chain this many times the size of a cache misses it on three loads in four, or more. */
enum { CHAIN_CACHES = 4 };

/* Links are two cache lines apart, since some processors fetch lines in pairs. */
enum { LINK_BYTES = 128 };

#define LARGEST_CHAIN ((size_t)2 << 30)

enum { SLEEP_MICROSECONDS = 200 };

static bool need_loops(GError **error)
{
    return LNT_HAS_LOOPS || lnt_fail(error, "its workload is written for x86-64 and AArch64 only");
}

/* Memory in which each link points to the next. They form one cycle in random order, so that no
 * prefetcher can guess the next load. */
static struct {
    char *memory;
    size_t size;
    void *at;
} chain;

static char *cache_property(guint index, const char *name)
{
    g_autofree char *path = g_strdup_printf(CACHE_FOLDER "/index%u/%s", index, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* The size in bytes of the first-level or the last-level data cache. 0 if the system does not say.
 */
static size_t cache_size(bool last)
{
    size_t found = 0;
    for (guint index = 0; last || !found; index++) {
        g_autofree char *type = cache_property(index, "type");
        g_autofree char *kibibytes = cache_property(index, "size");
        if (!type || !kibibytes)
            break;
        if (!g_str_has_prefix(type, "Instruction"))
            found = MAX(found, g_ascii_strtoull(kibibytes, NULL, 10) << 10);
    }
    return found;
}

static void **link_at(size_t index)
{
    return (void **)(chain.memory + index * LINK_BYTES);
}

static bool make_chain(size_t cache, GError **error)
{
    if (cache == 0)
        return lnt_fail(error, CACHE_FOLDER " does not give the size of the cache");
    /* Only every other line is used, so it takes twice the memory. */
    chain.size = 2 * CHAIN_CACHES * cache;
    chain.size = MIN(chain.size, LARGEST_CHAIN);
    size_t spare = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
    if (chain.size > spare || chain.size < CHAIN_CACHES * cache)
        return lnt_fail(error, "a cache of %zu MiB takes too much memory to overflow", cache >> 20);
    chain.memory =
        mmap(NULL, chain.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chain.memory == MAP_FAILED)
        return lnt_fail(error, "cannot get %zu MiB: %s", chain.size >> 20, g_strerror(errno));
    madvise(chain.memory, chain.size, MADV_HUGEPAGE); /* walks of the page table would miss too */

    /* Each link joins the cycle after a random earlier one. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    chain.at = *link_at(0) = link_at(0);
    for (gint32 i = 1; (size_t)i < chain.size / LINK_BYTES; i++) {
        void **earlier = link_at((size_t)g_rand_int_range(random, 0, i));
        *link_at((size_t)i) = *earlier;
        *earlier = link_at((size_t)i);
    }
    return true;
}

static bool overflow_first_cache(GError **error)
{
    return make_chain(cache_size(false), error);
}

static bool overflow_last_cache(GError **error)
{
    return make_chain(cache_size(true), error);
}

static void chase(guint64 loads)
{
    void *at = chain.at;
    for (; loads > 0; loads--)
        at = *(void *volatile *)at;
    chain.at = at;
}

static void free_chain(void)
{
    munmap(chain.memory, chain.size);
}

/* One page that is given back after each touch, so that no huge page can stand in for many. */
static char *page;

static bool map_page(GError **error)
{
    page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return page != MAP_FAILED || lnt_fail(error, "cannot get a page: %s", g_strerror(errno));
}

static void touch_pages(guint64 pages)
{
    for (; pages > 0; pages--) {
        *(volatile char *)page = 1;
        madvise(page, 1, MADV_DONTNEED);
    }
}

static void unmap_page(void)
{
    munmap(page, 1);
}

static void sleep_often(guint64 sleeps)
{
    for (; sleeps > 0; sleeps--)
        g_usleep(SLEEP_MICROSECONDS);
}

static guint64 processor_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (guint64)now.tv_sec * 1000 * G_USEC_PER_SEC + (guint64)now.tv_nsec;
}

static void spin(guint64 nanoseconds)
{
    for (guint64 end = processor_nanoseconds() + nanoseconds; processor_nanoseconds() < end;)
        continue;
}

static void call_getppid(guint64 calls)
{
    for (; calls > 0; calls--)
        getppid();
}

#define FIRST_CACHE_MISSES                                                                         \
    (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 |                                  \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* Even an exact count is allowed 1%, since each interrupt adds an instruction or so. The bounds on
 * cache misses are wide, since only some processors count prefetches and page table walks. */
const LntCounterEvent lnt_counter_events[] = {
    {"instructions", NULL, PERF_COUNT_HW_INSTRUCTIONS, PERF_TYPE_HARDWARE,
     .workload = {need_loops, lnt_loop_known, NULL}, .units = 1000000,
     .per_unit = LNT_LOOP_INSTRUCTIONS, .low = 0.99, .high = 1.01},
    {"branches", "branch-instructions", PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_TYPE_HARDWARE,
     .workload = {need_loops, lnt_loop_known, NULL}, .units = 1000000,
     .per_unit = LNT_LOOP_BRANCHES, .low = 0.99, .high = 1.01,
     .taken = (double)LNT_LOOP_TAKEN / LNT_LOOP_BRANCHES},
    {"branch-misses", NULL, PERF_COUNT_HW_BRANCH_MISSES, PERF_TYPE_HARDWARE,
     .workload = {need_loops, lnt_loop_random, NULL}, .units = 1000000, .per_unit = 0.5, .low = 0.7,
     .high = 1.3},
    {"cache-misses", NULL, PERF_COUNT_HW_CACHE_MISSES, PERF_TYPE_HARDWARE,
     .workload = {overflow_last_cache, chase, free_chain}, .units = 200000, .per_unit = 1,
     .low = 0.3, .high = 4},
    {"L1-dcache-load-misses", NULL, FIRST_CACHE_MISSES, PERF_TYPE_HW_CACHE,
     .workload = {overflow_first_cache, chase, free_chain}, .units = 1000000, .per_unit = 1,
     .low = 0.3, .high = 4},
    {"page-faults", "faults", PERF_COUNT_SW_PAGE_FAULTS, PERF_TYPE_SOFTWARE,
     .workload = {map_page, touch_pages, unmap_page}, .units = 1000, .per_unit = 1, .low = 0.99,
     .high = 1.01},
    {"context-switches", "cs", PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_TYPE_SOFTWARE,
     .in_kernel = true, .workload = {.run = sleep_often}, .units = 50, .per_unit = 1, .low = 0.8,
     .high = 1.2},
    {"task-clock", NULL, PERF_COUNT_SW_TASK_CLOCK, PERF_TYPE_SOFTWARE, .workload = {.run = spin},
     .units = 5000000, .per_unit = 1, .low = 0.9, .high = 1.1},
    {"syscalls:sys_enter_getppid", NULL, 0, PERF_TYPE_TRACEPOINT, .workload = {.run = call_getppid},
     .units = 1000, .per_unit = 1, .low = 0.99, .high = 1.01},
};

const size_t lnt_n_counter_events = G_N_ELEMENTS(lnt_counter_events);

const LntCounterEvent *lnt_counter_event_find(const char *name)
{
    for (const LntCounterEvent *event = lnt_counter_events;
         event < lnt_counter_events + lnt_n_counter_events; event++) {
        if (g_str_equal(name, event->name) || g_strcmp0(name, event->alias) == 0)
            return event;
    }
    return NULL;
}

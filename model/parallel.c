#include "model/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The detector's loops take about 100 microseconds each, and waking a thread takes half of that. So
 * a thread that waits stays awake for this many microseconds, and yields to any other meanwhile. */
enum { PATIENCE = 300 };

typedef struct {
    LntRounds rounds;
    gpointer data;
    size_t count, part;
    atomic_size_t next;    /* the first round that nobody has taken */
    atomic_uint n_helping; /* changes only under the lock */
} Loop;

struct LntHelpers {
    GThreadPool *pool;
    guint count;
    GMutex lock;
    GCond has_left;      /* a helper has left a loop */
    GQueue loops;        /* those that may have rounds left, oldest first */
    atomic_uint n_loops; /* their number, which may be read without the lock */
    guint n_awake;
    atomic_bool is_stopping;
};

static LntHelpers *present;

guint lnt_count_cores(void)
{
    /* Before version 2.80, GLib counts the cores that taskset or a container keeps from us. */
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

static void take_parts(Loop *loop)
{
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->part)) < loop->count;)
        loop->rounds(loop->data, first, MIN(first + loop->part, loop->count));
}

/* The lock must be held. */
static void close_loop(LntHelpers *helpers, Loop *loop)
{
    g_queue_remove(&helpers->loops, loop);
    helpers->n_loops = helpers->loops.length;
}

/* Yields, unless the wait that began at `since` has lasted too long. */
static bool is_patient(gint64 since)
{
    return g_get_monotonic_time() - since < PATIENCE && sched_yield() == 0;
}

/* Helps with one loop after another, until none comes for a while. */
static void help(G_GNUC_UNUSED gpointer task, gpointer data)
{
    LntHelpers *helpers = data;
    for (bool is_awake = true; is_awake;) {
        gint64 since = g_get_monotonic_time();
        while (!helpers->n_loops && is_awake)
            is_awake = !helpers->is_stopping && is_patient(since);
        g_mutex_lock(&helpers->lock);
        Loop *loop = g_queue_peek_head(&helpers->loops);
        if (loop) {
            is_awake = true;
            loop->n_helping++;
            g_mutex_unlock(&helpers->lock);
            take_parts(loop);
            g_mutex_lock(&helpers->lock);
            close_loop(helpers, loop);
            loop->n_helping--;
            g_cond_broadcast(&helpers->has_left);
        }
        helpers->n_awake -= !is_awake;
        g_mutex_unlock(&helpers->lock);
    }
}

LntHelpers *lnt_helpers_start(guint n_threads)
{
    g_assert(!present);
    if (n_threads < 2)
        return NULL;
    present = g_new0(LntHelpers, 1);
    present->count = n_threads - 1;
    g_thread_pool_set_max_unused_threads(0); /* so that none stays while a benchmark runs */
    /* A helper whose thread cannot be made takes no part, and the caller does its share. */
    present->pool = g_thread_pool_new(help, present, (int)present->count, TRUE, NULL);
    return present;
}

void lnt_helpers_stop(LntHelpers *helpers)
{
    if (!helpers)
        return;
    helpers->is_stopping = true;
    g_thread_pool_free(helpers->pool, TRUE, TRUE);
    g_cond_clear(&helpers->has_left);
    g_mutex_clear(&helpers->lock);
    g_clear_pointer(&present, g_free);
}

static void open_loop(LntHelpers *helpers, Loop *loop)
{
    g_mutex_lock(&helpers->lock);
    g_queue_push_tail(&helpers->loops, loop);
    guint wanted = (guint)MIN(helpers->count, (loop->count - 1) / loop->part);
    for (; helpers->n_awake < wanted; helpers->n_awake++)
        g_thread_pool_push(helpers->pool, helpers, NULL);
    helpers->n_loops = helpers->loops.length;
    g_mutex_unlock(&helpers->lock);
}

static void finish_loop(LntHelpers *helpers, Loop *loop)
{
    for (gint64 since = g_get_monotonic_time(); loop->n_helping && is_patient(since);)
        continue;
    g_mutex_lock(&helpers->lock);
    close_loop(helpers, loop);
    while (loop->n_helping)
        g_cond_wait(&helpers->has_left, &helpers->lock);
    g_mutex_unlock(&helpers->lock);
}

void lnt_parallel_for(size_t count, size_t part, LntRounds rounds, gpointer data)
{
    if (!present || count <= part) {
        rounds(data, 0, count);
        return;
    }
    Loop loop = {rounds, data, count, part, .next = part};
    open_loop(present, &loop);
    rounds(data, 0, part);
    take_parts(&loop);
    finish_loop(present, &loop);
}

void lnt_parallel_tasks(size_t count, LntRounds rounds, gpointer data)
{
    g_autoptr(LntHelpers) helpers =
        present || count < 2 ? NULL : lnt_helpers_start(lnt_count_cores());
    lnt_parallel_for(count, 1, rounds, data);
}

/* Work that causes a known number of some event. */
#pragma once

#include "model/error.h"

typedef struct {
    /* Makes what `run` needs. May be NULL. On failure, `error` says why it can't be run here. */
    bool (*prepare)(GError **error);
    /* Does `units` of the work, and a fixed amount besides. */
    void (*run)(guint64 units);
    void (*release)(void); /* may be NULL */
} LntWorkload;

/* The unit of each: */
extern const LntWorkload lnt_work_known_loop;  /* a round of lnt_loop_known */
extern const LntWorkload lnt_work_random_loop; /* a round of lnt_loop_random */
extern const LntWorkload lnt_work_first_cache; /* a load that misses the first data cache */
extern const LntWorkload lnt_work_last_cache;  /* a load that misses the last cache */
extern const LntWorkload lnt_work_fresh_pages; /* the first touch of a page */
extern const LntWorkload lnt_work_sleeps;      /* a sleep */
extern const LntWorkload lnt_work_spin;        /* a nanosecond of processor time */
extern const LntWorkload lnt_work_getppid;     /* a call of getppid */

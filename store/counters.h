/* What `counters check` last found on each machine. */
#pragma once

#include "store/store.h"

typedef struct {
    const char *event;
    const char *verdict; /* "ok", "wrong" or "unavailable" */
    const char *reason;  /* or NULL */
} LntStoredCounter;

/* Replaces the results for these events. The machine need not have runs yet. */
bool lnt_store_set_counters(LntStore *store, const char *machine, const LntStoredCounter *counters,
                            size_t count, GError **error);

/* The events that are wrong on the machine. */
GStrv lnt_store_wrong_counters(LntStore *store, const char *machine, GError **error);

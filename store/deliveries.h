/* What digests have delivered. */
#pragma once

#include "store/store.h"

/* A finding, or a machine's silence, that has been mailed. Strings that do not apply are "". */
typedef struct {
    const char *machine, *test, *metric, *verdict, *last_good, *since, *revision;
} LntMailed;

/* How far a machine has been mailed. */
typedef struct {
    const char *machine, *revision; /* its newest run then */
    gint64 newest_batch;            /* the largest stored_id of its batches then */
} LntMailMark;

typedef struct {
    GArray *marks;      /* LntMailMark, one for each machine */
    GArray *mailed;     /* LntMailed */
    GStringChunk *text; /* owns the strings */
} LntDeliveries;

LntDeliveries *lnt_deliveries_new(void);
void lnt_deliveries_free(LntDeliveries *deliveries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDeliveries, lnt_deliveries_free)

LntDeliveries *lnt_store_deliveries(LntStore *store, GError **error);

/* Replaces those machines' marks and adds what was mailed. */
bool lnt_store_record_delivery(LntStore *store, const LntDeliveries *delivered, GError **error);

/* The `most` newest times (gint64) at which batches of the machine were imported: each once, and
 * oldest first. */
GArray *lnt_store_import_times(LntStore *store, const char *machine, guint most, GError **error);

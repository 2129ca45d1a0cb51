/* Stored triage. */
#pragma once

#include "model/triage.h"
#include "store/store.h"

/* Every LntTriage, oldest first. */
GPtrArray *lnt_store_triage(LntStore *store, GError **error);

/* Stores all of the LntTriage or none, and sets their stored_id. */
bool lnt_store_add_triage(LntStore *store, const GPtrArray *triage, GError **error);

/* Removes all of the LntTriage, by their stored_id, or none. */
bool lnt_store_remove_triage(LntStore *store, const GPtrArray *triage, GError **error);

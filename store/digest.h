/* Tells a repeated submission from a new one. Private to this folder. */
#pragma once

#include "model/results.h"

typedef struct LntDigester LntDigester;

/* For results in the ids of `catalog`, as it is now. */
LntDigester *lnt_digester_new(const LntCatalog *catalog);
void lnt_digester_free(LntDigester *digester);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDigester, lnt_digester_free)

/* A digest of the names, statuses, hashes and samples, whatever their order and their ids. It is
 * the same in every release, and after an export and an import. */
gint64 lnt_digest(const LntDigester *digester, const LntResults *results);

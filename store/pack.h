/* Encoding 1 of a batch: two blobs, one of its outcomes and one of its samples, exact to the bit.
 * Most hashes are those of the night before, so a hash is written only where it differs from the
 * last one that its test had. Private to this folder. */
#pragma once

#include "model/results.h"
#include "store/bytes.h"

enum { LNT_PACK_ENCODING = 1 };

/* The last hashes of each test, over the batches that have been packed or unpacked with it. */
typedef struct LntKnownHashes LntKnownHashes;

/* For tests whose id is below `n_tests`. */
LntKnownHashes *lnt_known_hashes_new(LntId n_tests);
void lnt_known_hashes_free(LntKnownHashes *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntKnownHashes, lnt_known_hashes_free)
void lnt_known_hashes_forget(LntKnownHashes *known);

GBytes *lnt_pack_outcomes(const LntResults *results, LntKnownHashes *known);
GBytes *lnt_pack_samples(const LntResults *results);

/* Returns results with their samples and with room for their outcomes, or NULL for any bytes that
 * would not give valid results. */
LntResults *lnt_unpack_samples(LntUnpacker from, LntId n_tests, LntId n_series);

/* Fills in those outcomes, or returns false likewise. If `results` is NULL, only `known` is
 * updated. */
bool lnt_unpack_outcomes(LntUnpacker from, LntKnownHashes *known, LntResults *results);

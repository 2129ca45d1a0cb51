/* The basic blocks of a function on both sides, with similar blocks side by side. */
#pragma once

#include "profile/flow.h"
#include "profile/pairs.h"

typedef struct {
    guint block[LNT_SIDES]; /* LNT_NO_BLOCK on a side that has nothing like it */
} LntListingRow;

typedef struct {
    const LntFunctionPair *pair;
    GArray *blocks[LNT_SIDES]; /* LntBlock; empty where the function or its code is absent */
    char *problem[LNT_SIDES];  /* why code is missing, or NULL */
    GArray *rows;              /* LntListingRow, in the order of both sides' addresses */
} LntListing;

/* Disassembles the pair. If objdump cannot be run, that is an error where the pair was chosen, and
 * else a problem. */
LntListing *lnt_listing_new(const LntFunctionPair *pair, GError **error);
void lnt_listing_free(LntListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntListing, lnt_listing_free)

/* NULL where that side of the row is empty. */
const LntBlock *lnt_listing_block(const LntListing *listing, guint row, int side);

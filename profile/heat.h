/* One event's samples on the blocks and instructions of a listing. */
#pragma once

#include "profile/listing.h"

#define LNT_NO_ROW G_MAXUINT

typedef struct {
    const LntListing *listing;
    LntParts function;        /* as a part of the profile */
    LntParts *rows;           /* for each row of the listing, as a part of the function */
    guint hottest[LNT_SIDES]; /* the row with the side's largest count, or LNT_NO_ROW */
    GHashTable *instructions; /* private */
} LntHeat;

/* `events` is the event's index in each profile. */
LntHeat *lnt_heat_new(const LntListing *listing, const guint events[LNT_SIDES],
                      const LntParts *function);
void lnt_heat_free(LntHeat *heat);

LntTally lnt_heat_instruction(const LntHeat *heat, const LntBlock *block, guint index);

/* An instruction's count, or its share of that side's function. */
double lnt_heat_value(const LntHeat *heat, int side, LntTally tally, LntScale scale);

/* The new side if it has a block in this row, and else the old. */
static inline int lnt_heat_last_side(const LntHeat *heat, guint row)
{
    return heat->rows[row].present[LNT_NEW] ? LNT_NEW : LNT_OLD;
}

/* The row with the largest change that is not noise, or LNT_NO_ROW. */
guint lnt_heat_most_changed(const LntHeat *heat, LntScale scale);

/* The row's change. It is unknown where one side has the function but not its code. */
LntDelta lnt_heat_delta(const LntHeat *heat, guint row, LntScale scale);

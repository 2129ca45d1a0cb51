#include "profile/heat.h"

#include <math.h>

static void add_hits(LntHeat *heat, const LntFunction *function, guint event)
{
    for (guint i = 0; function->code->len > 0 && i < function->hits->len; i++) {
        const LntHit *hit = &g_array_index(function->hits, LntHit, i);
        if (hit->event != event)
            continue;
        LntInstruction *instruction = &g_array_index(
            function->code, LntInstruction, lnt_function_instruction_at(function, hit->offset));
        if (!g_hash_table_contains(heat->instructions, instruction))
            g_hash_table_insert(heat->instructions, instruction, g_new0(LntTally, 1));
        lnt_tally_add(g_hash_table_lookup(heat->instructions, instruction), hit->tally);
    }
}

static void add_side(LntHeat *heat, int side, guint event)
{
    const GPtrArray *functions = heat->listing->pair->functions[side];
    for (guint i = 0; i < functions->len; i++)
        add_hits(heat, functions->pdata[i], event);
    heat->hottest[side] = LNT_NO_ROW;
    double most = 0;
    for (guint row = 0; row < heat->listing->rows->len; row++) {
        const LntBlock *block = lnt_listing_block(heat->listing, row, side);
        LntParts *parts = &heat->rows[row];
        parts->whole[side] = heat->function.part[side];
        parts->present[side] = block;
        for (guint i = 0; block && i < block->count; i++)
            lnt_tally_add(&parts->part[side], lnt_heat_instruction(heat, block, i));
        if (parts->part[side].count > most) {
            most = parts->part[side].count;
            heat->hottest[side] = row;
        }
    }
}

LntHeat *lnt_heat_new(const LntListing *listing, const guint events[LNT_SIDES],
                      const LntParts *function)
{
    LntHeat *heat = g_new(LntHeat, 1);
    *heat = (LntHeat){listing, *function, g_new0(LntParts, listing->rows->len),
                      .instructions = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int side = 0; side < LNT_SIDES; side++)
        add_side(heat, side, events[side]);
    return heat;
}

void lnt_heat_free(LntHeat *heat)
{
    if (!heat)
        return;
    g_free(heat->rows);
    g_hash_table_unref(heat->instructions);
    g_free(heat);
}

LntTally lnt_heat_instruction(const LntHeat *heat, const LntBlock *block, guint index)
{
    const LntTally *tally =
        g_hash_table_lookup(heat->instructions, lnt_block_instruction(block, index));
    return tally ? *tally : (LntTally){0};
}

double lnt_heat_value(const LntHeat *heat, int side, LntTally tally, LntScale scale)
{
    double whole = heat->function.part[side].count;
    return scale == LNT_RELATIVE && whole > 0 ? tally.count / whole : tally.count;
}

LntDelta lnt_heat_delta(const LntHeat *heat, guint row, LntScale scale)
{
    LntDelta delta = lnt_delta(&heat->rows[row], scale);
    for (int side = 0; side < LNT_SIDES; side++) {
        if (heat->listing->problem[side] && !heat->rows[row].present[side]) {
            delta.change = delta.margin = NAN;
            delta.verdict = LNT_DELTA_UNKNOWN;
        }
    }
    return delta;
}

guint lnt_heat_most_changed(const LntHeat *heat, LntScale scale)
{
    guint found = LNT_NO_ROW;
    double most = 0;
    for (guint row = 0; row < heat->listing->rows->len; row++) {
        LntDelta delta = lnt_heat_delta(heat, row, scale);
        /* Shares add up to one, so only growth says where the difference is. */
        double size = scale == LNT_RELATIVE ? delta.change : fabs(delta.change);
        if (delta.verdict != LNT_DELTA_NOISE && size > most) {
            most = size;
            found = row;
        }
    }
    return found;
}

/* The JSON of `profile diff`. docs/profiles.md lists its members. */
#include <math.h>

#include "report/json.h"
#include "report/profile/words.h"

/* Counts are written as integers where they are whole. */
static json_object *count_to_json(double count)
{
    bool whole = count == floor(count) && fabs(count) < (double)G_MAXINT64;
    return whole ? json_object_new_int64((gint64)count) : lnt_json_number(count);
}

static json_object *tally_to_json(LntTally tally, LntTally whole)
{
    json_object *object = json_object_new_object();
    lnt_json_set(object, "count", count_to_json(tally.count));
    lnt_json_set(object, "share", lnt_json_number(lnt_tally_share(tally, whole)));
    lnt_json_set(object, "samples", isnan(whole.samples) ? NULL : count_to_json(tally.samples));
    return object;
}

static void set_delta(json_object *object, LntDelta delta)
{
    json_object *figures = json_object_new_object();
    lnt_json_set(figures, "change", count_to_json(delta.change));
    lnt_json_set(figures, "error", lnt_json_number(delta.margin));
    lnt_json_set(figures, "verdict", lnt_json_text(lnt_delta_verdict_name(delta.verdict)));
    lnt_json_set(object, lnt_diff_scale_name(delta.scale), figures);
}

static json_object *instructions_to_json(const LntHeat *heat, const LntBasicBlock *block, int side)
{
    json_object *array = json_object_new_array();
    for (guint i = 0; i < block->count; i++) {
        const LntInstruction *instruction = &block->code[i];
        json_object *object =
            tally_to_json(lnt_heat_instruction(heat, instruction), heat->function.part[side]);
        lnt_json_set(object, "address", json_object_new_uint64(instruction->address));
        lnt_json_set(object, "text", lnt_json_text(instruction->text));
        json_object_array_add(array, object);
    }
    return array;
}

static json_object *block_to_json(const LntHeat *heat, guint row, int side)
{
    const LntBasicBlock *block = lnt_listing_block(heat->listing, row, side);
    if (!block)
        return NULL;
    guint number = lnt_listing_block_number(heat->listing, row, side);
    json_object *next = json_object_new_array();
    if (block->falls)
        json_object_array_add(next, json_object_new_int64(number + 1));
    if (block->jump != LNT_NO_BLOCK && !(block->falls && block->jump == number))
        json_object_array_add(next, json_object_new_int64(block->jump + 1));

    json_object *object = tally_to_json(heat->rows[row].part[side], heat->rows[row].whole[side]);
    lnt_json_set(object, "number", json_object_new_int64(number));
    lnt_json_set(object, "address", json_object_new_uint64(block->code->address));
    lnt_json_set(object, "hottest", json_object_new_boolean(heat->hottest[side] == row));
    lnt_json_set(object, "in_loop", json_object_new_boolean(block->in_loop));
    lnt_json_set(object, "successors", next);
    lnt_json_set(object, "instructions", instructions_to_json(heat, block, side));
    return object;
}

static json_object *blocks_to_json(const LntHeat *heat)
{
    json_object *array = json_object_new_array();
    for (guint row = 0; row < heat->listing->rows->len; row++) {
        json_object *object = json_object_new_object();
        for (int side = 0; side < LNT_SIDES; side++)
            lnt_json_set(object, lnt_diff_side_name(side), block_to_json(heat, row, side));
        for (LntScale scale = 0; scale < LNT_SCALES; scale++)
            set_delta(object, lnt_heat_delta(heat, row, scale));
        json_object_array_add(array, object);
    }
    return array;
}

static json_object *side_to_json(const LntDiffRow *row, const LntHeat *heat, int side)
{
    if (!row->parts.present[side])
        return NULL;
    const LntFunction *function = row->pair->functions[side]->pdata[0];
    json_object *object = tally_to_json(row->parts.part[side], row->parts.whole[side]);
    lnt_json_set(object, "name", lnt_json_text(row->pair->names[side]));
    lnt_json_set(object, "binary",
                 *function->dso->path ? lnt_json_text(function->dso->path) : NULL);
    lnt_json_set(object, "no_code", heat ? lnt_json_text(heat->listing->problem[side]) : NULL);
    return object;
}

static json_object *function_to_json(const LntDiffEvent *event, const LntDiffRow *row)
{
    const LntHeat *heat = lnt_diff_heat(event, row->pair);
    json_object *object = json_object_new_object();
    lnt_json_set(object, "name", lnt_json_text(row->pair->name));
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_json_set(object, lnt_diff_side_name(side), side_to_json(row, heat, side));
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        set_delta(object, lnt_delta(&row->parts, scale));
    lnt_json_set(object, "explains", lnt_json_number(lnt_parts_explained(&row->parts)));
    lnt_json_set(object, "blocks", heat ? blocks_to_json(heat) : NULL);
    return object;
}

static json_object *event_to_json(const LntDiffEvent *event, LntScale scale)
{
    json_object *object = json_object_new_object(), *functions = json_object_new_array();
    lnt_json_set(object, "name", lnt_json_text(event->name));
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_json_set(object, lnt_diff_side_name(side),
                     tally_to_json(event->total.part[side], event->total.whole[side]));
    set_delta(object, lnt_delta(&event->total, LNT_ABSOLUTE));
    for (guint i = 0; i < event->rows[scale]->len; i++)
        json_object_array_add(
            functions, function_to_json(event, &g_array_index(event->rows[scale], LntDiffRow, i)));
    lnt_json_set(object, "functions", functions);
    return object;
}

void lnt_diff_write_json(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out)
{
    g_autoptr(json_object) document = json_object_new_object();
    json_object *notes = json_object_new_array(), *events = json_object_new_array();
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_json_set(document, lnt_diff_side_name(side),
                     lnt_json_text(diff->profiles[side]->label));
    for (guint i = 0; i < diff->notes->len; i++)
        json_object_array_add(notes, lnt_json_text(diff->notes->pdata[i]));
    for (guint i = 0; i < diff->events->len; i++)
        json_object_array_add(events, event_to_json(diff->events->pdata[i], options->scale));
    lnt_json_set(document, "notes", notes);
    lnt_json_set(document, "events", events);
    lnt_json_write(out->text, document);
}

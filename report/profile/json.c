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

static void set_tally(json_object *object, LntTally tally, LntTally whole)
{
    lnt_json_set(object, "count", count_to_json(tally.count));
    lnt_json_set_number(object, "share", lnt_tally_share(tally, whole));
    lnt_json_set(object, "samples", isnan(whole.samples) ? NULL : count_to_json(tally.samples));
}

/* Adds one side's object, which starts with its tally. An absent side is null, and gives NULL. */
static json_object *add_side(json_object *owner, const LntParts *parts, int side, bool present)
{
    json_object *object = present ? json_object_new_object() : NULL;
    lnt_json_set(owner, lnt_diff_side_name(side), object);
    if (present)
        set_tally(object, parts->part[side], parts->whole[side]);
    return object;
}

static void set_delta(json_object *object, LntDelta delta)
{
    json_object *figures = lnt_json_add_object(object, lnt_diff_scale_name(delta.scale));
    lnt_json_set(figures, "change", count_to_json(delta.change));
    lnt_json_set_number(figures, "error", delta.margin);
    lnt_json_set_text(figures, "verdict", lnt_delta_verdict_name(delta.verdict));
}

static void add_block(json_object *owner, const LntHeat *heat, guint row, int side)
{
    const LntBasicBlock *block = lnt_listing_block(heat->listing, row, side);
    json_object *object = add_side(owner, &heat->rows[row], side, block);
    if (!block)
        return;
    guint number = lnt_listing_block_number(heat->listing, row, side);
    lnt_json_set(object, "number", json_object_new_int64(number));
    lnt_json_set(object, "address", json_object_new_uint64(block->code->address));
    lnt_json_set(object, "hottest", json_object_new_boolean(heat->hottest[side] == row));
    lnt_json_set(object, "in_loop", json_object_new_boolean(block->in_loop));

    json_object *next = lnt_json_add_array(object, "successors");
    if (block->falls)
        json_object_array_add(next, json_object_new_int64(number + 1));
    if (block->jump != LNT_NO_BLOCK && !(block->falls && block->jump == number))
        json_object_array_add(next, json_object_new_int64(block->jump + 1));

    json_object *instructions = lnt_json_add_array(object, "instructions");
    for (guint i = 0; i < block->count; i++) {
        json_object *line = lnt_json_append_object(instructions);
        set_tally(line, lnt_heat_instruction(heat, &block->code[i]), heat->function.part[side]);
        lnt_json_set(line, "address", json_object_new_uint64(block->code[i].address));
        lnt_json_set_text(line, "text", block->code[i].text);
    }
}

static json_object *blocks_to_json(const LntHeat *heat)
{
    json_object *array = json_object_new_array();
    for (guint row = 0; row < heat->listing->rows->len; row++) {
        json_object *object = lnt_json_append_object(array);
        for (int side = 0; side < LNT_SIDES; side++)
            add_block(object, heat, row, side);
        for (LntScale scale = 0; scale < LNT_SCALES; scale++)
            set_delta(object, lnt_heat_delta(heat, row, scale));
    }
    return array;
}

static void set_function(json_object *object, const LntDiffEvent *event, const LntDiffRow *row)
{
    const LntHeat *heat = lnt_diff_heat(event, row->pair);
    lnt_json_set_text(object, "name", row->pair->name);
    for (int side = 0; side < LNT_SIDES; side++) {
        json_object *one = add_side(object, &row->parts, side, row->parts.present[side]);
        if (!one)
            continue;
        const LntFunction *function = row->pair->functions[side]->pdata[0];
        lnt_json_set_text(one, "name", row->pair->names[side]);
        lnt_json_set_text(one, "binary", *function->dso->path ? function->dso->path : NULL);
        lnt_json_set_text(one, "no_code", heat ? heat->listing->problem[side] : NULL);
    }
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        set_delta(object, lnt_delta(&row->parts, scale));
    lnt_json_set_number(object, "explains", lnt_parts_explained(&row->parts));
    lnt_json_set(object, "blocks", heat ? blocks_to_json(heat) : NULL);
}

static void set_parts(json_object *object, const LntParts *parts)
{
    for (int side = 0; side < LNT_SIDES; side++)
        add_side(object, parts, side, parts->present[side]);
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        set_delta(object, lnt_delta(parts, scale));
}

/* The object that set_parts made for one side. NULL where that is absent. */
static json_object *side_of(json_object *object, int side)
{
    return json_object_object_get(object, lnt_diff_side_name(side));
}

static void set_line(json_object *object, const char *key, guint line)
{
    lnt_json_set(object, key, line ? json_object_new_int64(line) : NULL);
}

static void set_definition(json_object *object, const char *name, const LntDefinition *definition)
{
    lnt_json_set_text(object, "name", name);
    lnt_json_set_text(object, "file", definition->file);
    set_line(object, "line", definition->line);
}

static void add_relatives(json_object *array, const GPtrArray *relatives, const LntSourcePair *self)
{
    LNT_FOR_EACH_POINTER (const LntRelative, relative, relatives) {
        const LntSourcePair *function = relative->function;
        if (function == self)
            continue;
        json_object *object = lnt_json_append_object(array);
        set_definition(object, function->name, lnt_source_pair_last(function));
        set_parts(object, &relative->parts);
    }
}

static json_object *move_to_json(const LntMove *move, LntScale scale)
{
    json_object *object = json_object_new_object();
    lnt_json_set_text(object, "with", move->partner->function->name);
    lnt_json_set(object, "all", json_object_new_boolean(move->is_all));
    lnt_json_set(object, "rest",
                 count_to_json(move->is_all ? 0 : lnt_delta(&move->rest, scale).change));
    return object;
}

static json_object *lines_to_json(const LntSourceLines *lines)
{
    json_object *array = json_object_new_array();
    LNT_FOR_EACH (const LntLineRow, row, lines->rows) {
        json_object *object = lnt_json_append_object(array);
        set_parts(object, &row->parts);
        for (int side = 0; side < LNT_SIDES; side++) {
            set_line(side_of(object, side), "line", row->sides[side].number);
            lnt_json_set_text(side_of(object, side), "text", row->sides[side].text);
        }
    }
    return array;
}

static json_object *loops_to_json(const LntSourceLines *lines)
{
    json_object *array = json_object_new_array();
    LNT_FOR_EACH (const LntLoop, loop, lines->loops) {
        json_object *object = lnt_json_append_object(array);
        lnt_json_set(object, "depth", json_object_new_int64(loop->depth));
        set_parts(object, &loop->parts);
        for (int side = 0; side < LNT_SIDES; side++) {
            guint first, last;
            lnt_loop_extent(lines, loop, side, &first, &last);
            set_line(side_of(object, side), "first_line", first);
            set_line(side_of(object, side), "last_line", last);
        }
    }
    return array;
}

static void set_source_function(json_object *object, const LntDiffEvent *event,
                                const LntSourceRow *row, LntScale scale)
{
    const LntSourcePair *function = row->function;
    const LntDiffDetail *detail = lnt_diff_detail(event, function);
    const LntSourceLines *lines = detail ? detail->lines : NULL;
    const LntMove *move = &row->moves[scale];
    set_definition(object, function->name, lnt_source_pair_last(function));
    set_parts(object, &row->self);
    for (int side = 0; side < LNT_SIDES; side++) {
        json_object *one = side_of(object, side);
        if (!one)
            continue;
        const LntDefinition *definition = &function->sides[side];
        set_definition(one, definition->name ? definition->name : function->name, definition);
        lnt_json_set_text(one, "no_source", lines ? lines->problems[side] : NULL);
    }
    lnt_json_set_number(object, "explains", move->is_all ? NAN : lnt_parts_explained(&move->rest));
    lnt_json_set(object, "moved", move->partner ? move_to_json(move, scale) : NULL);
    lnt_json_set(object, "inclusive", NULL);
    if (event->samples.pairs->has_call_chains)
        set_parts(lnt_json_add_object(object, "inclusive"), &row->inclusive);
    g_autoptr(GPtrArray) hosts = lnt_relatives_ranked(row->hosts, scale);
    g_autoptr(GPtrArray) callers = lnt_relatives_ranked(row->callers, scale);
    add_relatives(lnt_json_add_array(object, "inlined_into"), hosts, function);
    add_relatives(lnt_json_add_array(object, "callers"), callers, function);
    lnt_json_set(object, "lines", lines ? lines_to_json(lines) : NULL);
    lnt_json_set(object, "loops", lines ? loops_to_json(lines) : NULL);
}

static void write_event(LntJsonStream *stream, const LntDiffEvent *event, LntScale scale)
{
    g_autoptr(json_object) head = json_object_new_object();
    lnt_json_set_text(head, "name", event->name);
    for (int side = 0; side < LNT_SIDES; side++)
        add_side(head, &event->total, side, true);
    set_delta(head, lnt_delta(&event->total, LNT_ABSOLUTE));
    lnt_json_open_object(stream, NULL);
    lnt_json_put_members(stream, head);

    lnt_json_open_array(stream, "functions");
    LNT_FOR_EACH (const LntDiffRow, row, event->rows[scale]) {
        g_autoptr(json_object) function = json_object_new_object();
        set_function(function, event, row);
        lnt_json_put(stream, NULL, function);
    }
    lnt_json_close(stream);

    lnt_json_open_array(stream, "source_functions");
    LNT_FOR_EACH_POINTER (const LntSourceRow, row, event->ranked[scale]) {
        g_autoptr(json_object) function = json_object_new_object();
        set_source_function(function, event, row, scale);
        lnt_json_put(stream, NULL, function);
    }
    lnt_json_close(stream);
    lnt_json_close(stream);
}

void lnt_diff_write_json(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out)
{
    LntJsonStream stream = {.out = out};
    lnt_json_open_object(&stream, NULL);
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_json_take(&stream, lnt_diff_side_name(side),
                      lnt_json_text(diff->profiles[side]->label));
    lnt_json_open_array(&stream, "notes");
    LNT_FOR_EACH_POINTER (const char, note, diff->notes)
        lnt_json_take(&stream, NULL, lnt_json_text(note));
    lnt_json_close(&stream);
    lnt_json_open_array(&stream, "events");
    LNT_FOR_EACH_POINTER (const LntDiffEvent, event, diff->events)
        write_event(&stream, event, options->scale);
    lnt_json_close(&stream);
    lnt_json_close(&stream);
}

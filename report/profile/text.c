/* The text of `profile diff`: a table of functions for each event, and then their code. */
#include "report/profile/words.h"
#include "report/table.h"

/* An instruction gets what is left of half a line after its count and its address. */
enum { USUAL_COLUMNS = 160, FIGURE_COLUMNS = 32, LEAST_TEXT_COLUMNS = 28 };

static void add_function(LntTable *table, const LntDiffEvent *event, const LntDiffRow *row,
                         LntScale scale)
{
    LntDelta delta = lnt_delta(&row->parts, scale);
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_table_take(table, lnt_diff_value(event, delta.value[side], scale));
    lnt_table_styled(table, lnt_diff_change(event, &delta), lnt_diff_style(&delta));
    lnt_table_styled(table, lnt_diff_margin(event, &delta), LNT_STYLE_FAINT);
    lnt_table_styled(table, lnt_diff_finding(&row->parts, &delta), lnt_diff_style(&delta));
    lnt_table_take(table, scale == LNT_ABSOLUTE ? lnt_diff_explained(&row->parts) : NULL);
    lnt_table_take(table, lnt_diff_samples(&row->parts));
    g_autofree char *name = lnt_diff_name(row->pair);
    const char *dso = row->pair->dso;
    lnt_table_styled(table, g_strconcat(name, *dso ? "  in " : "", dso, NULL),
                     delta.verdict == LNT_DELTA_NOISE ? LNT_STYLE_FAINT : LNT_STYLE_STRONG);
}

static void write_functions(const LntDiffEvent *event, const LntDiffOptions *options,
                            LntOutput *out)
{
    g_autoptr(LntTable) table =
        lnt_table_new(">old,>new,>change,>error,>finding,>explains,>samples,function");
    g_autoptr(GPtrArray) rows = lnt_diff_listed(event, options->scale, options->all);
    for (guint i = 0; i < rows->len; i++)
        add_function(table, event, rows->pdata[i], options->scale);
    lnt_table_write_text(table, out, "  ", true);
    lnt_output_phrase(out, LNT_STYLE_FAINT, "  ", lnt_diff_unlisted(event, rows), "");
}

static char *shorten(const char *text, guint columns)
{
    if (strlen(text) <= columns)
        return g_strdup(text);
    g_autofree char *start = g_utf8_make_valid(text, columns - 1);
    return g_strconcat(start, "…", NULL);
}

enum { CELLS_OF_A_SIDE = 3 }; /* in a table of code: the count, the address and the text */

static void add_empty(LntTable *table, guint cells)
{
    for (; cells > 0; cells--)
        lnt_table_text(table, NULL);
}

static void add_block_heading(LntTable *table, const LntDiffEvent *event, const LntHeat *heat,
                              guint row, LntScale scale)
{
    LntDelta delta = lnt_heat_delta(heat, row, scale);
    for (int side = 0; side < LNT_SIDES; side++) {
        const LntBasicBlock *block = lnt_listing_block(heat->listing, row, side);
        if (!block) {
            add_empty(table, CELLS_OF_A_SIDE);
            continue;
        }
        LntStyle style = delta.value[side] > 0 ? LNT_STYLE_STRONG : LNT_STYLE_FAINT;
        lnt_table_styled(table, lnt_diff_value(event, delta.value[side], scale), style);
        lnt_table_styled(
            table, g_strdup_printf("B%u:", lnt_listing_block_number(heat->listing, row, side)),
            style);
        bool hottest = heat->hottest[side] == row;
        lnt_table_styled(table,
                         g_strchomp(g_strconcat(block->in_loop ? "(loop) " : "",
                                                hottest ? "<<< hottest" : "", NULL)),
                         hottest ? LNT_STYLE_BAD : LNT_STYLE_FAINT);
    }
    lnt_table_styled(table, lnt_diff_block_change(event, &delta), lnt_diff_style(&delta));
}

/* Adds the line-th instruction of both blocks, unless neither has that many. */
static bool add_instructions(LntTable *table, const LntDiffEvent *event, const LntHeat *heat,
                             guint row, guint line, const LntDiffOptions *options, guint width)
{
    const LntBasicBlock *old = lnt_listing_block(heat->listing, row, LNT_OLD);
    const LntBasicBlock *new = lnt_listing_block(heat->listing, row, LNT_NEW);
    if (line >= MAX(old ? old->count : 0, new ? new->count : 0))
        return false;
    for (int side = 0; side < LNT_SIDES; side++) {
        const LntBasicBlock *block = side == LNT_OLD ? old : new;
        if (!block || line >= block->count) {
            add_empty(table, CELLS_OF_A_SIDE);
            continue;
        }
        double value = lnt_heat_value(heat, side, lnt_heat_instruction(heat, &block->code[line]),
                                      options->scale);
        lnt_table_take(table, options->instructions && value > 0
                                  ? lnt_diff_value(event, value, options->scale)
                                  : NULL);
        lnt_table_styled(table,
                         g_strdup_printf("%" G_GINT64_MODIFIER "x", block->code[line].address),
                         LNT_STYLE_FAINT);
        g_autofree char *text = lnt_basic_block_text(block, line);
        lnt_table_take(table, shorten(text, width));
    }
    add_empty(table, 1);
    return true;
}

static void write_code(const LntDiffEvent *event, const LntHeat *heat,
                       const LntDiffOptions *options, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new(">old,,,>new,,,change");
    guint half = (out->columns ? out->columns : USUAL_COLUMNS) / 2;
    guint width = MAX(half, FIGURE_COLUMNS + LEAST_TEXT_COLUMNS) - FIGURE_COLUMNS;
    for (guint row = 0; row < heat->listing->rows->len; row++) {
        if (row > 0)
            add_empty(table, LNT_SIDES * CELLS_OF_A_SIDE + 1);
        add_block_heading(table, event, heat, row, options->scale);
        for (guint line = 0; add_instructions(table, event, heat, row, line, options, width);)
            line++;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    LntOutput lines = {text, .colour = out->colour};
    lnt_table_write_text(table, &lines, "  ", true);
    g_string_replace(text, "\n  \n", "\n\n", 0);
    g_string_append_printf(out->text, "%s%s", text->len ? "\n" : "", text->str);
}

static void write_heat(const LntDiffEvent *event, const LntHeat *heat,
                       const LntDiffOptions *options, LntOutput *out)
{
    const LntFunctionPair *pair = heat->listing->pair;
    if (!pair->chosen && lnt_delta(&heat->function, options->scale).verdict == LNT_DELTA_NOISE)
        return;
    g_autofree char *name = lnt_diff_name(pair);
    g_string_append_c(out->text, '\n');
    lnt_output_line(out, LNT_STYLE_STRONG, "%s", name);
    for (int side = 0; side < LNT_SIDES; side++) {
        g_autofree char *hottest = lnt_diff_hottest(event, heat, side);
        lnt_output_line(out, LNT_STYLE_PLAIN, "  %s: %s", lnt_diff_side_name(side), hottest);
    }
    lnt_output_phrase(out, LNT_STYLE_PLAIN, "  ",
                      lnt_diff_most_changed(event, heat, options->scale), "");
    if (pair->chosen || options->instructions)
        write_code(event, heat, options, out);
    else if (heat->listing->rows->len > 0)
        lnt_output_line(out, LNT_STYLE_FAINT,
                        "  --function NAME shows a function's code, and "
                        "--function OLD=NEW pairs a renamed one");
}

void lnt_diff_write_text(const LntDiff *diff, const LntDiffOptions *options, LntOutput *out)
{
    lnt_output_line(out, LNT_STYLE_STRONG, "%s → %s", diff->profiles[LNT_OLD]->label,
                    diff->profiles[LNT_NEW]->label);
    LNT_FOR_EACH_POINTER (const LntDiffEvent, event, diff->events) {
        g_autofree char *total = lnt_diff_total(event);
        g_string_append_c(out->text, '\n');
        lnt_output_put(out, LNT_STYLE_STRONG, event->name);
        lnt_output_line(out, LNT_STYLE_PLAIN, ": %s", total);
        write_functions(event, options, out);
        for (guint i = 0; i < event->heats->len; i++)
            write_heat(event, event->heats->pdata[i], options, out);
    }
}

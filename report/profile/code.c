/* Each side is a column of blocks in the order of their addresses. Every height is fixed here, so
 * that similar blocks stand level and the graph's edges meet them. */
#include <math.h>

#include "report/profile/page.h"

/* In a function of more instructions than this, blocks without samples show only their heading. */
enum { UNFOLDED_INSTRUCTIONS = 120 };

/* Under the last instruction of a block. */
enum { PADDING_PIXELS = 6 };

static bool is_long(const LntListing *listing)
{
    guint instructions[LNT_SIDES] = {0};
    for (int side = 0; side < LNT_SIDES; side++) {
        for (guint i = 0; i < listing->blocks[side]->len; i++)
            instructions[side] += g_array_index(listing->blocks[side], LntBlock, i).count;
    }
    return MAX(instructions[LNT_OLD], instructions[LNT_NEW]) > UNFOLDED_INSTRUCTIONS;
}

static LntRowBox *lay_out(const LntHeat *heat)
{
    guint rows = heat->listing->rows->len;
    bool folds = is_long(heat->listing);
    LntRowBox *boxes = g_new0(LntRowBox, rows + 1);
    for (guint row = 0; row < rows; row++) {
        const LntTally *part = heat->rows[row].part;
        guint lines = 0;
        for (int side = 0; side < LNT_SIDES; side++) {
            const LntBlock *block = lnt_listing_block(heat->listing, row, side);
            lines = MAX(lines, block ? block->count : 0);
        }
        bool folded = folds && part[LNT_OLD].count + part[LNT_NEW].count == 0;
        boxes[row].height =
            LNT_HEADING_PIXELS + (folded ? 0 : lines * LNT_LINE_PIXELS + PADDING_PIXELS);
        boxes[row + 1].top = boxes[row].top + boxes[row].height + LNT_GAP_PIXELS;
    }
    return boxes;
}

static void write_instruction(GString *out, const LntDiffEvent *event, const LntHeat *heat,
                              int side, const LntBlock *block, guint index)
{
    LntTally tally = lnt_heat_instruction(heat, block, index);
    g_string_append_printf(out, "<p><i>%" G_GINT64_MODIFIER "x</i>",
                           lnt_block_instruction(block, index)->address);
    lnt_diff_element(out, "span", "", lnt_block_text(block, index));
    for (LntScale scale = 0; tally.count > 0 && scale < LNT_SCALES; scale++)
        lnt_diff_element(out, "b", lnt_diff_scale_name(scale),
                         lnt_diff_value(event, lnt_heat_value(heat, side, tally, scale), scale));
    g_string_append(out, "</p>");
}

static void write_heading(GString *out, const LntDiffEvent *event, const LntHeat *heat, guint row,
                          int side)
{
    const LntBlock *block = lnt_listing_block(heat->listing, row, side);
    g_string_append_printf(out, "<summary><b>B%u</b><small>%s%s</small>",
                           lnt_diff_block_number(heat->listing, row, side),
                           block->in_loop ? "in a loop" : "",
                           heat->hottest[side] == row ? " <em>hottest</em>" : "");
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        LntDelta delta = lnt_heat_delta(heat, row, scale);
        g_string_append_printf(out, "<span class=\"%s\">", lnt_diff_scale_name(scale));
        char *change = side == lnt_heat_last_side(heat, row)
                           ? lnt_diff_block_change(event, &delta, scale)
                           : NULL;
        if (change)
            lnt_diff_element(out, "small", lnt_diff_class(&delta), change);
        if (delta.value[side] > 0)
            lnt_diff_element(out, "b", "", lnt_diff_value(event, delta.value[side], scale));
        g_string_append(out, "</span>");
    }
    g_string_append(out, "</summary>");
}

/* How hot the block is, in percent of the hottest on either side, on each scale. */
static void write_warmth(GString *out, const LntHeat *heat, guint row, int side)
{
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        double most = 0;
        for (int other = 0; other < LNT_SIDES; other++) {
            if (heat->hottest[other] != LNT_NO_ROW)
                most = fmax(most, lnt_heat_delta(heat, heat->hottest[other], scale).value[other]);
        }
        double value = lnt_heat_delta(heat, row, scale).value[side];
        g_string_append_printf(out, ";--%s:%.0f", lnt_diff_scale_name(scale),
                               most > 0 ? 100 * value / most : 0);
    }
}

static void write_block(GString *out, const LntDiffEvent *event, const LntHeat *heat, guint row,
                        int side, LntRowBox box, const char *id)
{
    const LntBlock *block = lnt_listing_block(heat->listing, row, side);
    bool folded = box.height == LNT_HEADING_PIXELS;
    g_string_append(out, "<details");
    if (side == LNT_OLD || !heat->rows[row].present[LNT_OLD])
        g_string_append_printf(out, " id=\"%s-%u\"", id, row);
    g_string_append_printf(out, " class=\"block%s%s\"%s style=\"top:%upx;--height:%upx",
                           folded ? " folded" : "",
                           heat->rows[row].part[side].count > 0 ? "" : " cold",
                           folded ? "" : " open", box.top, box.height);
    write_warmth(out, heat, row, side);
    g_string_append(out, "\">");
    write_heading(out, event, heat, row, side);
    for (guint i = 0; i < block->count; i++)
        write_instruction(out, event, heat, side, block, i);
    g_string_append(out, "</details>\n");
}

/* A paragraph that leads to a row, unless that is LNT_NO_ROW. Frees `text`. */
static void write_link(GString *out, const char *id, guint row, const char *classes, char *text)
{
    if (row != LNT_NO_ROW)
        g_string_append_printf(out, "<a href=\"#%s-%u\">", id, row);
    lnt_diff_element(out, "p", classes, text);
    g_string_append(out, row != LNT_NO_ROW ? "</a>" : "");
}

static void write_side_heading(GString *out, const LntDiffEvent *event, const LntHeat *heat,
                               int side, const char *id)
{
    g_string_append_printf(out, "<header><h3>%s", side == LNT_OLD ? "Old" : "New");
    for (LntScale scale = 0; heat->function.present[side] && scale < LNT_SCALES; scale++)
        lnt_diff_element(
            out, "span", lnt_diff_scale_name(scale),
            lnt_diff_value(event, lnt_delta(&heat->function, scale).value[side], scale));
    g_string_append(out, "</h3>");
    write_link(out, id, heat->hottest[side], heat->listing->problem[side] ? "doubt" : "",
               lnt_diff_hottest(event, heat, side));
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        guint row = lnt_heat_most_changed(heat, scale);
        if (row != LNT_NO_ROW && side == lnt_heat_last_side(heat, row))
            write_link(out, id, row, lnt_diff_scale_name(scale),
                       lnt_diff_most_changed(event, heat, scale));
    }
    g_string_append(out, "</header>\n");
}

void lnt_diff_code_html(GString *out, const LntDiffEvent *event, const LntHeat *heat,
                        const char *id)
{
    guint rows = heat->listing->rows->len;
    g_autofree LntRowBox *boxes = lay_out(heat);
    for (int side = 0; side < LNT_SIDES; side++)
        write_side_heading(out, event, heat, side, id);
    for (int side = 0; rows > 0 && side < LNT_SIDES; side++) {
        g_string_append_printf(out, "<div class=\"graph %s\">", lnt_diff_side_name(side));
        lnt_diff_edges_svg(out, heat, side, boxes);
        g_string_append(out, "<div>\n");
        for (guint row = 0; row < rows; row++) {
            if (heat->rows[row].present[side])
                write_block(out, event, heat, row, side, boxes[row], id);
        }
        g_string_append(out, "</div></div>\n");
    }
}

/* A jump leaves the bottom of its block, runs along a lane to the left, and enters the top of its
 * target. Shorter jumps get the inner lanes, so that nested loops look nested. */
#include "report/profile/page.h"

/* Past this many, jumps share the outermost lane. */
enum { LANES = 14, LANE_PIXELS = 7, MARGIN_PIXELS = 14, CORNER_PIXELS = 5, HEAD_PIXELS = 6 };

/* How far into the column of blocks the arrow to the next block is drawn. */
enum { FALL_PIXELS = 22 };

typedef struct {
    guint from, to; /* rows */
    guint lane;
} Jump;

static guint span(const Jump *jump)
{
    return MAX(jump->from, jump->to) - MIN(jump->from, jump->to);
}

static gint by_span(gconstpointer a, gconstpointer b)
{
    return (span(a) > span(b)) - (span(a) < span(b));
}

/* Returns the number of lanes used. */
static guint assign_lanes(GArray *jumps, guint rows)
{
    g_autofree guint *taken = g_new0(guint, rows); /* a bit for each lane */
    guint used = 0;
    g_array_sort(jumps, by_span);
    for (guint i = 0; i < jumps->len; i++) {
        Jump *jump = &g_array_index(jumps, Jump, i);
        guint first = MIN(jump->from, jump->to), last = first + span(jump), busy = 0;
        for (guint row = first; row <= last && busy != (1U << LANES) - 1; row++)
            busy |= taken[row];
        while (jump->lane < LANES - 1 && busy & 1U << jump->lane)
            jump->lane++;
        for (guint row = first; row <= last && !(busy & 1U << jump->lane); row++)
            taken[row] |= 1U << jump->lane;
        used = MAX(used, jump->lane + 1);
    }
    return used;
}

static const char *edge_class(const LntHeat *heat, int side, guint from, guint to)
{
    if (heat->rows[from].part[side].count == 0 || heat->rows[to].part[side].count == 0)
        return "cold";
    return to <= from && lnt_listing_block(heat->listing, from, side)->in_loop ? "loop" : "warm";
}

static void write_jump(GString *out, const LntHeat *heat, int side, const Jump *jump,
                       const LntRowBox *boxes, guint width)
{
    int start = (int)(boxes[jump->from].top + boxes[jump->from].height) - LNT_LINE_PIXELS / 3;
    int end = (int)boxes[jump->to].top + LNT_HEADING_PIXELS / 3;
    int reach = MARGIN_PIXELS + (int)jump->lane * LANE_PIXELS - CORNER_PIXELS;
    int turn = end > start ? CORNER_PIXELS : -CORNER_PIXELS;
    g_string_append_printf(out,
                           "<g class=\"%s\"><title>B%u → B%u</title>"
                           "<path d=\"M%u %dh%dq%d 0 %d %dV%dq0 %d %d %dh%d\"/>"
                           "<path class=\"head\" d=\"M%u %dl-%d -3.5v7z\"/></g>\n",
                           edge_class(heat, side, jump->from, jump->to),
                           lnt_diff_block_number(heat->listing, jump->from, side),
                           lnt_diff_block_number(heat->listing, jump->to, side), width, start,
                           -reach, -CORNER_PIXELS, -CORNER_PIXELS, turn, end - turn, turn,
                           CORNER_PIXELS, turn, reach - HEAD_PIXELS, width, end, HEAD_PIXELS);
}

static void write_fall(GString *out, const LntHeat *heat, int side, guint from, guint to,
                       const LntRowBox *boxes, guint x)
{
    g_string_append_printf(out,
                           "<g class=\"%s\"><path d=\"M%u %uV%u\"/>"
                           "<path class=\"head\" d=\"M%u %ul-3.5 -%dh7z\"/></g>\n",
                           edge_class(heat, side, from, to), x,
                           boxes[from].top + boxes[from].height, boxes[to].top - HEAD_PIXELS, x,
                           boxes[to].top, HEAD_PIXELS);
}

void lnt_diff_edges_svg(GString *out, const LntHeat *heat, int side, const LntRowBox *boxes)
{
    const GArray *blocks = heat->listing->blocks[side];
    guint rows = heat->listing->rows->len;
    g_autofree guint *row_of = g_new0(guint, blocks->len + 1);
    for (guint row = 0; row < rows; row++) {
        if (heat->rows[row].present[side])
            row_of[lnt_diff_block_number(heat->listing, row, side) - 1] = row;
    }
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(Jump));
    for (guint i = 0; i < blocks->len; i++) {
        guint target = g_array_index(blocks, LntBlock, i).jump;
        if (target != LNT_NO_BLOCK)
            g_array_append_vals(jumps, &(Jump){row_of[i], row_of[target], 0}, 1);
    }
    guint width = MARGIN_PIXELS + assign_lanes(jumps, rows) * LANE_PIXELS;
    g_string_append_printf(out,
                           "<svg width=\"%u\" height=\"%u\" role=\"img\" "
                           "aria-label=\"control flow of the %s code\">\n",
                           width, boxes[rows].top, lnt_diff_side_name(side));
    for (guint i = 0; i < jumps->len; i++)
        write_jump(out, heat, side, &g_array_index(jumps, Jump, i), boxes, width);
    for (guint i = 0; i < blocks->len; i++) {
        if (g_array_index(blocks, LntBlock, i).falls)
            write_fall(out, heat, side, row_of[i], row_of[i + 1], boxes, width + FALL_PIXELS);
    }
    g_string_append(out, "</svg>");
}

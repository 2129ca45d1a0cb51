/* The parts of the page of `profile diff`. Each appends HTML. */
#pragma once

#include "report/profile/words.h"

/* <tag class="classes">text</tag>. It escapes `text`, and frees it. */
void lnt_diff_element(GString *out, const char *tag, const char *classes, char *text);

/* "bad", "good", "faint" or "". */
const char *lnt_diff_class(const LntDelta *delta);

/* A function's two listings, block by block, with the control-flow graph of each beside it. The
 * ids of its elements start with `id`. */
void lnt_diff_code_html(GString *out, const LntDiffEvent *event, const LntHeat *heat,
                        const char *id);

/* Where a row of the listing is drawn, in pixels from the top of the first. */
typedef struct {
    guint top, height;
} LntRowBox;

/* The edges of one side's graph, whose nodes are the blocks in `boxes`, as an SVG that stands to
 * their left. `boxes` has one more entry, whose top is the bottom of the last row. */
void lnt_diff_edges_svg(GString *out, const LntHeat *heat, int side, const LntRowBox *boxes);

/* Of a block's heading and of an instruction, and the gap under a block. profile.css agrees. */
enum { LNT_HEADING_PIXELS = 26, LNT_LINE_PIXELS = 18, LNT_GAP_PIXELS = 14 };

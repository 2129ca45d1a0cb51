#include "profile/align.h"

/* Aligning takes time and memory in proportion to the product of the two lengths, so very long
 * sequences are aligned in pieces of at most this many items. */
enum { PIECE_ITEMS = 2000 };

typedef struct {
    guint first, count;
} Piece;

static void align_piece(Piece old, Piece new, LntGainFunc *gain, gconstpointer data, GArray *rows)
{
    /* best[i * width + j] is the gain of the old items from i on and the new ones from j on. */
    size_t width = new.count + 1;
    g_autofree float *best = g_new0(float, (old.count + 1) * width);
    for (guint i = old.count; i-- > 0;) {
        for (guint j = new.count; j-- > 0;) {
            float *cell = &best[i * width + j];
            float paired = cell[width + 1] + gain(old.first + i, new.first + j, data);
            *cell = MAX(paired, MAX(cell[width], cell[1]));
        }
    }
    for (guint i = 0, j = 0; i < old.count || j < new.count;) {
        const float *cell = &best[i * width + j];
        bool both_left = i < old.count && j < new.count;
        bool only_old = both_left ? *cell == cell[width] : i < old.count;
        bool only_new = !only_old && (!both_left || *cell == cell[1]);
        LntAligned row = {
            {only_new ? LNT_UNPAIRED : old.first + i++, only_old ? LNT_UNPAIRED : new.first + j++}};
        g_array_append_val(rows, row);
    }
}

GArray *lnt_align(guint n_old, guint n_new, LntGainFunc *gain, gconstpointer data)
{
    GArray *rows = lnt_array_new(LntAligned);
    g_autoptr(GArray) found = lnt_array_new(LntAligned);
    guint done[LNT_SIDES] = {0};
    while (done[LNT_OLD] < n_old || done[LNT_NEW] < n_new) {
        Piece old = {done[LNT_OLD], MIN(n_old - done[LNT_OLD], PIECE_ITEMS)};
        Piece new = {done[LNT_NEW], MIN(n_new - done[LNT_NEW], PIECE_ITEMS)};
        align_piece(old, new, gain, data, g_array_set_size(found, 0));
        /* The partners of a piece's last items may lie beyond it. So only the first half of its
         * rows is kept, and the next piece begins after that. */
        bool is_last = old.first + old.count == n_old && new.first + new.count == n_new;
        g_array_set_size(found, is_last ? found->len : MIN(found->len, PIECE_ITEMS / 2));
        LNT_FOR_EACH (const LntAligned, row, found) {
            for (int side = 0; side < LNT_SIDES; side++)
                done[side] += row->index[side] != LNT_UNPAIRED;
        }
        g_array_append_vals(rows, found->data, found->len);
    }
    return rows;
}

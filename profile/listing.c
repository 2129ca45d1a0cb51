#include "profile/listing.h"

#include "profile/code.h"

/* Aligning takes time and memory by the product of the two lengths, so very long functions are
 * aligned in proportional pieces of at most this many blocks. */
enum { PIECE_BLOCKS = 2000 };

/* Blocks that share less than this part of their mnemonics are better left unpaired. */
#define LEAST_LIKENESS 0.2F
/* What it adds that both are in a loop, or neither. */
#define LOOP_LIKENESS 0.15F

typedef struct {
    const LntBlock *blocks;
    guint first, count;
} Piece;

/* Positive for blocks that are worth pairing. */
static float gain(const LntBlock *old, const LntBlock *new)
{
    float likeness = (float)__builtin_popcountll(old->shape & new->shape) /
                     (float)__builtin_popcountll(old->shape | new->shape);
    return likeness - LEAST_LIKENESS +
           (old->in_loop == new->in_loop ? LOOP_LIKENESS : -LOOP_LIKENESS);
}

/* The order-keeping pairing with the largest gain (Needleman and Wunsch, 1970). */
static void align_piece(Piece old, Piece new, GArray *rows)
{
    /* best[i * width + j] is the gain of the old blocks from i on and the new ones from j on. */
    size_t width = new.count + 1;
    g_autofree float *best = g_new0(float, (old.count + 1) * width);
    for (guint i = old.count; i-- > 0;) {
        for (guint j = new.count; j-- > 0;) {
            float *cell = &best[i * width + j];
            float paired =
                cell[width + 1] + gain(&old.blocks[old.first + i], &new.blocks[new.first + j]);
            *cell = MAX(paired, MAX(cell[width], cell[1]));
        }
    }
    for (guint i = 0, j = 0; i < old.count || j < new.count;) {
        const float *cell = &best[i * width + j];
        bool both_left = i < old.count && j < new.count;
        bool only_old = both_left ? *cell == cell[width] : i < old.count;
        bool only_new = !only_old && (!both_left || *cell == cell[1]);
        LntListingRow row = {
            {only_new ? LNT_NO_BLOCK : old.first + i++, only_old ? LNT_NO_BLOCK : new.first + j++}};
        g_array_append_val(rows, row);
    }
}

static Piece piece_of(const GArray *blocks, guint64 index, guint64 pieces)
{
    guint first = (guint)(blocks->len * index / pieces);
    guint end = (guint)(blocks->len * (index + 1) / pieces);
    return (Piece){(const LntBlock *)blocks->data, first, end - first};
}

static bool disassemble(LntListing *listing, int side, GError **error)
{
    const GPtrArray *functions = listing->pair->functions[side];
    for (guint i = 0; i < functions->len; i++) {
        const GPtrArray *old = listing->pair->functions[LNT_OLD];
        for (guint j = 0; side == LNT_NEW && j < old->len; j++)
            lnt_function_share_code(functions->pdata[i], old->pdata[j]);
        g_autofree char *problem = NULL;
        g_autoptr(GError) failure = NULL;
        if (!lnt_function_disassemble(functions->pdata[i], &problem, &failure)) {
            if (listing->pair->chosen) {
                g_propagate_error(error, g_steal_pointer(&failure));
                return false;
            }
            g_auto(GStrv) parts = g_strsplit(failure->message, LNT_HINT, 2);
            problem = g_strjoinv("; ", parts);
        }
        if (!listing->problem[side])
            listing->problem[side] = g_steal_pointer(&problem);
    }
    return true;
}

static gint by_address(gconstpointer a, gconstpointer b)
{
    const GArray *left = (*(const LntFunction *const *)a)->code;
    const GArray *right = (*(const LntFunction *const *)b)->code;
    guint64 first = left->len ? g_array_index(left, LntInstruction, 0).address : 0;
    guint64 second = right->len ? g_array_index(right, LntInstruction, 0).address : 0;
    return (first > second) - (first < second);
}

LntListing *lnt_listing_new(const LntFunctionPair *pair, GError **error)
{
    g_autoptr(LntListing) listing = g_new0(LntListing, 1);
    listing->pair = pair;
    listing->rows = g_array_new(FALSE, FALSE, sizeof(LntListingRow));
    for (int side = 0; side < LNT_SIDES; side++) {
        if (!disassemble(listing, side, error))
            return NULL;
        g_ptr_array_sort(pair->functions[side], by_address);
        listing->blocks[side] = lnt_flow_blocks(pair->functions[side]);
    }
    const GArray *old = listing->blocks[LNT_OLD], *new = listing->blocks[LNT_NEW];
    guint pieces = MAX(old->len, new->len) / PIECE_BLOCKS + 1;
    for (guint i = 0; i < pieces; i++)
        align_piece(piece_of(old, i, pieces), piece_of(new, i, pieces), listing->rows);
    return g_steal_pointer(&listing);
}

void lnt_listing_free(LntListing *listing)
{
    if (!listing)
        return;
    for (int side = 0; side < LNT_SIDES; side++) {
        g_clear_pointer(&listing->blocks[side], g_array_unref);
        g_free(listing->problem[side]);
    }
    g_array_unref(listing->rows);
    g_free(listing);
}

const LntBlock *lnt_listing_block(const LntListing *listing, guint row, int side)
{
    guint block = g_array_index(listing->rows, LntListingRow, row).block[side];
    return block == LNT_NO_BLOCK ? NULL : &g_array_index(listing->blocks[side], LntBlock, block);
}

/* Packs the samples of a batch. The blob starts with the numbers of outcomes, cells and samples.
 * Each cell is then a byte of flags, its shape unless that follows from the cell before, and its
 * samples. Harnesses print few digits, so samples are written as
 * decimals with one exponent, each as the difference from the one before. A cell for which that
 * would not be exact is written as doubles. */
#include <math.h>

#include "model/text.h"
#include "store/pack.h"

enum {
    EXPONENT_MASK = 63, /* holds the exponent plus EXPONENT_BIAS, or DOUBLES */
    EXPONENT_BIAS = 31,
    DOUBLES = 63,
    /* Without SHAPE, a cell is of the next series, and has as many samples as the one before. */
    NEXT_OUTCOME = 1 << 6,
    SHAPE = 1 << 7,
};

/* With more digits, a difference takes as much room as a double. */
static const double MOST_DIGITS = 1e15;

/* Stands for the cell before the first. Adding 1 to its series or its outcome gives 0. */
static const LntCell BEFORE_FIRST = {.series = LNT_NO_ID, .outcome = G_MAXUINT32};

/* Writes samples as multiples of 10^exponent, and returns how many are exactly that. */
static size_t put_decimals(guint8 **at, const double *samples, size_t count, int exponent)
{
    double scale = 1;
    lnt_decimal_to_double((LntDecimal){1, -exponent}, &scale);
    gint64 before = 0;
    for (size_t i = 0; i < count; i++) {
        double scaled = samples[i] * scale, back = 0;
        if (!(fabs(scaled) < MOST_DIGITS))
            return i;
        gint64 digits = (gint64)(scaled + copysign(0.5, scaled));
        if (!lnt_decimal_to_double((LntDecimal){digits, exponent}, &back) ||
            lnt_double_bits(back) != lnt_double_bits(samples[i]))
            return i;
        *at = lnt_put_signed(*at, digits - before);
        before = digits;
    }
    return count;
}

/* Returns the flags' exponent field. */
static guint pack_values(guint8 **at, const double *samples, size_t count)
{
    guint8 *start = *at;
    LntDecimal decimal;
    int exponent = G_MAXINT;
    /* Try the first sample's exponent, then that of each sample that needs a finer one. */
    for (size_t fitting = 0;
         lnt_decimal_from_double(samples[fitting], &decimal) && decimal.exponent < exponent;
         *at = start) {
        exponent = decimal.exponent;
        fitting = put_decimals(at, samples, count, exponent);
        if (fitting == count)
            return (guint)(exponent + EXPONENT_BIAS);
    }
    for (size_t i = 0; i < count; i++)
        *at = lnt_put_double(*at, samples[i]);
    return DOUBLES;
}

static guint pack_shape(guint8 **at, const LntCell *cell, const LntCell *before)
{
    guint32 gap = cell->series - before->series - 1, step = cell->outcome - before->outcome;
    if (gap == 0 && step <= 1 && cell->count == before->count &&
        cell->multiplexed == before->multiplexed)
        return step ? NEXT_OUTCOME : 0;
    *at = lnt_put_number(*at, gap);
    *at = lnt_put_signed(*at, (gint32)step);
    *at = lnt_put_number(*at, (guint64)cell->count << 1 | cell->multiplexed);
    return SHAPE;
}

GBytes *lnt_pack_samples(const LntResults *results)
{
    size_t most_numbers = 3 + 4 * results->n_cells + results->n_samples;
    guint8 *start = g_malloc_n(most_numbers, LNT_NUMBER_MAX_BYTES), *at = start;
    at = lnt_put_number(at, results->n_outcomes);
    at = lnt_put_number(at, results->n_cells);
    at = lnt_put_number(at, results->n_samples);
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntCell *cell = &results->cells[i];
        guint8 *head = at++;
        guint flags = pack_shape(&at, cell, i ? cell - 1 : &BEFORE_FIRST);
        *head = (guint8)(flags | pack_values(&at, results->samples + cell->first, cell->count));
    }
    return g_bytes_new_take(start, (size_t)(at - start));
}

/* `cell` holds the cell before, and is updated to this one. */
static void unpack_shape(LntUnpacker *from, guint flags, LntCell *cell)
{
    cell->series++;
    cell->first += cell->count;
    cell->outcome += (flags & NEXT_OUTCOME) != 0;
    if (flags & SHAPE) {
        guint64 gap = lnt_take_number(from);
        from->broken |= gap >= LNT_NO_ID - cell->series;
        cell->series += (guint32)gap;
        cell->outcome += (guint32)lnt_take_signed(from);
        guint64 size = lnt_take_number(from);
        cell->count = (guint32)(size >> 1);
        cell->multiplexed = size & 1;
    }
}

static void unpack_values(LntUnpacker *from, guint flags, double *samples, size_t count)
{
    if ((flags & EXPONENT_MASK) == DOUBLES) {
        for (size_t i = 0; i < count; i++) {
            samples[i] = lnt_take_double(from);
            from->broken |= !isfinite(samples[i]);
        }
        return;
    }
    int exponent = (int)(flags & EXPONENT_MASK) - EXPONENT_BIAS;
    guint64 digits = 0;
    for (size_t i = 0; i < count; i++) {
        digits += lnt_take_signed(from);
        from->broken |= !lnt_decimal_to_double((LntDecimal){(gint64)digits, exponent}, &samples[i]);
    }
}

LntResults *lnt_unpack_samples(LntUnpacker from, LntId n_tests, LntId n_series)
{
    guint64 n_outcomes = lnt_take_number(&from);
    guint64 n_cells = lnt_take_number(&from);
    guint64 n_samples = lnt_take_number(&from);
    if (n_outcomes > n_tests || n_cells > n_series || n_samples > lnt_unpacker_left(&from))
        return NULL;
    g_autoptr(LntResults) results = lnt_results_new(n_outcomes, n_cells, n_samples);
    LntCell cell = BEFORE_FIRST;
    for (size_t i = 0; i < n_cells; i++) {
        guint flags = lnt_take_byte(&from);
        unpack_shape(&from, flags, &cell);
        if (cell.series >= n_series || cell.outcome >= n_outcomes || cell.count == 0 ||
            cell.count > n_samples - cell.first)
            return NULL;
        results->cells[i] = cell;
        unpack_values(&from, flags, results->samples + cell.first, cell.count);
    }
    bool whole = cell.first + cell.count == n_samples && lnt_unpacker_left(&from) == 0;
    return whole && !from.broken ? g_steal_pointer(&results) : NULL;
}

#include "analysis/detector/exact.h"

#include <glib.h>
#include <math.h>

#include "analysis/detector/parameters.h"
#include "analysis/detector/window.h"

/* The share of repeats is a running mean over this many runs, which starts from the suite's. */
enum { SHARE_RUNS = LNT_WINDOW / 2, INHERITED_RUNS = 2 };

/* Whether `value` is a whole number of steps below 50, and the move is one such step. From 50 on,
 * that is more likely a small real change. */
static bool is_one_step(double value, double move, double step)
{
    double steps = fabs(value) / step;
    return fabs(move / step - 1) < 1e-6 && fabs(steps - round(steps)) < 1e-6 && steps < 50;
}

/* Whether a single sample moved by one nanosecond, below which few harnesses print, or by one in
 * the last of its two digits, as 12 s does to 13 s. A round number shows no such digit. */
static bool is_rounding(const LntExactRun *run, double move)
{
    const double nanosecond = 1e-9, digit = pow(10, floor(log10(fabs(run->previous))) - 1);
    return run->one_sample &&
           (is_one_step(run->previous, move, nanosecond) ||
            (is_one_step(run->previous, move, digit) && lround(run->previous / digit) % 10 != 0));
}

LntExactness lnt_exactness_update(LntExactness before, const LntExactRun *run)
{
    LntExactness after = before;
    double move = fabs(run->median - run->previous), size = fabs(run->median), tick = 0;
    if (before.n_runs > 0)
        after.repeat_share += ((move == 0 ? 1.0F : 0.0F) - before.repeat_share) /
                              (float)(before.n_runs + INHERITED_RUNS);
    after.n_runs = (guint8)MIN(before.n_runs + 1, SHARE_RUNS);
    after.noisy_for = (guint8)MAX(before.noisy_for - 1, 0);
    after.flicker_for = (guint8)MAX(before.flicker_for - 1, 0);

    /* Noise that is too small to matter leaves a count exact, but shows that a time is not. */
    double harmless = run->is_time ? 0 : run->min_change * size / 2;
    bool moved = move > harmless, repeats = after.repeat_share > LNT_EXACT_SHARE;
    if (run->range > harmless && repeats)
        tick = run->range;
    /* An exact series may be changed and changed back once, unless it looks like a clock. */
    bool flickered =
        run->returned_after == 2 || (run->returned_after > 0 && run->is_time && !before.exact);
    if (moved && flickered && !run->is_known_exact) {
        bool coarse = run->is_time && (!before.exact || move > LNT_COARSE_TICK * size);
        tick = coarse || before.flicker_for > 0 ? move : tick;
        after.flicker_for = LNT_WINDOW;
    }
    if (moved && run->is_time && repeats && is_rounding(run, move))
        tick = move;
    if (tick > 0) {
        float share = (float)(tick / fmax(size, fabs(run->previous)));
        after.tick = before.tick > 0 ? MIN(before.tick, share) : MIN(share, 1);
    }
    if (tick > 0 || run->range > harmless || (moved && run->same_binary))
        after.noisy_for = LNT_WINDOW;

    /* The move in question does not count against a series that has been exact. */
    float share = before.exact ? MAX(before.repeat_share, after.repeat_share) : after.repeat_share;
    after.exact =
        after.noisy_for == 0 &&
        (run->is_known_exact || share >= (run->is_time ? LNT_EXACT_TIME_SHARE : LNT_EXACT_SHARE));
    return after;
}

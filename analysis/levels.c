#include "analysis/levels.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"

/* Appends a value, and drops the oldest one where there is no room. */
static void push(double *values, guint *count, guint room, double value)
{
    if (*count == room)
        memmove(values, values + 1, --*count * sizeof *values);
    values[(*count)++] = value;
}

/* The distance between two values on the scale of the logarithm. Values on either side of zero, or
 * at it, are as far apart as can be. */
static double distance(double before, double after)
{
    double size = before == after ? 0 : fabs(log(after / before));
    return isfinite(size) ? size : G_MAXFLOAT;
}

void lnt_levels_add(LntLevels *levels, double value, bool is_past_baseline, bool begins_change)
{
    bool is_first = levels->n_early == 0;
    if (!is_first)
        push(levels->moves, &levels->n_moves, LNT_LEVEL_MOVES, distance(levels->newest, value));
    levels->newest = value;
    if (is_first || !is_past_baseline) {
        levels->n_early = begins_change ? 0 : levels->n_early;
        push(levels->early, &levels->n_early, LNT_LEVEL_RUNS, value);
        return;
    }
    levels->has_changed |= begins_change;
    levels->n_late = begins_change ? 0 : levels->n_late;
    levels->n_past++;
    push(levels->late, &levels->n_late, LNT_LEVEL_RUNS, value);
    if (!levels->has_changed && levels->n_early < LNT_LEVEL_RUNS) {
        levels->early[levels->n_early++] = value;
        levels->n_ahead++;
    }
}

void lnt_levels_resume(LntLevels *levels, double value)
{
    if (levels->n_early == 0)
        lnt_levels_add(levels, value, false, false);
    if (value == levels->newest)
        return;
    for (guint i = 0; i < levels->n_early; i++)
        levels->early[i] = lnt_undo_move(levels->early[i], value, levels->newest);
    for (guint i = 0; i < levels->n_late; i++)
        levels->late[i] = lnt_undo_move(levels->late[i], value, levels->newest);
    levels->newest = value;
}

/* The variance of the median of normal values, each of which has the variance 1. */
static double median_variance(guint count)
{
    return (count > 2 ? G_PI_2 : 1) / count;
}

LntLevelChange lnt_levels_compare(const LntLevels *levels)
{
    LntLevelChange change = {NAN, levels->n_early ? levels->newest : NAN, NAN, levels->has_changed};
    if (levels->n_past == 0)
        return change;
    double noise = levels->n_moves >= LNT_FEWEST_MOVES
                       ? lnt_median(levels->moves, levels->n_moves) / LNT_MEDIAN_MOVE
                       : NAN;
    /* Without a change to part them, the baseline gets at most half of the runs past it. */
    guint ahead = MIN(levels->n_ahead, levels->has_changed ? G_MAXUINT : levels->n_past / 2);
    guint n_behind = levels->n_early - levels->n_ahead;
    guint n_before = n_behind + ahead, n_after = MIN(levels->n_late, levels->n_past - ahead);
    change.error = noise * sqrt(median_variance(n_before) + median_variance(n_after));
    if (noise > 0) {
        change.before = lnt_median(levels->early, n_before);
        change.after = lnt_median(levels->late + levels->n_late - n_after, n_after);
    } else {
        change.before = levels->early[n_behind - 1];
    }
    return change;
}

bool lnt_level_change_is_within(const LntLevelChange *change, double errors)
{
    return change->error > 0 && distance(change->before, change->after) <= errors * change->error;
}

double lnt_undo_move(double value, double before, double after)
{
    if (!isfinite(before) || !isfinite(after))
        return value;
    if (value == after)
        return before;
    return before > 0 && after > 0 ? value * (before / after) : value + (before - after);
}

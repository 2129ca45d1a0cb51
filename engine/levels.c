#include "engine/levels.h"

#include <math.h>

#include "analysis/stats/statistics.h"

/* With normal noise, the median move between two runs is 0.6745 sqrt(2) standard deviations, and a
 * run lies within 1.96 of them from its level 19 times in 20. */
#define BAND_PER_MEDIAN_MOVE (1.96 / (0.6745 * G_SQRT2))

/* One given move, such as tonight's, is more than noise beyond this many deviations of a move. */
#define NOISE_IN_DEVIATIONS 2
/* A search through all runs finds such moves by chance, so it asks for more: this many half-widths
 * of the band, which are 3.5 deviations of a move. */
#define STEP_IN_BANDS 2.5

enum { FEWEST_MOVES = 5 }; /* from which to estimate the band */

LntMoveSize lnt_move_size(double move, double noise, double min_change)
{
    if (noise > 0 && fabs(move) <= NOISE_IN_DEVIATIONS * noise)
        return LNT_MOVE_NOISE;
    return fabs(move) > min_change ? LNT_MOVE_NOTABLE : LNT_MOVE_SMALL;
}

bool lnt_move_stands_out(double move, const LntSeriesView *total)
{
    return fabs(move) > fmax(STEP_IN_BANDS * total->band, 0);
}

/* The runs (guint) that have a value. */
static GArray *measured_runs(const LntSeriesView *view)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint run = 0; run < view->n_points; run++) {
        if (view->points[run].count)
            g_array_append_val(runs, run);
    }
    return runs;
}

/* The size of the move between two of `runs`, relative to the first. */
static double move_size(const LntSeriesView *view, const GArray *runs, guint from, guint to)
{
    double before = view->points[g_array_index(runs, guint, from)].value;
    double after = view->points[g_array_index(runs, guint, to)].value;
    return before == after ? 0 : fmin(fabs(after / before - 1), G_MAXDOUBLE);
}

static double estimate_band(const LntSeriesView *view, const GArray *runs)
{
    g_autofree double *moves = g_new(double, runs->len - 1);
    for (guint i = 1; i < runs->len; i++)
        moves[i - 1] = move_size(view, runs, i - 1, i);
    return BAND_PER_MEDIAN_MOVE * lnt_median(moves, runs->len - 1);
}

/* A step lasts if the runs on either side of it agree. With no noise, every move is a step. */
static void find_steps(const LntSeriesView *view, const GArray *runs, bool *starts)
{
    for (guint i = 1; i < runs->len; i++) {
        double size = move_size(view, runs, i - 1, i);
        if (view->band > 0) {
            size = fmin(size, i > 1 ? move_size(view, runs, i - 2, i) : 0);
            size = fmin(size, i + 1 < runs->len ? move_size(view, runs, i - 1, i + 1) : 0);
        }
        starts[g_array_index(runs, guint, i)] |= lnt_move_stands_out(size, view);
    }
}

void lnt_levels_set(LntSeriesView *view, bool *starts, bool is_total)
{
    g_autoptr(GArray) runs = is_total ? measured_runs(view) : NULL;
    if (runs && runs->len > FEWEST_MOVES) {
        view->band = estimate_band(view, runs);
        find_steps(view, runs, starts);
    }
    g_autoptr(GArray) pool = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint start = 0, end = 1; end <= view->n_points; end++) {
        const LntRunPoint *point = &view->points[end - 1];
        g_array_append_vals(pool, point->samples ? point->samples : &point->value, point->count);
        if (end < view->n_points && !starts[end])
            continue;
        double level = lnt_median((const double *)pool->data, pool->len);
        for (; start < end; start++)
            view->points[start].level = level;
        g_array_set_size(pool, 0);
    }
}

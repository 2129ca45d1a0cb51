/* What the files of the view share. */
#pragma once

#include "engine/view.h"

/* As strcmp, but with the default metric first. */
int lnt_metric_compare(const char *left, const char *right);

/* The view of a computed total over the window, from its value or NAN at each run. It has the
 * metric and the traits of `series`. */
LntSeriesView *lnt_series_view_of_total(const LntSection *section, LntId series,
                                        const double *values);

/* Whether a move, as a fraction, stands out from all the moves of a total. */
bool lnt_move_stands_out(double move, const LntSeriesView *total);

/* The size of one given move. `noise` is the deviation of a move, or NAN if that is not known. */
LntMoveSize lnt_move_size(double move, double noise, double min_change);

/* Fills the section's `totals` and `total_views`. */
void lnt_section_add_totals(LntSection *section);
void lnt_total_view_free(LntTotalView *total);

/* Completes the section of a trend, whose `past` and baseline are set: its window, its totals, and
 * their changes since the baseline. `raised` is every LntEntry of its history, and `metric` is
 * interned, or NULL for all. */
bool lnt_trend_finish(LntSection *section, const GArray *raised, const char *metric,
                      GError **error);

/* Fills the window, from window_first to `last`, once the section has its lists of entries.
 * `loaded` has the runs that are in memory already, by position. */
bool lnt_section_load_window(LntSection *section, GHashTable *loaded, GError **error);

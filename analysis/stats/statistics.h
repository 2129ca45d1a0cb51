/* Statistics over borrowed arrays, which may be unsorted, hold finite values and stay untouched. */
#pragma once

#include <stddef.h>

#include "model/experiment.h"

/* Turns off GSL's error handler, which would abort the program. GSL then reports a failure in its
 * result, which the analysis checks. Call this once, before anything else in this folder. */
void lnt_statistics_init(void);

/* NAN if there are no values. */
double lnt_median(const double *values, size_t count);

/* Two-sided p-value of the rank-sum test (Mann and Whitney, 1947): exact for small samples, ties
 * included. Returns 1 if all values are equal, and NAN if either side is empty. */
double lnt_rank_sum_p(const double *before, size_t n_before, const double *after, size_t n_after);

/* Medians, their relative change with an interval of the given coverage (0.95, say), and the
 * rank-sum p of two independent samples. `confidence` is left NAN. */
LntFigures lnt_two_samples(const double *before, size_t n_before, const double *after,
                           size_t n_after, double coverage);

/* Replaces p-values by q-values (Benjamini and Hochberg, 1995). A NAN stays, and is not counted. */
void lnt_adjust_for_many(double *p_values, size_t count);

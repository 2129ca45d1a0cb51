/* The rank-sum statistic U and its distribution when two samples come from one population. */
#pragma once

#include <stddef.h>

/* lnt_rank_sum_p for two sorted samples, neither of them empty. */
double lnt_ranks_p(const double *a, size_t n_a, const double *b, size_t n_b);

/* The largest count k for which P(U < k) is at most `tail`, without ties. It is 0 if the samples
 * are too small for any result to be so rare. */
double lnt_ranks_critical(size_t n_a, size_t n_b, double tail);

/* The smallest two-sided p-value that samples of these sizes can give. */
double lnt_ranks_least_p(size_t n_a, size_t n_b);

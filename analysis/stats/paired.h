/* The signed-rank test (Wilcoxon, 1945), for samples that were taken in pairs. */
#pragma once

#include <stddef.h>

enum { LNT_MOST_PAIRS = 30 };

/* The exact one-sided p-value of "the differences are positive". Ties share their mean rank, and
 * zeros are left out. */
double lnt_signed_rank_p(const double *differences, size_t count);

typedef struct {
    double low, middle, high;
} LntEstimate;

/* The centre of the differences with its 95% interval (Hodges and Lehmann, 1963). With fewer than
 * six the interval is their range. */
LntEstimate lnt_paired_estimate(const double *differences, size_t count);

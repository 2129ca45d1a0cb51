/* Sums and geometric means. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

/* Appends an LntTotal for each metric, by name, over the tests that passed in both runs. */
void lnt_totals_between(const LntCatalog *catalog, const LntSettings *settings,
                        const LntResults *before, const LntResults *after, GArray *totals);

/* The total of `values`: an LntMover for each series of one metric, at least one. Where every
 * `before` is NAN, so are the total's. Its `noise` is left NAN. */
LntTotal lnt_total_of(const LntCatalog *catalog, const LntSettings *settings, const GArray *values);

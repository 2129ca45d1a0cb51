/* Sums and geometric means. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

/* Appends an LntTotal for each metric, by name, over the tests that passed in both runs. */
void lnt_totals_between(const LntCatalog *catalog, const LntSettings *settings,
                        const LntResults *before, const LntResults *after, GArray *totals);

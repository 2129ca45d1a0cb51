/* The totals of a night that `run` has measured, build against build. Private to this folder.
 *
 * A test that was compared with its earlier build counts with the result of that comparison, and a
 * control has not moved, whatever the machine's load was on the two nights. The totals over time
 * keep the runs' own values, since the errors of a chain of comparisons would add up. */
#pragma once

#include "analysis/totals.h"
#include "engine/analysis.h"

/* Fills the analysis' `paired_totals`. `totals` has been stepped through its last run. */
bool lnt_paired_totals_add(LntAnalysis *analysis, const LntTotals *totals, GError **error);

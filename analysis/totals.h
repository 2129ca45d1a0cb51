/* The suite's totals: the sum and the geometric mean of each metric, run by run.
 *
 * Each run is set against the last run that had the metric, over the tests that both have. So a
 * test that joins, leaves, fails or is restarted never moves a total. A skipped test keeps its last
 * value. The totals that a harness supplied are no part of this. */
#pragma once

#include "analysis/detector.h"
#include "analysis/levels.h"

typedef struct LntTotals LntTotals;

/* Both arguments are borrowed. The catalog may grow between steps, and between save and load. */
LntTotals *lnt_totals_new(const LntCatalog *catalog, const LntSettings *settings);
void lnt_totals_free(LntTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTotals, lnt_totals_free)

/* Takes the next run, the first being position 0. `restarts` (LntId; may be NULL) are the series
 * whose earlier values no longer count. A `detector` that has just stepped the same run lends the
 * medians that it has found; it may be NULL. */
void lnt_totals_step(LntTotals *totals, const LntResults *results, const GArray *restarts,
                     const LntDetector *detector);

/* Appends the LntTotal of the last run stepped for each metric, by name, or for the one named by
 * `only`, which is interned. Its `noise` is left NAN. */
void lnt_totals_get(const LntTotals *totals, const char *only, GArray *out);

/* What a test's earlier build and its new one measure on a machine in one and the same state. */
typedef struct {
    double before, after;
    bool has_changed; /* the difference is more than noise */
} LntPairedMove;

/* Two runs meet the machine in different states, which can move a total far more than the code did.
 * This appends the totals of the last run stepped with the `pairs` (GUINT_TO_POINTER of a series ->
 * LntPairedMove) in the place of the two runs' own values. A pair that has not changed is no mover.
 * A metric without a pair is left out. */
void lnt_totals_get_paired(const LntTotals *totals, GHashTable *pairs, GArray *out);

/* The state as bytes, for this build of the program alone. `load` takes a state that is new, and is
 * false if the bytes do not fit. */
GBytes *lnt_totals_save(const LntTotals *totals);
bool lnt_totals_load(LntTotals *totals, GBytes *saved, LntPosition n_runs);

/* The tests behind the move of the totals over many runs: those whose level (levels.h) has moved
 * by more than its noise. A test counts with its moves at the runs where it was part of a total, so
 * it need not be there at either end. */
typedef struct {
    LntPosition from, to;
    GArray *totals;     /* the LntTotal of each metric's movers, once `to` has been stepped */
    LntLevels **levels; /* by series, each NULL until it has a value; private */
    guint n_series;
} LntTotalsSpan;

LntTotalsSpan *lnt_totals_span_new(const LntCatalog *catalog, LntPosition from, LntPosition to);
void lnt_totals_span_free(LntTotalsSpan *span);

/* To be called after each lnt_totals_step. `changed` is the set of the series (GUINT_TO_POINTER) in
 * which a known change begins at this run, or NULL if there are none. */
void lnt_totals_span_step(LntTotalsSpan *span, const LntTotals *totals, GHashTable *changed);

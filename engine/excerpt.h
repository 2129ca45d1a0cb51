/* A few series of a machine over all its runs, for `history` and `trend`. Only their samples are
 * kept, so that years of a large suite take little memory. */
#pragma once

#include "engine/engine.h"

/* The LntId, rising, of the series of these tests (LntId). `metric` may be NULL for all. */
GArray *lnt_excerpt_series(const LntCatalog *catalog, const GArray *tests, const char *metric);

/* A section of `report` whose window has every run, but only these series. Its entries are their
 * findings, and the changes of the machine in their metrics. */
LntSection *lnt_excerpt_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                              const GArray *series, GError **error);

/* Whether any run of a section's window has a sample. */
bool lnt_excerpt_has_samples(const LntSection *section);

/* A copy of `results` that has only these series, and their tests. */
LntResults *lnt_excerpt_results(const LntResults *results, const LntCatalog *catalog,
                                const GArray *series);

/* Keeps the LntHistory that have this metric, or all for NULL. If none has, the error lists the
 * metrics that there are. */
bool lnt_keep_with_metric(GPtrArray *histories, const char *metric, GError **error);

/* What `trend` shows of one machine. */
#pragma once

#include "model/report.h"

typedef struct {
    /* Belongs to a report. Its window has every run, but only the totals that the harness
     * supplied, and its entries, the same as its past, are the changes of totals. */
    const LntSection *section;
    GPtrArray *steps;       /* for each run, a GArray of its LntTotal against the run before */
    GArray *causes;         /* for each of section->past, the LntTotal across that change */
    LntPosition baseline;   /* as chosen; or LNT_NO_POSITION, which stands for the first run */
    GArray *since_baseline; /* LntTotal of the newest run against the baseline */
} LntTrend;

LntTrend *lnt_trend_new(const LntSection *section, LntPosition baseline);
void lnt_trend_free(LntTrend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTrend, lnt_trend_free)

/* The run that a trend is measured from. */
LntPosition lnt_trend_baseline(const LntTrend *trend);

/* The tests behind an element of section->past. */
const LntTotal *lnt_trend_cause(const LntTrend *trend, const LntEntry *entry);

/* An empty GArray of LntTotal. */
GArray *lnt_totals_new(void);

/* The one of these LntTotal that is of `metric`, which is interned; or NULL. */
const LntTotal *lnt_totals_find(const GArray *totals, const LntCatalog *catalog,
                                const char *metric);

/* The name of a mover's test. */
const char *lnt_mover_test(const LntMover *mover, const LntCatalog *catalog);

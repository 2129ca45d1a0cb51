/* The inside of LntDetector, for the files that implement detector.h. */
#pragma once

#include "analysis/detector.h"
#include "analysis/detector/suite.h"

/* Whether a test is in the suite, and whether it fails. A new entry is all zeros. */
typedef struct {
    bool known, present, failing, skipped;
    LntPosition seen;              /* the last run that had it */
    LntPosition failed, last_good; /* while it is failing */
    LntId main_series;             /* or LNT_NO_ID; meaningless until `known` */
    LntSizeHint size;              /* in the run being stepped */
    LntIdentity identity;
    LntBinary binary; /* at the run in which it failed */
} LntTestStatus;

/* The entry of a test in a GArray of LntTestStatus. It is added if the test is new. */
LntTestStatus *lnt_test_status_get(GArray *statuses, LntId test);

/* Takes in a run, and appends an LntFinding for each test that failed, was fixed, left or joined.
 */
void lnt_test_status_step(GArray *statuses, const LntCatalog *catalog, LntPosition run,
                          const LntResults *results, GArray *findings);

/* Appends the LntFinding of each test that still fails. */
void lnt_test_status_failures(const GArray *statuses, const LntCatalog *catalog, GArray *findings);

typedef struct {
    const char *name; /* interned */
    LntSuite *suite;
    LntSuite *suite_mean; /* NULL if the series are totals that the harness itself reported */
} LntMetric;

/* Where a series' track is. */
typedef struct {
    LntSuite *suite; /* NULL until a run has had the series */
    guint slot;
    bool is_size;
} LntPlace;

struct LntDetector {
    const LntCatalog *catalog;
    const LntSettings *settings;
    LntPosition n_runs;
    guint32 n_groups;
    GArray *statuses; /* LntTestStatus, by test id */
    GArray *metrics;  /* LntMetric, by name */
    GArray *places;   /* LntPlace, by series id */
};

static inline LntMetric *lnt_detector_metric(const LntDetector *detector, guint index)
{
    return &g_array_index(detector->metrics, LntMetric, index);
}

/* NULL if no run has had the series. */
static inline const LntPlace *lnt_detector_place(const LntDetector *detector, LntId series)
{
    const LntPlace *places = (const LntPlace *)(const void *)detector->places->data;
    return series < detector->places->len && places[series].suite ? &places[series] : NULL;
}

/* The inside of LntDetector, for the files that implement detector.h. */
#pragma once

#include "analysis/detector.h"
#include "analysis/detector/roster.h"
#include "analysis/detector/suite.h"

typedef struct {
    const char *name; /* interned */
    LntSuite *suite;
    LntSuite *overall; /* NULL for a total of the harness's own, which is a suite by itself */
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
    GArray *roster;  /* see roster.h */
    GArray *metrics; /* LntMetric, by name */
    GArray *places;  /* LntPlace, by series id */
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

/* Notes where the track in a slot is. */
void lnt_detector_set_place(LntDetector *detector, LntSuite *suite, guint slot);

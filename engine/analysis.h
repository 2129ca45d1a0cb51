/* One history taken through the detector, with its restarts, reruns and triage. Every command gets
 * its findings and totals here, so no two can disagree and none can look ahead. */
#pragma once

#include "engine/engine.h"
#include "engine/entry.h"

/* How many runs back the samples of one binary are pooled. */
enum { LNT_POOLED_RUNS = 60 };

typedef struct {
    const LntEngine *engine;
    LntHistory *history;
    LntPosition last; /* the newest run that was analysed */

    GArray *raised; /* LntEntry that were raised from the first wanted run on, oldest first */
    GArray *totals; /* LntTotal of the wanted runs, oldest first; only `last` has a noise */
    GArray *paired_totals; /* LntTotal of `last`, build against build; see paired_totals.h */
    GArray *open;          /* LntEntry of any run that still stand, ranked */
    GArray *triaged;       /* those that stand but are accepted or muted, which `open` leaves out */
    LntCoverage coverage;  /* of `last` */

    struct LntDetector *detector; /* has stepped through `last` */
    GHashTable *runs, *evidence;  /* private */
} LntAnalysis;

typedef struct {
    LntPosition first, last; /* the runs whose findings are wanted */
    LntPosition first_total; /* totals are wanted from here on, which is not before `first` */
    bool afresh;             /* trust no checkpoint */
} LntRunRange;

LntAnalysis *lnt_analysis_new(const LntEngine *engine, LntHistory *history, LntRunRange range,
                              GError **error);

/* The same for the newest run alone. The history must have one. */
LntAnalysis *lnt_analysis_of_newest(const LntEngine *engine, LntHistory *history, GError **error);

void lnt_analysis_free(LntAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntAnalysis, lnt_analysis_free)

/* Why a series has a finding at the last run, or has none. NULL if it has never had a value. */
const LntEvidence *lnt_analysis_evidence(LntAnalysis *analysis, LntId series);

/* The results of a run, which are loaded once and belong to the analysis. */
LntResults *lnt_analysis_run(LntAnalysis *analysis, LntPosition position, GError **error);

/* Frees an analysis, and returns the runs that it has loaded: LntPosition -> LntResults. */
GHashTable *lnt_analysis_free_to_runs(LntAnalysis *analysis);

/* A test's largest open regression or, failing that, its suspect for the worse; or NULL. With no
 * `metric`, it is one of the test's main series. */
const LntEntry *lnt_analysis_worsening(const LntAnalysis *analysis, const char *test,
                                       const char *metric);

/* The series of a rerun that came to a conclusion; LNT_NO_ID for any other experiment. */
LntId lnt_rerun_series(const LntHistory *history, const LntExperiment *experiment);

/* Appends each LntFinding that was raised at `first` or later as an LntEntry, with its triage. A
 * change in a counter that is wrong on the machine becomes a suspect, and a crash that is gone is
 * fixed, not missing. */
bool lnt_entries_add(GArray *entries, const LntEngine *engine, const LntHistory *history,
                     const GArray *findings, LntPosition first, GError **error);

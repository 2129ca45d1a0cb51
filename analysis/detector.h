/* Change detection for one machine: step(state, run) -> findings, with a state of bounded size.
 *
 * It sees only the past. Its findings depend neither on how tests and series are numbered nor on
 * the order of a cell's samples. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

typedef struct LntDetector LntDetector;

/* A test that has left is forgotten after this many runs for each of its runs that is remembered.
 * So names that change every night take no room, and a test with a history keeps it for years. */
enum { LNT_GRACE_RUNS = 24 };

/* The conclusion of a rerun. */
typedef struct {
    LntId series;
    LntPosition since, last_good;
    bool changed;
    /* The test is back at its level before the regression that began at `since`. That regression
     * was real, so it is closed and not withdrawn. */
    bool is_fix;
    /* It is neither changed nor unchanged, but its interval refutes a far larger move. */
    bool is_bound;
    LntFigures figures;
} LntRerunResult;

/* One run, with the restarts and rerun results that apply at it. */
typedef struct {
    const LntResults *results;
    /* Series whose history is forgotten before this run is judged. A restart raises no finding. */
    const LntId *restarts;
    size_t n_restarts;
    /* Applied after this run is judged. If a result is `changed`, the series' suspect, or its
     * finding of this run, becomes one confirmed finding of this run. Otherwise it is withdrawn,
     * and is not raised again on the same evidence. */
    const LntRerunResult *rerun_results;
    size_t n_rerun_results;
    bool trial; /* it is a patch, so no later run will settle a doubt */
    /* Other work, or NULL, for a helper (model/parallel.h) that would wait while the run is judged.
     * Of the detector it may use only lnt_detector_median, which has the run already. */
    void (*meanwhile)(gpointer data);
    gpointer data;
} LntStep;

/* Both arguments are borrowed. The catalog may grow between steps, and between save and load. */
LntDetector *lnt_detector_new(const LntCatalog *catalog, const LntSettings *settings);
void lnt_detector_free(LntDetector *detector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDetector, lnt_detector_free)

/* Takes the next run, the first being position 0, and appends the LntFinding that it raises. Each
 * is raised once; so is a suspect, which may later be raised as what it turned out to be. */
void lnt_detector_step(LntDetector *detector, const LntStep *step, GArray *findings);

/* These describe the last run that was stepped. */

/* Appends each LntFinding that is still open, whichever run raised it: regressions that are not
 * undone (with the figures of what remains), tests that still fail, and undecided suspects. */
void lnt_detector_open(const LntDetector *detector, GArray *findings);

/* The relative deviation of the move of a metric's geometric mean between two runs: 0 if all its
 * series are exact, and NAN if there are too few runs to tell. `name` is interned. */
double lnt_detector_total_noise(const LntDetector *detector, const char *name);

/* The median of the samples of a series that was measured in that run. */
double lnt_detector_median(const LntDetector *detector, LntId series);

/* Whether a series is a control: it was measured in that run, with the binary of the run before. */
bool lnt_detector_is_control(const LntDetector *detector, LntId series);

LntCoverage lnt_detector_coverage(const LntDetector *detector);

/* The relative deviation of one run of a series as it is measured, with the machine's moves left
 * in: 0 if the series is exact, and NAN if it has too few runs to tell. */
double lnt_detector_noise(const LntDetector *detector, LntId series);

/* False if the series has never had a value. */
bool lnt_detector_explain(const LntDetector *detector, LntId series, LntEvidence *evidence);

/* The state as bytes, for this build of the program alone. Stepping on from a loaded state gives
 * exactly what stepping on from the saved one does. `load` returns NULL if the bytes do not fit. */
GBytes *lnt_detector_save(const LntDetector *detector);
LntDetector *lnt_detector_load(const LntCatalog *catalog, const LntSettings *settings,
                               GBytes *saved);

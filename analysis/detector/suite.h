/* A suite is the series of one metric. They are judged together, because they share the machine,
 * the shape of its noise and the rate at which the code changes.
 *
 * This file has a suite's state, and turns a track into what the stages take. */
#pragma once

#include "analysis/detector/change.h"
#include "analysis/detector/decision.h"

enum { LNT_YOUNG_RUNS = 5 };

/* What one run did to the whole suite. */
typedef struct {
    LntMachineFit fit;
    LntSuiteMove move;
    float repeat_ratio;             /* its noise ratio against the run before, not the levels */
    guint32 n_measured, n_controls; /* of the series that feel the machine */
    guint32 n_raised[2];            /* improvements and regressions that began here */
    float raised_size;              /* the sum of their sizes */
    guint32 n_compared;             /* series that a rerun has compared with the run before */
    float unconfirmed_size; /* the sum of the changes that those measured but did not raise */
} LntRunEffect;

/* What has been learned of a suite. It holds no pointers, so it is saved as it is. */
typedef struct {
    LntPosition now;    /* the run being judged */
    guint32 n_runs;     /* runs in which any series had a value */
    guint32 calibrated; /* n_runs at the last calibration */
    LntPosition
        skipping_until;      /* while `now` is below this, unchanged binaries are being skipped */
    bool is_trial;           /* the run is a patch */
    LntPosition first_trial; /* the patch's first run, since it may have several */
    float repeat_share;      /* the mean over the series; see LntExactness */
    LntRunEffect effects[LNT_WINDOW]; /* a ring, by position */
    LntRunPrior priors[LNT_HORIZON];  /* the same */
    LntMachineModel machine;
    LntNoisePrior noise;
    LntRates rates;
    /* For a total, so that no change is reported twice: by verdict, the run after the start of the
     * last one, or 0. */
    LntPosition reported_until[LNT_VERDICTS];
} LntSuiteState;

typedef struct {
    LntSuiteState state;
    GPtrArray *tracks; /* LntTrack, by the run that first had them and then by name */
} LntSuite;

LntSuite *lnt_suite_new(void);
void lnt_suite_free(LntSuite *suite);

/* Moves on to the next run. */
void lnt_suite_begin(LntSuite *suite, LntPosition run);

static inline bool lnt_suite_remembers(const LntSuite *suite, LntPosition run)
{
    return suite->state.now - run < LNT_WINDOW;
}

/* The run must be remembered. As with strchr, the result may be written to only if the suite may.
 */
static inline LntRunEffect *lnt_suite_effect(const LntSuite *suite, LntPosition run)
{
    return (LntRunEffect *)&suite->state.effects[run % LNT_WINDOW];
}

static inline bool lnt_suite_has_measured(const LntSuite *suite, const LntTrack *track)
{
    return track->n_points > 0 && lnt_track_newest(track)->run == suite->state.now;
}

/* The probability times the size that makes a step a suspect. It is lower where no later run will
 * settle the doubt: for a patch, while tests are being skipped, and in a series' second run, since
 * either of the two may be the odd one. A large suite would have too many of those to list. */
static inline float lnt_suite_suspect_loss(const LntSuite *suite, const LntTrack *track)
{
    if (suite->state.now < suite->state.skipping_until)
        return LNT_SKIPPING_LOSS;
    bool is_second = track->n_points == 2 && suite->tracks->len <= LNT_WINDOW;
    return suite->state.is_trial || is_second ? LNT_PATCH_LOSS : LNT_SUSPECT_LOSS;
}

LntStakes lnt_suite_stakes(const LntSuite *suite, const LntTrack *track);

void lnt_suite_window(const LntSuite *suite, const LntTrack *track, LntWindow *window);

/* Sets a track's level to that of its runs since the last mark. */
void lnt_track_relevel(LntTrack *track, const LntWindow *window);

/* Fills in a model of the track but for its hazards. False if no step can begin in it. */
bool lnt_suite_model(const LntSuite *suite, const LntTrack *track, LntSeriesModel *model);

/* The prior of a run, or NULL once it has left the horizon. */
LntRunPrior *lnt_suite_prior(const LntSuite *suite, LntPosition run);

/* Sets a model's hazards. `own` has the odds that the track has added to the runs' priors, or is
 * NULL. */
void lnt_suite_hazards(const LntSuite *suite, const LntTrack *track, const LntOdds *own,
                       LntSeriesModel *model);

/* Counts a regression or an improvement toward the run at which it began: `count` is 1 to add it,
 * and -1 to take it back. */
void lnt_suite_count_change(LntSuite *suite, LntPosition since, float size, int count);

/* Appends a change to `changes` and counts it. A finding also ends the series' drift. */
void lnt_suite_add_change(LntSuite *suite, LntChange change, GArray *changes);

/* Takes back the series' newest regression or improvement, if it began at `since` or later. */
void lnt_suite_withdraw(LntSuite *suite, LntTrack *track, bool worse, LntPosition since);

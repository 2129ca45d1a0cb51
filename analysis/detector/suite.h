/* A suite is the series of one metric. They are judged together, because they share the machine,
 * the shape of its noise and the rate at which the code changes.
 *
 * A control is a series whose binary is that of the run before, so that any move of it is the
 * machine's. An octave is a class of sizes that spans a factor of two. */
#pragma once

#include "analysis/detector/track.h"

enum {
    LNT_RATES = 10,         /* values that a run's rate of change may take */
    LNT_OCTAVES = 16,       /* sizes of outlier, doubling from 2^-12 */
    LNT_LEAST_CONTROLS = 4, /* controls that are enough to estimate the machine's move */
    LNT_LEAST_TESTS = 8,    /* with fewer, the machine cannot be told from the tests */
};

/* What one run did to the whole suite. */
typedef struct {
    float common, factors[LNT_FACTORS]; /* the machine's move */
    float noise_ratio;                  /* its noise, over that of a usual run */
    float outlier_ratio;                /* its share of outliers, over that of a usual run */

    /* The suite's mean log value; the part of its move that the rebuilt series made and the
     * controls did not; and the standard error of that part. */
    float mean, code_move, code_error;
    guint32 n_controls;

    float exposure;           /* the sum of lnt_rates_exposure over the series */
    float rates[LNT_RATES];   /* the probability of each rate of change */
    float support[LNT_RATES]; /* the log-likelihood of each as the usual rate */
    guint32 n_measured;       /* series that are new, or that took part in the machine's fit */
    guint32 n_raised[2];      /* improvements and regressions that began here */
    float raised_size;        /* the sum of their sizes */
} LntRunEffect;

/* What has been learned of a suite. It holds no pointers, so it is saved as it is. */
typedef struct {
    LntPosition now;                  /* the run being judged */
    guint32 n_runs;                   /* runs in which any series had a value */
    guint32 calibrated;               /* n_runs at the last calibration */
    LntRunEffect effects[LNT_WINDOW]; /* a ring, by position */

    float quartile_weight; /* from 0 to 1: how far a summary lies toward the best quartile */
    int n_factors;         /* how many of LNT_FACTORS are in use */
    float factor_limits[LNT_FACTORS]; /* beyond these, a factor may be a real change */
    float usual_move; /* the deviation of `common` from run to run; 0 while unknown */

    /* The prior of a series' noise: its median, and the variance of its logarithm. */
    float typical_noise, noise_prior_variance;
    float autocorrelation;              /* of a series' noise, from one run to the next */
    float outliers[2][LNT_OCTAVES];     /* counts on the better side and the worse, by size */
    float outlier_chances[LNT_OCTAVES]; /* the runs that could have shown one */

    LntPosition skips_until; /* while `now` is below this, unchanged binaries are being skipped */
    LntPosition rebaseline_until; /* no rebaseline is looked for before this run */
    double tick;                  /* the smallest step that a clock has shown; or 0 */
    float repeat_share;           /* the mean over the series */

    /* For a suite's mean, so that no change is reported twice: the run after the start of the last
     * improvement, regression and shift of the machine, or 0. */
    LntPosition better_until, worse_until, machine_until;
    float machine_shift; /* the size of that shift */
    bool is_suite_mean;  /* its one series is the mean of another suite */
} LntSuiteState;

typedef struct {
    LntSuiteState state;
    GArray *tracks;      /* LntTrack, by the run that first had them and then by name */
    GPtrArray *reported; /* for each track a GArray of LntReportedChange, oldest first; or NULL */
} LntSuite;

LntSuite *lnt_suite_new(void);
void lnt_suite_free(LntSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSuite, lnt_suite_free)

/* Adds a series, and returns its slot. */
guint lnt_suite_add(LntSuite *suite, const LntSeries *series, const LntTraits *traits);

/* A run is begun, each of its series is observed, in any order, and then it is judged, which
 * appends an LntChange for each change of a series. */
void lnt_suite_begin(LntSuite *suite, LntPosition run);
void lnt_suite_observe(LntSuite *suite, guint slot, const LntObservation *observation);
void lnt_suite_judge(LntSuite *suite, GArray *changes);

/* Counts a regression or an improvement toward the run at which it began: `count` is 1 to add it,
 * and -1 to take it back. */
void lnt_suite_count_change(LntSuite *suite, LntPosition since, float size, int count);

static inline LntTrack *lnt_suite_track(const LntSuite *suite, guint slot)
{
    return &g_array_index(suite->tracks, LntTrack, slot);
}

static inline bool lnt_state_remembers(const LntSuiteState *state, LntPosition run)
{
    return state->now - run < LNT_WINDOW;
}

/* Whether unchanged binaries are being skipped. If so, a change that is not suspected in its first
 * run may never be measured again. */
static inline bool lnt_state_is_skipping(const LntSuiteState *state)
{
    return state->now < state->skips_until;
}

/* The run must be remembered. The result may be written to only if the state may. */
static inline LntRunEffect *lnt_state_effect(const LntSuiteState *state, LntPosition run)
{
    return (LntRunEffect *)&state->effects[run % LNT_WINDOW];
}

/* Whether the machine's moves are taken out of a series. */
static inline bool lnt_track_feels_machine(const LntTrack *track)
{
    return !track->exact && !track->linear;
}

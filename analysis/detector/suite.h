/* The series of one metric, which are judged together: they share the machine, the shape of its
 * noise and the rate at which the code changes. Every cost here is as track.h defines it. */
#pragma once

#include "analysis/detector/track.h"

enum {
    LNT_RATES = 10,         /* rates of change that a run may have: see rates.c */
    LNT_OCTAVES = 16,       /* sizes of outlier, doubling from 2^-12 */
    LNT_LEAST_CONTROLS = 4, /* unchanged binaries that can speak for the machine */
    LNT_LEAST_TESTS = 8,    /* with fewer, the machine cannot be told from the tests */
};

/* What one run did to the whole suite. */
typedef struct {
    float common, factors[LNT_FACTORS]; /* the machine's move */
    float noise_ratio;                  /* its noise, over the usual */
    float outlier_ratio;                /* its share of outliers, over the usual */

    /* The suite's mean cost, and the part of its move that only the rebuilt tests made. */
    float mean, code_move, code_error;
    guint32 n_controls;

    float exposure;           /* series that could have changed, in rebuilt binaries' worth */
    float rates[LNT_RATES];   /* the probability of each rate of change */
    float support[LNT_RATES]; /* the log-likelihood of each as the usual rate */
    guint32 n_measured;       /* series with a value, if they feel the machine */
    guint32 n_raised[2];      /* improvements and regressions that began here */
    float raised_size;        /* the sum of their sizes */
} LntRunEffect;

/* What has been learned of a suite. It holds no pointers, so it is saved as it is. */
typedef struct {
    LntPosition now;                  /* the run being judged */
    guint32 n_runs;                   /* with a value */
    guint32 calibrated;               /* n_runs at the last calibration */
    LntRunEffect effects[LNT_WINDOW]; /* a ring, by position */

    float quartile_weight;            /* see lnt_point_summary */
    int n_factors;                    /* that predict */
    float factor_limits[LNT_FACTORS]; /* how far each is believed to go */
    float usual_move;                 /* of `common`, from one run to the next; 0 while unknown */

    float typical_noise,
        noise_prior_variance; /* median of the series; variance of their logarithms */
    float autocorrelation;    /* correlation of a series' noise in neighbouring runs */
    float outliers[2][LNT_OCTAVES]; /* counts on the better side and the worse, by size */
    float outlier_chances[LNT_OCTAVES]; /* better and worse; of how many */

    LntPosition skips_until; /* while `now` is below this, unchanged binaries are being skipped */
    LntPosition rebaseline_until; /* no new one is looked for before this run */
    double tick;                  /* the smallest step that a clock has shown; or 0 */
    float repeat_share;           /* mean of the series' */

    /* See overall.c. Each `until` is the run after the start of the last finding of its kind. */
    LntPosition better_until, worse_until, machine_until;
    float machine_shift;
    bool is_suite_mean;
} LntSuiteState;

typedef struct {
    LntSuiteState state;
    GArray *tracks;      /* LntTrack, by the run that first had them and then by name */
    GPtrArray *reported; /* for each track a ledger (see ledger.h), or NULL */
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

/* If so, a change that is not suspected on its own night may never be measured again. */
static inline bool lnt_state_is_skipping(const LntSuiteState *state)
{
    return state->now < state->skips_until;
}

/* The run must be remembered. */
static inline const LntRunEffect *lnt_state_effect(const LntSuiteState *state, LntPosition run)
{
    return &state->effects[run % LNT_WINDOW];
}

static inline LntRunEffect *lnt_suite_effect(LntSuite *suite, LntPosition run)
{
    return &suite->state.effects[run % LNT_WINDOW];
}

/* Whether the machine's moves are taken out of a series. */
static inline bool lnt_track_feels_machine(const LntTrack *track)
{
    return !track->exact && !track->linear;
}

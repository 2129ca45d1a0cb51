/* The probability that a series' level jumped at each of its newest runs: the prior (rates.c), and
 * the posterior once the values are known (posterior.c). */
#pragma once

#include "analysis/detector/window.h"

typedef enum {
    LNT_JUMP_BETTER,
    LNT_JUMP_WORSE,
    LNT_JUMP_OTHER, /* too small to matter, or of an unchanged binary */
    LNT_JUMPS,
} LntJump;

typedef struct {
    guint slot;
    LntWindow window;
    int first; /* the first point within the horizon; the arrays below begin there */
    float chance[LNT_HORIZON];          /* the prior probability of a jump */
    float odds[LNT_HORIZON];            /* the Bayes factor of a jump */
    float jump[LNT_JUMPS][LNT_HORIZON]; /* the posterior probability of each kind */
} LntPosterior;

/* The track must have two points or more. */
void lnt_posterior_compute(LntPosterior *posterior, const LntSuiteState *state,
                           const LntTrack *track);

/* Computes the posterior again, if the rates of change have moved its priors enough to matter. */
void lnt_posterior_update(LntPosterior *posterior, const LntSuiteState *state,
                          const LntTrack *track);

/* The prior probability that a step is smaller than `size`. */
float lnt_step_share_below(float size);

/* The factor on a run's rate of change for a series with this cause. It is 1 for a rebuilt
 * binary. */
float lnt_rates_exposure(LntCause cause);

/* Gives the newest run the rates that earlier ones lead one to expect. */
void lnt_rates_expect(LntSuiteState *state);

/* Infers the rates of the runs within the horizon. Series with no posterior count as unchanged. */
void lnt_rates_update(LntSuiteState *state, const LntPosterior *posteriors, guint count);

/* The prior probability of a change at a run. `odds` is the Bayes factor that the series itself has
 * added to the run's rate, or 1. It is taken out, so that no evidence counts twice. */
float lnt_rates_chance(const LntSuiteState *state, LntPosition run, LntCause cause, float odds);

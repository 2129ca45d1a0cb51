/* How probable it is that a series' level jumped, at each of its newest runs.
 *
 * The level is the hidden state of a Markov chain on a lattice: at each run it stays or, with the
 * run's prior probability, jumps. The forward-backward algorithm (Rabiner, 1989) sums over every
 * sequence of jumps, so steps that lie close together, and outliers among them, need no rules. */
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
    int first;                 /* the first point that was weighed. The arrays below begin there */
    float chance[LNT_HORIZON]; /* of a jump, before the values are looked at */
    float odds[LNT_HORIZON];   /* the factor by which the values raise its odds */
    float jump[LNT_JUMPS][LNT_HORIZON]; /* the probability of each kind, afterwards */
} LntPosterior;

/* The track must have two points or more. */
void lnt_posterior_compute(LntPosterior *posterior, const LntSuiteState *state,
                           const LntTrack *track);

/* Weighs again if the rates of change have moved enough to matter. */
void lnt_posterior_update(LntPosterior *posterior, const LntSuiteState *state,
                          const LntTrack *track);

/* The prior probability that a step is smaller than `size`. */
float lnt_step_share_below(float size);

/* The exposure of a series whose run has this cause: 1 for a rebuilt binary. */
float lnt_rates_exposure(LntCause cause);

/* Gives the newest run the rates that earlier ones lead one to expect. */
void lnt_rates_expect(LntSuiteState *state);

/* Infers the rates of the runs within the horizon. Series that were not weighed count as quiet. */
void lnt_rates_update(LntSuiteState *state, const LntPosterior *posteriors, guint count);

/* The probability of a change at a run. `odds` is what the series itself has added to the run's
 * rate, which is taken out again; or 1. */
float lnt_rates_chance(const LntSuiteState *state, LntPosition run, LntCause cause, float odds);

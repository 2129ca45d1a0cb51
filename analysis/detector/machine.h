/* Stage 1: what the machine did in one run.
 *
 * The move of a series from its level is a move that is common to all series, plus each factor
 * times the series' loading on it, plus noise. This file fits the common move and the factors of
 * one run, and factors.h learns the loadings. */
#pragma once

#include <stdbool.h>

enum {
    LNT_FACTORS = 4,
    LNT_PANEL = 160,        /* a fit to more series than this adds time, not precision */
    LNT_LEAST_SERIES = 3,   /* so many can outvote one that changed */
    LNT_LEAST_CONTROLS = 4, /* controls that are enough to show the machine's move */
    LNT_LEAST_TESTS = 8,    /* so many series show it although none is a control */
};

/* What has been learned of a machine. */
typedef struct {
    int n_runs; /* that it has been learned from */
    int n_factors;
    float factor_limits[LNT_FACTORS]; /* a factor that is larger than this is unprecedented */
    float common_limit;               /* the same for a jump of the common move; 0 if unknown */
} LntMachineModel;

/* One series in one run. */
typedef struct {
    float move, deviation; /* from its level; and of its noise, with that of the level */
    float offset;          /* its intercept, which has been subtracted from `move` */
    const float *loadings;
    bool same_binary; /* it is a control, so any move is the machine's */
    bool is_witness;  /* it is a control that does not seem to have stepped lately */
    float machine;    /* the result: the part of the move that the other series predict */
} LntMachineInput;

typedef struct {
    float common, factors[LNT_FACTORS];
    float noise_ratio; /* how far the series scatter around the fit, over what is usual */
} LntMachineFit;

/* Fits one run, and sets `machine` in each input. `last` is the fit of the run before. */
LntMachineFit lnt_machine_fit(const LntMachineModel *model, LntMachineFit last,
                              LntMachineInput *inputs, int count);

/* What a run says of the whole suite, apart from the few series that moved on their own. */
typedef struct {
    float mean; /* of the moves */
    /* The part of the mean that the other series made and the controls did not, and its standard
     * error. Both are 0 unless there are enough of each. */
    float code_move, code_error;
    /* That part with no series left out as an outlier, which is what the geometric mean shows. */
    float whole_code_move;
} LntSuiteMove;

/* The inputs must have been fitted. `typical` is the suite's median deviation. */
LntSuiteMove lnt_machine_suite_move(const LntMachineInput *inputs, int count, float noise_ratio,
                                    float typical);

/* The move that a fit predicts for a series with these loadings. */
static inline float lnt_machine_predict(const LntMachineFit *fit, const float *loadings)
{
    float sum = fit->common;
    for (int k = 0; k < LNT_FACTORS; k++)
        sum += fit->factors[k] * loadings[k];
    return sum;
}

/* The noise ratio of a run in which the series have these residuals, in their own deviations. */
float lnt_noise_ratio(const LntMachineModel *model, const float *residuals, int count);

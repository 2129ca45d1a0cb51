/* Every tuned number of the detector. docs/internals/detector.md has their equations.
 *
 * Sizes are differences of natural logarithms, so 0.01 is about 1%. A "deviation" is the standard
 * deviation of a series' noise. */
#pragma once

/* The value of a run lies this far from its median toward its best quartile. */
static const float LNT_QUARTILE_WEIGHT = 0.8F;
/* A run counts half as much toward a level after this many further runs. */
static const float LNT_LEVEL_HALF_LIFE = 40.0F;
/* A residual of more deviations than this is an outlier. */
static const float LNT_OUTLIER = 3.0F;

/* Stage 1: the machine. */

/* The controls alone show the machine if they differ from the rest by this many standard errors. */
static const float LNT_SPLIT_ERRORS = 4.0F;
/* A move of the machine is unprecedented at this many times the largest one before it. It is not
 * the machine's if this share of the series did not follow it. */
static const float LNT_UNPRECEDENTED = 1.5F;
static const float LNT_UNMOVED_SHARE = 0.2F;
/* A factor is kept if it explains this many times what the best one in pure noise would, and this
 * share of the variance that remains. The sensitivity to the common move needs a smaller share. */
static const float LNT_FACTOR_ABOVE_NOISE = 2.8F;
static const float LNT_FACTOR_SHARE = 0.12F;
static const float LNT_GIVEN_SHARE = 0.05F;
/* A run's noise ratio is shrunk toward 1 as if some more series had shown that: so many for each
 * earlier run, up to a limit. It is never below the least. */
static const float LNT_NOISE_RATIO_GROWTH = 0.6F;
static const float LNT_NOISE_RATIO_PRIOR = 14.0F;
static const float LNT_LEAST_NOISE_RATIO = 0.8F;
/* In a suite of a few series, it is at most this many times the largest one before it. */
static const float LNT_NOISE_RATIO_LEAP = 5.0F;
/* A run is noisy above this ratio. Noisy runs that repeat each other are a lasting change once they
 * are this unlikely to come in a row by chance. */
static const float LNT_NOISY_RUN = 2.2F;
static const float LNT_COINCIDENCE = 0.005F;

/* Stage 2: the noise. */

/* The deviation that is assumed of a new suite, and the least that any series has. */
static const float LNT_FIRST_NOISE = 0.025F;
static const float LNT_LEAST_NOISE = 0.001F;
/* The variance of the logarithm of an estimated deviation, times the number of runs behind it. */
static const float LNT_ESTIMATE_VARIANCE = 1.5F;
/* The log deviations of a suite's series are taken to have at least this variance among them. */
static const float LNT_LEAST_PRIOR_VARIANCE = 0.06F;
/* The noise has grown if its logarithm in the newest runs is higher by so many standard errors. */
static const float LNT_NOISE_GROWTH = 4.0F;
/* The degrees of freedom of Student's t grow between these two as its scale becomes known. */
static const float LNT_LEAST_FREEDOM = 3.5F;
static const float LNT_MOST_FREEDOM = 11.0F;
/* A series' own outlier counts as this share of a run, and recurs within this share of its size. */
static const float LNT_OWN_WEIGHT = 0.18F;
static const float LNT_RECURRENCE = 0.08F;
/* Outliers are a second speed if they are beyond this many deviations, and alike within as many. */
static const float LNT_MODE_DEVIATIONS = 7.0F;
/* The prior count of outliers in each octave, out of a window of runs: where a run has one sample,
 * and where it has several that agree. It falls off above the wide size. */
static const float LNT_LONE_OUTLIERS = 0.41F;
static const float LNT_AGREED_OUTLIERS = 0.0015F;
static const float LNT_WIDE_OUTLIER = 0.4F;
/* A slow outlier of one sample counts this much toward the next larger octave. */
static const float LNT_SPILL = 0.1F;

/* Stage 3: the prior and the posterior. */

/* The usual probability of a step in one run, before it is learned: with no hash, with a new one,
 * with the same size and instruction count as before, and with clearly different ones. */
static const float LNT_RATE_UNKNOWN = 0.0037F;
static const float LNT_RATE_REBUILT = 0.015F;
static const float LNT_RATE_SAME_WORK = 0.001F;
static const float LNT_RATE_NEW_WORK = 0.4F;
/* That prior is worth this many steps. */
static const float LNT_RATE_PRIOR_STEPS = 1.0F;
/* The probability that the machine or an input changes one control in one run. */
static const float LNT_RATE_ENVIRONMENT = 0.0001F;
/* A size or an instruction count is clearly different at this change. */
static const float LNT_NEW_WORK = 0.0054F;
/* The weight of bursts of the code, and of passing ones, against 1 for usual runs, before it is
 * learned. Passing ones have a share of that where runs have several samples. The last is the
 * weight of bursts of the machine. */
static const float LNT_BURSTS = 0.13F;
static const float LNT_AGREED_BURSTS = 0.05F;
static const float LNT_MACHINE_BURSTS = 0.002F;
/* That prior is worth this many runs. */
static const float LNT_BURST_PRIOR_RUNS = 19.0F;
/* What is learned of steps, bursts and outliers counts half as much after this many runs. */
static const float LNT_RATE_HALF_LIFE = 250.0F;
/* The sizes of steps are spread evenly in the logarithm between these two. Those of a passing
 * disturbance are the same, up to the wide one. */
static const float LNT_SMALL_STEP = 0.017F;
static const float LNT_LARGE_STEP = 0.8F;
static const float LNT_WIDE_DISTURBANCE = 1.2F;
/* The variance that a level keeps however many runs it rests on, as a share of that of one run. */
static const float LNT_LEVEL_WANDER = 0.04F;
/* A series gets a posterior if the screen's odds of a step exceed this. One that does not counts
 * with the second as its likelihood ratio. */
static const float LNT_SCREEN_ODDS = 0.1F;
static const float LNT_QUIET_ODDS = 0.07F;

/* Stage 4: the decision. */

/* A false alarm costs as much as a delay of this many runs. The delay of a step as small as the
 * trifle costs half as much. */
static const float LNT_FALSE_ALARM_RUNS = 8.0F;
static const float LNT_TRIFLE = 0.027F;
/* A finding is withdrawn if its probability falls below this. */
static const float LNT_WITHDRAWN = 0.1F;
/* A slowdown is a suspect if its probability times its size reaches this: in a nightly run, for a
 * patch, and while tests are being skipped. */
static const float LNT_SUSPECT_LOSS = 0.01F;
static const float LNT_PATCH_LOSS = 0.001F;
static const float LNT_SKIPPING_LOSS = 0.0005F;
/* A finding needs this share of its size in the values as they were measured, and a p-value by
 * Mann-Whitney that is not above the veto. */
static const float LNT_MEASURED_SHARE = 0.14F;
static const float LNT_VETO_P = 0.3F;
/* The odds of the confidence are this many times the model's odds to this power. */
static const float LNT_CALIBRATION_ODDS = 1.8F;
static const float LNT_CALIBRATION_POWER = 0.7F;

/* Beside the stages. */

/* A drift must reach this many deviations, and this share more for each unit of the logarithm of
 * the number of series. */
static const float LNT_DRIFT_DEVIATIONS = 2.0F;
static const float LNT_DRIFT_MANY = 0.65F;
/* Steps below this size that follow each other closely are one drift. */
static const float LNT_DRIFT_STEP = 0.03F;
/* Real tests wander by less than this, so a drift must reach it, unless min_change is far less. */
static const float LNT_WANDER = 0.04F;
/* The rebuilt tests have moved apart from the controls at this many standard errors. */
static const float LNT_CONTRAST_ERRORS = 5.0F;
/* A patch whose total is slower by this many deviations does not pass. */
static const float LNT_TOTAL_DEVIATIONS = 10.0F;
/* A patch does not pass with a test whose rise from the base is this many times its usual ones at
 * least, and of this size at least. */
static const float LNT_PATCH_MARGIN = 1.5F;
static const float LNT_PATCH_RISE = 0.1F;
/* It fails with a test that is this many times as slow, if no test has had such an outlier. */
static const float LNT_PATCH_FAILING_FACTOR = 6.0F;
/* A total's min_change is this share of its tests'. */
static const float LNT_TOTAL_CHANGE = 0.7F;
/* A series is exact if this share of its runs repeat the one before. A time needs more. */
static const float LNT_EXACT_SHARE = 0.45F;
static const float LNT_EXACT_TIME_SHARE = 0.65F;
/* A time that flicks back by more than this share of itself comes from a coarse timer. */
static const float LNT_COARSE_TICK = 0.05F;

/* How many tracks a thread takes at a time: where it looks at the newest point of each, at its
 * whole window, or computes its posterior. Each part then takes some ten microseconds. */
enum { LNT_LIGHT_PART = 128, LNT_WINDOW_PART = 16, LNT_POSTERIOR_PART = 2 };

/* The sequential test for two builds of which nothing is suspected: is the new one slower, faster
 * or as fast? Each round measures both, and the test is on the logarithms of their ratios. */
#pragma once

#include "analysis/stats/sequential.h"
#include "model/settings.h"

typedef struct {
    double least;      /* the smallest relative change that is confirmed */
    double min_change; /* one that is shown to be smaller than `least`, but not this, stays open */
    double resolution; /* the builds are alike once a change of this size is ruled out */
    double min_amount; /* no change below this amount counts, whatever its share */
    bool higher_is_better;
    guint n_tests; /* that are being compared; the more, the stricter each test */
} LntPrecision;

/* `suspected` is the relative change that the series' runs have suggested, or NAN. */
LntPrecision lnt_precision_for(const LntTraits *traits, double suspected, guint n_tests);

/* The rounds at the first look after `rounds`, which may be 0. Returns 0 after the last look. */
guint lnt_paired_next_look(guint rounds);

/* Judges the rounds so far, and returns whether to stop. It may stop with an open conclusion: where
 * the noise is so high, or the change so small, that more rounds would not be worth their time. */
bool lnt_paired_judge(LntPrecision precision, LntSides sides, LntConclusion *conclusion,
                      LntFigures *figures);

/* Whether a test that has stopped with an open conclusion cannot be waved through: it is probably
 * slower, or so noisy that it may be much slower. */
bool lnt_paired_is_in_doubt(LntPrecision precision, LntConclusion conclusion,
                            const LntFigures *figures);

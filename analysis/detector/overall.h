/* Findings on a whole suite, and whether the code or the machine is to blame for them.
 *
 * A single series is judged against its suite, so whatever moves all of them alike would vanish.
 * That move is kept as a series of its own, the overall one, and goes through the same detector. */
#pragma once

#include "analysis/detector/suite.h"

/* The suite of the overall series of a metric. `series` is any one of that metric. */
LntSuite *lnt_overall_new(const LntSeries *series, const LntTraits *traits);

/* Appends the LntChange of `overall`, after `suite` has been judged. `witness`, which may be NULL,
 * is the overall suite of another metric, whose controls may have shown a shift of the machine. */
void lnt_overall_judge(LntSuite *overall, const LntSuite *suite, const LntSuite *witness,
                       GArray *changes);

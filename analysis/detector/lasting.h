/* Whether a move of a whole suite lasts.
 *
 * A machine moves all tests too, but a busy night has a height of its own and a pool of processors
 * returns to levels that it has had. So what counts is how many runs stand at the new level, and
 * how rarely earlier ones stood just there. A busy night far beyond it says nothing either way. */
#pragma once

#include "analysis/detector/change.h"

/* Whether at least `runs` runs stand at a level that begins at the point `index`, and as many more
 * as it takes to rule out a visit, if the series has come and gone there before. A climb, which
 * stands nowhere, needs one run more. */
bool lnt_lasting_holds(const LntPast *past, int index, int runs);

/* Looks for a step of the overall series that was too small or too hidden to be sure of within the
 * horizon, and has stayed since. Appends its LntChange. */
void lnt_lasting_look(LntSuite *overall, GArray *changes);

/* A busy night next to a step hides on which side of it the step lies. Moves the change's
 * `last_good` and `since` apart, to runs that stand at the old level and at the new. Returns
 * whether the run at `since` may itself be a busy night, as earlier ones have gone as far. */
bool lnt_lasting_bracket(const LntSuite *overall, LntChange *change);

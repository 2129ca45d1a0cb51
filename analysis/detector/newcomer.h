/* The first few runs of a series, which say too little about the noise between runs for the usual
 * weighing. The samples within them can still show a change that is far beyond any noise. */
#pragma once

#include "analysis/detector/change.h"

/* If a series with few runs has just made such a move, appends its LntChange, as a suspect unless
 * the samples are enough to decide. A suspect from the usual weighing gives way to it. */
void lnt_newcomer_look(LntSuite *suite, guint slot, GArray *changes);

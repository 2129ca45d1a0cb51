/* How the totals moved from run to run of a section's window. */
#pragma once

#include "model/trend.h"

/* The LntTotal of a run of the window against the one before it. The first run, and one at which a
 * benchmark was edited, is set against itself, so that a line of these steps stays level there. */
GArray *lnt_window_step(const LntSection *section, const LntSettings *settings, guint run);

/* A series over time in words, for the text and the pages of `history` and `trend`. Each function
 * returns new text that is not yet escaped, or NULL if it has nothing to say. */
#pragma once

#include "engine/view.h"

/* What the newest run has: a value, "failed", "skipped" or "not measured". */
char *lnt_phrase_latest(const LntSeriesView *view);

/* "1.250 s at 1041", where the newest run has no value. */
char *lnt_phrase_last_measured(const LntSeriesView *view);

/* "sum 4.502 s → 4.681 s (+4.0%)": a total's levels since the baseline. `view` may be NULL. */
char *lnt_phrase_level_change(const char *name, const LntSeriesView *view);

/* "within noise of ±18%", where a total's change since the baseline is. */
char *lnt_phrase_trend_noise(const LntTotalView *total);

/* Says so where no test has moved since the baseline. */
char *lnt_phrase_no_movers(const LntSection *section, const LntTotalView *total);

/* The probability of a change before a series' values are looked at.
 *
 * Each run has a rate at which rebuilt binaries change: next to none on most nights, and a large
 * share when the compiler's vectoriser is touched. The rate is inferred from all series together,
 * and its prior from earlier runs, so the error rate follows the size and the life of the suite. */
#pragma once

#include "analysis/detector/evidence.h"

/* The exposure of a series whose run has this cause: 1 for a rebuilt binary. */
float lnt_rates_exposure(LntCause cause);

/* Gives the newest run the rates that earlier ones lead one to expect. */
void lnt_rates_expect(LntModel *model);

/* Infers the rates of the runs within the horizon. Series that were not weighed count as quiet. */
void lnt_rates_update(LntModel *model, const LntWeighing *weighings, guint count);

/* The probability of a change at a run. `odds` is what the series itself has added to the run's
 * rate, which is taken out again; or 1. */
float lnt_rates_chance(const LntModel *model, LntPosition run, LntCause cause, float odds);

/* What the facts of two runs (model/facts.h) mean for the findings between them. */
#pragma once

#include "engine/section.h"

/* Each fills the section's `differences`: between the sides of a comparison, or between a patch and
 * its base. A real change that they may explain is no verdict on the code, and becomes a change of
 * the environment. */
void lnt_setup_compare_sides(LntSection *section, LntSide before, LntSide after, LntScope scope);
void lnt_setup_compare_patch(LntSection *section);

/* The changes of the setup that may explain a finding, as in "kernel changed from '6.1' to '6.8'",
 * or NULL. The text belongs to the engine. */
const char *lnt_setup_describe_change(const LntEngine *engine, const LntHistory *history,
                                      const LntEntry *entry);

/* Turns findings into entries, applying what is known of them outside the history: triage, and
 * which of the machine's counters are wrong. */
#pragma once

#include "engine/engine.h"

typedef struct LntReview LntReview;

/* Also fills section->triage. */
LntReview *lnt_review_new(const LntEngine *engine, LntSection *section, GError **error);
void lnt_review_free(LntReview *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntReview, lnt_review_free)

LntEntry lnt_review_entry(const LntReview *review, const LntFinding *finding);

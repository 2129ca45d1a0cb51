/* What is new since the last mail. */
#pragma once

#include "engine/view.h"

/* A machine that has stopped reporting. The strings belong to its history. */
typedef struct {
    const char *machine, *revision; /* its last run */
    gint64 last_heard;              /* a time */
    gint64 usual_gap;               /* microseconds between its runs; 0 if that is not known */
} LntSilence;

typedef struct {
    /* A section for each machine, the worst first. Its entries are the findings that have not been
     * mailed, and the suspects of its newest run. */
    LntReport *report;
    GArray *silences; /* LntSilence that have not been mailed */
} LntDigest;

LntDigest *lnt_digest_new(const LntSettings *settings);
void lnt_digest_free(LntDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDigest, lnt_digest_free)

/* The first of the section's entries that is worth a mail, which a suspect is not; or NULL. */
const LntEntry *lnt_digest_lead(const LntSection *section);

bool lnt_digest_has_news(const LntDigest *digest);

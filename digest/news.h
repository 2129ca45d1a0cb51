/* Works out what has not been mailed yet. */
#pragma once

#include "digest/digest.h"
#include "engine/engine.h"
#include "store/store.h"

typedef struct {
    LntDigest *digest;
    /* Where the digests of machines that have had none begin, and what lies before that. It is
     * recorded before sending, so that a refused first mail keeps its runs when more arrive. */
    LntDeliveries *start;
    /* To be recorded once the digest is delivered, or if it has no news. */
    LntDeliveries *delivered;
} LntNews;

/* For all machines, or the one named. It must not outlive the engine. */
LntNews *lnt_news_gather(const LntEngine *engine, const char *machine, GError **error);
void lnt_news_free(LntNews *news);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntNews, lnt_news_free)

#include "digest/digest.h"

LntDigest *lnt_digest_new(const LntSettings *settings)
{
    LntDigest *digest = g_new(LntDigest, 1);
    *digest = (LntDigest){.report = lnt_report_new(LNT_REPORT_RUN, settings),
                          .silences = g_array_new(FALSE, FALSE, sizeof(LntSilence))};
    return digest;
}

void lnt_digest_free(LntDigest *digest)
{
    if (!digest)
        return;
    lnt_report_free(digest->report);
    g_array_unref(digest->silences);
    g_free(digest);
}

const LntEntry *lnt_digest_lead(const LntSection *section)
{
    for (guint i = 0; i < section->entries->len; i++) {
        const LntEntry *entry = &g_array_index(section->entries, LntEntry, i);
        if (entry->finding.verdict != LNT_VERDICT_SUSPECT)
            return entry;
    }
    return NULL;
}

bool lnt_digest_has_news(const LntDigest *digest)
{
    const GPtrArray *sections = digest->report->sections;
    return digest->silences->len > 0 || (sections->len > 0 && lnt_digest_lead(sections->pdata[0]));
}

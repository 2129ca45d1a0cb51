/* The subject of a mail, and the wording that its two parts share. */
#include <string.h>

#include "digest/mail/parts.h"
#include "report/phrase.h"

/* Characters of a name in the subject, of which an inbox shows about a hundred. */
enum { SUBJECT_NAME = 48 };

guint lnt_mail_n_detailed(const LntDigest *digest, guint most)
{
    const GPtrArray *sections = digest->report->sections;
    guint count = 0;
    while (count < MIN(most, sections->len) && lnt_digest_lead(sections->pdata[count]))
        count++;
    return lnt_digest_has_news(digest) ? count : MIN(most, sections->len);
}

/* A long name's last parts, which tell more than its first. */
static char *shorten(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    glong excess = g_utf8_strlen(valid, -1) - SUBJECT_NAME;
    if (excess <= 0)
        return g_strdup(name);
    const char *tail = g_utf8_offset_to_pointer(valid, excess);
    size_t part = strcspn(tail, "/.:");
    return g_strconcat("…", part < SUBJECT_NAME / 2 && tail[part] ? tail + part + 1 : tail, NULL);
}

/* Appends the one machine's name, or the number of them. */
static void append_machines(GString *text, guint count, const char *first)
{
    g_autofree char *words =
        count == 1 ? shorten(first) : lnt_phrase_count(count, "machine", "machines");
    g_string_append(text, words);
}

static bool is_urgent(LntVerdict verdict)
{
    return verdict <= LNT_VERDICT_ENVIRONMENT;
}

/* Counts the urgent findings if there are any, and else all but the suspects. */
static void append_counts(GString *text, const GPtrArray *sections)
{
    const LntSection *first = sections->pdata[0];
    bool urgent = is_urgent(lnt_digest_lead(first)->finding.verdict);
    guint counts[LNT_VERDICTS] = {0}, machines = 0;
    for (guint i = 0; i < sections->len; i++) {
        const GArray *entries = ((const LntSection *)sections->pdata[i])->entries;
        bool counted = false;
        for (guint j = 0; j < entries->len; j++) {
            LntVerdict verdict = g_array_index(entries, LntEntry, j).finding.verdict;
            if (urgent ? is_urgent(verdict) : verdict != LNT_VERDICT_SUSPECT) {
                counts[verdict]++;
                counted = true;
            }
        }
        machines += counted;
    }
    g_autofree char *words = lnt_phrase_counts(counts);
    g_string_append_printf(text, "%s on ", words);
    append_machines(text, machines, first->history->machine);
}

/* The worst entry that has this verdict on any machine, or NULL. */
static const LntEntry *worst(const GPtrArray *sections, LntVerdict verdict)
{
    const LntEntry *found = NULL;
    for (guint i = 0; i < sections->len; i++) {
        const GArray *entries = ((const LntSection *)sections->pdata[i])->entries;
        for (guint j = 0; j < entries->len; j++) {
            const LntEntry *entry = &g_array_index(entries, LntEntry, j);
            if (entry->finding.verdict == verdict) {
                found = !found || lnt_entry_compare(entry, found) < 0 ? entry : found;
                break;
            }
        }
    }
    return found;
}

static void append_entry(GString *text, const char *separator, const LntEntry *entry)
{
    g_autofree char *series = lnt_phrase_series(entry);
    g_autofree char *name = shorten(series);
    g_autofree char *change = lnt_phrase_outcome(entry);
    g_string_append_printf(text, "%s%s %s", separator, name, change);
}

static void append_worst(GString *text, const GPtrArray *sections)
{
    const LntEntry *lead = lnt_digest_lead(sections->pdata[0]);
    const LntEntry *regression = worst(sections, LNT_VERDICT_REGRESSED);
    append_entry(text, ": ", lead);
    if (regression && lead->finding.verdict == LNT_VERDICT_FAILED) {
        append_entry(text, ", ", regression);
        return;
    }
    g_autofree char *since = lnt_phrase_revision(lead->since);
    g_autofree char *shown = shorten(since);
    g_string_append_printf(text, "%s%s", *shown ? " at " : "", shown);
}

static char *summarise(const LntDigest *digest, const char *prefix, bool with_worst)
{
    const GPtrArray *sections = digest->report->sections;
    const GArray *silences = digest->silences;
    GString *text = g_string_new(prefix);
    bool found = sections->len > 0 && lnt_digest_lead(sections->pdata[0]);
    if (found)
        append_counts(text, sections);
    if (found && with_worst)
        append_worst(text, sections);
    if (silences->len > 0) {
        g_string_append(text, found ? "; " : "");
        append_machines(text, silences->len, g_array_index(silences, LntSilence, 0).machine);
        g_string_append_printf(text, " %s stopped reporting", silences->len == 1 ? "has" : "have");
    } else if (!found) {
        g_string_append(text, "nothing new on ");
        append_machines(text, sections->len,
                        sections->len ? ((LntSection *)sections->pdata[0])->history->machine : "");
    }
    return g_string_free(text, FALSE);
}

char *lnt_mail_headline(const LntDigest *digest)
{
    return summarise(digest, "", false);
}

char *lnt_mail_subject(const LntDigest *digest)
{
    return summarise(digest, "[lnt-analyze] ", true);
}

static char *describe_gap(gint64 gap)
{
    gint64 hours = (gap + G_TIME_SPAN_HOUR / 2) / G_TIME_SPAN_HOUR;
    gint64 days = (gap + G_TIME_SPAN_DAY / 2) / G_TIME_SPAN_DAY;
    bool in_days = gap >= G_TIME_SPAN_DAY * 3 / 4;
    if ((in_days ? days : hours) == 1)
        return g_strdup(in_days ? "day" : "hour");
    return lnt_phrase_count((size_t)(in_days ? days : hours), "", in_days ? "days" : "hours");
}

char *lnt_mail_silence(const LntSilence *silence)
{
    g_autofree char *revision = lnt_phrase_revision(silence->revision);
    g_autofree char *date = lnt_time_format(silence->last_heard);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Its last run was revision %s", revision);
    if (date)
        g_string_append_printf(text, ", on %.10s", date);
    if (silence->usual_gap) {
        g_autofree char *gap = describe_gap(silence->usual_gap);
        g_string_append_printf(text, "; it usually reports every %s", gap);
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

/* Puts a digest into words: its subject, its text part, and the phrases that the HTML part shares.
 *
 * Gmail cuts a message short above 100 kB. So each part is written with shorter and shorter lists
 * until it fits, with the worst findings first. Counts are always those of the whole digest. */
#include <string.h>

#include "digest/internal.h"
#include "report/phrase.h"
#include "report/text/text.h"

/* Characters of a name in the subject, of which an inbox shows about a hundred. */
enum { SUBJECT_NAME = 48 };

/* Of the parts once they are encoded. That leaves 6 kB for the headers. */
enum { TEXT_BYTES = 28000, HTML_BYTES = 66000 };

enum { MOST_LISTED = 60, MOST_DETAILED = 20, MOST_INCIDENTS = 40, MOST_ROWS = 30, MINOR_ROWS = 5 };

/* A list gets no shorter than this while something else can be given up instead. */
enum { FEW = 3 };

/* Keeps the end of a long name, since tests of one suite share the start. */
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

/* Counts the findings up to the verdict `last`, but not the suspects. */
static void append_counts(GString *text, const LntReport *report, LntVerdict last)
{
    g_autoptr(GHashTable) machines = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        const LntEntry *lead = lnt_digest_lead_of(section);
        if (lead && lead->finding.verdict <= last)
            g_hash_table_add(machines, section->history->machine);
    }
    g_autofree char *words = lnt_phrase_news(report, last);
    g_string_append_printf(text, "%s on ", words);
    append_machines(text, g_hash_table_size(machines),
                    ((const LntSection *)report->sections->pdata[0])->history->machine);
}

/* The worst entry that has this verdict on any machine, or NULL. */
static const LntEntry *worst(const GPtrArray *sections, LntVerdict verdict)
{
    const LntEntry *found = NULL;
    LNT_FOR_EACH_POINTER (const LntSection, section, sections) {
        LNT_FOR_EACH (const LntEntry, entry, section->entries) {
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

static void append_worst(GString *text, const GPtrArray *sections, const LntEntry *lead)
{
    const LntEntry *regression = worst(sections, LNT_VERDICT_REGRESSED);
    append_entry(text, ": ", lead);
    if (regression && lead->finding.verdict == LNT_VERDICT_FAILED) {
        append_entry(text, ", ", regression);
        return;
    }
    g_autofree char *since = lnt_phrase_revision(
        lead->incident->culprit ? lead->incident->culprit->culprit : lead->incident->since);
    g_autofree char *shown = shorten(since);
    g_string_append_printf(text, "%s%s", *shown ? " at " : "", shown);
}

/* A subject names the worst finding, and has no room for good news beside bad. */
static char *summarise(const LntDigest *digest, bool is_subject)
{
    const GPtrArray *sections = digest->report->sections;
    const GArray *stale = digest->stale;
    const LntEntry *lead = lnt_digest_lead(digest);
    bool only_bad = is_subject && lead && lead->finding.verdict <= LNT_VERDICT_ENVIRONMENT;
    GString *text = g_string_new(NULL);
    if (lead)
        append_counts(text, digest->report, only_bad ? LNT_VERDICT_ENVIRONMENT : LNT_VERDICT_NEW);
    if (lead && is_subject)
        append_worst(text, sections, lead);
    if (digest->closed->len > 0 && !only_bad)
        lnt_phrase_append(text, "; ",
                          lnt_phrase_count(digest->closed->len, "earlier finding no longer stands",
                                           "earlier findings no longer stand"));
    if (stale->len > 0) {
        g_string_append(text, text->len ? "; " : "");
        append_machines(text, stale->len, g_array_index(stale, LntStaleMachine, 0).machine);
        g_string_append_printf(text, " %s stopped reporting", stale->len == 1 ? "has" : "have");
    } else if (text->len == 0) {
        g_string_append(text, "nothing new on ");
        append_machines(text, sections->len,
                        sections->len ? ((LntSection *)sections->pdata[0])->history->machine : "");
        lnt_phrase_append(text, ", ", lnt_phrase_detectable(lnt_report_detectable(digest->report)));
    }
    if (!only_bad)
        lnt_phrase_append(text, "; ", lnt_phrase_still_open(digest->report));
    return g_string_free(text, FALSE);
}

char *lnt_digest_headline(const LntDigest *digest)
{
    return summarise(digest, false);
}

char *lnt_digest_subject(const LntDigest *digest)
{
    g_autofree char *summary = summarise(digest, true);
    GString *line = g_string_new("[lnt-analyze] ");
    lnt_escape_terminal(line, summary);
    return g_string_free(line, FALSE);
}

char *lnt_digest_phrase_machine(const LntDigest *digest, const LntSection *section)
{
    for (guint i = 0; section->entries->len == 0 && i < digest->closed->len; i++) {
        if (g_array_index(digest->closed, LntClosedFinding, i).section == section)
            return g_strdup("nothing new that still stands");
    }
    return lnt_phrase_headline(section);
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

char *lnt_digest_phrase_stale(const LntStaleMachine *stale)
{
    g_autofree char *revision = lnt_phrase_revision(stale->revision);
    g_autofree char *date = lnt_time_format(stale->last_heard);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Its last run was revision %s", revision);
    if (date)
        g_string_append_printf(text, ", on %.10s", date);
    if (stale->usual_gap) {
        g_autofree char *gap = describe_gap(stale->usual_gap);
        g_string_append_printf(text, "; it usually reports every %s", gap);
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

char *lnt_digest_phrase_closed(const LntClosedFinding *closed)
{
    const LntEntry *entry = &closed->entry;
    const char *machine = closed->section->history->machine;
    g_autofree char *series = lnt_phrase_series(entry), *range = lnt_phrase_range(entry);
    char *what = entry->finding.verdict == LNT_VERDICT_FAILED
                     ? g_strdup("failed")
                     : lnt_phrase_wrap("regressed by ", lnt_phrase_change(entry), "");
    return LNT_PHRASE_JOIN(" ", g_strdup_printf("%s on %s had", series, machine), what,
                           LNT_PHRASE_JOIN(", fixed at ", g_strconcat("at ", range, NULL),
                                           lnt_phrase_revision(closed->fixed_at)));
}

char *lnt_digest_phrase_report_command(const LntDigest *digest)
{
    return lnt_phrase_command(&digest->origin, "report --all", NULL, NULL, NULL);
}

static void write_more(guint count, guint shown, const char *noun, LntOutput *out)
{
    lnt_output_phrase(out, LNT_STYLE_PLAIN, "", lnt_phrase_rest(count - MIN(count, shown), noun),
                      "");
}

static void write_stale(const GArray *machines, guint most, LntOutput *out)
{
    g_string_append(out->text, machines->len ? "\n" : "");
    for (guint i = 0; i < MIN(most, machines->len); i++) {
        const LntStaleMachine *stale = &g_array_index(machines, LntStaleMachine, i);
        g_autofree char *words = lnt_digest_phrase_stale(stale);
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s has stopped reporting. %s", stale->machine,
                        words);
    }
    write_more(machines->len, most, "machine", out);
}

static void write_closed(const GArray *closed, guint most, LntOutput *out)
{
    g_string_append(out->text, closed->len ? "\n" LNT_CLOSED_HEADING "\n" : "");
    for (guint i = 0; i < MIN(most, closed->len); i++) {
        lnt_output_phrase(out, LNT_STYLE_PLAIN, "  ",
                          lnt_digest_phrase_closed(&g_array_index(closed, LntClosedFinding, i)),
                          "");
    }
    write_more(closed->len, most, "finding", out);
}

static void write_others(const LntDigest *digest, LntDigestLimits limits, LntOutput *out)
{
    const GPtrArray *sections = digest->report->sections;
    guint count = sections->len - limits.detailed;
    g_string_append(out->text, count ? "\n" : "");
    for (guint i = 0; i < MIN(count, limits.listed); i++) {
        const LntSection *section = sections->pdata[limits.detailed + i];
        g_autofree char *title = lnt_phrase_title(section);
        g_autofree char *headline = lnt_digest_phrase_machine(digest, section);
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s: %s", title, headline);
    }
    write_more(count, limits.listed, "machine", out);
}

static void write_text(const LntDigest *digest, LntDigestLimits limits, GString *text)
{
    LntOutput out = {.text = text, .origin = digest->origin};
    g_autofree char *headline = lnt_digest_headline(digest);
    lnt_output_line(&out, LNT_STYLE_PLAIN, "%s", headline);
    write_stale(digest->stale, limits.listed, &out);
    lnt_text_news(digest->report, limits.outline, &out);
    write_closed(digest->closed, limits.closed, &out);
    for (guint i = 0; i < limits.detailed; i++) {
        g_string_append(text, "\n\n");
        lnt_text_section(digest->report->sections->pdata[i], false, &out);
    }
    write_others(digest, limits, &out);
    g_string_append(text, "\nEach finding is mailed once.\n");
    lnt_output_phrase(&out, LNT_STYLE_PLAIN,
                      "All that stand: ", lnt_digest_phrase_report_command(digest), "");
}

/* The machines with news come first, and are detailed. In a digest with no news all are, to show
 * their totals. */
static guint count_detailed(const LntDigest *digest)
{
    const GPtrArray *sections = digest->report->sections;
    guint most = MIN(MOST_DETAILED, sections->len), count = 0;
    while (count < most && lnt_digest_lead_of(sections->pdata[count]))
        count++;
    return lnt_digest_has_news(digest) ? count : most;
}

/* An upper bound on the size of `text` as quoted-printable with CRLF. There, a byte that is not
 * plain ASCII takes three, and a soft line break follows at most every 72 bytes. */
static size_t encoded_size(const GString *text)
{
    enum { LINE = 72, SOFT_BREAK = 3 };
    size_t size = 0;
    for (const char *c = text->str; *c; c++) {
        bool plain = g_ascii_isprint(*c) && *c != '=' && !(*c == ' ' && c[1] == '\n');
        size += plain ? 1 : 3;
    }
    return size + size / LINE * SOFT_BREAK;
}

/* Shortens one list. The row of each incident's largest regression goes only when little else is
 * left. */
static void tighten(LntDigestLimits *limits)
{
    LntOutlineLimits *outline = &limits->outline;
    const struct {
        guint *limit, least;
    } steps[] = {
        {&limits->detailed, FEW}, {&limits->closed, FEW},    {&outline->rows, FEW},
        {&limits->detailed, 0},   {&outline->minor_rows, 1}, {&limits->listed, FEW},
        {&outline->rows, 0},      {&outline->incidents, 1},  {&limits->closed, 0},
        {&limits->listed, 0},     {&outline->incidents, 0},
    };
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(steps) && *steps[i].limit <= steps[i].least)
        i++;
    *steps[i].limit = MAX(*steps[i].limit * 3 / 4, steps[i].least);
}

/* A part that lists nothing has only a headline, whose names are shortened, and so it fits. */
static char *fit(const LntDigest *digest, size_t most_bytes,
                 void (*write)(const LntDigest *, LntDigestLimits, GString *))
{
    LntDigestLimits limits = {.listed = MOST_LISTED,
                              .detailed = count_detailed(digest),
                              .outline = {MOST_INCIDENTS, MOST_ROWS, MINOR_ROWS, 0},
                              .closed = MIN(LNT_MOST_CLOSED, digest->closed->len)};
    for (GString *part = g_string_new(NULL);; tighten(&limits)) {
        write(digest, limits, g_string_truncate(part, 0));
        if (encoded_size(part) <= most_bytes || limits.outline.incidents == 0)
            return g_string_free(part, FALSE);
    }
}

char *lnt_digest_text(const LntDigest *digest)
{
    return fit(digest, TEXT_BYTES, write_text);
}

char *lnt_digest_html(const LntDigest *digest)
{
    return fit(digest, HTML_BYTES, lnt_digest_write_html);
}

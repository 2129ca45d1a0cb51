/* One run's findings for the terminal. Each takes two lines, so that a long name never pushes its
 * figures off the screen. */
#include <string.h>

#include "report/phrase.h"
#include "report/spark.h"
#include "report/text/text.h"

/* How many are listed without --all. */
enum { SHOWN_URGENT = 10, SHOWN_OTHER = 5 };

static void write_details(const LntSection *section, const LntEntry *entry, LntOutput *out)
{
    const LntFigures *figures = &entry->finding.figures;
    g_autofree char *spark = lnt_spark_text(section, entry, LNT_SPARK_RUNS);
    g_autofree char *interval = lnt_phrase_interval(entry);
    g_autofree char *levels =
        lnt_phrase_levels(figures->before, figures->after, entry->traits.unit);
    g_autofree char *range = lnt_phrase_range(entry);
    /* Else a finding would puzzle on a night when no binary changed. */
    guint runs = entry->finding.raised - entry->finding.since + 1;
    g_autofree char *held = runs > 1 ? g_strdup_printf("for %u runs", runs) : g_strdup("");
    const char *const parts[] = {spark, interval, levels, range, lnt_phrase_binary(entry), held};
    g_string_append(out->text, "         ");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append(out->text, *parts[i] ? "  " : "");
        lnt_output_put(out, i == 0 ? LNT_STYLE_PLAIN : LNT_STYLE_FAINT, parts[i]);
    }
    g_string_append_c(out->text, '\n');
}

static void write_entry(const LntSection *section, const LntEntry *entry, bool brief,
                        LntOutput *out)
{
    LntVerdict verdict = entry->finding.verdict;
    bool moved = lnt_verdict_is_of_values(verdict);
    g_autofree char *change =
        moved ? lnt_phrase_change(entry) : g_strdup(lnt_verdict_name(verdict));
    g_autofree char *lead = g_strdup_printf("%9s  ", change);
    g_autofree char *name = lnt_phrase_series(entry);
    g_autoptr(GString) remarks =
        g_string_new(brief && verdict == LNT_VERDICT_SUSPECT ? "suspect" : "");
    g_autofree char *said = lnt_phrase_remarks(entry);
    g_string_append_printf(remarks, "%s%s", remarks->len && *said ? "; " : "", said);
    g_autofree char *range = lnt_phrase_range(entry);
    lnt_output_put(out, lnt_text_style(verdict), lead);
    lnt_output_put(out, LNT_STYLE_PLAIN, name);
    if (brief || !moved) {
        g_string_append(out->text, "  ");
        lnt_output_put(out, LNT_STYLE_FAINT, range);
    }
    lnt_output_line(out, LNT_STYLE_FAINT, remarks->len ? "  (%s)" : "%s", remarks->str);
    if (moved && !brief)
        write_details(section, entry, out);
}

static void write_rest(guint count, const char *of, LntOutput *out)
{
    g_autofree char *more = lnt_phrase_count(count, "more", "more");
    if (count > 0)
        lnt_output_line(out, LNT_STYLE_FAINT, "           and %s%s (--all lists them)", more, of);
}

/* Writes up to `most` members of the group at `start`, and returns how many. */
static guint write_group(const LntSection *section, guint start, guint size, guint most,
                         LntOutput *out)
{
    const LntEntry *entries = &g_array_index(section->entries, LntEntry, start);
    g_autofree char *heading = lnt_phrase_group(entries, size);
    g_autoptr(GString) body = g_string_new(NULL);
    LntOutput inner = *out;
    inner.text = body;
    for (guint i = 0; i < MIN(size, most); i++)
        write_entry(section, &entries[i], false, &inner);
    write_rest(size - MIN(size, most), " of this group", &inner);

    lnt_output_line(out, LNT_STYLE_FAINT, "┌ %s", heading);
    g_auto(GStrv) lines = g_strsplit(body->str, "\n", -1);
    for (char **line = lines; line[1]; line++) {
        /* The bracket takes the place of the line's first space, which may follow a colour. */
        char *space = strchr(*line, ' ');
        lnt_output_put(out, LNT_STYLE_FAINT, line[2] ? "│" : "└");
        g_string_append_len(out->text, *line, space - *line);
        g_string_append_printf(out->text, "%s\n", space + 1);
    }
    return MIN(size, most);
}

static void write_heading(const char *heading, LntOutput *out)
{
    g_string_append_c(out->text, '\n');
    lnt_output_line(out, LNT_STYLE_STRONG, "%s", heading);
}

/* The entries from `start` up to `end`, which share a verdict. */
static void write_verdict(const LntReport *report, const LntSection *section, guint start,
                          guint end, LntOutput *out)
{
    LntVerdict verdict = g_array_index(section->entries, LntEntry, start).finding.verdict;
    guint most = verdict <= LNT_VERDICT_REGRESSED ? SHOWN_URGENT : SHOWN_OTHER;
    write_heading(lnt_phrase_heading(verdict), out);
    for (guint shown = 0; start < end && (report->all || shown < most);) {
        guint size = lnt_entries_group_size(section->entries, start);
        if (size == 1) {
            write_entry(section, &g_array_index(section->entries, LntEntry, start), false, out);
            shown++;
        } else {
            guint share =
                report->all ? size : lnt_group_share(size, end - start - size, most - shown);
            shown += write_group(section, start, size, share, out);
        }
        start += size;
    }
    write_rest(end - start, "", out);
    if (verdict == LNT_VERDICT_SUSPECT)
        lnt_output_line(out, LNT_STYLE_FAINT,
                        "           the next runs will tell, or 'lnt-analyze rerun' now");
}

static void write_brief_list(const LntReport *report, const LntSection *section,
                             const char *heading, const GArray *entries, guint older,
                             LntOutput *out)
{
    guint shown[LNT_VERDICTS] = {0}, listed = 0;
    for (guint i = 0; i < entries->len; i++) {
        const LntEntry *entry = &g_array_index(entries, LntEntry, i);
        LntVerdict verdict = entry->finding.verdict;
        /* A suspect is news once. */
        if (!report->all && (verdict == LNT_VERDICT_SUSPECT || shown[verdict]++ >= SHOWN_OTHER))
            continue;
        if (listed++ == 0)
            write_heading(heading, out);
        write_entry(section, entry, true, out);
    }
    if (listed > 0)
        write_rest(entries->len + older - listed, "", out);
}

void lnt_text_findings(const LntReport *report, const LntSection *section, LntOutput *out)
{
    guint start = 0;
    for (int verdict = 0; verdict < LNT_VERDICTS; verdict++) {
        guint count = lnt_entries_count(section->entries, (LntVerdict)verdict);
        if (count > 0)
            write_verdict(report, section, start, start + count, out);
        start += count;
    }
    write_brief_list(report, section, "Still open", section->open, section->n_older, out);
    write_brief_list(report, section, "Accepted or muted", section->triaged, 0, out);
}

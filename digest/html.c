/* The HTML part of the digest: a column of cards, which fills assets/mail.html. */
#include <string.h>

#include "digest/markup.h"
#include "engine/gate.h"
#include "report/phrase.h"

extern const char lnt_asset_mail_html[];
#define CARDS "{cards}\n"

enum { MOST_TOTALS = 10 };

static const char *colour_of(LntVerdict verdict)
{
    return lnt_mail_colour(lnt_verdict_style(verdict));
}

static void begin_card(GString *out, const char *background, const char *border)
{
    lnt_mail_put(out,
                 "<tr><td bgcolor=\"$\" style=\"padding:14px 18px;border:1px solid $;"
                 "border-radius:8px\">\n",
                 background, border);
}

static void begin_plain_card(GString *out)
{
    begin_card(out, "#ffffff", "#dde2e7");
}

static void end_card(GString *out)
{
    g_string_append(out, "</td></tr>\n<tr><td height=\"10\" style=\"font-size:0\"></td></tr>\n");
}

/* Green says that all is well, so it takes more than good news. */
static LntStyle style_of_banner(const LntDigest *digest)
{
    const LntEntry *lead = lnt_digest_lead(digest);
    LntStyle style = lnt_verdict_style(lead ? lead->finding.verdict : LNT_VERDICT_IMPROVED);
    bool has_trouble = digest->stale->len > 0 || lnt_gate_report(digest->report) != LNT_ANSWER_PASS;
    LNT_FOR_EACH_POINTER (const LntSection, section, digest->report->sections)
        has_trouble |= section->open->len > 0;
    return has_trouble && style != LNT_STYLE_BAD ? LNT_STYLE_DOUBT : style;
}

static void write_banner(const LntDigest *digest, GString *out)
{
    const char *colour = lnt_mail_colour(style_of_banner(digest));
    g_autofree char *headline = lnt_digest_headline(digest);
    /* Only the first clause is large, or the banner would fill a phone's screen. */
    g_auto(GStrv) clauses = g_strsplit(headline, "; ", 2);
    begin_card(out, colour, colour);
    lnt_mail_put(out,
                 "<div style=\"color:#ffffff;font-size:18px;line-height:1.3\"><b>$</b></div>\n",
                 clauses[0]);
    lnt_mail_put(out, clauses[1] ? "<div style=\"color:#ffffff\">$</div>\n" : "", clauses[1]);
    end_card(out);
}

static void write_more(guint count, guint shown, const char *noun, GString *out)
{
    g_autofree char *more = lnt_phrase_rest(count - MIN(count, shown), noun);
    if (more)
        lnt_mail_put(out, "<div style=\"" SMALL "\">$</div>\n", more);
}

static void write_stale(const GArray *machines, guint most, GString *out)
{
    if (machines->len == 0)
        return;
    begin_card(out, "#fff8e1", "#e8cf8a");
    for (guint i = 0; i < MIN(most, machines->len); i++) {
        const LntStaleMachine *stale = &g_array_index(machines, LntStaleMachine, i);
        g_autofree char *words = lnt_digest_phrase_stale(stale);
        lnt_mail_put(out, "<div><b>$ has stopped reporting.</b> $</div>\n", stale->machine, words);
    }
    write_more(machines->len, most, "machine", out);
    end_card(out);
}

static void write_findings(const LntDigest *digest, LntVerdict heading, LntOutlineLimits limits,
                           GString *out)
{
    g_auto(LntOutline) outline = lnt_outline(digest->report, LNT_LISTED_NEW, heading, limits);
    if (outline.excerpts->len + outline.rest == 0)
        return;
    begin_plain_card(out);
    lnt_mail_put(out,
                 "<div style=\"padding-bottom:5px\"><b style=\"color:$;font-size:17px\">$</b>"
                 "<span style=\"" SMALL "\">$</span></div>\n",
                 colour_of(heading), lnt_phrase_heading(heading),
                 heading == LNT_VERDICT_SUSPECT ? " may be noise; more samples will tell" : "");
    lnt_mail_write_outline(digest, &outline, out);
    end_card(out);
}

static void write_total(const LntRunTotal *total, GString *out)
{
    const LntTotal *figures = &total->figures;
    g_autofree char *mean = lnt_phrase_percent(total->change);
    g_autofree char *sum =
        lnt_phrase_levels(figures->sum_before, figures->sum_after, total->traits.unit);
    g_autofree char *tests = lnt_phrase_count(figures->n_tests, "test", "tests");
    LntVerdict tone = total->size != LNT_MOVE_NOTABLE ? LNT_VERDICT_UNCHANGED
                      : (total->change > 0) == total->traits.higher_is_better
                          ? LNT_VERDICT_IMPROVED
                          : LNT_VERDICT_REGRESSED;
    lnt_mail_put(out,
                 "<tr><td style=\"" CELL "\">$ <span style=\"" SMALL "\">$$$</span></td>"
                 "<td align=\"right\" nowrap style=\"" CELL
                 ";padding-left:8px;color:$\">$</td></tr>\n",
                 total->metric, tests, *sum ? ", sum " : "", sum, colour_of(tone), mean);
}

static void write_totals(const LntSection *section, guint most, GString *out)
{
    if (section->totals->len == 0)
        return;
    g_autofree char *against = lnt_phrase_against(section);
    lnt_mail_put(out,
                 TABLE
                 " style=\"table-layout:fixed\"><tr><td style=\"padding:16px 0 "
                 "5px;font-size:13px\"><b>Totals</b>"
                 "$</td><td width=\"64\" align=\"right\" nowrap style=\"padding:16px 0 5px;" SMALL
                 "\">$</td></tr>\n",
                 against, *against ? "geomean" : "");
    for (guint i = 0; i < MIN(most, section->totals->len); i++)
        write_total(&g_array_index(section->totals, LntRunTotal, i), out);
    g_string_append(out, "</table>\n");
    write_more(section->totals->len, most, "metric", out);
}

static void write_machine(const LntSection *section, GString *out)
{
    g_autofree char *title = lnt_phrase_title(section);
    g_autofree char *headline = lnt_phrase_headline(section);
    g_autofree char *coverage = lnt_phrase_coverage(&section->coverage);
    begin_plain_card(out);
    lnt_mail_put(out, "<div style=\"font-size:15px\"><b>^</b></div><div>$</div>\n", title,
                 headline);
    g_autoptr(GPtrArray) doubts = lnt_phrase_doubts(section);
    LNT_FOR_EACH_POINTER (const char, doubt, doubts)
        lnt_mail_put(out, "<div>$</div>\n", doubt);
    write_totals(section, MOST_TOTALS, out);
    lnt_mail_put(out, "<div style=\"margin-top:10px;" SMALL "\">$.", coverage);
    g_autoptr(GPtrArray) notes = lnt_phrase_notes(section);
    LNT_FOR_EACH_POINTER (const char, note, notes)
        lnt_mail_put(out, " $", note);
    g_string_append(out, "</div>\n");
    end_card(out);
}

static void write_closed(const GArray *closed, guint most, GString *out)
{
    if (closed->len == 0)
        return;
    begin_plain_card(out);
    lnt_mail_put(out, "<div><b>" LNT_CLOSED_HEADING "</b></div>\n");
    for (guint i = 0; i < MIN(most, closed->len); i++) {
        g_autofree char *words =
            lnt_digest_phrase_closed(&g_array_index(closed, LntClosedFinding, i));
        lnt_mail_put(out, "<div style=\"color:" FAINT "\">^</div>\n", words);
    }
    write_more(closed->len, most, "finding", out);
    end_card(out);
}

static void write_others(const LntDigest *digest, LntDigestLimits limits, GString *out)
{
    const GPtrArray *sections = digest->report->sections;
    guint count = sections->len - limits.detailed;
    if (count == 0)
        return;
    begin_plain_card(out);
    for (guint i = 0; i < MIN(count, limits.listed); i++) {
        const LntSection *section = sections->pdata[limits.detailed + i];
        const LntEntry *lead = lnt_digest_lead_of(section);
        g_autofree char *title = lnt_phrase_title(section);
        g_autofree char *headline = lnt_digest_phrase_machine(digest, section);
        lnt_mail_put(out, "<div><b>$</b>: <font color=\"$\">$</font></div>\n", title,
                     lead ? colour_of(lead->finding.verdict) : FAINT, headline);
    }
    write_more(count, limits.listed, "machine", out);
    end_card(out);
}

void lnt_digest_write_html(const LntDigest *digest, LntDigestLimits limits, GString *out)
{
    const char *cards = strstr(lnt_asset_mail_html, CARDS);
    g_string_append_len(out, lnt_asset_mail_html, cards - lnt_asset_mail_html);
    write_banner(digest, out);
    write_stale(digest->stale, limits.listed, out);
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++)
        write_findings(digest, heading, limits.outline, out);
    write_closed(digest->closed, limits.closed, out);
    for (guint i = 0; i < limits.detailed; i++)
        write_machine(digest->report->sections->pdata[i], out);
    write_others(digest, limits, out);
    g_autofree char *command = lnt_digest_phrase_report_command(digest);
    g_string_append(out, "<tr><td style=\"padding:0 18px\">");
    lnt_mail_write_command("All that stand", command, out);
    g_string_append(out, "</td></tr>\n");
    g_string_append(out, cards + strlen(CARDS));
}

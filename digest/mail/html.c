/* The HTML part of a mail: a column of cards. */
#include <math.h>
#include <string.h>

#include "digest/mail/findings.h"
#include "digest/mail/parts.h"
#include "report/phrase.h"

extern const char lnt_asset_mail_html[];
#define CARDS "{cards}\n"

#define TABLE "<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\">"
#define CELL "padding:5px 0;" LNT_MAIL_RULE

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

static void write_banner(const LntDigest *digest, GString *out)
{
    const GPtrArray *sections = digest->report->sections;
    const LntEntry *lead = sections->len ? lnt_digest_lead(sections->pdata[0]) : NULL;
    LntVerdict tone = lead ? lead->finding.verdict : LNT_VERDICT_IMPROVED;
    const char *colour =
        lnt_mail_colour(digest->silences->len ? MIN(tone, LNT_VERDICT_SUSPECT) : tone);
    g_autofree char *headline = lnt_mail_headline(digest);
    begin_card(out, colour, colour);
    lnt_mail_put(out, "<div style=\"color:#ffffff;font-size:20px;line-height:1.3\"><b>$</b></div>",
                 headline);
    end_card(out);
}

static void write_more(guint count, guint shown, const char *noun, GString *out)
{
    g_autofree char *more = lnt_phrase_rest(count - MIN(count, shown), noun);
    if (more)
        lnt_mail_put(out, "<div style=\"" LNT_MAIL_SMALL "\">$</div>\n", more);
}

static void write_silences(const GArray *silences, guint most, GString *out)
{
    if (silences->len == 0)
        return;
    begin_card(out, "#fff8e1", "#e8cf8a");
    for (guint i = 0; i < MIN(most, silences->len); i++) {
        const LntSilence *silence = &g_array_index(silences, LntSilence, i);
        g_autofree char *words = lnt_mail_silence(silence);
        lnt_mail_put(out, "<div><b>$ has stopped reporting.</b> $</div>\n", silence->machine,
                     words);
    }
    write_more(silences->len, most, "machine", out);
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
                 "<tr><td style=\"" CELL "\">$ <span style=\"" LNT_MAIL_SMALL "\">$$$</span></td>"
                 "<td align=\"right\" nowrap style=\"" CELL
                 ";padding-left:8px;color:$\">$</td></tr>\n",
                 total->metric, tests, *sum ? ", sum " : "", sum, lnt_mail_colour(tone), mean);
}

static void write_totals(const LntSection *section, guint most, GString *out)
{
    if (section->totals->len == 0)
        return;
    g_autofree char *against = lnt_phrase_against(section);
    lnt_mail_put(out,
                 TABLE "<tr><td style=\"padding:16px 0 5px;font-size:13px\"><b>Totals</b>"
                       "$</td><td align=\"right\" nowrap style=\"padding:16px 0 5px;" LNT_MAIL_SMALL
                       "\">$</td></tr>\n",
                 against, *against ? "geomean" : "");
    for (guint i = 0; i < MIN(most, section->totals->len); i++)
        write_total(&g_array_index(section->totals, LntRunTotal, i), out);
    g_string_append(out, "</table>\n");
    write_more(section->totals->len, most, "metric", out);
}

static void write_machine(const LntReport *report, const LntSection *section, guint rows,
                          GString *out)
{
    g_autofree char *title = lnt_phrase_title(section);
    g_autofree char *headline = lnt_phrase_headline(section);
    g_autofree char *coverage = lnt_phrase_coverage(&section->coverage);
    begin_plain_card(out);
    lnt_mail_put(out, "<div style=\"font-size:17px\"><b>$</b></div><div>$</div>\n", title,
                 headline);
    lnt_mail_write_findings(report->settings, section, rows, out);
    write_totals(section, rows, out);
    lnt_mail_put(out, "<div style=\"margin-top:10px;" LNT_MAIL_SMALL "\">$.", coverage);
    g_auto(GStrv) notes = lnt_phrase_notes(section);
    for (char **note = notes; *note; note++)
        lnt_mail_put(out, " $", *note);
    g_string_append(out, "</div>\n");
    end_card(out);
}

static void write_others(const LntReport *report, LntMailLimits limits, GString *out)
{
    guint count = report->sections->len - limits.detailed;
    if (count == 0)
        return;
    begin_plain_card(out);
    for (guint i = 0; i < MIN(count, limits.listed); i++) {
        const LntSection *section = report->sections->pdata[limits.detailed + i];
        const LntEntry *lead = lnt_digest_lead(section);
        g_autofree char *title = lnt_phrase_title(section);
        g_autofree char *headline = lnt_phrase_headline(section);
        lnt_mail_put(out, "<div><b>$</b>: <font color=\"$\">$</font></div>\n", title,
                     lead ? lnt_mail_colour(lead->finding.verdict) : LNT_MAIL_FAINT, headline);
    }
    write_more(count, limits.listed, "machine", out);
    end_card(out);
}

void lnt_mail_write_html(const LntDigest *digest, LntMailLimits limits, GString *out)
{
    const char *cards = strstr(lnt_asset_mail_html, CARDS);
    g_string_append_len(out, lnt_asset_mail_html, cards - lnt_asset_mail_html);
    write_banner(digest, out);
    write_silences(digest->silences, limits.listed, out);
    for (guint i = 0; i < limits.detailed; i++)
        write_machine(digest->report, digest->report->sections->pdata[i], limits.rows, out);
    write_others(digest->report, limits, out);
    g_string_append(out, cards + strlen(CARDS));
}

/* The text part of a mail: the terminal's report on each machine that has news. */
#include "digest/mail/parts.h"
#include "report/phrase.h"
#include "report/report.h"

static void write_more(guint count, guint shown, LntOutput *out)
{
    g_autofree char *more = lnt_phrase_rest(count - MIN(count, shown), "machine");
    if (more)
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s", more);
}

static void write_silences(const GArray *silences, guint most, LntOutput *out)
{
    g_string_append(out->text, silences->len ? "\n" : "");
    for (guint i = 0; i < MIN(most, silences->len); i++) {
        const LntSilence *silence = &g_array_index(silences, LntSilence, i);
        g_autofree char *words = lnt_mail_silence(silence);
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s has stopped reporting. %s", silence->machine,
                        words);
    }
    write_more(silences->len, most, out);
}

static void write_detailed(const LntReport *report, guint count, LntOutput *out)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(sections, report->sections->pdata[i]);
    LntReport first = *report;
    first.sections = sections;
    g_string_append(out->text, count ? "\n" : "");
    lnt_write_text(&first, out);
}

static void write_others(const LntReport *report, LntMailLimits limits, LntOutput *out)
{
    guint count = report->sections->len - limits.detailed;
    g_string_append(out->text, count ? "\n" : "");
    for (guint i = 0; i < MIN(count, limits.listed); i++) {
        const LntSection *section = report->sections->pdata[limits.detailed + i];
        g_autofree char *title = lnt_phrase_title(section);
        g_autofree char *headline = lnt_phrase_headline(section);
        lnt_output_line(out, LNT_STYLE_PLAIN, "%s: %s", title, headline);
    }
    write_more(count, limits.listed, out);
}

void lnt_mail_write_text(const LntDigest *digest, LntMailLimits limits, GString *text)
{
    LntOutput out = {.text = text};
    g_autofree char *headline = lnt_mail_headline(digest);
    lnt_output_line(&out, LNT_STYLE_PLAIN, "%s", headline);
    write_silences(digest->silences, limits.listed, &out);
    write_detailed(digest->report, limits.detailed, &out);
    write_others(digest->report, limits, &out);
    g_string_append(text, "\nEach finding is mailed once. 'lnt-analyze report --all' lists all "
                          "that stand.\n");
}

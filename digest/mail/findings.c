#include "digest/mail/findings.h"

#include "report/escape.h"
#include "report/outline.h"
#include "report/phrase.h"
#include "report/text/plot.h"

enum {
    LONGEST_TEXT = 300, /* characters; one huge name must not crowd out the other findings */
    COLUMNS = 3,
};

/* Two shades, between which a sparkline alternates when the binary changes. */
typedef const char *const Shades[2];
static Shades BAD = {"#c62828", "#e98b8b"}, GOOD = {"#17754a", "#7cc3a0"},
              DOUBT = {"#9a6700", "#dcb557"}, PLAIN = {LNT_MAIL_FAINT, LNT_MAIL_FAINT},
              BEFORE = {"#8c959f", "#c5ccd3"};

static Shades *shades_of(LntVerdict verdict)
{
    static Shades *const by_style[] = {
        [LNT_STYLE_PLAIN] = &PLAIN, [LNT_STYLE_STRONG] = &PLAIN, [LNT_STYLE_FAINT] = &PLAIN,
        [LNT_STYLE_BAD] = &BAD,     [LNT_STYLE_GOOD] = &GOOD,    [LNT_STYLE_DOUBT] = &DOUBT};
    return by_style[lnt_verdict_style(verdict)];
}

const char *lnt_mail_colour(LntVerdict verdict)
{
    return (*shades_of(verdict))[0];
}

/* `text` with its middle left out if it is too long. */
static char *clip(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= LONGEST_TEXT)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(valid, 0, LONGEST_TEXT / 2);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(valid, length - LONGEST_TEXT / 2),
                       NULL);
}

void lnt_mail_put(GString *out, const char *markup, ...)
{
    va_list strings;
    va_start(strings, markup);
    for (const char *c = markup; *c; c++) {
        g_autofree char *text = *c == '$' ? clip(va_arg(strings, const char *)) : NULL;
        if (text)
            lnt_escape_html(out, text);
        else
            g_string_append_c(out, *c);
    }
    va_end(strings);
}

/* A cell of block characters, since mail has no SVG, and Outlook gives table cells no reliable
 * height. */
static void write_spark(const LntSection *section, const LntEntry *entry, GString *out)
{
    g_autoptr(LntSeriesView) view =
        entry->finding.test == LNT_NO_ID
            ? NULL
            : lnt_series_view_new(section, entry->finding.series, LNT_SPARK_RUNS);
    g_autofree char *blocks = lnt_spark_text(section, entry);
    g_string_append(out, "<td colspan=\"2\" align=\"right\" valign=\"top\" nowrap "
                         "style=\"font:12px/18px Menlo,Consolas,monospace\">");
    const char *block = blocks, *colour = NULL;
    guint binary = 0;
    bool shade = false;
    for (guint i = 0; *block; i++, block = g_utf8_next_char(block)) {
        if (*block == ' ') {
            g_string_append(out, "&nbsp;");
            continue;
        }
        LntPosition position = section->last + 1 - MIN(section->window->len, LNT_SPARK_RUNS) + i;
        guint previous = binary;
        binary = view ? view->points[i].binary : 0;
        bool rebuilt = previous && binary && binary != previous;
        shade = position != entry->finding.since && shade != rebuilt;
        const char *wanted =
            (position < entry->finding.since ? BEFORE : *shades_of(entry->finding.verdict))[shade];
        if (wanted != colour)
            g_string_append_printf(out, "%s<font color=\"%s\">", colour ? "</font>" : "", wanted);
        colour = wanted;
        g_string_append_unichar(out, g_utf8_get_char(block));
    }
    g_string_append(out, colour ? "</font></td>" : "</td>");
}

static void write_range(const LntSettings *settings, const LntEntry *entry, GString *out)
{
    g_autofree char *range = lnt_phrase_range(entry);
    g_autofree char *url = lnt_phrase_commits_url(settings, entry->last_good, entry->since);
    if (!url) {
        lnt_mail_put(out, "$", range);
        return;
    }
    g_string_append(out, "<a href=\"");
    lnt_escape_html(out, url);
    lnt_mail_put(out, "\" style=\"color:#0969da\">$</a>", range);
}

static void write_details(const LntSettings *settings, const LntEntry *entry, GString *out)
{
    g_autofree char *levels = lnt_phrase_medians(entry);
    g_autofree char *interval = lnt_phrase_interval(entry), *remarks = lnt_phrase_remarks(entry);
    if (lnt_verdict_is_of_values(entry->finding.verdict) && *levels)
        lnt_mail_put(out, *interval ? "$ ($) · " : "$ · ", levels, interval);
    write_range(settings, entry, out);
    const char *const notes[] = {lnt_phrase_binary(entry), remarks};
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        lnt_mail_put(out, *notes[i] ? " · $" : "", notes[i]);
}

typedef struct {
    const LntSettings *settings;
    const LntSection *section;
    GString *out;
} List;

/* Opens a row and its first cell. The members of a group are set in, behind a bar. */
static void begin_row(const List *list, int columns, const char *style, bool grouped)
{
    g_string_append_printf(list->out, "<tr><td colspan=\"%d\" style=\"%s%s\">", columns, style,
                           grouped ? ";padding-left:10px;border-left:3px solid #d1d9e0" : "");
}

/* Two rows that share the middle column, so that on a phone the name is not squeezed by the
 * sparkline: the name and the change, then the details and the sparkline. */
static void write_entry(const List *list, const LntEntry *entry, bool grouped)
{
    LntVerdict verdict = entry->finding.verdict;
    bool moved = lnt_verdict_is_of_values(verdict);
    g_autofree char *name = lnt_phrase_series(entry);
    g_autofree char *change = lnt_phrase_outcome(entry);
    begin_row(list, 2, LNT_MAIL_RULE ";padding-top:7px", grouped);
    lnt_mail_put(list->out,
                 "$</td><td align=\"right\" valign=\"top\" nowrap style=\"" LNT_MAIL_RULE
                 ";padding-top:6px;color:$;font-size:$\"><b>$</b></td></tr>\n",
                 name, lnt_mail_colour(verdict), moved ? "15px" : "13px", change);
    begin_row(list, moved ? 1 : COLUMNS, LNT_MAIL_SMALL ";padding:1px 8px 7px 0", grouped);
    write_details(list->settings, entry, list->out);
    g_string_append(list->out, "</td>");
    if (moved)
        write_spark(list->section, entry, list->out);
    g_string_append(list->out, "</tr>\n");
}

static void begin_note(const List *list, bool grouped)
{
    begin_row(list, COLUMNS, LNT_MAIL_RULE ";" LNT_MAIL_SMALL ";padding:6px 0", grouped);
}

static void write_rest(const List *list, guint count, bool grouped)
{
    g_autofree char *rest = lnt_phrase_rest(count, NULL);
    if (!rest)
        return;
    begin_note(list, grouped);
    lnt_mail_put(list->out, "$$</td></tr>\n", rest, grouped ? " of this group" : "");
}

static void write_group(const List *list, const LntGroup *group)
{
    if (group->size > 1) {
        g_autofree char *heading = lnt_phrase_group(group->entries, group->size);
        begin_note(list, true);
        lnt_mail_put(list->out, "<b>$</b></td></tr>\n", heading);
    }
    for (guint i = 0; i < group->shown; i++)
        write_entry(list, &group->entries[i], group->size > 1);
    write_rest(list, group->size - group->shown, true);
}

static void write_verdict(const List *list, LntVerdict verdict, guint rows)
{
    g_auto(LntOutline) outline = lnt_outline(list->section->entries, verdict, rows);
    if (outline.count == 0)
        return;
    g_autofree char *count = lnt_phrase_count(outline.count, "", "");
    lnt_mail_put(list->out,
                 "<tr><td colspan=\"3\" style=\"padding:16px 0 5px;font-size:13px\">"
                 "<b style=\"color:$\">$</b> &nbsp;$<font color=\"" LNT_MAIL_FAINT "\">$</font>"
                 "</td></tr>\n",
                 lnt_mail_colour(verdict), lnt_phrase_heading(verdict), count,
                 verdict == LNT_VERDICT_SUSPECT ? "· may be noise; more samples will tell" : "");
    for (guint i = 0; i < outline.groups->len; i++)
        write_group(list, &g_array_index(outline.groups, LntGroup, i));
    write_rest(list, outline.rest, false);
}

void lnt_mail_write_findings(const LntSettings *settings, const LntSection *section, guint rows,
                             GString *out)
{
    List list = {settings, section, out};
    g_string_append(out, "<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" "
                         "cellspacing=\"0\" style=\"table-layout:fixed\">\n"
                         "<tr><td></td><td width=\"52\"></td><td width=\"68\"></td></tr>\n");
    for (LntVerdict verdict = 0; verdict < LNT_VERDICTS; verdict++)
        write_verdict(&list, verdict, rows);
    g_string_append(out, "</table>\n");
}

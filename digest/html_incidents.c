/* The incidents in the HTML part of the digest. */
#include "digest/markup.h"

#include "report/phrase.h"
#include "report/text/text.h"

enum { COLUMNS = 3 };

/* Two shades, between which a sparkline alternates when the binary changes. */
typedef const char *const Shades[2];
static Shades BAD = {"#c62828", "#e98b8b"}, GOOD = {"#17754a", "#7cc3a0"},
              DOUBT = {"#9a6700", "#dcb557"}, PLAIN = {FAINT, FAINT},
              BEFORE = {"#8c959f", "#c5ccd3"};

static Shades *shades_of(LntStyle style)
{
    static Shades *const by_style[] = {
        [LNT_STYLE_PLAIN] = &PLAIN, [LNT_STYLE_STRONG] = &PLAIN, [LNT_STYLE_FAINT] = &PLAIN,
        [LNT_STYLE_BAD] = &BAD,     [LNT_STYLE_GOOD] = &GOOD,    [LNT_STYLE_DOUBT] = &DOUBT};
    return by_style[style];
}

const char *lnt_mail_colour(LntStyle style)
{
    return (*shades_of(style))[0];
}

/* The sparkline is drawn with block characters, since mail programs show no SVG, and Outlook gives
 * table cells no reliable height. */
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
        const char *wanted = (position < entry->finding.since
                                  ? BEFORE
                                  : *shades_of(lnt_verdict_style(entry->finding.verdict)))[shade];
        if (wanted != colour)
            g_string_append_printf(out, "%s<font color=\"%s\">", colour ? "</font>" : "", wanted);
        colour = wanted;
        g_string_append_unichar(out, g_utf8_get_char(block));
    }
    g_string_append(out, colour ? "</font></td>" : "</td>");
}

static void write_range(const LntSettings *settings, const char *last_good, const char *since,
                        GString *out)
{
    g_autofree char *range =
        LNT_PHRASE_JOIN("..", lnt_phrase_revision(last_good), lnt_phrase_revision(since));
    g_autofree char *url = lnt_phrase_commits_url(settings, last_good, since);
    if (!url) {
        lnt_mail_put(out, "$", range);
        return;
    }
    g_string_append(out, "<a href=\"");
    lnt_escape_html(out, url);
    lnt_mail_put(out, "\" style=\"color:#0969da\">$</a>", range);
}

static void write_details(const LntExcerpt *excerpt, const LntMember *member, GString *out)
{
    const LntEntry *entry = member->entry;
    g_autofree char *levels = lnt_phrase_medians(entry), *interval = lnt_phrase_interval(entry);
    g_autofree char *remarks = lnt_excerpt_remarks(excerpt, member, "");
    g_autofree char *id = lnt_entry_id(entry);
    gsize start = out->len;
    if (lnt_verdict_is_of_values(entry->finding.verdict) && *levels)
        lnt_mail_put(out, *interval ? "$ ($)" : "$", levels, interval);
    const LntIncident *incident = excerpt->incident;
    bool title_has_range = excerpt->has_frame && g_strcmp0(entry->since, incident->since) == 0 &&
                           g_strcmp0(entry->last_good, incident->last_good) == 0;
    if (!title_has_range) {
        g_string_append(out, out->len > start ? " · " : "");
        write_range(member->section->report->settings, entry->last_good, entry->since, out);
    }
    const char *const notes[] = {lnt_phrase_binary(entry), remarks,
                                 entry->finding.verdict == LNT_VERDICT_REGRESSED ? id : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        lnt_mail_put(out, *notes[i] ? "$$" : "", out->len > start ? " · " : "", notes[i]);
}

static void begin_row(GString *out, int columns, const char *style)
{
    g_string_append_printf(out, "<tr><td colspan=\"%d\" style=\"%s\">", columns, style);
}

/* A finding takes two rows: the name and the change, then the details and the sparkline. The name
 * and the sparkline both span the middle column, so that neither squeezes the other on a phone. */
static void write_member(const LntExcerpt *excerpt, const LntMember *member, GString *out)
{
    const LntEntry *entry = member->entry;
    LntVerdict verdict = entry->finding.verdict;
    bool moved = lnt_verdict_is_of_values(verdict);
    g_autofree char *change = lnt_phrase_outcome(entry);
    g_autofree char *aside =
        LNT_PHRASE_JOIN(" ", g_strdup(lnt_phrase_metric(entry)), lnt_phrase_place(member));
    begin_row(out, 2, RULE ";padding-top:7px");
    lnt_mail_put(out, *aside ? "^ <span style=\"" SMALL "\">^</span>" : "^", entry->test, aside);
    lnt_mail_put(out,
                 "</td><td align=\"right\" valign=\"top\" nowrap style=\"" RULE
                 ";padding-top:6px;color:$;font-size:$\"><b>$</b></td></tr>\n",
                 lnt_mail_colour(lnt_verdict_style(verdict)), moved ? "15px" : "13px", change);
    begin_row(out, moved ? 1 : COLUMNS, SMALL ";padding:1px 8px 7px 0");
    write_details(excerpt, member, out);
    g_string_append(out, "</td>");
    if (moved)
        write_spark(member->section, entry, out);
    g_string_append(out, "</tr>\n");
}

/* Frees `words`, which may be NULL or empty. */
static void write_note(const char *markup, char *words, GString *out)
{
    g_autofree char *text = words;
    if (!text || !*text)
        return;
    begin_row(out, COLUMNS, RULE ";" SMALL ";padding:6px 0");
    lnt_mail_put(out, markup, text);
    g_string_append(out, "</td></tr>\n");
}

/* Each test has a line of its own above its states, since a phone has no room for both. */
static void write_grid(const LntReport *report, const GPtrArray *rows, GString *out)
{
    g_auto(LntGrid) grid = lnt_phrase_grid(report, rows);
    if (grid.cells->len == 0)
        return;
    begin_row(out, COLUMNS, "padding:4px 0 6px");
    g_string_append(out, TABLE " style=\"table-layout:fixed;font-size:12px\">\n");
    for (guint i = 1; i < grid.cells->len; i++) {
        const LntStyled *cell = &g_array_index(grid.cells, LntStyled, i);
        guint column = i % grid.n_columns;
        if (column == 0) {
            begin_row(out, (int)grid.n_columns - 1, RULE ";padding-top:3px");
            lnt_mail_put(out, "^</td></tr>", cell->text);
            continue;
        }
        g_string_append(out, column == 1 ? "<tr valign=\"top\">" : "");
        if (i < grid.n_columns)
            lnt_mail_put(out, "<td style=\"padding:0 4px 3px 0\"><b>^</b></td>", cell->text);
        else
            lnt_mail_put(out, "<td style=\"padding:0 4px 3px 0;color:$\">^</td>",
                         lnt_mail_colour(cell->style), cell->text);
        g_string_append(out, column + 1 == grid.n_columns ? "</tr>\n" : "");
    }
    g_string_append(out, "</table></td></tr>\n");
}

static void write_title(const LntReport *report, const LntIncident *incident, GString *out)
{
    g_autofree char *counts = lnt_phrase_incident_counts(incident, LNT_LISTED_NEW);
    g_autofree char *cause = lnt_phrase_incident_cause(incident);
    lnt_mail_put(out, "<div style=\"padding-bottom:6px\"><b>$</b> at ", counts);
    write_range(report->settings, incident->last_good, incident->since, out);
    lnt_mail_put(out, " <span style=\"" SMALL "\">incident&nbsp;$</span>", incident->id);
    lnt_mail_put(out, *cause ? "<div>$</div></div>\n" : "</div>\n", cause);
}

static void write_commands(const LntDigest *digest, const LntExcerpt *excerpt, bool is_first,
                           GString *out)
{
    const LntMember *worst = lnt_excerpt_regression(excerpt);
    if (!worst || !is_first)
        return;
    g_autofree char *look = lnt_phrase_look_command(&digest->origin, worst);
    g_autofree char *accept = lnt_phrase_accept_command(&digest->origin, excerpt->incident);
    begin_row(out, COLUMNS, RULE ";padding:2px 0 6px");
    lnt_mail_write_command("Look closer", look, out);
    lnt_mail_write_command("If it is meant", accept, out);
    g_string_append(out, "</td></tr>\n");
}

/* The findings of an incident are indented behind a bar. */
static void write_excerpt(const LntDigest *digest, const LntExcerpt *excerpt, bool is_first,
                          GString *out)
{
    const LntIncident *incident = excerpt->incident;
    if (excerpt->has_frame) {
        g_string_append(out,
                        TABLE " style=\"table-layout:fixed;margin:8px 0 12px\"><tr>"
                              "<td style=\"padding-left:10px;border-left:3px solid #d1d9e0\">");
        write_title(digest->report, incident, out);
    }
    g_string_append(out, TABLE " style=\"table-layout:fixed\">\n"
                               "<tr><td></td><td width=\"52\"></td><td width=\"68\"></td></tr>\n");
    LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->shown)
        write_member(excerpt, member, out);
    if (excerpt->has_frame) {
        write_note("$ of this incident", lnt_phrase_rest(excerpt->rest, NULL), out);
        write_grid(digest->report, excerpt->rows, out);
        write_note("$", lnt_phrase_effects(incident), out);
        write_note("$", lnt_phrase_incident_past(incident), out);
    }
    write_commands(digest, excerpt, is_first, out);
    g_string_append(out, excerpt->has_frame ? "</table></td></tr></table>\n" : "</table>\n");
}

void lnt_mail_write_outline(const LntDigest *digest, const LntOutline *outline, GString *out)
{
    for (guint i = 0; i < outline->excerpts->len; i++)
        write_excerpt(digest, &g_array_index(outline->excerpts, LntExcerpt, i), i == 0, out);
    g_autofree char *rest = lnt_outline_phrase_rest(outline);
    if (rest)
        lnt_mail_put(out, "<div style=\"" SMALL "\">$</div>\n", rest);
}

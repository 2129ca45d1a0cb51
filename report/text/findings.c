/* A report's incidents for the terminal. A finding takes two lines, so that a long name never
 * pushes its figures off the screen. */
#include <string.h>

#include "report/phrase.h"
#include "report/text/text.h"

/* How much is listed under a heading without --all: of the news, and of a brief list. */
static const LntOutlineLimits USUAL = {.incidents = 10, .rows = 12, .minor_rows = 5};
static const LntOutlineLimits BRIEF = {.incidents = 5, .rows = 5, .minor_rows = 5};

/* As wide as a change and the gap after it. */
#define INDENT "           "

/* Appends a part of a line that has reached `column`, and returns the new column. A part that the
 * terminal has no room for goes on a line of its own, under the name. */
static guint flow(LntOutput *out, guint column, LntStyle style, const char *part)
{
    const guint indent = sizeof INDENT - 1, gap = 2, width = lnt_terminal_width(part);
    if (width == 0)
        return column;
    bool full = column > indent && out->columns && column + gap + width > out->columns;
    g_string_append(out->text, full ? "\n" INDENT : column > indent ? "  " : "");
    lnt_output_put(out, style, part);
    return (full || column <= indent ? indent : column + gap) + width;
}

static void write_details(const LntSection *section, const LntEntry *entry, LntOutput *out)
{
    g_autofree char *spark = lnt_spark_text(section, entry);
    g_autofree char *interval = lnt_phrase_interval(entry), *medians = lnt_phrase_medians(entry);
    g_autofree char *range = lnt_phrase_range(entry), *held = lnt_phrase_held(entry);
    g_autofree char *id = lnt_entry_id(entry);
    const char *const parts[] = {spark, interval, medians, range, lnt_phrase_binary(entry),
                                 held,  id};
    g_string_append(out->text, INDENT);
    for (guint i = 0, column = 0; i < G_N_ELEMENTS(parts); i++)
        column = flow(out, column, i == 0 ? LNT_STYLE_PLAIN : LNT_STYLE_FAINT, parts[i]);
    g_string_append_c(out->text, '\n');
}

static void write_member(const LntExcerpt *excerpt, const LntMember *member, LntOutput *out)
{
    const LntEntry *entry = member->entry;
    LntVerdict verdict = entry->finding.verdict;
    bool is_new = member->listing == LNT_LISTED_NEW;
    bool detailed = is_new && lnt_verdict_is_of_values(verdict);
    g_autofree char *outcome = lnt_phrase_outcome(entry);
    g_autofree char *lead = g_strdup_printf("%9s  ", outcome);
    g_autofree char *name = lnt_phrase_series(entry), *range = lnt_phrase_range(entry);
    g_autofree char *place = lnt_phrase_place(member), *id = lnt_entry_id(entry);
    g_autofree char *aside = lnt_phrase_wrap("(", lnt_excerpt_remarks(excerpt, member, ""), ")");
    lnt_output_put(out, lnt_verdict_style(verdict), lead);
    guint column = flow(out, 0, LNT_STYLE_PLAIN, name);
    column = flow(out, column, LNT_STYLE_FAINT, place);
    column = flow(out, column, LNT_STYLE_FAINT, detailed ? "" : range);
    column = flow(out, column, LNT_STYLE_FAINT, aside);
    flow(out, column, LNT_STYLE_FAINT, !is_new && verdict == LNT_VERDICT_REGRESSED ? id : "");
    g_string_append_c(out->text, '\n');
    if (detailed)
        write_details(member->section, entry, out);
}

/* Frees `rest`, which may be NULL. */
static void write_rest(char *rest, const char *of, const LntReport *report, LntOutput *out)
{
    g_autofree char *words = rest;
    if (words)
        lnt_output_line(out, LNT_STYLE_FAINT, INDENT "%s%s%s", words, of,
                        report->is_mail ? "" : " (--all lists them)");
}

/* The tests stand last, so that long names leave the columns in place. */
static void write_grid(const LntReport *report, const GPtrArray *rows, LntOutput *out)
{
    g_auto(LntGrid) grid = lnt_phrase_grid(report, rows);
    g_autofree char *unnamed = g_strnfill(grid.n_columns - 1, ',');
    g_autoptr(LntTable) table = lnt_table_new(unnamed);
    for (guint i = 0; i < grid.cells->len; i++) {
        guint column = i % grid.n_columns;
        LntStyled cell =
            g_array_index(grid.cells, LntStyled, i - column + (column + 1) % grid.n_columns);
        lnt_table_styled(table, g_strdup(cell.text), cell.style);
    }
    lnt_table_write_text(table, out, "  ", false);
}

/* Frees `words`, which may be NULL or empty. */
static void write_note(char *words, LntStyle style, LntOutput *out)
{
    g_autofree char *text = words;
    if (text && *text)
        lnt_output_line(out, style, "  %s", text);
}

static void write_body(const LntReport *report, const LntExcerpt *excerpt, LntOutput *out)
{
    write_note(lnt_phrase_incident_cause(excerpt->incident), LNT_STYLE_STRONG, out);
    LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->shown)
        write_member(excerpt, member, out);
    write_rest(lnt_phrase_rest(excerpt->rest, NULL), " of this incident", report, out);
    write_grid(report, excerpt->rows, out);
    write_note(lnt_phrase_effects(excerpt->incident), LNT_STYLE_PLAIN, out);
    write_note(lnt_phrase_incident_past(excerpt->incident), LNT_STYLE_FAINT, out);
}

static void write_incident(const LntReport *report, const LntExcerpt *excerpt, LntOutput *out)
{
    if (!excerpt->has_frame) {
        write_member(excerpt, excerpt->shown->pdata[0], out);
        return;
    }
    g_autoptr(GString) body = g_string_new(NULL);
    LntOutput inner = *out;
    inner.text = body;
    write_body(report, excerpt, &inner);

    lnt_output_phrase(out, LNT_STYLE_PLAIN, "┌ ", lnt_excerpt_title(excerpt), "");
    g_auto(GStrv) lines = g_strsplit(body->str, "\n", -1);
    for (char **line = lines; line[1]; line++) {
        /* The bracket takes the place of the line's first space, which may follow a colour. */
        size_t colour = **line == '\033' ? strcspn(*line, "m") + 1 : 0;
        lnt_output_put(out, LNT_STYLE_FAINT, line[2] ? "│" : "└");
        g_string_append_len(out->text, *line, (gssize)colour);
        g_string_append_printf(out->text, "%s\n", *line + colour + ((*line)[colour] == ' '));
    }
}

/* What to run next for an incident, if it has a regression that a store knows of. */
static bool write_next_steps(const LntExcerpt *excerpt, LntOutput *out)
{
    const LntMember *worst = lnt_excerpt_regression(excerpt);
    if (!worst || !lnt_section_is_current(worst->section))
        return false;
    const LntEntry *entry = worst->entry;
    lnt_output_phrase(out, LNT_STYLE_FAINT,
                      INDENT "next: ", lnt_phrase_look_command(&out->origin, worst), "");
    if (entry->finding.test != LNT_NO_ID && !excerpt->incident->culprit &&
        !(entry->explanation && entry->explanation->is_searched))
        lnt_output_line(out, LNT_STYLE_FAINT, INDENT "then 'bisect' finds its commit");
    lnt_output_phrase(out, LNT_STYLE_FAINT, INDENT "if it is meant: ",
                      lnt_phrase_accept_command(&out->origin, excerpt->incident), "");
    return true;
}

static void write_heading(const LntReport *report, LntVerdict heading, LntOutlineLimits limits,
                          LntOutput *out)
{
    g_auto(LntOutline) outline = lnt_outline(report, LNT_LISTED_NEW, heading, limits);
    if (outline.excerpts->len + outline.rest == 0)
        return;
    lnt_block_heading(out, "%s", lnt_phrase_heading(heading));
    bool has_steps = false;
    LNT_FOR_EACH (const LntExcerpt, excerpt, outline.excerpts) {
        write_incident(report, excerpt, out);
        has_steps = has_steps || write_next_steps(excerpt, out);
    }
    write_rest(lnt_outline_phrase_rest(&outline), "", report, out);
    const LntSection *section = report->sections->pdata[0];
    if (heading == LNT_VERDICT_SUSPECT && !lnt_section_is_trial(section))
        lnt_output_line(out, LNT_STYLE_FAINT, INDENT "the next runs will tell%s",
                        lnt_section_is_current(section) ? ", or 'lnt-analyze rerun' now" : "");
}

void lnt_text_news(const LntReport *report, LntOutlineLimits limits, LntOutput *out)
{
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++)
        write_heading(report, heading, limits, out);
}

/* Each incident gets a line for its worst findings, and one that counts them all. */
static void write_brief_list(const LntReport *report, const char *title, LntListed listing,
                             guint older, LntOutput *out)
{
    guint listed = 0, rest = 0;
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++) {
        /* A suspect is news once. */
        LntOutlineLimits limits = report->all                      ? LNT_OUTLINE_ALL
                                  : heading == LNT_VERDICT_SUSPECT ? (LntOutlineLimits){0}
                                                                   : BRIEF;
        g_auto(LntOutline) outline = lnt_outline(report, listing, heading, limits);
        rest += outline.rest;
        LNT_FOR_EACH (const LntExcerpt, excerpt, outline.excerpts) {
            if (listed++ == 0)
                lnt_block_heading(out, "%s", title);
            LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->shown)
                write_member(excerpt, member, out);
            if (excerpt->has_frame)
                lnt_output_phrase(out, LNT_STYLE_FAINT, INDENT "└ ", lnt_excerpt_title(excerpt),
                                  "");
        }
    }
    if (listed > 0)
        write_rest(lnt_phrase_rest(rest + older, NULL), rest ? "" : ", raised longer ago", report,
                   out);
}

void lnt_text_findings(const LntReport *report, LntOutput *out)
{
    lnt_text_news(report, report->all ? LNT_OUTLINE_ALL : USUAL, out);
    write_brief_list(report, lnt_phrase_open_heading(report->sections->pdata[0]), LNT_LISTED_OPEN,
                     lnt_report_count_older(report), out);
    write_brief_list(report, "Accepted or muted", LNT_LISTED_TRIAGED, 0, out);
}

/* Report, replay and compare as a comment on a pull request. */
#include "report/phrase.h"
#include "report/report.h"
#include "report/text/text.h"

enum { USUAL_ROWS = 30, UNFOLDED_ROWS = 10 };

typedef struct {
    const LntReport *report;
    LntOutput *out;
    guint most_rows; /* in one table */
} Comment;

/* Appends a cell, and frees its text. */
static void take_cell(GString *out, char *text)
{
    g_string_append(out, "| ");
    lnt_escape_markdown(out, text);
    g_string_append_c(out, ' ');
    g_free(text);
}

static void write_range(const Comment *comment, const LntEntry *entry)
{
    GString *out = comment->out->text;
    g_autofree char *range = lnt_phrase_range(entry);
    g_autofree char *url =
        lnt_phrase_commits_url(comment->report->settings, entry->last_good, entry->since);
    g_string_append(out, url ? "| [" : "| ");
    lnt_escape_markdown(out, range);
    if (url) {
        g_string_append(out, "](");
        g_string_append_uri_escaped(out, url, ":/?#@!$&'*+,;=%", FALSE);
        g_string_append_c(out, ')');
    }
    g_string_append_c(out, ' ');
}

static void write_header(const Comment *comment)
{
    static const char *const headers[] = {
        [LNT_REPORT_RUN] = "Revisions | History | Notes |\n|---|--:|--:|--:|---|---|---|\n",
        [LNT_REPORT_REPLAY] = "Revisions | Raised | Notes |\n|---|--:|--:|--:|---|---|---|\n",
        [LNT_REPORT_COMPARE] = "q | Notes |\n|---|--:|--:|--:|--:|---|\n",
    };
    g_string_append_printf(comment->out->text, "\n| Test | Change | 95%% interval | Median | %s",
                           headers[comment->report->kind]);
}

/* Frees `name` and `notes`. */
static void write_row(const Comment *comment, const LntMember *member, char *name, char *notes)
{
    GString *out = comment->out->text;
    const LntEntry *entry = member->entry;
    take_cell(out, name);
    g_autofree char *change = lnt_phrase_change(entry);
    bool strong = entry->finding.verdict == LNT_VERDICT_REGRESSED && *change;
    g_string_append(out, strong ? "| **" : "| ");
    lnt_escape_markdown(out, change);
    g_string_append(out, strong ? "** " : " ");
    take_cell(out, lnt_phrase_interval(entry));
    take_cell(out, lnt_phrase_medians(entry));
    if (comment->report->kind == LNT_REPORT_COMPARE) {
        take_cell(out, lnt_phrase_q(entry));
    } else {
        write_range(comment, entry);
        take_cell(out, comment->report->kind == LNT_REPORT_REPLAY
                           ? lnt_phrase_revision(entry->revision)
                           : lnt_spark_text(member->section, entry));
    }
    take_cell(out, notes);
    g_string_append(out, "|\n");
}

/* What needs no action is folded, as is a long list of suspects or improvements. `heading` is
 * LNT_VERDICTS for a list of earlier findings. Returns whether it is folded. */
static bool begin_list(GString *out, const char *title, LntVerdict heading, guint count,
                       guint shown)
{
    bool folded = shown > 0 && (heading > LNT_VERDICT_IMPROVED ||
                                (heading >= LNT_VERDICT_SUSPECT && shown > UNFOLDED_ROWS));
    g_string_append_printf(
        out, folded ? "\n<details><summary>%s (%u)</summary>\n" : "\n**%s (%u)**\n", title, count);
    return folded;
}

/* Frees `rest`, which may be NULL. */
static void end_list(GString *out, char *rest, bool folded)
{
    if (rest)
        g_string_append_printf(out, "\n… %s.\n", rest);
    g_free(rest);
    g_string_append(out, folded ? "\n</details>\n" : "");
}

/* The rows of a comparison that have one verdict. */
static void write_compared(const Comment *comment, const LntSection *section, LntVerdict verdict)
{
    guint count = lnt_entries_count(section->entries, verdict), shown = 0;
    if (count == 0)
        return;
    GString *out = comment->out->text;
    bool folded = begin_list(out, lnt_phrase_heading(verdict), verdict, count,
                             MIN(count, comment->most_rows));
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        if (entry->finding.verdict != verdict || shown == comment->most_rows)
            continue;
        if (shown++ == 0)
            write_header(comment);
        write_row(comment, &(LntMember){.entry = entry, .section = section},
                  lnt_phrase_series(entry),
                  lnt_phrase_remarks_after(lnt_phrase_binary(entry), entry));
    }
    end_list(out, lnt_phrase_rest(count - shown, NULL), folded);
}

static void write_members(const Comment *comment, const LntExcerpt *excerpt, const char *indent)
{
    LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->shown) {
        const LntEntry *entry = member->entry;
        LntVerdict verdict = entry->finding.verdict;
        bool is_unsaid = verdict != LNT_VERDICT_SUSPECT &&
                         (verdict != excerpt->heading || excerpt->listing != LNT_LISTED_NEW);
        g_autofree char *lead =
            LNT_PHRASE_JOIN("; ", g_strdup(is_unsaid ? lnt_verdict_name(verdict) : ""),
                            g_strdup(lnt_phrase_binary(entry)));
        write_row(comment, member,
                  LNT_PHRASE_JOIN(" ", g_strdup(indent), lnt_phrase_series(entry),
                                  lnt_phrase_place(member)),
                  LNT_PHRASE_JOIN("; ", lnt_excerpt_remarks(excerpt, member, lead),
                                  verdict == LNT_VERDICT_REGRESSED ? lnt_entry_id(entry) : NULL));
    }
}

static void write_grid(const Comment *comment, const GPtrArray *rows)
{
    GString *out = comment->out->text;
    g_auto(LntGrid) grid = lnt_phrase_grid(comment->report, rows);
    for (guint i = 0; i < grid.cells->len; i++) {
        g_string_append(out, i == 0 ? "\n" : "");
        take_cell(out, g_strdup(g_array_index(grid.cells, LntStyled, i).text));
        g_string_append(out, (i + 1) % grid.n_columns == 0 ? "|\n" : "");
        for (guint column = 0; i + 1 == grid.n_columns && column <= grid.n_columns; column++)
            g_string_append(out, column < grid.n_columns ? "|---" : "|\n");
    }
}

/* Frees `words`, which may be NULL or empty. */
static void write_line(const Comment *comment, char *words)
{
    if (words && *words)
        lnt_block_line(comment->out, "%s", words);
    g_free(words);
}

/* A new incident has a heading and tables of its own. */
static void write_incident(const Comment *comment, const LntExcerpt *excerpt)
{
    GString *out = comment->out->text;
    g_autofree char *title = lnt_excerpt_title(excerpt);
    g_string_append(out, "\n#### ");
    lnt_escape_markdown(out, title);
    g_string_append_c(out, '\n');
    write_line(comment, lnt_phrase_incident_cause(excerpt->incident));
    write_header(comment);
    write_members(comment, excerpt, "");
    end_list(out, lnt_phrase_rest(excerpt->rest, NULL), false);
    write_grid(comment, excerpt->rows);
    write_line(comment, LNT_PHRASE_JOIN("; ", lnt_phrase_effects(excerpt->incident),
                                        lnt_phrase_incident_past(excerpt->incident)));
}

/* The other incidents share a table, for which `in_table` says whether one is open. */
static void write_excerpts(const Comment *comment, const LntOutline *outline, bool *in_table)
{
    GString *out = comment->out->text;
    LNT_FOR_EACH (const LntExcerpt, excerpt, outline->excerpts) {
        if (excerpt->has_frame && excerpt->listing == LNT_LISTED_NEW) {
            write_incident(comment, excerpt);
            *in_table = false;
            continue;
        }
        if (!*in_table)
            write_header(comment);
        *in_table = true;
        if (excerpt->has_frame) {
            g_autofree char *title = lnt_excerpt_title(excerpt);
            g_string_append(out, "| *");
            lnt_escape_markdown(out, title);
            g_string_append(out, "* |\n");
        }
        write_members(comment, excerpt, excerpt->has_frame ? "↳" : "");
    }
}

static LntOutline outline_of(const Comment *comment, LntListed listing, LntVerdict heading)
{
    guint most = comment->most_rows;
    return lnt_outline(comment->report, listing, heading, (LntOutlineLimits){most, most, most, 0});
}

static void write_news(const Comment *comment, LntVerdict heading)
{
    g_auto(LntOutline) outline = outline_of(comment, LNT_LISTED_NEW, heading);
    if (outline.excerpts->len + outline.rest == 0)
        return;
    guint shown = 0;
    LNT_FOR_EACH (const LntExcerpt, excerpt, outline.excerpts)
        shown += excerpt->shown->len;
    GString *out = comment->out->text;
    bool folded = begin_list(out, lnt_phrase_heading(heading), heading, outline.count, shown);
    write_excerpts(comment, &outline, &(bool){false});
    end_list(out, lnt_outline_phrase_rest(&outline), folded);
}

/* `older` more are known only by their number. */
static void write_earlier(const Comment *comment, const char *title, LntListed listing, guint older)
{
    guint count = 0, rest = older;
    LNT_FOR_EACH_POINTER (const LntIncident, incident, comment->report->incidents) {
        LNT_FOR_EACH (const LntMember, member, incident->members)
            count += member->listing == listing;
    }
    if (count + older == 0)
        return;
    GString *out = comment->out->text;
    bool folded =
        begin_list(out, title, LNT_VERDICTS, count + older, MIN(count, comment->most_rows));
    bool in_table = false;
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++) {
        g_auto(LntOutline) outline = outline_of(comment, listing, heading);
        write_excerpts(comment, &outline, &in_table);
        rest += outline.rest;
    }
    end_list(out, folded ? lnt_phrase_rest(rest, NULL) : NULL, folded);
}

static void write_findings(const Comment *comment)
{
    const LntReport *report = comment->report;
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++)
        write_news(comment, heading);
    write_earlier(comment, lnt_phrase_open_heading(report->sections->pdata[0]), LNT_LISTED_OPEN,
                  lnt_report_count_older(report));
    write_earlier(comment, "Accepted or muted", LNT_LISTED_TRIAGED, 0);
}

static void write_totals(const Comment *comment, const LntSection *section)
{
    g_autoptr(LntTable) table =
        lnt_table_new("Metric,>Geometric mean,>Usual noise,>Sum,>Change of sum,>Tests");
    for (guint i = 0; i < MIN(section->totals->len, comment->most_rows); i++) {
        const LntRunTotal *total = &g_array_index(section->totals, LntRunTotal, i);
        double before = total->figures.sum_before, after = total->figures.sum_after;
        lnt_table_take(
            table, g_strconcat(total->metric,
                               total->traits.higher_is_better ? " (higher is better)" : "", NULL));
        lnt_table_take(table, lnt_phrase_percent(total->change));
        lnt_table_take(table, lnt_phrase_noise(total));
        lnt_table_take(table, lnt_phrase_levels(before, after, total->traits.unit));
        lnt_table_take(table, lnt_phrase_move(before, after, total->traits.unit));
        lnt_table_number(table, total->figures.n_tests);
    }
    lnt_block_table(comment->out, "Totals", table);
}

static void write_section(const Comment *comment, const LntSection *section)
{
    const LntReport *report = comment->report;
    LntOutput *out = comment->out;
    g_autoptr(GPtrArray) facts = lnt_phrase_facts(section);
    g_ptr_array_add(facts, NULL);
    g_autofree char *line = g_strjoinv(" · ", (char **)facts->pdata);
    g_autofree char *headline = lnt_phrase_headline(section);
    if (report->sections->len > 1) {
        lnt_block_heading(out, "%s: %s", section->history->machine, headline);
        lnt_block_line(out, "%s", line);
    } else {
        lnt_block_line(out, "On %s · %s", section->history->machine, line);
    }
    g_autoptr(GPtrArray) doubts = lnt_phrase_doubts(section);
    LNT_FOR_EACH_POINTER (const char, doubt, doubts)
        lnt_block_line(out, "%s", doubt);
    bool is_comparison = report->kind == LNT_REPORT_COMPARE;
    if (!is_comparison && report->sections->len == 1)
        write_findings(comment);
    for (LntVerdict verdict = 0; verdict < LNT_VERDICTS; verdict++) {
        if (is_comparison)
            write_compared(comment, section, verdict);
        if (verdict == LNT_VERDICT_IMPROVED && report->kind != LNT_REPORT_REPLAY)
            write_totals(comment, section);
    }
    g_autoptr(GPtrArray) notes = lnt_phrase_notes(section);
    LNT_FOR_EACH_POINTER (const char, note, notes)
        lnt_block_line(out, "%s", note);
}

static void write_comment(const LntReport *report, guint most_rows, LntOutput *out)
{
    g_autofree char *headline = lnt_phrase_report_headline(report);
    g_string_printf(out->text, "## %s\n", headline);
    g_autofree char *score = report->scored ? lnt_phrase_score(&report->score) : NULL;
    if (score)
        lnt_block_line(out, "Score: %s", score);
    Comment comment = {report, out, most_rows};
    /* An incident can span machines, so with several the findings come before them all. */
    if (report->kind != LNT_REPORT_COMPARE && report->sections->len > 1)
        write_findings(&comment);
    g_autoptr(GPtrArray) sections = lnt_report_by_gravity(report);
    for (guint i = 0; i < sections->len && out->text->len <= LNT_MARKDOWN_LIMIT; i++)
        write_section(&comment, sections->pdata[i]);
}

/* Every table is shortened alike until all fit, so each incident keeps its worst findings. */
void lnt_write_markdown(const LntReport *report, LntOutput *out)
{
    enum { SHORTEST_ROW = 30 };
    guint most_rows = report->all ? LNT_MARKDOWN_LIMIT / SHORTEST_ROW : USUAL_ROWS;
    write_comment(report, most_rows, out);
    while (out->text->len > LNT_MARKDOWN_LIMIT && most_rows > 0) {
        most_rows = most_rows * 3 / 4;
        write_comment(report, most_rows, out);
    }
    lnt_markdown_fit(out);
}

/* A report, a replay or a comparison for the terminal: the headline, the findings, the totals and
 * the notes. The last two kinds have one line a finding, with the name last. */
#include "report/text/text.h"

#include "report/phrase.h"
#include "report/report.h"
#include "report/table.h"

enum { SHOWN_MOVERS = 3 };

void lnt_text_add_change(LntTable *table, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    lnt_table_styled(table, g_strdup(lnt_verdict_name(finding->verdict)),
                     lnt_verdict_style(finding->verdict));
    lnt_table_styled(table, lnt_phrase_change(entry), lnt_verdict_style(finding->verdict));
    lnt_table_styled(table, lnt_phrase_interval(entry), LNT_STYLE_FAINT);
}

void lnt_text_add_name(LntTable *table, const LntEntry *entry)
{
    g_autofree char *name = lnt_phrase_series(entry), *remarks = lnt_phrase_remarks(entry);
    lnt_table_take(table, *remarks ? g_strdup_printf("%s  (%s)", name, remarks) : g_strdup(name));
}

static void write_comparison(const LntSection *section, LntOutput *out)
{
    g_autoptr(LntTable) table =
        lnt_table_new("verdict,>change,95% interval,>before,>after,>samples,>q,binary,test");
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        const LntFinding *finding = &entry->finding;
        lnt_text_add_change(table, entry);
        lnt_table_take(table, lnt_phrase_value(finding->figures.before, entry->traits.unit));
        lnt_table_take(table, lnt_phrase_value(finding->figures.after, entry->traits.unit));
        lnt_table_take(table, finding->n_before && finding->n_after
                                  ? g_strdup_printf("%u, %u", finding->n_before, finding->n_after)
                                  : NULL);
        lnt_table_take(table, lnt_phrase_q(entry));
        lnt_table_text(table, lnt_phrase_binary(entry));
        lnt_text_add_name(table, entry);
    }
    g_string_append(out->text, lnt_table_rows(table) ? "\n" : "");
    lnt_table_write_text(table, out, "", true);
}

/* The tests behind a total, where its move is notable. */
static void write_movers(const LntCatalog *catalog, const LntRunTotal *total, LntOutput *out)
{
    const LntTotal *figures = &total->figures;
    if (figures->n_tests < 2 || figures->n_movers == 0 || total->size != LNT_MOVE_NOTABLE)
        return;
    g_autoptr(LntTable) table = lnt_table_new(">change,test");
    for (guint i = 0; i < MIN(figures->n_movers, SHOWN_MOVERS); i++) {
        const LntMover *mover = &figures->movers[i];
        lnt_table_take(table, lnt_phrase_move(mover->before, mover->after, total->traits.unit));
        lnt_table_text(table, lnt_mover_test(mover, catalog));
    }
    lnt_output_line(out, LNT_STYLE_FAINT, "  %s was moved most by", total->metric);
    lnt_table_write_text(table, out, "    ", false);
}

/* "geomean +1.2% (noise ±0.4%)", or NULL. */
static char *describe_mean(const LntRunTotal *total)
{
    g_autofree char *change = lnt_phrase_percent(total->change), *noise = lnt_phrase_noise(total);
    if (!*change)
        return NULL;
    if (total->figures.is_paired)
        return g_strdup_printf("geomean %s (build against build)", change);
    return *noise ? g_strdup_printf("geomean %s (noise %s)", change, noise)
                  : g_strconcat("geomean ", change, NULL);
}

/* "sum +2.5% (12.10 s → 12.40 s)", or NULL. */
static char *describe_sum(const LntTotal *total, const char *unit)
{
    g_autofree char *levels = lnt_phrase_levels(total->sum_before, total->sum_after, unit);
    g_autofree char *change = lnt_phrase_percent(lnt_rise(total->sum_before, total->sum_after));
    if (!*levels)
        return NULL;
    return *change ? g_strdup_printf("sum %s (%s)", change, levels)
                   : g_strconcat("sum ", levels, NULL);
}

static void write_totals(const LntSection *section, LntOutput *out)
{
    if (section->totals->len == 0)
        return;
    g_autofree char *against = lnt_phrase_against(section);
    lnt_block_heading(out, "Totals%s", against);
    g_autoptr(LntTable) table = lnt_table_new("metric,>tests,mean,sum");
    LNT_FOR_EACH (const LntRunTotal, total, section->totals) {
        lnt_table_text(table, total->metric);
        lnt_table_take(table, lnt_phrase_count(total->figures.n_tests, "test", "tests"));
        lnt_table_take(table, describe_mean(total));
        lnt_table_take(table, describe_sum(&total->figures, total->traits.unit));
    }
    lnt_table_write_text(table, out, "  ", false);
    for (guint i = 0; !section->report->is_mail && i < section->totals->len; i++)
        write_movers(section->history->catalog, &g_array_index(section->totals, LntRunTotal, i),
                     out);
}

void lnt_text_section(const LntSection *section, bool with_findings, LntOutput *out)
{
    g_autofree char *title = lnt_phrase_title(section), *headline = lnt_phrase_headline(section);
    lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s", title, headline);
    g_autoptr(GPtrArray) doubts = lnt_phrase_doubts(section);
    LNT_FOR_EACH_POINTER (const char, doubt, doubts)
        lnt_output_line(out, LNT_STYLE_DOUBT, "%s", doubt);
    LNT_FOR_EACH (const LntEvidence, evidence, section->evidence)
        lnt_text_evidence(section, evidence, out);
    if (section->evidence->len > 0)
        return;

    if (section->report->kind == LNT_REPORT_RUN) {
        lnt_output_phrase(out, LNT_STYLE_FAINT, "", lnt_phrase_coverage(&section->coverage), "");
        if (with_findings)
            lnt_text_findings(section->report, out);
    } else if (section->report->kind == LNT_REPORT_REPLAY) {
        if (section->report->all)
            lnt_text_all_raised(section, out);
        else if (with_findings)
            lnt_text_replay(section->report, out);
    } else {
        write_comparison(section, out);
    }
    if (section->report->kind != LNT_REPORT_REPLAY)
        write_totals(section, out);

    g_autoptr(GPtrArray) notes = lnt_phrase_notes(section);
    g_string_append(out->text, notes->len ? "\n" : "");
    LNT_FOR_EACH_POINTER (const char, note, notes)
        lnt_output_line(out, LNT_STYLE_FAINT, "%s", note);
}

static bool has_evidence(const LntReport *report)
{
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        if (section->evidence->len > 0)
            return true;
    }
    return false;
}

/* An incident can span machines, so with several the findings come before them all. */
void lnt_write_text(const LntReport *report, LntOutput *out)
{
    bool is_farm =
        report->sections->len > 1 &&
        (report->kind == LNT_REPORT_RUN || (report->kind == LNT_REPORT_REPLAY && !report->all));
    bool begins_with_findings = is_farm && !has_evidence(report);
    /* Such a replay leaves only a headline and notes for each machine. */
    const char *gap = is_farm && report->kind == LNT_REPORT_REPLAY ? "\n" : "\n\n";
    if (begins_with_findings) {
        g_autofree char *headline = lnt_phrase_report_headline(report);
        lnt_output_line(out, LNT_STYLE_STRONG, "%s", headline);
        (report->kind == LNT_REPORT_RUN ? lnt_text_findings : lnt_text_replay)(report, out);
    }
    for (guint i = 0; i < report->sections->len; i++) {
        g_string_append(out->text, i > 0 || begins_with_findings ? gap : "");
        lnt_text_section(report->sections->pdata[i], !is_farm, out);
    }
    if (report->scored) {
        g_autofree char *score = lnt_phrase_score(&report->score);
        lnt_block_heading(out, "%s", score);
    }
}

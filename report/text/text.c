/* A report for the terminal: the headline, the findings, the totals and the notes. */
#include "report/text/text.h"

#include <math.h>

#include "model/trend.h"
#include "report/formats.h"
#include "report/phrase.h"
#include "report/table.h"

enum { SHOWN_MOVERS = 3 };

LntStyle lnt_text_style(LntVerdict verdict)
{
    static const LntStyle styles[LNT_VERDICTS] = {
        [LNT_VERDICT_FAILED] = LNT_STYLE_BAD,        [LNT_VERDICT_REGRESSED] = LNT_STYLE_BAD,
        [LNT_VERDICT_ENVIRONMENT] = LNT_STYLE_DOUBT, [LNT_VERDICT_SUSPECT] = LNT_STYLE_DOUBT,
        [LNT_VERDICT_IMPROVED] = LNT_STYLE_GOOD,     [LNT_VERDICT_FIXED] = LNT_STYLE_GOOD,
        [LNT_VERDICT_UNCHANGED] = LNT_STYLE_FAINT};
    return styles[verdict];
}

static void write_headline(const LntReport *report, const LntSection *section, LntOutput *out)
{
    g_autofree char *title = lnt_phrase_title(report, section);
    g_autofree char *headline = lnt_phrase_headline(section);
    lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s", title, headline);
}

/* The tests behind a total, where it has moved by more than it usually does. */
static void write_movers(const LntCatalog *catalog, const LntTotal *total, const char *unit,
                         LntOutput *out)
{
    double move = fabs(total->geomean_after / total->geomean_before - 1);
    if (total->n_tests < 2 || total->n_movers == 0 || !(move > fmax(total->noise, 1e-3)))
        return;
    g_autoptr(LntTable) table =
        lnt_table_new("movers", (const char *const[]){">change", "test", NULL});
    for (guint i = 0; i < MIN(total->n_movers, SHOWN_MOVERS); i++) {
        const LntMover *mover = &total->movers[i];
        lnt_table_take(table, lnt_phrase_move(mover->before, mover->after, unit));
        lnt_table_text(table, lnt_mover_test(mover, catalog));
    }
    lnt_output_line(out, LNT_STYLE_FAINT, "  %s was moved most by",
                    lnt_catalog_series(catalog, total->series)->metric);
    lnt_table_write_text(table, out, "    ", false);
}

static void write_totals(const LntReport *report, const LntSection *section, LntOutput *out)
{
    const LntCatalog *catalog = section->history->catalog;
    if (section->totals->len == 0)
        return;
    g_autofree char *against = lnt_phrase_against(section);
    g_string_append_c(out->text, '\n');
    lnt_output_line(out, LNT_STYLE_STRONG, "Totals%s", against);
    g_autoptr(LntTable) table =
        lnt_table_new("totals", (const char *const[]){"metric", ">tests", "mean", "sum", NULL});
    for (guint i = 0; i < section->totals->len; i++) {
        const LntTotal *total = &g_array_index(section->totals, LntTotal, i);
        lnt_table_text(table, lnt_catalog_series(catalog, total->series)->metric);
        lnt_table_take(table, lnt_phrase_count(total->n_tests, "test", "tests"));
        lnt_table_take(table, lnt_phrase_mean(total));
        lnt_table_take(
            table, lnt_phrase_sum(
                       total, lnt_series_traits(catalog, total->series, report->settings).unit));
    }
    lnt_table_write_text(table, out, "  ", false);
    for (guint i = 0; i < section->totals->len; i++) {
        const LntTotal *total = &g_array_index(section->totals, LntTotal, i);
        write_movers(catalog, total,
                     lnt_series_traits(catalog, total->series, report->settings).unit, out);
    }
}

static void write_section(const LntReport *report, const LntSection *section, LntOutput *out)
{
    write_headline(report, section, out);
    for (guint i = 0; i < section->evidence->len; i++)
        lnt_text_evidence(report, section, &g_array_index(section->evidence, LntEvidence, i), out);
    if (section->evidence->len > 0)
        return;

    if (report->kind == LNT_REPORT_RUN) {
        g_autofree char *coverage = lnt_phrase_coverage(&section->coverage);
        lnt_output_line(out, LNT_STYLE_FAINT, "%s", coverage);
        lnt_text_findings(report, section, out);
    } else if (report->kind == LNT_REPORT_REPLAY) {
        lnt_text_replay(report, section, out);
    } else {
        lnt_text_comparison(section, out);
    }
    if (report->kind != LNT_REPORT_REPLAY)
        write_totals(report, section, out);

    g_auto(GStrv) notes = lnt_phrase_notes(report, section);
    g_string_append(out->text, *notes ? "\n" : "");
    for (char **note = notes; *note; note++)
        lnt_output_line(out, LNT_STYLE_FAINT, "%s", *note);
}

void lnt_write_text(const LntReport *report, LntOutput *out)
{
    for (guint i = 0; i < report->sections->len; i++) {
        g_string_append(out->text, i > 0 ? "\n\n" : "");
        write_section(report, report->sections->pdata[i], out);
    }
    if (report->scored) {
        g_autofree char *score = lnt_phrase_score(&report->score);
        g_string_append_c(out->text, '\n');
        lnt_output_line(out, LNT_STYLE_STRONG, "%s", score);
    }
}

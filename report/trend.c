/* What `trend` prints: a plot of each total for people, and for programs a row for each machine,
 * metric and run. The JSON adds the findings, and the newest level against that at the baseline. */
#include <math.h>

#include "report/phrase.h"
#include "report/report.h"
#include "report/series.h"
#include "report/text/text.h"

enum { NEWEST_CHANGES = 10, MOVERS_OF_A_CHANGE = 2 };

static void write_changes(const LntSection *section, const LntTotalView *total, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_changes_table_new();
    const GPtrArray *findings = total->main->findings;
    for (guint i = section->report->all ? 0 : findings->len - MIN(findings->len, NEWEST_CHANGES);
         i < findings->len; i++) {
        const LntEntry *entry = findings->pdata[i];
        g_autofree char *movers = lnt_phrase_movers(lnt_section_cause(section, entry),
                                                    section->history->catalog, MOVERS_OF_A_CHANGE);
        lnt_changes_table_add(table, entry, movers);
    }
    lnt_block_newest(out, "Changes, and the tests behind them", table, findings->len);
}

static void write_other_moves(const LntTotalView *total, LntOutput *out)
{
    const LntHistory *history = total->main->history;
    g_autoptr(GArray) runs = lnt_total_view_other_moves(total);
    g_autoptr(LntTable) table = lnt_table_new("revision,>change,tests");
    LNT_FOR_EACH (const guint, run, runs) {
        lnt_table_take(table, lnt_phrase_run(history, *run));
        lnt_table_take(table, lnt_phrase_percent(lnt_total_view_move(total, *run)));
        lnt_table_take(table,
                       lnt_phrase_movers(total->moves[*run], history->catalog, MOVERS_OF_A_CHANGE));
    }
    lnt_block_table(out, "Other large moves, not raised as changes of the whole suite", table);
}

static void write_movers(const LntSection *section, const LntTotalView *total, const char *baseline,
                         LntOutput *out)
{
    const LntCatalog *catalog = section->history->catalog;
    const LntTotal *span = total->since_baseline;
    const LntTraits *traits = &total->main->traits;
    g_autoptr(LntTable) table = lnt_table_new(">change,level,test");
    for (guint i = 0; span && i < span->n_movers; i++) {
        const LntMover *mover = &span->movers[i];
        lnt_table_styled(table, lnt_phrase_move(mover->before, mover->after, traits->unit),
                         lnt_mover_style(mover, traits));
        lnt_table_take(table, lnt_phrase_levels(mover->before, mover->after, traits->unit));
        lnt_table_text(table, lnt_mover_test(mover, catalog));
    }
    g_autofree char *title = g_strconcat("Tests that moved most since ", baseline, NULL);
    lnt_block_table(out, title, table);
    g_autofree char *none = lnt_phrase_no_movers(section, total);
    if (none)
        lnt_block_line(out, "%s", none);
}

static void write_total(const LntSection *section, const LntTotalView *total, LntOutput *out)
{
    const LntHistory *history = section->history;
    LntPosition from = lnt_section_baseline(section);
    g_autofree char *runs = lnt_phrase_runs(section);
    g_autofree char *baseline = lnt_phrase_run(history, from);
    const char *sum = total->supplied ? "the harness's total" : "sum";
    g_autofree char *moves = LNT_PHRASE_JOIN(
        "; ",
        LNT_PHRASE_JOIN(
            ", ", lnt_phrase_level_change(total->geomean ? "geometric mean" : sum, total->main),
            lnt_phrase_trend_noise(total)),
        total->geomean ? lnt_phrase_level_change(sum, total->sum) : NULL);

    lnt_block_heading(out, "%s on %s: %s%s", total->main->metric, history->machine, runs,
                      total->main->traits.higher_is_better ? "; higher is better" : "");
    if (!isnan(total->main->since_baseline.before))
        lnt_block_line(out, "Since %s: %s", baseline, moves);
    else
        lnt_block_line(out, "%s", moves);
    lnt_plot(total->main, out);
    write_changes(section, total, out);
    write_other_moves(total, out);
    write_movers(section, total, baseline, out);
}

void lnt_write_trend_text(const LntReport *report, LntOutput *out)
{
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LNT_FOR_EACH_POINTER (const LntTotalView, total, section->total_views)
            write_total(section, total, out);
        if (section->total_views->len == 0)
            lnt_block_heading(out, "%s: no test has passed with a value",
                              section->history->machine);
    }
    lnt_markdown_fit(out);
}

/* The values of a total at one run. */
typedef struct {
    double sum, geomean;
} Values;

static Values values_near(const LntTotalView *total, LntPosition position)
{
    return (Values){lnt_series_view_value(total->sum, position),
                    lnt_series_view_value(total->geomean, position)};
}

static void add_rows(LntTable *table, const LntSection *section, const LntTotalView *total)
{
    const LntSeriesView *view = total->main;
    Values baseline = values_near(total, lnt_section_baseline(section)), previous = {NAN, NAN};
    for (LntPosition position = 0; position < view->n_points; position++) {
        if (!view->points[position].count)
            continue;
        const LntRun *run = lnt_history_run(view->history, position);
        const LntTotal *step = total->moves[position];
        const LntEntry *entry = lnt_series_view_finding_at(view, position);
        Values values = {total->sum ? total->sum->points[position].value : NAN,
                         total->geomean ? total->geomean->points[position].value : NAN};
        double level = view->points[position].level;
        lnt_table_text(table, view->history->machine);
        lnt_table_text(table, run->revision);
        lnt_table_take(table, lnt_time_format(lnt_run_time(run)));
        lnt_table_text(table, view->metric);
        lnt_table_text(table, total->supplied ? "harness" : "computed");
        lnt_table_text(table, view->traits.unit);
        lnt_table_number(table, step ? (double)step->n_tests : NAN);
        lnt_table_number(table, values.sum);
        lnt_table_number(table, values.geomean);
        LNT_TABLE_NUMBERS(table, values.sum / previous.sum - 1,
                          values.geomean / previous.geomean - 1);
        LNT_TABLE_NUMBERS(table, values.sum / baseline.sum - 1,
                          values.geomean / baseline.geomean - 1);
        LNT_TABLE_NUMBERS(table, level, level * (1 - view->band), level * (1 + view->band));
        lnt_table_text(table, entry ? lnt_verdict_name(entry->finding.verdict) : NULL);
        g_autofree char *movers = lnt_phrase_movers(step, view->history->catalog, LNT_MOVERS);
        lnt_table_text(table, *movers ? movers : NULL);
        previous = values;
    }
}

static void set_against_baseline(json_object *object, const LntSection *section,
                                 const LntTotalView *total)
{
    const LntHistory *history = section->history;
    LntPosition from = lnt_section_baseline(section);
    const LntLevelChange none = {.before = NAN, .after = NAN};
    const LntLevelChange *sum = total->sum ? &total->sum->since_baseline : &none;
    const LntLevelChange *geomean = total->geomean ? &total->geomean->since_baseline : &none;
    Values before = {sum->before, geomean->before}, after = {sum->after, geomean->after};
    lnt_json_set_text(object, "machine", history->machine);
    lnt_json_set_text(object, "baseline", lnt_history_revision(history, from));
    lnt_json_set_text(object, "revision", lnt_history_revision(history, section->last));
    lnt_json_set_text(object, "metric", total->main->metric);
    lnt_json_set_text(object, "source", total->supplied ? "harness" : "computed");
    lnt_json_set_text(object, "unit", total->main->traits.unit);
    lnt_json_set_number(object, "sum_before", before.sum);
    lnt_json_set_number(object, "sum_after", after.sum);
    lnt_json_set_number(object, "sum_change", after.sum / before.sum - 1);
    lnt_json_set_number(object, "geomean_before", before.geomean);
    lnt_json_set_number(object, "geomean_after", after.geomean);
    lnt_json_set_number(object, "geomean_change", after.geomean / before.geomean - 1);
    lnt_json_set_number(object, "noise", lnt_total_view_noise(total));
    lnt_json_set(object, "within_noise",
                 json_object_new_boolean(lnt_total_view_is_within_noise(total)));
    lnt_json_set_movers(object, total->since_baseline, history->catalog);
}

static json_object *findings_to_json(const LntReport *report)
{
    g_autoptr(LntTable) table = lnt_findings_table(report, false);
    json_object *findings = lnt_table_to_json(table);
    guint row = 0;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LNT_FOR_EACH (const LntEntry, entry, section->past)
            lnt_json_set_movers(json_object_array_get_idx(findings, row++),
                                lnt_section_cause(section, entry), section->history->catalog);
    }
    return findings;
}

void lnt_write_trend_data(const LntReport *report, LntOutput *out)
{
    g_autoptr(LntTable) table =
        lnt_table_new("machine,revision,time,metric,source,unit,tests,sum,geomean,sum_change,"
                      "geomean_change,sum_since_baseline,geomean_since_baseline,level,level_low,"
                      "level_high,verdict,movers");
    g_autoptr(json_object) document = json_object_new_object();
    json_object *totals = lnt_json_add_array(document, "totals");
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LNT_FOR_EACH_POINTER (const LntTotalView, total, section->total_views) {
            add_rows(table, section, total);
            set_against_baseline(lnt_json_append_object(totals), section, total);
        }
    }
    if (out->format == LNT_FORMAT_CSV) {
        lnt_table_write_csv(table, out->text);
        return;
    }
    lnt_json_set(document, "findings", findings_to_json(report));
    LntJsonStream stream = {.out = out};
    lnt_json_open_object(&stream, NULL);
    lnt_json_put_members(&stream, document);
    lnt_table_write_json(table, &stream, "trend");
    lnt_json_close(&stream);
}

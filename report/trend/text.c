/* `trend` for people. */
#include <math.h>

#include "report/overview.h"
#include "report/phrase.h"
#include "report/text/block.h"
#include "report/text/plot.h"
#include "report/trend/line.h"
#include "report/trend/trend.h"

enum { NEWEST_CHANGES = 10, MOVERS_OF_A_CHANGE = 2 };

/* "geometric mean 1.2 s → 1.3 s (+8.3%)" */
static void describe_move(GString *text, const char *name, const LntCourse *course,
                          LntPosition baseline)
{
    if (!course)
        return;
    bool moved = course->n_points > 1;
    g_autofree char *levels =
        lnt_phrase_levels(moved ? lnt_course_value_at(course, baseline) : NAN,
                          lnt_course_value_at(course, LNT_NO_POSITION), course->traits.unit);
    g_autofree char *change = lnt_phrase_percent(moved ? lnt_trend_change(course, baseline) : NAN);
    g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", name, levels);
    if (*change)
        g_string_append_printf(text, " (%s)", change);
}

static void write_changes(const LntTrend *trend, const LntTrendLine *line, bool all, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_changes_table_new();
    const GPtrArray *findings = line->main->findings;
    for (guint i = all ? 0 : findings->len - MIN(findings->len, NEWEST_CHANGES); i < findings->len;
         i++) {
        const LntEntry *entry = findings->pdata[i];
        g_autofree char *movers = lnt_trend_movers(
            lnt_trend_cause(trend, entry), trend->section->history->catalog, MOVERS_OF_A_CHANGE);
        lnt_changes_table_add(table, entry, movers);
    }
    lnt_block_newest(out, "Changes, and the tests behind them", table, findings->len);
}

static void write_other_moves(const LntTrendLine *line, LntOutput *out)
{
    const LntHistory *history = line->main->history;
    g_autoptr(GArray) runs = lnt_trend_other_moves(line);
    g_autoptr(LntTable) table =
        lnt_table_new("moves", (const char *const[]){"revision", ">change", "tests", NULL});
    for (guint i = 0; i < runs->len; i++) {
        guint run = g_array_index(runs, guint, i);
        lnt_table_take(table, lnt_phrase_run(history, run));
        lnt_table_take(table, lnt_phrase_percent(lnt_trend_step(line, run)));
        lnt_table_take(table,
                       lnt_trend_movers(line->steps[run], history->catalog, MOVERS_OF_A_CHANGE));
    }
    lnt_block_table(out, "Other large moves, not raised as changes of the whole suite", table);
}

static void write_movers(const LntTrend *trend, const LntTrendLine *line, const char *baseline,
                         LntOutput *out)
{
    const LntCatalog *catalog = trend->section->history->catalog;
    const LntTotal *total = lnt_totals_find(trend->since_baseline, catalog, line->main->metric);
    g_autoptr(LntTable) table =
        lnt_table_new("movers", (const char *const[]){">change", "median", "test", NULL});
    for (guint i = 0; total && !line->supplied && i < total->n_movers; i++) {
        const LntMover *mover = &total->movers[i];
        bool worse = (mover->after > mover->before) != line->main->traits.higher_is_better;
        lnt_table_take(table,
                       lnt_phrase_move(mover->before, mover->after, line->main->traits.unit));
        lnt_table_style(table, worse ? LNT_STYLE_BAD : LNT_STYLE_GOOD);
        lnt_table_take(table,
                       lnt_phrase_levels(mover->before, mover->after, line->main->traits.unit));
        lnt_table_text(table, lnt_mover_test(mover, catalog));
    }
    g_autofree char *title = g_strconcat("Tests that moved most since ", baseline, NULL);
    lnt_block_table(out, title, table);
}

static void write_line(const LntTrend *trend, const LntTrendLine *line, bool all, LntOutput *out)
{
    const LntHistory *history = trend->section->history;
    LntPosition from = lnt_trend_baseline(trend);
    g_autofree char *runs = lnt_overview_runs(trend->section);
    g_autofree char *baseline = lnt_phrase_run(history, from);
    g_autoptr(GString) moves = g_string_new(NULL);
    describe_move(moves, "geometric mean", line->geomean, from);
    describe_move(moves, line->supplied ? "the harness's total" : "sum", line->sum, from);

    lnt_block_heading(out, "%s on %s: %s%s", line->main->metric, history->machine, runs,
                      line->main->traits.higher_is_better ? "; higher is better" : "");
    if (line->main->n_points > 1)
        lnt_block_line(out, "Since %s: %s", baseline, moves->str);
    else
        lnt_block_line(out, "%s", moves->str);
    lnt_plot(line->main, out);
    write_changes(trend, line, all, out);
    write_other_moves(line, out);
    write_movers(trend, line, baseline, out);
}

void lnt_write_trend_text(const LntReport *report, const GPtrArray *trends, LntOutput *out)
{
    for (guint i = 0; i < trends->len; i++) {
        const LntTrend *trend = trends->pdata[i];
        g_autoptr(LntCourses) courses = lnt_courses_new(report, trend->section);
        g_autoptr(GPtrArray) lines = lnt_trend_lines(courses, trend->steps);
        for (guint j = 0; j < lines->len; j++)
            write_line(trend, lines->pdata[j], report->all, out);
        if (lines->len == 0)
            lnt_block_heading(out, "%s: no test has passed with a value",
                              trend->section->history->machine);
    }
    lnt_markdown_fit(out);
}

/* `trend` for programs: a row for each machine, metric and run. The JSON adds the findings, and
 * the newest run against the baseline, each with the tests behind it. */
#include <math.h>

#include "report/data.h"
#include "report/trend/line.h"
#include "report/trend/trend.h"

static const char *const COLUMNS[] = {"machine",
                                      "revision",
                                      "time",
                                      "metric",
                                      "source",
                                      "unit",
                                      "tests",
                                      "sum",
                                      "geomean",
                                      "sum_change",
                                      "geomean_change",
                                      "sum_since_baseline",
                                      "geomean_since_baseline",
                                      "level",
                                      "level_low",
                                      "level_high",
                                      "verdict",
                                      "movers",
                                      NULL};

/* The values of a line at one run. */
typedef struct {
    double sum, geomean;
} Values;

static Values values_at(const LntTrendLine *line, LntPosition position)
{
    return (Values){line->sum ? line->sum->points[position].value : NAN,
                    line->geomean ? line->geomean->points[position].value : NAN};
}

static Values values_near(const LntTrendLine *line, LntPosition position)
{
    return (Values){line->sum ? lnt_course_value_at(line->sum, position) : NAN,
                    line->geomean ? lnt_course_value_at(line->geomean, position) : NAN};
}

static void add_changes(LntTable *table, Values before, Values after)
{
    lnt_table_number(table, after.sum / before.sum - 1);
    lnt_table_number(table, after.geomean / before.geomean - 1);
}

static void add_rows(LntTable *table, const LntTrend *trend, const LntTrendLine *line)
{
    const LntCourse *course = line->main;
    Values baseline = values_near(line, lnt_trend_baseline(trend)), previous = {NAN, NAN};
    for (LntPosition position = 0; position < course->n_points; position++) {
        if (!course->points[position].count)
            continue;
        const LntRun *run = lnt_history_run(course->history, position);
        const LntTotal *step = line->steps ? line->steps[position] : NULL;
        const LntEntry *entry = lnt_course_finding_at(course, position);
        Values values = values_at(line, position);
        double level = course->points[position].level;
        lnt_table_text(table, course->history->machine);
        lnt_table_text(table, run->revision);
        lnt_table_take(table, lnt_time_format(lnt_run_time(run)));
        lnt_table_text(table, course->metric);
        lnt_table_text(table, line->supplied ? "harness" : "computed");
        lnt_table_text(table, course->traits.unit);
        lnt_table_number(table, step ? (double)step->n_tests : NAN);
        lnt_table_number(table, values.sum);
        lnt_table_number(table, values.geomean);
        add_changes(table, previous, values);
        add_changes(table, baseline, values);
        lnt_table_number(table, level);
        lnt_table_number(table, level * (1 - course->noise));
        lnt_table_number(table, level * (1 + course->noise));
        lnt_table_text(table, entry ? lnt_verdict_name(entry->finding.verdict) : NULL);
        g_autofree char *movers = lnt_trend_movers(step, course->history->catalog, LNT_MOVERS);
        lnt_table_text(table, *movers ? movers : NULL);
        previous = values;
    }
}

static json_object *baseline_to_json(const LntTrend *trend, const LntTrendLine *line)
{
    const LntHistory *history = trend->section->history;
    LntPosition from = lnt_trend_baseline(trend);
    Values before = values_near(line, from), after = values_near(line, LNT_NO_POSITION);
    const struct {
        const char *key;
        json_object *value;
    } members[] = {
        {"machine", lnt_json_text(history->machine)},
        {"baseline", lnt_json_text(lnt_history_revision(history, from))},
        {"revision", lnt_json_text(lnt_history_revision(history, trend->section->last))},
        {"metric", lnt_json_text(line->main->metric)},
        {"source", lnt_json_text(line->supplied ? "harness" : "computed")},
        {"unit", lnt_json_text(line->main->traits.unit)},
        {"sum_before", lnt_json_number(before.sum)},
        {"sum_after", lnt_json_number(after.sum)},
        {"sum_change", lnt_json_number(after.sum / before.sum - 1)},
        {"geomean_before", lnt_json_number(before.geomean)},
        {"geomean_after", lnt_json_number(after.geomean)},
        {"geomean_change", lnt_json_number(after.geomean / before.geomean - 1)},
    };
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        lnt_json_set(object, members[i].key, members[i].value);
    const LntTotal *total =
        lnt_totals_find(trend->since_baseline, history->catalog, line->main->metric);
    lnt_json_set(
        object, "movers",
        lnt_movers_to_json(total && !line->supplied ? total : &(LntTotal){0}, history->catalog));
    return object;
}

static json_object *findings_to_json(const LntReport *report, const GPtrArray *trends)
{
    g_autoptr(LntTable) table = lnt_findings_table(report, false);
    json_object *findings = lnt_table_to_json(table);
    for (guint i = 0, row = 0; i < trends->len; i++) {
        const LntTrend *trend = trends->pdata[i];
        for (guint j = 0; j < trend->causes->len; j++)
            lnt_json_set(json_object_array_get_idx(findings, row++), "movers",
                         lnt_movers_to_json(&g_array_index(trend->causes, LntTotal, j),
                                            trend->section->history->catalog));
    }
    return findings;
}

void lnt_write_trend_data(const LntReport *report, const GPtrArray *trends, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new("trend", COLUMNS);
    g_autoptr(json_object) totals = json_object_new_array();
    for (guint i = 0; i < trends->len; i++) {
        const LntTrend *trend = trends->pdata[i];
        g_autoptr(LntCourses) courses = lnt_courses_new(report, trend->section);
        g_autoptr(GPtrArray) lines = lnt_trend_lines(courses, trend->steps);
        for (guint j = 0; j < lines->len; j++) {
            add_rows(table, trend, lines->pdata[j]);
            json_object_array_add(totals, baseline_to_json(trend, lines->pdata[j]));
        }
    }
    if (out->format == LNT_FORMAT_CSV) {
        lnt_table_write(table, out);
        return;
    }
    g_autoptr(json_object) document = json_object_new_object();
    lnt_json_set(document, "totals", g_steal_pointer(&totals));
    lnt_json_set(document, "findings", findings_to_json(report, trends));
    lnt_json_set(document, "trend", lnt_table_to_json(table));
    lnt_json_write(out->text, document);
}

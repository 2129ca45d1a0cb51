/* `history` for people. */
#include "report/history/history.h"
#include "report/overview.h"
#include "report/phrase.h"
#include "report/text/block.h"
#include "report/text/plot.h"

/* Without --all. */
enum { NEWEST_RUNS = 10, NEWEST_FINDINGS = 10, MOST_PLOTS = 6, MOST_LISTED = 40 };
enum { SAMPLES_LISTED = 5 };

static void write_findings(const LntCourse *course, bool all, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_changes_table_new();
    g_autoptr(GPtrArray) findings = lnt_course_settled(course);
    guint count = findings->len, shown = all ? count : MIN(count, NEWEST_FINDINGS);
    for (guint i = count - shown; i < count; i++) {
        const LntEntry *entry = findings->pdata[i];
        lnt_changes_table_add(table, entry,
                              entry->finding.test == LNT_NO_ID ? "the whole suite"
                                                               : lnt_phrase_binary(entry));
    }
    lnt_block_newest(out, "Findings", table, count);
}

static char *describe_samples(const LntPoint *point, const char *unit)
{
    if (point->count == 0 && point->outcome && point->outcome->status != LNT_STATUS_PASS)
        return g_strdup(point->outcome->status == LNT_STATUS_FAIL ? "failed" : "skipped");
    GString *text = g_string_new(NULL);
    guint shown = MIN(point->count, SAMPLES_LISTED);
    for (guint i = 0; i < shown; i++)
        lnt_phrase_append(text, ", ", lnt_phrase_value(point->samples[i], unit));
    lnt_phrase_append(text, " ", lnt_phrase_rest(point->count - shown, NULL));
    return g_string_free(text, FALSE);
}

static void write_runs(const LntCourse *course, bool all, LntOutput *out)
{
    static const char *const columns[] = {"revision", "time",    ">median", ">level",
                                          "binary",   "samples", NULL};
    g_autoptr(LntTable) table = lnt_table_new("runs", columns);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint run = 0; run < course->n_points; run++) {
        if (course->points[run].outcome)
            g_array_append_val(runs, run);
    }
    for (guint i = all ? 0 : runs->len - MIN(runs->len, NEWEST_RUNS); i < runs->len; i++) {
        guint run = g_array_index(runs, guint, i);
        const LntPoint *point = &course->points[run];
        lnt_table_take(table, lnt_phrase_run(course->history, run));
        lnt_table_take(table, lnt_overview_time(course->history, run));
        lnt_table_take(table, lnt_phrase_value(point->value, course->traits.unit));
        lnt_table_take(table, lnt_phrase_value(point->level, course->traits.unit));
        lnt_table_take(table, lnt_short_hash(point->outcome));
        lnt_table_take(table, describe_samples(point, course->traits.unit));
    }
    lnt_block_newest(out, "Runs", table, runs->len);
}

static void write_course(const LntCourses *courses, const LntCourse *course, LntOutput *out)
{
    g_autofree char *runs = lnt_overview_runs(courses->section);
    lnt_block_heading(out, "%s [%s]", course->test, course->metric);
    lnt_block_line(out, "On %s: %s; %s is better", course->history->machine, runs,
                   course->traits.higher_is_better ? "higher" : "lower");
    lnt_plot(course, out);
    write_findings(course, courses->report->all, out);
    write_runs(course, courses->report->all, out);
}

static void list_course(LntTable *table, const LntCourse *course)
{
    double latest = lnt_course_value_at(course, LNT_NO_POSITION);
    lnt_table_text(table, course->history->machine);
    lnt_table_text(table, course->test);
    lnt_table_text(table, course->metric);
    lnt_table_take(table, lnt_phrase_value(latest, course->traits.unit));
    lnt_table_number(table, course->findings->len);
}

void lnt_write_history_text(const LntReport *report, LntOutput *out)
{
    static const char *const columns[] = {"machine", "test",      "metric",
                                          ">latest", ">findings", NULL};
    g_autoptr(LntTable) others = lnt_table_new("series", columns);
    guint count = 0;
    for (guint i = 0; i < report->sections->len; i++) {
        g_autoptr(LntCourses) courses = lnt_courses_new(report, report->sections->pdata[i]);
        g_autoptr(GArray) series = lnt_courses_series(courses);
        for (guint j = 0; j < series->len; j++, count++) {
            if (!report->all && count >= MOST_PLOTS + MOST_LISTED)
                continue;
            g_autoptr(LntCourse) course =
                lnt_course_of_series(courses, g_array_index(series, LntId, j), G_MAXUINT);
            if (report->all || count < MOST_PLOTS)
                write_course(courses, course, out);
            else
                list_course(others, course);
        }
    }
    g_autofree char *title = g_strdup_printf(
        "%u more series; name one, or draw them all with --all", count - MIN(count, MOST_PLOTS));
    lnt_block_table(out, title, others);
    lnt_markdown_fit(out);
}

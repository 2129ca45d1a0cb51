/* `history` for programs. The CSV has a row for each sample, and the JSON an object for each run.
 */
#include <math.h>

#include "report/course.h"
#include "report/data.h"
#include "report/history/history.h"

#define RUN_COLUMNS                                                                                \
    "machine", "revision", "time", "test", "metric", "unit", "better", "status", "hash", "median", \
        "level", "verdict"

/* The verdict stands on the first run at the new level. */
static void add_run(LntTable *table, const LntCourse *course, LntPosition position)
{
    const LntPoint *point = &course->points[position];
    const LntEntry *entry = lnt_course_finding_at(course, position);
    const LntRun *run = lnt_history_run(course->history, position);
    lnt_table_text(table, course->history->machine);
    lnt_table_text(table, run->revision);
    lnt_table_take(table, lnt_time_format(lnt_run_time(run)));
    lnt_table_text(table, course->test);
    lnt_table_text(table, course->metric);
    lnt_table_text(table, course->traits.unit);
    lnt_table_text(table, course->traits.higher_is_better ? "higher" : "lower");
    lnt_table_text(table, lnt_status_name(point->outcome->status));
    lnt_table_text(table, lnt_outcome_hash(point->outcome));
    lnt_table_number(table, point->value);
    lnt_table_number(table, point->level);
    lnt_table_text(table, entry ? lnt_verdict_name(entry->finding.verdict) : NULL);
}

/* `samples` gets the JSON array of each row; it is NULL for the CSV. */
static void add_course(LntTable *table, const LntCourse *course, GPtrArray *samples)
{
    for (LntPosition position = 0; position < course->n_points; position++) {
        const LntPoint *point = &course->points[position];
        if (!point->outcome || (!point->count && point->outcome->status == LNT_STATUS_PASS))
            continue;
        for (guint i = 0; !samples && i < MAX(point->count, 1); i++) {
            add_run(table, course, position);
            lnt_table_number(table, point->count ? point->samples[i] : NAN);
        }
        if (!samples)
            continue;
        add_run(table, course, position);
        json_object *values = json_object_new_array_ext((int)MAX(point->count, 1));
        for (guint i = 0; i < point->count; i++)
            json_object_array_add(values, lnt_json_number(point->samples[i]));
        g_ptr_array_add(samples, values);
    }
}

static void add_courses(LntTable *table, const LntReport *report, GPtrArray *samples)
{
    for (guint i = 0; i < report->sections->len; i++) {
        g_autoptr(LntCourses) courses = lnt_courses_new(report, report->sections->pdata[i]);
        g_autoptr(GArray) series = lnt_courses_series(courses);
        for (guint j = 0; j < series->len; j++) {
            g_autoptr(LntCourse) course =
                lnt_course_of_series(courses, g_array_index(series, LntId, j), G_MAXUINT);
            add_course(table, course, samples);
        }
    }
}

static void write_json(const LntReport *report, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new("runs", (const char *const[]){RUN_COLUMNS, NULL});
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    add_courses(table, report, samples);
    json_object *runs = lnt_table_to_json(table);
    for (guint i = 0; i < samples->len; i++)
        lnt_json_set(json_object_array_get_idx(runs, i), "samples", samples->pdata[i]);

    g_autoptr(LntTable) findings = lnt_findings_table(report, false);
    g_autoptr(json_object) document = json_object_new_object();
    lnt_json_set(document, "runs", runs);
    lnt_json_set(document, "findings", lnt_table_to_json(findings));
    lnt_json_write(out->text, document);
}

void lnt_write_history_data(const LntReport *report, LntOutput *out)
{
    if (out->format == LNT_FORMAT_JSON) {
        write_json(report, out);
        return;
    }
    g_autoptr(LntTable) table =
        lnt_table_new("samples", (const char *const[]){RUN_COLUMNS, "value", NULL});
    add_courses(table, report, NULL);
    lnt_table_write(table, out);
}

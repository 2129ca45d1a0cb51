/* What `history` prints: a plot and two tables of each series for people, and for programs a CSV
 * row for each sample or a JSON object for each run. */
#include <math.h>

#include "report/phrase.h"
#include "report/report.h"
#include "report/series.h"
#include "report/text/text.h"

/* Without --all. */
enum { NEWEST_RUNS = 10, NEWEST_FINDINGS = 10, MOST_PLOTS = 6, MOST_LISTED = 40 };
enum { SAMPLES_LISTED = 5 };

static void write_findings(const LntSeriesView *view, bool all, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_changes_table_new();
    g_autoptr(GPtrArray) findings = lnt_series_view_settled(view);
    guint count = findings->len, shown = all ? count : MIN(count, NEWEST_FINDINGS);
    for (guint i = count - shown; i < count; i++) {
        const LntEntry *entry = findings->pdata[i];
        lnt_changes_table_add(table, entry,
                              entry->finding.test == LNT_NO_ID ? "the whole suite"
                                                               : lnt_phrase_binary(entry));
    }
    lnt_block_newest(out, "Findings", table, count);
}

static char *describe_samples(const LntRunPoint *point, const char *unit)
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

static void write_runs(const LntSeriesView *view, bool all, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new("revision,time,>median,>level,binary,samples");
    g_autoptr(GArray) runs = lnt_array_new(guint);
    for (guint run = 0; run < view->n_points; run++) {
        if (view->points[run].outcome)
            g_array_append_val(runs, run);
    }
    for (guint i = all ? 0 : runs->len - MIN(runs->len, NEWEST_RUNS); i < runs->len; i++) {
        guint run = g_array_index(runs, guint, i);
        const LntRunPoint *point = &view->points[run];
        lnt_table_take(table, lnt_phrase_run(view->history, run));
        lnt_table_take(table, lnt_phrase_time(view->history, run));
        lnt_table_take(table, lnt_phrase_value(point->value, view->traits.unit));
        lnt_table_take(table, lnt_phrase_value(point->level, view->traits.unit));
        lnt_table_take(table, lnt_phrase_hash(point->outcome));
        lnt_table_take(table, describe_samples(point, view->traits.unit));
    }
    lnt_block_newest(out, "Runs", table, runs->len);
}

static void write_series(const LntSection *section, const LntSeriesView *view, LntOutput *out)
{
    g_autofree char *runs = lnt_phrase_runs(section);
    lnt_block_heading(out, "%s [%s]", view->test, view->metric);
    lnt_block_line(out, "On %s: %s; %s is better", view->history->machine, runs,
                   view->traits.higher_is_better ? "higher" : "lower");
    g_autofree char *last = lnt_phrase_last_measured(view);
    g_autofree char *latest = lnt_phrase_latest(view);
    if (last)
        lnt_block_line(out, "In the newest run: %s; last %s", latest, last);
    lnt_plot(view, out);
    write_findings(view, section->report->all, out);
    write_runs(view, section->report->all, out);
}

static void list_series(LntTable *table, const LntSeriesView *view)
{
    LNT_TABLE_TEXTS(table, view->history->machine, view->test, view->metric);
    lnt_table_take(table, lnt_phrase_latest(view));
    lnt_table_number(table, view->findings->len);
}

void lnt_write_history_text(const LntReport *report, LntOutput *out)
{
    g_autoptr(LntTable) others = lnt_table_new("machine,test,metric,>latest,>findings");
    guint count = 0;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        g_autoptr(GPtrArray) all = lnt_section_series(section);
        LNT_FOR_EACH_POINTER (const LntSeries, series, all) {
            count++;
            if (!report->all && count > MOST_PLOTS + MOST_LISTED)
                continue;
            g_autoptr(LntSeriesView) view = lnt_series_view_new(section, series->id, G_MAXUINT);
            if (report->all || count <= MOST_PLOTS)
                write_series(section, view, out);
            else
                list_series(others, view);
        }
    }
    g_autofree char *title = g_strdup_printf(
        "%u more series; name one, or draw them all with --all", count - MIN(count, MOST_PLOTS));
    lnt_block_table(out, title, others);
    lnt_markdown_fit(out);
}

#define RUN_COLUMNS "machine,revision,time,test,metric,unit,better,status,hash,median,level,verdict"

/* The verdict stands on the first run at the new level. */
static void add_run(LntTable *table, const LntSeriesView *view, LntPosition position)
{
    const LntRunPoint *point = &view->points[position];
    const LntEntry *entry = lnt_series_view_finding_at(view, position);
    const LntRun *run = lnt_history_run(view->history, position);
    lnt_table_text(table, view->history->machine);
    lnt_table_text(table, run->revision);
    lnt_table_take(table, lnt_time_format(lnt_run_time(run)));
    LNT_TABLE_TEXTS(table, view->test, view->metric, view->traits.unit);
    lnt_table_text(table, view->traits.higher_is_better ? "higher" : "lower");
    lnt_table_text(table, lnt_status_name(point->outcome->status));
    lnt_table_text(table, lnt_outcome_hash(point->outcome));
    lnt_table_number(table, point->value);
    lnt_table_number(table, point->level);
    lnt_table_text(table, entry ? lnt_verdict_name(entry->finding.verdict) : NULL);
}

static bool has_row(const LntRunPoint *point)
{
    return point->outcome && (point->count || point->outcome->status != LNT_STATUS_PASS);
}

static void write_csv_rows(const LntSeriesView *view, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new(RUN_COLUMNS ",value");
    for (LntPosition position = 0; position < view->n_points; position++) {
        const LntRunPoint *point = &view->points[position];
        for (guint i = 0; has_row(point) && i < MAX(point->count, 1); i++) {
            add_run(table, view, position);
            lnt_table_number(table, point->count ? point->samples[i] : NAN);
        }
    }
    lnt_table_write_csv_rows(table, out->text);
    lnt_output_drain(out);
}

static void write_json_runs(const LntSeriesView *view, LntJsonStream *stream)
{
    g_autoptr(LntTable) table = lnt_table_new(RUN_COLUMNS);
    for (LntPosition position = 0; position < view->n_points; position++) {
        const LntRunPoint *point = &view->points[position];
        if (!has_row(point))
            continue;
        add_run(table, view, position);
        json_object *run = lnt_table_row_to_json(table, lnt_table_rows(table) - 1);
        json_object *samples = lnt_json_add_array(run, "samples");
        for (guint i = 0; i < point->count; i++)
            json_object_array_add(samples, lnt_json_number(point->samples[i]));
        lnt_json_take(stream, NULL, run);
    }
}

/* One series at a time, since years of a whole suite are gigabytes of text. */
void lnt_write_history_data(const LntReport *report, LntOutput *out)
{
    bool json = out->format == LNT_FORMAT_JSON;
    LntJsonStream stream = {.out = out};
    if (json) {
        lnt_json_open_object(&stream, NULL);
        lnt_json_open_array(&stream, "runs");
    } else {
        g_string_append(out->text, RUN_COLUMNS ",value\n");
    }
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        g_autoptr(GPtrArray) all = lnt_section_series(section);
        LNT_FOR_EACH_POINTER (const LntSeries, series, all) {
            g_autoptr(LntSeriesView) view = lnt_series_view_new(section, series->id, G_MAXUINT);
            if (json)
                write_json_runs(view, &stream);
            else
                write_csv_rows(view, out);
        }
    }
    if (!json)
        return;
    lnt_json_close(&stream);
    g_autoptr(LntTable) findings = lnt_findings_table(report, false);
    lnt_table_write_json(findings, &stream, "findings");
    lnt_json_close(&stream);
}

#include "report/trend/trend.h"

#include "report/overview.h"
#include "report/page/data.h"

static void write_page(const LntReport *report, const GPtrArray *trends, LntOutput *out)
{
    g_autoptr(json_object) page = lnt_page_new("trend", "Totals over time");
    lnt_page_add_line(page, "notes",
                      "Each run's move is that of the tests it shares with the run before, so a "
                      "test that joins, leaves or fails does not move a total.");
    for (guint i = 0; i < trends->len; i++) {
        const LntTrend *trend = trends->pdata[i];
        g_autoptr(LntCourses) courses = lnt_courses_new(report, trend->section);
        json_object *machine = lnt_page_add_machine(page, courses, trend);
        g_autofree char *runs = lnt_overview_runs(trend->section);
        lnt_page_add_line(machine, "facts", runs);
        lnt_page_add_totals(machine, courses, trend->steps, trend);
    }
    g_autoptr(GString) plain = g_string_new(NULL);
    lnt_write_trend_text(report, trends, &(LntOutput){.text = plain, .format = LNT_FORMAT_TEXT});
    lnt_page_write(page, plain, out);
}

void lnt_write_trend(const LntReport *report, const GPtrArray *trends, LntOutput *out)
{
    if (out->format == LNT_FORMAT_HTML)
        write_page(report, trends, out);
    else if (out->format == LNT_FORMAT_CSV || out->format == LNT_FORMAT_JSON)
        lnt_write_trend_data(report, trends, out);
    else
        lnt_write_trend_text(report, trends, out);
}

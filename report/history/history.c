#include "report/history/history.h"

#include "report/overview.h"
#include "report/page/data.h"

/* The one test that the page is about, or NULL if there are several. */
static const char *only_test(const LntReport *report)
{
    const char *name = NULL;
    for (guint i = 0; i < report->sections->len; i++) {
        g_autoptr(LntCourses) courses = lnt_courses_new(report, report->sections->pdata[i]);
        g_autoptr(GArray) series = lnt_courses_series(courses);
        const LntCatalog *catalog = courses->section->history->catalog;
        for (guint j = 0; j < series->len; j++) {
            LntId test = lnt_catalog_series(catalog, g_array_index(series, LntId, j))->test;
            if (name && !g_str_equal(name, lnt_catalog_test(catalog, test)))
                return NULL;
            name = lnt_catalog_test(catalog, test);
        }
    }
    return name;
}

static void write_page(const LntReport *report, const char *name, LntOutput *out)
{
    const char *test = only_test(report);
    g_autofree char *headline =
        test ? g_strdup(test) : g_strdup_printf("Tests that match '%s'", name);
    g_autoptr(json_object) page = lnt_page_new("history", headline);
    LntPageBudget budget = lnt_page_budget(report);
    lnt_page_add_line(page, "notes", lnt_page_budget_note(budget));
    for (guint i = 0; i < report->sections->len; i++) {
        g_autoptr(LntCourses) courses = lnt_courses_new(report, report->sections->pdata[i]);
        json_object *machine = lnt_page_add_machine(page, courses, NULL);
        g_autofree char *runs = lnt_overview_runs(courses->section);
        lnt_page_add_line(machine, "facts", runs);
        lnt_page_add_tests(machine, courses, budget);
    }
    g_autoptr(GString) plain = g_string_new(NULL);
    lnt_write_history_text(report, &(LntOutput){.text = plain, .format = LNT_FORMAT_TEXT});
    lnt_page_write(page, plain, out);
}

void lnt_write_history(const LntReport *report, const char *name, LntOutput *out)
{
    if (out->format == LNT_FORMAT_HTML)
        write_page(report, name, out);
    else if (out->format == LNT_FORMAT_CSV || out->format == LNT_FORMAT_JSON)
        lnt_write_history_data(report, out);
    else
        lnt_write_history_text(report, out);
}

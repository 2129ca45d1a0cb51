/* The page of report, replay and compare. */
#include "report/formats.h"
#include "report/overview.h"
#include "report/page/data.h"
#include "report/phrase.h"
#include "report/steps.h"

static void set_text(json_object *object, const char *key, const char *text)
{
    lnt_json_set(object, key, lnt_page_text(text));
}

static void add_totals(json_object *machine, const LntCourses *courses)
{
    const LntSection *section = courses->section;
    const GPtrArray *window = section->window;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint run = 0; run + 1 < window->len; run++)
        g_ptr_array_add(steps, lnt_window_step(section, courses->report->settings, run));
    g_ptr_array_add(steps, g_array_ref(section->totals));
    lnt_page_add_totals(machine, courses, steps, NULL);
}

static void add_section(json_object *page, const LntReport *report, const LntSection *section,
                        LntPageBudget budget)
{
    g_autoptr(LntCourses) courses = lnt_courses_new(report, section);
    json_object *machine = lnt_page_add_machine(page, courses, NULL);
    g_autofree char *headline = lnt_phrase_headline(section);
    set_text(machine, "headline", headline);
    lnt_json_set(machine, "trial", json_object_new_boolean(section->trial));
    lnt_json_set(machine, "current", json_object_new_boolean(lnt_overview_is_current(section)));
    lnt_json_set(machine, "older", json_object_new_int64(section->n_older));
    g_autofree char *first = lnt_phrase_run(section->history, section->first);
    set_text(machine, "firstRevision", first);
    lnt_json_set(machine, "replayed", json_object_new_int64(section->last - section->first + 1));

    g_auto(GStrv) facts = lnt_overview_facts(report, section);
    for (char **fact = facts; *fact; fact++)
        lnt_page_add_line(machine, "facts", *fact);
    g_auto(GStrv) notes = lnt_phrase_notes(report, section);
    for (char **note = notes; *note; note++)
        lnt_page_add_line(machine, "notes", *note);
    lnt_page_add_tests(machine, courses, budget);
    add_totals(machine, courses);
}

static json_object *score_to_json(const LntScore *score)
{
    json_object *object = json_object_new_object();
    lnt_json_set(object, "known changes", json_object_new_int64(score->changes));
    lnt_json_set(object, "found", json_object_new_int64(score->found));
    lnt_json_set(object, "on the same run", json_object_new_int64(score->found_same_run));
    lnt_json_set(object, "missed", json_object_new_int64(score->changes - score->found));
    lnt_json_set(object, "false alarms", json_object_new_int64(score->false_alarms));
    return object;
}

void lnt_write_html(const LntReport *report, LntOutput *out)
{
    static const char *const kinds[] = {[LNT_REPORT_RUN] = "report",
                                        [LNT_REPORT_REPLAY] = "replay",
                                        [LNT_REPORT_COMPARE] = "compare"};
    g_autofree char *headline = lnt_overview_headline(report);
    g_autoptr(json_object) page = lnt_page_new(kinds[report->kind], headline);
    LntPageBudget budget = lnt_page_budget(report);
    lnt_page_add_line(page, "notes", lnt_page_budget_note(budget));
    if (report->scored)
        lnt_json_set(page, "score", score_to_json(&report->score));
    g_autoptr(GPtrArray) sections = lnt_overview_sections(report);
    for (guint i = 0; i < sections->len; i++)
        add_section(page, report, sections->pdata[i], budget);

    g_autoptr(GString) plain = g_string_new(NULL);
    lnt_write_text(report, &(LntOutput){.text = plain, .format = LNT_FORMAT_TEXT});
    lnt_page_write(page, plain, out);
}

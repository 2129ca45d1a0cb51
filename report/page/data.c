#include "report/page/data.h"

#include <math.h>

#include "report/overview.h"
#include "report/page/findings.h"
#include "report/page/page.h"
#include "report/phrase.h"

extern const char lnt_asset_layout_css[], lnt_asset_charts_css[], lnt_asset_dom_js[],
    lnt_asset_words_js[], lnt_asset_data_js[], lnt_asset_drawing_js[], lnt_asset_spark_js[],
    lnt_asset_layers_js[], lnt_asset_chart_js[], lnt_asset_list_js[], lnt_asset_rows_js[],
    lnt_asset_totals_js[], lnt_asset_pages_js[], lnt_asset_main_js[];

enum { MOVERS_ON_HOVER = 3, MOST_PLAIN_BYTES = 50000 };

static json_object *add_list(json_object *owner, const char *key)
{
    json_object *list = json_object_new_array();
    lnt_json_set(owner, key, list);
    return list;
}

static json_object *pair(json_object *first, json_object *second)
{
    json_object *both = json_object_new_array_ext(2);
    json_object_array_add(both, first);
    json_object_array_add(both, second);
    return both;
}

void lnt_page_add_line(json_object *owner, const char *list, const char *line)
{
    if (line)
        json_object_array_add(json_object_object_get(owner, list), lnt_page_text(line));
}

json_object *lnt_page_new(const char *kind, const char *headline)
{
    json_object *page = json_object_new_object(), *headings = json_object_new_object();
    for (int verdict = 0; verdict < LNT_VERDICTS; verdict++)
        lnt_json_set(headings, lnt_verdict_name((LntVerdict)verdict),
                     lnt_page_text(lnt_phrase_heading((LntVerdict)verdict)));
    lnt_json_set(page, "kind", lnt_page_text(kind));
    lnt_json_set(page, "headline", lnt_page_text(headline));
    lnt_json_set(page, "headings", headings);
    add_list(page, "machines");
    add_list(page, "notes");
    return page;
}

json_object *lnt_page_add_machine(json_object *page, const LntCourses *courses,
                                  const LntTrend *trend)
{
    const LntSection *section = courses->section;
    json_object *machine = json_object_new_object();
    json_object_array_add(json_object_object_get(page, "machines"), machine);
    lnt_json_set(machine, "name", lnt_page_text(section->history->machine));
    lnt_json_set(machine, "findings", lnt_page_findings(courses, trend));
    json_object *runs = add_list(machine, "runs");
    for (guint i = 0; i < section->window->len; i++) {
        LntPosition position = section->window_first + i;
        g_autofree char *revision = lnt_phrase_run(section->history, position);
        g_autofree char *time = lnt_overview_time(section->history, position);
        json_object_array_add(runs, pair(lnt_page_text(revision), lnt_page_text(time)));
    }
    if (trend && trend->baseline != LNT_NO_POSITION)
        lnt_json_set(machine, "baseline", json_object_new_int64(trend->baseline));
    static const char *const lists[] = {"facts", "notes", "tests", "totals", "movers"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        add_list(machine, lists[i]);
    return machine;
}

/* A test's series cover the same runs, so they share its list of hashes. */
void lnt_page_add_tests(json_object *machine, const LntCourses *courses, LntPageBudget budget)
{
    const LntSection *section = courses->section;
    g_autoptr(GArray) all = lnt_courses_series(courses);
    g_autofree bool *listed = lnt_page_listed_tests(section);
    json_object *tracks = NULL;
    LntId previous = LNT_NO_ID;
    for (guint i = 0; i < all->len; i++) {
        const LntSeries *series =
            lnt_catalog_series(section->history->catalog, g_array_index(all, LntId, i));
        guint runs =
            lnt_page_budget_runs(section, listed[series->test] ? budget.listed : budget.quiet);
        if (runs == 0)
            continue;
        g_autoptr(LntCourse) course = lnt_course_of_series(courses, series->id, runs);
        if (series->test != previous) {
            json_object *test = json_object_new_object();
            json_object_array_add(json_object_object_get(machine, "tests"), test);
            lnt_json_set(test, "test", lnt_page_text(course->test));
            lnt_json_set(test, "hashes", lnt_page_hashes(course));
            tracks = add_list(test, "tracks");
            previous = series->test;
        }
        json_object *track = lnt_page_track(course, section->window_first);
        lnt_json_set(track, "series", json_object_new_int64(series->id));
        json_object_array_add(tracks, track);
    }
}

/* For each run, [index in `names`, change] of the tests that moved it most. */
static json_object *step_movers(const LntTrendLine *line, json_object *names)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL); /* name -> index + 1 */
    json_object *steps = json_object_new_array();
    for (guint run = 0; run < line->main->n_points; run++) {
        const LntTotal *step = line->steps[run];
        json_object *movers = json_object_new_array_ext(MOVERS_ON_HOVER);
        json_object_array_add(steps, movers);
        for (guint i = 0; step && i < MIN(step->n_movers, MOVERS_ON_HOVER); i++) {
            const LntMover *mover = &step->movers[i];
            gpointer name = (gpointer)lnt_mover_test(mover, line->main->history->catalog);
            if (!g_hash_table_contains(indices, name)) {
                json_object_array_add(names, lnt_page_text(name));
                g_hash_table_insert(indices, name,
                                    GSIZE_TO_POINTER(json_object_array_length(names)));
            }
            int index = GPOINTER_TO_INT(g_hash_table_lookup(indices, name)) - 1;
            json_object_array_add(movers,
                                  pair(json_object_new_int(index),
                                       lnt_page_figure(lnt_rise(mover->before, mover->after))));
        }
    }
    return steps;
}

/* [run, change] of each. */
static json_object *other_moves(const LntTrendLine *line)
{
    g_autoptr(GArray) runs = lnt_trend_other_moves(line);
    json_object *moves = json_object_new_array();
    for (guint i = 0; i < runs->len; i++) {
        guint run = g_array_index(runs, guint, i);
        json_object_array_add(
            moves, pair(json_object_new_int64(run), lnt_page_figure(lnt_trend_step(line, run))));
    }
    return moves;
}

static json_object *total_to_json(const LntTrendLine *line, LntPosition from, LntPosition origin)
{
    json_object *total = json_object_new_object();
    lnt_json_set(total, "metric", lnt_page_text(line->main->metric));
    lnt_json_set(total, "supplied", json_object_new_boolean(line->supplied));
    if (line->geomean)
        lnt_json_set(total, "geomean", lnt_page_track(line->geomean, origin));
    if (line->sum)
        lnt_json_set(total, "sum", lnt_page_track(line->sum, origin));
    const LntCourse *shown = line->sum ? line->sum : line->geomean;
    bool moved = from < line->main->first + line->main->n_points - 1;
    double before = moved ? lnt_course_value_at(shown, from) : NAN;
    lnt_json_set(total, "before", lnt_page_figure(before));
    lnt_json_set(total, "after", lnt_page_figure(lnt_course_value_at(shown, LNT_NO_POSITION)));
    lnt_json_set(total, "change",
                 lnt_page_figure(moved ? lnt_trend_change(line->main, from) : NAN));
    return total;
}

void lnt_page_add_totals(json_object *machine, const LntCourses *courses, const GPtrArray *steps,
                         const LntTrend *trend)
{
    const LntSection *section = courses->section;
    const LntCatalog *catalog = section->history->catalog;
    guint newest = steps->len - 1;
    LntPosition from =
        trend ? lnt_trend_baseline(trend) : section->window_first + MAX(newest, 1) - 1;
    g_autoptr(GPtrArray) lines = lnt_trend_lines(courses, steps);
    for (guint i = 0; i < lines->len; i++) {
        const LntTrendLine *line = lines->pdata[i];
        if (!trend && !line->main->points[newest].count)
            continue;
        json_object *total = total_to_json(line, from, section->window_first);
        json_object_array_add(json_object_object_get(machine, "totals"), total);
        if (line->supplied)
            continue;
        const LntTotal *step = line->steps[newest];
        const LntTotal *cause =
            trend ? lnt_totals_find(trend->since_baseline, catalog, line->main->metric) : step;
        lnt_json_set(total, "tests", step ? json_object_new_int64(step->n_tests) : NULL);
        lnt_json_set(total, "noise", step ? lnt_page_figure(step->noise) : NULL);
        lnt_json_set(total, "moves", other_moves(line));
        lnt_json_set(total, "movers", lnt_page_movers(cause, catalog));
        lnt_json_set(total, "steps", step_movers(line, json_object_object_get(machine, "movers")));
    }
}

/* The first lines of a text, escaped. */
static char *start_of(const GString *plain)
{
    if (plain->len <= MOST_PLAIN_BYTES)
        return g_markup_escape_text(plain->str, -1);
    const char *end = g_strrstr_len(plain->str, MOST_PLAIN_BYTES, "\n");
    g_autofree char *start = g_markup_escape_text(plain->str, end ? end - plain->str : 0);
    return g_strconcat(start, "\n…", NULL);
}

void lnt_page_write(json_object *page, const GString *plain, LntOutput *out)
{
    static const char *const styles[] = {lnt_asset_layout_css, lnt_asset_charts_css, NULL};
    static const char *const scripts[] = {lnt_asset_dom_js,
                                          lnt_asset_words_js,
                                          lnt_asset_data_js,
                                          lnt_asset_drawing_js,
                                          lnt_asset_spark_js,
                                          lnt_asset_layers_js,
                                          lnt_asset_chart_js,
                                          lnt_asset_list_js,
                                          lnt_asset_rows_js,
                                          lnt_asset_totals_js,
                                          lnt_asset_pages_js,
                                          lnt_asset_main_js,
                                          NULL};
    g_autofree char *title = g_strdup_printf(
        "%s · lnt-analyze %s", json_object_get_string(json_object_object_get(page, "headline")),
        json_object_get_string(json_object_object_get(page, "kind")));
    LntPage frame = {title, styles, scripts};
    g_autofree char *text = start_of(plain);
    lnt_page_begin(out->text, &frame);
    g_string_append_printf(out->text, "<pre class=\"without-script\">%s</pre>\n", text);
    lnt_page_data(out->text, "data", page);
    lnt_page_end(out->text, &frame);
}

#include "report/trend/line.h"

#include <math.h>

#include "report/phrase.h"

/* A move of this many half-widths of the band is four times the usual one. */
#define LARGE_MOVE 3

enum { MOST_LARGE_MOVES = 5 };

static void free_line(gpointer data)
{
    LntTrendLine *line = data;
    lnt_course_free(line->geomean);
    lnt_course_free(line->sum);
    g_free(line->steps);
    g_free(line);
}

/* What `value` was before a move. A move from or to zero has no ratio, and is added. */
static double undo_move(double value, double before, double after)
{
    if (!isfinite(before) || !isfinite(after))
        return value;
    if (value == after)
        return before;
    return before > 0 && after > 0 ? value * (before / after) : value + (before - after);
}

/* NULL if no run has the figure. */
static LntCourse *chain(const LntCourses *courses, const LntTotal **steps, LntId series, bool sums)
{
    guint count = courses->section->window->len;
    g_autofree double *values = g_new(double, count);
    double value = NAN;
    for (guint run = count; run-- > 0;) {
        const LntTotal *step = steps[run];
        values[run] = NAN;
        if (!step)
            continue;
        double after = sums ? step->sum_after : step->geomean_after;
        values[run] = value = isnan(value) ? after : value;
        value = undo_move(value, sums ? step->sum_before : step->geomean_before, after);
    }
    if (isnan(value))
        return NULL;
    LntCourse *course = lnt_course_of_total(courses, series, values);
    lnt_course_set_noise(courses, course);
    return course;
}

static void add_computed(GPtrArray *lines, const LntCourses *courses, const GPtrArray *steps,
                         const LntSeries *series)
{
    LntTrendLine *line = g_new0(LntTrendLine, 1);
    line->steps = g_new0(const LntTotal *, steps->len);
    for (guint run = 0; run < steps->len; run++)
        line->steps[run] =
            lnt_totals_find(steps->pdata[run], courses->section->history->catalog, series->metric);
    line->geomean = chain(courses, line->steps, series->id, false);
    line->sum = chain(courses, line->steps, series->id, true);
    /* Where no test is above zero any more, a mean of those that once were would hide the sum. */
    if (line->geomean && line->sum &&
        line->sum->points[steps->len - 1].count > line->geomean->points[steps->len - 1].count)
        g_clear_pointer(&line->geomean, lnt_course_free);
    line->main = line->geomean ? line->geomean : line->sum;
    if (line->main)
        g_ptr_array_add(lines, line);
    else
        free_line(line);
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    const LntTrendLine *left = *(LntTrendLine *const *)a, *right = *(LntTrendLine *const *)b;
    int order = left->supplied - right->supplied;
    return order ? order : lnt_metric_order(left->main->metric, right->main->metric);
}

GPtrArray *lnt_trend_lines(const LntCourses *courses, const GPtrArray *steps)
{
    const LntCatalog *catalog = courses->section->history->catalog;
    GPtrArray *lines = g_ptr_array_new_with_free_func(free_line);
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    for (guint run = steps->len; run-- > 0;) {
        const GArray *totals = steps->pdata[run];
        for (guint i = 0; i < totals->len; i++) {
            const LntSeries *series =
                lnt_catalog_series(catalog, g_array_index(totals, LntTotal, i).series);
            if (g_hash_table_add(metrics, (gpointer)series->metric))
                add_computed(lines, courses, steps, series);
        }
    }
    LntId supplied = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    for (LntId id = 0; supplied != LNT_NO_ID && id < lnt_catalog_n_series(catalog); id++) {
        if (lnt_catalog_series(catalog, id)->test != supplied)
            continue;
        g_autoptr(LntCourse) course = lnt_course_of_series(courses, id, G_MAXUINT);
        if (isnan(lnt_course_value_at(course, 0)))
            continue;
        lnt_course_set_noise(courses, course);
        LntTrendLine line = {.supplied = true, .sum = course, .main = course};
        g_ptr_array_add(lines, g_memdup2(&line, sizeof line));
        course = NULL;
    }
    g_ptr_array_sort(lines, compare_lines);
    return lines;
}

double lnt_trend_change(const LntCourse *course, LntPosition from)
{
    if (!course)
        return NAN;
    return lnt_rise(lnt_course_value_at(course, from),
                    lnt_course_value_at(course, LNT_NO_POSITION));
}

double lnt_trend_step(const LntTrendLine *line, guint run)
{
    const LntTotal *step = line->steps ? line->steps[run] : NULL;
    if (!step)
        return NAN;
    return line->geomean ? step->geomean_after / step->geomean_before - 1
                         : lnt_rise(step->sum_before, step->sum_after);
}

static int compare_moves(gconstpointer a, gconstpointer b, gpointer line)
{
    double left = fabs(lnt_trend_step(line, *(const guint *)a));
    double right = fabs(lnt_trend_step(line, *(const guint *)b));
    return (left < right) - (left > right);
}

GArray *lnt_trend_other_moves(const LntTrendLine *line)
{
    const LntCourse *course = line->main;
    double least = fmax(course->traits.min_change, LARGE_MOVE * course->noise);
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint run = 1; run < course->n_points; run++) {
        if (fabs(lnt_trend_step(line, run)) >= least &&
            !lnt_course_finding_at(course, course->first + run))
            g_array_append_val(runs, run);
    }
    g_array_sort_with_data(runs, compare_moves, (gpointer)line);
    return g_array_set_size(runs, MIN(runs->len, MOST_LARGE_MOVES));
}

char *lnt_trend_movers(const LntTotal *total, const LntCatalog *catalog, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; total && i < MIN(total->n_movers, most); i++) {
        const LntMover *mover = &total->movers[i];
        g_autofree char *change = lnt_phrase_percent(lnt_rise(mover->before, mover->after));
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", lnt_mover_test(mover, catalog),
                               *change ? change : "from zero");
    }
    return g_string_free(text, FALSE);
}

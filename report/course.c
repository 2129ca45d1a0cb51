#include "report/course.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"

/* With normal noise, the median move between two runs is 0.6745 sqrt(2) standard deviations, and a
 * run lies within 1.96 of them from its level 19 times in 20. */
#define BAND_PER_MEDIAN_MOVE (1.96 / (0.6745 * G_SQRT2))
/* A move of this many half-widths of the band is 3.5 standard deviations of a move. */
#define STEP_IN_BANDS 2.5

enum { FEWEST_MOVES = 5 }; /* from which to tell the noise */

LntCourses *lnt_courses_new(const LntReport *report, const LntSection *section)
{
    LntCourses *courses = g_new(LntCourses, 1);
    *courses = (LntCourses){
        report, section, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_ptr_array_new()};
    for (guint i = 0; i < section->past->len; i++) {
        LntEntry *entry = &g_array_index(section->past, LntEntry, i);
        gpointer key = GUINT_TO_POINTER(entry->finding.series);
        GPtrArray *list = entry->finding.test == LNT_NO_ID
                              ? courses->on_totals
                              : g_hash_table_lookup(courses->findings, key);
        if (!list) {
            list = g_ptr_array_new();
            g_hash_table_insert(courses->findings, key, list);
        }
        g_ptr_array_add(list, entry);
    }
    return courses;
}

void lnt_courses_free(LntCourses *courses)
{
    if (!courses)
        return;
    g_hash_table_unref(courses->findings);
    g_ptr_array_unref(courses->on_totals);
    g_free(courses);
}

static int compare_series(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, *(const LntId *)a);
    const LntSeries *right = lnt_catalog_series(catalog, *(const LntId *)b);
    int order =
        strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
    return order ? order : lnt_metric_order(left->metric, right->metric);
}

int lnt_metric_order(const char *left, const char *right)
{
    int order = (strcmp(left, LNT_DEFAULT_METRIC) != 0) - (strcmp(right, LNT_DEFAULT_METRIC) != 0);
    return order ? order : strcmp(left, right);
}

GArray *lnt_courses_series(const LntCourses *courses)
{
    const LntSection *section = courses->section;
    LntCatalog *catalog = section->history->catalog;
    g_autofree bool *seen = g_new0(bool, lnt_catalog_n_series(catalog));
    GArray *series = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (guint run = 0; run < section->window->len; run++) {
        const LntResults *results = section->window->pdata[run];
        for (size_t i = 0; i < results->n_cells; i++) {
            LntId id = results->cells[i].series;
            if (!seen[id])
                g_array_append_val(series, id);
            seen[id] = true;
        }
    }
    g_array_sort_with_data(series, compare_series, catalog);
    return series;
}

static LntCourse *new_course(const LntCourses *courses, LntId series, guint n_points)
{
    const LntSection *section = courses->section;
    const LntCatalog *catalog = section->history->catalog;
    LntCourse *course = g_new(LntCourse, 1);
    *course = (LntCourse){
        .history = section->history,
        .test = LNT_TOTAL_TEST,
        .metric = lnt_catalog_series(catalog, series)->metric,
        .traits = lnt_series_traits(catalog, series, courses->report->settings),
        .noise = NAN,
        .first = section->window_first + section->window->len - n_points,
        .points = g_new0(LntPoint, n_points),
        .n_points = n_points,
        .findings = g_ptr_array_new(),
    };
    return course;
}

void lnt_course_free(LntCourse *course)
{
    if (!course)
        return;
    g_free(course->points);
    g_ptr_array_unref(course->findings);
    g_free(course);
}

static void cut_at(const LntCourse *course, bool *cuts, LntPosition position)
{
    if (position >= course->first && position - course->first < course->n_points)
        cuts[position - course->first] = true;
}

static void cut_at_changes(const LntCourse *course, bool *cuts, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const LntEntry *entry = findings->pdata[i];
        LntVerdict verdict = entry->finding.verdict;
        bool change = verdict == LNT_VERDICT_REGRESSED || verdict == LNT_VERDICT_IMPROVED ||
                      verdict == LNT_VERDICT_ENVIRONMENT;
        if (!change || entry->metric != course->metric)
            continue;
        cut_at(course, cuts, entry->finding.since);
        if (entry->finding.flags & LNT_FLAG_DRIFT)
            cut_at(course, cuts, entry->finding.raised);
    }
}

/* The runs (guint) that have a value. */
static GArray *measured_runs(const LntCourse *course)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint run = 0; run < course->n_points; run++) {
        if (course->points[run].count)
            g_array_append_val(runs, run);
    }
    return runs;
}

/* The size of the move between two of `runs`, relative to the first. */
static double move_size(const LntCourse *course, const GArray *runs, guint from, guint to)
{
    double before = course->points[g_array_index(runs, guint, from)].value;
    double after = course->points[g_array_index(runs, guint, to)].value;
    return before == after ? 0 : fmin(fabs(after / before - 1), G_MAXDOUBLE);
}

/* A step lasts if the runs on either side of it agree. With no noise, every move is a step. */
static void cut_at_steps(const LntCourse *course, bool *cuts)
{
    g_autoptr(GArray) runs = measured_runs(course);
    for (guint i = 1; i < runs->len; i++) {
        double size = move_size(course, runs, i - 1, i);
        if (course->noise > 0) {
            size = fmin(size, i > 1 ? move_size(course, runs, i - 2, i) : 0);
            size = fmin(size, i + 1 < runs->len ? move_size(course, runs, i - 1, i + 1) : 0);
        }
        if (size > STEP_IN_BANDS * course->noise)
            cuts[g_array_index(runs, guint, i)] = true;
    }
}

/* Where a new level begins: at a change of the series or of the whole suite, and at a restart. */
static bool *find_cuts(const LntCourses *courses, const LntCourse *course)
{
    bool *cuts = g_new0(bool, course->n_points);
    if (isfinite(course->noise))
        cut_at_steps(course, cuts);
    cut_at_changes(course, cuts, course->findings);
    cut_at_changes(course, cuts, courses->on_totals);
    const GPtrArray *decisions = courses->section->triage;
    for (guint i = 0; i < decisions->len; i++) {
        const LntTriage *triage = decisions->pdata[i];
        if (triage->kind == LNT_TRIAGE_RESTART && g_strcmp0(triage->test, course->test) == 0 &&
            (!triage->metric || g_str_equal(triage->metric, course->metric)))
            cut_at(course, cuts, lnt_history_find_kept(course->history, triage->revision));
    }
    if (courses->report->kind == LNT_REPORT_COMPARE)
        cut_at(course, cuts, course->first + course->n_points - 1);
    return cuts;
}

static void set_levels(const LntCourses *courses, LntCourse *course)
{
    g_autofree bool *cuts = find_cuts(courses, course);
    g_autoptr(GArray) pool = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint start = 0, end = 1; end <= course->n_points; end++) {
        const LntPoint *point = &course->points[end - 1];
        g_array_append_vals(pool, point->samples ? point->samples : &point->value, point->count);
        if (end < course->n_points && !cuts[end])
            continue;
        double level = lnt_median((const double *)pool->data, pool->len);
        for (; start < end; start++)
            course->points[start].level = level;
        g_array_set_size(pool, 0);
    }
}

/* Runs with the same binary get the same number, however far apart they are. */
static void number_binaries(LntCourse *course)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    const LntPoint *previous = NULL;
    guint count = 0;
    for (guint i = 0; i < course->n_points; i++) {
        LntPoint *point = &course->points[i];
        if (!point->outcome)
            continue;
        const LntIdentity *identity = &point->outcome->identity;
        const guint64 *key =
            &identity->key[identity->key[LNT_HASH_OWN] ? LNT_HASH_OWN : LNT_HASH_GIVEN];
        if (!*key)
            continue;
        if (previous &&
            lnt_identity_compare(previous->outcome->identity, *identity) == LNT_BINARY_SAME) {
            point->binary = previous->binary;
        } else {
            const LntPoint *earlier = g_hash_table_lookup(seen, key);
            point->binary = earlier ? earlier->binary : ++count;
        }
        g_hash_table_insert(seen, (gpointer)key, point);
        previous = point;
    }
}

static int compare_raised(gconstpointer a, gconstpointer b)
{
    LntPosition left = (*(const LntEntry *const *)a)->finding.raised;
    LntPosition right = (*(const LntEntry *const *)b)->finding.raised;
    return (left > right) - (left < right);
}

/* A change of the machine is raised once, on the total, but it explains a step of every test. */
static void add_environment(const LntCourses *courses, LntCourse *course)
{
    for (guint i = 0; i < courses->on_totals->len; i++) {
        LntEntry *entry = courses->on_totals->pdata[i];
        if (entry->metric == course->metric && entry->finding.verdict == LNT_VERDICT_ENVIRONMENT)
            g_ptr_array_add(course->findings, entry);
    }
    g_ptr_array_sort(course->findings, compare_raised);
}

LntCourse *lnt_course_of_series(const LntCourses *courses, LntId series, guint most)
{
    const LntSection *section = courses->section;
    const LntCatalog *catalog = section->history->catalog;
    LntId test = lnt_catalog_series(catalog, series)->test;
    LntCourse *course = new_course(courses, series, MIN(most, section->window->len));
    course->test = lnt_catalog_test(catalog, test);
    for (guint i = 0; i < course->n_points; i++) {
        const LntResults *results = lnt_section_results(section, course->first + i);
        const LntCell *cell = lnt_results_measured(results, series);
        LntPoint *point = &course->points[i];
        point->outcome =
            cell ? &results->outcomes[cell->outcome] : lnt_results_outcome(results, test);
        point->samples = cell ? results->samples + cell->first : NULL;
        point->count = cell ? cell->count : 0;
        point->value = lnt_median(point->samples, point->count);
    }
    GPtrArray *findings = g_hash_table_lookup(courses->findings, GUINT_TO_POINTER(series));
    if (findings)
        g_ptr_array_extend(course->findings, findings, NULL, NULL);
    add_environment(courses, course);
    number_binaries(course);
    set_levels(courses, course);
    return course;
}

LntCourse *lnt_course_of_total(const LntCourses *courses, LntId series, const double *values)
{
    LntCourse *course = new_course(courses, series, courses->section->window->len);
    for (guint i = 0; i < course->n_points; i++)
        course->points[i] = (LntPoint){.value = values[i], .count = isfinite(values[i]) ? 1 : 0};
    for (guint i = 0; i < courses->on_totals->len; i++) {
        LntEntry *entry = courses->on_totals->pdata[i];
        if (entry->metric == course->metric)
            g_ptr_array_add(course->findings, entry);
    }
    set_levels(courses, course);
    return course;
}

void lnt_course_set_noise(const LntCourses *courses, LntCourse *course)
{
    g_autoptr(GArray) runs = measured_runs(course);
    if (runs->len <= FEWEST_MOVES)
        return;
    g_autofree double *moves = g_new(double, runs->len - 1);
    for (guint i = 1; i < runs->len; i++)
        moves[i - 1] = move_size(course, runs, i - 1, i);
    course->noise = BAND_PER_MEDIAN_MOVE * lnt_median(moves, runs->len - 1);
    set_levels(courses, course);
}

double lnt_course_value_at(const LntCourse *course, LntPosition position)
{
    double value = NAN;
    for (guint i = 0; i < course->n_points && (course->first + i <= position || isnan(value)); i++)
        value = course->points[i].count ? course->points[i].value : value;
    return value;
}

GPtrArray *lnt_course_settled(const LntCourse *course)
{
    GPtrArray *settled = g_ptr_array_new();
    for (guint i = 0; i < course->findings->len; i++) {
        LntEntry *entry = course->findings->pdata[i];
        if (entry->finding.verdict != LNT_VERDICT_SUSPECT ||
            lnt_course_finding_at(course, entry->finding.since) == entry)
            g_ptr_array_add(settled, entry);
    }
    return settled;
}

const LntEntry *lnt_course_finding_at(const LntCourse *course, LntPosition position)
{
    for (guint i = course->findings->len; i-- > 0;) {
        const LntEntry *entry = course->findings->pdata[i];
        if (entry->finding.since == position)
            return entry;
    }
    return NULL;
}

char *lnt_short_hash(const LntOutcome *outcome)
{
    enum { DIGITS_SHOWN = 8 };
    const char *hash = outcome ? lnt_outcome_hash(outcome) : NULL;
    if (!hash)
        return NULL;
    const char *colon = strrchr(hash, ':'); /* as in "sha256:..." */
    const char *digits = colon ? colon + 1 : hash;
    bool hex = strspn(digits, "0123456789abcdefABCDEF") >= (size_t)2 * DIGITS_SHOWN;
    return hex ? g_strndup(digits, DIGITS_SHOWN) : g_strdup(hash);
}

/* A series, packed for a page. assets/data.js unpacks it. */
#include "report/page/parts.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "report/phrase.h"
#include "report/series.h"

enum { DIGITS_KEPT = 5, TOTAL_DIGITS_KEPT = 7, MOST_DIGITS = 15 };
enum { STATE_NONE, STATE_MEASURED, STATE_FAILED, STATE_SKIPPED, STATES };

/* Five bits a digit, lowest first; the sixth says that more follow. */
static void put_number(GString *out, guint64 number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number >>= 5)
        g_string_append_c(out, digits[32 | (number & 31)]);
    g_string_append_c(out, digits[number]);
}

static void put_signed(GString *out, gint64 number)
{
    put_number(out, (guint64)(number < 0 ? -2 * number - 1 : 2 * number));
}

/* Samples are written as whole multiples of this power of ten. */
static int choose_exponent(const LntSeriesView *view)
{
    double least = INFINITY, most = 0;
    bool whole = true, computed = false;
    for (guint i = 0; i < view->n_points; i++) {
        const LntRunPoint *point = &view->points[i];
        computed |= point->count && !point->samples;
        for (guint j = 0; j < point->count; j++) {
            double size = fabs(point->samples ? point->samples[j] : point->value);
            least = size > 0 && size < least ? size : least;
            most = MAX(most, size);
            whole = whole && size == floor(size);
        }
    }
    if (most == 0)
        return 0;
    int kept = computed ? TOTAL_DIGITS_KEPT : DIGITS_KEPT;
    int wanted = whole ? 0 : (int)floor(log10(least)) + 1 - kept;
    int fitting = (int)floor(log10(most)) + 1 - MOST_DIGITS;
    return MAX(MAX(wanted, fitting), DBL_MIN_10_EXP);
}

static int compare_doubles(const void *a, const void *b)
{
    return LNT_COMPARE(*(const double *)a, *(const double *)b);
}

/* The samples of a point, or their quantiles in `room`. */
static const double *drawn_samples(const LntRunPoint *point, double room[LNT_PAGE_SAMPLES])
{
    if (point->count <= LNT_PAGE_SAMPLES)
        return point->samples ? point->samples : &point->value;
    g_autofree double *sorted = g_memdup2(point->samples, point->count * sizeof *sorted);
    qsort(sorted, point->count, sizeof *sorted, compare_doubles);
    for (size_t i = 0; i < LNT_PAGE_SAMPLES; i++)
        room[i] = sorted[i * (point->count - 1) / (LNT_PAGE_SAMPLES - 1)];
    room[LNT_PAGE_SAMPLES / 2] = point->value;
    return room;
}

static guint point_state(const LntRunPoint *point)
{
    LntStatus status = point->outcome ? point->outcome->status : LNT_STATUS_PASS;
    return point->count                   ? STATE_MEASURED
           : status == LNT_STATUS_FAIL    ? STATE_FAILED
           : status == LNT_STATUS_SKIPPED ? STATE_SKIPPED
                                          : STATE_NONE;
}

/* For each run: its count and state, its binary, and each sample less the one before it. */
static json_object *pack_points(const LntSeriesView *view, int exponent)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    double scale = pow(10, -exponent), room[LNT_PAGE_SAMPLES];
    gint64 previous = 0;
    for (guint i = 0; i < view->n_points; i++) {
        const LntRunPoint *point = &view->points[i];
        put_number(packed, (guint64)point->count * STATES + point_state(point));
        put_number(packed, point->binary);
        const double *samples = drawn_samples(point, room);
        for (guint j = 0; j < MIN(point->count, LNT_PAGE_SAMPLES); j++) {
            gint64 digits = llround(samples[j] * scale);
            put_signed(packed, digits - previous);
            previous = digits;
        }
    }
    return json_object_new_string(packed->str);
}

/* [run, level] wherever the level changes. It is null from the start of a gap. */
static json_object *pack_levels(const LntSeriesView *view, LntPosition origin)
{
    json_object *levels = json_object_new_array();
    double previous = NAN;
    for (guint i = 0; i < view->n_points; i++) {
        const LntRunPoint *point = &view->points[i];
        if (point->level == previous || (isnan(point->level) && isnan(previous)))
            continue;
        previous = point->level;
        json_object_array_add(levels, LNT_PAGE_LIST(json_object_new_int64(view->first + i - origin),
                                                    lnt_page_figure(previous)));
    }
    return levels;
}

/* What the newest run has, its change against the value before it and against the first one, and
 * for a series without a value there, its last one. Tabs part them. */
static json_object *summarise(const LntSeriesView *view)
{
    guint count = 0;
    for (guint i = 0; i < view->n_points; i++)
        count += view->points[i].count > 0;
    LntPosition newest = view->first + view->n_points - 1;
    bool has_moved = count > 1 && view->points[view->n_points - 1].count > 0;
    g_autofree char *latest = lnt_phrase_latest(view);
    g_autofree char *last = lnt_phrase_last_measured(view);
    g_autofree char *step =
        lnt_phrase_percent(has_moved ? lnt_series_view_change(view, newest - 1) : NAN);
    g_autofree char *overall =
        lnt_phrase_percent(count > 1 ? lnt_series_view_change(view, 0) : NAN);
    g_autoptr(GString) text = g_string_new(NULL);
    lnt_escape_terminal(text, latest);
    g_string_append_printf(text, "\t%s\t%s\t", step, overall);
    lnt_escape_terminal(text, last ? last : "");
    return json_object_new_string(text->str);
}

/* The unit of the chart's axis and of the values under its cursor, which suits the largest one. */
static void set_unit(json_object *track, const LntSeriesView *view)
{
    double largest = 0, factor = 1;
    for (guint i = 0; i < view->n_points; i++)
        largest = fmax(largest, fabs(view->points[i].value));
    lnt_json_set(track, "unit",
                 lnt_page_take(lnt_phrase_unit(largest, view->traits.unit, &factor)));
    if (factor != 1)
        lnt_json_set(track, "factor", lnt_page_figure(factor));
}

json_object *lnt_page_track(const LntSeriesView *view, LntPosition origin)
{
    int exponent = choose_exponent(view);
    json_object *track = json_object_new_object();
    lnt_json_set(track, "metric", lnt_page_text(view->metric));
    lnt_json_set(track, "summary", summarise(view));
    set_unit(track, view);
    if (view->traits.higher_is_better)
        lnt_json_set(track, "higher", json_object_new_boolean(true));
    if (isfinite(view->band))
        lnt_json_set(track, "band", lnt_page_figure(view->band));
    lnt_json_set(track, "first", json_object_new_int64(view->first - origin));
    lnt_json_set(track, "exponent", json_object_new_int(exponent));
    lnt_json_set(track, "data", pack_points(view, exponent));
    lnt_json_set(track, "levels", pack_levels(view, origin));
    return track;
}

json_object *lnt_page_hashes(const LntSeriesView *view)
{
    json_object *hashes = json_object_new_array();
    for (guint i = 0; i < view->n_points; i++) {
        const LntRunPoint *point = &view->points[i];
        if (point->binary <= json_object_array_length(hashes))
            continue;
        json_object_array_add(hashes, lnt_page_take(lnt_phrase_hash(point->outcome)));
    }
    return hashes;
}

/* The detector's life: it sorts each run's series into suites and has them judged, and it saves and
 * loads its state. */
#include <math.h>
#include <string.h>

#include "analysis/detector/internal.h"
#include "analysis/detector/stages.h"

/* A program whose size changes by more than this share is the more likely to change in speed. */
static const double SIZE_JUMP = 0.01;

static void clear_metric(gpointer data)
{
    LntMetric *metric = data;
    lnt_suite_free(metric->suite);
    lnt_suite_free(metric->suite_mean);
}

LntDetector *lnt_detector_new(const LntCatalog *catalog, const LntSettings *settings)
{
    LntDetector *detector = g_new(LntDetector, 1);
    *detector = (LntDetector){.catalog = catalog,
                              .settings = settings,
                              .statuses = g_array_new(FALSE, TRUE, sizeof(LntTestStatus)),
                              .metrics = g_array_new(FALSE, TRUE, sizeof(LntMetric)),
                              .places = g_array_new(FALSE, TRUE, sizeof(LntPlace))};
    g_array_set_clear_func(detector->metrics, clear_metric);
    return detector;
}

void lnt_detector_free(LntDetector *detector)
{
    if (!detector)
        return;
    g_array_unref(detector->statuses);
    g_array_unref(detector->metrics);
    g_array_unref(detector->places);
    g_free(detector);
}

static void lnt_detector_set_place(LntDetector *detector, LntSuite *suite, guint slot)
{
    const LntTrack *track = lnt_suite_track(suite, slot);
    if (track->series >= detector->places->len)
        g_array_set_size(detector->places, track->series + 1);
    g_array_index(detector->places, LntPlace, track->series) =
        (LntPlace){suite, slot, track->is_size};
}

static LntSuite *suite_for(LntDetector *detector, const LntSeries *series, const LntTraits *traits)
{
    bool is_total = lnt_test_is_total(detector->catalog, series->test);
    guint index = 0;
    for (; index < detector->metrics->len; index++) {
        const LntMetric *metric = lnt_detector_metric(detector, index);
        if (metric->name == series->metric && !metric->suite_mean == is_total)
            return metric->suite;
        if (strcmp(metric->name, series->metric) > 0)
            break;
    }
    LntMetric metric = {series->metric, lnt_suite_new(),
                        is_total ? NULL : lnt_suite_mean_new(series, traits)};
    g_array_insert_val(detector->metrics, index, metric);
    return metric.suite;
}

static void add_new_series(LntDetector *detector, const LntResults *results)
{
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (size_t i = 0; i < results->n_cells; i++) {
        if (!lnt_detector_place(detector, results->cells[i].series))
            g_array_append_val(added, results->cells[i].series);
    }
    lnt_series_sort(detector->catalog, added);
    for (guint i = 0; i < added->len; i++) {
        const LntSeries *series =
            lnt_catalog_series(detector->catalog, g_array_index(added, LntId, i));
        LntTraits traits = lnt_series_traits(detector->catalog, series->id, detector->settings);
        LntSuite *suite = suite_for(detector, series, &traits);
        lnt_detector_set_place(detector, suite, lnt_suite_add(suite, series, &traits));
        LntTestStatus *status = lnt_test_status_get(detector->statuses, series->test);
        status->main_series = lnt_series_main(detector->catalog, status->main_series, series->id);
    }
}

static LntSizeHint size_hint(const LntTrack *size)
{
    if (size->n_runs < 2 || size->n_runs < size->varied_until)
        return LNT_SIZE_UNKNOWN;
    double move = fabs(size->median - size->previous_median);
    return move == 0                                  ? LNT_SIZE_SAME
           : move > SIZE_JUMP * size->previous_median ? LNT_SIZE_JUMPED
                                                      : LNT_SIZE_CHANGED;
}

/* Sizes go first, since they say which programs changed even where there are no hashes. */
static void observe(LntDetector *detector, const LntResults *results, bool sizes)
{
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntCell *cell = &results->cells[i];
        const LntPlace *place = &g_array_index(detector->places, LntPlace, cell->series);
        const LntOutcome *outcome = &results->outcomes[cell->outcome];
        if (place->is_size != sizes || outcome->status != LNT_STATUS_PASS)
            continue;
        LntTestStatus *status = &g_array_index(detector->statuses, LntTestStatus, outcome->test);
        LntObservation observation = {results->samples + cell->first, cell->count,
                                      outcome->identity, sizes ? LNT_SIZE_UNKNOWN : status->size};
        lnt_suite_observe(place->suite, place->slot, &observation);
        if (sizes)
            status->size = MAX(status->size, size_hint(lnt_suite_track(place->suite, place->slot)));
    }
}

static void note_presence(const LntDetector *detector, LntSuite *suite)
{
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        track->was_present = track->present;
        track->present = track->run == detector->n_runs;
        if (!track->present) {
            const LntTestStatus *status =
                &g_array_index(detector->statuses, LntTestStatus, track->test);
            track->present = status->skipped && !status->failing && track->n_runs > 0;
            if (track->present)
                suite->state.skips_until = detector->n_runs + LNT_HORIZON;
            if (track->present && track->follows_hash &&
                lnt_identity_compare(track->identity, status->identity) == LNT_BINARY_SAME)
                track->carried_run = detector->n_runs;
        }
    }
}

static void judge_series(LntDetector *detector, LntSuite *suite, const LntStep *step,
                         GArray *findings)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(LntChange));
    note_presence(detector, suite);
    lnt_suite_judge(suite, changes);
    for (size_t i = 0; i < step->n_rerun_results; i++) {
        const LntPlace *place = lnt_detector_place(detector, step->rerun_results[i].series);
        if (place && place->suite == suite)
            lnt_rerun_apply(suite, place->slot, &step->rerun_results[i], changes);
    }
    lnt_open_findings_update(suite, changes, &detector->n_groups, findings);
}

/* Judges the mean of each suite. Compile time has no unchanged binaries to serve as controls, so it
 * is judged after execution time, and reuses that metric's estimate of the machine. */
static void judge_totals(LntDetector *detector, GArray *findings)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(LntChange));
    const LntSuite *other_metric = NULL;
    for (int follows_hash = 1; follows_hash >= 0; follows_hash--) {
        for (guint i = 0; i < detector->metrics->len; i++) {
            const LntMetric *metric = lnt_detector_metric(detector, i);
            const LntTrack *any = lnt_suite_track(metric->suite, 0);
            if (!metric->suite_mean || any->follows_hash != follows_hash)
                continue;
            lnt_suite_mean_judge(metric->suite_mean, metric->suite,
                                 any->is_time ? other_metric : NULL, changes);
            lnt_open_findings_update(metric->suite_mean, changes, &detector->n_groups, findings);
            if (follows_hash && any->is_time && !other_metric)
                other_metric = metric->suite_mean;
        }
    }
}

void lnt_detector_step(LntDetector *detector, const LntStep *step, GArray *findings)
{
    add_new_series(detector, step->results);
    lnt_test_status_step(detector->statuses, detector->catalog, detector->n_runs, step->results,
                         findings);
    for (size_t i = 0; i < step->n_restarts; i++) {
        const LntPlace *place = lnt_detector_place(detector, step->restarts[i]);
        if (place) {
            lnt_track_restart(lnt_suite_track(place->suite, place->slot));
            lnt_open_findings_clear(place->suite, place->slot);
        }
    }
    for (guint i = 0; i < detector->metrics->len; i++)
        lnt_suite_begin(lnt_detector_metric(detector, i)->suite, detector->n_runs);
    observe(detector, step->results, true);
    observe(detector, step->results, false);
    for (guint i = 0; i < detector->metrics->len; i++)
        judge_series(detector, lnt_detector_metric(detector, i)->suite, step, findings);
    judge_totals(detector, findings);
    detector->n_runs++;
}

/* The saved state is this header, then the arrays as they are in memory: they hold no pointers. */
typedef struct {
    guint32 layout[4]; /* sizes of the types, which another build is unlikely to share */
    LntPosition n_runs;
    guint32 n_groups, n_statuses, n_metrics;
} Header;

static const guint32 LAYOUT[4] = {sizeof(LntTestStatus), sizeof(LntSuiteState), sizeof(LntTrack),
                                  sizeof(LntReportedChange)};

static void put(GString *bytes, const void *data, size_t size)
{
    g_string_append_len(bytes, data, (gssize)size);
}

/* A suite that is NULL is saved as one with no tracks. */
static void save_suite(GString *bytes, const LntSuite *suite)
{
    guint32 n_tracks = suite ? suite->tracks->len : 0;
    put(bytes, &n_tracks, sizeof n_tracks);
    if (!suite)
        return;
    put(bytes, &suite->state, sizeof suite->state);
    put(bytes, suite->tracks->data, n_tracks * sizeof(LntTrack));
    for (guint slot = 0; slot < n_tracks; slot++) {
        const GArray *entries = suite->reported->pdata[slot];
        guint8 n_entries = entries ? (guint8)entries->len : 0;
        put(bytes, &n_entries, sizeof n_entries);
        if (entries)
            put(bytes, entries->data, n_entries * sizeof(LntReportedChange));
    }
}

GBytes *lnt_detector_save(const LntDetector *detector)
{
    size_t expected = detector->places->len * (sizeof(LntTrack) + 2 * sizeof(LntReportedChange));
    GString *bytes = g_string_sized_new(expected);
    Header header = {.n_runs = detector->n_runs,
                     .n_groups = detector->n_groups,
                     .n_statuses = detector->statuses->len,
                     .n_metrics = detector->metrics->len};
    memcpy(header.layout, LAYOUT, sizeof LAYOUT);
    put(bytes, &header, sizeof header);
    if (header.n_statuses > 0)
        put(bytes, detector->statuses->data, header.n_statuses * sizeof(LntTestStatus));
    for (guint i = 0; i < header.n_metrics; i++) {
        save_suite(bytes, lnt_detector_metric(detector, i)->suite);
        save_suite(bytes, lnt_detector_metric(detector, i)->suite_mean);
    }
    return g_string_free_to_bytes(bytes);
}

typedef struct {
    const char *next;
    size_t left;
} Reader;

/* The next `size` bytes, or NULL if there are not so many. */
static const void *take(Reader *reader, size_t size)
{
    if (size > reader->left)
        return NULL;
    reader->left -= size;
    reader->next += size;
    return reader->next - size;
}

static bool take_into(Reader *reader, void *target, size_t size)
{
    const void *data = take(reader, size);
    return data && memcpy(target, data, size);
}

static bool take_array(Reader *reader, GArray *array, guint count)
{
    const void *data = take(reader, (size_t)count * g_array_get_element_size(array));
    return data && g_array_append_vals(array, data, count);
}

static bool load_suite(Reader *reader, LntSuite **loaded)
{
    guint32 n_tracks;
    if (!take_into(reader, &n_tracks, sizeof n_tracks))
        return false;
    if (n_tracks == 0)
        return true;
    LntSuite *suite = *loaded = lnt_suite_new();
    if (!take_into(reader, &suite->state, sizeof suite->state) ||
        !take_array(reader, suite->tracks, n_tracks))
        return false;
    g_ptr_array_set_size(suite->reported, (int)n_tracks);
    for (guint slot = 0; slot < n_tracks; slot++) {
        guint8 n_entries;
        if (!take_into(reader, &n_entries, sizeof n_entries))
            return false;
        if (n_entries == 0)
            continue;
        suite->reported->pdata[slot] =
            g_array_sized_new(FALSE, FALSE, sizeof(LntReportedChange), n_entries);
        if (!take_array(reader, suite->reported->pdata[slot], n_entries))
            return false;
    }
    return true;
}

static bool load_metric(Reader *reader, LntDetector *detector)
{
    g_array_set_size(detector->metrics, detector->metrics->len + 1);
    LntMetric *metric = lnt_detector_metric(detector, detector->metrics->len - 1);
    if (!load_suite(reader, &metric->suite) || !load_suite(reader, &metric->suite_mean) ||
        !metric->suite)
        return false;
    for (guint slot = 0; slot < metric->suite->tracks->len; slot++) {
        const LntTrack *track = lnt_suite_track(metric->suite, slot);
        if (track->series >= lnt_catalog_n_series(detector->catalog) ||
            track->test >= detector->statuses->len)
            return false;
        const LntSeries *series = lnt_catalog_series(detector->catalog, track->series);
        if (series->test != track->test)
            return false;
        metric->name = series->metric;
        lnt_detector_set_place(detector, metric->suite, slot);
    }
    return true;
}

LntDetector *lnt_detector_load(const LntCatalog *catalog, const LntSettings *settings,
                               GBytes *saved)
{
    Reader reader;
    reader.next = g_bytes_get_data(saved, &reader.left);
    Header header;
    if (!take_into(&reader, &header, sizeof header) ||
        memcmp(header.layout, LAYOUT, sizeof LAYOUT) != 0 ||
        header.n_statuses > lnt_catalog_n_tests(catalog))
        return NULL;
    g_autoptr(LntDetector) detector = lnt_detector_new(catalog, settings);
    detector->n_runs = header.n_runs;
    detector->n_groups = header.n_groups;
    if (!take_array(&reader, detector->statuses, header.n_statuses))
        return NULL;
    for (guint i = 0; i < header.n_metrics; i++) {
        if (!load_metric(&reader, detector))
            return NULL;
    }
    return reader.left == 0 ? g_steal_pointer(&detector) : NULL;
}

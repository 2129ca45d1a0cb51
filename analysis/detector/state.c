/* Saving and loading. The state holds no pointers, so its arrays are copied as they are. */
#include "analysis/detector/state.h"

#include <string.h>

#include "analysis/detector/ledger.h"

typedef struct {
    guint32 layout[4]; /* sizes of the types, which another build is unlikely to share */
    LntPosition n_runs;
    guint32 n_groups, n_members, n_metrics;
} Header;

static const guint32 LAYOUT[4] = {sizeof(LntMember), sizeof(LntModel), sizeof(LntTrack),
                                  sizeof(LntRecord)};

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
    put(bytes, &suite->model, sizeof suite->model);
    put(bytes, suite->tracks->data, n_tracks * sizeof(LntTrack));
    for (guint slot = 0; slot < n_tracks; slot++) {
        const GArray *ledger = suite->ledgers->pdata[slot];
        guint8 n_records = ledger ? (guint8)ledger->len : 0;
        put(bytes, &n_records, sizeof n_records);
        if (ledger)
            put(bytes, ledger->data, n_records * sizeof(LntRecord));
    }
}

GBytes *lnt_detector_save(const LntDetector *detector)
{
    size_t expected = detector->places->len * (sizeof(LntTrack) + 2 * sizeof(LntRecord));
    GString *bytes = g_string_sized_new(expected);
    Header header = {.n_runs = detector->n_runs,
                     .n_groups = detector->n_groups,
                     .n_members = detector->roster->len,
                     .n_metrics = detector->metrics->len};
    memcpy(header.layout, LAYOUT, sizeof LAYOUT);
    put(bytes, &header, sizeof header);
    if (header.n_members > 0)
        put(bytes, detector->roster->data, header.n_members * sizeof(LntMember));
    for (guint i = 0; i < header.n_metrics; i++) {
        save_suite(bytes, lnt_detector_metric(detector, i)->suite);
        save_suite(bytes, lnt_detector_metric(detector, i)->overall);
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
    if (!take_into(reader, &suite->model, sizeof suite->model) ||
        !take_array(reader, suite->tracks, n_tracks))
        return false;
    g_ptr_array_set_size(suite->ledgers, (int)n_tracks);
    for (guint slot = 0; slot < n_tracks; slot++) {
        guint8 n_records;
        if (!take_into(reader, &n_records, sizeof n_records))
            return false;
        if (n_records == 0)
            continue;
        suite->ledgers->pdata[slot] = g_array_sized_new(FALSE, FALSE, sizeof(LntRecord), n_records);
        if (!take_array(reader, suite->ledgers->pdata[slot], n_records))
            return false;
    }
    return true;
}

static bool load_metric(Reader *reader, LntDetector *detector)
{
    g_array_set_size(detector->metrics, detector->metrics->len + 1);
    LntMetric *metric = lnt_detector_metric(detector, detector->metrics->len - 1);
    if (!load_suite(reader, &metric->suite) || !load_suite(reader, &metric->overall) ||
        !metric->suite)
        return false;
    for (guint slot = 0; slot < metric->suite->tracks->len; slot++) {
        const LntTrack *track = lnt_suite_track(metric->suite, slot);
        if (track->series >= lnt_catalog_n_series(detector->catalog) ||
            track->test >= detector->roster->len)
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
        header.n_members > lnt_catalog_n_tests(catalog))
        return NULL;
    g_autoptr(LntDetector) detector = lnt_detector_new(catalog, settings);
    detector->n_runs = header.n_runs;
    detector->n_groups = header.n_groups;
    if (!take_array(&reader, detector->roster, header.n_members))
        return NULL;
    for (guint i = 0; i < header.n_metrics; i++) {
        if (!load_metric(&reader, detector))
            return NULL;
    }
    return reader.left == 0 ? g_steal_pointer(&detector) : NULL;
}

#include "model/catalog.h"

struct LntCatalog {
    GStringChunk *names;
    GPtrArray *tests;       /* names by id */
    GHashTable *test_ids;   /* name -> id + 1 */
    GArray *newest_series;  /* LntId by test */
    GPtrArray *series;      /* LntSeries by id */
    GHashTable *series_set; /* the same LntSeries, by test and metric */
};

static guint series_hash(gconstpointer key)
{
    const LntSeries *series = key;
    return series->test * 2654435761U + g_direct_hash(series->metric);
}

static gboolean series_equal(gconstpointer a, gconstpointer b)
{
    const LntSeries *left = a, *right = b;
    return left->test == right->test && left->metric == right->metric;
}

LntCatalog *lnt_catalog_new(void)
{
    LntCatalog *catalog = g_new(LntCatalog, 1);
    *catalog = (LntCatalog){
        .names = g_string_chunk_new(4096),
        .tests = g_ptr_array_new(),
        .test_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .newest_series = g_array_new(FALSE, FALSE, sizeof(LntId)),
        .series = g_ptr_array_new_with_free_func(g_free),
        .series_set = g_hash_table_new(series_hash, series_equal),
    };
    return catalog;
}

void lnt_catalog_free(LntCatalog *catalog)
{
    if (!catalog)
        return;
    g_hash_table_unref(catalog->series_set);
    g_ptr_array_unref(catalog->series);
    g_array_unref(catalog->newest_series);
    g_hash_table_unref(catalog->test_ids);
    g_ptr_array_unref(catalog->tests);
    g_string_chunk_free(catalog->names);
    g_free(catalog);
}

LntId lnt_catalog_find_test(const LntCatalog *catalog, const char *name)
{
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(catalog->test_ids, name));
    return found ? found - 1 : LNT_NO_ID;
}

LntId lnt_catalog_add_test(LntCatalog *catalog, const char *name)
{
    LntId test = lnt_catalog_find_test(catalog, name);
    if (test != LNT_NO_ID)
        return test;
    char *copy = g_string_chunk_insert(catalog->names, name);
    g_ptr_array_add(catalog->tests, copy);
    g_array_append_vals(catalog->newest_series, &(LntId){LNT_NO_ID}, 1);
    g_hash_table_insert(catalog->test_ids, copy, GUINT_TO_POINTER(catalog->tests->len));
    return catalog->tests->len - 1;
}

LntId lnt_catalog_find_series(const LntCatalog *catalog, LntId test, const char *metric)
{
    LntSeries key = {.test = test, .metric = g_intern_string(metric)};
    const LntSeries *found = g_hash_table_lookup(catalog->series_set, &key);
    return found ? found->id : LNT_NO_ID;
}

LntId lnt_catalog_add_series(LntCatalog *catalog, LntId test, const char *metric)
{
    LntSeries key = {.id = catalog->series->len, .test = test, .metric = g_intern_string(metric)};
    LntSeries *series = g_hash_table_lookup(catalog->series_set, &key);
    if (!series) {
        key.sibling = lnt_catalog_series_of(catalog, test);
        g_array_index(catalog->newest_series, LntId, test) = key.id;
        series = g_memdup2(&key, sizeof key);
        g_ptr_array_add(catalog->series, series);
        g_hash_table_add(catalog->series_set, series);
    }
    return series->id;
}

LntId lnt_catalog_n_tests(const LntCatalog *catalog)
{
    return catalog->tests->len;
}

LntId lnt_catalog_n_series(const LntCatalog *catalog)
{
    return catalog->series->len;
}

const char *lnt_catalog_test(const LntCatalog *catalog, LntId test)
{
    g_assert(test < catalog->tests->len);
    return catalog->tests->pdata[test];
}

const LntSeries *lnt_catalog_series(const LntCatalog *catalog, LntId series)
{
    g_assert(series < catalog->series->len);
    return catalog->series->pdata[series];
}

LntId lnt_catalog_series_of(const LntCatalog *catalog, LntId test)
{
    g_assert(test < catalog->tests->len);
    return g_array_index(catalog->newest_series, LntId, test);
}

bool lnt_catalog_declare(LntCatalog *catalog, LntId series, LntDeclared declared, GError **error)
{
    LntSeries *target = catalog->series->pdata[series];
    LntDeclared *known = &target->declared;
    if (declared.unit && known->unit && declared.unit != known->unit)
        return lnt_fail(error,
                        "metric '%s' of test '%s' is in '%s' here but in '%s' before, and one "
                        "cannot be converted to the other" LNT_HINT
                        "give the other quantity a metric name of its own",
                        target->metric, lnt_catalog_test(catalog, target->test), declared.unit,
                        known->unit);
    if (declared.unit)
        known->unit = declared.unit;
    if (declared.better != LNT_BETTER_UNKNOWN)
        known->better = declared.better;
    if (declared.cover != LNT_COVER_UNKNOWN)
        known->cover = declared.cover;
    return true;
}

LntIdMap *lnt_catalog_merge(LntCatalog *catalog, const LntCatalog *from, GHashTable *renames,
                            GError **error)
{
    g_autoptr(LntIdMap) map = g_new(LntIdMap, 1);
    *map = (LntIdMap){.tests = g_new(LntId, from->tests->len),
                      .series = g_new(LntId, from->series->len),
                      .is_identity = true,
                      .successors = renames ? g_new(LntId, from->tests->len) : NULL};
    for (LntId test = 0; test < from->tests->len; test++) {
        const char *name = from->tests->pdata[test];
        const char *renamed = renames ? g_hash_table_lookup(renames, name) : NULL;
        map->tests[test] = lnt_catalog_add_test(catalog, renamed ? renamed : name);
        map->is_identity &= map->tests[test] == test;
        if (renames)
            map->successors[test] = renamed && !g_str_equal(renamed, name)
                                        ? lnt_catalog_find_test(from, renamed)
                                        : LNT_NO_ID;
    }
    for (LntId id = 0; id < from->series->len; id++) {
        const LntSeries *series = from->series->pdata[id];
        map->series[id] = lnt_catalog_add_series(catalog, map->tests[series->test], series->metric);
        map->is_identity &= map->series[id] == id;
        if (!lnt_catalog_declare(catalog, map->series[id], series->declared, error))
            return NULL;
    }
    return g_steal_pointer(&map);
}

void lnt_id_map_free(LntIdMap *map)
{
    if (!map)
        return;
    g_free(map->tests);
    g_free(map->series);
    g_free(map->successors);
    g_free(map);
}

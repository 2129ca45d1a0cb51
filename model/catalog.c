#include "model/catalog.h"

struct LntCatalog {
    GStringChunk *names;
    GPtrArray *tests;        /* names by id */
    GHashTable *test_ids;    /* name -> id + 1 */
    GArray *newest_series;   /* LntId by test */
    GPtrArray *series;       /* LntSeries by id */
    GHashTable *series_set;  /* the same LntSeries, by test and metric */
    const char *last_metric; /* that of the series that was added or asked for last */
    bool in_base_units, has_scales;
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
        .newest_series = lnt_array_new(LntId),
        .series = g_ptr_array_new_with_free_func(g_free),
        .series_set = g_hash_table_new(series_hash, series_equal),
    };
    return catalog;
}

LntCatalog *lnt_catalog_new_in_base_units(void)
{
    LntCatalog *catalog = lnt_catalog_new();
    catalog->in_base_units = true;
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
    if (g_strcmp0(metric, catalog->last_metric) != 0) /* comparing is faster than interning */
        catalog->last_metric = g_intern_string(metric);
    LntSeries key = {.id = catalog->series->len, .test = test, .metric = catalog->last_metric};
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

bool lnt_catalog_has_scales(const LntCatalog *catalog)
{
    return catalog->has_scales;
}

static bool is_bare(LntDeclared declared)
{
    return !declared.unit || (!declared.schema_unit && declared.numbers == LNT_NUMBERS_BARE);
}

LntUnit lnt_series_conversion(const LntSeries *series, LntDeclared declared)
{
    const char *unit = is_bare(declared) ? series->declared.schema_unit : declared.unit;
    if (!unit || unit == series->declared.unit)
        return (LntUnit){series->declared.unit, 1, 1};
    LntUnit from = lnt_unit_of(unit), to = lnt_unit_of(series->declared.unit);
    return (LntUnit){series->declared.unit, from.multiplier * to.divisor,
                     from.divisor * to.multiplier};
}

/* Whether one side has a schema with a unit such as ms, while the other has numbers that were
 * assumed to be in the base unit and can no longer be singled out for conversion. */
static bool has_misread_numbers(LntDeclared known, LntDeclared declared)
{
    if (lnt_unit_is_scaled(known.schema_unit) && !declared.schema_unit)
        return declared.numbers == (LNT_NUMBERS_BARE | LNT_NUMBERS_STATED);
    return lnt_unit_is_scaled(declared.schema_unit) && !known.schema_unit &&
           ((declared.numbers & LNT_NUMBERS_BUILTIN) || (known.numbers & LNT_NUMBERS_BARE));
}

static bool check_unit(const LntCatalog *catalog, const LntSeries *series, LntDeclared declared,
                       GError **error)
{
    LntDeclared known = series->declared;
    const char *test = lnt_catalog_test(catalog, series->test);
    if (lnt_unit_of(declared.unit).base != lnt_unit_of(known.unit).base)
        return lnt_fail(error,
                        "metric '%s' of test '%s' is in '%s' here but in '%s' before, and one "
                        "cannot be converted to the other" LNT_HINT
                        "give the other quantity a metric name of its own",
                        series->metric, test, declared.unit, known.unit);
    if (!has_misread_numbers(known, declared))
        return true;
    return lnt_fail(error,
                    "metric '%s' of test '%s' is in '%s' by its schema, but numbers that came "
                    "without the schema may have been taken for '%s'" LNT_HINT
                    "give the schema in the same call as those files",
                    series->metric, test,
                    known.schema_unit ? known.schema_unit : declared.schema_unit,
                    lnt_unit_of(known.unit).base);
}

/* Gives a unit to a series whose numbers have so far come without one. */
static void set_first_unit(LntCatalog *catalog, LntDeclared *known, const char *unit)
{
    catalog->has_scales |= lnt_unit_is_scaled(unit);
    known->unit = catalog->in_base_units ? lnt_unit_of(unit).base : unit;
}

bool lnt_catalog_declare(LntCatalog *catalog, LntId series, LntDeclared declared, GError **error)
{
    LntSeries *target = catalog->series->pdata[series];
    LntDeclared *known = &target->declared;
    bool differs = declared.unit != known->unit || declared.schema_unit != known->schema_unit;
    if (differs && declared.unit) {
        if (known->unit && !check_unit(catalog, target, declared, error))
            return false;
        bool follows_schema = declared.schema_unit && (known->numbers & LNT_NUMBERS_BARE);
        if (!known->unit)
            set_first_unit(catalog, known, follows_schema ? declared.schema_unit : declared.unit);
        if (declared.schema_unit)
            known->schema_unit = declared.schema_unit;
        catalog->has_scales |= lnt_unit_is_scaled(declared.schema_unit);
    }
    known->numbers |= declared.numbers;
    known->is_exact |= declared.is_exact;
    if (declared.better != LNT_BETTER_UNKNOWN)
        known->better = declared.better;
    if (declared.follows_hash != LNT_FOLLOWS_HASH_UNKNOWN)
        known->follows_hash = declared.follows_hash;
    return true;
}

/* Whether a series is stored in a unit that says nothing of other tests: one with a prefix, such as
 * "user-ns" or a table's "heading-ms", or one that its metric cannot have. */
static bool is_own_unit(const LntSeries *series)
{
    const char *unit = series->declared.schema_unit;
    return strchr(unit, '-') || (strcmp(series->metric, LNT_DEFAULT_METRIC) == 0 &&
                                 !lnt_unit_is_time(lnt_unit_of(unit).base));
}

/* A schema's unit holds for that metric in every test, even one that only came without the
 * schema. */
static void spread_schema_units(LntCatalog *catalog)
{
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    for (LntId id = 0; id < catalog->series->len; id++) {
        const LntSeries *series = catalog->series->pdata[id];
        if (lnt_unit_is_scaled(series->declared.schema_unit) && !is_own_unit(series))
            g_hash_table_insert(units, (char *)series->metric,
                                (char *)series->declared.schema_unit);
    }
    for (LntId id = 0; id < catalog->series->len; id++) {
        LntSeries *series = catalog->series->pdata[id];
        const char *unit = g_hash_table_lookup(units, series->metric);
        if (unit && is_bare(series->declared)) {
            set_first_unit(catalog, &series->declared, unit);
            series->declared.schema_unit = unit;
        }
    }
}

static void find_conversions(LntIdMap *map, const LntCatalog *catalog, const LntCatalog *from)
{
    g_autofree LntUnit *conversions = g_new(LntUnit, from->series->len);
    bool needed = false;
    for (LntId id = 0; id < from->series->len; id++) {
        conversions[id] = lnt_series_conversion(lnt_catalog_series(catalog, map->series[id]),
                                                lnt_catalog_series(from, id)->declared);
        needed |= conversions[id].multiplier != conversions[id].divisor;
    }
    map->conversions = needed ? g_steal_pointer(&conversions) : NULL;
    map->is_identity &= !needed;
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
    if (catalog->has_scales) {
        spread_schema_units(catalog);
        find_conversions(map, catalog, from);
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
    g_free(map->conversions);
    g_free(map);
}

bool lnt_test_is_harness(const LntCatalog *catalog, LntId test)
{
    const char *name = lnt_catalog_test(catalog, test);
    return g_str_has_suffix(name, LNT_HARNESS_TEST) || g_str_equal(name, LNT_BUILD_TEST);
}

bool lnt_test_is_total(const LntCatalog *catalog, LntId test)
{
    return strcmp(lnt_catalog_test(catalog, test), LNT_TOTAL_TEST) == 0;
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, *(const LntId *)a);
    const LntSeries *right = lnt_catalog_series(catalog, *(const LntId *)b);
    if (left->metric != right->metric)
        return strcmp(left->metric, right->metric);
    return strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
}

void lnt_series_sort(const LntCatalog *catalog, GArray *series)
{
    g_array_sort_with_data(series, compare_names, (gpointer)catalog);
}

LntId lnt_series_main(const LntCatalog *catalog, LntId a, LntId b)
{
    if (a == LNT_NO_ID || b == LNT_NO_ID)
        return MIN(a, b);
    bool a_is_neutral = lnt_catalog_series(catalog, a)->declared.better == LNT_BETTER_NEITHER;
    if (a_is_neutral != (lnt_catalog_series(catalog, b)->declared.better == LNT_BETTER_NEITHER))
        return a_is_neutral ? b : a;
    const char *left = lnt_catalog_series(catalog, a)->metric;
    const char *right = lnt_catalog_series(catalog, b)->metric;
    if (strcmp(right, LNT_DEFAULT_METRIC) == 0)
        return b;
    return strcmp(left, LNT_DEFAULT_METRIC) == 0 || strcmp(left, right) < 0 ? a : b;
}

LntId *lnt_main_series(const LntCatalog *catalog)
{
    LntId *series = g_new(LntId, lnt_catalog_n_tests(catalog) + 1);
    for (LntId test = 0; test <= lnt_catalog_n_tests(catalog); test++)
        series[test] = LNT_NO_ID;
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        LntId test = lnt_catalog_series(catalog, id)->test;
        series[test] = lnt_series_main(catalog, series[test], id);
    }
    return series;
}

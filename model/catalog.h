/* The tests and series of one machine, each numbered from 0 in the order in which it was added. */
#pragma once

#include "model/array.h"
#include "model/error.h"
#include "model/unit.h"

typedef guint32 LntId;
#define LNT_NO_ID G_MAXUINT32

/* Orders LntId, or any structures that start with one. */
static inline int lnt_id_compare(const void *a, const void *b)
{
    return LNT_COMPARE(*(const LntId *)a, *(const LntId *)b);
}

/* The name of the pseudo-test that holds a harness's own totals, and findings on a whole run. */
#define LNT_TOTAL_TEST "(total)"

/* The name, or the end of the name, of a pseudo-test that fails where a harness crashed and no real
 * test can be blamed. It is absent from a run that did not crash. */
#define LNT_HARNESS_TEST "(harness)"

/* The pseudo-test that fails where `run` or `try` could not build. It counts as a harness. */
#define LNT_BUILD_TEST "(build)"

/* Whether a metric depends only on the binary, so that equal hashes mean an equal level. */
typedef enum {
    LNT_FOLLOWS_HASH_UNKNOWN,
    LNT_FOLLOWS_HASH_YES,
    LNT_FOLLOWS_HASH_NO,
} LntFollowsHash;

/* Flags for how the input gave the unit of a series' numbers. */
enum {
    LNT_NUMBERS_BARE = 1,    /* it gave none, so a declared unit is only an assumption */
    LNT_NUMBERS_STATED = 2,  /* it stated the unit */
    LNT_NUMBERS_BUILTIN = 4, /* a schema overrode the assumed unit of a built-in LNT metric */
};

/* What the input says of a series. lnt_series_traits fills in the rest. */
typedef struct {
    /* The unit of its samples; interned, or NULL. It is a base unit, except that a series which
     * came with an LNT schema is read and stored in the schema's unit. */
    const char *unit;
    LntBetter better;
    LntFollowsHash follows_hash;
    const char *schema_unit; /* interned, or NULL; numbers without a unit are taken to be in it */
    guint numbers;           /* LNT_NUMBERS_ flags */
    bool is_exact;           /* it has no noise, so one sample decides */
} LntDeclared;

typedef struct {
    LntId id, test;
    const char *metric; /* interned, so equal names are equal pointers */
    LntDeclared declared;
    LntId sibling; /* the test's series before this one, or LNT_NO_ID */
} LntSeries;

typedef struct LntCatalog LntCatalog;

LntCatalog *lnt_catalog_new(void);
/* A catalog that replaces every declared unit with its base unit. */
LntCatalog *lnt_catalog_new_in_base_units(void);
void lnt_catalog_free(LntCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCatalog, lnt_catalog_free)

/* `add` returns the id, whether new or not. `find` returns LNT_NO_ID where there is none. */
LntId lnt_catalog_add_test(LntCatalog *catalog, const char *name);
LntId lnt_catalog_find_test(const LntCatalog *catalog, const char *name);
LntId lnt_catalog_add_series(LntCatalog *catalog, LntId test, const char *metric);
LntId lnt_catalog_find_series(const LntCatalog *catalog, LntId test, const char *metric);

LntId lnt_catalog_n_tests(const LntCatalog *catalog);
LntId lnt_catalog_n_series(const LntCatalog *catalog);
const char *lnt_catalog_test(const LntCatalog *catalog, LntId test);
const LntSeries *lnt_catalog_series(const LntCatalog *catalog, LntId series);

/* The test's newest series, from which `sibling` leads to its others. LNT_NO_ID if it has none. */
LntId lnt_catalog_series_of(const LntCatalog *catalog, LntId test);

/* Whether this is the test that holds the harness's own totals. */
bool lnt_test_is_total(const LntCatalog *catalog, LntId test);

/* Whether this test stands for a crash of the harness. */
bool lnt_test_is_harness(const LntCatalog *catalog, LntId test);

/* Sorts an array of series ids by metric, then by test: an order that no numbering affects. */
void lnt_series_sort(const LntCatalog *catalog, GArray *series);

/* Which of two series of one test represents it: execution_time, or else the first by name that is
 * judged. Either may be LNT_NO_ID. */
LntId lnt_series_main(const LntCatalog *catalog, LntId a, LntId b);

/* For each test, the series that stands for it, or LNT_NO_ID. Free it with g_free. */
LntId *lnt_main_series(const LntCatalog *catalog);

/* Whether a series was ever declared in a unit such as "ms". */
bool lnt_catalog_has_scales(const LntCatalog *catalog);

/* The conversion from numbers that came as `declared` to the unit of `series`. */
LntUnit lnt_series_conversion(const LntSeries *series, LntDeclared declared);

/* Records the known parts of `declared`. A series keeps the unit that it has. Fails, naming both,
 * if the declared one cannot be converted to it. */
bool lnt_catalog_declare(LntCatalog *catalog, LntId series, LntDeclared declared, GError **error);

/* The ids of one catalog in another. */
typedef struct {
    LntId *tests, *series;
    bool is_identity;
    /* For each test that is renamed, the test of the source catalog that already has the new name;
     * else LNT_NO_ID. NULL unless the map was made with renames. */
    LntId *successors;
    LntUnit *conversions; /* of each series' samples; NULL if none needs one */
} LntIdMap;

/* Adds all of `from` to `catalog`. `renames`, which may be NULL, maps old to new test names.
 * Fails as lnt_catalog_declare does. */
LntIdMap *lnt_catalog_merge(LntCatalog *catalog, const LntCatalog *from, GHashTable *renames,
                            GError **error);
void lnt_id_map_free(LntIdMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntIdMap, lnt_id_map_free)

/* The tests and series of one machine, each numbered from 0 in the order in which it was added. */
#pragma once

#include "model/error.h"
#include "model/unit.h"

typedef guint32 LntId;
#define LNT_NO_ID G_MAXUINT32

/* The test of a total: one that the harness supplied, or a finding on a whole run. */
#define LNT_TOTAL_TEST "(total)"

typedef enum {
    LNT_COVER_UNKNOWN,
    LNT_COVER_BINARY, /* equal hashes mean an equal level */
    LNT_COVER_NONE,
} LntCover;

/* Flags for how a series' numbers came. */
enum {
    LNT_NUMBERS_BARE = 1,   /* without a unit; any that is declared is only assumed */
    LNT_NUMBERS_STATED = 2, /* with their unit */
    LNT_NUMBERS_STOCK = 4,  /* by a schema, for a metric whose unit is assumed without it */
};

/* What the input says of a series. lnt_series_traits fills in the rest. */
typedef struct {
    /* Of its samples; interned, or NULL. A base unit, except that a series which came with an LNT
     * schema is read and stored in the schema's unit. */
    const char *unit;
    LntBetter better;
    LntCover cover;
    const char *schema_unit; /* interned, or NULL. Bare numbers that join the series are in it. */
    guint numbers;
} LntDeclared;

typedef struct {
    LntId id, test;
    const char *metric; /* interned, so equal names are equal pointers */
    LntDeclared declared;
    LntId sibling; /* the test's series before this one, or LNT_NO_ID */
} LntSeries;

typedef struct LntCatalog LntCatalog;

LntCatalog *lnt_catalog_new(void);
/* One that turns every unit which is declared into its base unit. */
LntCatalog *lnt_catalog_new_in_base_units(void);
void lnt_catalog_free(LntCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCatalog, lnt_catalog_free)

/* `add` returns the existing id where there is one; `find` returns LNT_NO_ID where there is none.
 */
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

/* Sorts an array of series ids by metric, then by test: an order that no numbering affects. */
void lnt_series_sort(const LntCatalog *catalog, GArray *series);

/* Of two series of one test, either of which may be LNT_NO_ID, the one that stands for the test. */
LntId lnt_series_main(const LntCatalog *catalog, LntId a, LntId b);

/* Whether a series was ever declared in a unit such as "ms". */
bool lnt_catalog_has_scales(const LntCatalog *catalog);

/* What turns numbers that came as `declared` into the unit of a series that they have joined. */
LntUnit lnt_series_conversion(const LntSeries *series, LntDeclared declared);

/* Records the known parts of `declared`. A series keeps the unit that it has. Fails, naming both,
 * if the declared one cannot be converted to it. */
bool lnt_catalog_declare(LntCatalog *catalog, LntId series, LntDeclared declared, GError **error);

/* The ids of one catalog in another. */
typedef struct {
    LntId *tests, *series;
    bool is_identity;
    /* For each test, the one in its own catalog whose name it takes, or LNT_NO_ID. NULL unless the
     * map was made with renames. */
    LntId *successors;
    LntUnit *conversions; /* of each series' samples; NULL if none needs one */
} LntIdMap;

/* Adds all of `from` to `catalog`. `renames`, which may be NULL, maps old to new test names.
 * Fails as lnt_catalog_declare does. */
LntIdMap *lnt_catalog_merge(LntCatalog *catalog, const LntCatalog *from, GHashTable *renames,
                            GError **error);
void lnt_id_map_free(LntIdMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntIdMap, lnt_id_map_free)

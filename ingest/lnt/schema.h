/* The schema of an LNT suite: its metrics, and the fields that order its runs. The suites nts and
 * compile are built in, and need no schema file. */
#pragma once

#include "ingest/readers.h"

#define LNT_DEFAULT_SUITE "nts"

typedef enum {
    LNT_FIELD_REAL,
    LNT_FIELD_STATUS,
    LNT_FIELD_HASH, /* the one that identifies the binary */
    LNT_FIELD_PROFILE,
    LNT_FIELD_IGNORED,
} LntFieldType;

typedef struct {
    LntFieldType type;
    LntInputMetric metric; /* its strings are interned */
} LntField;

typedef struct {
    char *name;
    GHashTable *fields;      /* name -> LntField; those that it declares */
    GPtrArray *order_fields; /* names */
} LntSchema;

/* A schema that declares nothing. */
LntSchema *lnt_schema_new(const char *name);
void lnt_schema_free(LntSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSchema, lnt_schema_free)

/* Declares one metric or a list of them, each an object as in a schema file. A key that is left out
 * keeps its earlier value, or that of the built-in suites. */
void lnt_schema_declare(LntInput *input, LntSchema *schema, const LntTree *metrics);

/* What a key in a report's test means. If `schema` is NULL or does not declare the key, the
 * built-in suites decide, and else its name. */
LntField lnt_schema_field(const LntSchema *schema, const char *key);

/* The schema, among those read so far, that is named `suite`. If `suite` is NULL, the one that
 * declares most of the metrics of `tests`. Returns NULL if there is none. */
const LntSchema *lnt_schema_choose(const LntIngestCall *call, const char *suite,
                                   const LntTree *tests);

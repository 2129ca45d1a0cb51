/* What an LNT suite says of its metrics. */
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

/* One that declares nothing. */
LntSchema *lnt_schema_new(const char *name);
void lnt_schema_free(LntSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSchema, lnt_schema_free)

/* Declares a metric from an object with the keys of a schema file's. What it leaves out stays as
 * it was, or as the builtin suites have it. */
void lnt_schema_declare(LntInput *input, LntSchema *schema, json_object *metrics);

/* A key of a report's test. One that `schema`, which may be NULL, does not declare is as in the
 * builtin suites, or else is judged by its name. */
LntField lnt_schema_field(const LntSchema *schema, const char *key);

/* The one of the call's schemas for a report of `suite` or, if that is NULL, with these tests.
 * NULL if there is none. */
const LntSchema *lnt_schema_choose(const LntIngestCall *call, const char *suite,
                                   json_object *tests);

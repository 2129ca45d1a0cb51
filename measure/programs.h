/* Tonight's tests, each with its binary's hash. */
#pragma once

#include "measure/layout.h"
#include "model/catalog.h"

typedef struct {
    char *test;
    char *binary;  /* its path; NULL if it is unknown or another tool made the hash */
    char *hash;    /* or NULL */
    GError *error; /* why the binary has no hash; or NULL */
} LntProgram;

/* An empty GHashTable from the name of a test to its LntProgram. */
GHashTable *lnt_programs_new(void);

/* Adds a test, copying the strings. Fails if it is there with another binary or hash. */
bool lnt_programs_add(GHashTable *programs, const char *test, const char *binary, const char *hash,
                      GError **error);

/* Adds those of the catalog's tests that have a binary in the layout. */
bool lnt_programs_add_known(GHashTable *programs, const LntLayout *layout,
                            const LntCatalog *catalog, GError **error);

/* Adds the programs at `paths`, which ends with NULL, as the catalog's tests or else as new ones.
 * A folder is a layout, for which `map` may name a mapping file. A file belongs to the tests whose
 * name is the longest end of its path.
 *
 * `list`, unless it is NULL, and any path that is "-" or named like a text file, is a list of
 * hashes: a table with the columns test and hash, a test and its hash on each line, or a hash and
 * a path on each line, as `hash` and md5sum print. */
bool lnt_programs_add_inputs(GHashTable *programs, const char *const *paths, const char *map,
                             const char *list, const LntCatalog *catalog, GError **error);

/* Hashes the binaries that have no hash yet, each once. */
void lnt_programs_hash(GHashTable *programs);

/* The LntProgram in the order of their names. They still belong to the table. */
GPtrArray *lnt_programs_sorted(GHashTable *programs);

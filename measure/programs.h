/* Tonight's tests, each with its binary's hash. */
#pragma once

#include "measure/layout.h"
#include "model/catalog.h"

typedef struct {
    char *test;
    char *binary;  /* its path; NULL where the hash is opaque text, not one of ours */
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
 * A folder is a layout. A file belongs to the tests whose name is the longest end of its path.
 * A file that is named like a list of hashes is read as one. `map` is a mapping file, or NULL. */
bool lnt_programs_add_paths(GHashTable *programs, const char *const *paths, const char *map,
                            const LntCatalog *catalog, GError **error);

/* Adds the tests of a list of hashes. */
bool lnt_programs_add_list(GHashTable *programs, const char *path, const LntCatalog *catalog,
                           GError **error);

/* Hashes the binaries that have no hash yet, each once. */
void lnt_programs_hash(GHashTable *programs);

/* The LntProgram, which stay the table's, by name. */
GPtrArray *lnt_programs_sorted(GHashTable *programs);

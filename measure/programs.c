#include "measure/programs.h"

#include <string.h>

#include "measure/hash/hash.h"
#include "measure/hash_list.h"

static void free_program(gpointer data)
{
    LntProgram *program = data;
    g_free(program->test);
    g_free(program->binary);
    g_free(program->hash);
    g_clear_error(&program->error);
    g_free(program);
}

GHashTable *lnt_programs_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_program);
}

bool lnt_programs_add(GHashTable *programs, const char *test, const char *binary, const char *hash,
                      GError **error)
{
    hash = hash && *hash ? hash : NULL;
    LntProgram *program = g_hash_table_lookup(programs, test);
    if (program && program->binary && binary && !g_str_equal(program->binary, binary))
        return lnt_fail(error,
                        "both '%s' and '%s' are test '%s'" LNT_HINT
                        "give the one folder under which the names are the paths",
                        program->binary, binary, test);
    if (program)
        return g_strcmp0(program->hash, hash) == 0 ||
               lnt_fail(error, "test '%s' has two hashes", test);
    program = g_new(LntProgram, 1);
    *program = (LntProgram){g_strdup(test), g_strdup(binary), g_strdup(hash), NULL};
    g_hash_table_insert(programs, program->test, program);
    return true;
}

bool lnt_programs_add_known(GHashTable *programs, const LntLayout *layout,
                            const LntCatalog *catalog, GError **error)
{
    for (LntId id = 0; id < lnt_catalog_n_tests(catalog); id++) {
        const char *test = lnt_catalog_test(catalog, id);
        g_autofree char *binary = lnt_layout_find(layout, test);
        if (binary && !lnt_programs_add(programs, test, binary, NULL, error))
            return false;
    }
    return true;
}

/* From a stem to a GPtrArray of the names of its tests. */
static GHashTable *index_stems(const LntCatalog *catalog)
{
    GHashTable *stems =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (LntId id = 0; id < lnt_catalog_n_tests(catalog); id++) {
        g_autofree char *stem = lnt_layout_stem(lnt_catalog_test(catalog, id));
        GPtrArray *tests = g_hash_table_lookup(stems, stem);
        if (!tests)
            g_hash_table_insert(stems, g_steal_pointer(&stem), tests = g_ptr_array_new());
        g_ptr_array_add(tests, (char *)lnt_catalog_test(catalog, id));
    }
    return stems;
}

static bool add_folder(GHashTable *programs, GHashTable *stems, const char *folder, const char *map,
                       const LntCatalog *catalog, GError **error)
{
    g_autoptr(LntLayout) layout = lnt_layout_new(folder, map, error);
    if (!layout || !lnt_programs_add_known(programs, layout, catalog, error))
        return false;
    g_autoptr(GPtrArray) tests = lnt_layout_tests(layout);
    for (guint i = 0; i < tests->len; i++) {
        if (!map && g_hash_table_contains(stems, tests->pdata[i]))
            continue;
        g_autofree char *binary = lnt_layout_find(layout, tests->pdata[i]);
        if (binary && !lnt_programs_add(programs, tests->pdata[i], binary, NULL, error))
            return false;
    }
    return true;
}

static bool add_file(GHashTable *programs, GHashTable *stems, const char *path, const char *binary,
                     const char *hash, GError **error)
{
    const GPtrArray *tests = g_hash_table_lookup(stems, path);
    for (const char *slash = path; !tests && (slash = strchr(slash, '/'));)
        tests = g_hash_table_lookup(stems, ++slash);
    if (!tests)
        return lnt_programs_add(programs, path + (g_str_has_prefix(path, "./") ? 2 : 0), binary,
                                hash, error);
    for (guint i = 0; i < tests->len; i++) {
        if (!lnt_programs_add(programs, tests->pdata[i], binary, hash, error))
            return false;
    }
    return true;
}

bool lnt_programs_add_paths(GHashTable *programs, const char *const *paths, const char *map,
                            const LntCatalog *catalog, GError **error)
{
    g_autoptr(GHashTable) stems = index_stems(catalog);
    bool added = paths[0] || !map || add_folder(programs, stems, NULL, map, catalog, error);
    for (; added && *paths; paths++) {
        if (map || g_file_test(*paths, G_FILE_TEST_IS_DIR))
            added = add_folder(programs, stems, *paths, map, catalog, error);
        else if (lnt_hash_list_is_named(*paths))
            added = lnt_programs_add_list(programs, *paths, catalog, error);
        else if (g_file_test(*paths, G_FILE_TEST_EXISTS))
            added = add_file(programs, stems, *paths, *paths, NULL, error);
        else
            added = lnt_fail(error, "there is no binary '%s'", *paths);
    }
    return added;
}

typedef struct {
    GHashTable *programs, *stems;
} Listing;

static bool add_listed(const LntListed *listed, gpointer data, GError **error)
{
    const Listing *listing = data;
    return listed->is_path
               ? add_file(listing->programs, listing->stems, listed->name,
                          listed->is_ours ? listed->name : NULL, listed->hash, error)
               : lnt_programs_add(listing->programs, listed->name, NULL, listed->hash, error);
}

bool lnt_programs_add_list(GHashTable *programs, const char *path, const LntCatalog *catalog,
                           GError **error)
{
    g_autoptr(GHashTable) stems = index_stems(catalog);
    return lnt_hash_list_read(path, add_listed, &(Listing){programs, stems}, error);
}

void lnt_programs_hash(GHashTable *programs)
{
    g_autoptr(GPtrArray) sorted = lnt_programs_sorted(programs), paths = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sorted->len; i++) {
        LntProgram *program = sorted->pdata[i];
        if (program->binary && !program->hash && !g_hash_table_contains(places, program->binary)) {
            g_hash_table_insert(places, program->binary, GUINT_TO_POINTER(paths->len));
            g_ptr_array_add(paths, program->binary);
        }
    }
    g_autoptr(GArray) results = lnt_hash_files((const char *const *)paths->pdata, paths->len);
    for (guint i = 0; i < sorted->len; i++) {
        LntProgram *program = sorted->pdata[i];
        if (!program->binary || program->hash)
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, program->binary));
        const LntFileHash *result = &g_array_index(results, LntFileHash, place);
        program->hash = g_strdup(result->hash);
        program->error = result->error ? g_error_copy(result->error) : NULL;
    }
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp((*(LntProgram *const *)a)->test, (*(LntProgram *const *)b)->test);
}

GPtrArray *lnt_programs_sorted(GHashTable *programs)
{
    GPtrArray *sorted = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, programs);
    for (gpointer program; g_hash_table_iter_next(&all, NULL, &program);)
        g_ptr_array_add(sorted, program);
    g_ptr_array_sort(sorted, by_name);
    return sorted;
}

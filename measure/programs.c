#include "measure/programs.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ingest/ingest.h"
#include "ingest/input.h"
#include "measure/hash/hash.h"

enum { OUR_HASH_DIGITS = 64, MOST_LIST_MIB = 256 };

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

/* A table from each lnt_layout_stem to a GPtrArray of the names of the tests that have it. */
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
    LNT_FOR_EACH_POINTER (const char, test, tests) {
        if (!map && g_hash_table_contains(stems, test))
            continue;
        g_autofree char *binary = lnt_layout_find(layout, test);
        if (binary && !lnt_programs_add(programs, test, binary, NULL, error))
            return false;
    }
    return true;
}

/* Adds the tests whose stem is the longest end of `path`, or else a new test of that name. */
static bool add_file(GHashTable *programs, GHashTable *stems, const char *path, const char *binary,
                     const char *hash, GError **error)
{
    const GPtrArray *tests = g_hash_table_lookup(stems, path);
    for (const char *slash = path; !tests && (slash = strchr(slash, '/'));)
        tests = g_hash_table_lookup(stems, ++slash);
    if (!tests)
        return lnt_programs_add(programs, path + (g_str_has_prefix(path, "./") ? 2 : 0), binary,
                                hash, error);
    LNT_FOR_EACH_POINTER (const char, test, tests) {
        if (!lnt_programs_add(programs, test, binary, hash, error))
            return false;
    }
    return true;
}

static bool read_row(const char *const *cells, gpointer programs, GError **error)
{
    return *cells[0] ? lnt_programs_add(programs, cells[0], NULL, cells[1], error)
                     : lnt_fail(error, "the test has no name");
}

static bool read_table(GHashTable *programs, const char *path, GError **error)
{
    return lnt_ingest_table(path, (const char *[]){"test", "hash", NULL}, 2, read_row, programs,
                            error);
}

/* A pipe cannot be opened a second time, so what it held is put into a file in memory. */
static bool read_piped_table(GHashTable *programs, const GString *text, GError **error)
{
    int file = memfd_create("hashes", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", file);
    bool done = file >= 0 && write(file, text->str, text->len) == (ssize_t)text->len
                    ? read_table(programs, path, error)
                    : lnt_fail(error, "cannot hold the list of hashes: %s", g_strerror(errno));
    close(file);
    return done;
}

/* A line has a hash and a path, or a test and its hash. A test's name may have spaces in it, and
 * commas within quotes or brackets. Any other comma makes a third column, and the line is refused,
 * since either of the last two could be the hash. */
static const char LINE[] = "^(?:([[:xdigit:]]{12,})(?:[ \\t][ *]?|[,;])(.+)"
                           "|(?|\"(.+)\"|([^,;\\t]+?|[^,;\\t<(]*[<(].*[>)][^,;\\t]*?))"
                           "(?:\\s*[,;]\\s*|\\s+)\"?([^\\s,;\"]*)\"?)$";
enum { SUM = 1, PATH, TEST, HASH }; /* its groups */

static bool read_lines(GHashTable *programs, GHashTable *stems, const char *text, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(LINE, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool has_header = g_regex_match_simple("\\A.*[\\s,;\"](hash|md5|sha\\d*|checksum)\"?\\r?\\n",
                                           text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (guint i = has_header; lines[i]; i++) {
        if (!*g_strstrip(lines[i]))
            continue;
        g_auto(GStrv) parts = g_regex_split(form, lines[i], 0);
        if (!parts || g_strv_length(parts) <= PATH)
            return lnt_fail(error,
                            "line %u: '%.200s' is not a test and its hash" LNT_HINT
                            "give two columns, or a header that names 'test' and 'hash'",
                            i + 1, lines[i]);
        /* Only a hash in the form that `hash` prints is taken for one of ours. */
        const char *binary = strlen(parts[SUM]) == OUR_HASH_DIGITS ? parts[PATH] : NULL;
        if (!(*parts[SUM] ? add_file(programs, stems, parts[PATH], binary, parts[SUM], error)
                          : lnt_programs_add(programs, parts[TEST], NULL, parts[HASH], error)))
            return false;
    }
    return true;
}

static bool add_list(GHashTable *programs, GHashTable *stems, const char *path, GError **error)
{
    g_autoptr(LntInput) input = lnt_input_open(path);
    const GString *text = lnt_input_whole(input, MOST_LIST_MIB);
    if (text && g_regex_match_simple("(^|[,;\\t])[ \"]*hash[ \"]*([,;\\t]|\\r?$)", text->str,
                                     G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return input->plain_path ? read_table(programs, path, error)
                                 : read_piped_table(programs, text, error);
    return (text && read_lines(programs, stems, text->str, &input->error)) ||
           lnt_fail(error, "cannot read '%s': %s", path, input->error->message);
}

static bool is_named_like_list(const char *path)
{
    return g_str_equal(path, "-") ||
           (g_regex_match_simple("\\.(csv|tsv|txt)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
            !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE));
}

bool lnt_programs_add_inputs(GHashTable *programs, const char *const *paths, const char *map,
                             const char *list, const LntCatalog *catalog, GError **error)
{
    g_autoptr(GHashTable) stems = index_stems(catalog);
    bool added = paths[0] || !map || add_folder(programs, stems, NULL, map, catalog, error);
    for (; added && *paths; paths++) {
        if (map || g_file_test(*paths, G_FILE_TEST_IS_DIR))
            added = add_folder(programs, stems, *paths, map, catalog, error);
        else if (is_named_like_list(*paths))
            added = add_list(programs, stems, *paths, error);
        else if (g_file_test(*paths, G_FILE_TEST_EXISTS))
            added = add_file(programs, stems, *paths, *paths, NULL, error);
        else
            added = lnt_fail(error, "there is no binary '%s'", *paths);
    }
    return added && (!list || add_list(programs, stems, list, error));
}

void lnt_programs_hash(GHashTable *programs)
{
    g_autoptr(GPtrArray) sorted = lnt_programs_sorted(programs), paths = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH_POINTER (LntProgram, program, sorted) {
        if (program->binary && !program->hash && !g_hash_table_contains(places, program->binary)) {
            g_hash_table_insert(places, program->binary, GUINT_TO_POINTER(paths->len));
            g_ptr_array_add(paths, program->binary);
        }
    }
    g_autoptr(GArray) results = lnt_hash_files((const char *const *)paths->pdata, paths->len);
    LNT_FOR_EACH_POINTER (LntProgram, program, sorted) {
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

#include "measure/layout.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "ingest/ingest.h"
#include "model/settings.h"

struct LntLayout {
    char *folder;
    GHashTable *mapped;  /* test -> binary; NULL without a mapping file */
    GPtrArray *patterns; /* the keys of `mapped` that have * or ?, in the file's order */
};

static bool is_pattern(const char *test)
{
    return strpbrk(test, "*?");
}

static bool add_mapping(const char *const *cells, gpointer data, GError **error)
{
    LntLayout *layout = data;
    const char *known = g_hash_table_lookup(layout->mapped, cells[0]);
    if (!*cells[0] || !*cells[1])
        return lnt_fail(error, "a row needs both a test and a binary");
    if (known)
        return g_str_equal(known, cells[1]) ||
               lnt_fail(error, "test '%s' has two binaries", cells[0]);
    char *test = g_strdup(cells[0]);
    g_hash_table_insert(layout->mapped, test, g_strdup(cells[1]));
    if (is_pattern(test))
        g_ptr_array_add(layout->patterns, test);
    return true;
}

LntLayout *lnt_layout_new(const char *folder, const char *map, GError **error)
{
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return lnt_fail_null(error, "'%s' is not a folder of binaries", folder);
    g_autoptr(LntLayout) layout = g_new(LntLayout, 1);
    *layout = (LntLayout){g_strdup(folder ? folder : "."), NULL, g_ptr_array_new()};
    if (map) {
        static const char *const columns[] = {"test", "binary", NULL};
        layout->mapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!lnt_ingest_table(map, columns, 2, add_mapping, layout, error))
            return NULL;
    }
    return g_steal_pointer(&layout);
}

void lnt_layout_free(LntLayout *layout)
{
    if (!layout)
        return;
    g_free(layout->folder);
    g_clear_pointer(&layout->mapped, g_hash_table_unref);
    g_ptr_array_unref(layout->patterns);
    g_free(layout);
}

char *lnt_layout_stem(const char *test)
{
    const char *prefix = strstr(test, " :: ");
    const char *name = prefix ? prefix + strlen(" :: ") : test;
    const char *end = strstr(name, ".test:");
    if (!end)
        end = name + strlen(name) - (g_str_has_suffix(name, ".test") ? strlen(".test") : 0);
    return g_strndup(name, (gsize)(end - name));
}

static const char *find_mapped(const LntLayout *layout, const char *test)
{
    const char *binary = layout->mapped ? g_hash_table_lookup(layout->mapped, test) : NULL;
    for (guint i = 0; !binary && i < layout->patterns->len; i++) {
        if (lnt_pattern_matches(layout->patterns->pdata[i], test))
            binary = g_hash_table_lookup(layout->mapped, layout->patterns->pdata[i]);
    }
    return binary;
}

char *lnt_layout_find(const LntLayout *layout, const char *test)
{
    const char *mapped = find_mapped(layout, test);
    g_autofree char *stem = lnt_layout_stem(test);
    g_autofree char *path = mapped && g_path_is_absolute(mapped)
                                ? g_strdup(mapped)
                                : g_build_filename(layout->folder, mapped ? mapped : stem, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static bool is_program(const FTSENT *entry)
{
    struct stat status;
    return stat(entry->fts_path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_mode & S_IXUSR && !g_str_has_suffix(entry->fts_name, ".so") &&
           !strstr(entry->fts_name, ".so.");
}

static GPtrArray *find_programs(const char *folder)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) of_lit = g_ptr_array_new_with_free_func(g_free);
    FTS *tree = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_level == FTS_ROOTLEVEL)
            continue;
        if (entry->fts_name[0] == '.' || g_str_equal(entry->fts_name, "CMakeFiles")) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (is_program(entry)) {
            const char *name = entry->fts_path + strlen(folder);
            g_autofree char *script = g_strconcat(entry->fts_path, ".test", NULL);
            g_ptr_array_add(g_file_test(script, G_FILE_TEST_EXISTS) ? of_lit : all,
                            g_strdup(name + strspn(name, "/")));
        }
    }
    if (tree)
        fts_close(tree);
    return g_ptr_array_ref(of_lit->len > 0 ? of_lit : all);
}

GPtrArray *lnt_layout_tests(const LntLayout *layout)
{
    if (!layout->mapped)
        return find_programs(layout->folder);
    GPtrArray *tests = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, layout->mapped);
    for (gpointer test; g_hash_table_iter_next(&rows, &test, NULL);) {
        if (!is_pattern(test))
            g_ptr_array_add(tests, g_strdup(test));
    }
    return tests;
}

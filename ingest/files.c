#include "ingest/files.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "ingest/words.h"

typedef struct {
    GArray *files;
    GHashTable *folders; /* those entered, so that links can neither loop nor repeat one */
    size_t root_length;
} Walk;

static void clear_file(gpointer data)
{
    g_free(((LntFile *)data)->path);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool add_folder(Walk *walk, const char *folder, const struct stat *identity, GError **error)
{
    char *key =
        g_strdup_printf("%ju:%ju", (uintmax_t)identity->st_dev, (uintmax_t)identity->st_ino);
    if (!g_hash_table_add(walk->folders, key))
        return true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return lnt_fail(error, "cannot read '%s': %s", folder, g_strerror(errno));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!lnt_word_rank(name, ".git .hg .svn"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_names);
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        if (stat(paths->pdata[i], &status) != 0) {
            if (errno == ENOENT || errno == ELOOP) /* a link that leads nowhere */
                continue;
            return lnt_fail(error, "cannot read '%s': %s", (char *)paths->pdata[i],
                            g_strerror(errno));
        }
        if (S_ISDIR(status.st_mode) && !add_folder(walk, paths->pdata[i], &status, error))
            return false;
        if (S_ISREG(status.st_mode)) {
            char *path = g_strdup(paths->pdata[i]), *inside = path + walk->root_length;
            LntFile file = {path, inside + strspn(inside, "/"), true};
            g_array_append_val(walk->files, file);
        }
    }
    return true;
}

static bool is_sorted_as_text(const GPtrArray *paths)
{
    for (guint i = 1; i < paths->len; i++) {
        const char *before = paths->pdata[i - 1], *after = paths->pdata[i];
        if (strcmp(before, after) > 0 && strcoll(before, after) > 0)
            return false;
    }
    return true;
}

GArray *lnt_files_list(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    for (; *paths; paths++)
        g_ptr_array_add(given, (gpointer)*paths);
    if (is_sorted_as_text(given))
        g_ptr_array_sort(given, compare_names);

    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LntFile));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < given->len; i++) {
        const char *path = given->pdata[i];
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
            LntFile file = {.path = g_strdup(path)};
            file.label = file.path;
            g_array_append_val(files, file);
        } else if (!add_folder(&(Walk){files, folders, strlen(path)}, path, &status, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

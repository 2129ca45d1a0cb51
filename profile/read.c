/* Tells the format of a profile from its content, and calls its reader. */
#include "model/parallel.h"
#include "profile/code.h"
#include "profile/formats.h"
#include "profile/merge.h"
#include "profile/stack_table.h"

static bool starts_with(GBytes *bytes, const char *magic)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static bool not_a_profile(GError **error)
{
    g_set_error_literal(
        error, LNT_NOT_A_PROFILE, 0,
        "it is not a profile" LNT_HINT
        "give perf.data, a file of callgrind or cachegrind, a .lntprof, or the text of "
        "'perf script' with at least the fields event, ip and sym");
    return false;
}

static bool read_binary(GBytes *bytes, LntProfile *profile, GError **error)
{
    if (starts_with(bytes, LNT_PACKED_MAGIC))
        return lnt_packed_read(bytes, profile, error);
    if (starts_with(bytes, "\x02"))
        return lnt_lntprof_read(bytes, profile, error);
    if (starts_with(bytes, "\x78\x9c")) /* zlib */
        return lnt_fail(error, "it is version 1 of LNT's profile, a Python pickle" LNT_HINT
                               "convert it with 'lnt profile upgrade OLD NEW'");
    return not_a_profile(error);
}

static bool read_self_contained(GBytes *bytes, LntProfile *profile, GError **error)
{
    if (!read_binary(bytes, profile, error))
        return false;
    if (profile->recorded->stacks.all->len == 0)
        lnt_profile_add_flat_stacks(profile);
    return true;
}

static bool read_text(GBytes *bytes, LntProfile *profile, GError **error)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(LntPerfText) script = lnt_perf_text_new(profile);
    return lnt_perf_text_feed(script, text, size, error) && lnt_perf_text_finish(script, error) &&
           (profile->events->len > 0 || not_a_profile(error));
}

static GBytes *load(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        return file ? g_mapped_file_get_bytes(file) : NULL;
    }
    char *content = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &content, &size, error) ? g_bytes_new_take(content, size)
                                                             : NULL;
}

/* `perf record --threads` and `--kcore` write one recording as a folder. NULL for any other path.
 */
static char *perf_data_in(const char *path)
{
    g_autofree char *inner = g_build_filename(path, "data", NULL);
    return g_file_test(inner, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&inner) : NULL;
}

static bool read_file(const char *path, LntProfile *profile, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return lnt_fail(error, "there is no such file");
    g_autofree char *inner = perf_data_in(path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (is_folder && !inner)
        return lnt_fail(error, "it is a folder");
    g_autoptr(GBytes) bytes = load(is_folder ? inner : path, error);
    if (!bytes)
        return false;

    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    bool is_perf = starts_with(bytes, "PERFILE2") || starts_with(bytes, "2ELIFREP");
    if (is_perf && !is_folder && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return lnt_fail(error, "perf.data must be a file, not a pipe");
    if (!is_perf && (size == 0 || memchr(data, '\0', size) || starts_with(bytes, "\x78\x9c")))
        return read_self_contained(bytes, profile, error);
    if (!is_perf && lnt_callgrind_recognise(bytes))
        return lnt_callgrind_read(bytes, profile, error);
    if (!(is_perf ? lnt_perf_read(path, profile, error) : read_text(bytes, profile, error)))
        return false;
    lnt_dsos_locate(profile, path, !is_perf);
    return true;
}

static LntProfile *read_recording(const char *path, const char *label, GError **error)
{
    g_autoptr(LntProfile) profile = lnt_profile_new(label);
    if (read_file(path, profile, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "cannot read '%s': ", path);
    return NULL;
}

typedef struct {
    const char *path, *label;
    LntProfile *profile;
    GError *error;
} Reading;

static void read_some(gpointer data, size_t first, size_t end)
{
    Reading *readings = data;
    for (Reading *one = readings + first; one < readings + end; one++)
        one->profile = read_recording(one->path, one->label, &one->error);
}

/* The LntProfile of each path, or the error of the first that can't be read. */
static GPtrArray *read_in_parallel(const char *const *paths, const char *label, GError **error)
{
    guint n = g_strv_length((char **)paths);
    g_autofree Reading *readings = g_new0(Reading, n);
    for (guint i = 0; i < n; i++)
        readings[i] = (Reading){.path = paths[i], .label = label};
    lnt_parallel_tasks(n, read_some, readings);

    g_autoptr(GPtrArray) profiles = g_ptr_array_new_full(n, (GDestroyNotify)lnt_profile_free);
    bool failed = false;
    for (guint i = 0; i < n; i++) {
        g_ptr_array_add(profiles, readings[i].profile);
        if (readings[i].error)
            g_propagate_error(failed ? NULL : error, readings[i].error);
        failed |= !readings[i].profile;
    }
    return failed ? NULL : g_steal_pointer(&profiles);
}

LntProfile *lnt_profile_read_all(const char *const *paths, const char *label, GError **error)
{
    if (!paths[0])
        return lnt_fail_null(error, "cannot read '%s': it has no recordings", label);
    g_autoptr(GPtrArray) recordings = read_in_parallel(paths, label, error);
    if (!recordings)
        return NULL;
    LntProfile *sum = lnt_recordings_merge(recordings, label, error);
    if (!sum)
        g_prefix_error(error, "cannot read '%s': ", label);
    return sum;
}

static gint by_text(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths in a folder, in order and ended by NULL. Hidden files are left out, and so is the
 * NAME.old in which perf keeps the recording that it has replaced. */
static GPtrArray *list_recordings(const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (*name != '.' && !g_str_has_suffix(name, ".old"))
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    }
    g_ptr_array_sort(paths, by_text);
    g_ptr_array_add(paths, NULL);
    return paths;
}

static LntProfile *read_folder(const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = list_recordings(path, error);
    LntProfile *profile =
        paths ? lnt_profile_read_all((const char *const *)paths->pdata, path, error) : NULL;
    if (profile)
        lnt_profile_take_means(profile);
    return profile;
}

LntProfile *lnt_profile_read(const char *path, GError **error)
{
    g_autofree char *inner = perf_data_in(path);
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !inner ? read_folder(path, error)
                                                           : read_recording(path, path, error);
}

LntProfile *lnt_profile_from_bytes(GBytes *bytes, const char *label, GError **error)
{
    g_autoptr(LntProfile) profile = lnt_profile_new(label);
    if (read_self_contained(bytes, profile, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "cannot read the profile of '%s': ", label);
    return NULL;
}

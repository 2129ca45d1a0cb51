/* Turns a list of paths into files, hands each to its reader, and collects the histories. */
#include "ingest/ingest.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>

#include "ingest/gather.h"
#include "ingest/lnt/schema.h"
#include "ingest/programs.h"

typedef struct {
    char *path;
    const char *label; /* `path` without the folder that was given */
    bool in_folder;
} File;

typedef struct {
    GArray *files;
    GHashTable *folders; /* those entered so far, so that links cannot lead into one twice */
    size_t root_length;
} Listing;

static void clear_file(gpointer data)
{
    g_free(((File *)data)->path);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool add_folder(Listing *listing, const char *folder, const struct stat *identity,
                       GError **error)
{
    char *key =
        g_strdup_printf("%ju:%ju", (uintmax_t)identity->st_dev, (uintmax_t)identity->st_ino);
    if (!g_hash_table_add(listing->folders, key))
        return true;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return lnt_fail(error, "cannot read '%s': %s", folder, g_strerror(errno));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        if (!lnt_word_find(name, ".git .hg .svn"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    lnt_readers_prune_folder(paths);
    g_ptr_array_sort(paths, compare_names);
    LNT_FOR_EACH_POINTER (const char, path, paths) {
        struct stat status;
        if (stat(path, &status) != 0) {
            if (errno == ENOENT || errno == ELOOP) /* a link that leads nowhere */
                continue;
            return lnt_fail(error, "cannot read '%s': %s", path, g_strerror(errno));
        }
        if (S_ISDIR(status.st_mode) && !add_folder(listing, path, &status, error))
            return false;
        if (S_ISREG(status.st_mode)) {
            char *copy = g_strdup(path), *inside = copy + listing->root_length;
            File file = {copy, inside + strspn(inside, "/"), true};
            g_array_append_val(listing->files, file);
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

/* The files in the order given, with each folder's in the natural order of names: night2 before
 * night10. Paths that look sorted by a shell's pattern are put in the natural order too. */
static GArray *list_files(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    for (; *paths; paths++)
        g_ptr_array_add(given, (gpointer)*paths);
    if (is_sorted_as_text(given))
        g_ptr_array_sort(given, compare_names);

    g_autoptr(GArray) files = lnt_array_new_full(File, clear_file);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const char, path, given) {
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
            File file = {.path = g_strdup(path)};
            file.label = file.path;
            g_array_append_val(files, file);
        } else if (!add_folder(&(Listing){files, folders, strlen(path)}, path, &status, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

static LntIngestCall call_new(const LntIngestOptions *options)
{
    return (LntIngestCall){
        .options = options,
        .histories =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lnt_history_unref),
        .stored =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lnt_history_unref),
        .units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .metrics = g_hash_table_new(NULL, NULL),
        .made_up_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unknown_suites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .schemas = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_schema_free),
    };
}

static void call_clear(LntIngestCall *call)
{
    g_clear_pointer(&call->gathered, g_hash_table_unref);
    g_hash_table_unref(call->histories);
    g_hash_table_unref(call->stored);
    g_hash_table_unref(call->units);
    g_hash_table_unref(call->metrics);
    g_hash_table_unref(call->made_up_names);
    g_hash_table_unref(call->unknown_suites);
    g_ptr_array_unref(call->schemas);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntIngestCall, call_clear)

static bool read_input(LntIngestCall *call, const File *file, LntInput *input, GError **error)
{
    input->call = call;
    input->path = file->path;
    input->label = file->label;
    if (call->options->n_empty_files && !file->in_folder && !input->error &&
        input->bytes->len == 0) {
        ++*call->options->n_empty_files;
        return true;
    }
    return lnt_readers_read(input, file->in_folder, error);
}

static bool read_file(LntIngestCall *call, const File *file, GError **error)
{
    g_autoptr(LntInput) input = lnt_input_open(file->path);
    return read_input(call, file, input, error);
}

/* Only a small regular file is opened to check: a large one costs time, and a pipe cannot be read
 * twice. */
static bool is_schema(const File *file)
{
    const off_t largest = 65536;
    struct stat status;
    if (strcmp(file->path, "-") == 0 || stat(file->path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > largest)
        return false;
    g_autoptr(LntInput) input = lnt_input_open(file->path);
    return !input->error && lnt_reader_lnt_schema.matches_head(input->bytes->str);
}

/* Schemas are read first, since they also apply to reports that are listed before them. */
static bool read_files(LntIngestCall *call, const GArray *files, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    LNT_FOR_EACH (File, file, files) {
        if (files->len == 1 || !is_schema(file))
            g_ptr_array_add(others, file);
        else if (!read_file(call, file, error))
            return false;
    }
    LNT_FOR_EACH_POINTER (const File, file, others) {
        if (!read_file(call, file, error))
            return false;
    }
    return lnt_gather_finish(call, error);
}

static bool add_run_without_tests(LntIngestCall *call, const File *file, GError **error)
{
    g_autoptr(LntInput) input = lnt_input_new_empty(call, file->path);
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    if (submission)
        lnt_submission_finish(submission, NULL, LNT_NO_TIME);
    return !input->error ||
           lnt_fail(error, "cannot read '%s': %s", file->path, input->error->message);
}

static int compare_machines(gconstpointer a, gconstpointer b)
{
    return strcmp((*(LntHistory *const *)a)->machine, (*(LntHistory *const *)b)->machine);
}

static GPtrArray *list_histories(LntIngestCall *call, const char *source, GError **error)
{
    if (g_hash_table_size(call->histories) == 0)
        return lnt_fail_null(error, "there are no results in '%s'%s", source,
                             call->schemas->len ? LNT_HINT "give a schema together with its reports"
                                                : "");
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(call->histories);
    for (const GList *history = all; history; history = history->next)
        g_ptr_array_add(histories, lnt_history_ref(history->data));
    g_ptr_array_sort(histories, compare_machines);
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        if (!lnt_programs_name_tests(history, call, error))
            return NULL;
    }
    return g_steal_pointer(&histories);
}

GPtrArray *lnt_ingest(const char *const *paths, const LntIngestOptions *options, GError **error)
{
    if (!lnt_readers_check_name(options->from, error))
        return NULL;
    g_autoptr(GArray) files = list_files(paths, error);
    g_auto(LntIngestCall) call = call_new(options);
    if (!files || !read_files(&call, files, error))
        return NULL;
    if (options->n_empty_files && *options->n_empty_files > 0 &&
        g_hash_table_size(call.histories) == 0 &&
        !add_run_without_tests(&call, &g_array_index(files, File, 0), error))
        return NULL;
    g_autofree char *source = g_strjoinv("', '", (char **)paths);
    return list_histories(&call, source, error);
}

GPtrArray *lnt_ingest_bytes(GBytes *bytes, const char *name, const LntIngestOptions *options,
                            GError **error)
{
    if (!lnt_readers_check_name(options->from, error))
        return NULL;
    g_auto(LntIngestCall) call = call_new(options);
    g_autoptr(LntInput) input = lnt_input_from_bytes(bytes);
    File file = {.path = (char *)name, .label = name};
    return read_input(&call, &file, input, error) && lnt_gather_finish(&call, error)
               ? list_histories(&call, name, error)
               : NULL;
}

#include "ingest/ingest.h"

#include <string.h>
#include <sys/stat.h>

#include "ingest/files.h"
#include "ingest/lnt/schema.h"
#include "ingest/readers.h"

static LntCall call_new(const LntIngestOptions *options)
{
    return (LntCall){
        .options = options,
        .histories =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lnt_history_unref),
        .units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .metrics = g_hash_table_new(NULL, NULL),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unknown_suites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .schemas = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_schema_free),
    };
}

static void call_clear(LntCall *call)
{
    g_hash_table_unref(call->histories);
    g_hash_table_unref(call->units);
    g_hash_table_unref(call->metrics);
    g_hash_table_unref(call->names);
    g_hash_table_unref(call->unknown_suites);
    g_ptr_array_unref(call->schemas);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntCall, call_clear)

static bool read_input(LntCall *call, const LntFile *file, LntInput *input, GError **error)
{
    LntReading reading = {.call = call, .path = file->path, .label = file->label, .input = input};
    lnt_readers_read(&reading, file->in_folder);
    if (reading.foreign && file->in_folder && call->options->passed_over) {
        g_autofree char *reason = g_strndup(reading.foreign, strcspn(reading.foreign, "\n"));
        call->options->passed_over(file->path, reason);
    }
    if (reading.error)
        g_propagate_error(error, reading.error);
    return !reading.error;
}

static bool read_file(LntCall *call, const LntFile *file, GError **error)
{
    g_autoptr(LntInput) input = lnt_input_open(file->path, error);
    if (!input)
        g_prefix_error(error, "cannot read '%s': ", file->path);
    return input && read_input(call, file, input, error);
}

/* Only a small regular file is looked into: anything else costs time or cannot be read twice. */
static bool is_schema(const LntFile *file)
{
    const off_t largest = 65536;
    struct stat status;
    if (strcmp(file->path, "-") == 0 || stat(file->path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > largest)
        return false;
    g_autoptr(LntInput) input = lnt_input_open(file->path, NULL);
    return input && lnt_schema_recognises(lnt_input_bytes(input)->str);
}

/* Schemas first, since they apply to reports wherever they stand. */
static bool read_files(LntCall *call, const GArray *files, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        LntFile *file = &g_array_index(files, LntFile, i);
        if (files->len == 1 || !is_schema(file))
            g_ptr_array_add(others, file);
        else if (!read_file(call, file, error))
            return false;
    }
    for (guint i = 0; i < others->len; i++) {
        if (!read_file(call, others->pdata[i], error))
            return false;
    }
    return true;
}

static int compare_machines(gconstpointer a, gconstpointer b)
{
    return strcmp((*(LntHistory *const *)a)->machine, (*(LntHistory *const *)b)->machine);
}

static GPtrArray *list_histories(const LntCall *call, const char *source, GError **error)
{
    if (g_hash_table_size(call->histories) == 0)
        return lnt_fail_null(error, "there are no results in '%s'%s", source,
                             call->schemas->len ? LNT_HINT "give a schema together with its reports"
                                                : "");
    GPtrArray *histories = lnt_history_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(call->histories);
    for (const GList *history = all; history; history = history->next)
        g_ptr_array_add(histories, lnt_history_ref(history->data));
    g_ptr_array_sort(histories, compare_machines);
    return histories;
}

GPtrArray *lnt_ingest(const char *const *paths, const LntIngestOptions *options, GError **error)
{
    if (!lnt_readers_check_name(options->from, error))
        return NULL;
    g_autoptr(GArray) files = lnt_files_list(paths, error);
    g_auto(LntCall) call = call_new(options);
    if (!files || !read_files(&call, files, error))
        return NULL;
    g_autofree char *source = g_strjoinv("', '", (char **)paths);
    return list_histories(&call, source, error);
}

GPtrArray *lnt_ingest_bytes(GBytes *bytes, const char *name, const LntIngestOptions *options,
                            GError **error)
{
    if (!lnt_readers_check_name(options->from, error))
        return NULL;
    g_auto(LntCall) call = call_new(options);
    g_autoptr(LntInput) input = lnt_input_from_bytes(bytes);
    LntFile file = {.path = (char *)name, .label = name};
    return read_input(&call, &file, input, error) ? list_histories(&call, name, error) : NULL;
}

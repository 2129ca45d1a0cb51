#include "measure/hash/hash.h"

#include <unistd.h>

#include "measure/hash/loader.h"
#include "measure/hash/script.h"
#include "model/parallel.h"

/* Starting a thread costs about as much as hashing a few small programs. */
enum { FILES_PER_THREAD = 4 };

/* An interpreter may be a script itself. Linux follows fewer of them than this. */
enum { DEEPEST_SCRIPT = 8 };

/* The files to hash. */
typedef struct {
    const char *const *paths;
    GArray *results;
    LntFiles *files;
    char **environment;
} Queue;

/* Appends to `parts` the hashes of what runs with a file: its libraries, or its interpreters and
 * theirs. `depth` counts the scripts that led to the file. */
static bool add_dependencies(LntFiles *files, const char *path, const LntImage *image,
                             char **environment, int depth, GString *parts, GError **error)
{
    if (!image->shebang)
        return lnt_loader_add_libraries(files, path, image, environment, parts, error);
    if (depth == DEEPEST_SCRIPT)
        return lnt_fail(error, "its interpreters name each other without end");
    /* The kernel does not run a file without permission, so its first line may be any text. */
    bool can_run = access(path, X_OK) == 0;
    g_autoptr(LntScript) script =
        lnt_script_new(image->shebang, environment, can_run ? error : NULL);
    if (!script)
        return !can_run;
    LNT_FOR_EACH_POINTER (const char, program, script->programs) {
        const LntImage *interpreter = lnt_files_image(files, program, !image->hash);
        if (!interpreter && can_run && !lnt_files_in_system_folder(files, program))
            return lnt_fail(error, "its interpreter '%s' cannot be read", program);
        if (!interpreter)
            continue;
        g_string_append(parts, interpreter->hash ? interpreter->hash : "");
        if (!add_dependencies(files, program, interpreter, script->environment, depth + 1, parts,
                              error))
            return false;
    }
    return true;
}

static char *hash_program(LntFiles *files, const char *path, char **environment, GError **error)
{
    g_autoptr(LntImage) image = lnt_image_read(path, error);
    if (!image)
        return NULL;
    g_autoptr(GString) parts = g_string_new(image->hash);
    if (!add_dependencies(files, path, image, environment, 0, parts, error)) {
        g_prefix_error(error, "cannot hash '%s': ", path);
        return NULL;
    }
    return g_str_equal(parts->str, image->hash)
               ? g_strdup(image->hash)
               : g_compute_checksum_for_string(G_CHECKSUM_SHA256, parts->str, -1);
}

static void hash_some(gpointer data, size_t first, size_t end)
{
    Queue *queue = data;
    for (size_t i = first; i < end; i++) {
        LntFileHash *result = &g_array_index(queue->results, LntFileHash, i);
        result->hash =
            hash_program(queue->files, queue->paths[i], queue->environment, &result->error);
    }
}

static void clear_result(gpointer data)
{
    LntFileHash *result = data;
    g_free(result->hash);
    g_clear_error(&result->error);
}

GArray *lnt_hash_files(const char *const *paths, guint count)
{
    GArray *results = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LntFileHash)), count);
    g_array_set_clear_func(results, clear_result);
    g_autoptr(LntFiles) files = lnt_files_new();
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(LntHelpers) helpers =
        lnt_helpers_start(MIN(lnt_count_cores(), count / FILES_PER_THREAD));
    lnt_parallel_for(count, 1, hash_some, &(Queue){paths, results, files, environment});
    return results;
}

char *lnt_hash_file(const char *path, GError **error)
{
    g_autoptr(LntFiles) files = lnt_files_new();
    g_auto(GStrv) environment = g_get_environ();
    return hash_program(files, path, environment, error);
}

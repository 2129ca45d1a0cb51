#include "measure/hash/hash.h"

#include "measure/hash/loader.h"

/* Starting a thread costs about as much as hashing a few small programs. */
enum { FILES_PER_THREAD = 4 };

/* The files to hash. Each thread takes the next that no other has taken. */
typedef struct {
    const char *const *paths;
    GArray *results;
    LntLoaderCache *cache;
    gint next;
} Queue;

static char *hash_with_libraries(LntLoaderCache *cache, const char *path, GError **error)
{
    g_autoptr(LntImage) image = lnt_image_read(path, error);
    g_autoptr(GPtrArray) libraries = image ? lnt_loader_libraries(cache, path, image, error) : NULL;
    if (!libraries)
        return NULL;
    if (libraries->len == 0)
        return g_strdup(image->hash);
    g_autoptr(GString) hashes = g_string_new(image->hash);
    LNT_FOR_EACH_POINTER (const LntImage, library, libraries)
        g_string_append(hashes, library->hash);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, hashes->str, -1);
}

static gpointer take_files(gpointer data)
{
    Queue *queue = data;
    for (guint i; (i = (guint)g_atomic_int_add(&queue->next, 1)) < queue->results->len;) {
        LntFileHash *result = &g_array_index(queue->results, LntFileHash, i);
        result->hash = hash_with_libraries(queue->cache, queue->paths[i], &result->error);
    }
    return NULL;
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
    g_autoptr(LntLoaderCache) cache = lnt_loader_cache_new();
    Queue queue = {paths, results, cache, 0};

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 1; i < MIN(g_get_num_processors(), count / FILES_PER_THREAD); i++) {
        GThread *thread = g_thread_try_new("hash", take_files, &queue, NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    take_files(&queue);
    LNT_FOR_EACH_POINTER (GThread, thread, threads)
        g_thread_join(thread);
    return results;
}

char *lnt_hash_file(const char *path, GError **error)
{
    g_autoptr(LntLoaderCache) cache = lnt_loader_cache_new();
    return hash_with_libraries(cache, path, error);
}

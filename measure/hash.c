#include "measure/hash.h"

#include "measure/loader.h"

/* Starting a thread costs about as much as hashing a few small programs. */
enum { FILES_PER_THREAD = 4 };

typedef struct {
    const char *const *paths;
    GArray *results;
    LntLoaderCache *cache;
    gint next;
} Work;

static char *hash_with_libraries(LntLoaderCache *cache, const char *path, GError **error)
{
    g_autoptr(LntImage) image = lnt_image_read(path, error);
    g_autoptr(GPtrArray) libraries = image ? lnt_loader_libraries(cache, path, image, error) : NULL;
    if (!libraries)
        return NULL;
    if (libraries->len == 0)
        return g_strdup(image->digest);
    g_autoptr(GString) digests = g_string_new(image->digest);
    for (guint i = 0; i < libraries->len; i++)
        g_string_append(digests, ((const LntImage *)libraries->pdata[i])->digest);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, digests->str, -1);
}

static gpointer take_files(gpointer data)
{
    Work *work = data;
    for (guint i; (i = (guint)g_atomic_int_add(&work->next, 1)) < work->results->len;) {
        LntHashed *result = &g_array_index(work->results, LntHashed, i);
        result->hash = hash_with_libraries(work->cache, work->paths[i], &result->error);
    }
    return NULL;
}

static void clear_hashed(gpointer data)
{
    LntHashed *hashed = data;
    g_free(hashed->hash);
    g_clear_error(&hashed->error);
}

GArray *lnt_hash_files(const char *const *paths, guint count)
{
    GArray *results = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LntHashed)), count);
    g_array_set_clear_func(results, clear_hashed);
    g_autoptr(LntLoaderCache) cache = lnt_loader_cache_new();
    Work work = {paths, results, cache, 0};

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 1; i < MIN(g_get_num_processors(), count / FILES_PER_THREAD); i++) {
        GThread *thread = g_thread_try_new("hash", take_files, &work, NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    take_files(&work);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    return results;
}

char *lnt_hash_file(const char *path, GError **error)
{
    g_autoptr(LntLoaderCache) cache = lnt_loader_cache_new();
    return hash_with_libraries(cache, path, error);
}

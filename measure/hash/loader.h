/* Finds the libraries that a program would load, by the rules of ld.so(8), without running it. */
#pragma once

#include "measure/hash/image.h"

/* Reads each library once, so it must not outlive a rebuild. Threads may share it. */
typedef struct LntLoaderCache LntLoaderCache;

LntLoaderCache *lnt_loader_cache_new(void);
void lnt_loader_cache_free(LntLoaderCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntLoaderCache, lnt_loader_cache_free)

/* The LntImage of each library that is not the system's own, in the order of loading. They belong
 * to the cache. A library that cannot be found is an error, since a change in it would go unseen.
 */
GPtrArray *lnt_loader_libraries(LntLoaderCache *cache, const char *path, const LntImage *program,
                                GError **error);

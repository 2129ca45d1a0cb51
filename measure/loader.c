#include "measure/loader.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "measure/system.h"

/* What is at a path where a library may be. */
typedef struct {
    bool is_system;  /* it exists, and is not read */
    LntImage *image; /* otherwise; NULL if there is nothing */
} Candidate;

struct LntLoaderCache {
    GPtrArray *folders;
    GMutex lock;
    GHashTable *candidates; /* path -> Candidate */
    GHashTable *images;     /* path with its links resolved -> LntImage */
};

typedef struct Loaded {
    const LntImage *image;
    char *path;
    const struct Loaded *loaded_by; /* NULL for the program */
} Loaded;

/* The loading of one program. */
typedef struct {
    LntLoaderCache *cache;
    GPtrArray *loaded; /* Loaded, the program first */
    GHashTable *names; /* of the libraries that have been looked for */
    guint32 architecture;
} Load;

LntLoaderCache *lnt_loader_cache_new(void)
{
    LntLoaderCache *cache = g_new0(LntLoaderCache, 1);
    cache->folders = lnt_system_folders();
    g_mutex_init(&cache->lock);
    cache->candidates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cache->images =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)lnt_image_free);
    return cache;
}

void lnt_loader_cache_free(LntLoaderCache *cache)
{
    if (!cache)
        return;
    g_ptr_array_unref(cache->folders);
    g_mutex_clear(&cache->lock);
    g_hash_table_unref(cache->candidates);
    g_hash_table_unref(cache->images);
    g_free(cache);
}

static LntImage *read_once(LntLoaderCache *cache, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    LntImage *image = real ? g_hash_table_lookup(cache->images, real) : NULL;
    if (real && !image && (image = lnt_image_read(real, NULL)))
        g_hash_table_insert(cache->images, g_steal_pointer(&real), image);
    return image;
}

static const Candidate *look_at(LntLoaderCache *cache, const char *path)
{
    g_mutex_lock(&cache->lock);
    Candidate *candidate = g_hash_table_lookup(cache->candidates, path);
    if (!candidate) {
        candidate = g_new0(Candidate, 1);
        if (access(path, F_OK) == 0) {
            candidate->is_system = lnt_system_owns(cache->folders, path);
            candidate->image = candidate->is_system ? NULL : read_once(cache, path);
        }
        g_hash_table_insert(cache->candidates, g_strdup(path), candidate);
    }
    g_mutex_unlock(&cache->lock);
    return candidate;
}

static void add_loaded(Load *load, const LntImage *image, const char *path, const Loaded *by)
{
    for (guint i = 0; i < load->loaded->len; i++) {
        if (((Loaded *)load->loaded->pdata[i])->image == image)
            return;
    }
    Loaded *loaded = g_new(Loaded, 1);
    *loaded = (Loaded){image, g_strdup(path), by};
    g_ptr_array_add(load->loaded, loaded);
    if (image->soname)
        g_hash_table_add(load->names, image->soname);
}

static void free_loaded(gpointer data)
{
    g_free(((Loaded *)data)->path);
    g_free(data);
}

/* The loader may prefer a build of the library for this processor, so all of them count. */
static void add_variants(Load *load, const char *path, const Loaded *by)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *pattern = g_build_filename(folder, "glibc-hwcaps", "*", name, NULL);
    glob_t variants;
    if (glob(pattern, 0, NULL, &variants) != 0)
        return;
    for (size_t i = 0; i < variants.gl_pathc; i++) {
        const LntImage *image = look_at(load->cache, variants.gl_pathv[i])->image;
        if (image)
            add_loaded(load, image, variants.gl_pathv[i], by);
    }
    globfree(&variants);
}

static bool try_path(Load *load, const char *path, const Loaded *by)
{
    const Candidate *candidate = look_at(load->cache, path);
    if (!candidate->image || candidate->image->architecture != load->architecture)
        return candidate->is_system;
    add_loaded(load, candidate->image, path, by);
    add_variants(load, path, by);
    return true;
}

static char *expand_origin(const char *text, const Loaded *owner)
{
    if (!strchr(text, '$'))
        return g_strdup(text);
    /* The kernel tells the loader a program's real path. A library keeps the one it was found by.
     */
    g_autofree char *real = owner->loaded_by ? NULL : realpath(owner->path, NULL);
    g_autofree char *origin = g_path_get_dirname(real ? real : owner->path);
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, "${ORIGIN}", "$ORIGIN", 0);
    g_string_replace(expanded, "$ORIGIN", origin, 0);
    return g_string_free(expanded, FALSE);
}

/* `list` is a search path of `owner`, or NULL. An empty folder in it is the current one. */
static bool try_list(Load *load, const char *list, const Loaded *owner, const char *name,
                     const Loaded *by)
{
    g_auto(GStrv) folders = g_strsplit_set(list ? list : "", ":;", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *expanded = expand_origin(**folder ? *folder : ".", owner);
        g_autofree char *path = g_build_filename(expanded, name, NULL);
        if (try_path(load, path, by))
            return true;
    }
    return false;
}

static bool find_library(Load *load, const char *name, const Loaded *by)
{
    if (strchr(name, '/')) {
        g_autofree char *path = expand_origin(name, by);
        return try_path(load, path, by);
    }
    for (const Loaded *owner = by; owner && !by->image->runpath; owner = owner->loaded_by) {
        if (!owner->image->runpath && try_list(load, owner->image->rpath, owner, name, by))
            return true;
    }
    if (try_list(load, g_getenv("LD_LIBRARY_PATH"), load->loaded->pdata[0], name, by) ||
        try_list(load, by->image->runpath, by, name, by))
        return true;
    for (guint i = 0; i < load->cache->folders->len; i++) {
        g_autofree char *path = g_build_filename(load->cache->folders->pdata[i], name, NULL);
        if (try_path(load, path, by))
            return true;
    }
    return lnt_system_is_runtime(name);
}

/* Neither need be there: the loader passes over a missing preload, and the interpreter may be
 * that of another machine. */
static void load_first(Load *load, const Loaded *program)
{
    if (!program->image->interpreter)
        return;
    try_path(load, program->image->interpreter, program);
    const char *preload = g_getenv("LD_PRELOAD");
    g_auto(GStrv) names = g_strsplit_set(preload ? preload : "", ": ", -1);
    for (char **name = names; *name; name++) {
        if (**name)
            find_library(load, *name, program);
    }
}

GPtrArray *lnt_loader_libraries(LntLoaderCache *cache, const char *path, const LntImage *program,
                                GError **error)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func(free_loaded);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Load load = {cache, loaded, names, program->architecture};
    add_loaded(&load, program, path, NULL);
    load_first(&load, loaded->pdata[0]);

    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    for (guint i = 0; i < loaded->len; i++) {
        const Loaded *by = loaded->pdata[i];
        if (by->loaded_by)
            g_ptr_array_add(libraries, (gpointer)by->image);
        for (guint j = 0; j < by->image->needed->len; j++) {
            char *name = by->image->needed->pdata[j];
            if (g_hash_table_add(names, name) && !find_library(&load, name, by))
                return lnt_fail_null(error,
                                     "cannot hash '%s': its library '%s' is not found" LNT_HINT
                                     "set LD_LIBRARY_PATH as you do to run it",
                                     path, name);
        }
    }
    return g_steal_pointer(&libraries);
}

#include "measure/hash/loader.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_INCLUDE = 8 }; /* in ld.so.conf */

/* What is at a path where a library may be. */
typedef struct {
    bool is_system;  /* one of the system's own libraries, which are not hashed */
    LntImage *image; /* NULL for such a library, and if there is no file */
} LibraryFile;

struct LntLoaderCache {
    GPtrArray *folders; /* the default ones */
    GMutex lock;
    GHashTable *files;  /* path -> LibraryFile */
    GHashTable *images; /* path with its links resolved -> LntImage */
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

static void add_folder(GPtrArray *folders, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real && !g_ptr_array_find_with_equal_func(folders, real, g_str_equal, NULL))
        g_ptr_array_add(folders, g_steal_pointer(&real));
}

/* Adds the folders that the files matching `pattern` name, in the syntax of ld.so.conf. */
static void add_configured(GPtrArray *folders, const char *pattern, int depth)
{
    g_autofree char *absolute = g_canonicalize_filename(pattern, "/etc");
    glob_t files;
    if (depth > DEEPEST_INCLUDE || glob(absolute, 0, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(files.gl_pathv[i], &text, NULL, NULL))
            continue;
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_strstrip(g_strdelimit(*line, "#", '\0'));
            if (g_str_has_prefix(*line, "include"))
                add_configured(folders, g_strchug(*line + strlen("include")), depth + 1);
            else if (**line == '/')
                add_folder(folders, *line);
        }
    }
    globfree(&files);
}

/* The folders that the loader searches last: those of /etc/ld.so.conf, then its built-in ones.
 * All exist, and their links are resolved. */
static GPtrArray *default_folders(void)
{
    static const char *const built_in[] = {"/lib64", "/usr/lib64", "/lib", "/usr/lib"};
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    add_configured(folders, "ld.so.conf", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        add_folder(folders, built_in[i]);
    return folders;
}

/* Whether a file lies in one of the default folders that belongs to the distribution.
 * /usr/local/lib, where people install what they measure, does not. */
static bool is_system_library(const GPtrArray *folders, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return real && (g_str_has_prefix(real, "/lib") || g_str_has_prefix(real, "/usr/lib")) &&
           g_ptr_array_find_with_equal_func((GPtrArray *)folders, real, g_str_equal, NULL);
}

/* Whether a library is part of the C or C++ runtime. A program that was built for another machine
 * will find it there, so it need not be found here. */
static bool is_runtime_library(const char *name)
{
    static const char *const prefixes[] = {
        "ld-",        "ld.so",        "ld64.so",      "libc.",         "libm.so",
        "libmvec.so", "libdl.so",     "librt.so",     "libutil.so",    "libpthread.so",
        "liblog.so",  "libgcc_s.so",  "libgomp.so",   "libatomic.so",  "libstdc++.so",
        "libc++.so",  "libc++abi.so", "libunwind.so", "libgfortran.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    return false;
}

LntLoaderCache *lnt_loader_cache_new(void)
{
    LntLoaderCache *cache = g_new0(LntLoaderCache, 1);
    cache->folders = default_folders();
    g_mutex_init(&cache->lock);
    cache->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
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
    g_hash_table_unref(cache->files);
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

static const LibraryFile *look_at(LntLoaderCache *cache, const char *path)
{
    g_mutex_lock(&cache->lock);
    LibraryFile *file = g_hash_table_lookup(cache->files, path);
    if (!file) {
        file = g_new0(LibraryFile, 1);
        if (access(path, F_OK) == 0) {
            file->is_system = is_system_library(cache->folders, path);
            file->image = file->is_system ? NULL : read_once(cache, path);
        }
        g_hash_table_insert(cache->files, g_strdup(path), file);
    }
    g_mutex_unlock(&cache->lock);
    return file;
}

static void add_loaded(Load *load, const LntImage *image, const char *path, const Loaded *by)
{
    LNT_FOR_EACH_POINTER (const Loaded, earlier, load->loaded) {
        if (earlier->image == image)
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

/* Returns whether the loader would take the file at `path`. */
static bool try_path(Load *load, const char *path, const Loaded *by)
{
    const LibraryFile *file = look_at(load->cache, path);
    if (!file->image || file->image->architecture != load->architecture)
        return file->is_system;
    add_loaded(load, file->image, path, by);
    add_variants(load, path, by);
    return true;
}

static char *expand_origin(const char *text, const Loaded *owner)
{
    if (!strchr(text, '$'))
        return g_strdup(text);
    /* For the program, $ORIGIN is the folder of its real path, which the kernel tells the loader.
     * For a library, it is the folder in which the library was found, with no links resolved. */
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

/* The order is the loader's: unless `by` has a RUNPATH, its RPATH and those of the files that
 * loaded it; then LD_LIBRARY_PATH, RUNPATH and the default folders. */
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
    LNT_FOR_EACH_POINTER (const char, folder, load->cache->folders) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (try_path(load, path, by))
            return true;
    }
    return is_runtime_library(name);
}

/* It is no error if these are missing: the loader passes over a missing preload, and the
 * interpreter may be that of another machine. */
static void load_interpreter_and_preloads(Load *load, const Loaded *program)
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
    load_interpreter_and_preloads(&load, loaded->pdata[0]);

    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (const Loaded, by, loaded) {
        if (by->loaded_by)
            g_ptr_array_add(libraries, (gpointer)by->image);
        LNT_FOR_EACH_POINTER (char, name, by->image->needed) {
            if (g_hash_table_add(names, name) && !find_library(&load, name, by))
                return lnt_fail_null(error,
                                     "cannot hash '%s': its library '%s' is not found" LNT_HINT
                                     "set LD_LIBRARY_PATH as you do to run it",
                                     path, name);
        }
    }
    return g_steal_pointer(&libraries);
}

#include "measure/system.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDE = 8 };

static void add_folder(GPtrArray *folders, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real && !g_ptr_array_find_with_equal_func(folders, real, g_str_equal, NULL))
        g_ptr_array_add(folders, g_steal_pointer(&real));
}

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

GPtrArray *lnt_system_folders(void)
{
    static const char *const built_in[] = {"/lib64", "/usr/lib64", "/lib", "/usr/lib"};
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    add_configured(folders, "ld.so.conf", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        add_folder(folders, built_in[i]);
    return folders;
}

bool lnt_system_owns(const GPtrArray *folders, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return real && (g_str_has_prefix(real, "/lib") || g_str_has_prefix(real, "/usr/lib")) &&
           g_ptr_array_find_with_equal_func((GPtrArray *)folders, real, g_str_equal, NULL);
}

bool lnt_system_is_runtime(const char *name)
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

#include "profile/dsos.h"

#include <sys/stat.h>

#include "profile/symbols.h"

/* A binary with less than this share of every event is not worth a note. */
#define NOTED_SHARE 0.01

/* perf keeps 20 bytes of an id, and older versions pad a shorter one with zeros. */
enum { KEPT_ID_DIGITS = 40 };

static bool has_build_id(const char *path, const char *recorded)
{
    g_autofree char *id = lnt_file_build_id(path);
    size_t length = id ? MIN(strlen(id), KEPT_ID_DIGITS) : 0;
    return id && strncmp(id, recorded, length) == 0 &&
           strspn(recorded + length, "0") == strlen(recorded + length);
}

/* Where `perf record` keeps a copy of every binary that it samples. */
static char *cache_folder(void)
{
    return g_build_filename(g_get_home_dir(), ".debug", NULL);
}

static char *cached_copy(const char *build_id)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *path = lnt_build_id_path(folder, build_id, "/elf");
    return has_build_id(path, build_id) ? g_steal_pointer(&path) : NULL;
}

/* Whether perf has recorded a different build at this path, whose samples these may be. */
static bool has_other_builds(const char *path)
{
    g_autofree char *cache = cache_folder();
    g_autofree char *folder = g_build_filename(cache, path, NULL);
    g_autoptr(GDir) builds = g_dir_open(folder, 0, NULL);
    for (const char *id; builds && (id = g_dir_read_name(builds));) {
        if (!has_build_id(path, id))
            return true;
    }
    return false;
}

static bool is_newer(const char *path, const char *than)
{
    struct stat a, b;
    if (stat(path, &a) != 0 || stat(than, &b) != 0)
        return true;
    return a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec;
}

/* What keeps the file at the recorded path from being used, or NULL. */
static const char *find_fault(const LntDso *dso, const char *source, bool is_text)
{
    if (!g_file_test(dso->path, G_FILE_TEST_IS_REGULAR))
        return "is missing";
    if (dso->build_id)
        return has_build_id(dso->path, dso->build_id) ? NULL : "was rebuilt since the recording";
    if (is_newer(dso->path, source))
        return "was rebuilt or copied since the recording, which has no build id for it";
    if (is_text && has_other_builds(dso->path))
        return "was rebuilt between recordings, and only perf.data says which build this is";
    return NULL;
}

/* Not the kernel or a module, and not the list of names that a JIT compiler writes for perf. */
static bool is_program(const LntDso *dso)
{
    return g_path_is_absolute(dso->path) && !strstr(dso->path, "/lib/modules/") &&
           !g_str_has_suffix(dso->path, ".map") && !g_str_has_prefix(dso->path, "//");
}

static void locate(LntProfile *profile, LntDso *dso, const char *source, bool is_text, bool matters)
{
    if (!is_program(dso)) {
        lnt_dso_set_problem(
            dso, *dso->path ? g_strdup_printf("'%s' is not a program or a library", dso->path)
                            : g_strdup("the profile does not name its binary"));
        return;
    }
    const char *fault = find_fault(dso, source, is_text);
    if (!fault) {
        dso->file = g_strdup(dso->path);
        return;
    }
    lnt_dso_set_problem(dso, g_strdup_printf("'%s' %s", dso->path, fault));
    dso->file = dso->build_id ? cached_copy(dso->build_id) : NULL;
    const char *effect = dso->file ? "perf's copy of the recorded build is used"
                         : is_text ? "its code is not shown"
                                   : "its functions are all counted as " LNT_UNKNOWN_SYMBOL;
    profile->lost_names |= matters && !dso->file && !is_text;
    if (matters)
        lnt_profile_note(profile, "%s, so %s", dso->problem, effect);
}

void lnt_dsos_locate(LntProfile *profile, const char *source, bool is_text)
{
    g_autoptr(GHashTable) shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) dsos = g_ptr_array_new();
    for (guint i = 0; i < profile->functions->len; i++) {
        const LntFunction *function = profile->functions->pdata[i];
        if (!g_hash_table_contains(shares, function->dso)) {
            g_hash_table_insert(shares, function->dso, g_new0(double, 1));
            g_ptr_array_add(dsos, function->dso);
        }
        *(double *)g_hash_table_lookup(shares, function->dso) +=
            lnt_profile_share(profile, function);
    }
    for (guint i = 0; i < dsos->len; i++) {
        const double *share = g_hash_table_lookup(shares, dsos->pdata[i]);
        locate(profile, dsos->pdata[i], source, is_text, *share >= NOTED_SHARE);
    }

    /* Without a build id, perf takes its names from whatever file is at the path now. */
    for (guint i = 0; !is_text && i < profile->functions->len; i++) {
        LntFunction *function = profile->functions->pdata[i];
        const LntDso *dso = function->dso;
        if (is_program(dso) && !dso->build_id && !dso->file) {
            g_free(function->symbol);
            function->symbol = g_strdup(LNT_UNKNOWN_SYMBOL);
        }
    }
}

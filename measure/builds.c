#include "measure/builds.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "measure/hash/hash.h"
#include "measure/revisions.h"

static void remove_copy(gpointer path)
{
    unlink(path);
    g_free(path);
}

LntBuilds *lnt_builds_new(const LntEngine *engine, const char *command, const char *test,
                          const char *good, const char *bad, GError **error)
{
    g_auto(GStrv) words = lnt_command_split(command, "--build", error);
    if (words && !lnt_command_has(words, "{revision}"))
        return lnt_fail_null(error, "--build has no {revision}" LNT_HINT
                                    "the command checks out and builds the revision that it is "
                                    "given, and prints the path of the binary");
    g_autofree char **revisions =
        words ? lnt_revisions_between(engine->settings->repository, good, bad, error) : NULL;
    if (!revisions)
        return NULL;
    LntBuilds *builds = g_new(LntBuilds, 1);
    *builds =
        (LntBuilds){.count = g_strv_length(revisions),
                    .engine = engine,
                    .test = test,
                    .words = g_steal_pointer(&words),
                    .copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, remove_copy)};
    builds->at = g_new0(LntBuild, builds->count);
    for (guint i = 0; i < builds->count; i++)
        builds->at[i].revision = revisions[i];
    return builds;
}

void lnt_builds_free(LntBuilds *builds)
{
    if (!builds)
        return;
    for (LntBuild *build = builds->at; build < builds->at + builds->count; build++) {
        g_free(build->revision);
        g_free(build->hash);
        g_free(build->path);
        g_free(build->found);
    }
    g_free(builds->at);
    g_strfreev(builds->words);
    g_hash_table_unref(builds->copies);
    g_free(builds);
}

/* Beside the binary, where $ORIGIN and its data are the same. Without a copy, the revision is built
 * again when it is needed. */
static void keep_copy(LntBuilds *builds, const LntBuild *build)
{
    g_autofree char *copy = g_strdup_printf("%s.bisect-%.12s", build->path, build->found);
    g_autoptr(GMappedFile) file = g_mapped_file_new(build->path, FALSE, NULL);
    g_hash_table_remove(builds->copies, build->found);
    if (file && g_file_set_contents_full(copy, g_mapped_file_get_contents(file),
                                         (gssize)g_mapped_file_get_length(file),
                                         G_FILE_SET_CONTENTS_CONSISTENT, S_IRWXU, NULL))
        g_hash_table_insert(builds->copies, g_strdup(build->found), g_steal_pointer(&copy));
}

static char *run_build(LntBuilds *builds, const char *revision, GError **error)
{
    if (builds->engine->progress)
        builds->engine->progress("build %u: %.12s", builds->n_built + 1, revision);
    builds->n_built++;
    g_auto(GStrv) words =
        lnt_command_fill(builds->words, &(LntSubject){builds->test, revision, NULL, NULL}, error);
    g_autoptr(GString) output = g_string_new(NULL);
    if (!words || !lnt_command_run(words, INFINITY, output, NULL, error))
        return NULL;
    g_autofree char *line = lnt_last_line(output);
    if (!g_file_test(line, G_FILE_TEST_IS_REGULAR))
        return lnt_fail_null(error,
                             "the build of '%s' printed '%.200s', which is no file" LNT_HINT
                             "its last line must be the path of the binary",
                             revision, line);
    /* A bare name would be looked for in PATH. */
    return g_path_is_absolute(line) ? g_steal_pointer(&line) : g_build_filename(".", line, NULL);
}

bool lnt_builds_make(LntBuilds *builds, guint index, GError **error)
{
    LntBuild *build = &builds->at[index];
    g_autoptr(GError) cause = NULL;
    g_autofree char *path = run_build(builds, build->revision, &cause);
    char *hash = path ? lnt_hash_file(path, &cause) : NULL;
    if (!hash) {
        if (g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_FAILED))
            return lnt_fail(error, "%s" LNT_HINT "exit with 125 to skip a revision",
                            cause->message);
        build->skipped =
            !build->hash && g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_SKIPPED);
        if (!build->skipped)
            g_propagate_error(error, g_steal_pointer(&cause));
        return build->skipped;
    }
    g_free(build->path);
    g_free(build->found);
    build->path = g_steal_pointer(&path);
    build->found = hash;
    if (!build->hash)
        build->hash = g_strdup(hash);
    if (builds->keeps_copies)
        keep_copy(builds, build);
    return true;
}

LntSubject lnt_builds_subject(const LntBuilds *builds, guint index)
{
    const LntBuild *build = &builds->at[index];
    const char *copy = builds->keeps_copies && build->found
                           ? g_hash_table_lookup(builds->copies, build->found)
                           : NULL;
    return (LntSubject){builds->test, build->revision, build->hash, copy ? copy : build->path};
}

bool lnt_builds_is_intact(const LntBuilds *builds, guint index)
{
    const char *path = lnt_builds_subject(builds, index).binary;
    g_autofree char *hash = path ? lnt_hash_file(path, NULL) : NULL;
    return hash && g_str_equal(hash, builds->at[index].found);
}

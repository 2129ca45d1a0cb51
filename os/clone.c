#include "os/clone.h"

#include <string.h>

#include "os/folder.h"
#include "os/git.h"

/* Runs git in the copy. No hook of the user's runs there. */
static bool git_in_copy(const char *folder, const char *command, const char *option,
                        const char *argument, GError **error)
{
    const char *arguments[] = {
        "-c", "core.hooksPath=/dev/null", command, "--quiet", option, argument, NULL};
    return lnt_git_run(folder, arguments, "", (LntProcessOptions){0}, error);
}

/* A clone with no files yet. That of a shallow repository has only its branches, so the commit is
 * fetched if it is missing. */
static bool clone_for(const char *repository, const char *commit, const char *folder,
                      GError **error)
{
    const char *arguments[] = {
        "clone",    "--quiet", "--shared", "--no-checkout", "--origin=origin", "--",
        repository, folder,    NULL};
    if (!lnt_git_run(NULL, arguments, "", (LntProcessOptions){0}, error))
        return false;
    g_autofree char *found = lnt_git_find_commit(folder, commit, NULL);
    const char *fetch[] = {"fetch", "--quiet", "--update-shallow", "origin", commit, NULL};
    return found || lnt_git_run(folder, fetch, "", (LntProcessOptions){0}, error);
}

/* What `git ls-files -z` prints with these options: records that each end with a NUL. */
static GString *list_files(const char *repository, const char *const options[3], GError **error)
{
    const char *arguments[] = {"ls-files", "-z", options[0], options[1], options[2], NULL};
    g_autoptr(GString) records = g_string_new(NULL);
    return lnt_git_run(repository, arguments, "", (LntProcessOptions){.output = records}, error)
               ? g_steal_pointer(&records)
               : NULL;
}

#define FOR_EACH_RECORD(record, records)                                                           \
    for (const char *record = (records)->str; (record) < (records)->str + (records)->len;          \
         (record) += strlen(record) + 1)

static bool is_repository(const char *folder)
{
    g_autofree char *git = g_build_filename(folder, ".git", NULL);
    return g_file_test(git, G_FILE_TEST_EXISTS);
}

/* git reports success even if it has left out a file whose content the repository lacks. */
static bool check_complete(const char *folder, GError **error)
{
    g_autoptr(GString) lacking = list_files(folder, (const char *[3]){"--deleted"}, error);
    return lacking &&
           (lacking->len == 0 || lnt_fail(error,
                                          "the repository lacks the content of '%s'" LNT_HINT
                                          "if it is a partial clone, clone it without --filter",
                                          lacking->str));
}

bool lnt_clone_commit(const char *repository, const char *commit, const char *folder,
                      GError **error)
{
    static const char submodule[] = "160000 "; /* a record is "MODE HASH STAGE\tPATH" */
    if (!clone_for(repository, commit, folder, error) ||
        !git_in_copy(folder, "checkout", "--detach", commit, error) ||
        !check_complete(folder, error))
        return false;
    g_autoptr(GString) records = list_files(folder, (const char *[3]){"--stage"}, error);
    if (!records)
        return false;
    FOR_EACH_RECORD (record, records) {
        if (!g_str_has_prefix(record, submodule))
            continue;
        const char *hash = record + strlen(submodule), *path = strchr(record, '\t') + 1;
        g_autofree char *pinned = g_strndup(hash, strcspn(hash, " "));
        g_autofree char *from = g_build_filename(repository, path, NULL);
        g_autofree char *to = g_build_filename(folder, path, NULL);
        if (is_repository(from) && !lnt_clone_commit(from, pinned, to, error)) {
            g_prefix_error(error, "submodule '%s': ", path);
            return false;
        }
    }
    return true;
}

static bool copy_entry(const char *repository, const char *path, const char *folder, GError **error)
{
    g_autofree char *from = g_build_filename(repository, path, NULL);
    g_autofree char *to = g_build_filename(folder, path, NULL), *parent = g_path_get_dirname(to);
    struct stat status;
    if (lstat(from, &status) != 0) /* it is tracked, and has been deleted */
        return true;
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
        return lnt_folder_make(parent, error) && lnt_file_copy(from, to, error);
    return !is_repository(from) || lnt_clone_working_tree(from, to, error);
}

bool lnt_clone_working_tree(const char *repository, const char *folder, GError **error)
{
    /* A repository within the working tree may have no commit yet. */
    g_autofree char *head = lnt_git_find_commit(repository, "HEAD", NULL);
    if (head && (!clone_for(repository, head, folder, error) ||
                 !git_in_copy(folder, "reset", "--mixed", head, error)))
        return false;
    g_autoptr(GString) records = list_files(
        repository, (const char *[3]){"--cached", "--others", "--exclude-standard"}, error);
    if (!records)
        return false;
    const char *previous = "";
    FOR_EACH_RECORD (path, records) {
        /* A file with a conflict is listed once for each of its stages. */
        if (!g_str_equal(path, previous) && !copy_entry(repository, path, folder, error))
            return false;
        previous = path;
    }
    return true;
}

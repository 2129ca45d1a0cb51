#include "store/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

char *lnt_draft_path(const char *path)
{
    return g_strconcat(g_path_is_absolute(path) ? "" : "./", path, "-draft", NULL);
}

static bool cannot_write(const char *path, GError **error)
{
    const char *cause = g_strerror(errno);
    return lnt_fail(error, "cannot write '%s': %s" LNT_HINT "its folder must exist and be writable",
                    path, cause);
}

static bool is_named(int file, const char *name)
{
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(name, &named) == 0 && opened.st_ino == named.st_ino;
}

int lnt_draft_begin(const char *path, GError **error)
{
    g_autofree char *name = lnt_draft_path(path);
    for (;;) {
        int draft = open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        bool locked = draft >= 0 && flock(draft, LOCK_EX) == 0;
        /* The process that we waited for has renamed or removed its draft. */
        if (locked && !is_named(draft, name)) {
            close(draft);
            continue;
        }
        if (locked && ftruncate(draft, 0) == 0)
            return draft;
        cannot_write(path, error);
        if (draft >= 0)
            close(draft);
        return -1;
    }
}

/* Makes a rename outlast a power cut, where the file system can. */
static void sync_folder_of(const char *path)
{
    g_autofree char *name = g_path_get_dirname(path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool lnt_draft_publish(int draft, const char *path, GError **error)
{
    g_autofree char *name = lnt_draft_path(path);
    /* SQLite would apply the journal of an earlier file of this name to the new one. */
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    unlink(journal);
    if (fsync(draft) != 0 || rename(name, path) != 0) {
        cannot_write(path, error);
        lnt_draft_discard(draft, path);
        return false;
    }
    sync_folder_of(path);
    close(draft);
    return true;
}

void lnt_draft_discard(int draft, const char *path)
{
    g_autofree char *name = lnt_draft_path(path);
    unlink(name);
    close(draft);
}

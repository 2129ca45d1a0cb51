/* A file is written under a temporary name beside it, synced, and renamed into its place. */
#include "os/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct LntSink {
    int fd;
    char *path;      /* NULL for standard output */
    char *temporary; /* NULL where there is no file to protect, as for a pipe */
    bool closed;     /* the reader of the pipe has gone */
};

static bool fail(LntSink *sink, GError **error)
{
    int cause = errno;
    sink->closed = cause == EPIPE;
    return lnt_fail(error, "cannot write '%s': %s", sink->path ? sink->path : "standard output",
                    g_strerror(cause));
}

/* A descriptor of this process may lead to a file, such as a log, that is not ours to replace. */
static bool is_stream(const char *path)
{
    return g_str_equal(path, "/dev/stderr") || g_str_has_prefix(path, "/dev/fd/");
}

LntSink *lnt_sink_open(const char *path, GError **error)
{
    LntSink *sink = g_new0(LntSink, 1);
    sink->fd = STDOUT_FILENO;
    if (!path || g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        return sink;

    struct stat old;
    bool exists = stat(path, &old) == 0;
    g_autofree char *target = realpath(path, NULL); /* a symbolic link stays one */
    sink->path = g_strdup(target ? target : path);
    if (exists && (!S_ISREG(old.st_mode) || is_stream(path))) {
        sink->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        sink->temporary = g_strconcat(sink->path, ".XXXXXX", NULL);
        sink->fd = g_mkstemp_full(sink->temporary, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);
        if (exists && sink->fd >= 0) /* the umask is for new files */
            fchmod(sink->fd, old.st_mode & 0777);
    }
    if (sink->fd >= 0)
        return sink;
    fail(sink, error);
    lnt_sink_free(sink);
    return NULL;
}

guint lnt_sink_columns(const LntSink *sink)
{
    enum { USUAL_COLUMNS = 80 };
    struct winsize size;
    if (ioctl(sink->fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

bool lnt_sink_write(LntSink *sink, const char *bytes, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(sink->fd, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail(sink, error);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool lnt_sink_commit(LntSink *sink, GError **error)
{
    if (sink->temporary && (fsync(sink->fd) != 0 || g_rename(sink->temporary, sink->path) != 0))
        return fail(sink, error);
    g_clear_pointer(&sink->temporary, g_free);
    return true;
}

void lnt_sink_free(LntSink *sink)
{
    if (!sink)
        return;
    if (sink->path && sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary && sink->fd >= 0)
        g_unlink(sink->temporary);
    g_free(sink->temporary);
    g_free(sink->path);
    g_free(sink);
}

bool lnt_sink_is_closed(const LntSink *sink)
{
    return sink && sink->closed;
}

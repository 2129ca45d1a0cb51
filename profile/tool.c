#include "profile/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 18, MESSAGE_BYTES = 2000 };

/* perf writes 4 KiB at a time, and waking up for each write would cost a tenth of its time. A pipe
 * of CHUNK_BYTES holds what it writes in a pause this long. */
enum { PAUSE_MICROSECONDS = 1500 };

static bool pump(int fd, LntLineReader reader, gpointer data, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    fcntl(fd, F_SETPIPE_SZ, CHUNK_BYTES);
    for (;;) {
        size_t kept = pending->len;
        g_string_set_size(pending, kept + CHUNK_BYTES);
        ssize_t count = read(fd, pending->str + kept, CHUNK_BYTES);
        if (count < 0 && errno != EINTR)
            return lnt_fail(error, "cannot read a pipe: %s", g_strerror(errno));
        g_string_set_size(pending, kept + (size_t)MAX(count, 0));
        if (count == 0)
            return reader(data, pending->str, pending->len, error);
        const char *newline = memrchr(pending->str + kept, '\n', pending->len - kept);
        gssize whole = newline ? newline + 1 - pending->str : 0;
        if (!reader(data, pending->str, (size_t)whole, error))
            return false;
        g_string_erase(pending, 0, whole);
        if (count < CHUNK_BYTES / 2)
            g_usleep(PAUSE_MICROSECONDS);
    }
}

/* The start of the file, on one line. */
static char *read_messages(int fd)
{
    char text[MESSAGE_BYTES + 1] = "";
    if (pread(fd, text, MESSAGE_BYTES, 0) < 0)
        return g_strdup("");
    return g_strdup(g_strstrip(g_strdelimit(text, "\n\t", ' ')));
}

static bool start(const char *const *argv, const char *package, int messages, GPid *pid,
                  int *output, GError **error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program)
        return lnt_fail(error, "'%s' is not installed" LNT_HINT "it is in Debian's package %s",
                        argv[0], package);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "DEBUGINFOD_URLS", "", TRUE);
    /* Ours all close on exec. Saying so lets GLib use posix_spawn, which copies no memory. */
    GSpawnFlags flags = G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES |
                        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    return g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)environment, flags,
                                            NULL, NULL, -1, -1, messages, NULL, NULL, 0, pid, NULL,
                                            output, NULL, error);
}

bool lnt_tool_run(const char *const *argv, const char *package, LntLineReader reader, gpointer data,
                  char **messages, GError **error)
{
    /* A file, since a second pipe could fill up while the first is being read. */
    int log = memfd_create("messages", MFD_CLOEXEC), output = -1, status = 0;
    if (log < 0)
        return lnt_fail(error, "cannot run '%s': %s", argv[0], g_strerror(errno));
    GPid pid = 0;
    bool done = start(argv, package, log, &pid, &output, error);
    if (done) {
        done = pump(output, reader, data, error);
        close(output);
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    }
    g_autofree char *said = read_messages(log);
    close(log);
    /* Ubuntu's perf is a script, which says this and names the package that it lacks. */
    bool is_stub = strstr(said, "not found for kernel");
    if (done && status != 0)
        return lnt_fail(error, "%s failed: %s%s", argv[0], *said ? said : "it gave no reason",
                        is_stub ? "" : LNT_HINT "the file may be damaged or cut short");
    if (messages)
        *messages = g_steal_pointer(&said);
    return done;
}

static bool collect(gpointer all, const char *text, size_t length, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(all, text, (gssize)length);
    return true;
}

GStrv lnt_tool_lines(const char *const *argv, const char *package, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    if (!lnt_tool_run(argv, package, collect, all, NULL, error))
        return NULL;
    return g_strsplit_set(all->str, "\n", -1);
}

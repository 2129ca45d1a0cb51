#include "ingest/program.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static void become_input(gpointer descriptor)
{
    dup2(GPOINTER_TO_INT(descriptor), STDIN_FILENO);
}

bool lnt_program_run(const char *const *argv, char **environment, GBytes *input, char **out,
                     char **err, int *status, GError **error)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(input, &size);
    int file = memfd_create("input", MFD_CLOEXEC); /* a pipe could fill up */
    bool ran =
        file >= 0 && (size == 0 || pwrite(file, bytes, size, 0) == (ssize_t)size)
            ? g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, become_input,
                           GINT_TO_POINTER(file), out, err, status, error)
            : lnt_fail(error, "cannot hold the input of '%s': %s", argv[0], g_strerror(errno));
    if (file >= 0)
        close(file);
    return ran;
}

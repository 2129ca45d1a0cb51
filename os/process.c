/* A program is started with posix_spawn, which copies no memory, so the cost of starting it does
 * not grow with our own size. One loop then polls its output, its standard error and, if it is
 * supervised, a pipe to which signal handlers write. So its exit is noticed at once, and its wall
 * time can serve as a measurement. */
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Limits on a supervised program, and how long it gets to clean up after SIGTERM. */
enum { MOST_OUTPUT_MB = 256, KEPT_MESSAGE_BYTES = 4096, GRACE_SECONDS = 1 };

/* perf writes 4 KiB at a time, and waking up for each write would cost a tenth of its time. So a
 * reader pauses between reads, and its pipe is made large enough for what is written meanwhile. */
enum { READER_PIPE_BYTES = 1 << 18, READER_PAUSE_MICROSECONDS = 1500 };

enum { PIPE_OUTPUT, PIPE_MESSAGES, PIPE_SIGNALS, PIPES };

typedef struct {
    const LntProcessOptions *options;
    const char *name;
    bool supervised;
    pid_t pid;
    struct pollfd pipes[PIPES]; /* a descriptor is -1 if it is unused or closed */
    GString *output;            /* all of it, or the part that the reader has not had yet */
    bool flooded;               /* it has printed more than MOST_OUTPUT_MB */
    int status;
} Child;

static int signal_pipe[2] = {-1, -1};
static volatile sig_atomic_t interrupted;

bool lnt_process_interrupted(void)
{
    return interrupted;
}

static void on_signal(int number)
{
    int saved = errno;
    if (number != SIGCHLD)
        interrupted = 1;
    G_GNUC_UNUSED ssize_t written = write(signal_pipe[1], "", 1);
    errno = saved;
}

static bool catch_signals(void)
{
    if (signal_pipe[0] >= 0)
        return true;
    if (pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, old;
    sigaction(SIGCHLD, &action, NULL);
    const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(endings[i], &action, NULL);
    }
    return true;
}

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* `streams` are the child's standard input, output and error; -1 stands for /dev/null. Returns 0
 * or an errno. */
static int spawn(Child *child, const char *const *argv, const int streams[3])
{
    const LntProcessOptions *options = child->options;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = 0; fd <= (options->shares_streams ? STDIN_FILENO : STDERR_FILENO); fd++) {
        if (streams[fd] >= 0)
            posix_spawn_file_actions_adddup2(&files, streams[fd], fd);
        else
            posix_spawn_file_actions_addopen(&files, fd, "/dev/null",
                                             fd == STDIN_FILENO ? O_RDONLY : O_WRONLY, 0);
    }
    if (options->closes_files)
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, child->supervised ? POSIX_SPAWN_SETPGROUP : 0);
    int cause = posix_spawnp(&child->pid, argv[0], &files, &attributes, (char *const *)argv,
                             options->environment ? options->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* The input is a file in memory, since writing to a pipe could block while the output fills up. */
static bool hold_input(GBytes *input, int *file)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(input, &size);
    *file = memfd_create("input", MFD_CLOEXEC);
    return *file >= 0 && (size == 0 || pwrite(*file, bytes, size, 0) == (ssize_t)size);
}

static bool start(Child *child, const char *const *argv, GError **error)
{
    const LntProcessOptions *options = child->options;
    int input = -1, output[2] = {-1, -1}, messages[2] = {-1, -1};
    bool ready = (!child->supervised || catch_signals()) &&
                 (!options->input || hold_input(options->input, &input)) &&
                 (!child->output || pipe2(output, O_CLOEXEC) == 0) &&
                 (!options->messages || pipe2(messages, O_CLOEXEC) == 0);
    int cause = ready ? spawn(child, argv, (int[]){input, output[1], messages[1]}) : errno;
    if (options->reader)
        fcntl(output[0], F_SETPIPE_SZ, READER_PIPE_BYTES);
    close_if_open(&input);
    close_if_open(&output[1]);
    close_if_open(&messages[1]);
    const int ours[PIPES] = {output[0], messages[0], child->supervised ? signal_pipe[0] : -1};
    for (int i = 0; i < PIPES; i++)
        child->pipes[i] = (struct pollfd){.fd = ours[i], .events = POLLIN};
    return (ready && cause == 0) ||
           lnt_fail(error, "'%s' cannot be run: %s", child->name, g_strerror(cause));
}

/* Appends all that a pipe holds, without waiting for more, and closes the pipe at its end. */
static void drain(struct pollfd *pipe, GString *text)
{
    int waiting = 0;
    if (pipe->fd < 0)
        return;
    if (ioctl(pipe->fd, FIONREAD, &waiting) != 0 || (waiting == 0 && pipe->revents & POLLHUP))
        close_if_open(&pipe->fd);
    if (waiting == 0)
        return;
    size_t kept = text->len;
    g_string_set_size(text, kept + (size_t)waiting);
    ssize_t count = read(pipe->fd, text->str + kept, (size_t)waiting);
    g_string_set_size(text, kept + (size_t)MAX(count, 0));
}

/* Hands over the whole lines of the output, which has no line end in its first `kept` bytes. */
static bool feed_reader(Child *child, size_t kept, GError **error)
{
    const LntProcessOptions *options = child->options;
    GString *pending = child->output;
    size_t fresh = pending->len - kept;
    if (child->pipes[PIPE_OUTPUT].fd < 0)
        return options->reader(options->reader_data, pending->str, pending->len, error);
    const char *newline = memrchr(pending->str + kept, '\n', fresh);
    gssize whole = newline ? newline + 1 - pending->str : 0;
    if (!options->reader(options->reader_data, pending->str, (size_t)whole, error))
        return false;
    g_string_erase(pending, 0, whole);
    if (fresh > 0 && fresh < READER_PIPE_BYTES / 2)
        g_usleep(READER_PAUSE_MICROSECONDS);
    return true;
}

/* Follows a program that is not supervised to the end of what it prints. */
static bool read_to_end(Child *child, GError **error)
{
    struct pollfd *output = &child->pipes[PIPE_OUTPUT], *messages = &child->pipes[PIPE_MESSAGES];
    bool sound = true;
    while (output->fd >= 0 || messages->fd >= 0) {
        poll(child->pipes, PIPES, -1);
        drain(messages, child->options->messages);
        if (output->fd < 0)
            continue;
        size_t kept = child->output->len;
        drain(output, child->output);
        if (child->options->reader && !(sound = feed_reader(child, kept, error)))
            close_if_open(&output->fd); /* its next write ends it */
    }
    TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, 0));
    return sound;
}

/* Waits for output, a signal or the deadline. Returns whether the child has exited. */
static bool wait_for_event(Child *child, double deadline)
{
    poll(child->pipes, PIPES, (int)ceil(CLAMP((deadline - now()) * 1000, 0, G_MAXINT)));
    char signals[256];
    G_GNUC_UNUSED ssize_t count = read(signal_pipe[0], signals, sizeof signals);
    bool exited = waitpid(child->pid, &child->status, WNOHANG) == child->pid;

    GString *output = child->output, *messages = child->options->messages;
    drain(&child->pipes[PIPE_OUTPUT], output);
    drain(&child->pipes[PIPE_MESSAGES], messages);
    if (output && output->len > (gsize)MOST_OUTPUT_MB << 20) {
        child->flooded = true;
        g_string_truncate(output, 0);
    }
    if (messages && messages->len > KEPT_MESSAGE_BYTES)
        g_string_erase(messages, 0, (gssize)(messages->len - KEPT_MESSAGE_BYTES));
    return exited;
}

static void end_group(Child *child)
{
    kill(-child->pid, SIGTERM);
    bool exited = false;
    for (double deadline = now() + GRACE_SECONDS; !exited && now() < deadline;)
        exited = wait_for_event(child, deadline);
    kill(-child->pid, SIGKILL);
    if (!exited) {
        kill(child->pid, SIGKILL); /* it may have left its group */
        waitpid(child->pid, &child->status, 0);
    }
}

static bool supervise(Child *child, GError **error)
{
    bool exited = false;
    double limit = child->options->timeout_seconds, deadline = now() + limit;
    while (!exited && !interrupted && !child->flooded && now() < deadline)
        exited = wait_for_event(child, deadline);
    if (!exited)
        end_group(child);
    if (child->flooded)
        return lnt_fail(error, "'%s' printed more than %d MB", child->name, MOST_OUTPUT_MB);
    if (!exited && interrupted)
        return lnt_fail(error, "'%s' was interrupted", child->name);
    return exited || lnt_fail(error, "'%s' timed out after %g s", child->name, limit);
}

bool lnt_process_run(const char *const *argv, const LntProcessOptions *options,
                     LntProcessResult *result, GError **error)
{
    g_autofree char *installed = options->package ? g_find_program_in_path(argv[0]) : NULL;
    if (options->package && !installed)
        return lnt_fail(error, "'%s' is not installed" LNT_HINT "it is in Debian's package %s",
                        argv[0], options->package);
    g_autoptr(GString) pending = options->reader ? g_string_new(NULL) : NULL;
    Child child = {.options = options,
                   .name = options->name ? options->name : argv[0],
                   .supervised = options->timeout_seconds > 0,
                   .output = pending ? pending : options->output};
    g_assert(!(child.supervised && options->reader));
    double began = now();
    bool done = start(&child, argv, error) &&
                (child.supervised ? supervise(&child, error) : read_to_end(&child, error));
    *result = (LntProcessResult){child.status, now() - began};
    close_if_open(&child.pipes[PIPE_OUTPUT].fd);
    close_if_open(&child.pipes[PIPE_MESSAGES].fd);
    return done;
}

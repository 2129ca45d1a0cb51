#include "measure/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

G_DEFINE_QUARK(lnt - measure - error, lnt_measure_error)

enum {
    EXIT_SKIP = 125,
    MOST_OUTPUT_MB = 256,
    KEPT_COMPLAINT = 4096, /* bytes at the end of standard error */
};

/* How long a command gets to clean up after SIGTERM. */
static const double GRACE_SECONDS = 1;

typedef enum { WATCH_WAKE, WATCH_OUTPUT, WATCH_COMPLAINT, WATCHES } Watch;

typedef struct {
    pid_t pid;
    struct pollfd watched[WATCHES];
    GString *output, *complaint;
    int status;
} Child;

static int wake[2] = {-1, -1}; /* a pipe through which signals end a poll */
static volatile sig_atomic_t interrupted;

bool lnt_measure_must_stop(const GError *error)
{
    return error->domain != LNT_MEASURE_ERROR || error->code == LNT_MEASURE_OUT_OF_TIME ||
           error->code == LNT_MEASURE_INTERRUPTED;
}

static void on_signal(int number)
{
    int saved = errno;
    if (number != SIGCHLD)
        interrupted = 1;
    G_GNUC_UNUSED ssize_t written = write(wake[1], "", 1);
    errno = saved;
}

static bool catch_signals(void)
{
    if (wake[0] >= 0)
        return true;
    if (pipe2(wake, O_CLOEXEC | O_NONBLOCK) != 0)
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

/* In a process group of its own, so that all of it can be ended. Returns 0 or an errno. */
static int spawn(Child *child, char **words, int output, int complaint)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (child->output)
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    else
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, complaint, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawnp(&child->pid, words[0], &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int start(Child *child, char **words)
{
    int output[2] = {-1, -1}, complaint[2] = {-1, -1};
    bool ready = catch_signals() && pipe2(output, O_CLOEXEC) == 0 &&
                 pipe2(complaint, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0 &&
                 fcntl(complaint[0], F_SETFL, O_NONBLOCK) == 0;
    int cause = ready ? spawn(child, words, output[1], complaint[1]) : errno;
    close_if_open(&output[1]);
    close_if_open(&complaint[1]);
    child->watched[WATCH_WAKE] = (struct pollfd){.fd = wake[0], .events = POLLIN};
    child->watched[WATCH_OUTPUT] = (struct pollfd){.fd = output[0], .events = POLLIN};
    child->watched[WATCH_COMPLAINT] = (struct pollfd){.fd = complaint[0], .events = POLLIN};
    return cause;
}

/* One read empties a pipe of the usual size. */
static void take(Child *child, Watch watch, GString *text)
{
    static char buffer[1 << 20];
    int *fd = &child->watched[watch].fd;
    ssize_t size = *fd >= 0 ? read(*fd, buffer, sizeof buffer) : -1;
    if (size == 0)
        close_if_open(fd);
    if (size > 0 && text)
        g_string_append_len(text, buffer, size);
}

static bool is_flooding(const Child *child)
{
    return child->output && child->output->len > (gsize)MOST_OUTPUT_MB << 20;
}

/* Returns whether the child has ended. Its output need not have: it may have left a daemon. */
static bool wait_a_moment(Child *child, double deadline)
{
    poll(child->watched, WATCHES, (int)ceil(CLAMP((deadline - now()) * 1000, 0, G_MAXINT)));
    take(child, WATCH_WAKE, NULL);
    bool ended = waitpid(child->pid, &child->status, WNOHANG) == child->pid;
    take(child, WATCH_OUTPUT, is_flooding(child) ? NULL : child->output);
    take(child, WATCH_COMPLAINT, child->complaint);
    if (child->complaint->len > KEPT_COMPLAINT)
        g_string_erase(child->complaint, 0, (gssize)(child->complaint->len - KEPT_COMPLAINT));
    return ended;
}

static void end(Child *child)
{
    kill(-child->pid, SIGTERM);
    bool ended = false;
    for (double deadline = now() + GRACE_SECONDS; !ended && now() < deadline;)
        ended = wait_a_moment(child, deadline);
    kill(-child->pid, SIGKILL);
    if (!ended) {
        kill(child->pid, SIGKILL); /* it may have left its group */
        waitpid(child->pid, &child->status, 0);
    }
}

static bool check_status(const Child *child, GError **error)
{
    if (child->status == 0)
        return true;
    g_autofree char *line = lnt_last_line(child->complaint);
    const char *colon = *line ? ": " : "";
    if (WIFSIGNALED(child->status))
        return lnt_measure_fail(error, LNT_MEASURE_FAILED, "was killed by signal %d%s%.200s",
                                WTERMSIG(child->status), colon, line);
    int status = WEXITSTATUS(child->status);
    return lnt_measure_fail(error, status == EXIT_SKIP ? LNT_MEASURE_SKIPPED : LNT_MEASURE_FAILED,
                            "exited with %d%s%.200s", status, colon, line);
}

static bool follow(Child *child, double timeout_seconds, GError **error)
{
    bool ended = false;
    double deadline = now() + timeout_seconds;
    while (!ended && !interrupted && !is_flooding(child) && now() < deadline)
        ended = wait_a_moment(child, deadline);
    if (!ended)
        end(child);
    if (is_flooding(child))
        return lnt_measure_fail(error, LNT_MEASURE_FAILED, "printed more than %d MB",
                                MOST_OUTPUT_MB);
    return ended ? check_status(child, error)
                 : lnt_measure_fail(error, LNT_MEASURE_FAILED, "timed out after %g s",
                                    timeout_seconds);
}

static bool fail_interrupted(GError **error)
{
    g_clear_error(error);
    return lnt_measure_fail(error, LNT_MEASURE_INTERRUPTED,
                            "interrupted" LNT_HINT
                            "all samples are kept; the same command goes on from here");
}

bool lnt_process_run(char **words, double timeout_seconds, GString *output, double *seconds,
                     GError **error)
{
    if (interrupted)
        return fail_interrupted(error);
    g_autoptr(GString) complaint = g_string_new(NULL);
    Child child = {.output = output, .complaint = complaint};
    double began = now();
    int cause = start(&child, words);
    bool done =
        cause ? lnt_measure_fail(error, LNT_MEASURE_FAILED, "cannot be run: %s", g_strerror(cause))
              : follow(&child, timeout_seconds, error);
    if (seconds)
        *seconds = now() - began;
    close_if_open(&child.watched[WATCH_OUTPUT].fd);
    close_if_open(&child.watched[WATCH_COMPLAINT].fd);
    if (done)
        return true;
    g_autofree char *line = g_strjoinv(" ", words);
    g_prefix_error(error, "'%s' ", line);
    return interrupted && fail_interrupted(error);
}

char *lnt_last_line(const GString *text)
{
    size_t length = text->len;
    while (length > 0 && g_ascii_isspace(text->str[length - 1]))
        length--;
    const char *newline = memrchr(text->str, '\n', length);
    const char *line = newline ? newline + 1 : text->str;
    return g_strndup(line, length - (size_t)(line - text->str));
}

#include "digest/post.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"

#define MAILER "lnt-analyze-mailer"

/* SQLite locks the 512 bytes from 2^30 on. A lock on a byte after them holds up no import, works
 * on NFS, leaves no file behind and ends with its process. */
enum { TURN_BYTE = (1 << 30) + 1024 };

/* Beside this program in a build folder, and under libexec once installed. */
static char *find_mailer(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *beside = g_build_filename(folder, MAILER, NULL);
    g_autofree char *installed = g_canonicalize_filename(LNT_LIBEXEC "/" MAILER, folder);
    if (access(beside, X_OK) == 0)
        return g_steal_pointer(&beside);
    if (access(installed, X_OK) == 0)
        return g_steal_pointer(&installed);
    return lnt_fail_null(
        error, "there is no '%s'" LNT_HINT "install it with lnt-analyze, or copy it into '%s'",
        installed, folder);
}

/* Returns what the mailer prints. */
static char *run_mailer(const LntLetter *letter, GError **error)
{
    g_autofree char *mailer = find_mailer(error);
    g_autoptr(GBytes) packed = lnt_letter_pack(letter);
    g_autoptr(GString) output = g_string_new(NULL), messages = g_string_new(NULL);
    LntProcessOptions options = {
        .input = packed, .output = output, .messages = messages, .closes_files = true};
    LntProcessResult result;
    if (!mailer || !lnt_process_run((const char *[]){mailer, NULL}, &options, &result, error))
        return NULL;
    if (result.status != 0)
        return lnt_fail_null(error, "%s",
                             *g_strchomp(messages->str) ? messages->str : MAILER " was killed");
    return g_string_free(g_steal_pointer(&output), FALSE);
}

char *lnt_post_compose(const LntLetter *letter, GError **error)
{
    g_assert(!letter->smtp);
    return run_mailer(letter, error);
}

static const char *default_sendmail(void)
{
    /* The PATH of a cron job, and of most users, lacks /usr/sbin. */
    g_autofree char *found = g_find_program_in_path("sendmail");
    return found ? "sendmail -t" : "/usr/sbin/sendmail -t";
}

bool lnt_post_deliver(const LntLetter *letter, const char *sendmail, GError **error)
{
    g_autofree char *message = run_mailer(letter, error);
    if (!message || letter->smtp)
        return message;
    const char *argv[] = {"/bin/sh", "-c", sendmail ? sendmail : default_sendmail(), NULL};
    g_autoptr(GBytes) input = g_bytes_new_static(message, strlen(message));
    LntProcessOptions options = {.input = input, .shares_streams = true, .closes_files = true};
    LntProcessResult result;
    if (!lnt_process_run(argv, &options, &result, error))
        return false;
    int status = result.status;
    /* The command is not quoted back, since it may hold a secret. */
    return status == 0 ||
           lnt_fail(error,
                    "cannot deliver: the sendmail command ended with %s %d" LNT_HINT
                    "the next 'digest --send' tries again; --sendmail CMD and --smtp URL choose "
                    "another way",
                    WIFEXITED(status) ? "status" : "signal",
                    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

int lnt_post_take_turn(const char *store_path, GError **error)
{
    struct flock turn = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = TURN_BYTE, .l_len = 1};
    int file = open(store_path, O_RDWR | O_CLOEXEC);
    if (file >= 0 && fcntl(file, F_OFD_SETLKW, &turn) == 0)
        return file;
    g_set_error(error, LNT_ERROR, LNT_ERROR_FAILED, "cannot lock '%s' to record the delivery: %s",
                store_path, g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

/* Previews or sends the digest. The mailer encodes the message, and delivers it if it goes by SMTP.
 * Otherwise the mailer's output is piped into a sendmail command. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "digest/internal.h"
#include "os/process.h"

#define MAILER "lnt-analyze-mailer"

/* Senders exclude each other by locking this byte of the store's file. It lies after the 512 bytes
 * from 2^30 on that SQLite locks, so it holds up no import. Unlike a lock file, it works on NFS,
 * leaves nothing behind and ends with its process. */
enum { SEND_LOCK_BYTE = (1 << 30) + 1024 };

/* The mailer is beside this program in a build folder, and under libexec once installed. */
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

/* Completes the message with the digest, and returns what the mailer prints for it. */
static char *run_mailer(const LntDigest *digest, LntMessage message, GError **error)
{
    g_autofree char *subject = lnt_digest_subject(digest);
    g_autofree char *text = lnt_digest_text(digest), *html = lnt_digest_html(digest);
    message.subject = subject;
    message.text = text;
    message.html = html;
    g_autofree char *mailer = find_mailer(error);
    g_autoptr(GBytes) packed = lnt_message_pack(&message);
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

char *lnt_digest_preview(const LntEngine *engine, const LntDigestOptions *options,
                         LntDigestForm form, bool *waits, GError **error)
{
    g_autoptr(LntDigest) digest = lnt_digest_new(engine, options, error);
    if (!digest)
        return NULL;
    *waits = lnt_digest_has_news(digest);
    if (!options->always && !lnt_digest_is_due(digest, engine->now))
        return g_strdup("");
    if (form == LNT_DIGEST_HTML)
        return lnt_digest_html(digest);
    if (form == LNT_DIGEST_MIME) { /* with no server, the mailer only prints it */
        LntMessage addresses = {.to = options->message.to, .sender = options->message.sender};
        return run_mailer(digest, addresses, error);
    }
    g_autofree char *subject = lnt_digest_subject(digest), *text = lnt_digest_text(digest);
    return g_strdup_printf("Subject: %s\n\n%s", subject, text);
}

static const char *default_sendmail(void)
{
    /* The PATH of a cron job, and of most users, lacks /usr/sbin. */
    g_autofree char *found = g_find_program_in_path("sendmail");
    return found ? "sendmail -t" : "/usr/sbin/sendmail -t";
}

static bool deliver(const LntDigest *digest, const LntDigestOptions *options, GError **error)
{
    g_autofree char *mime = run_mailer(digest, options->message, error);
    if (!mime || options->message.smtp)
        return mime;
    const char *argv[] = {"/bin/sh", "-c",
                          options->sendmail ? options->sendmail : default_sendmail(), NULL};
    g_autoptr(GBytes) input = g_bytes_new_static(mime, strlen(mime));
    LntProcessOptions process = {.name = "sendmail",
                                 .input = input,
                                 .shares_streams = true,
                                 .closes_files = true,
                                 .timeout_seconds = options->timeout_seconds};
    LntProcessResult result;
    g_autoptr(GError) cause = NULL;
    if (!lnt_process_run(argv, &process, &result, &cause))
        return lnt_fail(error, "cannot deliver: %s" LNT_HINT "the next 'digest --send' tries again",
                        cause->message);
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

static bool deliver_and_record(const LntEngine *engine, const LntDigestOptions *options,
                               GError **error)
{
    g_autoptr(LntDigest) digest = lnt_digest_new(engine, options, error);
    if (!digest || !lnt_store_record_delivery(engine->store, digest->start, error))
        return false;
    bool wanted = options->always || lnt_digest_is_due(digest, engine->now);
    if (!wanted && lnt_digest_has_news(digest))
        return true; /* it is not recorded, so the next digest has it again */
    if (wanted && !deliver(digest, options, error))
        return false;
    if (lnt_store_record_delivery(engine->store, digest->delivered, error))
        return true;
    if (wanted)
        g_prefix_error(error, "the digest was sent, and will be again: ");
    return false;
}

bool lnt_digest_send(const LntEngine *engine, const char *store_path,
                     const LntDigestOptions *options, GError **error)
{
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = SEND_LOCK_BYTE, .l_len = 1};
    int file = open(store_path, O_RDWR | O_CLOEXEC);
    bool sent = file >= 0 && fcntl(file, F_OFD_SETLKW, &lock) == 0
                    ? deliver_and_record(engine, options, error)
                    : lnt_fail(error, "cannot lock '%s' to record the delivery: %s", store_path,
                               g_strerror(errno));
    /* Closing the file also drops SQLite's locks on it, so no transaction may be open here. */
    if (file >= 0)
        close(file);
    return sent;
}

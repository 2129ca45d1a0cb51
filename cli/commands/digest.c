#include "digest/digest.h"
#include "cli/cli.h"

static char **recipients;
static char *sender, *sendmail, *smtp, *password_file, *ca_file, *timeout;
static gboolean sends, always, no_tls;

/* As long as the mailer gives an SMTP server. */
static const double SENDMAIL_SECONDS = 300;

static bool check_options(const LntCli *cli, GError **error)
{
    if (smtp && sendmail)
        return lnt_fail(error, "give --smtp or --sendmail, not both");
    if ((smtp && !*smtp) || (sendmail && !*g_strstrip(sendmail)))
        return lnt_fail(error, "%s is empty", smtp ? "--smtp" : "--sendmail");
    if (!smtp && (password_file || ca_file || no_tls))
        return lnt_fail(error, "--password-file, --ca-file and --no-tls need --smtp");
    if (smtp && timeout)
        return lnt_fail(error, "--timeout is for a sendmail command, not for --smtp");
    if (sends && (cli->format || cli->output))
        return lnt_fail(error, "--send prints nothing, so it takes no --format or --output");
    return true;
}

static bool preview(LntCli *cli, const LntDigestOptions *digest, GError **error)
{
    LntDigestForm form = cli->out.format == LNT_FORMAT_HTML ? LNT_DIGEST_HTML
                         : cli->format || cli->out.columns  ? LNT_DIGEST_TEXT
                                                            : LNT_DIGEST_MIME;
    bool waits = false;
    g_autofree char *message = lnt_digest_preview(cli->engine, digest, form, &waits, error);
    if (!message)
        return false;
    g_string_append(cli->out.text, message);
    if (*message)
        return true;
    if (cli->out.columns && waits)
        lnt_cli_note("nothing is urgent, so the news waits for a later mail; --always shows it");
    else if (cli->out.columns)
        lnt_cli_note("nothing new to mail; 'lnt-analyze report' lists what is still open");
    /* No message is not an empty message, so the file of --output is neither made nor replaced. */
    return lnt_cli_redirect(cli, NULL, error);
}

/* A mail is read in another folder. */
static char *absolute(const char *path)
{
    return path ? g_canonicalize_filename(path, NULL) : NULL;
}

static bool run(LntCli *cli, GError **error)
{
    if (!check_options(cli, error) ||
        !lnt_cli_open(cli, sends ? LNT_ACCESS_WRITE : LNT_ACCESS_READ, error))
        return false;
    g_autofree char *to =
        recipients ? g_strjoinv(", ", recipients) : g_strdup(cli->engine->settings->mail_to);
    if (sends && (!to || !*g_strstrip(to)))
        return lnt_fail(error, "there is nobody to send the digest to" LNT_HINT
                               "give --to ADDRESS, or set 'to' under '[mail]' in lnt-analyze.ini");
    const LntOrigin *origin = &cli->out.origin;
    g_autofree char *db = absolute(origin->db), *config = absolute(origin->config);
    g_autofree char *repo = absolute(origin->repo);
    LntDigestOptions digest = {
        .machine = cli->machine,
        .always = always,
        .message = {.to = to,
                    .sender = sender ? sender : cli->engine->settings->mail_sender,
                    .smtp = smtp,
                    .password_file = password_file,
                    .ca_file = ca_file,
                    .no_tls = no_tls},
        .sendmail = sendmail,
        .timeout_seconds = SENDMAIL_SECONDS,
        .origin = {db, config, repo},
    };
    if (!lnt_duration_parse(timeout, "--timeout", &digest.timeout_seconds, error))
        return false;
    return sends ? lnt_digest_send(cli->engine, lnt_cli_store_path(cli), &digest, error)
                 : preview(cli, &digest, error);
}

static const LntOption options[] = {
    {"send", NULL, "deliver it, and record that", .flag = &sends},
    {"always", NULL, "even if nothing is new or urgent", .flag = &always},
    {"to", "ADDRESS", "a recipient, or several with commas", .texts = &recipients},
    {"sender", "ADDRESS", "the sender (default: the local user)", .text = &sender},
    {"sendmail", "CMD", "the shell command that delivers (default: sendmail -t)",
     .text = &sendmail},
    {"timeout", "TIME", "the limit of that command (default: 5m)", .text = &timeout},
    {"smtp", "URL", "deliver through smtp://[USER@]HOST[:PORT] or smtps://...", .text = &smtp},
    {"password-file", "FILE", "the SMTP password (default: $" LNT_PASSWORD_VARIABLE ")",
     .text = &password_file},
    {"ca-file", "FILE", "trust the server if these certificates vouch for it", .text = &ca_file},
    {"no-tls", NULL, "do not ask the server for TLS; never with a password", .flag = &no_tls},
    {0},
};

const LntCommand lnt_command_digest = {
    .name = "digest",
    .summary = "what is new, as an email",
    .description =
        "Makes a mail of the findings that have not been mailed, on all machines, and\n"
        "of the machines that have stopped reporting. The first mail covers the newest\n"
        "runs and all that still stands. Failures and grave regressions are mailed at\n"
        "once, and other news waits for them, at most a week. Until a mail is due, it\n"
        "prints and sends nothing.\n"
        "\n"
        "Without --send it prints the MIME message and records nothing. A terminal gets\n"
        "the text part instead, and --format chooses a part.\n",
    .examples = "# in the nightly job, after the import\n"
                "lnt-analyze digest --send --to team@example.org\n"
                "# through a mail server, with TLS and a login\n"
                "lnt-analyze digest --send --smtp smtp://ci@example.org:587 --password-file pw\n"
                "# look at it first\n"
                "lnt-analyze digest --always --output digest.html\n",
    .shared = LNT_TAKES_MACHINE,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_HTML),
    .options = options,
    .run = run,
};

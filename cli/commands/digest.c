#include "digest/digest.h"
#include "cli/open.h"

static struct {
    char **to;
    char *sender, *sendmail, *smtp, *password_file, *ca_file;
    gboolean send, always, no_tls;
} options;

static bool check_options(const LntCli *cli, GError **error)
{
    if (options.smtp && options.sendmail)
        return lnt_fail(error, "give --smtp or --sendmail, not both");
    if ((options.smtp && !*options.smtp) || (options.sendmail && !*g_strstrip(options.sendmail)))
        return lnt_fail(error, "%s is empty", options.smtp ? "--smtp" : "--sendmail");
    if (!options.smtp && (options.password_file || options.ca_file || options.no_tls))
        return lnt_fail(error, "--password-file, --ca-file and --no-tls need --smtp");
    if (options.send && (cli->format || cli->output))
        return lnt_fail(error, "--send prints nothing, so it takes no --format or --output");
    return true;
}

static bool preview(LntCli *cli, const LntEngine *engine, const LntDigestOptions *digest,
                    GError **error)
{
    LntDigestForm form = cli->out.format == LNT_FORMAT_HTML ? LNT_DIGEST_HTML
                         : cli->format || cli->out.columns  ? LNT_DIGEST_TEXT
                                                            : LNT_DIGEST_MIME;
    g_autofree char *message = lnt_digest_preview(engine, digest, form, error);
    if (!message)
        return false;
    g_string_append(cli->out.text, message);
    if (*message)
        return true;
    if (cli->out.columns)
        lnt_cli_note("nothing new to mail; 'lnt-analyze report' lists what is still open");
    /* No message is not an empty message, so the file of --output is neither made nor replaced. */
    return lnt_cli_redirect(cli, NULL, error);
}

static bool run(LntCli *cli, GError **error)
{
    if (!check_options(cli, error))
        return false;
    g_autoptr(LntEngine) engine =
        lnt_cli_open(cli, options.send ? LNT_ACCESS_WRITE : LNT_ACCESS_READ, error);
    if (!engine)
        return false;
    g_autofree char *to =
        options.to ? g_strjoinv(", ", options.to) : g_strdup(engine->settings->mail_to);
    if (options.send && (!to || !*g_strstrip(to)))
        return lnt_fail(error, "there is nobody to send the digest to" LNT_HINT
                               "give --to ADDRESS, or set 'to' under '[mail]' in lnt-analyze.ini");
    LntDigestOptions digest = {
        .machine = cli->machine,
        .always = options.always,
        .message = {.to = to,
                    .sender = options.sender ? options.sender : engine->settings->mail_sender,
                    .smtp = options.smtp,
                    .password_file = options.password_file,
                    .ca_file = options.ca_file,
                    .no_tls = options.no_tls},
        .sendmail = options.sendmail,
    };
    return options.send ? lnt_digest_send(engine, lnt_cli_store_path(cli), &digest, error)
                        : preview(cli, engine, &digest, error);
}

static const GOptionEntry entries[] = {
    {"send", 0, 0, G_OPTION_ARG_NONE, &options.send, "deliver it, and record that", NULL},
    {"always", 0, 0, G_OPTION_ARG_NONE, &options.always, "even if nothing is new", NULL},
    {"to", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.to, "a recipient, or several with commas",
     "ADDRESS"},
    {"sender", 0, 0, G_OPTION_ARG_FILENAME, &options.sender, "the sender (default: the local user)",
     "ADDRESS"},
    {"sendmail", 0, 0, G_OPTION_ARG_FILENAME, &options.sendmail,
     "the shell command that delivers (default: sendmail -t)", "CMD"},
    {"smtp", 0, 0, G_OPTION_ARG_FILENAME, &options.smtp,
     "deliver through smtp://[USER@]HOST[:PORT] or smtps://...", "URL"},
    {"password-file", 0, 0, G_OPTION_ARG_FILENAME, &options.password_file,
     "the SMTP password (default: $" LNT_PASSWORD_VARIABLE ")", "FILE"},
    {"ca-file", 0, 0, G_OPTION_ARG_FILENAME, &options.ca_file,
     "trust the server if these certificates vouch for it", "FILE"},
    {"no-tls", 0, 0, G_OPTION_ARG_NONE, &options.no_tls,
     "do not ask the server for TLS; never with a password", NULL},
    {0},
};

const LntCommand lnt_command_digest = {
    .name = "digest",
    .summary = "what is new, as an email",
    .description =
        "Makes a mail of the findings that have not been mailed, on all machines, and\n"
        "of the machines that have stopped reporting. The first mail covers only the\n"
        "newest runs. With nothing new, it prints and sends nothing.\n"
        "\n"
        "Without --send it prints the MIME message and records nothing. A terminal gets\n"
        "the text part instead, and --format chooses a part.\n",
    .examples = "# in the nightly job, after the import\n"
                "lnt-analyze digest --send --to team@example.org\n"
                "# through a mail server, with TLS and a login\n"
                "lnt-analyze digest --send --smtp smtp://ci@example.org:587 --password-file pw\n"
                "# look at it first\n"
                "lnt-analyze digest --always --output digest.html\n",
    .shared = LNT_TAKES_OUTPUT | LNT_TAKES_MACHINE,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_HTML),
    .options = entries,
    .run = run,
};

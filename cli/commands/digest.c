#include <unistd.h>

#include "cli/open.h"
#include "digest/mail/mail.h"
#include "digest/news.h"
#include "digest/post.h"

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

static bool print(LntCli *cli, const LntLetter *letter, GError **error)
{
    if (cli->out.format == LNT_FORMAT_HTML) {
        g_string_append(cli->out.text, letter->html);
    } else if (cli->format || cli->out.columns) {
        g_string_append_printf(cli->out.text, "Subject: %s\n\n%s", letter->subject, letter->text);
    } else {
        g_autofree char *message = lnt_post_compose(letter, error);
        if (!message)
            return false;
        g_string_append(cli->out.text, message);
    }
    return true;
}

static bool print_or_deliver(LntCli *cli, const LntDigest *digest, const char *to, GError **error)
{
    g_autoptr(LntMail) mail = lnt_mail_new(digest);
    LntLetter letter = {
        .to = to,
        .sender = options.sender ? options.sender : digest->report->settings->mail_sender,
        .subject = mail->subject,
        .text = mail->text->str,
        .html = mail->html->str,
        .smtp = options.send ? options.smtp : NULL,
        .password_file = options.password_file,
        .ca_file = options.ca_file,
        .no_tls = options.no_tls,
    };
    return options.send ? lnt_post_deliver(&letter, options.sendmail, error)
                        : print(cli, &letter, error);
}

static bool tell_news(LntCli *cli, const LntEngine *engine, const char *to, GError **error)
{
    g_autoptr(LntNews) news = lnt_news_gather(engine, cli->machine, error);
    if (!news || (options.send && !lnt_store_record_delivery(engine->store, news->start, error)))
        return false;
    bool wanted = options.always || lnt_digest_has_news(news->digest);
    if (!wanted && !options.send && cli->out.columns)
        lnt_cli_note("nothing new to mail; 'lnt-analyze report' lists what is still open");
    if (wanted && !print_or_deliver(cli, news->digest, to, error))
        return false;
    if (!options.send || lnt_store_record_delivery(engine->store, news->delivered, error))
        return true;
    if (wanted)
        g_prefix_error(error, "the digest was sent, and will be again: ");
    return false;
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
    if (!options.send)
        return tell_news(cli, engine, to, error);

    if (!to || !*g_strstrip(to))
        return lnt_fail(error, "there is nobody to send the digest to" LNT_HINT
                               "give --to ADDRESS, or set 'to' under '[mail]' in lnt-analyze.ini");
    int turn = lnt_post_take_turn(lnt_cli_store_path(cli), error);
    if (turn < 0)
        return false;
    bool done = tell_news(cli, engine, to, error);
    close(turn);
    return done;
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

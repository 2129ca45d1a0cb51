/* Delivery by SMTP, with libcurl: the server's URL, the rules for TLS and passwords, the transfer.
 */
#include <gio/gio.h>
#include <stdio.h>
#include <string.h>

#include "digest/mailer/mailer.h"

#define PASSWORD_ADVICE "put it in $" LNT_PASSWORD_VARIABLE " or in a --password-file"

/* A nightly job must end even if the server never answers. */
static const long CONNECT_SECONDS = 30, TOTAL_SECONDS = 300;

enum { FIRST_REFUSAL = 400 }; /* of SMTP's reply codes */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

/* NULL if the URL has no such part. */
static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, which == CURLUPART_SCHEME ? 0 : CURLU_URLDECODE);
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

static bool is_local(const char *host)
{
    g_autofree char *bare = host[0] == '[' ? g_strndup(host + 1, strlen(host) - 2) : g_strdup(host);
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(bare);
    return address ? g_inet_address_get_is_loopback(address)
                   : g_ascii_strcasecmp(host, "localhost") == 0;
}

static bool read_url(LntSmtpServer *server, const char *given, GError **error)
{
    g_autofree char *text = g_strconcat(strstr(given, "://") ? "" : "smtp://", given, NULL);
    server->url = curl_url();
    bool parsed = curl_url_set(server->url, CURLUPART_URL, text, 0) == CURLUE_OK;
    g_autofree char *scheme = url_part(server->url, CURLUPART_SCHEME);
    server->host = url_part(server->url, CURLUPART_HOST);
    if (!parsed || !server->host ||
        (g_strcmp0(scheme, "smtp") != 0 && g_strcmp0(scheme, "smtps") != 0))
        return lnt_fail(error, "--smtp is not the URL of a mail server" LNT_HINT
                               "write smtp://[USER@]HOST[:PORT] or smtps://..., with %%40 for an "
                               "@ in USER");
    g_autofree char *password = url_part(server->url, CURLUPART_PASSWORD);
    if (password)
        return lnt_fail(error, "--smtp holds a password, which others can see in the list of "
                               "processes" LNT_HINT PASSWORD_ADVICE);
    server->user = url_part(server->url, CURLUPART_USER);
    server->local = is_local(server->host);
    return true;
}

static bool read_password(LntSmtpServer *server, const char *path, GError **error)
{
    if (!path) {
        const char *password = g_getenv(LNT_PASSWORD_VARIABLE);
        server->password = password && *password ? g_strdup(password) : NULL;
        return true;
    }
    if (!g_file_get_contents(path, &server->password, NULL, error)) {
        g_prefix_error(error, "cannot read the password: ");
        return false;
    }
    server->password[strcspn(server->password, "\r\n")] = '\0';
    return *server->password || lnt_fail(error, "the first line of '%s' holds no password", path);
}

LntSmtpServer *lnt_smtp_server_new(const LntMessage *message, GError **error)
{
    g_autoptr(LntSmtpServer) server = g_new0(LntSmtpServer, 1);
    if (!read_url(server, message->smtp, error) ||
        !read_password(server, message->password_file, error))
        return NULL;
    if (server->user && !server->password)
        return lnt_fail_null(error, "there is no password for '%s'" LNT_HINT PASSWORD_ADVICE,
                             server->user);
    if (server->password && message->no_tls)
        return lnt_fail_null(error, "a password is never sent with --no-tls" LNT_HINT
                                    "leave out one of the two");
    server->tls = message->no_tls ? CURLUSESSL_NONE
                  : server->local ? CURLUSESSL_TRY
                                  : CURLUSESSL_ALL;
    return g_steal_pointer(&server);
}

void lnt_smtp_server_free(LntSmtpServer *server)
{
    if (!server)
        return;
    curl_url_cleanup(server->url);
    g_free(server->host);
    g_free(server->user);
    g_free(server->password);
    g_free(server);
}

static void set_server(CURL *curl, const LntSmtpServer *server, const LntMessage *message,
                       const char *sender)
{
    curl_easy_setopt(curl, CURLOPT_CURLU, server->url);
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)server->tls);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TOTAL_SECONDS);
    /* A proxy from the environment would carry a local, plain connection off the machine. */
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (message->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, message->ca_file);
    if (server->password) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, server->user ? server->user : sender);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, server->password);
    }
}

static const char *advice(CURLcode code)
{
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return LNT_HINT "if its certificate comes from an authority of your own, give --ca-file; "
                        "a relay on this machine can do with --no-tls";
    case CURLE_USE_SSL_FAILED:
        return LNT_HINT "try smtps:// or port 587; on a network that you trust, give --no-tls";
    case CURLE_LOGIN_DENIED:
        return LNT_HINT "check the password, and the user in smtp://USER@HOST";
    default:
        return LNT_HINT "the next 'digest --send' tries again";
    }
}

bool lnt_smtp_send(const LntMessage *message, const LntMime *mime, GError **error)
{
    g_autoptr(LntSmtpServer) server = lnt_smtp_server_new(message, error);
    if (!server)
        return false;
    char detail[CURL_ERROR_SIZE] = "";
    g_autoptr(CURL) curl = curl_easy_init();
    FILE *body = curl ? fmemopen(mime->text->str, mime->text->len, "r") : NULL;
    if (!body)
        return lnt_fail(error, "cannot start libcurl");
    struct curl_slist *recipients = NULL;
    for (char **address = mime->recipients; *address; address++)
        recipients = curl_slist_append(recipients, *address);

    set_server(curl, server, message, mime->sender);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, mime->sender);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READDATA, body);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(recipients);
    fclose(body);
    if (code == CURLE_OK)
        return true;

    long reply = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply);
    /* A message that is refused once it has been sent has the first code from libcurl 7.83 on, and
     * the second before. */
    if ((code == CURLE_WEIRD_SERVER_REPLY || code == CURLE_RECV_ERROR) && reply >= FIRST_REFUSAL)
        g_snprintf(detail, sizeof detail, "the server refused it with code %ld", reply);
    return lnt_fail(error, "cannot deliver through '%s': %s%s", server->host,
                    *detail ? detail : curl_easy_strerror(code), advice(code));
}

#include "digest/mailer/server.h"

#include <gio/gio.h>
#include <string.h>

#define PASSWORD_ADVICE "put it in $" LNT_PASSWORD_VARIABLE " or in a --password-file"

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

static bool read_url(LntServer *server, const char *given, GError **error)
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

static bool read_password(LntServer *server, const char *path, GError **error)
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

LntServer *lnt_server_new(const LntLetter *letter, GError **error)
{
    g_autoptr(LntServer) server = g_new0(LntServer, 1);
    if (!read_url(server, letter->smtp, error) ||
        !read_password(server, letter->password_file, error))
        return NULL;
    if (server->user && !server->password)
        return lnt_fail_null(error, "there is no password for '%s'" LNT_HINT PASSWORD_ADVICE,
                             server->user);
    if (server->password && letter->no_tls)
        return lnt_fail_null(error, "a password is never sent with --no-tls" LNT_HINT
                                    "leave out one of the two");
    server->tls = letter->no_tls  ? CURLUSESSL_NONE
                  : server->local ? CURLUSESSL_TRY
                                  : CURLUSESSL_ALL;
    return g_steal_pointer(&server);
}

void lnt_server_free(LntServer *server)
{
    if (!server)
        return;
    curl_url_cleanup(server->url);
    g_free(server->host);
    g_free(server->user);
    g_free(server->password);
    g_free(server);
}

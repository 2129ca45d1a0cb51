#include "digest/mailer/smtp.h"

#include <stdio.h>

#include "digest/mailer/server.h"

/* A nightly job must end even if the server never answers. */
static const long CONNECT_SECONDS = 30, TOTAL_SECONDS = 300;

enum { FIRST_REFUSAL = 400 }; /* of SMTP's reply codes */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

static void set_server(CURL *curl, const LntServer *server, const LntLetter *letter,
                       const char *sender)
{
    curl_easy_setopt(curl, CURLOPT_CURLU, server->url);
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)server->tls);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TOTAL_SECONDS);
    /* A proxy from the environment would carry a local, plain connection off the machine. */
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (letter->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, letter->ca_file);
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

bool lnt_smtp_send(const LntLetter *letter, const LntMessage *message, GError **error)
{
    g_autoptr(LntServer) server = lnt_server_new(letter, error);
    if (!server)
        return false;
    char detail[CURL_ERROR_SIZE] = "";
    g_autoptr(CURL) curl = curl_easy_init();
    FILE *body = curl ? fmemopen(message->text->str, message->text->len, "r") : NULL;
    if (!body)
        return lnt_fail(error, "cannot start libcurl");
    struct curl_slist *recipients = NULL;
    for (char **address = message->recipients; *address; address++)
        recipients = curl_slist_append(recipients, *address);

    set_server(curl, server, letter, message->sender);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, message->sender);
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

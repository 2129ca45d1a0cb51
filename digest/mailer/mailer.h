/* lnt-analyze-mailer encodes a message as MIME, and can deliver it by SMTP. It is a program of its
 * own, so that no other command pays for loading GMime and libcurl. */
#pragma once

#include <curl/curl.h>

#include "digest/message.h"

/* mime.c */

typedef struct {
    char *sender;     /* the bare addresses, for the SMTP envelope */
    GStrv recipients; /* empty if the message is to nobody */
    GString *text;    /* ASCII; its lines end with CRLF if the message goes by SMTP */
} LntMime;

/* multipart/alternative, with both parts quoted-printable. The sender defaults to the local user.
 * Fails on an address that is not valid. g_mime_init must have been called. */
LntMime *lnt_mime_new(const LntMessage *message, GError **error);
void lnt_mime_free(LntMime *mime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntMime, lnt_mime_free)

/* smtp.c */

typedef struct {
    CURLU *url;
    char *host;
    bool local;      /* on this machine, so that nothing crosses a network */
    curl_usessl tls; /* a certificate is verified whenever TLS is used */
    char *user;      /* from the URL; or NULL */
    char *password;  /* from the message's password file, else the environment; or NULL */
} LntSmtpServer;

/* Opens no connection. TLS is required, except with no_tls and of a local server, which uses it
 * only if it offers it. A password is refused in the URL, and with no_tls. No error quotes the URL,
 * which may hold a password. */
LntSmtpServer *lnt_smtp_server_new(const LntMessage *message, GError **error);
void lnt_smtp_server_free(LntSmtpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSmtpServer, lnt_smtp_server_free)

/* Delivers to every recipient or to none. With a password, it logs in as the URL's user, else as
 * the sender. */
bool lnt_smtp_send(const LntMessage *message, const LntMime *mime, GError **error);

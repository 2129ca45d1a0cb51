/* An SMTP server and how it may be talked to. Nothing here opens a connection. */
#pragma once

#include <curl/curl.h>

#include "digest/letter.h"

typedef struct {
    CURLU *url;
    char *host;
    bool local;      /* on this machine, so that nothing crosses a network */
    curl_usessl tls; /* a certificate is verified whenever TLS is used */
    char *user;      /* from the URL; or NULL */
    char *password;  /* from the letter's file, else the environment; or NULL */
} LntServer;

/* TLS is required, except of a local server, which is asked for it, and with letter->no_tls. A
 * password in the URL, or with no_tls, is refused. No error quotes the URL, which may hold one. */
LntServer *lnt_server_new(const LntLetter *letter, GError **error);
void lnt_server_free(LntServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntServer, lnt_server_free)

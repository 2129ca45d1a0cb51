/* A message and the way to deliver it, as lnt-analyze passes them to the standard input of its
 * mailer. The mailer links nothing else of the digest, so this must depend only on model/. */
#pragma once

#include "model/error.h"

/* The variable that holds the SMTP password. Only the mailer reads it. */
#define LNT_PASSWORD_VARIABLE "LNT_ANALYZE_SMTP_PASSWORD"

/* The strings are borrowed, and NULL where they are not set. */
typedef struct {
    const char *to, *sender; /* as in a header: "Ann <ann@example.org>, bob@example.org" */
    const char *subject, *text, *html;

    const char *smtp; /* the server's URL; without one, the mailer prints the message */
    const char *password_file, *ca_file;
    bool no_tls;
} LntMessage;

GBytes *lnt_message_pack(const LntMessage *message);

/* The message borrows its strings from `packed`. */
bool lnt_message_unpack(GBytes *packed, LntMessage *message, GError **error);

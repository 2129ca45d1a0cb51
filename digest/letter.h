/* What lnt-analyze hands to its mailer, a program of its own, on the mailer's standard input. */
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
} LntLetter;

GBytes *lnt_letter_pack(const LntLetter *letter);

/* The letter borrows its strings from `packed`. */
bool lnt_letter_unpack(GBytes *packed, LntLetter *letter, GError **error);

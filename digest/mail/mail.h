/* A digest as the subject and the two parts of a mail. */
#pragma once

#include "digest/digest.h"

/* The subject is one line, and the text has no control characters but newlines. Once encoded, the
 * parts leave 6 kB for the headers under 100 kB, above which Gmail cuts a message short. Lists are
 * cut to fit, worst first, and counts are always those of the whole. */
typedef struct {
    char *subject;
    GString *text, *html;
} LntMail;

LntMail *lnt_mail_new(const LntDigest *digest);
void lnt_mail_free(LntMail *mail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntMail, lnt_mail_free)

/* A letter as a MIME message. g_mime_init must have been called. */
#pragma once

#include "digest/letter.h"

typedef struct {
    char *sender;     /* the bare addresses, for the SMTP envelope */
    GStrv recipients; /* empty if the letter is to nobody */
    GString *text;    /* ASCII; its lines end with CRLF if the letter goes by SMTP */
} LntMessage;

/* multipart/alternative, with both parts quoted-printable. The sender defaults to the local user.
 * Fails on an address that is not valid, so that nobody is left out silently. */
LntMessage *lnt_message_new(const LntLetter *letter, GError **error);
void lnt_message_free(LntMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntMessage, lnt_message_free)

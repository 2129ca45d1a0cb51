/* The email digest: a message about what is new since the last one.
 *
 * digest.c gathers the news. It asks mailed.c which findings have been mailed, and stale.c which
 * machines have stopped reporting. due.c decides whether it is worth a mail yet. compose.c and the
 * html files write the subject and the two parts. send.c hands them to the program in mailer/, and
 * records the delivery in the store. */
#pragma once

#include "digest/message.h"
#include "engine/engine.h"
#include "report/output.h"

typedef struct {
    const char *machine;  /* NULL for all */
    bool always;          /* make a message even if none is due */
    LntMessage message;   /* the addresses and the server; the digest adds the subject and parts */
    const char *sendmail; /* the shell command for when there is no server; NULL for the default */
    double timeout_seconds; /* after which that command is ended */
    LntOrigin origin;       /* for the commands that the message suggests */
} LntDigestOptions;

typedef enum {
    LNT_DIGEST_MIME, /* the whole message */
    LNT_DIGEST_TEXT, /* the subject and the text part */
    LNT_DIGEST_HTML, /* the HTML part */
} LntDigestForm;

/* Returns the message that would be sent, or "" if there is none. `waits` then says whether there
 * is news for a later one. Records nothing. */
char *lnt_digest_preview(const LntEngine *engine, const LntDigestOptions *options,
                         LntDigestForm form, bool *waits, GError **error);

/* Sends the message, if there is one, and records what it covered in the engine's store, which is
 * at `store_path`. It first waits until no other process is sending from that store. */
bool lnt_digest_send(const LntEngine *engine, const char *store_path,
                     const LntDigestOptions *options, GError **error);

/* The way of a letter out of the program: through the mailer, and a sendmail command. */
#pragma once

#include "digest/letter.h"

/* The letter, which names no SMTP server, as a MIME message. */
char *lnt_post_compose(const LntLetter *letter, GError **error);

/* Delivers through letter->smtp if it is set, and else through the shell command `sendmail`, which
 * is `sendmail -t` if NULL. */
bool lnt_post_deliver(const LntLetter *letter, const char *sendmail, GError **error);

/* Waits until no other process is sending from this store. Returns a descriptor, or -1 on an error.
 * Closing it ends the turn, and must not happen inside a transaction, whose locks it would drop. */
int lnt_post_take_turn(const char *store_path, GError **error);

/* Delivery by SMTP. */
#pragma once

#include "digest/mailer/message.h"

/* Delivers to every recipient or to none. With a password, it logs in as the URL's user, else as
 * the sender. */
bool lnt_smtp_send(const LntLetter *letter, const LntMessage *message, GError **error);

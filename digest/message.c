/* A packed message is one byte for no_tls, then each string with its NUL. */
#include "digest/message.h"

#include <string.h>

static const size_t STRINGS[] = {
    offsetof(LntMessage, to),      offsetof(LntMessage, sender),
    offsetof(LntMessage, subject), offsetof(LntMessage, text),
    offsetof(LntMessage, html),    offsetof(LntMessage, smtp),
    offsetof(LntMessage, ca_file), offsetof(LntMessage, password_file),
};

GBytes *lnt_message_pack(const LntMessage *message)
{
    GString *packed = g_string_new(message->no_tls ? "1" : "0");
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++) {
        const char *text = G_STRUCT_MEMBER(const char *, message, STRINGS[i]);
        g_string_append(packed, text ? text : "");
        g_string_append_c(packed, '\0');
    }
    return g_string_free_to_bytes(packed);
}

bool lnt_message_unpack(GBytes *packed, LntMessage *message, GError **error)
{
    gsize size = 0, at = 1;
    const char *bytes = g_bytes_get_data(packed, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++) {
        if (at >= size || !memchr(bytes + at, '\0', size - at))
            return lnt_fail(error, "the mailer's input is not a message" LNT_HINT
                                   "it is run by 'lnt-analyze digest' of the same release");
        G_STRUCT_MEMBER(const char *, message, STRINGS[i]) = bytes[at] ? bytes + at : NULL;
        at += strlen(bytes + at) + 1;
    }
    message->no_tls = bytes[0] == '1';
    return true;
}

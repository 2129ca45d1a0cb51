/* A packed letter is one byte for no_tls, then each string with its NUL. */
#include "digest/letter.h"

#include <string.h>

static const size_t STRINGS[] = {
    offsetof(LntLetter, to),      offsetof(LntLetter, sender),        offsetof(LntLetter, subject),
    offsetof(LntLetter, text),    offsetof(LntLetter, html),          offsetof(LntLetter, smtp),
    offsetof(LntLetter, ca_file), offsetof(LntLetter, password_file),
};

GBytes *lnt_letter_pack(const LntLetter *letter)
{
    GString *packed = g_string_new(letter->no_tls ? "1" : "0");
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++) {
        const char *text = G_STRUCT_MEMBER(const char *, letter, STRINGS[i]);
        g_string_append(packed, text ? text : "");
        g_string_append_c(packed, '\0');
    }
    return g_string_free_to_bytes(packed);
}

bool lnt_letter_unpack(GBytes *packed, LntLetter *letter, GError **error)
{
    gsize size = 0, at = 1;
    const char *bytes = g_bytes_get_data(packed, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++) {
        if (at >= size || !memchr(bytes + at, '\0', size - at))
            return lnt_fail(error, "the mailer's input is not a letter" LNT_HINT
                                   "it is run by 'lnt-analyze digest' of the same release");
        G_STRUCT_MEMBER(const char *, letter, STRINGS[i]) = bytes[at] ? bytes + at : NULL;
        at += strlen(bytes + at) + 1;
    }
    letter->no_tls = bytes[0] == '1';
    return true;
}

/* Packs the statuses and hashes of a batch. Each outcome is a byte of flags, then the number of
 * test ids skipped before it, if any, and then each new hash as its length and its bytes. */
#include "store/pack.h"

/* The flags: the status in two bits, then a Form in two bits for each kind of hash, then GAP. */
enum { FIELD_MASK = 3, FIELD_BITS = 2, GAP = 1 << 6 };

typedef enum {
    FORM_NONE,
    FORM_KNOWN,
    FORM_HEX, /* lower-case digits, two in a byte */
    FORM_TEXT,
} Form;

typedef struct {
    guint64 key; /* 0 if the test has had no hash */
    const char *text;
} Hash;

struct LntKnownHashes {
    LntId n_tests;
    Hash (*tests)[LNT_HASH_KINDS];
    LntHashTexts *texts;
    GString *scratch;
};

LntKnownHashes *lnt_known_hashes_new(LntId n_tests)
{
    LntKnownHashes *known = g_new(LntKnownHashes, 1);
    *known = (LntKnownHashes){n_tests, g_malloc0_n(n_tests + 1, sizeof *known->tests),
                              lnt_hash_texts_new(n_tests), g_string_new(NULL)};
    return known;
}

void lnt_known_hashes_free(LntKnownHashes *known)
{
    if (!known)
        return;
    g_string_free(known->scratch, TRUE);
    lnt_hash_texts_unref(known->texts);
    g_free(known->tests);
    g_free(known);
}

void lnt_known_hashes_forget(LntKnownHashes *known)
{
    memset(known->tests, 0, known->n_tests * sizeof *known->tests);
    lnt_hash_texts_unref(known->texts);
    known->texts = lnt_hash_texts_new(known->n_tests);
}

static int form_shift(int kind)
{
    return FIELD_BITS * (kind + 1);
}

static void remember(LntKnownHashes *known, Hash *last, const char *text, size_t length)
{
    last->text = g_string_chunk_insert_len(known->texts->chunk, text, (gssize)length);
    last->key = lnt_hash_key(last->text);
}

/* False unless the text is pairs of lower-case hexadecimal digits. It always writes `bytes`. */
static bool hex_to_bytes(const char *text, size_t length, guint8 *bytes)
{
    /* Each digit's value, plus 1. */
    static const guint8 values[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                       9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    guint seen = 0;
    for (size_t i = 0; i < length / 2; i++) {
        guint high = values[(guint8)text[2 * i]] - 1U, low = values[(guint8)text[2 * i + 1]] - 1U;
        seen |= high | low;
        bytes[i] = (guint8)(high << 4 | low);
    }
    return length % 2 == 0 && seen < 16;
}

static Form pack_hash(guint8 **at, const char *text, LntKnownHashes *known, Hash *last)
{
    if (!text)
        return FORM_NONE;
    if (last->key && strcmp(last->text, text) == 0)
        return FORM_KNOWN;
    size_t length = strlen(text);
    remember(known, last, text, length);
    *at = lnt_put_number(*at, length);
    if (hex_to_bytes(text, length, *at)) {
        *at += length / 2;
        return FORM_HEX;
    }
    *at = mempcpy(*at, text, length);
    return FORM_TEXT;
}

static size_t room_for(const LntResults *results)
{
    size_t room = 1 + results->n_outcomes * (1 + (1 + LNT_HASH_KINDS) * LNT_NUMBER_MAX_BYTES);
    for (size_t i = 0; i < results->n_outcomes; i++) {
        for (int kind = 0; kind < LNT_HASH_KINDS; kind++)
            room += results->outcomes[i].hash[kind] ? strlen(results->outcomes[i].hash[kind]) : 0;
    }
    return room;
}

GBytes *lnt_pack_outcomes(const LntResults *results, LntKnownHashes *known)
{
    guint8 *start = g_malloc(room_for(results)), *at = start;
    LntId next = 0;
    for (size_t i = 0; i < results->n_outcomes; i++) {
        const LntOutcome *outcome = &results->outcomes[i];
        g_assert(outcome->test >= next && outcome->test < known->n_tests);
        guint8 *head = at++;
        guint flags = outcome->status;
        if (outcome->test != next) {
            flags |= GAP;
            at = lnt_put_number(at, outcome->test - next);
        }
        Hash *last = known->tests[outcome->test];
        for (int kind = 0; kind < LNT_HASH_KINDS; kind++)
            flags |= pack_hash(&at, outcome->hash[kind], known, &last[kind]) << form_shift(kind);
        *head = (guint8)flags;
        next = outcome->test + 1;
    }
    return g_bytes_new_take(start, (size_t)(at - start));
}

static const char *bytes_to_hex(const guint8 *bytes, size_t length, GString *scratch)
{
    static const char digits[] = "0123456789abcdef";
    char *text = g_string_set_size(scratch, length)->str;
    for (size_t i = 0; i < length / 2; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return text;
}

static bool unpack_hash(LntUnpacker *from, Form form, LntKnownHashes *known, Hash *last)
{
    if (form != FORM_KNOWN) {
        size_t length = lnt_take_number(from);
        const guint8 *bytes = lnt_take_bytes(from, form == FORM_HEX ? length / 2 : length);
        if (!bytes || (form == FORM_HEX && length % 2 != 0))
            return false;
        remember(known, last,
                 form == FORM_HEX ? bytes_to_hex(bytes, length, known->scratch)
                                  : (const char *)bytes,
                 length);
    }
    return last->key != 0;
}

bool lnt_unpack_outcomes(LntUnpacker from, LntKnownHashes *known, LntResults *results)
{
    if (results) {
        lnt_hash_texts_unref(results->texts);
        results->texts = lnt_hash_texts_ref(known->texts);
    }
    size_t count = 0;
    for (LntId test = 0; lnt_unpacker_left(&from) > 0; test++, count++) {
        guint flags = lnt_take_byte(&from);
        guint64 gap = flags & GAP ? lnt_take_number(&from) : 0;
        if (gap >= known->n_tests - test || (flags & FIELD_MASK) > LNT_STATUS_SKIPPED ||
            (results && count == results->n_outcomes))
            return false;
        test += (LntId)gap;
        LntOutcome unwanted, *outcome = results ? &results->outcomes[count] : &unwanted;
        *outcome = (LntOutcome){.test = test, .status = flags & FIELD_MASK};
        for (int kind = 0; kind < LNT_HASH_KINDS; kind++) {
            Form form = (flags >> form_shift(kind)) & FIELD_MASK;
            Hash *last = &known->tests[test][kind];
            if (form != FORM_NONE && !unpack_hash(&from, form, known, last))
                return false;
            if (form != FORM_NONE && results) {
                outcome->identity.key[kind] = last->key;
                outcome->hash[kind] = last->text;
            }
        }
    }
    return !from.broken && (!results || count == results->n_outcomes);
}

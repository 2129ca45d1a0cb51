/* Which binary a result came from. */
#pragma once

#include <glib.h>

typedef enum {
    LNT_HASH_GIVEN, /* opaque text from the input */
    LNT_HASH_OWN,   /* as `lnt-analyze hash` prints it */
    LNT_HASH_KINDS,
} LntHashKind;

/* A digest of each kind of hash, or 0 where there is none. */
typedef struct {
    guint64 key[LNT_HASH_KINDS];
} LntIdentity;

typedef enum { LNT_BINARY_UNKNOWN, LNT_BINARY_SAME, LNT_BINARY_CHANGED } LntBinary;

/* The key of a hash, the same in every release. 0 for NULL or "". */
guint64 lnt_hash_key(const char *hash);

/* Compares like with like, our own hash first. A change of the kind of hash is not a rebuild. */
static inline LntBinary lnt_identity_compare(LntIdentity a, LntIdentity b)
{
    for (int kind = LNT_HASH_KINDS - 1; kind >= 0; kind--) {
        if (a.key[kind] && b.key[kind])
            return a.key[kind] == b.key[kind] ? LNT_BINARY_SAME : LNT_BINARY_CHANGED;
    }
    /* Each side has one kind at most. The input may carry our own hash as its text. */
    guint64 only_a = a.key[LNT_HASH_GIVEN] | a.key[LNT_HASH_OWN];
    guint64 only_b = b.key[LNT_HASH_GIVEN] | b.key[LNT_HASH_OWN];
    return only_a && only_a == only_b ? LNT_BINARY_SAME : LNT_BINARY_UNKNOWN;
}

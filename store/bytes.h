/* Writes and reads packed bytes. Numbers are LEB128: seven bits a byte, the lowest first.
 * Private to this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Scrambles a number one to one: the last step of SplitMix64 (Steele, Lea and Flood, 2014).
 * Stored checksums and fingerprints depend on it. */
static inline guint64 lnt_mix(guint64 bits)
{
    bits = (bits ^ (bits >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline guint64 lnt_double_bits(double value)
{
    guint64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

enum { LNT_NUMBER_MAX_BYTES = 10 };

/* The caller of each writer provides enough room. Each returns the end of what it wrote. */
static inline guint8 *lnt_put_number(guint8 *at, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (guint8)(number | 0x80);
    *at++ = (guint8)number;
    return at;
}

/* Zigzag encoding: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline guint8 *lnt_put_signed(guint8 *at, gint64 number)
{
    return lnt_put_number(at, ((guint64)number << 1) ^ -(guint64)(number < 0));
}

static inline guint8 *lnt_put_double(guint8 *at, double value)
{
    guint64 bits = GUINT64_TO_LE(lnt_double_bits(value));
    return mempcpy(at, &bits, sizeof bits);
}

/* Reading past the end gives zeros and sets `broken`. */
typedef struct {
    const guint8 *at, *end;
    bool broken;
} LntUnpacker;

static inline LntUnpacker lnt_unpacker(const void *bytes, size_t size)
{
    return (LntUnpacker){.at = bytes, .end = (const guint8 *)bytes + size};
}

static inline size_t lnt_unpacker_left(const LntUnpacker *from)
{
    return (size_t)(from->end - from->at);
}

/* NULL if there are not that many. */
static inline const guint8 *lnt_take_bytes(LntUnpacker *from, size_t count)
{
    if (G_UNLIKELY(count > lnt_unpacker_left(from))) {
        from->broken = true;
        return NULL;
    }
    from->at += count;
    return from->at - count;
}

static inline guint lnt_take_byte(LntUnpacker *from)
{
    const guint8 *byte = lnt_take_bytes(from, 1);
    return byte ? *byte : 0;
}

static inline guint64 lnt_take_number(LntUnpacker *from)
{
    guint64 number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        guint byte = lnt_take_byte(from);
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

/* The result is unsigned, in two's complement, so that a sum of damaged numbers wraps around
 * instead of overflowing. */
static inline guint64 lnt_take_signed(LntUnpacker *from)
{
    guint64 number = lnt_take_number(from);
    return (number >> 1) ^ -(number & 1);
}

static inline double lnt_take_double(LntUnpacker *from)
{
    const guint8 *bytes = lnt_take_bytes(from, sizeof(double));
    guint64 bits = 0;
    if (bytes)
        memcpy(&bits, bytes, sizeof bits);
    bits = GUINT64_FROM_LE(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

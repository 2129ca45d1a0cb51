#pragma once

#include <glib.h>

/* Scrambles a number one to one: the last step of SplitMix64 (Steele, Lea and Flood, 2014).
 * Stored checksums and digests depend on it. */
static inline guint64 lnt_mix(guint64 bits)
{
    bits = (bits ^ (bits >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline guint64 lnt_double_bits(double value)
{
    return (union {
               double real;
               guint64 bits;
           }){.real = value}
        .bits;
}

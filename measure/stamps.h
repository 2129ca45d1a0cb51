/* Finds the text of __DATE__, __TIME__ and __TIMESTAMP__ in a program's data. */
#pragma once

#include <glib.h>

typedef struct {
    size_t start, length;
} LntSpan;

/* The LntSpan of each stamp, in order. A stamp may be part of a longer string. A time that is part
 * of an ISO date or of a longer number is none, and a string that is full of stamps is data. */
GArray *lnt_stamps_find(const char *bytes, size_t size);

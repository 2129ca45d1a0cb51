/* Finds the text of __DATE__, __TIME__ and __TIMESTAMP__ in a program's data. */
#pragma once

#include "model/array.h"

typedef struct {
    size_t start, length;
} LntSpan;

/* The LntSpan of each stamp, in order. A stamp may be part of a longer string. A time within an ISO
 * date or a longer number is no stamp, and neither are those of a string that has many. */
GArray *lnt_stamps_find(const char *bytes, size_t size);

/* The limits on input, which docs/formats.md states. Each is far above what a benchmark suite
 * writes, and is there so that a wrong or damaged file is refused before it fills the memory. */
#pragma once

#include "model/error.h"

enum {
    LNT_MIB = 1 << 20,

    LNT_MAX_DOCUMENT_MIB = 256, /* a file that is read whole, unpacked; CSV is streamed */
    LNT_MAX_SETTINGS_MIB = 1,   /* a schema or a configuration file */
    LNT_MAX_ROW_MIB = 16,
    LNT_MAX_NAME_BYTES = 16384,
    LNT_MAX_COLUMNS = 200000,
    LNT_MAX_NESTING = 64,

    /* Results shrink by a factor of 5 to 100. Only a file of one repeated line gets near gzip's own
     * limit of 1,032. The ratio of a small file is not checked. */
    LNT_MAX_PACKING_RATIO = 300,
    LNT_PACKING_CHECKED_FROM_MIB = 32,

    /* In one JSON or plist file. In memory a value takes about 50 bytes. */
    LNT_MAX_OBJECTS = 2000000,
    LNT_MAX_VALUES = 20000000,

    /* In one call of lnt_ingest. */
    LNT_MAX_MACHINES = 10000,
    LNT_MAX_METRICS = 100000, /* and as many units; their names are never freed */
    LNT_MAX_BATCHES = 1000000,
    LNT_MAX_TESTS = 1000000, /* of one machine */
    LNT_MAX_SERIES = 5000000,
    LNT_MAX_SAMPLES = 500000000,
};

/* Fails if `count` is above `limit`. `things` is a plural, for the message. */
static inline bool lnt_limit_check(size_t count, int limit, const char *things, GError **error)
{
    return count <= (size_t)limit ||
           lnt_fail(error, "there are more than the limit of %d %s", limit, things);
}

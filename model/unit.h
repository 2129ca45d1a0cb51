/* Units, and what the name of a metric says about it. */
#pragma once

#include <stdbool.h>

#define LNT_DEFAULT_METRIC "execution_time"

#define LNT_UNIT_SECONDS "s"
#define LNT_UNIT_BYTES "B"
/* For a value whose file hides its unit, as lit's micro-benchmarks do. It is added to no sum. */
#define LNT_UNIT_UNSTATED "unstated"

typedef enum {
    LNT_BETTER_UNKNOWN,
    LNT_BETTER_LOWER,
    LNT_BETTER_HIGHER,
    LNT_BETTER_NEITHER, /* it is kept but never judged, as a figure that only follows the speed */
} LntBetter;

/* A value in this unit is value * multiplier / divisor in the base unit. */
typedef struct {
    const char *base; /* interned: "s", "B", "B/s", "ops/s", or the text of an unknown unit */
    double multiplier, divisor;
} LntUnit;

/* Reads "ms", "KiB", "ns/op", "user-ns/op", "MB/s", "ops/ms" and the like. Any other text is a base
 * unit of its own, and NULL or "" gives a NULL base. */
LntUnit lnt_unit_parse(const char *text);

/* `value` in the base unit. 1.3 ms gives exactly what 0.0013 s does. */
double lnt_unit_convert(const LntUnit *unit, double value);

/* The same as lnt_unit_parse for interned text, with a cache. */
LntUnit lnt_unit_of(const char *interned);

/* Whether an interned unit, which may be NULL, is a multiple of its base unit, as "ms" is. */
bool lnt_unit_is_scaled(const char *interned);

/* The words of a name such as "max_rss_kb" or "itemsPerSecond". A slash is the word "per". */
char **lnt_name_words(const char *name);

/* The unit that a heading ends with, interned and spelled for lnt_unit_parse, or NULL. It is "ns"
 * for "time_ns" and "ns_per_op", and "tok/s" for "tok_s". */
const char *lnt_name_unit(const char *name);

/* The interned base unit that a metric's name implies, or NULL. */
const char *lnt_metric_unit(const char *metric);

/* The direction that a metric's name or base unit implies. `unit` may be NULL. */
LntBetter lnt_metric_better(const char *metric, const char *unit);

/* False for a metric of the build, such as compile_time, which an equal hash says nothing about. */
bool lnt_metric_follows_hash(const char *metric);

/* Whether a metric is a size of the program, such as code_size, which has no noise. */
bool lnt_metric_is_size(const char *metric);

/* Whether a metric counts all the instructions that a test executes. */
bool lnt_metric_is_instructions(const char *metric);

/* Whether a base unit, which may be NULL, is seconds. */
bool lnt_unit_is_time(const char *unit);

/* "lower", "higher", "neither" or NULL. */
const char *lnt_better_name(LntBetter better);

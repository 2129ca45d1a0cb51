#include "model/unit.h"

#include <math.h>
#include <string.h>

#include "model/text.h"

static const struct {
    const char *names;
    LntUnit unit;
} UNITS[] = {
    {"ps picosecond picoseconds", {LNT_UNIT_SECONDS, 1, 1e12}},
    {"ns nsec nsecs nanos nanosecond nanoseconds", {LNT_UNIT_SECONDS, 1, 1e9}},
    {"us µs μs usec usecs micros microsecond microseconds", {LNT_UNIT_SECONDS, 1, 1e6}},
    {"ms msec msecs millis millisecond milliseconds", {LNT_UNIT_SECONDS, 1, 1e3}},
    {"s sec secs second seconds", {LNT_UNIT_SECONDS, 1, 1}},
    {"min mins minute minutes", {LNT_UNIT_SECONDS, 60, 1}},
    {"h hr hour hours", {LNT_UNIT_SECONDS, 3600, 1}},
    {"b byte bytes", {LNT_UNIT_BYTES, 1, 1}},
    {"kb kbytes kilobyte kilobytes", {LNT_UNIT_BYTES, 1e3, 1}},
    {"mb mbytes megabyte megabytes", {LNT_UNIT_BYTES, 1e6, 1}},
    {"gb gbytes gigabyte gigabytes", {LNT_UNIT_BYTES, 1e9, 1}},
    {"tb terabyte terabytes", {LNT_UNIT_BYTES, 1e12, 1}},
    {"kib kibibyte kibibytes", {LNT_UNIT_BYTES, 0x1p10, 1}},
    {"mib mebibyte mebibytes", {LNT_UNIT_BYTES, 0x1p20, 1}},
    {"gib gibibyte gibibytes", {LNT_UNIT_BYTES, 0x1p30, 1}},
    {"tib tebibyte tebibytes", {LNT_UNIT_BYTES, 0x1p40, 1}},
};

/* Things that are counted. Before a unit of time they make a rate, as in "ops_sec". */
#define COUNTED                                                                                    \
    "op ops kops mops req reqs requests iter iters iterations it itr items tok toks tokens msg "   \
    "msgs "                                                                                        \
    "messages rows records events frames evals nodes samples queries tx txn txns calls elements "  \
    "elems pkts packets"
#define RATES "fps qps rps tps nps pps iops mips flops mflops gflops tflops kbps mbps gbps hz"
#define TIME_WORDS "time runtime latency duration elapsed"
#define STATISTICS "median mean avg average min max stddev stdev std p50 p90 p95 p99"
/* After a slash, these only say that the value is for one operation. */
#define OPERATIONS "op operation iter iteration"

/* Whether `word` is one of the words in `list`, which spaces separate and which is in lower case.
 * The word may be in any case. */
static bool is_one_of(const char *word, size_t length, const char *list)
{
    char first = g_ascii_tolower(*word);
    for (const char *at = list; length > 0 && (at = strchr(at, first)); at++) {
        if ((at == list || at[-1] == ' ') && g_ascii_strncasecmp(word, at, length) == 0 &&
            (at[length] == ' ' || !at[length]) && !memchr(at, ' ', length))
            return true;
    }
    return false;
}

static bool is_in(const char *word, const char *list)
{
    return is_one_of(word, strlen(word), list);
}

/* What follows the first word of a name, such as "compile_time" or "itemsPerSecond", that is in
 * `list`; or NULL. With `at_start`, only the name's first word counts. */
static const char *after_word(const char *name, const char *list, bool at_start)
{
    while (*name) {
        size_t length = 0;
        while (g_ascii_isalpha(name[length]) &&
               !(length > 0 && g_ascii_islower(name[length - 1]) && g_ascii_isupper(name[length])))
            length++;
        if (is_one_of(name, length, list))
            return name + length;
        if (at_start && length > 0)
            break;
        name += MAX(length, 1);
    }
    return NULL;
}

static bool has_word(const char *name, const char *list)
{
    return after_word(name, list, false);
}

/* Whether "per" comes just before one of the words in `list`. The order tells a rate, "op_per_s",
 * from a time, "s_per_op". */
static bool is_per(const char *name, const char *list)
{
    for (const char *rest = name; (rest = after_word(rest, "per", false));) {
        if (after_word(rest, list, true))
            return true;
    }
    return false;
}

static gpointer index_units(G_GNUC_UNUSED gpointer data)
{
    GHashTable *units = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        g_autofree char **names = g_strsplit(UNITS[i].names, " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(units, *name, (gpointer)&UNITS[i].unit);
    }
    return units;
}

/* A unit of time or size, or NULL. */
static const LntUnit *find_known(const char *text)
{
    static GOnce units = G_ONCE_INIT;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return g_hash_table_lookup(g_once(&units, index_units, NULL), lower);
}

static LntUnit parse_simple(const char *text)
{
    const LntUnit *known = find_known(text);
    return known ? *known : (LntUnit){text, 1, 1};
}

/* Whether a word counts things or bytes. */
static bool is_amount(const char *word)
{
    return is_in(word, COUNTED) || g_str_equal(parse_simple(word).base, LNT_UNIT_BYTES);
}

/* Go's benchmarks say what was measured before the unit: "user-ns", "peak-RSS-bytes". A word that
 * changes the quantity, as in "ops-per-sec" or "GB-sec", is no such prefix. */
static LntUnit parse_prefixed(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, "-", -1);
    guint count = g_strv_length(words);
    if (count < 2 || !g_ascii_isalpha(*text) || is_in(words[count - 1], "min h"))
        return parse_simple(text);
    const char *before = words[count - 2];
    const LntUnit *known = find_known(words[count - 1]);
    bool changes_quantity = is_in(before, "per k m g kilo mega giga milli micro nano") ||
                            (known && lnt_unit_is_time(known->base) && is_amount(before));
    return known && !changes_quantity ? *known : parse_simple(text);
}

LntUnit lnt_unit_parse(const char *text)
{
    if (!text || !*text)
        return (LntUnit){NULL, 1, 1};
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    LntUnit unit = parse_prefixed(g_strstrip(parts[0]));
    const char *per = parts[1] ? g_strstrip(parts[1]) : NULL;
    if (!per || is_in(per, OPERATIONS)) {
        unit.base = g_intern_string(unit.base);
        return unit;
    }
    LntUnit below = parse_simple(per);
    /* "MS/s" is millions of samples a second, and not milliseconds. */
    if (lnt_unit_is_time(below.base) && g_str_has_suffix(parts[0], "S"))
        unit = lnt_unit_is_time(unit.base) ? (LntUnit){parts[0], 1, 1} : unit;
    g_autofree char *base = g_strconcat(unit.base, "/", below.base, NULL);
    return (LntUnit){g_intern_string(base), unit.multiplier * below.divisor,
                     unit.divisor * below.multiplier};
}

char **lnt_name_words(const char *name)
{
    GPtrArray *words = g_ptr_array_new();
    while (*name) {
        size_t length = 0;
        while ((g_ascii_isalnum(name[length]) || (guchar)name[length] >= 0x80) &&
               !(length > 0 && g_ascii_islower(name[length - 1]) && g_ascii_isupper(name[length]) &&
                 !(name[length - 1] == 'i' && name[length] == 'B')))
            length++;
        if (length > 0 || *name == '/')
            g_ptr_array_add(words, length > 0 ? g_strndup(name, length) : g_strdup("per"));
        name += MAX(length, 1);
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static const char *rate_of(const char *counted, const char *time)
{
    g_autofree char *rate = g_strconcat(counted, "/", time, NULL);
    return g_intern_string(rate);
}

/* The unit of a name that ends with `above` per `below`: "ops_per_sec", "ns_per_call", "time/ms".
 */
static const char *unit_of_ratio(const char *above, const char *below)
{
    const LntUnit *known = find_known(below);
    if (!known || !lnt_unit_is_time(known->base))
        return !known && find_known(above) ? g_intern_string(above) : NULL;
    return is_in(above, TIME_WORDS " " STATISTICS) ? g_intern_string(below) : rate_of(above, below);
}

/* The unit of a name whose last two words are these. `before` is "" if it has only one. */
static const char *unit_of_ending(const char *name, const char *before, const char *last)
{
    const LntUnit *known = find_known(last);
    /* In "sleep_10_ms", the unit belongs to a parameter. */
    if (g_ascii_isdigit(*before) || is_in(last, "b byte h min second minute hour ps"))
        return NULL;
    if (!known)
        return is_in(last, RATES) ? g_intern_string(last) : NULL;
    if (is_in(last, "s sec") && is_amount(before) && !has_word(name, "per " TIME_WORDS))
        return rate_of(before, last);
    /* "Deploy US" and "Error(s)" have none. */
    bool is_plain_word = is_in(last, "s us") && *before && !strchr(name, '_') &&
                         !is_in(before, TIME_WORDS " " STATISTICS);
    return is_plain_word ? NULL : g_intern_string(last);
}

const char *lnt_name_unit(const char *name)
{
    g_auto(GStrv) words = lnt_name_words(name);
    guint count = g_strv_length(words);
    while (count > 1 && is_in(words[count - 1], STATISTICS) && !is_in(words[count - 2], "per"))
        count--;
    if (count > 2 && is_in(words[count - 2], "per")) {
        const char *unit = unit_of_ratio(words[count - 3], words[count - 1]);
        if (unit)
            return unit;
    }
    if (count > 1 && is_in(words[count - 1], OPERATIONS))
        count--;
    return count ? unit_of_ending(name, count > 1 ? words[count - 2] : "", words[count - 1]) : NULL;
}

LntUnit lnt_unit_of(const char *interned)
{
    enum { CACHE_SLOTS = 31 };
    static _Thread_local struct {
        const char *text;
        LntUnit unit;
    } cache[CACHE_SLOTS];
    size_t slot = GPOINTER_TO_SIZE(interned) % CACHE_SLOTS;
    if (!interned || cache[slot].text != interned) {
        cache[slot].text = interned;
        cache[slot].unit = lnt_unit_parse(interned);
    }
    return cache[slot].unit;
}

bool lnt_unit_is_scaled(const char *interned)
{
    LntUnit unit = interned ? lnt_unit_of(interned) : (LntUnit){NULL, 1, 1};
    return unit.multiplier != unit.divisor;
}

double lnt_unit_convert(const LntUnit *unit, double value)
{
    if (unit->multiplier == unit->divisor)
        return value;
    /* Scaling the digits as they were written rounds once, not twice. */
    LntDecimal decimal;
    double factor = unit->multiplier / unit->divisor;
    LntDecimal scale;
    double exact;
    if (lnt_decimal_from_double(value, &decimal) && lnt_decimal_from_double(factor, &scale) &&
        scale.digits == 1 &&
        lnt_decimal_to_double((LntDecimal){decimal.digits, decimal.exponent + scale.exponent},
                              &exact))
        return exact;
    return value * unit->multiplier / unit->divisor;
}

static bool is_rate(const char *metric)
{
    if (has_word(metric, "throughput bandwidth " RATES) ||
        is_per(metric, "ns us ms s sec second min minute hour"))
        return true;
    /* In "time/s", the slash only names the unit. */
    const char *slash = strrchr(metric, '/');
    return slash && is_in(slash + 1, "ns us ms s sec second") && !has_word(metric, TIME_WORDS);
}

const char *lnt_metric_unit(const char *metric)
{
    if (is_rate(metric) || has_word(metric, "ps ns us ms kb mb gb kib mib gib percent ratio"))
        return NULL;
    if (has_word(metric, "time seconds"))
        return g_intern_static_string(LNT_UNIT_SECONDS);
    if (has_word(metric, "size bytes maxrss"))
        return g_intern_static_string(LNT_UNIT_BYTES);
    return NULL;
}

LntBetter lnt_metric_better(const char *metric, const char *unit)
{
    if (g_strcmp0(unit, LNT_UNIT_SECONDS) == 0 || g_strcmp0(unit, LNT_UNIT_BYTES) == 0)
        return LNT_BETTER_LOWER;
    /* Seconds or bytes for each call, or seconds of each second that are lost. */
    if (unit && (g_str_has_prefix(unit, "s/") || (g_str_has_prefix(unit, "B/") && !is_rate(unit))))
        return LNT_BETTER_LOWER;
    /* A faster program allocates faster. */
    if (has_word(metric, "alloc allocs allocation allocations allocated") &&
        (is_rate(metric) || (unit && is_rate(unit))))
        return LNT_BETTER_NEITHER;
    if (has_word(metric, "miss misses error errors fault faults alloc allocs allocations"))
        return LNT_BETTER_LOWER;
    if (has_word(metric, "instructions insn insns") && is_per(metric, "cycle clock"))
        return LNT_BETTER_HIGHER;
    const char *named = unit ? NULL : lnt_name_unit(metric);
    if (is_rate(metric) || (unit && is_rate(unit)) || (named && is_rate(named)) ||
        has_word(metric, "score speedup ipc quality accuracy"))
        return LNT_BETTER_HIGHER;
    if (named ||
        has_word(metric, "time seconds latency duration elapsed clock size bytes mem memory rss "
                         "maxrss cycles instructions branches switches migrations"))
        return LNT_BETTER_LOWER;
    return LNT_BETTER_UNKNOWN;
}

bool lnt_metric_follows_hash(const char *metric)
{
    return !has_word(metric, "compile compilation link linking build");
}

const char *lnt_better_name(LntBetter better)
{
    static const char *const names[] = {NULL, "lower", "higher", "neither"};
    return names[better];
}

bool lnt_metric_is_size(const char *metric)
{
    return strcasestr(metric, "size") && !strcasestr(metric, "resident") &&
           !strcasestr(metric, "heap") && !strcasestr(metric, "mem") && !strcasestr(metric, "rss");
}

bool lnt_metric_is_instructions(const char *metric)
{
    return strcasestr(metric, "instructions") && !strcasestr(metric, "branch") &&
           !strcasestr(metric, "per");
}

bool lnt_unit_is_time(const char *unit)
{
    return g_strcmp0(unit, LNT_UNIT_SECONDS) == 0;
}

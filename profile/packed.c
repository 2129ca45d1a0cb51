/* The form in which a profile is stored: a line with the version, then a little-endian GVariant,
 * compressed with bzip2. Stores keep these for years, so a new layout gets a new version,
 * and the reader of each old one stays. */
#include <bzlib.h>

#include "profile/formats.h"
#include "profile/noise.h"
#include "profile/packed_stacks.h"

#define VERSION_1 LNT_PACKED_MAGIC "1\n"
#define VERSION_2 LNT_PACKED_MAGIC "2\n"
#define VERSION_3 LNT_PACKED_MAGIC "3\n"

#define TALLY "ddd"           /* count, variance, samples */
#define EVENT "(ay" TALLY ")" /* name, total */
#define INSTRUCTION "(tay)"   /* address, text */
#define HIT "(tu" TALLY ")"   /* offset, event */
/* symbol, the binary's path and build id, tallies by event, code, hits */
#define FUNCTION "(ayayaya(" TALLY ")a" INSTRUCTION "a" HIT ")"
#define COUNTS "(a" EVENT "a" FUNCTION ")" /* which is all of version 1 */
/* counts, the noise of each total and then of each function's tallies, stacks */
#define PROFILE(stacks) "(" COUNTS "ad" stacks ")"

/* The limit is a hundred times the size of the profile of a large compiler. */
enum { MAX_MEBIBYTES = 256, STEP_BYTES = 1 << 16 };

GBytes *lnt_bzip2_unpack(const void *data, size_t size, GError **error)
{
    bz_stream stream = {.next_in = (char *)data, .avail_in = (unsigned)MIN(size, G_MAXUINT)};
    g_autoptr(GByteArray) out = g_byte_array_new();
    int status = BZ2_bzDecompressInit(&stream, 0, 0);
    while (status == BZ_OK && stream.avail_out == 0 && out->len <= MAX_MEBIBYTES << 20) {
        g_byte_array_set_size(out, out->len + STEP_BYTES);
        stream.next_out = (char *)out->data + out->len - STEP_BYTES;
        stream.avail_out = STEP_BYTES;
        status = BZ2_bzDecompress(&stream);
    }
    g_byte_array_set_size(out, out->len - stream.avail_out);
    BZ2_bzDecompressEnd(&stream);
    if (out->len > MAX_MEBIBYTES << 20)
        return lnt_fail_null(error, "it unpacks to more than %d MiB", MAX_MEBIBYTES);
    if (status != BZ_STREAM_END)
        return lnt_fail_null(error, "its compressed data is damaged or cut short");
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}

GBytes *lnt_bzip2_pack(const void *data, size_t size)
{
    enum { BLOCK_BYTES = 100000, LARGEST_BLOCK = 9 };
    int block = (int)MIN(size / BLOCK_BYTES + 1, LARGEST_BLOCK);
    unsigned room = (unsigned)(size + size / 100 + 600); /* the bound in bzip2's manual */
    char *packed = g_malloc(room);
    int status = BZ2_bzBuffToBuffCompress(packed, &room, (char *)data, (unsigned)size, block, 0, 0);
    g_assert(status == BZ_OK);
    return g_bytes_new_take(packed, room);
}

/* Takes over `value`. Swapping twice changes nothing, so this serves both directions. */
static GVariant *little_endian(GVariant *value)
{
    g_autoptr(GVariant) own = g_variant_ref_sink(value);
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_steal_pointer(&own) : g_variant_byteswap(own);
}

static GVariant *pack_function(const LntFunction *function)
{
    GVariantBuilder tallies, code, hits;
    g_variant_builder_init(&tallies, G_VARIANT_TYPE("a(" TALLY ")"));
    g_variant_builder_init(&code, G_VARIANT_TYPE("a" INSTRUCTION));
    g_variant_builder_init(&hits, G_VARIANT_TYPE("a" HIT));
    for (guint event = 0; event < function->tallies->len; event++) {
        LntTally tally = lnt_function_tally(function, event);
        g_variant_builder_add(&tallies, "(" TALLY ")", tally.count, tally.variance, tally.samples);
    }
    LNT_FOR_EACH (const LntInstruction, instruction, function->code)
        g_variant_builder_add(&code, "(t^ay)", instruction->address, instruction->text);
    for (guint i = 0; function->code->len && i < function->hits->len; i++) {
        const LntHit *hit = &g_array_index(function->hits, LntHit, i);
        g_variant_builder_add(&hits, HIT, hit->offset, hit->event, hit->tally.count,
                              hit->tally.variance, hit->tally.samples);
    }
    const LntDso *dso = function->dso;
    return g_variant_new("(^ay^ay^aya(" TALLY ")a" INSTRUCTION "a" HIT ")", function->symbol,
                         dso->path, dso->build_id ? dso->build_id : "", &tallies, &code, &hits);
}

static GVariant *pack_counts(const LntProfile *profile)
{
    GVariantBuilder events, functions;
    g_variant_builder_init(&events, G_VARIANT_TYPE("a" EVENT));
    g_variant_builder_init(&functions, G_VARIANT_TYPE("a" FUNCTION));
    LNT_FOR_EACH (const LntEvent, event, profile->events)
        g_variant_builder_add(&events, "(^ay" TALLY ")", event->name, event->total.count,
                              event->total.variance, event->total.samples);
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions)
        g_variant_builder_add_value(&functions, pack_function(function));
    return g_variant_new(COUNTS, &events, &functions);
}

/* The LntTally whose noise is stored, in that order. */
static GPtrArray *list_tallies(LntProfile *profile)
{
    GPtrArray *tallies = g_ptr_array_new();
    LNT_FOR_EACH (LntEvent, event, profile->events)
        g_ptr_array_add(tallies, &event->total);
    LNT_FOR_EACH_POINTER (LntFunction, function, profile->functions) {
        LNT_FOR_EACH (LntTally, tally, function->tallies)
            g_ptr_array_add(tallies, tally);
    }
    return tallies;
}

static GVariant *pack_noise(LntProfile *profile)
{
    GVariantBuilder noise;
    g_variant_builder_init(&noise, G_VARIANT_TYPE("ad"));
    g_autoptr(GPtrArray) tallies = list_tallies(profile);
    LNT_FOR_EACH_POINTER (const LntTally, tally, tallies)
        g_variant_builder_add(&noise, "d", tally->noise);
    return g_variant_builder_end(&noise);
}

GBytes *lnt_profile_pack(LntProfile *profile)
{
    GVariant *parts[] = {pack_counts(profile), pack_noise(profile), lnt_stacks_pack(profile)};
    g_autoptr(GVariant) all = little_endian(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    g_autoptr(GBytes) body = lnt_bzip2_pack(g_variant_get_data(all), g_variant_get_size(all));

    GString *file = g_string_new(VERSION_3);
    g_string_append_len(file, g_bytes_get_data(body, NULL), (gssize)g_bytes_get_size(body));
    return g_string_free_to_bytes(file);
}

static bool unpack_tallies(const LntProfile *profile, LntFunction *function, GVariantIter *tallies,
                           GVariantIter *hits)
{
    LntHit hit = {0};
    LntTally *tally = &hit.tally;
    for (guint event = 0; g_variant_iter_next(tallies, "(" TALLY ")", &tally->count,
                                              &tally->variance, &tally->samples);
         event++) {
        if (event >= profile->events->len || !lnt_tally_is_valid(*tally))
            return false;
        lnt_function_add_tally(function, event, *tally);
    }
    while (g_variant_iter_next(hits, HIT, &hit.offset, &hit.event, &tally->count, &tally->variance,
                               &tally->samples)) {
        if (hit.event >= profile->events->len || !lnt_tally_is_valid(*tally))
            return false;
        g_array_append_val(function->hits, hit);
    }
    return true;
}

static bool unpack_function(LntProfile *profile, GVariant *packed)
{
    const char *symbol = NULL, *path = NULL, *build_id = NULL, *text = NULL;
    g_autoptr(GVariantIter) tallies = NULL;
    g_autoptr(GVariantIter) code = NULL;
    g_autoptr(GVariantIter) hits = NULL;
    g_variant_get(packed, "(^&ay^&ay^&aya(" TALLY ")a" INSTRUCTION "a" HIT ")", &symbol, &path,
                  &build_id, &tallies, &code, &hits);
    LntFunction *function = lnt_profile_add_function(profile, symbol, path);
    if (*build_id && !function->dso->build_id)
        function->dso->build_id = g_strdup(build_id);
    for (guint64 address = 0, last = 0; g_variant_iter_next(code, "(t^&ay)", &address, &text);) {
        if (address < last)
            return false;
        lnt_function_add_instruction(function, address, text);
        last = address;
    }
    return unpack_tallies(profile, function, tallies, hits);
}

static bool unpack_counts(LntProfile *profile, GVariant *all)
{
    g_autoptr(GVariantIter) events = NULL;
    g_autoptr(GVariantIter) functions = NULL;
    g_variant_get(all, COUNTS, &events, &functions);
    const char *name = NULL;
    LntTally total = {0};
    while (g_variant_iter_next(events, "(^&ay" TALLY ")", &name, &total.count, &total.variance,
                               &total.samples)) {
        if (!lnt_profile_add_event(profile, name, total, NULL))
            return false;
    }
    for (;;) {
        g_autoptr(GVariant) function = g_variant_iter_next_value(functions);
        if (!function || !unpack_function(profile, function))
            return !function;
    }
}

static bool unpack_noise(LntProfile *profile, GVariantIter *noise)
{
    g_autoptr(GPtrArray) tallies = list_tallies(profile);
    LNT_FOR_EACH_POINTER (LntTally, tally, tallies) {
        if (!g_variant_iter_next(noise, "d", &tally->noise) || !lnt_tally_is_valid(*tally))
            return false;
    }
    lnt_profile_share_noise(profile);
    return true;
}

static bool unpack_all(LntProfile *profile, GVariant *all)
{
    g_autoptr(GVariant) counts = NULL;
    g_autoptr(GVariantIter) noise = NULL;
    g_autoptr(GVariant) stacks = NULL;
    g_variant_get(all, "(*ad*)", &counts, &noise, &stacks);
    return unpack_counts(profile, counts) && lnt_stacks_unpack(profile, stacks) &&
           unpack_noise(profile, noise);
}

typedef struct {
    const char *first_line, *type;
    bool (*unpack)(LntProfile *profile, GVariant *all);
} Version;

static const Version *find_version(const char *data, gsize size)
{
    static const Version versions[] = {{VERSION_1, COUNTS, unpack_counts},
                                       {VERSION_2, PROFILE(LNT_PACKED_STACKS_2), unpack_all},
                                       {VERSION_3, PROFILE(LNT_PACKED_STACKS), unpack_all}};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        gsize length = strlen(versions[i].first_line);
        if (size >= length && memcmp(data, versions[i].first_line, length) == 0)
            return &versions[i];
    }
    return NULL;
}

bool lnt_packed_read(GBytes *bytes, LntProfile *profile, GError **error)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    const Version *version = find_version(data, size);
    if (!version)
        return lnt_fail(error, "a newer release of lnt-analyze wrote it" LNT_HINT "upgrade");
    gsize start = strlen(version->first_line);
    g_autoptr(GBytes) body = lnt_bzip2_unpack(data + start, size - start, error);
    if (!body)
        return false;
    g_autoptr(GVariant) all =
        little_endian(g_variant_new_from_bytes(G_VARIANT_TYPE(version->type), body, FALSE));
    return (g_variant_is_normal_form(all) && version->unpack(profile, all)) ||
           lnt_fail(error, "this stored profile is damaged");
}

/* The form in which a profile is stored: a line with the version, then a little-endian GVariant,
 * compressed with bzip2. Stores keep these for years, so a new layout gets a new version,
 * and the reader of each old one stays. */
#include <bzlib.h>

#include "profile/formats.h"

#define FIRST_LINE LNT_PACKED_MAGIC "1\n"

#define TALLY "ddd"           /* count, variance, samples */
#define EVENT "(ay" TALLY ")" /* name, total */
#define INSTRUCTION "(tay)"   /* address, text */
#define HIT "(tu" TALLY ")"   /* offset, event */
/* symbol, the binary's path and build id, tallies by event, code, hits */
#define FUNCTION "(ayayaya(" TALLY ")a" INSTRUCTION "a" HIT ")"
#define PROFILE "(a" EVENT "a" FUNCTION ")"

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

GBytes *lnt_profile_pack(const LntProfile *profile)
{
    GVariantBuilder events, functions;
    g_variant_builder_init(&events, G_VARIANT_TYPE("a" EVENT));
    g_variant_builder_init(&functions, G_VARIANT_TYPE("a" FUNCTION));
    LNT_FOR_EACH (const LntEvent, event, profile->events)
        g_variant_builder_add(&events, "(^ay" TALLY ")", event->name, event->total.count,
                              event->total.variance, event->total.samples);
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions)
        g_variant_builder_add_value(&functions, pack_function(function));
    g_autoptr(GVariant) all = little_endian(g_variant_new(PROFILE, &events, &functions));
    g_autoptr(GBytes) body = lnt_bzip2_pack(g_variant_get_data(all), g_variant_get_size(all));

    GString *file = g_string_new(FIRST_LINE);
    g_string_append_len(file, g_bytes_get_data(body, NULL), (gssize)g_bytes_get_size(body));
    return g_string_free_to_bytes(file);
}

static bool unpack_counts(const LntProfile *profile, LntFunction *function, GVariantIter *tallies,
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
    return unpack_counts(profile, function, tallies, hits);
}

static bool unpack(LntProfile *profile, GVariant *all)
{
    if (!g_variant_is_normal_form(all))
        return false;
    g_autoptr(GVariantIter) events = NULL;
    g_autoptr(GVariantIter) functions = NULL;
    g_variant_get(all, PROFILE, &events, &functions);
    const char *name = NULL;
    LntTally total;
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

bool lnt_packed_read(GBytes *bytes, LntProfile *profile, GError **error)
{
    gsize size = 0, start = strlen(FIRST_LINE);
    const char *data = g_bytes_get_data(bytes, &size);
    if (size < start || memcmp(data, FIRST_LINE, start) != 0)
        return lnt_fail(error, "a newer release of lnt-analyze wrote it" LNT_HINT "upgrade");
    g_autoptr(GBytes) body = lnt_bzip2_unpack(data + start, size - start, error);
    if (!body)
        return false;
    g_autoptr(GVariant) all =
        little_endian(g_variant_new_from_bytes(G_VARIANT_TYPE(PROFILE), body, FALSE));
    return unpack(profile, all) || lnt_fail(error, "this stored profile is damaged");
}

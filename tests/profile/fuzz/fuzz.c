/* Feeds the reader of profiles that PARSER names, then compares and writes out what it read.
 *
 * A fuzzer cannot get past bzip2's checksum, so an input that does not start as a real file does
 * is taken to be the uncompressed content of one. */
#include <stdint.h>
#include <string.h>

#include "profile/formats.h"
#include "profile/profile.h"
#include "report/profile/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void append_bytes(GString *out, GBytes *bytes)
{
    g_string_append_len(out, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static void append_number(GString *out, size_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

/* The input is the eight sections, each ended by a bar. */
static GBytes *build_lntprof(const uint8_t *data, size_t size)
{
    enum { SECTIONS = 8, FIRST_COMPRESSED = 3, POOL = 6 };
    GString *file = g_string_new("\x02");
    g_autoptr(GString) body = g_string_new(NULL);
    for (size_t i = 0, at = 0; i < SECTIONS; i++) {
        const uint8_t *bar = memchr(data + at, '|', size - at);
        size_t length = bar ? (size_t)(bar - data) - at : size - at;
        g_autoptr(GBytes) section = i >= FIRST_COMPRESSED && i <= POOL
                                        ? lnt_bzip2_pack(data + at, length)
                                        : g_bytes_new(data + at, length);
        append_number(file, body->len);
        append_number(file, g_bytes_get_size(section));
        g_string_append(file, i == POOL ? "\n" : "");
        append_bytes(body, section);
        at += length + (bar != NULL);
    }
    return g_string_free_to_bytes(g_string_append_len(file, body->str, (gssize)body->len));
}

static GBytes *build_stored(const uint8_t *data, size_t size)
{
    GString *file = g_string_new(LNT_PACKED_MAGIC "3\n");
    g_autoptr(GBytes) body = lnt_bzip2_pack(data, size);
    append_bytes(file, body);
    return g_string_free_to_bytes(file);
}

static LntProfile *read_profile(const uint8_t *data, size_t size, GError **error)
{
    if (strcmp(PARSER, "perf-script") == 0) {
        g_autoptr(LntProfile) profile = lnt_profile_new("input");
        g_autoptr(LntPerfText) reader = lnt_perf_text_new(profile);
        bool ok = lnt_perf_text_feed(reader, (const char *)data, size, error) &&
                  lnt_perf_text_finish(reader, error);
        return ok ? g_steal_pointer(&profile) : NULL;
    }
    if (strcmp(PARSER, "callgrind") == 0) {
        g_autoptr(LntProfile) profile = lnt_profile_new("input");
        g_autoptr(GBytes) text = g_bytes_new_static(data, size);
        return lnt_callgrind_read(text, profile, error) ? g_steal_pointer(&profile) : NULL;
    }
    bool is_lntprof = strcmp(PARSER, "lntprof") == 0;
    bool is_real = size > 0 && data[0] == (is_lntprof ? '\x02' : LNT_PACKED_MAGIC[0]);
    g_autoptr(GBytes) bytes = is_real      ? g_bytes_new(data, size)
                              : is_lntprof ? build_lntprof(data, size)
                                           : build_stored(data, size);
    return lnt_profile_from_bytes(bytes, "input", error);
}

static void compare(LntProfile *profile, LntProfile *copy)
{
    g_autoptr(LntDiff) diff = lnt_diff_new_with_code(
        profile, copy, (LntDiffRequest){.scale = LNT_ABSOLUTE, .n_details = 3}, NULL);
    if (!diff)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    LntOutput out = {.text = text};
    LntDiffOptions view = {.scale = LNT_RELATIVE, .instructions = true};
    lnt_diff_write_text(diff, &view, &out);
    lnt_diff_write_json(diff, &view, &out);
    lnt_diff_write_html(diff, &view, &out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    g_autoptr(GError) error = NULL;
    g_autoptr(LntProfile) profile = read_profile(data, size, &error);
    g_assert((profile == NULL) == (error != NULL));
    if (!profile)
        return 0;
    g_autoptr(LntProfile) copy = read_profile(data, size, NULL);
    if (copy->functions->len > 1) /* so that the sides differ */
        ((LntFunction *)copy->functions->pdata[0])->symbol[0] = '\0';
    compare(profile, copy);
    return 0;
}

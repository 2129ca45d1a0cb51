#include "ingest/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The first piece is the head, which must reach past a build log that precedes the results. */
enum { PIECE_BYTES = LNT_MIB };

static bool check_file(LntInput *input)
{
    int code = Z_OK;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return lnt_input_fail(input, "%s", g_strerror(errno));
    if (code != Z_OK)
        return lnt_input_fail(input, "the gzip data is %s" LNT_HINT "copy or write the file again",
                              code == Z_BUF_ERROR ? "cut off" : "damaged");
    gint64 packed =
        input->n_unpacked > LNT_PACKING_CHECKED_FROM_MIB * LNT_MIB ? gzoffset(input->file) : -1;
    if (packed > 0 && input->n_unpacked / packed > LNT_MAX_PACKING_RATIO)
        return lnt_input_fail(input,
                              "it unpacks to more than the limit of %d times its size" LNT_HINT
                              "if it does hold results, unpack it first",
                              LNT_MAX_PACKING_RATIO);
    return true;
}

static void append_piece(LntInput *input)
{
    gsize start = input->bytes->len;
    g_string_set_size(input->bytes, start + PIECE_BYTES);
    int count = gzread(input->file, input->bytes->str + start, PIECE_BYTES);
    g_string_truncate(input->bytes, start + (gsize)MAX(count, 0));
    input->n_unpacked += count;
    if (!check_file(input))
        return;
    if (!gzdirect(input->file))
        g_clear_pointer(&input->plain_path, g_free);
    if (count < PIECE_BYTES)
        gzclose(g_steal_pointer(&input->file));
}

static void drop_byte_order_mark(GString *bytes)
{
    if (strncmp(bytes->str, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        g_string_erase(bytes, 0, (gssize)strlen(BYTE_ORDER_MARK));
}

LntInput *lnt_input_open(const char *path)
{
    LntInput *input = g_new(LntInput, 1);
    *input = (LntInput){.bytes = g_string_new(NULL)};
    bool is_stdin = strcmp(path, "-") == 0;
    int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        lnt_input_fail(input, "%s", g_strerror(errno));
        return input;
    }
    input->file = gzdopen(descriptor, "rb");
    input->plain_path = S_ISREG(status.st_mode) && !is_stdin ? g_strdup(path) : NULL;
    append_piece(input);
    drop_byte_order_mark(input->bytes);
    return input;
}

LntInput *lnt_input_from_bytes(GBytes *bytes)
{
    LntInput *input = g_new0(LntInput, 1);
    input->bytes = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    drop_byte_order_mark(input->bytes);
    return input;
}

LntInput *lnt_input_new_empty(LntIngestCall *call, const char *name)
{
    LntInput *input = g_new(LntInput, 1);
    *input = (LntInput){.bytes = g_string_new(NULL), .call = call, .path = name, .label = name};
    return input;
}

void lnt_input_free(LntInput *input)
{
    if (!input)
        return;
    if (input->file)
        gzclose(input->file);
    g_string_free(input->bytes, TRUE);
    g_free(input->plain_path);
    g_free(input->explanation);
    g_clear_error(&input->error);
    g_free(input);
}

void lnt_input_advance(LntInput *input)
{
    g_string_truncate(input->bytes, 0);
    if (input->file && !input->error)
        append_piece(input);
}

const GString *lnt_input_whole(LntInput *input, int limit_mib)
{
    gsize limit = (gsize)limit_mib * LNT_MIB;
    struct stat status;
    bool too_large = input->file && input->plain_path && stat(input->plain_path, &status) == 0 &&
                     (gsize)status.st_size > limit;
    while (!too_large && input->file && !input->error && input->bytes->len <= limit)
        append_piece(input);
    if (too_large || input->bytes->len > limit)
        lnt_input_fail(input, "it is larger than the limit of %d MiB for this format", limit_mib);
    return input->error ? NULL : input->bytes;
}

const GString *lnt_input_text(LntInput *input, int limit_mib)
{
    const GString *text = lnt_input_whole(input, limit_mib);
    if (text && strlen(text->str) < text->len)
        lnt_input_fail(input, "byte %zu is a NUL, so the file is damaged or is not UTF-8 text",
                       strlen(text->str) + 1);
    return input->error ? NULL : text;
}

void lnt_input_note(const LntInput *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (input->call->options->note)
        input->call->options->note(input->path, message);
}

#include <bzlib.h>

#include "profile/formats.h"

/* A hundred times the profile of a large compiler. */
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
    unsigned room = (unsigned)(size + size / 100 + 600); /* the manual's bound */
    char *packed = g_malloc(room);
    int status = BZ2_bzBuffToBuffCompress(packed, &room, (char *)data, (unsigned)size, block, 0, 0);
    g_assert(status == BZ_OK);
    return g_bytes_new_take(packed, room);
}

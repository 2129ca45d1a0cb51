/* Binary property lists. libplist reads them, but has no limit on nesting, and copies an object
 * for every reference to it. So their shape is measured first. */
#include <plist/plist.h>
#include <stdlib.h>

#include "ingest/bounds.h"
#include "ingest/tree.h"

#define DAMAGED "the binary plist is damaged or cut off"

/* The file ends with a trailer, which has these fields. */
enum { OFFSET_SIZE = 6, REFERENCE_SIZE = 7, TOP_OBJECT = 16, OFFSETS = 24, TRAILER_BYTES = 32 };

/* An object's first byte holds its type and its count, or LONG_COUNT if an integer follows. */
enum { DATA = 0x4, UID = 0x8, ARRAY = 0xA, DICTIONARY = 0xD, LONG_COUNT = 0xF };

typedef struct {
    const guint8 *bytes;
    size_t length;
    guint64 offsets, offset_size, reference_size;
    size_t n_objects, n_values;
    guint64 text_bytes;
    bool is_damaged;
} Shape;

static guint64 read_integer(Shape *shape, guint64 start, guint64 size)
{
    shape->is_damaged |= size == 0 || size > sizeof(guint64) || start > shape->length - size;
    guint64 number = 0;
    for (guint64 i = 0; i < size && !shape->is_damaged; i++)
        number = number << 8 | shape->bytes[start + i];
    return number;
}

static bool measure(Shape *shape, guint64 object, guint depth, GError **error)
{
    guint64 at =
        read_integer(shape, shape->offsets + object * shape->offset_size, shape->offset_size);
    guint64 marker = read_integer(shape, at++, 1), type = marker >> 4, count = marker & 0xF;
    bool is_text = type >= DATA && type < UID, is_container = type >= ARRAY;
    if ((is_text || is_container) && count == LONG_COUNT) {
        guint64 size = 1U << (read_integer(shape, at++, 1) & 0xF);
        count = read_integer(shape, at, size);
        at += size;
    }
    if (shape->is_damaged || ((is_text || is_container) && count > shape->length))
        return lnt_fail(error, DAMAGED);
    shape->text_bytes += is_text ? count : 0;
    if (shape->text_bytes > (guint64)LNT_MAX_DOCUMENT_MIB * LNT_MIB)
        return lnt_fail(error, "it unpacks to more than the limit of %d MiB", LNT_MAX_DOCUMENT_MIB);
    shape->n_objects += is_container;
    if (!lnt_tree_check_size(depth + is_container, shape->n_objects, ++shape->n_values, error))
        return false;
    guint64 references = !is_container ? 0 : type == DICTIONARY ? 2 * count : count;
    for (guint64 i = 0; i < references; i++, at += shape->reference_size) {
        if (!measure(shape, read_integer(shape, at, shape->reference_size), depth + 1, error))
            return false;
    }
    return true;
}

static bool check_shape(const char *bytes, size_t length, GError **error)
{
    if (length < TRAILER_BYTES)
        return lnt_fail(error, DAMAGED);
    size_t trailer = length - TRAILER_BYTES;
    Shape shape = {.bytes = (const guint8 *)bytes, .length = length};
    shape.offsets = read_integer(&shape, trailer + OFFSETS, sizeof(guint64));
    shape.offset_size = read_integer(&shape, trailer + OFFSET_SIZE, 1);
    shape.reference_size = read_integer(&shape, trailer + REFERENCE_SIZE, 1);
    return measure(&shape, read_integer(&shape, trailer + TOP_OBJECT, sizeof(guint64)), 0, error);
}

json_object *lnt_bplist_parse(const char *bytes, size_t length, GError **error)
{
    if (!check_shape(bytes, length, error))
        return NULL;
    /* These return a status only from libplist 2.3 on. Every version leaves NULL if it fails. */
    plist_t root = NULL;
    char *xml = NULL;
    uint32_t xml_length = 0;
    plist_from_bin(bytes, (uint32_t)length, &root);
    if (root)
        plist_to_xml(root, &xml, &xml_length);
    plist_free(root);
    if (!xml)
        return lnt_fail_null(error, DAMAGED);
    json_object *tree = lnt_plist_parse(xml, xml_length, error);
    free(xml);
    return tree;
}

/* Apple's property lists, XML or binary, in which LNT's first reports were written. */
#include <plist/plist.h>
#include <stdlib.h>
#include <string.h>

#include "ingest/parse.h"
#include "ingest/parsers/builder.h"
#include "ingest/parsers/parsers.h"

/* XML plists go through GMarkup rather than libplist, for line numbers and the limit on nesting. */
typedef struct {
    LntTreeBuilder builder;
    GString *text; /* the content of the latest element */
    bool in_scalar;
} Plist;

static bool is_container(const char *element)
{
    return strcmp(element, "dict") == 0 || strcmp(element, "array") == 0;
}

static void begin_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          G_GNUC_UNUSED const char **names, G_GNUC_UNUSED const char **values,
                          gpointer data, GError **error)
{
    Plist *plist = data;
    bool is_root = strcmp(element, "plist") == 0;
    g_string_truncate(plist->text, 0);
    if (plist->in_scalar || (is_root && g_markup_parse_context_get_element_stack(context)->next))
        (void)lnt_fail(error, "<%s> is out of place", element);
    else if (is_container(element))
        lnt_tree_builder_open(&plist->builder, *element == 'd' ? LNT_TREE_OBJECT : LNT_TREE_LIST,
                              error);
    else if (lnt_word_find(element, "key string real integer true false date data"))
        plist->in_scalar = true;
    else if (!is_root)
        (void)lnt_fail(error, "<%s> is no part of a plist", element);
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                        gpointer data, GError **error)
{
    Plist *plist = data;
    char *text = plist->text->str;
    if (is_container(element)) {
        lnt_tree_builder_close(&plist->builder);
    } else if (strcmp(element, "key") == 0) {
        lnt_tree_builder_key(&plist->builder, text, strlen(text));
    } else if (plist->in_scalar) {
        /* Numbers are kept as strings, which lnt_tree_number reads. */
        const char *value = lnt_word_find(element, "true false") ? element
                            : strcmp(element, "string") == 0     ? text
                                                                 : g_strstrip(text);
        lnt_tree_builder_add(&plist->builder, lnt_tree_new_string(plist->builder.pool, value),
                             error);
    }
    plist->in_scalar = false;
}

static void add_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                     gpointer data, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((Plist *)data)->text, text, (gssize)length);
}

static const LntTree *parse_xml_plist(LntTreePool *pool, const char *bytes, size_t length,
                                      GError **error)
{
    static const GMarkupParser parser = {
        .start_element = begin_element, .end_element = end_element, .text = add_text};
    g_autoptr(GString) text = g_string_new(NULL);
    Plist plist = {.builder.pool = pool, .text = text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(
        &parser, G_MARKUP_TREAT_CDATA_AS_TEXT | G_MARKUP_PREFIX_ERROR_POSITION, &plist, NULL);
    bool ok = g_markup_parse_context_parse(context, bytes, (gssize)length, error) &&
              g_markup_parse_context_end_parse(context, error) &&
              (plist.builder.root || lnt_fail(error, "the plist is empty"));
    lnt_tree_builder_clear(&plist.builder);
    return ok ? plist.builder.root : NULL;
}

/* libplist reads binary plists, but it has no limit on nesting, and it copies an object for every
 * reference to it. So we walk the file first, and check what it would grow to against the limits.
 */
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
} BinaryPlist;

static guint64 read_integer(BinaryPlist *plist, guint64 start, guint64 size)
{
    plist->is_damaged |= size == 0 || size > sizeof(guint64) || start > plist->length - size;
    guint64 number = 0;
    for (guint64 i = 0; i < size && !plist->is_damaged; i++)
        number = number << 8 | plist->bytes[start + i];
    return number;
}

static bool check_object(BinaryPlist *plist, guint64 object, guint depth, GError **error)
{
    guint64 at =
        read_integer(plist, plist->offsets + object * plist->offset_size, plist->offset_size);
    guint64 marker = read_integer(plist, at++, 1), type = marker >> 4, count = marker & 0xF;
    bool is_text = type >= DATA && type < UID, is_container = type >= ARRAY;
    if ((is_text || is_container) && count == LONG_COUNT) {
        guint64 size = 1U << (read_integer(plist, at++, 1) & 0xF);
        count = read_integer(plist, at, size);
        at += size;
    }
    if (plist->is_damaged || ((is_text || is_container) && count > plist->length))
        return lnt_fail(error, DAMAGED);
    plist->text_bytes += is_text ? count : 0;
    if (plist->text_bytes > (guint64)LNT_MAX_DOCUMENT_MIB * LNT_MIB)
        return lnt_fail(error, "it unpacks to more than the limit of %d MiB", LNT_MAX_DOCUMENT_MIB);
    plist->n_objects += is_container;
    if (!lnt_tree_check_size(depth + is_container, plist->n_objects, ++plist->n_values, error))
        return false;
    guint64 references = !is_container ? 0 : type == DICTIONARY ? 2 * count : count;
    for (guint64 i = 0; i < references; i++, at += plist->reference_size) {
        if (!check_object(plist, read_integer(plist, at, plist->reference_size), depth + 1, error))
            return false;
    }
    return true;
}

static bool check_binary_plist(const char *bytes, size_t length, GError **error)
{
    if (length < TRAILER_BYTES)
        return lnt_fail(error, DAMAGED);
    size_t trailer = length - TRAILER_BYTES;
    BinaryPlist plist = {.bytes = (const guint8 *)bytes, .length = length};
    plist.offsets = read_integer(&plist, trailer + OFFSETS, sizeof(guint64));
    plist.offset_size = read_integer(&plist, trailer + OFFSET_SIZE, 1);
    plist.reference_size = read_integer(&plist, trailer + REFERENCE_SIZE, 1);
    return check_object(&plist, read_integer(&plist, trailer + TOP_OBJECT, sizeof(guint64)), 0,
                        error);
}

static const LntTree *parse_binary_plist(LntTreePool *pool, const char *bytes, size_t length,
                                         GError **error)
{
    if (!check_binary_plist(bytes, length, error))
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
    const LntTree *tree = parse_xml_plist(pool, xml, xml_length, error);
    free(xml);
    return tree;
}

const LntTree *lnt_plist_parse(LntTreePool *pool, const char *bytes, size_t length, GError **error)
{
    return g_str_has_prefix(bytes, LNT_BINARY_PLIST)
               ? parse_binary_plist(pool, bytes, length, error)
               : parse_xml_plist(pool, bytes, length, error);
}

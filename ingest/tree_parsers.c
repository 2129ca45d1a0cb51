/* Parses JSON, YAML and Apple's property lists into one kind of tree, within the limits on input.
 * LNT's schemas are YAML, and its first reports were property lists, either XML or binary. */
#include <plist/plist.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "ingest/parse.h"
#include "ingest/tree.h"

bool lnt_tree_check_size(guint depth, size_t n_objects, size_t n_values, GError **error)
{
    if (depth > LNT_MAX_NESTING)
        return lnt_fail(error, "it is nested deeper than the limit of %d levels", LNT_MAX_NESTING);
    return lnt_limit_check(n_objects, LNT_MAX_OBJECTS, "objects and lists", error) &&
           lnt_limit_check(n_values, LNT_MAX_VALUES, "values", error);
}

static size_t count_byte(const char *text, size_t length, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == byte;
    return count;
}

json_object *lnt_json_parse(const char *text, size_t length, const char **rest, GError **error)
{
    if (length > LNT_MAX_OBJECTS &&
        !lnt_tree_check_size(0, count_byte(text, length, '{') + count_byte(text, length, '['),
                             count_byte(text, length, ','), error))
        return NULL;
    json_tokener *tokener = json_tokener_new_ex(LNT_MAX_NESTING + 1);
    json_object *tree = json_tokener_parse_ex(tokener, text, (int)length);
    enum json_tokener_error code = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    *rest = text + end;
    if (tree)
        return tree;
    size_t line = count_byte(text, end, '\n') + 1;
    if (code == json_tokener_continue)
        return lnt_fail_null(
            error, "line %zu: the JSON is cut off" LNT_HINT "copy or write the file again", line);
    if (code == json_tokener_error_depth)
        return lnt_fail_null(error,
                             "line %zu: the JSON is nested deeper than the limit of %d levels",
                             line, LNT_MAX_NESTING);
    return lnt_fail_null(error, "line %zu: not valid JSON: %s", line,
                         json_tokener_error_desc(code));
}

/* Builds a tree from a parser's events. */
typedef struct {
    json_object *root;
    GPtrArray *open; /* the containers that have not ended; borrowed from `root` */
    char *key;       /* for the next value of the innermost object */
    size_t n_objects, n_values;
} TreeBuilder;

static void builder_clear(TreeBuilder *builder)
{
    json_object_put(builder->root);
    g_clear_pointer(&builder->open, g_ptr_array_unref);
    g_free(builder->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TreeBuilder, builder_clear)

static json_object *innermost(const TreeBuilder *builder)
{
    return builder->open && builder->open->len ? builder->open->pdata[builder->open->len - 1]
                                               : NULL;
}

static bool builder_wants_key(const TreeBuilder *builder)
{
    return !builder->key && json_object_is_type(innermost(builder), json_type_object);
}

/* Takes over `value`. An object or an array stays open until builder_close. */
static bool builder_add(TreeBuilder *builder, json_object *value, GError **error)
{
    json_object *parent = innermost(builder);
    bool lacks_key = parent ? builder_wants_key(builder) : builder->root != NULL;
    g_autofree char *key = g_steal_pointer(&builder->key);
    if (lacks_key) {
        json_object_put(value);
        return lnt_fail(error, "a value has no key");
    }
    if (!parent)
        builder->root = value;
    else if (json_object_is_type(parent, json_type_object))
        json_object_object_add(parent, key, value);
    else
        json_object_array_add(parent, value);
    if (json_object_is_type(value, json_type_object) ||
        json_object_is_type(value, json_type_array)) {
        builder->open = builder->open ? builder->open : g_ptr_array_new();
        g_ptr_array_add(builder->open, value);
        builder->n_objects++;
    }
    return lnt_tree_check_size(builder->open ? builder->open->len : 0, builder->n_objects,
                               ++builder->n_values, error);
}

static void builder_close(TreeBuilder *builder)
{
    g_clear_pointer(&builder->key, g_free);
    if (innermost(builder))
        g_ptr_array_remove_index(builder->open, builder->open->len - 1);
}

static bool take_yaml_event(TreeBuilder *builder, const yaml_event_t *event, GError **error)
{
    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
        return builder_add(builder, json_object_new_object(), error);
    case YAML_SEQUENCE_START_EVENT:
        return builder_add(builder, json_object_new_array(), error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        builder_close(builder);
        return true;
    case YAML_ALIAS_EVENT:
        return lnt_fail(error, "aliases such as '*%s' are not read" LNT_HINT "write the value out",
                        (const char *)event->data.alias.anchor);
    case YAML_SCALAR_EVENT:
        if (!builder_wants_key(builder))
            return builder_add(builder, json_object_new_string((char *)event->data.scalar.value),
                               error);
        builder->key = g_strdup((char *)event->data.scalar.value);
        return true;
    default:
        return true;
    }
}

json_object *lnt_yaml_parse(const char *text, size_t length, GError **error)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    g_auto(TreeBuilder) builder = {0};
    bool ok = true;
    for (bool done = false; ok && !done;) {
        yaml_event_t event;
        bool parsed = yaml_parser_parse(&parser, &event);
        ok = parsed ? take_yaml_event(&builder, &event, error)
                    : lnt_fail(error, "not valid YAML: %s", parser.problem);
        /* For a bad byte, libyaml has only an offset. */
        if (parser.error == YAML_READER_ERROR)
            g_prefix_error(error, "byte %zu: ", parser.problem_offset + 1);
        else if (!ok)
            g_prefix_error(
                error, "line %zu: ", (parsed ? event.start_mark : parser.problem_mark).line + 1);
        done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    if (ok && !builder.root)
        return lnt_fail_null(error, "there is nothing in it");
    return ok ? g_steal_pointer(&builder.root) : NULL;
}

/* XML plists go through GMarkup rather than libplist, for line numbers and the limit on nesting. */
typedef struct {
    TreeBuilder builder;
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
        builder_add(&plist->builder,
                    *element == 'd' ? json_object_new_object() : json_object_new_array(), error);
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
        builder_close(&plist->builder);
    } else if (strcmp(element, "key") == 0) {
        g_free(plist->builder.key);
        plist->builder.key = g_strdup(text);
    } else if (plist->in_scalar) {
        /* Numbers are kept as strings, which lnt_tree_number reads. */
        const char *value = lnt_word_find(element, "true false") ? element
                            : strcmp(element, "string") == 0     ? text
                                                                 : g_strstrip(text);
        builder_add(&plist->builder, json_object_new_string(value), error);
    }
    plist->in_scalar = false;
}

static void add_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                     gpointer data, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((Plist *)data)->text, text, (gssize)length);
}

static json_object *parse_xml_plist(const char *bytes, size_t length, GError **error)
{
    static const GMarkupParser parser = {
        .start_element = begin_element, .end_element = end_element, .text = add_text};
    g_autoptr(GString) text = g_string_new(NULL);
    Plist plist = {.text = text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(
        &parser, G_MARKUP_TREAT_CDATA_AS_TEXT | G_MARKUP_PREFIX_ERROR_POSITION, &plist, NULL);
    bool ok = g_markup_parse_context_parse(context, bytes, (gssize)length, error) &&
              g_markup_parse_context_end_parse(context, error) &&
              (plist.builder.root || lnt_fail(error, "the plist is empty"));
    json_object *tree = ok ? g_steal_pointer(&plist.builder.root) : NULL;
    builder_clear(&plist.builder);
    return tree;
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

static json_object *parse_binary_plist(const char *bytes, size_t length, GError **error)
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
    json_object *tree = parse_xml_plist(xml, xml_length, error);
    free(xml);
    return tree;
}

json_object *lnt_plist_parse(const char *bytes, size_t length, GError **error)
{
    return g_str_has_prefix(bytes, LNT_BINARY_PLIST) ? parse_binary_plist(bytes, length, error)
                                                     : parse_xml_plist(bytes, length, error);
}

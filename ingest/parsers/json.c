/* JSON is parsed by yajl, whose events build a tree several times as fast as json-c builds its own.
 * yajl knows only the standard, so json-c reads the looser dialects that people write by hand, and
 * says what is wrong with a text that neither accepts. */
#include <json.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "ingest/parse.h"
#include "ingest/parsers/builder.h"
#include "ingest/parsers/parsers.h"

typedef struct {
    LntTreeBuilder builder;
    const char *non_finite; /* if not NULL, the next null stands for this number */
} Json;

static int take_scalar(Json *json, LntTreeType type, const char *text, size_t length)
{
    return lnt_tree_builder_add(&json->builder,
                                lnt_tree_new_scalar(json->builder.pool, type, text, length), NULL);
}

static int take_number(void *json, const char *text, size_t length)
{
    return take_scalar(json, LNT_TREE_NUMBER, text, length);
}

static int take_null(void *data)
{
    Json *json = data;
    const char *number = g_steal_pointer(&json->non_finite);
    return number ? take_number(json, number, strlen(number))
                  : lnt_tree_builder_add(&json->builder, NULL, NULL);
}

static int take_boolean(void *json, int value)
{
    const char *text = value ? "true" : "false";
    return take_scalar(json, LNT_TREE_BOOLEAN, text, strlen(text));
}

static int take_string(void *json, const unsigned char *text, size_t length)
{
    return take_scalar(json, LNT_TREE_STRING, (const char *)text, length);
}

static int take_key(void *json, const unsigned char *key, size_t length)
{
    lnt_tree_builder_key(&((Json *)json)->builder, (const char *)key, length);
    return true;
}

static int open_object(void *json)
{
    return lnt_tree_builder_open(&((Json *)json)->builder, LNT_TREE_OBJECT, NULL);
}

static int open_list(void *json)
{
    return lnt_tree_builder_open(&((Json *)json)->builder, LNT_TREE_LIST, NULL);
}

static int close_container(void *json)
{
    lnt_tree_builder_close(&((Json *)json)->builder);
    return true;
}

/* Python and Google Benchmark write numbers that are not finite as bare words. Returns the first
 * outside a string and sets `word` to it, or returns the end of the text. */
static const char *find_non_finite(const char *text, const char **word)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (bool in_string = false; *(text += strcspn(text, "\"\\NI-")); text++) {
        in_string ^= *text == '"';
        text += *text == '\\' && text[1];
        for (size_t i = 0; !in_string && i < G_N_ELEMENTS(words); i++) {
            if (strncmp(text, words[i], strlen(words[i])) == 0) {
                *word = words[i];
                return text;
            }
        }
    }
    return text;
}

static bool feed(yajl_handle parser, const char *text, size_t length)
{
    return yajl_parse(parser, (const unsigned char *)text, length) == yajl_status_ok;
}

/* Returns NULL unless the text begins with a list or an object in standard JSON, within the limits.
 * yajl is given null in place of each number that is not finite. */
static const LntTree *parse_standard(LntTreePool *pool, const char *text, size_t length,
                                     const char **rest)
{
    static const yajl_callbacks callbacks = {.yajl_null = take_null,
                                             .yajl_boolean = take_boolean,
                                             .yajl_number = take_number,
                                             .yajl_string = take_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = close_container,
                                             .yajl_start_array = open_list,
                                             .yajl_end_array = close_container};
    Json json = {.builder.pool = pool};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &json);
    yajl_config(parser, yajl_dont_validate_strings, 1); /* names are checked when they are used */
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    bool is_all_finite = !strstr(text, "NaN") && !strstr(text, "Infinity");
    for (const char *word = NULL;; word = NULL) {
        const char *end = is_all_finite ? text + length : find_non_finite(text, &word);
        if (!feed(parser, text, (size_t)(end - text)) || json.builder.root || !word)
            break;
        json.non_finite = word;
        if (!feed(parser, "null", strlen("null")) || json.builder.depth == 0)
            break;
        text = end + strlen(word);
    }
    bool is_whole = lnt_tree_type(json.builder.root) >= LNT_TREE_LIST;
    if (is_whole) {
        text += yajl_get_bytes_consumed(parser);
        *rest = text + strspn(text, LNT_SPACES);
    }
    yajl_free(parser);
    lnt_tree_builder_clear(&json.builder);
    return is_whole ? json.builder.root : NULL;
}

static const LntTree *convert(LntTreePool *pool, json_object *value)
{
    json_type type = json_object_get_type(value);
    if (type == json_type_array) {
        LntTree *list = lnt_tree_new_list(pool);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            lnt_tree_add(pool, list, NULL, convert(pool, json_object_array_get_idx(value, i)));
        return list;
    }
    if (type == json_type_object) {
        LntTree *object = lnt_tree_new_object(pool);
        for (const struct lh_entry *member = lh_table_head(json_object_get_object(value)); member;
             member = lh_entry_next(member))
            lnt_tree_add(pool, object, lh_entry_k(member), convert(pool, lh_entry_v(member)));
        return object;
    }
    LntTreeType scalar = type == json_type_boolean  ? LNT_TREE_BOOLEAN
                         : type == json_type_string ? LNT_TREE_STRING
                                                    : LNT_TREE_NUMBER;
    const char *text = json_object_get_string(value);
    return text ? lnt_tree_new_scalar(pool, scalar, text, strlen(text)) : NULL;
}

static size_t count_byte(const char *text, size_t length, char byte)
{
    size_t count = 0;
    for (const char *end = text + length; (text = memchr(text, byte, (size_t)(end - text))); text++)
        count++;
    return count;
}

static const LntTree *parse_dialect(LntTreePool *pool, const char *text, size_t length,
                                    const char **rest, GError **error)
{
    if (!lnt_tree_check_size(0, count_byte(text, length, '{') + count_byte(text, length, '['),
                             count_byte(text, length, ','), error))
        return NULL;
    json_tokener *tokener = json_tokener_new_ex(LNT_MAX_NESTING + 1);
    json_object *parsed = json_tokener_parse_ex(tokener, text, (int)length);
    enum json_tokener_error code = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    *rest = text + end;
    const LntTree *tree = convert(pool, parsed);
    json_object_put(parsed);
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

const LntTree *lnt_json_parse(LntTreePool *pool, const char *text, size_t length, const char **rest,
                              GError **error)
{
    const LntTree *tree = parse_standard(pool, text, length, rest);
    /* json-c takes a comment after the value for a part of it. */
    return tree && **rest != '/' ? tree : parse_dialect(pool, text, length, rest, error);
}

/* JSON is parsed by yajl, whose events build the tree. */
#include <string.h>
#include <yajl/yajl_parse.h>

#include "ingest/parse.h"
#include "ingest/parsers/builder.h"
#include "ingest/parsers/parsers.h"

typedef struct {
    LntTreeBuilder builder;
    const char *non_finite; /* if not NULL, the next null stands for this number */
    GError *error;
} Json;

static int take_scalar(Json *json, LntTreeType type, const char *text, size_t length)
{
    return lnt_tree_builder_add(
        &json->builder, lnt_tree_new_scalar(json->builder.pool, type, text, length), &json->error);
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
                  : lnt_tree_builder_add(&json->builder, NULL, &json->error);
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

static int open_object(void *data)
{
    Json *json = data;
    return lnt_tree_builder_open(&json->builder, LNT_TREE_OBJECT, &json->error);
}

static int open_list(void *data)
{
    Json *json = data;
    return lnt_tree_builder_open(&json->builder, LNT_TREE_LIST, &json->error);
}

static int close_container(void *json)
{
    lnt_tree_builder_close(&((Json *)json)->builder);
    return true;
}

/* Python, Google Benchmark and printf write numbers that are not finite as bare words. */
static const char *const NON_FINITE[] = {"NaN", "nan", "Infinity", "inf"};

/* Returns the first such number outside a string and sets `word` to it, or returns the end of the
 * text. `word` is the number without its sign, which does not matter, since it is no sample. */
static const char *find_non_finite(const char *text, const char **word)
{
    const char *start = text;
    for (bool in_string = false; *(text += strcspn(text, in_string ? "\"\\" : "\"NnIi")); text++) {
        in_string ^= *text == '"';
        text += *text == '\\' && text[1];
        for (size_t i = 0; !in_string && i < G_N_ELEMENTS(NON_FINITE); i++) {
            if (g_str_has_prefix(text, NON_FINITE[i])) {
                *word = NON_FINITE[i];
                return text - (text > start && text[-1] == '-');
            }
        }
    }
    return text;
}

/* Searching for the words is much quicker than following the strings. */
static bool may_have_non_finite(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NON_FINITE); i++) {
        for (const char *at = text; (at = strstr(at, NON_FINITE[i])); at++) {
            if (strchr(",]}" LNT_SPACES, at[strlen(NON_FINITE[i])]))
                return true;
        }
    }
    return false;
}

static bool feed(yajl_handle parser, const char *text, size_t length)
{
    return yajl_parse(parser, (const unsigned char *)text, length) == yajl_status_ok;
}

/* Feeds the text up to the end of its first value, with null in place of each number that is not
 * finite. Returns false if it is not valid. `stop` is set to where the parser has got. */
static bool feed_text(yajl_handle parser, Json *json, const char *text, size_t length,
                      const char **stop)
{
    bool is_all_finite = !may_have_non_finite(text);
    for (const char *word = NULL;; word = NULL) {
        const char *end = is_all_finite ? text + length : find_non_finite(text, &word);
        bool is_valid = feed(parser, text, (size_t)(end - text));
        *stop = text + yajl_get_bytes_consumed(parser);
        if (!is_valid || json->builder.root || !word)
            return is_valid;
        json->non_finite = word;
        if (!feed(parser, "null", strlen("null")))
            return false;
        text = end + (*end == '-') + strlen(word);
    }
}

/* yajl's message is "KIND error: CAUSE.", of which only the cause helps. */
static GError *syntax_error(yajl_handle parser)
{
    char *message = (char *)yajl_get_error(parser, false, NULL, 0);
    const char *colon = strstr(message, ": "), *cause = colon ? colon + strlen(": ") : message;
    int length = (int)strlen(cause);
    while (length > 0 && strchr(".\n", cause[length - 1]))
        length--;
    GError *error = g_error_new(LNT_ERROR, 0, "not valid JSON: %.*s", length, cause);
    yajl_free_error(parser, (unsigned char *)message);
    return error;
}

static size_t line_at(const char *text, const char *place)
{
    size_t line = 1;
    for (; (text = memchr(text, '\n', (size_t)(place - text))); text++)
        line++;
    return line;
}

const LntTree *lnt_json_parse(LntTreePool *pool, const char *text, size_t length, const char **rest,
                              GError **error)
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
    const char *stop = text;
    if (!feed_text(parser, &json, text, length, &stop) && !json.error)
        json.error = syntax_error(parser);
    else if (!json.builder.root && !json.error)
        json.error = g_error_new(LNT_ERROR, 0,
                                 "the JSON is cut off" LNT_HINT "copy or write the file again");
    yajl_free(parser);
    lnt_tree_builder_clear(&json.builder);
    *rest = stop + strspn(stop, LNT_SPACES);
    if (!json.error)
        return json.builder.root;
    g_propagate_prefixed_error(error, json.error, "line %zu: ", line_at(text, stop));
    return NULL;
}

#include "report/json.h"

#include <math.h>
#include <string.h>

#include "model/text.h"

json_object *lnt_json_number(double value)
{
    char text[LNT_NUMBER_TEXT_SIZE];
    return isfinite(value) ? json_object_new_double_s(value, lnt_number_format(value, text)) : NULL;
}

json_object *lnt_json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void lnt_json_set(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

void lnt_json_set_number(json_object *object, const char *key, double value)
{
    lnt_json_set(object, key, lnt_json_number(value));
}

void lnt_json_set_text(json_object *object, const char *key, const char *text)
{
    lnt_json_set(object, key, lnt_json_text(text));
}

json_object *lnt_json_add_array(json_object *object, const char *key)
{
    json_object *member = json_object_new_array();
    lnt_json_set(object, key, member);
    return member;
}

json_object *lnt_json_add_object(json_object *object, const char *key)
{
    json_object *member = json_object_new_object();
    lnt_json_set(object, key, member);
    return member;
}

json_object *lnt_json_append_object(json_object *array)
{
    json_object *element = json_object_new_object();
    json_object_array_add(array, element);
    return element;
}

static void start_line(LntJsonStream *stream)
{
    if (stream->is_for_page)
        return;
    g_string_append_c(stream->out->text, '\n');
    for (guint i = 0; i < stream->depth; i++)
        g_string_append(stream->out->text, "  ");
}

/* Appends json-c's text of a value that is no container. json-c keeps that text with the value that
 * it was asked for, so it is asked for a passing list of the value. */
static void append_scalar(LntJsonStream *stream, json_object *value)
{
    GString *out = stream->out->text;
    g_autoptr(json_object) list = json_object_new_array_ext(1);
    json_object_array_add(list, json_object_get(value));
    const char *text = json_object_to_json_string_ext(list, JSON_C_TO_STRING_NOSLASHESCAPE) + 1;
    for (const char *next; stream->is_for_page && (next = strchr(text, '<')); text = next + 1) {
        g_string_append_len(out, text, next - text);
        g_string_append(out, "\\u003c");
    }
    g_string_append_len(out, text, (gssize)strlen(text) - 1);
}

/* Most keys are literals that need no escape. */
static void append_key(LntJsonStream *stream, const char *key)
{
    const char *end = key;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    if (*end) {
        g_autoptr(json_object) name = json_object_new_string(key);
        append_scalar(stream, name);
    } else {
        g_string_append_c(stream->out->text, '"');
        g_string_append_len(stream->out->text, key, end - key);
        g_string_append_c(stream->out->text, '"');
    }
    g_string_append(stream->out->text, stream->is_for_page ? ":" : ": ");
}

static void start_item(LntJsonStream *stream, const char *key)
{
    lnt_output_drain(stream->out);
    if (stream->has_items)
        g_string_append_c(stream->out->text, ',');
    if (stream->depth > 0)
        start_line(stream);
    stream->has_items = true;
    if (key)
        append_key(stream, key);
}

static void open_container(LntJsonStream *stream, const char *key, const char brackets[2])
{
    g_assert(stream->depth < sizeof stream->closers);
    start_item(stream, key);
    g_string_append_c(stream->out->text, brackets[0]);
    stream->closers[stream->depth++] = brackets[1];
    stream->has_items = false;
}

void lnt_json_open_object(LntJsonStream *stream, const char *key)
{
    open_container(stream, key, "{}");
}

void lnt_json_open_array(LntJsonStream *stream, const char *key)
{
    open_container(stream, key, "[]");
}

void lnt_json_close(LntJsonStream *stream)
{
    stream->depth--;
    if (stream->has_items)
        start_line(stream);
    g_string_append_c(stream->out->text, stream->closers[stream->depth]);
    stream->has_items = true;
    if (stream->depth == 0)
        start_line(stream);
}

void lnt_json_put_members(LntJsonStream *stream, json_object *object)
{
    json_object_iter member;
    json_object_object_foreachC(object, member) lnt_json_put(stream, member.key, member.val);
}

void lnt_json_put(LntJsonStream *stream, const char *key, json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        lnt_json_open_object(stream, key);
        lnt_json_put_members(stream, value);
        lnt_json_close(stream);
    } else if (json_object_is_type(value, json_type_array)) {
        lnt_json_open_array(stream, key);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            lnt_json_put(stream, NULL, json_object_array_get_idx(value, i));
        lnt_json_close(stream);
    } else {
        start_item(stream, key);
        append_scalar(stream, value);
    }
}

void lnt_json_take(LntJsonStream *stream, const char *key, json_object *value)
{
    lnt_json_put(stream, key, value);
    json_object_put(value);
}

void lnt_json_write(GString *out, json_object *document)
{
    lnt_json_put(&(LntJsonStream){.out = &(LntOutput){.text = out}}, NULL, document);
}

#include "report/json.h"

#include <math.h>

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

const char *lnt_json_string(json_object *document, int flags)
{
    /* json-c counts in an int. Past that it returns NULL or, in some releases, leaves pieces out.
     */
    enum { LONGEST = G_MAXINT - (1 << 24) };
    size_t length = 0;
    const char *text = json_object_to_json_string_length(
        document, flags | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    if (!text || length > LONGEST)
        g_error("the JSON would be over 2 GB; select less, or use --format csv");
    return text;
}

void lnt_json_write(GString *out, json_object *document)
{
    g_string_append(out,
                    lnt_json_string(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    g_string_append_c(out, '\n');
}

#include "report/json.h"

#include <math.h>

#include "model/number.h"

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

void lnt_json_write(GString *out, json_object *document)
{
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_string_append(out, json_object_to_json_string_ext(document, flags));
    g_string_append_c(out, '\n');
}

#include "ingest/tree.h"

#include <math.h>
#include <string.h>

#include "ingest/date.h"
#include "ingest/parse.h"

const char *lnt_tree_text(json_object *value)
{
    json_type type = json_object_get_type(value);
    bool has_text = type == json_type_string || type == json_type_int || type == json_type_double;
    return has_text ? json_object_get_string(value) : NULL;
}

double lnt_tree_number(json_object *value)
{
    json_type type = json_object_get_type(value);
    if (type == json_type_int || type == json_type_double)
        return json_object_get_double(value);
    double number = NAN;
    return type == json_type_string && lnt_parse_number(json_object_get_string(value), &number)
               ? number
               : NAN;
}

bool lnt_tree_get_flag(const json_object *object, const char *key)
{
    const char *text = json_object_get_string(lnt_tree_get(object, key));
    bool flag = false;
    return text && lnt_parse_flag(text, &flag) && flag;
}

size_t lnt_tree_length(const json_object *values)
{
    return json_object_is_type(values, json_type_array) ? json_object_array_length(values)
                                                        : values != NULL;
}

json_object *lnt_tree_item(json_object *values, size_t index)
{
    if (json_object_is_type(values, json_type_array))
        return json_object_array_get_idx(values, index);
    return index == 0 ? values : NULL;
}

bool lnt_tree_has_list(const json_object *object, const char *key)
{
    return json_object_is_type(lnt_tree_get(object, key), json_type_array);
}

const struct lh_entry *lnt_tree_first(const json_object *object)
{
    const struct lh_table *members = json_object_get_object(object);
    return members ? lh_table_head(members) : NULL;
}

void lnt_tree_append_parameters(GString *name, const json_object *parameters)
{
    g_autoptr(GList) keys = NULL;
    LNT_FOR_MEMBERS (member, parameters)
        keys = g_list_prepend(keys, lh_entry_k(member));
    keys = g_list_sort(keys, (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        const char *value = json_object_get_string(lnt_tree_get(parameters, key->data));
        g_string_append_printf(name, "/%s=%s", (char *)key->data, value ? value : "");
    }
}

gint64 lnt_tree_get_time(LntInput *input, const json_object *object, const char *key)
{
    const char *text = lnt_tree_get_text(object, key);
    gint64 time = lnt_date_time(text);
    if (text && *text && time == LNT_NO_TIME)
        lnt_input_fail(input,
                       "%s '%s' is not a date, or may be read in two ways" LNT_HINT
                       "write it as 2024-01-31T22:00:00+01:00",
                       key, text);
    return time;
}

#include "ingest/tree.h"

#include <math.h>
#include <string.h>

#include "ingest/bounds.h"
#include "ingest/date.h"
#include "ingest/words.h"

bool lnt_tree_check_size(guint depth, size_t n_objects, size_t n_values, GError **error)
{
    if (depth > LNT_MAX_NESTING)
        return lnt_fail(error, "it is nested deeper than the limit of %d levels", LNT_MAX_NESTING);
    if (n_objects > LNT_MAX_OBJECTS)
        return lnt_fail(error, "there are more than the limit of %d objects and lists",
                        LNT_MAX_OBJECTS);
    return n_values <= LNT_MAX_VALUES ||
           lnt_fail(error, "there are more than the limit of %d values", LNT_MAX_VALUES);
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

void lnt_grower_clear(LntGrower *grower)
{
    json_object_put(grower->root);
    g_clear_pointer(&grower->open, g_ptr_array_unref);
    g_free(grower->key);
}

static json_object *innermost(const LntGrower *grower)
{
    return grower->open && grower->open->len ? grower->open->pdata[grower->open->len - 1] : NULL;
}

bool lnt_grower_wants_key(const LntGrower *grower)
{
    return !grower->key && json_object_is_type(innermost(grower), json_type_object);
}

bool lnt_grower_add(LntGrower *grower, json_object *value, GError **error)
{
    json_object *parent = innermost(grower);
    g_autofree char *key = g_steal_pointer(&grower->key);
    if (parent ? !key && json_object_is_type(parent, json_type_object) : grower->root != NULL) {
        json_object_put(value);
        return lnt_fail(error, "a value has no key");
    }
    if (!parent)
        grower->root = value;
    else if (json_object_is_type(parent, json_type_object))
        json_object_object_add(parent, key, value);
    else
        json_object_array_add(parent, value);
    if (json_object_is_type(value, json_type_object) ||
        json_object_is_type(value, json_type_array)) {
        grower->open = grower->open ? grower->open : g_ptr_array_new();
        g_ptr_array_add(grower->open, value);
        grower->n_objects++;
    }
    return lnt_tree_check_size(grower->open ? grower->open->len : 0, grower->n_objects,
                               ++grower->n_values, error);
}

void lnt_grower_close(LntGrower *grower)
{
    g_clear_pointer(&grower->key, g_free);
    if (innermost(grower))
        g_ptr_array_remove_index(grower->open, grower->open->len - 1);
}

json_object *lnt_tree_get(const json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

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

gint64 lnt_tree_get_time(LntReading *reading, const json_object *object, const char *key)
{
    const char *text = lnt_tree_get_text(object, key);
    gint64 time = lnt_date_time(text);
    if (text && *text && time == LNT_NO_TIME)
        lnt_reading_fail(reading,
                         "%s '%s' is not a date, or may be read in two ways" LNT_HINT
                         "write it as 2024-01-31T22:00:00+01:00",
                         key, text);
    return time;
}

void lnt_tree_samples(LntReading *reading, LntSubmission *submission, const char *test,
                      const LntQuantity *quantity, json_object *values)
{
    if (json_object_is_type(values, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(values); i++)
            lnt_tree_samples(reading, submission, test, quantity,
                             json_object_array_get_idx(values, i));
        return;
    }
    double value = lnt_tree_number(values);
    const char *text = isnan(value) ? json_object_get_string(values) : NULL;
    if (text && *text && !lnt_word_rank(text, "nan -nan inf -inf infinity -infinity") &&
        !reading->error)
        lnt_reading_fail(reading,
                         "%s '%.100s' of test '%s' is not a number" LNT_HINT
                         "write null where there is no measurement",
                         quantity->metric, text, test);
    lnt_submission_sample(submission, quantity, value);
}

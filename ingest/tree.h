/* Trees of json-c values, into which JSON, plists, YAML and some CSV files are parsed. The
 * accessors accept NULL and values of the wrong type, and return NULL, NAN or 0 for them. */
#pragma once

#include <json.h>

#include "ingest/input.h"

#define LNT_BINARY_PLIST "bplist00" /* the first bytes of one */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Parses the JSON value at the start of `text`. `rest` is set to what follows it and its spaces. */
json_object *lnt_json_parse(const char *text, size_t length, const char **rest, GError **error);

/* Parses a property list, XML or binary. A NUL must follow the bytes. */
json_object *lnt_plist_parse(const char *bytes, size_t length, GError **error);

/* Parses YAML, whose scalars all become strings. */
json_object *lnt_yaml_parse(const char *text, size_t length, GError **error);

/* Fails if a tree with so many levels, containers and values is past a limit. */
bool lnt_tree_check_size(guint depth, size_t n_objects, size_t n_values, GError **error);

static inline json_object *lnt_tree_get(const json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

/* A string, or a number as it was written. */
const char *lnt_tree_text(json_object *value);

/* A number, or a string that holds one. */
double lnt_tree_number(json_object *value);

static inline const char *lnt_tree_get_text(const json_object *object, const char *key)
{
    return lnt_tree_text(lnt_tree_get(object, key));
}

static inline double lnt_tree_get_number(const json_object *object, const char *key)
{
    return lnt_tree_number(lnt_tree_get(object, key));
}

/* Whether the member is true, 1, "true" or "yes". */
bool lnt_tree_get_flag(const json_object *object, const char *key);

/* A value that is no array counts as an array of one, and null as an empty one. */
size_t lnt_tree_length(const json_object *values);
json_object *lnt_tree_item(json_object *values, size_t index);

/* Whether the member is an array. */
bool lnt_tree_has_list(const json_object *object, const char *key);

/* Loops over an object's members, in the order of the file. */
#define LNT_FOR_MEMBERS(member, object)                                                            \
    for (const struct lh_entry *member = lnt_tree_first(object); member;                           \
         member = lh_entry_next(member))
const struct lh_entry *lnt_tree_first(const json_object *object);

/* Appends "/key=value" for each member, in the order of the keys. */
void lnt_tree_append_parameters(GString *name, const json_object *parameters);

/* The time in a member, or LNT_NO_TIME if there is none. Text that is not a date is an error. */
gint64 lnt_tree_get_time(LntInput *input, const json_object *object, const char *key);

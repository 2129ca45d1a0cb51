/* Strict JSON, on json-c. */
#pragma once

#include <glib.h>
#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Exact. NULL, which json-c writes as null, for a value that is not finite. */
json_object *lnt_json_number(double value);

/* NULL for NULL. Bytes that are not UTF-8 are replaced. */
json_object *lnt_json_text(const char *text);

/* Sets a member whose key is a literal. */
void lnt_json_set(json_object *object, const char *key, json_object *value);
void lnt_json_set_number(json_object *object, const char *key, double value);
void lnt_json_set_text(json_object *object, const char *key, const char *text);

/* Each returns a new, empty member or element, which its parent owns. */
json_object *lnt_json_add_array(json_object *object, const char *key);
json_object *lnt_json_add_object(json_object *object, const char *key);
json_object *lnt_json_append_object(json_object *array);

/* The whole text, which belongs to `document`. `flags` are json-c's. */
const char *lnt_json_string(json_object *document, int flags);

/* Appends the indented document and a newline. */
void lnt_json_write(GString *out, json_object *document);

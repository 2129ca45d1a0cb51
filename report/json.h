/* Strict JSON, on json-c. */
#pragma once

#include <glib.h>
#include <json.h>

#include "report/output.h"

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

/* Writes a document piece by piece. json-c takes ten times a text's size to hold it as a tree, and
 * cannot write more than 2 GB at once, so whatever grows with the data is never one tree. */
typedef struct {
    LntOutput *out;
    /* The text has no white space, and no '<', so nothing in it can end the HTML element around it
     * or open a comment. */
    bool is_for_page;
    /* The rest is private, and starts as zeros. */
    guint depth;
    char closers[16]; /* the closing bracket of each open container */
    bool has_items;   /* of the innermost one */
} LntJsonStream;

/* In these four, `key` names a member of an object. It is NULL in an array or for the document. */
void lnt_json_open_object(LntJsonStream *stream, const char *key);
void lnt_json_open_array(LntJsonStream *stream, const char *key);
void lnt_json_put(LntJsonStream *stream, const char *key, json_object *value);
void lnt_json_take(LntJsonStream *stream, const char *key, json_object *value); /* frees `value` */

/* Puts each member of `object` into the open object. */
void lnt_json_put_members(LntJsonStream *stream, json_object *object);

/* Closes the innermost container. An indented document ends with a newline. */
void lnt_json_close(LntJsonStream *stream);

/* Appends an indented document that is small enough to be one tree. */
void lnt_json_write(GString *out, json_object *document);

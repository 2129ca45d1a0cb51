/* Trees of values, into which JSON, plists, YAML, XML and some CSV files are parsed.
 *
 * A pool owns the values, and frees them all at once: allocating and freeing them one by one costs
 * more than the parsing does. Null is NULL. The accessors accept NULL and values of the wrong type,
 * and return NULL, NAN or 0 for them. Finding an item or a member takes constant time. */
#pragma once

#include "ingest/input.h"

typedef struct LntTree LntTree;
typedef struct LntTreePool LntTreePool;

typedef enum {
    LNT_TREE_NULL,
    LNT_TREE_BOOLEAN,
    LNT_TREE_NUMBER,
    LNT_TREE_STRING,
    LNT_TREE_LIST,
    LNT_TREE_OBJECT,
} LntTreeType;

/* A member of an object, or an item of a list, whose key is NULL. */
typedef struct {
    const char *key;
    const LntTree *value;
} LntTreeMember;

LntTreePool *lnt_tree_pool_new(void);
void lnt_tree_pool_free(LntTreePool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTreePool, lnt_tree_pool_free)

/* A copy of `length` bytes, followed by a NUL, that lasts as long as the pool. */
const char *lnt_tree_pool_copy(LntTreePool *pool, const char *text, size_t length);

/* A boolean, a number or a string, as it is written. A number is converted when it is asked for. */
LntTree *lnt_tree_new_scalar(LntTreePool *pool, LntTreeType type, const char *text, size_t length);
LntTree *lnt_tree_new_string(LntTreePool *pool, const char *text);

/* A number that is already converted from `text`. */
LntTree *lnt_tree_new_number(LntTreePool *pool, double number, const char *text);

/* A list or an object. The array is copied, but its keys and values are borrowed. */
LntTree *lnt_tree_new_container(LntTreePool *pool, LntTreeType type, const LntTreeMember *members,
                                size_t count);
#define lnt_tree_new_list(pool) lnt_tree_new_container(pool, LNT_TREE_LIST, NULL, 0)
#define lnt_tree_new_object(pool) lnt_tree_new_container(pool, LNT_TREE_OBJECT, NULL, 0)

/* Appends to an object, or with a NULL key to a list. The key is copied, and the value borrowed. */
void lnt_tree_add(LntTreePool *pool, LntTree *container, const char *key, const LntTree *value);

/* Fails if a tree with so many levels, containers and values is past a limit. */
bool lnt_tree_check_size(guint depth, size_t n_objects, size_t n_values, GError **error);

LntTreeType lnt_tree_type(const LntTree *value);

/* The value of the last member with that key. */
const LntTree *lnt_tree_get(const LntTree *object, const char *key);

/* A string, or a number as it was written. */
const char *lnt_tree_text(const LntTree *value);

/* The same, but also "true" or "false", and for a list or an object "[...]" or "{...}". */
const char *lnt_tree_show(const LntTree *value);

/* A number, or a string that holds one. */
double lnt_tree_number(const LntTree *value);

static inline const char *lnt_tree_get_text(const LntTree *object, const char *key)
{
    return lnt_tree_text(lnt_tree_get(object, key));
}

static inline double lnt_tree_get_number(const LntTree *object, const char *key)
{
    return lnt_tree_number(lnt_tree_get(object, key));
}

/* Whether the member is true, 1, "true" or "yes". */
bool lnt_tree_get_flag(const LntTree *object, const char *key);

/* A value that is no list counts as a list of one, and null as an empty one. */
size_t lnt_tree_length(const LntTree *values);
const LntTree *lnt_tree_item(const LntTree *values, size_t index);

/* Loops over the items of a list, which is evaluated for each of them. Do not use `break`. */
#define LNT_FOR_ITEMS(item, list)                                                                  \
    for (size_t item##_index = 0; item##_index < lnt_tree_length(list); item##_index++)            \
        for (const LntTree *item = lnt_tree_item(list, item##_index), *item##_once = (list);       \
             item##_once; item##_once = NULL)

/* Whether the member is a list. */
bool lnt_tree_has_list(const LntTree *object, const char *key);

/* Loops over an object's LntMembers in the order of the file, also over those that repeat a key. */
#define LNT_FOR_MEMBERS(member, object)                                                            \
    for (const LntTreeMember *member = lnt_tree_first(object),                                     \
                             *member##_end = lnt_tree_end(object);                                 \
         member != member##_end; member++)

/* The first member and the end of the members. Both are NULL if there are none. */
const LntTreeMember *lnt_tree_first(const LntTree *object);
const LntTreeMember *lnt_tree_end(const LntTree *object);

/* Appends "/key=value" for each member, in the order of the keys. */
void lnt_tree_append_parameters(GString *name, const LntTree *parameters);

/* The time in a member, or LNT_NO_TIME if there is none. Text that is not a date is an error. */
gint64 lnt_tree_get_time(LntInput *input, const LntTree *object, const char *key);

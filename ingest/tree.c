#include "ingest/tree.h"

#include <math.h>
#include <string.h>

#include "ingest/date.h"
#include "ingest/parse.h"

/* An object with more members than this has a hash table of them. */
enum { MOST_WITHOUT_INDEX = 32 };

/* A pool begins small, since some formats have a document on each line. */
enum { FIRST_BLOCK_BYTES = 1024, LARGEST_BLOCK_BYTES = LNT_MIB };

struct LntTreePool {
    GSList *blocks, *indexes;
    char *next; /* the unused end of the newest block */
    size_t n_unused, block_bytes;
};

typedef struct {
    size_t capacity;
    GHashTable *index; /* key -> value; NULL for a list or a small object */
    LntTreeMember items[];
} Members;

struct LntTree {
    LntTreeType type;
    guint length; /* of a container */
    union {
        double number;    /* of a scalar; NAN if it is still to be found in the text */
        Members *members; /* of a container */
    };
    char text[]; /* of a scalar */
};

LntTreePool *lnt_tree_pool_new(void)
{
    return g_new0(LntTreePool, 1);
}

void lnt_tree_pool_free(LntTreePool *pool)
{
    if (!pool)
        return;
    g_slist_free_full(pool->indexes, (GDestroyNotify)g_hash_table_unref);
    g_slist_free_full(pool->blocks, g_free);
    g_free(pool);
}

static void *allocate(LntTreePool *pool, size_t size)
{
    size += -size % _Alignof(LntTree);
    if (size > pool->n_unused) {
        pool->block_bytes = CLAMP(2 * pool->block_bytes, FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        pool->n_unused = MAX(size, pool->block_bytes);
        pool->next = g_malloc(pool->n_unused);
        pool->blocks = g_slist_prepend(pool->blocks, pool->next);
    }
    pool->next += size;
    pool->n_unused -= size;
    return pool->next - size;
}

static const char *copy_text(char *copy, const char *text, size_t length)
{
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

const char *lnt_tree_pool_copy(LntTreePool *pool, const char *text, size_t length)
{
    return copy_text(allocate(pool, length + 1), text, length);
}

LntTree *lnt_tree_new_scalar(LntTreePool *pool, LntTreeType type, const char *text, size_t length)
{
    LntTree *scalar = allocate(pool, sizeof(LntTree) + length + 1);
    *scalar = (LntTree){.type = type, .number = NAN};
    copy_text(scalar->text, text, length);
    return scalar;
}

LntTree *lnt_tree_new_string(LntTreePool *pool, const char *text)
{
    return lnt_tree_new_scalar(pool, LNT_TREE_STRING, text, strlen(text));
}

LntTree *lnt_tree_new_number(LntTreePool *pool, double number, const char *text)
{
    LntTree *scalar = lnt_tree_new_scalar(pool, LNT_TREE_NUMBER, text, strlen(text));
    scalar->number = number;
    return scalar;
}

static Members *copy_members(LntTreePool *pool, const LntTreeMember *items, size_t count,
                             size_t capacity)
{
    Members *members = allocate(pool, sizeof(Members) + capacity * sizeof(LntTreeMember));
    *members = (Members){.capacity = capacity};
    if (count > 0)
        memcpy(members->items, items, count * sizeof(LntTreeMember));
    return members;
}

/* Enters the members from `first` on into the index, if the container needs one. */
static void update_index(LntTreePool *pool, LntTree *container, size_t first)
{
    Members *members = container->members;
    if (container->type != LNT_TREE_OBJECT || container->length <= MOST_WITHOUT_INDEX)
        return;
    if (!members->index) {
        members->index = g_hash_table_new(g_str_hash, g_str_equal);
        pool->indexes = g_slist_prepend(pool->indexes, members->index);
        first = 0;
    }
    for (size_t i = first; i < container->length; i++)
        g_hash_table_insert(members->index, (gpointer)members->items[i].key,
                            (gpointer)members->items[i].value);
}

LntTree *lnt_tree_new_container(LntTreePool *pool, LntTreeType type, const LntTreeMember *members,
                                size_t count)
{
    LntTree *container = allocate(pool, sizeof(LntTree));
    *container = (LntTree){.type = type,
                           .length = (guint)count,
                           .members = copy_members(pool, members, count, MAX(count, 1))};
    update_index(pool, container, 0);
    return container;
}

void lnt_tree_add(LntTreePool *pool, LntTree *container, const char *key, const LntTree *value)
{
    const Members *old = container->members;
    if (container->length == old->capacity) {
        container->members = copy_members(pool, old->items, old->capacity, 2 * old->capacity);
        container->members->index = old->index;
    }
    container->members->items[container->length++] =
        (LntTreeMember){key ? lnt_tree_pool_copy(pool, key, strlen(key)) : NULL, value};
    update_index(pool, container, container->length - 1);
}

bool lnt_tree_check_size(guint depth, size_t n_objects, size_t n_values, GError **error)
{
    if (depth > LNT_MAX_NESTING)
        return lnt_fail(error, "it is nested deeper than the limit of %d levels", LNT_MAX_NESTING);
    return lnt_limit_check(n_objects, LNT_MAX_OBJECTS, "objects and lists", error) &&
           lnt_limit_check(n_values, LNT_MAX_VALUES, "values", error);
}

LntTreeType lnt_tree_type(const LntTree *value)
{
    return value ? value->type : LNT_TREE_NULL;
}

const LntTree *lnt_tree_get(const LntTree *object, const char *key)
{
    if (!object || object->type != LNT_TREE_OBJECT)
        return NULL;
    if (object->members->index)
        return g_hash_table_lookup(object->members->index, key);
    for (size_t i = object->length; i-- > 0;) {
        const LntTreeMember *member = &object->members->items[i];
        if (*member->key == *key && strcmp(member->key, key) == 0)
            return member->value;
    }
    return NULL;
}

const char *lnt_tree_text(const LntTree *value)
{
    bool has_text = value && (value->type == LNT_TREE_STRING || value->type == LNT_TREE_NUMBER);
    return has_text ? value->text : NULL;
}

const char *lnt_tree_show(const LntTree *value)
{
    return !value                           ? NULL
           : value->type == LNT_TREE_LIST   ? "[...]"
           : value->type == LNT_TREE_OBJECT ? "{...}"
                                            : value->text;
}

double lnt_tree_number(const LntTree *value)
{
    if (!lnt_tree_text(value))
        return NAN;
    double number = value->number;
    if (!isnan(number) || lnt_parse_number(value->text, &number))
        return number;
    return value->type == LNT_TREE_NUMBER ? g_ascii_strtod(value->text, NULL) : NAN;
}

bool lnt_tree_get_flag(const LntTree *object, const char *key)
{
    const char *text = lnt_tree_show(lnt_tree_get(object, key));
    bool flag = false;
    return text && lnt_parse_flag(text, &flag) && flag;
}

size_t lnt_tree_length(const LntTree *values)
{
    return values && values->type == LNT_TREE_LIST ? values->length : values != NULL;
}

const LntTree *lnt_tree_item(const LntTree *values, size_t index)
{
    if (index >= lnt_tree_length(values))
        return NULL;
    return values->type == LNT_TREE_LIST ? values->members->items[index].value : values;
}

bool lnt_tree_has_list(const LntTree *object, const char *key)
{
    return lnt_tree_type(lnt_tree_get(object, key)) == LNT_TREE_LIST;
}

const LntTreeMember *lnt_tree_first(const LntTree *object)
{
    bool has_members = object && object->type == LNT_TREE_OBJECT && object->length > 0;
    return has_members ? object->members->items : NULL;
}

const LntTreeMember *lnt_tree_end(const LntTree *object)
{
    const LntTreeMember *first = lnt_tree_first(object);
    return first ? first + object->length : NULL;
}

void lnt_tree_append_parameters(GString *name, const LntTree *parameters)
{
    g_autoptr(GList) keys = NULL;
    LNT_FOR_MEMBERS (member, parameters)
        keys = g_list_prepend(keys, (gpointer)member->key);
    keys = g_list_sort(keys, (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        const char *value = lnt_tree_show(lnt_tree_get(parameters, key->data));
        g_string_append_printf(name, "/%s=%s", (char *)key->data, value ? value : "");
    }
}

gint64 lnt_tree_get_time(LntInput *input, const LntTree *object, const char *key)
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

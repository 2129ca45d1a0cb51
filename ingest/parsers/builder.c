#include "ingest/parsers/builder.h"

void lnt_tree_builder_clear(LntTreeBuilder *builder)
{
    g_free(builder->members);
}

bool lnt_tree_builder_wants_key(const LntTreeBuilder *builder)
{
    return !builder->key && builder->depth > 0 &&
           builder->open[builder->depth - 1].type == LNT_TREE_OBJECT;
}

void lnt_tree_builder_key(LntTreeBuilder *builder, const char *key, size_t length)
{
    builder->key = lnt_tree_pool_copy(builder->pool, key, length);
}

/* Checks that a value may begin here, and would leave `depth` containers open. */
static bool begin_value(LntTreeBuilder *builder, guint depth, GError **error)
{
    if (builder->root || lnt_tree_builder_wants_key(builder))
        return lnt_fail(error, "a value has no key");
    return lnt_tree_check_size(depth, builder->n_objects, ++builder->n_values, error);
}

static void end_value(LntTreeBuilder *builder, const char *key, const LntTree *value)
{
    builder->key = NULL;
    if (builder->depth == 0) {
        builder->root = value;
        return;
    }
    if (builder->n_members == builder->capacity) {
        builder->capacity = MAX(2 * builder->capacity, 16);
        builder->members = g_renew(LntTreeMember, builder->members, builder->capacity);
    }
    builder->members[builder->n_members++] = (LntTreeMember){key, value};
}

bool lnt_tree_builder_add(LntTreeBuilder *builder, const LntTree *value, GError **error)
{
    if (!begin_value(builder, builder->depth, error))
        return false;
    end_value(builder, builder->key, value);
    return true;
}

bool lnt_tree_builder_open(LntTreeBuilder *builder, LntTreeType type, GError **error)
{
    builder->n_objects++;
    if (!begin_value(builder, builder->depth + 1, error))
        return false;
    builder->open[builder->depth++] = (LntOpenContainer){type, builder->key, builder->n_members};
    builder->key = NULL;
    return true;
}

void lnt_tree_builder_close(LntTreeBuilder *builder)
{
    g_assert(builder->depth > 0);
    LntOpenContainer ended = builder->open[--builder->depth];
    size_t count = builder->n_members - ended.first;
    const LntTreeMember *members = count ? builder->members + ended.first : NULL;
    builder->n_members = ended.first;
    end_value(builder, ended.key,
              lnt_tree_new_container(builder->pool, ended.type, members, count));
}

/* Builds a tree from a parser's events, and fails as soon as it is past a limit. */
#pragma once

#include "ingest/tree.h"

/* A container that has not ended. */
typedef struct {
    LntTreeType type;
    const char *key; /* in its parent */
    size_t first;    /* the index of its first member in LntTreeBuilder.members */
} LntOpenContainer;

/* Begins as {.pool = pool}. */
typedef struct {
    LntTreePool *pool;
    const LntTree *root; /* set when the outermost value has ended */
    const char *key;     /* for the next value of the innermost object */
    LntOpenContainer open[LNT_MAX_NESTING];
    guint depth;
    LntTreeMember *members; /* a stack of those of all open containers */
    size_t n_members, capacity;
    size_t n_objects, n_values;
} LntTreeBuilder;

void lnt_tree_builder_clear(LntTreeBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntTreeBuilder, lnt_tree_builder_clear)

bool lnt_tree_builder_wants_key(const LntTreeBuilder *builder);
void lnt_tree_builder_key(LntTreeBuilder *builder, const char *key, size_t length);

/* Adds a value of the builder's pool to the innermost container. */
bool lnt_tree_builder_add(LntTreeBuilder *builder, const LntTree *value, GError **error);

/* Begins and ends a list or an object. */
bool lnt_tree_builder_open(LntTreeBuilder *builder, LntTreeType type, GError **error);
void lnt_tree_builder_close(LntTreeBuilder *builder);

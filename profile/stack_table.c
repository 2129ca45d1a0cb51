#include "profile/stack_table.h"

#include <xxhash.h>

/* The key under which a stack is found. It shares the stack's list of frames. */
typedef struct {
    const LntFrame **frames;
    guint depth;
    guint32 event, recording;
    guint index;
} Position;

static guint hash_frame(gconstpointer data)
{
    const LntFrame *frame = data;
    const guint64 words[] = {(guintptr)frame->function, frame->offset, (guintptr)frame->name,
                             frame->line};
    return (guint)XXH3_64bits(words, sizeof words);
}

static gboolean frames_are_equal(gconstpointer left, gconstpointer right)
{
    const LntFrame *a = left, *b = right;
    return a->function == b->function && a->offset == b->offset && a->name == b->name &&
           a->file == b->file && a->line == b->line && a->first_line == b->first_line &&
           a->home == b->home && a->is_inlined == b->is_inlined;
}

static guint hash_position(gconstpointer data)
{
    const Position *position = data;
    return (guint)XXH3_64bits_withSeed(position->frames, position->depth * sizeof(gpointer),
                                       (guint64)position->event << 32 | position->recording);
}

static gboolean positions_are_equal(gconstpointer left, gconstpointer right)
{
    const Position *a = left, *b = right;
    return a->depth == b->depth && a->event == b->event && a->recording == b->recording &&
           memcmp(a->frames, b->frames, a->depth * sizeof(gpointer)) == 0;
}

static void clear_stack(gpointer stack)
{
    g_free(((LntStack *)stack)->frames);
}

LntStackTable *lnt_stack_table_new(void)
{
    LntStackTable *table = g_new(LntStackTable, 1);
    *table = (LntStackTable){
        .stacks = {.all = lnt_array_new_full(LntStack, clear_stack), .n_recordings = 1},
        .frames = g_hash_table_new_full(hash_frame, frames_are_equal, g_free, NULL),
        .positions = g_hash_table_new_full(hash_position, positions_are_equal, g_free, NULL),
    };
    return table;
}

void lnt_stack_table_free(LntStackTable *table)
{
    if (!table)
        return;
    g_array_unref(table->stacks.all);
    g_hash_table_unref(table->frames);
    g_hash_table_unref(table->positions);
    g_free(table);
}

const LntFrame *lnt_stack_table_frame(LntStackTable *table, LntFrame frame)
{
    LntFrame *own = g_hash_table_lookup(table->frames, &frame);
    if (!own) {
        own = g_memdup2(&frame, sizeof frame);
        g_hash_table_add(table->frames, own);
        table->stacks.has_lines |= frame.line > 0;
    }
    return own;
}

void lnt_stack_table_add(LntStackTable *table, LntStack stack)
{
    g_assert(stack.depth > 0 && !stack.frames[stack.depth - 1]->is_inlined);
    LntStacks *stacks = &table->stacks;
    Position position = {stack.frames, stack.depth, stack.event, stack.recording, stacks->all->len};
    const Position *known = g_hash_table_lookup(table->positions, &position);
    if (known) {
        lnt_tally_add(&g_array_index(stacks->all, LntStack, known->index).tally, stack.tally);
        return;
    }
    position.frames = stack.frames = g_memdup2(stack.frames, stack.depth * sizeof(gpointer));
    g_hash_table_add(table->positions, g_memdup2(&position, sizeof position));
    g_array_append_val(stacks->all, stack);
    for (guint i = 0; i + 1 < stack.depth; i++)
        stacks->has_call_chains |= !stack.frames[i]->is_inlined;
}

const LntFrame *lnt_stack_leaf(const LntStack *stack)
{
    const LntFrame **frame = stack->frames;
    while ((*frame)->is_inlined)
        frame++;
    return *frame;
}

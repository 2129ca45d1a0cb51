/* The size is bounded by sampling. Where an event has too many stacks, the rare ones of each
 * function are gathered in groups, and one of a group, drawn in proportion to its count, gets the
 * count of all. A function's own count stays as it is, and its callers' are right on average, which
 * they would not be if rare stacks were dropped or cut short. */
#include "profile/packed_stacks.h"

#include <math.h>

#include "profile/names.h"
#include "profile/stack_table.h"

/* A stack is rare if it has less than one part in this many of its event. At most twice as many
 * stacks are kept, and one more for each function, inlined or not, of each symbol and recording. */
enum { RARE_PARTS = 2000 };

enum { MAX_RECORDINGS = 1 << 16 };

typedef struct {
    GHashTable *indexes; /* LntFunction, LntFrame or interned text -> its index */
    guint n_texts, n_frames;
    GVariantBuilder texts, frames, stacks, homes;
    GRand *random;
} Packer;

static guint index_of(const Packer *packer, gconstpointer item)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(packer->indexes, item));
}

static guint pack_text(Packer *packer, const char *text)
{
    if (!g_hash_table_contains(packer->indexes, text)) {
        g_hash_table_insert(packer->indexes, (gpointer)text, GUINT_TO_POINTER(packer->n_texts++));
        g_variant_builder_add(&packer->texts, "^ay", text ? text : "");
    }
    return index_of(packer, text);
}

static guint pack_frame(Packer *packer, const LntFrame *frame)
{
    if (!g_hash_table_contains(packer->indexes, frame)) {
        g_hash_table_insert(packer->indexes, (gpointer)frame, GUINT_TO_POINTER(packer->n_frames++));
        guint name = pack_text(packer, frame->name), file = pack_text(packer, frame->file);
        g_variant_builder_add(&packer->homes, "u", pack_text(packer, frame->home));
        g_variant_builder_add(&packer->frames, LNT_PACKED_FRAME, name, file, frame->line,
                              frame->first_line, index_of(packer, frame->function), frame->offset,
                              (gboolean)frame->is_inlined);
    }
    return index_of(packer, frame);
}

static void pack_stack(Packer *packer, const LntStack *stack)
{
    GVariantBuilder frames;
    g_variant_builder_init(&frames, G_VARIANT_TYPE("au"));
    for (guint i = 0; i < stack->depth; i++)
        g_variant_builder_add(&frames, "u", pack_frame(packer, stack->frames[i]));
    g_variant_builder_add(&packer->stacks, LNT_PACKED_STACK, &frames, stack->event,
                          stack->recording, stack->tally.count, stack->tally.variance,
                          stack->tally.samples);
}

static gint by_definition(const LntFrame *a, const LntFrame *b)
{
    int order = g_strcmp0(a->name, b->name);
    if (order == 0)
        order = g_strcmp0(a->home, b->home);
    return order ? order : LNT_COMPARE(a->first_line, b->first_line);
}

static gint by_function(gconstpointer left, gconstpointer right, gpointer packer)
{
    const LntStack *a = left, *b = right;
    if (a->recording != b->recording)
        return LNT_COMPARE(a->recording, b->recording);
    guint first = index_of(packer, a->frames[0]->function);
    guint second = index_of(packer, b->frames[0]->function);
    return first != second ? LNT_COMPARE(first, second) : by_definition(a->frames[0], b->frames[0]);
}

/* Adds a stack to the one that stands for its group, which is then like a single sample with a long
 * period. */
static void gather(Packer *packer, LntStack *group, const LntStack *stack)
{
    LntTally sum = group->tally;
    lnt_tally_add(&sum, stack->tally);
    if (group->depth > 0 && !isnan(sum.variance))
        sum.variance = fmax(sum.variance, sum.count * sum.count);
    if (g_rand_double(packer->random) * sum.count <= stack->tally.count)
        *group = *stack;
    group->tally = sum;
}

LntTally lnt_stack_own_tally(const LntStack *stack)
{
    LntTally tally = stack->tally;
    /* Only `gather` gives the variance of a single sample to what is not one. */
    if (tally.samples != 1 && tally.variance >= tally.count * tally.count) {
        LntTally whole = lnt_function_tally(stack->frames[0]->function, stack->event);
        tally.variance = whole.variance * lnt_tally_share(tally, whole);
    }
    return tally;
}

static void pack_group(Packer *packer, LntStack *group)
{
    if (group->depth > 0)
        pack_stack(packer, group);
    *group = (LntStack){0};
}

static void pack_event(Packer *packer, GArray *stacks, double total)
{
    double rare = stacks->len > 2 * RARE_PARTS ? total / RARE_PARTS : 0;
    if (rare > 0)
        g_array_sort_with_data(stacks, by_function, packer);
    LntStack group = {0};
    LNT_FOR_EACH (const LntStack, stack, stacks) {
        if (group.depth > 0 && (group.tally.count >= rare || by_function(&group, stack, packer)))
            pack_group(packer, &group);
        if (stack->tally.count >= rare)
            pack_stack(packer, stack);
        else
            gather(packer, &group, stack);
    }
    pack_group(packer, &group);
}

GVariant *lnt_stacks_pack(LntProfile *profile)
{
    const LntStacks *stacks = lnt_profile_stacks(profile);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Packer packer = {.indexes = indexes, .random = random};
    g_variant_builder_init(&packer.texts, G_VARIANT_TYPE("aay"));
    g_variant_builder_init(&packer.frames, G_VARIANT_TYPE("a" LNT_PACKED_FRAME));
    g_variant_builder_init(&packer.stacks, G_VARIANT_TYPE("a" LNT_PACKED_STACK));
    g_variant_builder_init(&packer.homes, G_VARIANT_TYPE("au"));
    pack_text(&packer, NULL);
    for (guint i = 0; i < profile->functions->len; i++)
        g_hash_table_insert(indexes, profile->functions->pdata[i], GUINT_TO_POINTER(i));

    g_autoptr(GHashTable) by_event =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    LNT_FOR_EACH (const LntStack, stack, stacks->all)
        g_array_append_val(lnt_array_in(by_event, GUINT_TO_POINTER(stack->event), LntStack),
                           *stack);
    for (guint event = 0; event < profile->events->len; event++)
        pack_event(&packer, lnt_array_in(by_event, GUINT_TO_POINTER(event), LntStack),
                   lnt_profile_event(profile, event)->total.count);
    return g_variant_new(LNT_PACKED_STACKS, stacks->n_recordings, &packer.texts, &packer.frames,
                         &packer.stacks, &packer.homes);
}

static GPtrArray *unpack_texts(GVariantIter *packed)
{
    GPtrArray *texts = g_ptr_array_new();
    for (const char *text = NULL; g_variant_iter_next(packed, "^&ay", &text);)
        g_ptr_array_add(texts, texts->len ? (gpointer)lnt_name_intern(text) : NULL);
    return texts;
}

/* Without `homes`, a frame is at home in its own file. */
static GPtrArray *unpack_frames(LntProfile *profile, const GPtrArray *texts, GVariantIter *packed,
                                GVariantIter *homes)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    LntFrame frame = {0};
    guint name = 0, file = 0, home = 0, function = 0;
    gboolean is_inlined = FALSE;
    while (g_variant_iter_next(packed, LNT_PACKED_FRAME, &name, &file, &frame.line,
                               &frame.first_line, &function, &frame.offset, &is_inlined)) {
        home = file;
        if (homes && !g_variant_iter_next(homes, "u", &home))
            return NULL;
        if (MAX(name, file) >= texts->len || home >= texts->len ||
            function >= profile->functions->len || (frame.line > 0 && file == 0))
            return NULL;
        frame.name = texts->pdata[name];
        frame.file = texts->pdata[file];
        frame.home = texts->pdata[home];
        frame.function = profile->functions->pdata[function];
        frame.is_inlined = is_inlined;
        g_ptr_array_add(frames, (gpointer)lnt_stack_table_frame(profile->recorded, frame));
    }
    return g_steal_pointer(&frames);
}

static bool unpack_stack(LntProfile *profile, const GPtrArray *all_frames, GVariant *packed)
{
    g_autoptr(GVariantIter) indexes = NULL;
    LntStack stack = {0};
    g_variant_get(packed, LNT_PACKED_STACK, &indexes, &stack.event, &stack.recording,
                  &stack.tally.count, &stack.tally.variance, &stack.tally.samples);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (guint index = 0; g_variant_iter_next(indexes, "u", &index);) {
        if (index >= all_frames->len)
            return false;
        g_ptr_array_add(frames, all_frames->pdata[index]);
    }
    stack.frames = (const LntFrame **)frames->pdata;
    stack.depth = frames->len;
    if (stack.depth == 0 || stack.frames[stack.depth - 1]->is_inlined ||
        stack.event >= profile->events->len ||
        stack.recording >= profile->recorded->stacks.n_recordings ||
        !lnt_tally_is_valid(stack.tally))
        return false;
    lnt_stack_table_add(profile->recorded, stack);
    return true;
}

bool lnt_stacks_unpack(LntProfile *profile, GVariant *packed)
{
    guint n_recordings = 0;
    g_autoptr(GVariantIter) packed_texts = NULL;
    g_autoptr(GVariantIter) packed_frames = NULL;
    g_autoptr(GVariantIter) stacks = NULL;
    g_autoptr(GVariantIter) homes = NULL;
    if (g_variant_is_of_type(packed, G_VARIANT_TYPE(LNT_PACKED_STACKS_2)))
        g_variant_get(packed, LNT_PACKED_STACKS_2, &n_recordings, &packed_texts, &packed_frames,
                      &stacks);
    else
        g_variant_get(packed, LNT_PACKED_STACKS, &n_recordings, &packed_texts, &packed_frames,
                      &stacks, &homes);
    g_autoptr(GPtrArray) texts = unpack_texts(packed_texts);
    g_autoptr(GPtrArray) frames = unpack_frames(profile, texts, packed_frames, homes);
    if (!frames || n_recordings == 0 || n_recordings > MAX_RECORDINGS)
        return false;
    profile->recorded->stacks.n_recordings = n_recordings;
    for (;;) {
        g_autoptr(GVariant) stack = g_variant_iter_next_value(stacks);
        if (!stack || !unpack_stack(profile, frames, stack))
            return !stack;
    }
}

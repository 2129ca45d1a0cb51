/* Each side's frames are first gathered into definitions. Those are paired by their symbols where
 * they have their own, and then by name. The ends of their paths and the order of their lines tell
 * equal names apart. */
#include "profile/source_pairs.h"

#include <stdlib.h>

#include "profile/names.h"

/* A definition while it is being paired. */
typedef struct {
    LntDefinition definition;
    int side;
    const LntFunctionPair *symbols;
    LntSourcePair *pair;
} Member;

/* What tells definitions apart within one profile. The name is interned. */
typedef struct {
    gconstpointer name, place;
    guint line;
} Key;

static guint hash_key(gconstpointer data)
{
    const Key *key = data;
    return (g_direct_hash(key->name) * 31 + g_direct_hash(key->place)) * 31 + key->line;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    const Key *left = a, *right = b;
    return left->name == right->name && left->place == right->place && left->line == right->line;
}

guint lnt_path_shared_end(const char *a, const char *b)
{
    if (!a || !b)
        return 0;
    guint parts = 0;
    for (size_t i = strlen(a), j = strlen(b);; i--, j--) {
        parts += (i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/');
        if (i == 0 || j == 0 || a[i - 1] != b[j - 1])
            return parts;
    }
}

static bool is_system(const LntDefinition *definition)
{
    /* The start-up code is linked into the program. Valgrind has its own name for it. */
    static const char *const start_up[] = {"_start", "(below main)", NULL};
    return lnt_path_is_system(definition->file) || lnt_path_is_system(definition->dso->path) ||
           g_strv_contains(start_up, definition->name);
}

static gint by_count(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE((*(const LntStack *const *)b)->tally.count,
                       (*(const LntStack *const *)a)->tally.count);
}

static void take_stacks(LntSourcePairs *pairs, int side, const LntStacks *stacks)
{
    pairs->stacks[side] = g_ptr_array_sized_new(stacks->all->len);
    LNT_FOR_EACH (LntStack, stack, stacks->all) {
        g_ptr_array_add(pairs->stacks[side], stack);
        for (guint i = 0; i < stack->depth; i++) {
            if (stack->frames[i]->file)
                g_hash_table_add(pairs->described, stack->frames[i]->function->dso);
        }
    }
    g_ptr_array_sort(pairs->stacks[side], by_count);
    pairs->has_lines &= stacks->has_lines;
    pairs->has_call_chains &= stacks->has_call_chains;
}

/* Whether the binaries of both sides have debug information. */
static bool is_described(const LntSourcePairs *pairs, const LntFunctionPair *symbols)
{
    for (int side = 0; side < LNT_SIDES; side++) {
        const GPtrArray *functions = symbols->functions[side];
        if (functions->len > 0 &&
            !g_hash_table_contains(pairs->described, ((LntFunction *)functions->pdata[0])->dso))
            return false;
    }
    return pairs->has_lines;
}

/* Returns NULL for an inlined frame that cannot be compared. A function may have lines of several
 * files, so if its frames have no home, its file within one symbol is that of the largest stack. */
static Member *find_member(const LntSourcePairs *pairs, const LntFrame *frame, int side,
                           GHashTable *known, GPtrArray *members)
{
    const LntFunctionPair *symbols = g_hash_table_lookup(pairs->by_function, frame->function);
    bool described = is_described(pairs, symbols);
    if (frame->is_inlined && !described)
        return NULL;
    LntDefinition definition = {symbols->name, .dso = frame->function->dso};
    Key keys[] = {{.place = symbols}, {.place = symbols}};
    const char *file = frame->home ? frame->home : frame->file;
    if (described && (file || frame->first_line || frame->is_inlined)) {
        definition =
            (LntDefinition){frame->name, file, NULL, frame->first_line, frame->function->dso};
        keys[1] = (Key){frame->name, file, frame->first_line};
        keys[0] = frame->home ? keys[1] : (Key){frame->name, symbols, frame->first_line};
    }
    Member *member = g_hash_table_lookup(known, &keys[0]);
    if (!member) {
        member = g_hash_table_lookup(known, &keys[1]);
        if (!member) {
            member = g_memdup2(&(Member){.definition = definition, .side = side}, sizeof *member);
            g_ptr_array_add(members, member);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            g_hash_table_insert(known, g_memdup2(&keys[i], sizeof keys[i]), member);
    }
    if (!frame->is_inlined && !member->symbols)
        member->symbols = symbols;
    return member;
}

/* The length of the folder that holds all of the program's own files on one side. */
static size_t shared_start(const GPtrArray *members, int side)
{
    const char *first = NULL;
    size_t length = 0;
    LNT_FOR_EACH_POINTER (const Member, member, members) {
        const char *file = member->definition.file;
        if (member->side != side || !file || is_system(&member->definition))
            continue;
        if (!first)
            length = strlen(first = file);
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, file, length) != 0))
            length--;
    }
    return length > 1 ? length : 0;
}

static void shorten_paths(const GPtrArray *members, int side)
{
    size_t start = shared_start(members, side);
    LNT_FOR_EACH_POINTER (Member, member, members) {
        LntDefinition *definition = &member->definition;
        if (member->side != side || !definition->file)
            continue;
        const char *slash = strrchr(definition->file, '/');
        definition->path = is_system(definition) && slash ? slash + 1
                           : slash                        ? definition->file + start
                                                          : definition->file;
    }
}

/* Leaves a Member for each frame in pairs->by_frame. Clang gives no file to code that it has merged
 * from several lines, so frames without one go last, and join the definitions of the others. */
static void add_members(LntSourcePairs *pairs, int side, GPtrArray *members)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    for (int pass = 0; pass < 2; pass++) {
        LNT_FOR_EACH_POINTER (const LntStack, stack, pairs->stacks[side]) {
            for (guint i = 0; i < stack->depth; i++) {
                const LntFrame *frame = stack->frames[i];
                if ((frame->file || pass > 0) && !g_hash_table_contains(pairs->by_frame, frame))
                    g_hash_table_insert(pairs->by_frame, (gpointer)frame,
                                        find_member(pairs, frame, side, known, members));
            }
        }
    }
    shorten_paths(members, side);
}

static LntSourcePair *add_pair(LntSourcePairs *pairs)
{
    LntSourcePair *pair = g_new0(LntSourcePair, 1);
    pair->index = pairs->all->len;
    g_ptr_array_add(pairs->all, pair);
    return pair;
}

/* The old member must join first. */
static void join(LntSourcePair *pair, Member *member)
{
    g_autofree char *old = pair->name;
    const char *name = member->definition.name;
    pair->name =
        old && !g_str_equal(old, name) ? g_strconcat(old, " → ", name, NULL) : g_strdup(name);
    pair->sides[member->side] = member->definition;
    pair->symbols = member->symbols ? member->symbols : pair->symbols;
    pair->is_system = is_system(&member->definition);
    pair->in_system_binary = lnt_path_is_system(member->definition.dso->path);
    member->pair = pair;
}

typedef struct {
    Member *old, *new;
    guint shared_end, distance;
} Candidate;

static gint by_likeness(gconstpointer a, gconstpointer b)
{
    const Candidate *left = a, *right = b;
    return left->shared_end != right->shared_end ? LNT_COMPARE(right->shared_end, left->shared_end)
                                                 : LNT_COMPARE(left->distance, right->distance);
}

static gint by_side_and_line(gconstpointer a, gconstpointer b)
{
    const Member *left = *(Member *const *)a, *right = *(Member *const *)b;
    return left->side != right->side ? left->side - right->side
                                     : LNT_COMPARE(left->definition.line, right->definition.line);
}

/* Pairs within an array of Member pointers. If each side has only one, it may have changed its
 * file. If they have equally many, their order counts for more than their lines, which shift. */
static void pair_group(LntSourcePairs *pairs, GArray *group)
{
    g_array_sort(group, by_side_and_line);
    Member **members = (Member **)group->data;
    guint n_old = 0;
    while (n_old < group->len && members[n_old]->side == LNT_OLD)
        n_old++;
    g_autoptr(GArray) candidates = lnt_array_new(Candidate);
    for (guint i = 0; i < n_old; i++) {
        for (guint j = n_old; j < group->len; j++) {
            const LntDefinition *old = &members[i]->definition, *new = &members[j]->definition;
            int shift =
                2 * n_old == group->len ? (int)(j - n_old - i) : (int)(new->line - old->line);
            Candidate candidate = {members[i], members[j],
                                   lnt_path_shared_end(old->file, new->file), (guint)labs(shift)};
            if (candidate.shared_end > 0 || group->len == LNT_SIDES)
                g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, by_likeness);
    LNT_FOR_EACH (const Candidate, candidate, candidates) {
        if (candidate->old->pair || candidate->new->pair)
            continue;
        LntSourcePair *pair = add_pair(pairs);
        join(pair, candidate->old);
        join(pair, candidate->new);
    }
}

static gconstpointer symbols_of(const Member *member)
{
    return member->symbols;
}

static gconstpointer source_name_of(const Member *member)
{
    return member->definition.file || member->definition.line ? member->definition.name : NULL;
}

/* Pairs the members that are still single and have the same key, unless that is NULL. */
static void pair_by(LntSourcePairs *pairs, const GPtrArray *members,
                    gconstpointer (*key_of)(const Member *))
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    LNT_FOR_EACH_POINTER (Member, member, members) {
        if (!member->pair && key_of(member))
            g_array_append_val(lnt_array_in(groups, key_of(member), Member *), member);
    }
    LNT_FOR_EACH_POINTER (const Member, member, members) {
        GArray *group = g_hash_table_lookup(groups, key_of(member));
        if (group)
            pair_group(pairs, group);
        g_hash_table_remove(groups, key_of(member));
    }
}

static void pair_members(LntSourcePairs *pairs, const GPtrArray *members)
{
    pair_by(pairs, members, symbols_of);
    pair_by(pairs, members, source_name_of);
    LNT_FOR_EACH_POINTER (Member, member, members) {
        if (!member->pair)
            join(add_pair(pairs), member);
    }
    GHashTableIter frames;
    g_hash_table_iter_init(&frames, pairs->by_frame);
    for (Member *member; g_hash_table_iter_next(&frames, NULL, (gpointer *)&member);)
        g_hash_table_iter_replace(&frames, member ? member->pair : NULL);
}

static bool goes_by(const char *name, const char *choice)
{
    if (!name)
        return false;
    g_autofree char *shortened = lnt_name_short(name);
    return g_str_equal(name, choice) || g_str_equal(shortened, choice);
}

bool lnt_profile_has_inlined(LntProfile *profile, const char *name)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GArray *stacks = lnt_profile_stacks(profile)->all;
    LNT_FOR_EACH (const LntStack, stack, stacks) {
        for (guint i = 0; i < stack->depth; i++) {
            const LntFrame *frame = stack->frames[i];
            if (frame->is_inlined && g_hash_table_add(seen, (gpointer)frame->name) &&
                goes_by(frame->name, name))
                return true;
        }
    }
    return false;
}

/* A chosen symbol is listed even if it has no samples. */
static void choose_symbols(LntSourcePairs *pairs, const LntFunctionPair *symbols)
{
    bool found = false;
    LNT_FOR_EACH_POINTER (LntSourcePair, pair, pairs->all) {
        if (pair->symbols == symbols)
            pair->chosen = found = true;
    }
    if (found)
        return;
    LntSourcePair *pair = add_pair(pairs);
    pair->name = g_strdup(symbols->name);
    pair->symbols = symbols;
    pair->chosen = true;
}

static void choose(LntSourcePairs *pairs, const GPtrArray *symbols, const char *const *names)
{
    for (; *names; names++) {
        LNT_FOR_EACH_POINTER (LntSourcePair, pair, pairs->all)
            pair->chosen |= goes_by(pair->sides[LNT_OLD].name, *names) ||
                            goes_by(pair->sides[LNT_NEW].name, *names);
    }
    LNT_FOR_EACH_POINTER (const LntFunctionPair, pair, symbols) {
        if (pair->chosen)
            choose_symbols(pairs, pair);
    }
}

static void free_pair(gpointer pair)
{
    g_free(((LntSourcePair *)pair)->name);
    g_free(pair);
}

LntSourcePairs *lnt_source_pairs_new(LntProfile *const profiles[LNT_SIDES],
                                     const GPtrArray *symbols, const char *const *names)
{
    LntSourcePairs *pairs = g_new(LntSourcePairs, 1);
    *pairs = (LntSourcePairs){
        .all = g_ptr_array_new_with_free_func(free_pair),
        .has_lines = true,
        .has_call_chains = true,
        .described = g_hash_table_new(NULL, NULL),
        .by_frame = g_hash_table_new(NULL, NULL),
        .by_function = g_hash_table_new(NULL, NULL),
    };
    for (int side = 0; side < LNT_SIDES; side++) {
        take_stacks(pairs, side, lnt_profile_stacks(profiles[side]));
        LNT_FOR_EACH_POINTER (LntFunctionPair, pair, symbols) {
            LNT_FOR_EACH_POINTER (LntFunction, function, pair->functions[side])
                g_hash_table_insert(pairs->by_function, function, pair);
        }
    }
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    for (int side = 0; side < LNT_SIDES; side++)
        add_members(pairs, side, members);
    pair_members(pairs, members);
    choose(pairs, symbols, names);
    return pairs;
}

void lnt_source_pairs_free(LntSourcePairs *pairs)
{
    if (!pairs)
        return;
    g_ptr_array_unref(pairs->all);
    for (int side = 0; side < LNT_SIDES; side++)
        g_ptr_array_unref(pairs->stacks[side]);
    g_hash_table_unref(pairs->described);
    g_hash_table_unref(pairs->by_frame);
    g_hash_table_unref(pairs->by_function);
    g_free(pairs);
}

void lnt_source_pairs_levels(const LntSourcePairs *pairs, const LntStack *stack, GArray *levels)
{
    g_array_set_size(levels, 0);
    for (guint i = 0; i < stack->depth; i++) {
        LntStackLevel level = {g_hash_table_lookup(pairs->by_frame, stack->frames[i]),
                               stack->frames[i]};
        if (level.function)
            g_array_append_val(levels, level);
        if (!pairs->has_call_chains && !level.frame->is_inlined)
            return;
    }
}

bool lnt_source_pair_is_present(const LntSourcePair *pair, int side)
{
    return pair->sides[side].name || (pair->symbols && pair->symbols->functions[side]->len > 0);
}

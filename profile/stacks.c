/* Turns the stacks that a reader recorded into those of the source. Where a binary has debug
 * information, that replaces whatever the recording says about the source. */
#include "profile/code.h"
#include "profile/debug.h"
#include "profile/names.h"
#include "profile/stack_table.h"

/* What all frames of one function share. */
typedef struct {
    const char *name;
    LntDebug *debug; /* NULL unless the function's address is known too */
    guint64 address;
} Origin;

/* What a recorded frame that is not inlined stands for. */
typedef struct {
    GPtrArray *frames;
    bool is_from_debug;
} Expansion;

typedef struct {
    LntStackTable *table;
    GHashTable *debugs;     /* LntDso -> LntDebug, or NULL if it has none */
    GHashTable *origins;    /* LntFunction -> Origin */
    GHashTable *expansions; /* recorded LntFrame -> Expansion */
} Resolver;

static void free_expansion(gpointer expansion)
{
    g_ptr_array_unref(((Expansion *)expansion)->frames);
    g_free(expansion);
}

static LntDebug *debug_of(Resolver *resolver, LntDso *dso)
{
    if (dso->file && !g_hash_table_contains(resolver->debugs, dso))
        g_hash_table_insert(resolver->debugs, dso, lnt_debug_open(dso->file));
    return g_hash_table_lookup(resolver->debugs, dso);
}

static const Origin *origin_of(Resolver *resolver, LntFunction *function)
{
    Origin *origin = g_hash_table_lookup(resolver->origins, function);
    if (origin)
        return origin;
    g_autofree char *name = lnt_symbol_source_name(function->symbol);
    LntDebug *debug = debug_of(resolver, function->dso);
    const LntSymbol *symbol = debug ? lnt_function_symbol(function) : NULL;
    origin = g_new(Origin, 1);
    *origin = (Origin){lnt_name_intern(name), symbol ? debug : NULL, symbol ? symbol->address : 0};
    g_hash_table_insert(resolver->origins, function, origin);
    return origin;
}

/* The table's frame for the source of `frame` at the place of `recorded`. */
static gpointer complete(Resolver *resolver, LntFrame frame, const LntFrame *recorded)
{
    frame.function = recorded->function;
    frame.offset = recorded->offset == LNT_NO_OFFSET ? 0 : recorded->offset;
    if (!frame.name)
        frame.name = frame.is_inlined ? lnt_name_intern(LNT_UNKNOWN_SYMBOL)
                                      : origin_of(resolver, frame.function)->name;
    return (gpointer)lnt_stack_table_frame(resolver->table, frame);
}

static const Expansion *expand(Resolver *resolver, const LntFrame *recorded)
{
    Expansion *expansion = g_hash_table_lookup(resolver->expansions, recorded);
    if (expansion)
        return expansion;
    const Origin *origin = origin_of(resolver, recorded->function);
    g_autoptr(GArray) frames =
        origin->debug && recorded->offset != LNT_NO_OFFSET
            ? lnt_debug_frames(origin->debug, origin->address + recorded->offset)
            : lnt_array_new(LntFrame);
    expansion = g_new(Expansion, 1);
    *expansion = (Expansion){g_ptr_array_new(), frames->len > 0};
    if (!expansion->is_from_debug)
        g_array_append_val(frames, *recorded);
    LNT_FOR_EACH (const LntFrame, frame, frames)
        g_ptr_array_add(expansion->frames, complete(resolver, *frame, recorded));
    g_hash_table_insert(resolver->expansions, (gpointer)recorded, expansion);
    return expansion;
}

static void resolve(Resolver *resolver, LntStack stack)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_sized_new(stack.depth);
    for (guint i = 0, first_inlined = 0; i < stack.depth; i++) {
        if (stack.frames[i]->is_inlined)
            continue;
        const Expansion *expansion = expand(resolver, stack.frames[i]);
        for (guint k = first_inlined; k < i && !expansion->is_from_debug; k++)
            g_ptr_array_add(frames, complete(resolver, *stack.frames[k], stack.frames[i]));
        g_ptr_array_extend(frames, expansion->frames, NULL, NULL);
        first_inlined = i + 1;
    }
    stack.frames = (const LntFrame **)frames->pdata;
    stack.depth = frames->len;
    lnt_stack_table_add(resolver->table, stack);
}

bool lnt_path_is_system(const char *path)
{
    static const char *const starts[] = {
        "/usr/include/", "/usr/local/include/", "/usr/bin/../", "/usr/lib", "/lib/", "/lib64/", "[",
        /* Rust's standard library and the crates that it uses, as rustup and Debian build them. */
        "/rustc/", "/rust/deps/", "/usr/src/rustc-"};
    for (size_t i = 0; path && i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(path, starts[i]))
            return true;
    }
    /* rustc names its own copy of that library's source, if one is installed. */
    return path && strstr(path, "/lib/rustlib/src/");
}

const LntStacks *lnt_profile_stacks(LntProfile *profile)
{
    if (profile->resolved)
        return &profile->resolved->stacks;
    Resolver resolver = {
        .table = lnt_stack_table_new(),
        .debugs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lnt_debug_free),
        .origins = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .expansions = g_hash_table_new_full(NULL, NULL, NULL, free_expansion),
    };
    LNT_FOR_EACH (const LntStack, stack, profile->recorded->stacks.all)
        resolve(&resolver, *stack);
    g_hash_table_unref(resolver.expansions);
    g_hash_table_unref(resolver.origins);
    g_hash_table_unref(resolver.debugs);
    profile->resolved = resolver.table;
    profile->resolved->stacks.n_recordings = profile->recorded->stacks.n_recordings;
    return &profile->resolved->stacks;
}

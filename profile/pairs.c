/* Pairs functions by name. The pairs that the user chose come first. The rest are paired by their
 * name without parameters or, where that is ambiguous, by their full name and their binary. */
#include "profile/pairs.h"

#include "model/text.h"
#include "profile/names.h"

/* A function and the names that it goes by. */
typedef struct {
    LntFunction *function;
    int side;
    char *name, *family; /* see profile/names.h */
    char *bare;          /* the family without its parameters */
    char *dso;           /* its binary's file name */
    char *exact;         /* the family, with the binary if both sides have one of that name */
    bool paired;
} Member;

static void clear_member(gpointer data)
{
    Member *member = data;
    g_free(member->name);
    g_free(member->family);
    g_free(member->bare);
    g_free(member->dso);
    g_free(member->exact);
}

static void free_pair(gpointer data)
{
    LntFunctionPair *pair = data;
    for (int side = 0; side < LNT_SIDES; side++) {
        g_ptr_array_unref(pair->functions[side]);
        g_free(pair->names[side]);
    }
    g_free(pair->name);
    g_free(pair->dso);
    g_free(pair);
}

static GArray *list_members(LntProfile *const profiles[LNT_SIDES])
{
    GArray *members = lnt_array_new_full(Member, clear_member);
    g_autoptr(GHashTable) sides = g_hash_table_new(g_str_hash, g_str_equal); /* a bit for each */
    for (int side = 0; side < LNT_SIDES; side++) {
        LNT_FOR_EACH_POINTER (LntFunction, function, profiles[side]->functions) {
            const char *path = function->dso->path;
            Member member = {function, side, .name = lnt_symbol_name(function->symbol),
                             .family = lnt_symbol_family(function->symbol),
                             .dso = *path ? g_path_get_basename(path) : g_strdup("")};
            member.bare = lnt_name_without_parameters(member.family);
            g_array_append_val(members, member);
            guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(sides, member.dso));
            g_hash_table_insert(sides, member.dso, GUINT_TO_POINTER(seen | 1U << side));
        }
    }
    LNT_FOR_EACH (Member, member, members) {
        guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(sides, member->dso));
        bool shared = seen == (1U << LNT_SIDES) - 1;
        member->exact = g_strconcat(member->family, "\n", shared ? member->dso : "", NULL);
    }
    return members;
}

static LntFunctionPair *add_pair(GPtrArray *pairs)
{
    LntFunctionPair *pair = g_new0(LntFunctionPair, 1);
    for (int side = 0; side < LNT_SIDES; side++)
        pair->functions[side] = g_ptr_array_new();
    g_ptr_array_add(pairs, pair);
    return pair;
}

static void join(LntFunctionPair *pair, Member *member)
{
    /* Listing more clones and fragments than this would make the pair's name unreadable. */
    enum { NAMED_MEMBERS = 8 };
    GPtrArray *functions = pair->functions[member->side];
    char **names = &pair->names[member->side];
    if (functions->len == 0) {
        *names = g_strdup(member->name);
        g_autofree char *old = pair->name;
        pair->name = old && !g_str_equal(old, member->family)
                         ? g_strconcat(old, " → ", member->family, NULL)
                         : g_strdup(member->family);
        lnt_text_replace(&pair->dso, g_strdup(member->dso));
    } else if (functions->len < NAMED_MEMBERS && !g_str_equal(*names, member->name)) {
        lnt_text_replace(names, g_strconcat(*names, " + ", member->name, NULL));
    }
    g_ptr_array_add(functions, member->function);
    member->paired = true;
}

static bool goes_by(const Member *member, const char *name)
{
    return g_str_equal(name, member->function->symbol) || g_str_equal(name, member->name) ||
           g_str_equal(name, member->family) || g_str_equal(name, member->bare);
}

/* "f", or "f@libc.so.6" where several binaries have one. */
static bool is_meant(const Member *member, const char *name)
{
    const char *at = strrchr(name, '@');
    g_autofree char *start = at ? g_strndup(name, (size_t)(at - name)) : NULL;
    return goes_by(member, name) ||
           (at && g_str_equal(at + 1, member->dso) && goes_by(member, start));
}

/* Adds to the pair the functions of one side that go by this name, which may be none. */
static bool choose(GArray *members, int side, const char *name, LntFunctionPair *pair,
                   GError **error)
{
    const Member *first = NULL;
    LNT_FOR_EACH (Member, member, members) {
        if (member->side != side || !is_meant(member, name))
            continue;
        if (member->paired)
            return lnt_fail(error, "'%s' is in more than one --function", member->name);
        if (first && !g_str_equal(first->exact, member->exact))
            return lnt_fail(error, "'%s' could be '%s@%s' or '%s@%s'" LNT_HINT "give one of those",
                            name, first->family, first->dso, member->family, member->dso);
        first = member;
        join(pair, member);
    }
    return true;
}

/* The = of OLD=NEW, or NULL. An = that is part of the name of a C++ operator does not count. */
static const char *find_separator(const char *choice)
{
    for (const char *at = choice; (at = strchr(at, '=')); at++) {
        if (g_ascii_isalpha(at[1]) || at[1] == '_' ||
            !g_strstr_len(choice, at - choice, "operator"))
            return at;
    }
    return NULL;
}

static bool fail_unknown(const char *name, const char *where, GError **error)
{
    return lnt_fail(error,
                    "there is no function '%s' in %s" LNT_HINT
                    "without --function, --all lists every function that has samples",
                    name, where);
}

/* If the user's name matched on one side only, looks for that function's family on the other. */
static bool choose_counterpart(GArray *members, LntFunctionPair *pair, GError **error)
{
    int side = pair->names[LNT_OLD] ? LNT_NEW : LNT_OLD;
    if (pair->names[side])
        return true;
    g_autofree char *family = g_strdup(pair->name);
    return choose(members, side, family, pair, error);
}

static bool add_choice(GArray *members, const char *choice, LntFunctionPair *pair, GError **error)
{
    const char *separator = find_separator(choice);
    g_autofree char *old = separator ? g_strndup(choice, (size_t)(separator - choice)) : NULL;
    const char *names[LNT_SIDES] = {separator ? old : choice, separator ? separator + 1 : choice};
    pair->chosen = true;
    for (int side = 0; side < LNT_SIDES; side++) {
        if (!choose(members, side, names[side], pair, error))
            return false;
        if (separator && !pair->names[side])
            return fail_unknown(names[side],
                                side == LNT_OLD ? "the old profile" : "the new profile", error);
    }
    return pair->name ? choose_counterpart(members, pair, error)
                      : fail_unknown(choice, "either profile", error);
}

/* The bare names that stand for more than one function on a side, such as overloads. */
static GHashTable *find_ambiguous(const GArray *members)
{
    GHashTable *ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(ambiguous, LNT_UNKNOWN_SYMBOL);
    for (int side = 0; side < LNT_SIDES; side++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        LNT_FOR_EACH (const Member, member, members) {
            if (member->side != side)
                continue;
            const char *earlier = g_hash_table_lookup(seen, member->bare);
            if (earlier && !g_str_equal(earlier, member->exact))
                g_hash_table_add(ambiguous, member->bare);
            g_hash_table_insert(seen, member->bare, member->exact);
        }
    }
    return ambiguous;
}

GPtrArray *lnt_pairs_find(LntProfile *const profiles[LNT_SIDES], const char *const *choices,
                          GError **error)
{
    g_autoptr(GArray) members = list_members(profiles);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(free_pair);
    for (; choices && *choices; choices++) {
        if (!add_choice(members, *choices, add_pair(pairs), error))
            return NULL;
    }
    /* Using the bare name as the key pairs a function whose parameters or binary have changed. */
    g_autoptr(GHashTable) ambiguous = find_ambiguous(members);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH (Member, member, members) {
        if (member->paired)
            continue;
        char *key = g_hash_table_contains(ambiguous, member->bare) ? member->exact : member->bare;
        if (!g_hash_table_contains(by_key, key))
            g_hash_table_insert(by_key, key, add_pair(pairs));
        join(g_hash_table_lookup(by_key, key), member);
    }
    return g_steal_pointer(&pairs);
}

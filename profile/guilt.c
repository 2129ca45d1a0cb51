#include "profile/guilt.h"

#include <math.h>
#include <string.h>

#include "profile/guilt_source.h"

/* A function is listed if it grew by this much of the old total, and by more than its error. */
static const double LEAST_GROWTH = 0.002;
/* One that nothing has touched must grow by this many standard errors to rank as high. */
static const double DOUBT_ERRORS = 3;
/* Code that takes less than this much of the old total is not hot, however small the slowdown. */
static const double LEAST_HEAT = 0.1;

/* What has been charged to one function. */
typedef struct Charge {
    const LntRoutine *routine;
    double weight[LNT_SIDES], variance[LNT_SIDES]; /* as fractions of the old total */
    double *shares[LNT_SIDES];                     /* of each recording */
    GHashTable *lines, *callees;                   /* each -> its growth, as a double */
    GHashTable *callers;                           /* LntRoutine -> the weight that came from it */
    GHashTable *edited_parts; /* a touched LntRoutine that is inlined into it -> its growth */
    bool is_touched, is_recompiled;
} Charge;

typedef struct {
    const LntSuspects *suspects;
    LntRoutines *routines;
    GHashTable *binaries; /* the path of one within its folder -> LntBinaryPair, or NULL */
    GHashTable *changes;  /* LntFunction -> its LntCodeChange + 1 */
    GHashTable *charges;  /* LntRoutine -> Charge */
    GHashTable *heat;     /* the name of a recompiled function -> its weight */
    LntBlame *blame;
} Search;

static GHashTable *sums_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void add_to(GHashTable *sums, gconstpointer key, double amount)
{
    if (!g_hash_table_contains(sums, key))
        g_hash_table_insert(sums, (gpointer)key, g_new0(double, 1));
    *(double *)g_hash_table_lookup(sums, key) += amount;
}

/* The key with the largest sum, or NULL if none is above `least`. */
static gpointer largest(GHashTable *sums, double least)
{
    GHashTableIter iterator;
    gpointer best = NULL, key, sum;
    for (g_hash_table_iter_init(&iterator, sums); g_hash_table_iter_next(&iterator, &key, &sum);) {
        best = *(double *)sum > least ? key : best;
        least = fmax(least, *(double *)sum);
    }
    return best;
}

/* NULL for a binary that is not the builds' own, or that only one of them has. */
static LntBinaryPair *binaries_of(const Search *search, int side, const char *path)
{
    const char *const *folders = search->suspects->folders;
    if (!folders[side] || !folders[!side] || !g_str_has_prefix(path, folders[side]))
        return NULL;
    const char *within = path + strlen(folders[side]);
    if (!g_hash_table_contains(search->binaries, within)) {
        g_autofree char *old = g_strconcat(folders[LNT_OLD], within, NULL);
        g_autofree char *new = g_strconcat(folders[LNT_NEW], within, NULL);
        LntBinaryPair *pair = lnt_binary_pair_new((const char *[]){old, new});
        search->blame->has_same_data &= pair && lnt_binary_pair_has_same_data(pair);
        g_hash_table_insert(search->binaries, g_strdup(within), pair);
    }
    return g_hash_table_lookup(search->binaries, within);
}

static LntCodeChange change_of(const Search *search, int side, const LntFunction *function)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(search->changes, function));
    if (known)
        return known - 1;
    LntBinaryPair *pair = binaries_of(search, side, function->dso->path);
    LntCodeChange change =
        pair ? lnt_binary_pair_compare(pair, side, function->symbol) : LNT_CODE_UNKNOWN;
    search->blame->n_compared += side == LNT_NEW && change != LNT_CODE_UNKNOWN;
    search->blame->has_same_data &= change != LNT_CODE_OTHER_DATA;
    g_hash_table_insert(search->changes, (gpointer)function, GUINT_TO_POINTER(change + 1));
    return change;
}

/* The signs that a frame is to blame, from the weakest to the strongest. */
typedef enum { NOT_OURS, OURS, RECOMPILED, TOUCHED } Sign;

/* Whether the patch has changed the line of a call, or the head of a loop just above it. */
static bool is_call_edited(const Search *search, int side, const LntFrame *frame)
{
    enum { LINES_ABOVE = 3 };
    const LntRoutine *routine = lnt_routine_of(search->routines, frame);
    guint line = lnt_routine_line(search->routines, side, frame);
    guint edited =
        routine->is_edited ? lnt_routine_edited_line(search->routines, routine, line) : 0;
    return edited > 0 && edited <= line && line - edited <= LINES_ABOVE;
}

/* `recompiled` is the innermost symbol of the stack so far whose machine code differs, or NULL.
 *
 * An edit that has changed no machine code, such as a new name for a variable, is no sign. Nor does
 * an edit somewhere in a caller, which may be `main`, answer for a callee that has changed itself.
 * An edited call does, since the compiler may have built its arguments into the callee. */
static Sign sign_of(const Search *search, int side, const LntFrame *frame,
                    const LntFunction *recompiled)
{
    const LntRoutine *routine = lnt_routine_of(search->routines, frame);
    if (!routine->is_ours)
        return NOT_OURS;
    bool is_innermost = recompiled == frame->function;
    bool may_differ = is_innermost ||
                      (!recompiled && change_of(search, side, frame->function) == LNT_CODE_UNKNOWN);
    if (routine->uses_edited_name || (routine->is_edited && may_differ) ||
        (recompiled && is_call_edited(search, side, frame)))
        return TOUCHED;
    return is_innermost ? RECOMPILED : OURS;
}

static void free_charge(gpointer data)
{
    Charge *charge = data;
    g_free(charge->shares[LNT_OLD]);
    g_free(charge->shares[LNT_NEW]);
    g_hash_table_unref(charge->lines);
    g_hash_table_unref(charge->callees);
    g_hash_table_unref(charge->callers);
    g_hash_table_unref(charge->edited_parts);
    g_free(charge);
}

static guint count_recordings(const Search *search, int side)
{
    return lnt_profile_stacks(search->suspects->profiles[side])->n_recordings;
}

static Charge *charge_of(const Search *search, const LntRoutine *routine)
{
    Charge *charge = g_hash_table_lookup(search->charges, routine);
    if (charge)
        return charge;
    charge = g_new(Charge, 1);
    *charge = (Charge){.routine = routine,
                       .shares = {g_new0(double, count_recordings(search, LNT_OLD)),
                                  g_new0(double, count_recordings(search, LNT_NEW))},
                       .lines = sums_new(),
                       .callees = sums_new(),
                       .callers = sums_new(),
                       .edited_parts = sums_new()};
    g_hash_table_insert(search->charges, (gpointer)routine, charge);
    return charge;
}

/* The index of the innermost frame with the strongest sign, which it sets. */
static guint choose_frame(const Search *search, int side, const LntStack *stack, double weight,
                          Sign *strongest)
{
    guint chosen = 0;
    const LntFunction *recompiled = NULL;
    *strongest = NOT_OURS;
    for (guint i = 0; i < stack->depth; i++) {
        const LntFrame *frame = stack->frames[i];
        LntCodeChange change = change_of(search, side, frame->function);
        if (!recompiled && (change == LNT_CODE_CHANGED || change == LNT_CODE_OTHER_DATA))
            recompiled = frame->function;
        if (!frame->is_inlined && change == LNT_CODE_CHANGED)
            add_to(search->heat, frame->name, weight / (i + 1));
        Sign sign = *strongest == TOUCHED ? NOT_OURS : sign_of(search, side, frame, recompiled);
        chosen = sign > *strongest ? i : chosen;
        *strongest = MAX(*strongest, sign);
    }
    return chosen;
}

/* `scale` turns a count into a fraction of the old total. */
static void charge_stack(const Search *search, int side, const LntStack *stack, double scale,
                         double recording_total)
{
    double weight = stack->tally.count * scale, growth = side == LNT_NEW ? weight : -weight;
    Sign sign;
    guint index = choose_frame(search, side, stack, weight, &sign);
    const LntFrame *frame = stack->frames[index];
    Charge *charge = charge_of(search, lnt_routine_of(search->routines, frame));
    charge->weight[side] += weight;
    charge->is_touched |= sign == TOUCHED;
    charge->variance[side] +=
        isnan(stack->tally.variance) ? 0 : stack->tally.variance * scale * scale;
    charge->shares[side][stack->recording] += stack->tally.count / recording_total;
    charge->is_recompiled |= change_of(search, side, frame->function) == LNT_CODE_CHANGED;
    add_to(charge->lines, GUINT_TO_POINTER(lnt_routine_line(search->routines, side, frame)),
           growth);
    add_to(charge->callees,
           index > 0 ? lnt_routine_of(search->routines, stack->frames[0])->name : NULL, growth);
    if (index + 1 < stack->depth)
        add_to(charge->callers, lnt_routine_of(search->routines, stack->frames[index + 1]), weight);
    guint host = index;
    while (stack->frames[host]->is_inlined && host + 1 < stack->depth)
        host++;
    if (sign == TOUCHED && host > index)
        add_to(
            charge_of(search, lnt_routine_of(search->routines, stack->frames[host]))->edited_parts,
            charge->routine, growth);
}

/* Only a profile's first event is used. Returns the side's total, as a fraction of the old one. */
static double charge_side(const Search *search, int side)
{
    LntProfile *const *profiles = search->suspects->profiles;
    const LntStacks *stacks = lnt_profile_stacks(profiles[side]);
    double total = lnt_profile_event(profiles[side], 0)->total.count;
    double old_mean =
        lnt_profile_event(profiles[LNT_OLD], 0)->total.count / count_recordings(search, LNT_OLD);
    double whole = isnan(search->suspects->slowdown) ? total / stacks->n_recordings / old_mean
                   : side == LNT_NEW                 ? 1 + search->suspects->slowdown
                                                     : 1;
    g_autofree double *totals = g_new0(double, stacks->n_recordings);
    LNT_FOR_EACH (const LntStack, stack, stacks->all)
        totals[stack->recording] += stack->event == 0 ? stack->tally.count : 0;
    LNT_FOR_EACH (const LntStack, stack, stacks->all) {
        if (stack->event == 0 && stack->tally.count > 0)
            charge_stack(search, side, stack, whole / total, totals[stack->recording]);
    }
    search->blame->has_call_chains &= stacks->has_call_chains;
    search->blame->n_samples =
        fmin(search->blame->n_samples, lnt_profile_event(profiles[side], 0)->total.samples);
    return whole;
}

/* Work that was split off into a new function, or taken in from one that is gone, has only moved.
 * The old time goes with it, as far as the caller's has changed the other way. */
static void follow_moved_work(const Search *search, Charge *charge)
{
    const bool *is_on = charge->routine->is_on;
    const LntRoutine *routine =
        is_on[LNT_OLD] != is_on[LNT_NEW] ? largest(charge->callers, 0) : NULL;
    Charge *caller = routine ? g_hash_table_lookup(search->charges, routine) : NULL;
    if (!caller)
        return;
    Charge *from = is_on[LNT_NEW] ? caller : charge, *to = is_on[LNT_NEW] ? charge : caller;
    double moved = fmax(0, fmin(from->weight[LNT_OLD] - from->weight[LNT_NEW],
                                to->weight[LNT_NEW] - to->weight[LNT_OLD]));
    from->weight[LNT_OLD] -= moved;
    to->weight[LNT_OLD] += moved;
}

/* The compiler mixes the instructions of an inlined function with those of its host, and a sample
 * lands a few instructions after the slow one. So an untouched host's growth goes to the edited
 * part of it that grew most, unless that is too small to account for it. */
static void follow_inlined_edit(const Search *search, Charge *host)
{
    double growth = host->weight[LNT_NEW] - host->weight[LNT_OLD];
    Charge *part = g_hash_table_lookup(search->charges, largest(host->edited_parts, 0));
    if (host->is_touched || !part || growth <= 0 || part->weight[LNT_NEW] < growth / 2)
        return;
    part->weight[LNT_NEW] += growth;
    host->weight[LNT_NEW] -= growth;
}

/* The larger of what sampling explains, and of how the recordings differ. */
static double variance_of(const Search *search, const Charge *charge, int side, double whole)
{
    guint count = count_recordings(search, side);
    double mean = 0, squares = 0;
    for (guint i = 0; i < count; i++)
        mean += charge->shares[side][i] / count;
    for (guint i = 0; i < count; i++)
        squares += pow(charge->shares[side][i] - mean, 2);
    double sampling = charge->variance[side] * (isnan(search->suspects->slowdown) ? 1 : 1 - mean);
    return fmax(sampling, count > 1 ? whole * whole * squares / (count - 1) / count : 0);
}

static LntGuilt guilt_of(const Search *search, const Charge *charge, const double wholes[LNT_SIDES])
{
    const LntRoutine *routine = charge->routine;
    double growth = charge->weight[LNT_NEW] - charge->weight[LNT_OLD];
    guint line = lnt_routine_edited_line(search->routines, routine,
                                         GPOINTER_TO_UINT(largest(charge->lines, 0)));
    return (LntGuilt){.name = routine->name,
                      .file = g_strdup(routine->file),
                      .line = line,
                      .text = lnt_routine_text(search->routines, routine, line),
                      .first_line = routine->first_line,
                      .last_line = routine->last_line,
                      .before = charge->weight[LNT_OLD],
                      .after = charge->weight[LNT_NEW],
                      .error = sqrt(variance_of(search, charge, LNT_OLD, wholes[LNT_OLD]) +
                                    variance_of(search, charge, LNT_NEW, wholes[LNT_NEW])),
                      .callee = largest(charge->callees, growth / 4),
                      .is_touched = charge->is_touched,
                      .is_recompiled = charge->is_recompiled,
                      .words = routine->words ? g_hash_table_ref(routine->words) : NULL};
}

static void clear_guilt(gpointer data)
{
    LntGuilt *guilt = data;
    g_free(guilt->file);
    g_free(guilt->text);
    if (guilt->words)
        g_hash_table_unref(guilt->words);
}

/* The share of the new profile that is spent in the own code of recompiled functions. */
static double recompiled_share(const Search *search)
{
    LntProfile *profile = search->suspects->profiles[LNT_NEW];
    const LntStacks *stacks = lnt_profile_stacks(profile);
    double count = 0;
    LNT_FOR_EACH (const LntStack, stack, stacks->all) {
        if (stack->event == 0 && stack->tally.count > 0 &&
            change_of(search, LNT_NEW, stack->frames[0]->function) == LNT_CODE_CHANGED)
            count += stack->tally.count;
    }
    return count / lnt_profile_event(profile, 0)->total.count;
}

static double rank_of(const LntGuilt *guilt)
{
    return guilt->after - guilt->before - (guilt->is_touched ? 1 : DOUBT_ERRORS) * guilt->error;
}

static int guiltiest_first(gconstpointer a, gconstpointer b)
{
    const LntGuilt *left = a, *right = b;
    int order = LNT_COMPARE(rank_of(right), rank_of(left));
    return order ? order : strcmp(left->name, right->name);
}

static int hottest_first(gconstpointer a, gconstpointer b, gpointer heat)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    int order = LNT_COMPARE(*(double *)g_hash_table_lookup(heat, right),
                            *(double *)g_hash_table_lookup(heat, left));
    return order ? order : strcmp(left, right);
}

static void list_functions(const Search *search, const double wholes[LNT_SIDES])
{
    g_autoptr(GList) charges = g_hash_table_get_values(search->charges);
    g_autoptr(GList) names = g_hash_table_get_keys(search->heat);
    for (const GList *each = charges; each; each = each->next)
        follow_moved_work(search, each->data);
    for (const GList *each = charges; each; each = each->next)
        follow_inlined_edit(search, each->data);
    for (const GList *each = charges; each; each = each->next) {
        LntGuilt guilt = guilt_of(search, each->data, wholes);
        if (guilt.after - guilt.before >= LEAST_GROWTH && rank_of(&guilt) > 0)
            g_array_append_val(search->blame->functions, guilt);
        else
            clear_guilt(&guilt);
    }
    g_array_sort(search->blame->functions, guiltiest_first);
    for (const GList *each = names; each; each = each->next)
        g_ptr_array_add(search->blame->recompiled, each->data);
    g_ptr_array_sort_with_data(search->blame->recompiled, hottest_first, search->heat);
}

LntBlame *lnt_guilt_find(const LntSuspects *suspects)
{
    LntBlame *blame = g_new(LntBlame, 1);
    *blame = (LntBlame){.functions = lnt_array_new_full(LntGuilt, clear_guilt),
                        .recompiled = g_ptr_array_new(),
                        .has_same_data = true,
                        .has_call_chains = true,
                        .n_samples = NAN};
    g_autoptr(LntRoutines) routines = lnt_routines_new(suspects);
    g_autoptr(GHashTable) binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)lnt_binary_pair_free);
    g_autoptr(GHashTable) changes = g_hash_table_new(NULL, NULL), heat = sums_new();
    g_autoptr(GHashTable) charges = g_hash_table_new_full(NULL, NULL, NULL, free_charge);
    Search search = {suspects, routines, binaries, changes, charges, heat, blame};
    double wholes[LNT_SIDES];
    for (int side = 0; side < LNT_SIDES; side++)
        wholes[side] = charge_side(&search, side);
    list_functions(&search, wholes);
    double growth = wholes[LNT_NEW] - wholes[LNT_OLD];
    blame->is_hot_code_changed =
        recompiled_share(&search) * wholes[LNT_NEW] >= fmax(LEAST_HEAT, growth / 2);
    return blame;
}

void lnt_guilt_free(LntBlame *blame)
{
    if (!blame)
        return;
    g_array_unref(blame->functions);
    g_ptr_array_unref(blame->recompiled);
    g_free(blame);
}

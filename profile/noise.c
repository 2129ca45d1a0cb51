#include "profile/noise.h"

#include <math.h>

#include "profile/code.h"
#include "profile/names.h"
#include "profile/stack_table.h"

/* The coefficient of variation that one execution is assumed to have. Between single recordings a
 * count must then grow by a quarter to be a finding. */
#define USUAL_NOISE 0.05

/* The same where the code is known not to have changed, so that the machine is the likeliest cause
 * of a difference. A busy one can double a program's time, and here a count must almost triple. */
#define ONE_BUILD_NOISE 0.2

/* A library with less than this share may have no samples in another recording by chance. */
#define LARGE_SHARE 0.01

/* A variance that rests on few recordings is often too small. This factor widens three standard
 * errors to about Student's quantile for two sides of `n` recordings, by the first term of the
 * Cornish-Fisher expansion. */
static double student_factor(guint n)
{
    return 1 + 2.5 / (n - 1);
}

LntTally lnt_tallies_sum(const GArray *tallies, guint n)
{
    LntTally sum = {0};
    LNT_FOR_EACH (const LntTally, tally, tallies)
        lnt_tally_add(&sum, *tally);
    if (n < 2 || isnan(sum.variance))
        return sum;
    double mean = sum.count / n, squares = (n - MIN(n, tallies->len)) * mean * mean;
    LNT_FOR_EACH (const LntTally, tally, tallies)
        squares += (tally->count - mean) * (tally->count - mean);
    double observed = student_factor(n) * n * squares / (n - 1);
    sum.noise = sqrt(fmax(0, observed - sum.variance));
    return sum;
}

static void take_share(LntTally *part, LntTally whole)
{
    part->noise = whole.noise * fmin(1, lnt_tally_share(*part, whole));
}

static void share_among_stacks(LntStackTable *table)
{
    LNT_FOR_EACH (LntStack, stack, table->stacks.all)
        take_share(&stack->tally,
                   lnt_function_tally(lnt_stack_leaf(stack)->function, stack->event));
}

void lnt_profile_share_noise(LntProfile *profile)
{
    LNT_FOR_EACH_POINTER (LntFunction, function, profile->functions) {
        LNT_FOR_EACH (LntHit, hit, function->hits)
            take_share(&hit->tally, lnt_function_tally(function, hit->event));
    }
    share_among_stacks(profile->recorded);
    if (profile->resolved)
        share_among_stacks(profile->resolved);
}

/* A program or a library that ran. */
typedef struct {
    char *name, *build_id; /* the id may be NULL */
    double share;
} Binary;

static void free_binary(gpointer data)
{
    Binary *binary = data;
    g_free(binary->name);
    g_free(binary->build_id);
    g_free(binary);
}

static GPtrArray *list_binaries(const LntProfile *profile)
{
    GPtrArray *binaries = g_ptr_array_new_with_free_func(free_binary);
    g_autoptr(GHashTable) by_dso = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions) {
        const LntDso *dso = function->dso;
        if (!lnt_dso_is_program(dso))
            continue;
        Binary *binary = g_hash_table_lookup(by_dso, dso);
        if (!binary) {
            binary = g_new0(Binary, 1);
            binary->name = g_path_get_basename(dso->path);
            binary->build_id = dso->file ? lnt_file_build_id(dso->file) : g_strdup(dso->build_id);
            g_ptr_array_add(binaries, binary);
            g_hash_table_insert(by_dso, (gpointer)dso, binary);
        }
        binary->share += lnt_profile_share(profile, function);
    }
    return binaries;
}

/* What one side's binaries are to the other's. */
typedef struct {
    bool shares_program;
    bool has_rebuilt; /* a binary whose name the other has, but not its build id */
    bool has_own;     /* a program, or a busy library, that the other lacks */
} Kinship;

static Kinship find_kinship(const GPtrArray *binaries, const GPtrArray *others)
{
    Kinship kinship = {0};
    LNT_FOR_EACH_POINTER (const Binary, binary, binaries) {
        bool has_twin = false, has_namesake = false, is_library = lnt_path_is_library(binary->name);
        LNT_FOR_EACH_POINTER (const Binary, other, others) {
            has_twin |= binary->build_id && g_strcmp0(binary->build_id, other->build_id) == 0;
            has_namesake |= g_str_equal(binary->name, other->name);
        }
        kinship.shares_program |= has_twin && !is_library;
        kinship.has_rebuilt |= !has_twin && has_namesake;
        kinship.has_own |= !has_twin && (!is_library || binary->share >= LARGE_SHARE);
    }
    return kinship;
}

/* Whether the two ran the same program with the same libraries, by their build ids. Another input
 * may make one side run a binary that the other does not. If each side has one of its own, those
 * may be two builds under different names. */
static bool are_one_build(const LntProfile *old, const LntProfile *new)
{
    g_autoptr(GPtrArray) before = list_binaries(old);
    g_autoptr(GPtrArray) after = list_binaries(new);
    Kinship a = find_kinship(before, after), b = find_kinship(after, before);
    return a.shares_program && !a.has_rebuilt && !b.has_rebuilt && !(a.has_own && b.has_own);
}

/* Whether the event counts what a program does, whatever else the machine is doing. */
static bool is_repeatable(const LntEvent *event)
{
    static const char *const names[] = {
        "instructions", "branches", "branch-instructions", "faults", "page-faults",
        "minor-faults", NULL};
    g_autofree char *stem = lnt_event_stem(event->name);
    return lnt_tally_is_exact(event->total) || g_strv_contains(names, stem);
}

static void widen(LntTally *tally, double variation)
{
    tally->noise = hypot(tally->noise, variation * tally->count);
}

static void allow_for(LntProfile *profile, double variation)
{
    variation /= sqrt(profile->recorded->stacks.n_recordings);
    for (guint event = 0; event < profile->events->len; event++) {
        if (is_repeatable(lnt_profile_event(profile, event)))
            continue;
        widen(&lnt_profile_event(profile, event)->total, variation);
        LNT_FOR_EACH_POINTER (LntFunction, function, profile->functions) {
            if (event < function->tallies->len)
                widen(&g_array_index(function->tallies, LntTally, event), variation);
        }
    }
    lnt_profile_share_noise(profile);
}

void lnt_profiles_allow_for_noise(LntProfile *old, LntProfile *new)
{
    bool is_one_build = are_one_build(old, new);
    allow_for(old, is_one_build ? ONE_BUILD_NOISE : USUAL_NOISE);
    allow_for(new, is_one_build ? ONE_BUILD_NOISE : USUAL_NOISE);
    if (is_one_build)
        lnt_profile_note(new,
                         "it is the same build as %s, so only the input or the machine differs, "
                         "and the errors allow for a busy machine; folders of more recordings "
                         "have smaller errors",
                         old->label);
}

/* Matches the events of two profiles, ranks the functions by their change in each, and chooses
 * those whose code is shown. */
#include "profile/diff.h"

#include <math.h>

#include "profile/code.h"
#include "profile/names.h"

#define NO_EVENT G_MAXUINT

enum { LISTED_ROWS = 15 };

static void free_event(gpointer data)
{
    LntDiffEvent *event = data;
    g_free(event->name);
    for (int scale = 0; scale < LNT_SCALES; scale++)
        g_array_unref(event->rows[scale]);
    g_ptr_array_unref(event->heats);
    g_free(event);
}

/* The event of this name, or else the only one that differs from it just in its modifiers. */
static guint find_event(const LntProfile *profile, const char *name)
{
    g_autofree char *stem = lnt_event_stem(name);
    guint found = NO_EVENT, similar = 0;
    for (guint i = 0; i < profile->events->len; i++) {
        const char *other = lnt_profile_event(profile, i)->name;
        if (g_str_equal(other, name))
            return i;
        g_autofree char *other_stem = lnt_event_stem(other);
        if (g_str_equal(other_stem, stem)) {
            found = i;
            similar++;
        }
    }
    return similar == 1 ? found : NO_EVENT;
}

static gint by_change(gconstpointer a, gconstpointer b, gpointer scale)
{
    const LntDiffRow *left = a, *right = b;
    double first = lnt_delta(&left->parts, *(LntScale *)scale).change;
    double second = lnt_delta(&right->parts, *(LntScale *)scale).change;
    /* If one share grew by just what another lost, the two differ only by rounding. Compared as
     * floats they tie, and the one that grew comes first. */
    if ((float)fabs(first) != (float)fabs(second))
        return fabs(first) > fabs(second) ? -1 : 1;
    if ((first > 0) != (second > 0))
        return first > 0 ? -1 : 1;
    return strcmp(left->pair->name, right->pair->name);
}

static GArray *list_rows(const LntDiff *diff, const LntDiffEvent *event, LntScale scale)
{
    GArray *rows = lnt_array_new(LntDiffRow);
    LNT_FOR_EACH_POINTER (const LntFunctionPair, pair, diff->pairs) {
        LntDiffRow row = {pair, event->total};
        for (int side = 0; side < LNT_SIDES; side++) {
            row.parts.present[side] = pair->functions[side]->len > 0;
            row.parts.part[side] = (LntTally){0};
            LNT_FOR_EACH_POINTER (const LntFunction, function, pair->functions[side])
                lnt_tally_add(&row.parts.part[side],
                              lnt_function_tally(function, event->index[side]));
        }
        if (pair->chosen || row.parts.part[LNT_OLD].count + row.parts.part[LNT_NEW].count > 0)
            g_array_append_val(rows, row);
    }
    g_array_sort_with_data(rows, by_change, &scale);
    return rows;
}

static void add_event(LntDiff *diff, guint old, guint new)
{
    const LntEvent *before = lnt_profile_event(diff->profiles[LNT_OLD], old);
    const LntEvent *after = lnt_profile_event(diff->profiles[LNT_NEW], new);
    g_autofree char *stem = lnt_event_stem(after->name);
    bool same = g_str_equal(before->name, after->name);
    if (!same)
        g_ptr_array_add(diff->notes,
                        g_strdup_printf("'%s' is compared with '%s'", before->name, after->name));
    LntDiffEvent *event = g_new(LntDiffEvent, 1);
    *event = (LntDiffEvent){
        .name = g_strdup(same ? after->name : stem),
        .unit = g_str_equal(stem, "cpu-clock") || g_str_equal(stem, "task-clock") ? "s" : NULL,
        .index = {old, new},
        .total = lnt_parts_whole(&(LntParts){.whole = {before->total, after->total}}),
        .heats = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_heat_free),
    };
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        event->rows[scale] = list_rows(diff, event, scale);
    g_ptr_array_add(diff->events, event);
}

static char *event_names(const LntProfile *profile)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < profile->events->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", lnt_profile_event(profile, i)->name);
    return g_string_free(names, FALSE);
}

static bool add_events(LntDiff *diff, const char *only, GError **error)
{
    for (int side = 0; side < LNT_SIDES; side++) {
        const LntProfile *profile = diff->profiles[side], *other = diff->profiles[!side];
        guint wanted = only ? find_event(profile, only) : NO_EVENT;
        for (guint i = 0; i < profile->events->len; i++) {
            const char *name = lnt_profile_event(profile, i)->name;
            if (only && i != wanted)
                continue;
            guint match = find_event(other, name);
            if (match == NO_EVENT ||
                find_event(profile, lnt_profile_event(other, match)->name) != i)
                g_ptr_array_add(diff->notes, g_strdup_printf("only %s has the event '%s'",
                                                             profile->label, name));
            else if (side == LNT_OLD)
                add_event(diff, i, match);
        }
    }
    if (diff->events->len > 0)
        return true;
    g_autofree char *old = event_names(diff->profiles[LNT_OLD]);
    g_autofree char *new = event_names(diff->profiles[LNT_NEW]);
    g_autofree char *cause = only ? g_strdup_printf("the event '%s' is not in both profiles", only)
                                  : g_strdup("the profiles have no event in common");
    return lnt_fail(error, "%s" LNT_HINT "'%s' has %s, and '%s' has %s", cause,
                    diff->profiles[LNT_OLD]->label, old, diff->profiles[LNT_NEW]->label, new);
}

/* If a binary is gone, so are the names of its functions. A choice that is not found is then not
 * the user's mistake, so it gives a note instead of an error. */
static GPtrArray *find_pairs(LntDiff *diff, const char *const *choices, GError **error)
{
    bool lost_names = diff->profiles[LNT_OLD]->lost_names || diff->profiles[LNT_NEW]->lost_names;
    GPtrArray *pairs = lnt_pairs_find(diff->profiles, choices, lost_names ? NULL : error);
    if (pairs || !lost_names)
        return pairs;
    g_ptr_array_add(diff->notes,
                    g_strdup("--function is left out, since its names were not found"));
    return lnt_pairs_find(diff->profiles, NULL, error);
}

LntDiff *lnt_diff_new(LntProfile *old, LntProfile *new, const char *const *choices,
                      const char *event, GError **error)
{
    g_autoptr(LntDiff) diff = g_new(LntDiff, 1);
    *diff = (LntDiff){
        .profiles = {old, new},
        .events = g_ptr_array_new_with_free_func(free_event),
        .listings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lnt_listing_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    for (int side = 0; side < LNT_SIDES; side++) {
        LNT_FOR_EACH_POINTER (const char, note, diff->profiles[side]->notes)
            g_ptr_array_add(diff->notes, g_strdup(note));
        lnt_profile_add_unsampled(diff->profiles[side], diff->profiles[!side]);
    }
    diff->pairs = find_pairs(diff, choices, error);
    return diff->pairs && add_events(diff, event, error) ? g_steal_pointer(&diff) : NULL;
}

void lnt_diff_free(LntDiff *diff)
{
    if (!diff)
        return;
    g_ptr_array_unref(diff->events);
    g_hash_table_unref(diff->listings);
    g_clear_pointer(&diff->pairs, g_ptr_array_unref);
    g_ptr_array_unref(diff->notes);
    g_free(diff);
}

static bool add_heat(LntDiff *diff, LntDiffEvent *event, const LntDiffRow *row, GError **error)
{
    LntListing *listing = g_hash_table_lookup(diff->listings, row->pair);
    if (!listing) {
        listing = lnt_listing_new(row->pair, error);
        if (!listing)
            return false;
        g_hash_table_insert(diff->listings, (gpointer)row->pair, listing);
    }
    /* The first function is kept even without code, so that the output can say why it has none. */
    if (row->pair->chosen || listing->rows->len > 0 || event->heats->len == 0)
        g_ptr_array_add(event->heats, lnt_heat_new(listing, event->index, &row->parts));
    return true;
}

/* Code is shown for the first large function, and after that only for those that have changed. */
static bool is_worth_code(const LntDiffEvent *event, const LntDiffRow *row)
{
    return lnt_parts_are_large(&row->parts) && !g_str_equal(row->pair->name, LNT_UNKNOWN_SYMBOL) &&
           (event->heats->len == 0 ||
            lnt_delta(&row->parts, LNT_ABSOLUTE).verdict != LNT_DELTA_NOISE ||
            lnt_delta(&row->parts, LNT_RELATIVE).verdict != LNT_DELTA_NOISE);
}

bool lnt_diff_add_code(LntDiff *diff, LntScale scale, guint count, GError **error)
{
    bool any_chosen =
        diff->pairs->len > 0 && ((const LntFunctionPair *)diff->pairs->pdata[0])->chosen;
    LNT_FOR_EACH_POINTER (LntDiffEvent, event, diff->events) {
        LNT_FOR_EACH (const LntDiffRow, row, event->rows[scale]) {
            bool leads = event->heats->len < count && is_worth_code(event, row);
            if ((any_chosen ? row->pair->chosen : leads) && !add_heat(diff, event, row, error))
                return false;
        }
    }
    return true;
}

GPtrArray *lnt_diff_listed(const LntDiffEvent *event, LntScale scale, bool all)
{
    GPtrArray *listed = g_ptr_array_new();
    LNT_FOR_EACH (LntDiffRow, row, event->rows[scale]) {
        bool matters = lnt_delta(&row->parts, scale).verdict != LNT_DELTA_NOISE ||
                       lnt_parts_are_large(&row->parts);
        if (all || row->pair->chosen || (matters && listed->len < LISTED_ROWS))
            g_ptr_array_add(listed, row);
    }
    return listed;
}

const LntHeat *lnt_diff_heat(const LntDiffEvent *event, const LntFunctionPair *pair)
{
    LNT_FOR_EACH_POINTER (const LntHeat, heat, event->heats) {
        if (heat->listing->pair == pair)
            return heat;
    }
    return NULL;
}

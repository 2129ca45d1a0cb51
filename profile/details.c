/* Ranks the source functions of a diff, and chooses those that are listed and those whose lines and
 * code are shown. */
#include "profile/diff.h"
#include "profile/gaps.h"
#include "profile/moves.h"
#include "profile/noise.h"

/* How many rows are listed: by their own samples, for their callees alone, and as moved. */
enum { LISTED_ROWS = 15, LISTED_CALLERS = 4, LISTED_MOVES = 6 };

/* How many leading rows have their call chains checked, and how many callers of a function of the
 * system have their lines shown. */
enum { CHECKED_ROWS = 3, DETAILED_CALLERS = 3 };

static bool has_changed(const LntParts *parts, LntScale scale)
{
    return lnt_delta(parts, scale).verdict != LNT_DELTA_NOISE;
}

static bool matters(const LntParts *parts, LntScale scale)
{
    return has_changed(parts, scale) || lnt_parts_are_large(parts);
}

static gint by_change(gconstpointer a, gconstpointer b, gpointer data)
{
    const LntSourceRow *left = *(LntSourceRow *const *)a, *right = *(LntSourceRow *const *)b;
    LntScale scale = *(LntScale *)data;
    const LntMove *first = &left->moves[scale], *second = &right->moves[scale];
    if (first->is_all != second->is_all)
        return first->is_all ? 1 : -1;
    gint order =
        lnt_change_compare(lnt_delta(first->is_all ? &left->self : &first->rest, scale).change,
                           lnt_delta(second->is_all ? &right->self : &second->rest, scale).change);
    if (order == 0)
        order = lnt_change_compare(lnt_delta(&left->inclusive, scale).change,
                                   lnt_delta(&right->inclusive, scale).change);
    return order ? order : strcmp(left->function->name, right->function->name);
}

static void rank(const LntDiff *diff, LntDiffEvent *event)
{
    event->samples =
        (LntSamples){diff->source, {event->index[LNT_OLD], event->index[LNT_NEW]}, event->total};
    event->source_rows = lnt_source_rows_new(&event->samples);
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        event->ranked[scale] = g_ptr_array_new();
        LNT_FOR_EACH_POINTER (LntSourceRow, row, event->source_rows) {
            if (row && (row->function->chosen || lnt_source_row_last_host(row)))
                g_ptr_array_add(event->ranked[scale], row);
        }
        lnt_moves_find(event->ranked[scale], scale);
        g_ptr_array_sort_with_data(event->ranked[scale], by_change, &scale);
    }
}

/* Sets `heat` to NULL if the symbol has no code and is not worth saying so. */
static bool find_heat(LntDiff *diff, LntDiffEvent *event, const LntFunctionPair *pair,
                      const LntHeat **heat, GError **error)
{
    LntListing *listing = g_hash_table_lookup(diff->listings, pair);
    if (!listing) {
        listing = lnt_listing_new(pair, error);
        if (!listing)
            return false;
        g_hash_table_insert(diff->listings, (gpointer)pair, listing);
    }
    /* The first function is kept even without code, so that the output can say why it has none. */
    if (!lnt_diff_heat(event, pair) &&
        (pair->chosen || listing->rows->len > 0 || event->details->len == 0)) {
        LntParts parts = lnt_diff_parts(event, pair);
        g_ptr_array_add(event->heats, lnt_heat_new(listing, event->index, &parts));
    }
    *heat = lnt_diff_heat(event, pair);
    return true;
}

/* The symbol whose code is shown for a function. */
static const LntFunctionPair *symbol_of(const LntSourceRow *row)
{
    const LntFunctionPair *own = row->function->symbols;
    const LntSourcePair *host = lnt_source_row_last_host(row);
    return (own && own->chosen) || !host ? own : host->symbols;
}

static bool add_detail(LntDiff *diff, LntDiffEvent *event, const LntSourceRow *row, bool is_caller,
                       GError **error)
{
    if (lnt_diff_detail(event, row->function))
        return true;
    LntDiffDetail detail = {.row = row, .is_caller = is_caller};
    const LntFunctionPair *symbol = symbol_of(row);
    if (symbol && !find_heat(diff, event, symbol, &detail.heat, error))
        return false;
    const LntSourcePair *functions[] = {lnt_source_row_on(row, LNT_OLD),
                                        lnt_source_row_on(row, LNT_NEW)};
    if (!row->function->is_system || row->function->chosen)
        detail.lines = lnt_source_lines_new(&event->samples, functions);
    if (detail.lines)
        lnt_source_loops_find(detail.lines, detail.heat && symbol == row->function->symbols
                                                ? detail.heat->listing
                                                : NULL);
    if (detail.heat || detail.lines || row->callers->len > 0)
        g_array_append_val(event->details, detail);
    return true;
}

/* The system's functions are seldom at fault, so the lines of the caller are shown with them. If
 * that was inlined, so are those of its own caller. */
static bool add_with_callers(LntDiff *diff, LntDiffEvent *event, const LntSourceRow *row,
                             LntScale scale, GError **error)
{
    bool goes_on = row->function->is_system;
    if (!add_detail(diff, event, row, false, error))
        return false;
    for (int i = 0; goes_on && i < DETAILED_CALLERS; i++) {
        const LntRelative *caller = lnt_source_row_caller(row, scale);
        if (!caller || caller->function->is_system || !lnt_source_pair_last(caller->function)->file)
            break;
        row = lnt_diff_row(event, caller->function);
        if (!add_detail(diff, event, row, true, error))
            return false;
        goes_on = lnt_source_row_last_host(row) != row->function;
    }
    return true;
}

static void check_callers(LntDiff *diff, const LntDiffEvent *event, LntScale scale)
{
    for (guint i = 0; i < MIN(event->ranked[scale]->len, CHECKED_ROWS); i++) {
        const LntSourceRow *row = event->ranked[scale]->pdata[i];
        if (lnt_delta(&row->self, scale).verdict == LNT_DELTA_MORE && !row->moves[scale].is_all &&
            lnt_gaps_note_caller(&event->samples, row, diff->notes))
            return;
    }
}

/* Details are shown for the first large function, and after that only for those that changed. */
static bool is_worth_detail(const LntDiffEvent *event, const LntSourceRow *row, LntScale scale)
{
    return lnt_parts_are_large(&row->self) &&
           !g_str_equal(row->function->name, LNT_UNKNOWN_SYMBOL) &&
           (event->details->len == 0 ||
            (!row->moves[scale].is_all &&
             (has_changed(&row->self, LNT_ABSOLUTE) || has_changed(&row->self, LNT_RELATIVE))));
}

static bool add_code(LntDiff *diff, LntDiffRequest request, GError **error)
{
    LntScale scale = request.scale;
    diff->source = lnt_source_pairs_new(diff->profiles, diff->pairs,
                                        (const char *const *)diff->inlined_choices);
    lnt_gaps_note(diff->profiles, diff->source, diff->notes);
    bool any_chosen = false;
    LNT_FOR_EACH_POINTER (const LntSourcePair, function, diff->source->all)
        any_chosen |= function->chosen;
    LNT_FOR_EACH_POINTER (LntDiffEvent, event, diff->events) {
        rank(diff, event);
        check_callers(diff, event, scale);
        LNT_FOR_EACH_POINTER (const LntSourceRow, row, event->source_rows) {
            if (row && g_strcmp0(row->function->name, request.culprit) == 0 &&
                !add_detail(diff, event, row, false, error))
                return false;
        }
        LNT_FOR_EACH_POINTER (const LntSourceRow, row, event->ranked[scale]) {
            bool leads =
                event->details->len < request.n_details && is_worth_detail(event, row, scale);
            if ((any_chosen ? row->function->chosen : leads) &&
                !add_with_callers(diff, event, row, scale, error))
                return false;
        }
    }
    return true;
}

LntDiff *lnt_diff_new_with_code(LntProfile *old, LntProfile *new, LntDiffRequest request,
                                GError **error)
{
    lnt_profiles_allow_for_noise(old, new);
    g_autoptr(LntDiff) diff = lnt_diff_new(old, new, request.choices, request.event, error);
    return diff && add_code(diff, request, error) ? g_steal_pointer(&diff) : NULL;
}

/* Takes one from `room`, if there is any left. */
static bool take_room(guint *room)
{
    return *room > 0 && (*room)-- > 0;
}

GPtrArray *lnt_diff_listed(const LntDiffEvent *event, LntScale scale, bool all)
{
    GPtrArray *listed = g_ptr_array_new();
    guint rows = LISTED_ROWS, callers = LISTED_CALLERS, moves = LISTED_MOVES;
    LNT_FOR_EACH_POINTER (LntSourceRow, row, event->ranked[scale]) {
        bool itself = matters(&row->self, scale);
        bool calls = event->samples.pairs->has_call_chains && !row->function->is_system &&
                     lnt_source_pair_last(row->function)->file &&
                     lnt_parts_are_large(&row->inclusive) && has_changed(&row->inclusive, scale);
        guint *room = row->moves[scale].is_all ? &moves : itself ? &rows : &callers;
        if (((itself || calls) && take_room(room)) || all || row->function->chosen)
            g_ptr_array_add(listed, row);
    }
    return listed;
}

GPtrArray *lnt_diff_callers(const LntSourceRow *row, LntScale scale, bool all)
{
    g_autoptr(GPtrArray) ranked = lnt_relatives_ranked(row->callers, scale);
    GPtrArray *listed = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (LntRelative, caller, ranked) {
        bool is_news = ranked->len > 1 || caller->function != lnt_source_row_last_host(row);
        if (all || (is_news && listed->len < LISTED_CALLERS && matters(&caller->parts, scale)))
            g_ptr_array_add(listed, caller);
    }
    return listed;
}

const LntDiffDetail *lnt_diff_detail(const LntDiffEvent *event, const LntSourcePair *function)
{
    LNT_FOR_EACH (const LntDiffDetail, detail, event->details) {
        if (detail->row->function == function)
            return detail;
    }
    return NULL;
}

const LntHeat *lnt_diff_heat(const LntDiffEvent *event, const LntFunctionPair *pair)
{
    LNT_FOR_EACH_POINTER (const LntHeat, heat, event->heats) {
        if (heat->listing->pair == pair)
            return heat;
    }
    return NULL;
}

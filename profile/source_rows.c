#include "profile/source_rows.h"

#include "profile/packed_stacks.h"

void lnt_samples_walk(const LntSamples *samples, void (*visit)(const LntWalk *, gpointer),
                      gpointer data)
{
    g_autoptr(GArray) levels = lnt_array_new(LntStackLevel);
    for (int side = 0; side < LNT_SIDES; side++) {
        LNT_FOR_EACH_POINTER (const LntStack, stack, samples->pairs->stacks[side]) {
            if (stack->event != samples->event[side])
                continue;
            lnt_source_pairs_levels(samples->pairs, stack, levels);
            visit(&(LntWalk){side, stack, (const LntStackLevel *)levels->data, levels->len}, data);
        }
    }
}

void lnt_walk_count(const LntWalk *walk, LntParts *parts)
{
    lnt_tally_add(&parts->part[walk->side], walk->stack->tally);
}

LntParts lnt_samples_empty(const LntSamples *samples)
{
    const LntTally *whole = samples->total.whole;
    return (LntParts){.whole = {whole[LNT_OLD], whole[LNT_NEW]}, .present = {true, true}};
}

/* A row while it is being counted. */
typedef struct {
    const LntStack *last;        /* a recursive function counts once for each stack */
    GHashTable *callers, *hosts; /* LntSourcePair -> LntRelative */
} Progress;

typedef struct {
    const LntSamples *samples;
    GPtrArray *rows;
    Progress *progress; /* by row */
} Counting;

static void free_row(gpointer data)
{
    LntSourceRow *row = data;
    if (!row)
        return;
    g_ptr_array_unref(row->callers);
    g_ptr_array_unref(row->hosts);
    g_free(row);
}

static LntSourceRow *new_row(const LntSamples *samples, const LntSourcePair *function)
{
    LntParts empty = lnt_samples_empty(samples);
    for (int side = 0; side < LNT_SIDES; side++)
        empty.present[side] = lnt_source_pair_is_present(function, side);
    LntSourceRow *row = g_new(LntSourceRow, 1);
    *row = (LntSourceRow){function, empty, empty, .callers = g_ptr_array_new_with_free_func(g_free),
                          .hosts = g_ptr_array_new_with_free_func(g_free)};
    return row;
}

static LntParts *parts_of(const Counting *counting, GPtrArray *relatives, GHashTable **index,
                          const LntSourcePair *function)
{
    if (!*index)
        *index = g_hash_table_new(NULL, NULL);
    LntRelative *relative = g_hash_table_lookup(*index, function);
    if (!relative) {
        relative = g_new(LntRelative, 1);
        *relative = (LntRelative){function, lnt_samples_empty(counting->samples)};
        g_ptr_array_add(relatives, relative);
        g_hash_table_insert(*index, (gpointer)function, relative);
    }
    return &relative->parts;
}

static const LntSourcePair *find_caller(const LntWalk *walk, guint level)
{
    const LntSourcePair *nearest = NULL;
    for (guint i = level + 1; i < walk->depth; i++) {
        const LntSourcePair *function = walk->levels[i].function;
        if (function == walk->levels[level].function ||
            g_str_equal(function->name, LNT_UNKNOWN_SYMBOL))
            continue;
        if (!function->is_system)
            return function;
        nearest = nearest ? nearest : function;
    }
    return nearest;
}

static const LntSourcePair *find_host(const LntWalk *walk, guint level)
{
    while (level + 1 < walk->depth && walk->levels[level].frame->is_inlined)
        level++;
    return walk->levels[level].function;
}

static void count_stack(const LntWalk *walk, gpointer data)
{
    const Counting *counting = data;
    for (guint i = 0; i < walk->depth; i++) {
        guint index = walk->levels[i].function->index;
        if (!counting->rows->pdata[index])
            counting->rows->pdata[index] = new_row(counting->samples, walk->levels[i].function);
        LntSourceRow *row = counting->rows->pdata[index];
        Progress *progress = &counting->progress[index];
        if (progress->last == walk->stack)
            continue;
        progress->last = walk->stack;
        LntTally tally = i == 0 ? lnt_stack_own_tally(walk->stack) : walk->stack->tally;
        if (i == 0)
            lnt_tally_add(&row->self.part[walk->side], tally);
        lnt_tally_add(&row->inclusive.part[walk->side], tally);
        LntParts *host = parts_of(counting, row->hosts, &progress->hosts, find_host(walk, i));
        lnt_tally_add(&host->part[walk->side], tally);
        const LntSourcePair *caller = find_caller(walk, i);
        if (caller)
            lnt_walk_count(walk, parts_of(counting, row->callers, &progress->callers, caller));
    }
}

GPtrArray *lnt_source_rows_new(const LntSamples *samples)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    LNT_FOR_EACH_POINTER (const LntSourcePair, function, samples->pairs->all)
        g_ptr_array_add(rows, function->chosen ? new_row(samples, function) : NULL);
    g_autofree Progress *progress = g_new0(Progress, rows->len + 1);
    lnt_samples_walk(samples, count_stack, &(Counting){samples, rows, progress});
    LNT_FOR_EACH_POINTER (LntSourceRow, row, rows) {
        if (!row)
            continue;
        g_clear_pointer(&progress[row->function->index].callers, g_hash_table_unref);
        g_clear_pointer(&progress[row->function->index].hosts, g_hash_table_unref);
        for (int scale = 0; scale < LNT_SCALES; scale++)
            row->moves[scale].rest = row->self;
    }
    return rows;
}

static gint by_change(gconstpointer a, gconstpointer b, gpointer scale)
{
    const LntRelative *left = *(LntRelative *const *)a, *right = *(LntRelative *const *)b;
    return lnt_change_compare(lnt_delta(&left->parts, *(LntScale *)scale).change,
                              lnt_delta(&right->parts, *(LntScale *)scale).change);
}

GPtrArray *lnt_relatives_ranked(GPtrArray *relatives, LntScale scale)
{
    GPtrArray *ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, relatives, NULL, NULL);
    g_ptr_array_sort_with_data(ranked, by_change, &scale);
    return ranked;
}

const LntRelative *lnt_source_row_caller(const LntSourceRow *row, LntScale scale)
{
    LntDeltaVerdict verdict = lnt_delta(&row->inclusive, scale).verdict;
    g_autoptr(GPtrArray) callers = lnt_relatives_ranked(row->callers, scale);
    LNT_FOR_EACH_POINTER (const LntRelative, caller, callers) {
        if (verdict != LNT_DELTA_NOISE && lnt_delta(&caller->parts, scale).verdict == verdict)
            return caller;
    }
    return NULL;
}

const LntSourcePair *lnt_source_row_host(const LntSourceRow *row, int side)
{
    const LntRelative *found = NULL;
    LntScale scale = LNT_ABSOLUTE;
    LNT_FOR_EACH_POINTER (const LntRelative, host, row->hosts) {
        if (host->parts.part[side].count > 0 && (!found || by_change(&host, &found, &scale) < 0))
            found = host;
    }
    return found ? found->function : NULL;
}

const LntSourcePair *lnt_source_row_last_host(const LntSourceRow *row)
{
    const LntSourcePair *host = lnt_source_row_host(row, LNT_NEW);
    return host ? host : lnt_source_row_host(row, LNT_OLD);
}

const LntSourcePair *lnt_source_row_on(const LntSourceRow *row, int side)
{
    const LntSourceRow *partner = row->moves[LNT_ABSOLUTE].partner;
    bool renamed =
        partner && !row->function->sides[side].name && !partner->function->sides[!side].name;
    return renamed ? partner->function : row->function;
}

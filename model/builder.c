/* Sorts entries and their samples into LntResults. An entry is one mention of a test, with a status
 * and hashes. Each entry is assigned to a layer, and each layer becomes one LntResults, in which a
 * test's entries are folded into one outcome.
 *
 * Building from input makes a layer for each binary of a test. Merging the batches of a run makes
 * one layer, and drops the entries that the newest replaces. */
#include "model/builder.h"

#include <string.h>

/* Consecutive samples of one series and one entry. */
typedef struct {
    LntCell cell; /* its `outcome` is the index of an entry, not yet of an outcome */
    guint32 layer;
} Piece;

/* Plain arrays, not GArray: a call for each append would double the cost of reading a CSV row. */
struct LntBuilder {
    LntOutcome *entries;
    Piece *pieces;
    double *samples;
    size_t n_entries, n_pieces, n_samples;
    size_t entries_room, pieces_room, samples_room;
    GStringChunk *text;
};

/* The layer that an entry is assigned to, and the test whose outcome it becomes part of. */
typedef struct {
    guint32 entry, layer;
    LntId test;
} Assignment;

enum { DROPPED = G_MAXINT32 }; /* the layer of entries that are left out */

static void *make_room(void *items, size_t *room, size_t needed, size_t size)
{
    if (G_LIKELY(needed <= *room))
        return items;
    *room = MAX(needed, *room * 2);
    return g_realloc_n(items, *room, size);
}

LntBuilder *lnt_builder_new(void)
{
    LntBuilder *builder = g_new0(LntBuilder, 1);
    builder->text = g_string_chunk_new(1024);
    return builder;
}

void lnt_builder_free(LntBuilder *builder)
{
    if (!builder)
        return;
    g_free(builder->entries);
    g_free(builder->pieces);
    g_free(builder->samples);
    g_string_chunk_free(builder->text);
    g_free(builder);
}

static bool same_text(const char *kept, const char *text)
{
    return strcmp(kept ? kept : "", text ? text : "") == 0;
}

static void add_entry(LntBuilder *builder, LntOutcome entry)
{
    builder->entries = make_room(builder->entries, &builder->entries_room, builder->n_entries + 1,
                                 sizeof(LntOutcome));
    builder->entries[builder->n_entries++] = entry;
}

void lnt_builder_test(LntBuilder *builder, LntId test, LntStatus status, const char *given_hash,
                      const char *own_hash)
{
    const LntOutcome *last = builder->n_entries ? &builder->entries[builder->n_entries - 1] : NULL;
    if (last && last->test == test && last->status == status &&
        same_text(last->hash[LNT_HASH_GIVEN], given_hash) &&
        same_text(last->hash[LNT_HASH_OWN], own_hash))
        return;

    LntOutcome entry = {.test = test, .status = status};
    const char *hashes[LNT_HASH_KINDS] = {given_hash, own_hash};
    for (int kind = 0; kind < LNT_HASH_KINDS; kind++) {
        entry.identity.key[kind] = lnt_hash_key(hashes[kind]);
        if (entry.identity.key[kind])
            entry.hash[kind] = g_string_chunk_insert(builder->text, hashes[kind]);
    }
    add_entry(builder, entry);
}

static inline void append_samples(LntBuilder *builder, const double *samples, size_t count)
{
    builder->samples = make_room(builder->samples, &builder->samples_room,
                                 builder->n_samples + count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        builder->samples[builder->n_samples++] = samples[i];
}

void lnt_builder_samples(LntBuilder *builder, LntId series, const double *samples, size_t count,
                         bool multiplexed)
{
    g_assert(builder->n_entries > 0);
    if (count == 0)
        return;
    guint32 entry = (guint32)builder->n_entries - 1;
    LntCell *cell = builder->n_pieces ? &builder->pieces[builder->n_pieces - 1].cell : NULL;
    if (!cell || cell->series != series || cell->outcome != entry) {
        builder->pieces =
            make_room(builder->pieces, &builder->pieces_room, builder->n_pieces + 1, sizeof(Piece));
        cell = &builder->pieces[builder->n_pieces++].cell;
        *cell = (LntCell){.series = series, .outcome = entry, .first = (guint32)builder->n_samples};
    }
    append_samples(builder, samples, count);
    cell->count += (guint32)count;
    cell->multiplexed |= multiplexed;
}

void lnt_builder_margin(LntBuilder *builder, float margin)
{
    g_assert(builder->n_pieces > 0);
    LntCell *cell = &builder->pieces[builder->n_pieces - 1].cell;
    cell->margin = MAX(cell->margin, margin);
}

void lnt_builder_cell(LntBuilder *builder, const LntResults *results, const LntCell *cell)
{
    if (!cell)
        return;
    lnt_builder_samples(builder, cell->series, results->samples + cell->first, cell->count,
                        cell->multiplexed);
    lnt_builder_margin(builder, cell->margin);
}

static int compare_assignments(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const Assignment *left = a, *right = b;
    return left->layer != right->layer ? LNT_COMPARE(left->layer, right->layer)
                                       : LNT_COMPARE(left->test, right->test);
}

static int compare_pieces(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const Piece *left = a, *right = b;
    return left->layer != right->layer ? LNT_COMPARE(left->layer, right->layer)
                                       : LNT_COMPARE(left->cell.series, right->cell.series);
}

/* A stable sort that takes only one pass if the items are in order, as they mostly are. */
static inline void sort(void *items, size_t count, size_t size, GCompareDataFunc compare)
{
    for (size_t i = 1; i < count; i++) {
        if (compare((char *)items + (i - 1) * size, (char *)items + i * size, NULL) > 0) {
            g_qsort_with_data(items, (gint)count, size, compare, NULL);
            return;
        }
    }
}

/* Decides the layer of each of one test's entries, which are in the order of their arrival. */
typedef void (*AssignLayers)(LntOutcome *entries, Assignment *assigned, size_t count);

/* Gives each binary a layer. An entry without a hash stays in the layer of the one before it. */
static void assign_by_binary(LntOutcome *entries, Assignment *assigned, size_t count)
{
    g_autoptr(GHashTable) layers = NULL; /* key -> layer + 1; few tests ever need it */
    const LntIdentity *first = NULL;
    guint32 layer = 0;
    for (size_t i = 0; i < count; i++) {
        LntIdentity *identity = &entries[assigned[i].entry].identity;
        guint64 *key = &identity->key[identity->key[LNT_HASH_OWN] ? LNT_HASH_OWN : LNT_HASH_GIVEN];
        if (*key && !first)
            first = identity;
        if (*key && lnt_identity_compare(*first, *identity) != LNT_BINARY_CHANGED) {
            layer = 0;
        } else if (*key) {
            layers = layers ? layers : g_hash_table_new(g_int64_hash, g_int64_equal);
            if (!g_hash_table_contains(layers, key))
                g_hash_table_insert(layers, key, GUINT_TO_POINTER(g_hash_table_size(layers) + 1));
            layer = GPOINTER_TO_UINT(g_hash_table_lookup(layers, key));
        }
        assigned[i].layer = layer;
    }
}

/* Keeps the entries with the binary and status of the newest, and drops the others. If the newest
 * was skipped, the status comes from an older entry of the same binary. */
static void assign_by_newest(LntOutcome *entries, Assignment *assigned, size_t count)
{
    LntOutcome newest = entries[assigned[count - 1].entry];
    for (size_t i = count - 1; i-- > 0;) {
        const LntOutcome *older = &entries[assigned[i].entry];
        bool rebuilt = lnt_identity_compare(newest.identity, older->identity) == LNT_BINARY_CHANGED;
        if (!rebuilt && newest.status == LNT_STATUS_SKIPPED)
            newest.status = older->status;
        if (rebuilt || older->status != newest.status) {
            assigned[i].layer = DROPPED;
            continue;
        }
        for (int kind = 0; kind < LNT_HASH_KINDS; kind++) {
            if (!newest.identity.key[kind])
                newest.identity.key[kind] = older->identity.key[kind];
        }
    }
}

static void fold_entry(LntOutcome *outcome, const LntOutcome *entry, GStringChunk *text)
{
    if (entry->status == LNT_STATUS_FAIL || outcome->status == LNT_STATUS_SKIPPED)
        outcome->status = entry->status;
    for (int kind = 0; kind < LNT_HASH_KINDS; kind++) {
        if (entry->hash[kind] && entry->identity.key[kind] != outcome->identity.key[kind]) {
            outcome->identity.key[kind] = entry->identity.key[kind];
            outcome->hash[kind] = g_string_chunk_insert(text, entry->hash[kind]);
        }
    }
}

/* The results of one layer, from its sorted assignments and pieces. */
static LntResults *build_layer(const LntBuilder *builder, const Assignment *assigned,
                               size_t n_assigned, const Piece *pieces, size_t n_pieces,
                               guint32 *outcome_of_entry)
{
    size_t n_outcomes = 0, n_cells = 0, n_samples = 0;
    for (size_t i = 0; i < n_assigned; i++)
        n_outcomes += i == 0 || assigned[i].test != assigned[i - 1].test;
    for (size_t i = 0; i < n_pieces; i++) {
        n_cells += i == 0 || pieces[i].cell.series != pieces[i - 1].cell.series;
        n_samples += pieces[i].cell.count;
    }
    LntResults *results = lnt_results_new(n_outcomes, n_cells, n_samples);

    guint32 outcomes = 0, cells = 0, samples = 0;
    for (size_t i = 0; i < n_assigned; i++) {
        if (i == 0 || assigned[i].test != assigned[i - 1].test)
            results->outcomes[outcomes++] =
                (LntOutcome){.test = assigned[i].test, .status = LNT_STATUS_SKIPPED};
        fold_entry(&results->outcomes[outcomes - 1], &builder->entries[assigned[i].entry],
                   results->texts->chunk);
        outcome_of_entry[assigned[i].entry] = outcomes - 1;
    }
    for (size_t i = 0; i < n_pieces; i++) {
        const LntCell *piece = &pieces[i].cell;
        if (i == 0 || piece->series != pieces[i - 1].cell.series)
            results->cells[cells++] = (LntCell){.series = piece->series,
                                                .outcome = outcome_of_entry[piece->outcome],
                                                .first = samples};
        results->cells[cells - 1].count += piece->count;
        results->cells[cells - 1].multiplexed |= piece->multiplexed;
        results->cells[cells - 1].margin = MAX(results->cells[cells - 1].margin, piece->margin);
        memcpy(results->samples + samples, builder->samples + piece->first,
               piece->count * sizeof(double));
        samples += piece->count;
    }
    return results;
}

static GPtrArray *build(LntBuilder *builder, AssignLayers assign_layers)
{
    size_t n_assigned = builder->n_entries, n_pieces = builder->n_pieces;
    g_autofree Assignment *assigned = g_new(Assignment, n_assigned + 1);
    for (guint32 i = 0; i < n_assigned; i++)
        assigned[i] = (Assignment){.entry = i, .test = builder->entries[i].test};
    sort(assigned, n_assigned, sizeof(Assignment), compare_assignments);
    for (size_t start = 0, end = 0; start < n_assigned; start = end) {
        while (end < n_assigned && assigned[end].test == assigned[start].test)
            end++;
        if (end - start > 1)
            assign_layers(builder->entries, assigned + start, end - start);
    }
    sort(assigned, n_assigned, sizeof(Assignment), compare_assignments);

    g_autofree guint32 *by_entry = g_new0(guint32, n_assigned + 1);
    for (size_t i = 0; i < n_assigned; i++)
        by_entry[assigned[i].entry] = assigned[i].layer;
    Piece none;
    Piece *pieces = n_pieces ? builder->pieces : &none;
    for (size_t i = 0; i < n_pieces; i++)
        pieces[i].layer = by_entry[pieces[i].cell.outcome];
    sort(pieces, n_pieces, sizeof(Piece), compare_pieces);

    GPtrArray *layers = lnt_results_array_new();
    size_t next = 0, piece = 0;
    do {
        size_t first = next, first_piece = piece;
        while (next < n_assigned && assigned[next].layer == layers->len)
            next++;
        while (piece < n_pieces && pieces[piece].layer == layers->len)
            piece++;
        g_ptr_array_add(layers, build_layer(builder, assigned + first, next - first,
                                            pieces + first_piece, piece - first_piece, by_entry));
    } while (next < n_assigned && assigned[next].layer != DROPPED);
    return layers;
}

GPtrArray *lnt_builder_finish(LntBuilder *builder)
{
    return build(builder, assign_by_binary);
}

/* Whether a run has results of a renamed test under its new name too. They are two tests then. */
static bool is_superseded(const GPtrArray *batches, const LntIdMap *map, LntId test)
{
    LntId successor = map && map->successors ? map->successors[test] : LNT_NO_ID;
    for (guint i = 0; successor != LNT_NO_ID && i < batches->len; i++) {
        const LntOutcome *outcome = lnt_results_outcome(batches->pdata[i], successor);
        if (outcome && outcome->status != LNT_STATUS_SKIPPED)
            return true;
    }
    return false;
}

static void convert(double *samples, const LntResults *batch, const LntUnit *conversions)
{
    for (const LntCell *cell = batch->cells; cell < batch->cells + batch->n_cells; cell++) {
        for (size_t i = cell->first; i < cell->first + cell->count; i++) {
            double value = lnt_unit_convert(&conversions[cell->series], samples[i]);
            samples[i] = CLAMP(value, -G_MAXDOUBLE, G_MAXDOUBLE);
        }
    }
}

static void add_batch(LntBuilder *builder, const GPtrArray *batches, guint index,
                      const LntIdMap *map)
{
    const LntResults *batch = batches->pdata[index];
    size_t first_entry = builder->n_entries;
    for (size_t i = 0; i < batch->n_outcomes; i++) {
        LntOutcome entry = batch->outcomes[i];
        if (is_superseded(batches, map, entry.test))
            entry = (LntOutcome){.test = entry.test, .status = LNT_STATUS_SKIPPED};
        entry.test = map ? map->tests[entry.test] : entry.test;
        add_entry(builder, entry);
    }
    builder->pieces = make_room(builder->pieces, &builder->pieces_room,
                                builder->n_pieces + batch->n_cells, sizeof(Piece));
    for (size_t i = 0; i < batch->n_cells; i++) {
        LntCell cell = batch->cells[i];
        const LntOutcome *outcome = &batch->outcomes[cell.outcome];
        /* The samples of a skipped test must not join those of a batch that measured it. */
        if ((outcome->status == LNT_STATUS_SKIPPED && batches->len > 1) ||
            is_superseded(batches, map, outcome->test))
            continue;
        cell.series = map ? map->series[cell.series] : cell.series;
        cell.outcome += (guint32)first_entry;
        cell.first += (guint32)builder->n_samples;
        builder->pieces[builder->n_pieces++].cell = cell;
    }
    append_samples(builder, batch->samples, batch->n_samples);
    if (map && map->conversions && batch->n_cells > 0)
        convert(builder->samples + builder->n_samples - batch->n_samples, batch, map->conversions);
}

LntResults *lnt_results_merge(const GPtrArray *batches, const LntIdMap *map)
{
    if (batches->len == 1 && (!map || map->is_identity))
        return lnt_results_ref(batches->pdata[0]);
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (guint i = 0; i < batches->len; i++)
        add_batch(builder, batches, i, map);
    g_autoptr(GPtrArray) layers = build(builder, assign_by_newest);
    return lnt_results_ref(layers->pdata[0]);
}

LntResults *lnt_results_renumber(LntResults *results, const LntIdMap *map)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, results);
    return lnt_results_merge(alone, map);
}

#include "engine/checkpoint.h"

#include <string.h>
#include <xxhash.h>
#include <zlib.h>

#include "store/store.h"

extern const char lnt_code_hash[];

/* Findings and totals are kept in volumes of this many runs, each written once. A state holds only
 * those since the last volume, so a night's work does not grow with the history. */
enum { VOLUME_RUNS = 64 };

/* The store has a slot for each interval, which holds the state at the last multiple of it. That is
 * never past the newest run, to which reruns and shards may still add. The long interval saves a
 * whole replay when a run is imported a little late. The volumes take the slots after these. */
static const LntPosition INTERVALS[] = {VOLUME_RUNS, 4};
enum { STATE_SLOTS = G_N_ELEMENTS(INTERVALS) };

struct LntCheckpoints {
    const LntEngine *engine;
    const LntHistory *history;
    char *owner;   /* the name under which they are stored; NULL if none are to be */
    guint64 *keys; /* of the state before each run */
    LntPosition n_keys;
    guint64 *traits; /* of the first 0, 1, ... series: the settings, and what the input declared */
    GArray *stored;  /* LntCheckpoint */
};

/* Findings are compressed only where there are this many. They are then mostly of tests that join
 * and leave, and nearly all alike. A few would shrink little, and every report reads them all. */
enum { MANY_FINDINGS = 1000 };

/* The parts of a checkpoint, in their order. A volume has only the first two. */
enum { FINDINGS, PAST_TOTALS, TOTALS_STATE, DETECTOR_STATE, PARTS };

typedef struct {
    guint64 n_series;
    guint64 traits; /* of the first n_series */
    guint64 n_findings;
    guint64 sizes[PARTS];
} Header;

typedef struct {
    GBytes *of[PARTS];
    guint n_findings;
} Parts;

static void clear_parts(Parts *parts)
{
    for (int part = 0; part < PARTS; part++)
        g_bytes_unref(parts->of[part]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, clear_parts)

#define MIX(key, value) ((key) = XXH3_64bits_withSeed(&(value), sizeof(value), (key)))

static guint64 mix_text(guint64 key, const char *text)
{
    return XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) + 1 : 0, key);
}

static guint64 first_key(const LntHistory *history)
{
    /* A store may be shared by machines whose words differ in size or byte order. */
    const gsize word = sizeof(gsize);
    guint64 key = mix_text(0, lnt_code_hash);
    MIX(key, word);
    const GArray *decisions = lnt_triage_decisions(history);
    LNT_FOR_EACH (const LntDecision, decision, decisions) {
        const LntTriage *triage = decision->stored;
        if (triage->kind == LNT_TRIAGE_RENAME)
            key = mix_text(mix_text(key, triage->test), triage->new_name);
    }
    return key;
}

/* A schema that comes late changes what the earlier samples mean. */
static guint64 mix_conversions(guint64 key, const LntHistory *history)
{
    const LntUnit *conversions = history->renamed ? history->renamed->conversions : NULL;
    for (LntId id = 0; conversions && id < lnt_catalog_n_series(history->submitted); id++) {
        const double factor[] = {id, conversions[id].multiplier / conversions[id].divisor};
        if (factor[1] != 1)
            MIX(key, factor);
    }
    return key;
}

/* For each run, a digest of the experiments that were made while it was the newest. */
static gint64 *digest_experiments(const LntHistory *history)
{
    gint64 *digests = g_new0(gint64, history->runs->len);
    LNT_FOR_EACH (const LntExperimentTally, tally, history->tallies) {
        LntPosition position = lnt_history_find(history, tally->revision);
        if (position != LNT_NO_POSITION)
            digests[position] += tally->digest;
    }
    return digests;
}

static guint64 next_key(guint64 key, const LntHistory *history, LntPosition position,
                        gint64 experiments)
{
    const LntRun *run = lnt_history_run(history, position);
    const GArray *restarts = lnt_triage_restarts(history, position);
    const gint64 facts[] = {run->batches->len, restarts ? restarts->len : 0, experiments,
                            run->replaced};
    MIX(key, facts);
    LNT_FOR_EACH (const LntBatch, batch, run->batches)
        MIX(key, batch->stored_id);
    for (guint i = 0; restarts && i < restarts->len; i++)
        MIX(key, g_array_index(restarts, LntId, i));
    return key;
}

static guint64 *traits_keys(const LntCatalog *catalog, const LntSettings *settings)
{
    guint64 *keys = g_new0(guint64, lnt_catalog_n_series(catalog) + 1);
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        LntTraits traits = lnt_series_traits(catalog, id, settings);
        const double values[] = {traits.min_change,       traits.min_amount,   traits.confidence,
                                 traits.higher_is_better, traits.follows_hash, traits.is_exact};
        keys[id + 1] = mix_text(keys[id], traits.unit);
        MIX(keys[id + 1], values);
    }
    return keys;
}

/* A branch reads the checkpoints of the main line, but must not overwrite them. One that has a few
 * runs of its own shares one of a few names with other branches, which bounds the cache's size. */
static char *owner_of(const LntHistory *history)
{
    enum { FEW_RUNS = 4, BRANCH_NAMES = 4 };
    LntPosition end = MIN(history->runs->len, history->first_trial), fork = end;
    while (fork > 0 && lnt_history_run(history, fork - 1)->place != LNT_ON_MAIN_LINE)
        fork--;
    if (fork == end)
        return g_strdup(history->machine);
    guint branch = g_str_hash(lnt_history_revision(history, fork)) % BRANCH_NAMES;
    return end - fork < FEW_RUNS ? NULL
                                 : g_strdup_printf("%s\nbranch %u", history->machine, branch);
}

/* The checkpoints of the main line, and of the history's branch. */
static GArray *list_stored(LntStore *store, const char *machine, const char *owner)
{
    GArray *stored = lnt_store_checkpoints(store, machine);
    if (owner && !g_str_equal(owner, machine)) {
        g_autoptr(GArray) own = lnt_store_checkpoints(store, owner);
        g_array_append_vals(stored, own->data, own->len);
    }
    return stored;
}

LntCheckpoints *lnt_checkpoints_new(const LntEngine *engine, const LntHistory *history)
{
    if (!engine->store || !history->load)
        return NULL;
    LntCheckpoints *checkpoints = g_new(LntCheckpoints, 1);
    guint64 *keys = g_new(guint64, history->runs->len + 1);
    keys[0] = mix_conversions(first_key(history), history);
    g_autofree gint64 *experiments = digest_experiments(history);
    LntPosition count = 0;
    for (; count < MIN(history->runs->len, history->first_trial); count++)
        keys[count + 1] = next_key(keys[count], history, count, experiments[count]);
    char *owner = owner_of(history);
    *checkpoints = (LntCheckpoints){.engine = engine,
                                    .history = history,
                                    .owner = owner,
                                    .keys = keys,
                                    .n_keys = count + 1,
                                    .traits = traits_keys(history->catalog, engine->settings),
                                    .stored = list_stored(engine->store, history->machine, owner)};
    return checkpoints;
}

void lnt_checkpoints_free(LntCheckpoints *checkpoints)
{
    if (!checkpoints)
        return;
    g_array_unref(checkpoints->stored);
    g_free(checkpoints->traits);
    g_free(checkpoints->keys);
    g_free(checkpoints->owner);
    g_free(checkpoints);
}

static bool is_current_state(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint)
{
    return checkpoint.slot < STATE_SLOTS && checkpoint.position < checkpoints->n_keys &&
           checkpoint.key == checkpoints->keys[checkpoint.position];
}

static LntPosition volume_start(LntPosition position)
{
    return position - position % VOLUME_RUNS;
}

static LntCheckpoint volume_from(const LntCheckpoints *checkpoints, LntPosition start)
{
    LntPosition end = start + VOLUME_RUNS;
    return (LntCheckpoint){STATE_SLOTS + start / VOLUME_RUNS, end, checkpoints->keys[end]};
}

/* False if the checkpoint is absent, or was made with other traits. */
static bool read_parts(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint, Parts *parts)
{
    LntStore *store = checkpoints->engine->store;
    const char *machine = checkpoints->history->machine, *owner = checkpoints->owner;
    g_autoptr(GBytes) bytes = lnt_store_read_checkpoint(store, machine, checkpoint);
    if (!bytes && owner && !g_str_equal(owner, machine))
        bytes = lnt_store_read_checkpoint(store, owner, checkpoint);
    gsize size = 0, at = sizeof(Header);
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    if (header.n_series > lnt_catalog_n_series(checkpoints->history->catalog) ||
        header.traits != checkpoints->traits[header.n_series])
        return false;
    parts->n_findings = (guint)header.n_findings;
    for (int part = 0; part < PARTS; at += header.sizes[part++]) {
        if (header.sizes[part] > size - at)
            return false;
        parts->of[part] = g_bytes_new_from_bytes(bytes, at, header.sizes[part]);
    }
    return true;
}

static void append_items(GArray *items, GBytes *bytes)
{
    g_array_append_vals(items, g_bytes_get_data(bytes, NULL),
                        (guint)(g_bytes_get_size(bytes) / g_array_get_element_size(items)));
}

static bool append_findings(GArray *findings, const Parts *parts)
{
    GBytes *stored = parts->of[FINDINGS];
    if (parts->n_findings < MANY_FINDINGS) {
        append_items(findings, stored);
        return true;
    }
    guint first = findings->len;
    uLongf size = parts->n_findings * sizeof(LntFinding);
    g_array_set_size(findings, first + parts->n_findings);
    return uncompress((Bytef *)&g_array_index(findings, LntFinding, first), &size,
                      g_bytes_get_data(stored, NULL), g_bytes_get_size(stored)) == Z_OK;
}

/* Also appends its findings and totals to those of `progress`. */
static bool read_results(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint, Parts *parts,
                         LntProgress *progress)
{
    if (!read_parts(checkpoints, checkpoint, parts) || !append_findings(progress->findings, parts))
        return false;
    append_items(progress->past_totals, parts->of[PAST_TOTALS]);
    return true;
}

static bool load(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint, LntPosition first,
                 LntProgress *progress)
{
    const LntCatalog *catalog = checkpoints->history->catalog;
    const LntSettings *settings = checkpoints->engine->settings;
    LntPosition kept_from = volume_start(MIN(first, checkpoint.position));
    for (LntPosition at = kept_from; at < volume_start(checkpoint.position); at += VOLUME_RUNS) {
        g_auto(Parts) volume = {0};
        if (!read_results(checkpoints, volume_from(checkpoints, at), &volume, progress))
            return false;
    }
    g_auto(Parts) state = {0};
    g_autoptr(LntTotals) totals = lnt_totals_new(catalog, settings);
    if (!read_results(checkpoints, checkpoint, &state, progress) ||
        !lnt_totals_load(totals, state.of[TOTALS_STATE], checkpoint.position))
        return false;
    progress->detector = lnt_detector_load(catalog, settings, state.of[DETECTOR_STATE]);
    if (!progress->detector)
        return false;
    progress->totals = g_steal_pointer(&totals);
    progress->kept_from = kept_from;
    progress->next = checkpoint.position;
    return true;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const LntCheckpoint *)b)->position, ((const LntCheckpoint *)a)->position);
}

void lnt_checkpoints_resume(LntCheckpoints *checkpoints, LntPosition first, LntPosition last,
                            LntProgress *progress)
{
    g_array_sort(checkpoints->stored, newest_first);
    LNT_FOR_EACH (LntCheckpoint, checkpoint, checkpoints->stored) {
        if (checkpoint->position > last || !is_current_state(checkpoints, *checkpoint))
            continue;
        if (load(checkpoints, *checkpoint, first, progress))
            return;
        g_array_set_size(progress->findings, 0);
        g_array_set_size(progress->past_totals, 0);
        checkpoint->position = LNT_NO_POSITION; /* so that it is written again */
    }
}

/* The last items of a list: those whose run, an LntPosition at `run_offset`, is `from` or later. */
static GBytes *items_from(GArray *items, size_t run_offset, LntPosition from)
{
    size_t size = g_array_get_element_size(items), first = items->len;
    while (first > 0 &&
           G_STRUCT_MEMBER(LntPosition, items->data, (first - 1) * size + run_offset) >= from)
        first--;
    return g_bytes_new_static(first < items->len ? items->data + first * size : NULL,
                              (items->len - first) * size);
}

static GBytes *compressed(GBytes *bytes)
{
    uLongf size = compressBound(g_bytes_get_size(bytes));
    Bytef *data = g_malloc(size);
    int status = compress2(data, &size, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                           Z_BEST_SPEED);
    g_assert(status == Z_OK); /* it has room, so only a lack of memory can stop it */
    return g_bytes_new_take(data, size);
}

/* Writes the results from the run `from` on and, unless it is a volume, the state. */
static void write_checkpoint(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint,
                             const LntProgress *progress, LntPosition from)
{
    bool state = checkpoint.slot < STATE_SLOTS;
    g_autoptr(GBytes) findings = items_from(progress->findings, offsetof(LntFinding, raised), from);
    gsize n_findings = g_bytes_get_size(findings) / sizeof(LntFinding);
    g_auto(Parts) parts = {
        .of = {
            [FINDINGS] = n_findings < MANY_FINDINGS ? g_bytes_ref(findings) : compressed(findings),
            [PAST_TOTALS] = items_from(progress->past_totals, offsetof(LntTotal, run), from),
            [TOTALS_STATE] = state ? lnt_totals_save(progress->totals) : g_bytes_new(NULL, 0),
            [DETECTOR_STATE] = state ? lnt_detector_save(progress->detector) : g_bytes_new(NULL, 0),
        }};
    LntId n_series = lnt_catalog_n_series(checkpoints->history->catalog);
    Header header = {
        .n_series = n_series, .traits = checkpoints->traits[n_series], .n_findings = n_findings};
    /* The parts are not joined, since a copy of a large suite's state takes tens of megabytes. */
    g_autoptr(GBytes) header_bytes = g_bytes_new_static(&header, sizeof header);
    GBytes *pieces[1 + PARTS] = {header_bytes};
    for (int part = 0; part < PARTS; part++) {
        header.sizes[part] = g_bytes_get_size(parts.of[part]);
        pieces[1 + part] = parts.of[part];
    }
    lnt_store_write_checkpoint(checkpoints->engine->store, checkpoints->owner, checkpoint, pieces,
                               G_N_ELEMENTS(pieces));
}

static void offer_volume(const LntCheckpoints *checkpoints, const LntProgress *progress)
{
    LntPosition start = progress->next - VOLUME_RUNS;
    if (progress->next % VOLUME_RUNS != 0 || progress->kept_from > start)
        return;
    g_auto(Parts) stored = {0};
    if (!read_parts(checkpoints, volume_from(checkpoints, start), &stored))
        write_checkpoint(checkpoints, volume_from(checkpoints, start), progress, start);
}

static void offer_state(const LntCheckpoints *checkpoints, const LntProgress *progress)
{
    LntPosition newest = checkpoints->history->runs->len - 1, next = progress->next;
    guint slot = 0;
    while (slot < STATE_SLOTS && next != newest - newest % INTERVALS[slot])
        slot++;
    if (slot == STATE_SLOTS)
        return;
    LNT_FOR_EACH (const LntCheckpoint, stored, checkpoints->stored) {
        if (stored->position == next && is_current_state(checkpoints, *stored))
            return;
    }
    write_checkpoint(checkpoints, (LntCheckpoint){slot, next, checkpoints->keys[next]}, progress,
                     volume_start(next));
}

bool lnt_checkpoints_are_written(const LntCheckpoints *checkpoints)
{
    return checkpoints && checkpoints->owner && checkpoints->engine->writes_cache &&
           checkpoints->history->first_trial == LNT_NO_POSITION;
}

void lnt_checkpoints_offer(LntCheckpoints *checkpoints, const LntProgress *progress)
{
    if (!lnt_checkpoints_are_written(checkpoints) || progress->next == 0)
        return;
    offer_volume(checkpoints, progress);
    offer_state(checkpoints, progress);
}

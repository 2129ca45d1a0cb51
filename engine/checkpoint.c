#include "engine/checkpoint.h"

#include <string.h>
#include <xxhash.h>

#include "store/store.h"

extern const char lnt_code_digest[];

/* Findings are kept in volumes of this many runs, each written once. A state holds only those since
 * the last volume, so a night's work does not grow with the history. */
enum { VOLUME_RUNS = 64 };

/* Each of these slots holds the state at the last multiple of its interval before the newest run,
 * to which reruns and shards may still add. The long one spares a run that is a little late a whole
 * replay. The volumes take the slots after them. */
static const LntPosition INTERVALS[] = {VOLUME_RUNS, 4};
enum { STATE_SLOTS = G_N_ELEMENTS(INTERVALS) };

struct LntCheckpoints {
    const LntEngine *engine;
    const LntHistory *history;
    guint64 *keys; /* of the state before each run */
    LntPosition n_keys;
    guint64 *traits; /* of the first 0, 1, ... series: the settings, and what the input declared */
    GArray *stored;  /* LntCheckpoint */
};

/* It is followed by the findings and then, except in a volume, by the detector's state. */
typedef struct {
    guint64 traits; /* of the first n_series */
    guint32 n_series, n_findings;
} Header;

#define MIX(key, value) ((key) = XXH3_64bits_withSeed(&(value), sizeof(value), (key)))

static guint64 mix_text(guint64 key, const char *text)
{
    return XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) + 1 : 0, key);
}

static guint64 first_key(const LntEngine *engine, const char *machine)
{
    /* A store may be shared by machines whose words differ in size or byte order. */
    const gsize word = sizeof(gsize);
    guint64 key = mix_text(0, lnt_code_digest);
    MIX(key, word);
    for (guint i = 0; i < engine->renames->len; i++) {
        const LntTriage *triage = engine->renames->pdata[i];
        if (lnt_triage_applies(triage, machine))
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

static guint64 next_key(guint64 key, const LntRun *run, LntStep step)
{
    const size_t counts[] = {run->batches->len, step.n_restarts, step.n_rerun_results};
    MIX(key, counts);
    for (guint i = 0; i < run->batches->len; i++)
        MIX(key, g_array_index(run->batches, LntBatch, i).stored_id);
    for (size_t i = 0; i < step.n_restarts; i++)
        MIX(key, step.restarts[i]);
    for (size_t i = 0; i < step.n_rerun_results; i++) {
        const LntRerunResult *settled = &step.rerun_results[i];
        const guint32 ids[] = {settled->series, settled->since, settled->last_good,
                               settled->changed};
        MIX(key, ids);
        MIX(key, settled->figures);
    }
    return key;
}

static guint64 *traits_keys(const LntCatalog *catalog, const LntSettings *settings)
{
    guint64 *keys = g_new0(guint64, lnt_catalog_n_series(catalog) + 1);
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        LntTraits traits = lnt_series_traits(catalog, id, settings);
        const double values[] = {traits.min_change, traits.confidence, traits.higher_is_better,
                                 traits.follows_hash};
        keys[id + 1] = mix_text(keys[id], traits.unit);
        MIX(keys[id + 1], values);
    }
    return keys;
}

LntCheckpoints *lnt_checkpoints_new(const LntEngine *engine, const LntHistory *history,
                                    const LntScript *script)
{
    if (!engine->store || !history->load)
        return NULL;
    LntCheckpoints *checkpoints = g_new(LntCheckpoints, 1);
    guint64 *keys = g_new(guint64, history->runs->len + 1);
    keys[0] = mix_conversions(first_key(engine, history->machine), history);
    LntPosition count = 0;
    for (; count < history->runs->len; count++) {
        const LntRun *run = lnt_history_run(history, count);
        if (g_array_index(run->batches, LntBatch, 0).stored_id == 0)
            break; /* a trial run */
        keys[count + 1] = next_key(keys[count], run, lnt_script_step(script, count));
    }
    *checkpoints =
        (LntCheckpoints){.engine = engine,
                         .history = history,
                         .keys = keys,
                         .n_keys = count + 1,
                         .traits = traits_keys(history->catalog, engine->settings),
                         .stored = lnt_store_checkpoints(engine->store, history->machine)};
    return checkpoints;
}

void lnt_checkpoints_free(LntCheckpoints *checkpoints)
{
    if (!checkpoints)
        return;
    g_array_unref(checkpoints->stored);
    g_free(checkpoints->traits);
    g_free(checkpoints->keys);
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

/* Appends the findings, unless `findings` is NULL, and returns the bytes that follow them. NULL if
 * the checkpoint is absent or was made with other traits. */
static GBytes *read_checkpoint(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint,
                               GArray *findings)
{
    g_autoptr(GBytes) bytes = lnt_store_read_checkpoint(checkpoints->engine->store,
                                                        checkpoints->history->machine, checkpoint);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Header header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, data, sizeof header);
    gsize state_at = sizeof header + (gsize)header.n_findings * sizeof(LntFinding);
    if (state_at > size || header.n_series > lnt_catalog_n_series(checkpoints->history->catalog) ||
        header.traits != checkpoints->traits[header.n_series])
        return NULL;
    if (findings)
        g_array_append_vals(findings, data + sizeof header, header.n_findings);
    return g_bytes_new_from_bytes(bytes, state_at, size - state_at);
}

static bool read_volume(const LntCheckpoints *checkpoints, LntPosition start, GArray *findings)
{
    g_autoptr(GBytes) rest =
        read_checkpoint(checkpoints, volume_from(checkpoints, start), findings);
    return rest;
}

static bool load(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint,
                 LntPosition findings_from, LntProgress *progress)
{
    LntPosition first = volume_start(MIN(findings_from, checkpoint.position));
    for (LntPosition at = first; at < volume_start(checkpoint.position); at += VOLUME_RUNS) {
        if (!read_volume(checkpoints, at, progress->findings))
            return false;
    }
    g_autoptr(GBytes) state = read_checkpoint(checkpoints, checkpoint, progress->findings);
    if (state)
        progress->detector =
            lnt_detector_load(checkpoints->history->catalog, checkpoints->engine->settings, state);
    if (!progress->detector)
        return false;
    progress->findings_from = first;
    progress->next = checkpoint.position;
    return true;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    LntPosition left = ((const LntCheckpoint *)a)->position;
    LntPosition right = ((const LntCheckpoint *)b)->position;
    return (left < right) - (left > right);
}

void lnt_checkpoints_resume(LntCheckpoints *checkpoints, LntPosition start,
                            LntPosition findings_from, LntProgress *progress)
{
    g_array_sort(checkpoints->stored, newest_first);
    for (guint i = 0; i < checkpoints->stored->len; i++) {
        LntCheckpoint *checkpoint = &g_array_index(checkpoints->stored, LntCheckpoint, i);
        if (checkpoint->position > start || !is_current_state(checkpoints, *checkpoint))
            continue;
        if (load(checkpoints, *checkpoint, findings_from, progress))
            return;
        g_array_set_size(progress->findings, 0);
        checkpoint->position = LNT_NO_POSITION; /* so that it is written again */
    }
}

/* With the findings from `from` on. `state` is NULL for a volume. */
static void write_checkpoint(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint,
                             const GArray *findings, LntPosition from, GBytes *state)
{
    guint first = findings->len;
    while (first > 0 && g_array_index(findings, LntFinding, first - 1).raised >= from)
        first--;
    LntId n_series = lnt_catalog_n_series(checkpoints->history->catalog);
    Header header = {checkpoints->traits[n_series], n_series, findings->len - first};

    gsize findings_size = header.n_findings * sizeof(LntFinding);
    gsize state_size = state ? g_bytes_get_size(state) : 0;
    GString *data = g_string_sized_new(sizeof header + findings_size + state_size);
    g_string_append_len(data, (const char *)&header, sizeof header);
    if (header.n_findings > 0)
        g_string_append_len(data, (const char *)&g_array_index(findings, LntFinding, first),
                            (gssize)findings_size);
    if (state)
        g_string_append_len(data, g_bytes_get_data(state, NULL), (gssize)state_size);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(data);
    lnt_store_write_checkpoint(checkpoints->engine->store, checkpoints->history->machine,
                               checkpoint, bytes);
}

static void offer_volume(const LntCheckpoints *checkpoints, const LntProgress *progress)
{
    if (progress->next % VOLUME_RUNS != 0)
        return;
    LntPosition start = progress->next - VOLUME_RUNS;
    if (progress->findings_from <= start && !read_volume(checkpoints, start, NULL))
        write_checkpoint(checkpoints, volume_from(checkpoints, start), progress->findings, start,
                         NULL);
}

static void offer_state(const LntCheckpoints *checkpoints, const LntProgress *progress)
{
    LntPosition newest = checkpoints->history->runs->len - 1, next = progress->next;
    guint slot = 0;
    while (slot < STATE_SLOTS && next != newest - newest % INTERVALS[slot])
        slot++;
    if (slot == STATE_SLOTS)
        return;
    for (guint i = 0; i < checkpoints->stored->len; i++) {
        LntCheckpoint stored = g_array_index(checkpoints->stored, LntCheckpoint, i);
        if (stored.position == next && is_current_state(checkpoints, stored))
            return;
    }
    g_autoptr(GBytes) state = lnt_detector_save(progress->detector);
    write_checkpoint(checkpoints, (LntCheckpoint){slot, next, checkpoints->keys[next]},
                     progress->findings, volume_start(next), state);
}

void lnt_checkpoints_offer(LntCheckpoints *checkpoints, const LntProgress *progress)
{
    bool all_stored = checkpoints->n_keys > checkpoints->history->runs->len;
    if (!checkpoints->engine->writes_cache || !all_stored || progress->next == 0)
        return;
    offer_volume(checkpoints, progress);
    offer_state(checkpoints, progress);
}

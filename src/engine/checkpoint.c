#include "engine/checkpoint.h"

#include <string.h>
#include <xxhash.h>

#include "store/cache.h"

extern const char lnt_code_digest[];

/* Each slot holds the state at the last multiple of its interval before the newest run, to which
 * reruns and shards may still add. The long one spares a run that is a little late a whole replay.
 */
static const LntPosition INTERVALS[] = {64, 4};

/* Findings are kept for more runs than any page draws. */
enum { KEPT_RUNS = 128 };

struct LntCheckpoints {
    const LntEngine *engine;
    const LntHistory *history;
    guint64 *keys; /* of the state before each run */
    LntPosition n_keys;
    GArray *stored; /* LntCheckpoint */
};

/* It is followed by the findings, and then by the detector's state. */
typedef struct {
    guint64 traits; /* of the first n_series: the settings, and what the input has declared since */
    guint32 n_series, n_findings, findings_from, unused;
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

static guint64 next_key(guint64 key, const LntRun *run, LntStep step)
{
    const size_t counts[] = {run->batches->len, step.n_restarts, step.n_settlements};
    MIX(key, counts);
    for (guint i = 0; i < run->batches->len; i++)
        MIX(key, g_array_index(run->batches, LntBatch, i).stored_id);
    for (size_t i = 0; i < step.n_restarts; i++)
        MIX(key, step.restarts[i]);
    for (size_t i = 0; i < step.n_settlements; i++) {
        const LntSettlement *settled = &step.settlements[i];
        const guint32 ids[] = {settled->series, settled->since, settled->last_good,
                               settled->changed};
        MIX(key, ids);
        MIX(key, settled->figures);
    }
    return key;
}

static guint64 traits_key(const LntCheckpoints *checkpoints, LntId n_series)
{
    guint64 key = 0;
    for (LntId id = 0; id < n_series; id++) {
        LntTraits traits =
            lnt_series_traits(checkpoints->history->catalog, id, checkpoints->engine->settings);
        const double values[] = {traits.min_change, traits.confidence, traits.higher_is_better,
                                 traits.follows_hash};
        key = mix_text(key, traits.unit);
        MIX(key, values);
    }
    return key;
}

LntCheckpoints *lnt_checkpoints_new(const LntEngine *engine, const LntHistory *history,
                                    const LntScript *script)
{
    if (!engine->store || !history->load)
        return NULL;
    LntCheckpoints *checkpoints = g_new(LntCheckpoints, 1);
    guint64 *keys = g_new(guint64, history->runs->len + 1);
    keys[0] = first_key(engine, history->machine);
    LntPosition count = 0;
    for (; count < history->runs->len; count++) {
        const LntRun *run = lnt_history_run(history, count);
        if (g_array_index(run->batches, LntBatch, 0).stored_id == 0)
            break; /* a trial run */
        keys[count + 1] = next_key(keys[count], run, lnt_script_step(script, count));
    }
    *checkpoints = (LntCheckpoints){engine, history, keys, count + 1,
                                    lnt_store_checkpoints(engine->store, history->machine)};
    return checkpoints;
}

void lnt_checkpoints_free(LntCheckpoints *checkpoints)
{
    if (!checkpoints)
        return;
    g_array_unref(checkpoints->stored);
    g_free(checkpoints->keys);
    g_free(checkpoints);
}

static bool is_current(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint)
{
    return checkpoint.position < checkpoints->n_keys &&
           checkpoint.key == checkpoints->keys[checkpoint.position];
}

static LntPosition first_kept(LntPosition position)
{
    return position - MIN(position, KEPT_RUNS);
}

static bool load(const LntCheckpoints *checkpoints, LntCheckpoint checkpoint,
                 LntPosition findings_from, LntProgress *progress)
{
    const LntCatalog *catalog = checkpoints->history->catalog;
    g_autoptr(GBytes) bytes = lnt_store_read_checkpoint(checkpoints->engine->store,
                                                        checkpoints->history->machine, checkpoint);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    gsize state_at = sizeof header + (gsize)header.n_findings * sizeof(LntFinding);
    if (state_at > size || header.findings_from > findings_from ||
        header.n_series > lnt_catalog_n_series(catalog) ||
        header.traits != traits_key(checkpoints, header.n_series))
        return false;

    g_autoptr(GBytes) state = g_bytes_new_from_bytes(bytes, state_at, size - state_at);
    progress->detector = lnt_detector_load(catalog, checkpoints->engine->settings, state);
    if (!progress->detector)
        return false;
    g_array_append_vals(progress->findings, data + sizeof header, header.n_findings);
    progress->findings_from = header.findings_from;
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
        if (checkpoint->position > start || first_kept(checkpoint->position) > findings_from ||
            !is_current(checkpoints, *checkpoint))
            continue;
        if (load(checkpoints, *checkpoint, findings_from, progress))
            return;
        checkpoint->position = LNT_NO_POSITION; /* so that it is written again */
    }
}

static void save(const LntCheckpoints *checkpoints, guint slot, const LntProgress *progress)
{
    const LntCatalog *catalog = checkpoints->history->catalog;
    const GArray *findings = progress->findings;
    Header header = {.n_series = lnt_catalog_n_series(catalog),
                     .findings_from = MAX(progress->findings_from, first_kept(progress->next))};
    header.traits = traits_key(checkpoints, header.n_series);
    guint first = findings->len;
    while (first > 0 &&
           g_array_index(findings, LntFinding, first - 1).raised >= header.findings_from)
        first--;
    header.n_findings = findings->len - first;

    g_autoptr(GBytes) state = lnt_detector_save(progress->detector);
    gsize findings_size = header.n_findings * sizeof(LntFinding);
    GString *data = g_string_sized_new(sizeof header + findings_size + g_bytes_get_size(state));
    g_string_append_len(data, (const char *)&header, sizeof header);
    if (header.n_findings > 0)
        g_string_append_len(data, (const char *)&g_array_index(findings, LntFinding, first),
                            (gssize)findings_size);
    g_string_append_len(data, g_bytes_get_data(state, NULL), (gssize)g_bytes_get_size(state));
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(data);
    lnt_store_write_checkpoint(
        checkpoints->engine->store, checkpoints->history->machine,
        (LntCheckpoint){slot, progress->next, checkpoints->keys[progress->next]}, bytes);
}

void lnt_checkpoints_offer(LntCheckpoints *checkpoints, const LntProgress *progress)
{
    LntPosition runs = checkpoints->history->runs->len;
    if (!checkpoints->engine->writes_cache || checkpoints->n_keys <= runs || progress->next == 0)
        return;
    for (guint i = 0; i < checkpoints->stored->len; i++) {
        LntCheckpoint stored = g_array_index(checkpoints->stored, LntCheckpoint, i);
        if (stored.position == progress->next && is_current(checkpoints, stored))
            return;
    }
    for (guint slot = 0; slot < G_N_ELEMENTS(INTERVALS); slot++) {
        if (progress->next == (runs - 1) / INTERVALS[slot] * INTERVALS[slot]) {
            save(checkpoints, slot, progress);
            return;
        }
    }
}

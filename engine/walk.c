#include "engine/walk.h"

#include "engine/checkpoint.h"

struct LntWalk {
    const LntEngine *engine;
    LntHistory *history;
    LntScript *script;
    LntCheckpoints *checkpoints; /* or NULL */
    LntProgress progress;
    LntResults *results;
};

LntWalk *lnt_walk_new(const LntEngine *engine, LntHistory *history, LntPosition start,
                      LntPosition findings_from, GError **error)
{
    g_autoptr(LntWalk) walk = g_new(LntWalk, 1);
    *walk = (LntWalk){.engine = engine,
                      .history = lnt_history_ref(history),
                      .script = lnt_script_new(engine, history),
                      .progress.findings = g_array_new(FALSE, FALSE, sizeof(LntFinding))};
    walk->checkpoints = lnt_checkpoints_new(engine, history, walk->script);
    if (walk->checkpoints)
        lnt_checkpoints_resume(walk->checkpoints, start, findings_from, &walk->progress);
    if (!walk->progress.detector)
        walk->progress.detector = lnt_detector_new(history->catalog, engine->settings);
    while (walk->progress.next < start) {
        if (!lnt_walk_step(walk, error))
            return NULL;
    }
    return g_steal_pointer(&walk);
}

void lnt_walk_free(LntWalk *walk)
{
    if (!walk)
        return;
    lnt_results_unref(walk->results);
    lnt_detector_free(walk->progress.detector);
    g_array_unref(walk->progress.findings);
    lnt_checkpoints_free(walk->checkpoints);
    lnt_script_free(walk->script);
    lnt_history_unref(walk->history);
    g_free(walk);
}

LntResults *lnt_walk_step(LntWalk *walk, GError **error)
{
    LntProgress *progress = &walk->progress;
    if (walk->checkpoints)
        lnt_checkpoints_offer(walk->checkpoints, progress);
    if (walk->engine->progress)
        walk->engine->progress("%s: run %u of %u", walk->history->machine, progress->next + 1,
                               walk->history->runs->len);
    lnt_results_unref(walk->results);
    walk->results = lnt_history_load(walk->history, progress->next, error);
    if (!walk->results)
        return NULL;
    LntStep step = lnt_script_step(walk->script, progress->next++);
    step.results = walk->results;
    lnt_detector_step(progress->detector, &step, progress->findings);
    return walk->results;
}

const LntDetector *lnt_walk_detector(const LntWalk *walk)
{
    return walk->progress.detector;
}

const GArray *lnt_walk_findings(const LntWalk *walk)
{
    return walk->progress.findings;
}

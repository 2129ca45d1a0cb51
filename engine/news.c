#include "engine/news.h"

#include <string.h>

#include "engine/analysis.h"

/* Whether the section of this line answers for the run. On a branch, the runs that it shares with
 * the main line are left to that line. */
static bool is_news(const LntHistory *line, LntPosition position, gint64 import)
{
    const LntRun *run = lnt_history_run(line, position);
    const LntRun *newest = lnt_history_run(line, line->runs->len - 1);
    return run->place == newest->place && lnt_run_newest_batch(run) >= import;
}

/* Whether a main line arrived whole, in files or in the machine's first import. */
static bool arrived_at_once(const LntHistory *line, gint64 import)
{
    LNT_FOR_EACH_POINTER (const LntRun, run, line->runs) {
        if (run->place != LNT_ON_MAIN_LINE ||
            g_array_index(run->batches, LntBatch, 0).stored_id < import)
            return false;
    }
    return true;
}

bool lnt_news_has_run(const LntHistory *line, LntPosition position)
{
    gint64 import = lnt_history_last_import(line);
    return position + 1 == line->runs->len ||
           (is_news(line, position, import) && !arrived_at_once(line, import));
}

/* Whether a rerun or a restart has withdrawn a finding. */
static bool is_withdrawn(const LntSection *section, const LntFinding *finding)
{
    const LntHistory *history = section->history;
    if (!lnt_verdict_is_of_values(finding->verdict))
        return false;
    LNT_FOR_EACH_POINTER (const LntExperiment, rerun, history->experiments) {
        if (rerun->conclusion == LNT_CONCLUSION_UNCHANGED &&
            rerun->kind != LNT_EXPERIMENT_RECHECK &&
            lnt_rerun_series(history, rerun) == finding->series &&
            lnt_history_find(history, rerun->since) == finding->since)
            return true;
    }
    for (LntPosition position = finding->raised; position <= section->last; position++) {
        if (lnt_triage_is_restart(history, finding->series, position))
            return true;
    }
    return false;
}

/* A regression or a failure counts even if a later run has undone it, as it would have if the runs
 * had come one by one. A suspect of an earlier run has been settled or raised again since. */
static bool settle_entries(LntSection *section, GError **error)
{
    LntPosition since = section->last;
    LNT_FOR_EACH (const LntEntry, entry, section->entries)
        since = entry->closed ? MIN(since, entry->finding.since) : since;
    if (!lnt_history_read_experiments(section->history, since, error))
        return false;
    GArray *kept = lnt_array_new(LntEntry);
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        bool settled =
            entry->finding.verdict == LNT_VERDICT_SUSPECT && entry->finding.raised < section->last;
        if (settled || (entry->closed && is_withdrawn(section, &entry->finding)))
            continue;
        g_array_append_vals(kept, entry, 1);
        g_array_index(kept, LntEntry, kept->len - 1).closed = false;
    }
    g_array_unref(section->entries);
    section->entries = kept;
    lnt_entries_rank(kept, 0);
    return true;
}

LntSection *lnt_section_of_nights(const LntEngine *engine, LntReport *report, LntHistory *line,
                                  LntRequest request, GError **error)
{
    request.as_they_stand = request.first < request.last;
    LntSection *section = lnt_section_of_runs(engine, report, line, request, error);
    return section && request.as_they_stand && !settle_entries(section, error) ? NULL : section;
}

/* Adds a section for the runs of the import that lie before `end`, if there are any. */
static bool add_late_runs(const LntEngine *engine, LntReport *report, LntHistory *line,
                          LntRequest request, LntPosition end, GError **error)
{
    gint64 import = lnt_history_last_import(line);
    request.first = LNT_NO_POSITION;
    request.explain = NULL;
    for (LntPosition position = 0; position < end; position++) {
        if (!is_news(line, position, import))
            continue;
        request.first = MIN(request.first, position);
        request.last = position;
    }
    if (request.first == LNT_NO_POSITION)
        return true;
    LntSection *section = lnt_section_of_nights(engine, report, line, request, error);
    if (!section)
        return false;
    /* What is open today is in the section of the newest run. */
    g_array_set_size(section->open, 0);
    g_array_set_size(section->older, 0);
    section->n_older = 0;
    memset(section->n_open, 0, sizeof section->n_open);
    return true;
}

bool lnt_sections_of_news(const LntEngine *engine, LntReport *report, LntHistory *line,
                          LntRequest request, GError **error)
{
    request.first = request.last = line->runs->len - 1;
    if (line->first_trial != LNT_NO_POSITION)
        return lnt_section_of_runs(engine, report, line, request, error);

    /* Years of findings are no news, and `replay` lists them. What still stands of them counts. */
    gint64 import = lnt_history_last_import(line);
    if (arrived_at_once(line, import)) {
        LntSection *section = lnt_section_of_runs(engine, report, line, request, error);
        if (section)
            section->answers_for_open = line->load;
        return section;
    }

    while (request.first > 0 && is_news(line, request.first, import) &&
           is_news(line, request.first - 1, import))
        request.first--;
    /* The late runs are analysed first, while the checkpoints before them are still stored. Their
     * section is shown second. */
    guint index = report->sections->len;
    if (!add_late_runs(engine, report, line, request, request.first, error) ||
        !lnt_section_of_nights(engine, report, line, request, error))
        return false;
    g_ptr_array_insert(report->sections, (gint)index,
                       g_ptr_array_steal_index(report->sections, report->sections->len - 1));
    return true;
}

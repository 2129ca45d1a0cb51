/* Adds the machines that have stopped reporting (engine/silence.h) to a digest, once an outage. */
#include "digest/internal.h"
#include "engine/silence.h"

/* The stored verdict of a machine that was mailed as stale after the record's revision. */
#define STALE_VERDICT "silent"

static bool was_mailed(const LntDeliveries *before, const char *machine, const char *revision)
{
    LNT_FOR_EACH (const LntMailed, mailed, before->mailed) {
        if (g_str_equal(mailed->verdict, STALE_VERDICT) && g_str_equal(mailed->machine, machine) &&
            g_str_equal(mailed->revision, revision))
            return true;
    }
    return false;
}

/* `stopped` is false for a machine that still reports, but is left behind. */
static void add_stale(LntDigest *digest, const LntSchedule *schedule, bool stopped,
                      const LntDeliveries *before)
{
    const LntHistory *history = schedule->history;
    LntStaleMachine stale = {
        .machine = history->machine,
        .revision = lnt_history_revision(history, history->runs->len - 1),
        .last_heard =
            schedule->last_run != LNT_NO_TIME ? schedule->last_run : schedule->last_import,
        .usual_gap = schedule->usual_gap,
    };
    if (was_mailed(before, stale.machine, stale.revision))
        return;
    LntMailed mailed = {stale.machine, "", "", STALE_VERDICT, "", "", stale.revision};
    g_array_append_val(digest->delivered->mailed, mailed);
    /* A machine that works through a backlog is mentioned once, not after each run. */
    const LntMailMark *mark = lnt_mail_mark_find(before, stale.machine);
    if (stopped || !mark || !was_mailed(before, stale.machine, mark->revision))
        g_array_append_val(digest->stale, stale);
}

bool lnt_digest_add_stale(LntDigest *digest, const LntEngine *engine, const GPtrArray *histories,
                          const LntDeliveries *before, GError **error)
{
    g_autofree LntSchedule *schedules = g_new(LntSchedule, histories->len);
    for (guint i = 0; i < histories->len; i++) {
        const LntHistory *history = histories->pdata[i];
        g_autoptr(GArray) imports =
            lnt_store_import_times(engine->store, history->machine, LNT_SCHEDULE_RUNS, error);
        if (!imports)
            return false;
        schedules[i] = lnt_schedule_estimate(history, history->runs->len - 1, imports);
    }
    for (guint i = 0; i < histories->len; i++) {
        bool stopped = lnt_schedule_has_lapsed(&schedules[i], engine->now), behind = false;
        for (guint other = 0; other < histories->len; other++)
            behind = behind || lnt_schedule_is_left_behind(&schedules[i], &schedules[other]);
        if ((stopped || behind) && !lnt_triage_is_retired(schedules[i].history))
            add_stale(digest, &schedules[i], stopped, before);
    }
    return true;
}

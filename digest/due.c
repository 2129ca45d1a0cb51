/* Decides whether a digest is sent tonight. A mail every night teaches people to ignore them, so
 * only grave news goes out at once. The rest goes with it, or when it has waited long enough. */
#include <math.h>

#include "digest/internal.h"
#include "engine/gate.h"
#include "model/unit.h"

/* Regressions of these sizes are urgent: of any metric, and of a time whose cause is unknown. */
static const double LARGE = 0.05, LARGE_UNEXPLAINED = 0.03;

/* Digests are sent once a night, so what cannot wait this much longer has to go now. */
static const gint64 NIGHT = G_TIME_SPAN_DAY;

/* A rate is the inverse of a time. */
static bool is_speed(const LntEntry *entry)
{
    const char *unit = entry->traits.unit;
    return lnt_unit_is_time(unit) || (unit && g_str_has_suffix(unit, "/s")) ||
           g_str_equal(entry->metric, LNT_DEFAULT_METRIC);
}

static bool is_urgent_regression(const LntEntry *entry)
{
    double slowdown = lnt_slowdown(&entry->finding.figures, &entry->traits);
    LntCause cause = lnt_entry_cause(entry);
    /* A change from zero has no ratio, and is larger than any. */
    return isnan(slowdown) || slowdown >= LARGE || g_str_equal(entry->test, LNT_TOTAL_TEST) ||
           cause == LNT_CAUSE_MORE_WORK ||
           (cause == LNT_CAUSE_UNKNOWN && is_speed(entry) && slowdown >= LARGE_UNEXPLAINED);
}

static bool is_urgent(const LntSection *section, const LntEntry *entry)
{
    switch (entry->finding.verdict) {
    case LNT_VERDICT_FAILED:
        return true;
    case LNT_VERDICT_REGRESSED:
        return is_urgent_regression(entry);
    case LNT_VERDICT_MISSING: /* a suite that mostly did not run has failed in all but name */
        return lnt_gate_doubts(section) & LNT_DOUBT_MISSING;
    default:
        return false;
    }
}

/* The time of the newest run of all machines, or LNT_NO_TIME. */
static gint64 newest_time(const LntReport *report)
{
    gint64 newest = LNT_NO_TIME;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        newest = MAX(newest, lnt_run_time(lnt_history_run(section->history, section->last)));
    return newest;
}

typedef struct {
    gint64 now, newest_run, wait;
} Clock;

/* Its age is that by the runs' own times, or the time since its import if that is more. The second
 * serves runs that have no time, and machines that rarely run. */
static bool has_waited(const Clock *clock, const LntEntry *entry)
{
    const LntRun *run = lnt_history_run(entry->history, entry->finding.raised);
    gint64 age = MAX(clock->now - g_array_index(run->batches, LntBatch, 0).imported, 0);
    if (lnt_run_time(run) != LNT_NO_TIME && clock->newest_run != LNT_NO_TIME)
        age = MAX(age, clock->newest_run - lnt_run_time(run));
    return age + NIGHT > clock->wait;
}

bool lnt_digest_is_due(const LntDigest *digest, gint64 now)
{
    const LntReport *report = digest->report;
    Clock clock = {now, newest_time(report), report->settings->mail_wait_days * G_TIME_SPAN_DAY};
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LNT_FOR_EACH (const LntEntry, entry, section->entries) {
            if (entry->finding.verdict != LNT_VERDICT_SUSPECT &&
                (is_urgent(section, entry) || has_waited(&clock, entry)))
                return true;
        }
    }
    LNT_FOR_EACH (const LntClosedFinding, closed, digest->closed) {
        if (has_waited(&clock, &closed->entry))
            return true;
    }
    return digest->stale->len > 0;
}

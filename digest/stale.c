/* Finds the machines that have stopped reporting. Each is judged by its own schedule, which is
 * estimated from the gaps between its recent runs. */
#include "digest/internal.h"

/* The stored verdict of a machine that was mailed as stale after the record's revision. */
#define STALE_VERDICT "silent"

/* Runs or imports closer than this are shards or a backlog, and say nothing of the schedule. */
static const gint64 SHORTEST_GAP = G_TIME_SPAN_HOUR;
/* The digest is sent once a night, so it allows every machine at least this gap. */
static const gint64 LEAST_ALLOWED_GAP = 2 * G_TIME_SPAN_DAY;
/* For a machine whose schedule is not known yet. */
static const gint64 DEFAULT_ALLOWED_GAP = 7 * G_TIME_SPAN_DAY;

enum {
    SCHEDULE_RUNS = 30, /* how many of the newest runs, or imports, a schedule is estimated from */
    FEWEST_GAPS = 2,
    ALLOWED_USUAL_GAPS = 3,
};

typedef struct {
    const LntHistory *history;
    gint64 last_run;    /* the time of its newest run, or LNT_NO_TIME */
    gint64 last_import; /* or LNT_NO_TIME */
    gint64 usual_gap;   /* 0 if it is not known */
    gint64 allowed_gap; /* after a longer one, the machine is stale */
} Schedule;

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* The gaps, of at least `shortest`, between ascending numbers. Sorted. */
static GArray *gaps_between(const GArray *numbers, gint64 shortest)
{
    GArray *gaps = lnt_array_new(gint64);
    for (guint i = 1; i < numbers->len; i++) {
        gint64 gap = g_array_index(numbers, gint64, i) - g_array_index(numbers, gint64, i - 1);
        if (gap >= shortest)
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, compare_numbers);
    return gaps;
}

static gint64 usual_gap(const GArray *gaps)
{
    return g_array_index(gaps, gint64, (gaps->len - 1) / 2);
}

/* Three usual gaps, or one and a half long ones if that is more. A long gap is the 90th percentile,
 * which takes in weekends but not a single earlier outage. */
static gint64 allowed_gap(const GArray *gaps)
{
    gint64 long_gap = g_array_index(gaps, gint64, MIN(gaps->len * 9 / 10, gaps->len - 2));
    return MAX(ALLOWED_USUAL_GAPS * usual_gap(gaps), long_gap + long_gap / 2);
}

static LntPosition first_recent(const LntHistory *history)
{
    return history->runs->len - MIN(history->runs->len, SCHEDULE_RUNS);
}

static gint64 last_of(const GArray *times)
{
    return times->len ? g_array_index(times, gint64, times->len - 1) : LNT_NO_TIME;
}

/* From the times of the runs or, if too few have one, from `imports` (gint64, oldest first). */
static Schedule estimate_schedule(const LntHistory *history, const GArray *imports)
{
    g_autoptr(GArray) times = lnt_array_new(gint64);
    gint64 time = LNT_NO_TIME;
    for (LntPosition at = first_recent(history); at < history->runs->len; at++) {
        time = lnt_run_time(lnt_history_run(history, at));
        if (time != LNT_NO_TIME)
            g_array_append_val(times, time);
    }
    g_array_sort(times, compare_numbers);
    Schedule schedule = {.history = history,
                         .last_run = time == LNT_NO_TIME ? time : last_of(times),
                         .last_import = last_of(imports),
                         .allowed_gap = DEFAULT_ALLOWED_GAP};
    g_autoptr(GArray) gaps = gaps_between(times->len > FEWEST_GAPS ? times : imports, SHORTEST_GAP);
    if (gaps->len >= FEWEST_GAPS) {
        schedule.usual_gap = usual_gap(gaps);
        schedule.allowed_gap = MAX(allowed_gap(gaps), LEAST_ALLOWED_GAP);
    }
    return schedule;
}

/* Whether nothing has been run or imported for too long. Imports count, so that a machine is not
 * stale as soon as its old history is imported. */
static bool has_stopped(const Schedule *schedule, gint64 now)
{
    gint64 heard = MAX(schedule->last_run, schedule->last_import);
    return heard != LNT_NO_TIME && now - heard > schedule->allowed_gap;
}

/* Gaps are counted in runs of `other`, since a machine may measure only some of its revisions. */
static bool has_missed_revisions(const LntHistory *history, const LntHistory *other)
{
    g_autoptr(GArray) shared = lnt_array_new(gint64);
    gint64 position = LNT_NO_POSITION;
    for (LntPosition at = first_recent(history); at < history->runs->len; at++) {
        position = lnt_history_find(other, lnt_history_revision(history, at));
        if (position != LNT_NO_POSITION)
            g_array_append_val(shared, position);
    }
    g_autoptr(GArray) gaps = gaps_between(shared, 1);
    return position != LNT_NO_POSITION && gaps->len >= FEWEST_GAPS &&
           other->runs->len - 1 - position > allowed_gap(gaps);
}

/* Whether `other` has gone on for too long without this machine, by the times of their runs or,
 * without times, by the revisions that they share. */
static bool is_left_behind(const Schedule *schedule, const Schedule *other)
{
    if (schedule->last_run != LNT_NO_TIME && other->last_run != LNT_NO_TIME)
        return other->last_run - schedule->last_run > schedule->allowed_gap;
    return has_missed_revisions(schedule->history, other->history);
}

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
static void add_stale(LntDigest *digest, const Schedule *schedule, bool stopped,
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
    g_autofree Schedule *schedules = g_new(Schedule, histories->len);
    for (guint i = 0; i < histories->len; i++) {
        const LntHistory *history = histories->pdata[i];
        g_autoptr(GArray) imports =
            lnt_store_import_times(engine->store, history->machine, SCHEDULE_RUNS, error);
        if (!imports)
            return false;
        schedules[i] = estimate_schedule(history, imports);
    }
    for (guint i = 0; i < histories->len; i++) {
        bool stopped = has_stopped(&schedules[i], engine->now), behind = false;
        for (guint other = 0; other < histories->len; other++)
            behind = behind || is_left_behind(&schedules[i], &schedules[other]);
        if (stopped || behind)
            add_stale(digest, &schedules[i], stopped, before);
    }
    return true;
}

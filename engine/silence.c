#include "engine/silence.h"

#include "model/revision.h"

/* Runs or imports closer than this are shards or a backlog, and say nothing of the schedule. */
static const gint64 SHORTEST_GAP = G_TIME_SPAN_HOUR;
/* The digest is sent once a night, so every machine is allowed at least this gap. */
static const gint64 LEAST_ALLOWED_GAP = 2 * G_TIME_SPAN_DAY;
/* For a machine whose schedule is not known yet. */
static const gint64 DEFAULT_ALLOWED_GAP = 7 * G_TIME_SPAN_DAY;

enum { FEWEST_GAPS = 2, ALLOWED_USUAL_GAPS = 3 };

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

static LntPosition first_recent(LntPosition last)
{
    return last + 1 - MIN(last + 1, LNT_SCHEDULE_RUNS);
}

static gint64 last_of(const GArray *times)
{
    return times && times->len ? g_array_index(times, gint64, times->len - 1) : LNT_NO_TIME;
}

LntSchedule lnt_schedule_estimate(const LntHistory *history, LntPosition last,
                                  const GArray *imports)
{
    g_autoptr(GArray) times = lnt_array_new(gint64);
    gint64 time = LNT_NO_TIME;
    for (LntPosition at = first_recent(last); at <= last; at++) {
        time = lnt_run_time(lnt_history_run(history, at));
        if (time != LNT_NO_TIME)
            g_array_append_val(times, time);
    }
    g_array_sort(times, compare_numbers);
    LntSchedule schedule = {.history = history,
                            .last = last,
                            .last_run = time == LNT_NO_TIME ? time : last_of(times),
                            .last_import = last_of(imports),
                            .allowed_gap = DEFAULT_ALLOWED_GAP};
    g_autoptr(GArray) gaps =
        gaps_between(times->len > FEWEST_GAPS || !imports ? times : imports, SHORTEST_GAP);
    if (gaps->len >= FEWEST_GAPS) {
        schedule.usual_gap = usual_gap(gaps);
        schedule.allowed_gap = MAX(allowed_gap(gaps), LEAST_ALLOWED_GAP);
    }
    return schedule;
}

bool lnt_schedule_has_lapsed(const LntSchedule *schedule, gint64 now)
{
    gint64 heard = MAX(schedule->last_run, schedule->last_import);
    return heard != LNT_NO_TIME && now - heard > schedule->allowed_gap;
}

static bool has_later_number(const LntRun *run, const LntRun *than)
{
    g_autofree char *left = lnt_revision_number(run->revision);
    g_autofree char *right = lnt_revision_number(than->revision);
    return left && right && lnt_revision_compare_numbers(left, right) > 0;
}

/* The place of a run of another machine among those of `other`: that of the same revision, else of
 * the last one whose number is no larger. It is LNT_NO_POSITION where neither tells, since numbers
 * that are all larger may count something else. */
static LntPosition place_among(const LntSchedule *other, const LntRun *run)
{
    LntPosition same = lnt_history_find(other->history, run->revision);
    if (same != LNT_NO_POSITION)
        return MIN(same, other->last);
    for (LntPosition at = other->last + 1; at-- > 0;) {
        if (!has_later_number(lnt_history_run(other->history, at), run))
            return at;
    }
    return LNT_NO_POSITION;
}

/* Gaps are counted in runs of `other`, since a machine may measure only some of its revisions. */
static bool has_missed_revisions(const LntSchedule *schedule, const LntSchedule *other)
{
    LntPosition newest = place_among(other, lnt_history_run(schedule->history, schedule->last));
    if (newest == LNT_NO_POSITION || other->last - newest <= ALLOWED_USUAL_GAPS)
        return false;
    g_autoptr(GArray) places = lnt_array_new(gint64);
    for (LntPosition at = first_recent(schedule->last); at <= schedule->last; at++) {
        gint64 place = place_among(other, lnt_history_run(schedule->history, at));
        if (place <= newest)
            g_array_append_val(places, place);
    }
    g_autoptr(GArray) gaps = gaps_between(places, 1);
    return gaps->len >= FEWEST_GAPS && other->last - newest > allowed_gap(gaps);
}

static bool are_timed(const LntSchedule *schedule, const LntSchedule *other)
{
    return schedule->last_run != LNT_NO_TIME && other->last_run != LNT_NO_TIME;
}

bool lnt_schedule_is_left_behind(const LntSchedule *schedule, const LntSchedule *other)
{
    return are_timed(schedule, other) ? other->last_run - schedule->last_run > schedule->allowed_gap
                                      : has_missed_revisions(schedule, other);
}

/* How many runs `other` has had since the last one of a machine that it has left behind. */
static guint runs_since(const LntSchedule *schedule, const LntSchedule *other)
{
    if (!are_timed(schedule, other))
        return other->last - place_among(other, lnt_history_run(schedule->history, schedule->last));
    guint count = 0;
    for (LntPosition at = 0; at <= other->last; at++)
        count += lnt_run_time(lnt_history_run(other->history, at)) > schedule->last_run;
    return count;
}

LntSilence lnt_section_silence(const LntSection *section)
{
    const LntHistory *history = section->history;
    const LntRun *last = lnt_history_run(history, section->last);
    LntSilence silence = {0};
    if (section->report->kind == LNT_REPORT_COMPARE || lnt_section_is_trial(section) ||
        section->last + 1 < history->runs->len || last->place != LNT_ON_MAIN_LINE ||
        lnt_triage_is_retired(history))
        return silence;
    LntSchedule own = lnt_schedule_estimate(history, section->last, NULL);
    LNT_FOR_EACH_POINTER (const LntSection, witness, section->report->sections) {
        if (g_str_equal(witness->history->machine, history->machine))
            continue;
        LntSchedule other = lnt_schedule_estimate(witness->history, witness->last, NULL);
        guint since = lnt_schedule_is_left_behind(&own, &other) ? runs_since(&own, &other) : 0;
        if (since > silence.runs)
            silence = (LntSilence){witness->history->machine, since};
    }
    return silence;
}

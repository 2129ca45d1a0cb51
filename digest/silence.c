#include "digest/silence.h"

/* Runs or imports closer than this are shards or a backlog, and say nothing of the rhythm. */
static const gint64 SHORTEST_GAP = G_TIME_SPAN_HOUR;
/* A mail that comes once a night need not tell of less. */
static const gint64 LEAST_PATIENCE = 2 * G_TIME_SPAN_DAY;
/* For a machine whose rhythm is not known yet. */
static const gint64 DEFAULT_PATIENCE = 7 * G_TIME_SPAN_DAY;

enum { FEWEST_GAPS = 2, MISSED_TURNS = 3 };

static GArray *numbers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(gint64));
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    gint64 left = *(const gint64 *)a, right = *(const gint64 *)b;
    return (left > right) - (left < right);
}

/* The gaps, of at least `shortest`, between ascending numbers. Sorted. */
static GArray *gaps_between(const GArray *numbers, gint64 shortest)
{
    GArray *gaps = numbers_new();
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

/* Three usual gaps, or half as much again as a long one. A long gap is the ninth decile: a weekend
 * counts, and one earlier outage does not. */
static gint64 patience_for(const GArray *gaps)
{
    gint64 long_gap = g_array_index(gaps, gint64, MIN(gaps->len * 9 / 10, gaps->len - 2));
    return MAX(MISSED_TURNS * usual_gap(gaps), long_gap + long_gap / 2);
}

static LntPosition first_recent(const LntHistory *history)
{
    return history->runs->len - MIN(history->runs->len, LNT_RHYTHM_RUNS);
}

static gint64 last_of(const GArray *times)
{
    return times->len ? g_array_index(times, gint64, times->len - 1) : LNT_NO_TIME;
}

LntRhythm lnt_rhythm_of(const LntHistory *history, const GArray *imports)
{
    g_autoptr(GArray) times = numbers_new();
    gint64 time = LNT_NO_TIME;
    for (LntPosition at = first_recent(history); at < history->runs->len; at++) {
        time = lnt_run_time(lnt_history_run(history, at));
        if (time != LNT_NO_TIME)
            g_array_append_val(times, time);
    }
    g_array_sort(times, compare_numbers);
    LntRhythm rhythm = {.history = history,
                        .last_run = time == LNT_NO_TIME ? time : last_of(times),
                        .last_import = last_of(imports),
                        .patience = DEFAULT_PATIENCE};
    g_autoptr(GArray) gaps = gaps_between(times->len > FEWEST_GAPS ? times : imports, SHORTEST_GAP);
    if (gaps->len >= FEWEST_GAPS) {
        rhythm.usual_gap = usual_gap(gaps);
        rhythm.patience = MAX(patience_for(gaps), LEAST_PATIENCE);
    }
    return rhythm;
}

bool lnt_rhythm_has_stopped(const LntRhythm *rhythm, gint64 now)
{
    gint64 heard = MAX(rhythm->last_run, rhythm->last_import);
    return heard != LNT_NO_TIME && now - heard > rhythm->patience;
}

/* Counts in the runs of `other`, of which this machine may measure every tenth. */
static bool has_missed_revisions(const LntHistory *history, const LntHistory *other)
{
    g_autoptr(GArray) shared = numbers_new();
    gint64 position = LNT_NO_POSITION;
    for (LntPosition at = first_recent(history); at < history->runs->len; at++) {
        position = lnt_history_find(other, lnt_history_revision(history, at));
        if (position != LNT_NO_POSITION)
            g_array_append_val(shared, position);
    }
    g_autoptr(GArray) gaps = gaps_between(shared, 1);
    return position != LNT_NO_POSITION && gaps->len >= FEWEST_GAPS &&
           other->runs->len - 1 - position > patience_for(gaps);
}

bool lnt_rhythm_is_left_behind(const LntRhythm *rhythm, const LntRhythm *other)
{
    if (rhythm->last_run != LNT_NO_TIME && other->last_run != LNT_NO_TIME)
        return other->last_run - rhythm->last_run > rhythm->patience;
    return has_missed_revisions(rhythm->history, other->history);
}

LntSilence lnt_rhythm_silence(const LntRhythm *rhythm)
{
    const LntHistory *history = rhythm->history;
    return (LntSilence){
        .machine = history->machine,
        .revision = lnt_history_revision(history, history->runs->len - 1),
        .last_heard = rhythm->last_run != LNT_NO_TIME ? rhythm->last_run : rhythm->last_import,
        .usual_gap = rhythm->usual_gap,
    };
}

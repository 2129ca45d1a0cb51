#include "engine/silence.h"

#include "model/revision.h"

enum { MISSED_TURNS = 3, TURNS_SAMPLED = 10 };

static bool has_later_number(const LntRun *run, const LntRun *than)
{
    g_autofree char *left = lnt_revision_number(run->revision);
    g_autofree char *right = lnt_revision_number(than->revision);
    return left && right && lnt_revision_compare_numbers(left, right) > 0;
}

/* How many runs of `other` came after a run of another machine: by time, else by their place after
 * the same revision, else by number. It is 0 where nothing tells. */
static guint runs_after(const LntSection *other, const LntRun *run)
{
    const LntHistory *history = other->history;
    bool is_timed = lnt_run_time(run) != LNT_NO_TIME &&
                    lnt_run_time(lnt_history_run(history, other->last)) != LNT_NO_TIME;
    LntPosition same = lnt_history_find(history, run->revision);
    if (!is_timed && same != LNT_NO_POSITION)
        return other->last - MIN(same, other->last);
    guint count = 0;
    for (; count <= other->last; count++) {
        const LntRun *later = lnt_history_run(history, other->last - count);
        if (!(is_timed ? lnt_run_time(later) > lnt_run_time(run) : has_later_number(later, run)))
            return count;
    }
    /* Numbers that are all larger may count something else. */
    return is_timed ? count : 0;
}

LntSilence lnt_section_silence(const LntSection *section)
{
    const LntHistory *history = section->history;
    const LntRun *last = lnt_history_run(history, section->last);
    LntSilence silence = {0};
    if (section->report->kind == LNT_REPORT_COMPARE || lnt_section_is_trial(section) ||
        section->last + 1 < history->runs->len || last->place != LNT_ON_MAIN_LINE)
        return silence;
    guint turns = MIN(section->last, TURNS_SAMPLED);
    LNT_FOR_EACH_POINTER (const LntSection, other, section->report->sections) {
        bool is_other = !g_str_equal(other->history->machine, history->machine);
        guint since = is_other ? runs_after(other, last) : 0;
        if (since < MISSED_TURNS || since <= silence.runs)
            continue;
        guint sampled = runs_after(other, lnt_history_run(history, section->last - turns));
        if (since * turns >= MISSED_TURNS * (MAX(sampled, since) - since))
            silence = (LntSilence){other->history->machine, since};
    }
    return silence;
}

#include "cli/reruns.h"

#include "analysis/stats/sequential.h"
#include "report/phrase.h"

static void add_change(LntTable *table, double change, LntFormat format)
{
    if (format == LNT_FORMAT_TEXT || format == LNT_FORMAT_MARKDOWN)
        lnt_table_take(table, lnt_phrase_percent(change));
    else
        lnt_table_number(table, change);
}

/* A terminal has no room for whole hashes. */
static void add_name(LntTable *table, const char *name, LntFormat format)
{
    if (format == LNT_FORMAT_TEXT)
        lnt_table_take(table, lnt_phrase_revision(name));
    else
        lnt_table_text(table, name);
}

static void add_doubt(LntTable *table, const LntStanding *standing, const LntDoubt *doubt,
                      LntFormat format)
{
    bool text = format == LNT_FORMAT_TEXT;
    lnt_table_text(table, standing->history->machine);
    lnt_table_text(table, doubt->entry.test);
    lnt_table_text(table, doubt->entry.metric);
    lnt_table_text(table, lnt_verdict_name(doubt->entry.finding.verdict));
    add_name(table, doubt->entry.last_good, format);
    add_name(table, text ? NULL : doubt->entry.since, format);
    add_name(table, lnt_history_revision(standing->history, standing->newest), format);
    add_name(table, text ? NULL : doubt->old_hash, format);
    add_name(table, text ? NULL : doubt->new_hash, format);
}

#define DOUBT_COLUMNS                                                                              \
    "machine", "test", "metric", "verdict", "last_good", "since", "revision", "old_hash", "hash"

LntTable *lnt_doubts_table_new(void)
{
    static const char *const columns[] = {DOUBT_COLUMNS, ">change", ">samples", NULL};
    return lnt_table_new("reruns", columns);
}

void lnt_doubts_table_add(LntTable *table, const LntStanding *standing, const GArray *doubts,
                          LntFormat format)
{
    for (guint i = 0; i < doubts->len; i++) {
        const LntDoubt *doubt = &g_array_index(doubts, LntDoubt, i);
        double change = doubt->entry.finding.figures.change;
        add_doubt(table, standing, doubt, format);
        add_change(table, change, format);
        lnt_table_number(table, lnt_sequential_rounds_needed(change, doubt->noise));
    }
}

static const char *outcome_name(const LntRerun *rerun)
{
    static const char *const failures[] = {
        [LNT_MEASURE_FAILED] = "failed",           [LNT_MEASURE_SKIPPED] = "skipped",
        [LNT_MEASURE_OTHER_METRIC] = "skipped",    [LNT_MEASURE_OUT_OF_TIME] = "out of time",
        [LNT_MEASURE_INTERRUPTED] = "interrupted",
    };
    static const char *const conclusions[] = {
        [LNT_CONCLUSION_OPEN] = "undecided",
        [LNT_CONCLUSION_CHANGED] = "confirmed",
        [LNT_CONCLUSION_UNCHANGED] = "retracted",
    };
    return rerun->failure ? failures[rerun->failure->code] : conclusions[rerun->conclusion];
}

static void write_text(const GArray *reruns, LntOutput *out)
{
    static const char *const columns[] = {"outcome",   "test",         "was",         ">suspected",
                                          ">measured", "95% interval", ">executions", NULL};
    g_autoptr(LntTable) table = lnt_table_new("reruns", columns);
    for (guint i = 0; i < reruns->len; i++) {
        const LntRerun *rerun = &g_array_index(reruns, LntRerun, i);
        LntEntry measured = rerun->doubt->entry;
        measured.finding.figures = rerun->figures;
        lnt_table_text(table, outcome_name(rerun));
        if (rerun->conclusion == LNT_CONCLUSION_CHANGED)
            lnt_table_style(table, lnt_entry_is_worse(&measured) ? LNT_STYLE_BAD : LNT_STYLE_GOOD);
        lnt_table_take(table, lnt_phrase_series(&measured));
        lnt_table_text(table, lnt_verdict_name(measured.finding.verdict));
        lnt_table_take(table, lnt_phrase_change(&rerun->doubt->entry));
        lnt_table_take(table, lnt_phrase_change(&measured));
        lnt_table_take(table, lnt_phrase_interval(&measured));
        lnt_table_number(table, rerun->samples);
    }
    lnt_table_write(table, out);
}

void lnt_reruns_write(const LntStanding *standing, const GArray *reruns, LntOutput *out)
{
    if (out->format == LNT_FORMAT_TEXT || out->format == LNT_FORMAT_MARKDOWN) {
        if (reruns->len > 0)
            write_text(reruns, out);
        return;
    }
    static const char *const columns[] = {DOUBT_COLUMNS, "outcome",    "before",      "after",
                                          "change",      "change_low", "change_high", "p_value",
                                          "executions",  NULL};
    g_autoptr(LntTable) table = lnt_table_new("reruns", columns);
    for (guint i = 0; i < reruns->len; i++) {
        const LntRerun *rerun = &g_array_index(reruns, LntRerun, i);
        const LntFigures *figures = &rerun->figures;
        add_doubt(table, standing, rerun->doubt, out->format);
        lnt_table_text(table, outcome_name(rerun));
        const double numbers[] = {figures->before,     figures->after,       figures->change,
                                  figures->change_low, figures->change_high, figures->p_value,
                                  rerun->samples};
        for (size_t j = 0; j < G_N_ELEMENTS(numbers); j++)
            lnt_table_number(table, numbers[j]);
    }
    lnt_table_write(table, out);
}

#include "digest/news.h"

#include "digest/mailed.h"
#include "digest/silence.h"
#include "engine/section.h"

/* The verdict of an LntMailed that stands for a silence after its revision. */
#define SILENT "silent"

typedef struct {
    const LntEngine *engine;
    const LntDeliveries *before;
    LntNews *news;
} Gathering;

static const LntMailMark *find_mark(const LntDeliveries *deliveries, const char *machine)
{
    for (guint i = 0; i < deliveries->marks->len; i++) {
        const LntMailMark *mark = &g_array_index(deliveries->marks, LntMailMark, i);
        if (g_str_equal(mark->machine, machine))
            return mark;
    }
    return NULL;
}

static gint64 newest_batch(const LntHistory *history, LntPosition position)
{
    const GArray *batches = lnt_history_run(history, position)->batches;
    return g_array_index(batches, LntBatch, batches->len - 1).stored_id;
}

static LntMailMark mark_at_end(const LntHistory *history)
{
    LntMailMark mark = {history->machine, lnt_history_revision(history, history->runs->len - 1), 0};
    for (LntPosition at = 0; at < history->runs->len; at++)
        mark.newest_batch = MAX(mark.newest_batch, newest_batch(history, at));
    return mark;
}

static LntPosition recent_before(LntPosition position)
{
    return position - MIN(position, LNT_RECENT_RUNS);
}

/* The first run that may hold news: one with a late batch, else the marked one, on which a rerun
 * may have confirmed something since. */
static LntPosition first_unmailed(const LntHistory *history, const LntMailMark *mark)
{
    LntPosition marked = lnt_history_find(history, mark->revision);
    if (marked == LNT_NO_POSITION) { /* it has been dropped */
        marked = history->runs->len - 1;
        while (marked > 0 && newest_batch(history, marked) > mark->newest_batch)
            marked--;
    }
    LntPosition first = recent_before(marked);
    while (first < marked && newest_batch(history, first) <= mark->newest_batch)
        first++;
    return first;
}

/* Notes the findings from before the newest run as if they had been mailed. */
static void begin_at_end(LntDeliveries *start, const LntSection *section)
{
    const GArray *lists[] = {section->past, section->open};
    LntMailMark mark = mark_at_end(section->history);
    g_array_append_val(start->marks, mark);
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            const LntEntry *entry = &g_array_index(lists[list], LntEntry, i);
            if (entry->finding.raised < section->last &&
                entry->finding.verdict != LNT_VERDICT_SUSPECT)
                lnt_mailed_add(start, mark.machine, entry);
        }
    }
}

/* Leaves the news in the section's entries. An open finding is news too if it was muted until now,
 * or if a late import or triage brought it out. */
static void sift(LntSection *section, const LntMailedIndex *mailed, LntDeliveries *delivered)
{
    GArray *entries =
        g_array_append_vals(section->entries, section->open->data, section->open->len);
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        const LntEntry entry = g_array_index(entries, LntEntry, i);
        bool suspect = entry.finding.verdict == LNT_VERDICT_SUSPECT;
        if (suspect ? entry.finding.raised < section->last : lnt_mailed_index_has(mailed, &entry))
            continue;
        g_array_index(entries, LntEntry, kept++) = entry;
        if (!suspect)
            lnt_mailed_add(delivered, section->history->machine, &entry);
    }
    g_array_set_size(entries, kept);
    lnt_entries_rank(entries, 0);
}

/* Takes out all that would name a test again which has been mailed, accepted or muted. */
static void forget_old_news(LntSection *section)
{
    section->news_only = true;
    g_array_set_size(section->open, 0);
    section->n_older = 0;
    g_array_set_size(section->triaged, 0);
    for (guint i = 0; i < section->totals->len; i++)
        g_array_index(section->totals, LntRunTotal, i).figures.n_movers = 0;
    if (section->entries->len == 0)
        g_ptr_array_set_size(section->window, 0);
}

static bool gather_findings(const Gathering *gathering, LntHistory *history, GError **error)
{
    LntNews *news = gathering->news;
    const LntMailMark *mark = find_mark(gathering->before, history->machine);
    LntRequest request = {.last = history->runs->len - 1, .window = LNT_RECENT_RUNS + 1};
    request.first = mark ? first_unmailed(history, mark) : request.last;
    LntSection *section =
        lnt_section_of_runs(gathering->engine, news->digest->report, history, request, error);
    if (!section)
        return false;
    if (!mark)
        begin_at_end(news->start, section);
    g_autoptr(LntMailedIndex) mailed =
        lnt_mailed_index_new(section, (mark ? gathering->before : news->start)->mailed);
    sift(section, mailed, news->delivered);
    forget_old_news(section);
    LntMailMark reached = mark_at_end(history);
    g_array_append_val(news->delivered->marks, reached);
    return true;
}

static bool was_silent(const LntDeliveries *before, const char *machine, const char *revision)
{
    for (guint i = 0; i < before->mailed->len; i++) {
        const LntMailed *mailed = &g_array_index(before->mailed, LntMailed, i);
        if (g_str_equal(mailed->verdict, SILENT) && g_str_equal(mailed->machine, machine) &&
            g_str_equal(mailed->revision, revision))
            return true;
    }
    return false;
}

static void gather_silence(const Gathering *gathering, const LntRhythm *rhythms, guint count,
                           guint which)
{
    bool stopped = lnt_rhythm_has_stopped(&rhythms[which], gathering->engine->now), behind = false;
    for (guint i = 0; i < count; i++)
        behind = behind || lnt_rhythm_is_left_behind(&rhythms[which], &rhythms[i]);
    LntSilence silence = lnt_rhythm_silence(&rhythms[which]);
    if (!(stopped || behind) || was_silent(gathering->before, silence.machine, silence.revision))
        return;
    LntMailed mailed = {silence.machine, "", "", SILENT, "", "", silence.revision};
    g_array_append_val(gathering->news->delivered->mailed, mailed);
    /* A machine that works through a backlog is mentioned once, not after each run. */
    const LntMailMark *mark = find_mark(gathering->before, silence.machine);
    if (stopped || !mark || !was_silent(gathering->before, silence.machine, mark->revision))
        g_array_append_val(gathering->news->digest->silences, silence);
}

static bool gather_silences(const Gathering *gathering, const GPtrArray *histories, GError **error)
{
    g_autofree LntRhythm *rhythms = g_new(LntRhythm, histories->len);
    for (guint i = 0; i < histories->len; i++) {
        const LntHistory *history = histories->pdata[i];
        g_autoptr(GArray) imports = lnt_store_import_times(
            gathering->engine->store, history->machine, LNT_RHYTHM_RUNS, error);
        if (!imports)
            return false;
        rhythms[i] = lnt_rhythm_of(history, imports);
    }
    for (guint i = 0; i < histories->len; i++)
        gather_silence(gathering, rhythms, histories->len, i);
    return true;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    const LntEntry *left = lnt_digest_lead(*(const LntSection *const *)a);
    const LntEntry *right = lnt_digest_lead(*(const LntSection *const *)b);
    return left && right ? lnt_entry_compare(left, right) : !left - !right;
}

LntNews *lnt_news_gather(const LntEngine *engine, const char *machine, GError **error)
{
    g_autoptr(LntDeliveries) before = lnt_store_deliveries(engine->store, error);
    g_autoptr(GPtrArray) histories = before ? lnt_engine_stored(engine, machine, error) : NULL;
    if (!histories)
        return NULL;
    g_autoptr(LntNews) news = g_new(LntNews, 1);
    *news = (LntNews){lnt_digest_new(engine->settings), lnt_deliveries_new(), lnt_deliveries_new()};
    Gathering gathering = {engine, before, news};
    for (guint i = 0; i < histories->len; i++) {
        if (!gather_findings(&gathering, histories->pdata[i], error))
            return NULL;
    }
    if (!gather_silences(&gathering, histories, error))
        return NULL;
    g_ptr_array_sort(news->digest->report->sections, compare_sections);
    return g_steal_pointer(&news);
}

void lnt_news_free(LntNews *news)
{
    if (!news)
        return;
    lnt_deliveries_free(news->start);
    lnt_deliveries_free(news->delivered);
    lnt_digest_free(news->digest);
    g_free(news);
}

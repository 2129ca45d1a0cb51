/* Gathers what has not been mailed yet, on each machine. */
#include "digest/internal.h"
#include "engine/section.h"

const LntEntry *lnt_digest_lead_of(const LntSection *section)
{
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        if (entry->finding.verdict != LNT_VERDICT_SUSPECT)
            return entry;
    }
    return NULL;
}

const LntEntry *lnt_digest_lead(const LntDigest *digest)
{
    const GPtrArray *sections = digest->report->sections;
    return sections->len > 0 ? lnt_digest_lead_of(sections->pdata[0]) : NULL;
}

bool lnt_digest_has_news(const LntDigest *digest)
{
    return lnt_digest_lead(digest) || digest->closed->len > 0 || digest->stale->len > 0;
}

/* A machine's first digest covers its newest run, and the regressions and failures that still
 * stand. The other findings from before that run are recorded as if they had been mailed. */
static void begin_at_end(LntDeliveries *start, const LntSection *section)
{
    g_autoptr(GHashTable) standing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH (const LntEntry, entry, section->open)
        g_hash_table_add(standing, lnt_entry_identify(entry));
    LntMailMark mark = lnt_mail_mark_at_end(section->history);
    g_array_append_val(start->marks, mark);
    LNT_FOR_EACH (const LntEntry, entry, section->past) {
        g_autofree char *identity = lnt_entry_identify(entry);
        /* A muted one may stand too, and is news when its mute ends. */
        bool may_stand = g_hash_table_contains(standing, identity) ||
                         (entry->triage && lnt_verdict_is_bad(entry->finding.verdict));
        if (entry->finding.raised < section->last &&
            entry->finding.verdict != LNT_VERDICT_SUSPECT && !may_stand)
            lnt_mailed_add(start, mark.machine, entry);
    }
}

/* The first revision after a regression or a failure at which its test improved or passed. */
static const char *find_fix(const LntSection *section, const LntEntry *closed)
{
    bool failed = closed->finding.verdict == LNT_VERDICT_FAILED;
    LNT_FOR_EACH (const LntEntry, entry, section->all_raised) {
        if (entry->finding.verdict == (failed ? LNT_VERDICT_FIXED : LNT_VERDICT_IMPROVED) &&
            entry->finding.test == closed->finding.test &&
            (failed || entry->metric == closed->metric) &&
            entry->finding.since > closed->finding.since)
            return entry->since;
    }
    return NULL;
}

/* Leaves only the news in the section's entries, and moves the closed ones to the digest. An open
 * finding of an earlier run is news too if its mute has ended, or if a late import or triage has
 * brought it out. */
static void select_news(LntDigest *digest, LntSection *section, GHashTable *mailed)
{
    g_autoptr(GArray) all =
        g_array_append_vals(section->entries, section->open->data, section->open->len);
    section->entries = lnt_array_new(LntEntry);
    g_array_set_size(section->open, 0);
    LNT_FOR_EACH (const LntEntry, entry, all) {
        if (entry->finding.verdict == LNT_VERDICT_SUSPECT) {
            if (entry->finding.raised == section->last)
                g_array_append_vals(section->entries, entry, 1);
        } else if (!lnt_mailed_index_has(mailed, entry)) {
            lnt_mailed_add(digest->delivered, section->history->machine, entry);
            if (entry->closed)
                g_array_append_vals(digest->closed, &(LntClosedFinding){*entry, section, NULL}, 1);
            else
                g_array_append_vals(section->entries, entry, 1);
        } else if (lnt_verdict_is_bad(entry->finding.verdict) && !entry->closed) {
            g_array_append_vals(section->open, entry, 1);
        }
    }
    lnt_entries_rank(section->entries, 0);
}

/* Adds the findings of the runs of a branch that came after the batch `last_mailed`. */
static bool add_branch(LntDigest *digest, const LntEngine *engine, LntHistory *branch,
                       gint64 last_mailed, const GArray *mailed_before, GError **error)
{
    LntRequest request = {
        .last = branch->runs->len - 1, .window = LNT_RECENT_RUNS + 1, .as_they_stand = true};
    while (lnt_history_run(branch, request.first)->place == LNT_ON_MAIN_LINE ||
           lnt_run_newest_batch(lnt_history_run(branch, request.first)) <= last_mailed)
        request.first++;
    LntSection *section = lnt_section_of_runs(engine, digest->report, branch, request, error);
    if (!section)
        return false;
    g_autoptr(GHashTable) mailed = lnt_mailed_index_new(section, mailed_before);
    g_array_set_size(section->open, 0); /* what it shares with the main line is that line's news */
    select_news(digest, section, mailed);
    return true;
}

/* A machine that has neither news nor a new run has only the suspects that earlier digests saw. A
 * mail about other machines leaves them out, or those of a retired machine would be in every mail.
 */
static void drop_idle_suspects(LntDigest *digest, const LntDeliveries *before)
{
    bool has_news = digest->closed->len > 0 || digest->stale->len > 0;
    LNT_FOR_EACH_POINTER (const LntSection, section, digest->report->sections)
        has_news |= lnt_digest_lead_of(section) != NULL;
    if (!has_news)
        return;
    LNT_FOR_EACH_POINTER (LntSection, section, digest->report->sections) {
        const LntMailMark *mark = lnt_mail_mark_find(before, section->history->machine);
        if (mark && !lnt_digest_lead_of(section) &&
            lnt_mail_mark_at_end(section->history).newest_batch <= mark->newest_batch)
            g_array_set_size(section->entries, 0);
    }
}

static bool add_machine(LntDigest *digest, const LntEngine *engine, LntHistory *history,
                        const LntDeliveries *before, GError **error)
{
    const LntMailMark *mark = lnt_mail_mark_find(before, history->machine);
    LntPosition newest = history->runs->len - 1;
    LntRequest request = {.first = mark ? lnt_mail_mark_first_unmailed(mark, history) : newest,
                          .last = newest,
                          .window = LNT_RECENT_RUNS + 1,
                          .as_they_stand = true,
                          .any_age = true};
    LntSection *section = lnt_section_of_runs(engine, digest->report, history, request, error);
    if (!section)
        return false;
    if (!mark)
        begin_at_end(digest->start, section);
    g_autoptr(GHashTable) mailed =
        lnt_mailed_index_new(section, (mark ? before : digest->start)->mailed);
    select_news(digest, section, mailed);
    /* Only sparklines need the window, and that of many quiet machines would fill the memory. */
    if (section->entries->len == 0)
        g_ptr_array_set_size(section->window, 0);
    LntMailMark reached = lnt_mail_mark_at_end(history);
    g_array_append_val(digest->delivered->marks, reached);

    gint64 last_mailed = mark ? mark->newest_batch : reached.newest_batch - 1;
    g_autoptr(GPtrArray) branches = lnt_engine_branches(engine, history, last_mailed + 1, error);
    for (guint i = 0; branches && i < branches->len; i++) {
        if (!add_branch(digest, engine, branches->pdata[i], last_mailed, before->mailed, error))
            return false;
    }
    return branches;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    const LntEntry *left = lnt_digest_lead_of(*(const LntSection *const *)a);
    const LntEntry *right = lnt_digest_lead_of(*(const LntSection *const *)b);
    return left && right ? lnt_entry_compare(left, right) : !left - !right;
}

static int compare_closed(gconstpointer a, gconstpointer b)
{
    const LntClosedFinding *left = a, *right = b;
    return lnt_entry_compare(&left->entry, &right->entry);
}

LntDigest *lnt_digest_new(const LntEngine *engine, const LntDigestOptions *options, GError **error)
{
    g_autoptr(LntDeliveries) before = lnt_store_deliveries(engine->store, error);
    g_autoptr(GPtrArray) histories =
        before ? lnt_engine_stored(engine, options->machine, error) : NULL;
    if (!histories)
        return NULL;
    g_autoptr(LntDigest) digest = g_new(LntDigest, 1);
    *digest = (LntDigest){.report = lnt_report_new(LNT_REPORT_RUN, engine->settings, false),
                          .origin = options->origin,
                          .closed = lnt_array_new(LntClosedFinding),
                          .stale = lnt_array_new(LntStaleMachine),
                          .start = lnt_deliveries_new(),
                          .delivered = lnt_deliveries_new()};
    digest->report->is_mail = true;
    for (guint i = 0; i < histories->len; i++) {
        if (!add_machine(digest, engine, histories->pdata[i], before, error))
            return NULL;
    }
    if (!lnt_digest_add_stale(digest, engine, histories, before, error))
        return NULL;
    drop_idle_suspects(digest, before);
    if (!lnt_report_find_incidents(digest->report, error))
        return NULL;
    g_ptr_array_sort(digest->report->sections, compare_sections);
    g_array_sort(digest->closed, compare_closed);
    for (guint i = 0; i < MIN(digest->closed->len, LNT_MOST_CLOSED); i++) {
        LntClosedFinding *closed = &g_array_index(digest->closed, LntClosedFinding, i);
        closed->fixed_at = find_fix(closed->section, &closed->entry);
    }
    return g_steal_pointer(&digest);
}

void lnt_digest_free(LntDigest *digest)
{
    if (!digest)
        return;
    lnt_deliveries_free(digest->start);
    lnt_deliveries_free(digest->delivered);
    g_array_unref(digest->closed);
    g_array_unref(digest->stale);
    lnt_report_free(digest->report);
    g_free(digest);
}

/* Keeps the changes that were reported of each series. A regression stays open until improvements
 * have undone it. */
#include <math.h>

#include "analysis/detector/change.h"
#include "analysis/detector/robust.h"

/* Two sizes are the same if they differ by less than this share, or this many standard errors. */
static const float SAME_SHARE = 0.1F;
static const float SAME_ERRORS = 2.0F;
/* A drift that goes on is reported again when it has grown by this factor. */
static const float DRIFT_GROWTH = 2.0F;

static LntReportedChange *entry_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, LntReportedChange, index);
}

static int find_newest(const GArray *entries, LntVerdict verdict)
{
    int index = entries ? (int)entries->len - 1 : -1;
    while (index >= 0 && entry_at(entries, (guint)index)->finding.verdict != verdict)
        index--;
    return index;
}

const LntReportedChange *lnt_open_findings_newest(const LntSuite *suite, guint slot,
                                                  LntVerdict verdict)
{
    const GArray *entries = suite->reported->pdata[slot];
    int index = find_newest(entries, verdict);
    return index < 0 ? NULL : entry_at(entries, (guint)index);
}

void lnt_open_findings_clear(LntSuite *suite, guint slot)
{
    g_clear_pointer((GArray **)&suite->reported->pdata[slot], g_array_unref);
}

void lnt_open_findings_withdraw(LntSuite *suite, guint slot, LntVerdict verdict)
{
    GArray *entries = suite->reported->pdata[slot];
    int index = find_newest(entries, verdict);
    if (index < 0)
        return;
    LntPosition raised = entry_at(entries, (guint)index)->finding.raised;
    g_array_remove_index(entries, (guint)index);
    for (guint i = 0; verdict == LNT_VERDICT_IMPROVED && i < entries->len; i++) {
        LntReportedChange *entry = entry_at(entries, i);
        if (entry->undone_run == raised) {
            entry->remaining += entry->undone;
            entry->undone = 0;
        }
    }
    if (entries->len == 0)
        lnt_open_findings_clear(suite, slot);
}

/* The difference between the sizes of an entry and a change that could be chance, or is too small
 * to matter. */
static float tolerance(const LntReportedChange *entry, const LntChange *change,
                       const LntTrack *track)
{
    if (entry->error == 0 && change->error == 0)
        return track->min_change;
    float by_chance = SAME_ERRORS * hypotf(entry->error, change->error);
    return lnt_max(track->min_change, lnt_max(by_chance, SAME_SHARE * fabsf(entry->size)));
}

/* Undoes up to `amount` of a regression, and returns what is left of the amount. */
static float undo(LntReportedChange *entry, float amount, const LntChange *change,
                  const LntTrack *track)
{
    bool closes = entry->remaining - amount < tolerance(entry, change, track);
    entry->undone = closes ? entry->remaining : amount;
    entry->undone_run = change->finding.raised;
    entry->remaining -= entry->undone;
    return amount - entry->undone;
}

/* An improvement undoes the regression of its own size, or else the newest ones. */
static void undo_regressions(GArray *entries, const LntChange *change, const LntTrack *track)
{
    float amount = -change->size;
    for (guint i = entries->len; i-- > 0;) {
        LntReportedChange *entry = entry_at(entries, i);
        if (entry->remaining > 0 &&
            fabsf(entry->remaining - amount) < tolerance(entry, change, track)) {
            undo(entry, amount, change, track);
            return;
        }
    }
    for (guint i = entries->len; i-- > 0 && amount > 0;) {
        if (entry_at(entries, i)->remaining > 0)
            amount = undo(entry_at(entries, i), amount, change, track);
    }
}

/* Flags a change that reverts an earlier one, or that brings back a regression that was
 * reverted. */
static guint32 flags_from_earlier(const GArray *entries, const LntChange *change,
                                  const LntTrack *track)
{
    for (guint i = entries->len; i-- > 0;) {
        const LntReportedChange *entry = entry_at(entries, i);
        /* An entry other than the newest must be larger to match, so that chance matches stay
         * rare. */
        float slack = tolerance(entry, change, track), distinct = i + 1 == entries->len ? 2 : 5;
        if (fabsf(entry->size + change->size) >= slack || fabsf(entry->size) < distinct * slack)
            continue;
        bool again = change->size > 0 && entry->finding.flags & LNT_FLAG_REVERT;
        return again ? LNT_FLAG_RETURNED : LNT_FLAG_REVERT;
    }
    return 0;
}

/* Drops the entries that have long been closed. If there is still no room, merges the entry of
 * which least remains into its neighbour. */
static void make_room(GArray *entries, LntPosition now)
{
    for (guint i = entries->len; i-- > 0;) {
        const LntReportedChange *entry = entry_at(entries, i);
        if (entry->remaining == 0 &&
            now > MAX(entry->finding.raised, entry->undone_run) + LNT_WINDOW)
            g_array_remove_index(entries, i);
    }
    if (entries->len < LNT_MOST_REPORTED)
        return;
    guint least = 0;
    for (guint i = 1; i < entries->len; i++)
        least = entry_at(entries, i)->remaining < entry_at(entries, least)->remaining ? i : least;
    entry_at(entries, least > 0 ? least - 1 : 1)->remaining += entry_at(entries, least)->remaining;
    g_array_remove_index(entries, least);
}

/* The finding, with the figures of a change of another size. */
static LntFinding resized(const LntReportedChange *entry, const LntTrack *track, float size)
{
    LntChange change = {.finding = entry->finding, .size = size, .error = entry->error};
    if (size != entry->reported_size)
        lnt_change_set_figures(&change, track, entry->finding.figures.before);
    return change.finding;
}

/* If a change only continues the drift that was last reported, adds it to that entry. */
static LntReportedChange *continue_drift(GArray *entries, const LntChange *change)
{
    LntReportedChange *last = entries->len ? entry_at(entries, entries->len - 1) : NULL;
    if (!last || !(last->finding.flags & change->finding.flags & LNT_FLAG_DRIFT) ||
        last->finding.verdict != change->finding.verdict)
        return NULL;
    /* Steps that were too small to be reported count too. */
    float more = change->finding.test == LNT_NO_ID ? change->size : change->level - last->level;
    last->level = change->level;
    last->size += more;
    last->remaining = last->size > 0 ? last->remaining + more : 0;
    return last;
}

/* Records a change and returns its entry; or NULL if it only continues a drift that has not grown
 * enough to be reported again. */
static LntReportedChange *enter(GArray *entries, const LntChange *change, const LntTrack *track)
{
    LntReportedChange entry = {
        .finding = change->finding, .error = change->error, .level = change->level};
    if (change->finding.verdict != LNT_VERDICT_SUSPECT) {
        entry.size = entry.reported_size = change->size;
        entry.remaining = lnt_max(change->size, 0);
        entry.finding.flags |= flags_from_earlier(entries, change, track);
    }
    if (change->finding.verdict == LNT_VERDICT_IMPROVED)
        undo_regressions(entries, change, track);
    LntReportedChange *drift = continue_drift(entries, change);
    if (!drift) {
        make_room(entries, change->finding.raised);
        g_array_append_val(entries, entry);
        return entry_at(entries, entries->len - 1);
    }
    if (drift->size / drift->reported_size < DRIFT_GROWTH)
        return NULL;
    drift->finding = resized(drift, track, drift->size);
    drift->finding.raised = change->finding.raised;
    drift->finding.figures.confidence = change->finding.figures.confidence;
    drift->finding.group = 0;
    drift->reported_size = drift->size;
    return drift;
}

static gint64 group_key(const LntChange *change)
{
    return (gint64)change->finding.since * LNT_VERDICTS + change->finding.verdict;
}

static int compare_for_groups(gconstpointer a, gconstpointer b)
{
    return (group_key(a) > group_key(b)) - (group_key(a) < group_key(b));
}

static void number_groups(GArray *changes, guint32 *n_groups)
{
    g_array_sort(changes, compare_for_groups);
    for (guint i = 1; i < changes->len; i++) {
        LntChange *change = &g_array_index(changes, LntChange, i), *previous = change - 1;
        if (group_key(change) != group_key(previous) ||
            change->finding.verdict == LNT_VERDICT_SUSPECT)
            continue;
        if (previous->finding.group == 0)
            previous->finding.group = ++*n_groups;
        change->finding.group = previous->finding.group;
    }
}

void lnt_open_findings_update(LntSuite *suite, GArray *changes, guint32 *n_groups, GArray *findings)
{
    number_groups(changes, n_groups);
    for (guint i = 0; i < changes->len; i++) {
        const LntChange *change = &g_array_index(changes, LntChange, i);
        if (change->finding.verdict == LNT_VERDICT_ENVIRONMENT) {
            g_array_append_val(findings, change->finding);
            continue;
        }
        lnt_open_findings_withdraw(suite, change->slot, LNT_VERDICT_SUSPECT);
        gpointer *entries = &suite->reported->pdata[change->slot];
        if (!*entries)
            *entries = g_array_sized_new(FALSE, FALSE, sizeof(LntReportedChange), 1);
        const LntReportedChange *added =
            enter(*entries, change, lnt_suite_track(suite, change->slot));
        if (added && added->finding.raised == suite->state.now)
            g_array_append_val(findings, added->finding);
    }
    g_array_set_size(changes, 0);
}

void lnt_open_findings_list(const LntSuite *suite, guint slot, GArray *findings)
{
    const GArray *entries = suite->reported->pdata[slot];
    for (guint i = 0; entries && i < entries->len; i++) {
        const LntReportedChange *entry = entry_at(entries, i);
        if (entry->finding.verdict == LNT_VERDICT_SUSPECT) {
            g_array_append_val(findings, entry->finding);
        } else if (entry->remaining > 0) {
            LntFinding finding = resized(entry, lnt_suite_track(suite, slot), entry->remaining);
            finding.flags |=
                entry->remaining < entry->size && entry->undone > 0 ? LNT_FLAG_PARTLY_FIXED : 0;
            g_array_append_val(findings, finding);
        }
    }
}

#include "analysis/detector/open_findings.h"

#include <math.h>

#include "analysis/detector/robust.h"

enum { MOST_REPORTED = 5 }; /* changes that are kept for each series */

/* Two sizes are the same if they differ by less than this share, or this many standard errors. */
static const float SAME_SHARE = 0.1F;
static const float SAME_ERRORS = 2.0F;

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

const LntReportedChange *lnt_open_findings_newest(const LntTrack *track, LntVerdict verdict)
{
    int index = find_newest(track->reported, verdict);
    return index < 0 ? NULL : entry_at(track->reported, (guint)index);
}

float lnt_open_findings_withdraw(LntTrack *track, LntVerdict verdict, LntPosition since)
{
    GArray *entries = track->reported;
    int index = find_newest(entries, verdict);
    if (index < 0 || entry_at(entries, (guint)index)->finding.since < since)
        return 0;
    LntReportedChange withdrawn = *entry_at(entries, (guint)index);
    g_array_remove_index(entries, (guint)index);
    if (verdict != LNT_VERDICT_SUSPECT) {
        track->withdrawn_run[verdict == LNT_VERDICT_REGRESSED] = withdrawn.finding.raised;
        track->reported_level -= withdrawn.size;
    }
    for (guint i = 0; verdict == LNT_VERDICT_IMPROVED && i < entries->len; i++) {
        LntReportedChange *entry = entry_at(entries, i);
        if (entry->undone_run == withdrawn.finding.raised) {
            entry->remaining += entry->undone;
            entry->undone = 0;
        }
    }
    return withdrawn.size;
}

/* The difference between the sizes of an entry and a change that could be chance, or is too small
 * to matter. */
static float tolerance(const LntReportedChange *entry, const LntChange *change)
{
    if (entry->error == 0 && change->error == 0)
        return change->track->min_change;
    float by_chance = SAME_ERRORS * hypotf(entry->error, change->error);
    return lnt_max(change->track->min_change, lnt_max(by_chance, SAME_SHARE * fabsf(entry->size)));
}

/* Undoes up to `amount` of a regression, and returns what is left of the amount. */
static float undo(LntReportedChange *entry, float amount, const LntChange *change)
{
    bool closes = entry->remaining - amount < tolerance(entry, change);
    entry->undone = closes ? entry->remaining : amount;
    entry->undone_run = change->finding.raised;
    entry->remaining -= entry->undone;
    return amount - entry->undone;
}

/* An improvement undoes the regression of its own size, or else the newest ones. */
static void undo_regressions(GArray *entries, const LntChange *change)
{
    float amount = -change->size;
    for (guint i = entries->len; i-- > 0;) {
        LntReportedChange *entry = entry_at(entries, i);
        if (entry->remaining > 0 && fabsf(entry->remaining - amount) < tolerance(entry, change)) {
            undo(entry, amount, change);
            return;
        }
    }
    for (guint i = entries->len; i-- > 0 && amount > 0;) {
        if (entry_at(entries, i)->remaining > 0)
            amount = undo(entry_at(entries, i), amount, change);
    }
}

/* Flags a change that reverts an earlier one, or that brings back a regression that was
 * reverted. */
static guint32 flags_from_earlier(const GArray *entries, const LntChange *change)
{
    for (guint i = entries->len; i-- > 0;) {
        const LntReportedChange *entry = entry_at(entries, i);
        /* An entry other than the newest must be larger to match, so that chance matches stay
         * rare. */
        float slack = tolerance(entry, change), distinct = i + 1 == entries->len ? 2 : 5;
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
    if (entries->len < MOST_REPORTED)
        return;
    guint least = 0;
    for (guint i = 1; i < entries->len; i++)
        least = entry_at(entries, i)->remaining < entry_at(entries, least)->remaining ? i : least;
    entry_at(entries, least > 0 ? least - 1 : 1)->remaining += entry_at(entries, least)->remaining;
    g_array_remove_index(entries, least);
}

/* The finding, with the figures of a change of another size. */
static LntFinding resized(const LntReportedChange *entry, LntTrack *track, float size)
{
    LntChange change = {track, entry->finding, size, entry->error, size, NAN};
    if (size != entry->reported_size)
        lnt_change_set_figures(&change, entry->finding.figures.before);
    return change.finding;
}

static bool is_gradual(const LntFinding *finding, float size)
{
    return finding->flags & LNT_FLAG_DRIFT ||
           (fabsf(size) < LNT_DRIFT_STEP && !(finding->flags & LNT_FLAG_CONFIRMED));
}

/* The entry that a change only continues, or NULL: both are drifts, or small steps in the same
 * direction that follow each other closely. An exact series reports each of its steps, and so does
 * a regression that is clear in its first run, which may be a patch. */
static LntReportedChange *continued_drift(GArray *entries, const LntChange *change)
{
    LntReportedChange *last = entries->len ? entry_at(entries, entries->len - 1) : NULL;
    if (!last || last->finding.verdict != change->finding.verdict)
        return NULL;
    bool drifts = last->finding.flags & change->finding.flags & LNT_FLAG_DRIFT;
    bool is_sudden = change->size > 0 && change->finding.since == change->finding.raised;
    bool creeps = change->error > 0 && !is_sudden && is_gradual(&last->finding, last->size) &&
                  is_gradual(&change->finding, change->size) &&
                  change->finding.since <= last->grown_run + LNT_HORIZON;
    return drifts || creeps ? last : NULL;
}

/* A drift that goes on is reported again each time that it has doubled. */
static void grow(LntReportedChange *drift, const LntChange *change, GArray *findings)
{
    drift->size += change->size;
    drift->remaining = drift->size > 0 ? drift->remaining + change->size : 0;
    drift->grown_run = change->finding.raised;
    drift->finding.flags |= LNT_FLAG_DRIFT;
    if (drift->size / drift->reported_size < 2)
        return;
    drift->finding = resized(drift, change->track, drift->size);
    drift->finding.raised = change->finding.raised;
    drift->finding.figures.confidence = change->finding.figures.confidence;
    drift->finding.group = 0;
    drift->reported_size = drift->size;
    g_array_append_val(findings, drift->finding);
}

/* A suspect is raised once, and then only kept up to date. One that begins later is a new one. */
static void add_suspect(const LntChange *change, GArray *findings)
{
    LntReportedChange entry = {.finding = change->finding, .reported_size = change->size};
    const LntReportedChange *old = lnt_open_findings_newest(change->track, LNT_VERDICT_SUSPECT);
    if (old && old->reported_size * change->size > 0 &&
        change->finding.since <= old->finding.raised)
        entry.finding.raised = old->finding.raised;
    else
        g_array_append_val(findings, entry.finding);
    lnt_open_findings_withdraw(change->track, LNT_VERDICT_SUSPECT, 0);
    g_array_append_val(change->track->reported, entry);
}

void lnt_open_findings_add(const LntChange *change, GArray *findings)
{
    LntTrack *track = change->track;
    if (!track->reported)
        track->reported = g_array_sized_new(FALSE, FALSE, sizeof(LntReportedChange), 1);
    if (change->finding.verdict == LNT_VERDICT_SUSPECT) {
        add_suspect(change, findings);
        return;
    }
    lnt_open_findings_withdraw(track, LNT_VERDICT_SUSPECT, 0);
    LntPosition now = change->finding.raised;
    if (track->episode_end == 0 || now > track->episode_end + LNT_HORIZON ||
        isnan(track->reported_level + change->level)) {
        track->episode_start = now;
        track->reported_level = change->level;
    }
    track->episode_end = now;
    track->reported_level += change->size;
    LntReportedChange entry = {change->finding,
                               change->size,
                               change->error,
                               change->size,
                               lnt_max(change->size, 0),
                               .grown_run = change->finding.raised};
    if (change->finding.verdict == LNT_VERDICT_ENVIRONMENT) {
        g_array_append_val(findings, entry.finding);
        return;
    }
    entry.finding.flags |= flags_from_earlier(track->reported, change);
    if (change->finding.verdict == LNT_VERDICT_IMPROVED)
        undo_regressions(track->reported, change);
    LntReportedChange *drift = continued_drift(track->reported, change);
    if (drift) {
        grow(drift, change, findings);
        return;
    }
    make_room(track->reported, change->finding.raised);
    /* A finding that was withdrawn too soon is open again, but is not told twice. */
    LntPosition withdrawn = track->withdrawn_run[change->size > 0];
    if (change->finding.since <= withdrawn && !(change->finding.flags & LNT_FLAG_CONFIRMED) &&
        withdrawn + LNT_HORIZON > change->finding.raised)
        entry.finding.raised = withdrawn;
    else
        g_array_append_val(findings, entry.finding);
    g_array_append_val(track->reported, entry);
}

static LntReportedChange *find_open(const LntTrack *track, LntPosition since)
{
    for (guint i = 0; track->reported && i < track->reported->len; i++) {
        LntReportedChange *entry = entry_at(track->reported, i);
        if (entry->finding.since == since && entry->remaining > 0)
            return entry;
    }
    return NULL;
}

void lnt_open_findings_close(LntTrack *track, LntPosition since, LntPosition now, GArray *findings)
{
    LntReportedChange *entry = find_open(track, since);
    if (!entry)
        return;
    if (entry->undone_run == now) {
        entry->undone += entry->remaining;
        entry->remaining = 0;
        return;
    }
    LntChange change = lnt_change_new(track, now, -entry->remaining);
    change.error = entry->error;
    change.finding.flags = LNT_FLAG_CONFIRMED | LNT_FLAG_REVERT;
    change.finding.since = now;
    change.finding.last_good = now - 1;
    lnt_change_set_figures(&change, resized(entry, track, entry->remaining).figures.after);
    lnt_open_findings_add(&change, findings);
}

void lnt_open_findings_reconcile(LntTrack *track, LntPosition now)
{
    if (!track->reported || now > track->episode_end + LNT_HORIZON || now == track->episode_start ||
        track->screen_odds[false] + track->screen_odds[true] > 0.5F)
        return;
    float excess = track->level.value - track->reported_level;
    float error = track->deviation * sqrtf(1 + 1 / track->level.weight);
    if (!(fabsf(excess) > lnt_max(track->min_change, SAME_ERRORS * error)))
        return;
    /* Too much is taken from the oldest, which may have had a later step counted in, and too little
     * is added to the newest. */
    for (guint k = 0; k < track->reported->len; k++) {
        LntReportedChange *entry =
            entry_at(track->reported, excess < 0 ? k : track->reported->len - 1 - k);
        if (entry->finding.verdict != LNT_VERDICT_REGRESSED ||
            entry->finding.flags & LNT_FLAG_CONFIRMED || entry->grown_run < track->episode_start)
            continue;
        float amount = lnt_max(excess, -entry->remaining);
        entry->remaining =
            entry->remaining + amount < track->min_change ? 0 : entry->remaining + amount;
        entry->size += entry->undone > 0 ? 0 : amount;
        track->reported_level += amount;
        excess -= amount;
        if (excess == 0)
            return;
    }
}

void lnt_open_findings_list(LntTrack *track, GArray *findings)
{
    for (guint i = 0; track->reported && i < track->reported->len; i++) {
        const LntReportedChange *entry = entry_at(track->reported, i);
        if (entry->finding.verdict == LNT_VERDICT_SUSPECT) {
            g_array_append_val(findings, entry->finding);
        } else if (entry->remaining > 0) {
            LntFinding finding = resized(entry, track, entry->remaining);
            finding.flags |=
                entry->remaining < entry->size && entry->undone > 0 ? LNT_FLAG_PARTLY_FIXED : 0;
            g_array_append_val(findings, finding);
        }
    }
}

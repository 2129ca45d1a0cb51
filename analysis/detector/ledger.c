#include <math.h>

#include "analysis/detector/change.h"
#include "analysis/detector/robust.h"

/* Two sizes are the same if they differ by less than this share, or this many standard errors. */
static const float SAME_SHARE = 0.1F;
static const float SAME_ERRORS = 2.0F;
/* A drift that goes on is reported again when it has grown by this factor. */
static const float DRIFT_GROWTH = 2.0F;

static LntRecord *record_at(const GArray *ledger, guint index)
{
    return &g_array_index(ledger, LntRecord, index);
}

static int find_newest(const GArray *ledger, LntVerdict verdict)
{
    int index = ledger ? (int)ledger->len - 1 : -1;
    while (index >= 0 && record_at(ledger, (guint)index)->finding.verdict != verdict)
        index--;
    return index;
}

const LntRecord *lnt_ledger_newest(const LntSuite *suite, guint slot, LntVerdict verdict)
{
    const GArray *ledger = suite->ledgers->pdata[slot];
    int index = find_newest(ledger, verdict);
    return index < 0 ? NULL : record_at(ledger, (guint)index);
}

void lnt_ledger_clear(LntSuite *suite, guint slot)
{
    g_clear_pointer((GArray **)&suite->ledgers->pdata[slot], g_array_unref);
}

void lnt_ledger_withdraw(LntSuite *suite, guint slot, LntVerdict verdict)
{
    GArray *ledger = suite->ledgers->pdata[slot];
    int index = find_newest(ledger, verdict);
    if (index < 0)
        return;
    LntPosition raised = record_at(ledger, (guint)index)->finding.raised;
    g_array_remove_index(ledger, (guint)index);
    for (guint i = 0; verdict == LNT_VERDICT_IMPROVED && i < ledger->len; i++) {
        LntRecord *record = record_at(ledger, i);
        if (record->paid_run == raised) {
            record->remaining += record->paid;
            record->paid = 0;
        }
    }
    if (ledger->len == 0)
        lnt_ledger_clear(suite, slot);
}

/* The difference in size that a record and a change can show by chance, or that does not matter. */
static float tolerance(const LntRecord *record, const LntChange *change, const LntTrack *track)
{
    if (record->error == 0 && change->error == 0)
        return track->min_change;
    float by_chance = SAME_ERRORS * hypotf(record->error, change->error);
    return lnt_max(track->min_change, lnt_max(by_chance, SAME_SHARE * fabsf(record->size)));
}

static float pay(LntRecord *record, float amount, const LntChange *change, const LntTrack *track)
{
    bool closes = record->remaining - amount < tolerance(record, change, track);
    record->paid = closes ? record->remaining : amount;
    record->paid_run = change->finding.raised;
    record->remaining -= record->paid;
    return amount - record->paid;
}

/* An improvement undoes the regression of its own size, or else the newest ones. */
static void pay_off(GArray *ledger, const LntChange *change, const LntTrack *track)
{
    float amount = -change->size;
    for (guint i = ledger->len; i-- > 0;) {
        LntRecord *record = record_at(ledger, i);
        if (record->remaining > 0 &&
            fabsf(record->remaining - amount) < tolerance(record, change, track)) {
            pay(record, amount, change, track);
            return;
        }
    }
    for (guint i = ledger->len; i-- > 0 && amount > 0;) {
        if (record_at(ledger, i)->remaining > 0)
            amount = pay(record_at(ledger, i), amount, change, track);
    }
}

static guint32 flags_from_past(const GArray *ledger, const LntChange *change, const LntTrack *track)
{
    for (guint i = ledger->len; i-- > 0;) {
        const LntRecord *record = record_at(ledger, i);
        /* The further back the record, the less likely must the match be by chance. */
        float slack = tolerance(record, change, track), distinct = i + 1 == ledger->len ? 2 : 5;
        if (fabsf(record->size + change->size) >= slack || fabsf(record->size) < distinct * slack)
            continue;
        bool again = change->size > 0 && record->finding.flags & LNT_FLAG_REVERT;
        return again ? LNT_FLAG_RETURNED : LNT_FLAG_REVERT;
    }
    return 0;
}

/* Makes room by dropping the oldest record that does not stand, or else by merging the smallest
 * regression into its neighbour. */
static void make_room(GArray *ledger, LntPosition now)
{
    for (guint i = ledger->len; i-- > 0;) {
        const LntRecord *record = record_at(ledger, i);
        if (record->remaining == 0 &&
            now > MAX(record->finding.raised, record->paid_run) + LNT_WINDOW)
            g_array_remove_index(ledger, i);
    }
    if (ledger->len < LNT_LEDGER_RECORDS)
        return;
    guint least = 0;
    for (guint i = 1; i < ledger->len; i++)
        least = record_at(ledger, i)->remaining < record_at(ledger, least)->remaining ? i : least;
    record_at(ledger, least > 0 ? least - 1 : 1)->remaining += record_at(ledger, least)->remaining;
    g_array_remove_index(ledger, least);
}

/* The finding, with the figures of a change of another size. */
static LntFinding resized(const LntRecord *record, const LntTrack *track, float size)
{
    LntChange change = {.finding = record->finding, .size = size, .error = record->error};
    if (size != record->reported)
        lnt_change_set_figures(&change, track, record->finding.figures.before);
    return change.finding;
}

/* If a change only continues the drift that was last reported, adds it to that record. */
static LntRecord *continue_drift(GArray *ledger, const LntChange *change)
{
    LntRecord *last = ledger->len ? record_at(ledger, ledger->len - 1) : NULL;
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

/* Returns the record of a change that is news, or else NULL. */
static LntRecord *enter(GArray *ledger, const LntChange *change, const LntTrack *track)
{
    LntRecord record = {.finding = change->finding, .error = change->error, .level = change->level};
    if (change->finding.verdict != LNT_VERDICT_SUSPECT) {
        record.size = record.reported = change->size;
        record.remaining = lnt_max(change->size, 0);
        record.finding.flags |= flags_from_past(ledger, change, track);
    }
    if (change->finding.verdict == LNT_VERDICT_IMPROVED)
        pay_off(ledger, change, track);
    LntRecord *drift = continue_drift(ledger, change);
    if (!drift) {
        make_room(ledger, change->finding.raised);
        g_array_append_val(ledger, record);
        return record_at(ledger, ledger->len - 1);
    }
    if (drift->size / drift->reported < DRIFT_GROWTH)
        return NULL;
    drift->finding = resized(drift, track, drift->size);
    drift->finding.raised = change->finding.raised;
    drift->finding.figures.confidence = change->finding.figures.confidence;
    drift->finding.group = 0;
    drift->reported = drift->size;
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

void lnt_ledger_enter(LntSuite *suite, GArray *changes, guint32 *n_groups, GArray *findings)
{
    number_groups(changes, n_groups);
    for (guint i = 0; i < changes->len; i++) {
        const LntChange *change = &g_array_index(changes, LntChange, i);
        if (change->finding.verdict == LNT_VERDICT_ENVIRONMENT) {
            g_array_append_val(findings, change->finding);
            continue;
        }
        lnt_ledger_withdraw(suite, change->slot, LNT_VERDICT_SUSPECT);
        gpointer *ledger = &suite->ledgers->pdata[change->slot];
        if (!*ledger)
            *ledger = g_array_sized_new(FALSE, FALSE, sizeof(LntRecord), 1);
        const LntRecord *news = enter(*ledger, change, lnt_suite_track(suite, change->slot));
        if (news && news->finding.raised == suite->model.now)
            g_array_append_val(findings, news->finding);
    }
    g_array_set_size(changes, 0);
}

void lnt_ledger_open(const LntSuite *suite, guint slot, GArray *findings)
{
    const GArray *ledger = suite->ledgers->pdata[slot];
    for (guint i = 0; ledger && i < ledger->len; i++) {
        const LntRecord *record = record_at(ledger, i);
        if (record->finding.verdict == LNT_VERDICT_SUSPECT) {
            g_array_append_val(findings, record->finding);
        } else if (record->remaining > 0) {
            LntFinding finding = resized(record, lnt_suite_track(suite, slot), record->remaining);
            finding.flags |=
                record->remaining < record->size && record->paid > 0 ? LNT_FLAG_PARTLY_FIXED : 0;
            g_array_append_val(findings, finding);
        }
    }
}

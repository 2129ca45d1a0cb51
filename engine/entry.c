#include "engine/entry.h"

#include <math.h>
#include <string.h>

#include "model/unit.h"

/* A suspect of this size ranks among the regressions. */
static const double LARGE_SUSPECT = 0.1;

/* The digits of an id have no vowels, so that they spell no word, and no l to mistake for a 1. */
#define ID_DIGITS "0123456789bcdfghjkmnpqrstvwxz"
enum { ID_LENGTH = 8 };

LntEntry lnt_entry_new(const LntFinding *finding, const LntHistory *history,
                       const LntSettings *settings)
{
    LntEntry entry = {
        .finding = *finding,
        .history = history,
        .test = finding->test == LNT_NO_ID ? LNT_TOTAL_TEST
                                           : lnt_catalog_test(history->catalog, finding->test),
        .revision = lnt_history_revision(history, finding->raised),
        .since = lnt_history_revision(history, finding->since),
        .last_good = lnt_history_revision(history, finding->last_good),
    };
    if (finding->series != LNT_NO_ID) {
        entry.metric = lnt_catalog_series(history->catalog, finding->series)->metric;
        entry.traits = lnt_series_traits(history->catalog, finding->series, settings);
    }
    return entry;
}

char *lnt_entry_identify(const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    return g_strdup_printf("%d %u %u %s", finding->verdict, finding->test, finding->since,
                           lnt_verdict_is_of_values(finding->verdict) ? entry->metric : "");
}

char *lnt_short_id(char letter, const char *identity)
{
    char *id = g_malloc0(ID_LENGTH + 1);
    guint64 hash = lnt_hash_key(identity);
    id[0] = letter;
    for (int i = 1; i < ID_LENGTH; i++, hash /= strlen(ID_DIGITS))
        id[i] = ID_DIGITS[hash % strlen(ID_DIGITS)];
    return id;
}

bool lnt_is_short_id(const char *text)
{
    return (*text == LNT_FINDING_ID || *text == LNT_INCIDENT_ID) && strlen(text) == ID_LENGTH &&
           strspn(text + 1, ID_DIGITS) == ID_LENGTH - 1;
}

/* The verdict that it has or, for a suspect, would have once confirmed. */
static LntVerdict confirmed_verdict(const LntEntry *entry)
{
    if (entry->finding.verdict != LNT_VERDICT_SUSPECT)
        return entry->finding.verdict;
    return lnt_entry_is_worse(entry) ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
}

/* A change of status belongs to the whole test. */
static const char *identifying_metric(const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    bool of_series = lnt_verdict_is_of_values(verdict) || verdict == LNT_VERDICT_UNCHANGED;
    return of_series && entry->metric ? entry->metric : "";
}

/* The name that a test had before all its renames. */
static const char *first_name(const LntEntry *entry)
{
    LNT_FOR_EACH (const LntDecision, decision, lnt_triage_decisions(entry->history)) {
        if (decision->stored->kind == LNT_TRIAGE_RENAME && g_str_equal(decision->test, entry->test))
            return decision->stored->test;
    }
    return entry->test;
}

char *lnt_entry_id(const LntEntry *entry)
{
    g_autofree char *identity =
        g_strjoin("\n", entry->history->machine, lnt_verdict_name(confirmed_verdict(entry)),
                  entry->finding.test == LNT_NO_ID ? "" : first_name(entry),
                  identifying_metric(entry), entry->since, NULL);
    return lnt_short_id(LNT_FINDING_ID, identity);
}

guint lnt_entry_hash(gconstpointer entry)
{
    enum { PRIME = 1000003 };
    const LntEntry *own = entry;
    guint hash = g_str_hash(own->history->machine) * PRIME + g_str_hash(own->test);
    return (hash * PRIME + own->finding.since) * PRIME + g_str_hash(identifying_metric(own));
}

gboolean lnt_entry_equal(gconstpointer a, gconstpointer b)
{
    const LntEntry *left = a, *right = b;
    return confirmed_verdict(left) == confirmed_verdict(right) &&
           (left->finding.test == LNT_NO_ID) == (right->finding.test == LNT_NO_ID) &&
           g_str_equal(left->test, right->test) && g_strcmp0(left->since, right->since) == 0 &&
           g_str_equal(identifying_metric(left), identifying_metric(right)) &&
           g_str_equal(left->history->machine, right->history->machine);
}

const char *lnt_entry_culprit(const LntEntry *entry)
{
    return entry->explanation ? entry->explanation->culprit : NULL;
}

LntCause lnt_entry_cause(const LntEntry *entry)
{
    if (entry->explanation && entry->explanation->cause != LNT_CAUSE_UNKNOWN)
        return entry->explanation->cause;
    return entry->finding.verdict == LNT_VERDICT_ENVIRONMENT ? LNT_CAUSE_MACHINE
                                                             : entry->finding.cause;
}

const char *lnt_entry_bad_end(const LntEntry *entry)
{
    return entry->finding.flags & LNT_FLAG_DRIFT ? entry->revision : entry->since;
}

static bool does_same_work(const LntEntry *entry)
{
    LntCause cause = lnt_entry_cause(entry);
    return cause == LNT_CAUSE_SAME_WORK || cause == LNT_CAUSE_LAYOUT;
}

bool lnt_entry_is_worse(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    return entry->traits.higher_is_better ? figures->after < figures->before
                                          : figures->after > figures->before;
}

static bool is_size(const LntEntry *entry)
{
    return lnt_verdict_is_of_values(entry->finding.verdict) && entry->metric &&
           (lnt_metric_is_size(entry->metric) ||
            g_strcmp0(entry->traits.unit, LNT_UNIT_BYTES) == 0);
}

/* Far quicker to tell than whether either is a size. */
static bool measure_the_same(const LntEntry *left, const LntEntry *right)
{
    return left->finding.verdict == right->finding.verdict && left->metric == right->metric &&
           left->traits.unit == right->traits.unit;
}

/* How large the change is at least: the end of its interval that is nearer to no change. That of a
 * suspect may lie beyond no change, so a suspect counts with its size times its confidence. A
 * change from zero is larger than any ratio. */
static double weight(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    if (isnan(figures->change))
        return figures->before == 0 && fabs(figures->after) > 0 ? INFINITY : -INFINITY;
    if (entry->finding.verdict == LNT_VERDICT_SUSPECT && !isnan(figures->confidence))
        return fabs(figures->change) * figures->confidence;
    double near_end = figures->change > 0 ? figures->change_low : -figures->change_high;
    return isnan(near_end) ? fabs(figures->change) : near_end;
}

static int compare_within_verdict(const LntEntry *left, const LntEntry *right)
{
    int order = LNT_COMPARE(confirmed_verdict(left), confirmed_verdict(right));
    if (!order && !measure_the_same(left, right))
        order = LNT_COMPARE(is_size(left), is_size(right));
    order = order ? order : LNT_COMPARE(does_same_work(left), does_same_work(right));
    if (!order && left->finding.verdict != LNT_VERDICT_UNCHANGED)
        order = LNT_COMPARE(weight(right), weight(left));
    order = order ? order : g_strcmp0(left->test, right->test);
    return order ? order : g_strcmp0(left->metric, right->metric);
}

int lnt_entry_compare(const LntEntry *left, const LntEntry *right)
{
    int order = LNT_COMPARE(left->finding.verdict, right->finding.verdict);
    return order ? order : compare_within_verdict(left, right);
}

LntVerdict lnt_entry_tier(const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    bool is_large_suspect = finding->verdict == LNT_VERDICT_SUSPECT &&
                            !(finding->flags & LNT_FLAG_WRONG_COUNTER) &&
                            lnt_slowdown(&finding->figures, &entry->traits) >= LARGE_SUSPECT;
    return is_large_suspect ? LNT_VERDICT_REGRESSED : finding->verdict;
}

int lnt_entry_compare_harm(const LntEntry *left, const LntEntry *right)
{
    int order = LNT_COMPARE(lnt_entry_tier(left), lnt_entry_tier(right));
    return order ? order : compare_within_verdict(left, right);
}

static int compare_entries(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return lnt_entry_compare(a, b);
}

/* Equal for the members of one group, and 0 for an entry that is in none. */
static gint64 group_key(const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    return finding->group ? (gint64)finding->raised << 32 |
                                ((gint64)finding->group * LNT_VERDICTS + finding->verdict)
                          : 0;
}

typedef struct {
    LntEntry entry;
    gint64 group;
    size_t leader; /* the rank of the first member of its group */
} Ranked;

static int compare_leaders(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return LNT_COMPARE(((const Ranked *)a)->leader, ((const Ranked *)b)->leader);
}

void lnt_entries_rank(GArray *entries, guint start)
{
    size_t count = entries->len - start;
    if (count < 2)
        return;
    LntEntry *ranking = &g_array_index(entries, LntEntry, start);
    g_qsort_with_data(ranking, (gint)count, sizeof *ranking, compare_entries, NULL);

    g_autofree Ranked *ranked = g_new(Ranked, count);
    g_autoptr(GHashTable) leaders = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (Ranked){ranking[i], group_key(&ranking[i]), i};
        const Ranked *leader = g_hash_table_lookup(leaders, &ranked[i].group);
        if (leader)
            ranked[i].leader = leader->leader;
        else if (ranked[i].group)
            g_hash_table_insert(leaders, &ranked[i].group, &ranked[i]);
    }
    g_qsort_with_data(ranked, (gint)count, sizeof *ranked, compare_leaders, NULL);
    for (size_t i = 0; i < count; i++)
        ranking[i] = ranked[i].entry;
}

guint lnt_entries_count(const GArray *entries, LntVerdict verdict)
{
    guint count = 0;
    LNT_FOR_EACH (const LntEntry, entry, entries)
        count += entry->finding.verdict == verdict;
    return count;
}

LntExplanation *lnt_explanation_of(const LntEntry *entry)
{
    LntExplanation *copy = lnt_explanation_new(entry->test, entry->metric, entry->since);
    const LntExplanation *known = entry->explanation;
    if (!known)
        return copy;
    copy->culprit = g_strdup(known->culprit);
    copy->author = g_strdup(known->author);
    copy->subject = g_strdup(known->subject);
    copy->is_searched = known->is_searched;
    copy->cause = known->cause;
    copy->function = g_strdup(known->function);
    copy->file = g_strdup(known->file);
    copy->line = known->line;
    copy->files = g_strdup(known->files);
    return copy;
}

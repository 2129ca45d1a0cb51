/* How many known changes a replay found, and how many false alarms it raised. */
#include "engine/section.h"

#include <math.h>
#include <string.h>

#include "ingest/ingest.h"

enum {
    WARM_UP_RUNS = 8, /* findings on the first runs are not scored */
    GRACE_RUNS = 3,   /* a change is found on its own run or this many later */
    LATE_RUNS = 20,   /* until then a late finding is no false alarm, though the change is missed */
};

typedef struct {
    LntPosition position;
    bool rise, certain, claimed;
} Change;

typedef struct {
    const LntSection *section;
    GHashTable *changes; /* series + 1 -> GArray of Change */
    GHashTable *metrics; /* interned; the metrics that the table speaks of */
    LntScore *score;
} Truth;

enum { TEST, REVISION, CHANGE, METRIC, MACHINE, CERTAIN };
static const char *const COLUMNS[] = {"test",    "revision", "change", "metric",
                                      "machine", "certain",  NULL};

static bool read_change(const char *const *cells, gpointer data, GError **error)
{
    Truth *truth = data;
    const LntHistory *history = truth->section->history;
    if (*cells[MACHINE] && !g_str_equal(cells[MACHINE], history->machine))
        return true;
    char *end = NULL;
    g_autofree char *text = g_strdelimit(g_strdup(cells[CHANGE]), ",", '.');
    double size = g_ascii_strtod(text, &end);
    if (end == text || (*end && *end != '%') || !isfinite(size))
        return lnt_fail(error, "change '%s' is not a number", cells[CHANGE]);

    const char *metric = g_intern_string(*cells[METRIC] ? cells[METRIC] : LNT_DEFAULT_METRIC);
    LntId series = lnt_catalog_find_series(
        history->catalog, lnt_catalog_find_test(history->catalog, cells[TEST]), metric);
    if (series == LNT_NO_ID)
        return lnt_fail(error, "machine '%s' has no metric '%s' of test '%s'", history->machine,
                        metric, cells[TEST]);
    Change change = {.position = lnt_history_resolve(history, cells[REVISION], error),
                     .rise = size > 0,
                     .certain = !*cells[CERTAIN] || !strchr("nNfF0", *cells[CERTAIN])};
    if (change.position == LNT_NO_POSITION)
        return false;

    g_array_append_val(lnt_array_in(truth->changes, GUINT_TO_POINTER(series + 1), Change), change);
    g_hash_table_add(truth->metrics, (gpointer)metric);
    truth->score->changes += change.certain && change.position <= truth->section->last;
    return true;
}

static bool is_owed(const Change *change, LntPosition raised)
{
    return change->certain && raised - change->position <= GRACE_RUNS;
}

/* The change that a finding is for: one that is still owed if possible, and else the latest. */
static Change *best_match(GArray *changes, const LntFinding *finding)
{
    Change *best = NULL;
    for (guint i = 0; changes && i < changes->len; i++) {
        Change *change = &g_array_index(changes, Change, i);
        if (change->claimed || change->rise != (finding->figures.after > finding->figures.before) ||
            change->position > finding->raised || finding->raised - change->position > LATE_RUNS)
            continue;
        int owed = best ? is_owed(change, finding->raised) - is_owed(best, finding->raised) : 1;
        if (owed > 0 || (owed == 0 && change->position > best->position))
            best = change;
    }
    return best;
}

static void score_entry(const Truth *truth, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    if ((finding->verdict != LNT_VERDICT_REGRESSED && finding->verdict != LNT_VERDICT_IMPROVED) ||
        finding->raised < WARM_UP_RUNS || g_str_equal(entry->test, LNT_TOTAL_TEST) ||
        (g_hash_table_size(truth->metrics) > 0 &&
         !g_hash_table_contains(truth->metrics, entry->metric)))
        return;
    Change *change = best_match(
        g_hash_table_lookup(truth->changes, GUINT_TO_POINTER(finding->series + 1)), finding);
    if (!change) {
        truth->score->false_alarms++;
        return;
    }
    change->claimed = true;
    truth->score->found += is_owed(change, finding->raised);
    truth->score->found_same_run += change->certain && change->position == finding->raised;
}

bool lnt_score_report(LntReport *report, const char *truth_path, GError **error)
{
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        g_autoptr(GHashTable) changes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
        Truth truth = {section, changes, metrics, &report->score};
        if (!lnt_ingest_table(truth_path, COLUMNS, CHANGE + 1, read_change, &truth, error))
            return false;
        LNT_FOR_EACH (const LntEntry, entry, section->entries)
            score_entry(&truth, entry);
    }
    report->scored = true;
    return true;
}

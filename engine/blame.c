#include "engine/blame.h"

#include <math.h>

#include "profile/diff.h"
#include "profile/names.h"
#include "profile/profile.h"
#include "store/store.h"

enum { NAMED_FUNCTIONS = 3 };

/* A function is named if it grew by at least this much of the old total. LNT's profiles have no
 * sample counts, so for them this is the only guard against noise. */
#define NAMED_SHARE 0.01

/* Sets `bytes` to NULL if there is none. */
static bool find_as_spelled(const LntEngine *engine, const LntHistory *history,
                            const char *revision, const char *test, GBytes **bytes, GError **error)
{
    const char *machine = history->machine;
    const GArray *decisions = lnt_triage_decisions(history);
    bool read = lnt_store_profile(engine->store, machine, revision, test, bytes, error);
    for (guint i = 0; read && !*bytes && i < decisions->len; i++) {
        LntDecision decision = g_array_index(decisions, LntDecision, i);
        if (decision.stored->kind == LNT_TRIAGE_RENAME && g_str_equal(decision.test, test))
            read = lnt_store_profile(engine->store, machine, revision, decision.stored->test, bytes,
                                     error);
    }
    if (!read)
        g_prefix_error(error, "cannot read the profile of '%s' at %s: ", test, revision);
    return read;
}

static bool find_profile(const LntEngine *engine, const LntHistory *history, const char *revision,
                         const char *test, GBytes **bytes, GError **error)
{
    LntPosition position = lnt_history_find(history, revision);
    const GPtrArray *others =
        position == LNT_NO_POSITION ? NULL : lnt_history_run(history, position)->spellings;
    bool read = find_as_spelled(engine, history, revision, test, bytes, error);
    for (guint i = 0; read && !*bytes && others && i < others->len; i++)
        read = find_as_spelled(engine, history, others->pdata[i], test, bytes, error);
    return read;
}

LntProfile *lnt_engine_profile(const LntEngine *engine, const LntHistory *history,
                               const char *revision, const char *test, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;
    if (!find_profile(engine, history, revision, test, &bytes, error) || !bytes)
        return NULL;
    g_autofree char *label = g_strdup_printf("%s at %s", test, revision);
    return lnt_profile_from_bytes(bytes, label, error);
}

/* The event that the metric counts, or else one that stands for time, as callgrind's count of
 * instructions, "Ir", does. May be NULL. */
static const LntDiffEvent *event_for(const LntDiff *diff, const char *metric)
{
    g_autofree char *wanted = lnt_event_stem(metric);
    const LntDiffEvent *clock = NULL;
    LNT_FOR_EACH_POINTER (const LntDiffEvent, event, diff->events) {
        g_autofree char *stem = lnt_event_stem(event->name);
        if (g_str_equal(stem, wanted))
            return event;
        if (!clock && (event->unit || strstr(stem, "cycles") || g_str_equal(event->name, "Ir")))
            clock = event;
    }
    return clock;
}

/* Whether the old profile has much more unnamed code, as when its binary was gone. A function may
 * then seem new when it is not. */
static bool has_lost_names(const GArray *rows)
{
    LNT_FOR_EACH (const LntDiffRow, row, rows) {
        if (g_str_equal(row->pair->name, LNT_UNKNOWN_SYMBOL) && lnt_parts_are_large(&row->parts) &&
            lnt_delta(&row->parts, LNT_ABSOLUTE).verdict == LNT_DELTA_LESS)
            return true;
    }
    return false;
}

static char *name_functions(const LntDiffEvent *event)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const GArray *rows = event->rows[LNT_ABSOLUTE];
    bool lost_names = has_lost_names(rows);
    for (guint i = 0, named = 0; i < rows->len && named < NAMED_FUNCTIONS; i++) {
        const LntDiffRow *row = &g_array_index(rows, LntDiffRow, i);
        LntDelta delta = lnt_delta(&row->parts, LNT_ABSOLUTE);
        if (delta.verdict == LNT_DELTA_NOISE || (lost_names && !row->parts.present[LNT_OLD]) ||
            delta.change <= NAMED_SHARE * row->parts.whole[LNT_OLD].count)
            continue;
        g_string_append_printf(text, "%s%s", named++ ? ", " : "", row->pair->name);
        if (g_str_equal(row->pair->name, LNT_UNKNOWN_SYMBOL) && *row->pair->dso)
            g_string_append_printf(text, " in %s", row->pair->dso);
        double growth = lnt_parts_growth(&row->parts);
        if (isnan(growth))
            g_string_append(text, " (new)");
        else
            g_string_append_printf(text, " (%+.0f%%)", 100 * growth);
    }
    return text->len ? g_strdup(text->str) : NULL;
}

static char *compare_profiles(GBytes *old_bytes, GBytes *new_bytes, const char *metric)
{
    g_autoptr(LntProfile) old = lnt_profile_from_bytes(old_bytes, "old", NULL);
    g_autoptr(LntProfile) new = old ? lnt_profile_from_bytes(new_bytes, "new", NULL) : NULL;
    if (!new) /* A harness that sent a bad one must not stop every report. */
        return g_strdup("unknown functions: 'profile diff' tells why a profile is unreadable");
    g_autoptr(LntDiff) diff = lnt_diff_new(old, new, NULL, NULL, NULL);
    const LntDiffEvent *event = diff ? event_for(diff, metric) : NULL;
    return event ? name_functions(event) : NULL;
}

bool lnt_blame(const LntEngine *engine, LntSection *section, LntEntry *entry, GError **error)
{
    /* A profile is of the test's run, so it says nothing of its build or its size. */
    if (!engine->store || entry->finding.verdict != LNT_VERDICT_REGRESSED || !entry->last_good ||
        !entry->metric || !lnt_metric_follows_hash(entry->metric) ||
        g_strcmp0(entry->traits.unit, LNT_UNIT_BYTES) == 0)
        return true;
    const LntHistory *history = section->history;
    g_autoptr(GBytes) old = NULL, new = NULL;
    if (!find_profile(engine, history, entry->last_good, entry->test, &old, error) ||
        (old && !find_profile(engine, history, entry->revision, entry->test, &new, error)) ||
        (old && !new && !find_profile(engine, history, entry->since, entry->test, &new, error)))
        return false;
    g_autofree char *functions = new ? compare_profiles(old, new, entry->metric) : NULL;
    entry->functions = functions ? g_string_chunk_insert(section->text, functions) : NULL;
    return true;
}

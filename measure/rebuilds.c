#include "measure/rebuilds.h"

#include "engine/section.h"

bool lnt_rebuilds_by_building(LntBuilds *builds, LntRebuildFunc found, gpointer data,
                              GError **error)
{
    const LntBuild *previous = NULL;
    for (guint i = 0; i < builds->count; i++) {
        const LntBuild *build = &builds->at[i];
        if (!lnt_builds_make(builds, i, error))
            return false;
        if (build->skipped)
            continue;
        if (previous && !g_str_equal(previous->hash, build->hash))
            found(previous->revision, build->revision, build->hash, data);
        previous = build;
    }
    return true;
}

bool lnt_rebuilds_from_history(const LntHistory *history, const char *test, const char *good,
                               const char *bad, LntRebuildFunc found, gpointer data, GError **error)
{
    g_autoptr(GArray) tests = lnt_tests_named(history, test, error);
    LntPosition first = tests ? lnt_history_resolve(history, good, error) : LNT_NO_POSITION;
    LntPosition last = first != LNT_NO_POSITION ? lnt_history_resolve(history, bad, error) : first;
    if (last == LNT_NO_POSITION)
        return false;
    if (tests->len > 1)
        return lnt_fail(error, "%u tests match '%s'" LNT_HINT "give a whole name", tests->len,
                        test);
    if (first >= last)
        return lnt_fail(error, "--good '%s' does not come before --bad '%s'", good, bad);

    const char *previous = NULL;
    LntIdentity identity = {0};
    for (LntPosition position = first; position <= last; position++) {
        g_autoptr(LntResults) results = lnt_history_load(history, position, error);
        if (!results)
            return false;
        const LntOutcome *outcome = lnt_results_outcome(results, g_array_index(tests, LntId, 0));
        if (!outcome || !lnt_outcome_hash(outcome))
            continue;
        const char *revision = lnt_history_revision(history, position);
        if (lnt_identity_compare(identity, outcome->identity) == LNT_BINARY_CHANGED)
            found(previous, revision, lnt_outcome_hash(outcome), data);
        previous = revision;
        identity = outcome->identity;
    }
    return previous ||
           lnt_fail(error, "these runs have no hash of '%s'" LNT_HINT "give --build", test);
}

#include <string.h>

#include "analysis/detector/state.h"

LntMember *lnt_roster_member(GArray *roster, LntId test)
{
    if (test >= roster->len)
        g_array_set_size(roster, test + 1);
    LntMember *member = &g_array_index(roster, LntMember, test);
    if (!member->known) {
        member->known = true;
        member->main_series = LNT_NO_ID;
        member->seen = LNT_NO_POSITION;
    }
    return member;
}

static LntFinding finding_of(LntVerdict verdict, LntId test, const LntMember *member,
                             LntPosition run)
{
    LntFinding finding = lnt_finding_new(verdict, test, member->main_series);
    finding.raised = finding.since = run;
    finding.last_good = member->seen;
    return finding;
}

static int compare_tests(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(lnt_catalog_test(catalog, ((const LntFinding *)a)->test),
                  lnt_catalog_test(catalog, ((const LntFinding *)b)->test));
}

static void sort_from(GArray *findings, guint first, const LntCatalog *catalog)
{
    if (findings->len > first)
        g_qsort_with_data(&g_array_index(findings, LntFinding, first), (int)(findings->len - first),
                          sizeof(LntFinding), compare_tests, (gpointer)catalog);
}

/* LNT_VERDICT_UNCHANGED where there is nothing to say. */
static LntVerdict verdict_of(const LntMember *member, LntStatus status, LntPosition run)
{
    if (status == LNT_STATUS_FAIL)
        return member->failing ? LNT_VERDICT_UNCHANGED : LNT_VERDICT_FAILED;
    if (status == LNT_STATUS_PASS && member->failing)
        return LNT_VERDICT_FIXED;
    return member->present || run == 0 ? LNT_VERDICT_UNCHANGED : LNT_VERDICT_NEW;
}

static void take_outcome(LntMember *member, const LntOutcome *outcome, const LntCatalog *catalog,
                         LntPosition run, GArray *findings)
{
    LntVerdict verdict = verdict_of(member, outcome->status, run);
    if (verdict != LNT_VERDICT_UNCHANGED &&
        !(verdict == LNT_VERDICT_NEW && lnt_test_is_total(catalog, outcome->test))) {
        LntFinding finding = finding_of(verdict, outcome->test, member, run);
        finding.binary = member->binary = lnt_identity_compare(member->identity, outcome->identity);
        g_array_append_val(findings, finding);
    }
    if (verdict == LNT_VERDICT_FAILED) {
        member->failed = run;
        member->last_good = member->seen;
    }
    member->skipped = outcome->status == LNT_STATUS_SKIPPED;
    member->failing = member->skipped ? member->failing : outcome->status == LNT_STATUS_FAIL;
    member->present = true;
    member->seen = run;
    member->identity = outcome->identity;
    member->size = LNT_SIZE_UNKNOWN;
}

void lnt_roster_step(GArray *roster, const LntCatalog *catalog, LntPosition run,
                     const LntResults *results, GArray *findings)
{
    guint first = findings->len;
    for (size_t i = 0; i < results->n_outcomes; i++) {
        const LntOutcome *outcome = &results->outcomes[i];
        take_outcome(lnt_roster_member(roster, outcome->test), outcome, catalog, run, findings);
    }
    for (LntId test = 0; test < roster->len; test++) {
        LntMember *member = &g_array_index(roster, LntMember, test);
        if (!member->present || member->seen == run)
            continue;
        member->present = member->skipped = false;
        if (!lnt_test_is_total(catalog, test)) {
            LntFinding finding = finding_of(LNT_VERDICT_MISSING, test, member, run);
            g_array_append_val(findings, finding);
        }
    }
    sort_from(findings, first, catalog);
}

void lnt_roster_open(const GArray *roster, const LntCatalog *catalog, GArray *findings)
{
    guint first = findings->len;
    for (LntId test = 0; test < roster->len; test++) {
        const LntMember *member = &g_array_index(roster, LntMember, test);
        if (!member->present || !member->failing)
            continue;
        LntFinding finding = finding_of(LNT_VERDICT_FAILED, test, member, member->failed);
        finding.last_good = member->last_good;
        finding.binary = member->binary;
        g_array_append_val(findings, finding);
    }
    sort_from(findings, first, catalog);
}

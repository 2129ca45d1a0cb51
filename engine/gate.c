#include "engine/gate.h"

#include <math.h>

static const double MOST_MISSING = 0.25, MORE_LIKELY_THAN_NOT = 0.5, DOUBLING = 1;

/* A suspect that is less likely than not still needs settling if its confidence times its slowdown
 * reaches this. */
static const double COSTLY = 0.1;

const char *lnt_answer_name(LntAnswer answer)
{
    static const char *const names[] = {"pass", "undecided", "fail"};
    return names[answer];
}

/* Whether it is of a patch or a comparison, and not of a history's own runs. */
static bool judges_a_change(const LntSection *section)
{
    return section->report->kind == LNT_REPORT_COMPARE || lnt_section_is_trial(section);
}

bool lnt_gate_is_unsettled(const LntSection *section, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    if (!judges_a_change(section))
        return false;
    /* A counter that is known to be wrong says nothing, however often it is read. */
    if (finding->flags & LNT_FLAG_WRONG_COUNTER)
        return false;
    if (finding->flags & LNT_FLAG_UNDECIDED)
        return true;
    bool large = lnt_slowdown(&finding->figures, &entry->traits) >= LNT_LARGE_SLOWDOWN;
    /* An unchanged binary can still be slowed by a patch, through the data that it reads. */
    if (finding->verdict == LNT_VERDICT_ENVIRONMENT)
        return large;
    if (finding->verdict != LNT_VERDICT_SUSPECT)
        return false;
    bool unmeasured = isnan(finding->figures.before) || isnan(finding->figures.after);
    bool unlikely = finding->figures.confidence <= MORE_LIKELY_THAN_NOT; /* false if unknown */
    double loss = finding->figures.confidence * lnt_slowdown(&finding->figures, &entry->traits);
    /* A slowdown of the total touches every test, so it is costly at any odds. */
    bool costly = loss >= COSTLY || (finding->test == LNT_NO_ID && lnt_entry_is_worse(entry));
    return unmeasured || large || costly || (lnt_entry_is_worse(entry) && !unlikely);
}

static bool has_unsettled(const LntSection *section)
{
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        if (lnt_gate_is_unsettled(section, entry))
            return true;
    }
    return false;
}

static bool is_insensitive(const LntSection *section)
{
    const LntCoverage *coverage = &section->coverage;
    /* Where a comparison knows nothing of the noise, every slowdown is an unsettled suspect. */
    if (isnan(coverage->detectable) && section->report->kind == LNT_REPORT_COMPARE)
        return false;
    return coverage->measured > coverage->unchanged && !(coverage->detectable <= DOUBLING);
}

guint lnt_gate_doubts(const LntSection *section)
{
    guint doubts = 0;
    if (!judges_a_change(section) && lnt_triage_is_retired(section->history))
        return doubts;
    if (section->coverage.compared == 0)
        doubts |= LNT_DOUBT_NO_BASE;
    else if (is_insensitive(section))
        doubts |= LNT_DOUBT_INSENSITIVE;
    if (section->attendance.missing > MOST_MISSING * section->attendance.expected)
        doubts |= LNT_DOUBT_MISSING;
    if (section->differences->len > 0)
        doubts |= LNT_DOUBT_INCOMPARABLE;
    if (section->is_cut_short)
        doubts |= LNT_DOUBT_CUT_SHORT;
    if (has_unsettled(section))
        doubts |= LNT_DOUBT_UNSETTLED;
    return doubts;
}

LntAnswer lnt_gate_section(const LntSection *section)
{
    LntPosition first = section->report->kind == LNT_REPORT_REPLAY ? section->last : 0;
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        if (lnt_verdict_is_bad(entry->finding.verdict) && !entry->closed &&
            entry->finding.raised >= first)
            return LNT_ANSWER_FAIL;
    }
    if (section->answers_for_open &&
        section->n_open[LNT_VERDICT_REGRESSED] + section->n_open[LNT_VERDICT_FAILED] > 0)
        return LNT_ANSWER_FAIL;
    return lnt_gate_doubts(section) ? LNT_ANSWER_UNDECIDED : LNT_ANSWER_PASS;
}

LntAnswer lnt_gate_report(const LntReport *report)
{
    LntAnswer gravest = LNT_ANSWER_PASS;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LntAnswer answer = lnt_gate_section(section);
        gravest = MAX(gravest, answer);
    }
    return gravest;
}

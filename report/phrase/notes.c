/* What a report assumed, and the triage in force. */
#include <math.h>

#include "model/order.h"
#include "report/phrase.h"

static void note_directions(GPtrArray *notes, const LntSection *section)
{
    g_autoptr(GString) assumed = g_string_new(NULL);
    LNT_FOR_EACH (const LntRunTotal, total, section->totals) {
        if (total->traits.direction_assumed)
            lnt_phrase_append(assumed, ", ", g_strdup_printf("'%s'", total->metric));
    }
    if (assumed->len == 0)
        return;
    g_string_prepend(assumed, "Lower is assumed to be better for ");
    g_string_append(assumed, "; if it is not, set 'better = higher' under '[metric NAME]' in "
                             "lnt-analyze.ini, or add a 'better' column.");
    g_ptr_array_add(notes, g_strdup(assumed->str));
}

/* What a reader of a comparison needs to weigh its verdicts. */
static void note_comparison(GPtrArray *notes, const LntSection *section)
{
    const double significance = 0.05;
    bool by_history = false, by_samples = false, two_modes = false;
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        const LntFinding *finding = &entry->finding;
        bool changed =
            finding->verdict == LNT_VERDICT_REGRESSED || finding->verdict == LNT_VERDICT_IMPROVED;
        bool estimated = finding->figures.change_low < finding->figures.change_high;
        by_history |= changed && estimated && finding->q_value >= significance;
        by_samples |=
            finding->verdict == LNT_VERDICT_REGRESSED && estimated && !section->has_history;
        two_modes |= finding->flags & LNT_FLAG_TWO_MODES;
    }
    if (two_modes)
        g_ptr_array_add(notes,
                        g_strdup("Where samples have two modes, the median can jump from one "
                                 "to the other with no change in the code."));
    if (by_history)
        g_ptr_array_add(notes,
                        g_strdup("A change with a large q has too few samples for the rank test, "
                                 "but is far beyond the noise of the stored history."));
    if (by_samples)
        g_ptr_array_add(notes,
                        g_strdup("Two runs alone cannot tell a drift of the machine from a change "
                                 "of the code; 'min_change' in lnt-analyze.ini raises the bar."));
}

static void note_pairing(GPtrArray *notes, const LntSection *section)
{
    g_autofree char *count = lnt_phrase_count(section->coverage.skipped, "test", "tests");
    if (section->coverage.skipped > 0)
        g_ptr_array_add(notes, g_strdup_printf("Not measured, since all that they run and read is "
                                               "unchanged: %s.",
                                               count));
}

static char *describe_triage(const LntDecision *decision)
{
    const LntTriage *triage = decision->stored;
    switch (triage->kind) {
    case LNT_TRIAGE_RENAME:
        return g_strdup_printf("'%s' includes the history of '%s'.", triage->new_name,
                               triage->test);
    case LNT_TRIAGE_RESTART:
        return g_strdup_printf("The baseline of '%s' restarts at %s.", decision->test,
                               triage->revision);
    case LNT_TRIAGE_DROP:
        return g_strdup_printf("The run at %s is dropped%s%s.", triage->revision,
                               triage->note ? ": " : "", triage->note ? triage->note : "");
    default:
        return NULL;
    }
}

/* The regressions that fail a first import may be too old to be listed. */
static void note_first_import(GPtrArray *notes, const LntSection *section)
{
    if (section->answers_for_open && section->n_older > 0)
        g_ptr_array_add(notes, g_strdup("After a first import, --check fails on every regression "
                                        "that is still open. 'report --all' lists them."));
}

/* Says what a branch's run was judged against, and what the main line leaves out. */
static void note_lines(GPtrArray *notes, const LntSection *section)
{
    const LntHistory *history = section->history, *whole = history->whole;
    const LntRun *last = lnt_history_run(history, section->last);
    g_autofree char *name = lnt_phrase_run(history, section->last);
    if (last->place == LNT_ON_BRANCH) {
        g_ptr_array_add(notes, g_strdup_printf("%s is not on the main line, and follows only the "
                                               "runs of its own ancestors.",
                                               name));
        return;
    }
    if (history->order == LNT_ORDER_ANCESTRY && !last->commit && !lnt_section_is_trial(section))
        g_ptr_array_add(notes, g_strdup_printf("The repository does not know %s, so it is taken "
                                               "to be on the main line.",
                                               name));
    guint on_branches = 0;
    LNT_FOR_EACH_POINTER (const LntRun, run, whole->runs) {
        on_branches += run->place == LNT_ON_BRANCH && !run->dropped;
        if (run->place == LNT_STRAY)
            g_ptr_array_add(notes,
                            g_strdup_printf("The run at %s lies far beyond all others and is "
                                            "set aside. If it is a mistake, 'triage drop' it.",
                                            run->revision));
    }
    if (on_branches == 0 || section->report->kind == LNT_REPORT_RUN)
        return;
    g_autofree char *count = lnt_phrase_count(on_branches, "run", "runs");
    g_ptr_array_add(notes, g_strdup_printf("Left out: %s of other branches, which 'report "
                                           "--revision' shows.",
                                           count));
}

GPtrArray *lnt_phrase_notes(const LntSection *section)
{
    enum { NEWEST_DECISIONS = 5 };
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    note_directions(notes, section);
    if (section->is_paired)
        note_pairing(notes, section);
    else if (section->report->kind == LNT_REPORT_COMPARE)
        note_comparison(notes, section);

    const LntHistory *history = section->history;
    bool ordered = section->report->kind != LNT_REPORT_COMPARE && history->runs->len > 1;
    if (ordered && history->order != LNT_ORDER_NUMBER && history->order != LNT_ORDER_ANCESTRY) {
        g_ptr_array_add(notes,
                        g_strdup_printf("Runs are ordered by %s%s.", lnt_order_name(history->order),
                                        history->order == LNT_ORDER_ARRIVAL
                                            ? ": give them times, or --repo for git hashes"
                                            : ""));
    }
    note_first_import(notes, section);
    if (history->whole)
        note_lines(notes, section);
    /* A mail does not repeat the triage, which would name the same tests every night. */
    const GArray *decisions = lnt_triage_decisions(history);
    guint shown = 0;
    for (guint i = section->report->is_mail ? 0 : decisions->len;
         i-- > 0 && (section->report->all || shown < NEWEST_DECISIONS);) {
        char *line = describe_triage(&g_array_index(decisions, LntDecision, i));
        if (line)
            g_ptr_array_add(notes, line);
        shown += line != NULL;
    }
    return notes;
}

/* One machine's findings as a whole, and its totals. */
#include "report/phrase.h"

static const struct {
    const char *heading, *one, *many;
} VERDICTS[LNT_VERDICTS] = {
    {"Failures", "failure", "failures"},
    {"Regressions", "regression", "regressions"},
    {"Environment", "change of environment", "changes of environment"},
    {"Suspects", "suspect", "suspects"},
    {"Improvements", "improvement", "improvements"},
    {"Fixed", "fixed", "fixed"},
    {"Missing", "missing", "missing"},
    {"New", "new", "new"},
    {"Unchanged", "unchanged", "unchanged"},
};

const char *lnt_phrase_heading(LntVerdict verdict)
{
    return VERDICTS[verdict].heading;
}

#define NO_REGRESSIONS "no regressions, "

/* `lead` comes first where nothing has failed or regressed. */
static char *list_counts(const guint counts[LNT_VERDICTS], const char *lead)
{
    GString *text = g_string_new(NULL);
    for (int verdict = 0; verdict < LNT_VERDICT_UNCHANGED; verdict++) {
        if (counts[verdict])
            lnt_phrase_append(
                text, ", ",
                lnt_phrase_count(counts[verdict], VERDICTS[verdict].one, VERDICTS[verdict].many));
    }
    if (text->len == 0)
        g_string_append(text, "nothing changed");
    else if (counts[LNT_VERDICT_FAILED] + counts[LNT_VERDICT_REGRESSED] == 0)
        g_string_prepend(text, lead);
    return g_string_free(text, FALSE);
}

char *lnt_phrase_counts(const guint counts[LNT_VERDICTS])
{
    return list_counts(counts, NO_REGRESSIONS);
}

char *lnt_phrase_title(const LntReport *report, const LntSection *section)
{
    const LntHistory *history = section->history;
    g_autofree char *first = lnt_phrase_run(history, section->first);
    g_autofree char *last = lnt_phrase_run(history, section->last);
    g_autofree char *runs = lnt_phrase_count(section->last - section->first + 1, "run", "runs");
    if (report->kind == LNT_REPORT_COMPARE && g_str_equal(history->machine, LNT_DEFAULT_MACHINE))
        return g_strdup_printf("%s → %s", first, last);
    if (report->kind == LNT_REPORT_COMPARE)
        return g_strdup_printf("%s, %s → %s", history->machine, first, last);
    if (section->first < section->last)
        return g_strdup_printf("%s, %s from %s to %s", history->machine, runs, first, last);
    return g_strdup_printf(section->trial ? "%s, trial run %s" : "%s at %s", history->machine,
                           last);
}

/* The headline of a section that has no entries. */
static char *describe_silence(const LntSection *section)
{
    const LntCoverage *coverage = &section->coverage;
    if (section->history->runs->len > 0 && section->last == 0 && coverage->compared == 0)
        return g_strdup("first run, nothing to compare against");
    if (section->news_only)
        return g_strdup("nothing new");
    for (guint i = 0; i < section->triaged->len; i++) {
        if (g_array_index(section->triaged, LntEntry, i).finding.raised >= section->first)
            return g_strdup("nothing changed but what is accepted or muted");
    }
    bool idle = section->first == section->last && coverage->measured + coverage->skipped == 0;
    guint failing = lnt_entries_count(section->open, LNT_VERDICT_FAILED);
    GString *text = g_string_new(idle ? "nothing was measured" : "nothing changed");
    if (failing > 0)
        lnt_phrase_append(text, ", ",
                          lnt_phrase_count(failing, "test still fails", "tests still fail"));
    return g_string_free(text, FALSE);
}

char *lnt_phrase_headline_of(const LntSection *const *sections, guint count)
{
    if (count == 1 && sections[0]->entries->len == 0)
        return describe_silence(sections[0]);
    guint counts[LNT_VERDICTS] = {0};
    bool undecided = false;
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < sections[i]->entries->len; j++) {
            const LntFinding *finding = &g_array_index(sections[i]->entries, LntEntry, j).finding;
            counts[finding->verdict]++;
            undecided |= finding->n_needed > 0;
        }
    }
    return list_counts(counts, undecided ? "too few samples to decide, " : NO_REGRESSIONS);
}

char *lnt_phrase_headline(const LntSection *section)
{
    return lnt_phrase_headline_of(&section, 1);
}

char *lnt_phrase_coverage(const LntCoverage *coverage)
{
    GString *text = g_string_new(NULL);
    lnt_phrase_append(text, "; ",
                      lnt_phrase_count(coverage->measured, "series measured", "series measured"));
    if (coverage->unchanged)
        lnt_phrase_append(
            text, "; ",
            lnt_phrase_count(coverage->unchanged,
                             "not tested for a regression because its binary is unchanged",
                             "not tested for a regression because their binary is unchanged"));
    if (coverage->skipped)
        lnt_phrase_append(text, "; ",
                          lnt_phrase_count(coverage->skipped, "skipped and carried forward",
                                           "skipped and carried forward"));
    return g_string_free(text, FALSE);
}

char *lnt_phrase_against(const LntSection *section)
{
    g_autofree char *before =
        section->last ? lnt_phrase_run(section->history, section->last - 1) : NULL;
    return before ? g_strconcat(" against ", before, NULL) : g_strdup("");
}

char *lnt_phrase_mean(const LntTotal *total)
{
    g_autofree char *change = lnt_phrase_percent(total->geomean_after / total->geomean_before - 1);
    g_autofree char *noise = lnt_phrase_size(total->noise);
    if (!*change)
        return g_strdup("");
    if (!(total->noise > 0))
        return g_strconcat("geomean ", change, NULL);
    return g_strdup_printf("geomean %s (noise ±%s)", change, noise);
}

char *lnt_phrase_sum(const LntTotal *total, const char *unit)
{
    g_autofree char *levels = lnt_phrase_levels(total->sum_before, total->sum_after, unit);
    g_autofree char *change = lnt_phrase_percent(lnt_rise(total->sum_before, total->sum_after));
    if (!*levels)
        return g_strdup("");
    return *change ? g_strdup_printf("sum %s (%s)", change, levels)
                   : g_strconcat("sum ", levels, NULL);
}

char *lnt_phrase_score(const LntScore *score)
{
    guint missed = score->changes - score->found;
    g_autofree char *changes = lnt_phrase_count(score->changes, "known change", "known changes");
    g_autofree char *alarms = lnt_phrase_count(score->false_alarms, "false alarm", "false alarms");
    g_autofree char *errors = lnt_phrase_count(missed + score->false_alarms, "error", "errors");
    return g_strdup_printf("%s: %u found (%u on their own run), %u missed; %s; %s", changes,
                           score->found, score->found_same_run, missed, alarms, errors);
}

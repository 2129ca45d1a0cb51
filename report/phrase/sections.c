/* One machine's findings as a whole, and its totals. */
#include <math.h>

#include "engine/gate.h"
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

static void add_part(GArray *parts, char *text, LntStyle style)
{
    g_array_append_vals(parts, &(LntStyled){text, style}, 1);
}

static void add_count(GArray *parts, LntVerdict verdict, guint count, const char *one,
                      const char *many)
{
    if (count > 0)
        add_part(parts, lnt_phrase_count(count, one, many), lnt_verdict_style(verdict));
}

/* Frees `parts`. */
static char *join_parts(GArray *parts, const char *separator)
{
    GString *text = g_string_new(NULL);
    LNT_FOR_EACH (const LntStyled, part, parts)
        lnt_phrase_append(text, separator, g_strdup(part->text));
    g_array_unref(parts);
    return g_string_free(text, FALSE);
}

static GArray *add_verdicts(GArray *parts, const guint counts[LNT_VERDICTS], LntVerdict first,
                            LntVerdict last)
{
    for (LntVerdict verdict = first; verdict <= last; verdict++)
        add_count(parts, verdict, counts[verdict], VERDICTS[verdict].one, VERDICTS[verdict].many);
    return parts;
}

static guint count_bad(const guint counts[LNT_VERDICTS])
{
    return counts[LNT_VERDICT_FAILED] + counts[LNT_VERDICT_REGRESSED];
}

char *lnt_phrase_verdicts(const guint counts[LNT_VERDICTS])
{
    return join_parts(add_verdicts(lnt_styled_array_new(), counts, 0, LNT_VERDICT_NEW), ", ");
}

/* Some findings, by their verdicts, and the incidents of those that failed or regressed. */
typedef struct {
    guint counts[LNT_VERDICTS];
    GHashTable *incidents;
} Findings;

static void add_finding(Findings *findings, const LntEntry *entry)
{
    findings->counts[entry->finding.verdict]++;
    if (entry->incident && lnt_verdict_is_bad(entry->finding.verdict))
        g_hash_table_add(findings->incidents, (gpointer)entry->incident);
}

/* "2 incidents (1 failure and 7 regressions)". NULL where each finding is an incident of its own,
 * since counting those says the same. */
static char *describe_incidents(const Findings *findings)
{
    guint count = g_hash_table_size(findings->incidents);
    if (count == 0 || count == count_bad(findings->counts))
        return NULL;
    g_autofree char *incidents = lnt_phrase_count(count, "incident", "incidents");
    g_autofree char *bad = join_parts(
        add_verdicts(lnt_styled_array_new(), findings->counts, 0, LNT_VERDICT_REGRESSED), " and ");
    return g_strdup_printf("%s (%s)", incidents, bad);
}

/* What a headline sums up over its sections. */
typedef struct {
    Findings found;
    Findings earlier; /* open, and not among those that were found */
    guint triaged;    /* the regressions of the sections' runs that are left out */
    bool undecided, is_patch;
    bool are_first_runs;
    double detectable; /* of the least sensitive section; or NAN */
} Tally;

static void tally_clear(Tally *tally)
{
    g_hash_table_unref(tally->found.incidents);
    g_hash_table_unref(tally->earlier.incidents);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

static void add_to_tally(Tally *tally, const LntSection *section)
{
    LNT_FOR_EACH (const LntEntry, entry, section->entries)
        add_finding(&tally->found, entry);
    LNT_FOR_EACH (const LntEntry, entry, section->open)
        add_finding(&tally->earlier, entry);
    LNT_FOR_EACH (const LntEntry, entry, section->older)
        add_finding(&tally->earlier, entry);
    /* A comparison has one change by its nature, and its rows are what people count. */
    if (section->report->kind == LNT_REPORT_COMPARE)
        g_hash_table_remove_all(tally->found.incidents);
    tally->are_first_runs &= section->last == 0 && section->coverage.compared == 0;
    tally->undecided |= lnt_gate_section(section) == LNT_ANSWER_UNDECIDED;
    /* A night that skipped every test but its controls had no change to look for. */
    const LntCoverage *coverage = &section->coverage;
    if (coverage->skipped == 0 || coverage->measured > coverage->unchanged)
        tally->detectable = fmax(tally->detectable, coverage->detectable);
    LNT_FOR_EACH (const LntEntry, entry, section->triaged) {
        tally->triaged += !section->report->is_mail && entry->finding.raised >= section->first &&
                          lnt_verdict_is_bad(entry->finding.verdict);
    }
}

static Tally tally_of(const LntSection *const *sections, guint count)
{
    Tally tally = {.found.incidents = g_hash_table_new(NULL, NULL),
                   .earlier.incidents = g_hash_table_new(NULL, NULL),
                   .is_patch = count > 0 && lnt_section_is_trial(sections[0]),
                   .are_first_runs = count > 0,
                   .detectable = NAN};
    for (guint i = 0; i < count; i++)
        add_to_tally(&tally, sections[i]);
    return tally;
}

static Tally tally_of_report(const LntReport *report)
{
    return tally_of((const LntSection *const *)report->sections->pdata, report->sections->len);
}

/* What a headline begins with where nothing has failed or regressed. */
static const char *lead_of(const Tally *tally, const LntSection *only)
{
    if (tally->are_first_runs)
        return "first run, nothing to compare against";
    if (only && only->report->kind != LNT_REPORT_COMPARE &&
        only->coverage.measured + only->coverage.skipped == 0)
        return "nothing was measured";
    if (tally->undecided)
        return "cannot tell";
    bool known = tally->earlier.counts[LNT_VERDICT_REGRESSED] + tally->triaged > 0;
    if (only && only->entries->len == 0 && (known || only->report->is_mail))
        return "nothing new";
    return known ? "no new regressions" : "no regressions";
}

static GArray *list_found(const Tally *tally, const LntSection *only, LntVerdict last)
{
    GArray *parts = lnt_styled_array_new();
    char *incidents = describe_incidents(&tally->found);
    if (incidents)
        add_part(parts, incidents, LNT_STYLE_BAD);
    if (count_bad(tally->found.counts) == 0)
        add_part(parts, g_strdup(lead_of(tally, only)),
                 tally->undecided ? LNT_STYLE_DOUBT : LNT_STYLE_PLAIN);
    return add_verdicts(parts, tally->found.counts, incidents ? LNT_VERDICT_REGRESSED + 1 : 0,
                        last);
}

static GArray *add_earlier(GArray *parts, const Tally *tally)
{
    bool patch = tally->is_patch;
    g_autofree char *incidents = describe_incidents(&tally->earlier);
    if (incidents) {
        add_part(parts,
                 g_strconcat(incidents, patch ? " already in the base" : " still open", NULL),
                 LNT_STYLE_BAD);
        return parts;
    }
    add_count(parts, LNT_VERDICT_FAILED, tally->earlier.counts[LNT_VERDICT_FAILED],
              patch ? "failure already in the base" : "test still fails",
              patch ? "failures already in the base" : "tests still fail");
    add_count(parts, LNT_VERDICT_REGRESSED, tally->earlier.counts[LNT_VERDICT_REGRESSED],
              patch ? "regression already in the base" : "regression still open",
              patch ? "regressions already in the base" : "regressions still open");
    return parts;
}

char *lnt_phrase_news(const LntReport *report, LntVerdict last)
{
    g_auto(Tally) tally = tally_of_report(report);
    tally.found.counts[LNT_VERDICT_SUSPECT] = 0;
    return join_parts(list_found(&tally, NULL, last), ", ");
}

char *lnt_phrase_still_open(const LntReport *report)
{
    g_auto(Tally) tally = tally_of_report(report);
    return join_parts(add_earlier(lnt_styled_array_new(), &tally), ", ");
}

char *lnt_phrase_detectable(double detectable)
{
    return lnt_phrase_wrap("a slowdown of ", detectable > 0 ? lnt_phrase_size(detectable) : NULL,
                           " would have shown");
}

GArray *lnt_phrase_headline_parts(const LntSection *const *sections, guint count)
{
    g_auto(Tally) tally = tally_of(sections, count);
    GArray *parts = list_found(&tally, count == 1 ? sections[0] : NULL, LNT_VERDICT_NEW);
    add_earlier(parts, &tally);
    add_count(parts, LNT_VERDICT_UNCHANGED, tally.triaged, "accepted or muted",
              "accepted or muted");
    if (tally.detectable > 0)
        add_part(parts, lnt_phrase_detectable(tally.detectable), LNT_STYLE_FAINT);
    return parts;
}

const char *lnt_phrase_open_heading(const LntSection *section)
{
    return lnt_section_is_trial(section) ? "Already in the base" : "Still open";
}

char *lnt_phrase_headline(const LntSection *section)
{
    return join_parts(lnt_phrase_headline_parts(&section, 1), ", ");
}

char *lnt_phrase_report_headline(const LntReport *report)
{
    char *headline =
        join_parts(lnt_phrase_headline_parts((const LntSection *const *)report->sections->pdata,
                                             report->sections->len),
                   ", ");
    headline[0] = g_ascii_toupper(headline[0]);
    return headline;
}

static char *count_runs(const LntSection *section)
{
    bool trial = lnt_section_is_trial(section);
    return lnt_phrase_count(section->last - section->first + 1, trial ? "trial run" : "run",
                            trial ? "trial runs" : "runs");
}

char *lnt_phrase_runs(const LntSection *section)
{
    g_autofree char *first = lnt_phrase_run(section->history, section->first);
    g_autofree char *last = lnt_phrase_run(section->history, section->last);
    if (section->first == section->last)
        return g_strconcat(lnt_section_is_trial(section) ? "trial run " : "revision ", last, NULL);
    g_autofree char *runs = count_runs(section);
    return g_strdup_printf("%s, %s to %s", runs, first, last);
}

GPtrArray *lnt_phrase_facts(const LntSection *section)
{
    GPtrArray *facts = g_ptr_array_new_with_free_func(g_free);
    if (section->report->kind == LNT_REPORT_COMPARE) {
        g_autofree char *before = lnt_phrase_run(section->history, section->first);
        g_autofree char *after = lnt_phrase_run(section->history, section->last);
        g_ptr_array_add(facts, g_strconcat(before, " → ", after, NULL));
        g_ptr_array_add(facts, lnt_phrase_count(section->entries->len, "series", "series"));
    } else {
        g_ptr_array_add(facts, lnt_phrase_runs(section));
    }
    if (section->report->kind == LNT_REPORT_RUN) {
        g_autofree char *time = lnt_phrase_time(section->history, section->last);
        if (time)
            g_ptr_array_add(facts, g_strconcat(time, " UTC", NULL));
        g_ptr_array_add(facts, lnt_phrase_coverage(&section->coverage));
    }
    return facts;
}

char *lnt_phrase_title(const LntSection *section)
{
    const LntHistory *history = section->history;
    g_autofree char *first = lnt_phrase_run(history, section->first);
    g_autofree char *last = lnt_phrase_run(history, section->last);
    g_autofree char *runs = count_runs(section);
    if (section->report->kind == LNT_REPORT_COMPARE &&
        g_str_equal(history->machine, LNT_DEFAULT_MACHINE))
        return g_strdup_printf("%s → %s", first, last);
    if (section->report->kind == LNT_REPORT_COMPARE)
        return g_strdup_printf("%s, %s → %s", history->machine, first, last);
    if (section->first < section->last)
        return g_strdup_printf("%s, %s from %s to %s", history->machine, runs, first, last);
    return g_strdup_printf(lnt_section_is_trial(section) ? "%s, trial run %s" : "%s at %s",
                           history->machine, last);
}

char *lnt_phrase_coverage(const LntCoverage *coverage)
{
    guint unchanged = coverage->unchanged, skipped = coverage->skipped;
    const char *one = "not tested for a regression because its binary is unchanged";
    const char *many = "not tested for a regression because their binary is unchanged";
    const char *carried = "skipped and carried forward";
    return LNT_PHRASE_JOIN(
        "; ", lnt_phrase_count(coverage->measured, "series measured", "series measured"),
        unchanged ? lnt_phrase_count(unchanged, one, many) : NULL,
        skipped ? lnt_phrase_count(skipped, carried, carried) : NULL);
}

char *lnt_phrase_against(const LntSection *section)
{
    char *before = section->last ? lnt_phrase_run(section->history, section->last - 1) : NULL;
    return lnt_phrase_wrap(" against ", before, "");
}

char *lnt_phrase_noise(const LntRunTotal *total)
{
    g_autofree char *size = lnt_phrase_size(total->figures.noise);
    return total->figures.noise > 0 ? g_strconcat("±", size, NULL) : g_strdup("");
}

char *lnt_phrase_mover(const LntMover *mover)
{
    double change = lnt_rise(mover->before, mover->after);
    return isfinite(change) ? lnt_phrase_percent(change) : g_strdup("from zero");
}

LntStyle lnt_mover_style(const LntMover *mover, const LntTraits *traits)
{
    return (mover->after > mover->before) != traits->higher_is_better ? LNT_STYLE_BAD
                                                                      : LNT_STYLE_GOOD;
}

char *lnt_phrase_movers(const LntTotal *total, const LntCatalog *catalog, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; total && i < MIN(total->n_movers, most); i++) {
        g_autofree char *change = lnt_phrase_mover(&total->movers[i]);
        g_string_append_printf(text, "%s%s %s", i ? ", " : "",
                               lnt_mover_test(&total->movers[i], catalog), change);
    }
    return g_string_free(text, FALSE);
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

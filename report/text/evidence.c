/* `report --explain` for the terminal. */
#include <math.h>

#include "report/phrase.h"
#include "report/table.h"
#include "report/text/text.h"

static void add_line(LntTable *table, const char *label, char *text)
{
    if (text && *text) {
        lnt_table_styled(table, g_strdup(label), LNT_STYLE_FAINT);
        lnt_table_text(table, text);
    }
    g_free(text);
}

static char *describe_verdict(const LntSection *section, LntId series)
{
    const GArray *const lists[] = {section->entries, section->triaged, section->open};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        LNT_FOR_EACH (const LntEntry, entry, lists[list]) {
            if (entry->finding.series != series || entry->finding.test == LNT_NO_ID)
                continue;
            g_autofree char *change = lnt_phrase_change(entry), *range = lnt_phrase_range(entry);
            g_autofree char *raised = lnt_phrase_revision(entry->revision);
            g_autofree char *remarks = lnt_phrase_remarks(entry);
            return g_strdup_printf("%s%s%s at %s, raised on %s%s%s",
                                   lnt_verdict_name(entry->finding.verdict), *change ? " " : "",
                                   change, range, raised, *remarks ? "; " : "", remarks);
        }
    }
    return g_strdup("no finding");
}

static char *describe_reference(const LntHistory *history, const LntEvidence *evidence,
                                const char *unit)
{
    if (evidence->reference_runs == 0)
        return g_strdup("none yet");
    g_autofree char *level = lnt_phrase_value(evidence->level, unit);
    g_autofree char *samples = lnt_phrase_count(evidence->reference_samples, "sample", "samples");
    g_autofree char *runs = lnt_phrase_count(evidence->reference_runs, "run", "runs");
    g_autofree char *first = lnt_phrase_run(history, evidence->reference_first);
    g_autofree char *last = lnt_phrase_run(history, evidence->reference_last);
    return g_strdup_printf("%s, from %s in %s (%s to %s), %u of them with this binary", level,
                           samples, runs, first, last, evidence->same_binary_runs);
}

static char *describe_binary(LntBinary binary)
{
    static const char *const texts[] = {
        "no hash that speaks for this metric, so a change may begin at any run",
        "the same as in the run before, so no change can begin here",
        "differs from the run before"};
    return g_strdup(texts[binary]);
}

static char *describe_change(const LntEntry *entry)
{
    if (!entry->since || isnan(entry->finding.figures.after))
        return NULL;
    g_autofree char *change = lnt_phrase_change(entry), *interval = lnt_phrase_interval(entry);
    g_autofree char *since = lnt_phrase_revision(entry->since);
    return g_strdup_printf("%s since %s%s%s", change, since, *interval ? ", " : "", interval);
}

void lnt_text_evidence(const LntSection *section, const LntEvidence *evidence, LntOutput *out)
{
    const LntHistory *history = section->history;
    const LntSeries *series = lnt_catalog_series(history->catalog, evidence->series);
    LntFinding likeliest = lnt_finding_new(LNT_VERDICT_SUSPECT, series->test, series->id);
    likeliest.since = evidence->since;
    likeliest.figures = evidence->figures;
    LntEntry entry = lnt_entry_new(&likeliest, history, section->report->settings);
    g_autofree char *confidence = lnt_phrase_probability(evidence->needed);
    g_autofree char *smallest = lnt_phrase_size(entry.traits.min_change);
    g_autofree char *needed =
        g_strdup_printf(" (a finding needs %s, and a change of %s)", confidence, smallest);

    g_autoptr(LntTable) table = lnt_table_new("what,figure");
    add_line(table, "verdict", describe_verdict(section, series->id));
    add_line(table, "recent runs", lnt_spark_text(section, &entry));
    add_line(table, "this run", lnt_phrase_value(evidence->value, entry.traits.unit));
    add_line(table, "reference", describe_reference(history, evidence, entry.traits.unit));
    add_line(table, "binary", describe_binary(evidence->binary));
    add_line(table, "noise",
             evidence->exact
                 ? g_strdup("none: this series is exact")
                 : lnt_phrase_wrap("", lnt_phrase_size(evidence->noise), " between runs"));
    add_line(table, "machine",
             lnt_phrase_wrap("", lnt_phrase_percent(evidence->machine),
                             " of this run is put down to the machine, and taken out"));
    add_line(table, "likeliest step", describe_change(&entry));
    add_line(table, "prior",
             lnt_phrase_wrap("", lnt_phrase_probability(evidence->prior),
                             " for a change there, before the values are looked at"));
    add_line(table, "p",
             lnt_phrase_wrap("", lnt_phrase_probability(evidence->figures.p_value),
                             " (Mann-Whitney, pooled samples)"));
    add_line(table, "confidence",
             lnt_phrase_wrap("", lnt_phrase_probability(evidence->figures.confidence), needed));

    lnt_block_heading(out, "%s, %s (%s is better)", entry.test, entry.metric,
                      entry.traits.higher_is_better ? "higher" : "lower");
    lnt_table_write_text(table, out, "  ", false);
}

/* A report for programs: CSV and JSON, with the same names in both. */
#include <math.h>

#include "engine/view.h"
#include "model/order.h"
#include "report/phrase.h"
#include "report/report.h"

static void add_figures(LntTable *table, const LntFigures *figures)
{
    const double values[] = {figures->before,     figures->after,       figures->change,
                             figures->change_low, figures->change_high, figures->p_value,
                             figures->confidence};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        lnt_table_number(table, values[i]);
}

static double count_or_none(guint32 count)
{
    return count ? (double)count : NAN;
}

static const char *binary_name(LntBinary binary)
{
    static const char *const names[] = {NULL, "same", "changed"};
    return names[binary];
}

static const char *direction(const LntEntry *entry)
{
    if (!entry->metric)
        return NULL;
    return lnt_better_name(entry->traits.higher_is_better ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER);
}

static void add_entries(LntTable *table, const LntSection *section, const GArray *entries,
                        const char *state)
{
    LNT_FOR_EACH (const LntEntry, entry, entries) {
        const LntFinding *finding = &entry->finding;
        const char *const names[] = {
            section->history->machine,          entry->test,  entry->metric,   entry->revision,
            lnt_verdict_name(finding->verdict), entry->since, entry->last_good};
        for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
            lnt_table_text(table, names[name]);
        add_figures(table, &finding->figures);
        lnt_table_number(table, finding->q_value);
        lnt_table_text(table, entry->traits.unit);
        lnt_table_text(table, direction(entry));
        lnt_table_text(table, binary_name(finding->binary));
        lnt_table_number(table, count_or_none(finding->n_before));
        lnt_table_number(table, count_or_none(finding->n_after));
        lnt_table_number(table, count_or_none(finding->n_needed));
        lnt_table_number(table, count_or_none(finding->group));
        lnt_table_text(table, !entry->triage                           ? state
                              : entry->triage->kind == LNT_TRIAGE_MUTE ? "muted"
                                                                       : "accepted");
        g_autofree char *remarks = lnt_phrase_remarks(entry);
        lnt_table_text(table, *remarks ? remarks : NULL);
    }
}

LntTable *lnt_findings_table(const LntReport *report, bool triaged)
{
    static const char *const columns[] = {
        "machine", "test",  "metric",  "revision",   "verdict",     "since",   "last_good",
        "before",  "after", "change",  "change_low", "change_high", "p_value", "confidence",
        "q_value", "unit",  "better",  "binary",     "n_before",    "n_after", "n_needed",
        "group",   "state", "remarks", NULL};
    LntTable *table = lnt_table_new("findings", columns);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        add_entries(table, section, triaged ? section->triaged : section->entries, "raised");
        if (!triaged)
            add_entries(table, section, section->open, "open");
    }
    return table;
}

/* An object that starts with the machine and the revision. */
static json_object *run_object(const LntSection *section)
{
    json_object *object = json_object_new_object();
    lnt_json_set_text(object, "machine", section->history->machine);
    lnt_json_set_text(object, "revision", lnt_history_revision(section->history, section->last));
    return object;
}

json_object *lnt_movers_to_json(const LntTotal *total, const LntCatalog *catalog)
{
    g_autoptr(LntTable) movers =
        lnt_table_new("movers", (const char *const[]){"test", "before", "after", "change", NULL});
    for (guint i = 0; total && i < total->n_movers; i++) {
        const LntMover *mover = &total->movers[i];
        lnt_table_text(movers, lnt_mover_test(mover, catalog));
        lnt_table_number(movers, mover->before);
        lnt_table_number(movers, mover->after);
        lnt_table_number(movers, mover->after / mover->before - 1);
    }
    return lnt_table_to_json(movers);
}

static json_object *total_to_json(const LntSection *section, const LntRunTotal *named)
{
    const LntTotal *total = &named->figures;
    json_object *object = run_object(section);
    lnt_json_set_text(object, "metric", named->metric);
    lnt_json_set_text(object, "unit", named->traits.unit);
    lnt_json_set_number(object, "tests", total->n_tests);
    lnt_json_set_number(object, "sum_before", total->sum_before);
    lnt_json_set_number(object, "sum_after", total->sum_after);
    lnt_json_set_number(object, "sum_change", total->sum_after / total->sum_before - 1);
    lnt_json_set_number(object, "geomean_before", total->geomean_before);
    lnt_json_set_number(object, "geomean_after", total->geomean_after);
    lnt_json_set_number(object, "geomean_change", named->change);
    lnt_json_set_number(object, "noise", total->noise);
    lnt_json_set(object, "movers", lnt_movers_to_json(total, section->history->catalog));
    return object;
}

static json_object *run_to_json(const LntSection *section)
{
    json_object *object = run_object(section);
    g_autofree char *time =
        lnt_time_format(lnt_run_time(lnt_history_run(section->history, section->last)));
    lnt_json_set_text(object, "time", time);
    lnt_json_set_text(object, "order", lnt_order_name(section->history->order));
    lnt_json_set(object, "trial", json_object_new_boolean(lnt_section_is_trial(section)));
    lnt_json_set_number(object, "measured", section->coverage.measured);
    lnt_json_set_number(object, "same_binary", section->coverage.unchanged);
    lnt_json_set_number(object, "skipped", section->coverage.skipped);
    lnt_json_set_number(object, "older_open", section->n_older);
    json_object *lines = json_object_new_array();
    g_auto(GStrv) notes = lnt_phrase_notes(section);
    for (char **note = notes; *note; note++)
        json_object_array_add(lines, lnt_json_text(*note));
    lnt_json_set(object, "notes", lines);
    return object;
}

static void add_evidence(LntTable *table, const LntSection *section, const LntEvidence *evidence)
{
    const LntHistory *history = section->history;
    const LntSeries *series = lnt_catalog_series(history->catalog, evidence->series);
    lnt_table_text(table, history->machine);
    lnt_table_text(table, lnt_catalog_test(history->catalog, series->test));
    lnt_table_text(table, series->metric);
    lnt_table_text(table, lnt_history_revision(history, evidence->reference_first));
    lnt_table_text(table, lnt_history_revision(history, evidence->reference_last));
    lnt_table_text(table, lnt_history_revision(history, evidence->since));
    lnt_table_text(table, binary_name(evidence->binary));
    lnt_table_flag(table, evidence->exact);
    const double values[] = {evidence->reference_runs,
                             evidence->reference_samples,
                             evidence->same_binary_runs,
                             evidence->level,
                             evidence->value,
                             evidence->noise,
                             evidence->machine,
                             evidence->prior,
                             evidence->needed};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        lnt_table_number(table, values[i]);
    add_figures(table, &evidence->figures);
}

static LntTable *evidence_table(const LntReport *report)
{
    static const char *const columns[] = {
        "machine",
        "test",
        "metric",
        "reference_first",
        "reference_last",
        "since",
        "binary",
        "exact",
        "reference_runs",
        "reference_samples",
        "same_binary_runs",
        "level",
        "value",
        "noise",
        "machine_correction",
        "prior",
        "confidence_needed",
        "before",
        "after",
        "change",
        "change_low",
        "change_high",
        "p_value",
        "confidence",
        NULL,
    };
    LntTable *table = lnt_table_new("evidence", columns);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        LNT_FOR_EACH (const LntEvidence, evidence, section->evidence)
            add_evidence(table, section, evidence);
    }
    return table;
}

static json_object *score_to_json(const LntScore *score)
{
    json_object *object = json_object_new_object();
    lnt_json_set_number(object, "changes", score->changes);
    lnt_json_set_number(object, "found", score->found);
    lnt_json_set_number(object, "found_same_run", score->found_same_run);
    lnt_json_set_number(object, "missed", score->changes - score->found);
    lnt_json_set_number(object, "false_alarms", score->false_alarms);
    lnt_json_set_number(object, "errors", score->changes - score->found + score->false_alarms);
    return object;
}

void lnt_write_data(const LntReport *report, LntOutput *out)
{
    g_autoptr(LntTable) findings = lnt_findings_table(report, false);
    if (out->format == LNT_FORMAT_CSV) {
        lnt_table_write(findings, out);
        return;
    }
    json_object *runs = json_object_new_array(), *totals = json_object_new_array();
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        json_object_array_add(runs, run_to_json(section));
        LNT_FOR_EACH (const LntRunTotal, total, section->totals)
            json_object_array_add(totals, total_to_json(section, total));
    }
    g_autoptr(LntTable) triaged = lnt_findings_table(report, true);
    g_autoptr(LntTable) evidence = evidence_table(report);
    g_autoptr(json_object) document = json_object_new_object();
    lnt_json_set(document, "runs", runs);
    lnt_json_set(document, "findings", lnt_table_to_json(findings));
    lnt_json_set(document, "totals", totals);
    lnt_json_set(document, "triaged", lnt_table_to_json(triaged));
    if (lnt_table_rows(evidence) > 0)
        lnt_json_set(document, "evidence", lnt_table_to_json(evidence));
    if (report->scored)
        lnt_json_set(document, "score", score_to_json(&report->score));
    lnt_json_write(out->text, document);
}

/* A report for programs: CSV and JSON, with the same names in both. */
#include <math.h>

#include "engine/gate.h"
#include "engine/incident.h"
#include "model/order.h"
#include "report/phrase.h"
#include "report/report.h"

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
    if (entry->traits.is_neutral)
        return lnt_better_name(LNT_BETTER_NEITHER);
    return lnt_better_name(entry->traits.higher_is_better ? LNT_BETTER_HIGHER : LNT_BETTER_LOWER);
}

static void add_entries(LntTable *table, const LntSection *section, const GArray *entries,
                        const char *state)
{
    LNT_FOR_EACH (const LntEntry, entry, entries) {
        const LntFinding *finding = &entry->finding;
        LNT_TABLE_TEXTS(table, section->history->machine, entry->test, entry->metric,
                        entry->revision, lnt_verdict_name(finding->verdict), entry->since,
                        entry->last_good);
        const LntFigures *figures = &finding->figures;
        LNT_TABLE_NUMBERS(table, figures->before, figures->after, figures->change,
                          figures->change_low, figures->change_high, figures->p_value,
                          figures->confidence, finding->q_value);
        LNT_TABLE_TEXTS(table, entry->traits.unit, direction(entry), binary_name(finding->binary));
        LNT_TABLE_NUMBERS(table, count_or_none(finding->n_before), count_or_none(finding->n_after),
                          count_or_none(finding->n_needed), count_or_none(finding->group));
        lnt_table_text(table, !entry->triage                           ? state
                              : entry->triage->kind == LNT_TRIAGE_MUTE ? "muted"
                                                                       : "accepted");
        g_autofree char *remarks = lnt_phrase_full_remarks(entry);
        lnt_table_text(table, *remarks ? remarks : NULL);
        const LntExplanation *why = entry->explanation ? entry->explanation : &(LntExplanation){0};
        LNT_TABLE_TEXTS(table, why->culprit, why->author, why->subject,
                        lnt_cause_name(lnt_entry_cause(entry)), why->files, why->function,
                        why->file);
        lnt_table_number(table, count_or_none(why->line));
        lnt_table_take(table, lnt_entry_id(entry));
        lnt_table_text(table, entry->incident ? entry->incident->id : NULL);
    }
}

LntTable *lnt_findings_table(const LntReport *report, bool triaged)
{
    LntTable *table =
        lnt_table_new("machine,test,metric,revision,verdict,since,last_good,before,after,change,"
                      "change_low,change_high,p_value,confidence,q_value,unit,better,binary,"
                      "n_before,n_after,n_needed,group,state,remarks,culprit,author,subject,cause,"
                      "files,function,file,line,id,incident");
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        add_entries(table, section, triaged ? section->triaged : section->entries, "raised");
        if (!triaged)
            add_entries(table, section, section->open, "open");
    }
    return table;
}

/* Appends an object that starts with the machine and the revision. */
static json_object *append_for_run(json_object *array, const LntSection *section)
{
    json_object *object = lnt_json_append_object(array);
    lnt_json_set_text(object, "machine", section->history->machine);
    lnt_json_set_text(object, "revision", lnt_history_revision(section->history, section->last));
    return object;
}

void lnt_json_set_movers(json_object *object, const LntTotal *total, const LntCatalog *catalog)
{
    g_autoptr(LntTable) table = lnt_table_new("test,before,after,change");
    for (guint i = 0; total && i < total->n_movers; i++) {
        const LntMover *mover = &total->movers[i];
        lnt_table_text(table, lnt_mover_test(mover, catalog));
        LNT_TABLE_NUMBERS(table, mover->before, mover->after, mover->after / mover->before - 1);
    }
    lnt_json_set(object, "movers", lnt_table_to_json(table));
}

static void append_total(json_object *totals, const LntSection *section, const LntRunTotal *named)
{
    const LntTotal *total = &named->figures;
    json_object *object = append_for_run(totals, section);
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
    lnt_json_set(object, "paired", json_object_new_boolean(total->is_paired));
    lnt_json_set_movers(object, total, section->history->catalog);
}

/* Frees `lines`. */
static void set_lines(json_object *object, const char *key, GPtrArray *lines)
{
    json_object *array = lnt_json_add_array(object, key);
    LNT_FOR_EACH_POINTER (const char, line, lines)
        json_object_array_add(array, lnt_json_text(line));
    g_ptr_array_unref(lines);
}

static void append_run(json_object *runs, const LntSection *section)
{
    json_object *object = append_for_run(runs, section);
    g_autofree char *time =
        lnt_time_format(lnt_run_time(lnt_history_run(section->history, section->last)));
    lnt_json_set_text(object, "time", time);
    lnt_json_set_text(object, "order", lnt_order_name(section->history->order));
    lnt_json_set(object, "trial", json_object_new_boolean(lnt_section_is_trial(section)));
    lnt_json_set_number(object, "measured", section->coverage.measured);
    lnt_json_set_number(object, "same_binary", section->coverage.unchanged);
    lnt_json_set_number(object, "skipped", section->coverage.skipped);
    lnt_json_set_number(object, "older_open", section->n_older);
    lnt_json_set_number(object, "missing", section->attendance.missing);
    lnt_json_set_number(object, "detectable", section->coverage.detectable);
    g_autofree char *headline = lnt_phrase_headline(section);
    lnt_json_set_text(object, "headline", headline);
    lnt_json_set_text(object, "answer", lnt_answer_name(lnt_gate_section(section)));
    set_lines(object, "reasons", lnt_phrase_doubts(section));
    set_lines(object, "notes", lnt_phrase_notes(section));
}

void lnt_json_set_figures(json_object *object, const LntFigures *figures)
{
    lnt_json_set_number(object, "before", figures->before);
    lnt_json_set_number(object, "after", figures->after);
    lnt_json_set_number(object, "change", figures->change);
    lnt_json_set_number(object, "change_low", figures->change_low);
    lnt_json_set_number(object, "change_high", figures->change_high);
    lnt_json_set_number(object, "p_value", figures->p_value);
}

static void append_evidence(json_object *array, const LntHistory *history,
                            const LntEvidence *evidence)
{
    const LntSeries *series = lnt_catalog_series(history->catalog, evidence->series);
    json_object *object = lnt_json_append_object(array);
    lnt_json_set_text(object, "machine", history->machine);
    lnt_json_set_text(object, "test", lnt_catalog_test(history->catalog, series->test));
    lnt_json_set_text(object, "metric", series->metric);
    lnt_json_set_text(object, "reference_first",
                      lnt_history_revision(history, evidence->reference_first));
    lnt_json_set_text(object, "reference_last",
                      lnt_history_revision(history, evidence->reference_last));
    lnt_json_set_text(object, "since", lnt_history_revision(history, evidence->since));
    lnt_json_set_text(object, "binary", binary_name(evidence->binary));
    lnt_json_set(object, "exact", json_object_new_boolean(evidence->exact));
    lnt_json_set_number(object, "reference_runs", evidence->reference_runs);
    lnt_json_set_number(object, "reference_samples", evidence->reference_samples);
    lnt_json_set_number(object, "same_binary_runs", evidence->same_binary_runs);
    lnt_json_set_number(object, "level", evidence->level);
    lnt_json_set_number(object, "value", evidence->value);
    lnt_json_set_number(object, "noise", evidence->noise);
    lnt_json_set_number(object, "machine_correction", evidence->machine);
    lnt_json_set_number(object, "prior", evidence->prior);
    lnt_json_set_number(object, "confidence_needed", evidence->needed);
    lnt_json_set_figures(object, &evidence->figures);
    lnt_json_set_number(object, "confidence", evidence->figures.confidence);
}

static void set_effects(json_object *object, const LntIncident *incident)
{
    g_autoptr(LntTable) table = lnt_table_new("machine,metric,tests,change");
    LNT_FOR_EACH (const LntEffect, effect, incident->effects) {
        LNT_TABLE_TEXTS(table, effect->section->history->machine, effect->metric);
        LNT_TABLE_NUMBERS(table, effect->n_tests, effect->change);
    }
    lnt_json_set(object, "effects", lnt_table_to_json(table));
}

static void set_states(json_object *object, const LntReport *report, const LntIncident *incident)
{
    g_autoptr(LntTable) table = lnt_table_new("test,metric,machine,state");
    LNT_FOR_EACH (const LntIncidentRow, row, incident->rows) {
        for (guint i = 0; i < report->machines->len; i++) {
            const LntSection *section = report->machines->pdata[i];
            LNT_TABLE_TEXTS(table, row->worst->test, row->worst->metric, section->history->machine,
                            lnt_test_state_name(row->states[i]));
        }
    }
    lnt_json_set(object, "states", lnt_table_to_json(table));
}

static void append_incident(json_object *array, const LntReport *report,
                            const LntIncident *incident)
{
    json_object *object = lnt_json_append_object(array);
    lnt_json_set_text(object, "id", incident->id);
    lnt_json_set_text(object, "verdict", lnt_verdict_name(incident->lead.entry->finding.verdict));
    lnt_json_set_text(object, "last_good", incident->last_good);
    lnt_json_set_text(object, "since", incident->since);
    lnt_json_set_text(object, "culprit", incident->culprit ? incident->culprit->culprit : NULL);
    lnt_json_set_text(object, "cause", lnt_cause_name(incident->cause));
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->listing != LNT_LISTED_OLDER && member->listing != LNT_LISTED_NOWHERE)
            g_ptr_array_add(ids, lnt_entry_id(member->entry));
    }
    set_lines(object, "findings", ids);
    set_effects(object, incident);
    set_states(object, report, incident);
}

static void set_score(json_object *object, const LntScore *score)
{
    lnt_json_set_number(object, "changes", score->changes);
    lnt_json_set_number(object, "found", score->found);
    lnt_json_set_number(object, "found_same_run", score->found_same_run);
    lnt_json_set_number(object, "missed", score->changes - score->found);
    lnt_json_set_number(object, "false_alarms", score->false_alarms);
    lnt_json_set_number(object, "errors", score->changes - score->found + score->false_alarms);
}

void lnt_write_data(const LntReport *report, LntOutput *out)
{
    g_autoptr(LntTable) findings = lnt_findings_table(report, false);
    if (out->format == LNT_FORMAT_CSV) {
        lnt_table_write_csv(findings, out->text);
        return;
    }
    g_autoptr(LntTable) triaged = lnt_findings_table(report, true);
    g_autoptr(json_object) document = json_object_new_object(), evidence = json_object_new_array();
    json_object *runs = json_object_new_array();
    json_object *totals = lnt_json_add_array(document, "totals");
    lnt_json_set(document, "triaged", lnt_table_to_json(triaged));
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        append_run(runs, section);
        LNT_FOR_EACH (const LntRunTotal, total, section->totals)
            append_total(totals, section, total);
        LNT_FOR_EACH (const LntEvidence, one, section->evidence)
            append_evidence(evidence, section->history, one);
    }
    json_object *incidents = lnt_json_add_array(document, "incidents");
    LNT_FOR_EACH_POINTER (const LntIncident, incident, report->incidents) {
        if (incident->lead.listing != LNT_LISTED_OLDER)
            append_incident(incidents, report, incident);
    }
    if (json_object_array_length(evidence) > 0)
        lnt_json_set(document, "evidence", g_steal_pointer(&evidence));
    if (report->scored)
        set_score(lnt_json_add_object(document, "score"), &report->score);
    LntJsonStream stream = {.out = out};
    lnt_json_open_object(&stream, NULL);
    lnt_json_take(&stream, "runs", runs);
    lnt_table_write_json(findings, &stream, "findings");
    lnt_json_put_members(&stream, document);
    lnt_json_close(&stream);
}

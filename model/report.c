#include "model/report.h"

static void free_section(gpointer data)
{
    LntSection *section = data;
    g_array_unref(section->entries);
    g_array_unref(section->open);
    g_array_unref(section->triaged);
    g_array_unref(section->totals);
    g_array_unref(section->evidence);
    g_ptr_array_unref(section->window);
    g_array_unref(section->past);
    g_ptr_array_unref(section->triage);
    g_string_chunk_free(section->text);
    lnt_history_unref(section->history);
    g_free(section);
}

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings)
{
    LntReport *report = g_new(LntReport, 1);
    *report = (LntReport){.kind = kind,
                          .settings = settings,
                          .sections = g_ptr_array_new_with_free_func(free_section)};
    return report;
}

void lnt_report_free(LntReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->sections);
    g_free(report);
}

LntSection *lnt_report_add_section(LntReport *report, LntHistory *history)
{
    LntSection *section = g_new(LntSection, 1);
    *section = (LntSection){
        .history = lnt_history_ref(history),
        .entries = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .open = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .triaged = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .totals = g_array_new(FALSE, FALSE, sizeof(LntTotal)),
        .evidence = g_array_new(FALSE, FALSE, sizeof(LntEvidence)),
        .window = lnt_results_array_new(),
        .past = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .triage = g_ptr_array_new(),
        .text = g_string_chunk_new(256),
    };
    g_ptr_array_add(report->sections, section);
    return section;
}

const LntResults *lnt_section_results(const LntSection *section, LntPosition position)
{
    bool inside = position >= section->window_first &&
                  position - section->window_first < section->window->len;
    return inside ? section->window->pdata[position - section->window_first] : NULL;
}

LntEntry lnt_entry_new(const LntFinding *finding, const LntHistory *history,
                       const LntSettings *settings)
{
    LntEntry entry = {
        .finding = *finding,
        .test = finding->test == LNT_NO_ID ? LNT_TOTAL_TEST
                                           : lnt_catalog_test(history->catalog, finding->test),
        .revision = lnt_history_revision(history, finding->raised),
        .since = lnt_history_revision(history, finding->since),
        .last_good = lnt_history_revision(history, finding->last_good),
    };
    if (finding->series != LNT_NO_ID) {
        entry.metric = lnt_catalog_series(history->catalog, finding->series)->metric;
        entry.traits = lnt_series_traits(history->catalog, finding->series, settings);
    }
    return entry;
}

bool lnt_entry_is_worse(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    return entry->traits.higher_is_better ? figures->after < figures->before
                                          : figures->after > figures->before;
}

#include "report/page/findings.h"

#include "report/phrase.h"

static const char *const COLUMNS[] = {
    "list",     "verdict", "test",        "metric",     "unit",       "binary", "revision",
    "lastGood", "since",   "range",       "url",        "remarks",    "series", "start",
    "raised",   "group",   "countBefore", "countAfter", "before",     "after",  "change",
    "low",      "high",    "p",           "q",          "confidence", "movers"};

json_object *lnt_page_movers(const LntTotal *total, const LntCatalog *catalog)
{
    if (!total)
        return NULL;
    json_object *movers = json_object_new_array();
    for (guint i = 0; i < total->n_movers; i++) {
        const LntMover *mover = &total->movers[i];
        json_object *row = json_object_new_array();
        json_object_array_add(row, lnt_page_text(lnt_mover_test(mover, catalog)));
        json_object_array_add(row, lnt_page_figure(mover->before));
        json_object_array_add(row, lnt_page_figure(mover->after));
        json_object_array_add(movers, row);
    }
    return movers;
}

static void add_words(json_object *row, const LntEntry *entry, const LntSettings *settings)
{
    g_autofree char *revision = lnt_phrase_revision(entry->revision);
    g_autofree char *range = lnt_phrase_range(entry);
    g_autofree char *url = lnt_phrase_commits_url(settings, entry->last_good, entry->since);
    g_autofree char *remarks = lnt_phrase_remarks(entry);
    const char *const words[] = {lnt_verdict_name(entry->finding.verdict),
                                 entry->test,
                                 entry->metric,
                                 entry->traits.unit,
                                 lnt_phrase_binary(entry),
                                 revision,
                                 entry->last_good,
                                 entry->since,
                                 range,
                                 url,
                                 remarks};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        json_object_array_add(row, lnt_page_text(words[i]));
}

static void add_numbers(json_object *row, const LntFinding *finding, const LntSection *section)
{
    const gint64 whole[] = {
        finding->test == LNT_NO_ID ? -1 : (gint64)finding->series,
        (gint64)finding->since - section->window_first,
        (gint64)finding->raised - section->first,
        finding->group,
        finding->n_before,
        finding->n_after,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++)
        json_object_array_add(row, json_object_new_int64(whole[i]));
    LntFigures figures = lnt_figures_as_rise(finding->figures);
    const double values[] = {figures.before,     figures.after,       figures.change,
                             figures.change_low, figures.change_high, figures.p_value,
                             finding->q_value,   figures.confidence};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        json_object_array_add(row, lnt_page_figure(values[i]));
}

/* The tests behind a finding on a computed total, where they are known. */
static const LntTotal *cause_of(const LntEntry *entry, const LntSection *section,
                                const LntTrend *trend)
{
    if (entry->finding.test != LNT_NO_ID)
        return NULL;
    if (trend)
        return lnt_trend_cause(trend, entry);
    return entry->finding.since == section->last
               ? lnt_totals_find(section->totals, section->history->catalog, entry->metric)
               : NULL;
}

static void add_rows(json_object *rows, const char *list, const GArray *entries,
                     const LntCourses *courses, const LntTrend *trend)
{
    const LntSection *section = courses->section;
    for (guint i = 0; i < entries->len; i++) {
        const LntEntry *entry = &g_array_index(entries, LntEntry, i);
        if (!trend && entries == section->past && entry->finding.raised >= section->first)
            continue; /* it is in another list */
        json_object *row = json_object_new_array_ext(G_N_ELEMENTS(COLUMNS));
        json_object_array_add(rows, row);
        json_object_array_add(row, json_object_new_string(list));
        add_words(row, entry, courses->report->settings);
        add_numbers(row, &entry->finding, section);
        json_object_array_add(
            row, lnt_page_movers(cause_of(entry, section, trend), section->history->catalog));
    }
}

json_object *lnt_page_findings(const LntCourses *courses, const LntTrend *trend)
{
    const LntSection *section = courses->section;
    json_object *columns = json_object_new_array(), *rows = json_object_new_array();
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        json_object_array_add(columns, json_object_new_string(COLUMNS[i]));
    /* A chart takes the first of equal findings, and an open one has other figures by now. */
    add_rows(rows, "past", section->past, courses, trend);
    if (!trend) {
        add_rows(rows, "raised", section->entries, courses, NULL);
        add_rows(rows, "open", section->open, courses, NULL);
        add_rows(rows, "triaged", section->triaged, courses, NULL);
    }
    json_object *table = json_object_new_object();
    lnt_json_set(table, "columns", columns);
    lnt_json_set(table, "rows", rows);
    return table;
}

/* The findings of a page, ranked and in words, as one table for all its machines. */
#include "report/page/parts.h"

#include <math.h>

#include "report/phrase.h"

/* "list" is the verdict of a raised finding, "open", "triaged" or "passing"; null if it only
 * marks a chart. "repeated" is true where an earlier row of a list has the same id.
 * "series" is -1 for a computed total. "start" counts from the page's first run, and "raised" from
 * the first run that is reported on. */
static const char *const COLUMNS[] = {
    "list",     "machine",  "verdict",     "test",      "metric",   "shownMetric", "binary",
    "revision", "lastGood", "since",       "range",     "url",      "remarks",     "changeText",
    "interval", "levels",   "held",        "certainty", "evidence", "series",      "start",
    "raised",   "group",    "change",      "low",       "high",     "movers",      "id",
    "repeated", "tone",     "decisionUrl", "culprit",
};

json_object *lnt_page_movers(const LntTotal *total, const LntCatalog *catalog,
                             const LntTraits *traits)
{
    json_object *movers = total ? json_object_new_array() : NULL;
    for (guint i = 0; total && i < total->n_movers; i++) {
        const LntMover *mover = &total->movers[i];
        json_object_array_add(
            movers, LNT_PAGE_LIST(
                        lnt_page_text(lnt_mover_test(mover, catalog)),
                        lnt_page_take(lnt_phrase_move(mover->before, mover->after, traits->unit)),
                        lnt_page_take(lnt_phrase_levels(mover->before, mover->after, traits->unit)),
                        lnt_page_tone(lnt_mover_style(mover, traits))));
    }
    return movers;
}

/* "q = 0.004" or "q <0.001"; NULL where there is no such figure, or it does not apply. */
static char *describe_probability(const char *name, double probability, const LntEntry *entry)
{
    g_autofree char *text = lnt_phrase_probability(probability);
    if (!*text || lnt_figures_are_exact(&entry->finding.figures))
        return NULL;
    return g_strconcat(name, g_ascii_isdigit(*text) ? " = " : " ", text, NULL);
}

/* "93% sure" or, in a comparison, the q value. */
static char *describe_certainty(const LntSection *section, const LntEntry *entry)
{
    double confidence = entry->finding.figures.confidence;
    if (section->report->kind == LNT_REPORT_COMPARE)
        return describe_probability("q", entry->finding.q_value, entry);
    if (isnan(confidence) || lnt_figures_are_exact(&entry->finding.figures))
        return NULL;
    return confidence > 0.995 ? g_strdup(">99% sure")
                              : g_strdup_printf("%ld%% sure", lround(100 * confidence));
}

/* "30 samples before, 3 after · Mann-Whitney p = 0.004" */
static char *describe_evidence(const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    g_autofree char *before = lnt_phrase_count(finding->n_before, "sample", "samples");
    GString *text = g_string_new(NULL);
    if (finding->n_before > 0)
        g_string_printf(text, "%s before, %u after", before, finding->n_after);
    lnt_phrase_append(text, " · ",
                      describe_probability("Mann-Whitney p", finding->figures.p_value, entry));
    return g_string_free(text, FALSE);
}

static char *key_of(guint machine, const LntFinding *finding)
{
    return g_strdup_printf("%u %u %u %u %u %u", machine, finding->test, finding->series,
                           finding->verdict, finding->since, finding->raised);
}

/* The URL of an entry's triage, if it is one that a page may link to. */
static const char *decision_url(const LntEntry *entry)
{
    const char *url = entry->triage ? entry->triage->url : NULL;
    const char *scheme = url ? g_uri_peek_scheme(url) : NULL;
    return g_strcmp0(scheme, "https") == 0 || g_strcmp0(scheme, "http") == 0 ? url : NULL;
}

/* Returns 1 + the number of the new row. */
static gpointer add_row(LntPageFindings *findings, const char *list, guint machine,
                        const LntEntry *entry)
{
    const LntSection *section = findings->sections->pdata[machine];
    const LntFinding *finding = &entry->finding;
    LntFigures figures = lnt_figures_as_rise(finding->figures);
    g_autofree char *own = lnt_entry_identify(entry);
    g_autofree char *id = g_strdup_printf("%u %s", machine, own);
    bool is_repeated = !g_hash_table_add(findings->ids, g_strdup(id));
    json_object *cells[] = {
        lnt_page_text(list),
        json_object_new_int64(machine),
        lnt_page_text(lnt_verdict_name(finding->verdict)),
        lnt_page_text(entry->test),
        lnt_page_text(entry->metric),
        lnt_page_text(g_str_equal(entry->test, LNT_TOTAL_TEST) ? entry->metric
                                                               : lnt_phrase_metric(entry)),
        lnt_page_text(lnt_phrase_binary(entry)),
        lnt_page_take(lnt_phrase_revision(entry->revision)),
        lnt_page_text(entry->last_good),
        lnt_page_text(entry->since),
        lnt_page_take(lnt_phrase_range(entry)),
        lnt_page_take(
            lnt_phrase_commits_url(section->report->settings, entry->last_good, entry->since)),
        lnt_page_take(lnt_phrase_remarks(entry)),
        lnt_page_take(lnt_phrase_change(entry)),
        lnt_page_take(lnt_phrase_interval(entry)),
        lnt_page_take(lnt_phrase_medians(entry)),
        lnt_page_take(lnt_phrase_held(entry)),
        lnt_page_take(describe_certainty(section, entry)),
        lnt_page_take(describe_evidence(entry)),
        json_object_new_int64(finding->test == LNT_NO_ID ? -1 : (gint64)finding->series),
        json_object_new_int64((gint64)finding->since - section->window_first),
        json_object_new_int64((gint64)finding->raised - section->first),
        json_object_new_int64(finding->group),
        lnt_page_figure(figures.change),
        lnt_page_figure(figures.change_low),
        lnt_page_figure(figures.change_high),
        lnt_page_movers(lnt_section_cause(section, entry), section->history->catalog,
                        &entry->traits),
        lnt_page_text(id),
        is_repeated ? json_object_new_boolean(true) : NULL,
        lnt_page_tone(entry->triage ? LNT_STYLE_FAINT : lnt_verdict_style(finding->verdict)),
        lnt_page_text(decision_url(entry)),
        lnt_page_text(entry->explanation ? entry->explanation->culprit : NULL),
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(cells) == G_N_ELEMENTS(COLUMNS));
    json_object_array_add(findings->rows, lnt_page_list(cells, G_N_ELEMENTS(cells)));
    gpointer number = GSIZE_TO_POINTER(json_object_array_length(findings->rows));
    /* An open finding may be partly fixed by now, while a chart shows it as it was raised. */
    if (!list || finding->raised >= section->first)
        g_hash_table_insert(findings->numbers, key_of(machine, finding), number);
    return number;
}

/* Entries of one machine that stay side by side. */
typedef struct {
    guint machine;
    const LntEntry *entries;
    guint size;
} Group;

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return lnt_entry_compare(((const Group *)a)->entries, ((const Group *)b)->entries);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Group *)b)->entries->finding.raised,
                       ((const Group *)a)->entries->finding.raised);
}

/* In a replay, a test that comes and goes has one row, for the last time that it did. `passing` has
 * the tests that have theirs. */
static void add_raised(LntPageFindings *findings, guint machine, const LntEntry *entry,
                       GHashTable *passing)
{
    const LntSection *section = findings->sections->pdata[machine];
    LntVerdict verdict = entry->finding.verdict;
    if (section->report->kind != LNT_REPORT_REPLAY ||
        (verdict != LNT_VERDICT_MISSING && verdict != LNT_VERDICT_NEW))
        add_row(findings, lnt_verdict_name(verdict), machine, entry);
    else if (g_hash_table_add(passing, g_strdup_printf("%u %u", machine, entry->finding.test)))
        add_row(findings, "passing", machine, entry);
}

/* Joins one list of all machines, which is at `offset` in a section. `list` is NULL for the raised
 * findings, which are listed by verdict. */
static void add_list(LntPageFindings *findings, const char *list, size_t offset, GCompareFunc order)
{
    g_autoptr(GArray) groups = lnt_array_new(Group);
    for (guint machine = 0; machine < findings->sections->len; machine++) {
        const GArray *entries =
            G_STRUCT_MEMBER(GArray *, findings->sections->pdata[machine], offset);
        for (guint i = 0; i < entries->len;) {
            Group group = {machine, &g_array_index(entries, LntEntry, i),
                           lnt_entries_group_size(entries, i)};
            g_array_append_val(groups, group);
            i += group.size;
        }
    }
    g_array_sort(groups, order);
    g_autoptr(GHashTable) passing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH (const Group, group, groups) {
        for (const LntEntry *entry = group->entries; entry < group->entries + group->size;
             entry++) {
            if (list)
                add_row(findings, list, group->machine, entry);
            else
                add_raised(findings, group->machine, entry, passing);
        }
    }
}

LntPageFindings lnt_page_findings(json_object *page, const GPtrArray *sections)
{
    json_object *table = lnt_json_add_object(page, "findings");
    json_object *columns = lnt_json_add_array(table, "columns");
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        json_object_array_add(columns, json_object_new_string(COLUMNS[i]));
    LntPageFindings findings = {sections, lnt_json_add_array(table, "rows"),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    const LntReport *report = ((const LntSection *)sections->pdata[0])->report;
    GCompareFunc order = report->kind == LNT_REPORT_REPLAY ? newest_first : compare_ranks;
    if (lnt_report_ranks_findings(report)) {
        add_list(&findings, NULL, offsetof(LntSection, entries), order);
        add_list(&findings, "open", offsetof(LntSection, open), order);
        add_list(&findings, "triaged", offsetof(LntSection, triaged), order);
    }
    return findings;
}

void lnt_page_findings_clear(LntPageFindings *findings)
{
    g_hash_table_unref(findings->numbers);
    g_hash_table_unref(findings->ids);
}

json_object *lnt_page_marks(LntPageFindings *findings, guint machine, const LntSeriesView *view)
{
    g_autoptr(GPtrArray) settled = lnt_series_view_settled(view);
    json_object *marks = json_object_new_array_ext((int)settled->len + 1);
    g_autoptr(GHashTable) marked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntEntry, entry, settled) {
        /* A drift that grows is raised again, and keeps its one mark. */
        if (!g_hash_table_add(marked, lnt_entry_identify(entry)))
            continue;
        g_autofree char *key = key_of(machine, &entry->finding);
        gpointer number = g_hash_table_lookup(findings->numbers, key);
        number = number ? number : add_row(findings, NULL, machine, entry);
        json_object_array_add(marks, json_object_new_int(GPOINTER_TO_INT(number) - 1));
    }
    return marks;
}

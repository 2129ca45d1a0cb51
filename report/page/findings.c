/* The findings of a page, ranked and in words, as one table for all its machines. */
#include "report/page/parts.h"

#include <math.h>

#include "report/phrase.h"
#include "report/text/outline.h"

/* "list" is that of the finding's incident: a verdict, "open", "triaged" or "passing". It is null
 * for a finding that only marks a chart. "incident" is an index in page.incidents, or null.
 * "series" is -1 for a computed total. "start" counts from the page's first run, and "raised" from
 * the first run that is reported on. */
static const char *const COLUMNS[] = {
    "list",     "machine",  "verdict",     "test",      "metric",   "shownMetric", "binary",
    "revision", "lastGood", "since",       "range",     "url",      "remarks",     "changeText",
    "interval", "levels",   "held",        "certainty", "evidence", "series",      "start",
    "raised",   "incident", "change",      "low",       "high",     "movers",      "id",
    "earlier",  "tone",     "decisionUrl", "culprit",
};

/* Where a row stands on the page. */
typedef struct {
    const char *list;
    guint machine;
    int incident; /* or -1 */
} Place;

/* A finding's colour, which it loses once it is accepted or muted. */
static LntStyle style_of(const LntEntry *entry)
{
    return entry->triage ? LNT_STYLE_FAINT : lnt_verdict_style(entry->finding.verdict);
}

const char *lnt_page_metric(const LntEntry *entry)
{
    return g_str_equal(entry->test, LNT_TOTAL_TEST) ? entry->metric : lnt_phrase_metric(entry);
}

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
static gpointer add_row(LntPageFindings *findings, Place place, const LntEntry *entry)
{
    const guint machine = place.machine;
    const LntSection *section = findings->sections->pdata[machine];
    const LntFinding *finding = &entry->finding;
    LntFigures figures = lnt_figures_as_rise(finding->figures);
    json_object *cells[] = {
        lnt_page_text(place.list),
        json_object_new_int64(machine),
        lnt_page_text(lnt_verdict_name(finding->verdict)),
        lnt_page_text(entry->test),
        lnt_page_text(entry->metric),
        lnt_page_text(lnt_page_metric(entry)),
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
        place.incident < 0 ? NULL : json_object_new_int(place.incident),
        lnt_page_figure(figures.change),
        lnt_page_figure(figures.change_low),
        lnt_page_figure(figures.change_high),
        lnt_page_movers(lnt_section_cause(section, entry), section->history->catalog,
                        &entry->traits),
        lnt_page_take(lnt_entry_id(entry)),
        json_object_new_boolean(finding->raised < section->first || entry->inherited),
        lnt_page_tone(style_of(entry)),
        lnt_page_text(decision_url(entry)),
        lnt_page_text(lnt_entry_culprit(entry)),
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(cells) == G_N_ELEMENTS(COLUMNS));
    json_object_array_add(findings->rows, lnt_page_list(cells, G_N_ELEMENTS(cells)));
    gpointer number = GSIZE_TO_POINTER(json_object_array_length(findings->rows));
    /* An open finding may be partly fixed by now, while a chart shows it as it was raised. */
    if (!place.list || finding->raised >= section->first)
        g_hash_table_insert(findings->numbers, key_of(machine, finding), number);
    return number;
}

static guint machine_of(const LntPageFindings *findings, const LntSection *section)
{
    guint machine = 0;
    g_ptr_array_find((GPtrArray *)findings->sections, section, &machine);
    return machine;
}

/* LntIncident -> the LntVerdict under which the text has its new findings. */
static GHashTable *list_headings(const LntReport *report)
{
    GHashTable *headings = g_hash_table_new(NULL, NULL);
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++) {
        g_auto(LntOutline) outline = lnt_outline(report, LNT_LISTED_NEW, heading, LNT_OUTLINE_ALL);
        LNT_FOR_EACH (const LntExcerpt, excerpt, outline.excerpts)
            g_hash_table_insert(headings, (gpointer)excerpt->incident, GUINT_TO_POINTER(heading));
    }
    return headings;
}

/* The worst open regression or failure of an incident whose news is only gains or small suspects.
 * NULL for any other incident. */
static const LntEntry *outweighing_entry(const LntIncident *incident)
{
    if (incident->lead.listing != LNT_LISTED_NEW ||
        lnt_entry_tier(incident->lead.entry) <= LNT_VERDICT_REGRESSED)
        return NULL;
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->listing == LNT_LISTED_OPEN &&
            lnt_verdict_is_bad(member->entry->finding.verdict))
            return member->entry;
    }
    return NULL;
}

/* The one list that shows an incident; or NULL if it is too old for any. A gain or a small suspect
 * that joins it does not take its open regressions away to a milder heading. */
static const char *list_of(const LntIncident *incident, GHashTable *headings)
{
    const LntMember *lead = &incident->lead;
    if (lead->listing != LNT_LISTED_NEW)
        return lead->listing == LNT_LISTED_OPEN      ? "open"
               : lead->listing == LNT_LISTED_TRIAGED ? "triaged"
                                                     : NULL;
    LntVerdict heading = GPOINTER_TO_UINT(g_hash_table_lookup(headings, incident));
    if (outweighing_entry(incident))
        return "open";
    bool is_passing = lead->section->report->kind == LNT_REPORT_REPLAY &&
                      (heading == LNT_VERDICT_MISSING || heading == LNT_VERDICT_NEW);
    return is_passing ? "passing" : lnt_verdict_name(heading);
}

/* The worst findings of an incident come first, whether they are new or still open. */
static void add_members(LntPageFindings *findings, const LntIncident *incident, Place place)
{
    const char *list = place.list;
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->listing == LNT_LISTED_OLDER || member->listing == LNT_LISTED_NOWHERE)
            continue;
        place.list = member->listing == LNT_LISTED_TRIAGED ? "triaged" : list;
        place.machine = machine_of(findings, member->section);
        add_row(findings, place, member->entry);
    }
}

/* A test that comes and goes has one row, for the last time that it did. `seen` has the tests that
 * have theirs. */
static void add_passing(LntPageFindings *findings, const LntIncident *incident, GHashTable *seen)
{
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        guint machine = machine_of(findings, member->section);
        if (g_hash_table_add(seen, g_strdup_printf("%u %u", machine, member->entry->finding.test)))
            add_row(findings, (Place){"passing", machine, -1}, member->entry);
    }
}

static guint runs_ago(const LntIncident *incident)
{
    return incident->lead.section->last - incident->lead.entry->finding.since;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(runs_ago(*(LntIncident *const *)a), runs_ago(*(LntIncident *const *)b));
}

static const LntEntry *ranking_entry(const LntIncident *incident)
{
    const LntEntry *open = outweighing_entry(incident);
    return open ? open : incident->lead.entry;
}

static int worst_first(gconstpointer a, gconstpointer b)
{
    return lnt_entry_compare_harm(ranking_entry(*(LntIncident *const *)a),
                                  ranking_entry(*(LntIncident *const *)b));
}

static void add_incidents(LntPageFindings *findings, const LntReport *report,
                          json_object *described)
{
    g_autoptr(GPtrArray) incidents = g_ptr_array_new();
    g_ptr_array_extend(incidents, report->incidents, NULL, NULL);
    g_ptr_array_sort(incidents, report->kind == LNT_REPORT_REPLAY ? newest_first : worst_first);
    g_autoptr(GHashTable) headings = list_headings(report);
    g_autoptr(GHashTable) passing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntIncident, incident, incidents) {
        Place place = {list_of(incident, headings),
                       .incident = (int)json_object_array_length(described)};
        if (g_strcmp0(place.list, "passing") == 0) {
            add_passing(findings, incident, passing);
            continue;
        }
        json_object_array_add(described, lnt_page_incident(report, incident, place.list));
        add_members(findings, incident, place);
    }
}

/* All that two sides differ in has one cause, so a comparison lists its series by verdict. */
static void add_comparison(LntPageFindings *findings, guint machine)
{
    const LntSection *section = findings->sections->pdata[machine];
    LNT_FOR_EACH (const LntEntry, entry, section->entries)
        add_row(findings, (Place){lnt_verdict_name(entry->finding.verdict), machine, -1}, entry);
    LNT_FOR_EACH (const LntEntry, entry, section->triaged)
        add_row(findings, (Place){"triaged", machine, -1}, entry);
}

LntPageFindings lnt_page_findings(json_object *page, const GPtrArray *sections)
{
    json_object *table = lnt_json_add_object(page, "findings");
    json_object *columns = lnt_json_add_array(table, "columns");
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        json_object_array_add(columns, json_object_new_string(COLUMNS[i]));
    LntPageFindings findings = {sections, lnt_json_add_array(table, "rows"),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    const LntReport *report = ((const LntSection *)sections->pdata[0])->report;
    json_object *incidents = lnt_json_add_array(page, "incidents");
    json_object *machines = lnt_json_add_array(page, "tableMachines");
    LNT_FOR_EACH_POINTER (const LntSection, section, report->machines)
        json_object_array_add(machines, lnt_page_text(section->history->machine));
    if (report->kind != LNT_REPORT_COMPARE)
        add_incidents(&findings, report, incidents);
    for (guint i = 0; report->kind == LNT_REPORT_COMPARE && i < sections->len; i++)
        add_comparison(&findings, i);
    return findings;
}

void lnt_page_findings_clear(LntPageFindings *findings)
{
    g_hash_table_unref(findings->numbers);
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
        number = number ? number : add_row(findings, (Place){NULL, machine, -1}, entry);
        json_object_array_add(marks, json_object_new_int(GPOINTER_TO_INT(number) - 1));
    }
    return marks;
}

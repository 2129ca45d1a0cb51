#include "report/overview.h"

#include "report/phrase.h"

char *lnt_overview_headline(const LntReport *report)
{
    const GPtrArray *sections = report->sections;
    char *headline =
        lnt_phrase_headline_of((const LntSection *const *)sections->pdata, sections->len);
    headline[0] = g_ascii_toupper(headline[0]);
    return headline;
}

static LntVerdict gravest_verdict(const LntSection *section)
{
    LntVerdict gravest = LNT_VERDICT_UNCHANGED;
    for (guint i = 0; i < section->entries->len; i++)
        gravest = MIN(gravest, g_array_index(section->entries, LntEntry, i).finding.verdict);
    return gravest;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    return (int)gravest_verdict(*(LntSection *const *)a) -
           (int)gravest_verdict(*(LntSection *const *)b);
}

GPtrArray *lnt_overview_sections(const LntReport *report)
{
    GPtrArray *sections = g_ptr_array_new();
    g_ptr_array_extend(sections, report->sections, NULL, NULL);
    g_ptr_array_sort(sections, compare_sections);
    return sections;
}

bool lnt_overview_is_current(const LntSection *section)
{
    const LntHistory *history = section->history;
    const LntRun *run = lnt_history_run(history, section->last);
    return section->last + 1 == history->runs->len &&
           g_array_index(run->batches, LntBatch, 0).stored_id;
}

char *lnt_overview_runs(const LntSection *section)
{
    g_autofree char *first = lnt_phrase_run(section->history, section->first);
    g_autofree char *last = lnt_phrase_run(section->history, section->last);
    if (section->first == section->last)
        return g_strconcat(section->trial ? "trial run " : "revision ", last, NULL);
    g_autofree char *runs = lnt_phrase_count(section->last - section->first + 1, "run", "runs");
    return g_strdup_printf("%s, %s to %s", runs, first, last);
}

char *lnt_overview_time(const LntHistory *history, LntPosition position)
{
    g_autofree char *time = lnt_time_format(lnt_run_time(lnt_history_run(history, position)));
    return time ? g_strdup_printf("%.10s %.5s", time, time + sizeof "YYYY-MM-DD") : NULL;
}

static void add_fact(GPtrArray *facts, char *fact)
{
    if (fact)
        g_ptr_array_add(facts, fact);
}

GStrv lnt_overview_facts(const LntReport *report, const LntSection *section)
{
    GPtrArray *facts = g_ptr_array_new();
    if (report->kind == LNT_REPORT_COMPARE) {
        g_autofree char *before = lnt_phrase_run(section->history, section->first);
        g_autofree char *after = lnt_phrase_run(section->history, section->last);
        add_fact(facts, g_strconcat(before, " → ", after, NULL));
        add_fact(facts, lnt_phrase_count(section->entries->len, "series", "series"));
    } else {
        add_fact(facts, lnt_overview_runs(section));
    }
    if (report->kind == LNT_REPORT_RUN) {
        g_autofree char *time = lnt_overview_time(section->history, section->last);
        add_fact(facts, time ? g_strconcat(time, " UTC", NULL) : NULL);
        add_fact(facts, lnt_phrase_coverage(&section->coverage));
    }
    g_ptr_array_add(facts, NULL);
    return (GStrv)g_ptr_array_free(facts, FALSE);
}

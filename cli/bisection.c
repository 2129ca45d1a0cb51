#include "cli/bisection.h"

#include <math.h>

#include "measure/experiments.h"
#include "measure/revisions.h"
#include "report/phrase.h"
#include "report/table.h"

static const struct {
    const char *name, *headline;
} OUTCOMES[] = {
    [LNT_BISECT_FOUND] = {"found", "the first bad revision is"},
    [LNT_BISECT_AMBIGUOUS] = {"ambiguous", "revisions were skipped, so the first bad one lies in"},
    [LNT_BISECT_GRADUAL] = {"gradual",
                            "no single revision is to blame; the change passes half-way in"},
    [LNT_BISECT_SAME_BINARY] = {"same binary", "the regression does not reproduce: the binary is "
                                               "the same at both ends of"},
    [LNT_BISECT_NOT_REPRODUCED] = {"not reproduced", "the regression does not reproduce in"},
    [LNT_BISECT_UNDECIDED] = {"undecided",
                              "the regression does not reproduce clearly, for the noise, in"},
};

static LntTable *steps_table(const LntBisection *bisection, const LntBuilds *builds, bool text)
{
    static const char *const columns[] = {"revision", "hash", "side", ">change", ">samples", NULL};
    static const char *const sides[] = {[LNT_CONCLUSION_OPEN] = "undecided",
                                        [LNT_CONCLUSION_CHANGED] = "bad",
                                        [LNT_CONCLUSION_UNCHANGED] = "good"};
    LntTable *table = lnt_table_new("steps", columns);
    for (guint i = 0; i < bisection->steps->len; i++) {
        const LntBisectStep *step = &g_array_index(bisection->steps, LntBisectStep, i);
        const LntBuild *build = &builds->at[step->index];
        double change = step->experiment->figures.change;
        lnt_table_take(table, (text ? lnt_phrase_revision : g_strdup)(build->revision));
        lnt_table_take(table, (text ? lnt_phrase_revision : g_strdup)(build->hash));
        lnt_table_text(table, sides[step->experiment->conclusion]);
        if (text)
            lnt_table_take(table, lnt_phrase_percent(change));
        else
            lnt_table_number(table, change);
        lnt_table_number(table, lnt_experiment_samples(step->experiment, build->revision));
    }
    return table;
}

static void write_json(const LntBisection *bisection, const LntBuilds *builds, LntOutput *out)
{
    g_autoptr(LntTable) steps = steps_table(bisection, builds, false);
    g_autoptr(json_object) document = json_object_new_object();
    const char *first_bad = builds->at[bisection->first_bad].revision;
    const LntFigures *figures = &bisection->figures;
    lnt_json_set(document, "test", lnt_json_text(builds->test));
    lnt_json_set(document, "metric", lnt_json_text(bisection->metric));
    lnt_json_set(document, "outcome", lnt_json_text(OUTCOMES[bisection->outcome].name));
    lnt_json_set(document, "culprit",
                 lnt_json_text(bisection->outcome == LNT_BISECT_FOUND ? first_bad : NULL));
    lnt_json_set(document, "last_good", lnt_json_text(builds->at[bisection->last_good].revision));
    lnt_json_set(document, "since", lnt_json_text(first_bad));
    lnt_json_set(document, "before", lnt_json_number(figures->before));
    lnt_json_set(document, "after", lnt_json_number(figures->after));
    lnt_json_set(document, "change", lnt_json_number(figures->change));
    lnt_json_set(document, "change_low", lnt_json_number(figures->change_low));
    lnt_json_set(document, "change_high", lnt_json_number(figures->change_high));
    lnt_json_set(document, "p_value", lnt_json_number(figures->p_value));
    lnt_json_set(document, "steps", lnt_table_to_json(steps));
    lnt_json_write(out->text, document);
}

static void write_evidence(const LntBisection *bisection, const char *last_good, LntOutput *out)
{
    const LntFigures *figures = &bisection->figures;
    if (isnan(figures->p_value))
        return;
    LntEntry entry = {.finding.figures = *figures, .traits.unit = bisection->unit};
    g_autofree char *change = lnt_phrase_change(&entry), *interval = lnt_phrase_interval(&entry);
    g_autofree char *levels = lnt_phrase_levels(figures->before, figures->after, bisection->unit);
    char p_value[G_ASCII_DTOSTR_BUF_SIZE];
    lnt_output_line(out, LNT_STYLE_PLAIN, "  %s %s against %s: %s, %s%sp = %s", bisection->metric,
                    change, last_good, levels, interval, *interval ? ", " : "",
                    g_ascii_formatd(p_value, sizeof p_value, "%.2g", figures->p_value));
}

static void write_text(const LntBisection *bisection, const LntBuilds *builds,
                       const LntSettings *settings, LntOutput *out)
{
    const char *first_bad = builds->at[bisection->first_bad].revision;
    g_autofree char *last_good = lnt_phrase_revision(builds->at[bisection->last_good].revision);
    g_autofree char *since = lnt_phrase_revision(first_bad);
    const char *headline = OUTCOMES[bisection->outcome].headline;
    if (bisection->outcome == LNT_BISECT_FOUND) {
        lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s %s", builds->test, headline, first_bad);
        g_autofree char *subject = lnt_revision_describe(settings->repository, first_bad);
        if (subject)
            lnt_output_line(out, LNT_STYLE_PLAIN, "  %s", subject);
    } else {
        lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s %s..%s", builds->test, headline, last_good,
                        since);
    }
    write_evidence(bisection, last_good, out);
    if (bisection->in_blocks)
        lnt_output_line(out, LNT_STYLE_DOUBT,
                        "  each build replaced the last, so they were measured in blocks and not "
                        "in turns");
    if (bisection->steps->len < 2)
        return;
    g_autoptr(LntTable) steps = steps_table(bisection, builds, true);
    g_autofree char *good = lnt_phrase_revision(builds->at[0].revision);
    g_string_append_c(out->text, '\n');
    lnt_output_line(out, LNT_STYLE_PLAIN, "Measured against %s, after %u builds for %u revisions",
                    good, builds->n_built, builds->count);
    lnt_table_write_text(steps, out, "  ", true);
}

void lnt_bisection_write(const LntBisection *bisection, const LntBuilds *builds,
                         const LntSettings *settings, LntOutput *out)
{
    if (out->format == LNT_FORMAT_JSON)
        write_json(bisection, builds, out);
    else
        write_text(bisection, builds, settings, out);
}

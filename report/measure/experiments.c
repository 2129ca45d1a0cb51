/* Reruns and bisections. */
#include <math.h>

#include "report/measure/write.h"
#include "report/phrase.h"
#include "report/report.h"

static void add_change(LntTable *table, double change, LntFormat format)
{
    if (format == LNT_FORMAT_TEXT || format == LNT_FORMAT_MARKDOWN)
        lnt_table_take(table, lnt_phrase_percent(change));
    else
        lnt_table_number(table, change);
}

/* A terminal has no room for whole hashes. */
static void add_name(LntTable *table, const char *name, LntFormat format)
{
    if (format == LNT_FORMAT_TEXT)
        lnt_table_take(table, lnt_phrase_revision(name));
    else
        lnt_table_text(table, name);
}

static void add_target(LntTable *table, const LntRerunTarget *target, LntFormat format)
{
    bool text = format == LNT_FORMAT_TEXT;
    LNT_TABLE_TEXTS(table, target->machine, target->entry.test, target->entry.metric,
                    lnt_verdict_name(target->entry.finding.verdict));
    add_name(table, target->entry.last_good, format);
    add_name(table, text ? NULL : target->entry.since, format);
    add_name(table, target->revision, format);
    add_name(table, text ? NULL : target->old_hash, format);
    add_name(table, text ? NULL : target->new_hash, format);
}

#define TARGET_COLUMNS "machine,test,metric,verdict,last_good,since,revision,old_hash,hash"

LntTable *lnt_rerun_targets_table(void)
{
    return lnt_table_new(TARGET_COLUMNS ",>change,>samples");
}

void lnt_rerun_targets_add(LntTable *table, const GArray *targets, LntFormat format)
{
    LNT_FOR_EACH (const LntRerunTarget, target, targets) {
        add_target(table, target, format);
        add_change(table, target->entry.finding.figures.change, format);
        lnt_table_number(table, target->rounds_needed);
    }
}

static const char *outcome_name(const LntRerun *rerun)
{
    static const char *const failures[] = {
        [LNT_MEASURE_FAILED] = "failed",           [LNT_MEASURE_SKIPPED] = "skipped",
        [LNT_MEASURE_OTHER_METRIC] = "skipped",    [LNT_MEASURE_OUT_OF_TIME] = "out of time",
        [LNT_MEASURE_INTERRUPTED] = "interrupted",
    };
    static const char *const conclusions[] = {
        [LNT_CONCLUSION_OPEN] = "undecided",
        [LNT_CONCLUSION_CHANGED] = "confirmed",
        [LNT_CONCLUSION_UNCHANGED] = "retracted",
    };
    /* A night's comparison comes before its report, so nobody has seen a finding to retract. */
    if (!rerun->failure && rerun->conclusion == LNT_CONCLUSION_UNCHANGED &&
        (rerun->target->kind == LNT_EXPERIMENT_COMPARE ||
         rerun->target->entry.finding.verdict == LNT_VERDICT_UNCHANGED))
        return "unchanged";
    return rerun->failure ? failures[rerun->failure->code] : conclusions[rerun->conclusion];
}

char *lnt_rerun_phrase(const LntRerun *rerun)
{
    static const char *const recheck[] = {[LNT_CONCLUSION_OPEN] = "undecided",
                                          [LNT_CONCLUSION_CHANGED] = "still slower",
                                          [LNT_CONCLUSION_UNCHANGED] = "fixed"};
    LntEntry measured = rerun->target->entry;
    measured.finding.figures = rerun->figures;
    g_autofree char *name = lnt_phrase_series(&measured), *change = lnt_phrase_change(&measured);
    g_autofree char *base = lnt_phrase_revision(measured.last_good);
    if (rerun->failure) {
        g_autofree char *reason = lnt_measure_describe(rerun->failure->message);
        return g_strdup_printf("%s: %s", name, reason);
    }
    return g_strdup_printf("%s: %s, %s against %s, after %u executions %s", name,
                           rerun->target->kind == LNT_EXPERIMENT_RECHECK
                               ? recheck[rerun->conclusion]
                               : outcome_name(rerun),
                           change, base, rerun->samples,
                           rerun->method ? rerun->method : "of the new build and of controls");
}

static bool has_several_machines(const GArray *reruns)
{
    LNT_FOR_EACH (const LntRerun, rerun, reruns) {
        if (!g_str_equal(rerun->target->machine,
                         g_array_index(reruns, LntRerun, 0).target->machine))
            return true;
    }
    return false;
}

static void write_reruns_text(const GArray *reruns, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new(
        "machine,outcome,test,was,>suspected,>measured,95% interval,>executions,method");
    bool names_machines = has_several_machines(reruns);
    LNT_FOR_EACH (const LntRerun, rerun, reruns) {
        lnt_table_text(table, names_machines ? rerun->target->machine : NULL);
        LntEntry measured = rerun->target->entry;
        measured.finding.figures = rerun->figures;
        LntStyle style = lnt_entry_is_worse(&measured) ? LNT_STYLE_BAD : LNT_STYLE_GOOD;
        lnt_table_styled(table, g_strdup(outcome_name(rerun)),
                         rerun->conclusion == LNT_CONCLUSION_CHANGED ? style : LNT_STYLE_PLAIN);
        lnt_table_take(table, lnt_phrase_series(&measured));
        lnt_table_text(table, lnt_verdict_name(measured.finding.verdict));
        lnt_table_take(table, lnt_phrase_change(&rerun->target->entry));
        lnt_table_take(table, lnt_phrase_change(&measured));
        lnt_table_take(table, lnt_phrase_interval(&measured));
        lnt_table_number(table, rerun->samples);
        lnt_table_text(table, rerun->method);
    }
    lnt_table_write(table, "reruns", out);
}

void lnt_reruns_write(const GArray *reruns, LntOutput *out)
{
    if (out->format == LNT_FORMAT_TEXT || out->format == LNT_FORMAT_MARKDOWN) {
        if (reruns->len > 0)
            write_reruns_text(reruns, out);
        return;
    }
    g_autoptr(LntTable) table = lnt_table_new(
        TARGET_COLUMNS
        ",outcome,before,after,change,change_low,change_high,p_value,executions,method");
    LNT_FOR_EACH (const LntRerun, rerun, reruns) {
        const LntFigures *figures = &rerun->figures;
        add_target(table, rerun->target, out->format);
        lnt_table_text(table, outcome_name(rerun));
        LNT_TABLE_NUMBERS(table, figures->before, figures->after, figures->change,
                          figures->change_low, figures->change_high, figures->p_value,
                          rerun->samples);
        lnt_table_text(table, rerun->method);
    }
    lnt_table_write(table, "reruns", out);
}

void lnt_hash_changes_write(const GArray *changes, LntOutput *out)
{
    g_autoptr(LntTable) table = lnt_table_new("revision,hash,previous");
    LNT_FOR_EACH (const LntHashChange, change, changes)
        LNT_TABLE_TEXTS(table, change->revision, change->hash, change->previous);
    if (changes->len > 0 || out->format != LNT_FORMAT_TEXT)
        lnt_table_write(table, "changes", out);
}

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

static LntTable *steps_table(const LntBisection *bisection, LntFormat format)
{
    static const char *const sides[] = {[LNT_CONCLUSION_OPEN] = "undecided",
                                        [LNT_CONCLUSION_CHANGED] = "bad",
                                        [LNT_CONCLUSION_UNCHANGED] = "good"};
    LntTable *table = lnt_table_new("revision,hash,side,>change,>samples");
    LNT_FOR_EACH (const LntBisectStep, step, bisection->steps) {
        add_name(table, step->revision, format);
        add_name(table, step->hash, format);
        lnt_table_text(table, sides[step->conclusion]);
        add_change(table, step->change, format);
        lnt_table_number(table, step->samples);
    }
    return table;
}

static void write_bisection_json(const LntBisection *bisection, LntOutput *out)
{
    g_autoptr(LntTable) steps = steps_table(bisection, out->format);
    g_autoptr(json_object) document = json_object_new_object();
    lnt_json_set_text(document, "test", bisection->test);
    lnt_json_set_text(document, "metric", bisection->metric);
    lnt_json_set_text(document, "outcome", OUTCOMES[bisection->outcome].name);
    lnt_json_set_text(document, "culprit",
                      bisection->outcome == LNT_BISECT_FOUND ? bisection->first_bad : NULL);
    lnt_json_set_text(document, "author", bisection->author);
    lnt_json_set_text(document, "subject", bisection->subject);
    lnt_json_set_text(document, "method", bisection->method);
    lnt_json_set_text(document, "last_good", bisection->last_good);
    lnt_json_set_text(document, "since", bisection->first_bad);
    lnt_json_set_figures(document, &bisection->figures);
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

static void write_bisection_text(const LntBisection *bisection, LntOutput *out)
{
    g_autofree char *last_good = lnt_phrase_revision(bisection->last_good);
    g_autofree char *since = lnt_phrase_revision(bisection->first_bad);
    const char *headline = OUTCOMES[bisection->outcome].headline;
    if (bisection->outcome == LNT_BISECT_FOUND) {
        lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s %s", bisection->test, headline,
                        bisection->first_bad);
        if (bisection->author)
            lnt_output_line(out, LNT_STYLE_PLAIN, "  %s: %s", bisection->author,
                            bisection->subject);
    } else {
        lnt_output_line(out, LNT_STYLE_STRONG, "%s: %s %s..%s", bisection->test, headline,
                        last_good, since);
    }
    write_evidence(bisection, last_good, out);
    if (bisection->method)
        lnt_output_line(out, LNT_STYLE_FAINT, "  measured %s", bisection->method);
    if (bisection->in_blocks)
        lnt_output_line(out, LNT_STYLE_DOUBT,
                        "  each build replaced the last, so they were measured in blocks and not "
                        "in turns");
    if (bisection->steps->len < 2)
        return;
    g_autoptr(LntTable) steps = steps_table(bisection, out->format);
    g_autofree char *good = lnt_phrase_revision(bisection->good_end);
    g_string_append_c(out->text, '\n');
    lnt_output_line(out, LNT_STYLE_PLAIN, "Measured against %s, after %u builds for %u revisions",
                    good, bisection->n_builds, bisection->n_revisions);
    lnt_table_write_text(steps, out, "  ", true);
}

void lnt_bisection_write(const LntBisection *bisection, LntOutput *out)
{
    if (out->format == LNT_FORMAT_JSON)
        write_bisection_json(bisection, out);
    else
        write_bisection_text(bisection, out);
}

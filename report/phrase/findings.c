/* One finding. */
#include <math.h>

#include "profile/names.h"
#include "report/phrase.h"

/* An interval that is narrower than this has ends that differ only by rounding. */
static const double ROUNDING = 1e-6;

LntStyle lnt_verdict_style(LntVerdict verdict)
{
    static const LntStyle styles[LNT_VERDICTS] = {
        [LNT_VERDICT_FAILED] = LNT_STYLE_BAD,        [LNT_VERDICT_REGRESSED] = LNT_STYLE_BAD,
        [LNT_VERDICT_ENVIRONMENT] = LNT_STYLE_DOUBT, [LNT_VERDICT_SUSPECT] = LNT_STYLE_DOUBT,
        [LNT_VERDICT_IMPROVED] = LNT_STYLE_GOOD,     [LNT_VERDICT_FIXED] = LNT_STYLE_GOOD,
        [LNT_VERDICT_UNCHANGED] = LNT_STYLE_FAINT};
    return styles[verdict];
}

LntFigures lnt_figures_as_rise(LntFigures figures)
{
    LntFigures shown = figures;
    if (figures.before < 0) {
        shown.change = -figures.change;
        shown.change_low = -figures.change_high;
        shown.change_high = -figures.change_low;
    }
    return shown;
}

char *lnt_phrase_change(const LntEntry *entry)
{
    LntFigures figures = lnt_figures_as_rise(entry->finding.figures);
    return isfinite(figures.change)
               ? lnt_phrase_percent(figures.change)
               : lnt_phrase_move(figures.before, figures.after, entry->traits.unit);
}

char *lnt_phrase_outcome(const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    return lnt_verdict_is_of_values(verdict) ? lnt_phrase_change(entry)
                                             : g_strdup(lnt_verdict_name(verdict));
}

bool lnt_figures_are_exact(const LntFigures *figures)
{
    return figures->change_high - figures->change_low < ROUNDING;
}

char *lnt_phrase_q(const LntEntry *entry)
{
    return lnt_phrase_probability(
        lnt_figures_are_exact(&entry->finding.figures) ? NAN : entry->finding.q_value);
}

char *lnt_phrase_interval(const LntEntry *entry)
{
    LntFigures figures = lnt_figures_as_rise(entry->finding.figures);
    if (!isfinite(figures.change_low) || !isfinite(figures.change_high))
        return g_strdup("");
    if (lnt_figures_are_exact(&figures))
        return g_strdup("exact");
    return LNT_PHRASE_JOIN(" to ", lnt_phrase_percent(figures.change_low),
                           lnt_phrase_percent(figures.change_high));
}

char *lnt_phrase_held(const LntEntry *entry)
{
    guint runs = entry->finding.raised - entry->finding.since + 1;
    return runs > 1 ? g_strdup_printf("for %u runs", runs) : g_strdup("");
}

char *lnt_phrase_medians(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    return lnt_phrase_levels(figures->before, figures->after, entry->traits.unit);
}

char *lnt_phrase_range(const LntEntry *entry)
{
    return LNT_PHRASE_JOIN("..", lnt_phrase_revision(entry->last_good),
                           lnt_phrase_revision(entry->since));
}

char *lnt_phrase_commits_url(const LntSettings *settings, const char *last_good, const char *since)
{
    const char *scheme = settings->commit_url ? g_uri_peek_scheme(settings->commit_url) : NULL;
    if (!since || (g_strcmp0(scheme, "https") != 0 && g_strcmp0(scheme, "http") != 0))
        return NULL;
    g_autofree char *from = g_uri_escape_string(last_good ? last_good : since, NULL, FALSE);
    g_autofree char *to = g_uri_escape_string(since, NULL, FALSE);
    GString *url = g_string_new(settings->commit_url);
    g_string_replace(url, "{last_good}", from, 0);
    g_string_replace(url, "{since}", to, 0);
    g_string_replace(url, "{revision}", to, 0);
    return g_string_free(url, FALSE);
}

const char *lnt_phrase_binary(const LntEntry *entry)
{
    static const char *const words[] = {"", "same binary", "new binary"};
    bool is_input = entry->explanation && entry->explanation->cause == LNT_CAUSE_INPUT;
    return is_input ? "new input" : words[entry->finding.binary];
}

const char *lnt_phrase_metric(const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    bool of_test = verdict == LNT_VERDICT_FAILED || verdict == LNT_VERDICT_FIXED;
    return of_test || g_strcmp0(entry->metric, LNT_DEFAULT_METRIC) == 0 ? NULL : entry->metric;
}

char *lnt_phrase_series(const LntEntry *entry)
{
    const char *metric = lnt_phrase_metric(entry);
    return metric ? g_strdup_printf("%s [%s]", entry->test, metric) : g_strdup(entry->test);
}

char *lnt_phrase_with_reasons(GString *text, const LntTriage *triage)
{
    if (triage->note)
        g_string_append_printf(text, ": %s", triage->note);
    if (triage->url)
        g_string_append_printf(text, " (%s)", triage->url);
    return g_string_free(text, FALSE);
}

static char *describe_decision(const LntTriage *triage)
{
    GString *text = g_string_new(triage->kind == LNT_TRIAGE_MUTE ? "muted" : "accepted");
    g_autofree char *until = lnt_time_format(triage->until);
    if (until)
        g_string_append_printf(text, " until %.10s", until);
    return lnt_phrase_with_reasons(text, triage);
}

/* Names at most `most` of the tests that a change of the machine hit. */
static char *describe_members(const char *const *members, guint most)
{
    guint count = g_strv_length((char **)members);
    g_autofree char *tests = lnt_phrase_count(count, "test", "tests");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "in %s: ", tests);
    for (guint i = 0; i < MIN(count, most); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", members[i]);
    if (count > most)
        g_string_append_printf(text, " and %u more", count - most);
    return g_string_free(text, FALSE);
}

char *lnt_phrase_function(const char *name, const char *file, guint line)
{
    g_autofree char *shortened = lnt_name_short(name);
    /* A path outside the project is long, and says little. */
    const char *shown = file && g_path_is_absolute(file) ? strrchr(file, '/') + 1 : file;
    return shown && line ? g_strdup_printf("%s (%s:%u)", shortened, shown, line)
                         : g_strdup(shortened);
}

/* "commit a1b2c3d4e5f6, check_operands (lvm.c:212), by Ada: Check each operand" */
static char *describe_culprit(const LntExplanation *explanation)
{
    g_autofree char *revision = lnt_phrase_revision(explanation->culprit);
    g_autofree char *function =
        explanation->function
            ? lnt_phrase_function(explanation->function, explanation->file, explanation->line)
            : NULL;
    if (!explanation->culprit)
        return g_steal_pointer(&function);
    GString *text = g_string_new(explanation->author ? "commit " : "revision ");
    g_string_append(text, revision);
    lnt_phrase_append(text, ", ", g_strdup(function));
    if (explanation->author)
        g_string_append_printf(text, "%s by %s: %s", function ? "," : "", explanation->author,
                               explanation->subject);
    return g_string_free(text, FALSE);
}

static const char *describe_cause(const LntEntry *entry)
{
    LntCause cause = lnt_entry_cause(entry);
    if (cause == LNT_CAUSE_LAYOUT)
        return "layout: the same code at other addresses, so the commit probably did nothing wrong";
    if (cause == LNT_CAUSE_MACHINE) /* which the verdict `environment` says already */
        return entry->explanation ? "no commit did it: the build's tools have changed" : NULL;
    /* An input is named with its file, and that more instructions are more work needs no saying. */
    return cause == LNT_CAUSE_INPUT || (entry->metric && lnt_metric_is_instructions(entry->metric))
               ? NULL
               : lnt_cause_name(cause);
}

char *lnt_phrase_incident_cause(const LntIncident *incident)
{
    const LntMember *member = &g_array_index(incident->members, LntMember, 0);
    while (incident->cause != LNT_CAUSE_UNKNOWN &&
           lnt_entry_cause(member->entry) != incident->cause)
        member++;
    return LNT_PHRASE_JOIN("; ", incident->culprit ? describe_culprit(incident->culprit) : NULL,
                           g_strdup(describe_cause(member->entry)));
}

/* Leaves out what has been said of the incident `told`, which may be NULL. */
static void append_explanation(GString *text, const LntEntry *entry, const LntIncident *told)
{
    const LntExplanation *explanation =
        entry->explanation ? entry->explanation : &(LntExplanation){0};
    LntExplanation untold = *explanation;
    if (told && told->culprit) {
        untold.culprit = NULL;
        untold.function = explanation == told->culprit ? NULL : untold.function;
    }
    lnt_phrase_append(text, "; ", describe_culprit(&untold));
    if (!told || told->cause != lnt_entry_cause(entry))
        lnt_phrase_append(text, "; ", g_strdup(describe_cause(entry)));
    if (explanation->files)
        lnt_phrase_append(text, "; ",
                          g_strconcat(explanation->cause == LNT_CAUSE_INPUT ? "input " : "",
                                      "changed: ", explanation->files, NULL));
    if (explanation->failure)
        lnt_phrase_append(text, "; ", g_strdup(explanation->failure));
}

static char *remarks_of(const char *lead, const LntEntry *entry, guint most_members,
                        const LntIncident *told)
{
    static const struct {
        LntFlags flag;
        const char *text;
    } remarks[] = {
        {LNT_FLAG_DRIFT, "slow drift"},
        {LNT_FLAG_REVERT, "undoes an earlier change"},
        {LNT_FLAG_RETURNED, "has come back"},
        {LNT_FLAG_CONFIRMED, "confirmed by rerun"},
        {LNT_FLAG_PARTLY_FIXED, "partly fixed"},
        {LNT_FLAG_MAYBE_MACHINE, "code or machine: hashes would tell them apart"},
        {LNT_FLAG_TWO_MODES, "two modes"},
        {LNT_FLAG_WRONG_COUNTER, "this counter is wrong on this machine"},
    };
    GString *text = g_string_new(lead);
    append_explanation(text, entry, told);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++) {
        if (entry->finding.flags & remarks[i].flag)
            lnt_phrase_append(text, "; ", g_strdup(remarks[i].text));
    }
    if (entry->traits.higher_is_better && isfinite(entry->finding.figures.after))
        lnt_phrase_append(text, "; ", g_strdup("higher is better"));
    if (entry->finding.n_needed)
        lnt_phrase_append(text, "; ",
                          g_strdup_printf("needs %u samples a side", entry->finding.n_needed));
    if (entry->inherited)
        lnt_phrase_append(text, "; ", g_strdup("began before the patch"));
    if (entry->members)
        lnt_phrase_append(text, "; ", describe_members(entry->members, most_members));
    if (entry->setup_change)
        lnt_phrase_append(text, "; ", g_strdup(entry->setup_change));
    if (entry->method)
        lnt_phrase_append(text, "; ", g_strdup(entry->method));
    if (entry->functions)
        lnt_phrase_append(text, "; ", g_strconcat("in ", entry->functions, NULL));
    if (entry->triage)
        lnt_phrase_append(text, "; ", describe_decision(entry->triage));
    return g_string_free(text, FALSE);
}

char *lnt_phrase_remarks(const LntEntry *entry)
{
    return lnt_phrase_remarks_after("", entry);
}

char *lnt_phrase_remarks_after(const char *lead, const LntEntry *entry)
{
    return lnt_phrase_remarks_in(NULL, lead, entry);
}

char *lnt_phrase_remarks_in(const LntIncident *incident, const char *lead, const LntEntry *entry)
{
    const guint most_members = 5;
    return remarks_of(lead, entry, most_members, incident);
}

char *lnt_phrase_full_remarks(const LntEntry *entry)
{
    return remarks_of("", entry, G_MAXUINT, NULL);
}

#include "report/phrase.h"

#include <math.h>
#include <string.h>

#include "model/order.h"

/* An interval that is narrower than this has ends that differ only by rounding. */
static const double ROUNDING = 1e-6;

enum { SHORT_HASH = 12, SHA1_DIGITS = 40 };

static char *four_digits(double value, const char *prefix, const char *unit)
{
    double size = fabs(value);
    const char *format = size < 1e-3 || size >= 1e5 || value == floor(value) ? "%.4g"
                         : size >= 999.95                                    ? "%.0f"
                                                                             : "%#.4g";
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, size >= 1e4 && size < 1e5 ? "%.0f" : format, value);
    return g_strconcat(text, *prefix || *unit ? " " : "", prefix, unit, NULL);
}

char *lnt_phrase_value(double value, const char *unit)
{
    static const char *const prefixes[] = {"p", "n", "µ", "m", "", "k", "M", "G", "T"};
    enum { NO_PREFIX = 4, LAST_PREFIX = G_N_ELEMENTS(prefixes) - 1 };
    if (!isfinite(value))
        return g_strdup("");
    if (!unit || strcmp(unit, LNT_UNIT_UNSTATED) == 0)
        unit = "";
    bool seconds = strcmp(unit, LNT_UNIT_SECONDS) == 0;
    int prefix = NO_PREFIX;
    for (; seconds && value != 0 && fabs(value) < 0.99995 && prefix > 0; prefix--)
        value *= 1000;
    bool large = !seconds && fabs(value) >= 1e5;
    for (; large && fabs(value) >= 999.95 && prefix < LAST_PREFIX; prefix++)
        value /= 1000;
    return four_digits(value, prefixes[prefix], unit);
}

char *lnt_phrase_percent(double fraction)
{
    if (!isfinite(fraction))
        return g_strdup("");
    double size = fabs(fraction);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char *format = size >= 1e4   ? "%+.2g"
                         : size >= 10  ? "%+.0f"
                         : size < 0.01 ? "%+.2f"
                                       : "%+.1f";
    g_ascii_formatd(text, sizeof text, format, 100 * fraction);
    return size < 5e-5 ? g_strdup("0.00%") : g_strconcat(text, "%", NULL);
}

char *lnt_phrase_count(size_t count, const char *one, const char *many)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu", count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s", count == 1 ? one : many);
    return g_string_free(text, FALSE);
}

char *lnt_phrase_revision(const char *revision)
{
    if (!revision)
        return g_strdup("");
    size_t length = strlen(revision);
    bool hash = length >= SHA1_DIGITS && strspn(revision, "0123456789abcdef") == length;
    return g_strndup(revision, hash ? SHORT_HASH : length);
}

char *lnt_phrase_change(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    if (isfinite(figures->change))
        return lnt_phrase_percent(figures->change);
    double difference = figures->after - figures->before;
    g_autofree char *text = lnt_phrase_value(difference, entry->traits.unit);
    return g_strconcat(difference > 0 ? "+" : "", text, NULL);
}

char *lnt_phrase_interval(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    if (!isfinite(figures->change_low) || !isfinite(figures->change_high))
        return g_strdup("");
    if (figures->change_high - figures->change_low < ROUNDING)
        return g_strdup("exact");
    g_autofree char *low = lnt_phrase_percent(figures->change_low);
    g_autofree char *high = lnt_phrase_percent(figures->change_high);
    return g_strconcat(low, " to ", high, NULL);
}

char *lnt_phrase_levels(double before, double after, const char *unit)
{
    g_autofree char *from = lnt_phrase_value(before, unit), *to = lnt_phrase_value(after, unit);
    return g_strconcat(from, *from && *to ? " → " : "", to, NULL);
}

char *lnt_phrase_range(const LntEntry *entry)
{
    g_autofree char *from = lnt_phrase_revision(entry->last_good);
    g_autofree char *to = lnt_phrase_revision(entry->since);
    return g_strconcat(from, *from && *to ? ".." : "", to, NULL);
}

const char *lnt_phrase_binary(const LntEntry *entry)
{
    static const char *const words[] = {"", "same binary", "new binary"};
    return words[entry->finding.binary];
}

char *lnt_phrase_series(const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    bool of_test = verdict == LNT_VERDICT_FAILED || verdict == LNT_VERDICT_FIXED;
    if (of_test || !entry->metric || strcmp(entry->metric, LNT_DEFAULT_METRIC) == 0)
        return g_strdup(entry->test);
    return g_strdup_printf("%s [%s]", entry->test, entry->metric);
}

/* Appends `part`, which it frees, to a list. */
static void take(GString *list, const char *separator, char *part)
{
    g_string_append_printf(list, "%s%s", list->len ? separator : "", part);
    g_free(part);
}

static char *describe_decision(const LntTriage *triage)
{
    GString *text = g_string_new(triage->kind == LNT_TRIAGE_MUTE ? "muted" : "accepted");
    g_autofree char *until = lnt_time_format(triage->until);
    if (until)
        g_string_append_printf(text, " until %.10s", until);
    if (triage->note)
        g_string_append_printf(text, ": %s", triage->note);
    if (triage->url)
        g_string_append_printf(text, " (%s)", triage->url);
    return g_string_free(text, FALSE);
}

char *lnt_phrase_remarks(const LntEntry *entry)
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
        {LNT_FLAG_WRONG_COUNTER, "this counter is wrong on this machine"},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++) {
        if (entry->finding.flags & remarks[i].flag)
            take(text, "; ", g_strdup(remarks[i].text));
    }
    if (entry->traits.higher_is_better && isfinite(entry->finding.figures.after))
        take(text, "; ", g_strdup("higher is better"));
    if (entry->finding.n_needed)
        take(text, "; ", g_strdup_printf("needs %u samples a side", entry->finding.n_needed));
    if (entry->functions)
        take(text, "; ", g_strconcat("in ", entry->functions, NULL));
    if (entry->triage)
        take(text, "; ", describe_decision(entry->triage));
    return g_string_free(text, FALSE);
}

static const struct {
    const char *heading, *one, *many;
} VERDICTS[LNT_VERDICTS] = {
    {"Failures", "failure", "failures"},
    {"Regressions", "regression", "regressions"},
    {"Environment", "change of environment", "changes of environment"},
    {"Suspects", "suspect", "suspects"},
    {"Improvements", "improvement", "improvements"},
    {"Fixed", "fixed", "fixed"},
    {"Missing", "missing", "missing"},
    {"New", "new", "new"},
    {"Unchanged", "unchanged", "unchanged"},
};

const char *lnt_phrase_heading(LntVerdict verdict)
{
    return VERDICTS[verdict].heading;
}

char *lnt_phrase_counts(const guint counts[LNT_VERDICTS])
{
    GString *text = g_string_new(NULL);
    for (int verdict = 0; verdict < LNT_VERDICT_UNCHANGED; verdict++) {
        if (counts[verdict])
            take(text, ", ",
                 lnt_phrase_count(counts[verdict], VERDICTS[verdict].one, VERDICTS[verdict].many));
    }
    if (text->len == 0)
        g_string_append(text, "nothing changed");
    else if (counts[LNT_VERDICT_FAILED] + counts[LNT_VERDICT_REGRESSED] == 0)
        g_string_prepend(text, "no regressions, ");
    return g_string_free(text, FALSE);
}

char *lnt_phrase_title(const LntReport *report, const LntSection *section)
{
    const LntHistory *history = section->history;
    g_autofree char *first = lnt_phrase_revision(lnt_history_revision(history, section->first));
    g_autofree char *last = lnt_phrase_revision(lnt_history_revision(history, section->last));
    g_autofree char *runs = lnt_phrase_count(section->last - section->first + 1, "run", "runs");
    if (report->kind == LNT_REPORT_COMPARE && g_str_equal(history->machine, LNT_DEFAULT_MACHINE))
        return g_strdup_printf("%s → %s", first, last);
    if (report->kind == LNT_REPORT_COMPARE)
        return g_strdup_printf("%s, %s → %s", history->machine, first, last);
    if (section->first < section->last)
        return g_strdup_printf("%s, %s from %s to %s", history->machine, runs, first, last);
    return g_strdup_printf(section->trial ? "%s, trial run %s" : "%s at %s", history->machine,
                           last);
}

char *lnt_phrase_probability(double probability)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (isnan(probability))
        return g_strdup("");
    if (probability < 0.001 || (probability > 0.999 && probability < 1))
        return g_strdup(probability < 0.001 ? "<0.001" : ">0.999");
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.3f", probability));
}

char *lnt_phrase_headline(const LntSection *section)
{
    if (section->entries->len == 0 && section->history->runs->len > 0 && section->last == 0 &&
        section->coverage.compared == 0)
        return g_strdup("first run, nothing to compare against");
    if (section->entries->len == 0 && section->news_only)
        return g_strdup("nothing new");
    for (guint i = 0; section->entries->len == 0 && i < section->triaged->len; i++) {
        if (g_array_index(section->triaged, LntEntry, i).finding.raised >= section->first)
            return g_strdup("nothing changed but what is accepted or muted");
    }
    guint counts[LNT_VERDICTS];
    for (int verdict = 0; verdict < LNT_VERDICTS; verdict++)
        counts[verdict] = lnt_entries_count(section->entries, (LntVerdict)verdict);
    return lnt_phrase_counts(counts);
}

char *lnt_phrase_coverage(const LntCoverage *coverage)
{
    GString *text = g_string_new(NULL);
    take(text, "; ", lnt_phrase_count(coverage->measured, "series measured", "series measured"));
    if (coverage->unchanged)
        take(text, "; ",
             lnt_phrase_count(coverage->unchanged,
                              "not tested for a regression because its binary is unchanged",
                              "not tested for a regression because their binary is unchanged"));
    if (coverage->skipped)
        take(text, "; ",
             lnt_phrase_count(coverage->skipped, "skipped and carried forward",
                              "skipped and carried forward"));
    return g_string_free(text, FALSE);
}

char *lnt_phrase_mean(const LntTotal *total)
{
    g_autofree char *change = lnt_phrase_percent(total->geomean_after / total->geomean_before - 1);
    g_autofree char *noise = lnt_phrase_percent(total->noise);
    if (!*change)
        return g_strdup("");
    if (!(total->noise > 0))
        return g_strconcat("geomean ", change, NULL);
    return g_strdup_printf("geomean %s (noise ±%s)", change, noise + (*noise == '+'));
}

char *lnt_phrase_sum(const LntTotal *total, const char *unit)
{
    g_autofree char *levels = lnt_phrase_levels(total->sum_before, total->sum_after, unit);
    g_autofree char *change = lnt_phrase_percent(total->sum_after / total->sum_before - 1);
    if (!*levels)
        return g_strdup("");
    return *change ? g_strdup_printf("sum %s (%s)", change, levels)
                   : g_strconcat("sum ", levels, NULL);
}

char *lnt_phrase_group(const LntEntry *first, guint size)
{
    g_autofree char *range = lnt_phrase_range(first);
    g_autofree char *count = lnt_phrase_count(size, "series", "series");
    return g_strdup_printf("%s moved together at %s", count, range);
}

char *lnt_phrase_score(const LntScore *score)
{
    guint missed = score->changes - score->found;
    g_autofree char *changes = lnt_phrase_count(score->changes, "known change", "known changes");
    g_autofree char *alarms = lnt_phrase_count(score->false_alarms, "false alarm", "false alarms");
    g_autofree char *errors = lnt_phrase_count(missed + score->false_alarms, "error", "errors");
    return g_strdup_printf("%s: %u found (%u on their own run), %u missed; %s; %s", changes,
                           score->found, score->found_same_run, missed, alarms, errors);
}

static void note_directions(GStrvBuilder *notes, const LntReport *report, const LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    g_autoptr(GString) assumed = g_string_new(NULL);
    for (guint i = 0; i < section->totals->len; i++) {
        LntId series = g_array_index(section->totals, LntTotal, i).series;
        if (lnt_series_traits(catalog, series, report->settings).direction_assumed)
            take(assumed, ", ",
                 g_strdup_printf("'%s'", lnt_catalog_series(catalog, series)->metric));
    }
    if (assumed->len == 0)
        return;
    g_string_prepend(assumed, "Lower is assumed to be better for ");
    g_string_append(assumed, "; if it is not, set 'better = higher' under '[metric NAME]' in "
                             "lnt-analyze.ini, or add a 'better' column.");
    g_strv_builder_add(notes, assumed->str);
}

static char *describe_triage(const LntTriage *triage)
{
    switch (triage->kind) {
    case LNT_TRIAGE_RENAME:
        return g_strdup_printf("'%s' includes the history of '%s'.", triage->new_name,
                               triage->test);
    case LNT_TRIAGE_RESTART:
        return g_strdup_printf("The baseline of '%s' restarts at %s.", triage->test,
                               triage->revision);
    case LNT_TRIAGE_DROP:
        return g_strdup_printf("The run at %s is dropped%s%s.", triage->revision,
                               triage->note ? ": " : "", triage->note ? triage->note : "");
    default:
        return NULL;
    }
}

GStrv lnt_phrase_notes(const LntReport *report, const LntSection *section)
{
    enum { NEWEST_DECISIONS = 5 };
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    note_directions(notes, report, section);

    const LntHistory *history = section->history;
    bool ordered = report->kind != LNT_REPORT_COMPARE && history->runs->len > 1;
    if (ordered && history->order != LNT_ORDER_NUMBER && history->order != LNT_ORDER_ANCESTRY) {
        g_autofree char *line = g_strdup_printf(
            "Runs are ordered by %s%s.", lnt_order_name(history->order),
            history->order == LNT_ORDER_ARRIVAL ? ": give them times, or --repo for git hashes"
                                                : "");
        g_strv_builder_add(notes, line);
    }
    guint shown = 0;
    for (guint i = section->triage->len; i-- > 0 && (report->all || shown < NEWEST_DECISIONS);) {
        g_autofree char *line = describe_triage(section->triage->pdata[i]);
        if (line)
            g_strv_builder_add(notes, line);
        shown += line != NULL;
    }
    return g_strv_builder_end(notes);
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

/* The page of a report of any kind: the data from which the scripts in assets/ draw it. All words
 * and figures are ready to show, so the scripts format only the values under a chart's cursor and
 * on its axis, which depend on the zoom. */
#include <math.h>

#include "engine/gate.h"
#include "engine/silence.h"
#include "report/page/parts.h"
#include "report/phrase.h"
#include "report/report.h"
#include "report/series.h"

extern const char lnt_asset_layout_css[], lnt_asset_charts_css[], lnt_asset_dom_js[],
    lnt_asset_data_js[], lnt_asset_drawing_js[], lnt_asset_spark_js[], lnt_asset_layers_js[],
    lnt_asset_chart_js[], lnt_asset_list_js[], lnt_asset_rows_js[], lnt_asset_totals_js[],
    lnt_asset_pages_js[], lnt_asset_address_js[], lnt_asset_commands_js[], lnt_asset_incidents_js[],
    lnt_asset_main_js[];

enum { MOVERS_ON_HOVER = 3, MOST_PLAIN_BYTES = 50000 };

/* One machine of the page. */
typedef struct {
    const LntSection *section;
    guint index;
    json_object *data;
    LntPageFindings *findings;
} Machine;

/* Frees `lines`. */
static json_object *take_lines(GPtrArray *lines)
{
    json_object *list = json_object_new_array();
    LNT_FOR_EACH_POINTER (const char, line, lines)
        json_object_array_add(list, lnt_page_text(line));
    g_ptr_array_unref(lines);
    return list;
}

/* Appends [text, tone] for each part. */
static void add_headline(json_object *headline, gpointer *sections, guint count, bool capital)
{
    g_autoptr(GArray) parts = lnt_phrase_headline_parts((const LntSection *const *)sections, count);
    for (guint i = 0; i < parts->len; i++) {
        LntStyled part = g_array_index(parts, LntStyled, i);
        if (i == 0 && capital)
            part.text[0] = g_ascii_toupper(part.text[0]);
        json_object_array_add(headline,
                              LNT_PAGE_LIST(lnt_page_text(part.text), lnt_page_tone(part.style)));
    }
}

static json_object *track_of(const Machine *machine, const LntSeriesView *view)
{
    json_object *track = lnt_page_track(view, machine->section->window_first);
    if (view->findings->len > 0)
        lnt_json_set(track, "marks", lnt_page_marks(machine->findings, machine->index, view));
    return track;
}

/* A test's series cover the same runs, so they share its list of hashes. */
static void write_tests(const Machine *machine, LntPageBudget budget, LntJsonStream *stream)
{
    const LntSection *section = machine->section;
    g_autoptr(GPtrArray) all = lnt_section_series(section);
    g_autofree bool *listed = lnt_section_listed_tests(section);
    json_object *test = NULL, *tracks = NULL;
    lnt_json_open_array(stream, "tests");
    for (guint i = 0; section->report->kind != LNT_REPORT_TREND && i < all->len; i++) {
        const LntSeries *series = all->pdata[i];
        guint runs = lnt_page_budget_runs(section, budget, listed[series->test]);
        if (runs == 0)
            continue;
        g_autoptr(LntSeriesView) view = lnt_series_view_new(section, series->id, runs);
        if (!test) {
            test = json_object_new_object();
            lnt_json_set(test, "test", lnt_page_text(view->test));
            lnt_json_set(test, "hashes", lnt_page_hashes(view));
            tracks = lnt_json_add_array(test, "tracks");
        }
        json_object *track = track_of(machine, view);
        lnt_json_set(track, "series", json_object_new_int64(series->id));
        json_object_array_add(tracks, track);
        if (i + 1 == all->len || ((const LntSeries *)all->pdata[i + 1])->test != series->test)
            lnt_json_take(stream, NULL, g_steal_pointer(&test));
    }
    lnt_json_close(stream);
}

/* For each run, [index in `names`, change] of the tests that moved it most. */
static json_object *step_movers(const LntTotalView *total, json_object *names)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL); /* name -> index + 1 */
    json_object *steps = json_object_new_array();
    for (guint run = 0; run < total->main->n_points; run++) {
        const LntTotal *step = total->moves[run];
        json_object *movers = json_object_new_array_ext(MOVERS_ON_HOVER);
        json_object_array_add(steps, movers);
        for (guint i = 0; step && i < MIN(step->n_movers, MOVERS_ON_HOVER); i++) {
            const LntMover *mover = &step->movers[i];
            gpointer name = (gpointer)lnt_mover_test(mover, total->main->history->catalog);
            if (!g_hash_table_contains(indices, name)) {
                json_object_array_add(names, lnt_page_text(name));
                g_hash_table_insert(indices, name,
                                    GSIZE_TO_POINTER(json_object_array_length(names)));
            }
            int index = GPOINTER_TO_INT(g_hash_table_lookup(indices, name)) - 1;
            json_object_array_add(movers, LNT_PAGE_LIST(json_object_new_int(index),
                                                        lnt_page_take(lnt_phrase_mover(mover))));
        }
    }
    return steps;
}

/* [run, change, its text] of each. */
static json_object *other_moves(const LntTotalView *total)
{
    g_autoptr(GArray) runs = lnt_total_view_other_moves(total);
    json_object *moves = json_object_new_array();
    LNT_FOR_EACH (const guint, run, runs) {
        double move = lnt_total_view_move(total, *run);
        json_object_array_add(moves,
                              LNT_PAGE_LIST(json_object_new_int64(*run), lnt_page_figure(move),
                                            lnt_page_take(lnt_phrase_percent(move))));
    }
    return moves;
}

/* Tonight's total if it sets build against build, and so differs from the chart's; else NULL. */
static const LntTotal *paired_figures(const LntTotalView *total)
{
    return total->tonight && total->tonight->figures.is_paired ? &total->tonight->figures : NULL;
}

/* "4.246 s → 5.413 s" of the sum, with its change where the card's figure is another. */
static char *describe_sum(const LntSection *section, const LntTotalView *total)
{
    LntPosition from = lnt_section_baseline(section);
    double before = from < section->last ? lnt_series_view_value(total->sum, from) : NAN;
    double after = lnt_series_view_value(total->sum, LNT_NO_POSITION);
    const LntTotal *paired = paired_figures(total);
    if (paired) {
        before = paired->sum_before;
        after = paired->sum_after;
    }
    g_autofree char *levels = lnt_phrase_levels(before, after, total->main->traits.unit);
    double rise = total->geomean ? lnt_rise(before, after) : NAN;
    g_autofree char *change = lnt_phrase_wrap(" (", lnt_phrase_percent(rise), ")");
    return g_strconcat(total->sum && !total->supplied ? "sum " : "", levels, change, NULL);
}

/* "sum 4.246 s → 5.413 s (+27.5%) · 80 tests · noise ±8.3%" */
static char *describe_total(const LntSection *section, const LntTotalView *total)
{
    bool trend = section->report->kind == LNT_REPORT_TREND;
    const LntRunTotal *tonight = trend ? NULL : total->tonight;
    const LntTotal *newest = total->moves[section->window->len - 1];
    return LNT_PHRASE_JOIN(
        " · ",
        trend ? lnt_phrase_level_change(total->supplied ? "total" : "sum", total->sum)
              : describe_sum(section, total),
        newest ? lnt_phrase_count(newest->n_tests, "test", "tests") : NULL,
        tonight ? lnt_phrase_wrap("noise ", lnt_phrase_noise(tonight), "") : NULL,
        g_strdup(paired_figures(total) ? "build against build" : ""),
        g_strdup(total->main->traits.higher_is_better ? "higher is better" : ""));
}

/* The change against the baseline or, where there is none, the value. */
static char *describe_figure(const LntSection *section, const LntTotalView *total)
{
    if (paired_figures(total) && isfinite(total->tonight->change))
        return lnt_phrase_percent(total->tonight->change);
    const LntSeriesView *view = total->main;
    LntPosition from = lnt_section_baseline(section);
    double change = from < section->last ? lnt_series_view_change(view, from) : NAN;
    if (section->report->kind == LNT_REPORT_TREND)
        change = lnt_rise(view->since_baseline.before, view->since_baseline.after);
    return isfinite(change)
               ? lnt_phrase_percent(change)
               : lnt_phrase_value(lnt_series_view_value(view, LNT_NO_POSITION), view->traits.unit);
}

/* A trend's figure has a colour only where it is known to be more than noise. */
static void set_trend_label(json_object *card, const LntSection *section, const LntTotalView *total)
{
    const LntLevelChange *change = &total->main->since_baseline;
    LntMover move = {.before = change->before, .after = change->after};
    bool is_real =
        change->error >= 0 && move.before != move.after && !lnt_total_view_is_within_noise(total);
    lnt_json_set(
        card, "tone",
        lnt_page_tone(is_real ? lnt_mover_style(&move, &total->main->traits) : LNT_STYLE_PLAIN));
    lnt_json_set(card, "label", lnt_page_take(lnt_phrase_trend_noise(total)));
    lnt_json_set(card, "noMovers", lnt_page_take(lnt_phrase_no_movers(section, total)));
}

/* A total's card has a colour only where the detector has raised its move. */
static void set_label(json_object *card, const LntSection *section, const LntTotalView *total,
                      const LntRunTotal *tonight)
{
    LNT_FOR_EACH_POINTER (const LntEntry, entry, total->main->findings) {
        if (entry->finding.raised >= section->first && !entry->triage) {
            lnt_json_set_text(card, "verdict", lnt_verdict_name(entry->finding.verdict));
            return;
        }
    }
    if (tonight && tonight->size == LNT_MOVE_NOISE)
        lnt_json_set_text(card, "label", "likely noise");
}

static void add_totals(const Machine *machine)
{
    const LntSection *section = machine->section;
    bool trend = section->report->kind == LNT_REPORT_TREND;
    json_object *cards = lnt_json_add_array(machine->data, "totals"),
                *names = lnt_json_add_array(machine->data, "movers");
    if (section->report->kind == LNT_REPORT_HISTORY)
        return;
    LNT_FOR_EACH_POINTER (const LntTotalView, total, section->total_views) {
        const LntRunTotal *tonight = trend ? NULL : total->tonight;
        bool current = total->supplied ? total->main->points[section->window->len - 1].count > 0
                                       : tonight != NULL;
        if (!trend && !current)
            continue;
        json_object *card = lnt_json_append_object(cards);
        lnt_json_set(card, "metric", lnt_page_text(total->main->metric));
        lnt_json_set(card, "hashes", lnt_page_hashes(total->main));
        lnt_json_set(card, "supplied", json_object_new_boolean(total->supplied));
        lnt_json_set_text(card, "kind",
                          total->supplied  ? "from the harness"
                          : total->geomean ? "geometric mean"
                                           : "sum");
        lnt_json_set(card, "figure", lnt_page_take(describe_figure(section, total)));
        lnt_json_set(card, "facts", lnt_page_take(describe_total(section, total)));
        if (trend)
            set_trend_label(card, section, total);
        else
            set_label(card, section, total, tonight);
        if (total->geomean)
            lnt_json_set(card, "geomean", track_of(machine, total->geomean));
        if (total->sum)
            lnt_json_set(card, "sum", track_of(machine, total->sum));
        lnt_json_set(card, "movers",
                     lnt_page_movers(tonight ? &tonight->figures : total->since_baseline,
                                     section->history->catalog, &total->main->traits));
        lnt_json_set(card, "moves", other_moves(total));
        lnt_json_set(card, "steps", step_movers(total, names));
    }
}

/* "arm has stopped reporting: its last run is 1041, and x86 has had 9 runs since."; or NULL. */
static char *describe_silence(const LntSection *section)
{
    LntSilence silence = lnt_section_silence(section);
    if (!silence.witness)
        return NULL;
    g_autofree char *last = LNT_PHRASE_JOIN(" of ", lnt_phrase_run(section->history, section->last),
                                            lnt_phrase_time(section->history, section->last));
    g_autofree char *runs = lnt_phrase_count(silence.runs, "run", "runs");
    return g_strdup_printf("%s has stopped reporting: its last run is %s, and %s has had %s since.",
                           section->history->machine, last, silence.witness, runs);
}

/* Whether a machine needs attention, though perhaps for nothing that is new. */
static bool is_troubled(const LntSection *section)
{
    return section->n_open[LNT_VERDICT_FAILED] + section->n_open[LNT_VERDICT_REGRESSED] > 0 ||
           lnt_gate_section(section) != LNT_ANSWER_PASS || lnt_section_silence(section).witness;
}

/* The sections by gravity, with all that need attention before the rest. */
static GPtrArray *order_machines(const LntReport *report)
{
    if (!lnt_report_ranks_findings(report))
        return g_ptr_array_ref(report->sections);
    g_autoptr(GPtrArray) by_gravity = lnt_report_by_gravity(report);
    GPtrArray *sections = g_ptr_array_new();
    gint n_troubled = 0;
    LNT_FOR_EACH_POINTER (LntSection, section, by_gravity)
        g_ptr_array_insert(sections, is_troubled(section) ? n_troubled++ : -1, section);
    return sections;
}

/* What stands beside a machine's name. A silent one says so first. */
static void set_headline(json_object *data, const LntSection *section)
{
    json_object *silence = lnt_page_take(describe_silence(section));
    json_object *headline = json_object_new_array();
    if (silence)
        json_object_array_add(headline, LNT_PAGE_LIST(lnt_page_text("stopped reporting"),
                                                      lnt_page_tone(LNT_STYLE_DOUBT)));
    if (lnt_report_ranks_findings(section->report))
        add_headline(headline, (gpointer[]){(gpointer)section}, 1, false);
    lnt_json_set(data, "headline", headline);
    lnt_json_set(data, "silence", silence);
}

static void describe_machine(const Machine *machine)
{
    const LntSection *section = machine->section;
    const LntHistory *history = section->history;
    json_object *data = machine->data, *runs = lnt_json_add_array(data, "runs");
    for (LntPosition position = section->window_first; position <= section->last; position++)
        json_object_array_add(runs,
                              LNT_PAGE_LIST(lnt_page_take(lnt_phrase_run(history, position)),
                                            lnt_page_take(lnt_phrase_time(history, position))));
    lnt_json_set(data, "name", lnt_page_text(history->machine));
    lnt_json_set(data, "facts", take_lines(lnt_phrase_facts(section)));
    if (section->baseline != LNT_NO_POSITION)
        lnt_json_set_number(data, "baseline", section->baseline);
    set_headline(data, section);
    if (!lnt_report_ranks_findings(section->report))
        return;
    lnt_json_set(data, "troubled", json_object_new_boolean(is_troubled(section)));
    lnt_json_set(data, "doubts", take_lines(lnt_phrase_doubts(section)));
    lnt_json_set(data, "notes", take_lines(lnt_phrase_notes(section)));
    lnt_json_set(data, "trial", json_object_new_boolean(lnt_section_is_trial(section)));
    lnt_json_set(data, "current", json_object_new_boolean(lnt_section_is_current(section)));
    lnt_json_set(data, "firstRevision", lnt_page_take(lnt_phrase_run(history, section->first)));
    lnt_json_set_number(data, "replayed", section->last - section->first + 1);
}

/* The name of the one test that a history is about, or else what was asked for. */
static char *history_title(const LntReport *report)
{
    const char *name = NULL;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        g_autoptr(GPtrArray) all = lnt_section_series(section);
        LNT_FOR_EACH_POINTER (const LntSeries, series, all) {
            const char *test = lnt_catalog_test(section->history->catalog, series->test);
            if (name && !g_str_equal(name, test))
                return g_strdup_printf("Tests that match '%s'", report->query);
            name = test;
        }
    }
    return g_strdup(name);
}

static void set_score(json_object *object, const LntScore *score)
{
    lnt_json_set_number(object, "known changes", score->changes);
    lnt_json_set_number(object, "found", score->found);
    lnt_json_set_number(object, "on the same run", score->found_same_run);
    lnt_json_set_number(object, "missed", score->changes - score->found);
    lnt_json_set_number(object, "false alarms", score->false_alarms);
}

/* What belongs to no one machine. */
static void describe_page(json_object *page, const LntReport *report, LntPageBudget budget)
{
    json_object *notes = lnt_json_add_array(page, "notes");
    json_object *verdicts = lnt_json_add_object(page, "verdicts");
    for (LntVerdict verdict = 0; verdict < LNT_VERDICTS; verdict++)
        lnt_json_set(verdicts, lnt_verdict_name(verdict),
                     LNT_PAGE_LIST(lnt_page_text(lnt_phrase_heading(verdict)),
                                   lnt_page_tone(lnt_verdict_style(verdict))));
    const char *note =
        report->kind == LNT_REPORT_TREND
            ? "Each run's move is that of the tests it shares with the run before, so a "
              "test that joins, leaves or fails does not move a total."
            : lnt_page_budget_note(budget);
    if (note)
        json_object_array_add(notes, lnt_page_text(note));
    if (lnt_report_ranks_findings(report)) {
        add_headline(lnt_json_add_array(page, "headline"), report->sections->pdata,
                     report->sections->len, true);
        lnt_json_set_text(page, "openHeading", lnt_phrase_open_heading(report->sections->pdata[0]));
    }
    if (report->scored)
        set_score(lnt_json_add_object(page, "score"), &report->score);
    guint n_older = 0;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        n_older += section->n_older;
    g_autofree char *count = lnt_phrase_count(n_older, "older finding", "older findings");
    g_autofree char *older = g_strconcat(count, " still open; --all lists every one.", NULL);
    if (n_older > 0)
        lnt_json_set_text(page, "older", older);
}

static void set_path(json_object *options, const char *name, const char *path)
{
    if (path)
        lnt_json_set(options, name, lnt_page_take(g_canonicalize_filename(path, NULL)));
}

/* What the commands on the page need. Their paths are absolute, since a page is read anywhere. */
static void describe_commands(json_object *page, const LntReport *report, const LntOrigin *origin)
{
    if (report->kind != LNT_REPORT_RUN)
        return;
    json_object *options = lnt_json_add_object(page, "options");
    set_path(options, "db", origin->db);
    set_path(options, "config", origin->config);
    set_path(options, "repo", origin->repo);
    /* A command finds the suite's configuration by name, or beside the store. */
    bool finds_suite =
        (origin->db || origin->config) && report->settings->recipe.benchmarks->len > 0;
    lnt_json_set(page, "measures", json_object_new_boolean(finds_suite));
}

/* The first lines of the report as text, escaped. They show where scripts may not run, as in
 * Jenkins. */
static char *plain_start(const LntReport *report)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    lnt_report_write(report, &(LntOutput){.text = plain, .format = LNT_FORMAT_TEXT});
    if (plain->len <= MOST_PLAIN_BYTES)
        return g_markup_escape_text(plain->str, -1);
    const char *end = g_strrstr_len(plain->str, MOST_PLAIN_BYTES, "\n");
    g_autofree char *start = g_markup_escape_text(plain->str, end ? end - plain->str : 0);
    return g_strconcat(start, "\n…", NULL);
}

/* The tests are nearly all of it, so they are written one by one. */
static void write_data(const LntReport *report, json_object *page, LntPageBudget budget,
                       LntJsonStream *stream)
{
    g_autoptr(GPtrArray) sections = order_machines(report);
    g_auto(LntPageFindings) findings = lnt_page_findings(page, sections);
    lnt_json_open_object(stream, NULL);
    lnt_json_open_array(stream, "machines");
    for (guint i = 0; i < sections->len; i++) {
        g_autoptr(json_object) data = json_object_new_object();
        Machine machine = {sections->pdata[i], i, data, &findings};
        describe_machine(&machine);
        add_totals(&machine);
        lnt_json_open_object(stream, NULL);
        lnt_json_put_members(stream, data);
        write_tests(&machine, budget, stream);
        lnt_json_close(stream);
    }
    lnt_json_close(stream);
    /* Only now are the findings complete, since each chart adds those that mark it. */
    lnt_json_put_members(stream, page);
    lnt_json_close(stream);
}

void lnt_write_page(const LntReport *report, LntOutput *out)
{
    static const char *const kinds[] = {
        [LNT_REPORT_RUN] = "report",      [LNT_REPORT_REPLAY] = "replay",
        [LNT_REPORT_COMPARE] = "compare", [LNT_REPORT_HISTORY] = "history",
        [LNT_REPORT_TREND] = "trend",
    };
    static const char *const styles[] = {lnt_asset_layout_css, lnt_asset_charts_css, NULL};
    static const char *const scripts[] = {
        lnt_asset_dom_js,     lnt_asset_data_js,     lnt_asset_drawing_js,
        lnt_asset_spark_js,   lnt_asset_layers_js,   lnt_asset_chart_js,
        lnt_asset_list_js,    lnt_asset_rows_js,     lnt_asset_totals_js,
        lnt_asset_address_js, lnt_asset_commands_js, lnt_asset_incidents_js,
        lnt_asset_pages_js,   lnt_asset_main_js,     NULL,
    };
    g_autofree char *title = report->kind == LNT_REPORT_HISTORY ? history_title(report)
                             : report->kind == LNT_REPORT_TREND
                                 ? g_strdup("Totals over time")
                                 : lnt_phrase_report_headline(report);
    g_autoptr(json_object) page = json_object_new_object();
    LntPageBudget budget = lnt_page_budget(report);
    lnt_json_set_text(page, "kind", kinds[report->kind]);
    lnt_json_set(page, "title", lnt_page_text(title));
    describe_page(page, report, budget);
    describe_commands(page, report, &out->origin);

    g_autofree char *tab = g_strdup_printf("%s · lnt-analyze %s", title, kinds[report->kind]);
    g_autofree char *text = plain_start(report);
    LntPage frame = {tab, styles, scripts};
    lnt_page_begin(out->text, &frame);
    g_string_append_printf(out->text, "<pre class=\"without-script\">%s</pre>\n", text);
    LntJsonStream stream = lnt_page_begin_data(out, "data");
    write_data(report, page, budget, &stream);
    lnt_page_end_data(&stream);
    lnt_page_end(out->text, &frame);
}

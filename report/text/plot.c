/* A series drawn with characters: a whole plot, or a sparkline. */
#include "report/text/text.h"

#include <math.h>
#include <string.h>

#include "report/phrase.h"

/* A drawing spans at least this part of its values' size, so that noise does not look large. */
#define LEAST_RANGE 0.02

enum { HEIGHT = 11, MARK_ROW = HEIGHT };
enum { USUAL_COLUMNS = 80, MOST_COLUMNS = 120, FEWEST_CELLS = 16, WIDEST_RUN = 4 };
/* An indent, which makes it a code block, and room for "-1.234 ms" before the axis. */
enum { INDENT = 4, LABEL_WIDTH = 10 };

/* Later ones cover earlier ones. */
typedef enum { BLANK, NOISE, LEVEL, SAMPLE, MEDIAN, WORSE, BETTER, DOUBT, FAILURE, SYMBOLS } Symbol;

typedef struct {
    const char *text;
    LntStyle style;
    const char *meaning;
} Glyph;

static const Glyph GLYPHS[SYMBOLS] = {
    [BLANK] = {" ", LNT_STYLE_PLAIN, NULL},       [NOISE] = {"░", LNT_STYLE_FAINT, "noise"},
    [LEVEL] = {"─", LNT_STYLE_FAINT, "level"},    [SAMPLE] = {"·", LNT_STYLE_PLAIN, "sample"},
    [MEDIAN] = {"●", LNT_STYLE_STRONG, "median"}, [WORSE] = {"!", LNT_STYLE_BAD, "regressed"},
    [BETTER] = {"+", LNT_STYLE_GOOD, "improved"}, [DOUBT] = {"~", LNT_STYLE_DOUBT, "environment"},
    [FAILURE] = {"x", LNT_STYLE_BAD, "failed"},
};

typedef struct {
    const LntSeriesView *view;
    guint width; /* in cells */
    double low, high;
    Symbol cells[MARK_ROW + 1][MOST_COLUMNS];
} Plot;

/* Whether a cell has several runs. Its dots are then their medians, not their samples. */
static bool is_crowded(const Plot *plot)
{
    return plot->view->n_points > plot->width;
}

static guint cell_of(const Plot *plot, guint run)
{
    return (guint)((guint64)run * plot->width / plot->view->n_points);
}

/* The first run of a cell; or, where a run is several cells wide, the run that it is part of. */
static guint run_of(const Plot *plot, guint cell)
{
    guint64 runs = plot->view->n_points;
    return (guint)((cell * runs + (is_crowded(plot) ? plot->width - 1 : 0)) / plot->width);
}

/* Row 0 is the top one. The result may be off the plot. */
static double row_of(const Plot *plot, double value)
{
    return round((plot->high / 2 - value / 2) / (plot->high / 2 - plot->low / 2) * (HEIGHT - 1));
}

static void put(Plot *plot, double value, guint cell, Symbol symbol)
{
    double row = row_of(plot, value);
    if (row >= 0 && row < HEIGHT)
        plot->cells[(int)row][cell] = MAX(plot->cells[(int)row][cell], symbol);
}

/* From the medians and the band, so that one wild sample does not flatten the rest. */
static bool set_range(Plot *plot)
{
    const LntSeriesView *view = plot->view;
    double low = INFINITY, high = -INFINITY;
    for (guint i = 0; i < view->n_points; i++) {
        const LntRunPoint *point = &view->points[i];
        double reach = fabs(point->level) * view->band;
        low = fmin(low, fmin(point->value, point->level - reach));
        high = fmax(high, fmax(point->value, point->level + reach));
    }
    double size = fmax(fabs(low), fabs(high));
    double pad = fmax(0, ((size > 0 ? size * LEAST_RANGE : 1) - (high - low)) / 2);
    plot->low = low >= 0 ? fmax(0, low - pad) : low - pad;
    plot->high = high + pad;
    return low <= high;
}

static double value_of(const Plot *plot, int row)
{
    double share = (double)row / (HEIGHT - 1);
    return plot->high * (1 - share) + plot->low * share;
}

static void draw_cell(Plot *plot, guint cell)
{
    const LntSeriesView *view = plot->view;
    guint first = run_of(plot, cell), end = MAX(first + 1, run_of(plot, cell + 1));
    double level = NAN;
    for (guint run = first; run < end && isnan(level); run++)
        level = view->points[run].level;
    for (int row = 0; row < HEIGHT; row++) {
        if (fabs(value_of(plot, row) - level) < fabs(level) * view->band)
            plot->cells[row][cell] = NOISE;
    }
    put(plot, level, cell, LEVEL);
    if (cell_of(plot, first) != cell)
        return;
    for (const LntRunPoint *point = view->points + first; point < view->points + end; point++) {
        if (is_crowded(plot))
            put(plot, point->value, cell, SAMPLE);
        for (guint i = 0; !is_crowded(plot) && point->samples && i < point->count; i++)
            put(plot, point->samples[i], cell, SAMPLE);
        if (point->outcome && point->outcome->status == LNT_STATUS_FAIL)
            plot->cells[MARK_ROW][cell] = FAILURE;
    }
    put(plot, lnt_series_view_median(view, first, end), cell, MEDIAN);
}

static void draw_marks(Plot *plot)
{
    static const Symbol marks[LNT_VERDICTS] = {[LNT_VERDICT_REGRESSED] = WORSE,
                                               [LNT_VERDICT_IMPROVED] = BETTER,
                                               [LNT_VERDICT_ENVIRONMENT] = DOUBT};
    const LntSeriesView *view = plot->view;
    LNT_FOR_EACH_POINTER (const LntEntry, entry, view->findings) {
        const LntFinding *finding = &entry->finding;
        guint run = finding->since - view->first;
        if (run >= view->n_points || !marks[finding->verdict])
            continue;
        Symbol *cell = &plot->cells[MARK_ROW][cell_of(plot, run)];
        *cell = *cell == WORSE ? WORSE : marks[finding->verdict];
    }
}

static void write_margin(LntOutput *out, const char *label, const char *axis)
{
    guint width = MIN(lnt_terminal_width(label), LABEL_WIDTH);
    g_string_append_printf(out->text, "%*s", (int)(INDENT + LABEL_WIDTH - width), "");
    lnt_output_put(out, LNT_STYLE_FAINT, label);
    lnt_output_put(out, LNT_STYLE_FAINT, axis);
}

static void write_rows(const Plot *plot, LntOutput *out)
{
    const char *unit = plot->view->traits.unit;
    unit = unit && lnt_terminal_width(unit) <= strlen("B/s") ? unit : NULL;
    for (int row = 0; row <= MARK_ROW; row++) {
        bool labelled = row < HEIGHT && row % (HEIGHT / 2) == 0;
        g_autofree char *label = lnt_phrase_value(labelled ? value_of(plot, row) : NAN, unit);
        write_margin(out, label, row == MARK_ROW ? " └" : labelled ? " ┤" : " │");
        guint end = plot->width;
        while (row < MARK_ROW && end > 0 && plot->cells[row][end - 1] == BLANK)
            end--;
        for (guint cell = 0; cell < end; cell++) {
            Symbol symbol = plot->cells[row][cell];
            const Glyph *glyph = &GLYPHS[row == MARK_ROW && symbol == BLANK ? LEVEL : symbol];
            lnt_output_put(out, glyph->style, glyph->text);
        }
        g_string_append_c(out->text, '\n');
    }
}

/* A letter where the binary changes, the same one each time that binary comes back. */
static void write_binaries(const Plot *plot, LntOutput *out)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    g_autoptr(GString) line = g_string_new(NULL);
    guint previous = 0;
    for (guint cell = 0; cell < plot->width; cell++) {
        guint binary = plot->view->points[run_of(plot, cell)].binary;
        if (binary && binary != previous)
            g_string_append_c(line, letters[(binary - 1) % strlen(letters)]);
        else
            g_string_append_c(line, binary ? '.' : ' ');
        previous = binary;
    }
    if (!*g_strchomp(line->str) || is_crowded(plot))
        return;
    write_margin(out, "binary", "  ");
    lnt_output_line(out, LNT_STYLE_PLAIN, "%s", line->str);
}

/* As many revisions as fit, each starting under its run. */
static void write_revisions(const Plot *plot, LntOutput *out)
{
    enum { GAP = 5 };
    write_margin(out, "revision", "  ");
    for (guint run = 0, used = 0; run < plot->view->n_points; run++) {
        guint cell = cell_of(plot, run);
        if (run > 0 && cell < used + GAP)
            continue;
        g_autofree char *revision = lnt_phrase_run(plot->view->history, plot->view->first + run);
        guint end = cell + lnt_terminal_width(revision);
        if (run > 0 && end > plot->width)
            break;
        g_string_append_printf(out->text, "%*s", (int)(cell - used), "");
        lnt_output_put(out, LNT_STYLE_FAINT, revision);
        used = end;
    }
    g_string_append_c(out->text, '\n');
}

static void write_key(const Plot *plot, LntOutput *out)
{
    bool used[SYMBOLS] = {false};
    for (int row = 0; row <= MARK_ROW; row++) {
        for (guint cell = 0; cell < plot->width; cell++)
            used[plot->cells[row][cell]] = true;
    }
    write_margin(out, "", "");
    for (Symbol symbol = BLANK + 1; symbol < SYMBOLS; symbol++) {
        if (!used[symbol])
            continue;
        g_string_append(out->text, "  ");
        lnt_output_put(out, GLYPHS[symbol].style, GLYPHS[symbol].text);
        g_string_append_c(out->text, ' ');
        lnt_output_put(out, LNT_STYLE_FAINT,
                       symbol == SAMPLE && is_crowded(plot) ? "run" : GLYPHS[symbol].meaning);
    }
    g_string_append_c(out->text, '\n');
}

void lnt_plot(const LntSeriesView *view, LntOutput *out)
{
    enum { MARGIN = INDENT + LABEL_WIDTH + 2 };
    bool terminal = out->columns && out->format == LNT_FORMAT_TEXT;
    guint columns = terminal ? out->columns : USUAL_COLUMNS;
    guint room = CLAMP(columns, MARGIN + FEWEST_CELLS, MOST_COLUMNS) - MARGIN;
    guint runs = view->n_points;
    if (runs < 2)
        return;
    Plot plot = {.view = view, .width = runs > room ? room : runs * MIN(room / runs, WIDEST_RUN)};
    if (!set_range(&plot))
        return;
    for (guint cell = 0; cell < plot.width; cell++)
        draw_cell(&plot, cell);
    draw_marks(&plot);

    LntOutput plain = {.text = out->text, .colour = out->colour && out->format == LNT_FORMAT_TEXT};
    g_string_append_c(out->text, '\n');
    write_rows(&plot, &plain);
    write_binaries(&plot, &plain);
    write_revisions(&plot, &plain);
    write_key(&plot, &plain);
}

char *lnt_spark_text(const LntSection *section, const LntEntry *entry)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { TOP = G_N_ELEMENTS(blocks) - 1 };
    const LntTotalView *total = lnt_section_total_of(section, entry);
    g_autoptr(LntSeriesView) own =
        entry->metric && entry->finding.test != LNT_NO_ID
            ? lnt_series_view_new(section, entry->finding.series, LNT_SPARK_RUNS)
            : NULL;
    const LntSeriesView *view = own ? own : total ? total->main : NULL;
    guint end = view ? view->n_points : 0, first = end - MIN(end, LNT_SPARK_RUNS);
    double low = INFINITY, high = -INFINITY;
    for (guint i = first; i < end; i++) {
        low = fmin(low, view->points[i].value);
        high = fmax(high, view->points[i].value);
    }
    high = fmax(high, low + LEAST_RANGE * fabs(low));
    GString *text = g_string_new(NULL);
    for (guint i = first; i < end && low <= high; i++) {
        double value = view->points[i].value;
        double height = (value / 2 - low / 2) / (high / 2 - low / 2);
        g_string_append(text, isnan(value) ? " " : blocks[height > 0 ? lround(height * TOP) : 0]);
    }
    return g_string_free(text, FALSE);
}

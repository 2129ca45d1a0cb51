#include "ingest/csv/labels.h"

#include <math.h>
#include <string.h>

#include "ingest/csv/headings.h"
#include "ingest/parse.h"

/* Two values that differ by more than this factor have jumped. Noise seldom does that. */
static const double JUMP = 1.25;

/* Large numbers that are closer than this factor are two measurements of one thing. */
static const double NEAR = 1.1, LARGE = 100;

/* How likely a column is to name the test, by its heading, its cells and its place. Where several
 * differ between two rows, the likeliest is blamed, so that "engine_version" is not for "engine".
 */
typedef enum {
    NAMED, /* its heading is that of a parameter or a setting */
    TEXT,
    NUMBER,
    DOUBTFUL, /* it counts only if the values differ too */
} Likelihood;

/* The pairs of rows for which a column was blamed. */
typedef struct {
    gsize count, jumps;
    gsize line;        /* of the first */
    const char *a, *b; /* its cells */
} Differences;

typedef struct {
    int column;
    char *heading, *name; /* as it is written, and as --columns takes it */
    LntColumnKind kind;
    Likelihood likelihood;
    Differences within_runs, between_runs;
    bool has_returned; /* in some series, to the cell that it began with */
} Label;

typedef struct {
    const char **cells; /* one for each Label; equal cells are equal pointers */
    double value;
} Row;

/* A run in which a series has had no other cells than its first. */
typedef struct {
    gconstpointer run;
    double value;
} Stay;

typedef struct Series {
    const char *name;
    struct Series *next; /* that of the row after its last one, which is likely to follow again */
    Row first, last;
    /* Stay, as long as all its rows have the same cells. Most series never need a Visit. */
    GArray *stays;
} Series;

/* A series in one run. */
typedef struct {
    const Series *series;
    gconstpointer run;
    Row first, last;
} Visit;

struct LntLabels {
    GArray *labels; /* Label, the likeliest first */
    bool has_revisions;
    GHashTable *series; /* its name -> Series */
    GHashTable *visits; /* a set of Visit */
    GStringChunk *text;
    GPtrArray *rows; /* owns the `cells` of each Row */
    GString *name;
    Series *current;  /* of the latest row */
    const char *unit; /* of the latest row; interned */
    gsize n_steps;    /* from one run of a series to another */
};

static guint hash_visit(gconstpointer key)
{
    const Visit *visit = key;
    return g_direct_hash(visit->series) * 1000003 + g_direct_hash(visit->run);
}

static gboolean same_visit(gconstpointer a, gconstpointer b)
{
    const Visit *left = a, *right = b;
    return left->series == right->series && left->run == right->run;
}

static void free_series(gpointer data)
{
    Series *series = data;
    g_clear_pointer(&series->stays, g_array_unref);
    g_free(series);
}

static void clear_label(gpointer data)
{
    g_free(((Label *)data)->heading);
    g_free(((Label *)data)->name);
}

static int compare_likelihoods(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Label *)a)->likelihood, ((const Label *)b)->likelihood);
}

LntLabels *lnt_labels_new(const LntCsvTable *table, const GPtrArray *rows, const GArray *columns,
                          int first_value, bool has_revisions)
{
    /* Each costs time on every row, and names are made of the first few. */
    const guint most = 64;
    g_autoptr(GArray) watched = lnt_array_new_full(Label, clear_label);
    LNT_FOR_EACH (const int, column, columns) {
        const char *heading = table->written[*column], *cell = lnt_preview_first(rows, *column);
        LntColumnKind kind = lnt_column_kind(heading, cell);
        bool is_named = kind == LNT_COLUMN_PARAMETER || kind == LNT_COLUMN_SETTING;
        if ((!is_named && kind != LNT_COLUMN_UNKNOWN) || watched->len == most)
            continue;
        Likelihood likelihood = is_named ? NAMED : lnt_cell_is_value(cell) ? NUMBER : TEXT;
        /* Numbers after the measurements may be further ones, and text that is often missing may
         * be a remark. A project's version may be raised before the commit that does so. */
        if ((!is_named && *column > first_value &&
             (likelihood == NUMBER || lnt_preview_has_gaps(rows, *column))) ||
            (has_revisions && lnt_word_find(heading, "version")))
            likelihood = DOUBTFUL;
        Label label = {*column, g_strdup(heading), lnt_choice_name(table->written, *column), kind,
                       .likelihood = likelihood};
        g_array_append_val(watched, label);
    }
    if (watched->len == 0)
        return NULL;
    g_array_sort(watched, compare_likelihoods);
    LntLabels *labels = g_new(LntLabels, 1);
    *labels =
        (LntLabels){.labels = g_steal_pointer(&watched),
                    .has_revisions = has_revisions,
                    .series = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_series),
                    .visits = g_hash_table_new_full(hash_visit, same_visit, g_free, NULL),
                    .text = g_string_chunk_new(4096),
                    .rows = g_ptr_array_new_with_free_func(g_free),
                    .name = g_string_new(NULL)};
    return labels;
}

void lnt_labels_free(LntLabels *labels)
{
    if (!labels)
        return;
    g_array_unref(labels->labels);
    g_hash_table_unref(labels->series);
    g_hash_table_unref(labels->visits);
    g_string_chunk_free(labels->text);
    g_ptr_array_unref(labels->rows);
    g_string_free(labels->name, TRUE);
    g_free(labels);
}

static bool is_apart(double a, double b, double factor)
{
    return MAX(fabs(a), fabs(b)) > factor * MIN(fabs(a), fabs(b));
}

/* Whether a number is small, or is a multiple of 100 or 64 as most sizes that people choose are. */
static bool is_tidy(double number)
{
    return fabs(number) < 1000 || fmod(number, 100) == 0 || fmod(number, 64) == 0;
}

/* Whether two cells name different things. Numbers with many digits, or large ones that are close,
 * have been measured and not chosen. */
static bool differ(const Label *label, const char *a, const char *b)
{
    double x = NAN, y = NAN;
    LntNumberStyle style = {0};
    if (a == b || label->kind == LNT_COLUMN_SETTING || !lnt_number_style_read(&style, a, 1, &x) ||
        !lnt_number_style_read(&style, b, 1, &y))
        return a != b;
    if (label->likelihood != NAMED &&
        (isnan(x) || isnan(y) || !lnt_number_is_round(a) || !lnt_number_is_round(b)))
        return false;
    if (label->likelihood == DOUBTFUL && !(is_tidy(x) && is_tidy(y)))
        return false;
    return x != y && (!(fabs(x) >= LARGE) || isnan(y) || is_apart(x, y, NEAR));
}

/* The Label that is blamed for a difference between two rows, or NULL. */
static Label *compare_rows(const LntLabels *labels, Row before, Row row, bool is_one_run,
                           gsize line)
{
    for (guint i = 0; before.cells != row.cells && i < labels->labels->len; i++) {
        Label *label = &g_array_index(labels->labels, Label, i);
        if (!differ(label, before.cells[i], row.cells[i]))
            continue;
        Differences *found = is_one_run ? &label->within_runs : &label->between_runs;
        if (found->count == 0)
            *found = (Differences){.line = line, .a = before.cells[i], .b = row.cells[i]};
        found->count++;
        found->jumps += is_apart(before.value, row.value, JUMP);
        return label;
    }
    return NULL;
}

/* The current row's cells. Most rows can share those of `likely`, which may be NULL. */
static const char **keep_cells(LntLabels *labels, const LntCsvTable *table, const char **likely)
{
    guint count = labels->labels->len, same = 0;
    const Label *label = (const Label *)labels->labels->data;
    while (likely && same < count && strcmp(likely[same], table->cells[label[same].column]) == 0)
        same++;
    if (likely && same == count)
        return likely;
    const char **cells = g_new(const char *, count);
    for (guint i = 0; i < count; i++)
        cells[i] = g_string_chunk_insert_const(labels->text, table->cells[label[i].column]);
    g_ptr_array_add(labels->rows, cells);
    return cells;
}

static bool is_called(const Series *series, const char *const *parts)
{
    if (!series)
        return false;
    for (const char *name = series->name; *parts; parts++) {
        size_t length = strlen(*parts);
        if (strncmp(name, *parts, length) != 0 || name[length] != '\n')
            return false;
        name += length + 1;
    }
    return true;
}

static Series *find_series(LntLabels *labels, const char *const *parts)
{
    Series *before = labels->current;
    if (is_called(before, parts))
        return before;
    if (before && is_called(before->next, parts))
        return before->next;
    GString *name = g_string_truncate(labels->name, 0);
    for (; *parts; parts++)
        g_string_append_c(g_string_append(name, *parts), '\n');
    Series *series = g_hash_table_lookup(labels->series, name->str);
    if (!series) {
        series = g_new(Series, 1);
        *series =
            (Series){g_string_chunk_insert(labels->text, name->str), .stays = lnt_array_new(Stay)};
        g_hash_table_insert(labels->series, (char *)series->name, series);
    }
    if (before)
        before->next = series;
    return series;
}

static void add_visit(LntLabels *labels, const Series *series, gconstpointer run, Row row)
{
    g_hash_table_add(labels->visits, g_memdup2(&(Visit){series, run, row, row}, sizeof(Visit)));
}

/* Returns false, and turns the stays into visits, if the row is the first with other cells. */
static bool stay(LntLabels *labels, Series *series, gconstpointer run, Row row)
{
    GArray *stays = series->stays;
    if (stays->len == 0)
        series->first = row;
    if (row.cells != series->first.cells) {
        LNT_FOR_EACH (const Stay, each, stays)
            add_visit(labels, series, each->run, (Row){series->first.cells, each->value});
        g_clear_pointer(&series->stays, g_array_unref);
        return false;
    }
    if (stays->len == 0 || g_array_index(stays, Stay, stays->len - 1).run != run) {
        labels->n_steps += stays->len > 0;
        g_array_append_vals(stays, &(Stay){run, row.value}, 1);
    }
    return true;
}

static void step_to_run(LntLabels *labels, const Series *series, Row row, gsize line)
{
    labels->n_steps++;
    Label *label = compare_rows(labels, series->last, row, false, line);
    if (label) {
        ptrdiff_t i = label - (Label *)labels->labels->data;
        label->has_returned |= row.cells[i] == series->first.cells[i];
    }
}

static void visit(LntLabels *labels, const Series *series, gconstpointer run, Row row, gsize line)
{
    Visit *earlier = g_hash_table_lookup(labels->visits, &(Visit){.series = series, .run = run});
    if (!earlier) {
        add_visit(labels, series, run, row);
        step_to_run(labels, series, row, line);
        return;
    }
    /* In nested loops over parameters, the last row shows the inner and the first the outer. */
    compare_rows(labels, earlier->last, row, true, line);
    if (earlier->first.cells != earlier->last.cells)
        compare_rows(labels, earlier->first, row, true, line);
    earlier->last = row;
}

void lnt_labels_add(LntLabels *labels, const LntCsvTable *table, const char *const *series_name,
                    gconstpointer run, double value, const char *unit)
{
    Series *series = labels->current = find_series(labels, series_name);
    if (g_strcmp0(unit, labels->unit) != 0)
        labels->unit = g_intern_string(unit);
    LntUnit scale = lnt_unit_of(labels->unit);
    Row row = {keep_cells(labels, table, series->last.cells),
               value * scale.multiplier / scale.divisor};
    if (!series->stays || !stay(labels, series, run, row))
        visit(labels, series, run, row, table->line);
    series->last = row;
}

/* A column that changes now and then, as a compiler's version does, is part of one history. One
 * that changes all the time, and takes the value with it, is not. Where each row has a time of its
 * own and no revision, that is all that shows of a sweep over a parameter. */
static bool alternates(const LntLabels *labels, const Label *label)
{
    const Differences *found = &label->between_runs;
    bool is_frequent = found->count >= 2 && 4 * found->count >= labels->n_steps;
    bool moves_value = 4 * found->jumps >= 3 * found->count;
    if (!is_frequent || label->likelihood == DOUBTFUL)
        return false;
    return label->has_returned
               ? moves_value || label->kind == LNT_COLUMN_SETTING
               : moves_value && !labels->has_revisions && label->likelihood == NAMED;
}

static bool splits_runs(const Label *label)
{
    const Differences *found = &label->within_runs;
    return found->count > 0 && (label->likelihood != DOUBTFUL || 2 * found->jumps >= found->count);
}

GArray *lnt_labels_found(const LntLabels *labels, const LntInput *input)
{
    GArray *columns = lnt_array_new(int);
    LNT_FOR_EACH (const Label, label, labels->labels) {
        if (splits_runs(label) || alternates(labels, label))
            g_array_append_val(columns, label->column);
    }
    LNT_FOR_EACH (const Label, label, labels->labels) {
        if (columns->len == 0 && label->within_runs.count > 0)
            lnt_input_note(input,
                           "rows that differ only in '%s' have like values, and are read as "
                           "samples of one test",
                           label->heading);
    }
    g_array_sort(columns, lnt_compare_ints);
    return columns;
}

void lnt_labels_refuse(const LntLabels *labels, LntInput *input, const GArray *found,
                       const char *option)
{
    LNT_FOR_EACH (const Label, label, labels->labels) {
        if (label->column != g_array_index(found, int, 0))
            continue;
        bool is_within = splits_runs(label);
        const Differences *example = is_within ? &label->within_runs : &label->between_runs;
        lnt_input_fail(input,
                       "line %zu: column '%s' has both '%.100s' and '%.100s' %s, so it seems to "
                       "tell tests apart" LNT_HINT "keep them apart with %s" LNT_HINT
                       "if such rows are only repeats, give 'ignore=%s' in that option instead",
                       example->line, label->heading, example->a, example->b,
                       is_within ? "for one run" : "by turns", option, label->name);
    }
}

/* Where both files can be read, lines are paired by their text. Otherwise they are paired by their
 * counts: an edit shifts whole runs of lines by the same amount, so a shift is believed if many
 * samples agree with it. */
#include "profile/source_lines.h"

#include <math.h>

#include "profile/align.h"
#include "profile/source_text.h"

/* A function of more rows than this is shown only around the lines that matter. */
enum { SHORT_ROWS = 30, CONTEXT_ROWS = 2 };

/* Lines that share less than this part of their text are better left unpaired. */
#define LEAST_SIMILARITY 0.3F

/* The shift of the definition's first line starts with as much support as this share of the
 * samples would give it. A shift with less than half of that is not believed. */
#define PRIOR_SUPPORT 0.1

/* One line of one side. */
typedef struct {
    LntSourceLine line;
    LntParts parts;
} Line;

typedef struct {
    const LntSourcePair *const *functions;
    LntSourceLines *result;
    GHashTable *sampled[LNT_SIDES]; /* number -> Line */
    GArray *lines[LNT_SIDES];       /* Line, by rising number */
    LntParts total;
    GHashTable *support; /* shift -> double */
} Builder;

static void count_stack(const LntWalk *walk, gpointer data)
{
    Builder *builder = data;
    const LntStackLevel *level = walk->levels, *end = level + walk->depth;
    while (level < end && level->function != builder->functions[walk->side])
        level++;
    if (level == end)
        return;
    lnt_walk_count(walk, &builder->total);
    guint number = level->frame->line;
    if (number == 0 || level->frame->file != builder->result->definitions[walk->side]->file) {
        lnt_walk_count(walk, &builder->result->elsewhere);
        return;
    }
    Line *line = g_hash_table_lookup(builder->sampled[walk->side], GUINT_TO_POINTER(number));
    if (!line) {
        line = g_memdup2(&(Line){.line = {number, .hot = level->frame}}, sizeof *line);
        g_hash_table_insert(builder->sampled[walk->side], GUINT_TO_POINTER(number), line);
    }
    lnt_walk_count(walk, &line->parts);
}

static gint by_number(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Line *)a)->line.number, ((const Line *)b)->line.number);
}

/* Adds the lines of the definition that have no samples, and the text of all. */
static void add_text(Builder *builder, int side, guint first_sampled, guint last_sampled)
{
    const LntDefinition *definition = builder->result->definitions[side];
    char **problem = &builder->result->problems[side];
    g_autoptr(GPtrArray) text = lnt_source_text_read(definition, problem);
    if (!text)
        return;
    if (MAX(last_sampled, definition->line) >= text->len) {
        *problem =
            g_strdup_printf("'%s' is shorter than the file that was built", definition->file);
        return;
    }
    guint first = definition->line ? definition->line : first_sampled;
    guint last = MAX(last_sampled, definition->line ? lnt_source_text_end(text, first) : 0);
    for (guint number = first; number <= last; number++) {
        if (!g_hash_table_contains(builder->sampled[side], GUINT_TO_POINTER(number)))
            g_array_append_vals(builder->lines[side], &(Line){.line.number = number}, 1);
    }
    LNT_FOR_EACH (Line, line, builder->lines[side])
        line->line.text = text->pdata[line->line.number];
    builder->result->texts[side] = g_steal_pointer(&text);
}

static void list_lines(Builder *builder, int side)
{
    guint first = G_MAXUINT, last = 0;
    GHashTableIter sampled;
    g_hash_table_iter_init(&sampled, builder->sampled[side]);
    for (const Line *line; g_hash_table_iter_next(&sampled, NULL, (gpointer *)&line);) {
        g_array_append_vals(builder->lines[side], line, 1);
        first = MIN(first, line->line.number);
        last = MAX(last, line->line.number);
    }
    if (builder->result->definitions[side]->file)
        add_text(builder, side, first, last);
    g_array_sort(builder->lines[side], by_number);
}

static const Line *line_at(const Builder *builder, int side, guint index)
{
    return &g_array_index(builder->lines[side], Line, index);
}

/* From the part of the two lines that is the same at their starts and their ends. Equal lines of
 * a character or two, such as braces, count for less than equal statements. */
static float gain_by_text(guint old, guint new, gconstpointer builder)
{
    const char *a = line_at(builder, LNT_OLD, old)->line.text;
    const char *b = line_at(builder, LNT_NEW, new)->line.text;
    a += lnt_source_text_indent(a);
    b += lnt_source_text_indent(b);
    size_t n_a = strlen(a), n_b = strlen(b), start = 0, end = 0;
    if (g_str_equal(a, b))
        return n_a > 2 ? 1 : LEAST_SIMILARITY;
    while (a[start] == b[start])
        start++;
    while (start + end < MIN(n_a, n_b) && a[n_a - end - 1] == b[n_b - end - 1])
        end++;
    return (float)(2 * (start + end)) / (float)(n_a + n_b) - LEAST_SIMILARITY;
}

/* The share of the samples that two lines have in common, less the more their counts differ. */
static double agreement(const Builder *builder, const Line *old, const Line *new)
{
    double a = old->parts.part[LNT_OLD].count, b = new->parts.part[LNT_NEW].count;
    double whole = fmin(builder->total.part[LNT_OLD].count, builder->total.part[LNT_NEW].count);
    return fmin(a, b) > 0 ? fmin(a, b) / fmax(a, b) * fmin(a, b) / whole : 0;
}

static void add_support(Builder *builder, guint shift, double amount)
{
    if (!g_hash_table_contains(builder->support, GUINT_TO_POINTER(shift)))
        g_hash_table_insert(builder->support, GUINT_TO_POINTER(shift), g_new0(double, 1));
    *(double *)g_hash_table_lookup(builder->support, GUINT_TO_POINTER(shift)) += amount;
}

static void weigh_shifts(Builder *builder)
{
    const LntDefinition *const *definitions = builder->result->definitions;
    add_support(builder, definitions[LNT_NEW]->line - definitions[LNT_OLD]->line, PRIOR_SUPPORT);
    LNT_FOR_EACH (const Line, old, builder->lines[LNT_OLD]) {
        for (guint i = 0; old->line.hot && i < builder->lines[LNT_NEW]->len; i++) {
            const Line *new = line_at(builder, LNT_NEW, i);
            if (new->line.hot)
                add_support(builder, new->line.number - old->line.number,
                            agreement(builder, old, new));
        }
    }
}

static float gain_by_counts(guint old_index, guint new_index, gconstpointer data)
{
    const Builder *builder = data;
    const Line *old = line_at(builder, LNT_OLD, old_index);
    const Line *new = line_at(builder, LNT_NEW, new_index);
    const double *support = g_hash_table_lookup(
        builder->support, GUINT_TO_POINTER(new->line.number - old->line.number));
    if (!support || *support < PRIOR_SUPPORT / 2)
        return -1;
    return (float)(*support * (agreement(builder, old, new) + PRIOR_SUPPORT / 10));
}

/* Makes `parts` parts of the function. A line that a side lacks has no samples there. */
static void set_wholes(const Builder *builder, LntParts *parts)
{
    for (int side = 0; side < LNT_SIDES; side++) {
        parts->whole[side] = builder->total.part[side];
        parts->present[side] = true;
    }
}

static void add_rows(Builder *builder)
{
    LntSourceLines *lines = builder->result;
    bool by_text = lines->texts[LNT_OLD] && lines->texts[LNT_NEW];
    if (!by_text)
        weigh_shifts(builder);
    g_autoptr(GArray) aligned =
        lnt_align(builder->lines[LNT_OLD]->len, builder->lines[LNT_NEW]->len,
                  by_text ? gain_by_text : gain_by_counts, builder);
    LNT_FOR_EACH (const LntAligned, pair, aligned) {
        LntLineRow row = {0};
        set_wholes(builder, &row.parts);
        for (int side = 0; side < LNT_SIDES; side++) {
            if (pair->index[side] == LNT_UNPAIRED)
                continue;
            const Line *line = line_at(builder, side, pair->index[side]);
            row.sides[side] = line->line;
            row.parts.part[side] = line->parts.part[side];
        }
        g_array_append_val(lines->rows, row);
    }
    set_wholes(builder, &lines->elsewhere);
}

LntSourceLines *lnt_source_lines_new(const LntSamples *samples,
                                     const LntSourcePair *const functions[LNT_SIDES])
{
    const LntDefinition *old = &functions[LNT_OLD]->sides[LNT_OLD];
    const LntDefinition *new = &functions[LNT_NEW]->sides[LNT_NEW];
    if (!old->file && !new->file)
        return NULL;
    LntSourceLines *lines = g_new(LntSourceLines, 1);
    *lines = (LntSourceLines){
        {old, new}, .rows = lnt_array_new(LntLineRow), .loops = lnt_array_new(LntLoop)};
    g_autoptr(GHashTable) support = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Builder builder = {functions, lines, .support = support};
    for (int side = 0; side < LNT_SIDES; side++) {
        builder.sampled[side] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        builder.lines[side] = lnt_array_new(Line);
    }
    lnt_samples_walk(samples, count_stack, &builder);
    for (int side = 0; side < LNT_SIDES; side++)
        list_lines(&builder, side);
    add_rows(&builder);
    for (int side = 0; side < LNT_SIDES; side++) {
        g_hash_table_unref(builder.sampled[side]);
        g_array_unref(builder.lines[side]);
    }
    return lines;
}

void lnt_source_lines_free(LntSourceLines *lines)
{
    if (!lines)
        return;
    for (int side = 0; side < LNT_SIDES; side++) {
        g_clear_pointer(&lines->texts[side], g_ptr_array_unref);
        g_free(lines->problems[side]);
    }
    g_array_unref(lines->rows);
    g_array_unref(lines->loops);
    g_free(lines);
}

const char *lnt_line_text(const LntLineRow *row)
{
    return row->sides[LNT_NEW].text ? row->sides[LNT_NEW].text : row->sides[LNT_OLD].text;
}

bool lnt_line_is_edited(const LntSourceLines *lines, const LntLineRow *row)
{
    const char *before = row->sides[LNT_OLD].text, *after = row->sides[LNT_NEW].text;
    return lines->texts[LNT_OLD] && lines->texts[LNT_NEW] &&
           !(before && after &&
             g_str_equal(before + lnt_source_text_indent(before),
                         after + lnt_source_text_indent(after)));
}

const LntLineRow *lnt_source_lines_most_changed(const LntSourceLines *lines, LntScale scale)
{
    const LntLineRow *found = NULL;
    double most = fmax(0, lnt_change_weight(lnt_delta(&lines->elsewhere, scale)));
    LNT_FOR_EACH (const LntLineRow, row, lines->rows) {
        double size = lnt_change_weight(lnt_delta(&row->parts, scale));
        if (size > most) {
            most = size;
            found = row;
        }
    }
    return found;
}

static bool matters(const LntSourceLines *lines, const LntLineRow *row)
{
    return lnt_parts_are_large(&row->parts) || lnt_line_is_edited(lines, row);
}

GPtrArray *lnt_source_lines_listed(const LntSourceLines *lines, bool all)
{
    guint count = lines->rows->len;
    g_autofree bool *shown = g_new0(bool, count + CONTEXT_ROWS + 1);
    for (guint row = 0; row < count; row++) {
        if (!all && count > SHORT_ROWS && !matters(lines, lnt_source_lines_row(lines, row)))
            continue;
        for (guint near = row - MIN(row, CONTEXT_ROWS); near <= row + CONTEXT_ROWS; near++)
            shown[near] = true;
    }
    LNT_FOR_EACH (const LntLoop, loop, lines->loops)
        shown[loop->first] |= lnt_parts_are_large(&loop->parts);
    GPtrArray *listed = g_ptr_array_new();
    for (guint row = 0; row < count; row++) {
        if (shown[row] || row == 0 || shown[row - 1])
            g_ptr_array_add(listed, shown[row] ? (gpointer)lnt_source_lines_row(lines, row) : NULL);
    }
    return listed;
}

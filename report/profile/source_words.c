#include "report/profile/source_words.h"

#include "report/phrase.h"

/* Generated code can have lines of any length. */
enum { LONGEST_LINE_BYTES = 200 };

char *lnt_diff_function_name(const LntSourcePair *function)
{
    if (!lnt_source_pair_last(function)->file && function->symbols)
        return lnt_diff_name(function->symbols);
    return lnt_diff_short_names(function->sides[LNT_OLD].name, function->sides[LNT_NEW].name);
}

static char *place_of(const LntDefinition *definition, guint line)
{
    return line ? g_strdup_printf("%s:%u", definition->path, line) : g_strdup(definition->path);
}

char *lnt_diff_place(const LntSourcePair *function)
{
    const LntDefinition *definition = lnt_source_pair_last(function);
    /* The binary says more about a function of the system than its file does. */
    if (function->symbols && (!definition->file || function->in_system_binary))
        return lnt_phrase_wrap("in ", g_strdup(function->symbols->dso), "");
    return definition->file ? place_of(definition, definition->line) : NULL;
}

static char *related(const char *relation, const LntSourcePair *function)
{
    return function ? lnt_phrase_wrap(relation, lnt_diff_function_name(function), "") : NULL;
}

static char *move_of(const LntSourceRow *row, LntScale scale)
{
    const LntMove *move = &row->moves[scale];
    bool grew = lnt_delta(&row->self, scale).change > 0;
    char *words =
        related(grew ? "moved from " : "moved to ", move->partner ? move->partner->function : NULL);
    return lnt_phrase_wrap(move->is_all ? "" : "partly ", words, "");
}

/* The name of an inlined caller, such as a constructor, says little without that of its host. */
static char *called_from(const LntDiffEvent *event, const LntSourcePair *caller,
                         const LntSourcePair *named_host)
{
    const LntSourcePair *host = lnt_source_row_last_host(lnt_diff_row(event, caller));
    return LNT_PHRASE_JOIN(" ", related("called from ", caller),
                           related("in ", host == caller || host == named_host ? NULL : host));
}

char *lnt_diff_row_context(const LntDiffEvent *event, const LntSourceRow *row, LntScale scale)
{
    const LntSourcePair *host = lnt_source_row_last_host(row);
    const LntRelative *caller = row->moves[scale].is_all ? NULL : lnt_source_row_caller(row, scale);
    bool names_caller = caller && caller->function != host && !caller->function->is_system;
    return LNT_PHRASE_JOIN(", ", lnt_diff_place(row->function),
                           related("inlined into ", host == row->function ? NULL : host),
                           names_caller ? called_from(event, caller->function, host) : NULL,
                           move_of(row, scale));
}

char *lnt_diff_row_finding(const LntSourceRow *row, LntScale scale)
{
    const LntMove *move = &row->moves[scale];
    LntDelta delta = lnt_delta(&move->rest, scale);
    return move->is_all ? g_strdup("moved") : lnt_diff_finding(&move->rest, &delta);
}

char *lnt_diff_row_explained(const LntSourceRow *row)
{
    const LntMove *move = &row->moves[LNT_ABSOLUTE];
    return move->is_all ? NULL : lnt_diff_explained(&move->rest);
}

LntStyle lnt_diff_row_style(const LntSourceRow *row, LntScale scale)
{
    LntDelta delta = lnt_delta(&row->moves[scale].rest, scale);
    return row->moves[scale].is_all ? LNT_STYLE_FAINT : lnt_diff_style(&delta);
}

char *lnt_diff_inclusive(const LntDiffEvent *event, const LntSourceRow *row, LntScale scale,
                         LntStyle *style)
{
    LntDelta delta = lnt_delta(&row->inclusive, scale);
    *style = row->moves[scale].is_all ? LNT_STYLE_FAINT : lnt_diff_style(&delta);
    if (!event->samples.pairs->has_call_chains)
        return NULL;
    return delta.verdict == LNT_DELTA_NOISE ? g_strdup("noise") : lnt_diff_change(event, &delta);
}

char *lnt_diff_line_number(const LntSourceLines *lines, const LntLineRow *row)
{
    guint old = row->sides[LNT_OLD].number, new = row->sides[LNT_NEW].number;
    if (old > 0 && new > 0 && old != new)
        return g_strdup_printf("%u → %u", old, new);
    if (!new)
        return g_strdup_printf(lnt_line_is_edited(lines, row) ? "-%u" : "old %u", old);
    return g_strdup_printf("%s%u", !old && lnt_line_is_edited(lines, row) ? "+" : "", new);
}

char *lnt_diff_line_text(const LntSourceLines *lines, const char *text)
{
    const char *first = lnt_line_text(lnt_source_lines_row(lines, 0));
    size_t shared = first && text ? MIN(strspn(first, " "), strspn(text, " ")) : 0;
    return text ? lnt_diff_shorten(text + shared, LONGEST_LINE_BYTES) : NULL;
}

const char *lnt_diff_line_was(const LntSourceLines *lines, const LntLineRow *row)
{
    return lnt_line_is_edited(lines, row) && row->sides[LNT_NEW].text ? row->sides[LNT_OLD].text
                                                                      : NULL;
}

char *lnt_diff_most_changed_line(const LntDiffEvent *event, const LntSourceLines *lines,
                                 LntScale scale)
{
    const LntLineRow *row = lnt_source_lines_most_changed(lines, scale);
    if (!row)
        return NULL;
    int side = lnt_line_last_side(row);
    LntDelta delta = lnt_delta(&row->parts, scale);
    g_autofree char *place = place_of(lines->definitions[side], row->sides[side].number);
    g_autofree char *change = lnt_diff_block_change(event, &delta);
    return g_strdup_printf("largest change: %s%s, %s", side == LNT_OLD ? "old " : "", place,
                           change);
}

char *lnt_diff_no_source(const LntSourceLines *lines, int side)
{
    const char *problem = lines->problems[side];
    return problem ? g_strdup_printf("no %s source: %s", lnt_diff_side_name(side), problem) : NULL;
}

char *lnt_diff_loop_name(const LntSourceLines *lines, const LntLoop *loop)
{
    guint first, last;
    bool is_new = lnt_loop_extent(lines, loop, LNT_NEW, &first, &last);
    if (!is_new)
        lnt_loop_extent(lines, loop, LNT_OLD, &first, &last);
    return first == last ? g_strdup_printf("%sline %u", is_new ? "" : "old ", first)
                         : g_strdup_printf("%slines %u–%u", is_new ? "" : "old ", first, last);
}

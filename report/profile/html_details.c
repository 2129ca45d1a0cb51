/* The cards under the table: for each function its lines, loops, callers and assembly. A browser
 * opens a closed card when a link leads into it. */
#include "report/profile/html.h"

char *lnt_html_detail_id(const LntHtml *page, const LntSourcePair *function)
{
    return lnt_diff_detail(page->event, function)
               ? g_strdup_printf("function-%u-%u", page->number, function->index)
               : NULL;
}

static void begin_table(GString *out, const char *name, const char *heading, LntScale scale)
{
    g_string_append_printf(out,
                           "<table class=\"%s figures %s\"><thead><tr><th>%s<th>Old<th>New"
                           "<th>Change<th>Error</thead>\n",
                           name, lnt_diff_scale_name(scale), heading);
}

static void end_row(const LntHtml *page, const LntParts *parts, LntScale scale)
{
    LntDelta delta = lnt_delta(parts, scale);
    lnt_html_write_figures(page, &delta, lnt_diff_style(&delta));
    g_string_append(page->out, "</tr>\n");
}

static void write_loops(const LntHtml *page, const LntSourceLines *lines, LntScale scale)
{
    GString *out = page->out;
    if (lines->loops->len == 0)
        return;
    begin_table(out, "loops", "Loop", scale);
    LNT_FOR_EACH (const LntLoop, loop, lines->loops) {
        const char *text = lnt_line_text(lnt_source_lines_row(lines, loop->first));
        g_string_append_printf(out, "<tr><td class=\"name\" style=\"--depth:%u\">", loop->depth);
        lnt_html_element(out, "span", "", lnt_diff_loop_name(lines, loop));
        lnt_html_element(out, "code", "faint", lnt_diff_line_text(lines, text));
        g_string_append(out, "</td>");
        end_row(page, &loop->parts, scale);
    }
    g_string_append(out, "</table>\n");
}

static void write_callers(const LntHtml *page, const LntSourceRow *row, LntScale scale)
{
    g_autoptr(GPtrArray) callers = lnt_diff_callers(row, scale, page->options->all);
    if (callers->len == 0)
        return;
    begin_table(page->out, "callers", "Caller", scale);
    LNT_FOR_EACH_POINTER (const LntRelative, caller, callers) {
        g_string_append(page->out, "<tr>");
        lnt_html_write_name(page, caller->function, lnt_diff_place(caller->function));
        end_row(page, &caller->parts, scale);
    }
    g_string_append(page->out, "</table>\n");
}

/* Functions that were inlined into one symbol share its assembly, which the first of them holds. */
static bool holds_code(const LntDiffEvent *event, const LntDiffDetail *detail)
{
    const LntDiffDetail *first = (const LntDiffDetail *)event->details->data;
    while (first->heat != detail->heat)
        first++;
    return first == detail;
}

static void write_assembly(const LntHtml *page, const LntDiffDetail *detail)
{
    GString *out = page->out;
    bool holds = holds_code(page->event, detail);
    g_autofree char *id = lnt_html_code_id(page, detail->heat);
    if (holds)
        g_string_append_printf(out, "<details class=\"assembly\"%s><summary>",
                               lnt_source_pair_last(detail->row->function)->file ? "" : " open");
    else
        g_string_append_printf(out, "<p class=\"assembly\"><a href=\"#%s\">", id);
    g_string_append(out, "Assembly of ");
    lnt_html_element(out, "code", "", lnt_diff_name(detail->heat->listing->pair));
    g_string_append(out, holds ? "</summary>\n" : "</a></p>\n");
    if (holds) {
        lnt_html_write_code(page, detail->heat);
        g_string_append(out, "</details>");
    }
}

/* A line's time includes its calls, so it can change where the function's own time is noise. A
 * badge that said "noise" above that line would contradict it. */
static bool has_changed_only_in_a_line(const LntDiffDetail *detail, LntScale scale)
{
    const LntMove *move = &detail->row->moves[scale];
    return !move->is_all && lnt_delta(&move->rest, scale).verdict == LNT_DELTA_NOISE &&
           detail->lines && lnt_source_lines_most_changed(detail->lines, scale);
}

static void write_summary(GString *out, const LntDiffDetail *detail)
{
    const LntSourceRow *row = detail->row;
    g_string_append(out, "<summary>");
    lnt_html_element(out, "code", "", lnt_diff_function_name(row->function));
    lnt_html_element(out, "small", "faint", lnt_diff_place(row->function));
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        if (!detail->is_caller && has_changed_only_in_a_line(detail, scale))
            continue;
        g_autofree char *classes = g_strjoin(" ", "badge", lnt_diff_scale_name(scale),
                                             lnt_html_tone(lnt_diff_row_style(row, scale)), NULL);
        lnt_html_element(out, "span", classes,
                         detail->is_caller ? g_strdup("caller") : lnt_diff_row_finding(row, scale));
    }
    g_string_append(out, "</summary>\n");
}

void lnt_html_write_details(const LntHtml *page)
{
    GString *out = page->out;
    bool open = true;
    LNT_FOR_EACH (const LntDiffDetail, detail, page->event->details) {
        const LntSourcePair *function = detail->row->function;
        g_autofree char *id = lnt_html_detail_id(page, function);
        open = function->chosen || detail_index == 0 || (open && detail->is_caller);
        g_string_append_printf(out, "<details class=\"card code\"%s>", open ? " open" : "");
        write_summary(out, detail);
        g_string_append_printf(out, "<div id=\"%s\" class=\"detail\">", id);
        if (detail->lines)
            lnt_html_write_lines(page, detail);
        for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
            if (detail->lines)
                write_loops(page, detail->lines, scale);
            write_callers(page, detail->row, scale);
        }
        if (detail->heat)
            write_assembly(page, detail);
        g_string_append(out, "</div></details>\n");
    }
}

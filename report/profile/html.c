/* Both scales are in the page, and its switches are radio buttons that profile.css acts on, so it
 * needs no script. */
#include <math.h>

#include "report/escape.h"
#include "report/page/page.h"
#include "report/profile/page.h"

extern const char lnt_asset_profile_css[];

void lnt_diff_element(GString *out, const char *tag, const char *classes, char *text)
{
    g_string_append_printf(out, *classes ? "<%s class=\"%s\">" : "<%s%s>", tag, classes);
    lnt_escape_html(out, text);
    g_string_append_printf(out, "</%s>", tag);
    g_free(text);
}

const char *lnt_diff_class(const LntDelta *delta)
{
    static const char *const classes[] = {
        [LNT_STYLE_PLAIN] = "",
        [LNT_STYLE_FAINT] = "faint",
        [LNT_STYLE_BAD] = "bad",
        [LNT_STYLE_GOOD] = "good",
    };
    return classes[lnt_diff_style(delta)];
}

static void write_switches(GString *out, const LntDiffOptions *view)
{
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        g_string_append_printf(out, "<input type=\"radio\" name=\"scale\" id=\"%s\"%s>\n",
                               lnt_diff_scale_name(scale), scale == view->scale ? " checked" : "");
    g_string_append_printf(out,
                           "<input type=\"checkbox\" id=\"instructions\"%s>\n<nav>"
                           "<span><label for=\"absolute\">Absolute</label>"
                           "<label for=\"relative\">Relative</label></span>"
                           "<span><label for=\"instructions\">Count each instruction</label></span>"
                           "</nav>\n",
                           view->instructions ? " checked" : "");
}

/* The id of the section with that function's code. */
static char *anchor(guint event_number, const LntDiffEvent *event, const LntHeat *heat)
{
    guint index = 0;
    g_ptr_array_find(event->heats, heat, &index);
    return g_strdup_printf("code-%u-%u", event_number, index);
}

static void write_name(GString *out, guint event_number, const LntDiffEvent *event,
                       const LntFunctionPair *pair)
{
    const LntHeat *heat = lnt_diff_heat(event, pair);
    g_autofree char *id = heat ? anchor(event_number, event, heat) : NULL;
    g_string_append(out, "<td class=\"name\">");
    if (heat)
        g_string_append_printf(out, "<a href=\"#%s\">", id);
    lnt_diff_element(out, "code", "", lnt_diff_name(pair));
    g_string_append(out, heat ? "</a> " : " ");
    lnt_diff_element(out, "small", "faint", g_strdup(pair->dso));
    g_string_append(out, "</td>");
}

static void write_bars(GString *out, const LntDelta *delta, double largest)
{
    g_string_append(out, "<td class=\"bars\" aria-hidden=\"true\">");
    for (int side = 0; side < LNT_SIDES; side++)
        g_string_append_printf(out, "<i class=\"%s\" style=\"width:%.0f%%\"></i>",
                               side == LNT_NEW ? lnt_diff_class(delta) : "before",
                               delta->value[side] > 0 ? 100 * delta->value[side] / largest : 0);
    g_string_append(out, "</td>");
}

static void write_figures(GString *out, const LntDiffEvent *event, const LntDiffRow *row,
                          LntScale scale)
{
    LntDelta delta = lnt_delta(&row->parts, scale);
    for (int side = 0; side < LNT_SIDES; side++)
        lnt_diff_element(out, "td", row->parts.present[side] ? "number" : "number faint",
                         lnt_diff_value(event, delta.value[side], scale));
    g_autofree char *number = g_strconcat("number ", lnt_diff_class(&delta), NULL);
    g_autofree char *badge = g_strconcat("badge ", lnt_diff_class(&delta), NULL);
    lnt_diff_element(out, "td", number, lnt_diff_change(event, &delta, scale));
    lnt_diff_element(out, "td", "number faint", lnt_diff_margin(event, &delta, scale));
    g_string_append(out, "<td class=\"number\">");
    lnt_diff_element(out, "span", badge, lnt_diff_finding(&row->parts, &delta, scale));
    g_string_append(out, "</td>");
    if (scale == LNT_ABSOLUTE)
        lnt_diff_element(out, "td", "number", lnt_diff_explained(&row->parts));
    lnt_diff_element(out, "td", "number faint", lnt_diff_samples(&row->parts));
}

static void write_functions(GString *out, guint event_number, const LntDiffEvent *event,
                            const LntDiffOptions *view, LntScale scale)
{
    g_autoptr(GPtrArray) rows = lnt_diff_listed(event, view, scale);
    double largest = 0;
    for (guint i = 0; i < rows->len; i++) {
        LntDelta delta = lnt_delta(&((const LntDiffRow *)rows->pdata[i])->parts, scale);
        largest = fmax(largest, fmax(delta.value[LNT_OLD], delta.value[LNT_NEW]));
    }
    g_string_append_printf(
        out,
        "<div class=\"%s\"><div class=\"card\"><table class=\"functions\"><thead><tr>"
        "<th>Function<th>Old<th>New<th>Change<th>Error<th>Finding%s<th>Samples<th></thead>\n",
        lnt_diff_scale_name(scale), scale == LNT_ABSOLUTE ? "<th>Explains" : "");
    for (guint i = 0; i < rows->len; i++) {
        const LntDiffRow *row = rows->pdata[i];
        LntDelta delta = lnt_delta(&row->parts, scale);
        g_string_append(out, "<tr>");
        write_name(out, event_number, event, row->pair);
        write_figures(out, event, row, scale);
        write_bars(out, &delta, largest);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
    char *rest = lnt_diff_unlisted(event, rows);
    if (rest)
        lnt_diff_element(out, "p", "faint", rest);
    g_string_append(out, "</div>\n");
}

static void write_heat(GString *out, guint event_number, const LntDiffEvent *event,
                       const LntHeat *heat)
{
    const LntFunctionPair *pair = heat->listing->pair;
    g_autofree char *id = anchor(event_number, event, heat);
    g_string_append_printf(out, "<details class=\"card code\"%s><summary>",
                           pair->chosen || heat == event->heats->pdata[0] ? " open" : "");
    lnt_diff_element(out, "code", "", lnt_diff_name(pair));
    for (LntScale scale = 0; scale < LNT_SCALES; scale++) {
        LntDelta delta = lnt_delta(&heat->function, scale);
        g_autofree char *classes =
            g_strjoin(" ", "badge", lnt_diff_scale_name(scale), lnt_diff_class(&delta), NULL);
        lnt_diff_element(out, "span", classes, lnt_diff_finding(&heat->function, &delta, scale));
    }
    /* A browser opens the details when a link leads into them. */
    g_string_append_printf(out, "</summary>\n<div id=\"%s\" class=\"sides\">", id);
    lnt_diff_code_html(out, event, heat, id);
    g_string_append(out, "</div></details>\n");
}

static void write_event(GString *out, guint number, const LntDiffEvent *event,
                        const LntDiffOptions *view)
{
    g_string_append(out, "<section><h2>");
    lnt_escape_html(out, event->name);
    lnt_diff_element(out, "span", "total", lnt_diff_total(event));
    g_string_append(out, "</h2>\n");
    for (LntScale scale = 0; scale < LNT_SCALES; scale++)
        write_functions(out, number, event, view, scale);
    for (guint i = 0; i < event->heats->len; i++)
        write_heat(out, number, event, event->heats->pdata[i]);
    g_string_append(out, "</section>\n");
}

void lnt_diff_write_html(const LntDiff *diff, const LntDiffOptions *view, LntOutput *output)
{
    GString *out = output->text;
    g_autofree char *title =
        g_strconcat(diff->profiles[LNT_OLD]->label, " → ", diff->profiles[LNT_NEW]->label, NULL);
    const char *const styles[] = {lnt_asset_profile_css, NULL};
    LntPage page = {.title = title, .styles = styles};
    lnt_page_begin(out, &page);
    g_string_append(out, "<p class=\"faint\">Profile comparison</p>\n");
    lnt_diff_element(out, "h1", "", g_strdup(title));
    for (guint i = 0; i < diff->notes->len; i++)
        lnt_diff_element(out, "p", "note doubt", g_strdup(diff->notes->pdata[i]));
    write_switches(out, view);
    for (guint i = 0; i < diff->events->len; i++)
        write_event(out, i, diff->events->pdata[i], view);
    g_string_append(out,
                    "<footer class=\"faint\">The error is three standard errors of sampling, and a "
                    "smaller change is noise. Relative figures are a function's share of its "
                    "profile, and a block's share of its function. A sample often lands just after "
                    "the instruction that caused it, so trust blocks more than instructions."
                    "</footer>\n");
    lnt_page_end(out, &page);
}

#include "report/report.h"

#include "report/text/text.h"

enum { PAGE_RUNS = 100 };

typedef void (*Writer)(const LntReport *report, LntOutput *out);

static const struct {
    const char *name;
    guint window;
    Writer findings, history, trend;
} FORMATS[LNT_FORMATS] = {
    [LNT_FORMAT_TEXT] = {"text", LNT_SPARK_RUNS, lnt_write_text, lnt_write_history_text,
                         lnt_write_trend_text},
    [LNT_FORMAT_JSON] = {"json", 0, lnt_write_data, lnt_write_history_data, lnt_write_trend_data},
    [LNT_FORMAT_CSV] = {"csv", 0, lnt_write_data, lnt_write_history_data, lnt_write_trend_data},
    [LNT_FORMAT_MARKDOWN] = {"markdown", LNT_SPARK_RUNS, lnt_write_markdown, lnt_write_history_text,
                             lnt_write_trend_text},
    [LNT_FORMAT_HTML] = {"html", PAGE_RUNS, lnt_write_page, lnt_write_page, lnt_write_page},
};

void lnt_report_write(const LntReport *report, LntOutput *out)
{
    Writer write = report->kind == LNT_REPORT_HISTORY ? FORMATS[out->format].history
                   : report->kind == LNT_REPORT_TREND ? FORMATS[out->format].trend
                                                      : FORMATS[out->format].findings;
    write(report, out);
}

const char *lnt_format_name(LntFormat format)
{
    return FORMATS[format].name;
}

guint lnt_format_window(LntFormat format, LntReportKind kind, const LntHistory *history)
{
    /* The page of a replay goes as far back as it has room for, so that old findings have charts.
     */
    guint fitting = LNT_WHOLE_CELLS / (lnt_catalog_n_series(history->catalog) + 1);
    bool long_page = format == LNT_FORMAT_HTML && kind == LNT_REPORT_REPLAY;
    return MAX(FORMATS[format].window, long_page ? fitting : 0);
}

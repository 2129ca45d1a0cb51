#include "report/formats.h"

#include "report/spark.h"

const LntReportFormat lnt_report_formats[LNT_FORMATS] = {
    [LNT_FORMAT_TEXT] = {"text", LNT_SPARK_RUNS, lnt_write_text},
    [LNT_FORMAT_JSON] = {"json", 0, lnt_write_json},
    [LNT_FORMAT_CSV] = {"csv", 0, lnt_write_csv},
    [LNT_FORMAT_MARKDOWN] = {"markdown", LNT_SPARK_RUNS, lnt_write_markdown},
    [LNT_FORMAT_HTML] = {"html", 100, lnt_write_html},
};

guint lnt_replay_window(LntFormat format, const LntHistory *history)
{
    enum { MOST_CELLS = 400000 }; /* about what a page has room for */
    guint usual = lnt_report_formats[format].window;
    guint fitting = MOST_CELLS / (lnt_catalog_n_series(history->catalog) + 1);
    return format == LNT_FORMAT_HTML ? MAX(usual, fitting) : usual;
}

/* The output formats of a report. A new one is a file and a row in formats.c. */
#pragma once

#include "model/report.h"
#include "report/output.h"

typedef struct {
    const char *name;
    guint window; /* how many runs it draws */
    void (*write)(const LntReport *report, LntOutput *out);
} LntReportFormat;

extern const LntReportFormat lnt_report_formats[LNT_FORMATS];

/* The window of a replay. Its page goes further back, so that old findings have charts too. */
guint lnt_replay_window(LntFormat format, const LntHistory *history);

void lnt_write_text(const LntReport *report, LntOutput *out);
void lnt_write_json(const LntReport *report, LntOutput *out);
void lnt_write_csv(const LntReport *report, LntOutput *out);
void lnt_write_markdown(const LntReport *report, LntOutput *out);
void lnt_write_html(const LntReport *report, LntOutput *out);

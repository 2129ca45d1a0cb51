/* What `trend` prints. `trends` holds an LntTrend for each of the report's sections. */
#pragma once

#include "model/trend.h"
#include "report/output.h"

/* In out->format. */
void lnt_write_trend(const LntReport *report, const GPtrArray *trends, LntOutput *out);

/* The parts of it for people (text, Markdown) and for programs (CSV, JSON). */
void lnt_write_trend_text(const LntReport *report, const GPtrArray *trends, LntOutput *out);
void lnt_write_trend_data(const LntReport *report, const GPtrArray *trends, LntOutput *out);

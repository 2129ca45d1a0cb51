/* The parts of a report for the terminal. */
#pragma once

#include "model/report.h"
#include "report/output.h"

LntStyle lnt_text_style(LntVerdict verdict);

/* A run's findings under a heading for each verdict, then the earlier ones that are still open. */
void lnt_text_findings(const LntReport *report, const LntSection *section, LntOutput *out);

/* One line a finding. */
void lnt_text_replay(const LntReport *report, const LntSection *section, LntOutput *out);
void lnt_text_comparison(const LntSection *section, LntOutput *out);

void lnt_text_evidence(const LntReport *report, const LntSection *section,
                       const LntEvidence *evidence, LntOutput *out);

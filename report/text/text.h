/* The parts of a report for the terminal. */
#pragma once

#include "engine/view.h"
#include "report/output.h"

/* One machine, whole. */
void lnt_text_section(const LntSection *section, LntOutput *out);

/* A run's findings under a heading for each verdict, then the earlier ones that are still open. */
void lnt_text_findings(const LntSection *section, LntOutput *out);

void lnt_text_evidence(const LntSection *section, const LntEvidence *evidence, LntOutput *out);

/* Keeps a page light enough to open at once. Its findings are never cut, only its charts. */
#pragma once

#include "engine/view.h"

/* The share of its window, from 0 to 1, that a test's charts get. */
typedef struct {
    double listed; /* a test with a finding that the page lists */
    double quiet;  /* any other */
} LntPageBudget;

LntPageBudget lnt_page_budget(const LntReport *report);

/* By LntId, whether a test has a finding that the page lists. Free it with g_free. */
bool *lnt_page_listed_tests(const LntSection *section);

/* The number of runs that a share stands for. */
guint lnt_page_budget_runs(const LntSection *section, double share);

/* What the page leaves out, and how to get it; NULL if it has everything. */
const char *lnt_page_budget_note(LntPageBudget budget);

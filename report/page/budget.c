/* Keeps a page light enough to open at once. Its findings are never cut, only its charts. */
#include "report/page/parts.h"

#include <math.h>

/* A sample takes under three bytes and a run of a series about as much, so this is some 4 MB. */
#define MOST_VALUES 1300000.0
/* What the listed tests may take of that, if the others need the rest. */
#define LISTED_SHARE 0.75

/* Beyond this many quiet series, their names alone would fill the page. */
enum { MOST_QUIET_SERIES = 25000, FEWEST_RUNS = 8 };

typedef struct {
    double listed, quiet; /* values */
    size_t quiet_series;
    bool is_partial; /* a window has older runs without their quiet tests */
} Need;

static void add_need(Need *need, const LntSection *section)
{
    g_autofree bool *listed = lnt_section_listed_tests(section);
    size_t most_series = 0;
    double quiet_values = 0;
    LNT_FOR_EACH_POINTER (const LntResults, results, section->window) {
        size_t series = 0;
        for (size_t i = 0; i < results->n_cells; i++) {
            const LntCell *cell = &results->cells[i];
            bool quiet = !listed[results->outcomes[cell->outcome].test];
            *(quiet ? &quiet_values : &need->listed) += 1 + MIN(cell->count, LNT_PAGE_SAMPLES);
            series += quiet;
        }
        most_series = MAX(most_series, series);
    }
    /* The runs that are not whole are taken to be like those that are. */
    guint n_runs = section->window->len;
    need->quiet += quiet_values * n_runs / (n_runs - section->n_partial);
    need->quiet_series += most_series;
    need->is_partial |= section->n_partial > 0;
}

static double share_of(double room, double need)
{
    return need > room ? room / need : 1;
}

LntPageBudget lnt_page_budget(const LntReport *report)
{
    if (report->all || report->kind == LNT_REPORT_COMPARE || report->kind == LNT_REPORT_TREND)
        return (LntPageBudget){1, 1, false};
    Need need = {0};
    for (guint i = 0; i < report->sections->len; i++)
        add_need(&need, report->sections->pdata[i]);
    if (need.quiet_series > MOST_QUIET_SERIES)
        return (LntPageBudget){share_of(MOST_VALUES, need.listed), 0, true};
    double room = fmax(LISTED_SHARE * MOST_VALUES, MOST_VALUES - need.quiet);
    return (LntPageBudget){share_of(room, need.listed),
                           share_of(MOST_VALUES - fmin(room, need.listed), need.quiet),
                           need.is_partial};
}

guint lnt_page_budget_runs(const LntSection *section, LntPageBudget budget, bool is_listed)
{
    double share = is_listed ? budget.listed : budget.quiet;
    guint runs = MAX((guint)lround(share * section->window->len), FEWEST_RUNS);
    guint loaded = section->window->len - (is_listed ? 0 : section->n_partial);
    return share > 0 ? MIN(runs, loaded) : 0;
}

const char *lnt_page_budget_note(LntPageBudget budget)
{
    if (budget.quiet == 0)
        return "To keep this page light, it has only the tests with a finding. --machine makes "
               "the page of one machine, and --all keeps everything.";
    if (budget.listed < 1 || budget.quiet < 1 || budget.is_partial)
        return "To keep this page light, some charts have only the newest runs. --all keeps "
               "everything.";
    return NULL;
}

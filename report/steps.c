#include "report/steps.h"

#include "analysis/totals.h"

static bool has_restart(const LntSection *section, LntPosition position)
{
    for (guint i = 0; i < section->triage->len; i++) {
        const LntTriage *triage = section->triage->pdata[i];
        if (triage->kind == LNT_TRIAGE_RESTART &&
            lnt_history_find_kept(section->history, triage->revision) == position)
            return true;
    }
    return false;
}

GArray *lnt_window_step(const LntSection *section, const LntSettings *settings, guint run)
{
    const GPtrArray *window = section->window;
    bool level = run == 0 || has_restart(section, section->window_first + run);
    GArray *totals = lnt_totals_new();
    lnt_totals_between(section->history->catalog, settings, window->pdata[level ? run : run - 1],
                       window->pdata[run], totals);
    return totals;
}

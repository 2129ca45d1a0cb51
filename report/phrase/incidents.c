/* An incident: its title, its effect on the suite, and its table of tests by machine. */
#include "report/phrase.h"

/* With more machines than this, a table has a column for each state instead of each machine. */
enum { MOST_COLUMNS = 4 };

/* How many are named without --all. */
enum { SHOWN_METRICS = 4, SHOWN_MACHINES = 3 };

static const char *machine_of(const LntSection *section)
{
    return section->history->machine;
}

char *lnt_phrase_incident_range(const LntIncident *incident)
{
    return LNT_PHRASE_JOIN("..", lnt_phrase_revision(incident->last_good),
                           lnt_phrase_revision(incident->since));
}

char *lnt_phrase_incident_counts(const LntIncident *incident, LntListed listing)
{
    const LntSection *section = incident->lead.section;
    g_autoptr(GHashTable) machines = g_hash_table_new(g_str_hash, g_str_equal);
    guint counts[LNT_VERDICTS] = {0};
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->listing != listing)
            continue;
        section = member->section;
        counts[member->entry->finding.verdict]++;
        g_hash_table_add(machines, (char *)machine_of(section));
    }
    guint count = g_hash_table_size(machines);
    char *where = section->report->machines->len < 2 ? NULL
                  : count == 1                       ? g_strdup(machine_of(section))
                               : lnt_phrase_count(count, "machine", "machines");
    return LNT_PHRASE_JOIN(" on ", lnt_phrase_verdicts(counts), where);
}

char *lnt_phrase_incident_past(const LntIncident *incident)
{
    guint open = 0;
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        open += lnt_verdict_is_bad(member->entry->finding.verdict) &&
                (member->listing == LNT_LISTED_OPEN || member->listing == LNT_LISTED_OLDER);
    }
    return open ? lnt_phrase_count(open, "earlier finding of it is still open",
                                   "earlier findings of it are still open")
                : NULL;
}

static bool has_suspects(const LntIncident *incident)
{
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->entry->finding.verdict == LNT_VERDICT_SUSPECT)
            return true;
    }
    return false;
}

/* "execution_time +1.2% on arm, +0.9% on x86". A suite of one test has nothing to add up. */
static char *describe_effects(const LntIncident *incident, const char *metric)
{
    const LntReport *report = incident->lead.section->report;
    GString *text = g_string_new(NULL);
    guint count = 0, most = report->all ? G_MAXUINT : MOST_COLUMNS;
    LNT_FOR_EACH (const LntEffect, effect, incident->effects) {
        if (effect->metric != metric || effect->n_tests < 2 || count++ >= most)
            continue;
        char *where = report->machines->len > 1 ? g_strdup(machine_of(effect->section)) : NULL;
        lnt_phrase_append(text, ", ",
                          LNT_PHRASE_JOIN(" on ", lnt_phrase_percent(effect->change), where));
    }
    lnt_phrase_append(text, " ", lnt_phrase_rest(count - MIN(count, most), "machine"));
    g_autofree char *lead = g_strconcat(metric, " ", NULL);
    return lnt_phrase_wrap(lead, g_string_free(text, FALSE), "");
}

char *lnt_phrase_effects(const LntIncident *incident)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);
    guint most = incident->lead.section->report->all ? G_MAXUINT : SHOWN_METRICS;
    LNT_FOR_EACH (const LntEffect, effect, incident->effects) {
        if (g_hash_table_add(metrics, (char *)effect->metric) && g_hash_table_size(metrics) <= most)
            lnt_phrase_append(text, "; ", describe_effects(incident, effect->metric));
    }
    guint count = g_hash_table_size(metrics);
    if (text->len > 0)
        lnt_phrase_append(text, "; ", lnt_phrase_rest(count - MIN(count, most), "metric"));
    return lnt_phrase_wrap(has_suspects(incident) ? "net effect on the suite, suspects aside: "
                                                  : "net effect on the suite: ",
                           g_string_free(text, FALSE), "");
}

char *lnt_phrase_place(const LntMember *member)
{
    const LntEntry *entry = member->entry;
    bool on_branch = lnt_history_run(entry->history, entry->finding.raised)->place == LNT_ON_BRANCH;
    const LntReport *report = member->section->report;
    return LNT_PHRASE_JOIN(
        ", ", report->machines->len > 1 ? g_strconcat("on ", entry->history->machine, NULL) : NULL,
        on_branch && report->sections->len > 1 ? g_strdup("on a branch") : NULL);
}

static void add_cell(LntGrid *grid, char *text, LntStyle style)
{
    g_array_append_vals(grid->cells, &(LntStyled){text, style}, 1);
}

LntStyled lnt_phrase_state(LntTestState state)
{
    const LntEntry *entry = state.entry;
    char *text = LNT_PHRASE_JOIN(" ", g_strdup(lnt_test_state_name(state)),
                                 entry ? lnt_phrase_change(entry) : NULL);
    if (entry && !entry->triage)
        return (LntStyled){text, lnt_verdict_style(entry->finding.verdict)};
    return (LntStyled){text, state.is_clean ? LNT_STYLE_PLAIN : LNT_STYLE_FAINT};
}

static void add_states(LntGrid *grid, const LntIncidentRow *row, guint n_machines)
{
    for (guint i = 0; i < n_machines; i++) {
        LntStyled cell = lnt_phrase_state(row->states[i]);
        g_array_append_val(grid->cells, cell);
    }
}

/* The columns of a table for many machines. */
enum { WORSE, CLEAN, NOT_MEASURED, KINDS };

static int kind_of(LntTestState state)
{
    const LntEntry *entry = state.entry;
    if (!entry)
        return state.is_clean ? CLEAN : NOT_MEASURED;
    return entry->finding.verdict == LNT_VERDICT_FAILED || lnt_entry_is_worse(entry) ? WORSE
                                                                                     : CLEAN;
}

static void add_machines(LntGrid *grid, const LntIncidentRow *row, const LntReport *report)
{
    guint most = report->all ? G_MAXUINT : SHOWN_MACHINES;
    for (int kind = 0; kind < KINDS; kind++) {
        GString *names = g_string_new(NULL);
        guint count = 0;
        for (guint i = 0; i < report->machines->len; i++) {
            LntTestState state = row->states[i];
            if (!state.lacks_test && kind_of(state) == kind && count++ < most)
                lnt_phrase_append(names, ", ", g_strdup(machine_of(report->machines->pdata[i])));
        }
        lnt_phrase_append(names, " ", lnt_phrase_rest(count - MIN(count, most), NULL));
        add_cell(grid, g_string_free(names, FALSE),
                 kind == WORSE ? LNT_STYLE_BAD : LNT_STYLE_PLAIN);
    }
}

LntGrid lnt_phrase_grid(const LntReport *report, const GPtrArray *rows)
{
    static const char *const kinds[KINDS] = {"worse on", "clean on", "not measured on"};
    const GPtrArray *machines = report->machines;
    bool by_machine = machines->len <= MOST_COLUMNS;
    LntGrid grid = {1 + (by_machine ? machines->len : KINDS), lnt_styled_array_new()};
    if (rows->len == 0)
        return grid;
    add_cell(&grid, g_strdup("test"), LNT_STYLE_FAINT);
    for (guint i = 0; i + 1 < grid.n_columns; i++)
        add_cell(&grid, g_strdup(by_machine ? machine_of(machines->pdata[i]) : kinds[i]),
                 LNT_STYLE_FAINT);
    LNT_FOR_EACH_POINTER (const LntIncidentRow, row, rows) {
        add_cell(&grid, lnt_phrase_series(row->worst), LNT_STYLE_PLAIN);
        if (by_machine)
            add_states(&grid, row, machines->len);
        else
            add_machines(&grid, row, report);
    }
    return grid;
}

void lnt_grid_clear(LntGrid *grid)
{
    g_array_unref(grid->cells);
}

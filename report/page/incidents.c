/* The incidents of a page, in words. */
#include "report/page/parts.h"

#include "report/phrase.h"

/* "7 regressions, 3 improvements": the findings that stand under its heading. */
static char *describe_members(const LntIncident *incident)
{
    bool is_triaged = incident->lead.listing == LNT_LISTED_TRIAGED;
    guint counts[LNT_VERDICTS] = {0};
    LNT_FOR_EACH (const LntMember, member, incident->members)
        counts[member->entry->finding.verdict] +=
            is_triaged ? member->listing == LNT_LISTED_TRIAGED : member->listing <= LNT_LISTED_OPEN;
    return lnt_phrase_verdicts(counts);
}

static json_object *state_of(LntTestState state)
{
    LntStyled cell = lnt_phrase_state(state);
    return LNT_PAGE_LIST(lnt_page_take(cell.text), lnt_page_tone(cell.style));
}

/* [test, metric, its state on each machine] for each row of its table. */
static json_object *rows_of(const LntIncident *incident, guint n_machines)
{
    json_object *rows = json_object_new_array();
    LNT_FOR_EACH (const LntIncidentRow, row, incident->rows) {
        json_object *states = json_object_new_array_ext((int)n_machines);
        for (guint i = 0; i < n_machines; i++)
            json_object_array_add(states, state_of(row->states[i]));
        json_object_array_add(rows,
                              LNT_PAGE_LIST(lnt_page_text(row->worst->test),
                                            lnt_page_text(lnt_page_metric(row->worst)), states));
    }
    return rows;
}

json_object *lnt_page_incident(const LntReport *report, const LntIncident *incident,
                               const char *list)
{
    json_object *data = json_object_new_object();
    lnt_json_set_text(data, "id", incident->id);
    lnt_json_set_text(data, "list", list);
    lnt_json_set(data, "lastGood", lnt_page_text(incident->last_good));
    lnt_json_set(data, "since", lnt_page_text(incident->since));
    lnt_json_set(data, "range", lnt_page_take(lnt_phrase_incident_range(incident)));
    lnt_json_set(data, "url",
                 lnt_page_take(lnt_phrase_commits_url(report->settings, incident->last_good,
                                                      incident->since)));
    lnt_json_set(data, "counts", lnt_page_take(describe_members(incident)));
    lnt_json_set(data, "hasCulprit", json_object_new_boolean(incident->culprit != NULL));
    lnt_json_set(data, "cause", lnt_page_take(lnt_phrase_incident_cause(incident)));
    lnt_json_set(data, "effects", lnt_page_take(lnt_phrase_effects(incident)));
    lnt_json_set(data, "rows", rows_of(incident, report->machines->len));
    return data;
}

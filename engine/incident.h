/* An incident is the findings that have one cause, across tests, metrics and machines.
 *
 * incident/timeline.c puts the revisions of all machines in one order, incident/cluster.c decides
 * which findings belong together, incident/incident.c names and ranks the incidents, and
 * incident/table.c finds how each test did on the machines that have no finding on it. */
#pragma once

#include "engine/view.h"

/* Where a report has a finding, from the most prominent to the least. */
typedef enum {
    LNT_LISTED_NEW,     /* in a section's `entries` */
    LNT_LISTED_OPEN,    /* in its `open` */
    LNT_LISTED_OLDER,   /* in its `older`, which are only counted */
    LNT_LISTED_TRIAGED, /* in its `triaged` */
    LNT_LISTED_NOWHERE, /* an earlier gain, or a regression that has ended */
} LntListed;

typedef struct LntIncidentRow LntIncidentRow;

typedef struct {
    const LntEntry *entry;
    const LntSection *section;
    LntListed listing;
    bool is_shared;            /* it is a total to which other incidents add as well */
    const LntIncidentRow *row; /* that shows it in its incident's table; or NULL */
} LntMember;

/* What an incident did to the geometric mean of one metric on one machine, gains included. It is
 * the finding on that total where there is one. Otherwise it is what the findings on tests add up
 * to, in a suite of today's size. Suspects do not count. */
typedef struct {
    const LntSection *section;
    const char *metric;
    bool higher_is_better;
    guint n_tests; /* of the suite */
    double change; /* as a fraction */
} LntEffect;

/* How one test did on one machine. With no finding, it is either clean or not measured. */
typedef struct {
    const LntEntry *entry; /* its finding there; or NULL */
    bool is_clean;         /* it has none, and was measured before and after the range */
    bool lacks_test;       /* the machine has never had this test */
} LntTestState;

/* The verdict of its finding, "clean" or "not measured". */
const char *lnt_test_state_name(LntTestState state);

struct LntIncidentRow {
    const LntEntry *worst; /* names the test and the metric */
    LntTestState *states;  /* one for each of the report's `machines` */
};

/* It belongs to the report, and its strings to the histories. */
struct LntIncident {
    /* It comes from the range of the finding that was raised first, so it stays the same when other
     * machines narrow the range, and when findings join or end. */
    char *id;
    const char *last_good, *since; /* narrowed by all machines; last_good may be NULL */
    double raised; /* rises with the time at which its first finding was raised; may be INFINITY */
    const LntExplanation *culprit; /* of the worst finding whose culprit is known; or NULL */
    LntCause cause;                /* of the worst finding that has one */
    GArray *members;               /* LntMember, by lnt_entry_compare_harm; each finding once */
    LntMember lead;                /* the worst of those that are listed most prominently */
    GArray *effects;               /* LntEffect, in the order of the members */
    /* An LntIncidentRow for each series that failed, regressed or is suspect of it, the worst
     * first, if several machines have its test. It is empty in a history and a trend, and for an
     * incident that is only counted. */
    GArray *rows;
};

/* Fills the report's `incidents` and `machines`, and sets `incident` in the entries that its
 * sections list. Those lists must not change afterwards. */
bool lnt_report_find_incidents(LntReport *report, GError **error);

void lnt_incident_free(LntIncident *incident);

/* The id that its incident has in a report on its machine alone, as new text. */
char *lnt_entry_range_id(const LntEntry *entry);

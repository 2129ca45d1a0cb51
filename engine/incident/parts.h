/* What the files of this folder share. */
#pragma once

#include "engine/incident.h"

/* timeline.c: one order for the revisions of all machines. A revision's place is a number that
 * rises with the order, or NAN where that is not known, as on a branch. Places can be compared only
 * between histories that have the same LntOrder. */

typedef struct LntTimeline LntTimeline;

LntTimeline *lnt_timeline_new(const LntReport *report);
void lnt_timeline_free(LntTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTimeline, lnt_timeline_free)

double lnt_timeline_run(const LntTimeline *timeline, const LntHistory *history,
                        LntPosition position);
double lnt_timeline_culprit(const LntTimeline *timeline, const LntEntry *entry);

/* The revisions after the place `low`, up to and including `high`. */
typedef struct {
    LntOrder order;
    double low, high;
} LntRevisionSpan;

/* The revisions that may have caused a finding. */
LntRevisionSpan lnt_timeline_span(const LntTimeline *timeline, const LntEntry *entry);

/* False where a place is not known. */
bool lnt_spans_overlap(LntRevisionSpan a, LntRevisionSpan b);

/* cluster.c */

typedef struct LntCluster LntCluster;

/* A finding, however often it was raised and is listed. */
typedef struct {
    LntMember member;      /* its most prominent entry, and of several such the newest */
    const LntEntry *first; /* as it was first raised */
    LntCluster *cluster;
} LntTracked;

struct LntCluster {
    GPtrArray *findings; /* LntTracked */
    const char *last_good, *since;
    LntRevisionSpan span;
    double culprit; /* the place of its culprit, or NAN */
    LntIncident *incident;
};

/* Sorts the LntTracked into LntCluster, which the returned array owns. */
GPtrArray *lnt_clusters_new(const GPtrArray *findings, const LntTimeline *timeline);

/* New text that is the same for findings of one kind between the same two revisions. */
char *lnt_cluster_range_key(const LntEntry *entry);

/* table.c */

/* Fills the `rows` of the incidents of the LntCluster. */
bool lnt_clusters_add_rows(const GPtrArray *clusters, const LntReport *report,
                           const LntTimeline *timeline, GError **error);

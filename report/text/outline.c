#include "report/text/outline.h"

#include "report/phrase.h"

/* A small suspect may be noise, so it must not put an incident of real gains under its heading. In
 * a replay, later runs have shown that of nearly all suspects that are left. */
static bool is_doubtful(const LntMember *member)
{
    return member->section->report->kind == LNT_REPORT_REPLAY
               ? member->entry->finding.verdict == LNT_VERDICT_SUSPECT
               : lnt_entry_tier(member->entry) == LNT_VERDICT_SUSPECT;
}

static const LntEntry *entry_at(const GPtrArray *members, guint index)
{
    return ((const LntMember *)members->pdata[index])->entry;
}

static bool has_members_in(const LntIncident *incident, LntListed listing)
{
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (member->listing == listing)
            return true;
    }
    return false;
}

static GPtrArray *members_in(const LntIncident *incident, LntListed listing)
{
    GPtrArray *members = g_ptr_array_new();
    for (int last = 0; last < 2; last++) {
        LNT_FOR_EACH (LntMember, member, incident->members) {
            if (member->listing == listing && is_doubtful(member) == last)
                g_ptr_array_add(members, member);
        }
    }
    return members;
}

static bool has_new_regression(const LntReport *report)
{
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        if (lnt_entries_count(section->entries, LNT_VERDICT_REGRESSED) > 0)
            return true;
    }
    return false;
}

/* A large suspect ranks among the new regressions, if there are any. */
static LntVerdict heading_of(const GPtrArray *members, bool ranks_suspects)
{
    for (guint i = 0; i < members->len; i++) {
        if (lnt_verdict_is_bad(entry_at(members, i)->finding.verdict))
            return entry_at(members, i)->finding.verdict;
    }
    const LntEntry *worst = entry_at(members, 0);
    return ranks_suspects ? lnt_entry_tier(worst) : worst->finding.verdict;
}

static void clear_excerpt(gpointer data)
{
    LntExcerpt *excerpt = data;
    g_ptr_array_unref(excerpt->members);
    g_ptr_array_unref(excerpt->shown);
    g_ptr_array_unref(excerpt->rows);
}

static int compare_excerpts(gconstpointer a, gconstpointer b)
{
    return lnt_entry_compare_harm(entry_at(((const LntExcerpt *)a)->members, 0),
                                  entry_at(((const LntExcerpt *)b)->members, 0));
}

/* The most rows that one incident may have, so that the small ones leave the rest to the large. */
static guint share_of(const GArray *excerpts, guint rows)
{
    guint share = 1;
    for (guint used = excerpts->len;; share++) {
        guint larger = 0;
        LNT_FOR_EACH (const LntExcerpt, excerpt, excerpts)
            larger += excerpt->members->len > share;
        used += larger;
        if (larger == 0 || used > rows)
            return share;
    }
}

/* The members that could get a row. With a table, that is only the worst of each of its series. */
static GPtrArray *list_candidates(const LntExcerpt *excerpt, bool has_table)
{
    GPtrArray *candidates = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH_POINTER (LntMember, member, excerpt->members) {
        if (!has_table || !member->row || g_hash_table_add(seen, (gpointer)member->row))
            g_ptr_array_add(candidates, member);
    }
    return candidates;
}

static bool is_first_of_its_kind(const GPtrArray *firsts, const LntEntry *entry)
{
    for (guint i = 0; i < firsts->len; i++) {
        const LntEntry *other = firsts->pdata[i];
        if (other->finding.verdict == entry->finding.verdict && other->metric == entry->metric)
            return false;
    }
    return true;
}

/* Shows the largest change of each verdict in each metric, and then the worst of the others. So a
 * hundred slower tests hide neither the one that grew nor the one that gained. */
static void choose(LntExcerpt *excerpt, const GPtrArray *candidates, guint share, guint minor_rows)
{
    g_autofree bool *chosen = g_new0(bool, candidates->len);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    guint for_kinds = share == G_MAXUINT ? 0 : (share + 1) / 2;
    for (guint i = 0; i < candidates->len && firsts->len < for_kinds; i++) {
        const LntEntry *entry = entry_at(candidates, i);
        chosen[i] = entry->finding.verdict != LNT_VERDICT_SUSPECT &&
                    is_first_of_its_kind(firsts, entry) &&
                    (firsts->len > 0 || lnt_verdict_is_bad(entry->finding.verdict));
        if (chosen[i])
            g_ptr_array_add(firsts, (gpointer)entry);
    }
    for (guint i = 0, room = share - firsts->len; i < candidates->len; i++) {
        bool is_urgent = lnt_entry_tier(entry_at(candidates, i)) <= LNT_VERDICT_REGRESSED;
        bool fits = room > 0 && (is_urgent || i < minor_rows);
        if (chosen[i] || fits)
            g_ptr_array_add(excerpt->shown, candidates->pdata[i]);
        room -= !chosen[i] && fits;
    }
}

static void fill(LntExcerpt *excerpt, guint share, guint minor_rows, bool has_table)
{
    g_autoptr(GPtrArray) candidates = list_candidates(excerpt, has_table && share != G_MAXUINT);
    choose(excerpt, candidates, share, minor_rows);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH_POINTER (LntMember, member, excerpt->shown) {
        g_hash_table_add(covered, member);
        if (has_table && member->row && g_hash_table_add(covered, (gpointer)member->row))
            g_ptr_array_add(excerpt->rows, (gpointer)member->row);
    }
    LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->members) {
        excerpt->rest +=
            !g_hash_table_contains(covered, member) && !g_hash_table_contains(covered, member->row);
    }
    /* A new finding that joins an earlier incident needs a title to say so. */
    guint size = excerpt->listing == LNT_LISTED_NEW ? excerpt->incident->members->len
                                                    : excerpt->members->len;
    excerpt->has_frame = size > 1 || excerpt->rows->len > 0;
}

LntOutline lnt_outline(const LntReport *report, LntListed listing, LntVerdict heading,
                       LntOutlineLimits limits)
{
    LntOutline outline = {.excerpts = lnt_array_new_full(LntExcerpt, clear_excerpt)};
    bool is_new = listing == LNT_LISTED_NEW,
         ranks_suspects = is_new && report->kind == LNT_REPORT_RUN && has_new_regression(report);
    LNT_FOR_EACH_POINTER (const LntIncident, incident, report->incidents) {
        if (incident->lead.listing > listing) /* and so are all after it */
            break;
        if (!has_members_in(incident, listing))
            continue;
        g_autoptr(GPtrArray) members = members_in(incident, listing);
        if (heading_of(members, ranks_suspects) != heading)
            continue;
        for (guint i = 0; i < members->len; i++)
            outline.count += entry_at(members, i)->finding.verdict == heading;
        LntExcerpt excerpt = {.incident = incident,
                              .listing = listing,
                              .heading = heading,
                              .members = g_steal_pointer(&members),
                              .shown = g_ptr_array_new(),
                              .rows = g_ptr_array_new()};
        g_array_append_val(outline.excerpts, excerpt);
    }
    g_array_sort(outline.excerpts, compare_excerpts);

    bool is_urgent = lnt_verdict_is_bad(heading);
    if (!is_urgent) {
        limits.incidents = MIN(limits.incidents, limits.minor_rows);
        limits.rows = MIN(limits.rows, limits.minor_rows);
    }
    for (guint i = limits.incidents; i < outline.excerpts->len; i++) {
        outline.rest += g_array_index(outline.excerpts, LntExcerpt, i).members->len;
        outline.rest_incidents++;
    }
    g_array_set_size(outline.excerpts, outline.excerpts->len - outline.rest_incidents);
    guint share = limits.rows_each           ? limits.rows_each
                  : limits.rows == G_MAXUINT ? G_MAXUINT
                                             : share_of(outline.excerpts, limits.rows);
    LNT_FOR_EACH (LntExcerpt, excerpt, outline.excerpts)
        fill(excerpt, share, limits.minor_rows, is_new && is_urgent && !limits.rows_each);
    return outline;
}

void lnt_outline_clear(LntOutline *outline)
{
    g_array_unref(outline->excerpts);
}

const LntMember *lnt_excerpt_regression(const LntExcerpt *excerpt)
{
    LNT_FOR_EACH_POINTER (const LntMember, member, excerpt->shown) {
        if (member->entry->finding.verdict == LNT_VERDICT_REGRESSED)
            return member;
    }
    return NULL;
}

char *lnt_excerpt_title(const LntExcerpt *excerpt)
{
    const LntIncident *incident = excerpt->incident;
    g_autofree char *counts = lnt_phrase_incident_counts(incident, excerpt->listing);
    g_autofree char *range = lnt_phrase_incident_range(incident);
    return g_strdup_printf("%s at %s (incident %s)", counts, range, incident->id);
}

char *lnt_excerpt_remarks(const LntExcerpt *excerpt, const LntMember *member, const char *lead)
{
    bool is_new = excerpt->listing == LNT_LISTED_NEW;
    bool is_unsaid = member->entry->finding.verdict == LNT_VERDICT_SUSPECT &&
                     !(is_new && excerpt->heading == LNT_VERDICT_SUSPECT);
    g_autofree char *first =
        LNT_PHRASE_JOIN("; ", g_strdup(is_unsaid ? "suspect" : ""), g_strdup(lead));
    return lnt_phrase_remarks_in(is_new && excerpt->has_frame ? excerpt->incident : NULL, first,
                                 member->entry);
}

char *lnt_outline_phrase_rest(const LntOutline *outline)
{
    if (outline->rest == outline->rest_incidents)
        return lnt_phrase_rest(outline->rest, NULL);
    return LNT_PHRASE_JOIN(" in ", lnt_phrase_rest(outline->rest, NULL),
                           lnt_phrase_count(outline->rest_incidents, "incident", "incidents"));
}

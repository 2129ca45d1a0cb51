/* Which of a run's findings a list of limited length shows, in the terminal and in a mail. */
#include "report/text/text.h"

enum { SHOWN_NOT_URGENT = 5, FEWEST_OF_A_GROUP = 3 };

/* A large group leaves room for the entries that follow it. */
static guint share_of(guint size, guint following, guint room)
{
    guint spare = room - MIN(room, following);
    return MIN(MIN(size, room), MAX(spare, FEWEST_OF_A_GROUP));
}

LntOutline lnt_outline(const GArray *entries, LntVerdict verdict, guint most)
{
    guint count = lnt_entries_count(entries, verdict), start = 0;
    LntOutline outline = {count, lnt_array_new(LntGroup), count};
    while (start < entries->len &&
           g_array_index(entries, LntEntry, start).finding.verdict != verdict)
        start++;
    bool urgent = verdict <= LNT_VERDICT_REGRESSED;
    guint room = urgent || most == G_MAXUINT ? most : MIN(most, SHOWN_NOT_URGENT);
    while (outline.rest > 0 && room > 0) {
        guint size = lnt_entries_group_size(entries, start);
        outline.rest -= size;
        LntGroup group = {&g_array_index(entries, LntEntry, start), size,
                          share_of(size, outline.rest, room)};
        g_array_append_val(outline.groups, group);
        room -= group.shown;
        start += size;
    }
    return outline;
}

void lnt_outline_clear(LntOutline *outline)
{
    g_array_unref(outline->groups);
}

#include "model/triage.h"

void lnt_triage_free(LntTriage *triage)
{
    if (!triage)
        return;
    g_free(triage->machine);
    g_free(triage->test);
    g_free(triage->metric);
    g_free(triage->revision);
    g_free(triage->new_name);
    g_free(triage->note);
    g_free(triage->url);
    g_free(triage);
}

bool lnt_triage_applies(const LntTriage *triage, const char *machine)
{
    return !triage->machine || g_str_equal(triage->machine, machine);
}

const char *lnt_triage_kind_name(LntTriageKind kind)
{
    static const char *const names[LNT_TRIAGE_KINDS] = {"accept", "mute", "rename", "restart",
                                                        "drop"};
    return names[kind];
}

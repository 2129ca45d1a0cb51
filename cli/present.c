#include "cli/present.h"

#include "report/formats.h"

guint lnt_cli_window(const LntCli *cli)
{
    return lnt_report_formats[cli->out.format].window;
}

static bool has_bad_news(const GArray *entries, LntPosition from)
{
    for (guint i = 0; i < entries->len; i++) {
        const LntFinding *finding = &g_array_index(entries, LntEntry, i).finding;
        if (finding->raised >= from &&
            (finding->verdict == LNT_VERDICT_REGRESSED || finding->verdict == LNT_VERDICT_FAILED))
            return true;
    }
    return false;
}

/* A patch that is measured twice raises its regression on the first of its runs. */
static bool fails_check(const LntSection *section)
{
    return has_bad_news(section->entries, section->last) ||
           (section->trial && has_bad_news(section->open, section->first_trial));
}

bool lnt_cli_present(LntCli *cli, const LntReport *report, GError **error)
{
    lnt_report_formats[cli->out.format].write(report, &cli->out);
    const LntSection *unchecked = NULL;
    for (guint i = 0; cli->check && i < report->sections->len; i++) {
        const LntSection *section = report->sections->pdata[i];
        if (fails_check(section))
            cli->status = LNT_EXIT_FINDINGS;
        else if (section->coverage.compared == 0)
            unchecked = section;
    }
    if (!unchecked || cli->status == LNT_EXIT_FINDINGS)
        return true;
    return lnt_fail(error,
                    "--check has nothing to compare against on machine '%s'" LNT_HINT
                    "it needs an earlier run of the same tests under the same machine name",
                    unchecked->history->machine);
}

#include "cli/sink.h"

#include "cli/messages.h"
#include "store/store.h"

bool lnt_cli_redirect(LntCli *cli, const char *path, GError **error)
{
    g_clear_pointer(&cli->sink, lnt_sink_free);
    if (path && lnt_store_is_ours(path))
        return lnt_fail(error, "--output would overwrite the store '%s'", path);
    cli->sink = lnt_sink_open(path, error);
    return cli->sink;
}

bool lnt_cli_flush(LntCli *cli, GError **error)
{
    lnt_messages_clear_progress();
    if (!lnt_sink_write(cli->sink, cli->out.text->str, cli->out.text->len, error))
        return false;
    g_string_truncate(cli->out.text, 0);
    return true;
}

/* What a command is, and what it is given. */
#pragma once

#include "engine/engine.h"
#include "engine/view.h"
#include "report/output.h"

enum { LNT_EXIT_DONE, LNT_EXIT_FINDINGS, LNT_EXIT_ERROR, LNT_EXIT_UNDECIDED };

/* Options that several commands share. */
typedef enum {
    LNT_TAKES_MACHINE = 1 << 0,  /* --machine, to select */
    LNT_TAKES_REVISION = 1 << 1, /* --revision, to select */
    LNT_TAKES_FILES = 1 << 2,    /* --from, --columns and --verbose */
    LNT_TAKES_CHECK = 1 << 3,    /* --check */
    LNT_TAKES_ALL = 1 << 4,      /* --all */
} LntShared;

/* The values of --format that a command takes. */
#define LNT_FORMAT_BIT(format) (1U << (format))
#define LNT_ALL_FORMATS (LNT_FORMAT_BIT(LNT_FORMATS) - 1)
#define LNT_TABLE_FORMATS (LNT_ALL_FORMATS & ~LNT_FORMAT_BIT(LNT_FORMAT_HTML))

/* An option sets exactly one of the four variables. A flag has no placeholder. */
typedef struct {
    const char *name, *placeholder, *description;
    char **text;
    char ***texts; /* for an option that may be repeated */
    int *number;
    gboolean *flag;
    /* The hint for a user who gives `text` two values. If it is NULL, the last one counts. */
    const char *if_repeated;
} LntOption;

typedef struct LntSink LntSink;

typedef struct {
    /* Each is NULL or FALSE where it was not given. */
    char *db, *config, *repo, *format, *output, *machine, *revision, *from, *columns;
    gboolean verbose, check, all;

    const char *const *args; /* ends with NULL */
    guint n_args;
    int variant; /* the command's */

    LntEngine *engine; /* set by lnt_cli_open, and freed when the command returns */

    /* A command appends its result here. It is written out when the command has succeeded. */
    LntOutput out;
    LntSink *sink;
    GError *write_error; /* the first failure to write to it, after which nothing is written */
    int status;          /* of a command that succeeds; LNT_EXIT_DONE unless it sets another */
} LntCli;

/* --help, the man page and the completions all come from this. Its text is ASCII. */
typedef struct {
    const char *name;         /* one word, or two: "profile diff" */
    const char *arguments;    /* "TEST [PATH...]", which also says how many it takes; or NULL */
    const char *summary;      /* one short line, in lower case */
    const char *description;  /* lines of up to 78 columns */
    const char *examples;     /* command lines, each after a line "# what it does" */
    guint shared;             /* LntShared */
    guint formats;            /* 0 if it takes neither --format nor --output */
    const LntOption *options; /* its own, ended by an empty one; or NULL */
    bool (*run)(LntCli *cli, GError **error);
    int variant; /* tells apart the commands that share `run` */
} LntCommand;

/* Ends with NULL. */
extern const LntCommand *const lnt_commands[];

/* open.c */

/* --db, else $LNT_ANALYZE_DB, else ./lnt-analyze.db. */
const char *lnt_cli_store_path(const LntCli *cli);

/* False too for an empty file, such as mktemp leaves. */
bool lnt_cli_has_store(const LntCli *cli);

/* What a command does with the store. */
typedef enum {
    LNT_ACCESS_NONE,
    LNT_ACCESS_IF_ANY, /* reads it if there is one */
    LNT_ACCESS_READ,
    LNT_ACCESS_WRITE,
    LNT_ACCESS_CREATE,
} LntAccess;

/* Sets cli->engine to the settings, and the store if the command needs it. This frees any earlier
 * engine, so none of its histories may be left. */
bool lnt_cli_open(LntCli *cli, LntAccess access, GError **error);

/* The histories that the command's options select, in the files or, if `paths` is NULL or empty, in
 * the store. It is for lnt_engine_histories and its relatives. */
LntSource lnt_cli_source(const LntCli *cli, const char *const *paths);

/* Opens the store, unless the source has files, and returns the LntHistory that it selects. */
GPtrArray *lnt_cli_histories(LntCli *cli, const LntSource *source, GError **error);

/* Opens the store, and returns the one history that the options select: that of the last import,
 * where a machine has several lines. With LNT_ACCESS_CREATE, it is the line that a run of
 * --revision will continue, and may have no runs yet. */
LntHistory *lnt_cli_one_history(LntCli *cli, LntAccess access, GError **error);

/* output.c */

/* Makes `path` the command's sink, in place of any that it has. Refuses to overwrite a store. */
bool lnt_cli_redirect(LntCli *cli, const char *path, GError **error);

/* Appends a report to cli->out in the chosen format, and applies --check. */
bool lnt_cli_present(LntCli *cli, LntReport *report, GError **error);

/* Writes out what cli->out holds so far, for a command whose result is long. */
bool lnt_cli_flush(LntCli *cli, GError **error);

/* A line on standard error, with control characters made visible. */
void lnt_cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that the next one replaces. It is shown only on a terminal, and from a second after
 * lnt_cli_start_clock on. */
void lnt_cli_start_clock(void);
void lnt_cli_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints an error and its hint. main does this for a command that fails. */
void lnt_cli_complain(const GError *error);

/* What a command is, and what it is given. */
#pragma once

#include "engine/view.h"
#include "report/output.h"

enum { LNT_EXIT_DONE, LNT_EXIT_FINDINGS, LNT_EXIT_ERROR };

/* Options that several commands share. */
typedef enum {
    LNT_TAKES_OUTPUT = 1 << 0,   /* --output */
    LNT_TAKES_MACHINE = 1 << 1,  /* --machine, to select */
    LNT_TAKES_REVISION = 1 << 2, /* --revision, to select */
    LNT_TAKES_FILES = 1 << 3,    /* --from and --verbose */
    LNT_TAKES_CHECK = 1 << 4,    /* --check */
    LNT_TAKES_ALL = 1 << 5,      /* --all */
} LntShared;

/* The values of --format that a command takes. */
#define LNT_FORMAT_BIT(format) (1U << (format))
#define LNT_ALL_FORMATS (LNT_FORMAT_BIT(LNT_FORMATS) - 1)
#define LNT_TABLE_FORMATS (LNT_ALL_FORMATS & ~LNT_FORMAT_BIT(LNT_FORMAT_HTML))

#define LNT_MANY G_MAXUINT

typedef struct LntSink LntSink;

typedef struct {
    /* Each is NULL or FALSE where it was not given. */
    char *db, *config, *repo, *format, *output, *machine, *revision, *from;
    gboolean verbose, check, all;

    const char *const *args; /* ends with NULL */
    guint n_args;

    /* A command appends its result here. It is written out when the command has succeeded. */
    LntOutput out;
    LntSink *sink;
    int status; /* of a command that succeeds; LNT_EXIT_DONE unless it sets another */
} LntCli;

/* --help, the man page and the completions all come from this. Its text is ASCII. */
typedef struct {
    const char *name;      /* one word, or two: "profile diff" */
    const char *arguments; /* "OLD NEW", or NULL */
    guint min_args, max_args;
    const char *summary;     /* one short line, in lower case */
    const char *description; /* lines of up to 78 columns */
    const char *examples;    /* command lines, each after a line "# what it does" */
    guint shared;            /* LntShared */
    guint formats;           /* 0 if it takes no --format */
    /* Its own options, or NULL. Text is G_OPTION_ARG_FILENAME, which no locale converts. */
    const GOptionEntry *options;
    bool (*run)(LntCli *cli, GError **error);
} LntCommand;

/* Ends with NULL. */
extern const LntCommand *const lnt_commands[];

/* Makes `path` the command's sink, in place of any that it has. Refuses to overwrite a store. */
bool lnt_cli_redirect(LntCli *cli, const char *path, GError **error);

/* Appends a report to cli->out in the chosen format, and applies --check. */
bool lnt_cli_present(LntCli *cli, const LntReport *report, GError **error);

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

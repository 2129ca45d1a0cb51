/* The columns of each table, in the order of assets/format*.sql and without the checksum that ends
 * each row. Rows are written in this order too. Private to this folder. */
#pragma once

#include <glib.h>

/* One value of SQLite. The fields that do not go with its type are zero. */
typedef struct {
    int type; /* SQLITE_INTEGER and so on */
    gint64 integer;
    double real;
    const char *text; /* or the bytes of a blob */
    size_t size;
} LntValue;

enum { LNT_SQL_MAX_COLUMNS = 24 };

/* A query fills `column`, and the member for its table gives those values their names. */
typedef union {
    LntValue column[LNT_SQL_MAX_COLUMNS];
    struct {
        LntValue id, name, tests, series, runs, batches, experiments;
    } machine;
    struct {
        LntValue machine, id, name;
    } test;
    struct {
        LntValue machine, id, test, metric, unit, better, cover;
    } series;
    struct {
        LntValue machine, id, revision, named_by;
    } run;
    struct {
        LntValue machine, id, run, time, imported, fingerprint; /* `digest` in SQL */
    } batch;
    struct {
        LntValue machine, batch, time;
    } replaced;
    struct {
        LntValue machine, batch, encoding, packed;
    } blob; /* the tables `outcomes`, `samples` and `intervals` */
    struct {
        LntValue machine, id, packed;
    } facts;
    struct {
        LntValue machine, batch, setup, versions;
    } batch_facts;
    struct {
        LntValue machine, series;
    } exact;
    struct {
        LntValue machine, test, program, family;
    } owner;
    struct {
        LntValue machine, run, test, bytes;
    } profile;
    struct {
        LntValue id, machine, time, kind, test, metric, revision, last_good, since, conclusion,
            arms, median_before, median_after, change, change_low, change_high, p_value, confidence;
    } experiment;
    struct {
        LntValue machine, revision, experiments, earliest, digest;
    } tally;
    struct {
        LntValue experiment, id, test, revision, hash, samples;
    } arm;
    struct {
        LntValue machine, since, test, metric, culprit, author, subject, searched, cause, files,
            failure, function, file, line;
    } explanation;
    struct {
        LntValue id, kind, time, until, machine, test, metric, revision, new_name, note, url;
    } triage;
    struct {
        LntValue machine, event, time, verdict, reason;
    } counter;
    struct {
        LntValue machine, revision, newest_batch;
    } mail_mark;
    struct {
        LntValue machine, test, metric, verdict, last_good, since, revision;
    } mailed;
    struct {
        LntValue machine, slot, start, position, key, size, bytes;
    } checkpoint;
} LntSqlRow;

/* The values of `row` that are columns of `table`, which names a member of LntSqlRow. */
#define LNT_ROW_VALUES(row, table) ((LntValues){(row).column, sizeof(row).table / sizeof(LntValue)})

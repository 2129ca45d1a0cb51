#include "ingest/csv/roles.h"

#include <string.h>

#include "ingest/csv/calendar.h"
#include "ingest/csv/cells.h"
#include "ingest/words.h"

#define RUN_NAMES LNT_REVISION_NAMES " " LNT_WEAK_REVISION_NAMES " run"
/* Beside a date, these may name a job as well as number the runs. */
#define DOUBTFUL_NAMES "order build release nightly run batch index"
#define COUNTER_NAMES "# no no. nr nr. id week"
#define CLOCK_NAMES "start started start_time end ended end_time finish finished"

/* Fewer measurements than this often rise by chance. */
enum { ROWS_OF_A_COUNT = 5 };

/* Dates under an unknown heading are looked for in so many columns. */
enum { DATE_COLUMNS = 3 };

typedef enum { HOLDS_MEASUREMENTS, HOLDS_LABELS, HOLDS_EITHER } Content;

static const char *cell_at(char **row, int column)
{
    return column < (int)g_strv_length(row) ? row[column] : "";
}

/* A large number alone could be a measurement. */
static bool is_written_date(const char *text)
{
    return !lnt_cell_is_value(text) && lnt_calendar_is_time(text);
}

bool lnt_roles_is_header(const LntCandidate *candidate)
{
    char **cells = candidate->cells;
    int test = lnt_header_find(cells, LNT_TEST_NAMES);
    if (g_strv_length(cells) < 2 || lnt_header_find(cells, "value") >= 0 ||
        (test >= 0 && !lnt_cell_is_value(cell_at(candidate->below, test))))
        return false;
    if (lnt_header_find(cells, RUN_NAMES " " LNT_TIME_NAMES) >= 0)
        return !is_written_date(cells[1]); /* as in a title "Date,2024-01-31" */
    bool has_date = false;
    for (char **cell = candidate->below; *cell && cell < candidate->below + DATE_COLUMNS; cell++)
        has_date |= is_written_date(*cell);
    return has_date && *cells[1] && !is_written_date(cells[0]) && !is_written_date(cells[1]) &&
           !lnt_cell_is_value(cells[1]);
}

/* The first cell of the column that is not empty, or "". */
static const char *first_cell(const GPtrArray *rows, int column)
{
    for (guint i = 0; column >= 0 && i < rows->len; i++) {
        if (*lnt_preview_cell(rows, i, column))
            return lnt_preview_cell(rows, i, column);
    }
    return "";
}

static bool is_newest_first(const GPtrArray *rows, int column)
{
    LntCalendar calendar = {0};
    gint64 last = LNT_NO_TIME;
    int balance = 0;
    for (guint i = 0; i < rows->len; i++) {
        LntDate date = lnt_calendar_time(&calendar, lnt_preview_cell(rows, i, column), 0);
        gint64 time = date.time[calendar.against[LNT_DAY_FIRST] ? LNT_MONTH_FIRST : LNT_DAY_FIRST];
        if (time != LNT_NO_TIME && last != LNT_NO_TIME)
            balance += (time > last) - (time < last);
        last = time;
    }
    lnt_calendar_clear(&calendar);
    return balance < 0;
}

/* Labels are text, or whole numbers that count up with the dates. */
static Content find_content(const GPtrArray *rows, int column, int dates)
{
    if (!lnt_cell_is_value(first_cell(rows, column)))
        return HOLDS_LABELS;
    bool falls = is_newest_first(rows, dates);
    guint count = 0, steps = 0;
    guint64 last = 0;
    for (guint i = 0; i < rows->len; i++) {
        const char *text = lnt_preview_cell(rows, i, column);
        guint64 number = 0;
        if (!*text || !lnt_calendar_is_time(lnt_preview_cell(rows, i, dates)))
            continue;
        if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &number, NULL) ||
            (count > 0 && (falls ? number > last : number < last)))
            return HOLDS_MEASUREMENTS;
        steps += count++ > 0 && number != last;
        last = number;
    }
    return count < ROWS_OF_A_COUNT        ? HOLDS_EITHER
           : steps >= ROWS_OF_A_COUNT - 1 ? HOLDS_LABELS
                                          : HOLDS_MEASUREMENTS;
}

static void find_time(const LntTable *table, const GPtrArray *rows, LntRunColumns *run)
{
    const char *time = first_cell(rows, run->time);
    if (*time && lnt_word_rank(table->header[run->time], "time") && lnt_cell_is_value(time) &&
        !lnt_calendar_is_time(time)) {
        run->clock = run->time;
        run->time = -1;
    }
    for (int i = 0; run->time < 0 && i < DATE_COLUMNS && table->header[i]; i++) {
        if (i != run->revision && !lnt_word_rank(table->header[i], RUN_NAMES) &&
            is_written_date(first_cell(rows, i)))
            run->time = i;
    }
    /* With nothing else in the table, a time beside a date is what was measured. */
    if (run->time < 0 || !strchr(first_cell(rows, run->clock), ':') || table->n_columns == 2)
        run->clock = -1;
}

/* No commit and no host is called 12.5. */
static bool is_job(const LntTable *table, const GPtrArray *rows, int column)
{
    const char *cell = first_cell(rows, column);
    return column >= 0 && lnt_word_rank(table->header[column], "commit host") &&
           strpbrk(cell, ".,:") && lnt_cell_is_value(cell);
}

/* Beside dates, a column is the revision only if its content fits. */
static void check_revision(LntTable *table, const GPtrArray *rows, LntRunColumns *run)
{
    const char *name = run->revision < 0 ? "" : table->header[run->revision];
    if (run->time < 0 || !lnt_word_rank(name, DOUBTFUL_NAMES))
        return;
    Content content = find_content(rows, run->revision, run->time);
    if (content == HOLDS_EITHER)
        lnt_reading_fail(table->reading,
                         "column '%s' may number the runs or be a test" LNT_HINT
                         "call it 'revision' or, if it is a test, '%s job'",
                         name, name);
    if (content == HOLDS_MEASUREMENTS)
        run->revision = -1;
}

/* For a column that has no other role. */
static bool is_test(const LntTable *table, const GPtrArray *rows, int column, int dates)
{
    const char *name = table->header[column];
    bool is_label = false;
    if (lnt_word_rank(name, DOUBTFUL_NAMES))
        is_label = dates >= 0 ? find_content(rows, column, dates) == HOLDS_LABELS
                              : lnt_word_rank(name, "run batch") != 0;
    else if (lnt_word_rank(name, CLOCK_NAMES))
        is_label = strchr(first_cell(rows, column), ':') != NULL;
    else if (lnt_word_rank(name, RUN_NAMES " hash " COUNTER_NAMES))
        return dates >= 0 && is_job(table, rows, column);
    if (!*name && *first_cell(rows, column))
        lnt_reading_note(table->reading, "column %d has no heading, and is left out", column + 1);
    if (is_label)
        lnt_reading_note(table->reading, "column '%s' tells runs apart, and is not read as a test",
                         name);
    return *name && !is_label;
}

LntRoles lnt_roles_find(LntTable *table, const GPtrArray *rows)
{
    LntRoles roles = {.run = lnt_run_columns_find(table),
                      .metric = lnt_table_column(table, "metric"),
                      .unit = lnt_table_column(table, "unit units"),
                      .is_test = g_new(bool, table->n_columns)};
    LntRunColumns *run = &roles.run;
    find_time(table, rows, run);
    if (run->revision < 0 && run->time < 0)
        run->revision = lnt_table_column(table, LNT_WEAK_REVISION_NAMES " run");
    if (run->revision < 0 && run->time < 0)
        lnt_reading_fail(table->reading, "no column says which run a row is" LNT_HINT
                                         "add a column 'revision' or 'date'");
    if (run->time >= 0 && is_job(table, rows, run->revision))
        run->revision = -1;
    if (is_job(table, rows, run->machine))
        run->machine = -1;
    check_revision(table, rows, run);
    for (int i = 0; table->header[i]; i++) {
        bool has_role = i == run->machine || i == run->revision || i == run->time ||
                        i == run->clock || i == roles.metric || i == roles.unit;
        roles.is_test[i] = !has_role && is_test(table, rows, i, run->time);
    }
    return roles;
}

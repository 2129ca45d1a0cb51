#include "ingest/csv/headings.h"

#include <math.h>
#include <string.h>

#include "ingest/csv/runs.h"
#include "ingest/date.h"
#include "ingest/parse.h"

#define TIMES "time runtime latency duration elapsed wall walltime real"
#define MEDIANS "median p50"
#define MEANS "mean avg average estimate"
#define EXTREMES "min max best worst fastest slowest total sum p75 p90 p95 p99 p999"
#define STATISTICS MEDIANS " " MEANS " " EXTREMES
#define SPREADS                                                                                    \
    "stddev stdev std sd dev deviation stderr sem mad iqr variance cv rsd err error margin ci "    \
    "ci95 lower upper low high lo hi lb ub"
#define MEMORY "rss maxrss mem memory heap peak alloc allocs allocated allocations"
#define MEASURED                                                                                   \
    TIMES " " STATISTICS " " MEMORY " cpu cycles instructions misses faults throughput bandwidth " \
          "score speedup ratio rate pct percent code binary"
/* These are chosen, although they may have a unit of time. */
#define LIMITS "param parameter timeout delay interval budget limit"
#define PARAMETERS                                                                                 \
    "size n len length threads thread nthreads procs processes workers jobs cores concurrency "    \
    "batch "                                                                                       \
    "depth width level input"
#define SETTINGS                                                                                   \
    "os platform arch compiler toolchain python interpreter engine backend variant config "        \
    "configuration mode impl implementation target device library framework language algorithm "   \
    "dataset"
#define REMARKS                                                                                    \
    "comment comments note notes remark remarks message subject author url link date timestamp "   \
    "ts weekday day week pid seed uuid"
/* Numbers under these count how a suite's tests ended. */
#define TALLIES "passed fail failed failure failures warn warnings crash crashes skipped"
#define COUNTERS                                                                                   \
    "run runs rep reps repeat repeats repetition repetitions replicate iteration iterations iter " \
    "iters sample samples trial trials round rounds loops attempt row i"
#define NUMBERINGS "id no nr num number index idx count"

static bool has_word(char **words, const char *list)
{
    for (; *words; words++) {
        if (lnt_word_find(*words, list))
            return true;
    }
    return false;
}

const char *lnt_column_unit(const char *heading, const char *cell)
{
    g_autofree char *bracketed = NULL;
    g_autofree char *name = lnt_heading_split(heading, &bracketed);
    const char *unit = bracketed ? bracketed : lnt_name_unit(heading);
    double value = NAN;
    if (!unit && !lnt_cell_value(&(LntNumberStyle){0}, cell, 1, &value, &unit))
        return NULL;
    return g_intern_string(unit);
}

/* Whether it is "run", "trial_id", "n_samples" or "#", but not "query_id". */
static bool counts_repeats(char **words)
{
    for (char **word = words; *word; word++) {
        if (!lnt_word_find(*word, COUNTERS " " NUMBERINGS) &&
            !(words[1] && lnt_word_find(*word, "n")))
            return false;
    }
    return true;
}

/* Whether it is "pass" or "known_failures", but not "render_pass". */
static bool is_tally(char **words)
{
    guint count = g_strv_length(words);
    return count > 0 && lnt_word_find(words[count - 1], count == 1 ? TALLIES " pass" : TALLIES);
}

/* Under a unit of time, a first cell of text is a failure or a mistake. */
static bool holds_numbers(const char *heading, const char *cell)
{
    return lnt_cell_is_value(cell) ||
           (lnt_unit_is_time(lnt_unit_of(lnt_column_unit(heading, "")).base) &&
            !lnt_date_is_time(cell));
}

LntColumnKind lnt_column_kind(const char *heading, const char *cell)
{
    g_auto(GStrv) words = lnt_name_words(heading);
    bool is_number = holds_numbers(heading, cell);
    const char *unit = is_number ? lnt_unit_of(lnt_column_unit(heading, cell)).base : NULL;
    if (has_word(words, LIMITS))
        return LNT_COLUMN_PARAMETER;
    if (is_number && has_word(words, SPREADS))
        return LNT_COLUMN_SPREAD;
    /* A size may as well be that of the input. */
    if (is_number && (has_word(words, MEASURED) || (unit && strcmp(unit, LNT_UNIT_BYTES) != 0)))
        return LNT_COLUMN_MEASUREMENT;
    if (is_number && has_word(words, "per") && !has_word(words, PARAMETERS))
        return LNT_COLUMN_MEASUREMENT;
    if (has_word(words, REMARKS) || (is_number && is_tally(words)) ||
        (!is_number && lnt_date_is_time(cell)) ||
        (counts_repeats(words) && (is_number || strpbrk(cell, G_CSET_DIGITS))))
        return LNT_COLUMN_REMARK;
    return has_word(words, SETTINGS)     ? LNT_COLUMN_SETTING
           : has_word(words, PARAMETERS) ? LNT_COLUMN_PARAMETER
                                         : LNT_COLUMN_UNKNOWN;
}

bool lnt_column_is_parameter(const char *heading, const char *cell)
{
    g_auto(GStrv) words = lnt_name_words(heading);
    return has_word(words, LIMITS " " PARAMETERS) &&
           lnt_column_kind(heading, cell) == LNT_COLUMN_PARAMETER;
}

bool lnt_column_is_status(const char *heading, const GPtrArray *rows, int column)
{
    g_auto(GStrv) words = lnt_name_words(heading);
    if (!has_word(words, "status"))
        return false;
    LntStatus status;
    for (guint row = 0; row < rows->len; row++) {
        const char *cell = lnt_preview_cell(rows, row, column);
        if (*cell && lnt_parse_status(cell, &status))
            return true;
    }
    return !*lnt_preview_first(rows, column);
}

static bool is_unit_of_time(const char *word)
{
    return lnt_unit_is_time(lnt_unit_parse(word).base);
}

bool lnt_heading_is_plain_time(const char *heading)
{
    g_auto(GStrv) words = lnt_name_words(heading);
    for (char **word = words; *word; word++) {
        bool is_operation = word > words && lnt_word_find(word[-1], "per");
        if (!is_operation && !is_unit_of_time(*word) &&
            !lnt_word_find(*word, TIMES " " STATISTICS " value execution exec run clock per op"))
            return false;
    }
    return *words;
}

bool lnt_number_is_round(const char *text)
{
    const char *mark = strpbrk(text, ".,");
    if (!mark || !mark[1 + strspn(mark + 1, "0")])
        return true;
    size_t digits = 0;
    for (text += strspn(text, "0.,+-"); g_ascii_isdigit(*text) || text == mark; text++)
        digits += text != mark;
    return digits <= 2;
}

bool lnt_column_is_round(const GPtrArray *rows, int column)
{
    for (guint row = 0; row < rows->len; row++) {
        if (!lnt_number_is_round(lnt_preview_cell(rows, row, column)))
            return false;
    }
    return true;
}

/* How well a statistic stands for its samples, the best first. */
typedef enum { MEDIAN, MEAN, PLAIN, EXTREME } Rank;

typedef struct {
    int column;
    Rank rank;
    char *quantity;   /* the heading without its statistic and unit of time */
    const char *unit; /* the base unit, or NULL */
} Candidate;

static void clear_candidate(gpointer data)
{
    g_free(((Candidate *)data)->quantity);
}

static Candidate candidate_of(int column, char **words, const char *unit)
{
    GString *quantity = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (!lnt_word_find(*word, STATISTICS) && !is_unit_of_time(*word))
            g_string_append(quantity, *word);
    }
    bool is_extreme = has_word(words, EXTREMES) && !has_word(words, MEMORY);
    /* "total_ms" may be the sum of all samples, but "total_time_ms" is a measurement. */
    is_extreme &= quantity->len == 0 || !has_word(words, "total");
    Rank rank = has_word(words, MEDIANS) ? MEDIAN
                : has_word(words, MEANS) ? MEAN
                : is_extreme             ? EXTREME
                                         : PLAIN;
    return (Candidate){column, rank, g_string_free(quantity, FALSE), unit};
}

/* Takes out the candidates that a better one makes redundant. An extreme is kept only where nothing
 * else is in its unit. */
static GArray *best_of(const GArray *candidates)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH (const Candidate, one, candidates) {
        const Candidate *best = g_hash_table_lookup(ranks, one->quantity);
        if (!best || one->rank < best->rank)
            g_hash_table_insert(ranks, one->quantity, (gpointer)one);
        if (one->rank != EXTREME)
            g_hash_table_add(units, (gpointer)one->unit);
    }
    GArray *columns = lnt_array_new(int);
    LNT_FOR_EACH (const Candidate, one, candidates) {
        const Candidate *best = g_hash_table_lookup(ranks, one->quantity);
        if (one->rank == best->rank &&
            !(one->rank == EXTREME && g_hash_table_contains(units, one->unit)))
            g_array_append_val(columns, one->column);
    }
    return columns;
}

GArray *lnt_measured_columns(char **header, const char *const *cells, bool need_units)
{
    g_autoptr(GArray) candidates = lnt_array_new_full(Candidate, clear_candidate);
    for (int i = 0; header[i]; i++) {
        if (!*header[i] || !holds_numbers(header[i], cells[i]))
            continue;
        LntColumnKind kind = lnt_column_kind(header[i], cells[i]);
        const char *unit = lnt_unit_of(lnt_column_unit(header[i], cells[i])).base;
        g_auto(GStrv) words = lnt_name_words(header[i]);
        bool is_time = has_word(words, TIMES) || lnt_heading_is_plain_time(header[i]);
        if (need_units && kind == LNT_COLUMN_MEASUREMENT && !unit && is_time &&
            !lnt_column_is_time(header[i], cells[i]))
            return lnt_array_new(int);
        bool counts = need_units
                          ? kind == LNT_COLUMN_MEASUREMENT && unit
                          : *cells[i] && kind != LNT_COLUMN_REMARK && kind != LNT_COLUMN_SPREAD;
        if (counts) {
            Candidate candidate = candidate_of(i, words, unit);
            g_array_append_val(candidates, candidate);
        }
    }
    return best_of(candidates);
}

/* The base unit that a heading has through a last word "s" or "sec" with no "per"; or NULL. */
static const char *unit_by_seconds(const char *heading, char **words)
{
    guint count = g_strv_length(words);
    return count > 1 && lnt_word_find(words[count - 1], "s sec") && !has_word(words, "per") &&
                   !strchr(heading, '(')
               ? lnt_unit_of(lnt_name_unit(heading)).base
               : NULL;
}

void lnt_drop_doubtful_times(char **header, GArray *columns)
{
    g_autoptr(GArray) clear = lnt_array_new(int);
    bool has_rate = false;
    LNT_FOR_EACH (const int, column, columns) {
        g_auto(GStrv) words = lnt_name_words(header[*column]);
        const char *unit = unit_by_seconds(header[*column], words);
        has_rate |= unit && !lnt_unit_is_time(unit);
        if (!lnt_unit_is_time(unit) || has_word(words, TIMES " " STATISTICS " cpu user sys"))
            g_array_append_val(clear, *column);
    }
    if (has_rate)
        g_array_append_vals(g_array_set_size(columns, 0), clear->data, clear->len);
}

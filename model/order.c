#include "model/order.h"

#include <string.h>

#define DIGITS "0123456789"

/* The length of what comes before the number, or -1 if the rest is no dotted number. */
static gssize number_prefix(const char *revision)
{
    size_t prefix = strcspn(revision, DIGITS);
    /* "a123456" is a git hash. */
    if (prefix > 0 && strspn(revision, "abcdefABCDEF") == prefix)
        return -1;
    for (const char *rest = revision + prefix;; rest++) {
        size_t digits = strspn(rest, DIGITS);
        rest += digits;
        if (digits == 0 || *rest != '.')
            return digits > 0 && *rest == '\0' ? (gssize)prefix : -1;
    }
}

static bool is_plain_prefix(const char *revision, gssize length)
{
    return length == 0 || (length == 1 && strchr("rRvV", revision[0]));
}

bool lnt_history_is_numbered(const LntHistory *history)
{
    const char *first = history->runs->len ? lnt_history_revision(history, 0) : "0";
    gssize first_length = number_prefix(first);
    for (LntPosition i = 0; i < history->runs->len; i++) {
        const char *revision = lnt_history_revision(history, i);
        gssize length = number_prefix(revision);
        if (length < 0 || lnt_history_run(history, i)->naming != LNT_NAMED_BY_INPUT)
            return false;
        bool alike = length == first_length && strncmp(first, revision, (size_t)length) == 0;
        if (!alike && !(is_plain_prefix(first, first_length) && is_plain_prefix(revision, length)))
            return false;
    }
    return true;
}

static int compare_numbers(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const char *left_name = (*(LntRun *const *)a)->revision;
    const char *right_name = (*(LntRun *const *)b)->revision;
    const char *left = left_name + strcspn(left_name, DIGITS);
    const char *right = right_name + strcspn(right_name, DIGITS);
    while (*left && *right) {
        left += strspn(left, "0");
        right += strspn(right, "0");
        size_t n_left = strspn(left, DIGITS), n_right = strspn(right, DIGITS);
        int order = n_left != n_right ? LNT_COMPARE(n_left, n_right) : memcmp(left, right, n_left);
        if (order != 0)
            return order;
        left += n_left + (left[n_left] == '.');
        right += n_right + (right[n_right] == '.');
    }
    return *left || *right ? (*left ? 1 : -1) : strcmp(left_name, right_name);
}

static int compare_arrivals(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return LNT_COMPARE((*(LntRun *const *)a)->arrival, (*(LntRun *const *)b)->arrival);
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer keys)
{
    gint64 left = *(gint64 *)g_hash_table_lookup(keys, *(LntRun *const *)a);
    gint64 right = *(gint64 *)g_hash_table_lookup(keys, *(LntRun *const *)b);
    return LNT_COMPARE(left, right);
}

static gint64 rank_of(const LntRun *run, GHashTable *ranks)
{
    guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(ranks, run->revision));
    return rank ? rank : LNT_NO_TIME;
}

/* Sorts by rank or, if `ranks` is NULL, by time. A run that lacks this key follows all that are
 * before it now. Returns how many runs have the key. */
static guint sort_by_key(LntHistory *history, GHashTable *ranks)
{
    g_autofree gint64 *values = g_new(gint64, history->runs->len);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    gint64 latest = LNT_NO_TIME;
    guint known = 0;
    for (LntPosition i = 0; i < history->runs->len; i++) {
        LntRun *run = lnt_history_run(history, i);
        gint64 key = ranks ? rank_of(run, ranks) : lnt_run_time(run);
        known += key != LNT_NO_TIME;
        latest = MAX(latest, key);
        values[i] = key == LNT_NO_TIME ? latest : key;
        g_hash_table_insert(keys, run, &values[i]);
    }
    lnt_history_sort_by(history, compare_keys, keys);
    return known;
}

void lnt_history_sort(LntHistory *history, GHashTable *ranks)
{
    if (lnt_history_is_numbered(history)) {
        lnt_history_sort_by(history, compare_numbers, NULL);
        history->order = LNT_ORDER_NUMBER;
        return;
    }
    lnt_history_sort_by(history, compare_arrivals, NULL);
    bool all_timed = sort_by_key(history, NULL) == history->runs->len;
    bool all_files = true;
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs)
        all_files &= run->naming == LNT_NAMED_BY_ARRIVAL &&
                     g_array_index(run->batches, LntBatch, 0).stored_id == 0;
    history->order = all_timed   ? LNT_ORDER_TIME
                     : all_files ? LNT_ORDER_FILE_NAME
                                 : LNT_ORDER_ARRIVAL;
    if (ranks && sort_by_key(history, ranks) > 0)
        history->order = LNT_ORDER_ANCESTRY;
}

const char *lnt_order_name(LntOrder order)
{
    static const char *const names[] = {"number", "ancestry", "time", "file name", "arrival"};
    return names[order];
}

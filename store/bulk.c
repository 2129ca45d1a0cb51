#include "store/bulk.h"

void lnt_bulk_insert(LntBulk *bulk, LntValues row)
{
    g_assert(row.count < LNT_SQL_MAX_COLUMNS);
    for (size_t i = 0; i < row.count; i++)
        bulk->values[bulk->n_values++] = row.items[i];
    bulk->values[bulk->n_values++] = lnt_sql_int((gint64)lnt_sql_checksum(row));
    if (++bulk->n_rows == LNT_BULK_ROWS)
        lnt_bulk_flush(bulk);
}

void lnt_bulk_flush(LntBulk *bulk)
{
    if (bulk->n_rows == 0)
        return;
    g_autoptr(GString) row = g_string_new("(?");
    for (size_t i = 1; i < bulk->n_values / bulk->n_rows; i++)
        g_string_append(row, ",?");
    g_string_append_c(row, ')');
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES %s", bulk->table, row->str);
    for (size_t i = 1; i < bulk->n_rows; i++)
        g_string_append(g_string_append_c(sql, ','), row->str);
    lnt_sql_run(bulk->store, sql->str, (LntValues){bulk->values, bulk->n_values});
    bulk->n_rows = bulk->n_values = 0;
}

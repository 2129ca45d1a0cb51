/* The findings of a replay for the terminal, one line each. */
#include "report/phrase.h"
#include "report/text/text.h"

static const LntOutlineLimits WORST_FEW = {
    .incidents = G_MAXUINT, .minor_rows = G_MAXUINT, .rows_each = 3};

static LntTable *replay_table_new(void)
{
    return lnt_table_new("run,verdict,>change,95% interval,between,binary,machine,test");
}

/* `machine` may be NULL. */
static void add_raised(LntTable *table, const LntEntry *entry, const char *machine)
{
    lnt_table_take(table, lnt_phrase_revision(entry->revision));
    lnt_text_add_change(table, entry);
    lnt_table_take(table, lnt_phrase_range(entry));
    LNT_TABLE_TEXTS(table, lnt_phrase_binary(entry), machine);
    lnt_text_add_name(table, entry);
}

void lnt_text_all_raised(const LntSection *section, LntOutput *out)
{
    g_autoptr(LntTable) table = replay_table_new();
    LNT_FOR_EACH (const LntEntry, entry, section->entries)
        add_raised(table, entry, NULL);
    g_string_append(out->text, lnt_table_rows(table) ? "\n" : "");
    lnt_table_write_text(table, out, "", true);
}

static bool is_minor(LntVerdict verdict)
{
    return verdict == LNT_VERDICT_SUSPECT || verdict == LNT_VERDICT_MISSING ||
           verdict == LNT_VERDICT_NEW;
}

/* An incident, and how many rows of the table it has. */
typedef struct {
    const LntExcerpt *excerpt;
    guint n_rows;
} Block;

static int compare_blocks(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Block *)a)->excerpt->incident->raised,
                       ((const Block *)b)->excerpt->incident->raised);
}

static void add_rows(LntTable *table, const LntReport *report, Block *block)
{
    LNT_FOR_EACH_POINTER (const LntMember, member, block->excerpt->shown) {
        const LntEntry *entry = member->entry;
        if (is_minor(entry->finding.verdict))
            continue;
        add_raised(table, entry, report->machines->len > 1 ? entry->history->machine : NULL);
        block->n_rows++;
    }
}

/* All rows are one table, so that their columns align, and the titles are put between its lines. */
static void write_blocks(const LntReport *report, GArray *blocks, LntOutput *out)
{
    g_autoptr(LntTable) table = replay_table_new();
    LNT_FOR_EACH (Block, block, blocks)
        add_rows(table, report, block);
    g_autoptr(GString) text = g_string_new(NULL);
    LntOutput inner = *out;
    inner.text = text;
    lnt_table_write_text(table, &inner, "", true);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    char **line = lines;
    if (lnt_table_rows(table) > 0)
        g_string_append_printf(out->text, "\n%s\n", *line++);
    guint unlisted = 0;
    LNT_FOR_EACH (const Block, block, blocks) {
        for (guint i = 0; i < block->n_rows; i++)
            g_string_append_printf(out->text, "%s\n", *line++);
        guint size = block->excerpt->members->len;
        if (block->n_rows == 0)
            unlisted += size;
        else if (size > 1)
            lnt_output_phrase(out, LNT_STYLE_FAINT, "└ ", lnt_excerpt_title(block->excerpt), "");
    }
    lnt_output_phrase(out, LNT_STYLE_FAINT, "", lnt_phrase_rest(unlisted, NULL),
                      " that are suspect, missing or new (--all lists them)");
}

void lnt_text_replay(const LntReport *report, LntOutput *out)
{
    LntOutline outlines[LNT_VERDICTS];
    g_autoptr(GArray) blocks = lnt_array_new(Block);
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++) {
        outlines[heading] = lnt_outline(report, LNT_LISTED_NEW, heading, WORST_FEW);
        LNT_FOR_EACH (const LntExcerpt, excerpt, outlines[heading].excerpts)
            g_array_append_vals(blocks, &(Block){.excerpt = excerpt}, 1);
    }
    g_array_sort(blocks, compare_blocks);
    write_blocks(report, blocks, out);
    for (LntVerdict heading = 0; heading < LNT_VERDICTS; heading++)
        lnt_outline_clear(&outlines[heading]);
}

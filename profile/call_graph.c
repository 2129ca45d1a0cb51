/* Cost flows from the lines up through the calls, and what enters a node also leaves it. For each
 * event, the cycles are first taken out of that flow. Then each line's cost climbs to the outermost
 * function, and uses up the counts of the calls on its way. */
#include "profile/call_graph.h"

#include <math.h>

#include "profile/names.h"
#include "profile/stack_table.h"

/* A deeper stack loses its outer frames. */
enum { MAX_DEPTH = 256 };

/* A cost is not divided more finely than into this many parts of its event, except to fill a call.
 * So an event has about this many stacks at most, and one more for each line and each call. */
enum { FINEST_PARTS = 10000 };

typedef struct {
    LntCallLine line;
    guint event;
    double count;
    const LntFrame *frame; /* of the line; only costs_of sets it */
} Cost;

/* The file that a function is taken to be defined in, which the profile does not say. It is that of
 * the first instruction. If that is unknown or was inlined from a system header, it is that of the
 * costliest line outside such headers, if there is one. */
typedef struct {
    const char *file;
    double count; /* that a line must exceed to replace it */
} Home;

typedef enum { UNSEEN, ON_PATH, OFF_CYCLES } Visit;

struct LntCallNode {
    LntFunction *function;
    guint index;
    Home *home;
    GArray *own, *calls; /* Cost of its lines, and of the lines in other nodes that call it */

    /* These are of the event whose stacks are being made. */
    GArray *open; /* Cost of the calls, less what stacks have used up */
    double pool;  /* the sum of those */
    Visit visit;
    guint next; /* the open call that the search for cycles is at */
};

struct LntCallGraph {
    LntProfile *profile;
    GPtrArray *nodes;
    GHashTable *homes; /* LntFunction -> Home */
};

static void free_node(gpointer data)
{
    LntCallNode *node = data;
    g_array_unref(node->own);
    g_array_unref(node->calls);
    g_free(node);
}

LntCallGraph *lnt_call_graph_new(LntProfile *profile)
{
    LntCallGraph *graph = g_new(LntCallGraph, 1);
    *graph = (LntCallGraph){profile, g_ptr_array_new_with_free_func(free_node),
                            g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return graph;
}

void lnt_call_graph_free(LntCallGraph *graph)
{
    if (!graph)
        return;
    g_ptr_array_unref(graph->nodes);
    g_hash_table_unref(graph->homes);
    g_free(graph);
}

/* Such a function stays in its header, even if the program's code is inlined into it. */
static bool is_of_standard_library(const LntFunction *function)
{
    g_autofree char *name = lnt_symbol_source_name(function->symbol);
    /* The name of a template's function follows its return type. */
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        start = *at == ' ' && depth == 0 ? at + 1 : start;
    }
    start += *start == '<';
    return g_str_has_prefix(start, "std::") || g_str_has_prefix(start, "core::") ||
           g_str_has_prefix(start, "alloc::") || g_str_has_prefix(start, "__");
}

static Home *home_of(LntCallGraph *graph, LntFunction *function, const char *entry_file)
{
    Home *home = g_hash_table_lookup(graph->homes, function);
    if (!home) {
        bool is_settled =
            (entry_file && !lnt_path_is_system(entry_file)) || is_of_standard_library(function);
        home = g_memdup2(&(Home){entry_file, is_settled ? INFINITY : 0}, sizeof *home);
        g_hash_table_insert(graph->homes, function, home);
    }
    return home;
}

LntCallNode *lnt_call_graph_add_node(LntCallGraph *graph, LntFunction *function,
                                     const char *entry_file)
{
    LntCallNode *node = g_new(LntCallNode, 1);
    *node = (LntCallNode){function, graph->nodes->len, home_of(graph, function, entry_file),
                          .own = lnt_array_new(Cost), .calls = lnt_array_new(Cost)};
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void lnt_call_graph_add_cost(LntCallGraph *graph, LntCallLine line, guint event, double count)
{
    Cost cost = {line, event, .count = count};
    g_array_append_val(line.node->own, cost);
    if (line.file && count > line.node->home->count && !lnt_path_is_system(line.file))
        *line.node->home = (Home){line.file, count};
    lnt_function_add_tally(line.node->function, event, lnt_tally_exact(count));
    lnt_tally_add(&lnt_profile_event(graph->profile, event)->total, lnt_tally_exact(count));
}

void lnt_call_node_add_call(LntCallNode *callee, LntCallLine line, guint event, double count)
{
    Cost cost = {line, event, .count = count};
    g_array_append_val(callee->calls, cost);
}

static const LntFrame *frame_of(LntCallGraph *graph, LntCallLine line)
{
    LntFrame frame = {.file = line.file,
                      .line = line.number,
                      .home = line.node->home->file,
                      .function = line.node->function,
                      .offset = LNT_NO_OFFSET};
    return lnt_stack_table_frame(graph->profile->recorded, frame);
}

static gint by_line(gconstpointer left, gconstpointer right)
{
    const LntCallLine *a = &((const Cost *)left)->line, *b = &((const Cost *)right)->line;
    int order = LNT_COMPARE(a->number, b->number);
    if (order == 0)
        order = g_strcmp0(a->file, b->file);
    return order ? order : LNT_COMPARE(a->node->index, b->node->index);
}

/* The Cost of one event, with one for each line. */
static GArray *costs_of(LntCallGraph *graph, const GArray *all, guint event)
{
    g_autoptr(GArray) costs = lnt_array_new(Cost);
    LNT_FOR_EACH (const Cost, cost, all) {
        if (cost->event == event)
            g_array_append_val(costs, *cost);
    }
    g_array_sort(costs, by_line);
    GArray *joined = lnt_array_new(Cost);
    LNT_FOR_EACH (Cost, cost, costs) {
        Cost *last = joined->len ? &g_array_index(joined, Cost, joined->len - 1) : NULL;
        if (last && by_line(last, cost) == 0) {
            last->count += cost->count;
        } else {
            cost->frame = frame_of(graph, cost->line);
            g_array_append_val(joined, *cost);
        }
    }
    return joined;
}

static void open_calls(LntCallGraph *graph, LntCallNode *node, guint event)
{
    node->open = costs_of(graph, node->calls, event);
    node->pool = 0;
    LNT_FOR_EACH (const Cost, call, node->open)
        node->pool += call->count;
    node->visit = UNSEEN;
    node->next = 0;
}

static void use_up(LntCallNode *node, Cost *call, double count)
{
    call->count -= count;
    node->pool -= count;
}

static Cost *next_call(const LntCallNode *node)
{
    return &g_array_index(node->open, Cost, node->next);
}

/* The nodes of the path from `first` on are a cycle. Takes its smallest call's count off all of its
 * calls, which breaks it, and takes its nodes off the path. */
static void cancel_cycle(GPtrArray *path, const LntCallNode *first)
{
    double least = next_call(first)->count;
    for (guint i = path->len - 1; path->pdata[i] != first; i--)
        least = fmin(least, next_call(path->pdata[i])->count);
    for (LntCallNode *node = NULL; node != first;) {
        node = g_ptr_array_remove_index(path, path->len - 1);
        use_up(node, next_call(node), least);
        node->visit = UNSEEN;
    }
}

/* Searches depth first through the callers of `start`, and cancels each cycle that it finds. */
static void cancel_cycles(LntCallNode *start)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    while (start->visit != OFF_CYCLES) {
        if (path->len == 0)
            g_ptr_array_add(path, start);
        LntCallNode *node = path->pdata[path->len - 1];
        const Cost *call = node->next < node->open->len ? next_call(node) : NULL;
        node->visit = call ? ON_PATH : OFF_CYCLES;
        if (!call)
            g_ptr_array_remove_index(path, path->len - 1);
        else if (call->count == 0 || call->line.node->visit == OFF_CYCLES)
            node->next++;
        else if (call->line.node->visit == UNSEEN)
            g_ptr_array_add(path, call->line.node);
        else
            cancel_cycle(path, call->line.node);
    }
}

/* The making of one event's stacks. */
typedef struct {
    LntStackTable *table;
    guint event;
    double finest; /* the smallest part that is worth a stack of its own */
    const LntFrame *frames[MAX_DEPTH];
} Climb;

/* Puts the line on the stack at `level`, and divides `count` among the calls of its function, in
 * proportion to what is left of theirs. What no call takes ends the stack there. */
static void climb_from(Climb *climb, const Cost *line, guint level, double count)
{
    LntCallNode *node = line->line.node;
    climb->frames[level++] = line->frame;
    double pool = node->pool;
    for (guint i = node->open->len; i-- > 0 && count > 0 && level < MAX_DEPTH;) {
        Cost *call = &g_array_index(node->open, Cost, i);
        double part = fmax(round(count * (call->count / pool)), climb->finest);
        part = fmin(count - part < climb->finest ? count : part, call->count);
        pool -= call->count;
        count -= part;
        use_up(node, call, part);
        if (part > 0)
            climb_from(climb, call, level, part);
        if (call->count == 0)
            g_array_remove_index_fast(node->open, i);
    }
    if (count > 0)
        lnt_stack_table_add(climb->table, (LntStack){climb->frames, level, climb->event,
                                                     .tally = lnt_tally_exact(count)});
}

static void add_stacks(LntCallGraph *graph, guint event)
{
    LNT_FOR_EACH_POINTER (LntCallNode, node, graph->nodes)
        open_calls(graph, node, event);
    LNT_FOR_EACH_POINTER (LntCallNode, node, graph->nodes)
        cancel_cycles(node);
    double total = lnt_profile_event(graph->profile, event)->total.count;
    Climb climb = {graph->profile->recorded, event, .finest = floor(total / FINEST_PARTS)};
    LNT_FOR_EACH_POINTER (const LntCallNode, node, graph->nodes) {
        g_autoptr(GArray) lines = costs_of(graph, node->own, event);
        LNT_FOR_EACH (const Cost, line, lines)
            climb_from(&climb, line, 0, line->count);
    }
    LNT_FOR_EACH_POINTER (LntCallNode, node, graph->nodes)
        g_clear_pointer(&node->open, g_array_unref);
}

void lnt_call_graph_finish(LntCallGraph *graph)
{
    for (guint event = 0; event < graph->profile->events->len; event++)
        add_stacks(graph, event);
}

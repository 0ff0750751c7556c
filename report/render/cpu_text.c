#include "report/finding/advice.h"
#include "report/render/screen.h"

#define MOST_OWNERS 8
#define MOST_ENTRY_POINTS 6
#define LEAST_SHARE 0.005
#define MIB (1024.0 * 1024.0)

void print_thread(const struct screen *screen) {
	const struct thread_time *thread = &screen->summary->thread;
	SCOPED struct buffer text = {0};
	advice_add_thread(&text, screen->summary);
	print_sentences(screen->sheet, NULL, &text);
	if (thread->disk_bytes >= MIB) {
		sheet_line(screen->sheet, NULL, "It read %.0f MiB from the disk.",
		           thread->disk_bytes / MIB);
	}
}

static void add_share(struct table *table, const struct cpu_share *share, double all_ms,
                      const char *before, const char *after) {
	table_cell(table, "~%.3f", share->ms);
	table_cell(table, "%.3f-%.3f", share->ms > share->margin_ms ? share->ms - share->margin_ms : 0,
	           share->ms + share->margin_ms);
	table_cell(table, "%.1f%%", percent(share->ms, all_ms));
	table_cell(table, "%s%s%s", before, share->name, after);
}

void print_cpu_shares(const struct screen *screen) {
	const struct cpu_shares *shares = &screen->summary->cpu_shares;
	struct table *table = table_create(
	    (const char *[]){"ms a frame", "95% interval", "share", "<CPU time of all threads", NULL});
	for (size_t i = 0; i < shares->owners.count && i < MOST_OWNERS; i++) {
		const struct cpu_share *owner = &shares->owners.items[i];
		add_share(table, owner, shares->ms, "",
		          owner->kind == NODE_PROGRAM ? ", the program itself" : "");
		for (size_t j = 0;
		     owner->kind == NODE_DRIVER && j < shares->entry_points.count &&
		     j < MOST_ENTRY_POINTS && shares->entry_points.items[j].ms > LEAST_SHARE * shares->ms;
		     j++) {
			add_share(table, &shares->entry_points.items[j], shares->ms, "  ", "");
		}
	}
	sheet_table(screen->sheet, table);
	if (shares->not_unwound_ms > LEAST_SHARE * shares->ms) {
		sheet_line(screen->sheet, STYLE_FAINT,
		           "The callers of %.0f%% of that are unknown, as its code could not be unwound.",
		           percent(shares->not_unwound_ms, shares->ms));
	}
}

void print_functions(const struct screen *screen) {
	const struct ranking *ranking = &screen->summary->rankings[KEY_FUNCTION];
	double ns_a_ms = 1e6 * summary_ranked_frames(screen->view->summary);
	struct table *table = table_create((const char *[]){
	    "self ms", "95% interval", "share", "total ms", "<functions, by CPU time a frame", NULL});
	for (size_t i = 0; i < ranking->items.count && i < screen->view->top; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		table_cell(table, "~%.3f", item->ns / ns_a_ms);
		table_cell(table, "%.3f-%.3f", item->low_ns / ns_a_ms, item->high_ns / ns_a_ms);
		table_cell(table, "%.1f%%", percent(item->ns / ns_a_ms, screen->summary->cpu_shares.ms));
		table_cell(table, "~%.3f", item->total_ns / ns_a_ms);
		table_cell(table, "%s", item->name);
	}
	sheet_table(screen->sheet, table);
	if (ranking->items.count == 0) {
		sheet_line(screen->sheet, NULL,
		           "The report has no stacks; record it with glprof run --cpu.");
	}
}

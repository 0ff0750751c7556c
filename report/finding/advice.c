#include "report/finding/advice.h"

#include <inttypes.h>

#include "report/analyze/load.h"
#include "report/analyze/names.h"
#include "report/finding/hitch_text.h"
#include "report/format/json/value.h"

#define PAGE_BYTES 4096
#define FEWEST_FAULTING_FRAMES 10
#define CPU_NAMES 3
#define LEAST_CPU_SHARE 0.02 /* of a function that is named after the first */
#define NOTABLE_STALL 0.2    /* of the time */
#define NOTABLE_IDLING 0.25  /* of a thread that sets the pace */

const struct rank_item *advice_add_lead(struct buffer *out, const struct view *view) {
	const struct summary *summary = view->summary;
	char room[KEY_NAME_SIZE];
	const char *noun = view->by == KEY_PROGRAM ? "item" : view_key_name(view, room);
	struct lead lead = view_lead(view, view->by);
	if (summary->rankings[view->by].items.count < 2 || summary->busy.total_ns == 0 ||
	    !view_can_rank(view, view->by) || (int)view->by == KEY_FUNCTION) {
		return NULL;
	}
	if (lead.item == NULL) {
		buffer_printf(out, "No %s clearly takes the most GPU time", noun);
		if (lead.seconds > 0) {
			buffer_printf(out, "; record for about %.0f s to tell", lead.seconds);
		}
		buffer_add(out, ".", 2);
		return NULL;
	}
	double ns_a_ms = 1e6 * summary_ranked_frames(summary);
	int digits = digits_for(lead.item->ns / ns_a_ms);
	buffer_printf(out, "The costliest %s is ", noun);
	item_add_name(out, item_name_of(view, lead.item));
	buffer_printf(out, ", at %.*f ms", digits, lead.item->ns / ns_a_ms);
	if (item_has_interval(lead.item)) {
		buffer_printf(out, " (%.*f to %.*f)", digits, lead.item->low_ns / ns_a_ms, digits,
		              lead.item->high_ns / ns_a_ms);
	}
	buffer_printf(out, ", or %.0f%% of GPU time.%c", 100 * lead.item->ns / summary->busy.total_ns,
	              '\0');
	return lead.item;
}

static double owner_ms(const struct cpu_shares *shares, enum node_kind kind) {
	double ms = 0;
	ARRAY_EACH (owner, &shares->owners) {
		ms += owner->kind == kind ? owner->ms : 0;
	}
	return ms;
}

/* glprof's own time is no part of the answer. */
void advice_add_cpu_time(struct buffer *out, const struct summary *summary, bool of_driver) {
	const struct share_list *entries = &summary->cpu_shares.entry_points;
	struct intern_table strings = {0};
	struct ranking functions;
	functions_rank_own(&functions, &summary->cpu, &strings);
	double all_ms = summary->cpu_shares.ms - owner_ms(&summary->cpu_shares, NODE_GLPROF);
	size_t count = of_driver ? entries->count : functions.items.count;
	for (size_t i = 0; i < count && i < CPU_NAMES; i++) {
		const char *name = of_driver ? entries->items[i].name : functions.items.items[i].name;
		double share =
		    (of_driver ? entries->items[i].ms : functions.items.items[i].ns / 1e6) / all_ms;
		if (i > 0 && share < LEAST_CPU_SHARE) {
			break;
		}
		buffer_printf(out, "%s%s, about %.0f%%", i == 0 ? "Most CPU time goes to " : "; ",
		              strcmp(name, DRIVER_THREADS) == 0 ? "the driver's own threads" : name,
		              100 * share);
	}
	buffer_add(out, ".", count > 0 ? 2 : 0);
	array_finish(&functions.items);
	intern_table_finish(&strings);
}

/* Loading makes faults in a few frames, and memory that grows makes as many as it has pages. */
void advice_add_page_faults(struct buffer *out, const struct summary *summary) {
	const struct thread_time *thread = &summary->thread;
	if (thread->frames < FEWEST_FAULTING_FRAMES || 2 * thread->faulting_frames <= thread->frames ||
	    thread->page_faults * PAGE_BYTES <= (double)summary->peak_memory.resident_bytes) {
		return;
	}
	buffer_printf(out, "The render thread had %.0f page faults a frame",
	              thread->page_faults / thread->frames);
	if (thread->kernel_ns > 0) {
		buffer_printf(out, ", and spent %.1f ms a frame in the kernel",
		              thread->kernel_ns / 1e6 / thread->frames);
	}
	buffer_printf(
	    out, ". If glibc gives its heap back in every frame, this cures it: " HEAP_CURE "%c", '\0');
}

static double thread_ns(const struct thread_time *thread) {
	return thread->running_ns + thread->asleep_ns + thread->waiting_ns;
}

void advice_add_thread(struct buffer *out, const struct summary *summary) {
	const struct thread_time *thread = &summary->thread;
	double percent_ns = thread_ns(thread) / 100;
	if (percent_ns > 0) {
		buffer_printf(out,
		              "The render thread ran for %.0f%% of the time, slept or was blocked for "
		              "%.0f%%, and waited for a core for %.0f%%.%c",
		              thread->running_ns / percent_ns, thread->asleep_ns / percent_ns,
		              thread->waiting_ns / percent_ns, '\0');
	}
}

/* The driver's own threads work beside the program, and do not hold it up. */
static bool driver_takes_most(const struct cpu_shares *shares) {
	double in_calls_ms = 0;
	ARRAY_EACH (entry, &shares->entry_points) {
		in_calls_ms += strcmp(entry->name, DRIVER_THREADS) != 0 ? entry->ms : 0;
	}
	return in_calls_ms > shares->ms - owner_ms(shares, NODE_DRIVER) - owner_ms(shares, NODE_GLPROF);
}

static void add_owners(struct buffer *out, const struct cpu_shares *shares) {
	const struct cpu_share *owners = shares->owners.items;
	if (shares->owners.count > 1) {
		buffer_printf(out, "About %.0f%% of its CPU time is in %s, and %.0f%% in %s.%c",
		              100 * owners[0].ms / shares->ms, owners[0].name,
		              100 * owners[1].ms / shares->ms, owners[1].name, '\0');
	}
}

static void add_cpu_side(struct buffer *out, const struct summary *summary) {
	const struct stall_total *stall = summary->stalls.items;
	if (summary->stalls.count > 0 && stall->ns > NOTABLE_STALL * summary->paced_ns) {
		buffer_printf(out, "It spends %.0f%% of its time in %s (%s).%c",
		              100 * stall->ns / summary->paced_ns, stall->name,
		              stall_kind_names[stall->kind], '\0');
	}
	if (summary->thread.running_ns < (1 - NOTABLE_IDLING) * thread_ns(&summary->thread)) {
		advice_add_thread(out, summary);
	}
	add_owners(out, &summary->cpu_shares);
	advice_add_cpu_time(out, summary, driver_takes_most(&summary->cpu_shares));
}

static void add_gpu_side(struct advice *advice, const struct view *view) {
	struct view chosen = *view;
	view_choose_key(&chosen);
	const struct rank_item *item = advice_add_lead(&advice->sentences, &chosen);
	if (item != NULL) {
		struct buffer text = {0};
		item_add_name(&text, item_name_of(&chosen, item));
		advice->item = json_pack("{ss so so}", "by", key_names[chosen.by], "name",
		                         json_text(item->name), "text", json_take_text(&text));
	}
}

static void add_next_step(struct buffer *out, const struct view *view, enum bound bound) {
	static const char *const steps[BOUND_COUNT] = {
	    [BOUND_CPU] = "Cheaper graphics would gain little. To see which functions take the time, "
	                  "record with glprof run --cpu.",
	    [BOUND_GPU] = "To learn what a lower resolution or another setting would save, ask glprof "
	                  "why.",
	    [BOUND_VSYNC] =
	        "It waits for the screen. To see how fast it can go, record with glprof run "
	        "--no-vsync.",
	    [BOUND_CAPPED] = "It keeps to a rate of its own. To see how fast it can go, turn its frame "
	                     "limiter off, or record with glprof run --fixed-step 60.",
	    [BOUND_PRESENT] = "Showing the picture is slow, as on a remote or virtual screen. Try a "
	                      "local screen, or a smaller window.",
	};
	bool is_taken =
	    bound == BOUND_CPU ? view_has_stacks(view) : bound == BOUND_GPU && view->why != NULL;
	if (bound != BOUND_COUNT && !is_taken) {
		buffer_printf(out, "%s%c", steps[bound], '\0');
	}
}

void advice_from_timings(struct advice *advice, const struct view *view) {
	const struct summary *summary = view->summary;
	enum bound bound = bound_of_run(summary->pacing.bound_frames).bound;
	if (bound == BOUND_CPU) {
		add_cpu_side(&advice->sentences, summary);
	} else {
		add_gpu_side(advice, view);
	}
	add_next_step(&advice->sentences, view, bound);
	advice_add_page_faults(&advice->sentences, summary);
	advice->hitch = hitches_add_advice(&advice->sentences, view, MOST_LISTED_HITCHES);
}

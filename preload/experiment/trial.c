#include "preload/experiment/trial.h"

#include <malloc.h>
#include <sys/resource.h>

#include "preload/base/launcher.h"
#include "preload/base/usage.h"
#include "preload/experiment/filtering.h"
#include "preload/experiment/lists.h"
#include "preload/experiment/pictures.h"
#include "preload/experiment/twins.h"
#include "preload/experiment/variants.h"
#include "preload/track/targets.h"
#include "util/clock.h"
#include "util/scope.h"

#define FRAMES_TO_RETRY 60
#define TAKEOVER_NS (2 * NS_PER_S) /* without a swap of the leader's */
#define REPLY_PATIENCE_NS (5 * NS_PER_S)
#define USUAL_HEAP_PAD (128 << 10)
#define ROOMY_HEAP_PAD (64 << 20)

/* All zero is ready to ask for an order. */
struct running_trial {
	atomic_uint serial; /* rises with each order */
	atomic_uint leader, frame, facts;
	atomic_bool is_warming;
	atomic_int window_width, window_height;
	_Atomic int64_t deducted_ns, led_ns;

	pthread_mutex_t lock; /* for the next three */
	struct trial_order order;
	struct buffer pictures;
	struct {
		int64_t count, first_ns, last_ns;
	} flushes; /* of other threads that draw */

	/* The leader's. */
	struct trial_result result;
	uint32_t frames_left;
	int64_t absent_ns; /* the clock less its CPU time, when the frame began */
	int64_t swap_began_ns, swap_began_cpu_ns;
	uint64_t uploaded_before;
	bool keeps_heap;
};

THREAD_LOCAL struct trial_tally trial_tally;

static struct running_trial *trial_of(struct reporter *reporter) {
	struct running_trial *trial = reporter->trial == NULL ? calloc(1, sizeof(*trial)) : NULL;
	if (trial != NULL &&
	    !atomic_compare_exchange_strong(&reporter->trial, &(struct running_trial *){NULL}, trial)) {
		free(trial);
	}
	return reporter->trial;
}

static struct running_trial *trial_at(const struct experiment_gl *gl) {
	return gl->context->reporter->trial;
}

static bool is_leading(const struct experiment_gl *gl) {
	return trial_at(gl)->leader == gl->context->thread_id;
}

/* For any thread. */

static void set_studied(struct experiment_gl *gl, bool is_studied) {
	struct context *context = gl->context;
	context->in_experiment = context->tracker.names_textures = is_studied;
	recorder_look_closely(context->recorder, is_studied, !(list_effects & LISTS_OBSERVE));
	if (!is_studied) {
		context->fast_path.never_opens = false;
		coverage_discard(gl);
		twins_delete(gl);
		filtering_delete(gl);
		variants_delete(gl);
	}
}

static void adopt_order(struct experiment_gl *gl, struct running_trial *trial) {
	struct context *context = gl->context;
	coverage_discard(gl);
	HOLD_LOCK(&trial->lock);
	gl->order = trial->order;
	gl->serial = trial->serial;
	gl->has_texture = gl->has_coverage = false;
	/* Calls that took the fast path may have changed it. */
	forget_raster(&context->tracker);
	/* Only the context that swaps is sure to hear of the next order in time. */
	context->fast_path.never_opens =
	    gl->order.arm != ARM_UNCHANGED || !is_leading(gl) || context->surface_count == 0;
	fast_path_close(&context->fast_path);
}

struct experiment_gl *trial_follow(struct context *context) {
	struct captures *captures = &context->reporter->captures;
	struct running_trial *trial = trial_of(context->reporter);
	struct experiment_gl *gl = trial != NULL ? experiment_gl_of(context) : NULL;
	if (gl == NULL) {
		return NULL;
	}
	bool suspended = captures->suspended;
	bool is_studied = captures->is_studied;
	bool begins = is_studied && !context->in_experiment;
	if (is_studied != context->in_experiment) {
		set_studied(gl, is_studied);
	}
	if (is_studied && (begins || gl->serial != trial->serial)) {
		adopt_order(gl, trial);
		suspended = captures->suspended;
	}
	/* A context that never swaps would else record a frame that is partly altered. */
	if (gl->suspended != suspended) {
		gl->suspended = !gl->suspended;
		recorder_switch_capture(context->recorder);
	}
	return is_studied ? gl : NULL;
}

void trial_note(const struct experiment_gl *gl, unsigned facts) {
	struct running_trial *trial = trial_at(gl);
	if (facts & ~trial->facts) {
		trial->facts |= facts;
	}
}

void trial_deduct(const struct experiment_gl *gl, int64_t ns) {
	trial_at(gl)->deducted_ns += ns;
}

unsigned trial_frame(const struct experiment_gl *gl) {
	return trial_at(gl)->frame;
}

struct size trial_window(const struct experiment_gl *gl) {
	return (struct size){trial_at(gl)->window_width, trial_at(gl)->window_height};
}

bool trial_is_warming(const struct experiment_gl *gl) {
	return trial_at(gl)->is_warming;
}

void trial_take_picture(struct experiment_gl *gl,
                        void (*take)(struct buffer *out, struct experiment_gl *gl)) {
	struct running_trial *trial = trial_at(gl);
	HOLD_LOCK(&trial->lock);
	if (gl->serial == trial->serial) {
		take(&trial->pictures, gl);
	}
}

/* What a swap is to the leader, a flush is to a thread that draws for it. */
void trial_flushed(struct experiment_gl *gl) {
	struct running_trial *trial = trial_at(gl);
	if (!trial_tally.has_drawn || is_leading(gl)) {
		return;
	}
	trial_tally.has_drawn = false;
	gl->has_coverage |= gl->framebuffer != 0;
	trial_take_picture(gl, picture_of_coverage);
	trial_note(gl, FACT_OTHER_THREADS);
	HOLD_LOCK(&trial->lock);
	trial->flushes.last_ns = clock_now() - trial->deducted_ns;
	if (trial->flushes.count++ == 0) {
		trial->flushes.first_ns = trial->flushes.last_ns;
	}
}

/* For the leader. */

static int64_t read_absence(void) {
	return clock_now() - clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Most limiters sleep before this. A delay comes after it, where they take it for work. */
void trial_first_call(const struct experiment_gl *gl) {
	struct running_trial *trial = trial_at(gl);
	if (is_leading(gl)) {
		trial->result.slept_ns += read_absence() - trial->absent_ns;
		for (int64_t end = clock_now() + gl->order.delay_ns; clock_now() < end;) {
		}
	}
}

void trial_before_swap(struct experiment_gl *gl) {
	struct running_trial *trial = trial_at(gl);
	if (!is_leading(gl)) {
		return;
	}
	if (gl->order.arm == ARM_PICTURE && trial_is_warming(gl) && trial->frames_left == 1) {
		trial_take_picture(gl, picture_of_window);
	}
	trial->swap_began_cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
	trial->swap_began_ns = clock_now();
}

static uint64_t count_page_faults(void) {
	struct rusage usage = {0};
	getrusage(RUSAGE_SELF, &usage);
	return (uint64_t)usage.ru_minflt;
}

/* `result` holds absolute readings until stop_clocks() turns them into durations. */
static void start_clocks(struct running_trial *trial, const struct process *process) {
	struct trial_result *result = &trial->result;
	int64_t waited_ns = usage_queue_wait_ns();
	result->page_faults = count_page_faults();
	result->busy_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID) + waited_ns;
	result->own_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + waited_ns;
	result->first_ns = result->slept_ns = result->swap_ns = result->swap_cpu_ns = 0;
	trial_tally.calls_ns = 0;
	trial->deducted_ns = 0;
	HOLD_LOCK(&trial->lock);
	trial->flushes.count = 0;
	result->start_ns = clock_now() - process->started_ns;
}

static void stop_clocks(struct running_trial *trial, const struct process *process) {
	struct trial_result *result = &trial->result;
	int64_t deducted_ns = trial->deducted_ns;
	result->wall_ns = max64(clock_now() - process->started_ns - result->start_ns - deducted_ns, 1);
	int64_t waited_ns = usage_queue_wait_ns();
	result->busy_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID) + waited_ns - result->busy_ns;
	result->own_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + waited_ns - result->own_ns;
	result->page_faults = count_page_faults() - result->page_faults;
	result->calls_ns = trial_tally.calls_ns;
	HOLD_LOCK(&trial->lock);
	int64_t gaps = trial->flushes.count - 1;
	result->other_frame_ns =
	    gaps > 0 ? (trial->flushes.last_ns - trial->flushes.first_ns) / gaps : 0;
}

static void begin_stretch(struct running_trial *trial, const struct experiment_gl *gl, bool warms) {
	trial->frames_left = warms ? gl->order.warm_frames : gl->order.frames;
	trial->is_warming = warms;
	start_clocks(trial, gl->context->reporter->process);
}

/* A program that `glprof why` has not started must not wait for it for long. */
static bool send_result(const struct reporter *reporter, const struct buffer *bytes,
                        struct message *reply) {
	if (reporter->process->experiments) {
		return launcher_send(reporter->process, MESSAGE_TRIAL, bytes->items, bytes->count, -1,
		                     reply);
	}
	SCOPED struct buffer path = {0};
	buffer_printf(&path, "%s" STUDY_FILE, reporter->captures.study_folder);
	SCOPED_FD int fd = channel_open_beside(buffer_text(&path), false);
	if (fd >= 0) {
		channel_set_timeout(fd, REPLY_PATIENCE_NS);
	}
	return fd >= 0 && channel_send(fd, MESSAGE_TRIAL, bytes->items, bytes->count, -1) &&
	       channel_receive(fd, reply, sizeof(struct trial_order));
}

/* With the lock held. Returns whether there was an answer. Without one, the program runs on
 * unaltered. */
static bool exchange(struct running_trial *trial, const struct reporter *reporter) {
	struct trial_order order = {.arm = ARM_WATCH, .frames = FRAMES_TO_RETRY};
	struct message reply = {0};
	struct buffer *bytes = &trial->pictures;
	if (buffer_room(bytes, sizeof(trial->result)) != NULL) {
		memmove(bytes->items + sizeof(trial->result), bytes->items, bytes->count);
		memcpy(bytes->items, &trial->result, sizeof(trial->result));
		bytes->count += sizeof(trial->result);
	}
	bool answered = send_result(reporter, bytes, &reply) && reply.bytes.count == sizeof(order);
	if (answered) {
		memcpy(&order, reply.bytes.items, sizeof(order));
	}
	array_finish(&reply.bytes);
	/* Freeing a large block would change how glibc trims the program's heap. */
	bytes->items = realloc(bytes->items, 1) ?: bytes->items;
	array_finish(bytes);
	trial->order = order;
	trial->serial++;
	return answered;
}

/* Returns whether recording has been switched on or off. No thread may act on the order before that
 * is known, since its queries would collide with the recorder's. */
static bool take_order(struct running_trial *trial, struct reporter *reporter) {
	struct captures *captures = &reporter->captures;
	HOLD_LOCK(&trial->lock);
	bool answered = exchange(trial, reporter);
	if (!reporter->process->experiments) {
		(answered ? captures_begin_study : captures_end_study)(captures);
	}
	bool suspends = captures->is_studied && trial->order.arm != ARM_WATCH;
	return atomic_exchange(&captures->suspended, suspends) != suspends;
}

/* glibc gives back only what lies beyond the pad. */
static void pad_heap(struct running_trial *trial, const struct experiment_gl *gl) {
	bool keeps_heap = gl->order.arm == ARM_KEPT_HEAP && !gl->order.is_control;
	if (keeps_heap != trial->keeps_heap) {
		mallopt(M_TOP_PAD, keeps_heap ? ROOMY_HEAP_PAD : USUAL_HEAP_PAD);
		trial->keeps_heap = keeps_heap;
	}
	trial_note(gl, gl->order.arm == ARM_KEPT_HEAP ? FACT_APPLIED : 0);
}

static void turn_over(struct running_trial *trial, struct context *context) {
	struct captures *captures = &context->reporter->captures;
	struct trial_result *result = &trial->result;
	result->thread = (uint64_t)getpid() << 32 | context->thread_id;
	result->facts = atomic_exchange(&trial->facts, 0);
	result->end_frame = captures->next_frame;
	result->uploaded_bytes = context->tracker.uploaded_bytes - trial->uploaded_before;
	bool switches = take_order(trial, context->reporter);
	struct experiment_gl *gl = trial_follow(context);
	*result = (struct trial_result){.first_frame = captures->next_frame};
	trial->uploaded_before = context->tracker.uploaded_bytes;
	trial->frames_left = 0;
	if (gl != NULL && switches) {
		gl->Finish();
	}
	recorder_restart_clock(context->recorder);
	if (gl != NULL) {
		pad_heap(trial, gl);
		begin_stretch(trial, gl, gl->order.warm_frames > 0);
	}
}

static void end_stretch(struct running_trial *trial, struct experiment_gl *gl) {
	struct trial_result *result = &trial->result;
	int64_t submitted_ns = clock_now();
	if (gl->order.arm != ARM_WATCH) {
		gl->Finish();
	}
	result->drain_ns = clock_now() - submitted_ns;
	stop_clocks(trial, gl->context->reporter->process);
	if (trial->is_warming) {
		begin_stretch(trial, gl, false);
	} else {
		result->frames = gl->order.frames;
		turn_over(trial, gl->context);
	}
}

/* A splash screen's thread gives way to the game's. */
static bool take_lead(struct running_trial *trial, const struct context *context) {
	int64_t now = clock_now();
	unsigned leader = trial->leader;
	bool leads = leader == context->thread_id;
	if (!leads && (leader == 0 || now - trial->led_ns > TAKEOVER_NS) &&
	    atomic_compare_exchange_strong(&trial->leader, &leader, context->thread_id)) {
		leads = true;
		trial->frames_left = 0;
		trial->result = (struct trial_result){0};
	}
	if (leads) {
		trial->led_ns = now;
	}
	return leads;
}

void trial_after_swap(struct context *context) {
	struct running_trial *trial = trial_of(context->reporter);
	if (trial == NULL || !take_lead(trial, context)) {
		return;
	}
	struct trial_result *result = &trial->result;
	result->swap_ns += trial->led_ns - trial->swap_began_ns;
	result->swap_cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID) - trial->swap_began_cpu_ns;
	struct experiment_gl *gl = trial_follow(context);
	bool was_looked_at = gl != NULL && gl->order.arm != ARM_UNCHANGED;
	result->calls = was_looked_at ? trial_tally.calls : 0;
	result->vertices = trial_tally.vertices;
	trial_tally.calls = trial_tally.vertices = 0;
	trial->frame += was_looked_at;
	trial->window_width = window_size(&context->tracker).width;
	trial->window_height = window_size(&context->tracker).height;
	if (gl == NULL || trial->frames_left == 0) {
		*result = (struct trial_result){0};
		if (gl != NULL || context->reporter->captures.is_study_wanted) {
			turn_over(trial, context);
		}
	} else {
		int64_t since_start_ns =
		    trial->led_ns - context->reporter->process->started_ns - result->start_ns;
		result->first_ns = result->first_ns ?: max64(since_start_ns - trial->deducted_ns, 1);
		if (--trial->frames_left == 0) {
			end_stretch(trial, gl);
		}
	}
	trial->absent_ns = read_absence();
}

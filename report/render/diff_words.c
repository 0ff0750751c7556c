/* The sentences of a comparison, which every format shares. */

#include <inttypes.h>
#include <math.h>

#include "report/analyze/names.h"
#include "report/render/comparison.h"

#define MOST_RANGES 5
#define LARGEST_SHOWN 100 /* times */

void diff_add_reason(struct buffer *out, const struct culprit *culprit) {
	bool slower = culprit->difference.new > culprit->difference.base;
	struct work_change vertices = culprit->work[WORK_VERTICES];
	struct work_change fragments = culprit->work[WORK_FRAGMENTS];
	if (!culprit_is_on_both_sides(culprit)) {
		return;
	}
	if (culprit->reason != WORK_COUNT) {
		struct work_change work = culprit->work[culprit->reason];
		buffer_printf(out, "%s %s", slower ? "more" : "fewer", work_titles[culprit->reason]);
		if (work.base > 0) {
			buffer_printf(out, ", %+.0f%%", 100 * (work.new / work.base - 1));
		}
	} else if (!isnan(vertices.base + vertices.new)) {
		buffer_printf(out, "the same %s, %s",
		              isnan(fragments.base + fragments.new) ? "calls and vertices" : "work",
		              slower ? "more slowly" : "faster");
	}
}

void diff_add_remark(struct buffer *out, const struct culprit *culprit) {
	SCOPED struct buffer reason = {0};
	diff_add_reason(&reason, culprit);
	const char *parts[] = {culprit->status != ITEM_KEPT ? item_status_names[culprit->status] : "",
	                       culprit->significant ? "" : "within noise", buffer_text(&reason)};
	for (size_t i = 0; i < LENGTH(parts); i++) {
		buffer_printf(out, "%s%s", out->count > 0 && parts[i][0] != '\0' ? "; " : "", parts[i]);
	}
}

void diff_add_limit(struct buffer *out, const struct limit_check *limit) {
	buffer_printf(out, "%s at most %g ms: %s", metric_titles[limit->metric], limit->limit_ms,
	              limit->kept ? "kept" : "BROKEN");
	if (isnan(limit->new_ms)) {
		buffer_add_text(out, ", since the new runs have no such figure");
	} else {
		buffer_printf(out, ", at %.3f ms", limit->new_ms);
	}
}

void runs_add_frames(struct buffer *out, const struct run_list *runs) {
	for (size_t i = 0; i < runs->count && i <= MOST_RANGES; i++) {
		const struct selection *own = &runs->items[i].selection;
		if (i == MOST_RANGES) {
			buffer_add_text(out, ", ...");
		} else if (i == 0 || own->first != runs->items[i - 1].selection.first ||
		           own->last != runs->items[i - 1].selection.last) {
			buffer_printf(out, "%s%" PRIu64 "-%" PRIu64, i > 0 ? ", " : "", own->first, own->last);
		}
	}
}

bool interval_is_shown(struct difference d) {
	return d.base > 0 && d.new > 0 && d.high < LARGEST_SHOWN *d.base;
}

static struct diff_size size_of_counts(const struct diff *diff) {
	struct diff_size size = {.low = NAN, .high = NAN};
	for (const struct count_change *each = diff->counts; each < diff->counts + diff->count_count;
	     each++) {
		double change = each->means.new / each->means.base - 1;
		bool decides = diff->options.gate == GATE_WORK ? each->verdict == diff->verdict
		               : diff->verdict == VERDICT_UNCHANGED
		                   ? each->work == WORK_CALLS
		                   : each->work != WORK_UPLOADS || each->verdict == diff->verdict;
		double sign = diff->verdict == VERDICT_REGRESSION    ? 1
		              : diff->verdict == VERDICT_IMPROVEMENT ? -1
		                                                     : copysign(1, change);
		if (decides && each->means.base > 0 &&
		    (size.title == NULL || sign * change > fabs(size.change))) {
			size.title = work_titles[each->work];
			size.change = change;
		}
	}
	return size;
}

static struct diff_size size_of_metric(const struct metric_change *change) {
	struct difference d = change->difference;
	bool is_shown = interval_is_shown(d);
	return (struct diff_size){metric_titles[change->metric], d.new / d.base - 1,
	                          is_shown ? d.low / d.base : NAN, is_shown ? d.high / d.base : NAN};
}

struct diff_size diff_size_of(const struct diff *diff) {
	const int order[] = {diff->in_lockstep && !diff->is_capped ? METRIC_TYPICAL : METRIC_GPU,
	                     METRIC_GPU,
	                     METRIC_TYPICAL,
	                     METRIC_MEDIAN,
	                     METRIC_P99,
	                     CATEGORY_RENDER,
	                     CATEGORY_COMPUTE,
	                     CATEGORY_OTHER,
	                     CATEGORY_BARRIER};
	const struct stretch *stretch = &diff->stretch;
	bool is_different = diff->verdict == VERDICT_DIFFERENT;
	if (diff->evidence == EVIDENCE_COUNTS && !is_different) {
		return size_of_counts(diff);
	}
	if (diff->evidence == EVIDENCE_STRETCH && !is_different) {
		return (struct diff_size){"one stretch", stretch->change, stretch->low, stretch->high};
	}
	if (diff->evidence == EVIDENCE_CREEP) {
		struct creep creep = diff->creep;
		return (struct diff_size){metric_titles[creep.metric], expm1(creep.change),
		                          expm1(creep.change - creep.margin),
		                          expm1(creep.change + creep.margin)};
	}
	if (diff->evidence == EVIDENCE_CPU) {
		return size_of_metric(diff->cpu_evidence);
	}
	for (size_t i = 0; i < LENGTH(order); i++) {
		const struct metric_change *change = diff_metric(diff, order[i]);
		if (change != NULL && change->difference.base > 0 &&
		    (change->verdict == diff->verdict || is_different)) {
			return size_of_metric(change);
		}
	}
	const struct metric_change *first =
	    diff->verdict != VERDICT_BROKEN ? diff_metric(diff, order[0]) : NULL;
	return first != NULL && first->difference.base > 0 && !diff->is_capped && diff->limit_count == 0
	           ? size_of_metric(first)
	           : (struct diff_size){NULL, NAN, NAN, NAN};
}

void diff_add_size(struct buffer *out, const struct diff *diff, bool with_interval) {
	struct diff_size size = diff_size_of(diff);
	if (size.title != NULL) {
		buffer_printf(out, "%s %+.*f%%", size.title, diff->options.gate == GATE_WORK ? 2 : 1,
		              100 * size.change);
	}
	if (size.title != NULL && with_interval && !isnan(size.low)) {
		buffer_printf(out, " (%+.1f to %+.1f%%)", 100 * size.low, 100 * size.high);
	}
}

const struct culprit *diff_shown_culprit(const struct diff *diff, enum key *key) {
	return diff->verdict == VERDICT_REGRESSION || diff->verdict == VERDICT_IMPROVEMENT
	           ? diff_culprit(diff, key)
	           : NULL;
}

const char *diff_shown_source(const struct diff *diff) {
	const struct culprit *culprit = diff_shown_culprit(diff, NULL);
	return culprit != NULL && !diff->options.no_content ? culprit->item->material.source : NULL;
}

void culprit_add_name(struct buffer *out, const struct culprit *culprit) {
	const struct run_item *item = culprit->item;
	item_add_name(out, (struct item_name){
	                       item->name, item->label, item->aside, {.function = item->function}});
}

void culprit_add_title(struct buffer *out, const struct culprit *culprit) {
	if (culprit->item->kind == ITEM_NONE) {
		buffer_add_text(out, REST_TITLE);
	} else {
		culprit_add_name(out, culprit);
	}
}

void diff_add_culprit(struct buffer *out, const struct diff *diff) {
	const struct culprit *culprit = diff_shown_culprit(diff, NULL);
	SCOPED struct buffer remark = {0};
	if (culprit == NULL) {
		return;
	}
	buffer_add_text(out, diff->verdict == VERDICT_REGRESSION ? "Culprit: " : "Largest gain: ");
	culprit_add_title(out, culprit);
	diff_add_remark(&remark, culprit);
	buffer_printf(out, ", from %.3f to %.3f ms a frame%s%s.", culprit->difference.base,
	              culprit->difference.new, remark.count > 0 ? ": " : "", buffer_text(&remark));
}

static void add_unlikeness(struct buffer *out, const struct likeness *likeness) {
	if (likeness->kind == UNLIKE_PICTURE) {
		buffer_printf(out,
		              "The new side draws another picture: at frame %" PRIu64
		              ", where they differ most, %.0f%% of the window does",
		              likeness->steps[1]->frame, 100 * likeness->share);
	} else {
		buffer_printf(out, "The new side %s: %.0f%% of the base's GPU time went into %s",
		              likeness->kind == UNLIKE_SCENE ? "draws another scene" : "has other textures",
		              100 * likeness->share,
		              likeness->kind == UNLIKE_SCENE ? "items that it does not draw"
		                                             : "textures that it does not load");
	}
}

static void add_stretch(struct buffer *out, const struct stretch *stretch) {
	buffer_printf(out,
	              "Frames %" PRIu64 "-%" PRIu64
	              " %s slower by %.1f%% (%s), while the others change by %+.1f%%",
	              stretch->first, stretch->last, stretch->is_certain ? "are" : "seem",
	              100 * stretch->change, metric_titles[stretch->metric], 100 * stretch->rest);
}

void diff_add_cause(struct buffer *out, const struct diff *diff) {
	if (diff->breakage.count > 0) {
		buffer_add_text(out, diff->breakage.items);
	} else if (diff->verdict == VERDICT_DIFFERENT) {
		add_unlikeness(out, &diff->likeness);
	} else if (diff->evidence == EVIDENCE_STRETCH) {
		add_stretch(out, &diff->stretch);
	} else if (diff->evidence == EVIDENCE_CREEP) {
		buffer_printf(out, "It has risen by %.1f%% since the baseline, over %zu night%s",
		              100 * expm1(diff->creep.change), diff->creep.nights,
		              plural(diff->creep.nights));
	} else if (diff->throttled[1] != NULL) {
		buffer_printf(out, "The machine was throttled by %s",
		              or_empty(diff->throttled[1]->throttled_by));
	} else if (diff->runs_needed > 0) {
		buffer_printf(out, "%s %zu %s would settle it",
		              diff->runs_needed < MOST_RUNS ? "About" : "No fewer than", diff->runs_needed,
		              diff->method.paired ? "pairs" : "runs a side");
	} else if (diff->verdict == VERDICT_NOISY && diff->is_hopeless) {
		buffer_add_text(
		    out, diff->is_capped
		             ? "A frame limiter hides the work"
		             : "The machine's speed varies too much for runs that were not made together");
	}
}

static void end_sentence(struct buffer *out) {
	buffer_add(out, ".", 2 * (size_t)(out->count > 0 && out->items[out->count - 1] != '\0'));
}

static void add_part(struct buffer *out, const char *name, struct difference d) {
	if (d.low > 0 || d.high < 0) {
		buffer_printf(out, "%s %+.2f ms", name, d.new - d.base);
	} else {
		buffer_printf(out, "%s %+.2f ms, within noise", name, d.new - d.base);
	}
}

/* Whose time has changed. */
static void add_parts(struct buffer *out, const struct diff *diff) {
	const struct metric_change *gpu = diff_metric(diff, METRIC_GPU);
	const struct metric_change *thread = diff_metric(diff, METRIC_THREAD);
	const struct difference *owners = diff->owners;
	if ((diff->verdict != VERDICT_REGRESSION && diff->verdict != VERDICT_IMPROVEMENT) ||
	    gpu == NULL || thread == NULL || diff->options.gate != GATE_TIME) {
		return;
	}
	add_part(out, "A frame: GPU time", gpu->difference);
	if (isnan(owners[OWNER_DRIVER].base + owners[OWNER_DRIVER].new)) {
		add_part(out, "; CPU time of the program and the driver on the render thread",
		         thread->difference);
	} else {
		add_part(out, "; the driver's CPU time", owners[OWNER_DRIVER]);
		add_part(out, "; the program's", owners[OWNER_PROGRAM]);
	}
	end_sentence(out);
}

static void add_findings(struct buffer *out, const struct diff *diff) {
	if (diff->likeness.kind != UNLIKE_NOT && diff->verdict != VERDICT_DIFFERENT) {
		add_unlikeness(out, &diff->likeness);
		end_sentence(out);
	}
	if (diff->stretch.is_found && diff->evidence != EVIDENCE_STRETCH &&
	    diff->verdict != VERDICT_DIFFERENT) {
		add_stretch(out, &diff->stretch);
		end_sentence(out);
	}
	if (diff->options.gate == GATE_TIME && !diff->is_capped && diff->verdict != VERDICT_DIFFERENT &&
	    (diff->evidence == EVIDENCE_CPU || diff->evidence == EVIDENCE_COUNTS)) {
		buffer_printf(out, "Wall time cannot tell, so %s",
		              diff->evidence == EVIDENCE_CPU ? "CPU time decides" : "the counts decide");
		end_sentence(out);
	}
	add_parts(out, diff);
}

static void add_frames(struct buffer *out, const struct diff *diff) {
	bool shared = false;
	for (size_t i = 0; i < diff->base->count + diff->new->count; i++) {
		shared |= diff_run(diff, i)->selection.basis == BASIS_SHARED;
	}
	buffer_add_text(out, "Frames: base ");
	runs_add_frames(out, diff->base);
	buffer_add_text(out, "; new ");
	runs_add_frames(out, diff->new);
	buffer_add_text(
	    out,
	    diff->in_lockstep || diff->repeats ? ". Each is compared with its twin"
	    : shared
	        ? ". The runs show the same frames, so only those that all of them have are compared"
	        : "");
	end_sentence(out);
}

static void add_machines(struct buffer *out, const struct diff *diff) {
	SCOPED struct buffer base = {0};
	SCOPED struct buffer new = {0};
	machine_add_text(&base, diff->throttled[0] != NULL ? diff->throttled[0] : diff->base->items);
	machine_add_text(&new, diff->throttled[1] != NULL ? diff->throttled[1] : diff->new->items);
	if (new.count > 0 && (diff->method.paired || base.count == 0)) {
		buffer_printf(out, "Machine%s: %s", diff->method.paired ? "" : " of the new side",
		              buffer_text(&new));
	} else if (new.count > 0) {
		buffer_printf(out, "Machine: base %s; new %s", buffer_text(&base), buffer_text(&new));
	}
	end_sentence(out);
}

/* The headline ends with the verdict, for scripts. */
void diff_add_sentences(struct buffer *out, const struct diff *diff) {
	SCOPED struct buffer size = {0};
	diff_add_size(&size, diff, false);
	buffer_add_text(out, diff->options.title ?: or_empty(diff->new->items[0].source));
	if (size.count > 0) {
		buffer_printf(out, out->count > 0 ? " (%s)" : "%s", buffer_text(&size));
	}
	buffer_printf(out, "%s%s%c", out->count > 0 ? ": " : "", verdict_table[diff->verdict].name,
	              '\0');
	diff_add_cause(out, diff);
	end_sentence(out);
	ARRAY_EACH (change, &diff->changes) {
		buffer_add_text(out, "Changed: ");
		change_add_text(out, change);
		buffer_add(out, "", 1);
	}
	add_findings(out, diff);
	buffer_printf(out, "Runs: %zu base, %zu new%s. Threshold %g%%; %g%% confidence intervals.%c",
	              diff->base->count, diff->new->count, diff->in_lockstep ? ", in lockstep" : "",
	              100 * diff->options.threshold, 100 * diff->method.confidence, '\0');
	add_frames(out, diff);
	add_machines(out, diff);
	for (size_t i = 0; i < diff->limit_count; i++) {
		buffer_add_text(out, "Limit: ");
		diff_add_limit(out, &diff->limits[i]);
		buffer_add(out, "", 1);
	}
	BUFFER_EACH_STRING (note, &diff->notes) {
		buffer_printf(out, "Note: %s.%c", note, '\0');
	}
}

#include "cli/files/spool.h"

#include <inttypes.h>
#include <limits.h>

#include "report/format/json/value.h"
#include "util/text.h"

#define BACKGROUND_NS (2 * NS_PER_S)

/* Each record begins with one of these. */
enum { TAG_NODE = 'N', TAG_SAMPLE = 'S' };

static FILE *open_file(const char *prefix, pid_t pid, int64_t origin_us, const char *mode) {
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s-%d-%" PRId64, prefix, pid, origin_us);
	return fopen(path, mode);
}

FILE *spool_create(const char *prefix, pid_t pid, int64_t origin_ns, int64_t began_ns) {
	FILE *spool = open_file(prefix, pid, origin_ns / NS_PER_US, "we");
	if (spool != NULL) {
		fwrite(&began_ns, sizeof(began_ns), 1, spool);
	}
	return spool;
}

void spool_add_node(FILE *spool, const struct stack_node *node) {
	fputc(TAG_NODE, spool);
	fwrite(&node->parent, sizeof(node->parent), 1, spool);
	fprintf(spool, "%c%s%c%s%c", node->kind, node->function, '\0', or_empty(node->module), '\0');
}

void spool_add_sample(FILE *spool, const struct cpu_sample *sample) {
	fputc(TAG_SAMPLE, spool);
	fwrite(sample, sizeof(*sample), 1, spool);
}

/* NULL at the end of the file. */
static const char *read_text(struct spool_reader *reader) {
	SCOPED char *text = NULL;
	ssize_t size = getdelim(&text, &(size_t){0}, '\0', reader->file);
	return size > 0 && text[size - 1] == '\0'
	           ? intern(&reader->strings, text, (size_t)size - 1, SIZE_MAX)
	           : NULL;
}

static bool read_node(struct spool_reader *reader) {
	struct stack_node node = {.id = (uint32_t)reader->nodes.count + 1};
	if (fread(&node.parent, sizeof(node.parent), 1, reader->file) != 1 ||
	    fread(&node.kind, 1, 1, reader->file) != 1 || (node.function = read_text(reader)) == NULL ||
	    (node.module = read_text(reader)) == NULL) {
		return false;
	}
	node.module = node.module[0] != '\0' ? node.module : NULL;
	array_add(&reader->nodes, node);
	return true;
}

static void read_next(struct spool_reader *reader) {
	int tag;
	while ((tag = fgetc(reader->file)) == TAG_NODE && read_node(reader)) {
	}
	if (tag != TAG_SAMPLE || fread(&reader->next, sizeof(reader->next), 1, reader->file) != 1) {
		reader->next.stack = 0;
	}
}

bool spool_open(struct spool_reader *reader, const char *prefix, const json_t *run) {
	int64_t origin_us = json_integer_value(json_object_get(run, "clockUs"));
	*reader = (struct spool_reader){.origin_ns = origin_us * NS_PER_US,
	                                .last_swap_ns = -2 * BACKGROUND_NS};
	reader->file =
	    prefix[0] != '\0' ? open_file(prefix, (pid_t)number_at(run, "pid"), origin_us, "re") : NULL;
	if (reader->file != NULL && fread(&reader->began_ns, sizeof(int64_t), 1, reader->file) == 1) {
		read_next(reader);
	}
	return reader->file != NULL;
}

void spool_close(struct spool_reader *reader) {
	if (reader->file != NULL) {
		fclose(reader->file);
	}
	array_finish(&reader->samples);
	array_finish(&reader->nodes);
	intern_table_finish(&reader->strings);
}

/* A sample goes to the first frame that was shown and ends after it. Of sleeping threads, only the
 * one that renders is of interest. */
void spool_fill(struct spool_reader *reader, struct frame *frame) {
	if (reader->file == NULL) {
		return;
	}
	int64_t end_ns = frame->start_ns + frame->frame_ns;
	bool shown = frame->boundary == BOUNDARY_SWAP || frame->context == reader->swapping_context ||
	             end_ns - reader->last_swap_ns > BACKGROUND_NS;
	size_t nodes = reader->nodes_given;
	reader->samples.count = 0;
	for (; shown && reader->next.stack != 0 && reader->next.at_ns - reader->origin_ns < end_ns;
	     read_next(reader)) {
		struct cpu_sample sample = reader->next;
		sample.at_ns -= reader->origin_ns;
		bool asleep = reader->nodes.items[sample.stack - 1].kind == NODE_ASLEEP;
		if (sample.at_ns >= frame->start_ns && (!asleep || sample.thread == frame->thread)) {
			array_add(&reader->samples, sample);
			nodes = sample.stack > nodes ? sample.stack : nodes;
		}
	}
	if (frame->boundary == BOUNDARY_SWAP) {
		reader->last_swap_ns = end_ns;
		reader->swapping_context = frame->context;
	}
	frame->sampled = shown && end_ns > reader->began_ns - reader->origin_ns;
	frame->samples = reader->samples.items;
	frame->sample_count = reader->samples.count;
	frame->stacks = nodes > 0 ? reader->nodes.items + reader->nodes_given : NULL;
	frame->stack_count = nodes - reader->nodes_given;
	reader->nodes_given = nodes;
}

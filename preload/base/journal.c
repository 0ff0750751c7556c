#include "preload/base/journal.h"

#include <stdio.h>
#include <sys/mman.h>

#include "preload/base/launcher.h"
#include "report/format/pack.h"

/* Only the blocks in use take memory, but a 32-bit program is short of addresses. */
#define BLOCK_COUNT (sizeof(void *) == 8 ? JOURNAL_MAX_BLOCKS : JOURNAL_MAX_BLOCKS / 8)

#define FIRST_BLOCKS 3 /* the header, and one for each cursor */

static void describe_type(struct journal_type *out, int index) {
	const struct object_type *type = journal_object_type(index);
	out->size = (uint16_t)type->size;
	out->count_offset = index < LIST_COUNT ? (uint16_t)frame_lists[index].count_offset : 0;
	EACH_FIELD (field, type) {
		out->fields[out->field_count].offset = field->offset;
		out->fields[out->field_count++].size = field->size;
	}
}

void journal_open(struct journal *journal, const struct process *process) {
	size_t size = BLOCK_COUNT * JOURNAL_BLOCK_SIZE;
	struct journal_header *header =
	    launcher_share_memory(process, MESSAGE_JOURNAL, FIRST_BLOCKS * JOURNAL_BLOCK_SIZE, &size);
	if (header == NULL) {
		return;
	}
	for (int index = 0; index <= JOURNAL_FRAME_TYPE; index++) {
		describe_type(&header->types[index], index);
	}
	header->origin_ns = process->started_ns;
	snprintf(header->version, sizeof(header->version), "%s", GLPROF_VERSION);
	pthread_mutex_init(&journal->lock, NULL);
	journal->header = header;
	journal->size = size;
	journal->open_blocks = FIRST_BLOCKS;
}

/* The first that fit, so that the same few are used over and over. Returns 0 if there are none. */
static unsigned take_blocks(struct journal *journal, size_t length) {
	for (unsigned at = 1, found = 0; at < journal->size / JOURNAL_BLOCK_SIZE;) {
		if (journal->blocks[at].users > 0) {
			at += journal->blocks[at].length;
			found = 0;
			continue;
		}
		if (at == journal->open_blocks) {
			if (mprotect((char *)journal->header + at * JOURNAL_BLOCK_SIZE, JOURNAL_BLOCK_SIZE,
			             PROT_READ | PROT_WRITE) != 0) {
				return 0;
			}
			journal->open_blocks++;
		}
		journal->header->used[at++] = 0;
		if (++found == length) {
			journal->blocks[at - found].length = found;
			journal->blocks[at - found].users = 1;
			return at - found;
		}
	}
	return 0;
}

/* Takes the lock, unless it returns NULL. */
static void *begin_record(struct journal *journal, unsigned *cursor, size_t size) {
	if (journal->header == NULL) {
		return NULL;
	}
	size = (size + 7) & ~(size_t)7;
	pthread_mutex_lock(&journal->lock);
	if (*cursor == 0 || journal->header->used[*cursor] + size > JOURNAL_BLOCK_SIZE) {
		journal->blocks[*cursor].users -= *cursor != 0;
		*cursor = take_blocks(journal, (size + JOURNAL_BLOCK_SIZE - 1) / JOURNAL_BLOCK_SIZE);
	}
	if (*cursor == 0) {
		pthread_mutex_unlock(&journal->lock);
		return NULL;
	}
	struct journal_record *record =
	    (void *)((char *)journal->header + *cursor * JOURNAL_BLOCK_SIZE +
	             journal->header->used[*cursor]);
	record->size = (uint32_t)size;
	return record;
}

static size_t offset_of(const struct journal *journal, const void *record) {
	return (size_t)((const char *)record - (const char *)journal->header);
}

static void end_record(struct journal *journal, struct journal_record *record,
                       enum journal_kind kind, uint64_t key) {
	size_t block = offset_of(journal, record) / JOURNAL_BLOCK_SIZE;
	record->key = key;
	record->kind = kind;
	journal->blocks[block].users++;
	journal->header->used[block] += record->size;
	pthread_mutex_unlock(&journal->lock);
}

void journal_add(struct journal *journal, enum journal_kind kind, uint64_t key, const void *bytes,
                 size_t size) {
	struct journal_record *record =
	    begin_record(journal, &journal->for_others, sizeof(*record) + size);
	if (record != NULL) {
		memcpy(record + 1, bytes, size);
		end_record(journal, record, kind, key);
	}
}

struct journal_report *journal_add_report(struct journal *journal, const char *path, bool unique) {
	struct journal_report *report = begin_record(journal, &journal->for_others, sizeof(*report));
	if (report != NULL) {
		*report = (struct journal_report){.record.size = report->record.size, .unique = unique};
		journal_note_file(report, path, 0);
		end_record(journal, &report->record, JOURNAL_REPORT, 0);
	}
	return report;
}

struct journal_frame *journal_add_frame(struct journal *journal, struct journal_report *report,
                                        const struct frame *frame) {
	if (report == NULL) {
		return NULL;
	}
	struct journal_frame *copy =
	    begin_record(journal, &journal->for_frames, sizeof(*copy) + frame_packed_size(frame));
	if (copy != NULL) {
		copy->report = offset_of(journal, report);
		copy->serial = 0;
		frame_pack(copy + 1, frame);
		end_record(journal, &copy->record, JOURNAL_ENDED, journal->frames++);
	}
	report->frames_ended++;
	return copy;
}

void journal_deliver(const struct frame *frame) {
	if (frame->journaled == NULL) {
		return;
	}
	struct frame *copy = frame_unpack(memcpy(frame->journaled + 1, frame, sizeof(*frame)));
	if (frame->event_count > 0) {
		memcpy(copy->events, frame->events, frame->event_count * sizeof(*frame->events));
	}
	for (size_t i = 0; frame->fragments_counted && i < frame->tally_count; i++) {
		copy->tally[i].fragments = frame->tally[i].fragments;
	}
	frame->journaled->record.kind = JOURNAL_DELIVERED;
}

static struct journal_progress *next_progress(struct journal_report *report) {
	report->progress[!report->current] = report->progress[report->current];
	return &report->progress[!report->current];
}

void journal_note_file(struct journal_report *report, const char *path, uint64_t inode) {
	if (report != NULL) {
		struct journal_progress *next = next_progress(report);
		snprintf(next->path, sizeof(next->path), "%s", path);
		next->inode = inode;
		report->current ^= 1;
	}
}

void journal_note_progress(struct journal_report *report, const struct encoder_progress *progress,
                           uint64_t size) {
	if (report != NULL &&
	    (report->progress[report->current].size != size ||
	     report->progress[report->current].encoder.frames_settled != progress->frames_settled)) {
		struct journal_progress *next = next_progress(report);
		next->encoder = *progress;
		next->size = size;
		report->current ^= 1;
	}
}

void journal_release(struct journal *journal, void *record) {
	if (record != NULL) {
		((struct journal_record *)record)->kind = JOURNAL_DEAD;
		journal->blocks[offset_of(journal, record) / JOURNAL_BLOCK_SIZE].users--;
	}
}

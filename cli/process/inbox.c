#include "cli/process/inbox.h"

#include <errno.h>
#include <signal.h>

#include "cli/journal/recover.h"
#include "cli/process/handover.h"
#include "cli/process/quiet_exits.h"
#include "util/clock.h"
#include "util/path.h"

/* A process's memory can outlast it for a moment, if something reads it through /proc. */
#define TEARDOWN_NS (2 * NS_PER_S)

static void take(struct inbox *inbox, struct launch *launch, const struct handover *handover) {
	if (handover->kind == HANDOVER_MODULE) {
		kept_modules_add(&inbox->modules, handover->text, handover->fd);
	} else if (handover->kind == HANDOVER_SAMPLES && launch->take_samples != NULL) {
		launch->take_samples(launch->sampler, handover->pid, handover->fd);
	} else if (handover->kind != HANDOVER_JOURNAL ||
	           !array_append(&inbox->journals,
	                         ((struct held_journal){handover->pid, handover->fd}))) {
		close(handover->fd);
	}
}

static void recover(struct held_journal journal, struct launch *launch,
                    const struct pid_list *succeeded) {
	struct recovery recovery = {journal.pid, pid_list_has(succeeded, journal.pid),
	                            .notes = launch_read_notes(launch)};
	journal_recover(journal.fd, &recovery);
	launch_add_notes(launch, &recovery.new_notes);
	array_finish(&recovery.new_notes);
}

/* Until a process has been waited for, it is not known whether it ended well. */
void inbox_collect(struct inbox *inbox, struct launch *launch, const struct pid_list *succeeded) {
	struct handover handover;
	for (int place = 0; place < NOTES_PLACES; place++) {
		while (handover_receive(launch->notes[place].listener, &handover)) {
			take(inbox, launch, &handover);
		}
	}
	size_t kept = 0;
	for (size_t i = 0; i < inbox->journals.count; i++) {
		struct held_journal journal = inbox->journals.items[i];
		if (kill(journal.pid, 0) != 0 && errno == ESRCH && journal_is_final(journal.fd)) {
			recover(journal, launch, succeeded);
			close(journal.fd);
		} else {
			inbox->journals.items[kept++] = journal;
		}
	}
	inbox->journals.count = kept;
}

void inbox_finish(struct inbox *inbox, struct launch *launch, const struct pid_list *succeeded) {
	inbox_collect(inbox, launch, succeeded);
	int64_t deadline = clock_now() + TEARDOWN_NS;
	for (size_t i = 0; i < inbox->journals.count; i++) {
		struct held_journal journal = inbox->journals.items[i];
		while (!journal_is_final(journal.fd) && proc_living_thread(journal.pid) == 0 &&
		       clock_now() < deadline) {
			clock_sleep(NS_PER_MS);
		}
		if (journal_is_final(journal.fd)) {
			recover(journal, launch, succeeded);
		}
		close(journal.fd);
	}
	const struct buffer *notes = launch_read_notes(launch);
	BUFFER_EACH_STRING (note, notes) {
		if (note[0] == NOTE_REPORT && path_is_file(note + 1) &&
		    !report_is_being_written(note + 1)) {
			quiet_exit_note(note + 1, succeeded);
			kept_modules_store_symbols(&inbox->modules, note + 1);
		}
	}
	array_finish(&inbox->journals);
	kept_modules_finish(&inbox->modules);
}

#include "cli/files/middle_run.h"

#include "report/finding/finding.h"

bool middle_run_load(struct loaded_run *run, const struct spread *spread,
                     struct load_request request) {
	const struct selection *selection = &spread->middle->selection;
	request.shared = selection->basis == BASIS_SHARED ? &selection->frames : NULL;
	request.warned = true;
	if (!load_report(run, spread->middle->file, &request)) {
		return false;
	}
	request.more_keys = 0;
	request.finds_peaks = false;
	ARRAY_EACH (each, &spread->pool.runs) {
		if (each == spread->middle) {
			continue;
		}
		SCOPED_BY(loaded_run_finish) struct loaded_run other;
		if (load_report(&other, each->file, &request)) {
			loaded_run_borrow_samples(run, &other);
		}
	}
	return true;
}

json_t *middle_run_finding(const struct run_list *runs) {
	SCOPED_BY(spread_finish) struct spread spread;
	SCOPED_BY(loaded_run_finish) struct loaded_run run;
	spread_init(&spread, runs);
	return middle_run_load(&run, &spread, (struct load_request){.more_keys = FINDING_KEYS})
	           ? finding_of(&run.view)
	           : NULL;
}

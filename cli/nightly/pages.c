#include "cli/nightly/pages.h"

#include "cli/convert/html.h"
#include "cli/files/content.h"
#include "cli/files/output.h"
#include "cli/files/past.h"
#include "cli/process/proc.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/nights.h"
#include "report/render/table.h"
#include "util/path.h"

/* A title whose last night is older than this, beside the newest, is no longer run. */
#define ONE_NIGHT_NS (NS_PER_S * 3600 * 18)

static json_t *link_to(const char *text, const char *path) {
	return json_pack("{ss ss}", "text", text, "path", path);
}

static bool write_pictures(const char *folder, const struct diff *diff) {
	static const char *const names[] = PICTURE_FILES;
	bool ok = true;
	for (int side = 0; side < 2; side++) {
		SCOPED struct buffer file = {0};
		SCOPED char *path = path_join(folder, names[side]);
		diff_add_picture(&file, diff, side, false);
		ok &= file.count == 0 || output_write(path, file.items, file.count);
	}
	return ok;
}

bool pages_write_night(const char *folder, const json_t *night, const struct diff *diff,
                       const struct run_list *runs, bool no_content) {
	SCOPED char *markdown = path_join(folder, NIGHT_MARKDOWN);
	SCOPED char *page = path_join(folder, NIGHT_PAGE);
	struct output output;
	if (!output_open(&output, markdown, KIND_OWN, NULL, 0)) {
		return false;
	}
	if (diff != NULL) {
		diff_print_beside_pictures(output.file, diff);
		content_say_of_diff(diff, DIFF_MARKDOWN);
	} else {
		night_print(output.file, night, true);
	}
	return output_close(&output, true) && (diff == NULL || write_pictures(folder, diff)) &&
	       (runs == NULL ||
	        html_write_night(page, diff, runs,
	                         json_pack("[o o o]", link_to("All titles", "../../../" STORE_INDEX),
	                                   link_to("History", "../../" TITLE_HISTORY),
	                                   link_to("As Markdown", NIGHT_MARKDOWN)),
	                         no_content));
}

bool pages_write_history(const char *title_folder, double threshold) {
	SCOPED char *page = path_join(title_folder, TITLE_HISTORY);
	SCOPED_BY(past_finish) struct past past;
	past_init(&past, title_folder, threshold);
	return html_write_data(page,
	                       json_pack("{so sb s[o]}", "history", past_to_json(&past), "hasLinks",
	                                 true, "links", link_to("All titles", "../" STORE_INDEX)),
	                       NULL, 0);
}

/* What failed comes first, and of that what is certain. */
static int worst_first(const void *a, const void *b) {
	const json_t *nights[] = {*(json_t *const *)a, *(json_t *const *)b};
	double statuses[] = {number_at(nights[0], "status"), number_at(nights[1], "status")};
	return ORDER(statuses[0] == 0, statuses[1] == 0) ?: ORDER(statuses[0], statuses[1])
	           ?: strcmp(text_at(nights[0], "title"), text_at(nights[1], "title"));
}

NAMED_ARRAY(night_list, json_t *);

static void list_last_nights(struct night_list *nights, const struct store *store) {
	SCOPED_BY(path_list_finish) struct path_list titles = {0};
	store_list_titles(store, &titles);
	ARRAY_EACH (title, &titles) {
		json_auto_t *last = title_nights(*title, true);
		SCOPED char *history = path_join(path_name(*title), TITLE_HISTORY);
		if (json_array_size(last) > 0) {
			json_t *shown = night_to_show(json_array_get(last, 0), store->folder);
			json_object_set_new(shown, "history", json_text(history));
			array_add(nights, shown);
		}
	}
	array_sort(nights, worst_first);
}

/* Without its pictures, which lie in another folder. */
static char *bug_report_of(const struct store *store, const json_t *night) {
	SCOPED struct buffer text = {0};
	SCOPED char *path = path_join(store->folder, text_at(night, "markdown"));
	struct buffer kept = {0};
	for (char *rest = (char *)file_read(&text, path), *line;
	     (line = strsep(&rest, "\n")) != NULL;) {
		buffer_printf(&kept, "%s\n", strncmp(line, "![", 2) != 0 ? line : "");
	}
	return kept.items;
}

static bool write_for_ci(const struct store *store, const json_t *nights) {
	SCOPED char *summary = path_join(store->folder, STORE_SUMMARY);
	SCOPED char *junit = path_join(store->folder, STORE_JUNIT);
	SCOPED_BY(path_list_finish) struct path_list reports = {0};
	struct output output;
	if (!output_open(&output, summary, KIND_OWN, NULL, 0)) {
		return false;
	}
	nights_print_overview(output.file, nights, true);
	for (size_t i = 0; i < json_array_size(nights); i++) {
		char *report = bug_report_of(store, json_array_get(nights, i));
		array_add(&reports, report);
		fprintf(output.file, "\n%s",
		        number_at(json_array_get(nights, i), "status") != 0 ? report : "");
	}
	if (!output_close(&output, true) || !output_open(&output, junit, KIND_OWN, NULL, 0)) {
		return false;
	}
	nights_print_junit(output.file, nights, reports.items);
	return output_close(&output, true);
}

bool pages_write_index(const struct store *store, enum shown shown) {
	SCOPED struct night_list nights = {0};
	SCOPED char *page = path_join(store->folder, STORE_INDEX);
	json_t *all = json_array();
	json_auto_t *current = json_array();
	int64_t newest_ns = 0;
	list_last_nights(&nights, store);
	ARRAY_EACH (night, &nights) {
		newest_ns = max64(newest_ns, started_ns(text_at(*night, "started")));
	}
	ARRAY_EACH (night, &nights) {
		json_array_append_new(all, *night);
		if (newest_ns - started_ns(text_at(*night, "started")) < ONE_NIGHT_NS) {
			json_array_append(current, *night);
		}
	}
	if (shown == SHOW_OVERVIEW) {
		nights_print_overview(stdout, current, false);
	}
	bool ok = html_write_data(page, json_pack("{so}", "titles", all), NULL, 0) &&
	          write_for_ci(store, current);
	if (ok && shown != SHOW_NOTHING) {
		print_line(stdout, NULL, "Pages: %s", page);
	}
	return ok;
}

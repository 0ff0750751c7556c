#include <math.h>

#include "report/format/json/value.h"
#include "report/render/why.h"

static json_t *with_saving(json_t *row, struct saving saving) {
	json_update(row, "{so so so}", "savedMs",
	            json_rounded(isfinite(saving.margin) ? saving.ms : NAN), "lowMs",
	            json_rounded(saving.ms - saving.margin), "highMs",
	            json_rounded(saving.ms + saving.margin));
	return row;
}

static json_t *subjects_to_json(const struct subject_list *subjects, bool with_pictures) {
	json_t *list = json_array();
	ARRAY_EACH (each, subjects) {
		json_t *row =
		    json_pack("{so so so sb so so so so so}", "name", json_text(each->name), "label",
		              json_text(each->mask == 1U << KEY_PROGRAM ? each->keys[KEY_LABEL] : NULL),
		              "title", json_text(each->title), "significant", each->significant,
		              "callsPerFrame", json_rounded(each->calls), "verticesPerFrame",
		              json_rounded(each->vertices), "fragmentsPerFrame",
		              json_rounded(each->fragments), "screens", json_rounded(each->screens),
		              "nsPerFragment", json_rounded(subject_ns_a_fragment(each)));
		json_t *shared = json_object();
		for (int key = 0; key < KEY_COUNT; key++) {
			if (each->mask & 1U << key) {
				json_object_set_new(shared, key_names[key], json_text(each->keys[key]));
			}
		}
		json_update(row, "{so sb}", "keys", shared, "showsName", each->shows_name);
		if (with_pictures) {
			json_update(row, "{ss? ss?}", "picture", each->picture, "texture", each->texture);
		}
		json_array_append_new(list, with_saving(row, each->saving));
	}
	return list;
}

static json_t *texts_to_json(void (*add)(struct buffer *, const struct answer *),
                             const struct answer *answer) {
	SCOPED struct buffer texts = {0};
	add(&texts, answer);
	return json_strings(&texts);
}

json_t *why_to_json(const struct answer *answer, bool with_pictures) {
	const struct diagnosis *diagnosis = &answer->diagnosis;
	json_t *experiments = json_array();
	json_t *parts = json_array();
	for (int arm = 0; arm < ARM_COUNT; arm++) {
		if (diagnosis->tried[arm]) {
			json_array_append_new(
			    experiments,
			    with_saving(json_pack("{ss sb}", "name", arm_names[arm], "significant",
			                          arm != ARM_CONTROL && diagnosis_shows(diagnosis, arm)),
			                diagnosis->arms[arm]));
		}
	}
	json_t *changes = json_array();
	ARRAY_EACH (change, &answer->changes) {
		SCOPED struct buffer advice = {0};
		buffer_printf(&advice, "%s.", change->advice);
		if (change->rounds > 0) {
			json_array_append_new(experiments,
			                      with_saving(json_pack("{so sb}", "name", json_text(change->name),
			                                            "significant", change->significant),
			                                  change->saving));
		}
		if (change->significant) {
			json_array_append_new(changes,
			                      with_saving(json_pack("{so so}", "name", json_text(change->name),
			                                            "advice", json_text(buffer_text(&advice))),
			                                  change->saving));
		}
	}
	for (int part = 0; diagnosis->limit != LIMIT_COUNT && part < LIMIT_COUNT; part++) {
		json_array_append_new(parts, with_saving(json_pack("{ss}", "name", limit_names[part]),
		                                         diagnosis->parts[part]));
	}
	json_t *json = json_pack(
	    "{so so ss? sb so sI so so so so so so}", "source",
	    json_text(answer->view->summary->source), "gpu", json_text(answer->view->summary->gpu),
	    "limit", diagnosis->limit != LIMIT_COUNT ? limit_names[diagnosis->limit] : NULL, "clear",
	    diagnosis->clear, "frameMs",
	    json_rounded(diagnosis->rounds > 0 ? diagnosis->frame_ms : NAN), "trials",
	    (json_int_t)answer->trials, "answer", texts_to_json(why_add_sentences, answer), "notes",
	    texts_to_json(why_add_notes, answer), "experiments", experiments, "parts", parts, "passes",
	    subjects_to_json(&answer->passes, with_pictures), "items",
	    subjects_to_json(&answer->items, with_pictures));
	json_update(json, "{so so}", "changes", changes, "frames",
	            answer->trials > 0 ? json_pack("{sI sI}", "first", (json_int_t)answer->frames.first,
	                                           "last", (json_int_t)answer->frames.last)
	                               : json_null());
	if (with_pictures) {
		json_update(json, "{ss? ss?}", "picture", answer->frame_picture, "overdraw",
		            answer->overdraw_picture);
	}
	return json;
}

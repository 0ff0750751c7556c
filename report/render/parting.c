#include <inttypes.h>
#include <math.h>

#include "report/format/json/value.h"
#include "report/render/screen.h"
#include "report/render/summary.h"

static const char *const causes[PARTING_CAUSES] = {
    [PARTING_SETUP] = "that the runs had different steps, seeds or demos",
    [PARTING_NETWORK] = "the network: the program used a socket around then",
    [PARTING_THREADS] =
        "another thread of the program's, which was loading or keeping time around then",
    [PARTING_TIMER] = "a timer of the kernel's that the program has set, and that keeps real time",
    [PARTING_WAIT] =
        "a wait for something outside, such as the window manager, that took longer in "
        "one run",
    [PARTING_SOUND] =
        "sound, which keeps real time, or else a clock that glprof does not hook; try "
        "it with sound off",
    [PARTING_CLOCK] = "a clock or a seed that glprof does not hook, such as rdtsc; memory that the "
                      "program never set; or, without --home, a file that an earlier run changed",
};

void parting_print(struct sheet sheet, const struct parting *parting) {
	SCOPED struct buffer text = {0};
	if (parting->runs < 2) {
		return;
	}
	if (parting->step == NULL) {
		sheet_line(sheet, STYLE_GREEN,
		           "The %zu runs repeat: the same calls in all %" PRIu64
		           " frames that they share, and the same pixels in the %" PRIu64
		           " that were checked.",
		           parting->runs, parting->frames, parting->pictures);
		return;
	}
	uint64_t frame = parting->step->frame;
	buffer_printf(&text, "The runs part at frame %" PRIu64 ", where the %s of %s and %s differ",
	              frame, parting_sign_names[parting->sign], parting->first->file,
	              parting->other->file);
	if (parting->last_same != NULL && parting->last_same + 1 != parting->step) {
		buffer_printf(&text, "; their pixels were last checked at frame %" PRIu64,
		              parting->last_same->frame);
	}
	sheet_line(sheet, STYLE_YELLOW, "%s.", buffer_text(&text));
	buffer_clear(&text);
	buffer_printf(&text,
	              "Among all %zu runs, %" PRIu64 " of %" PRIu64 " frames are known to differ",
	              parting->runs, parting->differing_frames, parting->frames);
	if (parting->in_play == NULL) {
		buffer_add_text(&text, ", and none of those counts as play");
	} else if (parting->in_play != parting->step) {
		buffer_printf(&text, "; in play, the first is frame %" PRIu64, parting->in_play->frame);
	}
	if (parting->picture_share > 0) {
		buffer_printf(&text, ". In the next stored picture, about %.0f%% of the window differs",
		              ceil(100 * parting->picture_share));
	}
	sheet_line(sheet, STYLE_YELLOW, "%s.", buffer_text(&text));
	sheet_line(sheet, STYLE_YELLOW, "The likely cause is %s.", causes[parting->cause]);
}

json_t *parting_to_json(const struct parting *parting) {
	const struct step_row *step = parting->step;
	if (parting->runs < 2) {
		return json_object();
	}
	const struct json_member members[] = {
	    {"runs", json_count(parting->runs)},
	    {"comparedFrames", json_count(parting->frames)},
	    {"comparedPictures", json_count(parting->pictures)},
	    {"differingFrames", json_count(parting->differing_frames)},
	    {"lastSamePicture",
	     parting->last_same != NULL ? json_count(parting->last_same->frame) : json_null()},
	    {"firstInPlay",
	     parting->in_play != NULL ? json_count(parting->in_play->frame) : json_null()},
	    {"differsIn", json_text(step != NULL ? parting_sign_names[parting->sign] : NULL)},
	    {"cause", json_text(step != NULL ? parting_cause_names[parting->cause] : NULL)},
	    {"pictureShare",
	     !isnan(parting->picture_share) ? json_rounded(parting->picture_share) : json_null()},
	};
	return json_pack("{so so}", "partsAtFrame",
	                 step != NULL ? json_count(step->frame) : json_null(), "repetition",
	                 json_of_members(members, LENGTH(members)));
}

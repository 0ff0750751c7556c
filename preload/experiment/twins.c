#include "preload/experiment/twins.h"

static void restore_bindings(const struct experiment_gl *gl) {
	const struct bindings *bindings = &gl->context->tracker.bindings;
	gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, bindings->draw_framebuffer);
	gl->BindFramebuffer(GL_READ_FRAMEBUFFER, bindings->read_framebuffer);
}

/* What the bound target is made of, as far as that decides the cost. */
struct layout {
	GLsizei colours;
	GLenum format;
	bool has_depth;
};

static struct layout layout_of_target(const struct experiment_gl *gl) {
	struct tracker *tracker = &gl->context->tracker;
	if (tracker->bindings.draw_framebuffer == 0) {
		return (struct layout){1, GL_RGBA8, true};
	}
	struct object target =
	    tracker_copy(tracker, OBJECT_FRAMEBUFFER, tracker->bindings.draw_framebuffer);
	GLint bits = 0;
	if (target.attachment.colours & 1 && !gl->context->abilities.es) {
		gl->GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
		                                        GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, &bits);
	}
	return (struct layout){
	    (GLsizei)min64(__builtin_popcount(target.attachment.colours), TWIN_COLOURS),
	    bits >= 16 ? GL_RGBA16F : GL_RGBA8, target.attachment.depth};
}

static bool create_framebuffer(const struct experiment_gl *gl, struct twin *twin, int which,
                               struct layout layout, GLint samples) {
	GLenum points[TWIN_COLOURS + 1];
	gl->GenFramebuffers(1, &twin->framebuffers[which]);
	gl->BindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[which]);
	gl->GenRenderbuffers(layout.colours + layout.has_depth, twin->images[which]);
	for (GLsizei i = 0; i < layout.colours + layout.has_depth; i++) {
		bool is_colour = i < layout.colours;
		points[i] = is_colour ? GL_COLOR_ATTACHMENT0 + (GLenum)i : GL_DEPTH_STENCIL_ATTACHMENT;
		gl->BindRenderbuffer(GL_RENDERBUFFER, twin->images[which][i]);
		gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
		                                   is_colour ? layout.format : GL_DEPTH24_STENCIL8,
		                                   twin->size.width, twin->size.height);
		gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, points[i], GL_RENDERBUFFER,
		                            twin->images[which][i]);
	}
	gl->DrawBuffers(layout.colours, points);
	gl->ReadBuffer(layout.colours > 0 ? GL_COLOR_ATTACHMENT0 : GL_NONE);
	return gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static void create(const struct experiment_gl *gl, struct twin *twin) {
	GLint samples = experiment_gl_integer(gl, GL_SAMPLES);
	if (samples < 2 || samples > experiment_gl_integer(gl, GL_MAX_SAMPLES) ||
	    twin->size.width <= 0 || twin->size.height <= 0 ||
	    max64(twin->size.width, twin->size.height) >
	        experiment_gl_integer(gl, GL_MAX_RENDERBUFFER_SIZE)) {
		return;
	}
	struct layout layout = layout_of_target(gl);
	GLint renderbuffer = experiment_gl_integer(gl, GL_RENDERBUFFER_BINDING);
	twin->is_ready = create_framebuffer(gl, twin, TWIN_SINGLE, layout, 0) &&
	                 create_framebuffer(gl, twin, TWIN_MULTIPLE, layout, samples);
	gl->BindRenderbuffer(GL_RENDERBUFFER, (GLuint)renderbuffer);
	restore_bindings(gl);
}

bool twin_divert(struct experiment_gl *gl, const struct item *item) {
	if (!experiment_gl_has(gl, 30, 30) || gl->names_target ||
	    gl->context->tracker.bindings.modes & MODE_MULTIVIEW) {
		return false;
	}
	struct twin *twin = gl->twins;
	while (twin < gl->twins + MOST_TWINS - 1 && twin->target != NULL &&
	       twin->target != item->keys[KEY_TARGET]) {
		twin++;
	}
	if (twin->target == NULL) {
		*twin = (struct twin){item->keys[KEY_TARGET],
		                      .size = {item->target_width, item->target_height}};
		create(gl, twin);
	}
	gl->is_at_twin = twin->is_ready && twin->target == item->keys[KEY_TARGET];
	if (gl->is_at_twin) {
		gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER,
		                    twin->framebuffers[gl->order.is_control ? TWIN_MULTIPLE : TWIN_SINGLE]);
		twin->is_unresolved = gl->order.is_control;
	}
	return gl->is_at_twin;
}

void twin_restore(struct experiment_gl *gl) {
	if (gl->is_at_twin) {
		gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->context->tracker.bindings.draw_framebuffer);
		gl->is_at_twin = false;
	}
}

void twins_resolve(struct experiment_gl *gl, unsigned frame) {
	bool is_control = gl->order.arm == ARM_ONE_SAMPLE && gl->order.is_control;
	for (struct twin *twin = gl->twins; twin < gl->twins + MOST_TWINS && twin->target != NULL;
	     twin++) {
		if (is_control && twin->is_unresolved && twin->resolved_frame != frame) {
			twin->resolved_frame = frame;
			struct size size = twin->size;
			gl->BindFramebuffer(GL_READ_FRAMEBUFFER, twin->framebuffers[TWIN_MULTIPLE]);
			gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, twin->framebuffers[TWIN_SINGLE]);
			gl->BlitFramebuffer(0, 0, size.width, size.height, 0, 0, size.width, size.height,
			                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
			restore_bindings(gl);
			twin->is_unresolved = false;
		}
	}
}

bool twins_have_name(const struct experiment_gl *gl, enum object_kind kind, GLuint name) {
	bool has = false;
	for (const struct twin *twin = gl->twins; twin < gl->twins + MOST_TWINS && twin->target != NULL;
	     twin++) {
		for (int which = 0; which < TWIN_KINDS; which++) {
			for (size_t i = 0; i < LENGTH(twin->images[which]); i++) {
				has |= name == (kind == OBJECT_FRAMEBUFFER ? twin->framebuffers[which]
				                                           : twin->images[which][i]);
			}
		}
	}
	return has;
}

void twins_delete(struct experiment_gl *gl) {
	for (struct twin *twin = gl->twins; twin < gl->twins + MOST_TWINS; twin++) {
		for (int which = 0; which < TWIN_KINDS && twin->framebuffers[which] != 0; which++) {
			gl->DeleteFramebuffers(1, &twin->framebuffers[which]);
			gl->DeleteRenderbuffers(LENGTH(twin->images[which]), twin->images[which]);
		}
		*twin = (struct twin){0};
	}
}

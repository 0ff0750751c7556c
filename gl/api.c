#include "gl/api.h"

#include <GL/gl.h>
#include <stdio.h>

#include "util/text.h"

struct probe {
	struct gl_api *api;
	gl_loader *load;
	void *data;
	int version; /* 33 for 3.3 */
};

static gl_function load_named(const struct probe *probe, const char *name, const char *suffix) {
	char full[64];
	snprintf(full, sizeof(full), "gl%s%s", name, suffix);
	return probe->load(probe->data, full);
}

#define LOAD(name, suffix) \
	((probe->api->name = (__typeof__(probe->api->name))load_named(probe, #name, suffix)) != NULL)

static int parse_version(const char *text) {
	uint64_t major;
	text += strcspn(text, "0123456789");
	text_take_digits(&text, &major);
	int minor = text[0] == '.' && text[1] >= '0' && text[1] <= '9' ? text[1] - '0' : 0;
	return (int)(major % 100) * 10 + minor;
}

static bool has_extension(const struct probe *probe, const char *name) {
	const struct gl_api *api = probe->api;
	if (probe->version >= 30) {
		int count = 0;
		api->GetIntegerv(GL_NUM_EXTENSIONS, &count);
		for (int i = 0; api->GetStringi != NULL && i < count; i++) {
			const char *each = (const char *)api->GetStringi(GL_EXTENSIONS, (unsigned)i);
			if (each != NULL && strcmp(each, name) == 0) {
				return true;
			}
		}
		return false;
	}
	const char *all = (const char *)api->GetString(GL_EXTENSIONS);
	size_t length = strlen(name);
	for (const char *at = all; at != NULL && (at = strstr(at, name)) != NULL; at += length) {
		if (at[length] == ' ' || at[length] == '\0') {
			return true;
		}
	}
	return false;
}

static bool has_lists(const struct probe *probe) {
	if (probe->api->es || probe->version < 30) {
		return !probe->api->es;
	}
	int flags = 0;
	int profile = 0;
	probe->api->GetIntegerv(GL_CONTEXT_FLAGS, &flags);
	if (probe->version >= 32) {
		probe->api->GetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
	}
	return !(flags & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) &&
	       !(profile & GL_CONTEXT_CORE_PROFILE_BIT) &&
	       (probe->version != 31 || has_extension(probe, "GL_ARB_compatibility"));
}

static const char *load_timer(const struct probe *probe) {
	struct gl_api *api = probe->api;
	if (api->es && !has_extension(probe, "GL_EXT_disjoint_timer_query")) {
		return "the context lacks EXT_disjoint_timer_query";
	}
	if (!api->es && probe->version < 33 && !has_extension(probe, "GL_ARB_timer_query")) {
		return "the context has neither OpenGL 3.3 nor ARB_timer_query";
	}
	const char *timer = api->es ? "EXT" : "";
	const char *query = api->es ? "EXT" : probe->version < 15 ? "ARB" : "";
	if (!(LOAD(GenQueries, query) && LOAD(DeleteQueries, query) && LOAD(GetQueryiv, query) &&
	      LOAD(GetQueryObjectuiv, query) && LOAD(QueryCounter, timer) &&
	      LOAD(GetQueryObjectui64v, timer) && LOAD(Flush, "") && LOAD(Finish, ""))) {
		return "the driver lacks a timer query entry point";
	}
	if (!api->es && LOAD(EndQuery, query)) {
		(void)LOAD(BeginQuery, query);
	}
	api->has_query_buffer =
	    !api->es && (probe->version >= 44 || has_extension(probe, "GL_ARB_query_buffer_object") ||
	                 has_extension(probe, "GL_AMD_query_buffer_object"));
	if (api->has_query_buffer && !(LOAD(BindBuffer, "") && LOAD(IsBuffer, ""))) {
		return "the driver lacks a buffer entry point";
	}
	api->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &api->counter_bits);
	if (api->counter_bits <= 0) {
		return "the driver's timestamps have zero bits";
	}
	/* OpenGL ES 2 should have it too, but Mesa raises an error there. */
	bool has_sync = api->es ? probe->version >= 30
	                        : probe->version >= 32 || has_extension(probe, "GL_ARB_sync");
	if (has_sync && !(api->traits & TRAIT_NO_CLOCK)) {
		(void)LOAD(GetInteger64v, "");
	}
	if (api->traits & TRAIT_POLL_BLOCKS &&
	    !(has_sync && LOAD(FenceSync, "") && LOAD(ClientWaitSync, "") && LOAD(DeleteSync, ""))) {
		return "reading a timestamp would wait for the GPU, and the context has no fences";
	}
	int on_release = GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH;
	if (has_extension(probe, "GL_KHR_context_flush_control")) {
		api->GetIntegerv(GL_CONTEXT_RELEASE_BEHAVIOR, &on_release);
	}
	api->keeps_queue = on_release == GL_NONE;
	api->has_tile_memory = has_extension(probe, "GL_EXT_shader_pixel_local_storage");
	api->has_disjoint = api->es;
	api->has_multiview_timer = has_extension(probe, "GL_EXT_multiview_timer_query");
	api->buffers_vertices =
	    api->has_lists && strstr(api->version, "Mesa") != NULL && LOAD(DeleteTextures, "");
	return NULL;
}

#define LOAD_SIZE_QUERY(name, condition) \
	(probe->api->sizes.name = \
	     (condition) ? (__typeof__(probe->api->sizes.name))load_named(probe, #name, "") : NULL)

static void load_size_queries(const struct probe *probe) {
	bool es = probe->api->es;
	LOAD_SIZE_QUERY(GetTexLevelParameteriv, !es || probe->version >= 31);
	LOAD_SIZE_QUERY(GetTextureLevelParameteriv, !es && probe->version >= 45);
	LOAD_SIZE_QUERY(GetRenderbufferParameteriv, probe->version >= (es ? 20 : 30));
}

static bool can_store(const struct probe *probe) {
	static const char *const extensions[] = {
	    "GL_ARB_shader_image_load_store", "GL_EXT_shader_image_load_store",
	    "GL_ARB_shader_atomic_counters", "GL_ARB_shader_storage_buffer_object"};
	bool can = probe->version >= (probe->api->es ? 31 : 42);
	for (size_t i = 0; !can && !probe->api->es && i < LENGTH(extensions); i++) {
		can = has_extension(probe, extensions[i]);
	}
	return can;
}

static struct gl_abilities find_abilities(const struct probe *probe) {
	const struct gl_api *api = probe->api;
	return (struct gl_abilities){
	    .version = probe->version,
	    .es = api->es,
	    .reads_stencil = !api->es || has_extension(probe, "GL_NV_read_stencil"),
	    .two_sided_stencil = api->has_lists && has_extension(probe, "GL_EXT_stencil_two_side"),
	    .shaders_store = can_store(probe),
	    .lists_resources = probe->version >= (api->es ? 31 : 43) ||
	                       has_extension(probe, "GL_ARB_program_interface_query"),
	    .has_anisotropy = has_extension(probe, "GL_EXT_texture_filter_anisotropic"),
	    .inverts_packing = has_extension(probe, "GL_MESA_pack_invert"),
	    /* The specification leaves it open, and these two were tried. */
	    .hides_blocks =
	        strstr(api->version, "Mesa") != NULL || strstr(api->version, "NVIDIA") != NULL,
	};
}

void gl_api_load(struct gl_api *api, gl_loader *load, void *data) {
	*api =
	    (struct gl_api){.renderer = "", .version = "", .no_timer = "the context does not answer"};
	struct probe *probe = &(struct probe){.api = api, .load = load, .data = data};
	if (!LOAD(GetString, "") || !LOAD(GetIntegerv, "")) {
		return;
	}
	const char *version = (const char *)api->GetString(GL_VERSION);
	const char *renderer = version == NULL ? NULL : (const char *)api->GetString(GL_RENDERER);
	if (renderer == NULL) {
		return;
	}
	api->version = version;
	api->renderer = renderer;
	api->es = strncmp(version, "OpenGL ES", strlen("OpenGL ES")) == 0;
	api->vendor = (const char *)api->GetString(GL_VENDOR);
	api->traits = driver_traits_of(renderer, or_empty(api->vendor));
	probe->version = parse_version(version);
	if (probe->version >= 30) {
		(void)LOAD(GetStringi, "");
	}
	api->has_lists = has_lists(probe);
	api->no_timer = load_timer(probe);
	load_size_queries(probe);
	api->abilities = find_abilities(probe);
}

#include "preload/track/resources.h"

/* Anything larger has failed: programs probe the driver's limits that way. */
#define MAX_SIDE 65536
#define MAX_BYTES ((uint64_t)1 << 36)
#define CUBE_FACES 6

_Static_assert((int)OBJECT_TEXTURE == RESOURCE_TEXTURE &&
                   (int)OBJECT_RENDERBUFFER == RESOURCE_RENDERBUFFER,
               "the first kinds of object are the resources");

/* New sizes for some levels of one object. */
struct change {
	enum object_kind kind;
	int64_t name;
	int first, count;
	uint64_t bytes[MAX_LEVELS];
	struct size size; /* of level 0, if that is among them */
	unsigned faces;   /* the call allocated only one of so many */
	GLenum target;    /* of a texture, where the call names it */
};

static uint64_t image_bytes(struct image image) {
	if (image.width < 0 || image.height < 0 || image.depth < 0 || image.width > MAX_SIDE ||
	    image.height > MAX_SIDE || image.depth > MAX_SIDE) {
		return 0;
	}
	uint64_t texels = (uint64_t)image.width * (uint64_t)image.height * (uint64_t)image.depth;
	return texels * format_bits(image.format) / 8 * (uint64_t)min64(max64(image.samples, 1), 64);
}

static void apply(struct tracker *tracker, const struct change *change) {
	if (change->name < 0 || change->bytes[0] > MAX_BYTES || tracker->compiling) {
		return;
	}
	struct object_table *table = tracker_lock(tracker, change->kind);
	struct object *object = object_get(table, change->kind, (unsigned)change->name);
	uint64_t allocated = 0;
	if (object != NULL && change->target != 0) {
		object->type = is_cube_face(change->target) ? GL_TEXTURE_CUBE_MAP : change->target;
	}
	for (int i = 0; object != NULL && i < change->count; i++) {
		uint64_t *held = &object->storage.level_bytes[change->first + i];
		if (*held != change->bytes[i]) {
			*tracker->gpu_bytes += (int64_t)(change->bytes[i] - *held);
			*held = change->bytes[i];
		}
		allocated += *held;
	}
	if (object != NULL && change->first == 0 &&
	    memcmp(&object->storage.size, &change->size, sizeof(change->size)) != 0) {
		object->storage.size = change->size;
		table->generation++;
		fast_path_close(tracker->fast_path); /* the size is part of a draw's name */
	}
	tracker_unlock(&table);
	if (allocated > 0) {
		recorder_allocation(tracker->recorder, (enum resource)change->kind,
		                    allocated / (change->faces > 0 ? change->faces : 1));
	}
}

void texture_image(struct tracker *tracker, int64_t texture, GLenum target, int level,
                   struct image image) {
	unsigned faces = is_cube_face(target) ? CUBE_FACES : 1;
	if (level >= 0 && level < MAX_LEVELS) {
		apply(tracker, &(struct change){OBJECT_TEXTURE,
		                                texture,
		                                level,
		                                1,
		                                {image_bytes(image) * faces},
		                                {image.width, image.height},
		                                faces,
		                                target});
	}
}

/* Returns a copy of what is known, since the table's lock cannot be kept. */
static struct object texture_of(struct tracker *tracker, int64_t texture) {
	return texture >= 0 ? tracker_copy(tracker, OBJECT_TEXTURE, (unsigned)texture)
	                    : (struct object){0};
}

void texture_storage(struct tracker *tracker, int64_t texture, GLenum target, int levels,
                     struct image image) {
	target = target != 0 ? target : texture_of(tracker, texture).type;
	struct change change = {OBJECT_TEXTURE, texture, .count = MAX_LEVELS,
	                        .size = {image.width, image.height}, .target = target};
	for (int level = 0; level < levels && level < MAX_LEVELS; level++) {
		change.bytes[level] = image_bytes(image) * (target == GL_TEXTURE_CUBE_MAP ? CUBE_FACES : 1);
		image.width = (int)max64(image.width / 2, 1);
		image.height =
		    target == GL_TEXTURE_1D_ARRAY ? image.height : (int)max64(image.height / 2, 1);
		image.depth = target == GL_TEXTURE_3D ? (int)max64(image.depth / 2, 1) : image.depth;
	}
	apply(tracker, &change);
}

void texture_mipmaps(struct tracker *tracker, int64_t texture) {
	struct object known = texture_of(tracker, texture);
	struct change change = {OBJECT_TEXTURE, texture, .first = 1, .count = MAX_LEVELS - 1};
	for (int level = 1; level < MAX_LEVELS; level++) {
		change.bytes[level - 1] = known.storage.level_bytes[0] >> 2 * level;
	}
	if (known.storage.level_bytes[0] != 0 && known.storage.level_bytes[1] == 0) {
		apply(tracker, &change);
	}
}

void texture_view(struct tracker *tracker, unsigned texture, GLenum target, unsigned original,
                  unsigned level) {
	struct size size = texture_of(tracker, original).storage.size;
	if (size.width > 0 && level < MAX_LEVELS) {
		size =
		    (struct size){(int)max64(size.width >> level, 1), (int)max64(size.height >> level, 1)};
		apply(tracker, &(struct change){OBJECT_TEXTURE, texture, .size = size, .target = target});
	}
}

void object_borrows_storage(struct tracker *tracker, enum object_kind kind, int64_t name,
                            struct size size) {
	apply(tracker, &(struct change){kind, name, .count = MAX_LEVELS, .size = size});
}

void textures_created(struct tracker *tracker, GLenum target, int count, const unsigned *names) {
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_TEXTURE);
	for (int i = 0; names != NULL && texture_slot(target) >= 0 && i < count; i++) {
		struct object *object = object_get(table, OBJECT_TEXTURE, names[i]);
		if (object != NULL) {
			object->type = target;
		}
	}
}

void buffer_storage(struct tracker *tracker, unsigned buffer, int64_t size) {
	if (buffer != 0) {
		apply(tracker,
		      &(struct change){OBJECT_BUFFER, buffer, .count = 1, .bytes = {(uint64_t)size}});
	}
}

void renderbuffer_storage(struct tracker *tracker, unsigned renderbuffer, struct image image) {
	if (renderbuffer != 0) {
		apply(tracker, &(struct change){OBJECT_RENDERBUFFER,
		                                renderbuffer,
		                                0,
		                                1,
		                                {image_bytes(image)},
		                                {image.width, image.height},
		                                .faces = 1});
	}
}

void objects_deleted(struct tracker *tracker, enum object_kind kind, int count,
                     const unsigned *names) {
	struct object_table *table = tracker_lock(tracker, kind);
	for (int i = 0; names != NULL && i < count; i++) {
		*tracker->gpu_bytes -= names[i] != 0 ? object_remove(table, kind, names[i]) : 0;
		unbind_deleted(tracker, kind, names[i]);
	}
	tracker_unlock(&table);
	compare_shading(tracker);
}

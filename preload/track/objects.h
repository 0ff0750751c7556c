#ifndef PRELOAD_TRACK_OBJECTS_H
#define PRELOAD_TRACK_OBJECTS_H

/* What is known of the program's GL objects, by kind and name. */

#include <pthread.h>
#include <stdatomic.h>

#include "util/common.h"
#include "util/hash.h"

#define MAX_OBJECTS 262144
#define MAX_LEVELS 16
#define MAX_MEMBERS 16
#define MAX_ATTACHMENTS 10
#define MAX_RETIRED 1024

/* Shaders and programs share their names, so both are OBJECT_PROGRAM. */
enum object_kind {
	OBJECT_BUFFER,
	OBJECT_TEXTURE,
	OBJECT_RENDERBUFFER,
	OBJECT_PROGRAM,
	OBJECT_ASSEMBLY,
	OBJECT_LIST,
	OBJECT_BINARY, /* no GL object: see programs.h */
	OBJECT_FRAMEBUFFER,
	OBJECT_PIPELINE, /* these two are never shared between contexts */
};

struct size {
	int width, height;
};

static inline struct size size_larger(struct size a, struct size b) {
	return (struct size){(int)max64(a.width, b.width), (int)max64(a.height, b.height)};
}

struct object {
	UT_hash_handle hh;
	uint64_t key;
	const char *label; /* of a program or a pipeline: one of the names */
	char *own_label;   /* of any other, which may never need a name */
	unsigned serial;   /* differs between objects that have had the same name */
	unsigned type;     /* a texture's target, a shader's stage */
	union {
		struct { /* buffers, textures and renderbuffers */
			struct size size;
			uint64_t level_bytes[MAX_LEVELS];
			bool filled; /* a texture has had its first pixels */
		} storage;
		struct { /* shaders, programs and pipelines */
			uint64_t hash;
			char *source; /* only while sources are being saved */
			char *words;  /* see words.h */
			const char *shader_label;
			unsigned members[MAX_MEMBERS];
			bool deleted, described;
			bool never_stores, is_unasked; /* for the experiments */
		} code;
		struct {
			uint64_t key, hash;
		} binary;
		struct { /* framebuffers */
			enum object_kind kind;
			unsigned point, name;
			int level;
			uint32_t colours; /* a bit for each point that has something */
			unsigned depth;
			uint32_t images[MAX_ATTACHMENTS]; /* for the experiments */
		} attachment;
	};
};

/* The objects of a share group, or those of one context. Hold `lock` for all but retain and
 * release. */
struct object_table {
	pthread_mutex_t lock;
	struct object *objects;
	atomic_uint users;
	atomic_uint generation; /* rises whenever a cached name may have changed */
	unsigned retired[MAX_RETIRED];
	unsigned retirements, births;
};

static inline enum object_kind object_kind_of(const struct object *object) {
	return (enum object_kind)(object->key >> 32);
}

static inline unsigned object_name_of(const struct object *object) {
	return (unsigned)object->key;
}

struct object_table *object_table_create(void);
struct object_table *object_table_retain(struct object_table *table);

/* Returns the bytes of GPU memory that went with the table. */
int64_t object_table_release(struct object_table *table);

struct object *object_find(struct object_table *table, enum object_kind kind, unsigned name);

/* Finds or adds. NULL at the cap. */
struct object *object_get(struct object_table *table, enum object_kind kind, unsigned name);

/* Returns the bytes of GPU memory that it had. */
int64_t object_remove(struct object_table *table, enum object_kind kind, unsigned name);

/* A deleted shader or program lives on while it is attached or in use, so it is forgotten only
 * after many more deletions. */
void object_retire(struct object_table *table, unsigned name);

#endif

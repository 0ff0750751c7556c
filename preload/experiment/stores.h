#ifndef PRELOAD_EXPERIMENT_STORES_H
#define PRELOAD_EXPERIMENT_STORES_H

/* Which programs can store to buffers or images, by the driver's account. It does not tell a buffer
 * that is only read from one that is written. Nor can it be asked which stage stores: Mesa
 * overlooks a stage that uses only atomic functions. All but the last are safe without `why`. */

#include "preload/experiment/experiment_gl.h"

/* After a link, which may have failed. The driver is asked only when a study needs to know. */
void stores_forget(struct context *context, unsigned program);

/* The program has given shaders a way to store that the driver does not list. */
void stores_note_unlisted(bool can_store);
void stores_note_assembly(const char *text, int size);

/* Of a draw that is made now. What is not known may store. */
bool draw_may_store(struct experiment_gl *gl);

#endif

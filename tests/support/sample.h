#ifndef TESTS_SUPPORT_SAMPLE_H
#define TESTS_SUPPORT_SAMPLE_H

/* Made-up reports with known figures. */

#include "report/format/write/encoder.h"
#include "util/buffer.h"

/* A label with everything that could break out of JSON, HTML, CSV, XML, Markdown or a terminal. */
#define HOSTILE "=\"a\",\n\x1b[31m\xff</script><img src=x onerror=alert(1)>|`&\xc3\xa9"
#define SAMPLE_RUN "{\"format\":1,\"settings\":{\"detail\":\"call\"}}"

/* Frame `number` of a steady run: 10 ms long, with a 1 ms dispatch, draws of 2 and 4 ms by two
 * programs, and a 0.5 ms clear. It points into `events`. */
struct frame sample_frame(uint64_t number, struct event events[4]);

/* Makes the frame and its events start at another time. */
void sample_move(struct frame *frame, int64_t start_ns);

/* An encoder_sink for a struct buffer. */
bool sample_store(void *buffer, const void *bytes, size_t size);

/* The run key that sample_write() uses. */
extern const char *sample_run;

/* `change` may be NULL. */
void sample_write(const char *path, int frames, void (*change)(struct frame *frame));

/* The same, with how the run ended. */
void sample_write_ended(const char *path, int frames, void (*change)(struct frame *frame),
                        enum exit_reason reason, int64_t silent_ns);

#endif

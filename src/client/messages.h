/* The library names fields of descriptors. Here they become flags, and advice on them. */
#pragma once

#include "client/job_options.h"

/* Words the error's field as a flag or a remedy, and clears it, so a second call does nothing.
 * Returns false, so that a caller can `return call(..., error) || error_explain(...)`. */
bool error_explain(Error *error, const JobOptions *options);

typedef struct MessageLine {
    char text[sizeof((Error *)0)->message];
} MessageLine;

/* "place: warning: text; remedy (3 times)", without "warning: " unless `is_labelled`. */
MessageLine message_line(const TesseraMessage *message, bool is_labelled);

/* A TesseraLogFunction that prints on stderr. `options` is a JobOptions, which may silence it. */
void message_print(void *options, const TesseraMessage *message);

/* What was chosen for a view, as the flags that repeat it. `frame` may be NULL. */
MessageLine chosen_flags(const TesseraViewInfo *view, const TesseraFrameInfo *frame);

MessageLine discarded_samples_line(uint64_t count);

/* Input as text, one event a line, for --input and --record: "30 key down space". Frames count from 0. */
#pragma once

#include "base/diag.h"
#include "platform/input.h"

typedef struct {
    uint64_t frame;
    size_t offset; /* of its line */
    NcEvent event;
} NcReplayEvent;

/* A zeroed one is empty. */
typedef struct {
    NC_ARRAY(NcReplayEvent) events; /* by frame, then as written */
    size_t next;
} NcReplay;

/* Reports every line that is wrong. Free the replay either way. */
NC_MUST_USE bool nc_replay_parse(NcReplay *replay, NcStr name, NcBytes file, NcDiag *diag);
void nc_replay_free(NcReplay *replay);

/* Appends the events up to `frame` that have not been taken. */
void nc_replay_take(NcReplay *replay, uint64_t frame, NcEventArray *events);

/* Appends the line that reads back as exactly this event. */
void nc_replay_put(NcBuffer *out, uint64_t frame, const NcEvent *event);

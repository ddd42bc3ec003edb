/* Input is a stream of events, from a window or from a file, and the state that they add up to. */
#pragma once

#include "base/str.h"
#include "platform/buttons.h"

#include <nckit/input.h>

enum { NC_AXIS_COUNT = NC_AXIS_RIGHT_TRIGGER + 1 };

typedef enum {
    NC_EVENT_DOWN,   /* code: the button */
    NC_EVENT_UP,     /* code: the button */
    NC_EVENT_MOVE,   /* value: where the mouse is */
    NC_EVENT_SCROLL, /* value: by how much */
    NC_EVENT_AXIS,   /* code: the axis; value.x */
    NC_EVENT_RESIZE, /* value: the picture's size */
    NC_EVENT_QUIT,
} NcEventKind;

typedef struct {
    NcEventKind kind;
    uint32_t code;
    NcVec2 value;
} NcEvent;

typedef NC_ARRAY(NcEvent) NcEventArray;

/* A zeroed one is at rest. */
struct NcInput {
    struct {
        bool down, pressed, released;
    } buttons[NC_BUTTON_COUNT];
    NcVec2 mouse, mouse_delta, scroll;
    bool has_mouse; /* it has moved, so `mouse` means something */
    float axes[NC_AXIS_COUNT];
};

/* Forgets what lasts for one frame. */
void nc_input_begin_frame(NcInput *input);

/* Resizing and quitting are the frame loop's business, and change nothing here. */
void nc_input_apply(NcInput *input, const NcEvent *event);

const char *nc_button_name(NcButton button);
const char *nc_axis_name(NcAxis axis);

/* In any letter case. Where there is none they give 0 and NC_AXIS_COUNT, and the nearest name or the empty text. */
NcButton nc_button_parse(NcStr name, NcStr *nearest);
uint32_t nc_axis_parse(NcStr name, NcStr *nearest);

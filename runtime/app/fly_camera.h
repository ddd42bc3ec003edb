/* The camera of a scene that has none. It starts with all of the scene in view. W, A, S, D, Q and E or the wheel move
   it, Shift speeds it up, and dragging or the arrow keys turn it. A zeroed one is ready. */
#pragma once

#include "platform/input.h"
#include "render/renderer.h"

typedef struct {
    NcRenderCamera view;
    float speed; /* metres a second */
    bool was_steered;
} NcFlyCamera;

/* Until it is first steered, it follows the scene's bounds. */
void nc_fly_camera_update(NcFlyCamera *camera, NcRenderer *renderer, float aspect, const NcInput *input, float seconds);

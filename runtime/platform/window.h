/* The window and its input devices, through GLFW. There is one at a time, on the main thread. */
#pragma once

#include "base/diag.h"
#include "platform/input.h"

typedef struct NcWindow NcWindow;

typedef struct {
    const char *title;
    uint32_t width, height;
    bool fullscreen, resizable;
} NcWindowOptions;

/* NULL on failure. */
NcWindow *nc_window_create(const NcWindowOptions *options, NcDiag *diag);
void nc_window_destroy(NcWindow *window);

/* Appends what has happened since the last call. The first gives the size. A minimised window has a size of zero. */
void nc_window_poll(NcWindow *window, NcEventArray *events);

/* For NcRenderWindow; `window` is an NcWindow. */
const char *const *nc_window_vulkan_extensions(void *window, uint32_t *count);
int nc_window_create_surface(void *window, void *instance, void *surface);

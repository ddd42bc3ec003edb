/* What the frame loop knows of 2D drawing, beyond <nckit/draw.h>: begin, let everyone draw, finish. */
#pragma once

#include "draw/draw_list.h"

#include <nckit/assets.h>
#include <nckit/draw.h>

/* Destroy it before its assets; NULL is allowed. */
NcDraw *nc_draw_create(NcAssets *assets);
void nc_draw_destroy(NcDraw *draw);

/* Forgets what was drawn, and resets the settings. The size, in pixels, may be zero. Call it early in the frame: text
   may be measured, and drawn, at any time until nc_draw_finish. */
void nc_draw_begin(NcDraw *draw, uint32_t width, uint32_t height);

/* Empties the stack and resets the settings, so that one user's never reach the next. */
void nc_draw_reset(NcDraw *draw);

/* Sorts and batches what was drawn. The list lasts until the next nc_draw_begin. With no renderer, skip this. */
const NcDrawList *nc_draw_finish(NcDraw *draw);

/* Fitting the sun's shadow maps to the part of the scene that a view can see. */
#pragma once

#include "render/shader_data.h"
#include "render/view.h"

typedef struct {
    uint32_t size;  /* texels along a side */
    float distance; /* metres; 0 fits it to the scene */
} NcShadowSettings;

/* Fills in the cascades of `frame`, and for each the volume that holds its casters. Where no part of `scene` is in view
   there are none. */
void nc_cascades_fit(const NcRenderView *view, NcBounds scene, NcVec3 sun_direction, NcShadowSettings settings,
                     NcShaderFrame *frame, NcVolume casters[NC_MAX_CASCADES]);

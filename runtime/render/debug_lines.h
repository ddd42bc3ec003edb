/* The debug view: outlines of colliders, and the boxes by which meshes are culled. */
#pragma once

#include "render/plan.h"

/* Pairs of vertices. Past a few million, more are left out. */
typedef NC_ARRAY(NcShaderLineVertex) NcDebugLines;

void nc_debug_lines_add_colliders(NcDebugLines *lines, const NcWorld *world, NcRenderLibrary *library);
void nc_debug_lines_add_bounds(NcDebugLines *lines, const NcInstances *instances);

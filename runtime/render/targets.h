/* The images that passes draw into, and the starting and ending of those passes. */
#pragma once

#include "render/pipelines.h"

/* A zeroed one is empty and ready. */
typedef struct {
    NcGpuImage picture; /* between frames, ready as a copy's source */
    NcGpuImage samples; /* resolved into `picture`; none without MSAA */
    NcGpuImage depth;
    NcGpuImage shadows; /* between frames, ready to be sampled; none until the sun first casts */
    VkImageView cascades[NC_MAX_CASCADES];
} NcTargets;

/* These create what is missing or has another size. */
void nc_targets_fit(NcTargets *targets, const NcPipelines *pipelines, VkExtent2D size);
void nc_targets_fit_shadows(NcTargets *targets, NcGpu *gpu, uint32_t size);

void nc_targets_begin_picture(const NcTargets *targets, NcGpu *gpu, NcColor background);
void nc_targets_end_picture(const NcTargets *targets, NcGpu *gpu);

/* Draw the cascades in order, from the first to the last in use. */
void nc_targets_begin_cascade(const NcTargets *targets, NcGpu *gpu, uint32_t cascade);
void nc_targets_end_cascade(const NcTargets *targets, NcGpu *gpu, bool last);

void nc_targets_free(NcTargets *targets, NcGpu *gpu);

/* A model's geometry in the NC_MODEL_MESHOPT encoding: for each mesh, its indices and then each of its streams. */
#pragma once

#include "pack/model.h"

void nc_model_encode_geometry(NcBuffer *out, const NcModelView *model);

/* The meshes of `model` have been checked to lie inside `geometry`, which is zeroed. `encoded` may be anything. */
NC_MUST_USE bool nc_model_decode_geometry(uint8_t *geometry, const NcModelView *model, NcBytes encoded);

/* Small pictures of geometry, drawn on the CPU so that a report needs no GPU. */
#pragma once

#include "pack/pack.h"

/* Appends a square PNG of the model, hull or concave collider in `blob`. A model's textures come from `pack`. Returns
   false for any other kind, and with a message where something is damaged. Any thread may call. */
NC_MUST_USE bool nc_portrait_write(NcBuffer *png, const NcPack *pack, NcAssetName name, NcBytes blob, uint32_t side,
                                   NcDiag *diag);

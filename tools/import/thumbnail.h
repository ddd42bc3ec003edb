/* Small pictures of a pack's entries, for reports. */
#pragma once

#include "base/diag.h"
#include "schema/asset_kind.h"

/* Appends a PNG of a texture, a skybox (as a strip) or a font (its atlas), with no side over `max_side`. Returns false
   for any other kind, and with a message about the entry `name` where `blob` is damaged. */
NC_MUST_USE bool nc_thumbnail_write(NcBuffer *png, NcAssetKind kind, NcBytes blob, uint32_t max_side, NcStr name,
                                    NcDiag *diag);

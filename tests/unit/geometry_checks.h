/* What must hold for any geometry blob that opens. A breach is a failed assertion. */
#pragma once

#include "schema/asset_kind.h"

/* Opens a copy of `blob` as a model, hull or concave collider. Where that succeeds, reads everything that the view
   points at, and returns true. */
bool nc_check_geometry_blob(NcAssetKind kind, NcBytes blob);

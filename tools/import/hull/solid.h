/* A polytope becomes a hull blob's tables: floats, edges and mass. */
#pragma once

#include "import/hull/polytope.h"
#include "pack/hull.h"

/* Each vertex becomes `origin + vertex * scale`. The view's arrays are in `arena`. Fails where the faces do not close
   the shape. */
NC_MUST_USE bool nc_solid_describe(NcHullView *hull, const NcPolytope *polytope, NcPoint origin, double scale,
                                   NcArena *arena);

/* Where two convex shapes meet: enough points to carry one on the other. ODE gives a hull just one, on which it rocks.
 */
#pragma once

#include "physics/collide/closest.h"

/* Shapes this near count as in contact, so that what rests does not drop in and out of it. */
#define NC_CONTACT_MARGIN 0.02

enum { NC_PATCH_MAX_POINTS = 5 };

typedef struct {
    NcV3 position;     /* on the surface of `a` */
    double separation; /* along the normal; negative where they overlap */
} NcPatchPoint;

typedef struct {
    NcV3 normal; /* from `b` towards `a` */
    NcPatchPoint points[NC_PATCH_MAX_POINTS];
    size_t count;
} NcPatch;

/* The patch around `closest`, which was found for `a` moved by `shift`. It is given for `a` where it is. */
NcPatch nc_patch_build(const NcConvex *a, NcV3 shift, const NcConvex *b, const NcClosest *closest);

/* The same, of only what lies over one face of `b`, and along its normal. It may have no points. */
NcPatch nc_patch_build_on_face(const NcConvex *a, NcV3 shift, const NcConvex *b, uint32_t face);

/* The patch of shapes that still rest face to face along about the same `normal`, which needs no search. False where
   they do not. */
bool nc_patch_resume(const NcConvex *a, const NcConvex *b, NcV3 normal, NcPatch *patch);

/* Takes in the points of a patch with nearly the same normal, and keeps those that matter. */
void nc_patch_merge(NcPatch *patch, const NcPatch *other);

/* The point with the least separation, of a patch that has some. */
const NcPatchPoint *nc_patch_deepest(const NcPatch *patch);

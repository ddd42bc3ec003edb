/* Between the world and the picture, through the active Camera. `size` is the picture's, in pixels, which count from
   its top left corner. Each returns false where the scene has no camera. */
#ifndef NCKIT_CAMERA_H
#define NCKIT_CAMERA_H

#include <nckit/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a point of the world appears. Also false for a point behind the camera. */
bool nc_camera_project(const NcWorld *world, NcVec2 size, NcVec3 point, NcVec2 *pixel);

/* The ray through a pixel, with a direction of unit length. */
bool nc_camera_ray(const NcWorld *world, NcVec2 size, NcVec2 pixel, NcVec3 *origin, NcVec3 *direction);

#ifdef __cplusplus
}
#endif

#endif

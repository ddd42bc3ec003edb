/* Edits of where an entity is. */
#pragma once

#include "scenec/edit/place.h"

/* `parent` is an id, or empty for none. Refuses a cycle; and, where the world pose is to be kept, one that a Transform
   cannot hold. */
NC_MUST_USE bool nc_pose_set_parent(const NcPlace *place, NcStr parent, bool keep_world);

NC_MUST_USE bool nc_pose_set_world_position(const NcPlace *place, NcVec3 position);

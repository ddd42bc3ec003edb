/* The custom properties that `export` leaves in its file. They say what each entity was like then, so that `import` can
   tell a change made in the modelling tool from one made in the text. All are strings, which every tool keeps exactly.
 */
#pragma once

#include "base/math.h"
#include "schema/flat.h"

#define NC_MARK_ID "nc_id"             /* on a node: the id of its entity */
#define NC_MARK_STATE "nc_exported"    /* on a node: an NcMark */
#define NC_MARK_PART "nc_part"         /* on a node that is no entity, and only carries its parent's light or camera */
#define NC_MARK_ENTITIES "nc_entities" /* on the scene: a line for each entity, of nc_mark_hash, a space and its id */

typedef struct {
    NcVec3 position;
    NcQuat rotation;
    NcVec3 scale;
} NcPlacement;

/* One number each for what `import` cannot take back, so that it can say when that was changed. */
typedef enum {
    NC_LOOK_MESH,     /* nc_mark_bounds */
    NC_LOOK_MATERIAL, /* the largest nc_mark_color of its base colours */
    NC_LOOK_LIGHT,    /* its intensity times nc_mark_color */
    NC_LOOK_CAMERA,   /* yfov, or else 0 */
    NC_LOOK_COUNT
} NcLook;

#define NC_LOOK_ABSENT (-1.0f)

typedef struct {
    NcStr parent;
    NcPlacement placement;
    float looks[NC_LOOK_COUNT];
} NcMark;

/* With no looks. */
NcMark nc_mark_of(const NcFlatEntity *entity);

/* As text, and back. What is read borrows from the text. */
void nc_mark_put(NcBuffer *out, const NcMark *mark);
NC_MUST_USE bool nc_mark_parse(NcStr text, NcMark *mark);

/* Of all that an entity is, as text in `arena`. */
NcStr nc_mark_hash(const NcFlatEntity *entity, NcArena *arena);

/* Each axis weighs differently, so that a turn shows as well as a shift. */
static inline float nc_mark_bounds(NcBounds bounds) {
    NcVec3 sides = nc_vec3_sub(bounds.max, bounds.min), middle = nc_vec3_add(bounds.min, bounds.max);
    return sides.x + 2 * sides.y + 4 * sides.z + 3 * fabsf(middle.x) + 5 * fabsf(middle.y) + 7 * fabsf(middle.z);
}

static inline float nc_mark_color(const float rgb[3]) {
    return rgb[0] + 2 * rgb[1] + 4 * rgb[2];
}

/* A model as its file has it, in floats: what every reader fills, and what the geometry cookers start from.
   Arrays live in the import's arena or in a file that it read. They may be shared, so a change makes a new one. */
#pragma once

#include "import/import.h"
#include "pack/model.h"

/* How a triangle that lacks normals is shaded. Any other value is a smoothing group. */
#define NC_SMOOTH_NEVER 0u
#define NC_SMOOTH_BY_ANGLE UINT32_MAX

/* The joints that move one vertex. Start from zeros, and call nc_raw_add_influence. */
typedef struct {
    uint32_t joints[4]; /* in the `joints` of the node that shows the mesh */
    float weights[4];   /* the strongest first, with any sum. A vertex with none follows that node itself */
    bool has_lost_some;
} NcRawInfluences;

/* What a morph target adds to each vertex at weight 1: three floats for each, or NULL for nothing. */
typedef struct {
    const float *positions, *normals;
} NcRawOffsets;

/* What bends a part, in rows. A reader gives one row for each vertex, and leaves `rows` NULL. Steps that copy or drop
   vertices then change `rows` alone, however many targets there are. */
typedef struct {
    const NcRawInfluences *influences; /* or NULL */
    const NcRawOffsets *targets;       /* as many as the mesh has */
    uint32_t target_count, row_count;  /* no rows: the part does not bend */
    const uint32_t *rows;              /* by vertex */
} NcRawBending;

/* Triangles with one material. */
typedef struct {
    uint32_t vertex_count, index_count, material;
    const uint32_t *indices; /* each below vertex_count */

    /* NULL, or nc_raw_width floats for each vertex. A normal of zero is a missing one. UVs start at the top left. */
    const float *attributes[NC_VERTEX_ATTRIBUTE_COUNT];

    const uint32_t *smoothing_groups; /* for each triangle; NULL where all have `smoothing` */
    uint32_t smoothing;

    NcRawBending bending;
    uint32_t level; /* of detail. Readers leave it 0; see levels/authored.h. A mesh's parts are in its order */
} NcRawPart;

typedef struct {
    NcRawPart *parts; /* none is empty */
    uint32_t part_count;
    const NcStr *target_names; /* of its morph targets, in UTF-8; an empty one is named by its number */
    uint32_t target_count;
    uint32_t joint_count; /* set by loading, where the mesh is skinned */
} NcRawMesh;

/* In the order of Light.type. */
typedef enum { NC_RAW_LIGHT_POINT, NC_RAW_LIGHT_DIRECTIONAL, NC_RAW_LIGHT_SPOT } NcRawLightType;

/* The fields of a Light. Lengths here and in a camera are in metres, before the import's `scale`. */
typedef struct {
    NcRawLightType type;
    NcVec3 color;     /* linear */
    float intensity;  /* as the file has it: a `light_scale` that is a number multiplies this */
    float auto_scale; /* what multiplies it under "auto", so that it looks as it did in the program that wrote it */
    float range, inner_angle, outer_angle;
    bool casts_no_shadows;
} NcRawLight;

/* The fields of a Camera. Zero leaves one at its default. */
typedef struct {
    bool is_orthographic;
    float fov, size, near, far;
} NcRawCamera;

/* What a node means to a level, beside its place and its mesh. A reader fills all that the file has, though it may
   skip lights and cameras where their import keys are off; roles/ decides what becomes of it. */
typedef struct {
    const NcRawLight *light;
    const NcRawCamera *camera;
    NcStr properties;    /* the custom ones, as a well-formed JSON object in UTF-8; empty for none */
    NcStr data_property; /* the name of one that is on its mesh, light or camera instead, where none is read */
    bool is_hidden;      /* this node alone: where the format passes it down to children, the reader does */
    bool hides_children; /* for the reader's own use in that */
    bool is_lod_group;   /* its children are the levels of one mesh, the finest first */

    /* Two perpendicular unit vectors in the node's own space, as the file has it: where a light or a camera points and
       which way is up for it, or the front and top of an empty that does not stand upright. The node is later turned
       so that they are its -Z and +Y, while its mesh and its children stay in place. Zero leaves it as it is. */
    NcVec3 forward, up;

    /* Set by loading, which leaves an id in the node's `name`. */
    NcStr name;        /* as the file has it */
    bool is_ambiguous; /* the id depends on the order of the nodes */
} NcRawRole;

/* A skinned vertex lies at the weighted sum of `world of the joint's node * inverse_bind * vertex`, as in glTF: the
   transform of the node that shows the mesh is not used. */
typedef struct {
    uint32_t node; /* NC_MODEL_NONE where the file lacks it: its vertices then follow the mesh's own node */
    NcMat4 inverse_bind;
} NcRawJoint;

typedef struct {
    NcStr name;
    uint32_t parent, mesh; /* or NC_MODEL_NONE */
    NcMat4 local, world;
    bool has_trs; /* whether the three below are known, and give `local` */
    NcVec3 position, scale;
    NcQuat rotation;
    NcRawRole role;

    /* A reader gives `mesh` as it is before morphing and skinning, with these. Nodes may share any of them. */
    const NcRawJoint *joints;
    uint32_t joint_count;
    const float *weights; /* the default of each of the mesh's morph targets; NULL for zeros */

    /* Once loaded, `mesh` is the shape in the default pose, and this is the one to bend, or NC_MODEL_NONE. */
    uint32_t bent_mesh;
} NcRawNode;

typedef enum { NC_TRACK_POSITION, NC_TRACK_ROTATION, NC_TRACK_SCALE, NC_TRACK_WEIGHT } NcTrackKind;

/* As in glTF. A linear rotation is a slerp, the short way round. */
typedef enum { NC_CURVE_LINEAR, NC_CURVE_STEP, NC_CURVE_CUBIC } NcCurve;

/* The keys of a node's position, rotation or scale relative to its parent, in the file's own space, or of the weight
   of one of its morph targets. Before the first key and after the last, the value holds. Give a node whose transform
   has tracks its TRS, since what has no track comes from there. */
typedef struct {
    uint32_t node, target; /* `target` is for a weight */
    NcTrackKind kind;
    NcCurve curve;
    uint32_t key_count; /* at least 1 */

    /* In seconds, never falling. Two keys at one time are a jump, so a baked linear track can hold steps. Tracks are
       smallest and fastest where they share evenly spaced times, such as the file's frames. */
    const float *times;

    /* nc_track_width floats for each key; for a cubic one, its tangent in, its value and its tangent out. Loading
       refuses what is not finite, and normalises rotations. */
    const float *values;
} NcRawTrack;

typedef struct {
    NcStr name; /* in UTF-8; loading names an empty one, and numbers repeats */
    float duration;
    NcRawTrack *tracks; /* at most one for each thing */
    uint32_t track_count;
} NcRawClip;

/* Either a file to look for, an embedded file, or embedded pixels. */
typedef struct {
    NcStr path, folder; /* as written, and what that is relative to */
    NcBytes file;
    const uint8_t *rgba;
    uint32_t width, height;
} NcRawImage;

/* Maps that have no slot, and are worked into the textures of those that do. */
enum {
    NC_MAP_OPACITY = NC_SLOT_COUNT,
    NC_MAP_ROUGHNESS,
    NC_MAP_METALLIC,
    NC_MAP_BUMP,
    NC_MAP_SPECULAR_GLOSSINESS,
    NC_MAP_TRANSMISSION,
    NC_MAP_COUNT
};

typedef struct {
    NcMaterialRecord record;
    uint32_t images[NC_MAP_COUNT]; /* by slot or map; NC_MODEL_NONE for none */
    bool is_specular;              /* its colour is the diffuse one, and the next two stand for metal and roughness */
    NcVec3 specular;
    float glossiness;
    float transmission; /* how much light passes through it, from 0 to 1 */
} NcRawMaterial;

typedef struct {
    NcImport *import;
    NC_ARRAY(NcRawNode) nodes; /* in depth-first order */
    NC_ARRAY(NcRawMesh) meshes;
    NC_ARRAY(NcRawMaterial) materials;
    NC_ARRAY(NcRawImage) images;
    NcMap image_index;
    NC_ARRAY(NcRawClip) clips;
    bool is_for_clips; /* only its nodes, its clips and the names of its morph targets are wanted */

    /* The file's own space: metres to its unit, and the rotation or mirror, by right angles, that makes +Y up. */
    float unit;
    NcMat4 axes;
} NcRawModel;

/* Reads the import's source, or makes a built-in shape. On success the model is in metres with +Y up and has at least
   one triangle; every mesh is shown by a node, every vertex is used and finite, every node has its TRS and its world
   matrix, and names are ids. Free it either way. */
NC_MUST_USE bool nc_raw_load(NcRawModel *model, NcImport *import);

/* Reads the import's source for its clips, which then are in metres with +Y up. It needs no mesh. Free it either way.
 */
NC_MUST_USE bool nc_raw_load_clips(NcRawModel *model, NcImport *import);

void nc_raw_free(NcRawModel *model);

/* Adds an error about the model's file and gives false. */
#define NC_RAW_FAIL(model, ...) \
    NC_FAIL(&(model)->import->diag, NC_CODE_BAD_MODEL, (model)->import->request.path, __VA_ARGS__)

/* Adds the error for a file that is no model, which says what it is instead, and gives false. */
bool nc_raw_refuse(NcRawModel *model, NcBytes file);

/* Adds the `limit` error where `triangles` is too many. */
NC_MUST_USE bool nc_raw_check_limit(NcRawModel *model, uint64_t triangles);

/* The same for the morph targets of one mesh and the offsets of all so far, and for the keys of all clips so far. */
NC_MUST_USE bool nc_raw_check_targets(NcRawModel *model, uint64_t target_count, uint64_t offset_count);
NC_MUST_USE bool nc_raw_check_keys(NcRawModel *model, uint64_t key_count);

/* Adds a note that says what was left out. */
void nc_raw_note_skipped(NcRawModel *model, const char *what);

/* Adds the warning that a pose may be wrong. The text names the feature and the remedy. */
#define NC_RAW_APPROXIMATED(model, ...)                                                                            \
    nc_diag_warning(&(model)->import->diag, NC_CODE_APPROXIMATED, nc_location_file((model)->import->request.path), \
                    __VA_ARGS__)

/* Colliders need skins and default weights, but no clips. An outline needs only their names and durations. */
static inline bool nc_raw_wants_clips(const NcRawModel *model) {
    return model->import->request.kind == NC_ASSET_MODEL;
}

static inline size_t nc_track_width(NcTrackKind kind) {
    return kind == NC_TRACK_WEIGHT ? 1 : kind == NC_TRACK_ROTATION ? 4 : 3;
}

/* Colliders and outlines need positions alone, so a reader may skip materials and the other attributes for them. */
static inline bool nc_raw_wants_materials(const NcRawModel *model) {
    return model->import->request.kind == NC_ASSET_MODEL && !model->import->request.outline && !model->is_for_clips;
}

static inline size_t nc_raw_width(size_t attribute) {
    static const uint8_t widths[NC_VERTEX_ATTRIBUTE_COUNT] = {3, 3, 4, 2, 2, 4};
    return widths[attribute];
}

static inline size_t nc_raw_row(const NcRawBending *bending, size_t vertex) {
    return bending->rows ? bending->rows[vertex] : vertex;
}

static inline NcVec3 nc_raw_vec3(const float *floats, size_t index) {
    return (NcVec3){floats[index * 3], floats[index * 3 + 1], floats[index * 3 + 2]};
}

static inline void nc_raw_set_vec3(float *floats, size_t index, NcVec3 value) {
    floats[index * 3] = value.x;
    floats[index * 3 + 1] = value.y;
    floats[index * 3 + 2] = value.z;
}

/* Uninitialised. */
static inline float *nc_raw_new_floats(NcArena *arena, size_t count) {
    return nc_arena_alloc_raw(arena, count * sizeof(float), 16);
}

static inline uint32_t *nc_raw_new_indices(NcArena *arena, size_t count) {
    return nc_arena_alloc_raw(arena, count * sizeof(uint32_t), 16);
}

/* ---- For readers. Each returns the index of what it added; a mesh with no parts is NC_MODEL_NONE. ---- */

uint32_t nc_raw_add_node(NcRawModel *model, NcStr name, uint32_t parent, const NcMat4 *local);
uint32_t nc_raw_add_mesh(NcRawModel *model, NcRawMesh mesh);

/* Keeps the four strongest. A weight that is not above 0 is ignored. */
void nc_raw_add_influence(NcRawInfluences *influences, uint32_t joint, float weight);

/* With default values and no images. */
uint32_t nc_raw_add_material(NcRawModel *model);

/* For formats older than glTF, where a map replaces its factor instead of multiplying it, and a surface that is not
   opaque says so only by its opacity. */
void nc_raw_adapt_material(NcRawMaterial *material);

/* Copies the path. Asking again for the same one gives the same index. */
uint32_t nc_raw_add_image_path(NcRawModel *model, NcStr path, NcStr folder);

/* A copy of a name in UTF-8. Text that is not UTF-8 is taken as Latin-1. */
NcStr nc_raw_text(NcArena *arena, NcStr text);

/* The name of a clip or a morph target, cut to fit the blob, or `fallback` where it is empty. */
NcStr nc_raw_short_name(NcStr name, NcStr fallback);
NcStr nc_raw_target_name(const NcRawMesh *mesh, uint32_t target, NcArena *arena);

/* `name`, or for a repeat `name~2` and so on. `taken` starts empty, and remembers the names that were given. */
NcStr nc_raw_unique_name(NcMap *taken, NcStr name, NcArena *arena);

/* Sets every node's `world` from the `local` matrices. */
void nc_raw_update_world(NcRawModel *model);

/* Of the finest level. */
uint64_t nc_raw_triangle_count(const NcRawMesh *mesh);

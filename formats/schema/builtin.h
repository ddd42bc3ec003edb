/* The built-in components and the material file. Their fields are in builtin.c, in the order of their C structs.
   Components, fields and enum values are only ever appended. */
#pragma once

#include "schema/schema.h"

typedef enum {
    NC_BUILTIN_TRANSFORM,
    NC_BUILTIN_MESH_RENDERER,
    NC_BUILTIN_CAMERA,
    NC_BUILTIN_LIGHT,
    NC_BUILTIN_SKYBOX,
    NC_BUILTIN_COLLIDER,
    NC_BUILTIN_CONCAVE_COLLIDER,
    NC_BUILTIN_RIGID_BODY,
    NC_BUILTIN_SCRIPT,
    NC_BUILTIN_AUDIO_SOURCE,
    NC_BUILTIN_UI_RECT,
    NC_BUILTIN_UI_IMAGE,
    NC_BUILTIN_UI_TEXT,
    NC_BUILTIN_UI_BUTTON,
    NC_BUILTIN_COUNT
} NcBuiltin;

/* The indices of the fields that tools name most. Find the others with nc_type_find. */
enum { NC_FIELD_POSITION, NC_FIELD_ROTATION, NC_FIELD_SCALE, NC_TRANSFORM_FIELD_COUNT };
enum { NC_FIELD_MESH }; /* of MeshRenderer and ConcaveCollider */
enum { NC_FIELD_SCRIPT_PATH, NC_FIELD_SCRIPT_PROPERTIES };

/* The schema of a project that declares nothing. */
NcSchema nc_builtin_schema(NcArena *arena);

/* The struct that a *.material.json is laid over. Only the fields that the file names replace a model's. */
const NcType *nc_builtin_material(NcArena *arena);

typedef enum {
    NC_MATERIAL_FIELD_COLOR,
    NC_MATERIAL_FIELD_TEXTURE,
    NC_MATERIAL_FIELD_NORMAL,
    NC_MATERIAL_FIELD_NORMAL_SCALE,
    NC_MATERIAL_FIELD_METALLIC,
    NC_MATERIAL_FIELD_ROUGHNESS,
    NC_MATERIAL_FIELD_METALLIC_ROUGHNESS,
    NC_MATERIAL_FIELD_OCCLUSION,
    NC_MATERIAL_FIELD_OCCLUSION_STRENGTH,
    NC_MATERIAL_FIELD_EMISSIVE,
    NC_MATERIAL_FIELD_EMISSIVE_TEXTURE,
    NC_MATERIAL_FIELD_EMISSIVE_STRENGTH,
    NC_MATERIAL_FIELD_UNLIT,
    NC_MATERIAL_FIELD_DOUBLE_SIDED,
    NC_MATERIAL_FIELD_ALPHA_MODE, /* opaque, mask, blend */
    NC_MATERIAL_FIELD_ALPHA_CUTOFF,
    NC_MATERIAL_FIELD_UV_OFFSET,
    NC_MATERIAL_FIELD_UV_SCALE,
    NC_MATERIAL_FIELD_UV_ROTATION,
    NC_MATERIAL_FIELD_FILTER, /* linear, nearest */
    NC_MATERIAL_FIELD_WRAP,   /* repeat, clamp, mirror */
    NC_MATERIAL_FIELD_COUNT
} NcMaterialField;

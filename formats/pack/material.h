/* A surface, in glTF's metal-roughness model: the record that models embed, and the blob of a material file. */
#pragma once

#include "base/diag.h"
#include "schema/asset_name.h"

#define NC_MATERIAL_VERSION 1u

typedef enum {
    NC_SLOT_COLOR,              /* sRGB and alpha */
    NC_SLOT_METALLIC_ROUGHNESS, /* roughness in green, metalness in blue */
    NC_SLOT_NORMAL,             /* X and Y in red and green, +Y up the image; Z follows from them */
    NC_SLOT_OCCLUSION,          /* red */
    NC_SLOT_EMISSIVE,           /* sRGB */
    NC_SLOT_COUNT
} NcTextureSlot;

typedef enum { NC_ALPHA_OPAQUE, NC_ALPHA_MASK, NC_ALPHA_BLEND } NcAlphaMode;
typedef enum { NC_WRAP_REPEAT, NC_WRAP_CLAMP, NC_WRAP_MIRROR } NcWrap;

/* NONE is for `mip_filter` alone: only the finest level is read. */
typedef enum { NC_FILTER_LINEAR, NC_FILTER_NEAREST, NC_FILTER_NONE } NcFilter;

/* A zeroed one repeats and is trilinear. */
typedef struct {
    uint8_t wrap_u, wrap_v;                     /* NcWrap */
    uint8_t mag_filter, min_filter, mip_filter; /* NcFilter */
    uint8_t reserved[3];
} NcSampler;

typedef struct {
    uint32_t name_offset, name_size; /* a texture entry's name, in the owning blob's names; a size of 0 is no texture */
    NcSampler sampler;
    uint32_t uv_set;    /* 0 or 1 */
    float transform[6]; /* u' = [0] u + [1] v + [2], v' = [3] u + [4] v + [5]; (0, 0) is the image's top left */
} NcMaterialTexture;

enum { NC_MATERIAL_DOUBLE_SIDED = 1u << 0, NC_MATERIAL_UNLIT = 1u << 1 };

/* Each factor multiplies its texture. Colours are linear. */
typedef struct {
    NcColor color;
    NcVec3 emissive; /* may pass 1 */
    float metallic, roughness, normal_scale, occlusion_strength, alpha_cutoff;
    uint32_t alpha_mode; /* NcAlphaMode */
    uint32_t flags;
    NcMaterialTexture textures[NC_SLOT_COUNT];
    uint32_t reserved[3];
} NcMaterialRecord;

_Static_assert(sizeof(NcMaterialTexture) == 44 && sizeof(NcMaterialRecord) == 288, "stored layout");

/* White, opaque, not metal, with a roughness of 0.8 and no textures. */
NcMaterialRecord nc_material_default(void);

/* Sets the transform as KHR_texture_transform defines it: scale, then turn by `radians`, then offset. */
void nc_material_set_transform(NcMaterialTexture *texture, NcVec2 offset, float radians, NcVec2 scale);

/* Whether every number is finite, every enum known, and every name inside `names_size` bytes. */
bool nc_material_is_valid(const NcMaterialRecord *record, size_t names_size);

/* What the texture in `slot` is cooked for, which is part of its entry's name. */
NcTextureUse nc_material_slot_use(NcTextureSlot slot);

/* A record with its names looked up, which borrow from the blobs that it came from. Ignore the record's offsets. */
typedef struct {
    NcMaterialRecord record;
    NcStr textures[NC_SLOT_COUNT]; /* empty for none */
} NcMaterial;

/* `record` is valid for `names`. */
NcMaterial nc_material_load(const NcMaterialRecord *record, NcStr names);

/* The inverse: appends the names to `names` and returns the record that points at them. */
NcMaterialRecord nc_material_store(const NcMaterial *material, NcBuffer *names);

/* The fields that a material file names. */
enum {
    NC_MATERIAL_SETS_TEXTURE = 1u << 0, /* shifted left by the slot: the name and the UV set */
    NC_MATERIAL_SETS_COLOR = 1u << 8,
    NC_MATERIAL_SETS_EMISSIVE = 1u << 9,
    NC_MATERIAL_SETS_METALLIC = 1u << 10,
    NC_MATERIAL_SETS_ROUGHNESS = 1u << 11,
    NC_MATERIAL_SETS_NORMAL_SCALE = 1u << 12,
    NC_MATERIAL_SETS_OCCLUSION_STRENGTH = 1u << 13,
    NC_MATERIAL_SETS_ALPHA_CUTOFF = 1u << 14,
    NC_MATERIAL_SETS_ALPHA_MODE = 1u << 15,
    NC_MATERIAL_SETS_DOUBLE_SIDED = 1u << 16,
    NC_MATERIAL_SETS_UNLIT = 1u << 17,
    NC_MATERIAL_SETS_TRANSFORM = 1u << 18, /* this and the next two: of every slot */
    NC_MATERIAL_SETS_WRAP = 1u << 19,
    NC_MATERIAL_SETS_FILTER = 1u << 20,
    NC_MATERIAL_SETS_EMISSIVE_STRENGTH = 1u << 21,
};

/* The blob is this header, then the names. */
typedef struct {
    uint32_t version, sets, names_size;
    float emissive_strength;
    NcMaterialRecord record;
} NcMaterialHeader;

_Static_assert(sizeof(NcMaterialHeader) == 304, "stored layout");

/* A material file, borrowed from its blob. */
typedef struct {
    NcMaterial material; /* what `sets` leaves out is at its default */
    uint32_t sets;
    float emissive_strength; /* multiplies the emissive colour, be it the file's or the model's */
} NcMaterialView;

/* Checks all of `blob`, which may be damaged. On failure adds a message about the entry `name` to `diag`. */
NC_MUST_USE bool nc_material_open(NcMaterialView *view, NcBytes blob, NcStr name, NcDiag *diag);

void nc_material_write(NcBuffer *out, const NcMaterialView *view);

/* Lays the fields that `file` names over `material`. */
void nc_material_overlay(NcMaterial *material, const NcMaterialView *file);

#include "pack/material.h"

#include "base/math.h"
#include "pack/blob.h"

NcMaterialRecord nc_material_default(void) {
    NcMaterialRecord record = {
        .color = {1, 1, 1, 1}, .roughness = 0.8f, .normal_scale = 1, .occlusion_strength = 1, .alpha_cutoff = 0.5f};
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++)
        record.textures[slot].transform[0] = record.textures[slot].transform[4] = 1;
    return record;
}

void nc_material_set_transform(NcMaterialTexture *texture, NcVec2 offset, float radians, NcVec2 scale) {
    float c = cosf(radians), s = sinf(radians);
    const float transform[6] = {c * scale.x, s * scale.y, offset.x, -s * scale.x, c * scale.y, offset.y};
    memcpy(texture->transform, transform, sizeof transform);
}

static bool are_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static bool texture_is_valid(const NcMaterialTexture *texture, size_t names_size) {
    const NcSampler *sampler = &texture->sampler;
    return nc_range_fits(texture->name_offset, texture->name_size, 1, names_size) && texture->uv_set <= 1 &&
           sampler->wrap_u <= NC_WRAP_MIRROR && sampler->wrap_v <= NC_WRAP_MIRROR &&
           sampler->mag_filter <= NC_FILTER_NEAREST && sampler->min_filter <= NC_FILTER_NEAREST &&
           sampler->mip_filter <= NC_FILTER_NONE && are_finite(texture->transform, NC_COUNT_OF(texture->transform));
}

bool nc_material_is_valid(const NcMaterialRecord *record, size_t names_size) {
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++)
        if (!texture_is_valid(&record->textures[slot], names_size))
            return false;
    const float factors[] = {record->color.r,
                             record->color.g,
                             record->color.b,
                             record->color.a,
                             record->emissive.x,
                             record->emissive.y,
                             record->emissive.z,
                             record->metallic,
                             record->roughness,
                             record->normal_scale,
                             record->occlusion_strength,
                             record->alpha_cutoff};
    return record->alpha_mode <= NC_ALPHA_BLEND && are_finite(factors, NC_COUNT_OF(factors));
}

NcTextureUse nc_material_slot_use(NcTextureSlot slot) {
    if (slot == NC_SLOT_COLOR || slot == NC_SLOT_EMISSIVE)
        return NC_TEXTURE_USE_COLOR;
    return slot == NC_SLOT_NORMAL ? NC_TEXTURE_USE_NORMAL : NC_TEXTURE_USE_LINEAR;
}

NcMaterial nc_material_load(const NcMaterialRecord *record, NcStr names) {
    NcMaterial material = {.record = *record};
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++) {
        const NcMaterialTexture *texture = &record->textures[slot];
        material.textures[slot] =
            nc_str_slice(names, texture->name_offset, (size_t)texture->name_offset + texture->name_size);
    }
    return material;
}

NcMaterialRecord nc_material_store(const NcMaterial *material, NcBuffer *names) {
    NcMaterialRecord record = material->record;
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++) {
        NcStr name = material->textures[slot];
        record.textures[slot].name_offset = name.size ? (uint32_t)names->size : 0;
        record.textures[slot].name_size = (uint32_t)name.size;
        nc_buffer_put_str(names, name);
    }
    return record;
}

bool nc_material_open(NcMaterialView *view, NcBytes blob, NcStr name, NcDiag *diag) {
    NcMaterialHeader header;
    if (!nc_blob_read_header(&header, sizeof header, NC_MATERIAL_VERSION, blob, name, diag))
        return false;
    if (header.names_size != blob.size - sizeof header || !isfinite(header.emissive_strength) ||
        !nc_material_is_valid(&header.record, header.names_size))
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the material is damaged");
    NcStr names = nc_str_from(nc_str_from_bytes(blob), sizeof header);
    *view = (NcMaterialView){nc_material_load(&header.record, names), header.sets, header.emissive_strength};
    return true;
}

void nc_material_write(NcBuffer *out, const NcMaterialView *view) {
    NcBuffer names = {0};
    NcMaterialHeader header = {
        .version = NC_MATERIAL_VERSION, .sets = view->sets, .emissive_strength = view->emissive_strength};
    header.record = nc_material_store(&view->material, &names);
    header.names_size = (uint32_t)names.size;
    nc_buffer_append(out, &header, sizeof header);
    nc_buffer_append(out, names.data, names.size);
    nc_buffer_free(&names);
}

static void overlay_slot(NcMaterial *material, const NcMaterialView *file, size_t slot) {
    NcMaterialTexture *to = &material->record.textures[slot];
    const NcMaterialTexture *from = &file->material.record.textures[slot];
    if (file->sets & ((uint32_t)NC_MATERIAL_SETS_TEXTURE << slot)) {
        material->textures[slot] = file->material.textures[slot];
        to->uv_set = from->uv_set;
    }
    if (file->sets & NC_MATERIAL_SETS_TRANSFORM)
        memcpy(to->transform, from->transform, sizeof to->transform);
    if (file->sets & NC_MATERIAL_SETS_WRAP) {
        to->sampler.wrap_u = from->sampler.wrap_u;
        to->sampler.wrap_v = from->sampler.wrap_v;
    }
    if (file->sets & NC_MATERIAL_SETS_FILTER) {
        to->sampler.mag_filter = from->sampler.mag_filter;
        to->sampler.min_filter = from->sampler.min_filter;
        to->sampler.mip_filter = from->sampler.mip_filter;
    }
}

void nc_material_overlay(NcMaterial *material, const NcMaterialView *file) {
    NcMaterialRecord *to = &material->record;
    const NcMaterialRecord *from = &file->material.record;
    uint32_t sets = file->sets;
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++)
        overlay_slot(material, file, slot);

    to->color = sets & NC_MATERIAL_SETS_COLOR ? from->color : to->color;
    to->emissive = sets & NC_MATERIAL_SETS_EMISSIVE ? from->emissive : to->emissive;
    to->metallic = sets & NC_MATERIAL_SETS_METALLIC ? from->metallic : to->metallic;
    to->roughness = sets & NC_MATERIAL_SETS_ROUGHNESS ? from->roughness : to->roughness;
    to->normal_scale = sets & NC_MATERIAL_SETS_NORMAL_SCALE ? from->normal_scale : to->normal_scale;
    to->occlusion_strength =
        sets & NC_MATERIAL_SETS_OCCLUSION_STRENGTH ? from->occlusion_strength : to->occlusion_strength;
    to->alpha_cutoff = sets & NC_MATERIAL_SETS_ALPHA_CUTOFF ? from->alpha_cutoff : to->alpha_cutoff;
    to->alpha_mode = sets & NC_MATERIAL_SETS_ALPHA_MODE ? from->alpha_mode : to->alpha_mode;

    if (sets & NC_MATERIAL_SETS_EMISSIVE_STRENGTH) {
        NcVec3 scaled = nc_vec3_scale(to->emissive, file->emissive_strength);
        to->emissive = nc_vec3_is_finite(scaled) ? scaled : to->emissive;
    }

    uint32_t flags = (sets & NC_MATERIAL_SETS_DOUBLE_SIDED ? NC_MATERIAL_DOUBLE_SIDED : 0u) |
                     (sets & NC_MATERIAL_SETS_UNLIT ? NC_MATERIAL_UNLIT : 0u);
    to->flags = (to->flags & ~flags) | (from->flags & flags);
}

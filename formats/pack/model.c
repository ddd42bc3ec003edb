#include "pack/model.h"

uint32_t nc_model_find_node(const NcModelView *model, NcStr id) {
    for (uint32_t i = 0; i < model->node_count; i++)
        if (nc_str_equal(nc_model_node_id(model, i), id))
            return i;
    return NC_MODEL_NONE;
}

/* Converts as Vulkan's vertex input does. Components that the stream lacks keep their value from `fallback`. */
static NcVec4 fetch(const NcModelView *model, NcModelStream stream, uint32_t vertex, NcVec4 fallback) {
    if (stream.format == NC_FORMAT_NONE)
        return fallback;
    size_t size = nc_vertex_format_size(stream.format);
    const void *data = model->geometry.data + stream.offset + vertex * size;
    float value[4] = {fallback.x, fallback.y, fallback.z, fallback.w};
    switch (stream.format) {
    case NC_FORMAT_UNORM16X4:
    case NC_FORMAT_UNORM16X2:
        for (size_t i = 0; i < size / 2; i++)
            value[i] = (float)((const uint16_t *)data)[i] / UINT16_MAX;
        break;
    case NC_FORMAT_SNORM16X2:
        for (size_t i = 0; i < 2; i++)
            value[i] = fmaxf((float)((const int16_t *)data)[i] / INT16_MAX, -1);
        break;
    case NC_FORMAT_SNORM8X4:
        for (size_t i = 0; i < 4; i++)
            value[i] = fmaxf((float)((const int8_t *)data)[i] / INT8_MAX, -1);
        break;
    default: memcpy(value, data, size);
    }
    return (NcVec4){value[0], value[1], value[2], value[3]};
}

NcModelVertex nc_model_vertex(const NcModelView *model, const NcModelMesh *mesh, uint32_t vertex) {
    const NcVec4 zero = {0};
    NcVec4 position = fetch(model, mesh->streams[NC_VERTEX_POSITION], vertex, zero);
    NcVec4 color = fetch(model, mesh->streams[NC_VERTEX_COLOR], vertex, (NcVec4){1, 1, 1, 1});
    NcModelVertex result = {
        .position = nc_vec3_add(mesh->position_offset,
                                nc_vec3_mul(mesh->position_scale, (NcVec3){position.x, position.y, position.z})),
        .tangent = fetch(model, mesh->streams[NC_VERTEX_TANGENT], vertex, zero),
        .color = {color.x, color.y, color.z, color.w},
    };
    if (mesh->streams[NC_VERTEX_NORMAL].format != NC_FORMAT_NONE) {
        NcVec4 normal = fetch(model, mesh->streams[NC_VERTEX_NORMAL], vertex, zero);
        result.normal = nc_model_decode_normal(normal.x, normal.y);
    }
    for (size_t set = 0; set < 2; set++) {
        NcVec4 uv = fetch(model, mesh->streams[NC_VERTEX_UV0 + set], vertex, zero);
        result.uv[set] = (NcVec2){mesh->uv_offset[set].x + mesh->uv_scale[set].x * uv.x,
                                  mesh->uv_offset[set].y + mesh->uv_scale[set].y * uv.y};
    }
    return result;
}

uint32_t nc_model_index(const NcModelView *model, const NcModelMesh *mesh, uint32_t index) {
    const void *indices = model->geometry.data + mesh->index_offset;
    return mesh->index_size == 2 ? ((const uint16_t *)indices)[index] : ((const uint32_t *)indices)[index];
}

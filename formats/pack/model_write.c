#include "pack/model.h"

#include "pack/model_codec.h"

void nc_model_write(NcBuffer *out, const NcModelView *model, NcModelEncoding encoding) {
    NcModelHeader header = {
        .version = NC_MODEL_VERSION,
        .header_size = sizeof header,
        .encoding = encoding,
        .node_count = model->node_count,
        .mesh_count = model->mesh_count,
        .part_count = model->part_count,
        .material_count = model->material_count,
        .names_size = (uint32_t)model->names.size,
        .geometry_size = (uint32_t)model->geometry.size,
        .triangle_count = model->triangle_count,
        .bounds = model->bounds,
    };
    nc_buffer_append(out, &header, sizeof header);
    nc_buffer_append(out, model->nodes, model->node_count * sizeof *model->nodes);
    nc_buffer_append(out, model->meshes, model->mesh_count * sizeof *model->meshes);
    nc_buffer_append(out, model->parts, model->part_count * sizeof *model->parts);
    nc_buffer_append(out, model->materials, model->material_count * sizeof *model->materials);
    nc_buffer_put_str(out, model->names);
    nc_buffer_align(out, 16);
    if (encoding == NC_MODEL_MESHOPT)
        nc_model_encode_geometry(out, model);
    else
        nc_buffer_append(out, model->geometry.data, model->geometry.size);
}

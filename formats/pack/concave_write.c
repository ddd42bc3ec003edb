#include "pack/concave.h"

#include "pack/geometry.h"

void nc_concave_write(NcBuffer *out, const NcConcaveView *mesh, bool encode) {
    NcConcaveHeader header = {
        .version = NC_CONCAVE_VERSION,
        .header_size = sizeof header,
        .vertex_count = mesh->vertex_count,
        .triangle_count = mesh->triangle_count,
        .bounds = mesh->bounds,
    };
    size_t start = out->size, index_count = (size_t)mesh->triangle_count * 3;
    nc_buffer_append(out, &header, sizeof header);
    if (!encode) {
        nc_buffer_append(out, mesh->vertices, mesh->vertex_count * sizeof(NcVec3));
        nc_buffer_append(out, mesh->indices, index_count * sizeof(uint32_t));
        return;
    }
    header.encoded_vertex_size = nc_geometry_encode_vertices(out, mesh->vertices, mesh->vertex_count, sizeof(NcVec3));
    header.encoded_index_size =
        nc_geometry_encode_indices(out, mesh->indices, index_count, sizeof(uint32_t), mesh->vertex_count);
    memcpy(out->data + start, &header, sizeof header);
}

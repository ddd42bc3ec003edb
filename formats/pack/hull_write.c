#include "pack/hull.h"

void nc_hull_write(NcBuffer *out, const NcHullView *hull) {
    NcHullHeader header = {
        .version = NC_HULL_VERSION,
        .header_size = sizeof header,
        .vertex_count = hull->vertex_count,
        .face_count = hull->face_count,
        .edge_count = hull->edge_count,
        .corner_count = hull->corner_count,
        .bounds = hull->bounds,
        .mass = hull->mass,
    };
    nc_buffer_append(out, &header, sizeof header);
    nc_buffer_append(out, hull->vertices, hull->vertex_count * sizeof *hull->vertices);
    nc_buffer_append(out, hull->faces, hull->face_count * sizeof *hull->faces);
    nc_buffer_append(out, hull->edges, hull->edge_count * sizeof *hull->edges);
    nc_buffer_append(out, hull->corners, hull->corner_count * sizeof *hull->corners);
}

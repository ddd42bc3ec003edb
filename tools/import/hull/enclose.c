/* A hull under a vertex limit. Dropping vertices gives a hull inside the model, which then pokes through walls. So this
   works from outside: it starts with a box, and keeps cutting off the corner that is furthest from the model, with one
   of the model's own planes. Flat sides therefore stay exactly where they are. */
#include "import/hull/polytope.h"

/* A cut that would pass the limit is skipped, since a smaller one may fit. This many end the search. */
enum { MAX_SKIPPED_CUTS = 24 };

/* A cut is skipped too where it would leave an edge shorter than this share of the shape's least width: once rounded to
   floats, such an edge has no reliable direction. */
#define MIN_EDGE 2e-3

typedef NC_ARRAY(NcPlane) PlaneArray;

/* The corners of the space inside every plane. By polar duality about a point inside, planes are points, and the faces
   of those points' hull are the corners. */
static bool intersect(NcPointArray *vertices, const PlaneArray *planes, NcPoint inside) {
    NcPointArray duals = {0};
    for (const NcPlane *plane = planes->items; plane < planes->items + planes->count; plane++)
        NC_ARRAY_PUSH(&duals, nc_point_scale(plane->normal, 1 / (plane->distance - nc_point_dot(plane->normal, inside))));
    NcPolytope dual;
    bool ok = nc_polytope_of_points(&dual, &duals, (NcPolytopeOptions){.tolerance = 1e-9});
    vertices->count = 0;
    for (size_t i = 0; i < dual.faces.count; i++) {
        NcPlane plane = dual.faces.items[i].plane;
        NC_ARRAY_PUSH(vertices, nc_point_add_scaled(inside, plane.normal, 1 / plane.distance));
    }
    nc_polytope_free(&dual);
    NC_ARRAY_FREE(&duals);
    return ok;
}

static double box_volume(const NcPointArray *points, const NcPoint axes[3]) {
    return nc_points_width(points, axes[0]) * nc_points_width(points, axes[1]) * nc_points_width(points, axes[2]);
}

static void add_plane(PlaneArray *planes, const NcPointArray *points, NcPoint normal) {
    NC_ARRAY_PUSH(planes, (NcPlane){normal, nc_points_support(points, normal)});
}

/* The face of `inner` that some vertex is furthest outside, or its face count where none is by more than `least`. */
static size_t deepest_cut(const NcPolytope *inner, const bool *is_tried, const NcPointArray *vertices, double least) {
    size_t best = inner->faces.count;
    for (size_t i = 0; i < inner->faces.count; i++) {
        NcPlane plane = inner->faces.items[i].plane;
        double depth = is_tried[i] ? 0 : nc_points_support(vertices, plane.normal) - plane.distance;
        if (depth > least) {
            least = depth;
            best = i;
        }
    }
    return best;
}

/* Merges the corners that all but coincide. Fails where too many are left, or two are closer than `min_edge`. */
static bool settle(NcPointArray *vertices, size_t limit, double radius, double min_edge) {
    nc_points_thin_out(vertices, radius);
    size_t count = vertices->count;
    nc_points_thin_out(vertices, min_edge);
    return count <= limit && vertices->count == count;
}

bool nc_polytope_enclose(NcPointArray *vertices, const NcPointArray *points, const NcPolytope *inner,
                         const NcPoint axes[3], size_t limit, double radius) {
    static const NcPoint upright[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (box_volume(&inner->vertices, axes) > 0.7 * box_volume(&inner->vertices, upright))
        axes = upright;
    PlaneArray planes = {0};
    double min_edge = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        add_plane(&planes, points, axes[i]);
        add_plane(&planes, points, nc_point_scale(axes[i], -1));
        min_edge = fmin(min_edge, MIN_EDGE * (planes.items[2 * i].distance + planes.items[2 * i + 1].distance));
    }
    NcPoint inside = {0};
    for (size_t i = 0; i < inner->vertices.count; i++)
        inside = nc_point_add_scaled(inside, inner->vertices.items[i], 1 / (double)inner->vertices.count);

    bool ok = intersect(vertices, &planes, inside);
    bool *is_tried = nc_alloc_zero(inner->faces.count, sizeof *is_tried);
    NcPointArray cut = {0};
    /* A cut need not add a corner, so the planes are limited too. */
    for (int skipped = 0; ok && skipped < MAX_SKIPPED_CUTS && planes.count < 4 * limit;) {
        size_t face = deepest_cut(inner, is_tried, vertices, 16 * radius);
        if (face == inner->faces.count)
            break;
        is_tried[face] = true;
        add_plane(&planes, points, inner->faces.items[face].plane.normal);
        if (intersect(&cut, &planes, inside) && settle(&cut, limit, radius, min_edge)) {
            NcPointArray before = *vertices;
            *vertices = cut;
            cut = before;
        } else {
            planes.count--;
            skipped++;
        }
    }
    NC_ARRAY_FREE(&cut);
    NC_ARRAY_FREE(&planes);
    free(is_tried);
    return ok;
}

#include "physics/collide/patch.h"

/* The cosine up to which a face lies flat against the normal, or two capsules side by side. */
#define ALIGNED 0.999

/* Depths and distances that differ by less than this count as equal. */
#define SAME_LENGTH 1e-3

/* A face with more corners is thinned to this many. Each cut adds at most one corner. */
enum { MAX_FACE_CORNERS = 16, MAX_CORNERS = 2 * MAX_FACE_CORNERS + 2 };

typedef struct {
    NcV3 corners[MAX_CORNERS];
    size_t count;
} Polygon;

/* A shape where it is taken to be. */
typedef struct {
    const NcConvex *shape;
    NcV3 shift;
} Placed;

/* The face that looks most nearly along `direction`, and the cosine between them; -1 for a shape with none. */
static double find_face(const NcConvex *shape, NcV3 direction, uint32_t *face) {
    double best = -1;
    *face = 0;
    for (uint32_t i = 0; i < shape->face_count; i++) {
        double cosine = nc_v3_dot(shape->normals[i], direction);
        if (cosine > best) {
            best = cosine;
            *face = i;
        }
    }
    return best;
}

/* A face's corners, or a round shape's core. */
static void get_outline(Placed placed, uint32_t face, Polygon *polygon) {
    const NcConvex *shape = placed.shape;
    size_t total = shape->face_count ? shape->faces[face].corner_count : shape->vertex_count;
    polygon->count = NC_MIN(total, MAX_FACE_CORNERS);
    for (size_t i = 0; i < polygon->count; i++) {
        size_t corner = total == polygon->count ? i : i * total / polygon->count;
        size_t vertex = shape->face_count ? shape->corners[shape->faces[face].first_corner + corner] : corner;
        polygon->corners[i] = nc_v3_add(shape->vertices[vertex], placed.shift);
    }
}

/* Keeps what lies at most `slack` beyond a plane, in units of `outward`, as Sutherland and Hodgman do. */
static void cut(Polygon *polygon, NcV3 on_plane, NcV3 outward, double slack) {
    double heights[MAX_CORNERS];
    bool any_beyond = false;
    for (size_t i = 0; i < polygon->count; i++) {
        heights[i] = nc_v3_dot(nc_v3_sub(polygon->corners[i], on_plane), outward) - slack;
        any_beyond |= heights[i] > 0;
    }
    if (!any_beyond)
        return;
    NcV3 kept[MAX_CORNERS];
    size_t count = 0;
    for (size_t i = 0; i < polygon->count && count + 2 <= MAX_CORNERS; i++) {
        size_t next = i + 1 < polygon->count ? i + 1 : 0;
        if (heights[i] <= 0)
            kept[count++] = polygon->corners[i];
        bool is_edge = polygon->count > 2 || next > i; /* a segment has one, not two */
        if (is_edge && (heights[i] > 0) != (heights[next] > 0))
            kept[count++] = nc_v3_step(polygon->corners[i], nc_v3_sub(polygon->corners[next], polygon->corners[i]),
                                       heights[i] / (heights[i] - heights[next]));
    }
    nc_copy(polygon->corners, kept, count * sizeof *kept);
    polygon->count = count;
}

static size_t find_furthest(const NcPatchPoint *points, size_t count, NcV3 direction) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (nc_v3_dot(nc_v3_sub(points[i].position, points[best].position), direction) > 0)
            best = i;
    }
    return best;
}

static size_t find_deepest(const NcPatchPoint *points, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = points[i].separation < points[best].separation ? i : best;
    return best;
}

static void add_distinct(NcPatch *patch, NcPatchPoint point) {
    for (size_t i = 0; i < patch->count; i++) {
        NcV3 apart = nc_v3_sub(patch->points[i].position, point.position);
        if (nc_v3_dot(apart, apart) < 0.01 * SAME_LENGTH * SAME_LENGTH)
            return;
    }
    patch->points[patch->count++] = point;
}

/* Keeps a long diagonal, the point furthest to each side of it, and the deepest point unless those are as deep. */
static void choose_points(NcPatch *patch, const NcPatchPoint *points, size_t count) {
    patch->count = 0;
    if (count <= 4) {
        for (size_t i = 0; i < count; i++)
            add_distinct(patch, points[i]);
        return;
    }
    /* A slanted direction, so that an edge of something upright does not tie along it. */
    NcV3 tangent = nc_v3_perpendicular(patch->normal);
    size_t first = find_furthest(points, count, nc_v3_step(tangent, nc_v3_cross(patch->normal, tangent), 0.618));
    size_t second = first;
    double longest = 0;
    for (size_t i = 0; i < count; i++) {
        NcV3 apart = nc_v3_sub(points[i].position, points[first].position);
        second = nc_v3_dot(apart, apart) > longest ? i : second;
        longest = fmax(longest, nc_v3_dot(apart, apart));
    }
    NcV3 aside = nc_v3_cross(patch->normal, nc_v3_sub(points[second].position, points[first].position));
    add_distinct(patch, points[first]);
    add_distinct(patch, points[second]);
    add_distinct(patch, points[find_furthest(points, count, aside)]);
    add_distinct(patch, points[find_furthest(points, count, nc_v3_scale(aside, -1))]);
    NcPatchPoint deepest = points[find_deepest(points, count)];
    if (deepest.separation < nc_patch_deepest(patch)->separation - SAME_LENGTH)
        add_distinct(patch, deepest);
}

/* Cuts what `incident` turns to a face of `reference` down to that face. Gives the points on `incident`. */
static size_t clip_to_face(Placed reference, uint32_t face, Placed incident, NcPatchPoint *points) {
    NcV3 normal = reference.shape->normals[face];
    uint32_t facing;
    find_face(incident.shape, nc_v3_scale(normal, -1), &facing);
    Polygon border, polygon;
    get_outline(reference, face, &border);
    get_outline(incident, facing, &polygon);
    double radius = incident.shape->radius, slack = 1e-5 + 2e-4 * radius;
    for (size_t i = 0; i < border.count; i++) {
        NcV3 edge = nc_v3_sub(border.corners[i + 1 < border.count ? i + 1 : 0], border.corners[i]);
        NcV3 outward = reference.shape->mirrored ? nc_v3_cross(normal, edge) : nc_v3_cross(edge, normal);
        cut(&polygon, border.corners[i], outward, slack * nc_v3_length(edge));
    }
    for (size_t i = 0; i < polygon.count; i++) {
        NcV3 position = nc_v3_step(polygon.corners[i], normal, -radius);
        points[i] = (NcPatchPoint){position, nc_v3_dot(nc_v3_sub(position, border.corners[0]), normal)};
    }
    return polygon.count;
}

/* The two ends of the stretch along which capsules lie side by side, if they do. */
static size_t clip_capsules(Placed a, const NcConvex *b, NcV3 normal, NcPatchPoint *points) {
    Polygon core;
    get_outline(a, 0, &core);
    NcV3 along = nc_v3_unit(nc_v3_sub(b->vertices[1], b->vertices[0]));
    double cosine = nc_v3_dot(along, nc_v3_unit(nc_v3_sub(core.corners[1], core.corners[0])));
    if (fabs(cosine) < ALIGNED || fabs(nc_v3_dot(along, normal)) > 0.05)
        return 0;
    cut(&core, b->vertices[0], nc_v3_scale(along, -1), 0);
    cut(&core, b->vertices[1], along, 0);
    for (size_t i = 0; i < core.count; i++) {
        NcV3 position = nc_v3_step(core.corners[i], normal, -a.shape->radius);
        points[i] = (NcPatchPoint){position, nc_v3_dot(nc_v3_sub(position, b->vertices[0]), normal) - b->radius};
    }
    return core.count;
}

/* Drops the points that are clear of the nearest by more than the margin, and undoes the shift. */
static NcPatch finish(NcV3 normal, NcPatchPoint *points, size_t count, NcV3 shift) {
    NcPatch patch = {.normal = normal};
    double limit = count ? fmax(points[find_deepest(points, count)].separation, 0) + NC_CONTACT_MARGIN : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i].separation <= limit)
            points[kept++] =
                (NcPatchPoint){nc_v3_sub(points[i].position, shift), points[i].separation - nc_v3_dot(shift, normal)};
    }
    choose_points(&patch, points, kept);
    return patch;
}

/* The points of what lies flat against `normal`, which becomes that of the face; none where nothing does. */
static size_t clip_flat(Placed a, const NcConvex *b, NcV3 *normal, NcPatchPoint *points) {
    if (a.shape->vertex_count == 1 || b->vertex_count == 1)
        return 0;
    Placed placed_b = {b, nc_v3_all(0)};
    uint32_t face_a, face_b;
    double cosine_a = find_face(a.shape, nc_v3_scale(*normal, -1), &face_a), cosine_b = find_face(b, *normal, &face_b);
    size_t count = 0;
    if (cosine_b >= ALIGNED && cosine_b >= cosine_a - 1e-9) {
        count = clip_to_face(placed_b, face_b, a, points);
        *normal = count ? b->normals[face_b] : *normal;
    } else if (cosine_a >= ALIGNED) {
        count = clip_to_face(a, face_a, placed_b, points);
        *normal = count ? nc_v3_scale(a.shape->normals[face_a], -1) : *normal;
        for (size_t i = 0; i < count; i++)
            points[i].position = nc_v3_step(points[i].position, *normal, points[i].separation);
    } else if (a.shape->vertex_count == 2 && b->vertex_count == 2) {
        count = clip_capsules(a, b, *normal, points);
    }
    return count;
}

bool nc_patch_resume(const NcConvex *a, const NcConvex *b, NcV3 normal, NcPatch *patch) {
    NcPatchPoint points[MAX_CORNERS];
    size_t count = a->face_count || b->face_count ? clip_flat((Placed){a, nc_v3_all(0)}, b, &normal, points) : 0;
    if (count == 0)
        return false;
    double gap = nc_closest_gap(a, b, normal), nearest = points[find_deepest(points, count)].separation;
    if (fabs(gap) > NC_CONTACT_MARGIN / 4 || nearest > gap + SAME_LENGTH)
        return false;
    *patch = finish(normal, points, count, nc_v3_all(0));
    return true;
}

NcPatch nc_patch_build(const NcConvex *a, NcV3 shift, const NcConvex *b, const NcClosest *closest) {
    NcPatchPoint points[MAX_CORNERS + 1];
    NcV3 normal = closest->normal;
    size_t count = clip_flat((Placed){a, shift}, b, &normal, points);
    /* An edge or a corner meets at the closest point alone; and the face that was clipped may not hold it. */
    if (count == 0 || points[find_deepest(points, count)].separation > closest->separation + SAME_LENGTH)
        points[count++] =
            (NcPatchPoint){nc_v3_step(closest->on_b, closest->normal, closest->separation), closest->separation};
    return finish(normal, points, count, shift);
}

NcPatch nc_patch_build_on_face(const NcConvex *a, NcV3 shift, const NcConvex *b, uint32_t face) {
    NcPatchPoint points[MAX_CORNERS];
    size_t count = clip_to_face((Placed){b, nc_v3_all(0)}, face, (Placed){a, shift}, points);
    return finish(b->normals[face], points, count, shift);
}

void nc_patch_merge(NcPatch *patch, const NcPatch *other) {
    NcPatchPoint points[2 * NC_PATCH_MAX_POINTS];
    nc_copy(points, patch->points, patch->count * sizeof *points);
    nc_copy(points + patch->count, other->points, other->count * sizeof *points);
    choose_points(patch, points, patch->count + other->count);
}

const NcPatchPoint *nc_patch_deepest(const NcPatch *patch) {
    return &patch->points[find_deepest(patch->points, patch->count)];
}

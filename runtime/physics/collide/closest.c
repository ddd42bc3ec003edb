/* Both halves work on the set of differences a - b between the shapes' cores. Its distance from the origin is found as
   in Gilbert, Johnson and Keerthi (1988); where it holds the origin, the way out is found by van den Bergen's expanding
   polytope (2001). */
#include "physics/collide/closest.h"

/* Nearer than this, the direction between two cores is lost in rounding. */
#define TOUCHING 1e-6

enum { MAX_ROUNDS = 48, MAX_VERTICES = MAX_ROUNDS + 4, MAX_FACES = 4 * MAX_VERTICES };

typedef struct {
    const NcConvex *a, *b;
    NcV3 shift;
} Difference;

typedef struct {
    NcV3 point, on_b;
} Vertex;

static NcV3 furthest(const NcConvex *shape, NcV3 direction) {
    const NcV3 *best = shape->vertices;
    double most = nc_v3_dot(*best, direction);
    for (uint32_t i = 1; i < shape->vertex_count; i++) {
        double height = nc_v3_dot(shape->vertices[i], direction);
        best = height > most ? &shape->vertices[i] : best;
        most = NC_MAX(height, most);
    }
    return *best;
}

static Vertex support(const Difference *set, NcV3 direction) {
    NcV3 on_b = furthest(set->b, nc_v3_scale(direction, -1));
    return (Vertex){nc_v3_add(nc_v3_sub(furthest(set->a, direction), on_b), set->shift), on_b};
}

/* The weights of the point nearest the origin in the line, plane or space through some vertices. False where they do
   not span one. */
static bool project(const Vertex *vertices, size_t count, double *weights) {
    NcV3 start = vertices[0].point, edges[3];
    for (size_t i = 1; i < count; i++)
        edges[i - 1] = nc_v3_sub(vertices[i].point, start);
    double whole = 1;
    if (count == 2) {
        whole = nc_v3_dot(edges[0], edges[0]);
        weights[1] = -nc_v3_dot(start, edges[0]);
    } else if (count == 3) {
        NcV3 normal = nc_v3_cross(edges[0], edges[1]);
        whole = nc_v3_dot(normal, normal);
        weights[1] = nc_v3_dot(normal, nc_v3_cross(edges[1], start));
        weights[2] = nc_v3_dot(normal, nc_v3_cross(start, edges[0]));
    } else if (count == 4) {
        NcV3 normal = nc_v3_cross(edges[0], edges[1]);
        whole = nc_v3_dot(normal, edges[2]);
        weights[1] = -nc_v3_dot(start, nc_v3_cross(edges[1], edges[2]));
        weights[2] = -nc_v3_dot(start, nc_v3_cross(edges[2], edges[0]));
        weights[3] = -nc_v3_dot(start, normal);
        if (whole * whole <= 1e-24 * nc_v3_dot(normal, normal) * nc_v3_dot(edges[2], edges[2]))
            return false;
    }
    if (!isnormal(whole))
        return false;
    weights[0] = 1;
    for (size_t i = 1; i < count; i++) {
        weights[i] /= whole;
        weights[0] -= weights[i];
    }
    return true;
}

static Vertex blend(const Vertex *vertices, size_t count, const double *weights) {
    Vertex sum = vertices[0];
    for (size_t i = 1; i < count; i++) {
        sum.point = nc_v3_step(sum.point, nc_v3_sub(vertices[i].point, vertices[0].point), weights[i]);
        sum.on_b = nc_v3_step(sum.on_b, nc_v3_sub(vertices[i].on_b, vertices[0].on_b), weights[i]);
    }
    return sum;
}

typedef struct {
    Vertex vertices[4], nearest;
    size_t count;
    double square; /* of the distance to `nearest` */
} Simplex;

/* Keeps in `best` the part of a simplex that is nearest the origin. The newest vertex, which comes first, is in it. */
static void find_nearest(const Vertex *vertices, size_t count, Simplex *best) {
    double weights[4] = {0};
    bool spans = project(vertices, count, weights), inside = spans;
    for (size_t i = 0; i < count; i++)
        inside &= weights[i] >= 0;
    if (inside) {
        Vertex nearest = blend(vertices, count, weights);
        double square = count == 4 ? 0 : nc_v3_dot(nearest.point, nearest.point);
        if (square < best->square) {
            nc_copy(best->vertices, vertices, count * sizeof *vertices);
            best->nearest = nearest;
            best->count = count;
            best->square = square;
        }
        return;
    }
    for (size_t dropped = 1; dropped < count; dropped++) {
        if (spans && weights[dropped] >= 0)
            continue;
        Vertex rest[3];
        for (size_t i = 0; i + 1 < count; i++)
            rest[i] = vertices[i + (i >= dropped)];
        find_nearest(rest, count - 1, best);
    }
}

/* Moves the simplex as near the origin as the set goes. False where that is further than `limit`. */
static bool approach(const Difference *set, double limit, Simplex *simplex) {
    for (int round = 0; round < MAX_ROUNDS && simplex->square > TOUCHING * TOUCHING; round++) {
        double before = simplex->square;
        Vertex vertices[4] = {support(set, nc_v3_scale(simplex->nearest.point, -1))};
        double bound = nc_v3_dot(vertices[0].point, simplex->nearest.point);
        if (bound > 0 && bound * bound > limit * limit * before)
            return false;
        if (before - bound <= 1e-9 * before)
            break;
        nc_copy(vertices + 1, simplex->vertices, simplex->count * sizeof *vertices);
        find_nearest(vertices, simplex->count + 1, simplex);
        if (!(simplex->square < before))
            break;
    }
    return true;
}

typedef struct {
    NcV3 normal;
    double distance; /* infinite for a sliver */
    uint8_t corners[3];
} Face;

typedef struct {
    Vertex vertices[MAX_VERTICES];
    Face faces[MAX_FACES];
    size_t vertex_count, face_count;
} Polytope;

static void add_face(Polytope *polytope, uint8_t a, uint8_t b, uint8_t c) {
    NcV3 start = polytope->vertices[a].point;
    NcV3 normal = nc_v3_unit(
        nc_v3_cross(nc_v3_sub(polytope->vertices[b].point, start), nc_v3_sub(polytope->vertices[c].point, start)));
    double distance = nc_v3_equal(normal, nc_v3_all(0)) ? INFINITY : nc_v3_dot(normal, start);
    polytope->faces[polytope->face_count++] = (Face){normal, distance, {a, b, c}};
}

/* Replaces the faces that see `vertex` by a cone from it to their outline. False where there is no room. */
static bool expand(Polytope *polytope, Vertex vertex) {
    uint8_t outline[3 * MAX_FACES][2];
    size_t edge_count = 0;
    for (size_t f = polytope->face_count; f-- > 0;) {
        const Face *face = &polytope->faces[f];
        if (nc_v3_dot(face->normal, vertex.point) - face->distance <= 1e-11)
            continue;
        for (size_t i = 0; i < 3; i++) {
            uint8_t from = face->corners[i], to = face->corners[(i + 1) % 3];
            size_t twin = 0;
            while (twin < edge_count && (outline[twin][0] != to || outline[twin][1] != from))
                twin++;
            if (twin < edge_count)
                memmove(outline[twin], outline[--edge_count], 2);
            else
                memcpy(outline[edge_count++], (uint8_t[]){from, to}, 2);
        }
        polytope->faces[f] = polytope->faces[--polytope->face_count];
    }
    if (edge_count == 0 || polytope->face_count + edge_count > MAX_FACES)
        return false;
    polytope->vertices[polytope->vertex_count] = vertex;
    for (size_t i = 0; i < edge_count; i++)
        add_face(polytope, outline[i][0], outline[i][1], (uint8_t)polytope->vertex_count);
    polytope->vertex_count++;
    return true;
}

/* Grows a simplex that holds the origin into a tetrahedron. Fails where the set ends at the origin in some direction,
   which is then the way out. */
static bool make_solid(const Difference *set, Simplex *simplex, NcV3 *way_out) {
    while (simplex->count < 4) {
        const Vertex *vertices = simplex->vertices;
        NcV3 direction = {0, -1, 0};
        if (simplex->count > 1) {
            NcV3 edge = nc_v3_sub(vertices[1].point, vertices[0].point);
            direction = simplex->count == 2
                            ? nc_v3_perpendicular(edge)
                            : nc_v3_unit(nc_v3_cross(edge, nc_v3_sub(vertices[2].point, vertices[0].point)));
        }
        Vertex vertex = support(set, direction);
        *way_out = direction;
        if (nc_v3_dot(vertex.point, direction) <= 2 * TOUCHING)
            return false;
        simplex->vertices[simplex->count++] = vertex;
    }
    return true;
}

static NcClosest find_way_out(const Difference *set, Simplex *simplex) {
    NcV3 way_out = {0, -1, 0};
    if (!make_solid(set, simplex, &way_out))
        return (NcClosest){0, nc_v3_scale(way_out, -1), simplex->nearest.on_b};
    Polytope polytope;
    nc_copy(polytope.vertices, simplex->vertices, sizeof simplex->vertices);
    polytope.vertex_count = 4;
    polytope.face_count = 0;
    add_face(&polytope, 0, 1, 2);
    bool inward = nc_v3_dot(polytope.faces[0].normal, polytope.vertices[3].point) > polytope.faces[0].distance;
    uint8_t left = inward ? 2 : 1, right = inward ? 1 : 2;
    polytope.face_count = 0;
    add_face(&polytope, 0, left, right);
    add_face(&polytope, 0, 3, left);
    add_face(&polytope, left, 3, right);
    add_face(&polytope, right, 3, 0);

    /* Each support gives a true way out. The shortest so far stands, however the search ends. */
    Face best = polytope.faces[0];
    double depth = INFINITY;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Face nearest = polytope.faces[0];
        for (size_t f = 1; f < polytope.face_count; f++)
            nearest = polytope.faces[f].distance < nearest.distance ? polytope.faces[f] : nearest;
        if (isinf(nearest.distance))
            break;
        Vertex vertex = support(set, nearest.normal);
        double height = nc_v3_dot(vertex.point, nearest.normal);
        if (height <= depth + 1e-12) {
            depth = height;
            best = nearest;
        }
        if (height - nearest.distance <= TOUCHING || !expand(&polytope, vertex))
            break;
    }
    Vertex corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = polytope.vertices[best.corners[i]];
    double weights[3];
    if (isinf(depth) || !project(corners, 3, weights))
        return (NcClosest){0, nc_v3_scale(way_out, -1), simplex->nearest.on_b};
    return (NcClosest){-depth, nc_v3_scale(best.normal, -1), blend(corners, 3, weights).on_b};
}

bool nc_closest_find(const NcConvex *a, NcV3 shift, const NcConvex *b, double limit, NcClosest *closest) {
    Difference set = {a, b, shift};
    double radii = a->radius + b->radius;
    Simplex simplex = {.count = 1};
    simplex.nearest = simplex.vertices[0] = support(&set, nc_v3_sub(b->vertices[0], nc_v3_add(a->vertices[0], shift)));
    simplex.square = nc_v3_dot(simplex.nearest.point, simplex.nearest.point);
    if (!approach(&set, limit + radii, &simplex))
        return false;
    if (simplex.square > TOUCHING * TOUCHING)
        *closest = (NcClosest){sqrt(simplex.square), nc_v3_unit(simplex.nearest.point), simplex.nearest.on_b};
    else
        *closest = find_way_out(&set, &simplex);
    closest->separation -= radii;
    closest->on_b = nc_v3_step(closest->on_b, closest->normal, b->radius);
    return closest->separation <= limit && nc_v3_dot(closest->normal, closest->normal) > 0.5;
}

double nc_closest_gap(const NcConvex *a, const NcConvex *b, NcV3 direction) {
    NcV3 nearest = support(&(Difference){a, b, nc_v3_all(0)}, nc_v3_scale(direction, -1)).point;
    return nc_v3_dot(nearest, direction) - a->radius - b->radius;
}

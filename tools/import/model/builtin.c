/* The built-in shapes. Each is centred on the origin and 1 m across; the capsule is 2 m tall. */
#include "import/model/readers.h"

#include "base/suggest.h"

enum { SEGMENTS = 48, RINGS = 24 };

typedef struct {
    NcRawPart part;
    float *positions, *normals, *uvs;
    uint32_t *indices;
} Shape;

static Shape shape_begin(NcArena *arena, size_t max_vertices) {
    Shape shape = {
        .positions = nc_raw_new_floats(arena, max_vertices * 3),
        .normals = nc_raw_new_floats(arena, max_vertices * 3),
        .uvs = nc_raw_new_floats(arena, max_vertices * 2),
        .indices = nc_raw_new_indices(arena, max_vertices * 6),
    };
    shape.part.attributes[NC_VERTEX_POSITION] = shape.positions;
    shape.part.attributes[NC_VERTEX_NORMAL] = shape.normals;
    shape.part.attributes[NC_VERTEX_UV0] = shape.uvs;
    shape.part.indices = shape.indices;
    return shape;
}

static void add_vertex(Shape *shape, NcVec3 position, NcVec3 normal, float u, float v) {
    size_t index = shape->part.vertex_count++;
    nc_raw_set_vec3(shape->positions, index, position);
    nc_raw_set_vec3(shape->normals, index, normal);
    shape->uvs[index * 2] = u;
    shape->uvs[index * 2 + 1] = v;
}

static void add_triangle(Shape *shape, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(shape->indices + shape->part.index_count, (uint32_t[]){a, b, c}, sizeof(uint32_t[3]));
    shape->part.index_count += 3;
}

/* A square that shows the whole image, the right way round from outside. */
static void add_square(Shape *shape, NcVec3 normal, NcVec3 up, float distance) {
    NcVec3 right = nc_vec3_cross(up, normal);
    uint32_t first = shape->part.vertex_count;
    for (int corner = 0; corner < 4; corner++) {
        float u = (float)(corner & 1), v = (float)(corner >> 1);
        NcVec3 offset = nc_vec3_add(nc_vec3_scale(right, u - 0.5f), nc_vec3_scale(up, 0.5f - v));
        add_vertex(shape, nc_vec3_add(nc_vec3_scale(normal, distance), offset), normal, u, v);
    }
    add_triangle(shape, first, first + 2, first + 1);
    add_triangle(shape, first + 1, first + 2, first + 3);
}

static NcRawPart make_cube(NcArena *arena) {
    static const NcVec3 normals[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    Shape shape = shape_begin(arena, 24);
    for (size_t i = 0; i < NC_COUNT_OF(normals); i++) {
        NcVec3 normal = normals[i];
        add_square(&shape, normal, normal.y == 0 ? (NcVec3){0, 1, 0} : (NcVec3){0, 0, -normal.y}, 0.5f);
    }
    return shape.part;
}

static NcRawPart make_plane(NcArena *arena) {
    Shape shape = shape_begin(arena, 4);
    add_square(&shape, (NcVec3){0, 1, 0}, (NcVec3){0, 0, -1}, 0);
    return shape.part;
}

/* One line of latitude, moved up by `lift`. The image's middle faces +Z. */
static void add_ring(Shape *shape, int ring, float lift, float v) {
    bool is_pole = ring == 0 || ring == RINGS;
    double latitude = NC_PI * ring / RINGS, radius = is_pole ? 0 : sin(latitude);
    for (int segment = 0; segment <= SEGMENTS; segment++) {
        double longitude = 2 * NC_PI * (segment % SEGMENTS) / SEGMENTS;
        NcVec3 normal = {(float)(-radius * sin(longitude)), (float)cos(latitude), (float)(-radius * cos(longitude))};
        float u = ((float)segment + (is_pole ? 0.5f : 0)) / SEGMENTS;
        add_vertex(shape, nc_vec3_add(nc_vec3_scale(normal, 0.5f), (NcVec3){0, lift, 0}), normal, u, v);
    }
}

/* Two half spheres with a cylinder of `length` between them. */
static NcRawPart make_rounded(NcArena *arena, float length) {
    const uint32_t row = SEGMENTS + 1;
    const float arc = (float)NC_PI / 2;
    Shape shape = shape_begin(arena, (size_t)row * (RINGS + 2));
    for (int ring = 0; ring <= RINGS; ring++) {
        float along = arc * (float)ring / RINGS;
        if (ring <= RINGS / 2)
            add_ring(&shape, ring, length / 2, along / (arc + length));
        if (ring > RINGS / 2 || (ring == RINGS / 2 && length > 0))
            add_ring(&shape, ring, -length / 2, (along + length) / (arc + length));
    }
    uint32_t bands = shape.part.vertex_count / row - 1;
    for (uint32_t band = 0; band < bands; band++) {
        for (uint32_t top = band * row; top < band * row + SEGMENTS; top++) {
            uint32_t bottom = top + row;
            if (band + 1 < bands)
                add_triangle(&shape, top, bottom, bottom + 1);
            if (band > 0)
                add_triangle(&shape, top, band + 1 < bands ? bottom + 1 : bottom, top + 1);
        }
    }
    return shape.part;
}

static NcRawPart make_sphere(NcArena *arena) {
    return make_rounded(arena, 0);
}

static NcRawPart make_capsule(NcArena *arena) {
    return make_rounded(arena, 1);
}

bool nc_builtin_shape_make(NcRawModel *model) {
    static const struct {
        const char *name;
        NcRawPart (*make)(NcArena *arena);
    } shapes[] = {{"builtin:cube", make_cube},
                  {"builtin:sphere", make_sphere},
                  {"builtin:plane", make_plane},
                  {"builtin:capsule", make_capsule}};

    NcImport *import = model->import;
    NcStr name = import->request.path;
    NcSuggestion suggestion = {.typed = name};
    for (size_t i = 0; i < NC_COUNT_OF(shapes); i++) {
        nc_suggest_offer(&suggestion, nc_str(shapes[i].name));
        if (!nc_str_is(name, shapes[i].name))
            continue;
        NcRawPart *part = NC_NEW(&import->arena, NcRawPart);
        *part = shapes[i].make(&import->arena);
        part->material = nc_raw_add_material(model);
        uint32_t node = nc_raw_add_node(model, nc_str_from(name, strlen("builtin:")), NC_MODEL_NONE, &NC_MAT4_IDENTITY);
        model->nodes.items[node].mesh = nc_raw_add_mesh(model, (NcRawMesh){part, 1});
        return true;
    }
    nc_diag_error(&import->diag, NC_CODE_MISSING_FILE, nc_location_file(name), "there is no such built-in shape");
    nc_diag_suggest(&import->diag, suggestion.best);
    return false;
}

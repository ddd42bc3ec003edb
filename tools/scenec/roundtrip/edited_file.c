#include "scenec/roundtrip/edited_file.h"

#include "pack/geometry.h"
#include "scenec/roundtrip/glb.h"
#include "scenec/roundtrip/placement.h"
#include "json/json.h"

typedef struct {
    const NcJson **items;
    size_t count;
} List;

/* A node that is yet to be read. */
typedef struct {
    const NcJson *reference;
    uint32_t parent;
    NcMat4 between, above; /* from its parent node to its parent object, and from that to the world */
} Visit;

typedef struct {
    NcEditedFile *file;
    NcStr path;
    NcArena *arena;
    NcDiag *diag;
    List nodes, meshes, materials, accessors, lights, cameras;
    float (*mesh_looks)[NC_LOOK_MATERIAL + 1];
    bool *was_seen;
    NC_ARRAY(Visit) visits;
} Reader;

static List list_of(NcArena *arena, const NcJson *array) {
    List list = {NC_NEW_ARRAY(arena, const NcJson *, nc_json_count(array)), 0};
    for (const NcJson *item = nc_json_first(array); item; item = item->next)
        list.items[list.count++] = item;
    return list;
}

static size_t index_in(List list, const NcJson *reference) {
    double number = nc_json_number(reference);
    bool fits = nc_json_type(reference) == NC_JSON_NUMBER && number >= 0 && number < (double)list.count;
    return fits ? (size_t)number : NC_NOT_FOUND;
}

static const NcJson *follow(List list, const NcJson *object, const char *key) {
    size_t index = index_in(list, nc_json_get(object, key));
    return index == NC_NOT_FOUND ? NULL : list.items[index];
}

static const NcJson *lights_extension(const NcJson *object) {
    return nc_json_get(nc_json_get(object, "extensions"), "KHR_lights_punctual");
}

/* Leaves `values` alone where the member is absent. False where it is not `count` finite numbers. */
static bool read_floats(const NcJson *object, const char *key, void *values, size_t count) {
    const NcJson *array = nc_json_get(object, key), *item = nc_json_first(array);
    float numbers[16];
    size_t read = 0;
    for (; read < count && nc_json_type(item) == NC_JSON_NUMBER; item = item->next)
        numbers[read++] = (float)nc_json_number(item);
    bool ok = read == count && !item && nc_floats_are_finite(numbers, count * sizeof *numbers);
    if (ok)
        memcpy(values, numbers, count * sizeof *numbers);
    return ok || !array;
}

static void measure_mesh(const Reader *reader, const NcJson *mesh, float *looks) {
    NcBounds bounds = NC_BOUNDS_EMPTY;
    for (const NcJson *part = nc_json_first(nc_json_get(mesh, "primitives")); part; part = part->next) {
        const NcJson *positions = follow(reader->accessors, nc_json_get(part, "attributes"), "POSITION");
        const NcJson *surface = nc_json_get(follow(reader->materials, part, "material"), "pbrMetallicRoughness");
        NcBounds own = NC_BOUNDS_EMPTY;
        float color[] = {1, 1, 1, 1};
        if (read_floats(positions, "min", &own.min, 3) && read_floats(positions, "max", &own.max, 3))
            bounds = nc_bounds_union(bounds, own);
        if (read_floats(surface, "baseColorFactor", color, 4))
            looks[NC_LOOK_MATERIAL] = fmaxf(looks[NC_LOOK_MATERIAL], nc_mark_color(color));
    }
    looks[NC_LOOK_MESH] = nc_mark_bounds(bounds);
}

static void measure_node(const Reader *reader, const NcJson *node, float *looks) {
    size_t mesh = index_in(reader->meshes, nc_json_get(node, "mesh"));
    for (size_t i = 0; i < NC_LOOK_COUNT; i++)
        looks[i] = mesh != NC_NOT_FOUND && i <= NC_LOOK_MATERIAL ? reader->mesh_looks[mesh][i] : NC_LOOK_ABSENT;
    const NcJson *light = follow(reader->lights, lights_extension(node), "light");
    const NcJson *camera = follow(reader->cameras, node, "camera");
    float color[] = {1, 1, 1};
    if (light && read_floats(light, "color", color, 3))
        looks[NC_LOOK_LIGHT] = (float)nc_json_number(nc_json_get(light, "intensity")) * nc_mark_color(color);
    if (camera)
        looks[NC_LOOK_CAMERA] = (float)nc_json_number(nc_json_get(nc_json_get(camera, "perspective"), "yfov"));
}

static bool read_local(const NcJson *node, NcMat4 *local) {
    NcPlacement at = {.rotation = NC_QUAT_IDENTITY, .scale = {1, 1, 1}};
    if (!read_floats(node, "translation", &at.position, 3) || !read_floats(node, "rotation", &at.rotation, 4) ||
        !read_floats(node, "scale", &at.scale, 3))
        return false;
    *local = nc_mat4_compose(at.position, nc_quat_normalize(at.rotation), at.scale);
    return read_floats(node, "matrix", local->m, 16);
}

static bool has_left_its_parent(const NcMat4 *local, const NcMat4 *above) {
    NcNoise noise;
    return nc_placement_noise(local, above, &noise) && nc_vec3_length(nc_mat4_column(local, 3)) > 2 * noise.position;
}

static bool read_node(Reader *reader, Visit visit) {
    NcEditedFile *file = reader->file;
    size_t index = index_in(reader->nodes, visit.reference);
    if (index == NC_NOT_FOUND || reader->was_seen[index])
        return NC_FAIL(reader->diag, NC_CODE_BAD_MODEL, reader->path, "%s",
                       index == NC_NOT_FOUND ? "a node that does not exist is named as a child or a root"
                                             : "a node has two parents, or is its own ancestor");
    reader->was_seen[index] = true;
    const NcJson *node = reader->nodes.items[index], *extras = nc_json_get(node, "extras");
    NcEditedObject object = {.id = nc_json_string(nc_json_get(extras, NC_MARK_ID)),
                             .name = nc_json_string(nc_json_get(node, "name")),
                             .parent = visit.parent,
                             .above = visit.above};
    NcMat4 own;
    if (!read_local(node, &own))
        return NC_FAIL(reader->diag, NC_CODE_BAD_MODEL, reader->path, "the transform of node '%.*s' is not a valid one",
                       NC_STR_ARG(object.name));
    visit.between = object.local = nc_mat4_mul(&visit.between, &own);
    if (object.id.size) {
        object.has_mark = nc_mark_parse(nc_json_string(nc_json_get(extras, NC_MARK_STATE)), &object.exported);
        measure_node(reader, node, object.looks);
        visit =
            (Visit){NULL, (uint32_t)file->objects.count, NC_MAT4_IDENTITY, nc_mat4_mul(&visit.above, &object.local)};
        NC_ARRAY_PUSH(&file->objects, object);
    } else if (!nc_json_get(extras, NC_MARK_PART) || has_left_its_parent(&own, &visit.above)) {
        NC_ARRAY_PUSH(&file->strangers, object.name);
    }
    for (const NcJson *child = nc_json_first(nc_json_get(node, "children")); child; child = child->next) {
        visit.reference = child;
        NC_ARRAY_PUSH(&reader->visits, visit);
    }
    return true;
}

/* Blender writes each scene of a .blend, and the one that was worked on need not be the file's default. */
static const NcJson *choose_scene(const NcJson *root, NcArena *arena) {
    List scenes = list_of(arena, nc_json_get(root, "scenes"));
    const NcJson *chosen = nc_json_get(root, "scene") ? follow(scenes, root, "scene")
                           : scenes.count             ? scenes.items[0]
                                                      : NULL;
    for (size_t i = 0; i < scenes.count && !nc_json_get(nc_json_get(chosen, "extras"), NC_MARK_ENTITIES); i++)
        if (nc_json_get(nc_json_get(scenes.items[i], "extras"), NC_MARK_ENTITIES))
            chosen = scenes.items[i];
    return chosen;
}

static bool read_root(Reader *reader, const NcJson *root) {
    NcEditedFile *file = reader->file;
    NcArena *arena = reader->arena;
    const NcJson *scene = choose_scene(root, arena),
                 *entities = nc_json_get(nc_json_get(scene, "extras"), NC_MARK_ENTITIES);
    if (!scene)
        return NC_FAIL(reader->diag, NC_CODE_BAD_MODEL, reader->path, "it is no glTF with a scene");
    reader->nodes = list_of(arena, nc_json_get(root, "nodes"));
    reader->meshes = list_of(arena, nc_json_get(root, "meshes"));
    reader->materials = list_of(arena, nc_json_get(root, "materials"));
    reader->accessors = list_of(arena, nc_json_get(root, "accessors"));
    reader->cameras = list_of(arena, nc_json_get(root, "cameras"));
    reader->lights = list_of(arena, nc_json_get(lights_extension(root), "lights"));
    reader->was_seen = NC_NEW_ARRAY(arena, bool, reader->nodes.count);
    reader->mesh_looks = nc_arena_alloc(arena, reader->meshes.count, sizeof *reader->mesh_looks, sizeof(float));
    for (size_t i = 0; i < reader->meshes.count; i++)
        measure_mesh(reader, reader->meshes.items[i], reader->mesh_looks[i]);

    NcStr generator = nc_json_string(nc_json_get(nc_json_get(root, "asset"), "generator"));
    bool is_from_blender = nc_str_find(generator, NC_STR("Blender I/O")) != NC_NOT_FOUND;
    file->lacks_lights = is_from_blender && reader->lights.count == 0;
    file->lacks_cameras = is_from_blender && reader->cameras.count == 0;
    file->entities = nc_json_string(entities);
    file->has_entities = nc_json_type(entities) == NC_JSON_STRING;

    for (const NcJson *top = nc_json_first(nc_json_get(scene, "nodes")); top; top = top->next)
        NC_ARRAY_PUSH(&reader->visits, (Visit){top, NC_NO_OBJECT, NC_MAT4_IDENTITY, NC_MAT4_IDENTITY});
    bool ok = true;
    for (size_t next = 0; ok && next < reader->visits.count; next++)
        ok = read_node(reader, reader->visits.items[next]);
    return ok;
}

bool nc_edited_file_read(NcEditedFile *file, NcStr path, NcBytes bytes, NcArena *arena, NcDiag *diag) {
    *file = (NcEditedFile){0};
    NcBytes json;
    NcDocument document = {0};
    Reader reader = {file, path, arena, .diag = diag};
    bool ok = (nc_glb_json(bytes, &json) || NC_FAIL(diag, NC_CODE_BAD_MODEL, path, "the file is cut off or damaged")) &&
              nc_document_open(&document, path, json, diag) &&
              read_root(&reader, nc_json_parse(&document, document.root, arena));
    NC_ARRAY_FREE(&reader.visits);
    nc_document_close(&document);
    return ok;
}

void nc_edited_file_free(NcEditedFile *file) {
    NC_ARRAY_FREE(&file->objects);
    NC_ARRAY_FREE(&file->strangers);
}

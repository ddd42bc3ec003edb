#include "scenec/roundtrip/export_assets.h"

#include "base/path.h"
#include "base/png.h"
#include "build/importers.h"
#include "pack/geometry.h"
#include "pack/texture.h"
#include "scenec/roundtrip/marks.h"

/* Enough to arrange by. A larger texture is written from one of its mip levels. */
enum { MOST_TEXTURE_SIDE = 1024 };

/* glTF takes these from OpenGL. */
enum { GL_UINT = 5125, GL_FLOAT = 5126, GL_VERTICES = 34962, GL_INDICES = 34963 };

static const struct {
    const char *name, *type;
    size_t width;
} attributes[NC_VERTEX_ATTRIBUTE_COUNT] = {{"POSITION", "VEC3", 3},   {"NORMAL", "VEC3", 3},
                                           {"TANGENT", "VEC4", 4},    {"TEXCOORD_0", "VEC2", 2},
                                           {"TEXCOORD_1", "VEC2", 2}, {"COLOR_0", "VEC4", 4}};

typedef struct {
    NcModelView view; /* zeroed where it could not be had */
    NcStoreView store;
    NcMap nodes;
} Model;

/* The triangles of a shape that have one material and the same attributes. */
typedef struct {
    uint32_t material, mask;
    NcBuffer vertices[NC_VERTEX_ATTRIBUTE_COUNT], indices; /* until they are written */
    uint32_t vertex_count, accessors[NC_VERTEX_ATTRIBUTE_COUNT], index_accessor;
    NcBounds bounds;
} Primitive;

/* A node's mesh, or a whole model as one mesh: one thing to click on, as it is one entity. */
typedef struct {
    const Model *model;
    NC_ARRAY(Primitive) primitives;
    NcBounds bounds;
} Shape;

struct NcExportAssets {
    NcGlb *glb;
    NcDiag *diag;
    NcGraph graph;
    bool has_cooked;
    NC_ARRAY(Model *) models;
    NC_ARRAY(Shape) shapes;
    NC_ARRAY(NcExportedMesh) meshes;
    NcMap model_index, shape_index, mesh_index;
    NcMap materials, textures, samplers, images; /* -> the index in the file */
    NcMap embedders;                             /* a texture's name -> the index of its step, and of its entry there */
    NcArena arena;
};

NcExportAssets *nc_export_assets_open(NcProject *project, NcGlb *glb, NcDiag *diag) {
    NcExportAssets *assets = nc_alloc_zero(1, sizeof *assets);
    *assets = (NcExportAssets){.glb = glb, .diag = diag};
    NcGraphOptions options = {.project = project};
    if (!project->has_file || !nc_cook_make_cache_folder(&assets->arena, project->root, &options.cache_folder, NULL))
        options.cache_folder = NC_STR("");
    nc_graph_open(&assets->graph, options);
    return assets;
}

void nc_export_assets_close(NcExportAssets *assets) {
    for (size_t i = 0; i < assets->models.count; i++) {
        nc_store_close_view(&assets->models.items[i]->store);
        nc_map_free(&assets->models.items[i]->nodes);
    }
    for (size_t i = 0; i < assets->shapes.count; i++)
        NC_ARRAY_FREE(&assets->shapes.items[i].primitives);
    NcMap *maps[] = {&assets->model_index, &assets->shape_index, &assets->mesh_index, &assets->materials,
                     &assets->textures,    &assets->samplers,    &assets->images,     &assets->embedders};
    for (size_t i = 0; i < NC_COUNT_OF(maps); i++)
        nc_map_free(maps[i]);
    NC_ARRAY_FREE(&assets->models);
    NC_ARRAY_FREE(&assets->shapes);
    NC_ARRAY_FREE(&assets->meshes);
    nc_graph_close(&assets->graph);
    nc_arena_free(&assets->arena);
    free(assets);
}

/* ---- Cooked assets ---- */

void nc_export_assets_want(NcExportAssets *assets, NcShown shown) {
    nc_graph_want(&assets->graph, nc_asset_name_of_reference(shown.mesh, NC_ASSET_MODEL));
    if (shown.material.size)
        nc_graph_want(&assets->graph, (NcAssetName){shown.material, NC_ASSET_MATERIAL});
}

static void cook(NcExportAssets *assets) {
    assets->has_cooked = true;
    nc_graph_run(&assets->graph);
    nc_graph_report(&assets->graph, assets->diag);
    for (size_t i = 0; i < assets->graph.steps.count; i++) {
        const NcRecord *record = &assets->graph.steps.items[i]->record;
        for (size_t entry = 1; entry < record->entry_count; entry++)
            nc_map_put(&assets->embedders, record->entries[entry].name.name, i << 32 | entry);
    }
}

/* Close the view either way. */
static bool load(NcExportAssets *assets, NcAssetName name, NcStoreView *view, NcBytes *blob) {
    size_t place = nc_map_get(&assets->embedders, name.name);
    bool is_embedded = place != NC_NOT_FOUND;
    const NcStep *step = is_embedded ? assets->graph.steps.items[place >> 32] : nc_graph_find(&assets->graph, name);
    return step && step->state == NC_STEP_DONE &&
           nc_graph_load(&assets->graph, step, is_embedded ? place & UINT32_MAX : 0, view, blob, assets->diag);
}

static const Model *model_of(NcExportAssets *assets, NcStr name) {
    size_t index = nc_map_add(&assets->model_index, name, assets->models.count);
    if (index < assets->models.count)
        return assets->models.items[index];
    Model *model = NC_NEW(&assets->arena, Model);
    NC_ARRAY_PUSH(&assets->models, model);
    NcBytes blob;
    if (!load(assets, (NcAssetName){name, NC_ASSET_MODEL}, &model->store, &blob) ||
        !nc_model_open(&model->view, blob, &assets->arena, name, assets->diag))
        model->view = (NcModelView){0};
    for (uint32_t i = 0; i < model->view.node_count; i++)
        nc_map_put(&model->nodes, nc_model_node_id(&model->view, i), i);
    return model;
}

/* What `map` has for a thing that is made of some bytes and some texts. Where it has nothing, it takes `next`, and
   NC_NOT_FOUND is given. */
static size_t recall(NcExportAssets *assets, NcMap *map, NcBytes bytes, const NcStr *texts, size_t count, size_t next) {
    NcBuffer key = {0};
    nc_buffer_append(&key, bytes.data, bytes.size);
    for (size_t i = 0; i < count; i++)
        nc_wire_put_str(&key, texts[i]);
    size_t found = nc_map_get(map, nc_buffer_str(&key));
    if (found == NC_NOT_FOUND)
        nc_map_put(map, nc_buffer_finish(&key, &assets->arena), next);
    nc_buffer_free(&key);
    return found;
}

#define BYTES_OF(value) ((NcBytes){(const uint8_t *)&(value), sizeof(value)})

/* ---- Textures ---- */

static uint32_t add_image(NcExportAssets *assets, NcStr name, const NcTextureView *texture) {
    uint32_t level = 0, index;
    while (level + 1 < texture->header.level_count &&
           NC_MAX(texture->levels[level].width, texture->levels[level].height) > MOST_TEXTURE_SIDE)
        level++;
    uint32_t width = texture->levels[level].width, height = texture->levels[level].height;
    uint8_t *rgba = nc_alloc((size_t)width * height, 4);
    nc_texture_decode(texture, level, 0, rgba);
    NcBuffer png = {0};
    nc_png_write(&png, rgba, width, height, 4);
    free(rgba);
    NcJsonWriter *json = nc_glb_begin(assets->glb, NC_GLB_IMAGES, &index);
    nc_json_write_str(json, "name", nc_path_name(name));
    nc_json_write_text(json, "mimeType", "image/png");
    nc_json_write_int(json, "bufferView", nc_glb_add_view(assets->glb, nc_buffer_bytes(&png), 0));
    nc_json_end_object(json);
    nc_buffer_free(&png);
    return index;
}

static uint32_t image_of(NcExportAssets *assets, NcStr name) {
    size_t index = nc_map_get(&assets->images, name);
    if (index == NC_NOT_FOUND) {
        NcStoreView view = {0};
        NcBytes blob;
        NcTextureView texture;
        bool ok = load(assets, (NcAssetName){name, NC_ASSET_TEXTURE}, &view, &blob) &&
                  nc_texture_open(&texture, blob, name, assets->diag);
        index = ok ? add_image(assets, name, &texture) : NC_GLB_NONE;
        nc_map_put(&assets->images, nc_str_copy(&assets->arena, name), index);
        nc_store_close_view(&view);
    }
    return (uint32_t)index;
}

static uint32_t sampler_of(NcExportAssets *assets, NcSampler sampler) {
    static const int wraps[] = {[NC_WRAP_REPEAT] = 10497, [NC_WRAP_CLAMP] = 33071, [NC_WRAP_MIRROR] = 33648};
    /* By the filter between levels, and then that within one. */
    static const int filters[][2] = {
        [NC_FILTER_LINEAR] = {9987, 9986}, [NC_FILTER_NEAREST] = {9985, 9984}, [NC_FILTER_NONE] = {9729, 9728}};
    uint32_t index = assets->glb->arrays[NC_GLB_SAMPLERS].count;
    size_t known = recall(assets, &assets->samplers, BYTES_OF(sampler), NULL, 0, index);
    if (known != NC_NOT_FOUND)
        return (uint32_t)known;
    NcJsonWriter *json = nc_glb_begin(assets->glb, NC_GLB_SAMPLERS, &index);
    nc_json_write_int(json, "magFilter", filters[NC_FILTER_NONE][sampler.mag_filter == NC_FILTER_NEAREST]);
    nc_json_write_int(json, "minFilter", filters[sampler.mip_filter][sampler.min_filter == NC_FILTER_NEAREST]);
    nc_json_write_int(json, "wrapS", wraps[sampler.wrap_u]);
    nc_json_write_int(json, "wrapT", wraps[sampler.wrap_v]);
    nc_json_end_object(json);
    return index;
}

static uint32_t texture_of(NcExportAssets *assets, uint32_t image, NcSampler sampler) {
    const uint32_t parts[] = {image, sampler_of(assets, sampler)};
    uint32_t index = assets->glb->arrays[NC_GLB_TEXTURES].count;
    size_t known = recall(assets, &assets->textures, BYTES_OF(parts), NULL, 0, index);
    if (known != NC_NOT_FOUND)
        return (uint32_t)known;
    NcJsonWriter *json = nc_glb_begin(assets->glb, NC_GLB_TEXTURES, &index);
    nc_json_write_int(json, "source", parts[0]);
    nc_json_write_int(json, "sampler", parts[1]);
    nc_json_end_object(json);
    return index;
}

/* ---- Materials ---- */

static float unit(float value) {
    return NC_CLAMP(value, 0.0f, 1.0f);
}

static void put_texture(NcExportAssets *assets, NcJsonWriter *json, const NcMaterial *material, NcTextureSlot slot) {
    static const char *const keys[NC_SLOT_COUNT] = {"baseColorTexture", "metallicRoughnessTexture", "normalTexture",
                                                    "occlusionTexture", "emissiveTexture"};
    const NcMaterialTexture *texture = &material->record.textures[slot];
    uint32_t image = material->textures[slot].size ? image_of(assets, material->textures[slot]) : NC_GLB_NONE;
    if (image == NC_GLB_NONE)
        return;
    nc_json_begin_object(json, keys[slot]);
    nc_json_write_int(json, "index", texture_of(assets, image, texture->sampler));
    nc_json_write_int(json, "texCoord", texture->uv_set);
    if (slot == NC_SLOT_NORMAL)
        nc_json_write_number(json, "scale", material->record.normal_scale);
    if (slot == NC_SLOT_OCCLUSION)
        nc_json_write_number(json, "strength", unit(material->record.occlusion_strength));
    const float *t = texture->transform;
    if (t[0] != 1 || t[1] != 0 || t[2] != 0 || t[3] != 0 || t[4] != 1 || t[5] != 0) {
        float angle = atan2f(-t[3], t[0]);
        nc_json_begin_object(json, "extensions");
        nc_glb_begin_extension(assets->glb, json, "KHR_texture_transform");
        nc_json_write_floats(json, "offset", (float[]){t[2], t[5]}, 2);
        nc_json_write_number(json, "rotation", angle);
        nc_json_write_floats(json, "scale", (float[]){hypotf(t[0], t[3]), t[1] * sinf(angle) + t[4] * cosf(angle)}, 2);
        nc_json_end_object(json);
        nc_json_end_object(json);
    }
    nc_json_end_object(json);
}

static void put_material(NcExportAssets *assets, NcJsonWriter *json, const NcMaterial *material) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    const NcMaterialRecord *record = &material->record;
    nc_json_begin_object(json, "pbrMetallicRoughness");
    nc_glb_put_vector(json, "baseColorFactor", &record->color, 4);
    nc_json_write_number(json, "metallicFactor", unit(record->metallic));
    nc_json_write_number(json, "roughnessFactor", unit(record->roughness));
    for (NcTextureSlot slot = 0; slot < NC_SLOT_COUNT; slot++) {
        if (slot == NC_SLOT_NORMAL)
            nc_json_end_object(json);
        put_texture(assets, json, material, slot);
    }
    NcVec3 glow = record->emissive;
    float strength = fmaxf(fmaxf(glow.x, glow.y), fmaxf(glow.z, 1));
    nc_json_write_floats(json, "emissiveFactor",
                         (float[]){unit(glow.x / strength), unit(glow.y / strength), unit(glow.z / strength)}, 3);
    nc_json_write_text(json, "alphaMode", modes[record->alpha_mode]);
    if (record->alpha_mode == NC_ALPHA_MASK)
        nc_json_write_number(json, "alphaCutoff", fmaxf(record->alpha_cutoff, 0));
    nc_json_write_bool(json, "doubleSided", record->flags & NC_MATERIAL_DOUBLE_SIDED);
    bool is_unlit = record->flags & NC_MATERIAL_UNLIT;
    if (!is_unlit && strength == 1)
        return;
    nc_json_begin_object(json, "extensions");
    nc_glb_begin_extension(assets->glb, json, is_unlit ? "KHR_materials_unlit" : "KHR_materials_emissive_strength");
    if (!is_unlit)
        nc_json_write_number(json, "emissiveStrength", strength);
    nc_json_end_object(json);
    nc_json_end_object(json);
}

/* The model's material as the entity shows it. `file` may be NULL. */
static NcMaterial shown_material(const NcModelView *model, uint32_t index, const NcMaterialView *file, NcColor tint) {
    NcMaterial material = nc_material_load(&model->materials[index], model->names);
    if (file)
        nc_material_overlay(&material, file);
    NcColor own = material.record.color;
    material.record.color =
        (NcColor){unit(own.r * tint.r), unit(own.g * tint.g), unit(own.b * tint.b), unit(own.a * tint.a)};
    return material;
}

static uint32_t material_of(NcExportAssets *assets, const NcMaterial *material, NcStr name) {
    uint32_t index = assets->glb->arrays[NC_GLB_MATERIALS].count;
    size_t known =
        recall(assets, &assets->materials, BYTES_OF(material->record), material->textures, NC_SLOT_COUNT, index);
    if (known != NC_NOT_FOUND)
        return (uint32_t)known;
    NcJsonWriter *json = nc_glb_begin(assets->glb, NC_GLB_MATERIALS, &index);
    nc_json_write_str(json, "name", name);
    put_material(assets, json, material);
    nc_json_end_object(json);
    return index;
}

/* ---- Shapes ---- */

/* A material file may give any mesh a texture, so there are always UVs. */
static uint32_t attribute_mask(const NcModelView *model, const NcModelMesh *mesh, uint32_t material) {
    uint32_t mask = 1u << NC_VERTEX_UV0;
    for (size_t i = 0; i < NC_VERTEX_ATTRIBUTE_COUNT; i++)
        mask |= (uint32_t)(mesh->streams[i].format != NC_FORMAT_NONE) << i;
    for (size_t slot = 0; slot < NC_SLOT_COUNT; slot++)
        mask |= 1u << (NC_VERTEX_UV0 + model->materials[material].textures[slot].uv_set);
    return mask & 1u << NC_VERTEX_NORMAL ? mask : mask & ~(1u << NC_VERTEX_TANGENT);
}

static void add_vertex(Primitive *primitive, NcModelVertex vertex, const NcMat4 *world, bool mirrors) {
    NcVec3 position = nc_mat4_point(world, vertex.position), up = {0, 1, 0};
    NcVec3 normal = nc_vec3_normalize(nc_transform_normal(world, vertex.normal), up);
    NcVec3 along =
        nc_vec3_normalize(nc_mat4_direction(world, (NcVec3){vertex.tangent.x, vertex.tangent.y, vertex.tangent.z}), up);
    NcVec4 tangent = {along.x, along.y, along.z, (vertex.tangent.w < 0) != mirrors ? -1.0f : 1.0f};
    const void *values[NC_VERTEX_ATTRIBUTE_COUNT] = {&position,     &normal,       &tangent,
                                                     &vertex.uv[0], &vertex.uv[1], &vertex.color};
    for (size_t i = 0; i < NC_VERTEX_ATTRIBUTE_COUNT; i++)
        if (primitive->mask & 1u << i)
            nc_buffer_append(&primitive->vertices[i], values[i], attributes[i].width * sizeof(float));
    primitive->bounds = nc_bounds_add(primitive->bounds, position);
    primitive->vertex_count++;
}

/* Adds the finest level of a mesh. `index` finds a primitive by its material and mask. */
static void add_mesh(Shape *shape, NcIntMap *index, const NcModelMesh *mesh, const NcMat4 *world) {
    const NcModelView *model = &shape->model->view;
    bool mirrors = nc_mat4_determinant3(world) < 0;
    struct {
        uint32_t part, place; /* the part that last used the vertex, from 1; and where that put it */
    } *seen = nc_alloc_zero(mesh->vertex_count, sizeof *seen);
    for (uint32_t p = 0; p < mesh->part_count; p++) {
        const NcModelPart *part = &nc_model_level(model, mesh, 0)[p];
        if (part->index_count == 0)
            continue;
        uint32_t mask = attribute_mask(model, mesh, part->material);
        uint64_t key = (uint64_t)part->material << 32 | mask;
        if (nc_int_map_get(index, key) == NC_NOT_FOUND) {
            nc_int_map_put(index, key, shape->primitives.count);
            NC_ARRAY_PUSH(&shape->primitives, (Primitive){part->material, mask, .bounds = NC_BOUNDS_EMPTY});
        }
        Primitive *primitive = &shape->primitives.items[nc_int_map_get(index, key)];
        for (uint32_t i = 0; i < part->index_count; i++) {
            uint32_t corner = mirrors ? i + 2 - 2 * (i % 3) : i;
            uint32_t vertex = nc_model_index(model, mesh, part->first_index + corner);
            if (seen[vertex].part != p + 1) {
                seen[vertex].part = p + 1;
                seen[vertex].place = primitive->vertex_count;
                add_vertex(primitive, nc_model_vertex(model, mesh, vertex), world, mirrors);
            }
            nc_wire_put_u32(&primitive->indices, seen[vertex].place);
        }
    }
    free(seen);
}

/* Frees `data`. `bounds` may be NULL. */
static uint32_t add_accessor(NcGlb *glb, NcBuffer *data, const char *type, size_t width, const NcBounds *bounds) {
    uint32_t index;
    NcJsonWriter *json = nc_glb_begin(glb, NC_GLB_ACCESSORS, &index);
    nc_json_write_int(json, "bufferView",
                      nc_glb_add_view(glb, nc_buffer_bytes(data), width > 1 ? GL_VERTICES : GL_INDICES));
    nc_json_write_int(json, "componentType", width > 1 ? GL_FLOAT : GL_UINT);
    nc_json_write_int(json, "count", (int64_t)(data->size / (width * sizeof(float))));
    nc_json_write_text(json, "type", type);
    if (bounds) {
        nc_glb_put_vector(json, "min", &bounds->min, 3);
        nc_glb_put_vector(json, "max", &bounds->max, 3);
    }
    nc_json_end_object(json);
    nc_buffer_free(data);
    return index;
}

static const Shape *shape_of(NcExportAssets *assets, NcStr reference) {
    size_t known = nc_map_add(&assets->shape_index, reference, assets->shapes.count);
    if (known < assets->shapes.count)
        return &assets->shapes.items[known];
    NcStr id;
    Shape shape = {model_of(assets, nc_asset_name_split(reference, &id)), .bounds = NC_BOUNDS_EMPTY};
    const NcModelView *model = &shape.model->view;
    NcIntMap index = {0};
    size_t node = nc_map_get(&shape.model->nodes, id);
    if (node < model->node_count && model->nodes[node].mesh != NC_MODEL_NONE)
        add_mesh(&shape, &index, &model->meshes[model->nodes[node].mesh], &NC_MAT4_IDENTITY);
    for (uint32_t i = 0; id.size == 0 && i < model->node_count; i++)
        if (nc_model_node_is_drawn(model, i))
            add_mesh(&shape, &index, &model->meshes[model->nodes[i].mesh], &model->nodes[i].world);
    nc_int_map_free(&index);
    for (size_t p = 0; p < shape.primitives.count; p++) {
        Primitive *primitive = &shape.primitives.items[p];
        shape.bounds = nc_bounds_union(shape.bounds, primitive->bounds);
        primitive->index_accessor = add_accessor(assets->glb, &primitive->indices, "SCALAR", 1, NULL);
        for (size_t i = 0; i < NC_VERTEX_ATTRIBUTE_COUNT; i++)
            if (primitive->mask & 1u << i)
                primitive->accessors[i] =
                    add_accessor(assets->glb, &primitive->vertices[i], attributes[i].type, attributes[i].width,
                                 i == NC_VERTEX_POSITION ? &primitive->bounds : NULL);
    }
    NC_ARRAY_PUSH(&assets->shapes, shape);
    return &NC_ARRAY_LAST(&assets->shapes);
}

/* ---- Meshes ---- */

static NcExportedMesh add_shown(NcExportAssets *assets, const Shape *shape, NcShown shown, const NcMaterialView *file) {
    NcExportedMesh mesh = {.size = nc_mark_bounds(shape->bounds)};
    NcJsonWriter *json = nc_glb_begin(assets->glb, NC_GLB_MESHES, &mesh.index);
    nc_json_write_str(json, "name", nc_path_name(shown.mesh));
    nc_json_begin_array(json, "primitives");
    for (size_t p = 0; p < shape->primitives.count; p++) {
        const Primitive *primitive = &shape->primitives.items[p];
        NcMaterial material = shown_material(&shape->model->view, primitive->material, file, shown.tint);
        NcColor color = material.record.color;
        mesh.brightest = fmaxf(mesh.brightest, nc_mark_color((float[]){color.r, color.g, color.b}));
        nc_json_begin_object(json, NULL);
        nc_json_begin_object(json, "attributes");
        for (size_t i = 0; i < NC_VERTEX_ATTRIBUTE_COUNT; i++)
            if (primitive->mask & 1u << i)
                nc_json_write_int(json, attributes[i].name, primitive->accessors[i]);
        nc_json_end_object(json);
        nc_json_write_int(json, "indices", primitive->index_accessor);
        nc_json_write_int(json, "material",
                          material_of(assets, &material, nc_path_name(file ? shown.material : shown.mesh)));
        nc_json_end_object(json);
    }
    nc_json_end_array(json);
    nc_json_end_object(json);
    return mesh;
}

NcExportedMesh nc_export_assets_mesh(NcExportAssets *assets, NcShown shown) {
    if (!assets->has_cooked)
        cook(assets);
    size_t known = recall(assets, &assets->mesh_index, BYTES_OF(shown.tint), (NcStr[]){shown.mesh, shown.material}, 2,
                          assets->meshes.count);
    if (known != NC_NOT_FOUND)
        return assets->meshes.items[known];
    NcStoreView view = {0};
    NcBytes blob;
    NcMaterialView file;
    bool has_file = shown.material.size &&
                    load(assets, (NcAssetName){shown.material, NC_ASSET_MATERIAL}, &view, &blob) &&
                    nc_material_open(&file, blob, shown.material, assets->diag);
    const Shape *shape = shape_of(assets, shown.mesh);
    NcExportedMesh mesh = shape->primitives.count ? add_shown(assets, shape, shown, has_file ? &file : NULL)
                                                  : (NcExportedMesh){NC_GLB_NONE, NC_LOOK_ABSENT, NC_LOOK_ABSENT};
    NC_ARRAY_PUSH(&assets->meshes, mesh);
    nc_store_close_view(&view);
    return mesh;
}

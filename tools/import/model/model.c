/* The model cooker. A source passes through four stages, each in its folder: read/ parses it into a raw model of
   floats (raw.h), mend/ gives that triangles, normals and one space, levels/ simplifies its meshes, and pack/ quantises
   and orders them for the blob. load.c runs the first two, which the collider cookers share, and roles/, which decides
   what each node means to a level. clips/ gathers and compresses its animation. */
#include "import/import.h"
#include "pack/model_names.h"

#include "import/model/clips/compress.h"
#include "import/model/export.h"
#include "import/model/mend/tree.h"
#include "import/model/pack/bending.h"
#include "import/model/pack/materials.h"
#include "import/model/pack/meshes.h"
#include "import/model/roles/roles.h"

#include <float.h>

static NcBounds world_bounds(const NcRawMesh *mesh, NcBounds own, const NcMat4 *world) {
    float unit;
    NcMat4 linear = *world, axes;
    linear.m[12] = linear.m[13] = linear.m[14] = 0;
    if (nc_tree_split_space(&linear, &unit, &axes))
        return nc_bounds_transform(own, world);

    NcBounds bounds = NC_BOUNDS_EMPTY;
    for (const NcRawPart *part = mesh->parts; part < mesh->parts + mesh->part_count; part++)
        for (size_t i = 0; i < part->vertex_count; i++)
            bounds = nc_bounds_add(bounds, nc_mat4_point(world, nc_raw_vec3(part->attributes[NC_VERTEX_POSITION], i)));
    return bounds;
}

/* Exporters leave noise such as 1e-36 in rotations. Its products are subnormal, and each takes a hundred cycles. */
static NcQuat without_noise(NcQuat rotation) {
    NcLanes parts = nc_lanes_load(&rotation);
    for (size_t k = 0; k < 4; k++)
        parts[k] *= fabsf(parts[k]) < 1e-9f ? 0.0f : 1.0f;
    return (NcQuat){parts[0], parts[1], parts[2], parts[3]};
}

static void add_nodes(const NcRawModel *model, NcModelView *view, NcBuffer *names) {
    NcModelNode *nodes = NC_NEW_ARRAY(&model->import->arena, NcModelNode, model->nodes.count);
    view->nodes = nodes;
    view->node_count = (uint32_t)model->nodes.count;
    view->bounds = NC_BOUNDS_EMPTY;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const NcRawNode *raw = &model->nodes.items[i];
        nodes[i] = (NcModelNode){
            .id_offset = (uint32_t)names->size,
            .id_size = (uint32_t)raw->name.size,
            .parent = raw->parent,
            .mesh = raw->mesh,
            .position = raw->position,
            .rotation = without_noise(raw->rotation),
            .scale = raw->scale,
            .world = raw->world,
        };
        nc_buffer_put_str(names, raw->name);
        if (!nc_model_node_is_drawn(view, (uint32_t)i))
            continue;
        const NcModelMesh *mesh = &view->meshes[raw->mesh];
        NcBounds bounds = world_bounds(&model->meshes.items[raw->mesh], mesh->bounds, &raw->world);
        view->bounds = nc_bounds_add(nc_bounds_add(view->bounds, bounds.min), bounds.max);
        view->triangle_count += mesh->triangle_count;
    }
    if (view->triangle_count == 0)
        view->bounds = (NcBounds){0};
}

static bool cook(NcImport *import) {
    NcRawModel model;
    NcModelView view = {0};
    NcBuffer names = {0};
    bool ok = nc_raw_load(&model, import);
    if (ok) {
        nc_materials_cook(&model, &view, &names);
        ok = import->request.uses_only || nc_meshes_cook(&model, &view);
    }
    if (ok && !import->request.uses_only) {
        nc_roles_describe(&model, &view);
        add_nodes(&model, &view, &names);
        nc_deformers_cook(&model, &view, &names);
        ok = nc_clips_cook(&model, &view, &names);
        view.names = nc_buffer_str(&names);
        bool is_release = import->request.profile == NC_PROFILE_RELEASE;
        nc_model_write(&import->blob, &view, is_release ? NC_MODEL_MESHOPT : NC_MODEL_PLAIN);
    }
    nc_buffer_free(&names);
    nc_raw_free(&model);
    return ok;
}

static bool verify(const NcCooked *cooked) {
    NcModelView model;
    return nc_model_open(&model, cooked->blob, cooked->scratch, cooked->name, cooked->diag);
}

static void describe_levels(NcJsonWriter *json, const NcModelView *model) {
    uint32_t level_count = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        level_count = NC_MAX(level_count, model->meshes[i].level_count);
    nc_json_begin_array(json, "levels");
    for (uint32_t level = 0; level < level_count; level++) {
        int64_t index_count = 0;
        float error = 0;
        for (const NcModelMesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
            uint32_t nearest = NC_MIN(level, mesh->level_count - 1);
            for (uint32_t i = 0; i < mesh->part_count; i++)
                index_count += nc_model_level(model, mesh, nearest)[i].index_count;
            error = fmaxf(error, mesh->level_errors[nearest]);
        }
        nc_json_begin_object(json, NULL);
        nc_json_write_int(json, "triangles", index_count / 3);
        nc_json_write_number(json, "error", error);
        nc_json_end_object(json);
    }
    nc_json_end_array(json);
}

/* How far quantising moved any vertex, in the model's space. Older blobs do not say. */
static void describe_error(NcJsonWriter *json, const NcModelView *model) {
    if (!model->mesh_error_count)
        return;
    double worst = 0;
    for (const NcModelNode *node = model->nodes; node < model->nodes + model->node_count; node++)
        for (size_t axis = 0; axis < 3 && node->mesh != NC_MODEL_NONE; axis++)
            worst = fmax(worst,
                         (double)model->mesh_errors[node->mesh] * nc_vec3_length(nc_mat4_column(&node->world, axis)));
    nc_json_write_number(json, "error", fmin(worst, FLT_MAX));
}

static void describe_clips(NcJsonWriter *json, const NcModelView *model) {
    nc_json_begin_array(json, "clips");
    for (uint32_t i = 0; i < model->clip_count; i++) {
        nc_json_begin_object(json, NULL);
        nc_json_write_str(json, "name", nc_model_clip_name(model, i));
        nc_json_write_number(json, "duration", model->clips[i].duration);
        nc_json_write_int(json, "size", (int64_t)sizeof(NcModelClip) + model->clips[i].key_size);
        nc_json_end_object(json);
    }
    nc_json_end_array(json);
}

static bool describe(const NcCooked *cooked, NcJsonWriter *json) {
    NcModelView model;
    if (!nc_model_open_outline(&model, cooked->blob, cooked->name, cooked->diag))
        return false;
    int64_t vertex_count = 0;
    for (uint32_t i = 0; i < model.mesh_count; i++)
        vertex_count += model.meshes[i].vertex_count;
    nc_export_summary(json, model.triangle_count, model.bounds);
    nc_json_write_int(json, "vertices", vertex_count);
    nc_json_write_int(json, "nodes", model.node_count);
    nc_json_write_int(json, "meshes", model.mesh_count);
    nc_json_write_int(json, "materials", model.material_count);
    describe_error(json, &model);
    describe_levels(json, &model);
    describe_clips(json, &model);
    return true;
}

static bool extract(const NcCooked *cooked, NcStr extension, NcBuffer *out) {
    (void)extension;
    NcModelView model;
    if (!nc_model_open(&model, cooked->blob, cooked->scratch, cooked->name, cooked->diag))
        return false;
    nc_export_model(out, &model, NULL);
    return true;
}

static bool extract_pose(const NcCooked *cooked, NcStr name, float time, NcBuffer *out) {
    NcModelView model;
    if (!nc_model_open(&model, cooked->blob, cooked->scratch, cooked->name, cooked->diag))
        return false;
    uint32_t clip = nc_model_find_clip(&model, name);
    if (clip == NC_MODEL_NONE) {
        nc_diag_error(cooked->diag, NC_CODE_UNKNOWN_NAME, nc_location_file(cooked->name),
                      "the model has no clip '%.*s'", NC_STR_ARG(name));
        nc_model_hint_names(cooked->diag, &model, nc_model_clip_names(&model), name);
        return false;
    }
    NcPose pose = {NC_NEW_ARRAY(cooked->scratch, NcPoseNode, model.node_count),
                   NC_NEW_ARRAY(cooked->scratch, float, model.target_count)};
    nc_pose_reset(pose, &model);
    nc_pose_sample(pose, &model, clip, time);
    nc_export_model(out, &model, &pose);
    return true;
}

const NcImporter nc_model_importer = NC_IMPORTER(11, .zstd_level = 3, .headline = "triangles", .extract = extract,
                                                 .extract_pose = extract_pose, .extract_extensions = ".obj");

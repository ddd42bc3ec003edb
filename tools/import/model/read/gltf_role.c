/* What a glTF node means to a level: KHR_lights_punctual, cameras, KHR_node_visibility and extras. */
#include "import/model/read/gltf.h"

#include "base/number.h"

/* Lumens to the watt at the eye's best wavelength: Blender multiplies by this to give glTF its photometric units. */
#define BLENDER_EFFICACY 683.0

static float degrees(float radians) {
    /* To a ten-thousandth, so that the 45 degrees of a dialog do not come back as 45.000004. */
    return (float)(round(radians * (180 / NC_PI) * 1e4) / 1e4);
}

/* Before version 3.4, Blender's exporter wrote watts as they are. */
static float auto_scale(const NcGltf *gltf, NcRawLightType type) {
    const NcStr blender = NC_STR("Blender I/O v");
    NcStr generator = nc_json_string(nc_json_get(nc_json_get(gltf->root, "asset"), "generator"));
    size_t at = nc_str_find(generator, blender);
    double version = INFINITY;
    if (at != NC_NOT_FOUND)
        nc_number_scan(nc_str_from(generator, at + blender.size), &version);
    if (version < 3.4)
        return type == NC_RAW_LIGHT_DIRECTIONAL ? 1 : (float)(1 / (4 * NC_PI));
    return nc_str_find(generator, NC_STR("Blender")) == NC_NOT_FOUND ? 1 : (float)(1 / BLENDER_EFFICACY);
}

static const NcRawLight *read_light(NcGltf *gltf, const NcJson *json, bool casts_no_shadows) {
    NcRawLight *light = NC_NEW(gltf->arena, NcRawLight);
    NcStr type = nc_json_string(nc_json_get(json, "type"));
    if (nc_str_is(type, "directional"))
        light->type = NC_RAW_LIGHT_DIRECTIONAL;
    else if (nc_str_is(type, "spot"))
        light->type = NC_RAW_LIGHT_SPOT;
    else if (!nc_str_is(type, "point"))
        nc_gltf_fail(gltf, json, "a light's 'type' must be point, directional or spot");
    float color[3] = {1, 1, 1};
    nc_gltf_numbers(gltf, json, "color", color, 3);
    light->color = nc_raw_vec3(color, 0);
    light->intensity = nc_gltf_number(gltf, json, "intensity", 1);
    light->auto_scale = auto_scale(gltf, light->type);
    light->casts_no_shadows = casts_no_shadows;
    light->range = nc_gltf_number(gltf, json, "range", 0);
    light->inner_angle = degrees(nc_gltf_number(gltf, nc_json_get(json, "spot"), "innerConeAngle", 0));
    light->outer_angle = degrees(nc_gltf_number(gltf, nc_json_get(json, "spot"), "outerConeAngle", (float)(NC_PI / 4)));
    return light;
}

static const NcRawCamera *read_camera(NcGltf *gltf, const NcJson *json) {
    NcRawCamera *camera = NC_NEW(gltf->arena, NcRawCamera);
    camera->is_orthographic = nc_str_is(nc_json_string(nc_json_get(json, "type")), "orthographic");
    const NcJson *lens = nc_json_get(json, camera->is_orthographic ? "orthographic" : "perspective");
    camera->fov = degrees(nc_gltf_number(gltf, lens, "yfov", 0));
    camera->size = 2 * fabsf(nc_gltf_number(gltf, lens, "ymag", 0));
    camera->near = nc_gltf_number(gltf, lens, "znear", 0);
    camera->far = nc_gltf_number(gltf, lens, "zfar", 0);
    return camera;
}

static void find_data_property(NcGltf *gltf, const NcJson *data, NcRawRole *role) {
    const NcJson *extras = nc_json_get(data, "extras");
    const NcJson *member = nc_json_type(extras) == NC_JSON_OBJECT ? nc_json_first(extras) : NULL;
    if (member && nc_str_is(nc_json_key(member), "targetNames"))
        member = member->next;
    if (member)
        role->data_property = nc_str_copy(gltf->arena, nc_json_key(member));
}

/* How blender_export.py adds to an extension what glTF cannot say. */
static bool is_marked(const NcJson *extension, const char *mark) {
    return nc_json_bool(nc_json_get(nc_json_get(extension, "extras"), mark));
}

void nc_gltf_read_role(NcGltf *gltf, const NcJson *json, NcRawNode *node) {
    const NcImportSettings *settings = &gltf->model->import->request.settings;
    NcRawRole *role = &node->role;
    const NcJson *visibility = nc_gltf_extension(json, "KHR_node_visibility"),
                 *visible = nc_json_get(visibility, "visible");
    bool inherits = node->parent != NC_MODEL_NONE && gltf->model->nodes.items[node->parent].role.hides_children;
    role->is_hidden = inherits || (nc_json_type(visible) == NC_JSON_BOOL && !nc_json_bool(visible));
    role->hides_children = inherits || (role->is_hidden && !is_marked(visibility, "nc_alone"));

    const NcJson *extras = nc_json_get(json, "extras");
    if (nc_json_type(extras) == NC_JSON_OBJECT && nc_json_first(extras))
        role->properties = nc_str_copy(gltf->arena, nc_json_source(extras));

    /* A mistake in a light or a camera must not fail a model that has no use for them. */
    const NcJson *lamp = nc_gltf_extension(json, "KHR_lights_punctual");
    const NcJson *light = settings->lights ? nc_gltf_follow(gltf, lamp, "light", &gltf->lights) : NULL;
    const NcJson *camera = settings->cameras ? nc_gltf_follow(gltf, json, "camera", &gltf->cameras) : NULL;
    find_data_property(gltf, nc_gltf_follow(gltf, json, "mesh", &gltf->meshes), role);
    find_data_property(gltf, light, role);
    find_data_property(gltf, camera, role);
    role->light = light ? read_light(gltf, light, is_marked(lamp, "nc_no_shadows")) : NULL;
    role->camera = camera ? read_camera(gltf, camera) : NULL;
    if (light || camera) {
        role->forward = (NcVec3){0, 0, -1};
        role->up = (NcVec3){0, 1, 0};
    }
}

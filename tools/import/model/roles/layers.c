/* Writes what each node means as the layers of its entity, in the form that docs/formats/model.md gives. */
#include "import/model/roles/steps.h"

#include "base/escape.h"
#include "base/number.h"

/* As thin as a fitted shape gets, in metres, like a hull. */
#define MIN_THICKNESS 0.01f

typedef struct {
    const NcRawModel *model;
    const NcModelView *view;
    const NcImportSettings *settings;
    NcNodeRules rules;
    uint32_t *hiding_rules; /* by node: the rule that hides it and all below it, or NC_MODEL_NONE */
    NcIntMap first_users;   /* by mesh and kind of collider: the node after which that collider is named */
    NcBuffer text;
    NcArena scratch;

    /* Of the node being written. */
    uint32_t index;
    const NcRawNode *node;
    size_t start; /* of its layers in `text` */
    NcNodeCollider collider;
    bool is_visible;
} Writer;

/* Starts a layer, whose value follows. `source` is its JSON, or NULL for a rule. */
static void begin_layer(Writer *writer, const char *source, size_t rule) {
    if (writer->text.size > writer->start)
        nc_buffer_put(&writer->text, ',');
    if (source)
        nc_buffer_put_text(&writer->text, source);
    else
        nc_number_put_int(&writer->text, (int64_t)rule);
    nc_buffer_put(&writer->text, ',');
}

#define FROM_FILE "\"file\""
#define FROM_CONVENTIONS "\"conventions\""
#define FROM_EXTRAS "\"extras\""

/* These two append a member to an object that has one already. What is not finite is left at its default. */
static void put_float(NcBuffer *out, const char *key, float value) {
    if (!isfinite(value))
        return;
    nc_buffer_format(out, ",\"%s\":", key);
    nc_number_put_float(out, value);
}

static void put_vec3(NcBuffer *out, const char *key, NcVec3 value) {
    if (!nc_vec3_is_finite(value))
        return;
    nc_buffer_format(out, ",\"%s\":", key);
    const float parts[] = {value.x, value.y, value.z};
    for (size_t i = 0; i < 3; i++) {
        nc_buffer_put(out, i ? ',' : '[');
        nc_number_put_float(out, parts[i]);
    }
    nc_buffer_put(out, ']');
}

/* ---- The file's own layer ---- */

static void put_light(Writer *writer, const NcRawLight *light) {
    static const char *const types[] = {"point", "directional", "spot"};
    NcBuffer *out = &writer->text;
    float scale = writer->settings->light_scale;
    begin_layer(writer, FROM_FILE, 0);
    nc_buffer_format(out, "{\"components\":{\"Light\":{\"type\":\"%s\"", types[light->type]);
    put_vec3(out, "color", light->color);
    put_float(out, "intensity",
              fmaxf(light->intensity * (scale == NC_LIGHT_SCALE_AUTO ? light->auto_scale : scale), 0));
    if (light->type != NC_RAW_LIGHT_DIRECTIONAL)
        put_float(out, "range", fmaxf(light->range * writer->settings->scale, 0));
    if (light->type == NC_RAW_LIGHT_SPOT) {
        float outer = NC_CLAMP(light->outer_angle, 0, 90);
        put_float(out, "inner_angle", NC_CLAMP(light->inner_angle, 0, outer));
        put_float(out, "outer_angle", outer);
    }
    nc_buffer_put_text(out, light->casts_no_shadows ? ",\"shadows\":false}}}" : "}}}");
}

static void put_camera(Writer *writer, const NcRawCamera *camera) {
    NcBuffer *out = &writer->text;
    float scale = writer->settings->scale;
    begin_layer(writer, FROM_FILE, 0);
    nc_buffer_put_text(out, "{\"components\":{\"Camera\":{\"priority\":-1");
    if (camera->is_orthographic)
        nc_buffer_put_text(out, ",\"projection\":\"orthographic\"");
    if (camera->is_orthographic ? camera->size > 0 : camera->fov > 0)
        put_float(out, camera->is_orthographic ? "size" : "fov",
                  camera->is_orthographic ? camera->size * scale : fminf(camera->fov, 179));
    float near = camera->near * scale > 0 ? camera->near * scale : 0.1f, far = camera->far * scale;
    put_float(out, "near", near);
    put_float(out, "far", far > near && isfinite(far) ? far : fmaxf(1000, near * 1000)); /* glTF's may have no end */
    nc_buffer_put_text(out, "}}}");
}

/* ---- Conventions and rules ---- */

static void put_visibility(Writer *writer, const char *source, size_t rule, bool is_visible) {
    writer->is_visible = is_visible;
    if (writer->node->mesh == NC_MODEL_NONE)
        return;
    begin_layer(writer, source, rule);
    nc_buffer_put_text(&writer->text, is_visible ? "true" : "false");
}

/* Nodes that share a mesh share its collider too, which is then cooked and stored once. */
static void put_collider_asset(Writer *writer, const char *field) {
    uint64_t key = (uint64_t)writer->node->mesh << 8 | writer->collider;
    if (nc_int_map_get(&writer->first_users, key) == NC_NOT_FOUND)
        nc_int_map_put(&writer->first_users, key, writer->index);
    NcStr id = writer->model->nodes.items[nc_int_map_get(&writer->first_users, key)].name;
    nc_buffer_format(&writer->text, "\"%s\":", field);
    nc_escape_json(&writer->text, nc_str_format(&writer->scratch, "%.*s#%.*s",
                                                NC_STR_ARG(writer->model->import->request.name), NC_STR_ARG(id)));
}

static void put_shape(Writer *writer) {
    static const char *const shapes[] = {[NC_NODE_COLLIDER_BOX] = "box",
                                         [NC_NODE_COLLIDER_HULL] = "hull",
                                         [NC_NODE_COLLIDER_COMPOUND] = "compound",
                                         [NC_NODE_COLLIDER_SPHERE] = "sphere",
                                         [NC_NODE_COLLIDER_CAPSULE] = "capsule"};
    NcBuffer *out = &writer->text;
    NcNodeCollider kind = writer->collider;
    nc_buffer_format(out, "\"shape\":\"%s\"", shapes[kind]);
    if (kind == NC_NODE_COLLIDER_HULL || kind == NC_NODE_COLLIDER_COMPOUND) {
        nc_buffer_put(out, ',');
        put_collider_asset(writer, shapes[kind]);
        return;
    }
    NcBounds bounds = writer->view->meshes[writer->node->mesh].bounds;
    NcVec3 size =
        nc_vec3_max(nc_vec3_sub(bounds.max, bounds.min), (NcVec3){MIN_THICKNESS, MIN_THICKNESS, MIN_THICKNESS});
    put_vec3(out, "center", nc_vec3_scale(nc_vec3_add(bounds.min, bounds.max), 0.5f));
    if (kind == NC_NODE_COLLIDER_BOX)
        put_vec3(out, "size", size);
    else
        put_float(out, "radius", fmaxf(fmaxf(size.x, size.z), kind == NC_NODE_COLLIDER_SPHERE ? size.y : 0) / 2);
    if (kind == NC_NODE_COLLIDER_CAPSULE)
        put_float(out, "height", size.y);
}

/* A collider takes the place of the one that a lower layer gave. */
static void put_collider(Writer *writer, const char *source, size_t rule, NcNodeCollider kind) {
    NcBuffer *out = &writer->text;
    if (writer->node->mesh == NC_MODEL_NONE || kind == writer->collider)
        return;
    if (writer->collider != NC_NODE_COLLIDER_NONE) {
        begin_layer(writer, source, rule);
        nc_buffer_format(out, "{\"components\":{\"%s\":null}}",
                         writer->collider == NC_NODE_COLLIDER_CONCAVE ? "ConcaveCollider" : "Collider");
    }
    writer->collider = kind;
    if (kind == NC_NODE_COLLIDER_NONE)
        return;
    begin_layer(writer, source, rule);
    if (kind == NC_NODE_COLLIDER_CONCAVE) {
        nc_buffer_put_text(out, "{\"components\":{\"ConcaveCollider\":{");
        put_collider_asset(writer, "mesh");
    } else {
        nc_buffer_put_text(out, "{\"components\":{\"Collider\":{");
        put_shape(writer);
    }
    nc_buffer_put_text(out, "}}}");
}

static void put_conventions(Writer *writer) {
    const NcRawModel *model = writer->model;
    NcConvention convention = nc_convention_of(model, writer->node);
    if (convention.is_hidden)
        put_visibility(writer, FROM_CONVENTIONS, 0, false);
    if (convention.collider)
        put_collider(writer, FROM_CONVENTIONS, 0, convention.collider);

    /* The instances of EXT_mesh_gpu_instancing are children that have their node's name and its mesh. */
    bool has_instances =
        writer->index + 1 < model->nodes.count && nc_str_equal(writer->node[1].role.name, writer->node->role.name);
    if (convention.collider && writer->node->mesh == NC_MODEL_NONE && !has_instances) {
        nc_diag_advise(&model->import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(model->import->request.path),
                       "the name of node '%.*s' asks for a collider, but it has no mesh to make one from",
                       NC_STR_ARG(writer->node->name));
        nc_diag_hint(&model->import->diag, "rename the meshes below it, or give it the custom property Collider");
    }
}

/* Whether a value that is meant for MeshRenderer.visible hides, in any spelling that a custom property may have. */
static void follow_visible_field(Writer *writer, const NcJson *value) {
    NcJsonType type = nc_json_type(value);
    if (type == NC_JSON_BOOL || type == NC_JSON_NUMBER)
        writer->is_visible = nc_json_bool(value) || nc_json_number(value) != 0;
    else if (type == NC_JSON_STRING)
        writer->is_visible =
            !nc_str_equal_folded(nc_json_string(value), NC_STR("false")) && !nc_str_is(nc_json_string(value), "0");
}

static void follow_renderer(Writer *writer, const NcJson *components) {
    const NcJson *renderer = nc_json_get(components, "MeshRenderer");
    writer->is_visible &= nc_json_type(renderer) != NC_JSON_NULL;
    follow_visible_field(writer,
                         nc_json_type(renderer) == NC_JSON_OBJECT ? nc_json_get(renderer, "visible") : renderer);
}

/* The rule that hides the node, as one that hides an ancestor does unless the node's own rules say otherwise. */
static uint32_t find_hiding_rule(const Writer *writer) {
    uint32_t parent = writer->node->parent,
             found = parent == NC_MODEL_NONE ? NC_MODEL_NONE : writer->hiding_rules[parent];
    for (uint32_t i = 0; i < writer->rules.count; i++) {
        const NcNodeRule *rule = &writer->rules.items[i];
        if (rule->visible && nc_roles_rule_matches(rule, writer->node))
            found = nc_json_bool(rule->visible) ? NC_MODEL_NONE : i;
    }
    return found;
}

static void put_rules(Writer *writer) {
    for (size_t i = 0; i < writer->rules.count; i++) {
        const NcNodeRule *rule = &writer->rules.items[i];
        bool matches = nc_roles_rule_matches(rule, writer->node);
        if ((matches && rule->visible) || i == writer->hiding_rules[writer->index])
            put_visibility(writer, NULL, i, nc_json_bool(rule->visible));
        if (matches && rule->collider)
            put_collider(writer, NULL, i, rule->collider);
        if (matches && rule->sets_entity) {
            begin_layer(writer, NULL, i);
            nc_buffer_put_text(&writer->text, "null");
            follow_renderer(writer, nc_json_get(rule->json, "components"));
        }
    }
}

/* ---- Custom properties ---- */

static void put_extras(Writer *writer, NcStr properties) {
    NcImport *import = writer->model->import;
    begin_layer(writer, FROM_EXTRAS, 0);
    nc_buffer_put_str(&writer->text, properties);
    if (writer->collider == NC_NODE_COLLIDER_CONCAVE &&
        nc_str_find(properties, NC_STR("\"Collider.")) != NC_NOT_FOUND) {
        nc_diag_advise(&import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(import->request.path),
                       "the properties of node '%.*s' add a second collider, and leave its concave one as it is",
                       NC_STR_ARG(writer->node->name));
        nc_diag_hint(&import->diag, "for a trigger, use a name that starts with UBX_ or UCX_");
    }
    if (nc_str_find(properties, NC_STR("MeshRenderer")) == NC_NOT_FOUND)
        return;
    const NcJson *json = nc_json_parse_text(properties, &writer->scratch);
    follow_renderer(writer, json);
    follow_visible_field(writer, nc_json_get(json, "MeshRenderer.visible"));
}

/* Blender has a panel of custom properties for an object and another for its data, and they look alike. */
static void note_data_properties(const NcRawModel *model) {
    for (const NcRawNode *node = model->nodes.items; node < NC_ARRAY_END(&model->nodes); node++) {
        if (!node->role.data_property.size)
            continue;
        nc_diag_note(&model->import->diag, NC_CODE_NOT_IMPORTED, nc_location_file(model->import->request.path),
                     "the custom properties of meshes, lights and cameras set nothing, such as '%.*s' on the data of "
                     "node '%.*s'",
                     NC_STR_ARG(node->role.data_property), NC_STR_ARG(node->name));
        nc_diag_hint(&model->import->diag, "put them on the object: in Blender, under Object Properties");
        return;
    }
}

/* ---- All of a node ---- */

/* A hidden light gives no light, but a hidden camera still sees. */
static bool is_lit(const Writer *writer) {
    bool is_shown = !writer->node->role.is_hidden;
    for (const NcNodeRule *rule = writer->rules.items; rule < NC_ARRAY_END(&writer->rules); rule++)
        is_shown |= nc_json_bool(rule->visible) && nc_roles_rule_matches(rule, writer->node);
    return is_shown && writer->hiding_rules[writer->index] == NC_MODEL_NONE;
}

static void put_node(Writer *writer) {
    const NcRawRole *role = &writer->node->role;
    writer->hiding_rules[writer->index] = find_hiding_rule(writer);
    if (role->is_hidden)
        put_visibility(writer, FROM_FILE, 0, false);
    if (role->light && writer->settings->lights && is_lit(writer))
        put_light(writer, role->light);
    if (role->camera && writer->settings->cameras)
        put_camera(writer, role->camera);
    put_conventions(writer);
    put_rules(writer);
    if (role->properties.size && writer->settings->extras)
        put_extras(writer, role->properties);
}

void nc_roles_describe(const NcRawModel *model, NcModelView *view) {
    NcArena *arena = &model->import->arena;
    uint32_t count = (uint32_t)model->nodes.count, *flags = NC_NEW_ARRAY(arena, uint32_t, count);
    Writer writer = {model, view, &model->import->request.settings, nc_roles_rules(model),
                     .hiding_rules = nc_raw_new_indices(arena, count)};
    bool has_flags = false, has_layers = false;
    for (; writer.index < count; writer.index++) {
        nc_buffer_put_text(&writer.text, writer.index ? ",[" : "[[");
        writer.node = &model->nodes.items[writer.index];
        writer.start = writer.text.size;
        writer.collider = NC_NODE_COLLIDER_NONE;
        writer.is_visible = true;
        put_node(&writer);
        has_layers |= writer.text.size > writer.start;
        nc_buffer_put(&writer.text, ']');
        flags[writer.index] = (writer.is_visible ? 0 : NC_MODEL_NODE_HIDDEN) |
                              (writer.node->role.is_ambiguous ? NC_MODEL_NODE_AMBIGUOUS : 0);
        has_flags |= flags[writer.index] != 0;
        nc_arena_reset(&writer.scratch);
    }
    nc_buffer_put(&writer.text, ']');
    if (writer.settings->extras)
        note_data_properties(model);
    view->node_flags = flags;
    view->node_flag_count = has_flags ? count : 0;
    view->roles = has_layers ? nc_str_copy(arena, nc_buffer_str(&writer.text)) : NC_STR("");
    nc_buffer_free(&writer.text);
    nc_int_map_free(&writer.first_users);
    nc_arena_free(&writer.scratch);
}

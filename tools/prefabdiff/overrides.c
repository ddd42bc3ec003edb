/* `prefabdiff overrides`: follows each override down the prefab's value and the instance's, and prints them side by
   side. */
#include "prefabdiff/commands.h"

#include "base/escape.h"
#include "os/process.h"
#include "prefabdiff/resolved_diff.h"
#include "prefabdiff/session.h"

typedef struct {
    NcCli *cli;
    NcSession *session;
    const NcResolved *scene, *prefab;
    NcStr instance, id; /* the latter is resolved */
    NcBuffer path;
    NcJsonWriter json;
    bool as_json, color;
} Lister;

typedef enum { DIFFERENT, EQUAL, ADDED, REMOVED, DANGLING } State;

/* `base` is JSON, or empty where the prefab has nothing there. */
static void put_line(Lister *lister, const NcJson *written, NcStr base, State state) {
    static const char *const names[] = {"different", "equal", "added", "removed", "dangling"};
    static const char *const remarks[] = {"", "equal to the prefab's value", "added", "removed", "its target is gone"};
    NcArena *scratch = &lister->session->scratch;
    NcBuffer value = {0}, *out = &lister->cli->out;
    nc_json_print(&value, written);
    NcStr text = nc_buffer_finish(&value, scratch), path = nc_buffer_str(&lister->path);
    if (lister->as_json) {
        nc_json_begin_object(&lister->json, NULL);
        nc_json_write_str(&lister->json, "entity", lister->id);
        nc_json_write_str(&lister->json, "path", path);
        nc_json_write_raw(&lister->json, "value", text);
        if (base.size)
            nc_json_write_raw(&lister->json, "prefab_value", base);
        nc_json_write_text(&lister->json, "state", names[state]);
        nc_json_write_int(&lister->json, "line", nc_json_locate_key(written).line);
        nc_json_end_object(&lister->json);
        return;
    }
    nc_buffer_put_text(out, "  ");
    nc_escape_terminal(out, nc_str_format(scratch, "%.*s%s%.*s: %.*s", NC_STR_ARG(lister->id), path.size ? " " : "",
                                          NC_STR_ARG(path), NC_STR_ARG(text)));
    NcStr remark = state == DIFFERENT ? nc_str_format(scratch, " (prefab: %.*s)", NC_STR_ARG(base))
                                      : nc_str_format(scratch, " (%s)", remarks[state]);
    nc_text_put(out, remark,
                state == DANGLING ? NC_STYLE_RED
                : state == EQUAL  ? NC_STYLE_YELLOW
                                  : NC_STYLE_DIM,
                lister->color);
    nc_buffer_put(out, '\n');
}

static NcStr to_scene_id(void *context, const NcType *type, NcStr id) {
    (void)type;
    Lister *lister = context;
    return nc_resolved_map_id(&lister->session->scratch, lister->prefab, lister->instance, id);
}

static void list_value(Lister *lister, const NcType *type, const NcValue *base, const NcValue *result,
                       const NcJson *written);

static void list_members(Lister *lister, const NcType *type, const NcValue *base, const NcValue *result,
                         const NcJson *written) {
    NcCursor before = nc_cursor_index_keys(nc_cursor_over(type, base), &lister->session->scratch);
    NcCursor after = nc_cursor_index_keys(nc_cursor_over(type, result), &lister->session->scratch);
    /* The properties of another script are not inherited, whatever they are called. */
    bool inherits = type->kind != NC_TYPE_PROPERTIES || base->properties.type == result->properties.type;
    size_t path_size = lister->path.size;
    for (const NcJson *member = nc_json_first(written); member; member = member->next) {
        NcStr name = nc_json_key(member);
        NcCursor old = nc_cursor_member(NULL, before, name), new = nc_cursor_member(NULL, after, name);
        nc_cursor_put_step(&lister->path, after, name);
        list_value(lister, new.type, inherits && old.in_base ? old.base : NULL, new.in_base ? new.base : NULL, member);
        lister->path.size = path_size;
    }
}

/* `base` is the prefab's value and `result` the instance's; either is NULL where there is none. */
static void list_value(Lister *lister, const NcType *type, const NcValue *base, const NcValue *result,
                       const NcJson *written) {
    if (!type || !base) {
        put_line(lister, written, NC_STR(""), result ? ADDED : DANGLING);
        return;
    }
    if (result && nc_json_type(written) == NC_JSON_OBJECT && nc_json_first(written) &&
        nc_cursor_has_members(nc_cursor_over(type, NULL))) {
        list_members(lister, type, base, result, written);
        return;
    }
    NcArena *scratch = &lister->session->scratch;
    NcValue mapped = nc_value_map_references(scratch, type, *base, NC_KIND_BIT(NC_TYPE_ENTITY), to_scene_id, lister);
    NcBuffer text = {0};
    nc_flat_print_value(&text, type, mapped, NC_PRINT_EDITABLE);
    put_line(lister, written, nc_buffer_finish(&text, scratch),
             !result                                ? REMOVED
             : nc_value_same(type, mapped, *result) ? EQUAL
                                                    : DIFFERENT);
}

static void list_components(Lister *lister, const NcFlatEntity *base, const NcFlatEntity *result,
                            const NcJson *written) {
    for (const NcJson *member = nc_json_first(written); member; member = member->next) {
        NcStr name = nc_json_key(member);
        const NcComponentType *type = nc_schema_find(&lister->session->project.schema, name);
        const NcFlatComponent *old = nc_flat_find_component(base, name), *new = nc_flat_find_component(result, name);
        lister->path.size = 0;
        nc_buffer_put_str(&lister->path, name);
        list_value(lister, type ? type->type : NULL, old ? &(NcValue){.fields = old->fields} : NULL,
                   new ? &(NcValue){.fields = new->fields} : NULL, member);
    }
}

static void list_key(Lister *lister, const NcFlatEntity *base, const NcFlatEntity *result, const NcJson *written) {
    NcFlatEntity mapped = *base;
    mapped.parent = base->parent.size ? to_scene_id(lister, NULL, base->parent) : lister->instance;
    NcEntityKey key = nc_entity_key_parse(nc_json_key(written));
    if (!nc_entity_key_is_own(key) || (key == NC_ENTITY_KEY_PARENT && lister->id.size == lister->instance.size))
        return;
    NcBuffer text = {0};
    nc_flat_print_key(&text, &mapped, key);
    lister->path.size = 0;
    nc_buffer_put_str(&lister->path, nc_json_key(written));
    bool same =
        key == NC_ENTITY_KEY_NAME ? nc_str_equal(base->name, result->name) : nc_entity_key_same(key, &mapped, result);
    put_line(lister, written, nc_buffer_finish(&text, &lister->session->scratch), same ? EQUAL : DIFFERENT);
}

static void list_entity(Lister *lister, const NcFlatEntity *base, const NcJson *written) {
    uint32_t index = nc_resolved_find(lister->scene, lister->id);
    if (!base || index == NC_NO_ENTITY) {
        lister->path.size = 0;
        put_line(lister, written, NC_STR(""), base && nc_json_type(written) == NC_JSON_NULL ? REMOVED : DANGLING);
        return;
    }
    for (const NcJson *member = nc_json_first(written); member; member = member->next) {
        if (nc_str_is(nc_json_key(member), "components"))
            list_components(lister, base, &lister->scene->entities[index], member);
        else
            list_key(lister, base, &lister->scene->entities[index], member);
    }
}

/* What an instance of a scene or a model is laid over: an entity with nothing but a Transform. */
static NcFlatEntity blank_root(Lister *lister, NcFlatComponent *transform) {
    const NcComponentType *type = nc_schema_find(&lister->session->project.schema, NC_STR("Transform"));
    *transform = (NcFlatComponent){type, type->type->initial.fields};
    return (NcFlatEntity){
        .name = nc_resolved_default_name(lister->instance), .components = transform, .component_count = 1};
}

static void list_instance(Lister *lister, const NcJson *written) {
    const NcResolved *prefab = lister->prefab;
    NcFlatComponent transform;
    NcFlatEntity root = prefab->root == NC_NO_ENTITY ? blank_root(lister, &transform) : prefab->entities[prefab->root];
    lister->id = lister->instance;
    list_entity(lister, &root, written);
    for (const NcJson *over = nc_json_first(nc_json_get(written, "overrides")); over; over = over->next) {
        uint32_t base = nc_resolved_find_key(prefab, nc_json_key(over));
        lister->id = nc_str_format(&lister->session->scratch, "%.*s/%.*s", NC_STR_ARG(lister->instance),
                                   NC_STR_ARG(nc_json_key(over)));
        list_entity(lister, base == NC_NO_ENTITY ? NULL : &prefab->entities[base], over);
    }
}

static void put_instance(Lister *lister, const NcJson *written) {
    if (lister->as_json) {
        nc_json_begin_object(&lister->json, NULL);
        nc_json_write_str(&lister->json, "id", lister->instance);
        nc_json_write_str(&lister->json, "prefab", lister->prefab->name);
        nc_json_begin_array(&lister->json, "overrides");
        list_instance(lister, written);
        nc_json_end_array(&lister->json);
        nc_json_end_object(&lister->json);
        return;
    }
    NcBuffer *out = &lister->cli->out;
    nc_text_put(out, lister->instance, NC_STYLE_BOLD, lister->color);
    nc_buffer_put_text(out, " (");
    nc_escape_terminal(out, lister->prefab->name);
    nc_buffer_put_text(out, ")\n");
    size_t start = out->size;
    list_instance(lister, written);
    if (out->size == start)
        nc_buffer_put_text(out, "  no overrides\n");
}

static void list_scene(NcCli *cli, NcSession *session, const NcResolved *scene) {
    const NcDocument *document = scene->document;
    Lister lister = {cli,
                     session,
                     scene,
                     .json = {.out = &cli->out},
                     .as_json = nc_cli_has(cli, "json"),
                     .color = nc_os_use_color(stdout)};
    if (lister.as_json) {
        nc_json_begin_object(&lister.json, NULL);
        nc_json_begin_array(&lister.json, "instances");
    }
    for (size_t i = 0; scene->prefabs && i < document->entity_count; i++) {
        lister.prefab = scene->prefabs[i];
        lister.instance = document->entities[i].name;
        if (lister.prefab)
            put_instance(&lister, nc_json_parse(document, document->entities[i].value, &session->scratch));
        nc_arena_reset(&session->scratch);
    }
    if (lister.as_json) {
        nc_json_end_array(&lister.json);
        nc_json_end_object(&lister.json);
    }
    nc_buffer_free(&lister.path);
}

static int run_overrides(NcCli *cli) {
    NcInputFile input = {.path = nc_str(cli->arguments.items[0]), .name = nc_str(cli->arguments.items[0])};
    nc_input_files_read(&input, 1);
    nc_diag_append(&cli->diag, &input.diag);
    if (nc_input_file_is_pack(&input))
        nc_diag_error(&cli->diag, NC_CODE_USAGE, nc_location_file(input.name),
                      "a pack keeps no overrides: name a scene");
    NcSession session = {0};
    if (!nc_cli_failed(cli) && nc_session_open(&session, cli, nc_session_place(cli, input.path, input.path))) {
        const NcResolved *scene = nc_session_resolve(&session, cli, input.name, &input.document);
        if (scene)
            list_scene(cli, &session, scene);
    }
    nc_session_close(&session);
    nc_input_files_close(&input, 1);
    return NC_EXIT_OK;
}

const NcCommand nc_overrides_command = {
    .name = "overrides",
    .arguments = "FILE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "List each instance's overrides beside the prefab's values",
    .details = "An override that equals the prefab's value is marked: it changes nothing today, but will hide a later "
               "change to the prefab. `scenec revert` drops it.",
    .example = "prefabdiff overrides scenes/main.scene.json",
    .options = (const NcOption[]){{.name = "json", .help = "Print JSON"}, {0}},
    .run = run_overrides,
};

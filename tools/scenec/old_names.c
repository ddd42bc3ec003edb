#include "scenec/old_names.h"

#include "schema/builtin.h"

typedef struct {
    const NcSchema *schema;
    const NcResolved *scene;
    NcEditor *editor;
    const NcType *properties; /* of the script of the entity in hand, which a prefab may have chosen */
} Rewrite;

static void rewrite_value(const Rewrite *rewrite, const NcType *type, const NcJson *json);

static void rewrite_fields(const Rewrite *rewrite, const NcType *type, const NcJson *json) {
    for (const NcJson *member = nc_json_first(json); type && member; member = member->next) {
        size_t index = nc_type_find_renamed(type, nc_json_key(member));
        if (index == NC_NOT_FOUND)
            continue;
        const NcField *field = &type->fields[index];
        if (!nc_str_equal(field->name, nc_json_key(member))) {
            NcSplice *written = nc_editor_find(rewrite->editor, nc_json_span(member));
            if (!nc_splice_get(nc_splice_parent(written), field->name))
                nc_splice_rename(written, field->name);
        }
        rewrite_value(rewrite, field->type, member);
    }
}

static void rewrite_list_edit(const Rewrite *rewrite, const NcType *element, const NcJson *edit) {
    for (const NcJson *part = nc_json_first(edit); part; part = part->next)
        for (const NcJson *item = nc_json_first(part); item; item = item->next)
            rewrite_value(rewrite, element, nc_json_get(item, "value"));
}

static void rewrite_value(const Rewrite *rewrite, const NcType *type, const NcJson *json) {
    if (type->kind == NC_TYPE_STRUCT) {
        rewrite_fields(rewrite, type, json);
    } else if (type->kind == NC_TYPE_PROPERTIES) {
        rewrite_fields(rewrite, rewrite->properties, json);
    } else if (type->kind == NC_TYPE_LIST && !type->key && nc_json_type(json) == NC_JSON_OBJECT) {
        rewrite_list_edit(rewrite, type->element, json);
    } else if (type->element) {
        for (const NcJson *item = nc_json_first(json); item; item = item->next)
            rewrite_value(rewrite, type->element, item);
    }
}

static void rewrite_components(Rewrite *rewrite, NcStr id, const NcJson *entity) {
    uint32_t index = nc_resolved_find(rewrite->scene, id);
    const NcComponentType *script_type = &rewrite->schema->components[NC_BUILTIN_SCRIPT];
    const NcValue *script =
        index == NC_NO_ENTITY ? NULL : nc_resolved_component(&rewrite->scene->entities[index], script_type);
    rewrite->properties = script ? script[NC_FIELD_SCRIPT_PROPERTIES].properties.type : NULL;
    for (const NcJson *json = nc_json_first(nc_json_get(entity, "components")); json; json = json->next) {
        const NcComponentType *component = nc_schema_find(rewrite->schema, nc_json_key(json));
        if (component)
            rewrite_value(rewrite, component->type, json);
    }
}

void nc_old_names_rewrite(NcWorkspace *workspace, NcStr name, const NcDocument *document, NcEditor *editor) {
    /* A resolver of its own, whose messages are dropped: they would warn of the very names that are being mended. */
    NcDiag ignored = {0};
    NcResolverOptions options = {.importers = workspace->importers};
    NcResolver *resolver = nc_resolver_open(&workspace->project, options, &ignored);
    Rewrite rewrite = {&workspace->project.schema, nc_resolver_resolve_document(resolver, name, document), editor,
                       NULL};
    NcArena scratch = {0};
    for (size_t i = 0; i < document->entity_count; i++) {
        NcStr id = document->entities[i].name;
        const NcJson *entity = nc_json_parse(document, document->entities[i].value, &scratch);
        rewrite_components(&rewrite, id, entity);
        for (const NcJson *over = nc_json_first(nc_json_get(entity, "overrides")); over; over = over->next) {
            NcStr inner = nc_str_format(&scratch, "%.*s/%.*s", NC_STR_ARG(id), NC_STR_ARG(nc_json_key(over)));
            rewrite_components(&rewrite, inner, over);
        }
        nc_arena_reset(&scratch);
    }
    nc_arena_free(&scratch);
    nc_resolver_close(resolver);
    nc_diag_free(&ignored);
}

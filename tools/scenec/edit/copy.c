/* `dup`, `unpack` and `extract`: the edits that copy entities. */
#include "project/file_kind.h"
#include "scenec/edit/partial_scene.h"
#include "scenec/edit/rename.h"
#include "scenec/edit/selection.h"

/* ---- An entity of an instance, as a plain one ---- */

static void drop_key(NcSplice *object, const char *key) {
    NcSplice *member = nc_splice_get(object, nc_str(key));
    if (member)
        nc_splice_remove(member);
}

static void drop_nulls(NcSplice *object) {
    for (NcSplice *member = nc_splice_first(object), *next; member; member = next) {
        next = nc_splice_next(member);
        if (nc_splice_type(member) == NC_JSON_NULL)
            nc_splice_remove(member);
    }
}

/* Makes an object that was laid over a prefab's value give the same over the defaults. What it says of a value that is
   replaced whole stays as its author wrote it. */
static void write_fields(NcEdit *edit, NcSplice *object, const NcType *type, const NcValue *fields) {
    NcSplice **written = NC_NEW_ARRAY(&edit->scratch, NcSplice *, type->field_count);
    drop_nulls(object);
    for (NcSplice *member = nc_splice_first(object); member; member = nc_splice_next(member))
        written[nc_type_find_renamed(type, nc_splice_key(member))] = member;
    for (size_t i = 0; i < type->field_count; i++) {
        const NcField *field = &type->fields[i];
        const NcType *inner = field->type->kind == NC_TYPE_PROPERTIES ? fields[i].properties.type : NULL;
        bool is_default = inner ? nc_value_equal(inner, fields[i], inner->initial)
                                : nc_value_equal(field->type, fields[i], type->initial.fields[i]);
        if (written[i] ? nc_splice_type(written[i]) != NC_JSON_OBJECT : is_default)
            continue;
        if (inner)
            write_fields(edit, nc_splice_ensure_object(object, field->name), inner, fields[i].fields);
        else if (field->type->kind != NC_TYPE_PROPERTIES)
            nc_splice_set(object, written[i] ? nc_splice_key(written[i]) : field->name,
                          nc_selection_print(edit, field->type, fields[i]));
    }
}

static void write_own_keys(NcDraft *draft, NcSplice *object, const NcFlatEntity *entity, bool named) {
    const bool is_set[NC_ENTITY_KEY_OWN_END] = {
        [NC_ENTITY_KEY_NAME] = named, [NC_ENTITY_KEY_LAYER] = entity->layer, [NC_ENTITY_KEY_FLAGS] = entity->flags};
    for (NcEntityKey key = NC_ENTITY_KEY_FIRST; key < NC_ENTITY_KEY_OWN_END; key++) {
        if (!is_set[key] || nc_splice_get(object, nc_entity_keys[key].name))
            continue;
        NcBuffer text = {0};
        nc_flat_print_key(&text, entity, key);
        nc_node_set_key(draft, object, key, nc_buffer_str(&text));
        nc_buffer_free(&text);
    }
}

/* `object` holds what the draft laid over the entity, whose comments stay. */
static void make_plain(NcDraft *draft, NcSplice *object, const NcResolved *scene, NcStr id) {
    NcEdit *edit = draft->edit;
    uint32_t index = nc_resolved_find(scene, id);
    const NcFlatEntity *entity = &scene->entities[index];
    drop_key(object, "prefab");
    drop_key(object, "overrides");
    drop_nulls(object);
    write_own_keys(draft, object, entity, scene->links[index].named);
    NcSplice *components = nc_splice_ensure_object(object, NC_STR("components"));
    drop_nulls(components);
    for (size_t i = 0; i < entity->component_count; i++) {
        const NcComponentType *type = entity->components[i].type;
        NcSplice *written = nc_node_component(object, type);
        NcSplice *component = nc_splice_ensure_object(components, written ? nc_splice_key(written) : type->name);
        write_fields(edit, component, type->type, entity->components[i].fields);
        if (i == 0 && nc_edit_is_empty(edit, component))
            nc_splice_remove(component);
    }
    if (nc_edit_is_empty(edit, components))
        nc_splice_remove(components);
}

/* ---- unpack ---- */

static void unpack_inner(const NcDraftNode *instance, const NcResolved *scene, NcStr id, NcSplice *before) {
    NcDraft *draft = instance->draft;
    NcSplice *entities = nc_draft_entities(draft);
    NcDraftNode node;
    nc_node_find_any(draft, id, &node);
    NcSplice *layer = nc_node_layer(&node);
    NcStr parent = nc_node_parent(&node);
    NcSplice *member = layer ? nc_splice_insert_copy(entities, before, id, layer)
                             : nc_splice_insert(entities, before, id, NC_STR("{}"));
    nc_node_set_key(draft, member, NC_ENTITY_KEY_PARENT, nc_edit_quote(draft->edit, parent));
    make_plain(draft, member, scene, id);
    nc_draft_touch(draft, member);
}

static bool holds_model(const NcResolved *scene) {
    bool holds = scene->kind == NC_ASSET_MODEL;
    for (size_t i = 0; i < scene->use_count && !holds; i++)
        holds = scene->uses[i].instanced && holds_model(scene->uses[i].instanced);
    return holds;
}

/* A model's nodes take their instance's layer and `static` flag, wherever those are set. Plain entities do not. */
static bool note_lost_inheritance(const NcDraftNode *node, const NcResolved *scene) {
    NcEdit *edit = node->draft->edit;
    NcDraftMemberArray instances = {0};
    bool ok = !holds_model(scene) || nc_edit_find_instances(edit, node->draft->file.name, &instances);
    if (instances.count)
        nc_diag_note(
            &edit->notes, NC_CODE_MENTION,
            nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, node->draft->file.name)),
            "a layer or the flag 'static' that this file's instances give '%.*s' no longer reaches its model's nodes",
            NC_STR_ARG(node->id));
    NC_ARRAY_FREE(&instances);
    return ok;
}

static bool apply_unpack(NcEdit *edit, const NcCli *line) {
    NcDraftNode node;
    if (!nc_node_open(edit, line, &node) || !nc_node_require_own(&node, "unpacked"))
        return false;
    NcDraft *draft = node.draft;
    if (!nc_node_is_instance(&node))
        return NC_EDIT_FAIL(edit, draft, NC_CODE_REFUSED, "'%.*s' is no instance of a prefab", NC_STR_ARG(node.id));
    NcPartialScene partial = {0};
    const NcResolved *scene = nc_partial_scene_resolve_instance(&partial, draft, node.member);
    bool ok = scene && note_lost_inheritance(&node, scene);
    NcSplice *next = nc_splice_next(node.member);
    for (size_t i = 1; ok && i < scene->count; i++) {
        NcStr id = scene->entities[i].id;
        if (nc_draft_member(draft, id))
            ok = NC_EDIT_FAIL(edit, draft, NC_CODE_DUPLICATE_ID, "two entities have the id '%.*s'", NC_STR_ARG(id));
        else
            unpack_inner(&node, scene, id, next);
    }
    if (ok)
        make_plain(draft, nc_node_open_layer(&node), scene, node.id);
    nc_draft_reshape(draft);
    nc_partial_scene_free(&partial);
    return ok;
}

const NcEditCommand nc_unpack_command = {
    {
        .name = "unpack",
        .arguments = "FILE ID",
        .min_arguments = 2,
        .max_arguments = 2,
        .summary = "Make an instance a plain copy of its prefab",
        .details =
            "The instance and all within it, nested prefabs included, become plain entities with the same ids and "
            "values. Later changes to the prefab no longer reach them.",
        .example = "scenec unpack scenes/main.scene.json tank1",
        .options = (const NcOption[]){NC_EDIT_OPTIONS, {0}},
        .run = nc_edit_run,
    },
    apply_unpack,
};

/* ---- dup ---- */

typedef struct {
    NcDraft *draft;
    const NcSubtree *subtree;
    NcStr new_id;
    bool has_whole_scene;
    NcPartialScene partial; /* of the instance whose entities were last copied without it */
    const NcSplice *resolved_member;
    const NcResolved *scene;
    NcDraftReferenceArray references;
} Duplication;

/* As within an instance: OLD becomes NEW, and both OLD/x and x become NEW/x. So does INSTANCE/x. */
NcStr nc_edit_id_of_copy(const NcDraftNode *top, NcStr new_id, NcStr id) {
    if (nc_str_equal(id, top->id))
        return new_id;
    if (!nc_resolved_id_within(id, top->id, &id))
        nc_resolved_id_within(id, nc_splice_key(top->member), &id);
    return nc_str_format(&top->draft->edit->scratch, "%.*s/%.*s", NC_STR_ARG(new_id), NC_STR_ARG(id));
}

static NcStr id_of_copy(const Duplication *duplication, NcStr id) {
    return nc_edit_id_of_copy(&duplication->subtree->items.items[0].node, duplication->new_id, id);
}

static bool make_copy_plain(Duplication *duplication, NcSplice *copy, const NcSubtreeItem *item) {
    NcDraft *draft = duplication->draft;
    if (!duplication->has_whole_scene && duplication->resolved_member != item->node.member) {
        nc_partial_scene_free(&duplication->partial);
        duplication->resolved_member = item->node.member;
        duplication->scene = nc_partial_scene_resolve_instance(&duplication->partial, draft, item->node.member);
    }
    if (!duplication->scene)
        return false;
    nc_node_set_key(draft, copy, NC_ENTITY_KEY_PARENT, nc_edit_quote(draft->edit, item->parent));
    make_plain(draft, copy, duplication->scene, item->node.id);
    return true;
}

static bool copy_item(Duplication *duplication, const NcSubtreeItem *item) {
    NcDraft *draft = duplication->draft;
    NcSplice *copy = nc_draft_add_member(draft, id_of_copy(duplication, item->node.id), nc_node_layer(&item->node));
    if (!copy || (item->node.is_inner && !make_copy_plain(duplication, copy, item)))
        return false;
    duplication->references.count = 0;
    nc_draft_references(draft, copy, &duplication->references);
    for (size_t i = 0; i < duplication->references.count; i++) {
        NcDraftReference reference = duplication->references.items[i];
        if ((reference.kind == NC_REFERENCE_PARENT || reference.kind == NC_REFERENCE_ENTITY) &&
            nc_subtree_holds(duplication->subtree, reference.text))
            nc_splice_replace(reference.splice, nc_edit_quote(draft->edit, id_of_copy(duplication, reference.text)));
    }
    return true;
}

bool nc_edit_duplicate(const NcSubtree *subtree, NcStr new_id, const NcResolved *scene) {
    Duplication duplication = {subtree->items.items[0].node.draft, subtree, new_id, scene != NULL, .scene = scene};
    bool ok = true;
    for (size_t i = 0; i < subtree->items.count && ok; i++) {
        const NcSubtreeItem *item = &subtree->items.items[i];
        if (!item->node.is_inner || !nc_subtree_holds(subtree, nc_splice_key(item->node.member)))
            ok = copy_item(&duplication, item);
    }
    nc_partial_scene_free(&duplication.partial);
    NC_ARRAY_FREE(&duplication.references);
    return ok;
}

static bool apply_dup(NcEdit *edit, const NcCli *line) {
    NcDraftNode node;
    if (!nc_node_open(edit, line, &node))
        return false;
    NcSubtree subtree;
    nc_subtree_find(&subtree, &node);
    bool ok = nc_edit_duplicate(&subtree, nc_edit_argument(line, 2), NULL);
    nc_subtree_free(&subtree);
    return ok;
}

const NcEditCommand nc_dup_command = {
    {
        .name = "dup",
        .arguments = "FILE ID NEW",
        .min_arguments = 3,
        .max_arguments = 3,
        .summary = "Copy an entity and all below it",
        .details =
            "The copy has the id NEW and the same parent. An entity x below it is copied as NEW/x, and references "
            "among those copied lead to the copies. An instance stays an instance.",
        .example = "scenec dup scenes/main.scene.json tank1 tank2",
        .options = (const NcOption[]){NC_EDIT_OPTIONS, {0}},
        .run = nc_edit_run,
    },
    apply_dup,
};

/* ---- extract ---- */

static bool check_closed(const NcSubtree *subtree) {
    const NcDraftNode *top = &subtree->items.items[0].node;
    NcDraft *draft = top->draft;
    NcDraftReferenceArray references = {0};
    size_t failures = draft->edit->diag->failure_count;
    for (size_t i = 0; i < subtree->items.count; i++) {
        const NcDraftNode *node = &subtree->items.items[i].node;
        if (!node->is_inner)
            nc_draft_references(draft, node->member, &references);
        else if (!nc_subtree_holds(subtree, nc_splice_key(node->member)) && !nc_node_require_own(node, "extracted"))
            break;
    }
    for (size_t i = 0; i < references.count; i++) {
        NcDraftReference reference = references.items[i];
        bool is_inner_parent = reference.kind == NC_REFERENCE_PARENT && !nc_str_equal(reference.holder, top->id);
        if ((is_inner_parent || reference.kind == NC_REFERENCE_ENTITY) && !nc_subtree_holds(subtree, reference.text))
            nc_edit_error(draft->edit, draft, NC_CODE_DANGLING_REFERENCE,
                          "'%.*s' refers to '%.*s', which would lie outside the prefab", NC_STR_ARG(reference.holder),
                          NC_STR_ARG(reference.text));
    }
    NC_ARRAY_FREE(&references);
    return draft->edit->diag->failure_count == failures;
}

/* Splits the top entity between the prefab's root, a copy of it, and the instance, which keeps only its place. */
static void leave_instance(const NcDraftNode *top, NcDraft *prefab, NcSplice *root) {
    NcEdit *edit = prefab->edit;
    NcSplice *instance = nc_node_open_layer(top), *components = nc_splice_get(root, NC_STR("components"));
    NcSplice *transform = nc_splice_get(components, NC_STR("Transform"));
    for (NcSplice *member = nc_splice_first(instance), *next; member; member = next) {
        next = nc_splice_next(member);
        if (!nc_str_is(nc_splice_key(member), "parent"))
            nc_splice_remove(member);
    }
    nc_splice_set(instance, NC_STR("prefab"), nc_edit_quote(edit, prefab->file.name));
    drop_key(root, "parent");
    for (NcSplice *field = nc_splice_first(transform), *next; field; field = next) {
        next = nc_splice_next(field);
        if (!nc_node_is_placement(nc_splice_key(field)))
            continue;
        NcSplice *kept =
            nc_splice_ensure_object(nc_splice_ensure_object(instance, NC_STR("components")), NC_STR("Transform"));
        if (!nc_splice_get(kept, nc_splice_key(field)))
            nc_splice_insert_copy(kept, NULL, nc_splice_key(field), field);
        nc_splice_remove(field);
    }
    if (nc_edit_is_empty(edit, transform))
        nc_splice_remove(transform);
    if (nc_edit_is_empty(edit, components))
        nc_splice_remove(components);
}

/* Entities keep their ids in the prefab. So in the instance each x becomes TOP/x, and what refers to it must follow. */
static bool extract_subtree(const NcSubtree *subtree, NcDraft *prefab) {
    const NcDraftNode *top = &subtree->items.items[0].node;
    NcDraft *draft = top->draft;
    NcEdit *edit = draft->edit;
    NC_ARRAY(NcRenaming) renamings = {0};
    NcSplice *root = nc_draft_add_member(prefab, top->id, top->member);
    bool ok = root;
    for (size_t i = 1; i < subtree->items.count && ok; i++) {
        const NcDraftNode *node = &subtree->items.items[i].node;
        NcStr key, id = nc_str_format(&edit->scratch, "%.*s/%.*s", NC_STR_ARG(top->id), NC_STR_ARG(node->id));
        ok = node->is_inner || nc_draft_add_member(prefab, node->id, node->member);
        if (node->is_inner || nc_resolved_id_within(node->id, top->id, &key))
            continue;
        NC_ARRAY_PUSH(&renamings, (NcRenaming){node->id, id});
        nc_map_put(&edit->old_ids, nc_str_copy(&edit->arena, node->id), 0);
    }
    size_t rewritten = 0;
    ok = ok && nc_edit_rename_ids(edit, draft->file.name, draft, renamings.items, renamings.count, &rewritten);
    NC_ARRAY_FREE(&renamings);
    if (!ok)
        return false;
    for (size_t i = 1; i < subtree->items.count; i++) {
        if (!subtree->items.items[i].node.is_inner)
            nc_splice_remove(subtree->items.items[i].node.member);
    }
    leave_instance(top, prefab, root);
    nc_draft_reshape(draft);
    return true;
}

static bool apply_extract(NcEdit *edit, const NcCli *line) {
    NcStr path = nc_edit_argument(line, 2);
    if (nc_file_kind(path) != NC_ASSET_PREFAB)
        return NC_EDIT_FAIL(edit, NULL, NC_CODE_USAGE, "the new file must be a *.prefab.json, which '%.*s' is not",
                            NC_STR_ARG(path));
    NcDraftNode node;
    if (!nc_node_open(edit, line, &node) || !nc_node_require_own(&node, "extracted"))
        return false;
    NcSubtree subtree;
    nc_subtree_find(&subtree, &node);
    NcDraft *prefab = check_closed(&subtree) ? nc_draft_create(edit, path) : NULL;
    bool ok = prefab && extract_subtree(&subtree, prefab);
    nc_subtree_free(&subtree);
    return ok;
}

const NcEditCommand nc_extract_prefab_command = {
    {
        .name = "extract",
        .arguments = "FILE ID PREFAB",
        .min_arguments = 3,
        .max_arguments = 3,
        .summary = "Make an entity and all below it a new prefab",
        .details =
            "Writes PREFAB and leaves an instance of it, which keeps the parent, position and rotation. An entity x "
            "below ID becomes ID/x, and all that refers to it is rewritten. It is refused where an entity refers "
            "to one that would stay outside.",
        .example = "scenec extract scenes/main.scene.json lamp prefabs/lamp.prefab.json",
        .options = (const NcOption[]){NC_EDIT_OPTIONS, {0}},
        .run = nc_edit_run,
    },
    apply_extract,
};

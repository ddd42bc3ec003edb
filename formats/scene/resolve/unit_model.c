/* A model as a unit. Each node is a member, as each entity of a document is, and may be an instance of a prefab.

   In place of JSON that someone typed, a node has *layers*, which the importer wrote down in the order in which they
   count: the file's light or camera, what its name asks for, the rules of `nodes` that pick it, and its custom
   properties. They are laid like any other JSON. Only the rules have a place in a text, so any other message is given
   the model's file, and starts with the node and the property. */
#include "scene/resolve/unit.h"

#include "base/number.h"
#include "schema/builtin.h"

/* Ancestors farther up than this are not searched for a name that a node refers to. */
enum { SCOPE_LIMIT = 64 };

/* ---- The nodes as they are ---- */

static void read_node(NcUnit *unit, const NcModelView *model, uint32_t index) {
    const NcModelNode *node = &model->nodes[index];
    const NcComponentType *builtins = unit->resolver->project->schema.components;
    NcFlatEntity *entity = &unit->entities.items[index];
    NcEntityLinks *links = &unit->links.items[index];
    NcStr id = nc_str_copy(&unit->arena, nc_model_node_id(model, index));
    nc_unit_blank_entity(unit, id, index, entity, links);
    links->parent = node->parent == NC_MODEL_NONE ? NC_NO_ENTITY : node->parent;
    links->is_ambiguous = nc_model_node_flags(model, index) & NC_MODEL_NODE_AMBIGUOUS;
    unit->nodes[index].is_hidden = nc_model_node_flags(model, index) & NC_MODEL_NODE_HIDDEN;
    nc_map_add(&unit->result.inner_index, id, index);

    NcFlatComponent *components = NC_NEW_ARRAY(&unit->arena, NcFlatComponent, 2);
    NcValue *fields = NC_NEW_ARRAY(&unit->arena, NcValue, NC_TRANSFORM_FIELD_COUNT);
    fields[NC_FIELD_POSITION].vec3 = node->position;
    fields[NC_FIELD_ROTATION].quat = nc_quat_normalize(node->rotation);
    fields[NC_FIELD_SCALE].vec3 = node->scale;
    components[0] = (NcFlatComponent){&builtins[NC_BUILTIN_TRANSFORM], fields};
    entity->components = unit->nodes[index].components = components;
    if (node->mesh != NC_MODEL_NONE) {
        const NcComponentType *renderer = &builtins[NC_BUILTIN_MESH_RENDERER];
        fields = nc_value_copy_fields(&unit->arena, renderer->type, renderer->type->initial.fields);
        fields[NC_FIELD_MESH].text =
            nc_str_format(&unit->arena, "%.*s#%.*s", NC_STR_ARG(unit->file.name), NC_STR_ARG(id));
        components[entity->component_count++] = (NcFlatComponent){renderer, fields};
        unit->nodes[index].has_mesh = true;
    }
}

void nc_unit_read_nodes(NcUnit *unit) {
    const NcSourceImporters *importers = &unit->resolver->options.importers;
    if (unit->has_read_nodes || !importers->model_nodes)
        return;
    unit->has_read_nodes = true;
    unit->shown_name = nc_project_show(unit->resolver->project, &unit->arena, unit->file.name);
    NcImportSettings settings = nc_project_import_settings(unit->resolver->project, unit->file.name);
    NcArena scratch = {0};
    NcDiag messages = {0};
    NcModelView model;
    unit->usable = importers->model_nodes(importers->context, unit->file.name, &settings, &scratch, &model, &messages);
    unit->failed |= !unit->usable;
    nc_unit_take_messages(unit->resolver, &unit->diag, &messages);
    if (unit->usable) {
        nc_unit_make_members(unit, model.node_count);
        unit->nodes = NC_NEW_ARRAY(&unit->arena, NcUnitNode, model.node_count);
        for (uint32_t i = 0; i < model.node_count; i++)
            read_node(unit, &model, i);
        unit->roles = nc_str_copy(&unit->arena, model.roles);
    }
    nc_arena_free(&scratch);
    nc_unit_flush(unit);
}

/* ---- Layers ---- */

/* One layer of a node: see docs/formats/model.md. */
typedef struct {
    NcNodeSource source;
    const NcNodeRule *rule; /* with NC_FROM_NODES */
    NcSpan value;
    NcJsonType type;
} Layer;

static const NcNodeRule *use_rule(const NcUnit *unit, size_t index) {
    nc_int_map_put(&unit->resolver->node_rule_uses, (uintptr_t)unit->rules.items[index].json, true);
    return &unit->rules.items[index];
}

/* What a rule removes or hides leaves no layer, and may lie in a model that is only drawn. */
static void expect_use(NcResolver *resolver, const NcNodeRule *rule) {
    if (!rule->remove && !rule->visible &&
        nc_int_map_get(&resolver->node_rule_uses, (uintptr_t)rule->json) == NC_NOT_FOUND)
        nc_int_map_put(&resolver->node_rule_uses, (uintptr_t)rule->json, false);
}

void nc_resolver_report_idle_node_rules(NcResolver *resolver) {
    for (const NcJson *item = nc_json_first(nc_json_get(resolver->project->json, "import")); item; item = item->next) {
        for (const NcJson *rule = nc_json_first(nc_json_get(item, "nodes")); rule; rule = rule->next) {
            const NcJson *match = nc_json_get(rule, "match");
            if (nc_int_map_get(&resolver->node_rule_uses, (uintptr_t)rule) == false)
                nc_diag_advise(resolver->diag, NC_CODE_UNMATCHED, nc_json_locate(match),
                               "'%.*s' picks no node of the models that are placed, so this rule does nothing",
                               NC_STR_ARG(nc_json_string(match)));
        }
    }
}

/* The text comes from a cache, so a layer that makes no sense is passed over. */
static bool next_layer(const NcUnit *unit, NcMemberIterator *members, Layer *layer) {
    const NcDocument *roles = &unit->document;
    NcMember source, value;
    while (nc_document_next(members, &source) && nc_document_next(members, &value)) {
        *layer = (Layer){NC_FROM_NODES, .value = value.value, .type = nc_document_type(roles, value.value)};
        NcStr word = nc_document_slice(roles, source.value);
        int64_t rule;
        if (nc_number_parse_int(word, 0, (int64_t)unit->rules.count - 1, &rule))
            layer->rule = use_rule(unit, (size_t)rule);
        else if (nc_str_is(word, "\"file\""))
            layer->source = NC_FROM_FILE;
        else if (nc_str_is(word, "\"conventions\""))
            layer->source = NC_FROM_CONVENTIONS;
        else if (nc_str_is(word, "\"extras\""))
            layer->source = NC_FROM_EXTRAS;
        else
            continue;
        return true;
    }
    return false;
}

static NcMemberIterator layers_of(const NcUnit *unit, uint32_t node) {
    return nc_document_members(&unit->document, unit->nodes[node].layers);
}

void nc_laying_blame_node(NcLaying *laying, NcStr property) {
    NcUnit *unit = laying->unit;
    NcDiag *said = laying->layer.diag;
    if (said->messages.count == 0)
        return;
    NcStr id = unit->entities.items[laying->member].id;
    for (size_t i = 0; i < said->messages.count; i++) {
        NcMessage message = said->messages.items[i];
        bool is_in_rule = message.where.line;
        if (!is_in_rule) {
            message.where = nc_location_file(unit->shown_name);
            message.code = message.code == NC_CODE_USAGE ? NC_CODE_SYNTAX : message.code;
            message.text = nc_str_format(&said->arena,
                                         property.size ? "node '%.*s', property '%.*s': %.*s" : "node '%.*s'%.*s: %.*s",
                                         NC_STR_ARG(id), NC_STR_ARG(property), NC_STR_ARG(message.text));
        }
        nc_diag_add(laying->node_diag, &message);
        if (is_in_rule)
            nc_diag_hint(laying->node_diag, "the rule picks the node '%.*s' of %.*s", NC_STR_ARG(id),
                         NC_STR_ARG(unit->shown_name));
    }
    nc_diag_free(said);
}

void nc_laying_begin_nodes(NcLaying *laying, NcDiag *said) {
    laying->node_diag = laying->layer.diag;
    laying->layer.diag = said;
    laying->layer.is_lenient = true;
}

void nc_laying_trace(NcLaying *laying, NcNodeSource source, const NcJson *json, const NcJson *rule,
                     const NcFlatEntity *entity) {
    if (laying->trace)
        NC_ARRAY_PUSH(laying->trace, (NcNodeLayer){source, json, rule, *entity});
}

static void lay_rule(NcLaying *laying, const NcJson *rule, NcFlatEntity *entity, NcEntityLinks *links) {
    for (const NcJson *member = nc_json_first(rule); member; member = member->next)
        nc_laying_key(laying, nc_entity_key_parse(nc_json_key(member)), member, entity, links);
    nc_laying_trace(laying, NC_FROM_NODES, rule, rule, entity);
}

static void lay_layer(NcLaying *laying, Layer layer, NcArena *scratch, NcFlatEntity *entity, NcEntityLinks *links) {
    const NcUnit *unit = laying->unit;
    NcStr text = nc_document_slice(&unit->document, layer.value);
    if (layer.type == NC_JSON_BOOL) {
        /* A boolean says whether the node's own mesh is visible. A node that is an instance of a prefab has none. */
        if (unit->facts[laying->member] & NC_MEMBER_INSTANCE)
            return;
        text = nc_str_format(scratch, "{\"components\":{\"MeshRenderer\":{\"visible\":%.*s}}}", NC_STR_ARG(text));
    }
    if (layer.source == NC_FROM_EXTRAS) {
        nc_laying_properties(laying, layer.value, scratch, entity, links);
    } else if (layer.rule && layer.type == NC_JSON_NULL) {
        lay_rule(laying, layer.rule->json, entity, links);
    } else {
        const NcJson *json = nc_json_parse_text(text, scratch);
        nc_laying_entity(laying, json, false, entity, links);
        nc_laying_trace(laying, layer.source, json, layer.rule ? layer.rule->json : NULL, entity);
    }
    nc_laying_blame_node(laying, NC_STR(""));
}

/* The prefab's root goes where the node is, and keeps any turn and size of its own within the node's. */
static void place_root(NcLaying *laying, NcFlatEntity *root) {
    NcFlatComponent node = laying->unit->nodes[laying->member].components[0];
    const NcValue *own = root->components[0].fields;
    NcValue *fields = nc_value_copy_fields(laying->layer.arena, node.type->type, node.fields);
    fields[NC_FIELD_ROTATION].quat = nc_quat_mul(fields[NC_FIELD_ROTATION].quat, own[NC_FIELD_ROTATION].quat);
    NcVec3 scale = nc_vec3_mul(fields[NC_FIELD_SCALE].vec3, own[NC_FIELD_SCALE].vec3);
    if (nc_vec3_is_finite(scale))
        fields[NC_FIELD_SCALE].vec3 = scale;
    nc_laying_put_component(laying, root, (NcFlatComponent){node.type, fields});
}

/* An Animator on a node plays that node's keys, and those of the nodes below it, unless it names a model. */
static void aim_animator(NcLaying *laying, NcFlatEntity *entity) {
    NcArena *arena = laying->layer.arena;
    const NcComponentType *animator = &laying->unit->resolver->project->schema.components[NC_BUILTIN_ANIMATOR];
    const NcValue *old = nc_resolved_component(entity, animator);
    size_t model = old ? nc_type_find(animator->type, NC_STR("model")) : 0;
    if (!old || old[model].text.size)
        return;
    NcValue *fields = nc_value_copy_fields(arena, animator->type, old);
    fields[model].text = nc_str_format(arena, "%.*s#%.*s", NC_STR_ARG(laying->unit->file.name), NC_STR_ARG(entity->id));
    nc_laying_put_component(laying, entity, (NcFlatComponent){animator, fields});
}

void nc_laying_node(NcLaying *laying, NcArena *scratch, NcFlatEntity *entity, NcEntityLinks *links) {
    NcUnit *unit = laying->unit;
    bool is_instance = unit->facts[laying->member] & NC_MEMBER_INSTANCE;
    NcFlatEntity base = *entity;
    size_t failures = laying->node_diag->failure_count;
    if (is_instance)
        place_root(laying, entity);
    nc_laying_trace(laying, NC_FROM_FILE, NULL, NULL, entity);

    Layer layer = {0};
    for (NcMemberIterator layers = layers_of(unit, laying->member); next_layer(unit, &layers, &layer);)
        lay_layer(laying, layer, scratch, entity, links);
    if (!is_instance)
        aim_animator(laying, entity);
    if (nc_resolved_component(entity, &unit->resolver->project->schema.components[NC_BUILTIN_CONCAVE_COLLIDER])) {
        entity->flags |= NC_FLAT_STATIC;
        links->has_flags = true;
    }
    nc_laying_trace(laying, NC_FROM_FILE, NULL, NULL, entity);
    laying->had_error = laying->node_diag->failure_count != failures;
    nc_laying_check_rules(laying, entity, &base, NULL);
    nc_laying_blame_node(laying, NC_STR(""));
}

NcStr nc_laying_node_reference(NcLaying *laying, NcStr name) {
    const NcUnit *unit = laying->unit;
    NcBuffer nested = {0};
    size_t found = NC_NOT_FOUND;
    uint32_t above = laying->member;
    for (size_t depth = 0; depth < SCOPE_LIMIT && above != NC_NO_ENTITY && found == NC_NOT_FOUND; depth++) {
        nested.size = 0;
        nc_buffer_format(&nested, "%.*s/%.*s", NC_STR_ARG(unit->entities.items[above].id), NC_STR_ARG(name));
        found = nc_unit_find_member(unit, nc_buffer_str(&nested));
        above = unit->links.items[above].parent;
    }
    nc_buffer_free(&nested);
    NcStr id = found == NC_NOT_FOUND ? nc_str_copy(laying->layer.arena, name) : unit->entities.items[found].id;
    NC_ARRAY_PUSH(laying->mentions,
                  (NcMention){id, laying->member, nc_str_copy(laying->layer.arena, laying->property)});
    return id;
}

/* ---- Reading ---- */

/* The `prefab` that counts, or NULL. `property` is its name where it is a custom property. */
static const NcJson *find_prefab(const NcUnit *unit, uint32_t node, NcArena *scratch, NcStr *property) {
    const NcJson *prefab = NULL;
    Layer layer;
    NcMember member;
    for (NcMemberIterator layers = layers_of(unit, node); next_layer(unit, &layers, &layer);) {
        if (layer.rule && layer.type == NC_JSON_NULL && nc_json_get(layer.rule->json, "prefab"))
            prefab = nc_json_get(layer.rule->json, "prefab");
        if (layer.source == NC_FROM_EXTRAS &&
            nc_document_find(&unit->document, layer.value, NC_STR("prefab"), &member)) {
            prefab = nc_json_parse_text(nc_document_slice(&unit->document, member.value), scratch);
            *property = member.name;
        }
    }
    bool is_none = nc_json_type(prefab) == NC_JSON_NULL ||
                   (nc_json_type(prefab) == NC_JSON_STRING && !nc_json_string(prefab).size);
    return is_none ? NULL : prefab;
}

static void read_member(NcLaying *laying, bool may_be_instance, NcArena *scratch) {
    NcUnit *unit = laying->unit;
    uint32_t node = laying->member;
    NcStr property = {0};
    const NcJson *prefab = may_be_instance ? find_prefab(unit, node, scratch, &property) : NULL;
    if (!prefab) {
        nc_laying_node(laying, scratch, &unit->entities.items[node], &unit->links.items[node]);
        return;
    }
    unit->facts[node] |= NC_MEMBER_INSTANCE;
    if (unit->nodes[node].is_hidden) {
        nc_diag_advise(laying->layer.diag, NC_CODE_NOT_IMPORTED, (NcLocation){0},
                       "the node is hidden, but its prefab is not");
        nc_diag_hint(laying->layer.diag, "to leave both out, end the name in -noimp");
    }
    if (nc_json_type(prefab) == NC_JSON_STRING)
        unit->prefabs[node] = nc_laying_prefab(laying, prefab);
    else
        nc_diag_error(laying->layer.diag, NC_CODE_WRONG_TYPE, nc_json_locate(prefab), "'prefab' must be a path, not %s",
                      nc_json_type_name(nc_json_type(prefab)));
    nc_laying_blame_node(laying, property);
}

static void read_layers(NcUnit *unit) {
    if (!nc_document_open(&unit->document, unit->shown_name, nc_str_bytes(unit->roles), &unit->diag))
        return;
    bool rules_give_prefabs = false;
    for (size_t i = 0; i < unit->rules.count; i++)
        rules_give_prefabs |= nc_json_get(unit->rules.items[i].json, "prefab") != NULL;

    NcArena scratch = {0};
    NcDiag said = {0};
    NcLaying laying;
    nc_laying_begin(&laying, unit, &unit->arena, &unit->diag, &unit->mentions);
    nc_laying_begin_nodes(&laying, &said);
    NcMember entry;
    for (NcMemberIterator entries = nc_document_members(&unit->document, unit->document.root);
         laying.member < unit->entities.count && nc_document_next(&entries, &entry); laying.member++) {
        unit->nodes[laying.member].layers = entry.value;
        NcStr text = nc_document_slice(&unit->document, entry.value);
        if (!nc_str_is(text, "[]"))
            read_member(&laying, rules_give_prefabs || nc_str_find(text, NC_STR("\"prefab\"")) != NC_NOT_FOUND,
                        &scratch);
        nc_arena_reset(&scratch);
    }
    nc_laying_end(&laying);
    nc_arena_free(&scratch);
}

void nc_unit_read_model(NcUnit *unit) {
    nc_unit_read_nodes(unit);
    const NcJson *rules = nc_import_rules_find(unit->resolver->project->import_rules, unit->file.name, "nodes");
    unit->rules = nc_node_rules_read(&unit->arena, rules, NULL);
    for (size_t i = 0; unit->usable && i < unit->rules.count; i++)
        expect_use(unit->resolver, &unit->rules.items[i]);
    if (unit->usable && unit->roles.size)
        read_layers(unit);
    for (size_t i = 0; i < unit->entities.count; i++)
        unit->size.bytes += nc_unit_weigh(&unit->entities.items[i]);
}

/* ---- Linking ---- */

void nc_unit_link_model(NcUnit *unit) {
    NcDiag said = {0};
    NcLaying laying;
    nc_laying_begin(&laying, unit, &unit->arena, &unit->diag, &unit->mentions);
    nc_laying_begin_nodes(&laying, &said);
    for (size_t i = 0; i < unit->mentions.count; i++) {
        NcMention mention = unit->mentions.items[i];
        uint32_t target = nc_resolved_find(&unit->result, mention.id);
        if (nc_unit_lacks(unit, mention.id)) {
            nc_diag_error(&said, NC_CODE_DANGLING_REFERENCE, (NcLocation){0},
                          "it refers to '%.*s', which does not exist", NC_STR_ARG(mention.id));
            nc_unit_suggest(&laying, &unit->result, false, mention.id);
        } else if (target != NC_NO_ENTITY && unit->links.items[target].is_ambiguous) {
            nc_unit_advise_of_ambiguity(&said, (NcLocation){0}, mention.id);
        }
        laying.member = mention.member;
        nc_laying_blame_node(&laying, mention.property);
    }
    NC_ARRAY_FREE(&unit->mentions);
    nc_laying_end(&laying);
    nc_unit_note_idle_properties(unit);
}

/* ---- Explaining ---- */

void nc_resolver_node_layers(const NcResolved *model, uint32_t node, NcArena *arena, NcNodeLayerArray *layers) {
    NcUnit *unit = (NcUnit *)model;
    NC_ASSERT(model->kind == NC_ASSET_MODEL && node < model->member_count);
    NcFlatEntity entity;
    NcEntityLinks links;
    nc_unit_blank_entity(unit, model->entities[node].id, node, &entity, &links);
    const NcResolved *prefab = model->prefabs[node];
    if (prefab && prefab->root != NC_NO_ENTITY) {
        entity = prefab->entities[prefab->root];
        entity.id = model->entities[node].id;
        entity.name = prefab->links[prefab->root].named ? entity.name : nc_resolved_default_name(entity.id);
    } else if (!prefab) {
        entity.components = unit->nodes[node].components;
        entity.component_count += unit->nodes[node].has_mesh;
    }
    entity.parent = model->entities[node].parent;

    /* The node is laid again only to trace it. Its messages were reported the first time, and are dropped. */
    NcDiag ignored = {0}, said = {0};
    NcMentionArray mentions = {0};
    NcLaying laying;
    nc_laying_begin(&laying, unit, arena, &ignored, &mentions);
    nc_laying_begin_nodes(&laying, &said);
    laying.member = node;
    laying.trace = layers;
    nc_laying_node(&laying, arena, &entity, &links);
    nc_laying_end(&laying);
    NC_ARRAY_FREE(&mentions);
    nc_diag_free(&ignored);
}

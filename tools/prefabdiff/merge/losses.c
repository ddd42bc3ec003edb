/* Unpacking and extracting carry values from one place to another, so a merge of the text can lose an edit though no
   member was changed two ways: what the other side removed from the old place comes back in the new one. To know, the
   three versions and the result are resolved, where it makes no difference how a value is written. There each value
   of the result must be what merging those of the versions gives. */
#include "prefabdiff/merge/scene.h"

#include "base/hash.h"
#include "prefabdiff/resolved_diff.h"
#include "scene/written.h"

enum { RESULT = NC_SIDE_COUNT, VERSION_COUNT };

typedef struct {
    NcSceneMerge *scene;
    NcBuffer texts[VERSION_COUNT];
    NcDocument documents[VERSION_COUNT];
    const NcResolved *resolved[VERSION_COUNT];
} Versions;

/* Whether a side unpacked or extracted the entity. Merely naming another prefab is an edit like any other. A variant of
   the old prefab is taken for extracted where the instance has given up its overrides. */
static bool carries_values(NcMerger *merger, const NcMergeEntity *entity, NcSide side) {
    if (!entity->prefabs[NC_BASE].size || !entity->prefabs[side].size)
        return true;
    const NcResolved *prefab = nc_reading_prefab(merger->reading, entity->prefabs[side]);
    if (!prefab || prefab->root == NC_NO_ENTITY || nc_merge_is_extracted(merger, side, prefab))
        return true;
    NcArenaMark mark = nc_arena_mark(merger->reading->scratch);
    bool has_less = nc_json_count(nc_merge_parse(merger, entity->row.of[side])) <
                    nc_json_count(nc_merge_parse(merger, entity->row.of[NC_BASE]));
    nc_arena_rewind(merger->reading->scratch, mark);
    return has_less && prefab->prefabs[prefab->root] == nc_reading_prefab(merger->reading, entity->prefabs[NC_BASE]);
}

/* Whether `side` carried values that the other may have edited. */
static bool is_at_risk(NcMerger *merger, NcMergeEntity *entity, NcSide side) {
    const NcMergeEntity *cluster = nc_scene_merge_cluster(entity);
    return nc_merge_is_reshaped(entity, side) && !cluster->has_clash &&
           (cluster->has_loss || nc_merge_is_touched(entity, nc_other_side(side))) &&
           carries_values(merger, entity, side);
}

/* ---- Comparing resolved entities ---- */

static uint64_t hash_item(const NcType *type, NcValue value, size_t index) {
    if (type->kind == NC_TYPE_LIST)
        return nc_value_hash(type->element, value.list.items[index]);
    const NcMapEntry *entry = &value.map.entries[index];
    return nc_hash64_seeded(entry->key.data, entry->key.size, nc_value_hash(type->element, entry->value));
}

/* Of a list or a map: the result has each item that a side added, and none that a side removed. */
static bool merges_items(const NcType *type, const NcValue values[VERSION_COUNT]) {
    NcIntMap held[VERSION_COUNT] = {0};
    NC_ARRAY(uint64_t) items = {0};
    for (int i = 0; i < VERSION_COUNT; i++) {
        for (size_t j = 0; j < (type->kind == NC_TYPE_LIST ? values[i].list.count : values[i].map.count); j++) {
            NC_ARRAY_PUSH(&items, hash_item(type, values[i], j));
            nc_int_map_put(&held[i], NC_ARRAY_LAST(&items), 0);
        }
    }
    bool merges = true;
    for (size_t j = 0; j < items.count && merges; j++) {
        bool has[VERSION_COUNT];
        for (int i = 0; i < VERSION_COUNT; i++)
            has[i] = nc_int_map_get(&held[i], items.items[j]) != NC_NOT_FOUND;
        merges = has[RESULT] == has[has[NC_OURS] == has[NC_BASE] ? NC_THEIRS : NC_OURS];
    }
    for (int i = 0; i < VERSION_COUNT; i++)
        nc_int_map_free(&held[i]);
    NC_ARRAY_FREE(&items);
    return merges;
}

/* What both sides changed must merge by its parts. Recursion is bounded by the nesting of types. */
static bool merges_value(const NcType *type, const NcValue values[VERSION_COUNT]) {
    NcValue base = values[NC_BASE], ours = values[NC_OURS], theirs = values[NC_THEIRS], result = values[RESULT];
    if (nc_value_same(type, ours, base))
        return nc_value_same(type, result, theirs);
    if (nc_value_same(type, theirs, base) || nc_value_same(type, theirs, ours))
        return nc_value_same(type, result, ours);
    if (type->kind == NC_TYPE_LIST || type->kind == NC_TYPE_MAP)
        return merges_items(type, values);
    const NcType *record = nc_value_struct_type(type, base);
    bool merges = record;
    for (int i = 0; i < VERSION_COUNT; i++)
        merges &= nc_value_struct_type(type, values[i]) == record;
    for (size_t i = 0; merges && i < record->field_count; i++)
        merges = merges_value(record->fields[i].type,
                              (NcValue[]){base.fields[i], ours.fields[i], theirs.fields[i], result.fields[i]});
    return merges;
}

static bool merges_component(const NcFlatEntity *const entities[VERSION_COUNT], const NcComponentType *type) {
    const NcValue *fields[VERSION_COUNT];
    for (int i = 0; i < VERSION_COUNT; i++)
        fields[i] = nc_resolved_component(entities[i], type);
    bool base = fields[NC_BASE], ours = fields[NC_OURS], theirs = fields[NC_THEIRS], result = fields[RESULT];
    NcValue values[VERSION_COUNT], absent = base ? nc_value_struct(fields[NC_BASE]) : type->type->initial;
    for (int i = 0; i < VERSION_COUNT; i++)
        values[i] = fields[i] ? nc_value_struct(fields[i]) : absent;
    return result == (ours == base ? theirs : ours) && merges_value(type->type, values);
}

static bool merges_contents(const NcFlatEntity *const entities[VERSION_COUNT]) {
    for (NcEntityKey key = NC_ENTITY_KEY_FIRST; key < NC_ENTITY_KEY_OWN_END; key++) {
        for (NcSide side = NC_OURS; side <= NC_THEIRS; side++) {
            bool leads = !nc_entity_key_same(key, entities[side], entities[NC_BASE]) ||
                         nc_entity_key_same(key, entities[nc_other_side(side)], entities[NC_BASE]);
            if (leads && !nc_entity_key_same(key, entities[RESULT], entities[side]))
                return false;
        }
    }
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++)
        for (size_t i = 0; i < entities[side]->component_count; i++)
            if (!merges_component(entities, entities[side]->components[i].type))
                return false;
    return true;
}

static bool merges_entity(const Versions *versions, NcStr id) {
    const NcFlatEntity *entities[VERSION_COUNT];
    for (int i = 0; i < VERSION_COUNT; i++) {
        uint32_t index = nc_resolved_find(versions->resolved[i], id);
        entities[i] = index == NC_NO_ENTITY ? NULL : &versions->resolved[i]->entities[index];
    }
    const NcFlatEntity *base = entities[NC_BASE], *kept = entities[entities[NC_OURS] ? NC_OURS : NC_THEIRS];
    if (!base)
        return entities[RESULT];
    if (entities[NC_OURS] && entities[NC_THEIRS])
        return entities[RESULT] && merges_contents(entities);
    /* A side that lacks a part may have renamed it. So the other must have left it as it was. */
    return kept && !entities[RESULT] && merges_contents((const NcFlatEntity *[]){base, kept, kept, base});
}

/* Marks the entities at risk that lose an edit. An entity that both sides lack may have been renamed and then
   extracted, if the instance has a part that the base knows nothing of. */
static void compare(const Versions *versions, const NcResolved *resolved) {
    for (size_t i = 0; i < resolved->count; i++) {
        NcStr id = resolved->entities[i].id;
        NcMergeEntity *owner = nc_scene_merge_find(versions->scene, resolved->entities[resolved->links[i].member].id);
        if (!owner || !owner->is_at_risk || owner->loses_edit)
            continue;
        bool is_stranger = !nc_merge_former_id(versions->resolved[NC_BASE], id).size;
        owner->loses_edit = !merges_entity(versions, id) || (is_stranger && nc_scene_merge_cluster(owner)->has_loss);
    }
}

/* ---- Where a version has errors ---- */

static bool lacks_prefab(const NcMerger *merger, const NcMergeEntity *entity) {
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++)
        if (entity->prefabs[side].size && !nc_reading_prefab(merger->reading, entity->prefabs[side]))
            return true;
    return false;
}

/* Whether `edited` lacks a member of `base`, at any depth of objects. */
static bool drops_member(const NcReading *reading, const NcJson *base, const NcJson *edited) {
    if (nc_json_type(base) != NC_JSON_OBJECT || nc_json_type(edited) != NC_JSON_OBJECT)
        return false;
    NcWrittenPairs pairs = nc_written_pairs(reading, (NcCursor){0}, base, edited);
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs) && pair->a; pair++)
        if (pair->b ? drops_member(reading, pair->a, pair->b) : !nc_str_is(pair->name, "parent"))
            return true;
    return false;
}

/* With a prefab missing or a component unknown, any removal by the other side may be lost. */
static bool may_hide_removal(NcMerger *merger, NcMergeEntity *entity) {
    NcSide other = nc_merge_is_reshaped(entity, NC_OURS) ? NC_THEIRS : NC_OURS;
    NcArenaMark mark = nc_arena_mark(merger->reading->scratch);
    bool drops = drops_member(merger->reading, nc_merge_parse(merger, entity->row.of[NC_BASE]),
                              nc_merge_parse(merger, entity->row.of[other]));
    nc_arena_rewind(merger->reading->scratch, mark);
    return drops || (nc_scene_merge_cluster(entity)->has_loss && entity->prefabs[nc_other_side(other)].size);
}

/* ---- Resolving ---- */

/* An NcMergeTrial. */
static const char *put_result(void *context) {
    Versions *versions = context;
    nc_scene_merge_put_merged(versions->scene, &versions->texts[RESULT]);
    return NULL;
}

/* Every version has the ids of the result, and is read in the merged project, so only edits of this file tell. */
static bool resolve(Versions *versions, int version, NcStr unchanged) {
    NcSceneMerge *scene = versions->scene;
    const NcReading *reading = scene->merger->reading;
    NcBuffer *text = &versions->texts[version];
    NcStr name = scene->merger->options.name;
    nc_buffer_put_str(text, unchanged);
    if (version == RESULT)
        nc_merge_try_side(scene->merger, NC_OURS, put_result, versions);
    for (const NcMergeEntity *entity = scene->entities; version != RESULT && entity < scene->end; entity++)
        if (entity->row.of[version])
            nc_merge_put_entity(text, entity->id, entity->row.of[version]->text.value);
    nc_buffer_put_text(text, "}}");
    if (!nc_document_open(&versions->documents[version], name, nc_buffer_bytes(text), reading->diag))
        return false;
    versions->resolved[version] = nc_resolver_resolve_document(reading->resolver, name, &versions->documents[version]);
    return true;
}

void nc_scene_merge_find_losses(NcSceneMerge *scene, NcStr unchanged) {
    NcMerger *merger = scene->merger;
    bool has_risk = false;
    for (NcMergeEntity *entity = scene->entities; entity < scene->end; entity++) {
        entity->is_at_risk = is_at_risk(merger, entity, NC_OURS) || is_at_risk(merger, entity, NC_THEIRS);
        has_risk |= entity->is_at_risk;
    }
    if (!has_risk)
        return;
    Versions versions = {.scene = scene};
    bool are_read = true;
    for (int i = 0; i < VERSION_COUNT && are_read; i++)
        are_read = resolve(&versions, i, unchanged);
    bool are_sound = are_read;
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT && are_read; side++) {
        compare(&versions, versions.resolved[side]);
        are_sound &= versions.resolved[side]->ok;
    }
    for (NcMergeEntity *entity = scene->entities; entity < scene->end && !are_sound; entity++)
        if (entity->is_at_risk)
            entity->loses_edit =
                (entity->loses_edit && !lacks_prefab(merger, entity)) || may_hide_removal(merger, entity);
    for (int i = 0; i < VERSION_COUNT; i++) {
        if (versions.resolved[i])
            nc_resolver_release(merger->reading->resolver, versions.resolved[i]);
        nc_document_close(&versions.documents[i]);
        nc_buffer_free(&versions.texts[i]);
    }
}

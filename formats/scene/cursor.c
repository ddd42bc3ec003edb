#include "scene/cursor.h"

#include "base/escape.h"
#include "project/file_kind.h"
#include "schema/builtin.h"
#include "schema/list_edit.h"

const NcResolved *nc_reading_prefab(const NcReading *reading, NcStr path) {
    return reading->resolver && path.size ? nc_resolver_prefab(reading->resolver, path) : NULL;
}

NcCursor nc_cursor_at_file(const NcReading *reading, NcStr name) {
    if (nc_file_kind(name) != NC_ASSET_MATERIAL)
        return (NcCursor){.kind = NC_CURSOR_FILE};
    /* A material overrides a model's own, so a field that it spells out counts even at its default. */
    return nc_cursor_over(nc_builtin_material(reading->scratch), NULL);
}

/* ---- Stepping ---- */

static NcCursor unknown_member(NcCursor object) {
    return (NcCursor){.id = object.id, .inherits = object.inherits, .optional = true};
}

/* A value that may be there or not. `held` is what the object's base has for it, or NULL. */
static NcCursor optional_member(NcCursor object, const NcType *type, const NcValue *held) {
    const NcValue *initial = object.inherits && !object.base ? NULL : &type->initial;
    return (NcCursor){
        NC_CURSOR_VALUE,  .type = type,   .base = held ? held : initial, .id = object.id, .inherits = object.inherits,
        .optional = true, .in_base = held};
}

static NcCursor entity_member(const NcReading *reading, NcCursor entity, NcStr name) {
    NcEntityKey key = nc_entity_key_parse(name);
    return key ? (NcCursor){NC_CURSOR_ENTITY_KEY, key, .schema = reading->schema, .id = entity.id,
                            .inherits = entity.inherits}
               : unknown_member(entity);
}

static NcCursor component_member(const NcReading *reading, NcCursor components, NcStr name) {
    const NcComponentType *component = nc_schema_find(reading->schema, name);
    if (!component)
        return unknown_member(components);
    NcCursor cursor = optional_member(components, component->type, NULL);
    cursor.optional = nc_schema_index(reading->schema, component) != NC_BUILTIN_TRANSFORM;
    return cursor;
}

static NcCursor override_member(const NcReading *reading, NcCursor overrides, NcStr name) {
    NcCursor cursor = {.kind = NC_CURSOR_ENTITY, .inherits = true};
    if (overrides.id.size)
        cursor.id = nc_str_format(reading->scratch, "%.*s/%.*s", NC_STR_ARG(overrides.id), NC_STR_ARG(name));
    return cursor;
}

/* `owner` is the struct type behind the object, or NULL. */
static NcCursor field_member(NcCursor object, const NcType *owner, NcStr name) {
    size_t index = owner ? nc_type_find_renamed(owner, name) : NC_NOT_FOUND;
    if (index == NC_NOT_FOUND)
        return unknown_member(object);
    const NcField *field = &owner->fields[index];
    NcCursor cursor = {
        NC_CURSOR_VALUE,       .type = field->type, .base = object.base ? &object.base->fields[index] : NULL,
        .field = field,        .id = object.id,     .inherits = object.inherits,
        .in_base = object.base};
    if (field->type->kind == NC_TYPE_PROPERTIES && (object.properties || !object.inherits)) {
        /* The default Script has no script, so its properties say nothing about these. */
        cursor.type = object.properties ? object.properties : field->type;
        cursor.base = object.properties && !object.inherits ? &object.properties->initial : NULL;
        cursor.in_base = cursor.base;
    }
    return cursor;
}

static const NcValue *find_keyed_element(NcCursor list, NcStr key) {
    size_t count = list.base->list.count;
    if (list.base_by_key) {
        const NcMapEntry *entry = nc_value_map_find((NcValue){.map = {list.base_by_key, count}}, key);
        return entry ? &entry->value : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (nc_str_equal(nc_value_element_key(list.type, list.base->list.items[i]), key))
            return &list.base->list.items[i];
    }
    return NULL;
}

/* An object in place of a list edits it, so what it holds is an override, even outside an instance. */
static NcCursor list_edit_member(NcCursor list, NcStr name) {
    list.base = list.inherits ? list.base : NULL;
    list.inherits = true;
    if (list.type->key)
        return optional_member(list, list.type->element, list.base ? find_keyed_element(list, name) : NULL);
    NcListGroup group = nc_list_group_parse(name);
    if (group != NC_LIST_CHANGED && group != NC_LIST_ADDED)
        return unknown_member(list);
    return (NcCursor){NC_CURSOR_LIST_ENTRY, .type = list.type->element, .id = list.id, .inherits = true};
}

static NcCursor value_member(NcCursor object, NcStr name) {
    switch (object.type->kind) {
    case NC_TYPE_STRUCT: return field_member(object, object.type, name);
    case NC_TYPE_PROPERTIES: return field_member(object, object.base ? object.base->properties.type : NULL, name);
    case NC_TYPE_LIST: return list_edit_member(object, name);
    case NC_TYPE_MAP: {
        const NcMapEntry *entry = object.base ? nc_value_map_find(*object.base, name) : NULL;
        return optional_member(object, object.type->element, entry ? &entry->value : NULL);
    }
    default: return unknown_member(object);
    }
}

NcCursor nc_cursor_member(const NcReading *reading, NcCursor object, NcStr name) {
    if (object.kind == NC_CURSOR_VALUE)
        return value_member(object, name);
    if (object.kind == NC_CURSOR_ENTITY)
        return entity_member(reading, object, name);
    if (object.key == NC_ENTITY_KEY_COMPONENTS)
        return component_member(reading, object, name);
    if (object.key == NC_ENTITY_KEY_OVERRIDES)
        return override_member(reading, object, name);
    if (object.kind == NC_CURSOR_LIST_ENTRY && nc_str_is(name, NC_LIST_VALUE_KEY))
        return optional_member(object, object.type, NULL);
    if (object.kind == NC_CURSOR_FILE && nc_str_is(name, "version"))
        return (NcCursor){.kind = NC_CURSOR_VERSION};
    return unknown_member(object);
}

NcCursor nc_cursor_element(NcCursor array) {
    if (array.kind == NC_CURSOR_LIST_ENTRY)
        return array;
    if (!nc_cursor_has_kind(array, NC_TYPE_LIST))
        return unknown_member(array);
    /* An array replaces the whole list, so its elements inherit nothing. */
    array.inherits = false;
    return optional_member(array, array.type->element, NULL);
}

NcCursor nc_cursor_with_script(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (!nc_cursor_is_script(cursor) || !reading->resolver)
        return cursor;
    NcStr path = nc_json_string(nc_json_get(a ? a : b, "path"));
    bool agree = !a || !b || nc_str_equal(path, nc_json_string(nc_json_get(b, "path")));
    if (path.size && agree && (nc_json_get(a, "properties") || nc_json_get(b, "properties")))
        cursor.properties = nc_resolver_script(reading->resolver, path);
    return cursor;
}

NcCursor nc_cursor_index_keys(NcCursor cursor, NcArena *arena) {
    if (!nc_cursor_has_kind(cursor, NC_TYPE_LIST) || !cursor.type->key || !cursor.base)
        return cursor;
    size_t count = cursor.base->list.count;
    NcMapEntry *entries = NC_NEW_ARRAY(arena, NcMapEntry, count);
    for (size_t i = 0; i < count; i++) {
        NcValue element = cursor.base->list.items[i];
        entries[i] = (NcMapEntry){nc_value_element_key(cursor.type, element), element};
    }
    nc_sort(entries, count, sizeof *entries, nc_str_compare_items);
    cursor.base_by_key = entries;
    return cursor;
}

/* ---- Asking ---- */

bool nc_cursor_is_script(NcCursor cursor) {
    return nc_cursor_has_kind(cursor, NC_TYPE_STRUCT) && (cursor.type->kinds & NC_KIND_BIT(NC_TYPE_PROPERTIES));
}

NcStr nc_cursor_member_name(NcCursor object, NcStr key) {
    if (object.key == NC_ENTITY_KEY_COMPONENTS && object.schema && object.schema->name_count > object.schema->count) {
        const NcComponentType *component = nc_schema_find(object.schema, key);
        return component ? component->name : key;
    }
    size_t index = nc_cursor_has_kind(object, NC_TYPE_STRUCT) ? nc_type_find_renamed(object.type, key) : NC_NOT_FOUND;
    return index == NC_NOT_FOUND ? key : object.type->fields[index].name;
}

bool nc_cursor_has_members(NcCursor cursor) {
    switch (cursor.kind) {
    case NC_CURSOR_UNKNOWN:
    case NC_CURSOR_FILE:
    case NC_CURSOR_ENTITY: return true;
    case NC_CURSOR_ENTITY_KEY: return nc_entity_keys[cursor.key].kind == NC_TYPE_MAP;
    case NC_CURSOR_VALUE:
        return cursor.type->key || cursor.type->kind == NC_TYPE_STRUCT || cursor.type->kind == NC_TYPE_MAP ||
               cursor.type->kind == NC_TYPE_PROPERTIES;
    default: return false;
    }
}

bool nc_cursor_absent_is_empty(NcCursor cursor) {
    return !cursor.optional && nc_cursor_has_members(cursor);
}

bool nc_cursor_put_default(NcBuffer *out, NcCursor cursor) {
    if (cursor.kind == NC_CURSOR_VALUE && cursor.base && !cursor.optional) {
        nc_flat_print_value(out, cursor.type, *cursor.base, NC_PRINT_EDITABLE);
        return true;
    }
    if (cursor.kind == NC_CURSOR_VERSION) {
        nc_buffer_put(out, '1');
        return true;
    }
    /* An instance takes its own keys from its prefab, all but its parent. */
    if (!nc_entity_key_is_own(cursor.key) || (cursor.inherits && cursor.key != NC_ENTITY_KEY_PARENT) ||
        (cursor.key == NC_ENTITY_KEY_NAME && !cursor.id.size))
        return false;
    nc_flat_print_key(out, &(NcFlatEntity){.name = nc_resolved_default_name(cursor.id)}, cursor.key);
    return true;
}

void nc_cursor_put_step(NcBuffer *path, NcCursor cursor, NcStr name) {
    if (cursor.kind == NC_CURSOR_ENTITY && nc_str_is(name, "components"))
        return;
    if (cursor.key == NC_ENTITY_KEY_OVERRIDES || nc_cursor_has_kind(cursor, NC_TYPE_MAP) ||
        (nc_cursor_has_kind(cursor, NC_TYPE_LIST) && cursor.type->key)) {
        nc_buffer_put(path, '[');
        nc_escape_json(path, name);
        nc_buffer_put(path, ']');
        return;
    }
    if (path->size > 0)
        nc_buffer_put(path, '.');
    nc_buffer_put_str(path, name);
}

/* ---- Walking ---- */

typedef struct {
    const NcReading *reading;
    NcVisitor *visitor;
    void *context;
} Walk;

const NcJson *nc_visit_override(const NcVisit *visit) {
    for (; visit->parent; visit = visit->parent) {
        if (visit->parent->cursor.key == NC_ENTITY_KEY_OVERRIDES)
            return visit->json;
    }
    return NULL;
}

/* The path of the script that the entity being walked has from its prefab, or the empty text. */
static NcStr inherited_script(const NcReading *reading, const NcVisit *visit) {
    const NcJson *override = nc_visit_override(visit);
    while (visit->parent)
        visit = visit->parent;
    const NcResolved *prefab = nc_reading_prefab(reading, nc_json_string(nc_json_get(visit->json, "prefab")));
    if (!prefab)
        return NC_STR("");
    uint32_t index = override ? nc_resolved_find_key(prefab, nc_json_key(override)) : prefab->root;
    const NcComponentType *script = &nc_resolver_project(reading->resolver)->schema.components[NC_BUILTIN_SCRIPT];
    const NcValue *fields = index < prefab->count ? nc_resolved_component(&prefab->entities[index], script) : NULL;
    return fields ? fields[NC_FIELD_SCRIPT_PATH].text : NC_STR("");
}

static const NcType *script_properties(const NcReading *reading, const NcVisit *script) {
    if (!reading->resolver || !nc_json_first(nc_json_get(script->json, "properties")))
        return NULL;
    const NcJson *path = nc_json_get(script->json, "path");
    return nc_resolver_script(reading->resolver, path ? nc_json_string(path) : inherited_script(reading, script));
}

/* Recursion is bounded by the nesting of the JSON. */
static void walk_value(const Walk *walk, NcVisit *visit) {
    if (!walk->visitor(walk->context, visit))
        return;
    if (nc_cursor_is_script(visit->cursor))
        visit->cursor.properties = script_properties(walk->reading, visit);
    bool is_array = nc_json_type(visit->json) == NC_JSON_ARRAY;
    for (const NcJson *item = nc_json_first(visit->json); item; item = item->next) {
        NcVisit inner = {is_array ? nc_cursor_element(visit->cursor)
                                  : nc_cursor_member(walk->reading, visit->cursor, nc_json_key(item)),
                         item, visit};
        walk_value(walk, &inner);
    }
}

void nc_cursor_walk(const NcReading *reading, NcCursor cursor, const NcJson *json, NcVisitor *visitor, void *context) {
    walk_value(&(Walk){reading, visitor, context}, &(NcVisit){cursor, json, NULL});
}

#include "prefabdiff/resolved_diff.h"

#include "base/escape.h"
#include "base/hash.h"
#include "prefabdiff/renames.h"
#include "schema/compare.h"
#include "json/format.h"

/* A component is compared as properties are: as a struct that brings its own type, which may differ between scenes. */
static const NcType any_struct = {.kind = NC_TYPE_PROPERTIES};

static NcValue with_type(const NcFlatComponent *component) {
    return (NcValue){.properties = {component->fields, component->type->type}};
}

static NcValue default_of(const NcFlatComponent *component) {
    return (NcValue){.properties = {component->type->type->initial.fields, component->type->type}};
}

const NcFlatComponent *nc_flat_find_version(const NcFlatEntity *entity, const NcComponentType *type) {
    const NcFlatComponent *found = nc_flat_find_component(entity, type->name);
    for (size_t i = 0; i < type->old_name_count && !found; i++)
        found = nc_flat_find_component(entity, type->old_names[i]);
    return found;
}

static bool same_component(const NcFlatComponent *a, const NcFlatComponent *b) {
    const NcType *type = b->type->type;
    return a->type->type->layout_hash == type->layout_hash &&
           nc_value_same(type, nc_value_struct(a->fields), nc_value_struct(b->fields));
}

/* Every entity has a Transform, so one at its default is not worth a mention. */
static bool goes_without_saying(const NcFlatComponent *component) {
    const NcType *type = component->type->type;
    return nc_str_is(component->type->name, "Transform") &&
           nc_value_same(type, type->initial, nc_value_struct(component->fields));
}

/* ---- Pairing entities ---- */

typedef struct {
    NcStr id;
    const NcFlatEntity *before, *after; /* either may be NULL */
} Pair;

typedef NC_ARRAY(Pair) PairArray;

static PairArray pair_by_id(NcFlatScene before, NcFlatScene after) {
    PairArray pairs = {0};
    NcMap index = {0};
    nc_map_reserve(&index, before.count);
    for (size_t i = 0; i < before.count; i++) {
        nc_map_put(&index, before.entities[i].id, i);
        NC_ARRAY_PUSH(&pairs, (Pair){before.entities[i].id, &before.entities[i], NULL});
    }
    for (const NcFlatEntity *entity = after.entities; entity && entity < after.entities + after.count; entity++) {
        size_t found = nc_map_get(&index, entity->id);
        if (found < pairs.count)
            pairs.items[found].after = entity;
        else
            NC_ARRAY_PUSH(&pairs, (Pair){entity->id, NULL, entity});
    }
    nc_map_free(&index);
    return pairs;
}

typedef struct {
    PairArray *pairs;
    NcRenames *renames;
    NcArena scratch;
} RenameSearch;

static NcStr no_target(void *context, const NcType *type, NcStr target) {
    (void)context, (void)type, (void)target;
    return NC_STR("");
}

static NcFlatComponent without_references(NcArena *arena, const NcFlatComponent *component) {
    NcValue value = nc_value_map_references(arena, component->type->type, nc_value_struct(component->fields),
                                            NC_KIND_BIT(NC_TYPE_ENTITY), no_target, NULL);
    return (NcFlatComponent){component->type, value.fields};
}

static NcStr own_name(const NcFlatEntity *entity) {
    return nc_str_equal(entity->name, nc_resolved_default_name(entity->id)) ? NC_STR("") : entity->name;
}

/* 0 for an entity with nothing in it. */
static uint64_t hash_content(NcArena *arena, const NcFlatEntity *entity) {
    NcStr name = own_name(entity);
    uint64_t hash = (name.size ? nc_hash64(name.data, name.size) : 0) + entity->layer + ((uint64_t)entity->flags << 8);
    for (size_t i = 0; i < entity->component_count; i++) {
        NcFlatComponent component = without_references(arena, &entity->components[i]);
        NcStr type_name = component.type->name;
        if (!goes_without_saying(&component))
            hash += nc_hash64_seeded(type_name.data, type_name.size,
                                     nc_value_hash_roughly(component.type->type, nc_value_struct(component.fields)));
    }
    return hash;
}

static bool same_content(void *context, size_t deleted, size_t added) {
    RenameSearch *search = context;
    const NcFlatEntity *a = search->pairs->items[deleted].before, *b = search->pairs->items[added].after;
    bool same = nc_str_equal(own_name(a), own_name(b)) && a->layer == b->layer && a->flags == b->flags &&
                a->component_count == b->component_count;
    for (size_t i = 0; same && i < a->component_count; i++) {
        const NcFlatComponent *like = nc_flat_find_version(b, a->components[i].type);
        if (!like)
            return false;
        NcFlatComponent left = without_references(&search->scratch, &a->components[i]);
        NcFlatComponent right = without_references(&search->scratch, like);
        same = same_component(&left, &right);
    }
    return same;
}

static void join_pairs(void *context, size_t deleted, size_t added) {
    RenameSearch *search = context;
    Pair *from = &search->pairs->items[deleted], *to = &search->pairs->items[added];
    nc_renames_add(search->renames, (NcRename){from->id, to->id});
    to->before = from->before;
    from->before = NULL;
}

static void find_renames(PairArray *pairs, NcRenames *renames) {
    RenameSearch search = {pairs, renames, {0}};
    NcRenameCandidateArray candidates = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        const Pair *pair = &pairs->items[i];
        const NcFlatEntity *alone = !pair->before ? pair->after : pair->after ? NULL : pair->before;
        uint64_t hash = alone ? hash_content(&search.scratch, alone) : 0;
        if (hash)
            NC_ARRAY_PUSH(&candidates, (NcRenameCandidate){hash, i, pair->after != NULL});
        nc_arena_reset(&search.scratch);
    }
    nc_renames_match(&candidates, (NcRenameMatcher){same_content, join_pairs, &search});
    NC_ARRAY_FREE(&candidates);
    nc_arena_free(&search.scratch);
}

/* ---- An entity's own keys ---- */

static NcFlatEntity blank_entity(NcStr id) {
    return (NcFlatEntity){.id = id, .name = nc_resolved_default_name(id)};
}

bool nc_entity_key_same(NcEntityKey key, const NcFlatEntity *a, const NcFlatEntity *b) {
    switch (key) {
    case NC_ENTITY_KEY_NAME:
        return nc_str_equal(a->name, b->name) ||
               (!own_name(a).size && !own_name(b).size && a->name.size && b->name.size);
    case NC_ENTITY_KEY_PARENT: return nc_str_equal(a->parent, b->parent);
    case NC_ENTITY_KEY_LAYER: return a->layer == b->layer;
    default: return a->flags == b->flags;
    }
}

/* ---- For people ---- */

typedef struct {
    NcSceneChanges *changes;
    NcRenames renames;
    NcStr component;
    NcBuffer path, before, after;
} Describer;

static void add_change(Describer *describer) {
    nc_changes_add(describer->changes,
                   (NcFieldChange){nc_buffer_str(&describer->path), nc_buffer_str(&describer->before),
                                   .after = nc_buffer_str(&describer->after)});
    describer->path.size = describer->before.size = describer->after.size = 0;
}

static bool follows_rename(const Describer *describer, NcStr before, NcStr after) {
    return after.size && nc_str_equal(nc_renames_to(&describer->renames, before), after);
}

static void describe_value(void *context, const NcValueChange *change) {
    Describer *describer = context;
    if (change->type->kind == NC_TYPE_ENTITY && change->before && change->after &&
        follows_rename(describer, change->before->text, change->after->text))
        return;
    nc_buffer_put_str(&describer->path, describer->component);
    nc_buffer_put_str(&describer->path, change->path);
    if (change->before)
        nc_flat_print_value(&describer->before, change->type, *change->before, NC_PRINT_LIVE);
    if (change->after)
        nc_flat_print_value(&describer->after, change->type, *change->after, NC_PRINT_LIVE);
    add_change(describer);
}

/* The components of `entity` that `other` lacks, by the fields that are not at their defaults. */
static void describe_extras(Describer *describer, const NcFlatEntity *entity, const NcFlatEntity *other,
                            NcBuffer *side) {
    for (size_t i = 0; entity && i < entity->component_count; i++) {
        const NcFlatComponent *component = &entity->components[i];
        if (nc_flat_find_version(other, component->type) || goes_without_saying(component))
            continue;
        nc_buffer_put_str(&describer->path, component->type->name);
        nc_compare_put_override(side, &any_struct, default_of(component), with_type(component), NC_PRINT_LIVE);
        add_change(describer);
    }
}

static void describe_entity(Describer *describer, Pair pair) {
    NcFlatEntity blank = blank_entity(pair.id);
    const NcFlatEntity *a = pair.before ? pair.before : &blank, *b = pair.after ? pair.after : &blank;
    for (NcEntityKey key = NC_ENTITY_KEY_FIRST; key < NC_ENTITY_KEY_OWN_END; key++) {
        if (nc_entity_key_same(key, a, b) ||
            (key == NC_ENTITY_KEY_PARENT && follows_rename(describer, a->parent, b->parent)))
            continue;
        nc_buffer_put_str(&describer->path, nc_entity_keys[key].name);
        if (pair.before)
            nc_flat_print_key(&describer->before, a, key);
        if (pair.after)
            nc_flat_print_key(&describer->after, b, key);
        add_change(describer);
    }
    for (size_t i = 0; i < b->component_count; i++) {
        const NcFlatComponent *new = &b->components[i], *old = nc_flat_find_version(a, new->type);
        describer->component = new->type->name;
        if (old && !same_component(old, new))
            nc_compare_visit(&any_struct, with_type(old), with_type(new), describe_value, describer);
    }
    describe_extras(describer, pair.before, pair.after, &describer->before);
    describe_extras(describer, pair.after, pair.before, &describer->after);
}

void nc_resolved_diff_changes(NcFlatScene before, NcFlatScene after, NcResolvedDiffOptions options,
                              NcSceneChanges *changes) {
    Describer describer = {.changes = changes};
    PairArray pairs = pair_by_id(before, after);
    find_renames(&pairs, &describer.renames);
    NC_ARRAY_SORT(&pairs, nc_str_compare_items);
    for (size_t i = 0; i < pairs.count; i++) {
        Pair pair = pairs.items[i];
        if (!pair.before && !pair.after)
            continue;
        NcChangeKind kind = !pair.before ? NC_CHANGE_ADDED : pair.after ? NC_CHANGE_EDITED : NC_CHANGE_REMOVED;
        nc_changes_begin(changes, kind, pair.id, nc_renames_from(&describer.renames, pair.id));
        describe_entity(&describer, pair);
        if (options.annotate && kind == NC_CHANGE_EDITED)
            options.annotate(options.context, pair.before, pair.after, changes);
        nc_changes_end(changes);
    }
    NC_ARRAY_FREE(&pairs);
    nc_renames_free(&describer.renames);
    nc_buffer_free(&describer.path);
    nc_buffer_free(&describer.before);
    nc_buffer_free(&describer.after);
}

/* ---- For scripts ---- */

/* Objects are built on one line with a comma after every member, which laying them out then tidies. */
static size_t begin_member(NcBuffer *out, NcStr key) {
    size_t start = out->size;
    nc_escape_json(out, key);
    nc_buffer_put(out, ':');
    return start;
}

static void end_member(NcBuffer *out, size_t start, bool keeps_empty) {
    if (!keeps_empty && nc_str_ends_with(nc_buffer_str(out), NC_STR(":{}")))
        out->size = start;
    else
        nc_buffer_put(out, ',');
}

static void put_component_overrides(NcBuffer *out, const NcFlatEntity *a, const NcFlatEntity *b, NcPrintFields fields) {
    nc_buffer_put(out, '{');
    for (size_t i = 0; i < b->component_count; i++) {
        const NcFlatComponent *new = &b->components[i], *old = nc_flat_find_version(a, new->type);
        if (old ? same_component(old, new) : goes_without_saying(new))
            continue;
        size_t start = begin_member(out, new->type->name);
        nc_compare_put_override(out, &any_struct, old ? with_type(old) : default_of(new), with_type(new), fields);
        end_member(out, start, !old);
    }
    for (size_t i = 0; i < a->component_count; i++) {
        if (!nc_flat_find_version(b, a->components[i].type)) {
            begin_member(out, a->components[i].type->name);
            nc_buffer_put_text(out, "null,");
        }
    }
    nc_buffer_put(out, '}');
}

static void put_entity_override(NcBuffer *out, Pair pair, NcPrintFields fields) {
    if (!pair.after) {
        nc_buffer_put_text(out, "null");
        return;
    }
    NcFlatEntity blank = blank_entity(pair.id);
    const NcFlatEntity *a = pair.before ? pair.before : &blank;
    nc_buffer_put(out, '{');
    for (NcEntityKey key = NC_ENTITY_KEY_FIRST; key < NC_ENTITY_KEY_OWN_END; key++) {
        if (!nc_entity_key_same(key, a, pair.after)) {
            size_t start = begin_member(out, nc_entity_keys[key].name);
            nc_flat_print_key(out, pair.after, key);
            end_member(out, start, true);
        }
    }
    size_t start = begin_member(out, NC_STR("components"));
    put_component_overrides(out, a, pair.after, fields);
    end_member(out, start, false);
    nc_buffer_put(out, '}');
}

bool nc_resolved_diff_overrides(NcFlatScene before, NcFlatScene after, NcPrintFields fields, NcBuffer *out) {
    PairArray pairs = pair_by_id(before, after);
    NC_ARRAY_SORT(&pairs, nc_str_compare_items);
    NcBuffer line = {0};
    nc_buffer_put(&line, '{');
    size_t entities = begin_member(&line, NC_STR("entities"));
    nc_buffer_put(&line, '{');
    for (size_t i = 0; i < pairs.count; i++) {
        size_t start = begin_member(&line, pairs.items[i].id);
        put_entity_override(&line, pairs.items[i], fields);
        end_member(&line, start, !pairs.items[i].before);
    }
    nc_buffer_put(&line, '}');
    end_member(&line, entities, false);
    bool changed = line.size > entities;
    nc_buffer_put(&line, '}');
    nc_format_value(out, nc_buffer_str(&line), (NcTextLayout){.line_end = NC_STR("\n"), .indent = NC_STR("  ")});
    nc_buffer_put(out, '\n');
    nc_buffer_free(&line);
    NC_ARRAY_FREE(&pairs);
    return changed;
}

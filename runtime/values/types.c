#include "values/types.h"

#include "assets/lifetime.h"
#include "base/utf8.h"
#include "schema/builtin.h"
#include "schema/encode.h"
#include "schema/value.h"
#include "values/convert.h"
#include "values/keys.h"

#define MAX_COMPONENT_SIZE ((size_t)1 << 24)

/* ---- Looking up ---- */

static NcPool *find_pool(const NcWorld *world, NcStr name) {
    size_t index = nc_map_get(&nc_value_world(world)->type_of_name, name);
    return index == NC_NOT_FOUND ? NULL : world->pools.items[index];
}

/* The same, but NULL where the name is only that of a built-in which would give it up. */
static NcPool *find_owner(const NcWorld *world, NcStr name) {
    NcPool *pool = find_pool(world, name);
    return pool && !pool->declared.is_later_builtin ? pool : NULL;
}

NcPool *nc_types_find_stored(const NcWorld *world, const NcComponentType *stored) {
    size_t builtin = nc_builtin_identify(stored);
    return builtin == NC_NOT_FOUND ? find_owner(world, stored->name) : world->pools.items[builtin];
}

NcComponent nc_world_find_type(const NcWorld *world, NcStr name) {
    nc_types_learn(nc_world_mutable(world));
    const NcPool *pool = find_pool(world, name);
    return pool ? pool->id : 0;
}

NcComponent nc_component_find(const NcWorld *world, const char *name) {
    return nc_world_find_type(world, nc_str(name));
}

NcStr nc_world_suggest_type(const NcWorld *world, NcStr name) {
    NcSuggestion suggestion = {.typed = name};
    for (size_t i = 0; i < world->pools.count; i++)
        nc_suggest_offer(&suggestion, world->pools.items[i]->declared.name);
    return suggestion.best;
}

const char *nc_component_name(const NcWorld *world, NcComponent type) {
    const NcPool *pool = nc_registry_pool(world, type);
    return pool ? pool->declared.name.data : NULL;
}

const NcType *nc_world_type(const NcWorld *world, NcComponent type) {
    const NcPool *pool = nc_registry_pool(world, type);
    return pool ? pool->type : NULL;
}

/* ---- Types that are declared ---- */

const NcType *nc_types_keep(NcWorld *world, const NcType *type) {
    NcValueWorld *values = nc_value_world(world);
    NcBuffer bytes = {0};
    nc_encode_type(&bytes, type);
    size_t index = nc_map_get(&values->kept_type_of_bytes, nc_buffer_str(&bytes));
    if (index == NC_NOT_FOUND) {
        index = values->kept_types.count;
        nc_map_put(&values->kept_type_of_bytes, nc_str_copy(&values->arena, nc_buffer_str(&bytes)), index);
        NC_ARRAY_PUSH(&values->kept_types, nc_type_copy(&values->arena, type));
    }
    nc_buffer_free(&bytes);
    return values->kept_types.items[index];
}

/* `bytes`, which may be NULL, gives whatever lies between the fields. */
static const void *make_initial(NcWorld *world, const NcType *type, const void *bytes) {
    void *initial = nc_arena_alloc(&nc_value_world(world)->arena, 1, type->size, 16);
    if (bytes)
        nc_storage_unshare(type, memcpy(initial, bytes, type->size));
    nc_storage_write(&(NcIdScope){.world = world}, type, initial, type->initial);
    nc_storage_release(type, initial);
    return initial;
}

static void construct(NcWorld *world, const NcType *type, void *value) {
    nc_storage_write(&(NcIdScope){.world = world}, type, value, type->initial);
}

/* Renames a later built-in, whose name a game wants for a component of its own. */
static void displace(NcWorld *world, NcPool *builtin) {
    NcValueWorld *values = nc_value_world(world);
    NcStr *name = &builtin->declared.name;
    size_t index = nc_map_get(&values->type_of_name, *name);
    while (find_pool(world, *name))
        *name = nc_builtin_displaced_name(&values->arena, *name);
    nc_map_put(&values->type_of_name, *name, index);
}

/* Makes `name` lead to the pool at `index`, and gives the world's copy of it. */
static NcStr claim_name(NcWorld *world, NcStr name, size_t index) {
    NcValueWorld *values = nc_value_world(world);
    NcPool *namesake = find_pool(world, name);
    if (namesake)
        displace(world, namesake);
    name = nc_str_copy(&values->arena, name);
    nc_map_put(&values->type_of_name, name, index);
    return name;
}

static NcPool *add_pool(NcWorld *world, NcStr name, const NcType *type, bool free_storage) {
    NcPool *pool = nc_alloc(1, sizeof *pool);
    *pool = (NcPool){
        .declared = {.name = claim_name(world, name, world->pools.count), .type = type, .free_storage = free_storage},
        .type = type,
        .stride = free_storage ? sizeof(void *) : type->size,
        .free_storage = free_storage,
        .hooks = {.construct = construct,
                  .copy = nc_storage_unshare,
                  .release = nc_storage_release,
                  .settle = nc_keys_sort_all}};
    nc_registry_add_pool(world, pool);
    return pool;
}

void nc_types_init(NcWorld *world, NcAssets *assets) {
    nc_value_world(world)->assets = assets;
    NcSchema schema = nc_builtin_schema(&nc_value_world(world)->arena);
    for (uint32_t i = 0; i < schema.count; i++) {
        const NcComponentType *component = &schema.components[i];
        NcPool *pool = add_pool(world, component->name, component->type, component->free_storage);
        pool->initial = make_initial(world, pool->type, NULL);
        pool->fixed_layout = true;
        pool->declared.is_later_builtin = component->is_later_builtin;
    }
    nc_registry_pool(world, NC_COMPONENT_SCRIPT)->hooks.added = nc_world_fit_properties;
    nc_types_learn(world);
}

void nc_types_free(NcWorld *world) {
    NcValueWorld *values = nc_value_world(world);
    NC_ARRAY_FREE(&values->kept_types);
    nc_map_free(&values->type_of_name);
    nc_map_free(&values->kept_type_of_bytes);
    nc_arena_free(&values->arena);
}

NcAssets *nc_world_assets(const NcWorld *world) {
    return nc_value_world(world)->assets;
}

NcPool *nc_types_adopt(NcWorld *world, const NcComponentType *component) {
    NcPool *pool = nc_types_find_stored(world, component);
    for (size_t i = 0; i < component->old_name_count && !pool; i++) {
        NcPool *former = find_owner(world, component->old_names[i]);
        if (former && former->from_pack) {
            pool = former;
            pool->declared.name = claim_name(world, component->name, pool->id - 1);
        }
    }
    if (!pool) {
        pool = add_pool(world, component->name, nc_types_keep(world, component->type), component->free_storage);
        pool->initial = make_initial(world, pool->type, NULL);
        pool->from_pack = true;
    }
    /* Saves, older packs and scripts may still use an old name. */
    for (size_t i = 0; i < component->old_name_count; i++) {
        if (!find_owner(world, component->old_names[i]))
            claim_name(world, component->old_names[i], pool->id - 1);
    }
    return pool;
}

static NcSchema read_schema(const NcWorld *world, const NcMount *mount, NcArena *arena) {
    NcSchema schema = {0};
    NcWireReader reader = {.rest = mount->pack.info.schema};
    if (reader.rest.size == 0 || nc_decode_schema(arena, &reader, &schema))
        return schema;
    nc_log(world->log, NC_LOG_WARNING, "%s: its component declarations cannot be read", mount->path.data);
    return (NcSchema){0};
}

/* Moves every component of a pool to another version of its type. */
static void migrate(NcWorld *world, NcPool *pool, const NcType *type) {
    NcArena arena = {0};
    NcValue *values = NC_NEW_ARRAY(&arena, NcValue, pool->count);
    for (uint32_t row = 0; row < pool->count; row++) {
        NcValue old = nc_storage_read(world, pool->type, nc_pool_value(pool, row), &arena);
        values[row] = nc_value_copy(&arena, type, nc_convert(&arena, type, pool->type, old));
        nc_storage_release(pool->type, nc_pool_value(pool, row));
    }
    nc_pool_retype(pool, type);
    for (uint32_t row = 0; row < pool->count; row++)
        nc_storage_write(&(NcIdScope){.world = world}, type, nc_pool_value(pool, row), values[row]);
    nc_arena_free(&arena);
}

static void redeclare(NcWorld *world, NcPool *pool, const NcType *declared) {
    const NcType *type = nc_types_keep(world, declared);
    if (type == pool->type)
        return;
    if (!nc_convert_is_needless(type, pool->type)) {
        if (pool->fixed_layout) {
            nc_log(world->log, NC_LOG_WARNING,
                   "the fields of %s have changed, but the program keeps those that it was compiled with",
                   pool->declared.name.data);
            return;
        }
        migrate(world, pool, type);
    } else if (type->ranges_hash != pool->type->ranges_hash && !pool->fixed_layout) {
        migrate(world, pool, type);
    }
    pool->type = pool->declared.type = type;
    pool->initial = make_initial(world, type, NULL);
}

/* The last pack to declare a component has its way. */
static void learn(NcWorld *world, size_t first_mount, bool redeclaring) {
    const NcMounts *mounts = nc_assets_mounts(nc_world_assets(world));
    nc_value_world(world)->known_mounts = mounts->count;
    NcArena arena = {0};
    NcMap seen = {0};
    for (size_t i = mounts->count; i-- > first_mount;) {
        NcSchema schema = read_schema(world, &mounts->items[i], &arena);
        for (uint32_t c = 0; c < schema.count; c++) {
            NcPool *pool = nc_types_adopt(world, &schema.components[c]);
            if (redeclaring && pool->from_pack && nc_map_add(&seen, pool->declared.name, i) == i)
                redeclare(world, pool, schema.components[c].type);
        }
    }
    nc_map_free(&seen);
    nc_arena_free(&arena);
}

void nc_types_learn(NcWorld *world) {
    NcValueWorld *values = nc_value_world(world);
    if (values->known_mounts < nc_assets_mounts(nc_world_assets(world))->count)
        learn(world, values->known_mounts, false);
}

void nc_types_relearn(NcWorld *world) {
    learn(world, 0, true);
}

NcResult nc_component_bind(NcWorld *world, const char *name, size_t size, uint64_t layout, NcComponent *type) {
    NcPool *pool = nc_registry_pool(world, nc_component_find(world, name));
    *type = 0;
    if (!pool)
        return nc_world_fail_unknown(world, "component", nc_str(name), nc_world_suggest_type(world, nc_str(name)));
    if (pool->type->size != size || pool->type->layout_hash != layout)
        return nc_world_fail(world, NC_ERROR_LAYOUT,
                             "the struct %s differs from the pack's; run `scenec header` again, and recompile", name);
    pool->fixed_layout = true;
    *type = pool->id;
    return NC_OK;
}

/* ---- Types that are registered ---- */

static bool is_name(const char *name) {
    NcStr text = nc_str(name);
    return text.size > 0 && !strpbrk(name, ".[") && nc_utf8_find_invalid(text) == NC_NOT_FOUND;
}

/* NULL where the member cannot be described. */
static NcType *make_member_type(NcArena *arena, const NcFieldInfo *member) {
    if ((unsigned)member->kind > NC_VARIANT_ASSET || member->kind == NC_VARIANT_ENUM)
        return NULL;
    NcType *type = nc_type_new(arena, (NcTypeKind)member->kind);
    if (member->kind == NC_VARIANT_ASSET) {
        type->asset_kind = nc_asset_kind_parse(nc_str(member->asset_kind));
        if (type->asset_kind == NC_ASSET_NONE)
            return NULL;
    }
    return nc_type_finish(arena, type);
}

static NcResult describe_member(NcWorld *world, const NcComponentInfo *info, size_t index, NcField *fields) {
    NcValueWorld *values = nc_value_world(world);
    const NcFieldInfo *member = &info->fields[index];
    NcType *type = is_name(member->name) ? make_member_type(&values->arena, member) : NULL;
    if (!type)
        return nc_world_fail(world, NC_ERROR_INVALID, "field %zu of %s needs a name and a simple kind", index,
                             info->name);
    if (member->offset % type->alignment || !nc_range_fits(member->offset, 1, type->size, info->size))
        return nc_world_fail(world, NC_ERROR_LAYOUT, "%s.%s does not fit its struct", info->name, member->name);
    for (size_t i = 0; i < index; i++) {
        size_t other = info->fields[i].offset;
        if (nc_str_is(fields[i].name, member->name) ||
            (other < member->offset + type->size && member->offset < other + fields[i].type->size))
            return nc_world_fail(world, NC_ERROR_LAYOUT, "%s.%s repeats or overlaps another field", info->name,
                                 member->name);
    }
    if (info->initial && !(type->kinds & NC_KINDS_REFERENCES)) {
        NcValue initial = nc_storage_read(world, type, (const uint8_t *)info->initial + member->offset, &values->arena);
        type->initial = nc_value_copy(&values->arena, type, initial);
    } else if (!info->initial && type->kind != NC_TYPE_QUAT) {
        type->initial = (NcValue){0};
    }
    fields[index] = (NcField){.name = nc_str_copy(&values->arena, nc_str(member->name)), .type = type};
    return NC_OK;
}

/* The declared struct, with the offsets and the size that the C compiler chose. No blob has its layout. */
static const NcType *lay_out(NcArena *arena, const NcType *declared, const NcComponentInfo *info) {
    NcType *type = nc_arena_copy(arena, declared, sizeof *declared);
    NcField *fields = nc_arena_copy(arena, declared->fields, declared->field_count * sizeof *fields);
    for (size_t i = 0; i < info->field_count; i++)
        fields[i].offset = (uint32_t)info->fields[i].offset;
    type->fields = fields;
    type->size = (uint32_t)info->size;
    type->layout_hash = ~declared->layout_hash;
    return type;
}

NcResult nc_component_register(NcWorld *world, const NcComponentInfo *info, NcComponent *type) {
    NcValueWorld *values = nc_value_world(world);
    *type = 0;
    if (!is_name(info->name) || info->size == 0 || info->size > MAX_COMPONENT_SIZE || info->field_count > info->size)
        return nc_world_fail(world, NC_ERROR_INVALID, "a component needs a name, and a size from 1 byte to 16 MiB");
    nc_types_learn(world);
    if (find_owner(world, nc_str(info->name)))
        return nc_world_fail(world, NC_ERROR_EXISTS, "there is a component %s already; bind a pack's types instead",
                             info->name);

    NcField *fields = NC_NEW_ARRAY(&values->arena, NcField, info->field_count);
    for (size_t i = 0; i < info->field_count; i++) {
        NcResult result = describe_member(world, info, i, fields);
        if (result != NC_OK)
            return result;
    }
    NcType *declared = nc_type_new(&values->arena, NC_TYPE_STRUCT);
    declared->fields = fields;
    declared->field_count = (uint32_t)info->field_count;
    nc_type_finish(&values->arena, declared);

    NcPool *pool = add_pool(world, nc_str(info->name), lay_out(&values->arena, declared, info), info->free_storage);
    pool->declared.type = declared;
    pool->initial = make_initial(world, pool->type, info->initial);
    pool->fixed_layout = true;
    pool->unsaved = info->field_count == 0;
    *type = pool->id;
    return NC_OK;
}

/* ---- Script.properties ---- */

void nc_world_set_properties_resolver(NcWorld *world, NcPropertiesResolver *resolve, void *context) {
    NcValueWorld *values = nc_value_world(world);
    values->resolve_properties = resolve;
    values->resolver_context = context;
}

void nc_properties_convert(NcWorld *world, NcProperties *properties, const NcType *type) {
    if (properties->type && nc_convert_is_needless(type, properties->type) &&
        type->ranges_hash == properties->type->ranges_hash) {
        properties->type = type;
        return;
    }
    NcArena arena = {0};
    NcValue value = type->initial;
    if (properties->type) {
        NcValue old = nc_storage_read(world, properties->type, properties->data, &arena);
        value = nc_value_copy(&arena, type, nc_convert(&arena, type, properties->type, old));
    }
    nc_storage_write(&(NcIdScope){.world = world}, type, nc_storage_retype(properties, type), value);
    nc_arena_free(&arena);
}

static NcProperties *properties_of(const NcWorld *world, NcEntity entity) {
    NcScript *script = (NcScript *)nc_component_get(world, entity, NC_COMPONENT_SCRIPT);
    return script ? &script->properties : NULL;
}

void nc_world_fit_properties(NcWorld *world, NcEntity entity) {
    NcValueWorld *values = nc_value_world(world);
    const NcScript *script = nc_component_get(world, entity, NC_COMPONENT_SCRIPT);
    if (!script || !script->path.id || !values->resolve_properties)
        return;
    const NcType *type = values->resolve_properties(values->resolver_context, script->path);
    NcProperties *properties = properties_of(world, entity);
    if (type && properties && type != properties->type)
        nc_properties_convert(world, properties, type);
}

void nc_world_reset_properties(NcWorld *world, NcEntity entity) {
    NcProperties *properties = properties_of(world, entity);
    if (properties)
        nc_storage_retype(properties, NULL);
    nc_world_fit_properties(world, entity);
}

void nc_properties_fit_all(NcWorld *world) {
    const NcPool *scripts = nc_registry_pool(world, NC_COMPONENT_SCRIPT);
    for (uint32_t row = 0; row < scripts->count; row++) {
        NcEntity entity = *nc_pool_entity(scripts, row);
        if (nc_entity_is_alive(world, entity)) /* the script of a removed entity may have gone with it */
            nc_world_fit_properties(world, entity);
    }
}

/* Names what a save could not bring back. It needs no help from the merge: whatever the save has otherwise than its
   excerpt does is the game's doing, and is looked for in the world that came of it. */
#include "scenes/save.h"

#include "registry/entity.h"
#include "scenes/snapshot.h"
#include "values/convert.h"

enum { MOST_IDS_IN_A_LINE = 100 };

/* One line of the log: a reason, and the entities that it holds for. */
typedef struct {
    NcLogLevel level;
    NcStr reason;
    NcBuffer ids;
    size_t count;
} Loss;

typedef struct {
    const NcWorld *world;
    const NcSave *save;
    const NcEntity *entities;
    NcFlatEntity *built; /* by row of the live entities; zeroed where no excerpt has it */
    bool *is_named_gone; /* by the same rows */
    uint32_t row;        /* the one being looked at */
    NC_ARRAY(Loss) losses;
    NcMap loss_of_reason;
    NcArena arena, scratch;
} Audit;

/* A struct or a script's properties, with its type; zeroed for none. */
typedef struct {
    const NcType *type;
    NcValue value;
} Record;

static void add_loss(Audit *audit, NcLogLevel level, NcStr reason, NcStr id) {
    size_t index = nc_map_get(&audit->loss_of_reason, reason);
    if (index == NC_NOT_FOUND) {
        index = audit->losses.count;
        NC_ARRAY_PUSH(&audit->losses, (Loss){.level = level, .reason = nc_str_copy(&audit->arena, reason)});
        nc_map_put(&audit->loss_of_reason, audit->losses.items[index].reason, index);
    }
    Loss *loss = &audit->losses.items[index];
    if (loss->count++ < MOST_IDS_IN_A_LINE)
        nc_buffer_format(&loss->ids, "%s'%.*s'", loss->ids.size ? ", " : "", NC_STR_ARG(id));
}

static bool is_gone(const Audit *audit) {
    return !nc_node_is_alive(audit->world, audit->entities[audit->row]);
}

/* Of the entity being looked at. One that is gone is named once, whatever went with it. */
static void lose(Audit *audit, NcLogLevel level, NcStr part, const char *what_happened) {
    NcStr id = nc_scene_row_id(&audit->save->live.view, audit->row);
    if (!is_gone(audit)) {
        add_loss(audit, level, nc_str_format(&audit->scratch, "%.*s %s", NC_STR_ARG(part), what_happened), id);
    } else if (!audit->is_named_gone[audit->row]) {
        audit->is_named_gone[audit->row] = true;
        add_loss(audit, NC_LOG_WARNING, NC_STR("the update has removed entities, whose saved state is left out"), id);
    }
}

static void lose_to_update(Audit *audit, NcStr part) {
    lose(audit, NC_LOG_INFO, part, "has changed both in the save and in the update, and the update wins");
}

/* ---- Entities ---- */

static bool is_still_built(const NcSaveSource *source, uint32_t row) {
    const NcSceneView *excerpt = &source->excerpt.view, *present = &source->present->view;
    if (source->name.kind == NC_ASSET_SCENE)
        return nc_scene_find(present, nc_scene_row_id(excerpt, row)) != NC_NOT_FOUND;
    return row == 0 || nc_prototype_find_inner(present, nc_prototype_inner_id(excerpt, row)) != NC_NOT_FOUND;
}

/* `entities` are those of the origin's excerpt. */
static void find_built(Audit *audit, const NcSaveOrigin *origin, const NcFlatEntity *entities) {
    const NcSaveSource *source = &audit->save->sources.items[origin->source];
    const NcSceneView *excerpt = &source->excerpt.view;
    for (uint32_t i = 0; i < excerpt->entity_count; i++) {
        size_t row = nc_scene_find(excerpt, entities[i].id);
        NcFlatEntity built = nc_prototype_spawned_entity(excerpt, origin->id, entities[i], &audit->arena);
        size_t live_row = nc_scene_find(&audit->save->live.view, built.id);
        if (origin->members.data[row] && live_row != NC_NOT_FOUND)
            audit->built[live_row] = built;
        else if (origin->kind != NC_SAVE_UNLOADED && source->present && !is_still_built(source, (uint32_t)row))
            add_loss(audit, NC_LOG_INFO,
                     NC_STR("the update has removed or renamed entities that the game had destroyed"), built.id);
    }
}

static void check_keys(Audit *audit) {
    NcFlatEntity saved = nc_scene_row_keys(&audit->save->live.view, audit->row), built = audit->built[audit->row];
    bool new_name = !nc_str_equal(saved.name, built.name), new_parent = !nc_str_equal(saved.parent, built.parent),
         new_layer = saved.layer != built.layer;
    if (is_gone(audit)) {
        if (!built.id.size || new_name || new_parent || new_layer || saved.flags != built.flags)
            lose_to_update(audit, NC_STR(""));
        return;
    }
    /* Flags merge one by one, so they cannot clash. */
    NcFlatEntity now = nc_snapshot_keys(audit->world, audit->entities[audit->row].index);
    if (new_name && !nc_str_equal(saved.name, now.name))
        lose_to_update(audit, NC_STR("the name"));
    if (new_parent && !nc_str_equal(saved.parent, now.parent))
        lose_to_update(audit, NC_STR("the parent"));
    if (new_layer && saved.layer != now.layer)
        lose_to_update(audit, NC_STR("the layer"));
}

/* ---- Components ---- */

static void check_asset(void *context, const NcType *type, NcStr name) {
    Audit *audit = context;
    NcAssets *assets = nc_world_assets(audit->world);
    if (!nc_asset_exists(assets, nc_asset_intern(assets, name, type->asset_kind)))
        lose(audit, NC_LOG_WARNING, name, "is in no pack, but the save refers to it");
}

/* NULL for no record. */
static const NcValue *fields_as(Audit *audit, const NcType *type, Record record) {
    return record.type ? nc_convert(&audit->scratch, type, record.type, record.value).fields : NULL;
}

static Record properties_in(const NcValue *fields, uint32_t index) {
    return fields ? (Record){fields[index].properties.type, fields[index]} : (Record){0};
}

/* Everything is compared in the type that it was saved with. A value that does not survive the way to today's type and
   back no longer fits. */
static void check_fields(Audit *audit, NcStr name, Record saved, Record built, Record now) {
    const NcValue *before = fields_as(audit, saved.type, built), *after = fields_as(audit, saved.type, now);
    for (uint32_t i = 0; saved.type && i < saved.type->field_count; i++) {
        const NcField *field = &saved.type->fields[i];
        NcValue value = saved.value.fields[i];
        if (field->transient || (before && nc_value_equal(field->type, before[i], value)))
            continue;
        if (after && nc_value_equal(field->type, after[i], value)) {
            nc_value_visit_references(field->type, value, NC_KIND_BIT(NC_TYPE_ASSET), check_asset, audit);
            continue;
        }
        NcStr path = nc_str_format(&audit->scratch, "%.*s.%.*s", NC_STR_ARG(name), NC_STR_ARG(field->name));
        if (field->type->kind == NC_TYPE_PROPERTIES) {
            check_fields(audit, path, properties_in(saved.value.fields, i), properties_in(before, i),
                         properties_in(after, i));
            continue;
        }
        Record fitted = {now.type, nc_value_struct(now.type ? fields_as(audit, now.type, saved) : NULL)};
        if (!after)
            lose(audit, NC_LOG_WARNING, path, "has been removed by the update, and its saved value is left out");
        else if (!nc_value_equal(field->type, fields_as(audit, saved.type, fitted)[i], value))
            lose(audit, NC_LOG_WARNING, path, "is no longer declared as it was, and its saved value does not fit");
        else if (field->type->element || field->type->fields)
            lose(audit, NC_LOG_INFO, path, "has changed both in the save and in the update, and the two are merged");
        else
            lose_to_update(audit, path);
    }
}

static void check_component(Audit *audit, const NcSceneColumn *column, uint32_t at, const NcPool *pool) {
    const NcComponentType *component = &column->component;
    Record saved = {component->type, nc_scene_value(&audit->save->live.view, component->type,
                                                    nc_scene_column_value(column, at), &audit->scratch)};
    Record built = {0}, now = {0};
    const NcFlatEntity *entity = &audit->built[audit->row];
    for (uint32_t i = 0; i < entity->component_count; i++)
        if (nc_str_equal(entity->components[i].type->name, component->name))
            built = (Record){entity->components[i].type->type, nc_value_struct(entity->components[i].fields)};
    uint32_t row = is_gone(audit) ? NC_NO_ROW : nc_pool_find(pool, audit->entities[audit->row]);
    if (row != NC_NO_ROW)
        now =
            (Record){pool->type, nc_storage_read(audit->world, pool->type, nc_pool_value(pool, row), &audit->scratch)};
    else if (!built.type) /* the game added it, and it may have no fields to miss */
        lose_to_update(audit, component->name);
    check_fields(audit, component->name, saved, built, now);
}

static void check_columns(Audit *audit) {
    const NcPrototype *live = &audit->save->live;
    for (uint32_t number = 0; number < live->view.column_count; number++) {
        const NcSceneColumn *column = &live->view.columns[number];
        if (!live->pools[number])
            nc_log(audit->world->log, NC_LOG_WARNING, "%s: the component %.*s no longer exists, and is left out",
                   audit->save->path.data, NC_STR_ARG(column->component.name));
        for (uint32_t at = 0; live->pools[number] && at < column->count; at++) {
            audit->row = nc_scene_column_row(column, at);
            check_component(audit, column, at, live->pools[number]);
            nc_arena_reset(&audit->scratch);
        }
    }
}

/* A save of version 1 cannot tell the game's values from the author's, so what it loses may be no loss at all. */
static void log_loss(const Audit *audit, Loss *loss) {
    if (loss->count > MOST_IDS_IN_A_LINE)
        nc_buffer_format(&loss->ids, " and %zu more", loss->count - MOST_IDS_IN_A_LINE);
    nc_log(audit->world->log, audit->save->version == 1 ? NC_LOG_INFO : loss->level, "%s: %s: %s",
           audit->save->path.data, loss->reason.data, nc_buffer_str(&loss->ids).data);
    nc_buffer_free(&loss->ids);
}

void nc_save_report_losses(const NcWorld *world, const NcSave *save, const NcEntity *entities) {
    Audit audit = {.world = world, .save = save, .entities = entities};
    audit.built = NC_NEW_ARRAY(&audit.arena, NcFlatEntity, save->live.view.entity_count);
    audit.is_named_gone = NC_NEW_ARRAY(&audit.arena, bool, save->live.view.entity_count);
    const NcFlatEntity **excerpts = NC_NEW_ARRAY(&audit.arena, const NcFlatEntity *, save->sources.count);
    for (size_t i = 0; i < save->sources.count; i++)
        excerpts[i] = nc_scene_entities(&save->sources.items[i].excerpt.view, &audit.arena);
    for (size_t i = 0; i < save->origins.count; i++)
        find_built(&audit, &save->origins.items[i], excerpts[save->origins.items[i].source]);

    for (; audit.row < save->live.view.entity_count; audit.row++)
        check_keys(&audit);
    check_columns(&audit);

    for (size_t i = 0; i < audit.losses.count; i++)
        log_loss(&audit, &audit.losses.items[i]);
    NC_ARRAY_FREE(&audit.losses);
    nc_map_free(&audit.loss_of_reason);
    nc_arena_free(&audit.arena);
    nc_arena_free(&audit.scratch);
}

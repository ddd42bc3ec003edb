#include "prefabdiff/changes.h"

#include "base/escape.h"

static NcStr keep(NcSceneChanges *changes, NcStr text) {
    return text.size ? nc_str_copy(&changes->arena, text) : NC_STR("");
}

void nc_changes_begin(NcSceneChanges *changes, NcChangeKind kind, NcStr id, NcStr old_id) {
    NC_ARRAY_PUSH(&changes->entities, (NcEntityChange){kind, id, old_id, .first_field = changes->fields.count});
}

void nc_changes_add(NcSceneChanges *changes, NcFieldChange field) {
    field.path = keep(changes, field.path);
    field.before = keep(changes, field.before);
    field.after = keep(changes, field.after);
    field.note = keep(changes, field.note);
    NC_ARRAY_PUSH(&changes->fields, field);
    NC_ARRAY_LAST(&changes->entities).field_count++;
}

void nc_changes_summarise(NcSceneChanges *changes, NcStr summary) {
    NC_ARRAY_LAST(&changes->entities).summary = keep(changes, summary);
}

void nc_changes_end(NcSceneChanges *changes) {
    NcEntityChange *entity = &NC_ARRAY_LAST(&changes->entities);
    if (entity->kind == NC_CHANGE_EDITED && entity->field_count == 0 && entity->old_id.size == 0) {
        changes->entities.count--;
        return;
    }
    entity->id = keep(changes, entity->id);
    entity->old_id = keep(changes, entity->old_id);
}

void nc_changes_free(NcSceneChanges *changes) {
    NC_ARRAY_FREE(&changes->entities);
    NC_ARRAY_FREE(&changes->fields);
    nc_arena_free(&changes->arena);
}

static bool is_move(const NcEntityChange *entity, const NcFieldChange *field) {
    return entity->kind == NC_CHANGE_EDITED && entity->id.size && nc_str_is(field->path, "parent");
}

const char *nc_changes_verb(const NcSceneChanges *changes, const NcEntityChange *entity) {
    if (entity->kind != NC_CHANGE_EDITED)
        return entity->kind == NC_CHANGE_ADDED ? "added" : "removed";
    if (entity->old_id.size)
        return "renamed";
    for (size_t i = 0; i < entity->field_count; i++)
        if (is_move(entity, &changes->fields.items[entity->first_field + i]))
            return "moved";
    return "changed";
}

void nc_changes_put_summary(NcBuffer *out, const NcSceneChanges *changes) {
    static const char *const verbs[] = {"added", "removed", "renamed", "moved", "changed"};
    size_t counts[NC_COUNT_OF(verbs)] = {0}, start = out->size;
    for (size_t i = 0; i < changes->entities.count; i++) {
        const char *verb = nc_changes_verb(changes, &changes->entities.items[i]);
        for (size_t v = 0; v < NC_COUNT_OF(verbs); v++)
            counts[v] += strcmp(verb, verbs[v]) == 0;
    }
    for (size_t v = 0; v < NC_COUNT_OF(verbs); v++)
        if (counts[v])
            nc_buffer_format(out, "%s%zu %s", out->size > start ? ", " : "", counts[v], verbs[v]);
    if (out->size == start)
        nc_buffer_put_text(out, "no changes");
}

void nc_text_put(NcBuffer *out, NcStr text, const char *style, bool color) {
    if (color)
        nc_buffer_format(out, "\x1b[%sm", style);
    nc_escape_terminal(out, text);
    if (color)
        nc_buffer_put_text(out, "\x1b[0m");
}

static void put_value(NcBuffer *out, NcStr value, bool is_default, const char *style, bool color) {
    nc_text_put(out, value, style, color);
    if (is_default)
        nc_text_put(out, NC_STR(" (default)"), NC_STYLE_DIM, color);
}

static void put_field(NcBuffer *out, const NcFieldChange *field, bool color) {
    bool has_before = field->before.size > 0, has_after = field->after.size > 0;
    nc_buffer_put_text(out, "    ");
    if (has_before != has_after)
        nc_text_put(out, has_after ? NC_STR("+ ") : NC_STR("- "), has_after ? NC_STYLE_GREEN : NC_STYLE_RED, color);
    else
        nc_buffer_put_text(out, "  ");
    nc_escape_terminal(out, field->path);
    nc_buffer_put_text(out, field->path.size ? ": " : "");
    if (has_before)
        put_value(out, field->before, field->before_is_default, NC_STYLE_RED, color);
    nc_buffer_put_text(out, has_before && has_after ? " -> " : "");
    if (has_after)
        put_value(out, field->after, field->after_is_default, NC_STYLE_GREEN, color);
    if (field->note.size)
        nc_text_put(out, field->note, NC_STYLE_YELLOW, color);
    nc_buffer_put(out, '\n');
}

void nc_changes_put_text(NcBuffer *out, const NcSceneChanges *changes, bool color) {
    static const struct {
        const char *sign, *style;
    } looks[] = {[NC_CHANGE_ADDED] = {"+ ", NC_STYLE_BOLD ";" NC_STYLE_GREEN},
                 [NC_CHANGE_REMOVED] = {"- ", NC_STYLE_BOLD ";" NC_STYLE_RED},
                 [NC_CHANGE_EDITED] = {"~ ", NC_STYLE_BOLD ";" NC_STYLE_YELLOW}};
    for (size_t i = 0; i < changes->entities.count; i++) {
        const NcEntityChange *entity = &changes->entities.items[i];
        nc_text_put(out, nc_str(looks[entity->kind].sign), looks[entity->kind].style, color);
        nc_text_put(out, entity->id.size ? entity->id : NC_STR("(the file)"), looks[entity->kind].style, color);
        if (entity->summary.size) {
            nc_buffer_put(out, ' ');
            nc_escape_terminal(out, entity->summary);
        } else {
            nc_buffer_format(out, " (%s%s", nc_changes_verb(changes, entity), entity->old_id.size ? " from " : "");
            nc_escape_terminal(out, entity->old_id);
            nc_buffer_put(out, ')');
        }
        nc_buffer_put(out, '\n');
        for (size_t f = 0; f < entity->field_count; f++)
            put_field(out, &changes->fields.items[entity->first_field + f], color);
    }
}

static void put_field_json(NcJsonWriter *json, const NcFieldChange *field) {
    nc_json_begin_object(json, NULL);
    nc_json_write_str(json, "path", field->path);
    if (field->before.size)
        nc_json_write_raw(json, "before", field->before);
    if (field->after.size)
        nc_json_write_raw(json, "after", field->after);
    if (field->note.size)
        nc_json_write_str(json, "note", field->note);
    nc_json_end_object(json);
}

void nc_changes_put_json(NcJsonWriter *json, const char *key, const NcSceneChanges *changes) {
    nc_json_begin_array(json, key);
    for (size_t i = 0; i < changes->entities.count; i++) {
        const NcEntityChange *entity = &changes->entities.items[i];
        nc_json_begin_object(json, NULL);
        nc_json_write_str(json, "id", entity->id);
        nc_json_write_text(json, "change", nc_changes_verb(changes, entity));
        if (entity->old_id.size)
            nc_json_write_str(json, "old_id", entity->old_id);
        if (entity->summary.size)
            nc_json_write_str(json, "summary", entity->summary);
        nc_json_begin_array(json, "fields");
        for (size_t f = 0; f < entity->field_count; f++)
            put_field_json(json, &changes->fields.items[entity->first_field + f]);
        nc_json_end_array(json);
        nc_json_end_object(json);
    }
    nc_json_end_array(json);
}

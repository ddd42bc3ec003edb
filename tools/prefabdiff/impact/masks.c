/* A change is masked where an entity changed in some prefab below it, and the same part did not change in the file one
   layer up, nor in any above that. That file holds the override. */
#include "prefabdiff/impact/impact.h"

#include "base/hash.h"
#include "base/limit.h"

/* An entity as one file of its chain of prefabs has it. */
typedef struct {
    NcImpactFile *file;
    const NcEntityChange *change;
} Layer;

/* Indices shift from layer to layer, so a list counts as one part. */
static NcStr part_of(NcStr path) {
    for (size_t i = 0; i + 1 < path.size; i++)
        if (path.data[i] == '[' && path.data[i + 1] != '"')
            return nc_str_slice(path, 0, i);
    return path;
}

static const NcFieldChange *fields_of(Layer layer) {
    return &layer.file->value_changes.fields.items[layer.change->first_field];
}

/* Holds each changed part, and with the value 0 each part above one. */
static void add_parts(NcMap *parts, Layer layer) {
    for (size_t i = 0; layer.change && i < layer.change->field_count; i++) {
        NcStr part = part_of(fields_of(layer)[i].path);
        nc_map_put(parts, part, 1);
        for (size_t end = 1; end < part.size; end++)
            if (part.data[end] == '.' || part.data[end] == '[')
                nc_map_add(parts, nc_str_slice(part, 0, end), 0);
    }
}

static bool overlaps(const NcMap *parts, NcStr part) {
    for (size_t end = 1; end < part.size; end++)
        if ((part.data[end] == '.' || part.data[end] == '[') && nc_map_get(parts, nc_str_slice(part, 0, end)) == 1)
            return true;
    return nc_map_get(parts, part) != NC_NOT_FOUND;
}

static NcStr describe(NcArena *arena, const NcFieldChange *field, NcStr prefab, NcStr holder) {
    NcStr before = field->before.size ? field->before : NC_STR("nothing");
    NcStr after = field->after.size ? field->after : NC_STR("nothing");
    return nc_str_format(arena, "%.*s -> %.*s in %.*s is overridden in %.*s", NC_STR_ARG(before), NC_STR_ARG(after),
                         NC_STR_ARG(prefab), NC_STR_ARG(holder));
}

static uint64_t hash_place(NcStr id, NcStr path) {
    return nc_hash64_seeded(path.data, path.size, nc_hash64(id.data, id.size));
}

/* `explained` holds the places of the findings that say more than "masked" would. */
static void report_layers(NcImpact *impact, const NcIntMap *explained, NcStr id, const Layer *layers, size_t count) {
    NcArena scratch = {0};
    NcMap above = {0};
    for (size_t depth = 1; depth < count; depth++) {
        Layer layer = layers[depth];
        add_parts(&above, layers[depth - 1]);
        for (size_t i = 0; layer.change && layer.change->kind == NC_CHANGE_EDITED && i < layer.change->field_count;
             i++) {
            const NcFieldChange *field = &fields_of(layer)[i];
            NcStr holder = layers[depth - 1].file->name;
            if (!overlaps(&above, part_of(field->path)) &&
                nc_int_map_get(explained, hash_place(id, field->path)) == NC_NOT_FOUND)
                nc_impact_add_finding(impact, layers[0].file,
                                      (NcFinding){NC_FINDING_MASKED, id, field->path,
                                                  describe(&scratch, field, layer.file->name, holder), holder});
        }
    }
    nc_map_free(&above);
    nc_arena_free(&scratch);
}

static void find_masks_of(NcImpact *impact, const NcIntMap *explained, NcImpactFile *file, uint32_t index) {
    Layer layers[NC_LIMIT_PREFAB_DEPTH + 2] = {{file, NULL}};
    const NcResolved *resolved = file->versions[NC_AFTER];
    NcStr id = resolved->entities[index].id;
    size_t count = 1;
    bool changed_below = false;
    for (const NcResolved *prefab; count < NC_COUNT_OF(layers) && resolved->links[index].base != NC_NO_ENTITY &&
                                   (prefab = nc_resolved_prefab(resolved, index));
         resolved = prefab, count++) {
        index = resolved->links[index].base;
        layers[count].file = nc_impact_file(impact, prefab->name);
        layers[count].change = nc_impact_value_change(layers[count].file, prefab->entities[index].id);
        changed_below |= layers[count].change != NULL;
    }
    if (!changed_below)
        return;
    layers[0].change = nc_impact_value_change(file, id);
    if (!layers[0].change || layers[0].change->kind == NC_CHANGE_EDITED)
        report_layers(impact, explained, id, layers, count);
}

void nc_impact_find_masks(NcImpact *impact, NcImpactFile *file) {
    NcIntMap explained = {0};
    for (size_t i = 0; i < file->findings.count; i++)
        nc_int_map_put(&explained, hash_place(file->findings.items[i].id, file->findings.items[i].path), i);
    for (uint32_t i = 0; i < file->versions[NC_AFTER]->count; i++)
        find_masks_of(impact, &explained, file, i);
    nc_int_map_free(&explained);
}

#include "scene/drift.h"

#include "scene/lay/list_reader.h"

typedef struct {
    const NcDriftSearch *asked;
    NcArena scratch;
    NcStr id;
    NcBuffer path;
} Search;

/* A part of an override at both times, with what it is laid over. */
typedef struct {
    const NcJson *written[NC_VERSION_COUNT];
    NcCursor at[NC_VERSION_COUNT];
} Part;

static void report(Search *search, NcDriftKind kind, NcStr text) {
    search->asked->listen(search->asked->context, &(NcDrift){kind, search->id, nc_buffer_str(&search->path), text});
}

static NcWrittenPairs pair_members(Search *search, const NcJson *before, const NcJson *after) {
    return nc_written_pairs(&(NcReading){.scratch = &search->scratch}, (NcCursor){0}, before, after);
}

static NcStr show(Search *search, const NcType *type, NcValue value) {
    NcBuffer text = {0};
    nc_flat_print_value(&text, type, value, NC_PRINT_EDITABLE);
    return nc_buffer_finish(&text, &search->scratch);
}

/* For each element of the old list, whether the same element, perhaps edited, is still at its index. */
static bool *find_unmoved(Search *search, Part list) {
    uint64_t *hashes[NC_VERSION_COUNT];
    size_t counts[NC_VERSION_COUNT];
    for (size_t v = 0; v < NC_VERSION_COUNT; v++) {
        counts[v] = list.at[v].base->list.count;
        hashes[v] = NC_NEW_ARRAY(&search->scratch, uint64_t, counts[v]);
        for (size_t i = 0; i < counts[v]; i++)
            hashes[v][i] = nc_value_hash_roughly(list.at[v].type->element, list.at[v].base->list.items[i]);
    }
    bool *unmoved = NC_NEW_ARRAY(&search->scratch, bool, counts[NC_BEFORE]);
    for (size_t i = 0; i < NC_MIN(counts[NC_BEFORE], counts[NC_AFTER]); i++)
        unmoved[i] = hashes[NC_BEFORE][i] == hashes[NC_AFTER][i];
    NcHunkArray hunks = {0};
    nc_sequence_diff(hashes[NC_BEFORE], counts[NC_BEFORE], hashes[NC_AFTER], counts[NC_AFTER], &hunks);
    for (size_t h = 0; h < hunks.count; h++) {
        NcHunk hunk = hunks.items[h];
        for (size_t i = 0; hunk.old_start == hunk.new_start && hunk.old_count == hunk.new_count && i < hunk.old_count;
             i++)
            unmoved[hunk.old_start + i] = true;
    }
    NC_ARRAY_FREE(&hunks);
    return unmoved;
}

static void compare_part(Search *search, Part part);

static void compare_edit_entry(Search *search, Part list, const NcListEntry entries[NC_VERSION_COUNT],
                               bool is_unmoved) {
    size_t index = entries[NC_AFTER].index, count = list.at[NC_AFTER].base->list.count;
    Part element = {0};
    for (size_t v = 0; index < count && v < NC_VERSION_COUNT; v++) {
        element.written[v] = entries[v].value;
        element.at[v] = nc_cursor_over(list.at[v].type->element, &list.at[v].base->list.items[index]);
    }
    nc_buffer_format(&search->path, "[%zu]", index);
    if (index >= count)
        report(search, NC_DRIFT_DANGLING, nc_str_format(&search->scratch, "the prefab's list now has only %zu", count));
    else if (is_unmoved)
        compare_part(search, element);
    else
        report(search, NC_DRIFT_RETARGETED,
               nc_str_format(&search->scratch, "the index now means another element: it was %s, and is %s",
                             show(search, element.at[NC_BEFORE].type, *element.at[NC_BEFORE].base).data,
                             show(search, element.at[NC_AFTER].type, *element.at[NC_AFTER].base).data));
}

static bool adds_past_end(const NcJson *json, size_t base_length) {
    NcListEdit edit = nc_list_edit_read(json, base_length);
    bool found = false;
    for (size_t i = 0; i < edit.entries.count; i++) {
        const NcListEntry *entry = &edit.entries.items[i];
        found |= entry->group == NC_LIST_ADDED && entry->fault == NC_LIST_ENTRY_OUT_OF_RANGE;
    }
    nc_list_edit_free(&edit);
    return found;
}

/* Compares the entries of one group that have the same index in the base list at both times. */
static void compare_edit_group(Search *search, Part list, NcListGroup group, const bool *unmoved) {
    const char *key = nc_list_group_keys[group];
    size_t old_count = list.at[NC_BEFORE].base->list.count, path_size = search->path.size;
    const NcJson **old_items = NC_NEW_ARRAY(&search->scratch, const NcJson *, old_count);
    for (const NcJson *item = nc_json_first(nc_json_get(list.written[NC_BEFORE], key)); item; item = item->next) {
        size_t index = nc_list_entry_read(group, item).index;
        if (index < old_count)
            old_items[index] = item;
    }
    for (const NcJson *item = nc_json_first(nc_json_get(list.written[NC_AFTER], key)); item; item = item->next) {
        NcListEntry entry = nc_list_entry_read(group, item);
        if (entry.index < old_count && old_items[entry.index])
            compare_edit_entry(search, list, (NcListEntry[]){nc_list_entry_read(group, old_items[entry.index]), entry},
                               unmoved[entry.index]);
        search->path.size = path_size;
    }
}

static void compare_list_edit(Search *search, Part list) {
    const bool *unmoved = find_unmoved(search, list);
    compare_edit_group(search, list, NC_LIST_CHANGED, unmoved);
    compare_edit_group(search, list, NC_LIST_REMOVED, unmoved);
    size_t old_count = list.at[NC_BEFORE].base->list.count;
    size_t new_count = list.at[NC_AFTER].base->list.count;
    if (new_count < old_count && adds_past_end(list.written[NC_AFTER], new_count))
        report(search, NC_DRIFT_DANGLING, NC_STR("an addition's index is past the end of the prefab's list"));
}

static void compare_members(Search *search, Part part) {
    for (size_t v = 0; v < NC_VERSION_COUNT; v++)
        part.at[v] = nc_cursor_index_keys(part.at[v], &search->scratch);
    NcWrittenPairs pairs = pair_members(search, part.written[NC_BEFORE], part.written[NC_AFTER]);
    size_t path_size = search->path.size;
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs); pair++) {
        Part member = {.written = {pair->a, pair->b}};
        for (size_t v = 0; v < NC_VERSION_COUNT; v++)
            member.at[v] = nc_cursor_member(NULL, part.at[v], pair->name);
        nc_cursor_put_step(&search->path, part.at[NC_AFTER], pair->name);
        compare_part(search, member);
        search->path.size = path_size;
    }
}

static void compare_part(Search *search, Part part) {
    if (!part.written[NC_BEFORE] || !part.written[NC_AFTER] || !part.at[NC_BEFORE].in_base)
        return;
    if (!part.at[NC_AFTER].in_base) {
        if (nc_json_type(part.written[NC_AFTER]) == NC_JSON_NULL || !part.at[NC_AFTER].type)
            report(search, NC_DRIFT_DANGLING, NC_STR("the prefab no longer has it"));
        else
            report(search, NC_DRIFT_ADDITION, NC_STR("the prefab no longer has it, so the override now adds it"));
        return;
    }
    const NcType *type = part.at[NC_AFTER].type, *old_type = part.at[NC_BEFORE].type;
    NC_ASSERT(type && old_type); /* whatever a base holds has a type */
    if (nc_json_type(part.written[NC_BEFORE]) != NC_JSON_OBJECT ||
        nc_json_type(part.written[NC_AFTER]) != NC_JSON_OBJECT || type->kind != old_type->kind)
        return;
    if (type->kind == NC_TYPE_LIST && !type->key)
        compare_list_edit(search, part);
    else
        compare_members(search, part);
}

static void compare_entity(Search *search, const NcJson *const written[NC_VERSION_COUNT],
                           const NcFlatEntity *const bases[NC_VERSION_COUNT]) {
    search->path.size = 0;
    if (!written[NC_AFTER] || !bases[NC_BEFORE])
        return;
    if (!bases[NC_AFTER]) {
        report(search, NC_DRIFT_DANGLING, NC_STR("the prefab no longer has this entity"));
        return;
    }
    NcWrittenPairs pairs = pair_members(search, nc_json_get(written[NC_BEFORE], "components"),
                                        nc_json_get(written[NC_AFTER], "components"));
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs); pair++) {
        Part part = {.written = {pair->a, pair->b}};
        NcValue values[NC_VERSION_COUNT];
        for (size_t v = 0; v < NC_VERSION_COUNT; v++) {
            const NcComponentType *type = nc_schema_find(search->asked->schemas[v], pair->name);
            const NcFlatComponent *component = nc_flat_find_component(bases[v], pair->name);
            values[v] = nc_value_struct(component ? component->fields : NULL);
            part.at[v] = nc_cursor_over(type ? type->type : NULL, component ? &values[v] : NULL);
        }
        search->path.size = 0;
        nc_buffer_put_str(&search->path, pair->name);
        compare_part(search, part);
    }
}

static void compare_instance(Search *search, const NcMember *const members[NC_VERSION_COUNT]) {
    const NcResolved *prefabs[NC_VERSION_COUNT];
    const NcJson *written[NC_VERSION_COUNT];
    const NcFlatEntity *bases[NC_VERSION_COUNT];
    for (size_t v = 0; v < NC_VERSION_COUNT; v++) {
        const NcResolved *scene = search->asked->versions[v];
        prefabs[v] = scene->prefabs[members[v] - scene->document->entities];
        if (!prefabs[v])
            return;
        written[v] = nc_json_parse(scene->document, members[v]->value, &search->scratch);
        bases[v] = prefabs[v]->root == NC_NO_ENTITY ? NULL : &prefabs[v]->entities[prefabs[v]->root];
    }
    NcStr instance = search->id = members[NC_AFTER]->name;
    if (bases[NC_AFTER])
        compare_entity(search, written, bases);
    NcWrittenPairs pairs =
        pair_members(search, nc_json_get(written[NC_BEFORE], "overrides"), nc_json_get(written[NC_AFTER], "overrides"));
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs); pair++) {
        for (size_t v = 0; v < NC_VERSION_COUNT; v++) {
            uint32_t index = nc_resolved_find_key(prefabs[v], pair->name);
            bases[v] = index == NC_NO_ENTITY ? NULL : &prefabs[v]->entities[index];
        }
        search->id = nc_str_format(&search->scratch, "%.*s/%.*s", NC_STR_ARG(instance), NC_STR_ARG(pair->name));
        compare_entity(search, (const NcJson *[]){pair->a, pair->b}, bases);
    }
}

void nc_drift_find(const NcDriftSearch *asked) {
    const NcResolved *before = asked->versions[NC_BEFORE], *after = asked->versions[NC_AFTER];
    if (!before->document || !after->document || !before->prefabs || !after->prefabs)
        return;
    Search search = {.asked = asked};
    for (size_t i = 0; i < after->document->entity_count; i++) {
        const NcMember *member = &after->document->entities[i];
        const NcMember *old = after->prefabs[i] ? nc_document_entity(before->document, member->name) : NULL;
        if (old)
            compare_instance(&search, (const NcMember *[]){old, member});
        nc_arena_reset(&search.scratch);
    }
    nc_arena_free(&search.scratch);
    nc_buffer_free(&search.path);
}

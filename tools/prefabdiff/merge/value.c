/* Merges one member: objects and keyed lists by their members, anything else as one value. Recursion is bounded by the
   nesting of the JSON. */
#include "prefabdiff/merge/merger.h"

#include "prefabdiff/changes.h"
#include "prefabdiff/likeness.h"
#include "scene/written.h"
#include "schema/list_edit.h"
#include "json/token.h"

enum { SHOWN_VALUE_BYTES = 60 };

static NcStr value_of(const NcMergeMember *member) {
    return member ? member->text.value : NC_STR("");
}

static NcJsonType type_of(const NcMergeMember *member) {
    return member ? nc_token_type(member->text.value.data[0]) : NC_JSON_NONE;
}

static bool same_bytes(NcMergeRow row, NcSide a, NcSide b) {
    return nc_str_equal(value_of(row.of[a]), value_of(row.of[b]));
}

const NcJson *nc_merge_parse(NcMerger *merger, const NcMergeMember *member) {
    return member ? nc_json_parse_text(member->text.value, merger->reading->scratch) : NULL;
}

bool nc_merge_same_meaning(NcMerger *merger, NcCursor cursor, NcMergeRow row, NcSide a, NcSide b) {
    return nc_token_same(value_of(row.of[a]), value_of(row.of[b])) ||
           nc_written_same(merger->reading, cursor, nc_merge_parse(merger, row.of[a]),
                           nc_merge_parse(merger, row.of[b]));
}

static NcStr show(NcMerger *merger, const NcMergeMember *member) {
    NcBuffer text = {0};
    nc_format_line(&text, value_of(member));
    if (text.size > SHOWN_VALUE_BYTES) {
        text.size = nc_utf8_clip(nc_buffer_str(&text), SHOWN_VALUE_BYTES).size;
        nc_buffer_put_text(&text, "...");
    }
    return nc_buffer_finish(&text, merger->reading->scratch);
}

static bool is_removal(NcCursor cursor, const NcMergeMember *member) {
    return !member || (type_of(member) == NC_JSON_NULL && (cursor.optional || cursor.kind == NC_CURSOR_ENTITY));
}

static NcMergeEntry clash(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    bool ours_gone = is_removal(cursor, row.of[NC_OURS]), theirs_gone = is_removal(cursor, row.of[NC_THEIRS]);
    if (ours_gone != theirs_gone)
        nc_merge_report(merger, "deleted by %s, edited by %s", nc_side_name(ours_gone ? NC_OURS : NC_THEIRS),
                        nc_side_name(ours_gone ? NC_THEIRS : NC_OURS));
    else
        nc_merge_report(merger, "changed two ways: ours has %s, theirs %s",
                        row.of[NC_OURS] ? show(merger, row.of[NC_OURS]).data : "nothing",
                        row.of[NC_THEIRS] ? show(merger, row.of[NC_THEIRS]).data : "nothing");
    return nc_merge_conflict(merger, row);
}

/* Nothing within it is held. */
static NcMergeEntry merge_released(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    NcSuspicion suspicion = merger->suspicion;
    merger->suspicion = (NcSuspicion){0};
    NcMergeEntry entry = nc_merge_member(merger, cursor, row);
    merger->suspicion = suspicion;
    return entry;
}

static NcMergeEntry merge_whole(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    if (nc_merge_same_meaning(merger, cursor, row, NC_OURS, NC_THEIRS))
        return nc_merge_take(merger, row, same_bytes(row, NC_BASE, NC_OURS) ? NC_THEIRS : NC_OURS);
    if (merger->suspicion.reason && nc_merge_hold(merger, row, false) == NC_HOLD_KEPT)
        return nc_merge_conflict(merger, row);
    if (!same_bytes(row, NC_BASE, NC_THEIRS) && nc_merge_same_meaning(merger, cursor, row, NC_BASE, NC_OURS))
        return nc_merge_take(merger, row, NC_THEIRS);
    if (nc_merge_same_meaning(merger, cursor, row, NC_BASE, NC_THEIRS))
        return nc_merge_take(merger, row, NC_OURS);
    return clash(merger, cursor, row);
}

static void push_entry(NcMergeEntryArray *entries, NcMergeEntry entry, NcMergeRow row, const NcMergeContainer *ours) {
    entry.was_first = row.of[NC_OURS] == ours->members;
    NC_ARRAY_PUSH(entries, entry);
}

/* Frees the entries. The root and "entities" may be huge, and are never joined. */
static NcMergeEntry finish(NcMerger *merger, NcMergeRow row, const NcMergeContainer containers[NC_SIDE_COUNT],
                           NcMergeEntryArray *entries, bool as_pieces) {
    NcArena *scratch = merger->reading->scratch;
    NcStrArray pieces = {0};
    nc_merge_emit(merger, containers, entries, &pieces);
    NC_ARRAY_FREE(entries);
    if (as_pieces) {
        NcMergeEntry entry = nc_merge_combine(merger, row, NC_STR(""));
        NcStrArray kept = {nc_arena_copy(scratch, pieces.items, pieces.count * sizeof(NcStr)), pieces.count, 0};
        entry.pieces = nc_arena_copy(scratch, &kept, sizeof kept);
        NC_ARRAY_FREE(&pieces);
        return entry;
    }
    return nc_merge_combine(merger, row, nc_pieces_finish(&pieces, scratch));
}

static bool holds_entities(NcCursor file, NcMergeRow row) {
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++)
        if (row.of[side] && type_of(row.of[side]) != NC_JSON_OBJECT)
            return false;
    return file.kind == NC_CURSOR_FILE && nc_str_is(nc_merge_row_name(row), "entities");
}

static NcMergeEntry merge_entities(NcMerger *merger, NcMergeRow row) {
    NcMergeContainer containers[NC_SIDE_COUNT];
    NcMergeEntryArray entries = {0};
    nc_merge_entities(merger, row, containers, &entries);
    return finish(merger, row, containers, &entries, true);
}

static NcMergeEntry merge_child(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    if (!merger->is_project && holds_entities(cursor, row))
        return merge_entities(merger, row);
    NcCursor child = nc_cursor_member(merger->reading, cursor, nc_merge_row_name(row));
    size_t path_size = merger->path.size;
    nc_cursor_put_step(&merger->path, cursor, nc_merge_row_name(row));
    /* Without these a new entity would be another one altogether, so they stand or fall with it. */
    bool is_vital =
        merger->is_in_new_entity && (child.key == NC_ENTITY_KEY_PARENT || child.key == NC_ENTITY_KEY_PREFAB);
    NcMergeEntry entry = is_vital ? merge_released(merger, child, row) : nc_merge_member(merger, child, row);
    merger->path.size = path_size;
    return entry;
}

static bool is_only_in(const NcMergeRow *row, NcSide side) {
    return !row->of[NC_BASE] && row->of[side] && !row->of[nc_other_side(side)];
}

/* Finds the members that one side renamed and the other edited: a declaration, a map's entry, a keyed element. Each is
   a deletion next to an addition that is much like it, and the two rows are made one. Overrides are left out, as their
   keys are the prefab's, and so is a component that still exists. */
static void join_renamed(NcMerger *merger, NcCursor cursor, NcMergeRows *rows) {
    bool is_array = nc_cursor_has_kind(cursor, NC_TYPE_LIST);
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        NcMergeRow row = rows->items[i], *last = count ? &rows->items[count - 1] : NULL;
        rows->items[count++] = row;
        if (!last || cursor.key == NC_ENTITY_KEY_OVERRIDES || cursor.kind == NC_CURSOR_ENTITY)
            continue;
        NcMergeRow old = last->of[NC_BASE] ? *last : row, new = last->of[NC_BASE] ? row : *last;
        NcSide side = old.of[NC_OURS] ? NC_THEIRS : NC_OURS, other = nc_other_side(side);
        if (!old.of[NC_BASE] || old.of[side] || !is_only_in(&new, side) || same_bytes(old, NC_BASE, other) ||
            (cursor.key == NC_ENTITY_KEY_COMPONENTS && nc_schema_find(merger->reading->schema, old.of[other]->name)))
            continue;
        NcStr name = new.of[side]->name;
        NcCursor member = is_array ? nc_cursor_element(cursor) : nc_cursor_member(merger->reading, cursor, name);
        if (nc_likeness(merger->reading, member, nc_merge_parse(merger, old.of[NC_BASE]),
                        nc_merge_parse(merger, new.of[side])) < NC_LIKENESS_ENOUGH)
            continue;
        old.of[side] = new.of[side];
        old.of[other]->name = name;
        *last = old;
        count--;
    }
    rows->count = count;
}

/* Its parts are indices into one list, so they cannot be merged one by one, even where the list's type is unknown. */
static bool looks_like_list_edit(const NcMergeContainer *object) {
    for (size_t i = 0; i < object->count; i++) {
        NcStr name = object->members[i].name;
        if (type_of(&object->members[i]) != NC_JSON_ARRAY || nc_list_group_parse(name) == NC_LIST_GROUP_COUNT)
            return false;
    }
    return object->count > 0;
}

static NcMergeEntry merge_object(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    if (nc_cursor_is_script(cursor))
        cursor = nc_cursor_with_script(merger->reading, cursor, nc_merge_parse(merger, row.of[NC_OURS]),
                                       nc_merge_parse(merger, row.of[NC_THEIRS]));
    NcMergeContainer containers[NC_SIDE_COUNT];
    nc_merge_split_all(merger, row, NC_JSON_OBJECT, containers);
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++) {
        if (cursor.kind == NC_CURSOR_UNKNOWN && looks_like_list_edit(&containers[side]))
            return merge_whole(merger, cursor, row);
        for (size_t i = 0; i < containers[side].count; i++)
            containers[side].members[i].name = nc_cursor_member_name(cursor, containers[side].members[i].name);
    }
    NcMergeRows rows;
    if (!nc_merge_align(merger, containers, false, &rows))
        return merge_whole(merger, cursor, row);
    join_renamed(merger, cursor, &rows);
    NcMergeEntryArray entries = {0};
    for (size_t i = 0; i < rows.count; i++)
        push_entry(&entries, merge_child(merger, cursor, rows.items[i]), rows.items[i], &containers[NC_OURS]);
    return finish(merger, row, containers, &entries, cursor.kind == NC_CURSOR_FILE);
}

static bool name_elements(NcMerger *merger, NcCursor cursor, NcMergeContainer containers[NC_SIDE_COUNT]) {
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++) {
        for (size_t i = 0; i < containers[side].count; i++) {
            NcMergeMember *element = &containers[side].members[i];
            if (!nc_written_element_key(cursor, nc_merge_parse(merger, element), &element->name))
                return false;
        }
    }
    return true;
}

static bool is_keyed(NcCursor cursor) {
    return cursor.key == NC_ENTITY_KEY_FLAGS || (nc_cursor_has_kind(cursor, NC_TYPE_LIST) && cursor.type->key);
}

/* The arrays of project.json are lists of patterns, rules and names, but for a command line and for the values of
   fields, which are defaults or belong to a model's nodes. */
static bool is_list_of_rules(NcMerger *merger, NcMergeRow row) {
    NcStr path = nc_buffer_str(&merger->path);
    if (!merger->is_project || nc_merge_row_name(row).size == 0 || nc_str_is(path, "converters.run"))
        return false;
    NcStr value = nc_str_starts_with(path, NC_STR("components")) ? NC_STR(".default") : NC_STR(".nodes.components");
    return nc_str_find(path, value) == NC_NOT_FOUND;
}

/* With no type to go by, any few numbers may be a vector. */
static bool may_be_vector(NcMerger *merger, const NcMergeMember *member) {
    const NcJson *array = nc_merge_parse(merger, member);
    return nc_json_count(array) <= 4 && nc_json_type(nc_json_first(array)) == NC_JSON_NUMBER;
}

static NcMergeEntry merge_array(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    NcMergeContainer containers[NC_SIDE_COUNT];
    NcMergeEntryArray entries = {0};
    nc_merge_split_all(merger, row, NC_JSON_ARRAY, containers);
    if (!is_keyed(cursor)) {
        nc_merge_list(merger, cursor, containers, is_list_of_rules(merger, row), &entries);
        return finish(merger, row, containers, &entries, false);
    }
    NcMergeRows rows;
    if (!name_elements(merger, cursor, containers) ||
        !nc_merge_align(merger, containers, cursor.key != NC_ENTITY_KEY_FLAGS, &rows))
        return merge_whole(merger, cursor, row);
    join_renamed(merger, cursor, &rows);
    for (size_t i = 0, path_size = merger->path.size; i < rows.count; i++) {
        nc_cursor_put_step(&merger->path, cursor, nc_merge_row_name(rows.items[i]));
        push_entry(&entries, nc_merge_member(merger, nc_cursor_element(cursor), rows.items[i]), rows.items[i],
                   &containers[NC_OURS]);
        merger->path.size = path_size;
    }
    return finish(merger, row, containers, &entries, false);
}

/* The indices of a list edit's additions depend on its removals, but its changes stand alone. So two edits of one can
   be merged by their groups where a side touched only the changes. */
static bool is_divisible_list_edit(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    if (!nc_cursor_has_kind(cursor, NC_TYPE_LIST) || !row.of[NC_BASE] || !row.of[NC_OURS] || !row.of[NC_THEIRS])
        return false;
    const NcJson *base = nc_merge_parse(merger, row.of[NC_BASE]);
    const char *removed = nc_list_group_keys[NC_LIST_REMOVED], *added = nc_list_group_keys[NC_LIST_ADDED];
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++) {
        const NcJson *edit = nc_merge_parse(merger, row.of[side]);
        if (nc_json_equal(nc_json_get(base, removed), nc_json_get(edit, removed)) &&
            nc_json_equal(nc_json_get(base, added), nc_json_get(edit, added)))
            return true;
    }
    return false;
}

static bool merges_as_object(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    /* What one side added is taken apart only to find the member that must be held. */
    bool may_lack = nc_cursor_absent_is_empty(cursor) || !row.of[NC_BASE];
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++)
        if (row.of[side] ? type_of(row.of[side]) != NC_JSON_OBJECT : !may_lack)
            return false;
    /* Where the base has null or an array, writing any object is an edit in itself, which merging members misses. */
    bool base_differs = row.of[NC_BASE] && type_of(row.of[NC_BASE]) != NC_JSON_OBJECT;
    return !base_differs && (nc_cursor_has_members(cursor) || is_divisible_list_edit(merger, cursor, row));
}

static bool is_empty_by_default(NcCursor cursor) {
    return cursor.key == NC_ENTITY_KEY_FLAGS ? !cursor.inherits
                                             : cursor.base && !cursor.optional && cursor.base->list.count == 0;
}

static bool merges_as_array(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    bool has_rules = is_list_of_rules(merger, row);
    bool is_list = nc_cursor_has_kind(cursor, NC_TYPE_LIST) || cursor.kind == NC_CURSOR_LIST_ENTRY ||
                   (merger->is_project && !may_be_vector(merger, row.of[NC_BASE]));
    if (cursor.key != NC_ENTITY_KEY_FLAGS && !is_list && !has_rules)
        return false;
    if (!row.of[NC_BASE] && (has_rules || cursor.key == NC_ENTITY_KEY_FLAGS) &&
        type_of(row.of[NC_OURS]) == NC_JSON_ARRAY && type_of(row.of[NC_THEIRS]) == NC_JSON_ARRAY)
        return true;
    bool may_lack = is_keyed(cursor) && is_empty_by_default(cursor);
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++)
        if (row.of[side] ? type_of(row.of[side]) != NC_JSON_ARRAY : !may_lack)
            return false;
    return true;
}

static NcMergeEntry merge_parts(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    bool is_object = merges_as_object(merger, cursor, row);
    if (!is_object && !merges_as_array(merger, cursor, row))
        return merge_whole(merger, cursor, row);
    size_t conflict_count = merger->conflict_count;
    NcMergeEntry entry = is_object ? merge_object(merger, cursor, row) : merge_array(merger, cursor, row);
    /* A container that one side deleted is dropped where nothing is left in it. Around markers it stays, and a trial
       must see what keeping a side of those gives. */
    if (!row.of[NC_BASE] || (row.of[NC_OURS] && row.of[NC_THEIRS]) || !entry.ours || entry.is_conflict ||
        (merger->is_trial && merger->conflict_count > conflict_count))
        return entry;
    bool is_empty = nc_token_skip_trivia(entry.ours->value, 1) == entry.ours->value.size - 1;
    return is_empty ? nc_merge_take(merger, row, row.of[NC_OURS] ? NC_THEIRS : NC_OURS) : entry;
}

NcMergeEntry nc_merge_member(NcMerger *merger, NcCursor cursor, NcMergeRow row) {
    if (same_bytes(row, NC_OURS, NC_THEIRS))
        return nc_merge_take(merger, row, NC_OURS);
    if (!merger->suspicion.reason) {
        if (same_bytes(row, NC_BASE, NC_THEIRS))
            return nc_merge_take(merger, row, NC_OURS);
        if (same_bytes(row, NC_BASE, NC_OURS))
            return nc_merge_take(merger, row, NC_THEIRS);
    } else if (!row.of[NC_OURS] || !row.of[NC_THEIRS]) {
        NcHoldState state = nc_merge_hold(merger, row, merges_as_object(merger, cursor, row));
        if (state != NC_HOLD_OPEN)
            return state == NC_HOLD_KEPT ? nc_merge_conflict(merger, row) : merge_released(merger, cursor, row);
    }
    return merge_parts(merger, cursor, row);
}

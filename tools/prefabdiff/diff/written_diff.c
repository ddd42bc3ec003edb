/* One walk serves people and scripts, so that the two never disagree about what changed. Recursion is bounded by the
   nesting of the JSON. */
#include "prefabdiff/diff/written_diff.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/number.h"
#include "prefabdiff/patch.h"
#include "prefabdiff/renames.h"
#include "scene/written.h"
#include "json/format.h"
#include "json/token.h"

typedef struct {
    const NcReading *reading;
    NcRenames renames;
    NcSceneChanges *changes; /* either this, with `path` as people read it */
    NcBuffer *patch;         /* or this, with `path` a JSON pointer */
    NcBuffer path;
    size_t operation_count;
} Walk;

static void begin_operation(Walk *walk, const char *name) {
    nc_buffer_put_text(walk->patch, walk->operation_count++ ? ",\n  {\"op\": \"" : "[\n  {\"op\": \"");
    nc_buffer_put_text(walk->patch, name);
    nc_buffer_put_text(walk->patch, "\", \"path\": ");
    nc_escape_json(walk->patch, nc_buffer_str(&walk->path));
}

static void put_operation(Walk *walk, const char *name, NcStr value) {
    begin_operation(walk, name);
    nc_buffer_put_text(walk->patch, value.size ? ", \"value\": " : "");
    nc_format_line(walk->patch, value);
    nc_buffer_put(walk->patch, '}');
}

static void put_edit(Walk *walk, NcStr before, NcStr after) {
    if (before.size)
        put_operation(walk, "test", before);
    put_operation(walk, !before.size ? "add" : after.size ? "replace" : "remove", after);
}

/* A reference that only follows its target's rename is no news to a reader. */
static bool follows_rename(const Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (cursor.key != NC_ENTITY_KEY_PARENT && !nc_cursor_has_kind(cursor, NC_TYPE_ENTITY))
        return false;
    NcStr to = nc_renames_to(&walk->renames, nc_json_string(a));
    return to.size && nc_str_equal(to, nc_json_string(b));
}

static void report(Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (walk->patch) {
        put_edit(walk, nc_json_source(a), nc_json_source(b));
        return;
    }
    if (follows_rename(walk, cursor, a, b))
        return;
    NcBuffer before = {0}, after = {0};
    nc_json_print(&before, a);
    nc_json_print(&after, b);
    bool before_is_default = !a && nc_cursor_put_default(&before, cursor);
    bool after_is_default = !b && nc_cursor_put_default(&after, cursor);
    nc_changes_add(walk->changes, (NcFieldChange){nc_buffer_str(&walk->path),
                                                  nc_buffer_str(&before),
                                                  nc_buffer_str(&after),
                                                  before_is_default,
                                                  after_is_default,
                                                  {0}});
    nc_buffer_free(&before);
    nc_buffer_free(&after);
}

static void compare(Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b);

static void compare_members(Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b) {
    cursor = nc_cursor_with_script(walk->reading, cursor, a, b);
    NcWrittenPairs pairs = nc_written_pairs(walk->reading, cursor, a, b);
    size_t path_size = walk->path.size;
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs); pair++) {
        if (walk->patch)
            nc_patch_put_step(&walk->path, nc_json_key(pair->a ? pair->a : pair->b));
        else
            nc_cursor_put_step(&walk->path, cursor, pair->name);
        compare(walk, nc_cursor_member(walk->reading, cursor, pair->name), pair->a, pair->b);
        walk->path.size = path_size;
    }
}

/* Two arrays being stepped through together. */
typedef struct {
    NcCursor cursor;
    NcWrittenList a, b;
    size_t i, j;
    bool is_keyed;
} Lists;

/* A patch's operations apply one after another, so they find an element at its new index. */
static void put_element_step(Walk *walk, const Lists *lists, const NcJson *element, size_t index) {
    NcStr key;
    if (!walk->patch && lists->is_keyed && nc_written_element_key(lists->cursor, element, &key)) {
        nc_cursor_put_step(&walk->path, lists->cursor, key);
        return;
    }
    nc_buffer_put(&walk->path, walk->patch ? '/' : '[');
    nc_number_put_int(&walk->path, (int64_t)(walk->patch ? lists->j : index));
    nc_buffer_put_text(&walk->path, walk->patch ? "" : "]");
}

static void step(Walk *walk, Lists *lists, bool in_a, bool in_b) {
    const NcJson *a = in_a ? lists->a.items[lists->i] : NULL, *b = in_b ? lists->b.items[lists->j] : NULL;
    size_t path_size = walk->path.size;
    put_element_step(walk, lists, a ? a : b, a ? lists->i : lists->j);
    compare(walk, nc_cursor_element(lists->cursor), a, b);
    walk->path.size = path_size;
    lists->i += in_a;
    lists->j += in_b;
}

/* An insertion replaces nothing that could be tested, so the element that it goes in front of is. */
static void guard_insertion(Walk *walk, const Lists *lists) {
    if (!walk->patch || lists->i == lists->a.count)
        return;
    size_t path_size = walk->path.size;
    put_element_step(walk, lists, NULL, 0);
    put_operation(walk, "test", nc_json_source(lists->a.items[lists->i]));
    walk->path.size = path_size;
}

static uint64_t *hash_keys(const Walk *walk, NcCursor cursor, NcWrittenList list) {
    uint64_t *hashes = NC_NEW_ARRAY(walk->reading->scratch, uint64_t, list.count);
    for (size_t i = 0; i < list.count; i++) {
        NcStr key;
        nc_written_element_key(cursor, list.items[i], &key);
        hashes[i] = nc_hash64(key.data, key.size);
    }
    return hashes;
}

static void compare_elements(Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b) {
    Lists lists = {cursor, nc_written_list(walk->reading, a), nc_written_list(walk->reading, b),
                   .is_keyed = cursor.kind == NC_CURSOR_VALUE && cursor.type->key};
    NcHunkArray hunks = {0};
    if (lists.is_keyed)
        nc_sequence_diff(hash_keys(walk, cursor, lists.a), lists.a.count, hash_keys(walk, cursor, lists.b),
                         lists.b.count, &hunks);
    else
        nc_written_hunks(walk->reading, nc_cursor_element(cursor), lists.a, lists.b, &hunks);
    NC_ARRAY_PUSH(&hunks, (NcHunk){lists.a.count, 0, lists.b.count, 0});

    for (const NcHunk *hunk = hunks.items; hunk < NC_ARRAY_END(&hunks); hunk++) {
        while (lists.is_keyed && lists.i < hunk->old_start)
            step(walk, &lists, true, true);
        lists.i = hunk->old_start;
        lists.j = hunk->new_start;
        if (hunk->old_count == 0 && hunk->new_count > 0)
            guard_insertion(walk, &lists);
        size_t a_end = hunk->old_start + hunk->old_count, b_end = hunk->new_start + hunk->new_count;
        while (lists.i < a_end || lists.j < b_end)
            step(walk, &lists, lists.i < a_end, lists.j < b_end && (lists.i == a_end || !lists.is_keyed));
    }
    NC_ARRAY_FREE(&hunks);
}

static bool looks_like_vector(const NcJson *array) {
    enum { MOST_PARTS = 4 };
    return nc_json_type(nc_json_first(array)) == NC_JSON_NUMBER && !nc_json_at(array, MOST_PARTS);
}

static bool are_lists(NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (nc_json_type(a) != NC_JSON_ARRAY || nc_json_type(b) != NC_JSON_ARRAY)
        return false;
    if (cursor.kind == NC_CURSOR_UNKNOWN || cursor.kind == NC_CURSOR_FILE)
        return !looks_like_vector(a) || !looks_like_vector(b);
    return nc_cursor_has_kind(cursor, NC_TYPE_LIST);
}

/* People are shown the fields of a Transform that appears; a patch must add it whole. */
static bool is_object(const Walk *walk, NcCursor cursor, const NcJson *json) {
    return json ? nc_json_type(json) == NC_JSON_OBJECT : !walk->patch && nc_cursor_absent_is_empty(cursor);
}

static void compare(Walk *walk, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (nc_json_equal(a, b))
        return;
    NcArenaMark mark = nc_arena_mark(walk->reading->scratch);
    if (nc_cursor_has_members(cursor) && is_object(walk, cursor, a) && is_object(walk, cursor, b))
        compare_members(walk, cursor, a, b);
    else if (are_lists(cursor, a, b))
        compare_elements(walk, cursor, a, b);
    else if (!nc_written_same(walk->reading, cursor, a, b))
        report(walk, cursor, a, b);
    nc_arena_rewind(walk->reading->scratch, mark);
}

/* An entity that comes or goes is shown a line for each key and component. */
static void describe_whole(Walk *walk, const NcJson *container, bool is_added, bool is_entity) {
    for (const NcJson *member = nc_json_first(container); member; member = member->next) {
        if (is_entity && nc_str_is(nc_json_key(member), "components")) {
            describe_whole(walk, member, is_added, false);
            continue;
        }
        walk->path.size = 0;
        nc_buffer_put_str(&walk->path, nc_json_key(member));
        report(walk, (NcCursor){0}, is_added ? NULL : member, is_added ? member : NULL);
    }
}

static void point_at_entity(Walk *walk, NcStr id) {
    walk->path.size = 0;
    if (walk->patch) {
        nc_buffer_put_text(&walk->path, "/entities");
        nc_patch_put_step(&walk->path, id);
    }
}

static void put_rename(Walk *walk, NcStr from, NcStr to, NcStr text) {
    point_at_entity(walk, from);
    put_operation(walk, "test", text);
    NcStr source = nc_str_copy(walk->reading->scratch, nc_buffer_str(&walk->path));
    point_at_entity(walk, to);
    begin_operation(walk, "move");
    nc_buffer_put_text(walk->patch, ", \"from\": ");
    nc_escape_json(walk->patch, source);
    nc_buffer_put(walk->patch, '}');
}

/* One of the members may be NULL. */
static void compare_entity(Walk *walk, const NcDocument *before, const NcMember *old, const NcDocument *after,
                           const NcMember *new) {
    NcStr a_text = old ? nc_document_slice(before, old->value) : NC_STR("");
    NcStr b_text = new ? nc_document_slice(after, new->value) : NC_STR("");
    NC_ASSERT(old || new);
    NcStr id = new ? new->name : old->name, old_id = old && !nc_str_equal(old->name, id) ? old->name : NC_STR("");
    if (old_id.size == 0 && (nc_str_equal(a_text, b_text) || nc_token_same(a_text, b_text)))
        return;
    NcArenaMark mark = nc_arena_mark(walk->reading->scratch);
    const NcJson *a = old ? nc_json_parse(before, old->value, walk->reading->scratch) : NULL;
    const NcJson *b = new ? nc_json_parse(after, new->value, walk->reading->scratch) : NULL;
    if (walk->changes)
        nc_changes_begin(walk->changes, !a ? NC_CHANGE_ADDED : b ? NC_CHANGE_EDITED : NC_CHANGE_REMOVED, id, old_id);
    else if (old_id.size)
        put_rename(walk, old_id, id, a_text);
    point_at_entity(walk, id);
    if (walk->changes && (!a || !b))
        describe_whole(walk, a ? a : b, !a, true);
    else
        compare(walk, nc_cursor_at_entity(id, nc_written_is_instance(a) || nc_written_is_instance(b)), a, b);
    if (walk->changes)
        nc_changes_end(walk->changes);
    nc_arena_rewind(walk->reading->scratch, mark);
}

static void compare_entities(Walk *walk, const NcDocument *before, const NcDocument *after) {
    nc_renames_find(walk->reading, before, after, &walk->renames);
    bool *is_kept = nc_alloc_zero(before->entity_count + 1, sizeof *is_kept);
    for (size_t i = 0, next = 0; i < after->entity_count; i++) {
        const NcMember *new = &after->entities[i];
        NcStr from = nc_renames_from(&walk->renames, new->name);
        const NcMember *old = nc_renames_find_near(before, from.size ? from : new->name, &next);
        if (old)
            is_kept[old - before->entities] = true;
        compare_entity(walk, before, old, after, new);
    }
    for (size_t i = 0; i < before->entity_count; i++)
        if (!is_kept[i])
            compare_entity(walk, before, &before->entities[i], after, NULL);
    free(is_kept);
}

/* Whether "entities" is an object or is absent, so that entities can be compared one by one. */
static bool has_scene_shape(const NcDocument *document) {
    return document->entities_span.end ||
           (nc_document_type(document, document->root) == NC_JSON_OBJECT &&
            !nc_document_find(document, document->root, NC_STR("entities"), &(NcMember){0}));
}

/* The root less its entities. */
static const NcJson *parse_heading(const NcDocument *document, NcArena *arena) {
    NcBuffer text = {0};
    NcMember member;
    nc_buffer_put(&text, '{');
    for (NcMemberIterator members = nc_document_members(document, document->root);
         nc_document_next(&members, &member);) {
        if (!nc_str_is(member.name, "entities")) {
            nc_buffer_put_str(&text, nc_str_slice(document->text, member.key.start, member.value.end));
            nc_buffer_put(&text, ',');
        }
    }
    nc_buffer_put(&text, '}');
    return nc_json_parse_text(nc_buffer_finish(&text, arena), arena);
}

static void compare_documents(Walk *walk, NcStr name, const NcDocument *before, const NcDocument *after) {
    NcArena *scratch = walk->reading->scratch;
    bool are_scenes = has_scene_shape(before) && has_scene_shape(after);
    if (walk->changes)
        nc_changes_begin(walk->changes, NC_CHANGE_EDITED, NC_STR(""), NC_STR(""));
    compare(walk, nc_cursor_at_file(walk->reading, name),
            are_scenes ? parse_heading(before, scratch) : nc_json_parse(before, before->root, scratch),
            are_scenes ? parse_heading(after, scratch) : nc_json_parse(after, after->root, scratch));
    if (walk->changes)
        nc_changes_end(walk->changes);
    if (are_scenes && walk->patch && !before->entities_span.end && after->entity_count) {
        nc_buffer_put_text(&walk->path, "/entities");
        put_operation(walk, "add", NC_STR("{}"));
    }
    if (are_scenes)
        compare_entities(walk, before, after);
    nc_renames_free(&walk->renames);
    nc_buffer_free(&walk->path);
}

void nc_written_diff_changes(const NcReading *reading, NcStr name, const NcDocument *before, const NcDocument *after,
                             NcSceneChanges *changes) {
    compare_documents(&(Walk){.reading = reading, .changes = changes}, name, before, after);
}

bool nc_written_diff_patch(const NcReading *reading, NcStr name, const NcDocument *before, const NcDocument *after,
                           NcBuffer *out) {
    Walk walk = {.reading = reading, .patch = out};
    compare_documents(&walk, name, before, after);
    nc_buffer_put_text(out, walk.operation_count ? "\n]\n" : "[]\n");
    return walk.operation_count > 0;
}

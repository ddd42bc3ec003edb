#include "scene/written.h"

#include "base/hash.h"
#include "scene/lay/lay.h"

#include <math.h>

/* Objects with more members than this are matched through a map. */
enum { FEW_MEMBERS = 12 };

static NcStr name_of(NcCursor object, const NcJson *member) {
    return nc_cursor_member_name(object, nc_json_key(member));
}

static size_t find_pair(NcWrittenPairs pairs, size_t count, const NcMap *index, NcStr name) {
    if (count > FEW_MEMBERS)
        return nc_map_get(index, name);
    for (size_t i = 0; i < count; i++)
        if (nc_str_equal(pairs.items[i].name, name))
            return i;
    return NC_NOT_FOUND;
}

NcWrittenPairs nc_written_pairs(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    size_t a_count = nc_json_count(a);
    NcWrittenPairs pairs = {NC_NEW_ARRAY(reading->scratch, NcWrittenPair, a_count + nc_json_count(b)), 0};
    NcMap index = {0};
    for (const NcJson *member = nc_json_first(a); member; member = member->next) {
        NcStr name = name_of(cursor, member);
        if (a_count > FEW_MEMBERS)
            nc_map_add(&index, name, pairs.count);
        pairs.items[pairs.count++] = (NcWrittenPair){name, member, NULL};
    }
    for (const NcJson *member = nc_json_first(b); member; member = member->next) {
        NcStr name = name_of(cursor, member);
        size_t found = find_pair(pairs, a_count, &index, name);
        if (found != NC_NOT_FOUND && !pairs.items[found].b)
            pairs.items[found].b = member;
        else
            pairs.items[pairs.count++] = (NcWrittenPair){name, NULL, member};
    }
    nc_map_free(&index);
    return pairs;
}

NcWrittenList nc_written_list(const NcReading *reading, const NcJson *array) {
    NcWrittenList list = {NC_NEW_ARRAY(reading->scratch, const NcJson *, nc_json_count(array)), 0};
    for (const NcJson *element = nc_json_first(array); element; element = element->next)
        list.items[list.count++] = element;
    return list;
}

bool nc_written_element_key(NcCursor array, const NcJson *element, NcStr *key) {
    const NcJson *json = array.key == NC_ENTITY_KEY_FLAGS ? element : NULL;
    if (nc_cursor_has_kind(array, NC_TYPE_LIST) && array.type->key)
        json = nc_json_get_str(element, array.type->key->name);
    *key = nc_json_string(json);
    return nc_json_type(json) == NC_JSON_STRING;
}

static NcStr normal_reference(void *context, const NcType *type, const NcJson *json, const NcLayPath *path) {
    (void)path;
    const NcReading *reading = context;
    if (type->kind == NC_TYPE_ASSET)
        return nc_files_name(reading->scratch, nc_json_string(json));
    return reading->content_only ? NC_STR("") : nc_json_string(json);
}

/* The typed value of `json`, where that does not depend on a prefab and the JSON fits its type. */
static bool evaluate(const NcReading *reading, NcCursor cursor, const NcJson *json, NcValue *value) {
    if (cursor.kind != NC_CURSOR_VALUE || (cursor.type->kinds & NC_KIND_BIT(NC_TYPE_PROPERTIES)))
        return false;
    NcJsonType type = nc_json_type(json);
    if (type == NC_JSON_NONE) {
        *value = cursor.base ? *cursor.base : cursor.type->initial;
        return cursor.base && !cursor.optional;
    }
    if (type == NC_JSON_NULL) {
        *value = cursor.type->initial;
        return !cursor.optional || cursor.type->kind == NC_TYPE_ENTITY;
    }
    if (type == NC_JSON_OBJECT && !cursor.base)
        return false;
    NcDiag diag = {0};
    NcLayer layer = {reading->scratch, &diag, (void *)reading, normal_reference, .live = true};
    *value = nc_lay_value(&layer, NC_STR(""), cursor.type, cursor.base ? *cursor.base : cursor.type->initial, json);
    bool fits = diag.failure_count == 0;
    nc_diag_free(&diag);
    return fits;
}

/* With no type to go by, whole numbers are exact and the others are floats. */
static double normal_number(double number) {
    return number == floor(number) || fabs(number) > 1e30 ? number + 0.0 : (double)(float)number + 0.0;
}

static bool is_ignored(const NcReading *reading, NcCursor cursor) {
    return reading->content_only &&
           (cursor.key == NC_ENTITY_KEY_PARENT || (nc_cursor_has_kind(cursor, NC_TYPE_ENTITY) && !cursor.optional));
}

static const NcJson *or_default(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    NcBuffer text = {0};
    if (json || cursor.kind == NC_CURSOR_VALUE || !nc_cursor_put_default(&text, cursor))
        return json;
    return nc_json_parse_text(nc_buffer_finish(&text, reading->scratch), reading->scratch);
}

static bool is_object_like(NcCursor cursor, const NcJson *json) {
    return json ? nc_json_type(json) == NC_JSON_OBJECT : nc_cursor_absent_is_empty(cursor);
}

static bool same_members(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    cursor = nc_cursor_with_script(reading, cursor, a, b);
    NcWrittenPairs pairs = nc_written_pairs(reading, cursor, a, b);
    for (const NcWrittenPair *pair = pairs.items; pair < NC_ARRAY_END(&pairs); pair++)
        if (!nc_written_same(reading, nc_cursor_member(reading, cursor, pair->name), pair->a, pair->b))
            return false;
    return true;
}

static bool same_elements(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    NcCursor element = nc_cursor_element(cursor);
    for (a = nc_json_first(a), b = nc_json_first(b); a && b; a = a->next, b = b->next)
        if (!nc_written_same(reading, element, a, b))
            return false;
    return !a && !b;
}

/* False where it is no array of known flags. */
static bool read_flags(const NcJson *array, unsigned *flags) {
    *flags = 0;
    for (const NcJson *flag = nc_json_first(array); flag; flag = flag->next) {
        unsigned bit = nc_flat_flag_parse(nc_json_string(flag));
        if (!bit)
            return false;
        *flags |= bit;
    }
    return nc_json_type(array) == NC_JSON_ARRAY;
}

static NcStr normal_string(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    return cursor.key == NC_ENTITY_KEY_PREFAB ? nc_files_name(reading->scratch, nc_json_string(json))
                                              : nc_json_string(json);
}

static bool same_untyped(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (is_object_like(cursor, a) && is_object_like(cursor, b))
        return same_members(reading, cursor, a, b);
    unsigned a_flags, b_flags;
    if (cursor.key == NC_ENTITY_KEY_FLAGS && read_flags(a, &a_flags) && read_flags(b, &b_flags))
        return a_flags == b_flags;
    if (nc_json_type(a) != nc_json_type(b))
        return false;
    switch (nc_json_type(a)) {
    case NC_JSON_ARRAY: return same_elements(reading, cursor, a, b);
    case NC_JSON_NUMBER: return normal_number(nc_json_number(a)) == normal_number(nc_json_number(b));
    case NC_JSON_STRING: return nc_str_equal(normal_string(reading, cursor, a), normal_string(reading, cursor, b));
    default: return nc_json_bool(a) == nc_json_bool(b);
    }
}

/* Whether the value can be taken apart as it is written, which spares typing all of it to find one difference. */
static bool is_walkable(NcCursor cursor, const NcJson *json) {
    if (nc_cursor_has_kind(cursor, NC_TYPE_LIST))
        return nc_json_type(json) == NC_JSON_ARRAY;
    return nc_cursor_has_members(cursor) && is_object_like(cursor, json);
}

bool nc_written_same(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    if (is_ignored(reading, cursor) || nc_json_equal(a, b))
        return true;
    NcArenaMark mark = nc_arena_mark(reading->scratch);
    NcValue a_value, b_value;
    bool is_typed = !(is_walkable(cursor, a) && is_walkable(cursor, b)) && evaluate(reading, cursor, a, &a_value) &&
                    evaluate(reading, cursor, b, &b_value);
    bool same = is_typed
                    ? nc_value_same(cursor.type, a_value, b_value)
                    : same_untyped(reading, cursor, or_default(reading, cursor, a), or_default(reading, cursor, b));
    nc_arena_rewind(reading->scratch, mark);
    return same;
}

static uint64_t hash_text(NcStr text) {
    return nc_hash64(text.data, text.size);
}

static uint64_t hash_number(double number) {
    return nc_hash64(&number, sizeof number);
}

/* q and -q hash alike, as only the sizes of a quaternion's parts count. A caller checks what hashes alike. */
static uint64_t hash_floats(const NcReading *reading, const NcType *type, NcValue value) {
    uint64_t hash = 0;
    for (size_t i = 0; i < nc_type_float_count(type); i++) {
        double part = type->kind == NC_TYPE_QUAT ? fabsf(value.floats[i]) : value.floats[i];
        hash = nc_hash_mix(hash ^ hash_number((reading->content_only ? round(part * 4096) : part) + 0.0));
    }
    return hash;
}

static uint64_t hash_members(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    cursor = nc_cursor_with_script(reading, cursor, json, NULL);
    uint64_t sum = 0;
    for (const NcJson *member = nc_json_first(json); member; member = member->next) {
        NcStr name = name_of(cursor, member);
        uint64_t hash = nc_written_hash(reading, nc_cursor_member(reading, cursor, name), member);
        sum += hash ? nc_hash_mix(hash ^ hash_text(name)) : 0;
    }
    return sum;
}

static uint64_t hash_elements(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    NcCursor element = nc_cursor_element(cursor);
    uint64_t hash = NC_JSON_ARRAY;
    for (const NcJson *item = nc_json_first(json); item; item = item->next)
        hash = nc_hash_mix(hash ^ nc_written_hash(reading, element, item));
    return hash;
}

static uint64_t hash_present(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    NcValue value;
    unsigned flags;
    if (!is_walkable(cursor, json) && evaluate(reading, cursor, json, &value))
        return nc_type_float_count(cursor.type) > 1 ? hash_floats(reading, cursor.type, value)
                                                    : nc_value_hash(cursor.type, value);
    if (cursor.key == NC_ENTITY_KEY_FLAGS && read_flags(json, &flags))
        return nc_hash_mix(flags);
    switch (nc_json_type(json)) {
    case NC_JSON_OBJECT: return hash_members(reading, cursor, json);
    case NC_JSON_ARRAY: return hash_elements(reading, cursor, json);
    case NC_JSON_NUMBER: return hash_number(normal_number(nc_json_number(json)));
    case NC_JSON_STRING: return hash_text(normal_string(reading, cursor, json));
    default: return nc_hash_mix(nc_json_type(json) * 2u + nc_json_bool(json));
    }
}

uint64_t nc_written_hash(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    if (!json || is_ignored(reading, cursor))
        return 0;
    if (nc_cursor_absent_is_empty(cursor) && nc_json_type(json) == NC_JSON_OBJECT)
        return hash_members(reading, cursor, json);
    if (!cursor.optional && nc_written_same(reading, cursor, json, NULL))
        return 0;
    NcArenaMark mark = nc_arena_mark(reading->scratch);
    uint64_t hash = hash_present(reading, cursor, json);
    nc_arena_rewind(reading->scratch, mark);
    return nc_hash_mix(hash) | 1;
}

static uint64_t *hash_list(const NcReading *reading, NcCursor element, NcWrittenList list) {
    uint64_t *hashes = nc_alloc(list.count + 1, sizeof *hashes);
    for (size_t i = 0; i < list.count; i++)
        hashes[i] = nc_written_hash(reading, element, list.items[i]);
    return hashes;
}

static void add_hunk(NcHunkArray *hunks, size_t first, NcHunk hunk) {
    NcHunk *last = hunks->count > first ? &NC_ARRAY_LAST(hunks) : NULL;
    if (last && last->old_start + last->old_count == hunk.old_start) {
        last->old_count += hunk.old_count;
        last->new_count += hunk.new_count;
    } else {
        NC_ARRAY_PUSH(hunks, hunk);
    }
}

void nc_written_hunks(const NcReading *reading, NcCursor element, NcWrittenList a, NcWrittenList b,
                      NcHunkArray *hunks) {
    uint64_t *a_hashes = hash_list(reading, element, a), *b_hashes = hash_list(reading, element, b);
    NcHunkArray rough = {0};
    nc_sequence_diff(a_hashes, a.count, b_hashes, b.count, &rough);
    NC_ARRAY_PUSH(&rough, (NcHunk){a.count, 0, b.count, 0});

    /* Hashes only suggest the pairing: elements that lie side by side are then really compared. */
    size_t first = hunks->count, i = 0, j = 0;
    for (const NcHunk *hunk = rough.items; hunk < NC_ARRAY_END(&rough); hunk++) {
        bool is_paired = hunk->old_count == hunk->new_count;
        for (size_t end = hunk->old_start + (is_paired ? hunk->old_count : 0); i < end; i++, j++)
            if (!nc_written_same(reading, element, a.items[i], b.items[j]))
                add_hunk(hunks, first, (NcHunk){i, 1, j, 1});
        if (!is_paired) {
            add_hunk(hunks, first, *hunk);
            i += hunk->old_count;
            j += hunk->new_count;
        }
    }
    NC_ARRAY_FREE(&rough);
    free(a_hashes);
    free(b_hashes);
}

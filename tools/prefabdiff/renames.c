#include "prefabdiff/renames.h"

#include "base/limit.h"
#include "scene/written.h"

/* More candidates than this with one hash are taken to be alike, so that they are not all compared with each other. */
enum { LARGEST_GROUP = 8 };

static int compare_candidates(const void *left, const void *right) {
    const NcRenameCandidate *a = left, *b = right;
    if (a->hash != b->hash)
        return NC_COMPARE(a->hash, b->hash);
    return a->is_added != b->is_added ? NC_COMPARE(a->is_added, b->is_added) : NC_COMPARE(a->index, b->index);
}

static void match_group(const NcRenameCandidate *group, size_t count, NcRenameMatcher matcher) {
    size_t match_counts[LARGEST_GROUP] = {0}, partners[LARGEST_GROUP] = {0};
    for (size_t i = 0; i < count && !group[i].is_added; i++) {
        for (size_t j = i + 1; j < count; j++) {
            if (group[j].is_added && matcher.same(matcher.context, group[i].index, group[j].index)) {
                match_counts[i]++;
                match_counts[j]++;
                partners[i] = j;
            }
        }
    }
    for (size_t i = 0; i < count && !group[i].is_added; i++)
        if (match_counts[i] == 1 && match_counts[partners[i]] == 1)
            matcher.found(matcher.context, group[i].index, group[partners[i]].index);
}

void nc_renames_match(NcRenameCandidateArray *candidates, NcRenameMatcher matcher) {
    NC_ARRAY_SORT(candidates, compare_candidates);
    for (size_t start = 0, end = 0; start < candidates->count; start = end) {
        while (end < candidates->count && candidates->items[end].hash == candidates->items[start].hash)
            end++;
        if (end - start <= LARGEST_GROUP)
            match_group(candidates->items + start, end - start, matcher);
    }
}

typedef struct {
    NcReading reading;
    const NcDocument *before, *after;
    NcRenames *renames;
} Search;

static const NcJson *parse_entity(const Search *search, const NcDocument *document, size_t index) {
    return nc_json_parse(document, document->entities[index].value, search->reading.scratch);
}

/* With no id, so that a name that follows the id is no part of the content; not optional, so that {} hashes to 0. */
static NcCursor content_cursor(const NcJson *entity) {
    return (NcCursor){.kind = NC_CURSOR_ENTITY, .inherits = nc_written_is_instance(entity)};
}

static bool same_content(void *context, size_t deleted, size_t added) {
    const Search *search = context;
    NcArenaMark mark = nc_arena_mark(search->reading.scratch);
    const NcJson *a = parse_entity(search, search->before, deleted), *b = parse_entity(search, search->after, added);
    bool same = nc_written_same(&search->reading, content_cursor(a), a, b);
    nc_arena_rewind(search->reading.scratch, mark);
    return same;
}

static void note_rename(void *context, size_t deleted, size_t added) {
    const Search *search = context;
    nc_renames_add(search->renames,
                   (NcRename){search->before->entities[deleted].name, search->after->entities[added].name});
}

const NcMember *nc_renames_find_near(const NcDocument *document, NcStr id, size_t *next) {
    bool is_next = *next < document->entity_count && nc_str_equal(document->entities[*next].name, id);
    const NcMember *found = is_next ? &document->entities[*next] : nc_document_entity(document, id);
    if (found)
        *next = (size_t)(found - document->entities) + 1;
    return found;
}

/* Appends the entities of `document` that `other` lacks, as yet with no hash. */
static void find_missing(const NcDocument *document, const NcDocument *other, bool is_added,
                         NcRenameCandidateArray *candidates) {
    for (size_t i = 0, next = 0; i < document->entity_count; i++)
        if (!nc_renames_find_near(other, document->entities[i].name, &next))
            NC_ARRAY_PUSH(candidates, (NcRenameCandidate){.index = i, .is_added = is_added});
}

static void hash_candidates(const Search *search, NcRenameCandidateArray *candidates) {
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        NcRenameCandidate candidate = candidates->items[i];
        NcArenaMark mark = nc_arena_mark(search->reading.scratch);
        const NcJson *entity =
            parse_entity(search, candidate.is_added ? search->after : search->before, candidate.index);
        candidate.hash = nc_written_hash(&search->reading, content_cursor(entity), entity);
        nc_arena_rewind(search->reading.scratch, mark);
        if (candidate.hash)
            candidates->items[kept++] = candidate;
    }
    candidates->count = kept;
}

void nc_renames_find(const NcReading *reading, const NcDocument *before, const NcDocument *after, NcRenames *renames) {
    Search search = {*reading, before, after, renames};
    search.reading.content_only = true;
    NcRenameCandidateArray candidates = {0};
    find_missing(before, after, false, &candidates);
    size_t deleted_count = candidates.count;
    if (deleted_count > 0)
        find_missing(after, before, true, &candidates);
    if (candidates.count > deleted_count) {
        hash_candidates(&search, &candidates);
        nc_renames_match(&candidates, (NcRenameMatcher){same_content, note_rename, &search});
    }
    NC_ARRAY_FREE(&candidates);
}

void nc_renames_add(NcRenames *renames, NcRename rename) {
    nc_map_put(&renames->by_from, rename.from, renames->list.count);
    nc_map_put(&renames->by_to, rename.to, renames->list.count);
    NC_ARRAY_PUSH(&renames->list, rename);
}

void nc_renames_free(NcRenames *renames) {
    NC_ARRAY_FREE(&renames->list);
    nc_map_free(&renames->by_from);
    nc_map_free(&renames->by_to);
}

NcStr nc_renames_to(const NcRenames *renames, NcStr from) {
    size_t index = renames->list.count ? nc_map_get(&renames->by_from, from) : NC_NOT_FOUND;
    return index == NC_NOT_FOUND ? NC_STR("") : renames->list.items[index].to;
}

NcStr nc_renames_from(const NcRenames *renames, NcStr to) {
    size_t index = renames->list.count ? nc_map_get(&renames->by_to, to) : NC_NOT_FOUND;
    return index == NC_NOT_FOUND ? NC_STR("") : renames->list.items[index].from;
}

NcStr nc_shorter_id(NcStr id) {
    size_t slash = id.size > NC_LIMIT_ID_BYTES ? NC_NOT_FOUND : nc_str_find_last_char(id, '/');
    return slash == NC_NOT_FOUND ? NC_STR("") : nc_str_slice(id, 0, slash);
}

NcStr nc_renames_within(const NcRenames *renames, NcStr id, NcArena *arena) {
    for (NcStr head = id; (head = nc_shorter_id(head)).size > 0;) {
        NcStr to = nc_renames_to(renames, head);
        if (to.size)
            return nc_str_format(arena, "%.*s%.*s", NC_STR_ARG(to), NC_STR_ARG(nc_str_from(id, head.size)));
    }
    return NC_STR("");
}

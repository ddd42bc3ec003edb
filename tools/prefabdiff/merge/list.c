/* Lists with no key merge as diff3 merges lines: between stretches that all three versions share, a region that one
   side changed takes that side, and one that both changed differently is a conflict. An object that was only
   edited counts as shared, and is merged by its members. */
#include "prefabdiff/merge/merger.h"

#include "prefabdiff/likeness.h"
#include "scene/written.h"

/* In a larger hunk, elements are paired only by position. */
enum { MOST_COMPARISONS = 256 };

typedef struct {
    NcMerger *merger;
    NcCursor element;
    bool is_loose;
    const NcMergeContainer *containers;
    NcWrittenList lists[NC_SIDE_COUNT];
    NcHunkArray hunks[NC_SIDE_COUNT]; /* from the base to each side */
    size_t next_hunk[NC_SIDE_COUNT];
    size_t next[NC_SIDE_COUNT]; /* the first element of each version that is not yet merged */
    NcMergeEntryArray *entries;
} ListMerge;

typedef struct {
    size_t ends[NC_SIDE_COUNT];
} Region;

static void push(ListMerge *merge, NcMergeEntry entry, NcMergeRow row) {
    entry.was_first = row.of[NC_OURS] == merge->containers[NC_OURS].members;
    NC_ARRAY_PUSH(merge->entries, entry);
}

/* The next `count` elements are the same in the versions from `first` on. */
static void add_shared(ListMerge *merge, NcSide first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        NcMergeRow row = {{NULL}};
        for (NcSide side = first; side < NC_SIDE_COUNT; side++)
            row.of[side] = &merge->containers[side].members[merge->next[side]++];
        push(merge, nc_merge_member(merge->merger, merge->element, row), row);
    }
}

static const NcHunk *next_hunk(const ListMerge *merge, NcSide side) {
    return merge->next_hunk[side] < merge->hunks[side].count ? &merge->hunks[side].items[merge->next_hunk[side]] : NULL;
}

static size_t next_change(const ListMerge *merge) {
    size_t start = merge->lists[NC_BASE].count;
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++)
        if (next_hunk(merge, side))
            start = NC_MIN(start, next_hunk(merge, side)->old_start);
    return start;
}

/* Takes every hunk that overlaps the one that starts here, or that touches it, unless the list is loose. */
static Region take_region(ListMerge *merge) {
    Region region = {.ends[NC_BASE] = merge->next[NC_BASE]};
    size_t added[NC_SIDE_COUNT] = {0}, removed[NC_SIDE_COUNT] = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (NcSide side = NC_OURS; side <= NC_THEIRS; side++) {
            const NcHunk *hunk = next_hunk(merge, side);
            bool only_touches =
                hunk && hunk->old_start == region.ends[NC_BASE] && hunk->old_start > merge->next[NC_BASE];
            if (!hunk || hunk->old_start > region.ends[NC_BASE] || (merge->is_loose && only_touches))
                continue;
            region.ends[NC_BASE] = NC_MAX(region.ends[NC_BASE], hunk->old_start + hunk->old_count);
            added[side] += hunk->new_count;
            removed[side] += hunk->old_count;
            merge->next_hunk[side]++;
            grew = true;
        }
    }
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++)
        region.ends[side] =
            merge->next[side] + region.ends[NC_BASE] - merge->next[NC_BASE] + added[side] - removed[side];
    return region;
}

static NcStr text_of(const ListMerge *merge, Region region, NcSide side) {
    if (merge->next[side] == region.ends[side])
        return NC_STR("");
    const NcMergeMember *members = merge->containers[side].members;
    const char *start = members[merge->next[side]].text.lead.data;
    NcStr tail = members[region.ends[side] - 1].text.tail;
    return (NcStr){start, (size_t)(tail.data - start) + tail.size};
}

static bool versions_agree(const ListMerge *merge, Region region, NcSide a, NcSide b) {
    size_t count = region.ends[a] - merge->next[a];
    if (count != region.ends[b] - merge->next[b])
        return false;
    for (size_t i = 0; i < count; i++)
        if (!nc_written_same(merge->merger->reading, merge->element, merge->lists[a].items[merge->next[a] + i],
                             merge->lists[b].items[merge->next[b] + i]))
            return false;
    return true;
}

static void add_side(ListMerge *merge, Region region, NcSide side, bool is_conflict) {
    for (size_t i = merge->next[side]; i < region.ends[side]; i++) {
        NcMergeRow row = {{NULL}};
        row.of[side] = &merge->containers[side].members[i];
        push(merge, is_conflict ? nc_merge_conflict(merge->merger, row) : nc_merge_take(merge->merger, row, side), row);
    }
}

static void take_side(ListMerge *merge, Region region, NcSide side) {
    NcBuffer rescued = {0};
    nc_merge_rescue(text_of(merge, region, nc_other_side(side)), text_of(merge, region, NC_BASE),
                    text_of(merge, region, side), &rescued);
    if (rescued.size)
        NC_ARRAY_PUSH(merge->entries,
                      (NcMergeEntry){.rescued = nc_buffer_finish(&rescued, merge->merger->reading->scratch)});
    add_side(merge, region, side, false);
}

static bool is_held(ListMerge *merge, Region region) {
    NcSide side = merge->next[NC_OURS] < region.ends[NC_OURS] ? NC_OURS : NC_THEIRS;
    NcMergeRow first = {{NULL}};
    first.of[side] = &merge->containers[side].members[merge->next[side]];
    return merge->merger->suspicion.reason && nc_merge_hold(merge->merger, first, false) == NC_HOLD_KEPT;
}

/* In a loose list, a side may have inserted before what the other replaced, or both may have inserted. Returns the side
   that only inserted, or NC_BASE. */
static NcSide find_inserter(const ListMerge *merge, Region region) {
    size_t count = region.ends[NC_BASE] - merge->next[NC_BASE];
    for (NcSide side = NC_OURS; merge->is_loose && side <= NC_THEIRS; side++) {
        ListMerge rest = *merge;
        rest.next[side] = NC_MAX(region.ends[side] - NC_MIN(count, region.ends[side]), merge->next[side]);
        if (versions_agree(&rest, region, NC_BASE, side))
            return side;
    }
    return NC_BASE;
}

/* Adds the elements that `side` inserted, but for those that the other side has too, and then the other side's. */
static void add_both(ListMerge *merge, Region region, NcSide side) {
    NcSide other = nc_other_side(side);
    NcMerger *merger = merge->merger;
    NcIntMap others = {0};
    for (size_t i = merge->next[other]; i < region.ends[other]; i++)
        nc_int_map_put(&others, nc_written_hash(merger->reading, merge->element, merge->lists[other].items[i]), i);
    for (size_t end = region.ends[side] - (region.ends[NC_BASE] - merge->next[NC_BASE]); merge->next[side] < end;) {
        NcMergeRow row = {{NULL}};
        const NcJson *json = merge->lists[side].items[merge->next[side]];
        row.of[side] = &merge->containers[side].members[merge->next[side]++];
        bool is_repeat =
            nc_int_map_get(&others, nc_written_hash(merger->reading, merge->element, json)) != NC_NOT_FOUND;
        push(merge, nc_merge_take(merger, row, is_repeat ? other : side), row);
    }
    nc_int_map_free(&others);
    take_side(merge, region, other);
}

static void merge_region(ListMerge *merge, Region region) {
    NcSide inserter = find_inserter(merge, region);
    bool is_conflict = false;
    if (versions_agree(merge, region, NC_OURS, NC_THEIRS)) {
        add_shared(merge, NC_OURS, region.ends[NC_OURS] - merge->next[NC_OURS]);
    } else if (is_held(merge, region)) {
        is_conflict = true;
    } else if (versions_agree(merge, region, NC_BASE, NC_OURS)) {
        take_side(merge, region, NC_THEIRS);
    } else if (versions_agree(merge, region, NC_BASE, NC_THEIRS)) {
        take_side(merge, region, NC_OURS);
    } else if (inserter != NC_BASE) {
        add_both(merge, region, inserter);
    } else {
        nc_merge_report(merge->merger, "changed two ways at element %zu", merge->next[NC_BASE]);
        is_conflict = true;
    }
    for (NcSide side = NC_OURS; is_conflict && side <= NC_THEIRS; side++)
        add_side(merge, region, side, true);
    memcpy(merge->next, region.ends, sizeof merge->next);
}

/* Adds a hunk, unless it only edits objects where they are. */
static void add_hunk(ListMerge *merge, NcSide side, NcHunk hunk) {
    bool only_edits = hunk.old_count == hunk.new_count;
    for (size_t i = 0; only_edits && i < hunk.old_count; i++)
        only_edits = nc_json_type(merge->lists[NC_BASE].items[hunk.old_start + i]) == NC_JSON_OBJECT &&
                     nc_json_type(merge->lists[side].items[hunk.new_start + i]) == NC_JSON_OBJECT;
    if (!only_edits)
        NC_ARRAY_PUSH(&merge->hunks[side], hunk);
}

/* Cuts a hunk at each pair of elements that are alike, and gives what is left after the last pair. */
static NcHunk cut_at_pairs(ListMerge *merge, NcSide side, NcHunk hunk) {
    size_t old_end = hunk.old_start + hunk.old_count, new_end = hunk.new_start + hunk.new_count;
    for (size_t old = hunk.old_start; old < old_end; old++) {
        size_t best = NC_NOT_FOUND;
        double most = NC_LIKENESS_ENOUGH;
        for (size_t fresh = new_end; fresh-- > hunk.new_start;) {
            double likeness = nc_likeness(merge->merger->reading, merge->element, merge->lists[NC_BASE].items[old],
                                          merge->lists[side].items[fresh]);
            best = likeness >= most ? fresh : best;
            most = NC_MAX(most, likeness);
        }
        if (best != NC_NOT_FOUND) {
            add_hunk(merge, side,
                     (NcHunk){hunk.old_start, old - hunk.old_start, hunk.new_start, best - hunk.new_start});
            hunk = (NcHunk){old + 1, old_end - old - 1, best + 1, new_end - best - 1};
        }
    }
    return hunk;
}

static void find_hunks(ListMerge *merge, NcSide side) {
    NcHunkArray hunks = {0};
    nc_written_hunks(merge->merger->reading, merge->element, merge->lists[NC_BASE], merge->lists[side], &hunks);
    for (const NcHunk *hunk = hunks.items; hunk < NC_ARRAY_END(&hunks); hunk++)
        add_hunk(merge, side,
                 hunk->old_count * hunk->new_count <= MOST_COMPARISONS ? cut_at_pairs(merge, side, *hunk) : *hunk);
    NC_ARRAY_FREE(&hunks);
}

void nc_merge_list(NcMerger *merger, NcCursor cursor, const NcMergeContainer containers[NC_SIDE_COUNT], bool is_loose,
                   NcMergeEntryArray *entries) {
    const NcReading *reading = merger->reading;
    ListMerge merge = {merger, nc_cursor_element(cursor), is_loose, containers, .entries = entries};
    for (NcSide side = NC_BASE; side < NC_SIDE_COUNT; side++) {
        NcStr text = containers[side].count ? containers[side].text : NC_STR("[]");
        merge.lists[side] = nc_written_list(reading, nc_json_parse_text(text, reading->scratch));
    }
    for (NcSide side = NC_OURS; side <= NC_THEIRS; side++)
        find_hunks(&merge, side);
    for (;;) {
        add_shared(&merge, NC_BASE, next_change(&merge) - merge.next[NC_BASE]);
        if (!next_hunk(&merge, NC_OURS) && !next_hunk(&merge, NC_THEIRS))
            break;
        merge_region(&merge, take_region(&merge));
    }
    NC_ARRAY_FREE(&merge.hunks[NC_OURS]);
    NC_ARRAY_FREE(&merge.hunks[NC_THEIRS]);
}

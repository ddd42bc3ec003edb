#include "prefabdiff/likeness.h"

#include "base/hash.h"
#include "base/path.h"
#include "scene/written.h"
#include "json/token.h"

/* With more pairs than this, an entity is compared only with those near its place. */
enum { MOST_PAIRS = 1 << 18, LEAST_REACH = 4 };

/* Each round of pairing narrows the places of the entities that are left. */
enum { MOST_ROUNDS = 4 };

typedef NC_ARRAY(uint64_t) Traits;

/* Recursion is bounded by the nesting of the JSON. */
static void add_traits(const NcReading *reading, NcCursor object, const NcJson *json, uint64_t path, Traits *traits) {
    for (const NcJson *member = nc_json_first(json); member; member = member->next) {
        NcStr name = nc_cursor_member_name(object, nc_json_key(member));
        NcCursor cursor = nc_cursor_member(reading, object, name);
        uint64_t place = nc_hash64_seeded(name.data, name.size, path);
        bool has_members = nc_json_type(member) == NC_JSON_OBJECT && nc_cursor_has_members(cursor);
        uint64_t value = has_members ? cursor.optional : nc_written_hash(reading, cursor, member);
        if (value)
            NC_ARRAY_PUSH(traits, nc_hash_mix(place ^ value));
        if (has_members)
            add_traits(reading, cursor, member, place, traits);
    }
}

static int compare_traits(const void *a, const void *b) {
    return NC_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static Traits traits_of(const NcReading *reading, NcCursor cursor, const NcJson *json) {
    NcReading content = *reading;
    content.content_only = true;
    Traits traits = {0};
    if (nc_json_type(json) == NC_JSON_OBJECT)
        add_traits(&content, cursor, json, 0, &traits);
    NC_ARRAY_SORT(&traits, compare_traits);
    return traits;
}

static size_t count_shared(const Traits *a, const Traits *b) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        uint64_t left = a->items[i], right = b->items[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared;
}

static double dice(size_t shared, size_t total) {
    return shared ? 2.0 * (double)shared / (double)total : 0;
}

double nc_likeness(const NcReading *reading, NcCursor cursor, const NcJson *a, const NcJson *b) {
    Traits a_traits = traits_of(reading, cursor, a), b_traits = traits_of(reading, cursor, b);
    double likeness = dice(count_shared(&a_traits, &b_traits), a_traits.count + b_traits.count);
    NC_ARRAY_FREE(&a_traits);
    NC_ARRAY_FREE(&b_traits);
    return likeness;
}

/* ---- Candidates for a rename ---- */

typedef enum { BY_CONTENT = 1, BY_PLACE = 2, BY_BOTH = BY_CONTENT | BY_PLACE } Witnesses;

typedef struct {
    Witnesses witnesses;
    bool is_enough; /* to be believed where no other pairing has a witness that this one lacks */
    double score;   /* of pairings with the same witnesses, the highest is best */
} Evidence;

/* An entity that one version lacks, or that has both changed and moved in the file, as where its id is used again.
   The others are *settled*, and candidates lie in the *gaps* between them. */
typedef struct Candidate {
    const NcMember *member;
    const NcMember *namesake; /* in the other version, or NULL */
    size_t gap;               /* the settled entity before it, by its old index plus one */
    size_t rank, company;     /* how many in the gap come before it, and how many there are; parts are not counted */
    bool is_last;             /* no old entity follows it, and the end is where new ones go */
    bool is_overtaken;        /* its namesake lies beyond the next settled entity */
    bool is_part;             /* its id starts with that of another entity */

    NcStr parent, prefab;
    Traits traits;
    uint64_t pose;

    struct Candidate *best;
    Evidence evidence; /* for `best` */
    bool is_tied;      /* another is as good as `best` */
    Witnesses heard;   /* for any pairing */
    bool stays;        /* it was paired with one in its place */
} Candidate;

typedef NC_ARRAY(Candidate) CandidateArray;

typedef struct {
    const NcReading *reading;
    const NcDocument *before, *after;
    NcRenames *renames;
    NcRenames exact; /* those of nc_renames_find, however far apart */
    CandidateArray olds, news;
    NcArena arena;
} Search;

static void list_candidates(const Search *search, const NcDocument *document, CandidateArray *candidates) {
    const NcDocument *other = document == search->before ? search->after : search->before;
    size_t gap = 0, gap_start = 0;
    const NcMember *expected = other->entities;
    for (size_t i = 0, next = 0; i < document->entity_count; i++) {
        const NcMember *member = &document->entities[i], *match = nc_renames_find_near(other, member->name, &next);
        bool is_settled = match && (match == expected || nc_token_same(nc_document_slice(document, member->value),
                                                                       nc_document_slice(other, match->value)));
        expected = is_settled ? match + 1 : NULL;
        if (!is_settled) {
            NC_ARRAY_PUSH(candidates, (Candidate){member, match, gap, .is_last = true});
            continue;
        }
        gap = (size_t)((document == search->before ? member : match) - search->before->entities) + 1;
        for (; gap_start < candidates->count; gap_start++) {
            Candidate *passed = &candidates->items[gap_start];
            passed->is_overtaken = passed->namesake && passed->namesake > match;
            passed->is_last = false;
        }
    }
}

static void read_candidates(Search *search, const NcDocument *document, CandidateArray *candidates) {
    const NcReading *reading = search->reading;
    for (Candidate *candidate = candidates->items; candidate < NC_ARRAY_END(candidates); candidate++) {
        for (NcStr id = candidate->member->name; !candidate->is_part && (id = nc_shorter_id(id)).size > 0;)
            candidate->is_part = nc_document_entity(document, id);
        NcArenaMark mark = nc_arena_mark(reading->scratch);
        const NcJson *json = nc_json_parse(document, candidate->member->value, reading->scratch);
        candidate->parent = nc_str_copy(&search->arena, nc_json_string(nc_json_get(json, "parent")));
        candidate->prefab = nc_str_copy(&search->arena, nc_json_string(nc_json_get(json, "prefab")));
        NcCursor cursor = {.kind = NC_CURSOR_ENTITY, .inherits = nc_written_is_instance(json)};
        candidate->traits = traits_of(reading, cursor, json);
        cursor =
            nc_cursor_member(reading, nc_cursor_member(reading, cursor, NC_STR("components")), NC_STR("Transform"));
        candidate->pose = nc_written_hash(reading, cursor, nc_json_get(nc_json_get(json, "components"), "Transform"));
        nc_arena_rewind(reading->scratch, mark);
    }
}

/* Numbers the candidates within their gaps, and forgets the last round. */
static void begin_round(CandidateArray *candidates) {
    for (size_t start = 0, end = 0; start < candidates->count; start = end) {
        size_t rank = 0;
        for (; end < candidates->count && candidates->items[end].gap == candidates->items[start].gap; end++) {
            candidates->items[end].rank = rank;
            rank += !candidates->items[end].is_part;
        }
        for (Candidate *candidate = &candidates->items[start]; candidate < &candidates->items[end]; candidate++) {
            candidate->company = rank;
            candidate->best = NULL;
            candidate->evidence = (Evidence){0};
            candidate->heard = 0;
        }
    }
}

/* What a candidate is in the other version: what it was paired with, or else a namesake that is paired with none. */
static const NcMember *counterpart(const Search *search, const Candidate *candidate, bool is_old) {
    NcStr id = candidate->member->name;
    NcStr to = nc_renames_to(search->renames, id), from = nc_renames_from(search->renames, id);
    if ((is_old ? to : from).size)
        return nc_document_entity(is_old ? search->after : search->before, is_old ? to : from);
    return (is_old ? from : to).size ? NULL : candidate->namesake;
}

/* Drops the candidates that have a counterpart. One that kept its place is settled now, and so divides its gap. */
static void end_round(const Search *search, CandidateArray *candidates) {
    bool is_old = candidates == &search->olds;
    size_t count = 0, gap_start = 0, former_gap = NC_NOT_FOUND, gap = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        Candidate candidate = candidates->items[i];
        if (candidate.gap != former_gap) {
            former_gap = gap = candidate.gap;
            gap_start = count;
        }
        const NcMember *match = counterpart(search, &candidate, is_old);
        if (!match) {
            candidate.gap = gap;
            candidate.namesake = NULL;
            candidates->items[count++] = candidate;
            continue;
        }
        if (candidate.stays) {
            gap = (size_t)((is_old ? candidate.member : match) - search->before->entities) + 1;
            for (; gap_start < count; gap_start++)
                candidates->items[gap_start].is_last = false;
        }
        NC_ARRAY_FREE(&candidate.traits);
    }
    candidates->count = count;
}

/* ---- The evidence for one pair ---- */

/* The old parent may have been renamed too, to an id that is not yet known. */
static bool have_one_parent(const Search *search, const Candidate *old, const Candidate *fresh) {
    if (nc_str_equal(old->parent, fresh->parent))
        return true;
    for (NcStr from = old->parent; from.size > 0; from = nc_shorter_id(from))
        if (nc_document_entity(search->before, from))
            return fresh->parent.size && !nc_document_entity(search->before, fresh->parent) &&
                   (!nc_document_entity(search->after, from) || nc_renames_to(search->renames, from).size);
    return false;
}

/* Whether the entity after `fresh` has the id that unpacking `old` would give it. */
static bool is_unpacked(const Search *search, const Candidate *old, const Candidate *fresh) {
    NcStr key;
    if (!old->prefab.size || fresh->member + 1 == search->after->entities + search->after->entity_count ||
        !nc_resolved_id_within(fresh->member[1].name, fresh->member->name, &key))
        return false;
    const NcResolved *prefab = nc_reading_prefab(search->reading, old->prefab);
    return !prefab || nc_resolved_find_key(prefab, key) != NC_NO_ENTITY;
}

/* No command moves an entity in its file. New ones go to the end, after any that were renamed there; only the parts
   of an unpacked instance go elsewhere. */
static bool is_in_place(const Candidate *old, const Candidate *fresh) {
    NcStr from = old->member->name, to = fresh->member->name;
    return old->gap == fresh->gap && (!fresh->is_last || fresh->rank <= old->rank) &&
           (!fresh->is_part || nc_str_equal(nc_path_folder(from), nc_path_folder(to)) ||
            nc_str_equal(nc_path_name(from), nc_path_name(to)));
}

/* While its id is still in place, an entity was edited, and a twin that stands out of step is some other one. An id
   that is used again comes later in the file than the entity that had it, unless two were exchanged. */
static bool may_reuse_id(const Candidate *old, const Candidate *fresh) {
    if (old->gap != fresh->gap || !old->namesake)
        return old->gap == fresh->gap;
    return (old->is_overtaken || old->rank == fresh->rank) &&
           (fresh->member < old->namesake || (fresh->namesake && fresh->namesake < old->member));
}

typedef struct {
    size_t shared; /* traits */
    double likeness;
    bool has_parent; /* the same one */
    bool is_in_step; /* each is the Nth of one gap, from which no entity need have been removed */
    bool is_near;    /* alike enough for one in the other's place to be a version of it */
    bool is_alike;   /* alike enough for that anywhere */
} Comparison;

static Comparison compare(const Search *search, const Candidate *old, const Candidate *fresh) {
    size_t shared = count_shared(&old->traits, &fresh->traits);
    bool is_exact = nc_str_equal(nc_renames_to(&search->exact, old->member->name), fresh->member->name);
    double likeness = is_exact ? 1 : dice(shared, old->traits.count + fresh->traits.count);
    /* Below another parent, sharing just a prefab says too little, and a part is more likely that of a copy. */
    bool has_parent = have_one_parent(search, old, fresh), is_kin = has_parent || (shared > 1 && !fresh->is_part);
    return (Comparison){
        shared,
        likeness,
        has_parent,
        .is_in_step = old->gap == fresh->gap && old->rank == fresh->rank && old->company <= fresh->company,
        .is_near = is_kin && likeness >= NC_LIKENESS_ENOUGH,
        .is_alike = is_exact ? is_kin : has_parent && likeness > NC_LIKENESS_ENOUGH && old->pose == fresh->pose,
    };
}

/* For a pair that has one place, and content that does not speak for it. Unpacking, extracting and changing the prefab
   may leave nothing in common. At the end of the file, where the entity may simply be new, place says less. */
static Evidence weigh_place(const Search *search, const Candidate *old, const Candidate *fresh, Comparison pair) {
    bool fits = pair.is_in_step && pair.has_parent, was_empty = !old->traits.count, is_empty = !fresh->traits.count;
    if (!fresh->is_last) {
        bool may_be_edited = pair.shared || was_empty || is_empty || old->prefab.size || fresh->prefab.size;
        return (Evidence){BY_PLACE, .is_enough = pair.is_near || (fits && may_be_edited) ||
                                                 (pair.is_in_step && pair.likeness == 1)};
    }
    bool keeps_shape = (was_empty && is_empty) || is_unpacked(search, old, fresh);
    bool is_possible = keeps_shape || pair.likeness >= NC_LIKENESS_ENOUGH || fresh->prefab.size || (fits && was_empty);
    return (Evidence){is_possible ? BY_PLACE : 0, .is_enough = pair.is_near || (fits && keeps_shape)};
}

static Evidence weigh(const Search *search, const Candidate *old, const Candidate *fresh) {
    Comparison pair = compare(search, old, fresh);
    Evidence evidence = {.is_enough = true};
    if (old->namesake == fresh->member)
        evidence.witnesses = old->is_overtaken ? BY_CONTENT : BY_BOTH;
    else if (old->namesake || fresh->namesake)
        evidence.witnesses = pair.is_near && may_reuse_id(old, fresh) ? BY_BOTH : 0;
    else if (pair.is_alike)
        evidence.witnesses = is_in_place(old, fresh) ? BY_BOTH : BY_CONTENT;
    else if (is_in_place(old, fresh))
        evidence = weigh_place(search, old, fresh, pair);
    /* Between twins, step decides, and then the id. */
    evidence.score = pair.likeness + 0.01 * pair.is_in_step + 0.005 * (old->namesake == fresh->member);
    return evidence;
}

/* ---- Pairing ---- */

static void offer(Candidate *candidate, Candidate *partner, Evidence evidence) {
    Evidence best = candidate->evidence;
    int order = NC_COMPARE(evidence.witnesses == BY_BOTH, best.witnesses == BY_BOTH);
    order = !candidate->best ? 1 : order ? order : NC_COMPARE(evidence.score, best.score);
    candidate->heard |= evidence.witnesses;
    if (order >= 0)
        candidate->is_tied = order == 0;
    if (order > 0) {
        candidate->best = partner;
        candidate->evidence = evidence;
    }
}

static void hear(const Search *search, Candidate *old, Candidate *fresh) {
    Evidence evidence = weigh(search, old, fresh);
    if (evidence.witnesses && old->best != fresh) {
        offer(old, fresh, evidence);
        offer(fresh, old, evidence);
    }
}

static int compare_members(const void *member, const void *candidate) {
    return NC_COMPARE((const NcMember *)member, ((const Candidate *)candidate)->member);
}

static Candidate *find_candidate(const CandidateArray *candidates, const NcMember *member) {
    return member ? bsearch(member, candidates->items, candidates->count, sizeof(Candidate), compare_members) : NULL;
}

static void hear_all(Search *search) {
    CandidateArray *olds = &search->olds, *news = &search->news;
    begin_round(olds);
    begin_round(news);
    size_t reach = NC_MAX((size_t)LEAST_REACH, MOST_PAIRS / olds->count), near = 0;
    for (Candidate *old = olds->items; old < NC_ARRAY_END(olds); old++) {
        while (near < news->count && (news->items[near].gap < old->gap ||
                                      (news->items[near].gap == old->gap && news->items[near].rank < old->rank)))
            near++;
        for (size_t i = near - NC_MIN(near, reach); i < NC_MIN(news->count, near + reach); i++)
            hear(search, old, &news->items[i]);
        const NcMember *twin = nc_document_entity(search->after, nc_renames_to(&search->exact, old->member->name));
        Candidate *fresh = find_candidate(news, twin ? twin : old->namesake);
        if (fresh)
            hear(search, old, fresh);
    }
}

static bool is_certain(const Candidate *old) {
    const Candidate *fresh = old->best;
    return fresh && fresh->best == old && !old->is_tied && !fresh->is_tied && old->evidence.is_enough &&
           old->evidence.witnesses == (old->heard | fresh->heard);
}

static void add_certain(const Search *search, bool needs_both) {
    for (Candidate *old = search->olds.items; old < NC_ARRAY_END(&search->olds); old++) {
        if (!is_certain(old) || (needs_both && old->evidence.witnesses != BY_BOTH))
            continue;
        old->stays = old->best->stays = old->evidence.witnesses & BY_PLACE;
        if (old->best->member != old->namesake)
            nc_renames_add(search->renames, (NcRename){old->member->name, old->best->member->name});
    }
}

static void add_by_name(const Search *search, NcStr from, NcStr to) {
    const NcMember *old = nc_document_entity(search->before, from), *fresh = nc_document_entity(search->after, to);
    if (old && fresh && !nc_document_entity(search->after, from) && !nc_document_entity(search->before, to) &&
        !nc_renames_to(search->renames, from).size && !nc_renames_from(search->renames, to).size)
        nc_renames_add(search->renames, (NcRename){old->name, fresh->name});
}

/* Some ids tell by themselves, however little their entities hold. One that starts with a renamed id follows it. And
   extracting an old entity P, and then unpacking it, makes P/x of each x below it. */
static void add_followers(Search *search) {
    for (const Candidate *old = search->olds.items; old < NC_ARRAY_END(&search->olds); old++)
        add_by_name(search, old->member->name, nc_renames_within(search->renames, old->member->name, &search->arena));
    for (const Candidate *fresh = search->news.items; fresh < NC_ARRAY_END(&search->news); fresh++) {
        NcStr id = fresh->member->name, head = nc_shorter_id(id), from = nc_renames_from(search->renames, head);
        const NcMember *top = nc_document_entity(search->before, from.size ? from : head);
        if (top && !nc_document_find(search->before, top->value, NC_STR("prefab"), &(NcMember){0}))
            add_by_name(search, nc_str_from(id, head.size + 1), id);
    }
}

static void add_doubts(const CandidateArray *olds, const CandidateArray *news, NcRenames *doubtful) {
    for (const Candidate *old = olds->items; old < NC_ARRAY_END(olds); old++)
        if (old->best)
            nc_renames_add(doubtful, (NcRename){old->member->name, old->best->member->name});
    for (const Candidate *fresh = news->items; fresh < NC_ARRAY_END(news); fresh++)
        if (fresh->best && fresh->best->best != fresh)
            nc_renames_add(doubtful, (NcRename){fresh->best->member->name, fresh->member->name});
}

/* The first round takes only the pairs that have both witnesses, and so decides which ids still mean what they did. */
static void pair_all(Search *search, NcRenames *doubtful) {
    CandidateArray *olds = &search->olds, *news = &search->news;
    for (int round = 0; olds->count && news->count; round++) {
        size_t count = search->renames->list.count;
        hear_all(search);
        if (round < MOST_ROUNDS) {
            add_certain(search, round == 0);
            add_followers(search);
        }
        if (round > 0 && search->renames->list.count == count) {
            if (doubtful)
                add_doubts(olds, news, doubtful);
            return;
        }
        end_round(search, olds);
        end_round(search, news);
    }
}

static void free_candidates(CandidateArray *candidates) {
    for (size_t i = 0; i < candidates->count; i++)
        NC_ARRAY_FREE(&candidates->items[i].traits);
    NC_ARRAY_FREE(candidates);
}

void nc_likeness_find_renames(const NcReading *reading, const NcDocument *before, const NcDocument *after,
                              NcRenames *renames, NcRenames *doubtful) {
    Search search = {reading, before, after, renames, .exact = {.list = {0}}};
    list_candidates(&search, before, &search.olds);
    if (search.olds.count)
        list_candidates(&search, after, &search.news);
    if (search.news.count) {
        nc_renames_find(reading, before, after, &search.exact);
        read_candidates(&search, before, &search.olds);
        read_candidates(&search, after, &search.news);
        pair_all(&search, doubtful);
    }
    nc_renames_free(&search.exact);
    free_candidates(&search.olds);
    free_candidates(&search.news);
    nc_arena_free(&search.arena);
}

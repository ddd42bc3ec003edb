#include "scenec/edit/site.h"

#include "base/limit.h"

/* ---- Finding ---- */

static const NcResolved *prefab_of(NcDraft *draft, NcSplice *member) {
    NcStr path = nc_edit_string(draft->edit, nc_splice_get(member, NC_STR("prefab")));
    return path.size ? nc_resolver_prefab(draft->edit->planner.resolver, path) : NULL;
}

static NcSite own_site(NcDraft *draft, NcSplice *member) {
    const NcResolved *prefab = prefab_of(draft, member);
    uint32_t base = prefab && prefab->root < prefab->count ? prefab->root : NC_NO_ENTITY;
    return (NcSite){.draft = draft, .id = nc_splice_key(member), .member = member, .prefab = prefab, .base = base};
}

static NcSite inner_site(NcSite instance, uint32_t base) {
    NcSite site = instance;
    site.id = nc_resolved_map_id(&site.draft->edit->scratch, site.prefab, instance.id, site.prefab->entities[base].id);
    site.is_inner = true;
    site.key = nc_str_from(site.id, instance.id.size + 1);
    site.base = base;
    return site;
}

bool nc_site_find_any(NcDraft *draft, NcStr id, NcSite *site) {
    NcSplice *member = nc_draft_member(draft, id);
    if (member) {
        *site = own_site(draft, member);
        return true;
    }
    for (size_t end = NC_MIN(id.size, (size_t)NC_LIMIT_ID_BYTES); end-- > 1;) {
        member = id.data[end] == '/' ? nc_draft_member(draft, nc_str_slice(id, 0, end)) : NULL;
        if (!member)
            continue;
        NcSite instance = own_site(draft, member);
        uint32_t base =
            instance.prefab ? nc_resolved_find_key(instance.prefab, nc_str_from(id, end + 1)) : NC_NO_ENTITY;
        if (base != NC_NO_ENTITY) {
            *site = inner_site(instance, base);
            return true;
        }
    }
    return false;
}

static bool is_removed(NcSite site) {
    NcSplice *member = site.member;
    if (!site.is_inner || !nc_splice_get(member, NC_STR("overrides")))
        return false;
    for (size_t steps = site.prefab->count; steps > 0; steps--) {
        if (nc_splice_type(nc_site_layer(&site)) == NC_JSON_NULL)
            return true;
        if (!nc_site_find_any(site.draft, nc_site_parent(&site), &site) || site.member != member || !site.is_inner)
            break;
    }
    return false;
}

bool nc_site_find(NcDraft *draft, NcStr id, NcSite *site) {
    return nc_site_find_any(draft, id, site) && !is_removed(*site);
}

bool nc_site_require(NcDraft *draft, NcStr id, NcSite *site) {
    if (nc_site_find(draft, id, site))
        return true;
    NcEdit *edit = draft->edit;
    nc_edit_error(edit, draft, NC_CODE_UNKNOWN_ENTITY, "there is no entity '%.*s'", NC_STR_ARG(id));
    if (nc_site_find_any(draft, id, site))
        nc_diag_hint(edit->diag, "an override removes it; `scenec revert` drops that");
    else
        nc_diag_suggest(edit->diag,
                        nc_resolved_suggest(nc_resolver_resolve(edit->planner.resolver, draft->file), false, id));
    return false;
}

bool nc_site_open(NcEdit *edit, const NcCli *line, NcSite *site) {
    NcDraft *draft = nc_draft_open(edit, nc_edit_argument(line, 0));
    return draft && nc_site_require(draft, nc_edit_argument(line, 1), site);
}

bool nc_site_require_own(const NcSite *site, const char *what) {
    if (!site->is_inner)
        return true;
    NcEdit *edit = site->draft->edit;
    nc_edit_error(edit, site->draft, NC_CODE_REFUSED, "'%.*s' cannot be %s here: it is part of an instance of %.*s",
                  NC_STR_ARG(site->id), what, NC_STR_ARG(site->prefab->name));
    nc_diag_hint(edit->diag, "it is '%.*s' in that file; or unpack '%.*s' first",
                 NC_STR_ARG(site->prefab->entities[site->base].id), NC_STR_ARG(nc_splice_key(site->member)));
    return false;
}

bool nc_site_is_instance(const NcSite *site) {
    return nc_splice_type(nc_splice_get(site->member, NC_STR("prefab"))) == NC_JSON_STRING;
}

NcStr nc_site_parent(const NcSite *site) {
    NcEdit *edit = site->draft->edit;
    NcStr written = nc_edit_string(edit, nc_splice_get(nc_site_layer(site), NC_STR("parent")));
    if (written.size || !site->is_inner)
        return written;
    NcStr inherited = site->prefab->entities[site->base].parent, instance = nc_splice_key(site->member);
    return inherited.size ? nc_resolved_map_id(&edit->scratch, site->prefab, instance, inherited) : instance;
}

/* ---- The layer ---- */

NcSplice *nc_site_layer(const NcSite *site) {
    return site->is_inner ? nc_splice_get(nc_splice_get(site->member, NC_STR("overrides")), site->key) : site->member;
}

NcSplice *nc_site_open_layer(const NcSite *site) {
    nc_draft_touch(site->draft, site->member);
    if (nc_splice_type(site->member) != NC_JSON_OBJECT)
        nc_splice_replace(site->member, NC_STR("{}"));
    if (!site->is_inner)
        return site->member;
    return nc_splice_ensure_object(nc_splice_ensure_object(site->member, NC_STR("overrides")), site->key);
}

bool nc_edit_is_empty(NcEdit *edit, NcSplice *value) {
    NcJsonType type = nc_splice_type(value);
    return (type == NC_JSON_OBJECT || type == NC_JSON_ARRAY) && nc_splice_count(value) == 0 &&
           nc_str_find_char(nc_splice_text(value, &edit->scratch), '/') == NC_NOT_FOUND;
}

static void drop_if_empty(NcEdit *edit, NcSplice *value) {
    if (nc_edit_is_empty(edit, value))
        nc_splice_remove(value);
}

void nc_site_tidy(const NcSite *site) {
    NcEdit *edit = site->draft->edit;
    drop_if_empty(edit, nc_splice_get(nc_site_layer(site), NC_STR("components")));
    if (site->is_inner) {
        drop_if_empty(edit, nc_site_layer(site));
        drop_if_empty(edit, nc_splice_get(site->member, NC_STR("overrides")));
    }
}

/* Whether the value is the document's own, and is the last thing on its line but for a comment. */
static bool ends_written_line(const NcDraft *draft, NcSplice *value) {
    NcStr document = draft->document.text, text = nc_splice_text(value, &draft->edit->scratch);
    size_t offset = (uintptr_t)text.data - (uintptr_t)document.data;
    if (offset >= document.size)
        return false;
    for (offset += text.size; offset < document.size && document.data[offset] == ' ';)
        offset++;
    return offset < document.size && strchr("\r\n/", document.data[offset]);
}

NcSplice *nc_edit_insert(NcDraft *draft, NcSplice *object, NcSplice *before, NcStr key, NcStr json) {
    size_t count = nc_splice_count(object);
    NcSplice *last = count ? nc_splice_at(object, count - 1) : NULL;
    if (!before && last && ends_written_line(draft, last))
        before = last;
    return nc_splice_insert(object, before, key, json);
}

NcSplice *nc_site_set_key(NcDraft *draft, NcSplice *layer, const char *key, NcStr json) {
    static const char *const order[] = {"name", "parent", "layer", "flags", "prefab", "components", "overrides"};
    if (nc_splice_get(layer, nc_str(key)))
        return nc_splice_set(layer, nc_str(key), json);
    NcSplice *before = NULL;
    for (size_t i = NC_COUNT_OF(order); i-- > 0 && strcmp(order[i], key) != 0;) {
        NcSplice *later = nc_splice_get(layer, nc_str(order[i]));
        before = later ? later : before;
    }
    if (json.data[0] == '{')
        return nc_splice_insert(layer, before, nc_str(key), json);
    return nc_edit_insert(draft, layer, before, nc_str(key), json);
}

/* ---- Subtrees ---- */

typedef struct {
    NcSubtreeItem item;
    size_t next;
} Edge;

/* The hierarchy, as far as it has been needed. */
typedef struct {
    NC_ARRAY(Edge) edges;
    NcMap first_child; /* id -> the latest of its edges */
    NcIntMap members;  /* those whose edges are known */
} Hierarchy;

static void add_edge(Hierarchy *hierarchy, NcStr from, NcSubtreeItem item) {
    NC_ARRAY_PUSH(&hierarchy->edges, (Edge){item, nc_map_get(&hierarchy->first_child, from)});
    nc_map_put(&hierarchy->first_child, from, hierarchy->edges.count - 1);
}

static void add_member_edges(Hierarchy *hierarchy, NcDraft *draft, NcSplice *member) {
    if (nc_int_map_get(&hierarchy->members, (uintptr_t)member) != NC_NOT_FOUND)
        return;
    nc_int_map_put(&hierarchy->members, (uintptr_t)member, 0);
    NcSite own = own_site(draft, member);
    NcStr parent = nc_site_parent(&own);
    add_edge(hierarchy, parent, (NcSubtreeItem){own, parent});
    for (uint32_t base = 0; own.prefab && base < own.prefab->count; base++) {
        if (base == own.prefab->root)
            continue;
        NcSite inner = inner_site(own, base);
        NcSplice *layer = nc_site_layer(&inner);
        if (nc_splice_type(layer) == NC_JSON_NULL || nc_draft_member(draft, inner.id))
            continue;
        NcSubtreeItem item = {inner, nc_site_parent(&inner)};
        add_edge(hierarchy, item.parent, item);
        if (nc_splice_get(layer, NC_STR("parent")))
            add_edge(hierarchy, own.id, item);
    }
}

static void add_item(NcSubtree *subtree, NcSubtreeItem item) {
    if (nc_map_add(&subtree->index, item.site.id, subtree->items.count) == subtree->items.count)
        NC_ARRAY_PUSH(&subtree->items, item);
}

void nc_subtree_find(NcSubtree *subtree, const NcSite *top) {
    *subtree = (NcSubtree){0};
    Hierarchy hierarchy = {0};
    NcSpliceArray mentions = {0};
    NC_ARRAY(size_t) children = {0};
    add_item(subtree, (NcSubtreeItem){*top, nc_site_parent(top)});
    for (size_t next = 0; next < subtree->items.count; next++) {
        NcSite site = subtree->items.items[next].site;
        mentions.count = 0;
        NC_ARRAY_PUSH(&mentions, site.member);
        nc_draft_find_mentions(site.draft, site.id, &mentions);
        for (size_t i = 0; i < mentions.count; i++)
            add_member_edges(&hierarchy, site.draft, mentions.items[i]);
        for (size_t edge = nc_map_get(&hierarchy.first_child, site.id); edge < hierarchy.edges.count;
             edge = hierarchy.edges.items[edge].next)
            NC_ARRAY_PUSH(&children, edge);
        while (children.count)
            add_item(subtree, hierarchy.edges.items[NC_ARRAY_POP(&children)].item);
    }
    NC_ARRAY_FREE(&children);
    NC_ARRAY_FREE(&mentions);
    NC_ARRAY_FREE(&hierarchy.edges);
    nc_map_free(&hierarchy.first_child);
    nc_int_map_free(&hierarchy.members);
}

void nc_subtree_free(NcSubtree *subtree) {
    NC_ARRAY_FREE(&subtree->items);
    nc_map_free(&subtree->index);
}

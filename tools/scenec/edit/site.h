/* Entities of a draft by their resolved ids: where each is written, its parent, and what lies below it. */
#pragma once

#include "scenec/edit/draft.h"

/* It lasts for one edit. */
typedef struct {
    NcDraft *draft;
    NcStr id;
    NcSplice *member; /* the entity of the document that it is, or lies within */
    bool is_inner;    /* it lies within, and is overridden under `key` */
    NcStr key;
    const NcResolved *prefab; /* the member's, or NULL */
    uint32_t base;            /* the entity of `prefab` that it is laid over, or NC_NO_ENTITY */
} NcSite;

/* The first finds entities that an override removes too. The last adds a message. */
bool nc_site_find_any(NcDraft *draft, NcStr id, NcSite *site);
bool nc_site_find(NcDraft *draft, NcStr id, NcSite *site);
NC_MUST_USE bool nc_site_require(NcDraft *draft, NcStr id, NcSite *site);

/* The entity of a command's FILE and ID, which are its first two arguments. */
NC_MUST_USE bool nc_site_open(NcEdit *edit, const NcCli *line, NcSite *site);

/* Fails, saying that the entity belongs to its prefab, where it is an inner one. `what` is "renamed", say. */
NC_MUST_USE bool nc_site_require_own(const NcSite *site, const char *what);

bool nc_site_is_instance(const NcSite *site);

/* Whether a field of Transform says where an instance stands, which is its own affair and not its prefab's. */
static inline bool nc_site_is_placement(NcStr field) {
    return nc_str_is(field, "position") || nc_str_is(field, "rotation");
}

/* What the draft lays over the entity: its member, its override, or NULL. */
NcSplice *nc_site_layer(const NcSite *site);

/* The same as an object to change, made where there is none. This touches the member. */
NcSplice *nc_site_open_layer(const NcSite *site);

/* Drops "components", the override and "overrides" where an edit has left them empty. */
void nc_site_tidy(const NcSite *site);

/* Sets a key of an entity or an override. A new one goes where the documentation has it. */
NcSplice *nc_site_set_key(NcDraft *draft, NcSplice *layer, const char *key, NcStr json);

/* Whether a value is `{}` or `[]`, with no comment inside. */
bool nc_edit_is_empty(NcEdit *edit, NcSplice *value);

/* Inserts in front of `before`. With NULL it appends, except that in a written object of several lines the new member
   goes last but one: the last line would need a comma, and the diff should be one line. */
NcSplice *nc_edit_insert(NcDraft *draft, NcSplice *object, NcSplice *before, NcStr key, NcStr json);

/* The id of the parent, or the empty text. */
NcStr nc_site_parent(const NcSite *site);

typedef struct {
    NcSite site;
    NcStr parent;
} NcSubtreeItem;

/* An entity, first, and all below it. An instance brings all of its entities, wherever they hang. */
typedef struct {
    NC_ARRAY(NcSubtreeItem) items;
    NcMap index; /* by id */
} NcSubtree;

void nc_subtree_find(NcSubtree *subtree, const NcSite *top);
void nc_subtree_free(NcSubtree *subtree);

static inline bool nc_subtree_holds(const NcSubtree *subtree, NcStr id) {
    return nc_map_get(&subtree->index, id) != NC_NOT_FOUND;
}

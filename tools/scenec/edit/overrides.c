/* `revert` and `push`: an instance's overrides are dropped, or moved into its prefab. */
#include "scenec/edit/pose.h"
#include "scenec/edit/set.h"
#include "scenec/edit/trail.h"

typedef NC_ARRAY(NcSelector) SelectorArray;

/* What to do with one override, which a selector of no steps means for the removal of the entity. */
typedef bool Action(const NcSite *site, NcSelector selector);

static bool fail_not_overridden(const NcSite *site, NcStr what) {
    return NC_EDIT_FAIL(site->draft->edit, site->draft, NC_CODE_REFUSED, "%.*s of '%.*s' is not overridden",
                        NC_STR_ARG(what), NC_STR_ARG(site->id));
}

/* ---- revert ---- */

static bool revert(const NcSite *site, NcSelector selector) {
    NcSplice *layer = nc_site_layer(site), *member = layer;
    if (selector.count && !nc_selector_own_key(selector)) {
        NcTrail trail;
        member = nc_splice_get(nc_splice_get(layer, NC_STR("components")), selector.steps[0]);
        if (selector.count > 1 || !member)
            return nc_trail_open(&trail, site, selector) && nc_trail_revert(&trail);
    } else if (selector.count) {
        member = site->is_inner || nc_selector_own_key(selector) != NC_OWN_PARENT
                     ? nc_splice_get(layer, selector.steps[0])
                     : NULL;
        if (!member)
            return fail_not_overridden(site, selector.steps[0]);
    }
    nc_draft_touch(site->draft, site->member);
    if (!selector.count || nc_selector_own_key(selector) == NC_OWN_PARENT)
        nc_draft_reshape(site->draft);
    nc_splice_remove(member);
    nc_site_tidy(site);
    return true;
}

/* ---- push ---- */

/* The same entity in the prefab. */
static bool find_base(const NcSite *site, NcSite *base) {
    NcEdit *edit = site->draft->edit;
    if (!site->prefab)
        return NC_EDIT_FAIL(edit, site->draft, NC_CODE_MISSING_FILE, "the prefab of '%.*s' is missing",
                            NC_STR_ARG(site->id));
    if (site->prefab->kind == NC_ASSET_MODEL || site->base == NC_NO_ENTITY)
        return NC_EDIT_FAIL(edit, site->draft, NC_CODE_REFUSED, "%.*s has no place for the overrides of '%.*s'",
                            NC_STR_ARG(site->prefab->name), NC_STR_ARG(site->id));
    NcFile file;
    nc_files_find(edit->planner.project.files, site->prefab->name, &file);
    NcDraft *draft = nc_draft_of_file(edit, file);
    return draft && nc_draft_require_root(draft) && nc_site_require(draft, site->prefab->entities[site->base].id, base);
}

/* The id within the prefab of an entity of the instance. */
static bool id_in_prefab(const NcSite *site, NcStr id, NcStr *inner) {
    NcSite target;
    if (nc_site_find_any(site->draft, id, &target) && target.member == site->member && target.base != NC_NO_ENTITY) {
        *inner = site->prefab->entities[target.base].id;
        return true;
    }
    return NC_EDIT_FAIL(site->draft->edit, site->draft, NC_CODE_DANGLING_REFERENCE,
                        "'%.*s' refers to '%.*s', which lies outside the prefab", NC_STR_ARG(site->id), NC_STR_ARG(id));
}

static bool lies_within(const NcSplice *value, const NcSplice *container) {
    while (value && value != container)
        value = nc_splice_parent(value);
    return value;
}

/* Rewrites the ids in `json`, an override that is about to leave, as the prefab knows them. */
static bool localise_ids(const NcSite *site, const NcSplice *json) {
    NcDraftReferenceArray references = {0};
    nc_draft_references(site->draft, site->member, &references);
    bool ok = true;
    for (size_t i = 0; i < references.count; i++) {
        NcDraftReference reference = references.items[i];
        NcStr id;
        if (reference.kind != NC_REFERENCE_ENTITY || !lies_within(reference.splice, json))
            continue;
        if (id_in_prefab(site, reference.text, &id))
            nc_splice_replace(reference.splice, nc_edit_quote(site->draft->edit, id));
        else
            ok = false;
    }
    NC_ARRAY_FREE(&references);
    return ok;
}

typedef struct {
    NcStr key;
    const NcJson *json;
} Member;

/* One value of an override, by where it goes. */
typedef struct {
    const NcSite *target;
    NcStr steps[NC_TRAIL_LENGTH];
    NcTrail *trail;
} Merge;

static bool merge(Merge *into, size_t depth, const NcJson *json);

/* In byte order of key, which is how new elements of a keyed list are appended, and puts a script's path first. */
static bool merge_members(Merge *into, size_t depth, const NcJson *object) {
    NC_ARRAY(Member) members = {0};
    for (const NcJson *member = nc_json_first(object); member; member = member->next)
        NC_ARRAY_PUSH(&members, (Member){nc_json_key(member), member});
    NC_ARRAY_SORT(&members, nc_str_compare_items);
    bool ok = true;
    for (size_t i = 0; i < members.count && ok; i++) {
        into->steps[depth] = members.items[i].key;
        ok = merge(into, depth + 1, members.items[i].json);
    }
    NC_ARRAY_FREE(&members);
    return ok;
}

/* Properties belong to their script, so those that the prefab sets go when its script does. */
static void drop_stale_properties(NcTrail *trail, const NcJson *path) {
    NcEdit *edit = trail->site.draft->edit;
    if (trail->count != 2 || !nc_str_is(trail->steps[0], "Script") || !nc_str_is(trail->steps[1], "path"))
        return;
    NcSplice *properties = nc_splice_get(trail->spots[0].json, NC_STR("properties"));
    if (properties && !nc_str_equal(nc_files_name(&edit->scratch, nc_trail_value(trail).text),
                                    nc_files_name(&edit->scratch, nc_json_string(path))))
        nc_splice_remove(properties);
}

/* Lays `json` over what the first `depth` steps select. Each value gets a trail of its own, as a removal tidies away
   the objects that it empties. Recursion is bounded by the nesting of the JSON. */
static bool merge(Merge *into, size_t depth, const NcJson *json) {
    NcEdit *edit = into->target->draft->edit;
    NcTrail *trail = into->trail;
    if (!nc_trail_open(trail, into->target, (NcSelector){into->steps, depth}))
        return false;
    const NcSpot *spot = nc_trail_end(trail);
    if (nc_json_type(json) == NC_JSON_NULL && spot->kind != NC_SPOT_FIELD)
        return nc_trail_remove(trail);
    if (nc_json_type(json) != NC_JSON_OBJECT || (spot->is_new && spot->kind != NC_SPOT_ELEMENT && depth > 1)) {
        drop_stale_properties(trail, json);
        return nc_trail_assign(trail, nc_json_source(json));
    }
    if (spot->type->kind == NC_TYPE_LIST && !spot->type->key)
        return nc_trail_assign(
            trail, nc_trail_print(edit, spot->type, nc_trail_lay(edit, spot->type, nc_trail_value(trail), json)));
    /* The prefab's own removal would give back what it removed, where the instance had the defaults. */
    if (spot->kind == NC_SPOT_ENTRY && nc_splice_type(spot->json) == NC_JSON_NULL)
        nc_trail_reset(trail);
    return merge_members(into, depth, json);
}

static bool push_value(const NcSite *site, const NcSite *base, NcSelector selector) {
    NcEdit *edit = site->draft->edit;
    NcTrail trail;
    if (!nc_trail_open(&trail, site, selector))
        return false;
    for (size_t i = 0; i < trail.count; i++) {
        if (trail.spots[i].is_new)
            return fail_not_overridden(site, nc_trail_name(&trail));
        if (trail.spots[i].kind != NC_SPOT_ENTRY && trail.spots[i].kind != NC_SPOT_FIELD)
            return NC_EDIT_FAIL(edit, site->draft, NC_CODE_REFUSED,
                                "%s is part of a list or a vector, which is pushed whole", nc_trail_name(&trail).data);
    }
    NcSplice *json = nc_trail_end(&trail)->json;
    Merge into = {.target = base, .trail = NC_NEW(&edit->scratch, NcTrail)};
    nc_copy(into.steps, selector.steps, selector.count * sizeof *selector.steps);
    return localise_ids(site, json) && merge(&into, selector.count, nc_splice_parse(json, &edit->scratch)) &&
           nc_trail_revert(&trail);
}

static bool push_own_key(const NcSite *site, const NcSite *base, NcSelector selector) {
    NcEdit *edit = site->draft->edit;
    NcStr key = selector.steps[0], parent;
    NcSplice *value = nc_splice_get(nc_site_layer(site), key);
    if (!value || (!site->is_inner && nc_selector_own_key(selector) == NC_OWN_PARENT))
        return fail_not_overridden(site, key);
    if (nc_selector_own_key(selector) != NC_OWN_PARENT)
        nc_site_set_key(base->draft, nc_site_open_layer(base), nc_str_copy(&edit->scratch, key).data,
                        nc_splice_text(value, &edit->scratch));
    else if (!id_in_prefab(site, nc_edit_string(edit, value), &parent) || !nc_pose_set_parent(base, parent, false))
        return false;
    return revert(site, selector);
}

static bool push(const NcSite *site, NcSelector selector) {
    NcSite base;
    if (!find_base(site, &base))
        return false;
    if (selector.count)
        return nc_selector_own_key(selector) ? push_own_key(site, &base, selector) : push_value(site, &base, selector);
    nc_edit_remove_entity(&base);
    return revert(site, selector);
}

/* ---- Which overrides a command means ---- */

static void add_selector(NcEdit *edit, SelectorArray *selectors, const NcSplice *first, const NcSplice *second) {
    NcStr *steps = NC_NEW_ARRAY(&edit->scratch, NcStr, 2);
    steps[0] = nc_splice_key(first);
    steps[1] = nc_splice_key(second);
    NC_ARRAY_PUSH(selectors, (NcSelector){steps, (size_t)(first != NULL) + (second != NULL)});
}

/* All that the draft lays over one entity, but for where an instance stands. */
static void list_overrides(const NcSite *site, SelectorArray *selectors) {
    NcEdit *edit = site->draft->edit;
    NcSplice *layer = nc_site_layer(site);
    if (nc_splice_type(layer) == NC_JSON_NULL)
        add_selector(edit, selectors, NULL, NULL);
    for (NcSplice *member = nc_splice_first(layer); member; member = nc_splice_next(member)) {
        NcOwnKey key = nc_selector_own_key((NcSelector){(NcStr[]){nc_splice_key(member)}, 1});
        if (key && (key != NC_OWN_PARENT || site->is_inner))
            add_selector(edit, selectors, member, NULL);
    }
    NcSplice *component = nc_splice_first(nc_splice_get(layer, NC_STR("components")));
    for (; component; component = nc_splice_next(component)) {
        if (site->is_inner || !nc_str_is(nc_splice_key(component), "Transform")) {
            add_selector(edit, selectors, component, NULL);
            continue;
        }
        for (NcSplice *field = nc_splice_first(component); field; field = nc_splice_next(field)) {
            if (!nc_site_is_placement(nc_splice_key(field)))
                add_selector(edit, selectors, component, field);
        }
    }
}

static bool act_on_entity(const NcSite *site, Action *action, size_t *count) {
    SelectorArray selectors = {0};
    list_overrides(site, &selectors);
    bool ok = true;
    for (size_t i = 0; i < selectors.count && ok; i++)
        ok = action(site, selectors.items[i]);
    *count += selectors.count;
    NC_ARRAY_FREE(&selectors);
    return ok;
}

/* Removals come last, once what is moved out from under them has been. */
static bool act_on_instance(const NcSite *instance, Action *action, size_t *count) {
    NcEdit *edit = instance->draft->edit;
    NC_ARRAY(NcSite) sites = {0};
    for (int removals = 0; removals < 2; removals++) {
        NcSplice *override = nc_splice_first(nc_splice_get(instance->member, NC_STR("overrides")));
        for (; override; override = nc_splice_next(override)) {
            NcStr id = nc_str_format(&edit->scratch, "%.*s/%.*s", NC_STR_ARG(instance->id),
                                     NC_STR_ARG(nc_splice_key(override)));
            NcSite site;
            if ((nc_splice_type(override) == NC_JSON_NULL) == removals &&
                nc_site_find_any(instance->draft, id, &site) && site.member == instance->member)
                NC_ARRAY_PUSH(&sites, site);
        }
    }
    bool ok = act_on_entity(instance, action, count);
    for (size_t i = 0; i < sites.count && ok; i++)
        ok = act_on_entity(&sites.items[i], action, count);
    NC_ARRAY_FREE(&sites);
    return ok;
}

/* An override whose target is gone has no place, but can still be reverted. */
static bool find_dangling(NcDraft *draft, NcStr id, NcSite *site) {
    for (size_t end = id.size; end-- > 1;) {
        NcSplice *member = id.data[end] == '/' ? nc_draft_member(draft, nc_str_slice(id, 0, end)) : NULL;
        *site = (NcSite){draft, id, member, true, nc_str_from(id, end + 1), NULL, NC_NO_ENTITY};
        if (nc_site_layer(site))
            return true;
    }
    return false;
}

static bool act(NcEdit *edit, const NcCli *line, Action *action) {
    NcDraft *draft = nc_draft_open(edit, nc_edit_argument(line, 0));
    NcStr id = nc_edit_argument(line, 1);
    NcSite site;
    if (!draft)
        return false;
    if (!nc_site_find_any(draft, id, &site)) {
        bool drops_it = action == revert && line->arguments.count == 2 && find_dangling(draft, id, &site);
        return drops_it ? revert(&site, (NcSelector){0}) : nc_site_require(draft, id, &site);
    }
    if (!nc_site_is_instance(&site))
        return NC_EDIT_FAIL(edit, draft, NC_CODE_REFUSED, "'%.*s' is no part of an instance, so it has no overrides",
                            NC_STR_ARG(id));
    if (nc_cli_has(line, "all") && (site.is_inner || line->arguments.count > 2))
        return NC_EDIT_FAIL(edit, NULL, NC_CODE_USAGE, "--all takes the id of an instance, and nothing after it");
    size_t count = line->arguments.count - 2;
    for (size_t i = 2; i < line->arguments.count; i++) {
        NcSelector selector;
        if (!nc_selector_parse(&edit->scratch, nc_edit_argument(line, i), &selector, NULL, edit->diag) ||
            !action(&site, selector))
            return false;
    }
    if (!count && !(nc_cli_has(line, "all") ? act_on_instance : act_on_entity)(&site, action, &count))
        return false;
    if (count)
        return true;
    nc_edit_error(edit, draft, NC_CODE_REFUSED, "'%.*s' has no overrides", NC_STR_ARG(id));
    if (!site.is_inner)
        nc_diag_hint(edit->diag, "its position and rotation must be named, and --all takes in the entities within it");
    return false;
}

static bool apply_revert(NcEdit *edit, const NcCli *line) {
    return act(edit, line, revert);
}

static bool apply_push(NcEdit *edit, const NcCli *line) {
    return act(edit, line, push);
}

static const NcOption options[] = {
    {.name = "all", .help = "Those of every entity within the instance too"},
    NC_EDIT_OPTIONS,
    {0},
};

const NcEditCommand nc_revert_command = {
    {
        .name = "revert",
        .arguments = "FILE ID [Component[.field]...]",
        .min_arguments = 2,
        .max_arguments = NC_ANY_COUNT,
        .summary = "Drop overrides, so that the prefab's values show",
        .details =
            "Drops the overrides named, or all those of the entity ID, its removal included. An instance keeps its "
            "parent, and unless they are named its position and rotation.",
        .example = "scenec revert scenes/main.scene.json tank1/turret Enemy.hp\n"
                   "scenec revert scenes/main.scene.json tank1 --all",
        .options = options,
        .run = nc_edit_run,
    },
    apply_revert,
};

const NcEditCommand nc_push_command = {
    {
        .name = "push",
        .arguments = "FILE ID [Component[.field]...]",
        .min_arguments = 2,
        .max_arguments = NC_ANY_COUNT,
        .summary = "Move overrides into the prefab, for every instance to get",
        .details =
            "Moves the overrides named, or all those of the entity ID, into the file that the instance names. An "
            "instance keeps its parent, and unless they are named its position and rotation. It is refused where "
            "an override refers to an entity outside the instance.",
        .example = "scenec push scenes/main.scene.json tank1/turret Enemy.hp",
        .options = options,
        .run = nc_edit_run,
    },
    apply_push,
};

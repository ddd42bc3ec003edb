/* `scenec import`: takes back how an exported scene was rearranged. It is a three-way merge of each entity: the marks
   in the file say how it was exported, its node how the modelling tool left it, and the text how it is now. Where both
   have changed one thing the text stands, and all that is not taken back is named.

   Copies are made first, while the scene is still as they were copied from; then everything is placed, parents before
   children; and removals come last, once what is to stay has been moved out of them. */
#include "scenec/roundtrip/edited_file.h"
#include "scenec/roundtrip/placement.h"
#include "schema/builtin.h"

/* A warning about many things names this many of them. */
enum { NAMES_SHOWN = 5 };

/* What becomes of an object of the file. */
typedef struct {
    uint32_t entity; /* that it stands for, or is a copy of; NC_NO_ENTITY where the text has lost that */
    NcStr id;        /* that it has once the copies are made */
    uint32_t top;    /* for a copy: the highest object that was copied with it; otherwise NC_NO_OBJECT */
    bool is_held;    /* its new pose makes up for a change that is not taken back */
} Role;

/* What becomes of an entity of the scene. */
typedef struct {
    uint32_t object;                    /* that stands for it, or NC_NO_OBJECT */
    uint32_t parent;                    /* after the edit */
    NcStr exported;                     /* its nc_mark_hash then; empty where it is not known to have been exported */
    uint32_t first_child, next_sibling; /* before the edit */
    bool is_deleted;
} Fate;

typedef struct {
    NcEdit *edit;
    NcDraft *draft;
    const NcResolved *scene; /* before the edit */
    NcStr path;
    NcEditedFile file;
    Role *roles;
    Fate *fates;
    NcMap entities; /* id -> its index in the scene */
    NcMap taken;    /* the ids that were exported, or are those of copies */
    NcMap copies;   /* the latter alone */
    NC_ARRAY(uint32_t) kept;
    NcArena arena;
} Import;

static uint32_t entity_called(const Import *import, NcStr id) {
    size_t index = nc_map_get(&import->entities, id);
    return index == NC_NOT_FOUND ? NC_NO_ENTITY : (uint32_t)index;
}

/* ---- Messages ---- */

#define WARN(import, code, ...) \
    nc_diag_warning((import)->edit->diag, code, nc_location_file((import)->path), __VA_ARGS__)

/* Frees `names`, and returns whether there were any. */
static bool warn_of(Import *import, NcStrArray *names, const char *what) {
    NcBuffer list = {0};
    size_t count = names->count;
    for (size_t i = 0; i < NC_MIN(count, NAMES_SHOWN); i++)
        nc_buffer_format(&list, "%s'%.*s'", i ? ", " : "", NC_STR_ARG(names->items[i]));
    if (count > NAMES_SHOWN)
        nc_buffer_format(&list, " and %zu more", count - NAMES_SHOWN);
    if (count)
        WARN(import, NC_CODE_NOT_IMPORTED, "%s: %s", what, nc_buffer_str(&list).data);
    nc_buffer_free(&list);
    NC_ARRAY_FREE(names);
    return count > 0;
}

static bool looks_changed(const NcEditedObject *object, size_t look) {
    float then = object->exported.looks[look];
    return object->has_mark && fabsf(object->looks[look] - then) > 1e-3f * fabsf(then) + 1e-5f;
}

static void warn_of_looks(Import *import) {
    static const char *const changes[NC_LOOK_COUNT] = {
        "a changed mesh is not taken back", "a changed material is not taken back", "a changed light is not taken back",
        "a changed lens is not taken back"};
    const NcEditedFile *file = &import->file;
    for (size_t look = 0; look < NC_LOOK_COUNT; look++) {
        NcStrArray names = {0};
        for (const NcEditedObject *it = file->objects.items; it < NC_ARRAY_END(&file->objects); it++) {
            if (looks_changed(it, look))
                NC_ARRAY_PUSH(&names, it->name);
        }
        warn_of(import, &names, changes[look]);
    }
}

/* ---- Which object is which entity ---- */

/* Of objects with one id, the original is the one whose name Blender did not have to number. */
static void find_originals(Import *import) {
    const NcEditedObject *objects = import->file.objects.items;
    NcStrArray lost = {0}, renamed = {0};
    for (uint32_t i = 0; i < import->file.objects.count; i++) {
        uint32_t entity = entity_called(import, objects[i].id);
        import->roles[i] = (Role){entity, objects[i].id, .top = NC_NO_OBJECT};
        nc_map_put(&import->taken, objects[i].id, 0);
        if (entity == NC_NO_ENTITY) {
            NC_ARRAY_PUSH(&lost, objects[i].id);
            continue;
        }
        uint32_t *best = &import->fates[entity].object;
        if (*best == NC_NO_OBJECT ||
            (!nc_str_equal(objects[*best].name, objects[i].id) &&
             (nc_str_equal(objects[i].name, objects[i].id) || objects[i].name.size < objects[*best].name.size)))
            *best = i;
    }
    for (size_t i = 0; i < import->scene->count; i++) {
        const NcEditedObject *object =
            import->fates[i].object == NC_NO_OBJECT ? NULL : &objects[import->fates[i].object];
        /* Blender cuts a long name short, and numbers one that is in use. */
        NcStr stem = object ? nc_str_slice(object->name, 0, nc_str_find_last_char(object->name, '.')) : NC_STR("");
        if (object && !nc_str_starts_with(object->id, stem))
            NC_ARRAY_PUSH(&renamed, object->name);
    }
    warn_of(import, &lost, "what the scene no longer has is passed over");
    if (warn_of(import, &renamed, "a new name is not taken back"))
        nc_diag_hint(import->edit->diag, "`scenec rename` changes an id, and all that refers to it");
}

static void read_exported(Import *import) {
    for (NcStr lines = import->file.entities; lines.size > 0;) {
        NcStr id = nc_str_cut(&lines, '\n'), hash = nc_str_cut(&id, ' ');
        nc_map_put(&import->taken, id, 0);
        if (entity_called(import, id) != NC_NO_ENTITY)
            import->fates[entity_called(import, id)].exported = hash;
    }
}

static bool has(const Import *import, uint32_t entity, NcBuiltin component) {
    const NcComponentType *type = &import->edit->planner.project.schema.components[component];
    return nc_resolved_component(&import->scene->entities[entity], type) != NULL;
}

/* Whether an entity is missing from the file only because Blender was not asked for lights, or for cameras. */
static bool was_left_out(const Import *import, uint32_t entity) {
    return entity != NC_NO_ENTITY && import->fates[entity].object == NC_NO_OBJECT &&
           !has(import, entity, NC_BUILTIN_MESH_RENDERER) &&
           (has(import, entity, NC_BUILTIN_CAMERA)
                ? import->file.lacks_cameras
                : has(import, entity, NC_BUILTIN_LIGHT) && import->file.lacks_lights);
}

/* ---- Copies ---- */

/* Its name, which Blender has numbered; or else the source's id with the first free number. An id that has come into
   the text since the export counts as free, so that a second import of one file finds the copies that the first made.
 */
static NcStr name_copy(Import *import, const NcEditedObject *object, NcMap *numbers) {
    NcStr id = object->name;
    size_t number = nc_map_add(numbers, object->id, 0);
    while (nc_resolved_id_fault(id) || nc_map_get(&import->taken, id) != NC_NOT_FOUND)
        id = nc_str_format(&import->arena, "%.*s.%03zu", NC_STR_ARG(object->id), ++number);
    nc_map_put(numbers, object->id, number);
    return id;
}

/* An object that was copied with its parent gets the id that `dup` will give it. */
static void name_copies(Import *import) {
    NcMap numbers = {0};
    for (uint32_t i = 0; i < import->file.objects.count; i++) {
        const NcEditedObject *object = &import->file.objects.items[i];
        Role *role = &import->roles[i];
        if (role->entity == NC_NO_ENTITY)
            continue;
        Role above = object->parent == NC_NO_OBJECT ? (Role){.top = NC_NO_OBJECT} : import->roles[object->parent];
        bool is_with_parent = above.top != NC_NO_OBJECT && above.entity == import->scene->links[role->entity].parent;
        /* A renumbered object below a copy is a copy too, even where the entity's original has been deleted. */
        uint32_t *original = &import->fates[role->entity].object;
        if (*original == i && is_with_parent && !nc_str_equal(object->name, object->id))
            *original = NC_NO_OBJECT;
        if (*original == i)
            continue;
        NcDraftNode top;
        if (is_with_parent && nc_node_find_any(import->draft, import->file.objects.items[above.top].id, &top)) {
            role->id = nc_str_copy(&import->arena, nc_edit_id_of_copy(&top, import->roles[above.top].id, object->id));
            role->top = above.top;
        }
        if (nc_map_get(&import->taken, role->id) != NC_NOT_FOUND)
            *role = (Role){role->entity, name_copy(import, object, &numbers), .top = i};
        nc_map_put(&import->taken, role->id, 0);
        nc_map_put(&import->copies, role->id, i);
    }
    nc_map_free(&numbers);
}

/* `dup` copies all that lies below, and Blender what was selected, so the rest is taken out again. An instance whose
   root alone was selected stays whole. */
static void trim_copy(Import *import, const NcSubtree *source, NcStr new_id) {
    const NcDraftNode *top = &source->items.items[0].node;
    NcIntMap opened = {0}; /* the instances of which more than the root was copied */
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 1; i < source->items.count; i++) {
            const NcDraftNode *node = &source->items.items[i].node;
            NcStr id = nc_edit_id_of_copy(top, new_id, node->id);
            bool was_copied = nc_map_get(&import->copies, id) != NC_NOT_FOUND;
            if (pass == 0 && was_copied && node->is_inner)
                nc_int_map_put(&opened, (uintptr_t)node->member, 0);
            bool is_whole = node->is_inner && nc_subtree_holds(source, nc_splice_key(node->member)) &&
                            nc_int_map_get(&opened, (uintptr_t)node->member) == NC_NOT_FOUND;
            NcDraftNode copy;
            if (pass == 1 && !was_copied && !is_whole && !was_left_out(import, entity_called(import, node->id)) &&
                nc_node_find(import->draft, id, &copy))
                nc_edit_remove_entity(&copy);
        }
    }
    nc_int_map_free(&opened);
}

/* From the resolved scene, as nc_subtree_find would go through a whole level for each of its objects. */
static NcSubtree find_source(Import *import, uint32_t top) {
    NcSubtree subtree = {0};
    NC_ARRAY(uint32_t) queue = {0};
    NC_ARRAY_PUSH(&queue, top);
    for (size_t next = 0; next < queue.count; next++) {
        const NcFlatEntity *entity = &import->scene->entities[queue.items[next]];
        NcSubtreeItem item = {.parent = entity->parent};
        bool is_there = nc_node_find_any(import->draft, entity->id, &item.node);
        NC_ASSERT(is_there);
        nc_map_put(&subtree.index, entity->id, subtree.items.count);
        NC_ARRAY_PUSH(&subtree.items, item);
        for (uint32_t child = import->fates[queue.items[next]].first_child; child != NC_NO_ENTITY;
             child = import->fates[child].next_sibling)
            NC_ARRAY_PUSH(&queue, child);
    }
    NC_ARRAY_FREE(&queue);
    return subtree;
}

static bool make_copy(Import *import, Role role) {
    NcSubtree source = find_source(import, role.entity);
    bool ok = nc_edit_duplicate(&source, role.id, import->scene);
    if (ok)
        trim_copy(import, &source, role.id);
    nc_subtree_free(&source);
    return ok;
}

/* ---- Placing ---- */

/* An object, as the modelling tool has left it. */
typedef struct {
    NcStr parent;
    NcMat4 local, above;
} Pose;

/* The children of a node that Blender leaves out come back on its parent, where they were in the world. */
static Pose pose_of(const Import *import, const NcEditedObject *object, NcStr old_parent) {
    Pose pose = {object->parent == NC_NO_OBJECT ? NC_STR("") : import->roles[object->parent].id, object->local,
                 object->above};
    NcMat4 between = NC_MAT4_IDENTITY, inverse;
    uint32_t first = entity_called(import, old_parent), entity = first;
    for (; was_left_out(import, entity); entity = import->scene->links[entity].parent) {
        NcPlacement at = nc_mark_of(&import->scene->entities[entity]).placement;
        NcMat4 step = nc_mat4_compose(at.position, at.rotation, at.scale);
        between = nc_mat4_mul(&step, &between);
    }
    NcStr reached = entity == NC_NO_ENTITY ? NC_STR("") : import->scene->entities[entity].id;
    if (entity == first || !nc_str_equal(reached, pose.parent) || !nc_mat4_invert(&between, &inverse))
        return pose;
    return (Pose){old_parent, nc_mat4_mul(&inverse, &pose.local), nc_mat4_mul(&pose.above, &between)};
}

/* A parent that the scene cannot give it is no reason to refuse all the rest. */
static bool try_parent(Import *import, const NcDraftNode *node, NcStr parent) {
    NcDiag refusal = {0}, *diag = import->edit->diag;
    import->edit->diag = &refusal;
    bool ok = nc_pose_set_parent(node, parent, false);
    import->edit->diag = diag;
    for (size_t i = 0; i < refusal.messages.count; i++)
        WARN(import, NC_CODE_NOT_IMPORTED, "'%.*s' is left where it was: %.*s", NC_STR_ARG(node->id),
             NC_STR_ARG(refusal.messages.items[i].text));
    nc_diag_free(&refusal);
    return ok;
}

static void warn_of_conflict(Import *import, NcStr id, const char *what) {
    WARN(import, NC_CODE_CONFLICT,
         "the %s of '%.*s' was also changed in the text since the export, and stays as it is there", what,
         NC_STR_ARG(id));
    nc_diag_hint(import->edit->diag, "after an import, export again before you arrange more");
}

/* Applying a transform, or setting an origin, moves the mesh one way and the object the other, and shifts the children
   to match. Taking back only the poses would move what the artist saw stay. */
static bool hold(Import *import, uint32_t index) {
    const NcEditedObject *object = &import->file.objects.items[index];
    Role *role = &import->roles[index];
    bool follows_parent = object->parent != NC_NO_OBJECT && import->roles[object->parent].is_held;
    role->is_held = follows_parent || looks_changed(object, NC_LOOK_MESH);
    if (role->is_held)
        WARN(import, NC_CODE_NOT_IMPORTED,
             "'%.*s' is left where it was: %s mesh has changed too, as when a transform is applied",
             NC_STR_ARG(role->id), follows_parent ? "an ancestor's" : "its");
    return role->is_held;
}

/* `then` and `now` name parents as they are called once the copies are made. */
static bool merge_pose(Import *import, uint32_t index, NcMark then, NcMark now) {
    static const char *const names[NC_TRANSFORM_FIELD_COUNT] = {"position", "rotation", "scale"};
    Role role = import->roles[index];
    Pose pose = pose_of(import, &import->file.objects.items[index], then.parent);
    NcNoise noise;
    NcPlacement wanted;
    bool is_rehung = !nc_str_equal(pose.parent, then.parent),
         is_flat = !nc_placement_noise(&pose.local, &pose.above, &noise);
    if (is_flat || !nc_placement_fit(&pose.local, then.placement, noise, &wanted)) {
        if (!is_flat || is_rehung)
            WARN(import, NC_CODE_NOT_IMPORTED, "'%.*s' is left where it was: %s", NC_STR_ARG(role.id),
                 is_flat ? "its parent has a scale of zero" : "it is sheared, which no Transform can hold");
        return true;
    }
    unsigned theirs = nc_placement_differences(then.placement, wanted, noise);
    unsigned ours = nc_placement_differences(then.placement, now.placement, (NcNoise){0, noise.axis});
    unsigned open = nc_placement_differences(now.placement, wanted, noise);
    bool has_parent = nc_str_equal(pose.parent, now.parent), was_rehung = !nc_str_equal(now.parent, then.parent);
    if ((!theirs && !is_rehung) || (!open && has_parent) || hold(import, index))
        return true;
    /* Under another parent the same numbers mean another place. */
    if (was_rehung || (is_rehung && ours)) {
        warn_of_conflict(import, role.id, "place");
        return true;
    }
    for (size_t i = 0; i < NC_TRANSFORM_FIELD_COUNT; i++)
        if (theirs & ours & open & 1u << i)
            warn_of_conflict(import, role.id, names[i]);
    NcDraftNode node;
    if (!nc_node_require(import->draft, role.id, &node))
        return false;
    if (is_rehung && !try_parent(import, &node, pose.parent))
        return true;
    if (is_rehung && role.top == NC_NO_OBJECT)
        import->fates[role.entity].parent = entity_called(import, pose.parent);
    return nc_placement_write(&node, theirs & ~ours, now.placement, wanted, noise);
}

static bool place(Import *import, uint32_t index) {
    const NcEditedObject *object = &import->file.objects.items[index];
    Role role = import->roles[index];
    NcMark now = nc_mark_of(&import->scene->entities[role.entity]), then = object->has_mark ? object->exported : now;
    if (role.top == NC_NO_OBJECT)
        return merge_pose(import, index, then, now);
    if (role.top != index)
        then.parent = now.parent = import->roles[object->parent].id;
    /* An earlier import has made this copy. What the text has done to it since cannot be told, so it stays. */
    uint32_t made = entity_called(import, role.id);
    if (made != NC_NO_ENTITY)
        return merge_pose(import, index, then, nc_mark_of(&import->scene->entities[made]));
    return entity_called(import, import->roles[role.top].id) != NC_NO_ENTITY ||
           merge_pose(import, index, role.top == index ? now : then, now);
}

/* ---- Removing ---- */

typedef struct {
    Import *import;
    uint32_t holder;
} Need;

/* `why` follows the id of the entity that needs it. */
static void keep(Need need, uint32_t entity, const char *why) {
    Import *import = need.import;
    if (entity == NC_NO_ENTITY || !import->fates[entity].is_deleted)
        return;
    import->fates[entity].is_deleted = false;
    NC_ARRAY_PUSH(&import->kept, entity);
    WARN(import, NC_CODE_CONFLICT, "'%.*s' is not removed: '%.*s' %s", NC_STR_ARG(import->scene->entities[entity].id),
         NC_STR_ARG(import->scene->entities[need.holder].id), why);
}

static void keep_target(void *context, const NcType *type, NcStr target) {
    (void)type;
    const Need *need = context;
    keep(*need, entity_called(need->import, target), "refers to it");
}

static void find_deleted(Import *import) {
    NcStrArray left_out = {0}, unknown = {0};
    for (uint32_t i = 0; i < import->scene->count; i++) {
        const NcFlatEntity *entity = &import->scene->entities[i];
        Fate *fate = &import->fates[i];
        bool is_missing = fate->object == NC_NO_OBJECT && nc_map_get(&import->copies, entity->id) == NC_NOT_FOUND;
        if (is_missing && !import->file.has_entities) {
            NC_ARRAY_PUSH(&unknown, entity->id);
        } else if (is_missing && fate->exported.size && was_left_out(import, i)) {
            NC_ARRAY_PUSH(&left_out, entity->id);
        } else if (is_missing && fate->exported.size) {
            fate->is_deleted = nc_str_equal(fate->exported, nc_mark_hash(entity, &import->arena));
            if (!fate->is_deleted)
                WARN(import, NC_CODE_CONFLICT, "'%.*s' is not removed: it was changed in the text since the export",
                     NC_STR_ARG(entity->id));
        }
        if (!fate->is_deleted)
            NC_ARRAY_PUSH(&import->kept, i);
    }
    if (warn_of(import, &left_out, "the file has no lights or no cameras at all, so these stay as they are"))
        nc_diag_hint(import->edit->diag, "in Blender's export, tick Cameras and Punctual Lights under Include; "
                                         "`scenec rm` removes the last of either");
    warn_of(import, &unknown,
            "the file has lost its scene's custom property " NC_MARK_ENTITIES
            ", so what it lacks may be new, and stays");
}

/* All that stays keeps its parent, its instance and what it refers to. */
static void remove_deleted(Import *import) {
    const NcResolved *scene = import->scene;
    find_deleted(import);
    while (import->kept.count) {
        Need need = {import, NC_ARRAY_POP(&import->kept)};
        const NcFlatEntity *entity = &scene->entities[need.holder];
        keep(need, import->fates[need.holder].parent, "is still below it");
        keep(need, scene->links[need.holder].member, "is part of that instance");
        for (uint32_t i = 0; i < entity->component_count; i++)
            nc_value_visit_references(entity->components[i].type->type, nc_value_struct(entity->components[i].fields),
                                      NC_KIND_BIT(NC_TYPE_ENTITY), keep_target, &need);
    }
    size_t removed = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        const Fate *fate = &import->fates[i];
        NcDraftNode node;
        removed += fate->is_deleted;
        if (!fate->is_deleted || !nc_node_find_any(import->draft, scene->entities[i].id, &node))
            continue;
        if (!node.is_inner) {
            nc_edit_remove_entity(&node);
        } else if (nc_splice_type(nc_node_layer(&node)) != NC_JSON_NULL) {
            nc_edit_remove_inner(&node, fate->parent == NC_NO_ENTITY || !import->fates[fate->parent].is_deleted);
            nc_draft_reshape(import->draft);
        }
        nc_arena_reset(&import->edit->scratch);
    }
    if (3 * removed > 2 * scene->count) {
        nc_diag_note(import->edit->diag, NC_CODE_NOT_IMPORTED, nc_location_file(import->path),
                     "it lacks %zu of the scene's %zu entities, which are removed", removed, (size_t)scene->count);
        nc_diag_hint(import->edit->diag, "if only the selected objects were exported, run `scenec undo`");
    }
}

/* ---- The command ---- */

static bool take_back(Import *import) {
    size_t count = import->file.objects.count;
    import->roles = NC_NEW_ARRAY(&import->arena, Role, count);
    import->fates = NC_NEW_ARRAY(&import->arena, Fate, import->scene->count);
    for (uint32_t i = 0; i < import->scene->count; i++) {
        nc_map_put(&import->entities, import->scene->entities[i].id, i);
        import->fates[i] = (Fate){NC_NO_OBJECT, .parent = import->scene->links[i].parent, .first_child = NC_NO_ENTITY};
    }
    for (uint32_t i = (uint32_t)import->scene->count; i-- > 0;) {
        if (import->fates[i].parent == NC_NO_ENTITY)
            continue;
        import->fates[i].next_sibling = import->fates[import->fates[i].parent].first_child;
        import->fates[import->fates[i].parent].first_child = i;
    }
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += entity_called(import, import->file.objects.items[i].id) != NC_NO_ENTITY;
    if (count > 0 && known == 0)
        return NC_FAIL(import->edit->diag, NC_CODE_REFUSED, import->path,
                       "none of its objects is an entity of %.*s: it was exported from another scene",
                       NC_STR_ARG(import->scene->name));
    read_exported(import);
    find_originals(import);
    name_copies(import);
    warn_of_looks(import);
    if (warn_of(import, &import->file.strangers, "an object that stands for no entity is not taken back"))
        nc_diag_hint(import->edit->diag, "duplicate an exported object instead, or use `scenec add`");
    bool ok = true;
    for (size_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count && ok; i++) {
            Role role = import->roles[i];
            if (pass == 0 && role.top == i && entity_called(import, role.id) == NC_NO_ENTITY)
                ok = make_copy(import, role);
            else if (pass == 1 && role.entity != NC_NO_ENTITY)
                ok = place(import, i);
            nc_arena_reset(&import->edit->scratch);
        }
    }
    if (ok)
        remove_deleted(import);
    return ok;
}

static bool open_both(Import *import, NcStr scene_path) {
    NcEdit *edit = import->edit;
    import->draft = nc_draft_open(edit, scene_path);
    NcBytes bytes;
    if (!import->draft || !nc_os_read_file(&import->arena, import->path, UINT32_MAX, &bytes, edit->diag) ||
        !nc_edited_file_read(&import->file, import->path, bytes, &import->arena, edit->diag))
        return false;
    if (import->file.objects.count == 0 && !import->file.has_entities) {
        nc_diag_error(edit->diag, NC_CODE_REFUSED, nc_location_file(import->path),
                      "no object has the custom property " NC_MARK_ID ", so nothing says which entity it is");
        nc_diag_hint(edit->diag,
                     "start from `scenec export`; in Blender's export, tick Custom Properties under Include");
        return false;
    }
    import->scene = nc_resolver_resolve(edit->planner.resolver, import->draft->file);
    if (import->scene->ok)
        return true;
    nc_diag_append(edit->diag, &edit->planner.diag);
    return NC_EDIT_FAIL(edit, import->draft, NC_CODE_REFUSED, "it has errors, so it cannot be compared with the file");
}

static bool apply_import(NcEdit *edit, const NcCli *line) {
    Import import = {.edit = edit, .path = nc_edit_argument(line, 1)};
    bool ok = open_both(&import, nc_edit_argument(line, 0)) && take_back(&import);
    nc_edited_file_free(&import.file);
    nc_map_free(&import.entities);
    nc_map_free(&import.taken);
    nc_map_free(&import.copies);
    NC_ARRAY_FREE(&import.kept);
    nc_arena_free(&import.arena);
    return ok;
}

const NcEditCommand nc_import_command = {
    {
        .name = "import",
        .arguments = "FILE EDITED.glb",
        .min_arguments = 2,
        .max_arguments = 2,
        .summary = "Take back how an exported scene was rearranged",
        .details =
            "EDITED.glb began as `scenec export FILE`, and has kept its custom properties. What was moved, turned, "
            "scaled, reparented, duplicated or deleted there becomes the fewest changes to FILE. What the text has "
            "changed since the export stays, and a warning names all that is not taken back.",
        .example = "scenec import scenes/main.scene.json build/main.glb --dry-run",
        .options = (const NcOption[]){NC_EDIT_OPTIONS, {0}},
        .run = nc_edit_run,
    },
    apply_import,
};

/* An edit may leave errors that were there, but add none. The files that it changes, and all that instance them, are
   checked as they would be; only where that finds something are they checked as they are, to compare. */
#include "scenec/edit/edit.h"

#include "base/hash.h"
#include "base/path.h"
#include "project/file_kind.h"
#include "scene/drift.h"
#include "scenec/edit/node.h"
#include "scenec/edit/partial_scene.h"
#include "schema/list_edit.h"

/* ---- What the edit can break ---- */

static bool may_be_instanced(NcEdit *edit, const NcDraft *draft) {
    /* A level may name it, and no text tells of that. */
    if (edit->has_links || nc_file_kind(draft->file.name) != NC_ASSET_SCENE)
        return true;
    for (size_t i = 0; i < edit->drafts.count; i++) {
        const NcDraft *other = edit->drafts.items[i];
        if (other != draft && nc_draft_may_mention(other, nc_path_name(draft->file.name)))
            return true;
    }
    return false;
}

/* Appends the instances of each level that names the file called `name`, or names such a level. Each use counts once.
 */
static bool find_through_levels(NcEdit *edit, NcStr name, NcIntMap *followed, NcDraftMemberArray *instances) {
    NcStrArray names = {0};
    NC_ARRAY_PUSH(&names, name);
    nc_edit_read_levels(edit);
    bool ok = true;
    while (names.count && ok) {
        name = NC_ARRAY_POP(&names);
        for (size_t i = 0; i < edit->level_uses.count && ok; i++) {
            const NcLevelUse *use = &edit->level_uses.items[i];
            if (nc_int_map_get(followed, i) != NC_NOT_FOUND || !nc_level_use_is_of(edit, use, name))
                continue;
            nc_int_map_put(followed, i, 0);
            NC_ARRAY_PUSH(&names, use->model);
            ok = nc_edit_find_instances(edit, use->model, instances);
        }
    }
    NC_ARRAY_FREE(&names);
    return ok;
}

/* Adds the files that instance those listed, at any depth. */
static bool add_users(NcEdit *edit, NcDraftArray *drafts) {
    if (!nc_draft_read_all(edit))
        return false;
    if (drafts->count == 1 && !may_be_instanced(edit, drafts->items[0]))
        return true;
    NcIntMap listed = {0}, followed = {0};
    NcDraftMemberArray instances = {0};
    for (size_t i = 0; i < drafts->count; i++)
        nc_int_map_put(&listed, (uintptr_t)drafts->items[i], i);
    bool ok = true;
    for (size_t next = 0; next < drafts->count && ok; next++) {
        instances.count = 0;
        NcStr name = drafts->items[next]->file.name;
        ok = nc_edit_find_instances(edit, name, &instances) && find_through_levels(edit, name, &followed, &instances);
        drafts->items[next]->is_reshaped |= instances.count > 0;
        for (size_t i = 0; i < instances.count; i++) {
            NcDraft *user = instances.items[i].draft;
            user->is_reshaped = true;
            if (nc_int_map_get(&listed, (uintptr_t)user) == NC_NOT_FOUND) {
                nc_int_map_put(&listed, (uintptr_t)user, drafts->count);
                NC_ARRAY_PUSH(drafts, user);
            }
        }
    }
    NC_ARRAY_FREE(&instances);
    nc_int_map_free(&listed);
    nc_int_map_free(&followed);
    return ok;
}

/* No document names a model's own files, or a link's target, so moving what may be one can break any scene. */
static bool may_move_side_files(const NcEdit *edit) {
    for (size_t i = 0; i < edit->moves.count; i++) {
        if (edit->has_links || !nc_workspace_is_document(edit->moves.items[i].from))
            return true;
    }
    return false;
}

/* ---- The short way ----

   Where only values of a scene were set or entities removed, and nothing instances it, only the entities that were
   touched can have a new error. They are resolved alone, with the instances that they refer into and a blank for each
   other entity named. */

typedef struct {
    NcDraft *draft;
    NcSpliceArray members, blanks;
    NcIntMap is_whole; /* for each member listed */
} Closure;

static void include(Closure *closure, NcSplice *member, bool whole) {
    size_t was_whole = nc_int_map_get(&closure->is_whole, (uintptr_t)member);
    if (was_whole == NC_NOT_FOUND || (whole && !was_whole)) {
        nc_int_map_put(&closure->is_whole, (uintptr_t)member, whole);
        if (whole)
            NC_ARRAY_PUSH(&closure->members, member);
        else
            NC_ARRAY_PUSH(&closure->blanks, member);
    }
}

static void include_target(void *context, const NcReference *reference) {
    Closure *closure = context;
    if (reference->kind != NC_REFERENCE_PARENT && reference->kind != NC_REFERENCE_ENTITY)
        return;
    NcSplice *member = nc_draft_member(closure->draft, reference->text);
    NcDraftNode node;
    if (member)
        include(closure, member, false);
    else if (nc_node_find_any(closure->draft, reference->text, &node))
        include(closure, node.member, true);
}

static bool touched_are_sound(NcDraft *draft) {
    NcEdit *edit = draft->edit;
    Closure closure = {.draft = draft};
    NcReferenceWalk walk = {&edit->planner.project.schema, edit->planner.resolver, include_target, &closure};
    NcPartialScene partial = {0};
    for (size_t i = 0; i < draft->touched.count; i++) {
        if (nc_draft_holds(draft, draft->touched.items[i]))
            include(&closure, draft->touched.items[i], true);
    }
    for (size_t i = 0; i < closure.members.count; i++) {
        NcSplice *member = closure.members.items[i];
        nc_partial_scene_add(&partial, edit, nc_splice_key(member), member);
        nc_references_of_entity(&walk, nc_splice_key(member), nc_splice_parse(member, &edit->scratch));
        nc_arena_reset(&edit->scratch);
    }
    for (size_t i = 0; i < closure.blanks.count; i++) {
        if (!nc_int_map_get(&closure.is_whole, (uintptr_t)closure.blanks.items[i]))
            nc_partial_scene_add(&partial, edit, nc_splice_key(closure.blanks.items[i]), NULL);
    }
    bool is_sound = nc_partial_scene_resolve(&partial, edit) && partial.diag.messages.count == 0;
    nc_partial_scene_free(&partial);
    NC_ARRAY_FREE(&closure.members);
    NC_ARRAY_FREE(&closure.blanks);
    nc_int_map_free(&closure.is_whole);
    return is_sound;
}

/* The project's rules hang on a file's name, which a partial scene lacks. */
static bool needs_whole_check(NcDraft *draft) {
    return draft->is_reshaped || nc_json_get(draft->edit->planner.project.json, "rules") ||
           nc_file_kind(draft->file.name) != NC_ASSET_SCENE || !touched_are_sound(draft);
}

/* ---- The whole way ---- */

/* `check` leaves an asset that is only drawn to the build, which a move must not break either. */
static void check_disturbed(NcProjectView *view, NcEdit *edit, NcViewKind kind) {
    NcStepArray steps = {0};
    NcGraph *graph = nc_cook_importers_graph(kind == NC_VIEW_BEFORE ? &edit->workspace.cook : &view->cook);
    for (size_t i = 0; i < edit->disturbed.count; i++) {
        NcAssetName asset = edit->disturbed.items[i];
        if (kind == NC_VIEW_AFTER)
            asset.name = nc_edit_destination(edit, asset.name);
        asset.name = nc_files_name(&edit->scratch, asset.name);
        NC_ARRAY_PUSH(&steps, nc_graph_survey(graph, asset));
    }
    nc_graph_run(graph);
    NcDiag said = {0};
    for (size_t i = 0; i < steps.count; i++)
        view->ok &= nc_step_report(steps.items[i], &said);
    for (size_t i = 0; i < said.messages.count; i++) {
        NcMessage message = said.messages.items[i];
        message.where.file = nc_project_show(&view->project, &said.arena, message.where.file);
        if (message.severity == NC_SEVERITY_ERROR || message.severity == NC_SEVERITY_WARNING)
            nc_diag_add(&view->diag, &message);
    }
    nc_diag_free(&said);
    NC_ARRAY_FREE(&steps);
}

static void check_side(NcProjectView *view, NcEdit *edit, const NcDraftArray *drafts, NcViewKind kind) {
    nc_project_view_open(view, edit, kind);
    nc_message_rules_impose(&view->project, &view->diag);
    nc_resolver_enforce_rules(view->resolver);
    NcFileArray files = {0};
    bool checks_project = edit->moves.count > 0;
    for (size_t i = 0; i < drafts->count; i++) {
        const NcDraft *draft = drafts->items[i];
        bool was_elsewhere = kind == NC_VIEW_BEFORE && !nc_str_equal(draft->origin, draft->file.stored);
        NcStr path = was_elsewhere ? draft->origin : draft->file.name;
        NcFile file;
        checks_project |= nc_str_is(path, NC_PROJECT_FILE);
        if (nc_workspace_is_document(path) && nc_files_find(view->project.files, path, &file) == NC_PATH_FOUND)
            NC_ARRAY_PUSH(&files, file);
    }
    NcIncludedArray included = {0};
    view->ok &= !checks_project || nc_project_included(&view->project, &included, &view->diag);
    view->ok &= nc_resolver_check(view->resolver, files.items, files.count);
    if (edit->moves.count && edit->disturbed.count)
        check_disturbed(view, edit, kind);
    NC_ARRAY_FREE(&included);
    NC_ARRAY_FREE(&files);
}

/* ---- Indices that shift ----

   An instance that changes or removes the second element of a list stays valid when the prefab loses its first. */

static bool may_index_lists(const NcDraft *draft) {
    return draft->is_reshaped && draft->origin.size &&
           (nc_draft_may_mention(draft, nc_str(nc_list_group_keys[NC_LIST_CHANGED])) ||
            nc_draft_may_mention(draft, nc_str(nc_list_group_keys[NC_LIST_REMOVED])));
}

static void warn_of_drift(void *context, const NcDrift *drift) {
    const NcDraft *draft = context;
    NcEdit *edit = draft->edit;
    if (drift->kind != NC_DRIFT_RETARGETED)
        return;
    nc_diag_warning(edit->diag, NC_CODE_LIST_EDIT,
                    nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, draft->file.name)),
                    "'%.*s' overrides %.*s, and %.*s", NC_STR_ARG(drift->id), NC_STR_ARG(drift->path),
                    NC_STR_ARG(drift->text));
    nc_diag_hint(edit->diag, "correct the index; in a list with a \"key\", overrides follow their elements");
}

static void find_drift(NcDraft *draft, NcProjectView *before, NcProjectView *after) {
    NcFile old;
    if (nc_files_find(before->project.files, draft->origin, &old) == NC_PATH_FOUND)
        nc_drift_find(&(NcDriftSearch){
            {nc_resolver_resolve(before->resolver, old), nc_resolver_resolve(after->resolver, draft->file)},
            {&before->project.schema, &after->project.schema},
            warn_of_drift,
            draft});
}

/* ---- Verifying ---- */

bool nc_edit_verify_drafts(NcEdit *edit, const NcDraftArray *drafts) {
    NcProjectView before = {0}, after;
    check_side(&after, edit, drafts, NC_VIEW_AFTER);
    if (after.diag.messages.count)
        check_side(&before, edit, drafts, NC_VIEW_BEFORE);
    nc_edit_blame(edit, &before, &after);
    for (size_t i = 0; i < drafts->count; i++) {
        if (!may_index_lists(drafts->items[i]))
            continue;
        if (!before.resolver)
            nc_project_view_open(&before, edit, NC_VIEW_BEFORE);
        find_drift(drafts->items[i], &before, &after);
    }
    nc_project_view_close(&before);
    nc_project_view_close(&after);
    return !nc_cli_failed(edit->cli);
}

bool nc_edit_verify(NcEdit *edit) {
    NcDraftArray drafts = {0};
    bool checks_all = edit->changes_imports || may_move_side_files(edit);
    for (size_t i = 0; i < edit->drafts.count; i++) {
        NcDraft *draft = edit->drafts.items[i];
        draft->is_reshaped |= checks_all;
        if (checks_all || nc_draft_is_changed(draft) || !nc_str_equal(draft->origin, draft->file.stored))
            NC_ARRAY_PUSH(&drafts, draft);
    }
    bool ok = checks_all || drafts.count == 0 || add_users(edit, &drafts);
    size_t kept = 0;
    for (size_t i = 0; i < drafts.count && ok; i++) {
        if (needs_whole_check(drafts.items[i]))
            drafts.items[kept++] = drafts.items[i];
    }
    drafts.count = kept;
    ok = ok && (kept || edit->moves.count ? nc_edit_verify_drafts(edit, &drafts) : !nc_cli_failed(edit->cli));
    NC_ARRAY_FREE(&drafts);
    return ok;
}

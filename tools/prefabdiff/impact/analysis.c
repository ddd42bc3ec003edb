#include "prefabdiff/impact/impact.h"

#include "base/hash.h"
#include "base/path.h"
#include "build/importers.h"
#include "prefabdiff/session.h"
#include "project/file_kind.h"

/* The build's cache is used where there is one, but none is made: the work tree stays as it is. */
static bool open_revision(NcRevision *revision, NcStr root, NcSourceFiles source, NcArena *arena) {
    bool ok = nc_project_open(&revision->project, root, source, &revision->diag);
    nc_message_rules_impose(&revision->project, &revision->diag);
    NcStr cache = nc_path_join(arena, root, NC_STR(NC_PROJECT_STATE_FOLDER "/cache"));
    nc_graph_open(&revision->graph,
                  (NcGraphOptions){.project = &revision->project,
                                   .cache_folder = nc_os_file_info(cache).type == NC_FILE_FOLDER ? cache : NC_STR("")});
    NcResolverOptions options = {.importers = nc_cook_importers_of(&revision->graph)};
    revision->resolver = nc_resolver_open(&revision->project, options, &revision->diag);
    nc_resolver_enforce_rules(revision->resolver);
    revision->is_open = true;
    return ok;
}

static void close_revision(NcRevision *revision) {
    if (!revision->is_open)
        return;
    nc_resolver_close(revision->resolver);
    nc_graph_close(&revision->graph);
    nc_project_close(&revision->project);
    nc_diag_free(&revision->diag);
}

NcAssetKind nc_impact_kind(const NcImpact *impact, NcStr name) {
    NcAssetKind kind = nc_project_file_kind(&impact->revisions[NC_AFTER].project, name);
    return kind ? kind : nc_project_file_kind(&impact->revisions[NC_BEFORE].project, name);
}

NcImpactFile *nc_impact_file(NcImpact *impact, NcStr name) {
    size_t index = nc_map_get(&impact->file_index, name);
    if (index != NC_NOT_FOUND)
        return impact->files.items[index];
    NcImpactFile *file = NC_NEW(&impact->arena, NcImpactFile);
    file->name = nc_str_copy(&impact->arena, name);
    file->kind = nc_impact_kind(impact, name);
    file->old_name = nc_impact_old_name(impact, file->name);
    for (size_t i = 0; i < NC_VERSION_COUNT; i++) {
        NcRevision *revision = &impact->revisions[i];
        NcFile found;
        if (nc_files_find(revision->project.files, i == NC_BEFORE ? file->old_name : name, &found) == NC_PATH_FOUND &&
            !found.is_folder)
            file->versions[i] = nc_resolver_resolve(revision->resolver, found);
        file->scenes[i] = nc_impact_follow_moves(impact, nc_flat_scene_of(file->versions[i]));
    }
    nc_map_put(&impact->file_index, file->name, impact->files.count);
    NC_ARRAY_PUSH(&impact->files, file);
    return file;
}

const NcSceneChanges *nc_impact_value_changes(NcImpactFile *file) {
    if (!file->has_value_changes) {
        file->has_value_changes = true;
        nc_resolved_diff_changes(file->scenes[NC_BEFORE], file->scenes[NC_AFTER], (NcResolvedDiffOptions){0},
                                 &file->value_changes);
        for (size_t i = 0; i < file->value_changes.entities.count; i++)
            nc_map_put(&file->value_change_index, file->value_changes.entities.items[i].id, i);
    }
    return &file->value_changes;
}

const NcEntityChange *nc_impact_value_change(NcImpactFile *file, NcStr id) {
    const NcSceneChanges *changes = nc_impact_value_changes(file);
    size_t index = nc_map_get(&file->value_change_index, id);
    return index == NC_NOT_FOUND ? NULL : &changes->entities.items[index];
}

void nc_impact_add_finding(NcImpact *impact, NcImpactFile *file, NcFinding finding) {
    finding.id = nc_str_copy(&impact->arena, finding.id);
    finding.path = nc_str_copy(&impact->arena, finding.path);
    finding.text = nc_str_copy(&impact->arena, finding.text);
    NC_ARRAY_PUSH(&file->findings, finding);
}

static void enqueue(NcImpact *impact, NcImpactFile *file) {
    if (!file->is_queued)
        NC_ARRAY_PUSH(&impact->queue, file);
    file->is_queued = true;
}

static bool has_changed(const NcImpactFile *file) {
    return !file->versions[NC_BEFORE] || !file->versions[NC_AFTER] || file->changes.entities.count;
}

bool nc_impact_await_change(NcImpact *impact, NcImpactFile *spawner, NcStr name) {
    NcImpactFile *prefab = nc_impact_file(impact, name);
    if (prefab != spawner && has_changed(prefab))
        return true;
    if (!prefab->was_compared)
        enqueue(impact, prefab);
    if (prefab != spawner)
        NC_ARRAY_PUSH(&prefab->spawners, spawner);
    return false;
}

/* Prefabs may spawn one another, in a ring too, so changes are passed on until no more turn up. */
static void compare_queued(NcImpact *impact) {
    for (size_t next = 0; next < impact->queue.count; next++) {
        NcImpactFile *file = impact->queue.items[next];
        file->is_queued = false;
        file->was_compared = true;
        nc_impact_compare(impact, file);
        while (has_changed(file) && file->spawners.count)
            enqueue(impact, NC_ARRAY_POP(&file->spawners));
    }
}

typedef struct {
    NcImpact *impact;
    NcImpactFile *file;
} Drifting;

static void add_drift(void *context, const NcDrift *drift) {
    const Drifting *drifting = context;
    NcFindingKind kind = (NcFindingKind)(NC_FINDING_DRIFT + drift->kind);
    nc_impact_add_finding(drifting->impact, drifting->file,
                          (NcFinding){kind, drift->id, drift->path, drift->text, drifting->file->name});
}

static void analyse(NcImpact *impact, NcImpactFile *file) {
    if (file->versions[NC_BEFORE] && file->versions[NC_AFTER]) {
        nc_drift_find(&(NcDriftSearch){
            {file->versions[NC_BEFORE], file->versions[NC_AFTER]},
            {&impact->revisions[NC_BEFORE].project.schema, &impact->revisions[NC_AFTER].project.schema},
            add_drift,
            &(Drifting){impact, file}});
        nc_impact_find_masks(impact, file);
    }
    if (has_changed(file) || file->findings.count || !nc_str_equal(file->name, file->old_name))
        NC_ARRAY_PUSH(&impact->affected, file);
}

static int compare_files(const void *left, const void *right) {
    const NcImpactFile *const *a = left, *const *b = right;
    bool a_is_scene = (*a)->kind == NC_ASSET_SCENE, b_is_scene = (*b)->kind == NC_ASSET_SCENE;
    return a_is_scene != b_is_scene ? NC_COMPARE(b_is_scene, a_is_scene) : nc_str_compare((*a)->name, (*b)->name);
}

/* A key made of the files that the name leads to before and after. Either half is empty where there is none. */
static NcStr identities_of(NcImpact *impact, NcStr name) {
    NcFile files[NC_VERSION_COUNT];
    nc_files_find(impact->revisions[NC_BEFORE].project.files, nc_impact_old_name(impact, name), &files[NC_BEFORE]);
    nc_files_find(impact->revisions[NC_AFTER].project.files, name, &files[NC_AFTER]);
    return nc_str_format(&impact->arena, "%.*s//%.*s", NC_STR_ARG(files[NC_BEFORE].stored),
                         NC_STR_ARG(files[NC_AFTER].stored));
}

/* The scenes and prefabs of either time, each once: a link is listed only where no other name tells the same. */
static NcStrArray list_documents(NcImpact *impact) {
    NcFileArray files = {0};
    NcStrArray names = {0};
    NcMap seen = {0};
    for (size_t i = 0; i < NC_VERSION_COUNT; i++)
        nc_files_walk(impact->revisions[i].project.files, NC_STR(""), false, &files);
    for (size_t i = 0; i < 2 * files.count; i++) {
        NcFile file = files.items[i % files.count];
        bool is_its_turn = (file.link.size > 0) == (i >= files.count);
        NcAssetKind kind = nc_impact_kind(impact, file.name);
        if (is_its_turn && (kind == NC_ASSET_SCENE || kind == NC_ASSET_PREFAB) &&
            !nc_impact_move(impact, NC_BEFORE, file.name) &&
            nc_map_add(&seen, identities_of(impact, file.name), i) == i)
            NC_ARRAY_PUSH(&names, file.name);
    }
    nc_map_free(&seen);
    NC_ARRAY_FREE(&files);
    return names;
}

static void analyse_documents(NcImpact *impact, const NcStrArray *names) {
    impact->assets = nc_asset_graph_open(impact, names);
    NcStr project =
        nc_files_identity(impact->revisions[NC_AFTER].project.files, &impact->arena, NC_STR(NC_PROJECT_FILE));
    impact->project_changed =
        nc_base_files_find(&impact->base, NC_STR(NC_PROJECT_FILE)) || nc_base_files_find(&impact->base, project);
    for (size_t i = 0; i < names->count; i++) {
        NcAssetName document = {names->items[i], nc_impact_kind(impact, names->items[i])};
        if (impact->project_changed || nc_asset_graph_cause(impact->assets, document).size)
            enqueue(impact, nc_impact_file(impact, document.name));
    }
    size_t listed = impact->queue.count;
    compare_queued(impact);
    for (size_t i = 0; i < listed; i++)
        analyse(impact, impact->queue.items[i]);
    NC_ARRAY_SORT(&impact->affected, compare_files);
}

/* Without its line, which any edit above it moves; and with a file that has moved under its new name. */
static uint64_t hash_message(NcImpact *impact, const NcMessage *message) {
    NcStr file = message->where.file, name;
    if (file.size && nc_project_name_in(impact->base.root, &impact->arena, file, &name))
        file = nc_impact_new_reference(impact, (NcAssetName){name, NC_ASSET_NONE});
    return nc_hash64_seeded(message->text.data, message->text.size, nc_hash64(file.data, file.size));
}

static void find_new_errors(NcImpact *impact) {
    const NcDiag *before = &impact->revisions[NC_BEFORE].diag, *after = &impact->revisions[NC_AFTER].diag;
    NcIntMap known = {0};
    for (size_t i = 0; i < before->messages.count; i++)
        nc_int_map_put(&known, hash_message(impact, &before->messages.items[i]), 0);
    for (size_t i = 0; i < after->messages.count; i++) {
        const NcMessage *message = &after->messages.items[i];
        if (message->severity == NC_SEVERITY_ERROR &&
            nc_int_map_get(&known, hash_message(impact, message)) == NC_NOT_FOUND)
            nc_diag_add(&impact->new_errors, message);
    }
    nc_diag_sort(&impact->new_errors);
    nc_int_map_free(&known);
}

static bool is_failure_to_read(const NcMessage *message) {
    return message->severity == NC_SEVERITY_ERROR &&
           (message->code == NC_CODE_IO || message->code == NC_CODE_GIT || message->code == NC_CODE_LIMIT ||
            message->code == NC_CODE_IMPORTER_FAILED || message->code == NC_CODE_CONVERTER);
}

static bool is_failure_to_parse(const NcMessage *message) {
    return message->severity == NC_SEVERITY_ERROR &&
           (message->code == NC_CODE_SYNTAX || message->code == NC_CODE_MERGE_MARKERS ||
            message->code == NC_CODE_BAD_MODEL);
}

/* What cannot be read has no entities to compare, and would seem to have lost them all, or never to change. A file that
   was broken at the base may have been mended since, which is no trouble. */
static void report_unreadable(NcImpact *impact, NcDiag *diag) {
    const NcDiag *before = &impact->revisions[NC_BEFORE].diag, *after = &impact->revisions[NC_AFTER].diag;
    for (size_t i = 0; i < after->messages.count; i++)
        if (is_failure_to_read(&after->messages.items[i]) || is_failure_to_parse(&after->messages.items[i]))
            nc_diag_add(diag, &after->messages.items[i]);
    for (size_t i = 0; i < before->messages.count; i++) {
        const NcMessage *message = &before->messages.items[i];
        if (is_failure_to_read(message))
            nc_diag_add(diag, message);
        else if (is_failure_to_parse(message))
            nc_diag_note(diag, NC_CODE_GIT, nc_location_file(message->where.file),
                         "it was broken at the base, so all that it holds is listed as new");
    }
    nc_project_report_gaps(&impact->revisions[NC_AFTER].project, diag);
    if (impact->assets)
        nc_asset_graph_report(impact->assets, impact, diag);
}

/* From above a project its files are not seen, and the answer would be a false "nothing changed". */
static bool is_not_above_project(NcImpact *impact, NcStr root, NcDiag *diag) {
    NcArena *arena = &impact->arena;
    if (nc_is_project_root(arena, root))
        return true;
    for (size_t i = 0; i < impact->base.changes.count; i++) {
        for (NcStr folder = nc_path_folder(impact->base.changes.items[i].path); folder.size;
             folder = nc_path_folder(folder)) {
            if (nc_is_project_root(arena, nc_path_join(arena, root, folder)))
                return NC_FAIL(diag, NC_CODE_USAGE, folder,
                               "the project is here: run this inside it, or give --project");
        }
    }
    return true;
}

bool nc_impact_open(NcImpact *impact, NcStr root, const char *revision, NcDiag *diag) {
    *impact = (NcImpact){.revision = revision};
    if (!nc_base_files_open(&impact->base, root, revision, diag) || !is_not_above_project(impact, root, diag))
        return false;
    if (!open_revision(&impact->revisions[NC_AFTER], root, impact->base.disk, &impact->arena)) {
        nc_diag_append(diag, &impact->revisions[NC_AFTER].diag);
        return false;
    }
    if (!open_revision(&impact->revisions[NC_BEFORE], root, nc_base_files_source(&impact->base), &impact->arena))
        nc_diag_note(diag, NC_CODE_GIT, (NcLocation){0},
                     "project.json had errors at the base, so some changes may be its");
    size_t failures = diag->failure_count;
    if (!nc_impact_find_moves(impact, diag))
        return false;
    NcStrArray names = list_documents(impact);
    if (names.count == 0) {
        nc_diag_error(diag, NC_CODE_USAGE, nc_location_file(root), "there is no scene or prefab here to compare");
        nc_diag_hint(diag, "run this inside a project, or give --project");
    } else if (impact->base.changes.count > 0) {
        analyse_documents(impact, &names);
    }
    NC_ARRAY_FREE(&names);
    find_new_errors(impact);
    report_unreadable(impact, diag);
    return diag->failure_count == failures;
}

void nc_impact_close(NcImpact *impact) {
    for (size_t i = 0; i < impact->files.count; i++) {
        NcImpactFile *file = impact->files.items[i];
        nc_changes_free(&file->changes);
        nc_changes_free(&file->value_changes);
        nc_map_free(&file->value_change_index);
        NC_ARRAY_FREE(&file->spawners);
        NC_ARRAY_FREE(&file->findings);
        NC_ARRAY_FREE(&file->removed_changes);
    }
    nc_asset_graph_close(impact->assets);
    for (size_t i = 0; i < NC_VERSION_COUNT; i++) {
        for (size_t m = 0; m < impact->models.count; m++)
            nc_model_digest_close(&impact->models.items[m]->versions[i]);
        close_revision(&impact->revisions[i]);
        nc_map_free(&impact->move_index[i]);
    }
    NC_ARRAY_FREE(&impact->moves);
    NC_ARRAY_FREE(&impact->models);
    NC_ARRAY_FREE(&impact->queue);
    nc_map_free(&impact->model_index);
    nc_base_files_close(&impact->base);
    NC_ARRAY_FREE(&impact->files);
    NC_ARRAY_FREE(&impact->affected);
    nc_map_free(&impact->file_index);
    nc_diag_free(&impact->new_errors);
    nc_arena_free(&impact->arena);
}

/* What a renaming or a move cannot rewrite, and so points out. */
#include "scenec/edit/edit.h"

#include "base/glob.h"
#include "base/limit.h"
#include "base/path.h"
#include "build/uses.h"
#include "import/script/text.h"
#include "project/file_kind.h"

/* The identities of what was moved. */
typedef struct {
    NcStrArray items;
    NcMap index, last_parts;
    bool may_hold_script;
} OldFiles;

/* The one that is `file` or holds it, or the empty text. */
static NcStr find_old(const OldFiles *old, NcStr file) {
    while (file.size > nc_path_root(file).size && nc_map_get(&old->index, file) == NC_NOT_FOUND)
        file = nc_path_folder(file);
    return file.size > nc_path_root(file).size ? file : NC_STR("");
}

/* ---- Scripts ---- */

/* A script may give a path whole or as a module's name, which the graph knows of too, or in parts, which it cannot: its
   folder, or its last part alone. */
static bool mentions_old_path(NcEdit *edit, const OldFiles *old, NcStr script, NcStr string) {
    NcStr paths[NC_SCRIPT_STRING_PATHS];
    nc_script_string_paths(&edit->scratch, string, script, paths);
    bool mentions = nc_map_get(&old->last_parts, nc_path_name(nc_files_name(&edit->scratch, paths[0]))) != NC_NOT_FOUND;
    for (size_t i = 0; i < NC_COUNT_OF(paths) && !mentions; i++) {
        NcStr file = nc_files_identity(edit->workspace.project.files, &edit->scratch, paths[i]);
        /* Any string would be a module beside the script, so those count only where they are there. */
        mentions = find_old(old, file).size &&
                   (i <= 1 || nc_files_find(edit->workspace.project.files, file, &(NcFile){0}) == NC_PATH_FOUND);
    }
    return mentions;
}

static bool mentions_old_id(const NcEdit *edit, NcStr string) {
    bool is_id = nc_map_get(&edit->old_ids, string) != NC_NOT_FOUND;
    for (NcStr rest = string; rest.size && !is_id;)
        is_id = nc_map_get(&edit->old_ids, nc_str_cut(&rest, '/')) != NC_NOT_FOUND && !nc_path_extension(string).size;
    return is_id;
}

/* The file that `require(string)` loads in the script called `script`, or the empty text. */
static NcStr find_module(NcEdit *edit, const NcProject *project, NcStr script, NcStr string) {
    NcStr paths[NC_MODULE_CANDIDATES];
    nc_module_candidates(&edit->scratch, string, script, paths);
    NcFile file;
    for (size_t i = 0; i < NC_COUNT_OF(paths); i++) {
        if (nc_files_find(project->files, paths[i], &file) == NC_PATH_FOUND)
            return file.stored;
    }
    return NC_STR("");
}

/* A module that is lost is an error, but a move may as well put another of the same name in its way. */
static NcStr find_other_module(NcEdit *edit, NcFile script, NcStr string) {
    NcStr before = find_module(edit, &edit->workspace.project, script.name, string);
    if (!before.size)
        return before;
    NcStr after = find_module(edit, &edit->planner.project, nc_edit_destination(edit, script.stored), string);
    return nc_str_equal(after, nc_edit_destination(edit, before)) ? NC_STR("") : after;
}

static void note_script(NcEdit *edit, const OldFiles *old, NcFile script) {
    NcProject *project = &edit->workspace.project;
    NcBytes bytes;
    if (!nc_os_map_file(nc_project_disk_path(project, &edit->scratch, script.stored), &bytes, NULL))
        return;
    NcLocator locator = {.file = nc_project_show(project, &edit->scratch, script.name),
                         .text = nc_str_from_bytes(bytes)};
    NcStr string;
    for (size_t offset = 0; nc_lua_text_next_string(locator.text, &offset, &string);) {
        size_t start = (size_t)(string.data - locator.text.data);
        NcStr module = string.size && old->may_hold_script ? find_other_module(edit, script, string) : NC_STR("");
        if (module.size)
            nc_diag_note(&edit->notes, NC_CODE_MENTION, nc_locator_at(&locator, start, string.size),
                         "as a module, '%.*s' now means %.*s", NC_STR_ARG(string), NC_STR_ARG(module));
        else if (string.size && (mentions_old_id(edit, string) ||
                                 (old->items.count && mentions_old_path(edit, old, script.name, string))))
            nc_diag_note(&edit->notes, NC_CODE_MENTION, nc_locator_at(&locator, start, string.size),
                         "this script mentions '%.*s', and is not rewritten", NC_STR_ARG(string));
    }
    nc_locator_free(&locator);
    nc_os_unmap_file(bytes);
}

/* ---- The player's settings ---- */

/* `game.scene` takes a scene's path or its file's name, with or without the ending. */
static void note_settings(NcEdit *edit, const OldFiles *old) {
    NcProject *project = &edit->workspace.project;
    NcStr name = NC_STR("config.ini");
    NcBytes bytes;
    if (!nc_os_read_file(&edit->scratch, nc_project_disk_path(project, &edit->scratch, name), NC_LIMIT_JSON_BYTES,
                         &bytes, NULL))
        return;
    for (NcStr rest = nc_text_decode(&edit->scratch, bytes, NULL); rest.size;) {
        NcStr line = nc_str_cut_line(&rest), key = nc_str_trim(nc_str_cut(&line, '='));
        NcStr scene = nc_str_trim(nc_str_cut(&line, ';'));
        NcStr whole = nc_file_kind(scene) ? scene : nc_str_format(&edit->scratch, "%.*s.scene.json", NC_STR_ARG(scene));
        if (nc_str_equal_folded(key, NC_STR("scene")) && mentions_old_path(edit, old, name, whole))
            nc_diag_note(&edit->notes, NC_CODE_MENTION,
                         nc_location_file(nc_project_show(project, &edit->scratch, name)),
                         "these settings mention '%.*s', and are not rewritten", NC_STR_ARG(scene));
    }
}

/* ---- What importers read ---- */

/* An image, a folder, or a file of no kind, such as a .bin or an .mtl. One .blend file links another, and a
   converter may read anything. */
static bool may_be_side_file(const NcProject *project, NcStr name) {
    return !nc_file_kind(name) || nc_file_kind_accepts(NC_ASSET_TEXTURE, name) || nc_blender_reads(name) ||
           project->converters.count;
}

/* Asking every importer is the cost of moving what any of them may read. Otherwise few are asked. */
static void add_possible_users(NcUses *uses, const OldFiles *old, const NcFileArray *files) {
    bool moves_script = false;
    for (size_t i = 0; i < old->items.count; i++) {
        if (may_be_side_file(uses->graph->options.project, old->items.items[i])) {
            nc_uses_add_project(uses);
            return;
        }
        moves_script |= nc_file_kind(old->items.items[i]) == NC_ASSET_SCRIPT;
    }
    for (size_t i = 0; i < files->count; i++) {
        NcAssetName asset = {files->items[i].name, nc_file_kind(files->items[i].name)};
        if (asset.kind == NC_ASSET_SCRIPT ? moves_script
                                          : asset.kind == NC_ASSET_MODEL && find_old(old, asset.name).size)
            nc_uses_add(uses, asset);
    }
}

static void disturb(NcEdit *edit, NcStr name, NcAssetKind kind) {
    NcFile file;
    if (nc_files_find(edit->workspace.project.files, name, &file) == NC_PATH_FOUND)
        NC_ARRAY_PUSH(&edit->disturbed, (NcAssetName){file.link.size ? file.name : file.stored, kind});
}

static void note_users(NcEdit *edit, const NcUses *uses, const NcUsed *used, const OldFiles *old) {
    NcStr moved = find_old(old, used->file);
    for (size_t i = 0; i < used->users.count; i++) {
        NcUser use = used->users.items[i];
        const NcUsed *user = &uses->assets.items[use.user];
        if (!user->step)
            continue;
        NcAssetName asset = nc_step_name(user->step);
        asset.kind = nc_step_converts(user->step) ? user->asset.kind : asset.kind;
        bool is_converted = nc_converters_find(edit->workspace.project.converters, asset.name) != NULL;
        if (use.kind == NC_USE_NEED && (moved.size || find_old(old, user->file).size))
            disturb(edit, asset.name, asset.kind);
        /* An image that a model needs is also among the files that it looked for, which are of no kind. */
        if ((asset.kind == NC_ASSET_MODEL || is_converted) && !used->asset.kind && moved.size &&
            nc_uses_concerns(uses, used, use.kind, moved) && !nc_path_is_within(user->file, moved, NULL))
            nc_diag_note(&edit->notes, NC_CODE_MENTION,
                         nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, asset.name)),
                         "%s '%.*s', and is not rewritten",
                         is_converted ? "this file's converter reads" : "this model mentions",
                         NC_STR_ARG(nc_path_name(used->file)));
    }
}

static void follow_importers(NcEdit *edit, const OldFiles *old, const NcFileArray *files) {
    bool moves_only_documents = true;
    for (size_t i = 0; i < old->items.count; i++)
        moves_only_documents &= nc_workspace_is_document(old->items.items[i]);
    if (moves_only_documents)
        return;
    NcUses uses = {.graph = nc_cook_importers_graph(&edit->workspace.cook)};
    add_possible_users(&uses, old, files);
    nc_uses_follow(&uses);
    for (size_t i = 0; i < uses.assets.count; i++)
        note_users(edit, &uses, &uses.assets.items[i], old);
    for (size_t i = 0; i < old->items.count; i++) {
        NcAssetName sky = {nc_path_folder(old->items.items[i]), NC_ASSET_SKYBOX};
        if (nc_uses_find(&uses, sky) != NC_NOT_FOUND)
            disturb(edit, sky.name, sky.kind);
    }
    nc_uses_free(&uses);
}

/* ---- project.json ---- */

static void note_id(NcEdit *edit, const NcJson *json, NcStr id) {
    if (mentions_old_id(edit, id))
        nc_diag_note(&edit->notes, NC_CODE_MENTION, nc_json_locate(json),
                     "this rule mentions '%.*s', and is not rewritten", NC_STR_ARG(id));
}

/* `json` is a test or an array of them. What follows the operator may be an id. */
static void note_ids_in_tests(NcEdit *edit, const NcJson *json) {
    NcStr test = nc_json_string(json);
    size_t sign = NC_MIN(nc_str_find_last_char(test, '='), nc_str_find_char(test, '~'));
    if (sign != NC_NOT_FOUND)
        note_id(edit, json, nc_str_trim(nc_str_from(test, sign + 1)));
    for (const NcJson *item = nc_json_first(json); item; item = item->next)
        note_ids_in_tests(edit, item);
}

static void note_ids_in_rules(NcEdit *edit) {
    const NcJson *project = edit->workspace.project.json;
    for (const NcJson *rule = nc_json_first(nc_json_get(project, "rules")); rule; rule = rule->next) {
        note_ids_in_tests(edit, nc_json_get(rule, "where"));
        note_ids_in_tests(edit, nc_json_get(rule, "require"));
    }
    for (const NcJson *rule = nc_json_first(nc_json_get(project, "import")); rule; rule = rule->next) {
        for (const NcJson *item = nc_json_first(nc_json_get(rule, "nodes")); item; item = item->next) {
            /* A plain name goes on matching, whatever the id. */
            const NcJson *match = nc_json_get(item, "match");
            if (nc_json_type(match) == NC_JSON_STRING && strpbrk(nc_json_string(match).data, "/~"))
                note_id(edit, match, nc_json_string(match));
        }
    }
}

static void note_no_longer_included(NcEdit *edit) {
    NcIncludedArray before = {0}, after = {0};
    NcMap kept = {0};
    nc_edit_find_included(&edit->workspace.project, &before);
    nc_edit_find_included(&edit->planner.project, &after);
    for (size_t i = 0; i < after.count; i++)
        nc_map_put(&kept, after.items[i].file.stored, i);
    for (size_t i = 0; i < before.count; i++) {
        NcStr stored = nc_edit_destination(edit, before.items[i].file.stored);
        if (nc_map_get(&kept, stored) != NC_NOT_FOUND)
            continue;
        nc_diag_advise(&edit->notes, NC_CODE_NOT_PACKED,
                       nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, stored)),
                       "'include' does not take it in here, so it leaves the pack unless something there refers to it");
        nc_diag_hint(&edit->notes, "add it to 'include' in " NC_PROJECT_FILE);
    }
    nc_map_free(&kept);
    NC_ARRAY_FREE(&after);
    NC_ARRAY_FREE(&before);
}

static bool is_imported_otherwise(NcEdit *edit, NcChangesetMove move, NcImportRules old_rules, NcImportRules rules) {
    NcImportSettings before = nc_import_rules_apply(old_rules, nc_files_name(&edit->scratch, move.from));
    NcImportSettings after = nc_import_rules_apply(rules, nc_files_name(&edit->scratch, move.to));
    return !nc_import_settings_equal(&before, &after);
}

/* A file may leave the reach of an import rule, or enter it. */
static void note_other_rules(NcEdit *edit, NcChangesetMove move) {
    const NcProject *before = &edit->workspace.project, *after = &edit->planner.project;
    if (!nc_file_kind(move.to) || nc_workspace_is_document(move.to))
        return;
    bool differs = is_imported_otherwise(edit, move, before->import_rules, after->import_rules);
    for (size_t i = 0; i < NC_MIN(before->preset_count, after->preset_count) && !differs; i++)
        differs = is_imported_otherwise(edit, move, before->presets[i].import_rules, after->presets[i].import_rules);
    if (differs)
        nc_diag_note(&edit->notes, NC_CODE_MENTION, nc_location_file(nc_project_show(before, &edit->scratch, move.to)),
                     "other import rules of " NC_PROJECT_FILE " match it here");
}

static const char *pack_of(const NcProject *project, NcArena *arena, NcStr path) {
    NcStr name = nc_files_name(arena, path);
    size_t home = nc_pack_rules_home(project->packs, (NcAssetName){name, nc_project_file_kind(project, name)});
    return home == NC_MAIN_PACK ? "no named pack"
                                : nc_str_format(arena, "the pack '%s'", project->packs.items[home].name.data).data;
}

/* Notes a move that takes a file into another pack, since that changes which players get it. */
static void note_other_pack(NcEdit *edit, NcChangesetMove move) {
    const char *before = pack_of(&edit->workspace.project, &edit->scratch, move.from);
    const char *after = pack_of(&edit->planner.project, &edit->scratch, move.to);
    if (strcmp(before, after) != 0)
        nc_diag_note(&edit->notes, NC_CODE_MENTION,
                     nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, move.to)),
                     "%s includes it here, where %s did before", after, before);
}

static bool is_matched(NcEdit *edit, const NcJson *item, NcStr path) {
    const NcJson *match = nc_json_get(item, "match");
    return !match ||
           nc_glob_match(nc_files_name(&edit->scratch, nc_json_string(match)), nc_files_name(&edit->scratch, path));
}

/* `before` and `after` are one list of project.json, in which a move changes only the patterns. */
static void note_escape(NcEdit *edit, NcChangesetMove move, const NcJson *before, const NcJson *after,
                        const char *what) {
    const NcJson *old = nc_json_first(before), *item = nc_json_first(after);
    for (; old && item; old = old->next, item = item->next) {
        if (is_matched(edit, old, move.from) && !is_matched(edit, item, move.to))
            nc_diag_note(&edit->notes, NC_CODE_MENTION,
                         nc_location_file(nc_project_show(&edit->workspace.project, &edit->scratch, move.to)),
                         "the %s for '%.*s' no longer applies to it here", what,
                         NC_STR_ARG(nc_json_string(nc_json_get(item, "match"))));
    }
}

static void note_lost_limits(NcEdit *edit, NcChangesetMove move) {
    const NcJson *before = edit->workspace.project.json, *after = edit->planner.project.json;
    if (nc_file_holds_entities(move.to))
        note_escape(edit, move, nc_json_get(before, "rules"), nc_json_get(after, "rules"), "rule");
    note_escape(edit, move, nc_json_get(nc_json_get(before, "budgets"), "files"),
                nc_json_get(nc_json_get(after, "budgets"), "files"), "budget");
}

void nc_edit_note_mentions(NcEdit *edit) {
    if (!edit->old_ids.count && !edit->old_paths.count)
        return;
    NcProject *project = &edit->workspace.project;
    NcFileArray files = {0};
    nc_files_walk(project->files, NC_STR(""), false, &files);
    OldFiles old = {0};
    for (size_t i = 0; i < edit->old_paths.count; i++) {
        NcStr file = nc_files_identity(project->files, &edit->arena, edit->old_paths.items[i]);
        NC_ARRAY_PUSH(&old.items, file);
        nc_map_put(&old.index, file, i);
        old.may_hold_script |= nc_file_kind(file) == NC_ASSET_SCRIPT || !nc_file_kind(file);
        if (nc_path_extension(file).size)
            nc_map_put(&old.last_parts, nc_path_name(file), i);
    }
    for (size_t i = 0; i < files.count; i++) {
        nc_arena_reset(&edit->scratch);
        if (nc_file_kind(files.items[i].name) == NC_ASSET_SCRIPT)
            note_script(edit, &old, files.items[i]);
    }
    note_settings(edit, &old);
    note_ids_in_rules(edit);
    follow_importers(edit, &old, &files);
    for (size_t i = 0; i < edit->moves.count; i++) {
        note_other_rules(edit, edit->moves.items[i]);
        note_other_pack(edit, edit->moves.items[i]);
        note_lost_limits(edit, edit->moves.items[i]);
    }
    if (edit->moves.count)
        note_no_longer_included(edit);
    nc_map_free(&old.last_parts);
    nc_map_free(&old.index);
    NC_ARRAY_FREE(&old.items);
    NC_ARRAY_FREE(&files);
}

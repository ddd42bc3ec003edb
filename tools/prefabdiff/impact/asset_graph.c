/* What a changed file reaches. Each asset whose own file or settings changed gets a cause, which is then passed from
   it to its users along the edges of the work tree's build graph, so cycles cost nothing extra. */
#include "prefabdiff/impact/impact.h"

#include "base/escape.h"
#include "base/limit.h"
#include "base/path.h"
#include "build/uses.h"
#include "project/file_kind.h"
#include "scene/written.h"

struct NcAssetGraph {
    NcUses uses;
    NcStr *causes; /* for each asset: the name of a changed file, or empty */
};

/* A material of the base, naming its textures where they lie now. */
static const NcJson *follow_moves(NcImpact *impact, const NcJson *material, NcArena *arena) {
    NcBuffer text = {0};
    nc_buffer_put(&text, '{');
    for (const NcJson *member = nc_json_first(material); member; member = member->next) {
        const NcFileMove *move = nc_impact_move(impact, NC_BEFORE, nc_files_name(arena, nc_json_string(member)));
        nc_escape_json(&text, nc_json_key(member));
        nc_buffer_put(&text, ':');
        if (move)
            nc_escape_json(&text, move->names[NC_AFTER]);
        else
            nc_json_print(&text, member);
        nc_buffer_put_text(&text, member->next ? "," : "");
    }
    nc_buffer_put(&text, '}');
    return nc_json_parse_text(nc_buffer_finish(&text, arena), arena);
}

/* Whether a material's file changed in no more than its layout, comments or spelling. */
static bool is_same_material(NcImpact *impact, NcStr path, const NcBytes *bytes, NcArena *scratch) {
    NcDiag ignored = {0};
    NcDocument documents[NC_VERSION_COUNT] = {0};
    const NcJson *roots[NC_VERSION_COUNT] = {NULL};
    for (size_t v = 0; v < NC_VERSION_COUNT; v++)
        if (nc_document_open(&documents[v], path, bytes[v], &ignored))
            roots[v] = nc_json_parse(&documents[v], documents[v].root, scratch);
    NcReading reading = {&impact->revisions[NC_AFTER].project.schema, .scratch = scratch};
    bool same = nc_json_type(roots[NC_BEFORE]) == NC_JSON_OBJECT && roots[NC_AFTER] &&
                nc_written_same(&reading, nc_cursor_at_file(&reading, path),
                                follow_moves(impact, roots[NC_BEFORE], scratch), roots[NC_AFTER]);
    for (size_t v = 0; v < NC_VERSION_COUNT; v++)
        nc_document_close(&documents[v]);
    nc_diag_free(&ignored);
    return same;
}

/* False where either version cannot be read. */
static bool is_same_content(NcImpact *impact, NcAssetKind kind, const NcFile *files) {
    NcArena scratch = {0};
    NcDiag ignored = {0};
    NcBytes bytes[NC_VERSION_COUNT];
    bool same = true;
    for (size_t v = 0; v < NC_VERSION_COUNT && same; v++)
        same = files[v].name.size && !files[v].is_folder &&
               nc_files_read(impact->revisions[v].project.files, files[v], NC_LIMIT_JSON_BYTES, &scratch, &bytes[v],
                             &ignored);
    if (same && kind == NC_ASSET_MATERIAL)
        same = is_same_material(impact, files[NC_AFTER].name, bytes, &scratch);
    else if (same)
        same = nc_str_equal(nc_str_from_bytes(bytes[NC_BEFORE]), nc_str_from_bytes(bytes[NC_AFTER]));
    nc_diag_free(&ignored);
    nc_arena_free(&scratch);
    return same;
}

bool nc_impact_settings_differ(const NcImpact *impact, NcAssetKind kind, NcStr path) {
    if (!kind || nc_asset_name_is_builtin(path))
        return false;
    if (!nc_converters_agree(impact->revisions[NC_BEFORE].project.converters,
                             impact->revisions[NC_AFTER].project.converters, path))
        return true;
    NcImportSettings settings[NC_VERSION_COUNT];
    for (size_t v = 0; v < NC_VERSION_COUNT; v++) {
        settings[v] = nc_project_import_settings(&impact->revisions[v].project,
                                                 v == NC_BEFORE ? nc_impact_old_name(impact, path) : path);
        settings[v] = nc_asset_kind_settings(kind, &settings[v]);
    }
    return !nc_import_settings_equal(&settings[NC_BEFORE], &settings[NC_AFTER]);
}

/* These are resolved or cooked at both times, which tells more than their bytes do. */
static bool is_compared_later(NcAssetKind kind) {
    return kind == NC_ASSET_SCENE || kind == NC_ASSET_PREFAB || nc_file_kind_is_geometry(kind);
}

/* Whether a path gives other content than it did. Git's word is taken for a file that it calls changed, as fetching the
   old one may be costly, unless only the way to it has changed: a link, or how git stores it. */
static bool has_other_content(NcImpact *impact, NcAssetKind kind, NcStr path) {
    const NcFileMove *move = nc_impact_move(impact, NC_AFTER, path);
    if (move && move->is_exact)
        return is_compared_later(kind);
    NcFile files[NC_VERSION_COUNT];
    nc_files_find(impact->revisions[NC_BEFORE].project.files, nc_impact_old_name(impact, path), &files[NC_BEFORE]);
    nc_files_find(impact->revisions[NC_AFTER].project.files, path, &files[NC_AFTER]);
    bool is_another_file = !nc_str_equal(files[NC_BEFORE].stored, files[NC_AFTER].stored);
    if (!is_another_file && !(files[NC_AFTER].name.size &&
                              nc_base_files_find(&impact->base, nc_files_name(&impact->arena, files[NC_AFTER].stored))))
        return false;
    bool may_be_same =
        is_another_file || kind == NC_ASSET_MATERIAL || nc_base_files_find(&impact->base, NC_STR(".gitattributes"));
    return !may_be_same || is_compared_later(kind) || !is_same_content(impact, kind, files);
}

static NcStr own_cause(NcImpact *impact, const NcUsed *used) {
    NcStr path = nc_asset_name_source(used->asset);
    if (has_other_content(impact, used->asset.kind, path))
        return used->file;
    return nc_impact_settings_differ(impact, used->asset.kind, path) ? NC_STR(NC_PROJECT_FILE) : NC_STR("");
}

/* A door to another level is not changed by that level, unless it is gone. An instance of the level is. */
static bool passes_on(const NcImpact *impact, const NcUses *uses, const NcUsed *used, NcUser user) {
    if (user.kind == NC_USE_STRING)
        return false;
    if (used->asset.kind != NC_ASSET_SCENE || nc_str_equal(uses->assets.items[user.user].file, used->file))
        return true;
    return nc_files_find(impact->revisions[NC_AFTER].project.files, used->asset.name, &(NcFile){0}) != NC_PATH_FOUND;
}

static void spread_causes(const NcImpact *impact, NcAssetGraph *graph) {
    const NcUses *uses = &graph->uses;
    NC_ARRAY(size_t) queue = {0};
    for (size_t i = 0; i < uses->assets.count; i++)
        if (graph->causes[i].size)
            NC_ARRAY_PUSH(&queue, i);
    for (size_t next = 0; next < queue.count; next++) {
        const NcUsed *used = &uses->assets.items[queue.items[next]];
        NcStr cause = graph->causes[queue.items[next]];
        for (size_t i = 0; i < used->users.count; i++) {
            NcUser user = used->users.items[i];
            NcStr known = graph->causes[user.user];
            /* A changed asset is the better cause: a changed document may mean the same as before. */
            bool is_better = known.size == 0 || (nc_file_holds_entities(known) && !nc_file_holds_entities(cause));
            if (is_better && passes_on(impact, uses, used, user)) {
                graph->causes[user.user] = cause;
                NC_ARRAY_PUSH(&queue, user.user);
            }
        }
    }
    NC_ARRAY_FREE(&queue);
}

NcAssetGraph *nc_asset_graph_open(NcImpact *impact, const NcStrArray *files) {
    NcAssetGraph *graph = NC_NEW(&impact->arena, NcAssetGraph);
    NcUses *uses = &graph->uses;
    /* Where only scenes and prefabs have changed, no importer need run. */
    *uses = (NcUses){.graph = &impact->revisions[NC_AFTER].graph, .documents_only = true};
    for (size_t i = 0; i < impact->base.changes.count; i++)
        uses->documents_only &= nc_file_holds_entities(impact->base.changes.items[i].name);
    for (size_t i = 0; i < files->count; i++)
        nc_uses_add(uses, (NcAssetName){files->items[i], nc_impact_kind(impact, files->items[i])});
    nc_uses_follow(uses);

    graph->causes = NC_NEW_ARRAY(&impact->arena, NcStr, uses->assets.count);
    for (size_t i = 0; i < uses->assets.count; i++) {
        const NcUsed *used = &uses->assets.items[i];
        graph->causes[i] = own_cause(impact, used);
        if (used->asset.kind == NC_ASSET_DATA)
            nc_impact_list_move(impact, used->file);
    }
    spread_causes(impact, graph);
    return graph;
}

void nc_asset_graph_close(NcAssetGraph *graph) {
    if (graph)
        nc_uses_free(&graph->uses);
}

void nc_asset_graph_report(const NcAssetGraph *graph, const NcImpact *impact, NcDiag *diag) {
    const NcUses *uses = &graph->uses;
    for (size_t i = 0; i < uses->diag.messages.count; i++) {
        const NcMessage *message = &uses->diag.messages.items[i];
        if (message->severity == NC_SEVERITY_ERROR && message->code != NC_CODE_DUPLICATE_KEY)
            nc_diag_add(diag, message);
    }
    for (size_t s = 0; s < impact->base.absent_submodules.count; s++) {
        NcStr folder = impact->base.absent_submodules.items[s];
        size_t i = 0;
        while (i < uses->assets.count && !nc_path_is_within(uses->assets.items[i].file, folder, NULL))
            i++;
        if (i == uses->assets.count)
            continue;
        nc_diag_error(diag, NC_CODE_GIT, nc_location_file(folder), "the submodule is in use, and is not checked out");
        nc_diag_hint(diag, "run `git submodule update --init --recursive`; in CI, `submodules: recursive`");
    }
}

NcStr nc_asset_graph_cause(const NcAssetGraph *graph, NcAssetName asset) {
    size_t index = nc_uses_find(&graph->uses, asset);
    return index == NC_NOT_FOUND ? NC_STR("") : graph->causes[index];
}

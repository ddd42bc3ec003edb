/* A glTF level on its way to entities: the roles of its nodes, and the resolver's layers. The input holds a prefab, the
   level and project.json, between NULs. */
#include "fuzz.h"

#include "memory_project.h"
#include "scene/resolver.h"
#include "tests/unit/memory_import.h"

enum { PREFAB, LEVEL };

static bool model_nodes(void *context, NcStr path, const NcImportSettings *settings, NcArena *arena, NcModelView *model,
                        NcDiag *diag) {
    const MemoryProject *memory = context;
    const NcMemoryFile files[] = {{memory->names[LEVEL], nc_str_bytes(memory->texts[LEVEL])}, {0}};
    NcImport import;
    nc_memory_import_begin(&import, NC_ASSET_MODEL, files);
    import.request.settings = *settings;
    bool ok = nc_importer(NC_ASSET_MODEL)->cook(&import);
    nc_diag_append(diag, &import.diag);
    if (ok) {
        uint8_t *blob = nc_arena_alloc_raw(arena, import.blob.size, 16);
        nc_copy(blob, import.blob.data, import.blob.size);
        NC_ASSERT(nc_model_open_outline(model, (NcBytes){blob, import.blob.size}, path, diag));
    }
    nc_import_free(&import);
    return ok;
}

static void resolve_level(MemoryProject *memory, NcDiag *diag) {
    NcResolver *resolver =
        nc_resolver_open(&memory->project, (NcResolverOptions){.importers = {memory, model_nodes, NULL}}, diag);
    const NcResolved *level = nc_resolver_prefab(resolver, nc_str(memory->names[LEVEL]));
    nc_resolved_verify(level, &memory->project.schema);
    NC_ASSERT(level->ok || diag->error_count > 0);
    for (uint32_t node = 0; node < level->member_count && level->ok; node++) {
        NcArena arena = {0};
        NcNodeLayerArray layers = {0};
        nc_resolver_node_layers(level, node, &arena, &layers);
        NC_ASSERT(NC_ARRAY_LAST(&layers).entity.component_count == level->entities[node].component_count);
        NC_ARRAY_FREE(&layers);
        nc_arena_free(&arena);
    }
    nc_resolved_verify(nc_resolver_prefab(resolver, nc_str(memory->names[PREFAB])), &memory->project.schema);
    nc_resolver_close(resolver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcStr rest = {(const char *)data, size};
    NcDiag diag = {0};
    MemoryProject memory = {.names = {"coin.prefab.json", "level.gltf", "project.json"}};
    /* What would go on to Assimp is left out. */
    if (memory_project_open(&memory, &rest, &diag) &&
        nc_str_find(memory.texts[LEVEL], NC_STR("\"2.0\"")) != NC_NOT_FOUND &&
        nc_str_find(memory.texts[LEVEL], NC_STR("draco")) == NC_NOT_FOUND)
        resolve_level(&memory, &diag);
    nc_project_close(&memory.project);
    nc_diag_free(&diag);
    return 0;
}

/* The project reader, its rules, the resolver and the reference visitor, on files that the input holds between NULs.
   Whatever is resolved must be sound, and a scene with no errors must flatten to a fixed point. */
#include "fuzz.h"

#include "memory_project.h"
#include "scene/references.h"

static void flatten(NcBuffer *out, const NcResolved *scene) {
    NcArena scratch = {0};
    const uint32_t *order = nc_resolved_order(scene, &scratch);
    NcFlatPrinter printer = {.out = out, .fields = NC_PRINT_EDITABLE};
    for (size_t i = 0; i < scene->count; i++)
        nc_flat_print_entity(&printer, &scene->entities[order[i]]);
    nc_flat_print_end(&printer);
    nc_arena_free(&scratch);
}

static void check_fixed_point(NcResolver *resolver, const NcResolved *scene, NcDiag *diag) {
    NcBuffer first = {0}, second = {0};
    NcDocument document;
    flatten(&first, scene);
    NC_ASSERT(nc_document_open(&document, NC_STR("flat"), nc_buffer_bytes(&first), diag));
    const NcResolved *flat = nc_resolver_resolve_document(resolver, NC_STR("flat"), &document);
    NC_ASSERT(flat->ok);
    flatten(&second, flat);
    NC_ASSERT(nc_str_equal(nc_buffer_str(&first), nc_buffer_str(&second)));
    nc_resolver_release(resolver, flat);
    nc_document_close(&document);
    nc_buffer_free(&first);
    nc_buffer_free(&second);
}

static void check_reference(void *context, const NcReference *reference) {
    (void)context;
    NC_ASSERT(nc_json_locate(reference->json).line > 0);
}

static void resolve_all(NcProject *project, NcDiag *diag) {
    NcIncludedArray included = {0};
    bool ok = nc_project_included(project, &included, diag);
    NcResolver *resolver = nc_resolver_open(project, (NcResolverOptions){0}, diag);
    nc_resolver_enforce_rules(resolver);
    nc_project_check_rules(project, diag);
    for (size_t i = 0; i < included.count; i++) {
        NcAssetKind kind = included.items[i].asset.kind;
        if (kind != NC_ASSET_SCENE && kind != NC_ASSET_PREFAB)
            continue;
        const NcResolved *scene = nc_resolver_resolve(resolver, included.items[i].file);
        ok &= scene->ok;
        nc_resolved_verify(scene, &project->schema);
        if (scene->document)
            nc_references_of_document(&(NcReferenceWalk){&project->schema, resolver, check_reference, NULL},
                                      scene->name, scene->document);
        if (scene->ok)
            check_fixed_point(resolver, scene, diag);
    }
    NC_ASSERT(ok || diag->error_count > 0);
    nc_resolver_close(resolver);
    NC_ARRAY_FREE(&included);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcStr rest = {(const char *)data, size};
    NcDiag diag = {0};
    MemoryProject memory = {.names = {"a.prefab.json", "b.prefab.json", "c.prefab.json", "m.material.json",
                                      "main.scene.json", "project.json", "room.scene.json"}};
    if (memory_project_open(&memory, &rest, &diag)) {
        nc_message_rules_impose(&memory.project, &diag);
        resolve_all(&memory.project, &diag);
    }
    nc_project_close(&memory.project);
    nc_diag_free(&diag);
    return 0;
}

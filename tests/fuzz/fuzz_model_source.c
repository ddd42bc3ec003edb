/* The glTF, OBJ and MTL readers, and the three cookers behind them. An OBJ serves as its own material library. */
#include "fuzz.h"

#include "tests/unit/geometry_checks.h"
#include "tests/unit/memory_import.h"

static void cook(NcAssetKind kind, const NcMemoryFile *files) {
    NcImport import;
    nc_memory_import_begin(&import, kind, files);
    import.request.profile = files[0].bytes.size % 2 ? NC_PROFILE_RELEASE : NC_PROFILE_DEV;
    bool ok = nc_importer(kind)->cook(&import);
    NC_ASSERT(ok == (import.diag.error_count == 0));
    NC_ASSERT(!ok || nc_check_geometry_blob(kind, nc_buffer_bytes(&import.blob)));
    nc_import_free(&import);
}

/* What would go on to Assimp is left out: it is not ours to mend, and runs in a worker that may crash. */
static bool is_foreign(NcStr text) {
    bool is_gltf = nc_str_starts_with(text, NC_STR("glTF")) || nc_str_starts_with(text, NC_STR("{"));
    return nc_str_find(text, NC_STR("draco")) != NC_NOT_FOUND ||
           (is_gltf && nc_str_find(text, NC_STR("\"2.0\"")) == NC_NOT_FOUND);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcBytes bytes = {data, size};
    if (is_foreign(nc_str_from_bytes(bytes)))
        return 0;
    const NcMemoryFile files[] = {{size && data[0] == '{' ? "m.gltf" : "m.obj", bytes}, {"m.mtl", bytes}, {0}};
    cook(NC_ASSET_MODEL, files);
    cook(NC_ASSET_HULL, files);
    cook(NC_ASSET_CONCAVE, files);
    return 0;
}

#include "geometry_checks.h"

#include "import/import.h"

bool nc_check_geometry_blob(NcAssetKind kind, NcBytes blob) {
    uint8_t *copy = nc_alloc(blob.size, 1); /* of the exact size, so that a sanitizer sees any read past it */
    nc_copy(copy, blob.data, blob.size);
    blob.data = copy;

    const NcImporter *importer = nc_importer(kind);
    NcDiag diag = {0};
    NcBuffer out = {0};
    NcArena scratch = {0};
    NcCooked cooked = {blob, NC_STR("blob"), &scratch, &diag};
    bool opens = importer->verify(&cooked);
    NC_ASSERT(opens == (diag.error_count == 0));
    if (opens) {
        NcJsonWriter json = {.out = &out};
        nc_json_begin_object(&json, NULL);
        NC_ASSERT(importer->describe(&cooked, &json));
        NC_ASSERT(importer->extract(&cooked, NC_STR(".obj"), &out));
    }
    nc_arena_free(&scratch);
    nc_buffer_free(&out);
    nc_diag_free(&diag);
    free(copy);
    return opens;
}

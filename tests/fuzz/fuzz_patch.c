/* A document, a NUL and a patch. Whatever a patch makes of a document is well formed. */
#include "fuzz.h"

#include "prefabdiff/patch.h"

/* Copies double the text, which the limit of 1 GiB would stop only after a long time. */
enum { MOST_PATCH_BYTES = 500 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcStr rest = {(const char *)data, size}, text = nc_str_cut(&rest, '\0');
    NcDiag diag = {0};
    NcDocument target = {0}, patch = {0}, result = {0};
    NcBuffer out = {0};
    if (rest.size <= MOST_PATCH_BYTES && nc_document_open(&target, NC_STR("target"), nc_str_bytes(text), &diag) &&
        nc_document_open(&patch, NC_STR("patch"), nc_str_bytes(rest), &diag)) {
        NcEditor *editor = nc_editor_open(&target);
        if (nc_patch_apply(editor, &target, &patch, &diag)) {
            nc_editor_write(editor, &out);
            NC_ASSERT(nc_document_open(&result, NC_STR("result"), nc_buffer_bytes(&out), &diag));
        }
        nc_editor_close(editor);
    }
    nc_document_close(&result);
    nc_document_close(&patch);
    nc_document_close(&target);
    nc_buffer_free(&out);
    nc_diag_free(&diag);
    return 0;
}

/* The readers of WebP and TIFF images. */
#include "fuzz.h"

#include "import/image/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcDiag diag = {0};
    NcImage image = {0};
    NcBytes bytes = {data, size};
    bool ok = (size && data[0] == 'R' ? nc_image_read_webp : nc_image_read_tiff)(&image, bytes, NC_STR("a"), &diag);
    NC_ASSERT(ok == (diag.error_count == 0));
    nc_image_free(&image);
    nc_diag_free(&diag);
    return 0;
}

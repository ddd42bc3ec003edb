/* The WAV reader, the check of Ogg pages, and our use of libsndfile. What is read must be written and read back the
 * same. */
#include "fuzz.h"

#include "import/sound/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    NcBytes bytes = {data, size};
    NcDiag diag = {0};
    NcSamples first = {0}, second = {0};
    NcBuffer file = {0}, blob = {0};
    if (size && !nc_ogg_check(bytes, NC_STR("a"), &diag) &&
        (data[0] == 'R' ? nc_wav_read : nc_sndfile_read)(&first, bytes, size % 2, NC_STR("a"), &diag)) {
        nc_sound_write(&blob, first.header, nc_buffer_bytes(&first.data));
        nc_wav_write(&file, &first.header, nc_buffer_bytes(&first.data));
        NC_ASSERT(nc_wav_read(&second, nc_buffer_bytes(&file), false, NC_STR("b"), &diag));
        NC_ASSERT(nc_str_equal(nc_buffer_str(&first.data), nc_buffer_str(&second.data)));
    }
    nc_buffer_free(&first.data);
    nc_buffer_free(&second.data);
    nc_buffer_free(&file);
    nc_buffer_free(&blob);
    nc_diag_free(&diag);
    return 0;
}

/* MP3, FLAC, Opus and compressed WAV through libsndfile. It takes a cut-off file for a short one, so plain WAV and
   Vorbis have readers of their own, and here the frames are counted. */
#include "import/sound/samples.h"

#include "import/file_type.h"
#include "import/library.h"

#include <sndfile.h>

#define FUNCTIONS(X) X(sf_open_virtual) X(sf_strerror) X(sf_error) X(sf_readf_float) X(sf_close)

typedef struct {
    FUNCTIONS(NC_LIBRARY_POINTER)
} Libsndfile;

static sf_count_t file_size(void *context) {
    return (sf_count_t)((NcMemoryFile *)context)->bytes.size;
}

static sf_count_t file_seek(sf_count_t offset, int from, void *context) {
    return (sf_count_t)nc_memory_file_seek(context, (uint64_t)offset, from);
}

static sf_count_t file_read(void *to, sf_count_t wanted, void *context) {
    return (sf_count_t)nc_memory_file_read(context, to, (size_t)wanted);
}

static sf_count_t file_tell(void *context) {
    return file_seek(0, SEEK_CUR, context);
}

/* Encoders put an MP3's length in a first, silent frame, and libsndfile reads no further than the first such frame
   says. With none it gives an estimate. */
static size_t count_stated_lengths(NcBytes mp3) {
    const NcStr marks[] = {NC_STR("Xing\0\0\0"), NC_STR("Info\0\0\0")};
    size_t count = 0;
    for (size_t i = 0; i < NC_COUNT_OF(marks); i++) {
        NcStr rest = nc_str_from_bytes(mp3);
        for (size_t at; (at = nc_str_find(rest, marks[i])) != NC_NOT_FOUND; rest = nc_str_from(rest, at + 1))
            count++;
    }
    return count;
}

static bool decode(NcSamples *samples, const Libsndfile *library, SNDFILE *sound, const SF_INFO *info, NcBytes bytes,
                   bool mono, NcStr file, NcDiag *diag) {
    enum { BATCH = 1024 };
    int container = info->format & SF_FORMAT_TYPEMASK;
    NcSampleFormat format = container == SF_FORMAT_OGG
                                ? nc_ogg_format((uint32_t)info->channels, (uint32_t)info->samplerate)
                                : nc_wav_format((uint32_t)info->channels, (uint32_t)info->samplerate, 0);
    /* A FLAC stream that was written to a pipe does not know its length. */
    bool has_length = info->frames != SF_COUNT_MAX;
    uint64_t length = has_length ? (uint64_t)info->frames : INT32_MAX / 4;
    if (!nc_samples_begin(samples, &format, length, mono, file, diag))
        return false;
    float frames[BATCH * NC_SAMPLES_MAX_CHANNELS];
    for (sf_count_t count; (count = library->sf_readf_float(sound, frames, BATCH)) > 0;) {
        if (samples->header.frame_count + (uint64_t)count > length)
            return NC_FAIL(diag, NC_CODE_LIMIT, file, "a sound may hold at most 2 GiB of 16-bit samples");
        for (sf_count_t i = 0; i < count; i++)
            nc_samples_add(samples, frames + i * info->channels);
    }
    size_t stated_lengths = container == SF_FORMAT_MPEG ? count_stated_lengths(bytes) : 1;
    if (stated_lengths > 1)
        nc_diag_warning(diag, NC_CODE_BAD_SOUND, nc_location_file(file),
                        "this is several MP3 files in a row, and only the first is read");
    bool is_exact = has_length && stated_lengths > 0;
    if (library->sf_error(sound) || samples->header.frame_count < (is_exact ? length : 1))
        return NC_FAIL(diag, NC_CODE_BAD_SOUND, file, "the sound is cut off or damaged");
    return true;
}

bool nc_sndfile_read(NcSamples *samples, NcBytes bytes, bool mono, NcStr file, NcDiag *diag) {
    Libsndfile library;
    if ((nc_file_has_signature(bytes, 0, NC_STR("OggS")) && !nc_ogg_check(bytes, file, diag)) ||
        !nc_import_load_library(&library, NC_LIBRARY_SNDFILE, FUNCTIONS(NC_LIBRARY_NAME), file, diag))
        return false;
    SF_VIRTUAL_IO io = {file_size, file_seek, file_read, NULL, file_tell};
    NcMemoryFile source = {.bytes = bytes};
    SF_INFO info = {0};
    SNDFILE *sound = library.sf_open_virtual(&io, SFM_READ, &info, &source);
    if (!sound)
        return NC_FAIL(diag, NC_CODE_BAD_SOUND, file, "the sound is cut off, damaged, or in a codec that is not read");
    bool ok = decode(samples, &library, sound, &info, bytes, mono, file, diag);
    library.sf_close(sound);
    return ok;
}

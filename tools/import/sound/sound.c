/* The sound cooker. A file is told by its first bytes and decoded to 16-bit samples, which the mixer plays as they lie.
   Only long Vorbis stays encoded. */
#include "import/import.h"

#include "import/file_type.h"
#include "import/sound/samples.h"

/* Vorbis that is longer stays as it is, a tenth of the size, and is decoded as it plays. */
#define MAX_DECODED_SECONDS 10u

static bool is_for_libsndfile(NcBytes bytes) {
    /* An MP3 starts with its tags, or with a frame's eleven set bits and the mark of layer 3. */
    return nc_file_has_signature(bytes, 0, NC_STR("ID3")) ||
           (bytes.size > 1 && bytes.data[0] == 0xFF && (bytes.data[1] & 0xE6) == 0xE2) ||
           nc_file_has_signature(bytes, 0, NC_STR("fLaC")) ||
           (nc_file_has_signature(bytes, 0, NC_STR("OggS")) && nc_file_has_signature(bytes, 28, NC_STR("OpusHead")));
}

static bool cook(NcImport *import) {
    NcStr file = import->request.path;
    NcBytes bytes;
    if (!nc_import_read(import, file, &bytes))
        return false;
    bool is_vorbis =
        nc_file_has_signature(bytes, 0, NC_STR("OggS")) && nc_file_has_signature(bytes, 29, NC_STR("vorbis"));
    bool is_wav = nc_file_has_signature(bytes, 8, NC_STR("WAVE"));
    if (!is_vorbis && !is_wav && !is_for_libsndfile(bytes))
        return nc_file_type_refuse(
            &import->diag, NC_CODE_BAD_SOUND, file, bytes, "a sound",
            "save it as WAV, Ogg Vorbis, Opus, MP3 or FLAC, or add a \"converters\" entry to project.json");

    NcSamples samples = {0};
    bool read = (is_vorbis ? nc_vorbis_read
                 : is_wav  ? nc_wav_read
                           : nc_sndfile_read)(&samples, bytes, import->request.settings.mono, file, &import->diag);
    if (read) {
        NcSoundHeader header = samples.header;
        bool keep = is_vorbis && header.channel_count == samples.source_channel_count &&
                    header.frame_count > header.rate * MAX_DECODED_SECONDS;
        header.encoding = keep ? NC_SOUND_VORBIS : NC_SOUND_PCM16;
        nc_sound_write(&import->blob, header, keep ? bytes : nc_buffer_bytes(&samples.data));
    }
    nc_buffer_free(&samples.data);
    return read;
}

static bool extract(const NcCooked *cooked, NcStr extension, NcBuffer *out) {
    (void)extension;
    NcSoundView sound;
    if (!nc_sound_open(&sound, cooked->blob, cooked->name, cooked->diag))
        return false;
    if (sound.header.encoding == NC_SOUND_PCM16) {
        nc_wav_write(out, &sound.header, sound.data);
        return true;
    }
    NcSamples samples = {0};
    bool read = nc_vorbis_read(&samples, sound.data, false, cooked->name, cooked->diag);
    if (read)
        nc_wav_write(out, &samples.header, nc_buffer_bytes(&samples.data));
    nc_buffer_free(&samples.data);
    return read;
}

static bool verify(const NcCooked *cooked) {
    NcSoundView sound;
    return nc_sound_open(&sound, cooked->blob, cooked->name, cooked->diag) &&
           (sound.header.encoding == NC_SOUND_PCM16 || nc_ogg_check(sound.data, cooked->name, cooked->diag));
}

static bool describe(const NcCooked *cooked, NcJsonWriter *json) {
    NcSoundView sound;
    if (!nc_sound_open(&sound, cooked->blob, cooked->name, cooked->diag))
        return false;
    nc_json_write_text(json, "format", sound.header.encoding == NC_SOUND_VORBIS ? "vorbis" : "pcm16");
    nc_json_write_int(json, "channels", sound.header.channel_count);
    nc_json_write_int(json, "sample_rate", sound.header.rate);
    nc_json_write_int(json, "frames", sound.header.frame_count);
    nc_json_write_number(json, "seconds", (double)sound.header.frame_count / sound.header.rate);
    if (sound.header.loop_end) {
        nc_json_write_int(json, "loop_start", sound.header.loop_start);
        nc_json_write_int(json, "loop_end", sound.header.loop_end);
    }
    return true;
}

const NcImporter nc_sound_importer =
    NC_IMPORTER(3, .zstd_level = 3, .headline = "seconds", .extract = extract, .extract_extensions = ".wav");

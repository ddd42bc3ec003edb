#include "import/sound/samples.h"

#include <math.h>

#define HALF_POWER 0.70710678f

/* To left and right, after ITU-R BS.775. Speakers past the table are overhead, and go to both. */
static const float STEREO_GAINS[][2] = {
    {1, 0}, {0, 1},       {HALF_POWER, HALF_POWER}, {0, 0},          {HALF_POWER, 0}, {0, HALF_POWER}, {1, 0},
    {0, 1}, {0.5f, 0.5f}, {HALF_POWER, 0},          {0, HALF_POWER},
};

static void choose_gains(NcSamples *samples, const NcSampleFormat *format) {
    for (size_t side = 0; side < samples->header.channel_count; side++) {
        float *gains = samples->gains[side], total = 0;
        for (size_t channel = 0; channel < format->channel_count; channel++) {
            size_t speaker = format->channel_count <= 2 ? channel : format->speakers[channel];
            const float *pair =
                speaker < NC_COUNT_OF(STEREO_GAINS) ? STEREO_GAINS[speaker] : (const float[]){0.5f, 0.5f};
            gains[channel] = samples->header.channel_count == 1 ? pair[0] + pair[1] : pair[side];
            total += gains[channel];
        }
        /* No mix may clip. */
        for (size_t channel = 0; channel < format->channel_count; channel++)
            gains[channel] /= NC_MAX(total, 1);
    }
}

bool nc_samples_begin(NcSamples *samples, const NcSampleFormat *format, uint64_t frame_count, bool mono, NcStr file,
                      NcDiag *diag) {
    if (format->channel_count < 1 || format->channel_count > NC_SAMPLES_MAX_CHANNELS)
        return NC_FAIL(diag, NC_CODE_BAD_SOUND, file, "the sound has %u channels; it may have from 1 to %u",
                       format->channel_count, NC_SAMPLES_MAX_CHANNELS);
    if (format->rate < NC_SOUND_MIN_RATE || format->rate > NC_SOUND_MAX_RATE)
        return NC_FAIL(diag, NC_CODE_BAD_SOUND, file, "the sound has a rate of %u Hz; it may be from %u to %u",
                       format->rate, NC_SOUND_MIN_RATE, NC_SOUND_MAX_RATE);
    if (frame_count == 0)
        return NC_FAIL(diag, NC_CODE_BAD_SOUND, file, "the sound has no samples");
    uint32_t channel_count = mono ? 1 : NC_MIN(format->channel_count, 2);
    if (!nc_range_fits(0, frame_count, channel_count * sizeof(int16_t), INT32_MAX))
        return NC_FAIL(diag, NC_CODE_LIMIT, file, "a sound may hold at most 2 GiB of 16-bit samples");

    samples->header = (NcSoundHeader){.encoding = NC_SOUND_PCM16, .channel_count = channel_count, .rate = format->rate};
    samples->source_channel_count = format->channel_count;
    choose_gains(samples, format);
    return true;
}

void nc_samples_add(NcSamples *samples, const float *frame) {
    for (size_t side = 0; side < samples->header.channel_count; side++) {
        float sum = 0;
        for (size_t channel = 0; channel < samples->source_channel_count; channel++)
            sum += isfinite(frame[channel]) ? frame[channel] * samples->gains[side][channel] : 0;
        int16_t sample = (int16_t)lrintf(NC_CLAMP(sum * 32768, INT16_MIN, INT16_MAX));
        nc_buffer_append(&samples->data, &sample, sizeof sample);
    }
    samples->header.frame_count++;
}

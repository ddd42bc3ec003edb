/* What the frame loop knows of sound, beyond <nckit/audio.h>. */
#pragma once

#include <nckit/audio.h>
#include <nckit/world.h>

typedef enum {
    NC_AUDIO_SILENT,   /* OpenAL is never started */
    NC_AUDIO_DEVICE,   /* the default device, opened at the first sound; with none, silent after one note in the log */
    NC_AUDIO_LOOPBACK, /* mixed on request, by nc_audio_render */
} NcAudioOutput;

#define NC_AUDIO_LOOPBACK_RATE 48000

/* Only one at a time may be other than silent. Destroy it before its world; NULL is allowed. */
NcAudio *nc_audio_create(NcWorld *world, NcAudioOutput output);
void nc_audio_destroy(NcAudio *audio);

/* Follows the AudioSources, the camera and reloaded clips, and lets `seconds` of game time pass. Call it once a frame,
   after the merge. */
void nc_audio_update(NcAudio *audio, float seconds);

/* Stops the loops that no entity owns. Call it when the scene changes. */
void nc_audio_stop_loops(NcAudio *audio);

/* The player's own volume setting, which multiplies the game's. */
void nc_audio_set_output_volume(NcAudio *audio, float volume);

/* Mixes the next `frame_count` frames of a loopback output: left and right, at NC_AUDIO_LOOPBACK_RATE. */
void nc_audio_render(NcAudio *audio, float *samples, size_t frame_count);

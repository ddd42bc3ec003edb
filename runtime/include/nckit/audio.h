/* Sound: AudioSource components, and clips played with no entity. The listener is the active camera.

   Whether something is playing follows the game's clock and not the sound card's, so a game behaves the same with no
   device, and in a replay. */
#ifndef NCKIT_AUDIO_H
#define NCKIT_AUDIO_H

#include <nckit/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct NcAudio NcAudio;

/* One playing of a clip. All-zero is none, and a handle that outlives its sound is harmless. */
typedef struct {
    uint32_t index, generation;
} NcVoice;

/* As the fields of AudioSource. A number outside its range is clamped. */
typedef struct {
    float volume, pitch;
    bool loop, spatial;
    NcVec3 position; /* in world space */
    float min_distance, max_distance;
} NcVoiceOptions;

/* Full volume, the clip's own pitch, once, and not spatial. */
NcVoiceOptions nc_voice_defaults(void);

/* `options` may be NULL. Gives none where the clip cannot be had, which is logged once, and while 1,024 are playing.
   The sound goes on through a change of scene, unless it loops. */
NcVoice nc_voice_play(NcAudio *audio, NcAsset clip, const NcVoiceOptions *options);

/* These two return false for a sound that has ended. `options` may be NULL, to ask only that. */
bool nc_voice_get(const NcAudio *audio, NcVoice voice, NcVoiceOptions *options);
bool nc_voice_set(NcAudio *audio, NcVoice voice, const NcVoiceOptions *options);
void nc_voice_stop(NcAudio *audio, NcVoice voice);

/* Starts an entity's AudioSource from its beginning. False where it has none, or no clip that can be had. */
bool nc_audio_play(NcAudio *audio, NcEntity entity);
void nc_audio_stop(NcAudio *audio, NcEntity entity);
bool nc_audio_is_playing(const NcAudio *audio, NcEntity entity);

/* Multiplies every sound's volume. It starts at 1. */
float nc_audio_volume(const NcAudio *audio);
void nc_audio_set_volume(NcAudio *audio, float volume);

#ifdef __cplusplus
}
#endif

#endif

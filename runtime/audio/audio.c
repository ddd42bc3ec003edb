/* AudioSource components, and what the game asks of sound as a whole. */
#include "audio/voices.h"

NcAudio *nc_audio_create(NcWorld *world, NcAudioOutput output) {
    NcAudio *audio = nc_alloc(1, sizeof *audio);
    *audio = (NcAudio){.world = world,
                       .assets = nc_world_assets(world),
                       .volume = 1,
                       .output_volume = 1,
                       .output = output,
                       .watch = nc_watch_create(world, NC_COMPONENT_AUDIO_SOURCE, NC_CHANGE_EDITED | NC_CHANGE_MOVED)};
    return audio;
}

void nc_audio_destroy(NcAudio *audio) {
    if (!audio)
        return;
    nc_voices_free(audio);
    nc_watch_destroy(audio->watch);
    NC_ARRAY_FREE(&audio->emitters);
    NC_ARRAY_FREE(&audio->commanded);
    nc_int_map_free(&audio->emitter_of_entity);
    free(audio);
}

float nc_audio_volume(const NcAudio *audio) {
    return audio->volume;
}

void nc_audio_set_volume(NcAudio *audio, float volume) {
    audio->volume = fminf(fmaxf(volume, 0), NC_AUDIO_MAX_VOLUME);
}

void nc_audio_set_output_volume(NcAudio *audio, float volume) {
    audio->output_volume = fminf(fmaxf(volume, 0), NC_AUDIO_MAX_VOLUME);
}

void nc_audio_render(NcAudio *audio, float *samples, size_t frame_count) {
    if (audio->mixer && audio->output == NC_AUDIO_LOOPBACK)
        nc_mixer_render(audio->mixer, samples, frame_count);
    else
        memset(samples, 0, frame_count * 2 * sizeof *samples);
}

/* ---- Emitters ---- */

static uint64_t key_of(NcEntity entity) {
    return (uint64_t)entity.generation << 32 | entity.index;
}

static NcAudioEmitter *find_emitter(const NcAudio *audio, NcEntity entity) {
    size_t index = nc_int_map_get(&audio->emitter_of_entity, key_of(entity));
    return index == NC_NOT_FOUND ? NULL : &audio->emitters.items[index];
}

static NcAudioEmitter *need_emitter(NcAudio *audio, NcEntity entity) {
    if (!find_emitter(audio, entity)) {
        nc_int_map_put(&audio->emitter_of_entity, key_of(entity), audio->emitters.count);
        NC_ARRAY_PUSH(&audio->emitters, (NcAudioEmitter){.entity = entity});
    }
    return find_emitter(audio, entity);
}

static void remove_emitter(NcAudio *audio, NcAudioEmitter *emitter) {
    NcEntity entity = emitter->entity;
    nc_voice_stop(audio, emitter->voice);
    *emitter = NC_ARRAY_POP(&audio->emitters);
    nc_int_map_put(&audio->emitter_of_entity, key_of(emitter->entity), (size_t)(emitter - audio->emitters.items));
    nc_int_map_remove(&audio->emitter_of_entity, key_of(entity));
}

static const NcAudioSource *source_of(const NcAudio *audio, NcEntity entity) {
    return nc_entity_is_alive(audio->world, entity) ? nc_component_get(audio->world, entity, NC_COMPONENT_AUDIO_SOURCE)
                                                    : NULL;
}

static NcVoiceOptions options_of(const NcAudio *audio, NcEntity entity, const NcAudioSource *source) {
    return (NcVoiceOptions){.volume = source->volume,
                            .pitch = source->pitch,
                            .loop = source->loop,
                            .spatial = source->spatial,
                            .position = nc_mat4_column(nc_transform_matrix(audio->world, entity), 3),
                            .min_distance = source->min_distance,
                            .max_distance = source->max_distance};
}

static void restart(NcAudio *audio, NcAudioEmitter *emitter, const NcAudioSource *source) {
    NcVoiceOptions options = options_of(audio, emitter->entity, source);
    nc_voice_stop(audio, emitter->voice);
    emitter->voice = nc_voices_start(audio, source->clip, &options, true);
    emitter->clip = source->clip;
}

/* The game may command a source before the watch has heard of it, and remove it before the watch ever does. */
static NcAudioEmitter *command(NcAudio *audio, NcEntity entity) {
    NcAudioEmitter *emitter = need_emitter(audio, entity);
    if (!emitter->is_commanded)
        NC_ARRAY_PUSH(&audio->commanded, entity);
    emitter->is_commanded = true;
    return emitter;
}

bool nc_audio_play(NcAudio *audio, NcEntity entity) {
    const NcAudioSource *source = source_of(audio, entity);
    if (source)
        restart(audio, command(audio, entity), source);
    return source && nc_audio_is_playing(audio, entity);
}

void nc_audio_stop(NcAudio *audio, NcEntity entity) {
    if (source_of(audio, entity))
        nc_voice_stop(audio, command(audio, entity)->voice);
}

bool nc_audio_is_playing(const NcAudio *audio, NcEntity entity) {
    const NcAudioSource *source = source_of(audio, entity);
    const NcAudioEmitter *emitter = find_emitter(audio, entity);
    if (source && !emitter)
        return source->autoplay && nc_asset_exists(audio->assets, source->clip);
    return source && nc_voice_get(audio, emitter->voice, NULL);
}

static void follow_change(NcAudio *audio, NcChange change) {
    const NcAudioSource *source = source_of(audio, change.entity);
    NcAudioEmitter *emitter = find_emitter(audio, change.entity);
    if (emitter && (!source || (change.what & NC_CHANGE_REMOVED && !emitter->is_commanded)))
        remove_emitter(audio, emitter);
    if (!source)
        return;

    /* A source that was added has no clip yet, so that counts as a change of clip too. */
    emitter = need_emitter(audio, change.entity);
    NcVoiceOptions options = options_of(audio, change.entity, source);
    bool is_playing = nc_voice_set(audio, emitter->voice, &options);
    if (emitter->clip.id != source->clip.id && (is_playing || (source->autoplay && !emitter->is_commanded)))
        restart(audio, emitter, source);
    emitter->clip = source->clip;
}

void nc_audio_update(NcAudio *audio, float seconds) {
    NcChanges changes = nc_watch_take(audio->watch);
    for (size_t i = 0; i < changes.count; i++)
        follow_change(audio, changes.items[i]);
    while (audio->commanded.count) {
        NcAudioEmitter *emitter = find_emitter(audio, NC_ARRAY_POP(&audio->commanded));
        if (emitter && !source_of(audio, emitter->entity))
            remove_emitter(audio, emitter);
        else if (emitter)
            emitter->is_commanded = false;
    }

    nc_voices_update(audio, seconds);
}

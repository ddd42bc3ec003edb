/* Links the player until this folder has its bodies. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
void *nc_audio_create(void) { return 0; }
void *nc_audio_destroy(void) { return 0; }
void *nc_audio_is_playing(void) { return 0; }
void *nc_audio_play(void) { return 0; }
void *nc_audio_set_output_volume(void) { return 0; }
void *nc_audio_set_volume(void) { return 0; }
void *nc_audio_stop(void) { return 0; }
void *nc_audio_stop_loops(void) { return 0; }
void *nc_audio_update(void) { return 0; }
void *nc_audio_volume(void) { return 0; }
void *nc_voice_defaults(void) { return 0; }
void *nc_voice_get(void) { return 0; }
void *nc_voice_play(void) { return 0; }
void *nc_voice_set(void) { return 0; }
void *nc_voice_stop(void) { return 0; }

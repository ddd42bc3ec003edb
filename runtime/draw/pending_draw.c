/* Links the player until this folder has its bodies. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
void *nc_draw_begin(void) { return 0; }
void *nc_draw_clear(void) { return 0; }
void *nc_draw_create(void) { return 0; }
void *nc_draw_destroy(void) { return 0; }
void *nc_draw_ellipse(void) { return 0; }
void *nc_draw_finish(void) { return 0; }
void *nc_draw_line(void) { return 0; }
void *nc_draw_measure_text(void) { return 0; }
void *nc_draw_pop(void) { return 0; }
void *nc_draw_push(void) { return 0; }
void *nc_draw_rect(void) { return 0; }
void *nc_draw_reset(void) { return 0; }
void *nc_draw_rotate(void) { return 0; }
void *nc_draw_scale(void) { return 0; }
void *nc_draw_size(void) { return 0; }
void *nc_draw_style(void) { return 0; }
void *nc_draw_text(void) { return 0; }
void *nc_draw_texture(void) { return 0; }
void *nc_draw_texture_size(void) { return 0; }
void *nc_draw_translate(void) { return 0; }
void *nc_draw_viewport(void) { return 0; }

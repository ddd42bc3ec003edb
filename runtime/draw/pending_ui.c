/* Links the player until this folder has its bodies. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
void *nc_ui_create(void) { return 0; }
void *nc_ui_destroy(void) { return 0; }
void *nc_ui_draw(void) { return 0; }
void *nc_ui_focus(void) { return 0; }
void *nc_ui_focused(void) { return 0; }
void *nc_ui_has_pointer(void) { return 0; }
void *nc_ui_hovered(void) { return 0; }
void *nc_ui_rect(void) { return 0; }
void *nc_ui_update(void) { return 0; }

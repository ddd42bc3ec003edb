/* The frame's steps that hand the world to one system, and its events on to the game. */
#include "app/app.h"

void nc_app_update_ui(NcApp *app) {
    (void)app;
}

void nc_app_step_physics(NcApp *app, double seconds) {
    (void)app;
    (void)seconds;
}

void nc_app_update_audio(NcApp *app, double seconds) {
    (void)app;
    (void)seconds;
}

void nc_app_draw_flat(NcApp *app) {
    nc_scripts_run(app->scripts, NC_CALLBACK_DRAW, 0);
}

/* The frame's steps that hand the world to one system, and its events on to the game. */
#include "app/app.h"

static NcUiInput ui_input(const NcApp *app) {
    const NcInput *input = &app->input;
    bool tab = nc_input_pressed(input, NC_KEY_TAB);
    bool shift = nc_input_down(input, NC_KEY_LEFT_SHIFT) || nc_input_down(input, NC_KEY_RIGHT_SHIFT);
    NcUiInput ui = {
        .window_size = app->host.screen,
        .pointer = input->mouse,
        .pointer_absent = !input->has_mouse,
        .pointer_down = nc_input_down(input, NC_MOUSE_LEFT),
        .pointer_pressed = nc_input_pressed(input, NC_MOUSE_LEFT),
        .pointer_released = nc_input_released(input, NC_MOUSE_LEFT),
        .next = tab && !shift,
        .previous = tab && shift,
        .left = nc_input_pressed(input, NC_KEY_LEFT) || nc_input_pressed(input, NC_PAD_DPAD_LEFT),
        .right = nc_input_pressed(input, NC_KEY_RIGHT) || nc_input_pressed(input, NC_PAD_DPAD_RIGHT),
        .up = nc_input_pressed(input, NC_KEY_UP) || nc_input_pressed(input, NC_PAD_DPAD_UP),
        .down = nc_input_pressed(input, NC_KEY_DOWN) || nc_input_pressed(input, NC_PAD_DPAD_DOWN),
    };
    static const NcButton accepting[] = {NC_KEY_ENTER, NC_KEY_KP_ENTER, NC_KEY_SPACE, NC_PAD_A};
    for (size_t i = 0; i < NC_COUNT_OF(accepting); i++) {
        ui.accept |= nc_input_pressed(input, accepting[i]);
        ui.accept_down |= nc_input_down(input, accepting[i]);
    }
    return ui;
}

static bool answer_from_c(NcApp *app, NcEntity button, NcStr name) {
    for (size_t i = app->click_handlers.count; i-- > 0;) {
        NcClickHandler handler = app->click_handlers.items[i];
        if (nc_str_equal(handler.name, name)) {
            handler.callback(handler.user, app, button);
            return true;
        }
    }
    return false;
}

NcEntity nc_app_update_ui(NcApp *app) {
    NcUiInput input = ui_input(app);
    return nc_ui_update(app->host.ui, &input);
}

void nc_app_answer_click(NcApp *app, NcEntity clicked) {
    const NcUIButton *button = nc_component_get(app->world, clicked, NC_COMPONENT_UI_BUTTON);
    if (!button || button->on_click.size == 0 || !nc_entity_is_alive(app->world, clicked))
        return;
    /* The answer may change the button, or destroy it. */
    NcArena scratch = {0};
    NcStr name = nc_str_copy(&scratch, (NcStr){button->on_click.text, button->on_click.size});
    if (!nc_scripts_click(app->scripts, clicked, name.data) && !answer_from_c(app, clicked, name))
        nc_diag_error(&app->diag, NC_CODE_SCRIPT, (NcLocation){0},
                      "the button '%s' calls '%s', but no script at or above it has that function",
                      nc_entity_id(app->world, clicked), name.data);
    nc_arena_free(&scratch);
}

void nc_app_step_physics(NcApp *app, double seconds) {
    nc_physics_step(app->host.physics, seconds);
    if (app->game.after_step)
        app->game.after_step(app->game.user, app);
    for (NcContactEvent event; nc_physics_take_event(app->host.physics, false, &event);)
        nc_scripts_notify(app->scripts, &event);
}

void nc_app_tell_exits(void *context) {
    NcApp *app = context;
    for (NcContactEvent event; nc_physics_take_event(app->host.physics, true, &event);)
        nc_scripts_notify(app->scripts, &event);
}

void nc_app_draw_flat(NcApp *app) {
    NcDraw *draw = app->host.draw;
    nc_draw_reset(draw);
    if (app->game.draw)
        app->game.draw(app->game.user, app->world, draw);
    nc_scripts_run(app->scripts, NC_CALLBACK_DRAW, 0);
    if (!app->renderer)
        return;
    nc_ui_draw(app->host.ui, draw);
    if (app->settings.graphics.show_stats)
        nc_app_draw_stats(app);
    app->flat = nc_draw_finish(draw);
}

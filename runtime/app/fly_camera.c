#include "app/fly_camera.h"

#define DEGREES_FOR_A_PIXEL 0.2f
#define DEGREES_A_SECOND 90.0f
#define STEEPEST_PITCH 89.0f

static float key_axis(const NcInput *input, NcButton negative, NcButton positive) {
    return (float)(nc_input_down(input, positive) - nc_input_down(input, negative));
}

static NcQuat turn(NcQuat rotation, NcVec2 degrees) {
    NcVec3 forward = nc_quat_rotate(rotation, (NcVec3){0, 0, -1});
    float pitch = asinf(NC_CLAMP(forward.y, -1, 1)) / nc_radians(1) - degrees.y;
    float yaw = atan2f(-forward.x, -forward.z) / nc_radians(1) - degrees.x;
    return nc_quat_from_euler(NC_CLAMP(pitch, -STEEPEST_PITCH, STEEPEST_PITCH), yaw, 0);
}

void nc_fly_camera_update(NcFlyCamera *camera, NcRenderer *renderer, float aspect, const NcInput *input,
                          float seconds) {
    bool dragging = nc_input_down(input, NC_MOUSE_LEFT) || nc_input_down(input, NC_MOUSE_RIGHT);
    NcVec2 drag = dragging ? nc_input_mouse_delta(input) : (NcVec2){0};
    NcVec2 degrees = {
        drag.x * DEGREES_FOR_A_PIXEL + key_axis(input, NC_KEY_LEFT, NC_KEY_RIGHT) * DEGREES_A_SECOND * seconds,
        drag.y * DEGREES_FOR_A_PIXEL + key_axis(input, NC_KEY_UP, NC_KEY_DOWN) * DEGREES_A_SECOND * seconds};
    NcVec3 move = {key_axis(input, NC_KEY_A, NC_KEY_D) * seconds, key_axis(input, NC_KEY_Q, NC_KEY_E) * seconds,
                   key_axis(input, NC_KEY_W, NC_KEY_S) * seconds - nc_input_scroll(input).y * 0.2f};
    bool turns = degrees.x != 0 || degrees.y != 0, moves = nc_vec3_length(move) > 0;

    if (!camera->was_steered) {
        NcBounds bounds = nc_renderer_bounds(renderer);
        float size = nc_vec3_length(nc_vec3_sub(bounds.max, bounds.min));
        camera->view = nc_render_camera_framing(bounds, aspect);
        camera->speed = isnormal(size) ? size / 3 : 3;
        camera->was_steered = turns || moves;
        if (camera->was_steered) {
            camera->view.near = NC_MIN(camera->view.near, camera->speed / 300);
            camera->view.far *= 10;
        }
    }
    if (turns)
        camera->view.rotation = turn(camera->view.rotation, degrees);
    float speed = camera->speed * (nc_input_down(input, NC_KEY_LEFT_SHIFT) ? 4.0f : 1.0f);
    camera->view.position =
        nc_vec3_add(camera->view.position, nc_quat_rotate(camera->view.rotation, nc_vec3_scale(move, speed)));
}

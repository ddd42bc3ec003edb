#version 450
#extension GL_GOOGLE_include_directive : require

#include "frame.glsl"

layout(location = 0) in vec2 a_position;
layout(location = 1) in vec4 a_uv_and_local;
layout(location = 2) in vec4 a_shape;
layout(location = 3) in vec4 a_color;
layout(location = 4) in uint a_mode;

layout(location = 0) out vec4 v_uv_and_local;
layout(location = 1) flat out vec4 v_shape;
layout(location = 2) flat out vec4 v_color;
layout(location = 3) flat out uint v_mode;

void main() {
    v_uv_and_local = a_uv_and_local;
    v_shape = a_shape;
    v_color = a_color;
    v_mode = a_mode;
    gl_Position = vec4(a_position * frame.pixel_size * 2.0 - 1.0, 0.0, 1.0);
}

#version 450
#extension GL_GOOGLE_include_directive : require

#include "frame.glsl"

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec4 a_color;
layout(location = 0) flat out vec4 v_color;

void main() {
    v_color = a_color;
    gl_Position = frame.to_clip[0] * vec4(a_position - frame.eye, 1.0);
}

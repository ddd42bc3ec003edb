#version 450
#extension GL_GOOGLE_include_directive : require
// One triangle over the whole screen, at the far plane.

#include "frame.glsl"

layout(location = 0) out vec3 v_ray;

void main() {
    vec2 corner = vec2((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1);
    v_ray = frame.to_sky_ray * vec3(corner, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}

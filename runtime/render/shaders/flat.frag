#version 450
#extension GL_GOOGLE_include_directive : require
// 2D shapes, images and glyphs, each covering a pixel by its distance from an edge. See draw/draw_list.h.

#include "frame.glsl"

const uint MODE_ELLIPSE = 1u, MODE_IMAGE = 2u, MODE_GLYPH = 3u;

layout(set = 1, binding = 0) uniform sampler2D image;

layout(location = 0) in vec4 v_uv_and_local;
layout(location = 1) flat in vec4 v_shape;
layout(location = 2) flat in vec4 v_color;
layout(location = 3) flat in uint v_mode;
layout(location = 0) out vec4 o_color;

float distance_to_edge(vec2 local, vec2 half_size, float corner_radius) {
    if (v_mode == MODE_ELLIPSE) {
        float level = length(local / half_size), gradient = length(local / (half_size * half_size));
        return gradient > 1e-12 ? level * (level - 1.0) / gradient : -min(half_size.x, half_size.y);
    }
    vec2 beyond = abs(local) - half_size + corner_radius;
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - corner_radius;
}

void main() {
    vec4 sampled = TEXTURED ? texture(image, v_uv_and_local.xy) : vec4(1.0);
    float outside = distance_to_edge(v_uv_and_local.zw, v_shape.xy, v_shape.z);
    float coverage = clamp(0.5 - outside, 0.0, 1.0);
    if (v_shape.w > 0.0)
        coverage -= clamp(0.5 - outside - v_shape.w, 0.0, 1.0);
    if (v_mode == MODE_GLYPH)
        coverage = clamp((sampled.r - 0.5) * v_shape.x + v_shape.y, 0.0, 1.0);

    o_color = v_mode == MODE_IMAGE ? v_color * sampled : v_color;
    o_color.a *= coverage;
}

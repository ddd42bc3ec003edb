#version 450
#extension GL_GOOGLE_include_directive : require

#include "frame.glsl"

#include "display.glsl"

layout(set = 0, binding = 5) uniform samplerCube sky_background;

layout(location = 0) in vec3 v_ray;
layout(location = 0) out vec4 o_color;

void main() {
    vec3 light = SKY_CUBE ? texture(sky_background, v_ray).rgb : vec3(1.0);
    o_color = vec4(display(light * frame.sky_color), 1.0);
}

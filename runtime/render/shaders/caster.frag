#version 450
#extension GL_GOOGLE_include_directive : require
// Cuts the holes of a masked or blended surface out of its shadow. Opaque casters have no fragment shader.

#include "frame.glsl"
#define VARYING in
#include "surface.glsl"

#include "base_color.glsl"

void main() {
    if (base_color().a < (ALPHA_MASK ? material.alpha_cutoff : 0.5))
        discard;
}

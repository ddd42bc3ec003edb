// The sun's cascaded shadow map.

layout(set = 0, binding = 3) uniform sampler2DArray shadow_map;

// The weighted share of 2x2 texels that the sun passes. Each is compared with the receiver's own plane above that
// texel, which removes acne with a bias too small to leak light.
float lit_in_quad(vec2 corner, float layer, float depth, vec2 slope, vec2 across, vec2 down) {
    vec4 nearest = textureGather(shadow_map, vec3(corner / frame.shadow_size, layer));
    vec4 receiver = depth + vec4(-0.5, 0.5, 0.5, -0.5) * slope.x + vec4(0.5, 0.5, -0.5, -0.5) * slope.y;
    return dot(step(min(receiver, 1.0), nearest), across.xyyx * down.yyxx);
}

// A box filter three texels wide, over the 4x4 texels that it touches. `slope` is the receiver's, in the sun's space.
float lit_in_cascade(uint index, vec3 position, vec3 normal, vec2 slope) {
    Cascade cascade = frame.cascades[index];
    vec3 mapped = (position + (normal - vec3(0.0, 0.0, 0.5)) * cascade.texel) * cascade.scale + cascade.offset;
    vec2 texel = mapped.xy * frame.shadow_size, corner = floor(texel + 0.5), part = texel + 0.5 - corner;
    slope *= cascade.texel * cascade.scale.z;
    float depth = mapped.z - 1.0 / 65535.0 + dot(corner - texel, slope), layer = float(index);

    vec2 left = vec2(1.0 - part.x, 1.0), right = vec2(1.0, part.x), top = vec2(1.0 - part.y, 1.0), bottom = vec2(1.0, part.y);
    return (lit_in_quad(corner + vec2(-1.0, -1.0), layer, depth - slope.x - slope.y, slope, left, top) +
            lit_in_quad(corner + vec2(1.0, -1.0), layer, depth + slope.x - slope.y, slope, right, top) +
            lit_in_quad(corner + vec2(-1.0, 1.0), layer, depth - slope.x + slope.y, slope, left, bottom) +
            lit_in_quad(corner + vec2(1.0, 1.0), layer, depth + slope.x + slope.y, slope, right, bottom)) / 9.0;
}

// How much of the sun reaches a point. Over its last tenth each cascade fades into the next, and the last into light.
float sun_visibility(vec3 position, vec3 normal, vec3 face_normal) {
    const float FADE = 0.1, STEEPEST = 8.0;
    vec3 face = frame.to_sun * face_normal;
    vec2 slope = face.xy / max(-face.z, 1.0 / STEEPEST);
    float depth = dot(position, frame.forward);

    uint first = 0u;
    for (uint i = 0u; i < MAX_CASCADES; i++)
        first += uint(i < frame.cascade_count && depth > frame.cascades[i].end);

    // What faces away from the sun needs no look-up.
    float lit = 0.0, rest = float(dot(normal, frame.suns[0].toward) > 0.0);
    for (uint i = first; i < frame.cascade_count && rest > 0.0; i++) {
        float end = frame.cascades[i].end, share = rest * min((end - depth) / (abs(end) * FADE), 1.0);
        lit += share * lit_in_cascade(i, frame.to_sun * position, frame.to_sun * normal, slope);
        rest -= share;
    }
    return lit + rest;
}

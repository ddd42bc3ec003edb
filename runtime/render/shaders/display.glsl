// From light in the scene to what the display shows.

// The Khronos PBR Neutral curve: base colours under even light come out as they are, and highlights fade to white.
vec3 neutral_tone_map(vec3 color) {
    const float FRESNEL = 0.04, KNEE = 0.8 - FRESNEL, DESATURATION = 0.15;
    float darkest = min(min(color.r, color.g), min(color.b, 2.0 * FRESNEL));
    color -= darkest - darkest * darkest / (4.0 * FRESNEL);

    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float fitted = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(fitted), color * (fitted / peak), 1.0 / (DESATURATION * (peak - fitted) + 1.0));
}

// Breaks up bands with about half an sRGB step of interleaved gradient noise (Jimenez, 2014).
vec3 dither(vec3 color) {
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))) - 0.5;
    return color + sqrt(color) * (noise * 2.1 / 255.0);
}

vec3 display(vec3 light) {
    vec3 color = clamp(light * frame.exposure, 0.0, 65504.0);
    return dither(TONE_MAP ? max(neutral_tone_map(color), 0.0) : color);
}

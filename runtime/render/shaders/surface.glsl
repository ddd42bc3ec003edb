// A material, and what the vertex shader tells the fragment shaders. Define VARYING as `in` or `out` first.

layout(location = 0) VARYING vec3 v_position;
layout(location = 1) VARYING vec3 v_normal;
layout(location = 2) VARYING vec4 v_tangent;
layout(location = 3) VARYING vec4 v_uvs;
layout(location = 4) VARYING vec4 v_color;
layout(location = 5) flat VARYING vec4 v_tint;

layout(set = 1, binding = 0, std140) uniform Material {
    vec4 color;
    vec3 emissive;
    float alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    vec4 uv_rows[10]; // two for each slot: a row of its transform, then its UV set
} material;

vec2 slot_uv(uint slot) {
    vec4 u = material.uv_rows[slot * 2u], v = material.uv_rows[slot * 2u + 1u];
    vec3 uv = vec3(SECOND_UV && u.w > 0.0 ? v_uvs.zw : v_uvs.xy, 1.0);
    return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
}

in Surface {
#include "surface.glsl"
} surface;

out vec4 result;

#include "view.glsl"
#include "depth.glsl"
#ifdef TEXTURES
#include "texturing.glsl"
#endif
#ifdef LIT
#include "lighting.glsl"
#endif

uniform vec4 strengths;  // alpha cut-off, occlusion strength, normal scale
uniform vec4 fog;  // colour, range
uniform vec4 hatch;  // colour, 1 if filled
#ifdef CLIP_PLANES
uniform vec4 clip_planes[CLIP_PLANES];
#endif
#ifdef DASHED
uniform vec4 line_style;  // width, pattern, its length
noperspective in float dash_distance;
#endif

// Colours are held as they are shown. Only PhysicalMaterial's light is summed in linear terms.
const float GAMMA = 2.2;

// The power of a negative number is undefined, and a file's strengths and colours can lead to one.
vec3 raised(vec3 color, float power) {
    return pow(max(color, 0.0), vec3(power));
}

vec4 unpacked(uint bytes) {
    return vec4(ivec4(uvec4(bytes, bytes >> 8, bytes >> 16, bytes >> 24) & 255u)) / 255.0;
}

vec3 facing_normal() {
#if defined(NORMALS) && defined(TRIANGLES)
    return normalize(gl_FrontFacing ? surface.normal : -surface.normal);
#elif defined(NORMALS)
    return normalize(surface.normal);
#elif defined(TRIANGLES)
    return normalize(cross(normalize(dFdx(surface.position)), normalize(dFdy(surface.position))));
#else
    return vec3(0.0, 0.0, 1.0);
#endif
}

vec4 with_vertex_color(vec4 color) {
#if defined(COLORS) && defined(LINEAR_COLORS)
    vec3 linear = max(surface.color.rgb, 0.0);
    vec3 shown = mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
    return vec4(shown, color.a * surface.color.a);
#elif defined(COLORS)
    return vec4(surface.color.rgb, color.a * surface.color.a);
#else
    return color;
#endif
}

vec3 lit(vec3 base, vec4 emissive, vec4 specular, vec3 normal) {
#ifdef EMISSIVE_MAP
    emissive.rgb *= EMISSIVE_MAP.rgb;
#endif
    float open = 1.0;
#ifdef OCCLUSION_MAP
    open = mix(1.0, OCCLUSION_MAP.r, strengths.y);
#endif
#ifdef NORMAL_MAP
    normal = bumped(normal, NORMAL_MAP_UV, (2.0 * NORMAL_MAP.xyz - 1.0) * vec3(strengths.zz, 1.0));
#endif
#ifdef PARALLEL
    vec3 view = vec3(0.0, 0.0, 1.0);
#else
    vec3 view = normalize(-surface.position);
#endif
#if defined(LIT) && defined(PHYSICAL)
    vec2 finish = vec2(emissive.a, specular.a);  // metallic, roughness
#ifdef METALLIC_ROUGHNESS_MAP
    finish *= METALLIC_ROUGHNESS_MAP.bg;
#endif
    vec3 light = open * physical(normal, view, raised(base, GAMMA), finish.x, finish.y);
#ifdef EMISSIVE
    light += raised(emissive.rgb, GAMMA);
#endif
    return raised(light, 1.0 / GAMMA);
#elif defined(LIT)
    vec3 ambient = emissive.a * base;
#ifdef AMBIENT_MAP
    ambient *= AMBIENT_MAP.rgb;
#endif
#ifdef SPECULAR_MAP
    specular.rgb *= SPECULAR_MAP.rgb;
#endif
#ifdef SHININESS_MAP
    specular.a *= SHININESS_MAP.a;
#endif
    return open * phong(normal, view, ambient, base, specular.rgb, specular.a) + emissive.rgb;
#else
    return base;
#endif
}

vec4 patterned(vec4 color) {
#ifdef DASHED
    int bit = int(mod(dash_distance, line_style.z));
    if (((int(line_style.y) >> bit) & 1) == 0) discard;
#endif
#ifdef HATCH  // a bit for each direction: level, upright, rising, falling
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec4 phases = ivec4(pixel.y, pixel.x, pixel.x - pixel.y, pixel.x + pixel.y) & 7;
    if ((ivec4(equal(phases, ivec4(0))) & (ivec4(HATCH) >> ivec4(0, 1, 2, 3))) != ivec4(0)) return vec4(hatch.rgb, 1.0);
    if (hatch.a == 0.0) discard;
#endif
    return color;
}

vec3 fogged(vec3 color) {
#ifdef FOG
#ifdef FOG_DEPTHS
    float range = surface.fog_depth;
#else
    float range = length(surface.position);
#endif
    float left = max(fog.w - range, 0.0);
#ifdef EXPONENTIAL_FOG
    return mix(fog.rgb, color, exp(-range / max(left, 1e-6 * fog.w)));
#else
    return mix(fog.rgb, color, min(left / fog.w, 1.0));
#endif
#else
    return color;
#endif
}

void main() {
    float depth = depth_of(surface.position);  // derivatives are undefined once a neighbour is discarded
    vec3 normal = facing_normal();
    vec4 base = unpacked(surface.material.x);
    vec4 emissive = unpacked(surface.material.y), specular = unpacked(surface.material.z);
#ifdef EMISSIVE_AS_BASE
    base.rgb = emissive.rgb;
#endif
    base = with_vertex_color(base);
#ifdef STYLED
    if (surface.paint.a < 0.25) discard;
    if (surface.paint.a > 0.75) base.rgb = surface.paint.rgb;
#endif
#ifdef BASE_MAP
    base *= BASE_MAP;
#endif
#ifdef MULTI_TEXTURE
    vec4 diffuse = base;
    MULTI_TEXTURE
#endif
    result = vec4(lit(base.rgb, emissive, specular, normal), base.a);
#ifdef MASKED
    if (result.a < strengths.x) discard;
#endif
#ifndef BLENDED
    result.a = 1.0;
#endif
    result = patterned(result);
#ifdef TINTED
    float brightness = 0.3 + 0.9 * dot(result.rgb, vec3(0.3, 0.6, 0.1));
    result.rgb = mix(result.rgb, surface.tint.rgb * brightness, surface.tint.a);
#endif
    result.rgb = fogged(min(result.rgb, 1.0));
#if defined(BLENDED) && !defined(OWN_BLENDING)
    if (result.a < 0.002) discard;
#endif
#ifdef CLIP_PLANES
    for (int index = 0; index < CLIP_PLANES; index++) {
        if (dot(clip_planes[index], vec4(surface.position, 1.0)) < 0.0) discard;
    }
#endif
#ifdef IDENTITY
    result = unpacked(surface.identity);
#endif
    write_depth(depth);
}

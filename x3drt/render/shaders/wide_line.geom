// Turns each line into a strip as wide as LineProperties asks: core OpenGL promises only a width of one pixel.
#include "view.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform vec4 line_style;  // width, pattern

in Surface {
#include "surface.glsl"
} ends[];

out Surface {
#include "surface.glsl"
} surface;

// The screen axis that the line runs along most, by which its dashes are measured.
flat out vec2 dash_axis;

#define BETWEEN(field) mix(ends[0].field, ends[1].field, share)

void emit(float share, vec4 clip, vec2 shift, vec2 axis) {
    gl_Position = clip + vec4(shift * clip.w, 0.0, 0.0);
    dash_axis = axis;
    surface.position = BETWEEN(position);
    surface.material = ends[0].material;
#ifdef NORMALS
    surface.normal = BETWEEN(normal);
#endif
#ifdef COLORS
    surface.color = BETWEEN(color);
#endif
#ifdef UV_SETS
    for (int set = 0; set < UV_SETS; set++) surface.uv[set] = BETWEEN(uv[set]);
#endif
#ifdef LOCAL_FRAME
    surface.local_position = BETWEEN(local_position);
    surface.local_normal = BETWEEN(local_normal);
#endif
#ifdef FOG_DEPTHS
    surface.fog_depth = BETWEEN(fog_depth);
#endif
    EmitVertex();
}

void main() {
    vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position;
    vec2 inside = vec2(a.w - a.z, b.w - b.z);  // of the near plane
    if (max(inside.x, inside.y) <= 0.0) return;
    float cut = inside.x / (inside.x - inside.y);
    float start = inside.x < 0.0 ? cut : 0.0, end = inside.y < 0.0 ? cut : 1.0;
    vec4 first = mix(a, b, start), last = mix(a, b, end);
    vec2 along = (last.xy / last.w - first.xy / first.w) * viewport.zw;
    if (along == vec2(0.0)) return;
    vec2 shift = normalize(vec2(-along.y, along.x)) * line_style.x / viewport.zw;
    vec2 axis = abs(along.x) > abs(along.y) ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    emit(start, first, shift, axis);
    emit(start, first, -shift, axis);
    emit(end, last, shift, axis);
    emit(end, last, -shift, axis);
    EndPrimitive();
}

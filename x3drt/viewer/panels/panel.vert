layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

uniform vec4 size;

out vec2 glyph_uv;
out vec4 paint;

void main() {
    glyph_uv = uv;
    paint = color;
    gl_Position = vec4(position / size.xy * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}

in vec2 glyph_uv;
in vec4 paint;

uniform sampler2D glyphs;

out vec4 result;

void main() {
    result = paint * texture(glyphs, glyph_uv);
}

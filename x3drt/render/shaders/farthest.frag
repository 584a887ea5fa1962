// The least depth of all the samples in a cell of CELL by CELL pixels.
#include "picture.glsl"

uniform vec4 last_pixel;

out vec4 result;

void main() {
    float least = 1.0;
    for (int at = 0; at < CELL * CELL; at++) {
        ivec2 pixel = min(CELL * ivec2(gl_FragCoord.xy) + ivec2(at % CELL, at / CELL), ivec2(last_pixel.xy));
        for (int index = 0; index < SAMPLES; index++) least = min(least, texelFetch(picture, pixel, index).r);
    }
    result = vec4(least);
}

// The mean of a pixel's first SAMPLES samples.
#include "picture.glsl"

// A background that was asked for is mostly there to be keyed out. A pixel that is all but one sample of that colour
// keeps it, or the outlines would swell by their faintest fringe.
uniform vec4 key;

out vec4 result;

void main() {
    vec4 sum = vec4(0.0);
    int keyed = 0;
    for (int index = 0; index < SAMPLES; index++) {
        vec4 value = texelFetch(picture, ivec2(gl_FragCoord.xy), index);
        sum += value;
        keyed += int(all(lessThan(abs(value - key), vec4(0.003))));
    }
    result = SAMPLES > 2 && keyed == SAMPLES - 1 ? key : sum / float(SAMPLES);
}

// The mean of a pixel's first SAMPLES samples.
#ifdef MULTISAMPLED
uniform sampler2DMS picture;
#else
uniform sampler2D picture;
#endif

out vec4 result;

void main() {
    result = vec4(0.0);
    for (int index = 0; index < SAMPLES; index++) result += texelFetch(picture, ivec2(gl_FragCoord.xy), index);
    result /= float(SAMPLES);
}

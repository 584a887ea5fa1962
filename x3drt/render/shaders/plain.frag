#include "view.glsl"
#include "depth.glsl"

uniform sampler2DArray image;

in vec3 eye_position;
in vec4 paint;
out vec4 result;

void main() {
#ifdef IMAGE
    result = texture(image, paint.xyz) * vec4(1.0, 1.0, 1.0, paint.a);
#else
    result = paint;
#endif
    write_depth(depth_of(eye_position));
}

// Depth runs from 1 at the near plane to 0, as a float, which holds its precision at every distance. A driver with
// no glClipControl would round it away between the stages, so there it is worked out here.
#ifdef OWN_DEPTH
uniform vec4 depth_mode;  // the ends of the range; the polygon offset's factor and units

// Negative beyond the far plane.
float depth_of(vec3 position) {
    vec4 clip = to_clip(position);
    float depth = clip.z / clip.w;
#ifdef DEPTH_MODE
    depth = mix(depth_mode.x, depth_mode.y, depth);
#ifdef TRIANGLES
    float unit = exp2(floor(log2(max(depth, 1e-30))) - 23.0);  // of a float's last place
    depth += depth_mode.z * max(abs(dFdx(depth)), abs(dFdy(depth))) + depth_mode.w * unit;
#endif
#endif
    return clip.z < 0.0 ? -1.0 : clamp(depth, 0.0, 1.0);
}

void write_depth(float depth) {
    if (depth < 0.0) discard;
    gl_FragDepth = depth;
}
#else
#define depth_of(position) 0.0
#define write_depth(depth)
#endif

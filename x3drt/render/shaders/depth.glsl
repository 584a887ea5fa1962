// Depth runs from 1 at the near plane to 0, as a float, which holds its precision at every distance. A driver with
// no glClipControl would round it away between the stages, so there it is worked out here.
void write_depth(vec3 position) {
#ifdef OWN_DEPTH
    vec4 clip = to_clip(position);
    if (clip.z < 0.0) discard;
    gl_FragDepth = clip.z / clip.w;
#endif
}

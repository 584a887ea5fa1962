// What a shape's stages hand on, in the eye's frame. Each stage includes this inside its block.
vec3 position;
flat uvec4 material;
#ifdef TINTED
flat vec4 tint;
#endif
#ifdef STYLED
flat vec4 paint;
#endif
#ifdef IDENTITY
flat uint identity;
#endif
#ifdef NORMALS
vec3 normal;
#endif
#ifdef COLORS
vec4 color;
#endif
#ifdef UV_SETS
vec3 uv[UV_SETS];
#endif
#ifdef LOCAL_FRAME
vec3 local_position;
vec3 local_normal;
#endif
#ifdef FOG_DEPTHS
float fog_depth;
#endif

// The standard's lighting equations, for Material and for PhysicalMaterial.
const float PI = 3.14159265;

#if LIGHTS > 0
// Five for each: the way to it, or its place and 1 | direct colour, radius | ambient colour, beam width |
// attenuation, cut-off angle | the axis of its cone, the number of its first shadow map counting from 1.
uniform vec4 lights[5 * LIGHTS];

// The unit vector towards a light, and the share of it that arrives.
vec4 reaching(int at) {
#ifdef POSITIONAL_LIGHTS
    if (lights[at].w == 0.0) return vec4(lights[at].xyz, 1.0);
    vec3 way = lights[at].xyz - surface.position;
    float range = length(way);
    way /= range;
    float share = step(range, lights[at + 1].w) / max(dot(lights[at + 3].xyz, vec3(1.0, range, range * range)), 1.0);
    float angle = acos(clamp(dot(-way, lights[at + 4].xyz), -1.0, 1.0));
    float beam = lights[at + 2].w, cut_off = lights[at + 3].w;
    return vec4(way, share * clamp((cut_off - angle) / max(cut_off - beam, 1e-6), 0.0, 1.0));
#else
    return vec4(lights[at].xyz, 1.0);
#endif
}

#ifdef SHADOW_MAPS
// Five for each map: the rows of its matrix from the eye | intensity, metres to a texel, 1 if in a cube, 1 / texels.
uniform vec4 shadow_views[5 * SHADOW_MAPS];
uniform sampler2DArrayShadow shadow_maps;

// The share of a light's direct part that no shape keeps off.
float unshaded(int at, vec3 way, vec3 normal) {
    int map = int(lights[at + 4].w) - 1;
    if (map < 0) return 1.0;
    vec4 options = shadow_views[5 * map + 4];
    if (options.z > 0.0) {  // the cube's faces look right, left, up, down, to the front and to the back
        vec3 ray = in_world(-way), size = abs(ray);
        if (size.x >= max(size.y, size.z)) map += int(ray.x < 0.0);
        else map += size.y >= size.z ? 2 + int(ray.y < 0.0) : 4 + int(ray.z > 0.0);
    }
    int row = 5 * map;
    // The point is lifted by a few texels, or the surface would shade itself.
    float texel = options.y * dot(shadow_views[row + 3], vec4(surface.position, 1.0));
    vec4 point = vec4(surface.position + texel * (2.0 * normal + way), 1.0);
    vec4 clip = point * mat4(shadow_views[row], shadow_views[row + 1], shadow_views[row + 2], shadow_views[row + 3]);
    vec4 place = vec4(0.5 * clip.xy / clip.w + 0.5, float(map), max(clip.z / clip.w, 0.0));
    float lit = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        lit += texture(shadow_maps, place + vec4((vec2(tap & 1, tap >> 1) - 0.5) * options.w, 0.0, 0.0));
    }
    return mix(1.0, 0.25 * lit, clamp(options.x, 0.0, 1.0));
}
#else
#define unshaded(at, way, normal) 1.0
#endif
#endif

vec3 phong(vec3 normal, vec3 view, vec3 ambient, vec3 diffuse, vec3 specular, float shininess) {
    vec3 sum = vec3(0.0);
#if LIGHTS > 0
    for (int at = 0; at < 5 * LIGHTS; at += 5) {
        vec4 light = reaching(at);
        vec3 direct = diffuse * max(dot(normal, light.xyz), 0.0);
#ifdef SPECULAR
        direct += specular * pow(max(dot(normal, normalize(light.xyz + view)), 1e-20), 128.0 * shininess);
#endif
        sum += light.w * (lights[at + 2].rgb * ambient + lights[at + 1].rgb * direct * unshaded(at, light.xyz, normal));
    }
#endif
    return sum;
}

// glTF's metallic-roughness model: Lambert under a GGX highlight. Colours are linear.
vec3 physical(vec3 normal, vec3 view, vec3 base, float metallic, float roughness) {
    vec3 diffuse = base * (1.0 - metallic), head_on = mix(vec3(0.04), base, metallic), sum = vec3(0.0);
    float spread = max(roughness * roughness * roughness * roughness, 1e-5), seen = max(dot(normal, view), 1e-4);
    // A rough surface lets only a share of the light go at each bounce. The rest comes out later, more deeply coloured.
    float escaping = 1.0 - 0.69 * roughness * roughness;
#ifdef DAYLIGHT
    vec3 bounces = 1.0 / (1.0 - (1.0 - escaping) * head_on);
#else
    vec3 bounces = vec3(1.0);
#endif
#if LIGHTS > 0
    for (int at = 0; at < 5 * LIGHTS; at += 5) {
        vec4 light = reaching(at);
        vec3 halfway = normalize(light.xyz + view);
        float lit = max(dot(normal, light.xyz), 0.0), aligned = max(dot(normal, halfway), 0.0);
        float peak = aligned * aligned * (spread - 1.0) + 1.0, grazing = 1.0 - max(dot(view, halfway), 0.0);
        float masking = lit * sqrt(mix(seen * seen, 1.0, spread)) + seen * sqrt(mix(lit * lit, 1.0, spread));
        vec3 fresnel = mix(head_on, vec3(1.0), grazing * grazing * grazing * grazing * grazing);
        vec3 reflected = (1.0 - fresnel) * diffuse + fresnel * bounces * 0.5 * spread / (peak * peak * masking);
        vec3 direct = lit * unshaded(at, light.xyz, normal) * reflected / PI;
        sum += light.w * (lights[at + 2].rgb * base + lights[at + 1].rgb * direct);
    }
#endif
#ifdef DAYLIGHT
    // glTF is made to stand under a sky: in a lamp's light alone it is dim, and its metals are black.
    sum = 1.9 * sum + 0.35 * (diffuse + head_on * escaping * bounces);
    // The white that every surface reflects is taken off again, as by Khronos's neutral tone curve, so that a colour
    // stays as pure as its maker chose it.
    float veil = min(min(sum.r, sum.g), min(sum.b, 0.08));
    sum -= veil - 6.25 * veil * veil;
    // The brightest parts approach white without reaching it, and so keep their shape.
    float brightest = max(max(sum.r, sum.g), max(sum.b, 0.7));
    sum *= (1.0 - 0.09 / (brightest - 0.4)) / brightest;
#endif
    return sum;
}

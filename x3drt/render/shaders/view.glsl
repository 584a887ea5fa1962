// Matrices come as rows. The anchor is a point near the camera, with the world's axes.
uniform vec4 eye_from_anchor[3];
uniform vec4 clip_from_eye[4];
uniform vec4 viewport;

vec3 to_eye(vec4 point) {
    return vec3(dot(eye_from_anchor[0], point), dot(eye_from_anchor[1], point), dot(eye_from_anchor[2], point));
}

vec3 in_world(vec3 direction) {
    return mat3(eye_from_anchor[0].xyz, eye_from_anchor[1].xyz, eye_from_anchor[2].xyz) * direction;
}

vec4 to_clip(vec3 position) {
    return vec4(position, 1.0) * mat4(clip_from_eye[0], clip_from_eye[1], clip_from_eye[2], clip_from_eye[3]);
}

// The last step into the host's target.

// Whether it takes linear light.
override LINEAR_TARGET: bool;

fn to_target(encoded: vec3f) -> vec4f {
    if LINEAR_TARGET {
        return vec4(select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045)), 1.0);
    }
    return vec4(encoded, 1.0);
}

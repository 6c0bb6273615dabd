// The whole sky: the sun, stars and clouds over the clear one.

import package::shared::frame::{cloud_map, frame, repeating, unpack_light};
import package::shared::light::{QUALITY, beyond, clear_sky, clearness, cloud_place};
import package::shared::noise::random;

// A cloud is at most this share as deep as it is high above the eye, and its density must be this much greater for
// that.
const CLOUD_DEPTH: f32 = 0.2f;
const TOP_DENSITY: f32 = 0.1f;

// Above 0 inside a cloud, `up` of the way to its greatest height. `slant` is the metres of ray to each of height.
fn cloud_density(direction: vec3f, slant: f32, up: f32, aside: vec2f) -> f32 {
    // Far clouds are flattened, or their slices would part.
    let depth = CLOUD_DEPTH * saturate(direction.y * 3.5 + 0.05);
    let place = cloud_place(direction.xz * (slant * max(frame.cloud_height, 1.0) * (1.0 + up * depth)) + aside);
    return textureSampleLevel(cloud_map, repeating, place, 0.0).r - frame.cloud_threshold - up * up * TOP_DENSITY;
}

// The layer curves down to the horizon, as on a round world.
fn cloud_slant(direction: vec3f) -> f32 {
    return inverseSqrt(direction.y * direction.y + 0.0016);
}

// `lit` is the share of the sun that a cloud gives back.
fn behind_cloud(sky: vec3f, behind: vec3f, direction: vec3f, cover: f32, lit: f32) -> vec3f {
    let height = max(frame.cloud_height, 1.0);
    let shade = unpack_light(frame.sky_light) * 0.62 + unpack_light(frame.horizon) * 0.26;
    let cloud = shade + unpack_light(frame.high_sun_color) * lit;
    // The layer fades as the camera climbs to it.
    let shown = saturate(direction.y * 22.0 - 0.1) * saturate(height / 600.0) * frame.open_sky;
    return mix(behind, mix(sky, cloud, sqrt(clearness(height, height * cloud_slant(direction)))), cover * shown);
}

// Clouds as ripples mirror them: with no detail, and the fainter the more ripples a pixel holds.
fn with_soft_clouds(sky: vec3f, direction: vec3f, pixel: f32) -> vec3f {
    let density = cloud_density(direction, cloud_slant(direction), 0.25, vec2(0.0));
    return behind_cloud(sky, sky, direction, smoothstep(-0.06, 0.12, density) / (1.0 + 0.5 * pixel), 0.45);
}

// Four slices through the layer, from the shaded bases up to the sunlit tops. `chance` moves the upper three, which
// hides their steps. The lowest stays, or its edge would be hatched.
fn with_clouds(sky: vec3f, behind: vec3f, direction: vec3f, chance: f32) -> vec3f {
    let lift = chance * select(0.1, 0.27, QUALITY == 2u);
    let slant = cloud_slant(direction);
    // Billows lie on a dome, so that they stay round down to the horizon.
    let on_dome = frame.cloud_origin * 6.0 + direction.xz * (0.5 / (abs(direction.y) + 0.42));
    let billows = textureSampleLevel(cloud_map, repeating, on_dome, 0.0).g - 0.6;
    let wisps = textureSampleLevel(cloud_map, repeating, on_dome.yx * 3.0, 0.0).g - 0.6;
    let densities = billows * 0.1 + wisps * 0.045 + vec4(
        cloud_density(direction, slant, 0.08, vec2(0.0)),
        cloud_density(direction, slant, lift + 0.2, vec2(0.0)),
        cloud_density(direction, slant, lift + 0.47, vec2(0.0)),
        cloud_density(direction, slant, lift + 0.74, vec2(0.0)),
    );
    let clear = 1.0 - smoothstep(vec4(0.0), vec4(0.06), densities);
    let seen = (1.0 - clear) * vec4(1.0, clear.x, clear.x * clear.y, clear.x * clear.y * clear.z);
    let cover = dot(seen, vec4(1.0));
    let towards_sun = cloud_density(direction, slant, 0.3, frame.sun.xz * 500.0);
    // Light falls off with the cloud above a slice, and with that between it and the sun.
    let buried = max(densities * vec4(1.0, 0.55, 0.3, 0.1), vec4(0.0)) + max(towards_sun, 0.0) * 0.45;
    let lit = dot(seen, exp2(-13.0 * buried)) / max(cover, 1e-3) * (1.0 + billows * 0.9 + wisps * 0.4);
    let sunward = saturate(dot(direction, frame.sun));
    return behind_cloud(
        sky, behind, direction, cover, 0.04 + lit * (0.62 + 0.5 * sunward * sunward * sunward * sunward),
    );
}

fn whole_sky(direction: vec3f, chance: f32) -> vec3f {
    let from_sun = 1.0 - dot(direction, frame.sun);
    let disc = saturate(2.0 - from_sun * 14000.0) * 6.0 + 0.5 / (1.0 + from_sun * 900.0);
    let above = saturate(direction.y * 40.0) * frame.open_sky;
    let sky = clear_sky(direction);
    let color = sky + unpack_light(frame.sun_color) * disc * above;
    if QUALITY == 0u {
        return color;
    }
    let star = saturate((random(vec3i(floor(direction * 420.0))) - 0.4985) * 600.0);
    // Lamps are lit while the sun is still up. Stars wait until it has set, when `night` is 0.64.
    let darkness = saturate((frame.night - 0.64) / 0.36);
    return with_clouds(sky, beyond(color, direction) + star * darkness * above, direction, chance);
}

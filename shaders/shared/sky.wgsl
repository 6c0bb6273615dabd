// The whole sky: the sun, stars and clouds over the clear one.

import package::shared::frame::{cloud_map, frame, repeating, unpack_light};
import package::shared::light::{QUALITY, beyond, clear_sky, clearness, cloud_place};
import package::shared::noise::random;

// Above 0 inside a cloud. Billows eat into its edges.
fn cloud_density(place: vec2f, billows: f32) -> f32 {
    let broad = textureSampleLevel(cloud_map, repeating, place, 0.0);
    return broad.r - frame.cloud_threshold + (broad.g - 0.5) * 0.05 + billows;
}

fn with_clouds(sky: vec3f, behind: vec3f, direction: vec3f) -> vec3f {
    // The layer curves down to the horizon, as on a round world.
    let height = max(frame.cloud_height, 1.0);
    let distance = height * inverseSqrt(direction.y * direction.y + 0.0016);
    let place = cloud_place(direction.xz * distance);
    let fine = textureSampleLevel(cloud_map, repeating, vec2(place.x * 5.0 + place.y * 3.0, place.y * 5.0 - place.x * 3.0), 0.0);
    let billows = (fine.g - 0.5) * 0.13 * saturate(1.3 - distance * frame.pixel_angle * 0.012);
    let density = cloud_density(place, billows);
    // What lies between it and the sun shades it. So does what lies nearer, whose base it then is.
    let shift = frame.sun.xz * 420.0 - direction.xz * 520.0;
    let towards_light = cloud_density(cloud_place(direction.xz * distance + shift), billows * 0.3);
    let lit = exp2(-11.0 * max(towards_light * 0.8 + density * 0.45, 0.0));
    let sunward = saturate(dot(direction, frame.sun));
    let lining = sunward * sunward * sunward * sunward * exp2(-22.0 * max(density, 0.0));
    let shade = unpack_light(frame.sky_light) * 0.72 + unpack_light(frame.horizon) * 0.3;
    let cloud = shade + unpack_light(frame.high_sun_color) * (0.06 + 0.56 * lit + 0.5 * lining);
    // The layer fades as the camera climbs to it.
    let cover = smoothstep(0.0, 0.055, density) * saturate(direction.y * 22.0 - 0.1) * saturate(height / 600.0) * frame.open_sky;
    return mix(behind, mix(sky, cloud, sqrt(clearness(height, distance))), cover);
}

fn whole_sky(direction: vec3f) -> vec3f {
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
    return with_clouds(sky, beyond(color, direction) + star * darkness * above, direction);
}

//! A camera that circles a point on the ground.

#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use farland::{
    Camera, Style, WORLD_EDGE, World,
    glam::{DVec2, DVec3, Vec3Swizzles},
};

use super::{input::Intent, motion::clear_of_ground};

const DEGREES_PER_PIXEL: f64 = 0.25;
const DEGREES_PER_SECOND: f64 = 70.0;
const ZOOM_PER_NOTCH: f64 = 1.18;
/// The keys pan by this share of the distance each second.
const PAN_RATE: f64 = 0.7;
/// The seconds in which the pivot settles on new ground. At once, panning over hills would shake the picture.
const SETTLING: f64 = 0.3;
const NEAREST: f64 = 3.0;
const STEEPEST: f64 = -89.0;
const FLATTEST: f64 = -2.0;

const FRAMING_PITCH: f64 = -38.0;
/// The share of the picture that a framed world may span.
const FRAMING_FILL: f64 = 0.94;
/// How much of an endless world is framed, in metres round the camera.
const ENDLESS_RADIUS: f64 = 3000.0;
const CITY_RADIUS: f64 = 1000.0;

/// The window's picture, of which the panel hides the left side.
#[derive(Clone, Copy)]
pub struct Picture {
    /// In pixels.
    pub size: DVec2,
    /// The share of the width that is hidden.
    pub hidden: f64,
}

impl Default for Picture {
    fn default() -> Self {
        Self { size: DVec2::new(1280.0, 720.0), hidden: 0.0 }
    }
}

impl Picture {
    fn aspect(self) -> f64 {
        self.size.x / self.size.y
    }

    /// The direction through the middle of what can be seen.
    fn middle(self, camera: &Camera) -> DVec3 {
        camera.ray(self.aspect(), self.hidden, 0.0).normalize()
    }

    fn shows(self, camera: &Camera, point: DVec3) -> bool {
        let clip = camera.clip_from_relative(self.aspect()).as_dmat4() * (point - camera.position).extend(1.0);
        let reach = DVec2::new(1.0 - self.hidden, 1.0) * FRAMING_FILL * clip.w;
        DVec2::new(clip.x - self.hidden * clip.w, clip.y).abs().cmple(reach).all()
    }
}

#[derive(Clone, Copy)]
pub struct Orbit {
    pub pivot: DVec3,
    distance: f64,
    /// The camera's pitch, unless the ground has pushed it up.
    pitch: f64,
}

impl Orbit {
    /// Round what the camera looks at, or if that is the sky, round the ground ahead.
    pub fn new(camera: &Camera, picture: Picture, world: &World, style: Style) -> Self {
        let eye = camera.position;
        let ahead = picture.middle(camera);
        let seen = world.cast_ray(eye, ahead, world.recipe().view.distance, style).map(|hit| hit.position.xz());
        let at = seen.unwrap_or_else(|| {
            let altitude = eye.y - surface(world, style, eye.xz()).unwrap_or(0.0);
            eye.xz() + ahead.xz().normalize_or_zero() * (3.0 * altitude).max(100.0)
        });
        let pivot = grounded(world, style, at);
        let distance = eye.distance(pivot).max(NEAREST);
        let sine = (pivot.y - eye.y) / distance / ahead.dot(camera.axes()[2]);
        Self { pivot, distance, pitch: sine.clamp(-1.0, 1.0).asin().to_degrees().max(STEEPEST) }
    }

    /// Shows all of a finite map or an island, or the land round `place`, as far as the view distance allows.
    pub fn framing(place: DVec2, camera: &Camera, picture: Picture, world: &World, style: Style) -> Self {
        let sight = world.recipe().view.distance;
        let endless = if world.city().is_some() { CITY_RADIUS } else { ENDLESS_RADIUS };
        let (centre, outline) = outline(world, place, endless.min(sight / 4.0));
        let radius = outline.iter().map(|at| at.distance(centre)).fold(NEAREST, f64::max);
        let furthest = (sight - radius).max(sight / 2.0);
        let edge: Vec<DVec3> = outline.into_iter().map(|at| grounded(world, style, at)).collect();
        let pivot = grounded(world, style, centre);
        let at = |distance: f64| Self { pivot, distance, pitch: FRAMING_PITCH };
        let mut nearer_first = std::iter::successors(Some(radius), |distance| Some(distance * 1.02))
            .take_while(|&distance| distance < furthest)
            .map(at);
        let shows_all = |orbit: &Self| edge.iter().all(|&point| picture.shows(&orbit.camera(camera, picture), point));
        nearer_first.find(shows_all).unwrap_or(at(furthest))
    }

    pub fn move_to(&mut self, place: DVec2, world: &World, style: Style) {
        self.pivot = grounded(world, style, place);
    }

    pub fn advance(
        &mut self,
        camera: &mut Camera,
        picture: Picture,
        world: &World,
        style: Style,
        intent: Intent,
        seconds: f64,
    ) {
        let [turned, panned] = if intent.is_panning { [DVec2::ZERO, intent.look] } else { [intent.look, DVec2::ZERO] };
        let turn = turned * DEGREES_PER_PIXEL + intent.arrows * DVec2::new(-1.0, 1.0) * DEGREES_PER_SECOND * seconds;
        camera.yaw = (camera.yaw + turn.x).rem_euclid(360.0);
        self.pitch = (self.pitch - turn.y).clamp(STEEPEST, self.pitch.max(FLATTEST));
        let notches = intent.wheel - intent.rise * 6.0 * seconds;
        let furthest = world.recipe().view.distance.max(NEAREST);
        self.distance = (self.distance / ZOOM_PER_NOTCH.powf(notches)).clamp(NEAREST, furthest);

        // The ground follows the mouse. Seen from low down, a pixel spans more of it ahead than across.
        let per_pixel = 2.0 * (camera.fov.to_radians() / 2.0).tan() / picture.size.y;
        let dragged = panned * per_pixel * DVec2::new(-1.0, self.pitch.to_radians().sin().abs().max(0.3).recip());
        let pace = PAN_RATE * if intent.hurry { 3.0 } else { 1.0 };
        let pan = (dragged + intent.walk.normalize_or_zero() * pace * seconds) * self.distance;
        let [right, _, ahead] = Camera { pitch: 0.0, ..*camera }.axes();
        let edge = DVec3::splat(WORLD_EDGE);
        self.pivot = (self.pivot + right * pan.x + ahead * pan.y).clamp(-edge, edge);
        if let Some(ground) = surface(world, style, self.pivot.xz()) {
            self.pivot.y += (ground - self.pivot.y) * (1.0 - (-seconds / SETTLING).exp());
        }

        *camera = self.camera(camera, picture);
        let pitch_from = |eye: DVec3| Camera::looking_at(eye, self.pivot, camera.fov).pitch;
        let lifted = camera.position.with_y(camera.position.y.max(clear_of_ground(world, style, camera.position.xz())));
        camera.pitch = (camera.pitch + pitch_from(lifted) - pitch_from(camera.position)).clamp(-90.0, 90.0);
        camera.position = lifted;
    }

    /// `camera` moved so that it has the pivot in the middle of what can be seen.
    fn camera(&self, camera: &Camera, picture: Picture) -> Camera {
        let turned = Camera { pitch: self.pitch, ..*camera };
        Camera { position: self.pivot - picture.middle(&turned) * self.distance, ..turned }
    }
}

/// The middle of a world and points on its edge. An endless one is given a circle of `radius` round `place`.
fn outline(world: &World, place: DVec2, radius: f64) -> (DVec2, Vec<DVec2>) {
    const POINTS: u32 = 16;
    let recipe = world.recipe();
    let spacing = recipe.blocks.spacing;
    let terrain = world.has_terrain().then_some(&recipe.terrain);
    let directions = (0..POINTS).map(|turn| DVec2::from_angle(f64::from(turn) / f64::from(POINTS) * TAU));
    if let Some(size) = terrain.and_then(|terrain| terrain.size) {
        let half = DVec2::from(size.map(|side| f64::from(side - 1))) * spacing / 2.0;
        return (half, directions.map(|toward| half + half * toward / toward.abs().max_element()).collect());
    }
    let island = terrain.and_then(|terrain| terrain.island);
    let (centre, radius) = island.map_or((place, radius), |radius| (DVec2::ZERO, radius * spacing));
    (centre, directions.map(|toward| centre + toward * radius).collect())
}

/// The height of the ground, or of the water over it.
fn surface(world: &World, style: Style, at: DVec2) -> Option<f64> {
    world.ground_at(at.x, at.y, style).into_iter().chain(world.water_surface_at(at.x, at.y, style)).reduce(f64::max)
}

fn grounded(world: &World, style: Style, at: DVec2) -> DVec3 {
    let at = at.clamp(DVec2::splat(-WORLD_EDGE), DVec2::splat(WORLD_EDGE));
    DVec3::new(at.x, surface(world, style, at).unwrap_or(0.0), at.y)
}

//! The node: its settings, its world, and what it does each frame. `queries.rs` has what scripts ask of it.

mod queries;

use std::time::{Duration, Instant};

use farland::{World, glam::DVec3, recipe::PRESETS, scene::Scenery};
use godot::{
    builtin::math::ApproxEq,
    classes::{Camera3D, EditorInterface, Engine, INode3D, Material, Os, node::ProcessMode},
    prelude::*,
    register::info::{PropertyHint, PropertyInfo},
};

use crate::{
    collision::Collision,
    point,
    source::{self, Inputs},
    view::{Materials, View},
};

/// No step of drawing starts after this much of a frame, the collision's share included.
const FRAME_BUDGET: Duration = Duration::from_micros(700);
/// Between two looks at the world's files.
const WATCH_PAUSE: Duration = Duration::from_millis(250);
/// Before that of any body, which must find its ground there.
const PHYSICS_PRIORITY: i32 = -1000;

/// Streams an endless farland world round the camera, and makes it solid round some bodies.
///
/// It may be moved, but not turned or scaled.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct FarlandTerrain {
    /// The world, unless there is a world file.
    #[export]
    #[init(val = "wilds".into())]
    preset: GString,
    /// A world that farland has saved. It is read again whenever it, or a file that it names, changes.
    #[export(file = "*.toml")]
    world_file: GString,
    /// Below 0, the world keeps its own.
    #[export]
    #[init(val = -1)]
    seed: i64,
    /// Each is key=value, as the command's --set takes it.
    #[export]
    settings: PackedStringArray,

    /// If there is none, the viewport's camera is followed.
    #[export_group(name = "View")]
    #[export]
    camera: NodePath,
    /// How far the land reaches, in metres. Give the camera as much.
    #[export(range = (100.0, 65536.0, 1.0, exp))]
    #[init(val = 16000.0)]
    view_distance: f64,
    /// A cell is fine enough at this many times its own width from the camera.
    #[export(range = (8.0, 256.0, 1.0))]
    #[init(val = 96.0)]
    detail: f64,
    /// In its shader COLOR is the paint in sRGB, with the roughness as alpha. CUSTOM0 and CUSTOM1 are the layers' shares.
    #[export]
    ground_material: Option<Gd<Material>>,
    /// In place of the plain, clear one.
    #[export]
    water_material: Option<Gd<Material>>,

    /// The ground is solid round each of these nodes.
    #[export_group(name = "Collision")]
    #[export]
    bodies: Array<NodePath>,
    /// How far round them, in metres.
    #[export(range = (8.0, 256.0, 1.0))]
    #[init(val = 48.0)]
    collision_radius: f64,
    /// The physics layers of the ground, the roads, the buildings and the trees.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,

    /// The point of the world that lies at this node, in metres.
    #[export_group(name = "Origin")]
    #[export]
    origin_x: f64,
    /// The same for y.
    #[export]
    origin_y: f64,
    /// The same for z.
    #[export]
    origin_z: f64,

    opened: Option<Opened>,
    shown: Option<Shown>,
    /// The origin that the chunks and the collision are placed for.
    placed_origin: DVec3,
    /// The time that this frame has taken so far, and that the last one took.
    spent: Duration,
    last_spent: Duration,
    was_loaded: bool,
    base: Base<Node3D>,
}

/// The settings that say which world it is.
#[derive(PartialEq)]
struct Choice {
    world: GString,
    seed: i64,
    settings: PackedStringArray,
}

struct Opened {
    choice: Choice,
    inputs: Inputs,
    looked_at: Instant,
    /// While a file that is being edited has a mistake, the last world that it gave.
    scenery: Option<Scenery>,
    problem: Option<String>,
}

/// The settings that the nodes are made for.
#[derive(PartialEq)]
struct Look {
    view_distance: f64,
    detail: f64,
    materials: Materials,
    collision_layer: u32,
}

struct Shown {
    look: Look,
    view: View,
    collision: Collision,
}

#[godot_api]
impl INode3D for FarlandTerrain {
    fn ready(&mut self) {
        self.base_mut().set_physics_process_priority(PHYSICS_PRIORITY);
    }

    fn process(&mut self, _seconds: f64) {
        let start = Instant::now();
        self.watch_files();
        self.show();
        let deadline = start + FRAME_BUDGET.saturating_sub(self.spent);
        if let (Some(eye), Some(shown)) = (self.eye(), &mut self.shown) {
            shown.view.follow(eye, self.placed_origin, deadline);
        }
        self.last_spent = std::mem::take(&mut self.spent) + start.elapsed();
        if !self.was_loaded && self.is_loaded() {
            self.was_loaded = true;
            self.signals().loaded().emit();
        }
    }

    fn physics_process(&mut self, _seconds: f64) {
        let start = Instant::now();
        self.show();
        let nodes = self.bodies.iter_shared().filter_map(|path| self.node_at(&path));
        let bodies: Vec<DVec3> = nodes.map(|node| self.in_world(point(node.get_global_position()))).collect();
        if let Some(shown) = self.shown.as_mut().filter(|_| !Engine::singleton().is_editor_hint()) {
            shown.collision.follow(&bodies, within(self.collision_radius, 8.0, 256.0), self.placed_origin);
        }
        self.spent += start.elapsed();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_turned = self.base().is_inside_tree() && !self.base().get_global_basis().approx_eq(&Basis::IDENTITY);
        let turned = is_turned.then_some("It may be moved, but not turned or scaled.");
        let problem = self.opened.as_ref().and_then(|opened| opened.problem.as_deref());
        problem.into_iter().chain(turned).map(GString::from).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "preset" {
            property.hint_info.hint = PropertyHint::ENUM;
            property.hint_info.hint_string =
                GString::from(&PRESETS.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(","));
        }
    }
}

#[godot_api]
impl FarlandTerrain {
    /// The view has all its detail, for the first time since the world or its settings changed.
    #[signal]
    fn loaded();

    /// The world that the settings name, which is opened if they have changed.
    fn scenery(&mut self) -> Option<Scenery> {
        let world = if self.world_file.is_empty() { &self.preset } else { &self.world_file };
        let choice = Choice { world: world.clone(), seed: self.seed, settings: self.settings.clone() };
        if self.opened.as_ref().is_none_or(|opened| opened.choice != choice) {
            self.hide();
            self.open(choice, None);
        }
        self.opened.as_ref()?.scenery.clone()
    }

    fn open(&mut self, choice: Choice, earlier: Option<Scenery>) {
        let seed = (choice.seed >= 0).then(|| format!("seed={}", choice.seed));
        let lines = choice.settings.as_slice().iter().map(GString::to_string).filter(|line| !line.trim().is_empty());
        let (recipe, inputs) = source::read(&choice.world.to_string(), &lines.chain(seed).collect::<Vec<_>>());
        let world = recipe.and_then(|recipe| match &earlier {
            Some(earlier) => earlier.world().with_recipe(recipe),
            None => World::new(recipe),
        });
        let (scenery, problem) = match world.and_then(|world| Scenery::new(&world)) {
            Ok(scenery) => {
                self.hide();
                (Some(scenery), None)
            }
            Err(error) => {
                godot_warn!("FarlandTerrain: {error}");
                (earlier, Some(error.to_string()))
            }
        };
        self.opened = Some(Opened { choice, inputs, looked_at: Instant::now(), scenery, problem });
        self.base_mut().update_configuration_warnings();
    }

    fn watch_files(&mut self) {
        let is_due =
            |opened: &&mut Opened| opened.looked_at.elapsed() > WATCH_PAUSE && Os::singleton().is_debug_build();
        let Some(opened) = self.opened.as_mut().filter(is_due) else { return };
        opened.looked_at = Instant::now();
        if let Some(Opened { choice, scenery, .. }) = self.opened.take_if(|opened| opened.inputs.have_changed()) {
            self.open(choice, scenery);
        }
    }

    /// Makes the nodes follow the settings.
    fn show(&mut self) {
        let Some(scenery) = self.scenery() else { return };
        let look = Look {
            view_distance: within(self.view_distance, 100.0, 65_536.0),
            detail: within(self.detail, 8.0, 256.0),
            materials: Materials { ground: self.ground_material.clone(), water: self.water_material.clone() },
            collision_layer: self.collision_layer,
        };
        if self.shown.as_ref().is_none_or(|shown| shown.look != look) {
            self.hide();
            let view = View::new(&scenery, look.view_distance, look.detail, look.materials.clone());
            let view = view.expect("the numbers are within their ranges");
            let collision = Collision::new(&scenery, look.collision_layer);
            [&view.root, &collision.root].into_iter().for_each(|root| self.base_mut().add_child(root));
            self.shown = Some(Shown { look, view, collision });
        }
        self.place();
    }

    fn hide(&mut self) {
        if let Some(Shown { view, collision, .. }) = self.shown.take() {
            for mut root in [view.root.clone(), collision.root.clone()] {
                // The physics may be in the middle of a step.
                root.set_process_mode(ProcessMode::DISABLED);
                root.set_visible(false);
                root.queue_free();
            }
        }
        self.was_loaded = false;
    }

    fn place(&mut self) {
        let origin = self.origin();
        if let Some(shown) = self.shown.as_mut().filter(|_| origin != self.placed_origin) {
            shown.view.move_origin(origin);
            shown.collision.move_origin(origin);
        }
        self.placed_origin = origin;
    }

    fn origin(&self) -> DVec3 {
        DVec3::new(self.origin_x, self.origin_y, self.origin_z)
    }

    /// Where a point of the scene lies in the world.
    fn in_world(&self, global: DVec3) -> DVec3 {
        let node = self.base();
        global - point(if node.is_inside_tree() { node.get_global_position() } else { node.get_position() })
            + self.origin()
    }

    fn node_at(&self, path: &NodePath) -> Option<Gd<Node3D>> {
        self.base().try_get_node_as::<Node3D>(path).filter(|node| node.is_inside_tree())
    }

    /// The camera's place in the world.
    fn eye(&self) -> Option<DVec3> {
        let camera = if Engine::singleton().is_editor_hint() {
            EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d().map(Gd::<Camera3D>::upcast)
        } else {
            self.node_at(&self.camera).or_else(|| self.base().get_viewport()?.get_camera_3d().map(Gd::upcast))
        };
        Some(self.in_world(point(camera?.get_global_position())))
    }
}

/// A script may give any number, and NaN would differ from itself for ever.
fn within(number: f64, least: f64, most: f64) -> f64 {
    if number.is_nan() { least } else { number.clamp(least, most) }
}

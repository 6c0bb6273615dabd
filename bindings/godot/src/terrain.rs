//! The node: its settings, its world, and what it does each frame. `queries.rs` has what scripts ask of it.

mod queries;

use std::time::{Duration, Instant};

use farland::{glam::DVec3, recipe::PRESETS, scene::Scenery};
use godot::{
    builtin::math::ApproxEq,
    classes::{
        Camera3D, EditorInterface, Engine, INode3D, Material, Os,
        node::{InternalMode, ProcessMode},
        notify::Node3DNotification,
    },
    prelude::*,
    register::info::{PropertyHint, PropertyInfo},
};

use crate::{
    collision::Collision,
    point,
    source::{Choice, Opened},
    view::{Look, View},
};

/// No step of drawing starts after this much of a frame, the collision's share included.
const FRAME_BUDGET: Duration = Duration::from_micros(700);
/// The same in the editor, where a quick preview matters more than an even frame rate.
const EDITOR_BUDGET: Duration = Duration::from_millis(10);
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
    /// The same for y. In the editor a new node gets the height of its surface, which then follows the choice of world.
    #[export]
    origin_y: f64,
    /// The same for z.
    #[export]
    origin_z: f64,

    opened: Option<Opened>,
    /// What the view and the collision are made from.
    shown: Option<Scenery>,
    view: Option<View>,
    collision: Option<Collision>,
    /// The time that this frame has taken so far, and that the last one took.
    spent: Duration,
    last_spent: Duration,
    was_loaded: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FarlandTerrain {
    /// By Godot's internal processing, which a script on the node neither replaces nor turns off.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY => {
                if self.is_newly_added() && self.origin_y == 0.0 {
                    self.scenery();
                    self.origin_y = self.surface_at_origin().unwrap_or_default();
                }
                let mut node = self.base_mut();
                node.set_process_internal(true);
                if !is_in_editor() {
                    node.set_physics_process_priority(PHYSICS_PRIORITY);
                    node.set_physics_process_internal(true);
                }
            }
            Node3DNotification::INTERNAL_PROCESS => self.draw(),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.collide(),
            _ => {}
        }
    }

    /// `bodies` takes any array, of nodes too. A script's plain `[..]` would be refused for having no type.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(items) = value.try_to::<AnyArray>().ok().filter(|_| property == "bodies") else { return false };
        let path = |item: Variant| match item.try_to::<Gd<Node>>() {
            Ok(node) => node.get_path(),
            Err(_) => item.try_to_relaxed().unwrap_or_default(),
        };
        self.bodies = items.iter_shared().map(path).collect();
        true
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
            let is_following = is_in_editor() && self.surface_at_origin() == Some(self.origin_y);
            self.open(choice, None);
            if is_following && let Some(surface) = self.surface_at_origin() {
                self.origin_y = surface;
            }
        }
        self.opened.as_ref()?.scenery.clone()
    }

    /// The editor gives a node its owner after adding it, whereas one from a saved scene has one, or is that scene.
    fn is_newly_added(&self) -> bool {
        let node = self.base();
        is_in_editor() && node.get_owner().is_none() && node.get_scene_file_path().is_empty()
    }

    /// The height of the land or the water there, in whole metres. The editor's camera starts just over the scene's origin.
    fn surface_at_origin(&self) -> Option<f64> {
        let world = self.opened.as_ref()?.scenery.as_ref()?.world();
        let at = self.origin() / world.recipe().blocks.spacing;
        Some(world.water_at(at.x, at.z).unwrap_or_else(|| world.height_at(at.x, at.z)).ceil().into())
    }

    fn open(&mut self, choice: Choice, earlier: Option<Scenery>) {
        let opened = self.opened.insert(Opened::new(choice, earlier));
        if let Some(problem) = &opened.problem {
            godot_warn!("FarlandTerrain: {problem}");
        }
        self.base_mut().update_configuration_warnings();
    }

    fn draw(&mut self) {
        let start = Instant::now();
        if let Some(stale) = self.opened.take_if(|opened| Os::singleton().is_debug_build() && opened.is_stale()) {
            self.open(stale.choice, stale.scenery);
        }
        self.renew();
        let budget = if is_in_editor() { EDITOR_BUDGET } else { FRAME_BUDGET };
        let deadline = start + budget.saturating_sub(self.spent);
        if let Some(eye) = self.eye() {
            self.lend(|node| &mut node.view, |view| view.follow(eye, deadline));
        }
        self.last_spent = std::mem::take(&mut self.spent) + start.elapsed();
        if !self.was_loaded && self.is_loaded() {
            self.was_loaded = true;
            self.signals().loaded().emit();
        }
    }

    fn collide(&mut self) {
        let start = Instant::now();
        self.renew();
        let nodes = self.bodies.iter_shared().filter_map(|path| self.node_at(&path));
        let bodies: Vec<DVec3> = nodes.map(|node| self.in_world(point(node.get_global_position()))).collect();
        let radius = within(self.collision_radius, 8.0, 256.0);
        self.lend(|node| &mut node.collision, |collision| collision.follow(&bodies, radius));
        self.spent += start.elapsed();
    }

    /// Works on one of its parts in such a way that scripts, which hear of each new node, may call it meanwhile.
    fn lend<T>(&mut self, part: fn(&mut Self) -> &mut Option<T>, work: impl FnOnce(&mut T)) {
        let mut lent = part(self).take();
        let unbound = self.base_mut();
        lent.as_mut().map(work);
        drop(unbound);
        *part(self) = lent;
    }

    /// Makes the view and the collision follow the settings.
    fn renew(&mut self) {
        let scenery = self.scenery();
        let is_new = std::mem::replace(&mut self.shown, scenery.clone()) != scenery;
        let look = Look {
            distance: within(self.view_distance, 100.0, 65_536.0),
            detail: within(self.detail, 8.0, 256.0),
            ground: self.ground_material.clone(),
            water: self.water_material.clone(),
        };
        let old_view = self.view.take_if(|view| is_new || view.look != look).map(|view| view.root);
        let old_collision = self.collision.take_if(|collision| is_new || collision.layer != self.collision_layer);
        for mut root in old_view.into_iter().chain(old_collision.map(|collision| collision.root)) {
            // The physics may be in the middle of a step.
            root.set_process_mode(ProcessMode::DISABLED);
            root.set_visible(false);
            root.queue_free();
        }
        let Some(scenery) = scenery else { return };
        if self.view.is_none() {
            let view = View::new(&scenery, look).expect("the numbers are within their ranges");
            self.adopt(&view.root);
            self.view = Some(view);
            self.was_loaded = false;
        }
        if self.collision.is_none() {
            let collision = Collision::new(&scenery, self.collision_layer);
            self.adopt(&collision.root);
            self.collision = Some(collision);
        }
        self.place();
    }

    /// As an internal child, which is not saved, copied or listed.
    fn adopt(&mut self, root: &Gd<Node3D>) {
        self.base_mut().add_child_ex(root).internal(InternalMode::BACK).done();
    }

    fn place(&mut self) {
        let origin = self.origin();
        self.view.iter_mut().for_each(|view| view.move_origin(origin));
        self.collision.iter_mut().for_each(|collision| collision.move_origin(origin));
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
        let camera = if is_in_editor() {
            EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d().map(Gd::<Camera3D>::upcast)
        } else {
            self.node_at(&self.camera).or_else(|| self.base().get_viewport()?.get_camera_3d().map(Gd::upcast))
        };
        Some(self.in_world(point(camera?.get_global_position())))
    }
}

fn is_in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// A script may give any number, and NaN would differ from itself for ever.
fn within(number: f64, least: f64, most: f64) -> f64 {
    if number.is_nan() { least } else { number.clamp(least, most) }
}

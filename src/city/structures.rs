//! The city as what stands on a world's ground.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use serde_json::{Map, Value, json};

use super::{Car, CellKind, City, Side, earthworks::Surveyor, paint::LotPainter};
use crate::{
    meshes::Scene,
    recipe::CityStreaming,
    space::{Camera, Region},
    stages::{Clearance, MeshArea, Painter, Structures},
    workers::Workers,
};

impl Structures for City {
    fn painter(&self) -> Painter<'_> {
        let mut painter = LotPainter::new(self);
        Box::new(move |point| painter.color(point))
    }

    fn clearances(&self, region: &Region, workers: &Workers) -> Vec<Clearance> {
        self.find_clearances(region, workers)
    }

    fn scene(&self, area: &MeshArea) -> Scene {
        self.bake(area)
    }

    fn cell_size(&self) -> f64 {
        self.settings.cell_size
    }

    fn describe_cell(&self, place: IVec2) -> Value {
        let cell = self.cell(place);
        let open: String = cell.open_sides().map(Side::letter).collect();
        let mut described =
            json!({ "x": place.x, "z": place.y, "kind": cell.kind, "variant": cell.variant, "open": open });
        if self.is_on_terrain() && cell.kind != CellKind::Town {
            let in_millimetres = |metres: f64| (metres * 1000.0).round() / 1000.0;
            let deck = |side: Side| {
                let (y, run) = self.road_end(&cell, side);
                (side.letter().to_string(), json!({ "y": in_millimetres(y), "run": in_millimetres(run) }))
            };
            described["decks"] = cell.open_sides().map(deck).collect::<Map<_, _>>().into();
            described["structure"] = json!(cell.structure);
        }
        described
    }

    /// Above the first car, or in the paper's modes behind it.
    fn start_camera(&self, fov: f64) -> Camera {
        let car = Car::near(self, DVec2::ZERO);
        if self.settings.streaming != CityStreaming::Far {
            return car.chase_camera(fov);
        }
        let above = car.position + DVec3::new(-330.0, 170.0, 420.0);
        let lowest = Surveyor::new(self).ground(above.xz()).height + 120.0;
        Camera { position: above.with_y(above.y.max(lowest)), yaw: 35.0, pitch: -11.0, fov }
    }
}

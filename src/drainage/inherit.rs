//! Hands a level's rivers down to the next.
//!
//! Each edge is cut at a quarter and at three quarters, in place and in height, and pushed sideways. The first point is
//! the outlet of the parent's four children, and the second an entry to the receiver's. Cutting an edge keeps the order
//! of its heights, so nothing runs uphill.

use glam::IVec2;

use super::{
    nodes::{Cover, NOWHERE, Node, Nodes, OFFSET_CELL, SHORE_CELL, cell_area, direction_of},
    numbers::{Chance, Dice, WHOLE, smooth_step},
    rules::Rules,
};

/// A node hands its edge down if this many cells drain through it.
pub(super) const KEPT_CELLS: i32 = 3;
/// A child's place on a river depends on parents up to this far from its own.
pub(super) const INHERITANCE_REACH: i32 = 2;

const QUADRANTS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// How one parent's edge runs through the children.
#[derive(Clone, Copy)]
struct Course {
    outlet: IVec2,
    /// A corner that it borrows from a neighbour with no river.
    via: Option<IVec2>,
    entry: IVec2,
    /// The quarter, half and three-quarter points, from the parent's middle, in the children's offsets.
    points: [IVec2; 3],
    /// How far they were pushed.
    push: IVec2,
}

struct Inheritance<'a> {
    rules: &'a Rules,
    parents: &'a Nodes,
    children: &'a mut Nodes,
    salt: u32,
    least_catchment: i32,
}

pub(super) fn inherit_rivers(rules: &Rules, parents: &Nodes, children: &mut Nodes) {
    let square = parents.square;
    let salt = rules.salt(Chance::Bend, square.level);
    let least_catchment = KEPT_CELLS * cell_area(square.level);
    let mut inheritance = Inheritance { rules, parents, children, salt, least_catchment };
    let rivers = square.within(1).filter(|&at| inheritance.has_river(&parents[at]));
    let courses: Vec<(IVec2, Course)> = rivers.map(|at| (at, inheritance.course(at))).collect();
    let mut outlets = vec![None; square.count()];
    for &(at, course) in &courses {
        outlets[square.index(at)] = Some(course.outlet);
        inheritance.put_outlet(at, &course);
    }
    for (at, course) in &courses {
        let receiver = at + parents[*at].outflow().expect("a river drains");
        if parents[receiver].receiver == NOWHERE {
            outlets[square.index(receiver)].get_or_insert_with(|| inheritance.mouth(receiver));
        }
        if let Some(outlet) = outlets[square.index(receiver)].filter(|&outlet| outlet != course.entry) {
            inheritance.put_entry(*at, course, outlet);
        }
    }
}

impl Inheritance<'_> {
    fn has_river(&self, parent: &Node) -> bool {
        parent.receiver != NOWHERE && parent.catchment >= self.least_catchment
    }

    /// How far an edge is pushed to its right, as a share of its length.
    fn push(&self, at: IVec2, step: IVec2, edge: IVec2) -> i32 {
        let parent = &self.parents[at];
        let place = self.parents.square.place(at);
        let dice = Dice::at(self.salt, place);
        // A child's cell in 16ths of the river's half width.
        let room = (4096 << (self.parents.square.level + 3)) / self.rules.half_width(parent.catchment).max(1);
        let room = room.min(1024);
        let alternate = (place.x + place.y * i64::from(step.x == 0 || step.y == 0)) as i32 % 2 & 1;
        let side = alternate * 2 - 1;
        // A river that follows a grid line swings from side to side, or chance could leave it straight for miles.
        let is_along_axis = edge.abs().min_element() * 4 < edge.abs().max_element();
        let wander = if is_along_axis { side * (40 + dice.share(0) / 5) } else { dice.within(0, 84) };
        // It meanders on a flood plain, on the levels whose cells are a few of its widths.
        let meanders = (WHOLE - smooth_step(12 * 16, 30 * 16, room)) * i32::from(parent.flatness) / WHOLE;
        let meander = side * meanders * (46 + dice.within(1, 40)) / WHOLE;
        (wander + meander).clamp(-120, 120) * smooth_step(24, 64, room) / WHOLE
    }

    fn course(&self, at: IVec2) -> Course {
        let parent = &self.parents[at];
        let step = parent.outflow().expect("a river drains");
        let start = parent.offset() * 2;
        let edge = (step * OFFSET_CELL + self.parents[at + step].offset()) * 2 - start;
        let push = edge.perp() * self.push(at, step, edge) / WHOLE;
        let points = [1, 2, 3].map(|quarters| start + edge * quarters / 4 + push);
        // The child on the side that a river crosses, or along that side the one that holds the point.
        let child = |parent: IVec2, toward: IVec2, point: IVec2| {
            parent * 2 + IVec2::from(IVec2::select(toward.cmpeq(IVec2::ZERO), point, toward).cmpgt(IVec2::ZERO))
        };
        let mut leaving = step;
        let mut arriving = step;
        let mut via = None;
        // Unless it may pass beside the corner, a diagonal would stay at 45 degrees on every level.
        let lean = points[1].x * step.x - points[1].y * step.y;
        if step.x != 0 && step.y != 0 && lean.abs() > OFFSET_CELL * 3 / 10 {
            let aside = if lean > 0 { step.with_y(0) } else { step.with_x(0) };
            let neighbour = &self.parents[at + aside];
            if !self.has_river(neighbour) && !neighbour.is_wet() {
                leaving = aside;
                arriving = step - aside;
                via = Some(child(at + aside, arriving - leaving, IVec2::ZERO));
            }
        }
        let entry = child(at + step, -arriving, points[2] - step * 2 * OFFSET_CELL);
        Course { outlet: child(at, leaving, points[0]), via, entry, points, push }
    }

    /// The child in which rivers end, of a parent that drains nowhere. Its water never vanishes.
    fn mouth(&mut self, at: IVec2) -> IVec2 {
        let parent = self.parents[at];
        let four = QUADRANTS.map(|quadrant| at * 2 + quadrant);
        let wetness = |at: &IVec2| {
            let child = &self.children[*at];
            (child.is_wet() && child.height == parent.height, child.shore)
        };
        let wettest = four.into_iter().max_by_key(wetness).expect("there are four");
        if parent.cover == Cover::Lake || !wetness(&wettest).0 {
            let least_shore = (i32::from(parent.shore) * 3 / 2).clamp(SHORE_CELL / 2, 8 * SHORE_CELL) as i16;
            for at in four {
                let child = &mut self.children[at];
                if child.cover != Cover::Sea {
                    *child = Node {
                        height: parent.height,
                        shore: child.shore.max(least_shore),
                        cover: Cover::Lake,
                        ..*child
                    };
                }
            }
        }
        wettest
    }

    fn put_outlet(&mut self, at: IVec2, course: &Course) {
        let parent = &self.parents[at];
        let receiver = &self.parents[at + parent.outflow().expect("a river drains")];
        let lake = parent.is_wet().then_some(parent.height);
        self.put(at, course, 0, [course.outlet, course.via.unwrap_or(course.entry)], lake);
        if let Some(via) = course.via {
            self.put(at, course, 1, [via, course.entry], lake.filter(|_| receiver.is_wet()));
        }
    }

    fn put_entry(&mut self, at: IVec2, course: &Course, outlet: IVec2) {
        let receiver = &self.parents[at + self.parents[at].outflow().expect("a river drains")];
        let entry = &self.children[course.entry];
        let has_ended = receiver.receiver == NOWHERE && entry.is_wet() && entry.height == receiver.height;
        if !has_ended {
            let lake = (receiver.cover == Cover::Lake).then_some(receiver.height);
            self.put(at, course, 2, [course.entry, outlet], lake);
        }
    }

    /// Makes a child one of a course's points. It drains to `next`, and may lie in a lake of some level.
    fn put(&mut self, at: IVec2, course: &Course, point: usize, [child, next]: [IVec2; 2], lake: Option<i32>) {
        let parent = &self.parents[at];
        let receiver = &self.parents[at + parent.outflow().expect("a river drains")];
        let fall = (parent.height - receiver.height) / 4 * (point as i32 + 1);
        let height = lake.unwrap_or(parent.height - fall);
        let wanted = course.points[point] - (child - at * 2) * OFFSET_CELL + OFFSET_CELL / 2;
        let is_wide = self.rules.half_width(parent.catchment) * 5 > 4096 << self.parents.square.level;
        let offset = wanted.map(|offset| within_cell(offset, is_wide));
        let bend = ((offset - wanted + course.push) / 2).clamp(IVec2::splat(-127), IVec2::splat(127));

        let node = &mut self.children[child];
        if !node.is_inherited || parent.catchment > node.catchment {
            node.offset = offset.to_array().map(|offset| offset as i8);
            node.bend = bend.to_array().map(|bend| bend as i8);
        }
        if node.is_inherited {
            node.height = node.height.min(height);
            let most = if receiver.receiver == NOWHERE { i32::MAX } else { receiver.catchment };
            node.catchment = node.catchment.saturating_add(parent.catchment).min(most);
        } else {
            node.height = height;
            node.catchment = parent.catchment;
        }
        node.is_inherited = true;
        node.receiver = direction_of(next - child);
        node.cover = if lake.is_some() { Cover::Lake } else { Cover::Land };
        let margin = SHORE_CELL as i16 / 3;
        node.shore = if lake.is_some() { node.shore.max(margin) } else { node.shore.min(-margin) };
    }
}

/// What overshoots a cell is mirrored, as clamping would leave straight reaches along the cells' borders. A wide
/// river may overhang instead.
fn within_cell(offset: i32, is_wide: bool) -> i32 {
    const HALF: i32 = OFFSET_CELL / 2;
    if is_wide {
        offset.clamp(-OFFSET_CELL * 4 / 5, OFFSET_CELL * 4 / 5)
    } else if offset.abs() > HALF {
        offset.signum() * (HALF - (offset.abs() - HALF) * 7 / 10).max(0)
    } else {
        offset
    }
}

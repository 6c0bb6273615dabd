//! Hands a level's rivers down to the next.
//!
//! Each edge is cut at a quarter and at three quarters, in place and in height, and pushed sideways. The first point is
//! the outlet of the parent's four children, and the second an entry to the receiver's. Cutting an edge keeps the order
//! of its heights, so nothing runs uphill.

use glam::IVec2;

use super::{
    nodes::{Cover, NOWHERE, Node, Nodes, OFFSET_CELL, SHORE_CELL, cell_area, direction_of},
    numbers::{Chance, Dice, LOG_ONE, WHOLE, log_of, smooth_step},
    rules::Rules,
    stamped::Intrusions,
};

/// A node hands its edge down if this many cells drain through it.
pub(super) const KEPT_CELLS: i32 = 3;
/// A child's place on a river depends on parents up to this far from its own.
pub(super) const INHERITANCE_REACH: i32 = 2;

const QUADRANTS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
const NO_OUTLET: u8 = u8::MAX;

/// One end of an edge.
#[derive(Clone, Copy)]
struct End {
    at: IVec2,
    height: i32,
    catchment: i32,
    cover: Cover,
}

impl End {
    fn of(node: &Node, at: IVec2) -> Self {
        Self { at, height: node.height, catchment: node.catchment, cover: node.cover }
    }
}

/// How one parent's edge runs through the children.
struct Course {
    from: End,
    to: End,
    /// Whether it drains nowhere from there.
    is_last: bool,
    outlet: IVec2,
    /// A corner that it borrows from a neighbour with no river.
    via: Option<IVec2>,
    entry: IVec2,
    /// The quarter, half and three-quarter points, from the parent's middle, in the children's offsets.
    points: [IVec2; 3],
    /// How far they were pushed.
    push: IVec2,
    /// Whether the river is nearly as wide as a child's cell.
    is_wide: bool,
}

struct Inheritance<'a> {
    rules: &'a Rules,
    parents: &'a Nodes,
    stamped: &'a Intrusions,
    children: &'a mut Nodes,
    salt: u32,
    least_catchment: i32,
}

pub(super) fn inherit_rivers(rules: &Rules, parents: &Nodes, stamped: &Intrusions, children: &mut Nodes) {
    let square = parents.square;
    let salt = rules.salt(Chance::Bend, square.level);
    let least_catchment = KEPT_CELLS * cell_area(square.level);
    let mut inheritance = Inheritance { rules, parents, stamped, children, salt, least_catchment };
    let rivers = parents.find_all(1, |parent| inheritance.has_river(parent));
    let courses: Vec<Course> = rivers.into_iter().map(|at| inheritance.course(at)).collect();
    // Which of each parent's quadrants.
    let mut outlets = vec![NO_OUTLET; square.count()];
    for course in &courses {
        outlets[square.index(course.from.at)] = (course.outlet.x & 1 | (course.outlet.y & 1) << 1) as u8;
        inheritance.put_outlet(course);
    }
    for course in courses.iter().filter(|course| course.is_last) {
        let outlet = &mut outlets[square.index(course.to.at)];
        if *outlet == NO_OUTLET {
            *outlet = inheritance.mouth(course.to.at);
        }
    }
    for course in &courses {
        if let Some(quadrant) = QUADRANTS.get(usize::from(outlets[square.index(course.to.at)])) {
            inheritance.put_entry(course, course.to.at * 2 + quadrant);
        }
    }
}

impl Inheritance<'_> {
    #[inline(always)]
    fn has_river(&self, parent: &Node) -> bool {
        (parent.receiver != NOWHERE) & (parent.catchment >= self.least_catchment)
    }

    /// How far an edge is pushed to its right, as a share of its length. `room` is the logarithm of a child's cell
    /// over the river's half width.
    #[inline(always)]
    fn push(&self, at: IVec2, flatness: i32, step: IVec2, edge: IVec2, room: i32) -> i32 {
        let place = self.parents.square.place(at);
        let dice = Dice::at(self.salt, place);
        let side = ((place.x ^ (place.y * i32::from(step.x == 0 || step.y == 0))) & 1) * 2 - 1;
        // A river that follows a grid line swings from side to side, or chance could leave it straight for miles.
        let is_along_axis = edge.abs().min_element() * 4 < edge.abs().max_element();
        let wander = if is_along_axis { side * (40 + dice.share(0) / 5) } else { dice.within(0, 84) };
        // It meanders on a flood plain, on the levels whose cells are a few of its widths.
        let meanders = ((WHOLE - smooth_step(log_of(12.0), log_of(30.0), room)) * flatness) >> 8;
        let meander = side * ((meanders * (46 + dice.within(1, 40))) >> 8);
        (wander + meander).clamp(-120, 120) * smooth_step(log_of(1.5), log_of(4.0), room) / WHOLE
    }

    #[inline(always)]
    fn course(&self, at: IVec2) -> Course {
        let parent = self.parents.get(at);
        let step = parent.outflow().expect("a river drains");
        let receiver = self.parents.get(at + step);
        let start = parent.offset * 2;
        let edge = (step * OFFSET_CELL + receiver.offset) * 2 - start;
        let room = (12 + self.children.square.level as i32) * LOG_ONE - self.rules.log_half_width(parent.catchment);
        let push = edge.perp() * self.push(at, parent.flatness, step, edge, room) / WHOLE;
        let point = |quarters: i32| start + edge * quarters / 4 + push;
        let points = [point(1), point(2), point(3)];
        // The child on the side that a river crosses, or along that side the one that holds the point.
        let child = |parent: IVec2, toward: IVec2, point: IVec2| {
            parent * 2 + IVec2::from((toward * 4 * OFFSET_CELL + point).cmpgt(IVec2::ZERO))
        };
        let mut leaving = step;
        let mut arriving = step;
        let mut via = None;
        // Unless it may pass beside the corner, a diagonal would stay at 45 degrees on every level.
        let lean = (points[1].x * step.x - points[1].y * step.y) * (step.x * step.y).abs();
        if lean.abs() > OFFSET_CELL * 3 / 10 {
            let aside = if lean > 0 { step.with_y(0) } else { step.with_x(0) };
            let neighbour = self.parents.get(at + aside);
            // Two rivers could cross in a neighbour that both borrow from: the receiver's, or one from its other side.
            let beyond = at + 2 * aside;
            let has_beyond = beyond.min_element() >= 0 && beyond.max_element() < self.parents.square.side;
            let is_shared = receiver.outflow() == Some(2 * aside - step)
                || has_beyond
                    && self.has_river(&self.parents.get(beyond))
                    && self.parents.get(beyond).outflow() == Some(step - 2 * aside);
            let is_stamped = self.stamped.at(self.parents.square, at + aside) > 0.0;
            if !self.has_river(&neighbour) && !neighbour.is_wet() && !is_shared && !is_stamped {
                leaving = aside;
                arriving = step - aside;
                via = Some(child(at + aside, arriving - leaving, IVec2::ZERO));
            }
        }
        Course {
            from: End::of(&parent, at),
            to: End::of(&receiver, at + step),
            is_last: receiver.receiver == NOWHERE,
            outlet: child(at, leaving, points[0]),
            via,
            entry: child(at + step, -arriving, points[2] - step * 2 * OFFSET_CELL),
            points,
            push,
            is_wide: room < log_of(2.5),
        }
    }

    /// The quadrant in which rivers end, of a parent that drains nowhere. Its water never vanishes.
    fn mouth(&mut self, at: IVec2) -> u8 {
        let parent = self.parents.get(at);
        let four = QUADRANTS.map(|quadrant| (at * 2 + quadrant, self.children.get(at * 2 + quadrant)));
        let wetness = four.map(|(_, child)| (child.is_wet() && child.height == parent.height, child.shore));
        let wettest = (0..4).max_by_key(|&quadrant| wetness[quadrant]).expect("there are four");
        if parent.cover == Cover::Lake || !wetness[wettest].0 {
            let least_shore = (parent.shore * 3 / 2).clamp(SHORE_CELL / 2, 8 * SHORE_CELL);
            for (at, child) in four.into_iter().filter(|(_, child)| child.cover != Cover::Sea) {
                let shore = child.shore.max(least_shore);
                self.children.set(at, Node { height: parent.height, shore, cover: Cover::Lake, ..child });
            }
        }
        wettest as u8
    }

    #[inline(always)]
    fn put_outlet(&mut self, course: &Course) {
        let lake = (course.from.cover != Cover::Land).then_some(course.from.height);
        self.put(course, 0, [course.outlet, course.via.unwrap_or(course.entry)], lake);
        if let Some(via) = course.via {
            self.put(course, 1, [via, course.entry], lake.filter(|_| course.to.cover != Cover::Land));
        }
    }

    #[inline(always)]
    fn put_entry(&mut self, course: &Course, outlet: IVec2) {
        let has_ended = || {
            let entry = self.children.get(course.entry);
            entry.is_wet() && entry.height == course.to.height
        };
        if outlet != course.entry && !(course.is_last && has_ended()) {
            self.put(course, 2, [course.entry, outlet], (course.to.cover == Cover::Lake).then_some(course.to.height));
        }
    }

    /// Makes a child one of a course's points. It drains to `next`, and may lie in a lake of some level.
    #[inline(always)]
    fn put(&mut self, course: &Course, point: usize, [child, next]: [IVec2; 2], lake: Option<i32>) {
        let Course { from, to, .. } = course;
        let height = lake.unwrap_or(from.height - (from.height - to.height) / 4 * (point as i32 + 1));
        let wanted = course.points[point] - (child - from.at * 2) * OFFSET_CELL + OFFSET_CELL / 2;
        let offset = wanted.map(|offset| within_cell(offset, course.is_wide));

        let mut node = self.children.get(child);
        if !node.is_inherited || from.catchment > node.catchment {
            node.offset = offset;
            node.bend = ((offset - wanted + course.push) / 2).clamp(IVec2::splat(-127), IVec2::splat(127));
        }
        if node.is_inherited {
            // Two rivers enter by one child.
            node.height = node.height.min(height);
            node.catchment = (node.catchment + from.catchment).min(if course.is_last { 1 << 27 } else { to.catchment });
        } else {
            node.height = height;
            node.catchment = from.catchment;
        }
        node.is_inherited = true;
        node.receiver = direction_of(next - child);
        node.cover = if lake.is_some() { Cover::Lake } else { Cover::Land };
        node.shore = if lake.is_some() { node.shore.max(SHORE_CELL / 3) } else { node.shore.min(-SHORE_CELL / 3) };
        self.children.set(child, node);
    }
}

/// What overshoots a cell is mirrored, as clamping would leave straight reaches along the cells' borders. A wide
/// river may overhang instead.
#[inline(always)]
fn within_cell(offset: i32, is_wide: bool) -> i32 {
    const HALF: i32 = OFFSET_CELL / 2;
    let mirrored = (HALF - (((offset.abs() - HALF) * 11) >> 4)).max(0);
    offset.signum() * offset.abs().min(if is_wide { OFFSET_CELL * 4 / 5 } else { mirrored })
}

# Sends the demo's walker 10 km over the wilds, and then drives its car. Run by scripts/test-engines.
extends SceneTree

const METRES: float = 10_000.0
## In metres a second: several times a run.
const SPEED: float = 60.0
const RAYS: int = 1000
const TOLERANCE: float = 0.05
const MOST_MSEC: float = 2.0

var demo: Node3D
var terrain: FarlandTerrain
var frame_msecs: Array[float] = []
var problems: Array[String] = []


func _initialize() -> void:
	demo = (load("res://demo.tscn") as PackedScene).instantiate()
	root.add_child(demo)
	await process_frame
	terrain = demo.terrain
	process_frame.connect(func() -> void: frame_msecs.append(terrain.get_frame_msec()))
	await walk()
	report_times("walk")
	await drive()
	report_times("drive")
	problems.map(printerr)
	quit(problems.size())


func expect(holds: bool, claim: String) -> void:
	print(claim)
	if not holds:
		problems.append("wrong: " + claim)


func report_times(what: String) -> void:
	frame_msecs.sort()
	var count: int = frame_msecs.size()
	var figures: Array = [what, count, frame_msecs[count / 2], frame_msecs[count * 99 / 100], frame_msecs[-1]]
	expect(figures[3] < MOST_MSEC, "%s: %d frames, median %.2f ms, 99th percentile %.2f, worst %.1f" % figures)
	frame_msecs.clear()


func resident_mib() -> int:
	var status := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return status.get_line().get_slice(" ", 1).to_int() / 256


func walk() -> void:
	var walker: CharacterBody3D = demo.walker
	walker.set_physics_process(false)
	var heading := Vector3(-0.8, 0, -0.6)
	var start := Vector3(terrain.origin_x, 0, terrain.origin_z) + walker.position
	var travelled: float = 0.0
	var deepest: float = 0.0
	var frames_on_floor: int = 0
	var worst_ray: float = 0.0
	var rays: int = 0
	var memory: Array[int] = []
	while travelled < METRES:
		await physics_frame
		var before: Vector3 = walker.position
		walker.velocity = heading * SPEED + Vector3.DOWN * SPEED
		walker.move_and_slide()
		frames_on_floor += int(walker.get_slide_collision_count() > 0)
		var at: Vector3 = walker.position
		deepest = maxf(deepest, terrain.height_at(at.x, at.z) - at.y)
		# Over whatever stops it, such as a cliff or a tree.
		if (at - before).dot(heading) < 0.2:
			walker.position.y += 3.0
		travelled = (Vector3(terrain.origin_x, 0, terrain.origin_z) + at - start).dot(heading)
		while rays < minf(travelled / METRES, 1.0) * RAYS:
			var error: float = ray_error(at.round() + Vector3(rays * 7 % 5 - 2, 0, rays * 3 % 5 - 2))
			if is_nan(error):
				break
			worst_ray = maxf(worst_ray, error)
			rays += 1
		if travelled > memory.size() * METRES / 10:
			memory.append(resident_mib())
	expect(deepest < 0.25 and frames_on_floor > 2000, "at most %.3f m under the ground, and on it in %d steps" % [deepest, frames_on_floor])
	expect(worst_ray < TOLERANCE and rays >= RAYS - 1, "%d rays at vertices within %.4f m" % [rays, worst_ray])
	expect(memory[-1] < memory[5] * 1.15, "MiB at each km: %s" % [memory])


## How far a ray's hit is from height_at. NAN if a tree or a rock is in its way.
func ray_error(at: Vector3) -> float:
	var ground := Vector3(at.x, terrain.height_at(at.x, at.z), at.z)
	var ray := PhysicsRayQueryParameters3D.create(ground + Vector3.UP * 30, ground + Vector3.DOWN * 30)
	ray.exclude = [demo.walker.get_rid()]
	var hit: Dictionary = root.world_3d.direct_space_state.intersect_ray(ray)
	if hit.is_empty():
		return INF
	return absf(hit["position"].y - ground.y) if hit["shape"] == 0 else NAN


func drive() -> void:
	demo.drive()
	var car: VehicleBody3D = demo.car
	var travelled: float = 0.0
	Input.action_press("ahead")
	for step: int in 1200:
		await physics_frame
		travelled += car.linear_velocity.length() / Engine.physics_ticks_per_second
		# Along the street ahead, at a town's pace.
		var lane: Transform3D = terrain.road_near(car.position + car.basis.z * 20)
		var along: float = lane.basis.z.dot(car.basis.z)
		var aim: Vector3 = lane.origin + lane.basis.z * (lane.basis.z.dot(car.position - lane.origin) + 15 * signf(along))
		var turn: float = clampf(car.to_local(aim).x * 0.15, -1, 1) if absf(along) > 0.8 else 0.0
		Input.action_press("left", maxf(turn, 0))
		Input.action_press("right", maxf(-turn, 0))
		Input.action_press("ahead", 1.0 if car.linear_velocity.length() < 12 else 0.0)
	expect(travelled > 150 and car.basis.y.y > 0.9, "the car has gone %.0f m, and is upright" % travelled)
	var under := PhysicsRayQueryParameters3D.create(car.position + Vector3.UP, car.position + Vector3.DOWN)
	under.exclude = [car.get_rid()]
	expect(not root.world_3d.direct_space_state.intersect_ray(under).is_empty(), "it stands on something")

# Uses the add-on in a project of its own, or in its pack. Run by scripts/test-engines.
# The project has worlds/edited.toml, and the arguments are farland's own heights at x = 0, 1, 2 and so on, z = 0.
extends SceneTree

var problems: int = 0
var terrain: FarlandTerrain = Scripted.new()


## A script's own processing must not replace the node's.
class Scripted extends FarlandTerrain:
	func _process(_delta: float) -> void:
		pass

	func _physics_process(_delta: float) -> void:
		pass


func _initialize() -> void:
	var body := Node3D.new()
	root.add_child(terrain)
	root.add_child(Camera3D.new())
	root.add_child(body)
	await process_frame
	terrain.view_distance = 500
	terrain.set("bodies", [body])
	node_added.connect(func(_node: Node) -> void: terrain.layer_at(0, 0))
	terrain.world_file = "res://worlds/edited.toml"
	expect(terrain.get_problem() == "", "the world opens: " + terrain.get_problem())
	await terrain.loaded
	expect(terrain.find_children("*", "MeshInstance3D", true, false).size() > 20, "it has meshes")
	var copy: Node = terrain.duplicate()
	expect(copy.get_child_count(true) == 0, "a copy has no chunks")
	copy.free()
	root.remove_child(terrain)
	root.add_child(terrain)
	await check_heights(Vector3.ZERO)
	terrain.shift_origin(Vector3(20, 7, -10))
	body.position = Vector3(-20, -7, 10)
	await check_heights(body.position)

	terrain.world_file = ""
	terrain.preset = "wild-island"
	expect(is_equal_approx(terrain.water_at(2500, 2500), 42 - 7) and is_nan(terrain.water_at(0, 0)), "the island has its sea")
	expect(terrain.get_layer_names()[terrain.layer_at(2500, 2500)] == "sand" and terrain.biome_at(0, 0) == -1, "and its layers")
	var view: Transform3D = terrain.get_start_view()
	expect(view.origin.y > 100 and (-view.basis.z).dot(-view.origin.normalized()) > 0.8, "and a first view that looks at it")
	for settings: Array in [["terrain.height=tall"], ["no.such=1"], ["="], ["terrain.height=1e99"]]:
		terrain.settings = settings
		await physics_frame
		expect(terrain.get_problem() != "" and is_nan(terrain.height_at(0, 0)), "%s is refused" % [settings])
	terrain.settings = []
	terrain.world_file = "res://missing.toml"
	expect("missing.toml" in terrain.get_problem(), "a missing file is named")
	await check_reloading()
	quit(problems)


func expect(holds: bool, claim: String) -> void:
	if not holds:
		printerr("wrong: " + claim)
		problems += 1


## `corner` is where the world's origin lies in the scene.
func check_heights(corner: Vector3) -> void:
	await physics_frame
	await physics_frame
	var heights: PackedStringArray = OS.get_cmdline_user_args()
	expect(heights.size() > 1, "there are heights to compare")
	for x: int in heights.size():
		var ground: Vector3 = corner + Vector3(x, heights[x].to_float(), 0)
		var found: float = terrain.height_at(ground.x, ground.z)
		expect(absf(found - ground.y) < 0.001, "height_at gives %f for %s" % [found, ground])
		var ray := PhysicsRayQueryParameters3D.create(ground + Vector3(0.001, 1, 0.001), ground + Vector3(0.001, -1, 0.001))
		var hit: Dictionary = root.world_3d.direct_space_state.intersect_ray(ray)
		expect(hit.get("position", Vector3.INF).distance_to(ground) < 0.05, "a ray at %s gives %s" % [ground, hit])


func check_reloading() -> void:
	terrain.origin_y = 0
	var flat: String = "[[stamps]]\nkind = 'flatten'\nat = [0, 0]\nradius = 100\nheight = %s"
	# A mistake leaves the last good world.
	for change: Array in [["100", 100, false], ["200", 200, false], ["high", 200, true], ["300", 300, false]]:
		FileAccess.open("user://changing.toml", FileAccess.WRITE).store_string(flat % change[0])
		terrain.world_file = "user://changing.toml"
		await create_timer(0.6).timeout
		var is_right: bool = absf(terrain.height_at(0, 0) - change[1]) < 0.01
		expect(is_right and (terrain.get_problem() != "") == change[2], "the file is read again: %s" % [change])

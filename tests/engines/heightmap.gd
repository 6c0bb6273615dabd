# Opens the scene of a `godot` export, and drops rays on it. Run by scripts/test-engines.
# Arguments: the export's folder, and the heights.npy of the same region, which holds farland's height queries.
extends SceneTree

const TOLERANCE: float = 0.02
const RAYS: int = 4000


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var folder: String = arguments[0]
	var meta: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("meta.json")))
	var spacing: float = meta["spacing_m"]
	root.add_child((load(folder.path_join("terrain.tscn")) as PackedScene).instantiate())
	await physics_frame
	await physics_frame

	var worst_sample := worst_error(sample_points(arguments[1], Vector2i(meta["size"][0], meta["size"][1]), spacing))
	var objects: Array[Vector3] = []
	for file: String in meta["files"]:
		if file.ends_with(".csv"):
			objects += object_points(folder.path_join(file))
	var worst_object := worst_error(objects)
	print("%s: samples within %.4f m, %d objects within %.4f m" % [folder, worst_sample, objects.size(), worst_object])
	quit(0 if maxf(worst_sample, worst_object) <= TOLERANCE and objects.size() > 100 else 1)


func sample_points(npy_path: String, size: Vector2i, spacing: float) -> Array[Vector3]:
	var npy: PackedByteArray = FileAccess.get_file_as_bytes(npy_path)
	var first: int = 10 + npy.decode_u16(8)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var points: Array[Vector3] = []
	for _ray: int in RAYS:
		var column: int = random.randi_range(1, size.x - 2)
		var row: int = random.randi_range(1, size.y - 2)
		points.append(Vector3(column * spacing, npy.decode_float(first + 4 * (row * size.x + column)), row * spacing))
	return points


func object_points(table_path: String) -> Array[Vector3]:
	var lines: PackedStringArray = FileAccess.get_file_as_string(table_path).split("\n", false)
	var points: Array[Vector3] = []
	for index: int in range(1, lines.size(), maxi(lines.size() / RAYS, 1)):
		var fields: PackedStringArray = lines[index].split(",")
		points.append(Vector3(float(fields[1]), float(fields[2]), float(fields[3])))
	return points


# How far the ground is from the furthest of the points. A ray that misses counts as infinitely far.
func worst_error(points: Array[Vector3]) -> float:
	var space: PhysicsDirectSpaceState3D = root.world_3d.direct_space_state
	var worst: float = 0.0
	for point: Vector3 in points:
		var hit: Dictionary = space.intersect_ray(PhysicsRayQueryParameters3D.create(point + Vector3.UP * 20, point + Vector3.DOWN * 20))
		worst = maxf(worst, absf(hit["position"].y - point.y) if hit else INF)
	return worst

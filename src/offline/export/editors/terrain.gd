@tool
extends Node3D
## Builds the farland export that lies beside this script: the ground with its collision, the plants, and the scenery.

## The cells along a side of a patch of ground, and the metres along a side of a group of plants.
const PATCH: int = 128
const GROVE: float = 128.0
## Godot takes a level of detail once this many of its cells span a pixel.
const LOD_ERROR: float = 0.25

## Plants and rocks are drawn up to this many metres away. 0 is no limit.
@export var plant_distance: float = 1500.0

var _folder: String
var _meta: Dictionary
var _spacing: float


func _ready() -> void:
	_folder = (get_script() as Script).resource_path.get_base_dir()
	_meta = (load(_folder.path_join("meta.json")) as JSON).data
	_spacing = _meta["spacing_m"]
	var patch: ArrayMesh = _patch_mesh()
	for row: int in int(_meta["tiles"][1]):
		for column: int in int(_meta["tiles"][0]):
			var tile := Vector2i(column, row)
			if ResourceLoader.exists(_path("heights", tile, "exr")):
				_add_ground(tile, patch)
				_add_plants(_path("objects", tile, "csv"))
			if ResourceLoader.exists(_path("scenery", tile, "glb")):
				add_child((load(_path("scenery", tile, "glb")) as PackedScene).instantiate())


func _path(stem: String, tile: Vector2i, extension: String) -> String:
	var suffix: String = "" if _meta["tile"] == null else "_x%d_y%d" % [tile.x, tile.y]
	return _folder.path_join("%s%s.%s" % [stem, suffix, extension])


## A tile's picture, with the first column and row of the tiles that follow it. Null if there is none.
func _joined(stem: String, tile: Vector2i, extension: String, format: Image.Format) -> Image:
	var own: Image = _image(_path(stem, tile, extension), format)
	if own == null or _meta["tile"] == null:
		return own
	var size: Vector2i = own.get_size()
	for step: Vector2i in [Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1)]:
		var next: Image = _image(_path(stem, tile + step, extension), format)
		if next != null:
			var grown: Vector2i = own.get_size().max(size + step)
			own.crop(grown.x, grown.y)
			own.blit_rect(next, Rect2i(Vector2i.ZERO, next.get_size()), size * step)
	return own


func _image(path: String, format: Image.Format) -> Image:
	if not ResourceLoader.exists(path):
		return null
	var image: Image = (load(path) as Texture2D).get_image().duplicate()
	image.decompress()
	image.clear_mipmaps()
	image.convert(format)
	return image


func _texture(image: Image) -> ImageTexture:
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


func _add_ground(tile: Vector2i, mesh: ArrayMesh) -> void:
	var heights: Image = _joined("heights", tile, "exr", Image.FORMAT_RF)
	var holes: Image = _joined("holes", tile, "png", Image.FORMAT_R8)
	var corner := Vector2(_meta["first_sample_m"][0], _meta["first_sample_m"][1])
	if _meta["tile"] != null:
		corner += tile * (_meta["tile"] as float) * _spacing
	var material := ShaderMaterial.new()
	material.shader = load(_folder.path_join("terrain.gdshader"))
	var low: float = _meta["height_min_m"]
	var high: float = _meta["height_max_m"]
	for z: int in range(0, heights.get_height() - 1, PATCH):
		for x: int in range(0, heights.get_width() - 1, PATCH):
			var body := StaticBody3D.new()
			body.position = Vector3(corner.x + x * _spacing, 0, corner.y + z * _spacing)
			# Shapes overlap by a cell, since a ray can slip between two that only touch.
			var samples := Rect2i(x, z, PATCH + 2, PATCH + 2).intersection(Rect2i(Vector2i.ZERO, heights.get_size()))
			if not Engine.is_editor_hint():
				body.add_child(_collider(heights, holes, samples))
			var patch := MeshInstance3D.new()
			patch.mesh = mesh
			patch.material_override = material
			patch.scale = Vector3(_spacing, 1, _spacing)
			patch.custom_aabb = AABB(Vector3(0, low, 0), Vector3(PATCH, high - low, PATCH))
			patch.set_instance_shader_parameter("first", Vector2(x, z))
			body.add_child(patch)
			add_child(body)
	material.set_shader_parameter("spacing", _spacing)
	material.set_shader_parameter("heights", _texture(heights))
	material.set_shader_parameter("colors", _texture(_joined("color", tile, "png", Image.FORMAT_RGB8)))
	if holes != null:
		material.set_shader_parameter("holes", ImageTexture.create_from_image(holes))


func _collider(heights: Image, holes: Image, samples: Rect2i) -> CollisionShape3D:
	# A shape's samples are 1 apart, round its middle, and it can only be scaled evenly.
	var shape := HeightMapShape3D.new()
	shape.update_map_data_from_image(heights.get_region(samples), 0.0, 1.0 / _spacing)
	var mask: PackedByteArray = holes.get_region(samples).get_data() if holes != null else PackedByteArray()
	if mask.has(255):
		var data: PackedFloat32Array = shape.map_data
		for index: int in mask.size():
			if mask[index] != 0:
				data[index] = NAN
		shape.map_data = data
	var collider := CollisionShape3D.new()
	collider.shape = shape
	collider.scale = Vector3.ONE * _spacing
	collider.position = Vector3(samples.size.x - 1, 0, samples.size.y - 1) * _spacing / 2
	return collider


## A flat grid, with one more ring of vertices for its skirt, and its levels of detail.
func _patch_mesh() -> ArrayMesh:
	var vertices := PackedVector3Array()
	for z: int in range(-1, PATCH + 2):
		for x: int in range(-1, PATCH + 2):
			var inside: Vector2i = Vector2i(x, z).clampi(0, PATCH)
			vertices.append(Vector3(inside.x, 0 if inside == Vector2i(x, z) else -1, inside.y))
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_INDEX] = _patch_indices(1)
	var levels: Dictionary = {}
	for stride: int in [2, 4, 8, 16, 32]:
		levels[stride * LOD_ERROR] = _patch_indices(stride)
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], levels)
	return mesh


func _patch_indices(stride: int) -> PackedInt32Array:
	var lines: Array = [0] + range(1, PATCH + 2, stride) + [PATCH + 2]
	var indices := PackedInt32Array()
	for z: int in lines.size() - 1:
		var north: int = lines[z] * (PATCH + 3)
		var south: int = lines[z + 1] * (PATCH + 3)
		for x: int in lines.size() - 1:
			var west: int = lines[x]
			var east: int = lines[x + 1]
			indices.append_array([north + west, north + east, south + west, south + west, north + east, south + east])
	return indices


func _add_plants(table: String) -> void:
	# By kind, and then by grove.
	var places: Dictionary[String, Dictionary] = {}
	for line: String in FileAccess.get_file_as_string(table).split("\n", false).slice(1):
		var fields: PackedFloat64Array = line.split_floats(",")
		var foot := Vector3(fields[1], fields[2], fields[3])
		var groves: Dictionary = places.get_or_add(line.get_slice(",", 0), {})
		var grove: Array = groves.get_or_add(Vector2i((Vector2(foot.x, foot.z) / GROVE).floor()), [])
		grove.append(Transform3D(Basis(Vector3.UP, deg_to_rad(fields[4])) * fields[5], foot))
	for kind: String in places:
		var model: Node = (load(_folder.path_join(kind + ".glb")) as PackedScene).instantiate()
		var mesh: Mesh = (model.find_children("*", "MeshInstance3D")[0] as MeshInstance3D).mesh
		model.free()
		for grove: Array in places[kind].values():
			var plants := MultiMeshInstance3D.new()
			plants.multimesh = MultiMesh.new()
			plants.multimesh.transform_format = MultiMesh.TRANSFORM_3D
			plants.multimesh.mesh = mesh
			plants.multimesh.instance_count = grove.size()
			for index: int in grove.size():
				plants.multimesh.set_instance_transform(index, grove[index])
			plants.visibility_range_end = plant_distance
			add_child(plants)

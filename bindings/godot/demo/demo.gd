extends Node3D
## Walk over the wilds, or drive through a town. The terrain node does all but move the player.

## The origin is moved to the player from this many metres away, which keeps 32-bit positions exact.
const SHIFT_FROM: float = 1000.0

var player: PhysicsBody3D

@onready var terrain: FarlandTerrain = $Terrain
@onready var walker: CharacterBody3D = $Walker
@onready var car: VehicleBody3D = $Car
@onready var help: Label = $Help


func _ready() -> void:
	walk()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_focus_next"):
		if player == walker:
			drive()
		else:
			walk()


func _physics_process(_delta: float) -> void:
	var away: Vector3 = (player.position * Vector3(1, 0, 1)).round()
	if away.length() > SHIFT_FROM:
		terrain.shift_origin(away)
		player.position -= away


func _process(_delta: float) -> void:
	var at: Vector3 = player.position
	var biome: int = terrain.biome_at(at.x, at.z)
	help.text = "W A S D, Space, Shift, mouse. Tab: %s\n%.0f m up; the land is %s%s" % [
		"drive" if player == walker else "walk",
		at.y,
		_layer_at(at),
		", " + terrain.get_biome_names()[biome] if biome >= 0 else "",
	]


func walk() -> void:
	_play(walker, "wilds")
	var view: Transform3D = terrain.get_start_view()
	var ahead: Vector3 = -view.basis.z.slide(Vector3.UP).normalized()
	var at: Vector3 = view.origin
	# The first open, dry and level ground in the window's own first view.
	for _try: int in 400:
		if _layer_at(at) == "meadow" and is_nan(terrain.water_at(at.x, at.z)) and terrain.normal_at(at.x, at.z).y > 0.98:
			break
		at += ahead * 10
	walker.position = Vector3(at.x, terrain.height_at(at.x, at.z) + 0.5, at.z)
	walker.rotation.y = view.basis.get_euler().y
	walker.velocity = Vector3.ZERO


func drive() -> void:
	_play(car, "hill-city")
	# A vehicle drives towards its +z.
	car.transform = terrain.road_near(Vector3.ZERO).rotated_local(Vector3.UP, PI).translated(Vector3.UP * 0.2)
	car.linear_velocity = Vector3.ZERO
	car.angular_velocity = Vector3.ZERO


func _layer_at(at: Vector3) -> String:
	return terrain.get_layer_names()[terrain.layer_at(at.x, at.z)]


func _play(body: PhysicsBody3D, preset: String) -> void:
	player = body
	for other: PhysicsBody3D in [walker, car]:
		other.visible = other == body
		other.process_mode = PROCESS_MODE_INHERIT if other == body else PROCESS_MODE_DISABLED
	(body.get_node("Camera") as Camera3D).make_current()
	terrain.preset = preset
	terrain.origin_x = 0
	terrain.origin_z = 0
	terrain.bodies = [body.get_path()]

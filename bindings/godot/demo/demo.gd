extends Node3D
## Walk over the wilds, or drive through a town. The terrain node does all but move the player.

## The origin is moved to the player from this many metres away, which keeps 32-bit positions exact.
const SHIFT_FROM: float = 1000.0
## On a river's bank, looking up its valley.
const START := Vector2(-5815, -8928)
const START_YAW: float = -103.0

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
		terrain.get_layer_names()[terrain.layer_at(at.x, at.z)],
		", " + terrain.get_biome_names()[biome] if biome >= 0 else "",
	]


func walk() -> void:
	_play(walker, "wilds")
	walker.position = Vector3(START.x, terrain.height_at(START.x, START.y) + 0.5, START.y)
	walker.rotation_degrees.y = START_YAW
	walker.velocity = Vector3.ZERO


func drive() -> void:
	_play(car, "hill-city")
	# A vehicle drives towards its +z.
	car.transform = terrain.road_near(Vector3.ZERO).rotated_local(Vector3.UP, PI).translated(Vector3.UP * 0.2)
	car.linear_velocity = Vector3.ZERO
	car.angular_velocity = Vector3.ZERO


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

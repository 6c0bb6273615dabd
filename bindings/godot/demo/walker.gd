extends CharacterBody3D
## A walker, seen from within.

## In metres a second.
const WALK: float = 5.0
const RUN: float = 20.0
const JUMP: float = 6.0
const RADIANS_PER_PIXEL: float = 0.003

@onready var camera: Camera3D = $Camera


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = (event as InputEventMouseMotion).relative * RADIANS_PER_PIXEL
		rotation.y -= turn.x
		camera.rotation.x = clampf(camera.rotation.x - turn.y, -1.5, 1.5)


func _physics_process(delta: float) -> void:
	var wish: Vector2 = Input.get_vector("left", "right", "ahead", "back")
	var pace: float = RUN if Input.is_action_pressed("run") else WALK
	var rise: float = velocity.y + get_gravity().y * delta
	if is_on_floor() and Input.is_action_pressed("jump"):
		rise = JUMP
	velocity = basis * Vector3(wish.x, 0, wish.y) * pace + Vector3.UP * rise
	move_and_slide()

extends VehicleBody3D
## A car, seen from behind.

const ENGINE_FORCE: float = 1500.0
const BRAKE: float = 40.0
## In radians, at a standstill. It halves at this many metres a second.
const FULL_LOCK: float = 0.6
const HALF_LOCK_SPEED: float = 12.0


func _physics_process(delta: float) -> void:
	var lock: float = FULL_LOCK / (1.0 + linear_velocity.length() / HALF_LOCK_SPEED)
	steering = move_toward(steering, Input.get_axis("right", "left") * lock, 2.0 * delta)
	engine_force = Input.get_axis("back", "ahead") * ENGINE_FORCE
	brake = BRAKE if Input.is_action_pressed("jump") else 0.0

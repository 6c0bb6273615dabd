# Takes a picture of an imported scene, and checks that its parts are there. Run by scripts/test-engines.
# Arguments: the scene, the PNG to write, and the names of the nodes that it must have.
# A scene with no camera or sun gets those of a second scene, which FARLAND_STAGE names.
extends SceneTree

const SKY := Color(0.7, 0.79, 0.88)


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var scene: Node = (load(arguments[0]) as PackedScene).instantiate()
	root.add_child(scene)
	if OS.has_environment("FARLAND_STAGE"):
		root.add_child((load(OS.get_environment("FARLAND_STAGE")) as PackedScene).instantiate())
	var air := WorldEnvironment.new()
	air.environment = Environment.new()
	air.environment.background_mode = Environment.BG_COLOR
	air.environment.background_color = SKY
	air.environment.ambient_light_energy = 0.6
	root.add_child(air)
	await physics_frame
	await physics_frame

	var missing: Array = Array(arguments.slice(2)).filter(func(part: String) -> bool: return not scene.find_child(part, true, false))
	var eye: Vector3 = root.get_camera_3d().global_position
	var ray := PhysicsRayQueryParameters3D.create(eye, eye + Vector3.DOWN * 5000)
	var is_solid: bool = not root.world_3d.direct_space_state.intersect_ray(ray).is_empty()
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(arguments[1])
	print("%s: missing %s, solid %s" % [arguments[0], missing, is_solid])
	quit(0 if missing.is_empty() and is_solid else 1)

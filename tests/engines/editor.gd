# Uses the add-on inside the editor. Run by scripts/test-engines.
@tool
extends SceneTree

var problems: int = 0


func _initialize() -> void:
	await create_timer(3).timeout
	var terrain := FarlandTerrain.new()
	terrain.view_distance = 300
	root.add_child(terrain)
	expect(terrain.origin_y > 100 and absf(terrain.height_at(0, 0)) <= 1, "a new node has its ground at the origin")
	await terrain.loaded
	expect(terrain.find_children("*", "MeshInstance3D", true, false).size() > 20, "it has a preview")
	terrain.preset = "mountains"
	expect(absf(terrain.height_at(0, 0)) <= 1, "the origin follows the world")
	terrain.origin_y = 0
	terrain.preset = "wilds"
	expect(terrain.height_at(0, 0) > 100 and terrain.origin_y == 0, "until the user sets it")

	var saved := PackedScene.new()
	saved.pack(terrain)
	ResourceSaver.save(saved, "user://saved.tscn")
	var opened: FarlandTerrain = (load("user://saved.tscn") as PackedScene).instantiate()
	root.add_child(opened)
	expect(opened.origin_y == 0, "a saved node keeps its origin")
	await process_frame
	terrain.free()
	opened.free()
	quit(problems)


func expect(holds: bool, claim: String) -> void:
	if not holds:
		printerr("wrong: " + claim)
		problems += 1

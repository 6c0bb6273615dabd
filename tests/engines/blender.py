"""Imports a glb into Blender, checks that its plants share meshes, and renders it. Run by scripts/test-engines."""

import sys

import bpy

glb, picture = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=glb, export_import_convert_lighting_mode="COMPAT")
scene = bpy.context.scene
plants = [plant for plant in scene.objects if plant.data and plant.parent and plant.parent.name.startswith("plants")]
meshes = {plant.data.name for plant in plants}
print(f"{glb}: {len(plants)} plants of {len(meshes)} meshes")
assert len(plants) > 20 * len(meshes) > 0

scene.camera = scene.objects["camera"]
scene.objects["sun"].data.energy *= 3
scene.world = bpy.data.worlds.new("sky")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.45, 0.58, 0.75, 1)
scene.view_settings.view_transform = "Standard"
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.cycles.transparent_max_bounces = 32
scene.render.resolution_x = 960
scene.render.resolution_y = 540
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)

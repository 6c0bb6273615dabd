"""Builds this farland export in Unreal 5.6 or later: the ground, plants and rocks, water and the city.

Enable the Python Editor Script Plugin, open a level, and choose this file in Tools > Execute Python Script.

Python cannot create a Landscape, so the ground is a Nanite mesh with collision. For a Landscape that you can sculpt
and paint, import one by the steps under "import" in meta.json and select it first: the script then adds the rest.

Each run makes a new folder of assets under /Game/Farland and new actors, and changes no earlier ones.
This script follows Unreal's documented API, but has not yet been run in the editor.
"""

import csv
import json
import re
import struct
from collections import defaultdict
from pathlib import Path

import unreal

TITLE = "Farland"
SOURCE = Path(__file__).resolve().parent
SOLID_PARTS = ("ground", "roads", "buildings")


def mesh_names(glb: Path) -> list[str]:
    """The names of the meshes in a glb file, from its JSON chunk."""
    with glb.open("rb") as file:
        (length,) = struct.unpack("<12xI4x", file.read(20))
        return [mesh.get("name", "") for mesh in json.loads(file.read(length)).get("meshes", [])]


def asset_name(text: str) -> str:
    return re.sub(r"\W", "_", text)


def prepare_mesh(mesh: unreal.StaticMesh, *, is_solid: bool, use_nanite: bool) -> None:
    editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    if is_solid:
        # The importer's own collision is a hull round the whole mesh.
        body = mesh.get_editor_property("body_setup")
        body.set_editor_property("collision_trace_flag", unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)
    nanite = editor.get_nanite_settings(mesh)
    nanite.enabled = use_nanite
    # Collision comes from Nanite's fallback mesh, so that must keep every triangle.
    nanite.fallback_target = unreal.NaniteFallbackTarget.PERCENT_TRIANGLES
    nanite.fallback_percent_triangles = 1.0
    editor.set_nanite_settings(mesh, nanite, apply_changes=False)
    # Half floats cannot address every texel of the ground's texture. This call also rebuilds the mesh.
    build = editor.get_lod_build_settings(mesh, 0)
    build.use_full_precision_u_vs = True
    editor.set_lod_build_settings(mesh, 0, build)


class Builder:
    """Imports into one content folder, and places actors in an outliner folder of the same name.

    Unreal's glTF importer turns (x, y, z) metres into (x, z, y) centimetres. That is the export's own frame, so
    nothing needs a correction.
    """

    def __init__(self, content: str) -> None:
        self.content = content
        self.kind_meshes: dict[str, list[unreal.StaticMesh]] = {}

    def import_meshes(self, glb: Path) -> list[unreal.StaticMesh]:
        task = unreal.AssetImportTask()
        task.filename = str(glb)
        # A folder for each file, because their meshes and materials share names.
        task.destination_path = f"{self.content}/{asset_name(glb.stem)}"
        task.automated = True
        unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
        meshes = [asset for asset in task.get_objects() if isinstance(asset, unreal.StaticMesh)]
        if not meshes:
            raise RuntimeError(f"Unreal imported no mesh from {glb}. Are the Interchange plugins enabled?")
        return meshes

    def spawn(self, actor_class: type[unreal.Actor], label: str) -> unreal.Actor:
        actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
        actor = actors.spawn_actor_from_class(actor_class, unreal.Vector(0, 0, 0))
        actor.set_actor_label(label)
        actor.set_folder_path(self.content.removeprefix("/Game/"))
        return actor

    def add_mesh(self, mesh: unreal.StaticMesh, part: str, suffix: str) -> None:
        is_solid = any(solid in part for solid in SOLID_PARTS)
        # Nanite draws nothing translucent.
        prepare_mesh(mesh, is_solid=is_solid, use_nanite="water" not in part)
        component = self.spawn(unreal.StaticMeshActor, part + suffix).static_mesh_component
        component.set_static_mesh(mesh)
        component.set_collision_profile_name("BlockAll" if is_solid else "NoCollision")

    def add_ground(self, suffix: str) -> None:
        for mesh in self.import_meshes(SOURCE / f"ground{suffix}.glb"):
            self.add_mesh(mesh, "ground", suffix)

    def add_scenery(self, suffix: str) -> None:
        glb = SOURCE / f"scenery{suffix}.glb"
        if not glb.exists() or not (names := mesh_names(glb)):
            return
        for mesh in self.import_meshes(glb):
            # A lone mesh takes its file's name.
            self.add_mesh(mesh, names[0] if len(names) == 1 else mesh.get_name(), suffix)

    def add_objects(self, suffix: str) -> None:
        transforms: dict[str, list[unreal.Transform]] = defaultdict(list)
        with (SOURCE / f"objects{suffix}.csv").open(encoding="utf-8", newline="") as table:
            for row in csv.DictReader(table):
                x, y, z, yaw, scale = (float(row[column]) for column in ("x", "y", "z", "yaw", "scale"))
                place, turn, size = unreal.Vector(x, y, z), unreal.Rotator(yaw=yaw), unreal.Vector(scale, scale, scale)
                transforms[row["kind"]].append(unreal.Transform(place, turn, size))
        for kind, instances in transforms.items():
            if kind not in self.kind_meshes:
                self.kind_meshes[kind] = self.import_meshes(SOURCE / f"{kind}.glb")
            actor = self.spawn(unreal.Actor, kind + suffix)
            for mesh in self.kind_meshes[kind]:
                add_instances(actor, mesh, instances)


def add_instances(actor: unreal.Actor, mesh: unreal.StaticMesh, instances: list[unreal.Transform]) -> None:
    # A component that is added this way is saved with the level.
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    library = unreal.SubobjectDataBlueprintFunctionLibrary
    handle, problem = subobjects.add_new_subobject(
        unreal.AddNewSubobjectParams(
            parent_handle=subobjects.k2_gather_subobject_data_for_instance(actor)[0],
            new_class=unreal.HierarchicalInstancedStaticMeshComponent,
        )
    )
    if not library.is_handle_valid(handle):
        raise RuntimeError(f"Unreal could not add the instances of {mesh.get_name()}: {problem}")
    component = library.get_associated_object(library.get_data(handle))
    component.set_static_mesh(mesh)
    # A hull round a tree's crown would block the ground under it.
    component.set_collision_profile_name("NoCollision")
    component.add_instances(instances, should_return_indices=False, world_space=True)


def choose_content_folder() -> str | None:
    """A folder that no earlier run has used, or None if the user wants no second copy."""
    assets = unreal.get_editor_subsystem(unreal.EditorAssetSubsystem)
    first = f"/Game/Farland/{asset_name(SOURCE.name)}"
    folder, copy = first, 1
    while assets.does_directory_exist(folder):
        copy += 1
        folder = f"{first}_{copy}"
    if folder == first:
        return folder
    question = f"{first} has been built before. Build another copy? The earlier one is kept."
    answer = unreal.EditorDialog.show_message(TITLE, question, unreal.AppMsgType.YES_NO, unreal.AppReturnType.YES)
    return folder if answer == unreal.AppReturnType.YES else None


def main() -> None:
    files = json.loads((SOURCE / "meta.json").read_text(encoding="utf-8"))["files"]
    suffixes = [match[1] for name in files if (match := re.fullmatch(r"objects(.*)\.csv", name))]
    selection = unreal.get_editor_subsystem(unreal.EditorActorSubsystem).get_selected_level_actors()
    has_landscape = any(isinstance(actor, unreal.LandscapeProxy) for actor in selection)
    needed = ["objects{}.csv"] if has_landscape else ["objects{}.csv", "ground{}.glb"]
    present = [suffix for suffix in suffixes if all((SOURCE / name.format(suffix)).exists() for name in needed)]
    content = choose_content_folder()
    if content is None:
        return

    builder = Builder(content)
    with unreal.ScopedSlowTask(len(present), "Building the terrain") as progress:
        progress.make_dialog()
        for suffix in present:
            progress.enter_progress_frame()
            if not has_landscape:
                builder.add_ground(suffix)
            builder.add_scenery(suffix)
            builder.add_objects(suffix)
    unreal.get_editor_subsystem(unreal.EditorAssetSubsystem).save_directory(content)

    report = f"Built {len(present)} of {len(suffixes)} tiles, with their assets in {content}."
    if len(present) < len(suffixes):
        report += " The other tiles' files are not in the folder."
    if has_landscape:
        report += " The selected Landscape is the ground."
    unreal.EditorDialog.show_message(TITLE, f"{report} Save the level to keep them.", unreal.AppMsgType.OK)


if __name__ == "__main__":
    main()

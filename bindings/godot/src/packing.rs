//! Puts worlds into an exported game. Godot would leave out their files, and pack a heightmap only as a texture.

use std::collections::BTreeSet;

use godot::{
    classes::{DirAccess, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin},
    prelude::*,
};

use crate::source;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct FarlandEditor {
    packer: Option<Gd<FarlandPacker>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for FarlandEditor {
    fn enter_tree(&mut self) {
        let packer = FarlandPacker::new_gd();
        self.base_mut().add_export_plugin(&packer);
        self.packer = Some(packer);
    }

    fn exit_tree(&mut self) {
        if let Some(packer) = self.packer.take() {
            self.base_mut().remove_export_plugin(&packer);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct FarlandPacker {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for FarlandPacker {
    fn get_name(&self) -> GString {
        "farland".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let mut paths = BTreeSet::new();
        add_worlds(&"res://".into(), &mut paths);
        for path in paths {
            self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
        }
    }

    // Godot never calls the rest, since the packer does not ask to customize anything.

    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// Adds every world file in and below a folder, and the files that each names. A script may choose any of them.
fn add_worlds(folder: &GString, paths: &mut BTreeSet<String>) {
    if FileAccess::file_exists(&folder.path_join(".gdignore")) {
        return;
    }
    for name in DirAccess::get_files_at(folder).as_slice().iter().filter(|name| name.ends_with(".toml")) {
        let (recipe, inputs) = source::read(&folder.path_join(name).to_string(), &[]);
        paths.extend(inputs.paths().filter(|_| recipe.is_ok()).map(GString::to_string));
    }
    for name in DirAccess::get_directories_at(folder).as_slice() {
        add_worlds(&folder.path_join(name), paths);
    }
}

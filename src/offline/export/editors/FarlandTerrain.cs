// Builds this farland export in Unity 6: terrains, plants and rocks, water and the city.
//
// 1. Add the package com.unity.cloud.gltfast, which imports the meshes. Without it you get the ground alone.
// 2. Put the export's folder anywhere under Assets.
// 3. Choose Tools > Farland > Build Terrain.
//
// Each run makes a new folder of assets and a new object in the open scene, and changes no earlier one.
// This script follows Unity's documented API, but has not yet been run in the editor.

#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Farland.Export_EXPORT_ID
{
    public sealed class FarlandTerrain
    {
        const string Title = "Farland";
        // glTFast turns (x, y, z) into (-x, y, z), and the terrain is (x, y, -z): half a turn apart.
        const float GltfYaw = 180;
        // The share of the screen's height below which a plant or a rock is not drawn.
        const float SmallestDrawn = 0.004f;

        /// <summary>The part of meta.json that is needed here.</summary>
        [Serializable]
        public sealed class Meta
        {
            public int[] size, tiles;
            public float spacing_m, height_min_m, height_max_m;
            public string[] layers, layer_colors, kinds, files;
        }

        readonly string source, output;
        readonly Meta meta;
        readonly List<string> treeKinds = new List<string>();
        readonly List<string> unimported = new List<string>();

        // Neighbours share their edge row.
        int Cells => (meta.size[0] - 1) / meta.tiles[0];
        float Span => Cells * meta.spacing_m;

        FarlandTerrain(string source)
        {
            this.source = source;
            meta = JsonUtility.FromJson<Meta>(File.ReadAllText($"{source}/meta.json"));
            output = AssetDatabase.GenerateUniqueAssetPath($"{source}/Built");
        }

        [MenuItem("Tools/Farland/Build Terrain EXPORT_ID")]
        static void BuildFromMenu()
        {
            var source = OwnFolder();
            if (source == null || !File.Exists($"{source}/meta.json"))
            {
                EditorUtility.DisplayDialog(Title, "Keep FarlandTerrain.cs beside its export's meta.json.", "OK");
                return;
            }
            const string Again = "This export has been built before. Build another copy? The earlier one is kept.";
            if (Directory.Exists($"{source}/Built") && !EditorUtility.DisplayDialog(Title, Again, "Build", "Cancel"))
                return;
            string report;
            try { report = new FarlandTerrain(source).Build(); }
            finally { EditorUtility.ClearProgressBar(); }
            EditorUtility.DisplayDialog(Title, report, "OK");
        }

        // Every export has a script of this name, but only this one has this namespace.
        static string OwnFolder() => AssetDatabase.FindAssets($"{nameof(FarlandTerrain)} t:MonoScript")
            .Select(guid => AssetDatabase.GUIDToAssetPath(guid))
            .Where(path => File.ReadAllText(path).Contains(typeof(FarlandTerrain).Namespace))
            .Select(path => path.Substring(0, path.LastIndexOf('/')))
            .FirstOrDefault();

        string Build()
        {
            AssetDatabase.CreateFolder(source, Path.GetFileName(output));
            var layers = Enumerable.Range(0, meta.layers.Length).Select(MakeLayer).ToArray();
            var trees = meta.kinds.Select(MakeTree).Where(tree => tree != null).ToArray();
            var root = new GameObject(Path.GetFileName(source));
            int count = meta.tiles[0] * meta.tiles[1], built = 0;
            for (var index = 0; index < count; index++)
            {
                int column = index % meta.tiles[0], row = index / meta.tiles[0];
                var suffix = meta.files.Contains("heights.raw") ? "" : $"_x{column}_y{row}";
                if (!File.Exists($"{source}/heights{suffix}.raw") || !SplatPaths(suffix).All(File.Exists))
                    continue;
                EditorUtility.DisplayProgressBar(Title, $"Tile {index + 1} of {count}", (float)index / count);
                var corner = new Vector3(column * Span, meta.height_min_m, -(row + 1) * Span);
                AddTerrain(root.transform, MakeTerrainData(suffix, corner, layers, trees), corner);
                AddScenery(root.transform, suffix);
                built++;
            }
            AssetDatabase.SaveAssets();
            Undo.RegisterCreatedObjectUndo(root, "Build Terrain");
            Selection.activeGameObject = root;

            var report = $"Built {built} of {count} tiles, with their assets in {output}.";
            if (built < count)
                report += " The other tiles' files are not in the folder.";
            if (unimported.Count > 0)
                report += $"\n\nMeshes such as {unimported[0]} are left out, because Unity has not imported them. "
                    + "In the Package Manager, install com.unity.cloud.gltfast by name. Then build again.";
            return report;
        }

        TerrainLayer MakeLayer(int index)
        {
            var name = $"{output}/layer_{index}_{Regex.Replace(meta.layers[index], @"\W", "_")}";
            ColorUtility.TryParseHtmlString(meta.layer_colors[index], out var color);
            color.a = 0; // Terrain shaders read alpha as smoothness.
            var texture = new Texture2D(4, 4, TextureFormat.RGBA32, false);
            texture.SetPixels(Enumerable.Repeat(color, 16).ToArray());
            texture.Apply();
            AssetDatabase.CreateAsset(texture, $"{name}.asset");
            var layer = new TerrainLayer { diffuseTexture = texture };
            AssetDatabase.CreateAsset(layer, $"{name}.terrainlayer");
            return layer;
        }

        // A terrain turns its trees, and takes any material, only if their prefab has an LODGroup.
        TreePrototype MakeTree(string kind)
        {
            var model = LoadModel($"{kind}.glb");
            if (model == null)
                return null;
            var tree = new GameObject(kind);
            PrefabUtility.InstantiatePrefab(model, tree.transform);
            var group = tree.AddComponent<LODGroup>();
            group.SetLODs(new[] { new LOD(SmallestDrawn, tree.GetComponentsInChildren<Renderer>()) });
            group.RecalculateBounds();
            var prefab = PrefabUtility.SaveAsPrefabAsset(tree, $"{output}/{kind}.prefab");
            UnityEngine.Object.DestroyImmediate(tree);
            treeKinds.Add(kind);
            return new TreePrototype { prefab = prefab };
        }

        TerrainData MakeTerrainData(string suffix, Vector3 corner, TerrainLayer[] layers, TreePrototype[] trees)
        {
            // Setting the resolution changes the size, so the size comes after it.
            var data = new TerrainData { heightmapResolution = Cells + 1, alphamapResolution = Cells };
            data.size = new Vector3(Span, meta.height_max_m - meta.height_min_m, Span);
            // Alphamaps are saved only if the asset exists before they do.
            AssetDatabase.CreateAsset(data, $"{output}/terrain{suffix}.asset");
            data.SetHeights(0, 0, ReadHeights($"{source}/heights{suffix}.raw"));
            data.terrainLayers = layers;
            data.SetAlphamaps(0, 0, ReadWeights(suffix));
            if (File.Exists($"{source}/holes{suffix}.png"))
                data.SetHoles(0, 0, ReadSurface($"{source}/holes{suffix}.png"));
            data.treePrototypes = trees;
            if (File.Exists($"{source}/objects{suffix}.csv"))
                data.SetTreeInstances(ReadTrees($"{source}/objects{suffix}.csv", corner, data.size).ToArray(), false);
            EditorUtility.SetDirty(data);
            return data;
        }

        void AddTerrain(Transform root, TerrainData data, Vector3 corner)
        {
            var terrain = Terrain.CreateTerrainGameObject(data).GetComponent<Terrain>();
            terrain.name = data.name;
            terrain.transform.SetParent(root, false);
            terrain.transform.localPosition = corner;
            // Unlike SetNeighbors, these are saved with the scene.
            terrain.groupingID = output.GetHashCode();
            terrain.allowAutoConnect = true;
            if (GraphicsSettings.currentRenderPipeline != null)
                terrain.materialTemplate = GraphicsSettings.currentRenderPipeline.defaultTerrainMaterial;
        }

        void AddScenery(Transform root, string suffix)
        {
            var file = $"scenery{suffix}.glb";
            var model = File.Exists($"{source}/{file}") ? LoadModel(file) : null;
            if (model == null)
                return;
            var scenery = new GameObject($"scenery{suffix}");
            scenery.transform.SetParent(root, false);
            scenery.transform.localRotation = Quaternion.Euler(0, GltfYaw, 0);
            PrefabUtility.InstantiatePrefab(model, scenery.transform);
            // A lone node takes its file's name, but its mesh keeps its own.
            foreach (var part in scenery.GetComponentsInChildren<MeshFilter>())
                if (Regex.IsMatch($"{part.name} {part.sharedMesh.name}", "roads|buildings"))
                    part.gameObject.AddComponent<MeshCollider>().sharedMesh = part.sharedMesh;
        }

        GameObject LoadModel(string file)
        {
            var model = AssetDatabase.LoadAssetAtPath<GameObject>($"{source}/{file}");
            if (model == null)
                unimported.Add(file);
            return model;
        }

        float[,] ReadHeights(string path)
        {
            var heights = new float[Cells + 1, Cells + 1];
            using (var codes = new BinaryReader(File.OpenRead(path)))
                for (int z = 0, side = Cells + 1; z < side; z++)
                    for (var x = 0; x < side; x++)
                        heights[z, x] = codes.ReadUInt16() / 65535f;
            return heights;
        }

        string[] SplatPaths(string suffix) => Enumerable.Range(0, (meta.layers.Length + 3) / 4)
            .Select(map => $"{source}/splat_{map}{suffix}.png").ToArray();

        float[,,] ReadWeights(string suffix)
        {
            var maps = SplatPaths(suffix).Select(ReadPixels).ToArray();
            var weights = new float[Cells, Cells, meta.layers.Length];
            for (int at = 0, side = Cells; at < side * side; at++)
                for (var layer = 0; layer < meta.layers.Length; layer++)
                    weights[at / side, at % side, layer] = maps[layer / 4][at][layer % 4] / 255f;
            return weights;
        }

        bool[,] ReadSurface(string holesPath)
        {
            var holes = ReadPixels(holesPath);
            var isSurface = new bool[Cells, Cells];
            for (int at = 0, side = Cells; at < side * side; at++)
                isSurface[at / side, at % side] = holes[at].r < 128;
            return isSurface;
        }

        // From the file itself, which no import setting has scaled or compressed. The south row comes first.
        static Color32[] ReadPixels(string path)
        {
            var texture = new Texture2D(2, 2, TextureFormat.RGBA32, false, true);
            var pixels = texture.LoadImage(File.ReadAllBytes(path)) ? texture.GetPixels32() : null;
            UnityEngine.Object.DestroyImmediate(texture);
            return pixels ?? throw new InvalidDataException($"{path} is not a PNG. Export it again.");
        }

        IEnumerable<TreeInstance> ReadTrees(string path, Vector3 corner, Vector3 size)
        {
            foreach (var fields in File.ReadLines(path).Skip(1).Select(line => line.Split(',')))
            {
                var prototype = treeKinds.IndexOf(fields[0]);
                if (prototype < 0)
                    continue;
                var numbers = fields.Skip(1).Select(text => float.Parse(text, CultureInfo.InvariantCulture)).ToArray();
                var place = new Vector3(numbers[0], numbers[1], numbers[2]) - corner;
                float yaw = numbers[3], scale = numbers[4];
                yield return new TreeInstance
                {
                    prototypeIndex = prototype,
                    position = new Vector3(place.x / size.x, place.y / size.y, place.z / size.z),
                    rotation = (yaw + GltfYaw) % 360 * Mathf.Deg2Rad,
                    widthScale = scale,
                    heightScale = scale,
                    color = Color.white,
                    lightmapColor = Color.white,
                };
            }
        }
    }
}
#endif

//! The command line.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use farland::{
    Camera, DebugView, Format, Framing, HeightRange, Part, Quality, Recipe, Region, Settings, Style, World,
    recipe::Rows,
};

const EXAMPLES: &str = "\
Examples:
  farland                                      fly over wilds
  farland city                                 drive through the endless city
  farland render mountains --seed 3 -o a.png   one frame, with no display
  farland map hills --step 16 -o map.png       16 km from above
  farland new island -o my.toml                a world file to edit, then: farland my.toml
  farland import heights.png -o my.toml        a world of your own heightmap
  farland export my.toml --format unity -o out";

/// Turns a seed into an endless world on the GPU.
#[derive(Parser)]
#[command(name = "farland", version, after_help = EXAMPLES)]
pub struct Cli {
    /// Part of a name that `farland adapters` lists. `cpu` makes maps and exports with no driver
    #[arg(long, global = true, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the window (the default command)
    #[command(after_help = "Example:\n  farland view mountains --seed 12 --set terrain.erosion=1.2")]
    View(ViewArgs),
    /// Draw one fully loaded frame to a PNG file, with no display
    #[command(
        after_help = "Example:\n  farland render hills --camera -500,420,900 --look 45,-10 --size 1920x1080 -o view.png"
    )]
    Render(RenderArgs),
    /// Draw a top-down picture to a PNG file
    #[command(after_help = "Example:\n  farland map hills --origin -8192,-8192 --size 1024x1024 --step 16 -o map.png")]
    Map(MapArgs),
    /// Write files for game engines and other tools
    #[command(
        after_help = "Examples:\n  farland export island --format unreal -o out\n  farland export hills --format unity --size 8193x8193 --tile 2049 -o tiles"
    )]
    Export(ExportArgs),
    /// Time the generator and the renderer, with no display
    Bench(BenchArgs),
    /// Check this GPU, or the CPU, against the known answers
    Verify,
    /// Write a complete, commented world file
    New(NewArgs),
    /// Write a world whose ground is a heightmap, or add one to a world as a stamp
    #[command(
        after_help = "Examples:\n  farland import N46E007.hgt.zip -o alps.toml\n  farland import sketch.png --step 16 --heights 0,700 --sea 20 --drainage -o island.toml\n  farland import peak.exr --onto wilds --at 500,300 --radius 900 -o my.toml"
    )]
    Import(ImportArgs),
    /// List the GPUs, and the CPU
    Adapters,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct WorldArgs {
    /// A preset's name or a world file's path [default: hills; with no command, wilds]
    pub world: Option<PathBuf>,
    /// Any 64-bit integer, or text; with Unity's noise, a decimal number
    #[arg(long, allow_hyphen_values = true, value_name = "S")]
    pub seed: Option<String>,
    /// Override a setting, as in terrain.octaves=8; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl WorldArgs {
    pub fn name(&self) -> PathBuf {
        self.world.clone().unwrap_or_else(|| farland::recipe::PRESETS[0].0.into())
    }

    /// The world's path, unless it is a preset.
    pub fn file(&self) -> Option<PathBuf> {
        self.world.clone().filter(|name| Recipe::preset(&name.to_string_lossy()).is_err())
    }

    pub fn recipe(&self) -> farland::Result<Recipe> {
        // Quoted, so that the text reaches the seed as typed.
        let seed = self.seed.iter().map(|seed| format!("seed={}", toml_edit::Value::from(seed)));
        Recipe::open(self.name(), &self.set.iter().cloned().chain(seed).collect::<Vec<_>>())
    }

    pub fn open(&self) -> farland::Result<World> {
        World::new(self.recipe()?)
    }
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Picture")]
pub struct PictureArgs {
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size, allow_hyphen_values = true)]
    pub size: Option<[u32; 2]>,
    /// Where the camera is, in metres [default: a viewpoint chosen for the world]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    pub camera: Option<[f64; 3]>,
    /// In degrees: yaw 0 looks north and 90 east; pitch is positive upward
    #[arg(long, value_name = "YAW,PITCH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub look: Option<[f64; 2]>,
    /// The vertical field of view [default: the world's view.fov]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true)]
    pub fov: Option<f64>,
    /// Up to 262144 [default: the world's view.distance]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub view_distance: Option<f64>,
    /// [default: the world's view.style]
    #[arg(long, value_parser = one_of::<Style>(Style::NAMES), ignore_case = true)]
    pub style: Option<Style>,
    /// The most pixels that a coarsened block or triangle may span [default: 4; in the window, to suit the GPU]
    #[arg(long, value_name = "PIXELS", allow_hyphen_values = true)]
    pub detail: Option<f64>,
    /// [default: high; in the window, to suit the GPU]
    #[arg(long, value_parser = one_of::<Quality>(Quality::NAMES), ignore_case = true)]
    pub quality: Option<Quality>,
    /// The time of day, 0 to 24 [default: the world's view.time]
    #[arg(long, value_name = "HOUR", allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// GPU memory for chunks; with too little, detail drops [default: 256]
    #[arg(long, value_name = "MIB", allow_hyphen_values = true)]
    pub memory: Option<u32>,
    /// A false-colour view
    #[arg(long, value_parser = one_of::<DebugView>(DebugView::NAMES), ignore_case = true)]
    pub debug: Option<DebugView>,
    /// Draw what cannot be seen too; the picture is the same
    #[arg(long)]
    pub no_culling: bool,
}

impl PictureArgs {
    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    pub fn settings(&self, defaults: Settings) -> farland::Result<Settings> {
        let settings = defaults
            .with_style(self.style.unwrap_or(defaults.style))
            .with_quality(self.quality.unwrap_or(defaults.quality))
            .with_detail(self.detail.unwrap_or(defaults.detail))
            .with_view_distance(self.view_distance.unwrap_or(defaults.view_distance))
            .with_time_of_day(self.time.unwrap_or(defaults.time_of_day))
            .with_memory_mib(self.memory.unwrap_or(defaults.memory_mib))
            .with_debug(self.debug.unwrap_or(defaults.debug))
            .with_culling(!self.no_culling);
        settings.check().map(|()| settings)
    }

    /// A camera that is placed but not aimed looks north, a little downward.
    pub fn camera(&self, world: &World) -> farland::Result<Camera> {
        let fov = self.fov.unwrap_or(world.recipe().view.fov);
        let placed = self.camera.map_or_else(
            || world.start_camera(),
            |position| Camera { position: position.into(), yaw: 0.0, pitch: -15.0, fov },
        );
        let [yaw, pitch] = self.look.unwrap_or([placed.yaw, placed.pitch]);
        let camera = Camera { yaw, pitch, fov, ..placed };
        camera.check().map(|()| camera)
    }
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct ViewArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// The PNG file, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Write a fly-through of this many frames, at 30 a second, numbered as in FILE_0000.png
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// The speed of a fly-through
    #[arg(long, value_name = "M/S", default_value_t = 60.0, requires = "frames", allow_hyphen_values = true)]
    pub speed: f64,
    #[command(flatten)]
    pub picture: PictureArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Region")]
pub struct RegionArgs {
    /// The north-west sample, in metres [default: 0,0; with an island, so that it is in the middle]
    #[arg(long, value_name = "X,Z", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub origin: Option<[f64; 2]>,
    /// In samples [default: all of an island or a finite map]
    #[arg(long, value_name = "WxH", value_parser = size, allow_hyphen_values = true)]
    pub size: Option<[u32; 2]>,
    /// Metres between samples, rounded to 1/256 [default: 1, or what fits all of an island or a finite map]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub step: Option<f64>,
}

impl RegionArgs {
    pub fn framing(&self) -> Framing {
        Framing { origin: self.origin, size: self.size, step: self.step }
    }
}

#[derive(Args)]
pub struct MapArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// The PNG file, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub region: RegionArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// What the files are for
    #[arg(long, value_parser = one_of::<Format>(Format::NAMES), ignore_case = true)]
    pub format: Format,
    /// Split into tiles of this many samples a side, which meet by the format's own rule
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Region::MAX_SIDE.into()), allow_hyphen_values = true)]
    pub tile: Option<u32>,
    /// Write only this tile, counted from the north-west, exactly as a full run would
    #[arg(long, value_name = "X,Y", value_parser = tile_index, requires = "tile", allow_hyphen_values = true)]
    pub only_tile: Option<[u32; 2]>,
    /// For glb [default: the world's view.style]
    #[arg(long, value_parser = one_of::<Style>(Style::NAMES), ignore_case = true)]
    pub style: Option<Style>,
    /// For smooth glb: the most that the mesh may differ from a sample [default: 0.25]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub max_error: Option<f64>,
    /// For glb: count coordinates from the region's corner [default: where an f32 would be over 1 cm out]
    #[arg(long)]
    pub local: bool,
    /// For unity and unreal, the heights that the codes span: the world's, those that fit the region, or LOW,HIGH
    #[arg(long, value_name = "world|fit|LOW,HIGH", default_value = "world", allow_hyphen_values = true)]
    pub range: HeightRange,
    /// Keep one tree or rock in N x N
    #[arg(long, value_name = "N", default_value_t = 1, allow_hyphen_values = true)]
    pub thin: u32,
    /// Leave these out of the meshes
    #[arg(long, value_name = "PART,..", value_parser = one_of::<Part>(Part::NAMES), value_delimiter = ',', ignore_case = true)]
    pub without: Vec<Part>,
    /// For glb: name the ground, roads and buildings so that Godot makes them solid
    #[arg(long)]
    pub collision: bool,
    /// Replace a different export in the folder, or files of this one that have been changed
    #[arg(long)]
    pub force: bool,
    /// The folder
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub region: RegionArgs,
}

#[derive(Args)]
pub struct BenchArgs {
    /// The cases to run [default: all]
    #[arg(value_name = "CASE")]
    pub cases: Vec<String>,
    /// List the cases
    #[arg(long)]
    pub list: bool,
    /// Show what changed beyond noise since an earlier run's --json
    #[arg(long, value_name = "OLD.json")]
    pub compare: Option<PathBuf>,
}

#[derive(Args)]
pub struct NewArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// The world file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    /// A PNG, RAW (.raw, .r16, .r32), EXR, GeoTIFF, SRTM (.hgt, .zip) or npy file
    pub file: PathBuf,
    /// The world file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Metres between samples, rounded to 1/256 [default: the file's own, or 1]
    #[arg(long, value_name = "M|X,Z", value_parser = step, allow_hyphen_values = true)]
    pub step: Option<[f64; 2]>,
    /// What the lowest and highest possible codes mean, or the floats 0 and 1 [default: the file's own metres]
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub heights: Option<[f64; 2]>,
    /// The level of the sea [default: 0 for a survey that reaches it; otherwise none]
    #[arg(long, value_name = "M", conflicts_with = "onto", allow_hyphen_values = true)]
    pub sea: Option<f64>,
    /// Let the heights guide rivers and valleys, and not stand exactly
    #[arg(long)]
    pub drainage: bool,
    /// From 0 to 1: roughness on slopes, finer than the samples
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, allow_hyphen_values = true)]
    pub detail: f64,
    /// Take the layers, biomes and drainage of this preset or world file
    #[arg(long, value_name = "WORLD", conflicts_with = "onto")]
    pub like: Option<PathBuf>,
    /// Add the heightmap to this preset or world file as a stamp
    #[arg(long, value_name = "WORLD")]
    pub onto: Option<PathBuf>,
    /// The stamp's middle [default: 0,0]
    #[arg(long, value_name = "X,Z", value_parser = numbers::<2>, requires = "onto", allow_hyphen_values = true)]
    pub at: Option<[f64; 2]>,
    /// How far the stamp reaches [default: to the file's edge]
    #[arg(long, value_name = "M", requires = "onto", allow_hyphen_values = true)]
    pub radius: Option<f64>,
    /// Which edge the first row is; usually the south in a .raw file, and otherwise the north
    #[arg(long, value_parser = one_of::<Rows>(Rows::NAMES), default_value = "usual", ignore_case = true)]
    pub rows: Rows,
    /// The size of a RAW file that is not square
    #[arg(long, value_name = "WxH", value_parser = size, allow_hyphen_values = true)]
    pub raw_size: Option<[u32; 2]>,
    /// A RAW file has its high bytes first
    #[arg(long)]
    pub big_endian: bool,
    /// Replace the world file if it exists
    #[arg(long)]
    pub force: bool,
}

fn one_of<T: FromStr<Err = String> + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    list(text, &[','])
        .filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()))
        .ok_or(format!("expected {N} finite numbers with commas between"))
}

fn step(text: &str) -> Result<[f64; 2], String> {
    let steps = numbers(text).or_else(|_| numbers(text).map(|[both]| [both; 2]));
    let (least, most) = Region::STEP.into_inner();
    steps
        .ok()
        .filter(|steps| steps.iter().all(|step| Region::STEP.contains(step)))
        .ok_or(format!("expected metres from {least} to {most}: one number, or one for x and one for z"))
}

fn tile_index(text: &str) -> Result<[u32; 2], String> {
    list(text, &[',']).ok_or_else(|| "expected a tile's column and row, as in 2,0".into())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let size = list(text, &['x', 'X', '×', ',']).or_else(|| Some([text.trim().parse().ok()?; 2]));
    size.filter(|size| !size.contains(&0))
        .ok_or_else(|| "expected a width and a height of 1 or more, as in 1024x768".into())
}

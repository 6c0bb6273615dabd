// Lifts one flat patch of terrain.gd to a tile's heights. A vertex's x and z count samples, and its y is -1 on a skirt.
shader_type spatial;

uniform sampler2D heights : filter_linear_mipmap, repeat_disable;
uniform sampler2D colors : source_color, filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D holes : hint_default_black, filter_linear, repeat_disable;
uniform float spacing;
// The patch's first sample in its tile.
instance uniform vec2 first;

// A skirt hangs this share of its distance from the camera, so it closes the gaps between levels of detail, and no tunnel.
const float SKIRT = 0.01;

varying vec2 place;

void vertex() {
	place = min(first + VERTEX.xz, vec2(textureSize(heights, 0) - 1));
	vec3 ground = vec3(place.x - first.x, texelFetch(heights, ivec2(place), 0).r, place.y - first.y);
	ground.y += VERTEX.y * SKIRT * distance((MODEL_MATRIX * vec4(ground, 1.0)).xyz, CAMERA_POSITION_WORLD);
	VERTEX = ground;
}

void fragment() {
	vec2 texel = 1.0 / vec2(textureSize(heights, 0));
	vec2 uv = (place + 0.5) * texel;
	if (textureLod(holes, uv, 0.0).r > 0.001) {
		discard;
	}
	float fall_east = texture(heights, uv - vec2(texel.x, 0.0)).r - texture(heights, uv + vec2(texel.x, 0.0)).r;
	float fall_south = texture(heights, uv - vec2(0.0, texel.y)).r - texture(heights, uv + vec2(0.0, texel.y)).r;
	NORMAL = normalize((VIEW_MATRIX * vec4(fall_east, 2.0 * spacing, fall_south, 0.0)).xyz);
	ALBEDO = texture(colors, uv).rgb;
	ROUGHNESS = 0.95;
	SPECULAR = 0.15;
}

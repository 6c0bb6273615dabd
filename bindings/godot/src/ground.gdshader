// The land. COLOR is its paint in sRGB, with its roughness as alpha.
shader_type spatial;

// The grain repeats with the chunks, so it stays put when the origin shifts.
const float PERIOD = 64.0;

varying vec2 place;

float random(vec2 cell, float cells) {
	uvec2 bits = uvec2(mod(cell, cells)) * uvec2(1597334673u, 3812015801u);
	return float(((bits.x ^ bits.y) * 1597334673u) >> 8u) / 16777216.0 - 0.5;
}

// Value noise with so many cells in a metre. It fades out as they shrink to pixels.
float grain(vec2 metres, float frequency) {
	vec2 at = metres * frequency;
	vec2 cell = floor(at);
	vec2 t = smoothstep(0.0, 1.0, at - cell);
	float cells = PERIOD * frequency;
	float north = mix(random(cell, cells), random(cell + vec2(1.0, 0.0), cells), t.x);
	float south = mix(random(cell + vec2(0.0, 1.0), cells), random(cell + 1.0, cells), t.x);
	return mix(north, south, t.y) * clamp(1.0 - 1.5 * length(fwidth(at)), 0.0, 1.0);
}

void vertex() {
	// The height keeps the grain from stretching down a cliff.
	place = VERTEX.xz + VERTEX.y * vec2(0.6, -0.45);
}

void fragment() {
	float tone = grain(place, 0.125) * 0.12 + grain(place, 0.75) * 0.12 + grain(place, 4.0) * 0.16 + grain(place, 19.0) * 0.24;
	vec3 paint = COLOR.rgb * (1.0 + tone);
	ALBEDO = OUTPUT_IS_SRGB ? paint : pow((paint + 0.055) / 1.055, vec3(2.4));
	ROUGHNESS = COLOR.a;
	SPECULAR = 0.15;
}

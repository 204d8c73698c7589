// Bloom: the mean of a narrow and a wide Gaussian blur of a small image. It belongs to no model.
// The three entry points run in order, and each has its own bindings, numbered from 0.

// Must equal `MAX_RADIUS` in bloom.rs.
const MAX_RADIUS = 22;

// For each offset from -MAX_RADIUS to MAX_RADIUS: the narrow kernel's weight in x, and the wide kernel's in y.
alias Weights = array<vec4f, 2 * MAX_RADIUS + 1>;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var light_output: texture_storage_2d<rgba32float, write>;

// Decodes sRGB and weights it by brightness, so that only bright pixels bloom and dark regions stay black.
@compute @workgroup_size(8, 8)
fn extract_light(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(source)) {
        return;
    }
    let encoded = textureLoad(source, thread.xy, 0).rgb;
    let light = select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
    textureStore(light_output, thread.xy, vec4f(light * max(light.r, max(light.g, light.b)), 0.0));
}

@group(0) @binding(0) var<uniform> weights: Weights;
@group(0) @binding(1) var light_input: texture_2d<f32>;
@group(0) @binding(2) var narrow_output: texture_storage_2d<rgba32float, write>;
@group(0) @binding(3) var wide_output: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn blur_rows(@builtin(global_invocation_id) thread: vec3u) {
    let size = vec2i(textureDimensions(light_input));
    let pixel = vec2i(thread.xy);
    if any(pixel >= size) {
        return;
    }
    var narrow = vec4f();
    var wide = vec4f();
    for (var offset = -MAX_RADIUS; offset <= MAX_RADIUS; offset++) {
        let light = textureLoad(light_input, vec2i(clamp(pixel.x + offset, 0, size.x - 1), pixel.y), 0);
        let weight = weights[offset + MAX_RADIUS];
        narrow += weight.x * light;
        wide += weight.y * light;
    }
    textureStore(narrow_output, pixel, narrow);
    textureStore(wide_output, pixel, wide);
}

@group(0) @binding(1) var narrow_input: texture_2d<f32>;
@group(0) @binding(2) var wide_input: texture_2d<f32>;
// From word 1, one word for each pixel: the square roots of linear red, green and blue, in 10 bits each.
@group(0) @binding(3) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(8, 8)
fn blur_columns(@builtin(global_invocation_id) thread: vec3u) {
    let size = vec2i(textureDimensions(narrow_input));
    let pixel = vec2i(thread.xy);
    if any(pixel >= size) {
        return;
    }
    var sum = vec3f();
    for (var offset = -MAX_RADIUS; offset <= MAX_RADIUS; offset++) {
        let neighbor = vec2i(pixel.x, clamp(pixel.y + offset, 0, size.y - 1));
        let weight = weights[offset + MAX_RADIUS];
        if weight.x > 0.0 {
            sum += weight.x * textureLoad(narrow_input, neighbor, 0).rgb;
        }
        sum += weight.y * textureLoad(wide_input, neighbor, 0).rgb;
    }
    let codes = vec3u(sqrt(saturate(0.5 * sum)) * 1023.0 + 0.5);
    destination[1 + pixel.y * size.x + pixel.x] = codes.r | (codes.g << 10u) | (codes.b << 20u);
}

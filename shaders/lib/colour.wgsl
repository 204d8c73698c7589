// Colours. Layers work in linear light.

// The linear colour of an sRGB code such as 0xff8800.
fn rgb(code: u32) -> vec3f {
    return linear_from_srgb(unpack4x8unorm(code).zyx);
}

fn linear_from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    let c = saturate(colour);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c <= vec3f(0.0031308));
}

// A wheel of evenly bright colours that repeats with period 1.
fn hue(turns: f32) -> vec3f {
    return linear_from_srgb(0.62 + 0.38 * cos(TAU * (turns - vec3f(0.0, 0.36, 0.62))));
}

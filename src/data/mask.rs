//! The strength of each pixel of a mask, as a light pixel and as a dark one.

use image::{DynamicImage, GenericImageView, Rgba, RgbaImage};

/// Rec. 709 weights of red, green and blue, in ten-thousandths. `shaders/engine/data_picture.wgsl` has the same.
const LUMA_WEIGHTS: [u64; 3] = [2126, 7152, 722];
/// The strength that is stored as 1 of 255.
const STRENGTH_UNIT: u64 = 255 * 10_000;

/// Opacity times luma, and opacity times the complement of luma.
fn compute_strengths(Rgba([red, green, blue, alpha]): Rgba<u8>) -> [u64; 2] {
    let luma =
        LUMA_WEIGHTS[0] * u64::from(red) + LUMA_WEIGHTS[1] * u64::from(green) + LUMA_WEIGHTS[2] * u64::from(blue);
    [luma * u64::from(alpha), (STRENGTH_UNIT - luma) * u64::from(alpha)]
}

/// For each pixel of a smaller picture, the strengths of the source pixels that it covers: the maximum as light and as
/// dark, then the mean as light and as dark. The mean is rounded up, so that no pixel is lost.
pub(super) fn downsample_strengths(source: &DynamicImage, (width, height): (u32, u32)) -> RgbaImage {
    let get_span = |index: u32, count: u32, source_count: u32| {
        let get_edge = |index: u32| (u64::from(index) * u64::from(source_count) / u64::from(count)) as u32;
        get_edge(index)..get_edge(index + 1)
    };
    RgbaImage::from_fn(width, height, |x, y| {
        let (mut maxima, mut sums, mut pixel_count) = ([0; 2], [0; 2], 0);
        for source_y in get_span(y, height, source.height()) {
            for source_x in get_span(x, width, source.width()) {
                let [light, dark] = compute_strengths(source.get_pixel(source_x, source_y));
                (maxima, sums) = ([light.max(maxima[0]), dark.max(maxima[1])], [sums[0] + light, sums[1] + dark]);
                pixel_count += 1;
            }
        }
        let [max_light, max_dark] = maxima.map(|max| ((max + STRENGTH_UNIT / 2) / STRENGTH_UNIT) as u8);
        let [mean_light, mean_dark] = sums.map(|sum| sum.div_ceil(pixel_count * STRENGTH_UNIT) as u8);
        Rgba([max_light, max_dark, mean_light, mean_dark])
    })
}

/// The maximum strength as light and as dark, from 0 to 1. `strengths` is from [`downsample_strengths`], if there are any.
pub(super) fn find_max_strengths(pixels: &RgbaImage, strengths: Option<&RgbaImage>) -> [f64; 2] {
    let mut maxima = [0; 2];
    for pixel in strengths.unwrap_or(pixels).pixels() {
        let [light, dark] = match strengths {
            Some(_) => [pixel[0], pixel[1]].map(|strength| u64::from(strength) * STRENGTH_UNIT),
            None => compute_strengths(*pixel),
        };
        maxima = [light.max(maxima[0]), dark.max(maxima[1])];
    }
    maxima.map(|max| max as f64 / (255 * STRENGTH_UNIT) as f64)
}

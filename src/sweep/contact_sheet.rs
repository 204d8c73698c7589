//! The contact sheet: a thumbnail of every run's last step, labelled with its values and seed.

use std::path::{Path, PathBuf};

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::UVec2;
use image::{Rgb, RgbImage, imageops};
use itertools::Itertools;

use super::directory::SweepDirectory;
use super::plan::Plan;
use crate::error::Result;
use crate::io::{Output, write_rgb_png};

const MAX_RUNS_PER_SHEET: usize = 200;
const MAX_THUMBNAIL_PIXELS: f32 = 320.0;
const MIN_LABEL_WIDTH: u32 = 200;
const GAP_PIXELS: u32 = 10;
const LINE_HEIGHT: u32 = 17;
const BACKGROUND_COLOUR: Rgb<u8> = Rgb([24, 24, 30]);
const PRIMARY_GREY: u8 = 240;
const SECONDARY_GREY: u8 = 160;

/// A row is one cycle of the last axis, or one combination's seeds, if that keeps the sheet roughly square.
fn count_columns(plan: &Plan) -> usize {
    let square_count = (plan.count_runs().min(MAX_RUNS_PER_SHEET) as f64).sqrt().ceil() as usize;
    let acceptable_counts = square_count.div_ceil(2).max(2)..=square_count + 3;
    [plan.count_cycle_runs(), plan.options.seed_count]
        .into_iter()
        .find(|count| acceptable_counts.contains(count))
        .unwrap_or(square_count)
}

fn count_runs_per_sheet(plan: &Plan) -> usize {
    MAX_RUNS_PER_SHEET - MAX_RUNS_PER_SHEET % count_columns(plan)
}

/// Returns `sheet.png`, and for a large sweep `sheet-2.png` and so on.
pub(super) fn list_sheet_paths(plan: &Plan, directory: &Path) -> impl Iterator<Item = PathBuf> {
    let page_count = plan.count_runs().div_ceil(count_runs_per_sheet(plan));
    let format_name = |page| if page == 1 { "sheet.png".to_owned() } else { format!("sheet-{page}.png") };
    (1..=page_count).map(move |page| directory.join(format_name(page)))
}

fn compute_thumbnail_size(image_size: UVec2) -> UVec2 {
    let scale = (MAX_THUMBNAIL_PIXELS / image_size.max_element() as f32).min(1.0);
    (image_size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
}

pub(super) fn write_sheets(plan: &Plan, directory: &SweepDirectory) -> Result<()> {
    let line_count = plan.get_settings(0).count() as u32 + 1;
    let column_count = count_columns(plan);
    let pages = (0..plan.count_runs()).chunks(count_runs_per_sheet(plan));

    for (path, run_indices) in list_sheet_paths(plan, &directory.path).zip(&pages) {
        let run_indices = run_indices.collect_vec();
        // The runs' worlds, and so their images, may have different aspect ratios.
        let setups = run_indices.iter().filter_map(|run_index| plan.create_setup(*run_index).ok());
        let thumbnail_size =
            setups.map(|setup| compute_thumbnail_size(plan.get_resolution(&setup))).fold(UVec2::ONE, UVec2::max);
        let label_size = UVec2::new(thumbnail_size.x.max(MIN_LABEL_WIDTH), line_count * LINE_HEIGHT + 4);
        let cell_size = label_size + UVec2::new(0, thumbnail_size.y) + GAP_PIXELS;
        let row_count = run_indices.len().div_ceil(column_count);
        let sheet_size = UVec2::new(column_count as u32, row_count as u32) * cell_size + GAP_PIXELS;
        let mut sheet = RgbImage::from_pixel(sheet_size.x, sheet_size.y, BACKGROUND_COLOUR);
        for (cell_index, run_index) in run_indices.into_iter().enumerate() {
            let cell = UVec2::new((cell_index % column_count) as u32, (cell_index / column_count) as u32);
            let origin = cell * cell_size + GAP_PIXELS;
            let status_suffix = match directory.read_result(run_index)? {
                None => ": not run yet",
                Some(result) if result.error.is_some() => ": failed",
                Some(_) => match image::open(directory.get_outputs(plan, run_index).get_image_path()) {
                    Ok(image) => {
                        let mut image = image.into_rgb8();
                        let size = compute_thumbnail_size(image.dimensions().into());
                        if size != image.dimensions().into() {
                            image = imageops::thumbnail(&image, size.x, size.y);
                        }
                        imageops::replace(&mut sheet, &image, origin.x.into(), origin.y.into());
                        ""
                    }
                    Err(_) => ": no image",
                },
            };
            let mut baseline = origin + UVec2::new(0, thumbnail_size.y + LINE_HEIGHT - 2);
            for (variable, value) in plan.get_settings(run_index) {
                draw_text(&mut sheet, baseline, label_size.x, &format!("{} = {value}", variable.name), PRIMARY_GREY);
                baseline.y += LINE_HEIGHT;
            }
            let caption = format!("seed {}, run {run_index}{status_suffix}", plan.get_seed(run_index));
            draw_text(&mut sheet, baseline, label_size.x, &caption, SECONDARY_GREY);
        }
        write_rgb_png(Output::create(&path)?, &sheet, None)?;
    }
    Ok(())
}

/// Draws one line that starts at `baseline`, truncated to `max_width` pixels.
fn draw_text(sheet: &mut RgbImage, baseline: UVec2, max_width: u32, text: &str, grey: u8) {
    let font =
        FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is built in").into_scaled(14.0);
    let advance = font.h_advance(font.glyph_id('0'));
    for (index, character) in text.chars().take((max_width as f32 / advance) as usize).enumerate() {
        let mut glyph = font.scaled_glyph(character);
        glyph.position = ab_glyph::point((baseline.x as f32 + index as f32 * advance).round(), baseline.y as f32);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let origin = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            let blend = |value: u8| (f32::from(value) + (f32::from(grey) - f32::from(value)) * coverage.min(1.0)) as u8;
            if let Some(pixel) = sheet.get_pixel_mut_checked(origin.x as u32 + x, origin.y as u32 + y) {
                pixel.0 = pixel.0.map(blend);
            }
        });
    }
}

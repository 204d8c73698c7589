//! The suite's scaling plot: throughput against the number of agents.

use plotters::prelude::*;

use super::suite::Suite;

const SERIES_COLOURS: [RGBColor; 3] = [RGBColor(240, 150, 60), RGBColor(120, 200, 255), RGBColor(140, 215, 130)];
const FOREGROUND_COLOUR: RGBColor = RGBColor(200, 200, 208);

/// Formats a number with an SI prefix.
fn format_tick(number: &f64) -> String {
    let (scale, prefix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| *number >= 0.999 * scale)
        .unwrap_or((1.0, ""));
    format!("{:.0}{prefix}", number / scale)
}

/// Returns the plot as SVG.
pub(crate) fn draw_scaling_plot(suite: &Suite) -> Result<String, Box<dyn std::error::Error>> {
    let get_point = |name: &String| (suite.cases[name].agents as f64, suite.cases[name].agent_steps_per_second.median);
    let points: Vec<(f64, f64)> = suite.scaling.values().flatten().map(get_point).collect();
    let create_log_range = |axis: fn(&(f64, f64)) -> f64| {
        let [low, high] =
            [f64::min, f64::max].map(|select| points.iter().map(axis).reduce(select).unwrap_or(1.0).log10());
        (10f64.powf(low.floor())..10f64.powf(high.floor() + 1.0)).log_scale()
    };
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
    area.fill(&RGBColor(17, 17, 23))?;
    let font = |size: u32| ("sans-serif", size).into_font().color(&FOREGROUND_COLOUR);
    let mut chart = ChartBuilder::on(&area)
        .caption(&suite.adapter, font(20))
        .margin(22)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(create_log_range(|point| point.0), create_log_range(|point| point.1))?;
    chart
        .configure_mesh()
        .x_desc("agents, at one density")
        .y_desc("agent-steps a second")
        .x_label_formatter(&format_tick)
        .y_label_formatter(&format_tick)
        .label_style(font(15))
        .axis_style(FOREGROUND_COLOUR)
        .bold_line_style(FOREGROUND_COLOUR.mix(0.25))
        .light_line_style(FOREGROUND_COLOUR.mix(0.07))
        .draw()?;
    for ((model, names), colour) in suite.scaling.iter().zip(SERIES_COLOURS.into_iter().cycle()) {
        chart
            .draw_series(LineSeries::new(names.iter().map(get_point), colour.filled().stroke_width(2)).point_size(4))?
            .label(model)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
    }
    chart.configure_series_labels().label_font(font(16)).position(SeriesLabelPosition::LowerRight).draw()?;
    area.present()?;
    drop(chart);
    drop(area);
    Ok(svg)
}

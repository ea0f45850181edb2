//! Line plots as SVG files.

use std::io;
use std::path::Path;

use plotters::prelude::*;

/// Width and height, in pixels.
const IMAGE_SIZE: (u32, u32) = (720, 440);
const FONT: &str = "sans-serif";
// Lengths in pixels.
const TITLE_FONT_SIZE: u32 = 20;
const LABEL_FONT_SIZE: u32 = 15;
const MARGIN: u32 = 14;
const X_LABEL_HEIGHT: u32 = 44;
const Y_LABEL_WIDTH: u32 = 60;
const LINE_WIDTH: u32 = 2;
const LEGEND_LINE_LENGTH: i32 = 18;
const LEGEND_OPACITY: f64 = 0.8;
/// The padding at each end of an axis, as a fraction of the data's span.
const AXIS_PADDING: f64 = 0.04;
/// The span assumed for constant data, so that an axis is never empty.
const MIN_AXIS_SPAN: f64 = 1e-3;

/// One line of a plot.
pub struct Curve {
    /// The legend entry.
    pub name: String,
    /// The x and y coordinates, in drawing order.
    pub points: Vec<(f64, f64)>,
}

/// A line plot whose axes include the origin.
pub struct Plot {
    /// The caption.
    pub title: String,
    /// The title of the x axis.
    pub x_label: String,
    /// The title of the y axis.
    pub y_label: String,
    /// The lines, each in its own colour.
    pub curves: Vec<Curve>,
}

impl Plot {
    /// Saves the plot as SVG, atomically.
    pub(crate) fn save(&self, path: &Path) -> io::Result<()> {
        let mut svg = String::new();
        self.draw_svg(&mut svg).map_err(io::Error::other)?;
        crate::files::write_atomically(path, |out| out.write_all(svg.as_bytes()))
    }

    /// Returns the padded range of one coordinate.
    fn compute_axis_range(&self, coordinate: fn(&(f64, f64)) -> f64) -> std::ops::Range<f64> {
        let values = self.curves.iter().flat_map(|curve| &curve.points).map(coordinate);
        let (low, high) =
            values.fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let padding = AXIS_PADDING * (high - low).max(MIN_AXIS_SPAN);
        low - padding..high + padding
    }

    fn draw_svg(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let area = SVGBackend::with_string(svg, IMAGE_SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, TITLE_FONT_SIZE))
            .margin(MARGIN)
            .x_label_area_size(X_LABEL_HEIGHT)
            .y_label_area_size(Y_LABEL_WIDTH)
            .build_cartesian_2d(
                self.compute_axis_range(|point| point.0),
                self.compute_axis_range(|point| point.1),
            )?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, LABEL_FONT_SIZE))
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;
        for (index, curve) in self.curves.iter().enumerate() {
            let style = Palette99::pick(index).stroke_width(LINE_WIDTH);
            chart
                .draw_series(LineSeries::new(curve.points.iter().copied(), style))?
                .label(&curve.name)
                .legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + LEGEND_LINE_LENGTH, y)], style)
                });
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font((FONT, LABEL_FONT_SIZE))
            .background_style(WHITE.mix(LEGEND_OPACITY))
            .draw()?;
        area.present()
    }
}

//! The headline ratios as a bar chart.

use crate::operations::{OPERATIONS, Times};
use crate::timing::geometric_mean;

const LEFT: f64 = 150.0;
const BARS_WIDTH: f64 = 420.0;
const ROW: f64 = 34.0;

pub(crate) fn svg(all: &[&Times]) -> String {
    let means: Vec<f64> = (0..OPERATIONS.len())
        .map(|at| geometric_mean(all.iter().map(|m| m.fast[at] / m.ours[at])))
        .collect();
    let scale = BARS_WIDTH / means.iter().copied().fold(1.0, f64::max);
    let (bottom, peer) = (44.0 + ROW * means.len() as f64, LEFT + scale);
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{}" font-family="sans-serif" font-size="14">"#, bottom + 30.0),
        r##"<rect width="100%" height="100%" fill="#fff"/>"##.to_owned(),
        r#"<text x="16" y="26" font-weight="bold">Speed over serde_avro_fast (geometric mean of six workloads)</text>"#.to_owned(),
    ];
    for (at, (operation, mean)) in OPERATIONS.iter().zip(&means).enumerate() {
        let (top, width) = (44.0 + ROW * at as f64, mean * scale);
        parts.push(format!(
            r#"<text x="{}" y="{}" text-anchor="end">{operation}</text>"#,
            LEFT - 10.0,
            top + 17.0
        ));
        parts.push(format!(
            r##"<rect x="{LEFT}" y="{top}" width="{width:.0}" height="24" fill="#3b7dd8"/>"##
        ));
        parts.push(format!(
            r#"<text x="{:.0}" y="{}">{mean:.1}x</text>"#,
            LEFT + width + 8.0,
            top + 17.0
        ));
    }
    parts.push(format!(
        r##"<path d="M{peer:.0} 38V{bottom}" stroke="#222" stroke-dasharray="4 3"/>"##
    ));
    parts.push(format!(
        r#"<text x="{peer:.0}" y="{}" text-anchor="middle">serde_avro_fast</text>"#,
        bottom + 18.0
    ));
    parts.join("\n") + "\n</svg>\n"
}

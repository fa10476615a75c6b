//! The score as an SVG badge.

use super::Report;
use super::words::Tier;

pub fn badge(report: &Report) -> String {
    let (score, colour) = match report.summary.prs {
        Some(prs) => {
            let colour = match Tier::of(prs) {
                Tier::Ready => "#1a7f37",
                Tier::Review => "#946200",
                Tier::Uncovered => "#c9222e",
            };
            (format!("{prs}/100"), colour)
        }
        None => ("none".to_owned(), "#6e7781"),
    };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="128" height="20" role="img" aria-label="Quell PRS: {score}">
  <title>Quell PRS: {score}</title>
  <rect width="128" height="20" rx="3" fill="{colour}"/>
  <path d="M3 0h65v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#444c56"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
    <text x="34" y="14">Quell PRS</text>
    <text x="98" y="14">{score}</text>
  </g>
</svg>
"##
    )
}

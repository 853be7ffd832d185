// The report's layout. All text arrives as JSON strings, so none of it is read as markup.
#let report = json(bytes(sys.inputs.report))
#let (ink, muted, pale) = (rgb("#1f4e79"), luma(85), luma(222))

#set document(title: "Health report")
// This font comes with Typst. The system's fonts fill in the scripts that it lacks.
#set text(font: "Libertinus Serif", size: 10pt)
#set par(leading: 0.5em)
#set page(paper: report.paper, margin: (x: 16mm, top: 15mm, bottom: 19mm), footer: context {
  set text(8pt, muted)
  [Compiled by Dayward from the patient's own records. No clinician has checked them.]
  h(1fr)
  counter(page).display("1 / 1", both: true)
})

#let sketch(chart) = grid(
  columns: (11mm, 1fr),
  gutter: 1mm,
  align(right, text(7pt, muted, box(height: 7.5mm, { chart.ends.last(); v(1fr); chart.ends.first() }))),
  box(width: 100%, height: 7.5mm, stroke: (bottom: 0.4pt + muted), {
    if chart.band != none {
      let (low, high) = chart.band
      place(top + left, dy: (1 - high) * 100%, rect(width: 100%, height: (high - low) * 100%, fill: pale))
    }
    for (x, y) in chart.points {
      if chart.bars {
        place(bottom + left, dx: x * 99%, if y == 0 { rect(width: 1%, height: 8%, fill: luma(170)) } else {
          rect(width: 1%, height: y * 100%, fill: ink)
        })
      } else {
        let size = if chart.points.len() < 20 { 1.4pt } else { 0.7pt }
        place(top + left, dx: x * 100% - size, dy: (1 - y) * 100% - size, circle(radius: size, fill: ink))
      }
    }
  }),
)

#let cell(value) = if type(value) != str { sketch(value) } else {
  // A very long word may break anywhere, so that it stays in its column.
  show regex("[\p{Latin}\p{Cyrillic}\p{Greek}\d[:punct:]]{24,}"): word => word.text.clusters().join(sym.zws)
  let from-right = value.contains(regex("^\P{L}*[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]"))
  set text(dir: if from-right { rtl } else { ltr })
  value
}

#let column-title(title) = text(8.5pt, muted, if title != "chart" { title } else {
  h(12mm) + report.ends.first() + h(1fr) + report.ends.last()
})

#grid(
  columns: (1fr, auto),
  align: bottom,
  text(19pt, weight: "bold")[Health report],
  text(muted)[Name #box(width: 48mm, repeat[.]) #h(2mm) Born #box(width: 24mm, repeat[.])],
)
#report.subtitle

#for part in report.tables { block(above: 5mm, breakable: part.rows.len() > 6 or part.columns.len() < 3, {
  block(sticky: true, below: 1.5mm, {
    text(12pt, ink, weight: "bold", part.title)
    h(3mm)
    text(8.5pt, muted, part.note)
  })
  set table.cell(breakable: false)
  table(
    columns: part.columns.values().map(width => width * 1fr),
    align: horizon + start,
    inset: (left: 0pt, right: 2mm, y: 1.2mm),
    stroke: (_, _) => (bottom: 0.4pt + pale),
    ..if part.columns.len() > 1 { (table.header(..part.columns.keys().map(column-title)),) },
    ..part.rows.flatten().map(cell),
  )
}) }

#set text(9pt)
#if report.left_out != "" [*Left out for lack of room:* #report.left_out.]
#if report.not_chosen != () [*Not included:* #report.not_chosen.join(", ").]

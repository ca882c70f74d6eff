// A protein's exported figure: its id, its cell diagram, and the tracks of a region in rows.

const FIGURE_MARGIN = 20;
const FIGURE_TRACK_WIDTH = 1100;
const FIGURE_ROW_LENGTH = 100;
const MAX_FIGURE_ROW_COUNT = 20;
const MAX_FIGURE_TITLE_LINES = 4;

// Breaks `text` between any two characters, because ids have no spaces. Excess text is elided.
function wrapText(text, size, maxWidth) {
  const lines = [""];
  for (const character of text) {
    if (measureText(`${lines.at(-1)}${character}…`, size) > maxWidth) {
      if (lines.length === MAX_FIGURE_TITLE_LINES) return lines.with(-1, `${lines.at(-1)}…`);
      lines.push("");
    }
    lines[lines.length - 1] += character;
  }
  return lines;
}

// Returns SVG source. `residues` and `region` are used only in reports with structure.
function drawFigure(protein, { localization, flags }, residues, region) {
  const width = residues ? TITLE_WIDTH + FIGURE_TRACK_WIDTH + FIGURE_MARGIN : 560;
  const elements = [];
  let height = FIGURE_MARGIN / 2;
  const addElement = (element, x, attributes = {}) => elements.push(populateElement(element, { x, y: height, ...attributes }));
  const addText = (text, size) => {
    for (const line of wrapText(text, size, width - 2 * FIGURE_MARGIN)) {
      height += 1.4 * size;
      elements.push(drawText(FIGURE_MARGIN, height, line, "start", "text", size));
    }
  };

  addText(protein.id, 18);
  if (flags.length) addText(`Flags: ${flags.map((flag) => flag.title).join(", ")}`, 14);
  if (protein.topology) addText(`Topology: ${protein.topology}`, 14);
  if (localization) {
    addText(`${protein.localization}, reliability ${protein.reliability} of 100`, 14);
    if (protein.other_locations) addText(`Also in: ${protein.other_locations}`, 14);
    const cell = parseSvg(report.cellDiagrams[localization.diagramKey]);
    const size = cell.viewBox.baseVal;
    height += 12;
    addElement(cell, FIGURE_MARGIN, { width: size.width, height: size.height });
    height += size.height + FIGURE_MARGIN / 2;
  }
  if (residues) {
    addText(`Residues ${formatRange(region)} of ${formatInteger(protein.length)}`, 14);
    height += 12;
    let left = TITLE_WIDTH;
    for (const entry of drawLegendEntries()) {
      const entryWidth = Number(entry.getAttribute("width"));
      if (left + entryWidth > width) [left, height] = [TITLE_WIDTH, height + 22];
      addElement(entry, left);
      left += entryWidth;
    }
    height += 32;
    const regionLength = region.end - region.start;
    const rowLength = Math.min(regionLength, FIGURE_ROW_LENGTH * Math.ceil(regionLength / FIGURE_ROW_LENGTH / MAX_FIGURE_ROW_COUNT));
    const scale = Math.min(FIGURE_TRACK_WIDTH / rowLength, MAX_SCALE);
    for (let start = region.start; start < region.end; start += rowLength) {
      const end = Math.min(start + rowLength, region.end);
      addElement(createSvg("svg", {}, drawTrackTitles()), 0);
      // The nested <svg> clips segments that extend beyond the row.
      const row = createSvg("svg", {}, drawTracks(residues, createProjection(start, end, scale)));
      addElement(row, TITLE_WIDTH, { width: (end - start) * scale, height: TRACKS_HEIGHT });
      height += TRACKS_HEIGHT + FIGURE_MARGIN / 2;
    }
  }
  const size = { width, height: Math.ceil(height) };
  const background = createSvg("rect", { ...size, fill: "white" });
  return new XMLSerializer().serializeToString(createSvg("svg", { ...size, "font-family": "sans-serif" }, background, ...elements));
}

async function rasterizeFigure(svgSource) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgSource)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
